/* What stitching gives to selection: the records that end in one piece, before any is dropped. */
#ifndef RS_FOUND_H
#define RS_FOUND_H

#include "scan/rule.h"

typedef struct rs_found {
    rs_window window;
    int64_t base;             /* the text offset of the window's byte 0 */
    int64_t origin;           /* the offset of the text's start, which counts as 0 */
    bool offsets_true;        /* if not, they only increase; see RECSEP_KEYS */
    uint64_t stored_position; /* which then stands for them in messages */

    /* The first `listed` of `count` have their positions here, and one more start follows. */
    uint32_t *starts, *ends;
    size_t count, listed;
    uint64_t records_before; /* in the file */
    /* The first record's true edges. If it starts before the window's floor, its listed positions
     * are those of its head, which is all that was kept. */
    int64_t first_start, first_end;
    bool last_unterminated; /* it runs to the file's end */
    bool matched;           /* the rule found what it seeks */
    bool reopened;          /* see rs_sink */

    size_t keep_from, keep_to;   /* less those of the header, the footer and other ranges */
    uint32_t raw_start, raw_end; /* see RECSEP_RAW */
} rs_found;

static inline rs_span rs_found_span(const rs_found *found, size_t i) {
    return i ? (rs_span){found->starts[i], found->ends[i]}
             : (rs_span){found->first_start, found->first_end};
}

/* Turns an error's position in the window into an offset that a user can look up. That position may
 * be -1, so only the status tells whether there is one. */
static inline void rs_found_locate(const rs_found *found, recsep_error *error) {
    if (rs_is_fault_in_data(error))
        error->offset =
            found->offsets_true ? error->offset + (uint64_t)found->base : found->stored_position;
}

#endif
