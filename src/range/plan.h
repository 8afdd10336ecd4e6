/* What a read is to do. It does not change once reading starts, so all threads share it. */
#ifndef RS_PLAN_H
#define RS_PLAN_H

#include "codec/decoder.h"
#include "scan/rule.h"
#include "select/select.h"
#include "source/follow.h"
#include "table/header.h"
#include "table/rows.h"

/* The exact state at a range's start, from the first pass. Positions count from that start. */
typedef struct rs_given_start {
    rs_state state;
    int64_t offset;
    uint64_t records_before;
    bool root_closed; /* see scan/xml_root.h */
    bool past_damage; /* that `bad-files` skipped, so that there is no state to start from */
} rs_given_start;

typedef struct rs_plan {
    rs_settings own_settings;
    const rs_settings *settings; /* those, or in a copy of a plan the original's */
    const rs_kernel *kernel;
    rs_rule *rule;
    rs_filters filters;
    const rs_needle *prefilter; /* if set, lines without it need not be found */
    unsigned columns;
    size_t first_input, end_input; /* the second may be past the last */
    unsigned threads;              /* 0 until chosen */
    size_t chunk_size;
    bool default_chunk_size;
    bool ranged; /* by `range`, `shard` or a part; see rs_plan_range */
    rs_range range;
    rs_buffer input_ranges; /* one for each, under `shard` or `tail` */
    bool has_given_start;
    rs_given_start given_start;
    rs_stop_check stop_check;

    /* These are set only for the read itself. */
    bool is_live;          /* by `follow` or `flush-after` */
    rs_follower *follower; /* which does change, in the hands of whoever fetches */
    int64_t first_offset;  /* of a record that comes out of its first stream */

    rs_table *table; /* NULL for records, as the rest then are */
    rs_arena *arena;
    rs_header *entered; /* of the file whose range starts past its first byte, if there is one */
    rs_sample *sample;
} rs_plan;

/* Free the plan even if this fails. */
bool rs_plan_init(rs_plan *plan, const rs_settings *settings, rs_stop_check stop_check,
                  recsep_error *error);
void rs_plan_free(rs_plan *plan);

/* For settings that have changed. It keeps the columns and the part. */
bool rs_plan_init_again(rs_plan *plan, const rs_settings *settings, recsep_error *error);

/* Takes the flags of recsep_request. */
bool rs_plan_set_columns(rs_plan *plan, unsigned columns, recsep_error *error);

void rs_plan_forget_entered(rs_plan *plan);

void rs_plan_choose_threads(rs_plan *plan);

/* Makes the choices that wait until reading starts. */
bool rs_plan_finish(rs_plan *plan, const rs_inputs *inputs, recsep_error *error);

/* The stored bytes of an input whose records are to be read. */
static inline rs_range rs_plan_range(const rs_plan *plan, size_t input) {
    return plan->input_ranges.size ? ((const rs_range *)plan->input_ranges.data)[input]
                                   : plan->range;
}

/* How many records at the start of a file with this range are none of its own. */
static inline uint64_t rs_plan_header(const rs_plan *plan, rs_range range) {
    return RS_MAX(plan->settings->skip_header,
                  range.start && plan->entered ? plan->entered->records : 0);
}

/* What one thread keeps for itself. */
typedef struct rs_workspace {
    rs_matcher matcher;
    rs_block_decoder block_decoder;
    rs_row_workspace *rows; /* made when it is first needed */
} rs_workspace;

void rs_workspace_free(rs_workspace *workspace);

static inline bool rs_plan_only_counts(const rs_plan *plan) {
    return plan->columns & RECSEP_COUNT_ONLY && !plan->settings->alters_records;
}

#endif
