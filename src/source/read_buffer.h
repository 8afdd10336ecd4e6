/* A source read in order, through a buffer that can look ahead. */
#ifndef RS_READ_BUFFER_H
#define RS_READ_BUFFER_H

#include "source/source.h"

/* So many bytes that were taken can always be given back. */
#define RS_READ_BUFFER_HISTORY ((size_t)8)

typedef struct rs_read_buffer {
    const rs_source *source;
    rs_buffer buffer;
    const uint8_t *data; /* the next byte */
    size_t size;         /* bytes in hand from there */
    uint64_t offset;     /* of the next byte */
    size_t read_size;
    bool last_read_was_short;
    bool ended;        /* no more will come than is in hand */
    bool failed_ahead; /* so the next read fails with `error` */
    recsep_error error;
} rs_read_buffer;

/* Reads once, unless the source has ended. */
bool rs_read_buffer_more(rs_read_buffer *input, recsep_error *error);

/* Reads until `size` bytes are in hand or the source ends. Memory grows only as bytes arrive. */
bool rs_read_buffer_want(rs_read_buffer *input, size_t size, recsep_error *error);

/* The same, but only as far as it need not wait. A failure is kept for the next read. */
void rs_read_buffer_look_ahead(rs_read_buffer *input, size_t size);

/* Drops what is in hand. For a stream, the offset must be where the source has got to. */
void rs_read_buffer_seek(rs_read_buffer *input, uint64_t offset);
/* The same, but it keeps nothing even if it is there already. */
void rs_read_buffer_restart(rs_read_buffer *input, uint64_t offset);

static inline bool rs_read_buffer_may_wait(const rs_read_buffer *input) {
    return !input->ended && rs_source_may_wait(input->source, input->last_read_was_short);
}

/* A negative size gives bytes back. */
static inline void rs_read_buffer_take(rs_read_buffer *input, ptrdiff_t size) {
    if (!size)
        return;
    input->data += size;
    input->size -= (size_t)size;
    input->offset += (uint64_t)size;
}

/* For a stream, the offset must be in hand. */
static inline void rs_read_buffer_skip_to(rs_read_buffer *input, uint64_t offset) {
    if (offset - input->offset <= input->size)
        rs_read_buffer_take(input, (ptrdiff_t)(offset - input->offset));
    else
        rs_read_buffer_seek(input, offset);
}

#endif
