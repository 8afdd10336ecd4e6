/* What a read is to do. It does not change once reading starts, so all threads share it. */
#ifndef RS_PLAN_H
#define RS_PLAN_H

#include "codec/decoder.h"
#include "scan/rule.h"
#include "select/filter.h"

/* The exact state at a range's start, from the first pass. Positions count from that start. */
typedef struct rs_given_start {
    rs_state state;
    int64_t offset;
    uint64_t records_before;
} rs_given_start;

typedef struct rs_plan {
    rs_settings *settings;
    const rs_kernel *kernel;
    rs_rule *rule;
    rs_filter filters[3];
    size_t filter_count;
    const rs_needle *prefilter; /* if set, lines without it need not be found */
    unsigned columns;
    bool default_chunk_size;
    bool ranged;
    bool has_given_start;
    rs_given_start given_start;
    rs_stop_check stop_check;
} rs_plan;

/* What one thread keeps for itself. */
typedef struct rs_workspace {
    rs_matcher matcher;
    rs_block_decoder block_decoder;
} rs_workspace;

static inline bool rs_plan_only_counts(const rs_plan *plan) {
    return plan->columns & RECSEP_COUNT_ONLY && !rs_settings_alter_records(plan->settings);
}

#endif
