/* Reads of a reader's inputs before its own: a table's head, and its types. */
#ifndef RS_READ_AHEAD_H
#define RS_READ_AHEAD_H

#include "base/file_id.h"
#include "engine/reader.h"

/* A copy of the plan for all of every input, whatever its range. It borrows what the plan has. */
rs_plan rs_plan_for_whole_inputs(const rs_plan *plan);

/* The same, for the first records on one thread, with numbers and offsets, and no filter or table.
 */
rs_plan rs_plan_for_head(const rs_plan *plan);

/* Gives `commit` the batches. A `commit` that returns false ends it with no error. It gives no
 * warnings, and leaves the reader as it was. */
bool rs_read_ahead(recsep_reader *reader, rs_plan *plan, recsep_batch_fn *commit, void *context,
                   recsep_error *error);

/* For such a `commit`: goes on to the next file or member. */
static inline void rs_leave_file(recsep_batch *batch) {
    ((rs_job *)batch)->leaves_file = true;
}

static inline rs_bytes rs_record_of(const recsep_batch *batch, size_t i) {
    return (rs_bytes){(const uint8_t *)batch->data + batch->starts[i],
                      batch->ends[i] - batch->starts[i]};
}

#endif
