/* Chooses what grep prints: each file's first matches, and the records around them. */
#ifndef RS_EXCERPTS_H
#define RS_EXCERPTS_H

#include "base/file_id.h"
#include "select/recent.h"
#include "write/format.h"

/* Writes a batch's records from `first` up to `stop`. */
typedef bool rs_excerpt_fn(void *context, const rs_format *format, const recsep_batch *batch,
                           size_t first, size_t stop, recsep_error *error);

/* It starts zeroed. */
typedef struct rs_excerpts {
    /* These do not change once they are set, so all threads share them. */
    const rs_filter *filter; /* if NULL, there is no context, and every record is a match */
    const rs_plan *plan;
    const rs_format *for_matches;
    rs_format for_context, for_gaps;
    uint64_t after, most_matches;
    rs_excerpt_fn *send;
    void *context;

    rs_file_id file;
    uint64_t matches_left, after_left; /* in that file */
    uint64_t unsent;                   /* records since the last that was sent */
    bool has_sent, has_sent_of_file;
    rs_recent before; /* the last of the unsent ones */
} rs_excerpts;

static inline bool rs_wants_excerpts(const rs_write_options *options) {
    return options->context_of.data || options->given[RS_WRITE_file_limit];
}

/* The plan's filter then drops no record, and leaves that to these. */
bool rs_excerpts_init(rs_excerpts *excerpts, const rs_write_options *options,
                      const rs_format *format, rs_plan *plan, recsep_error *error);
void rs_excerpts_free(rs_excerpts *excerpts);

/* A reader's `work`, for when there is context. */
bool rs_excerpts_find_matches(const rs_excerpts *excerpts, recsep_batch *batch);

/* Takes the batches in order. */
bool rs_excerpts_send(rs_excerpts *excerpts, const recsep_batch *batch, recsep_error *error);

static inline bool rs_excerpts_file_is_done(const rs_excerpts *excerpts) {
    return !excerpts->matches_left && !excerpts->after_left;
}

#endif
