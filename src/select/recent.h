/* Copies of the last records that were seen, which take no more memory than their own bytes and
 * columns, however few of each batch they are. */
#ifndef RS_RECENT_H
#define RS_RECENT_H

#include "base/buffer.h"
#include "select/filter.h"

/* Records that came in one batch. */
typedef struct rs_recent_run {
    struct rs_recent_run *next;
    rs_records records;
    rs_buffer memory; /* which they point into */
    void *note;       /* the caller's */
} rs_recent_run;

/* It starts zeroed, but for `most` and any `forget`. */
typedef struct rs_recent {
    uint64_t most, count;
    rs_recent_run *first, *last;
    void (*forget)(void *note);
} rs_recent;

/* Adds a batch's records from `from` on, and drops any that are then too old. It takes over the
 * note, even if it fails. */
bool rs_recent_add(rs_recent *recent, const recsep_batch *batch, size_t from, void *note,
                   recsep_error *error);

void rs_recent_drop_first(rs_recent *recent);
void rs_recent_clear(rs_recent *recent);

#endif
