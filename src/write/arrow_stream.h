/* Formats a caller's Arrow stream on a pool's threads, in bounded slices, and hands those over in
 * order. Only the calling thread touches the stream, or releases its arrays. */
#ifndef RS_ARROW_STREAM_H
#define RS_ARROW_STREAM_H

#include "engine/thread_pool.h"
#include "write/row_format.h"

/* Takes all of the batch's rows, of which `ahead`, unless NULL, has the first ones formatted. */
typedef bool rs_rows_sender(void *context, const recsep_batch *batch, const rs_formatted *ahead,
                            recsep_error *error);

typedef struct rs_stream_job {
    struct ArrowArrayStream *stream;
    const rs_format *format;
    bool with_bounds;
    uint64_t most_rows;
    rs_thread_pool *pool;
    unsigned threads;
    rs_rows_sender *send;
    void *context;
} rs_stream_job;

bool rs_format_stream(const rs_stream_job *job, recsep_error *error);

/* Whether an array holds rows that the format can take. */
bool rs_check_array(const rs_format *format, const struct ArrowArray *array, recsep_error *error);

/* For a call on the stream that gave this code. Returns false. */
bool rs_fail_in_stream(struct ArrowArrayStream *stream, int code, recsep_error *error);

#endif
