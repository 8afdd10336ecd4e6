/* A stretch of the input on its way from stored bytes to text. */
#ifndef RS_PIECE_H
#define RS_PIECE_H

#include "base/buffer.h"

/* Room before a piece for the unfinished record of the piece before, so that the two join without
 * moving this one. */
#define RS_HEADROOM (64 * RS_KIB)

typedef enum rs_piece_form { RS_PIECE_READY, RS_PIECE_UNREAD, RS_PIECE_PACKED } rs_piece_form;

/* A piece's share in the checksum of a member that was decoded on several threads. */
typedef struct rs_piece_sum {
    uint64_t size; /* of the text that `value` covers */
    uint32_t value, stated;
    bool is_crc;
    bool ends_member; /* whose trailer has `stated` */
} rs_piece_sum;

typedef struct rs_piece {
    rs_piece_form form;
    const uint8_t *data;
    size_t size;
    size_t headroom;
    bool lent;          /* `data` and its headroom are not in `buffer`, and must not be written */
    rs_bytes lent_from; /* then all of that memory; the next piece goes on in it, if any is left */
    bool last;
    bool rewritten;      /* its bytes changed after it was converted ahead */
    uint64_t position;   /* the stored byte whose range owns this piece */
    uint64_t stored_end; /* for progress */
    rs_buffer buffer;

    rs_buffer packed;
    size_t expected_size;
    size_t first_bit, bit_count; /* bzip2 blocks are not whole bytes */
    size_t rotations;            /* in such a block, once it is unpacked */
    bool unpacked;
    struct rs_slice *slice; /* if the piece is symbols of that, in place of `packed` */
    size_t first_symbol;
    rs_piece_sum sum;

    rs_buffer converted; /* after RS_HEADROOM; empty unless the piece was converted ahead */
    size_t converted_from, converted_to; /* the part of the piece that was */
} rs_piece;

/* Forgets all but the memory. */
void rs_piece_clear(rs_piece *piece);
void rs_piece_free(rs_piece *piece);

/* Makes room for `capacity` bytes in all, and keeps those it has. */
bool rs_piece_reserve(rs_piece *piece, size_t capacity, recsep_error *error);
bool rs_piece_prepend(rs_piece *piece, const uint8_t *data, size_t size, recsep_error *error);

/* Where to write, after rs_piece_reserve. */
static inline uint8_t *rs_piece_end(const rs_piece *piece) {
    return piece->buffer.data + piece->headroom + piece->size;
}

#endif
