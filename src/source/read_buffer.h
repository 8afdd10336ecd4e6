/* A source read in order, through a buffer that can look ahead. */
#ifndef RS_INTAKE_H
#define RS_INTAKE_H

#include "source/source.h"

/* So many bytes that were taken can always be given back. */
#define RS_INTAKE_HISTORY ((size_t)8)

typedef struct rs_intake {
    const rs_source *source;
    rs_buffer buffer;
    const uint8_t *data; /* the next byte */
    size_t size;         /* bytes in hand from there */
    uint64_t offset;     /* of the next byte */
    size_t read_size;
    bool ended; /* no more will come than is in hand */
} rs_intake;

/* Reads once, unless the source has ended. */
bool rs_intake_more(rs_intake *intake, recsep_error *error);

/* Reads until `size` bytes are in hand or the source ends. Memory grows only as bytes arrive. */
bool rs_intake_want(rs_intake *intake, size_t size, recsep_error *error);

/* Drops what is in hand. For a stream, the offset must be where the source has got to. */
void rs_intake_seek(rs_intake *intake, uint64_t offset);

/* A negative size gives bytes back. */
static inline void rs_intake_take(rs_intake *intake, ptrdiff_t size) {
    if (!size)
        return;
    intake->data += size;
    intake->size -= (size_t)size;
    intake->offset += (uint64_t)size;
}

#endif
