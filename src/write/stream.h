/* Bytes on their way to a descriptor or a callback. Small writes are gathered. */
#ifndef RS_STREAM_H
#define RS_STREAM_H

#include "base/buffer.h"

typedef struct rs_stream {
    const char *name, *action; /* for a message */
    int descriptor;
    recsep_write_fn *callback; /* if set, in place of the descriptor */
    void *context;
    bool will_be_synced;

    rs_buffer gathered;
    uint64_t written, sent_to_disk;
} rs_stream;

bool rs_stream_write(rs_stream *stream, rs_bytes bytes, recsep_error *error);
bool rs_stream_flush(rs_stream *stream, recsep_error *error);

/* Waits if the descriptor does not. Returns false with errno set. */
bool rs_write_fully(int descriptor, const void *data, size_t size);

/* Fails with errno's cause. */
bool rs_fail_to(const char *name, const char *action, recsep_error *error);

#endif
