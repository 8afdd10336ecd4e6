/* What a read is to do. It does not change once reading starts, so all threads share it. */
#ifndef RS_PLAN_H
#define RS_PLAN_H

#include "codec/decoder.h"
#include "scan/rule.h"
#include "select/select.h"

/* The exact state at a range's start, from the first pass. Positions count from that start. */
typedef struct rs_given_start {
    rs_state state;
    int64_t offset;
    uint64_t records_before;
    bool root_closed; /* see scan/xml_root.h */
} rs_given_start;

typedef struct rs_plan {
    const rs_settings *settings;
    const rs_kernel *kernel;
    rs_rule *rule;
    rs_filters filters;
    const rs_needle *prefilter; /* if set, lines without it need not be found */
    unsigned columns;
    unsigned threads;
    size_t chunk_size;
    bool default_chunk_size;
    bool ranged; /* by `range`, `shard` or a part; see rs_plan_range */
    rs_range range;
    rs_buffer shard_ranges; /* one for each input */
    bool has_given_start;
    rs_given_start given_start;
    rs_stop_check stop_check;
} rs_plan;

/* Free the plan even if this fails. */
bool rs_plan_init(rs_plan *plan, const rs_settings *settings, rs_stop_check stop_check,
                  recsep_error *error);
void rs_plan_free(rs_plan *plan);

/* Takes the flags of recsep_request. */
bool rs_plan_set_columns(rs_plan *plan, unsigned columns, recsep_error *error);

/* Makes the choices that wait until reading starts. */
bool rs_plan_finish(rs_plan *plan, const rs_inputs *inputs, recsep_error *error);

/* The stored bytes of an input whose records are to be read. */
static inline rs_range rs_plan_range(const rs_plan *plan, size_t input) {
    return plan->shard_ranges.size ? ((const rs_range *)plan->shard_ranges.data)[input]
                                   : plan->range;
}

/* What one thread keeps for itself. */
typedef struct rs_workspace {
    rs_matcher matcher;
    rs_block_decoder block_decoder;
} rs_workspace;

void rs_workspace_free(rs_workspace *workspace);

static inline bool rs_plan_only_counts(const rs_plan *plan) {
    return plan->columns & RECSEP_COUNT_ONLY && !plan->settings->alters_records;
}

#endif
