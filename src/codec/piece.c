#include "codec/piece.h"

void rs_piece_clear(rs_piece *piece) {
    *piece = (rs_piece){.data = (const uint8_t *)"",
                        .buffer = piece->buffer,
                        .packed = piece->packed,
                        .converted = piece->converted};
    piece->buffer.size = piece->packed.size = piece->converted.size = 0;
}

void rs_piece_free(rs_piece *piece) {
    rs_buffer_free(&piece->buffer);
    rs_buffer_free(&piece->packed);
    rs_buffer_free(&piece->converted);
}

bool rs_piece_reserve(rs_piece *piece, size_t capacity, recsep_error *error) {
    if (!piece->size)
        piece->headroom = RS_MIN((capacity + 63) / 64 * 64, RS_HEADROOM);
    piece->buffer.size = piece->size ? piece->headroom + piece->size : 0;
    piece->lent = false;
    if (!rs_buffer_reserve(&piece->buffer, piece->headroom + capacity, error)) {
        if (!piece->size) {
            piece->data = (const uint8_t *)"";
            piece->headroom = 0;
        }
        return false;
    }
    piece->data = piece->buffer.data + piece->headroom;
    return true;
}

bool rs_piece_prepend(rs_piece *piece, const uint8_t *data, size_t size, recsep_error *error) {
    if (piece->lent || size > piece->headroom) {
        rs_buffer roomier = {0};
        RS_TRY(rs_buffer_reserve(&roomier, size + piece->size, error));
        memcpy(roomier.data + size, piece->data, piece->size);
        rs_buffer_free(&piece->buffer);
        piece->buffer = roomier;
        piece->headroom = size;
        piece->lent = false;
    }
    piece->headroom -= size;
    piece->size += size;
    piece->data = memcpy(piece->buffer.data + piece->headroom, data, size);
    return true;
}
