#include "engine/carry.h"

bool rs_carry_join(rs_carry *carry, rs_piece *piece, rs_window *window, recsep_error *error) {
    rs_buffer *held = &carry->held;
    size_t before = piece->headroom;
    if (piece->lent && (!carry->size || carry->lent)) {
        before = RS_MAX(before, carry->size);
        window->data = piece->data - before;
    } else if (!piece->lent && carry->size <= before) {
        if (carry->size)
            memcpy(piece->buffer.data + before - carry->size,
                   carry->lent ? carry->lent : held->data, carry->size);
        window->data = piece->data - before;
    } else {
        held->size = carry->lent ? 0 : carry->size;
        RS_TRY(!carry->lent || rs_buffer_append(held, carry->lent, carry->size, error));
        RS_TRY(rs_buffer_append(held, piece->data, piece->size, error));
        before = carry->size;
        window->data = held->data;
    }
    window->floor = (int64_t)(before - carry->size + carry->head_size);
    window->size = (int64_t)(before + piece->size);
    return true;
}

static void move_down(uint8_t *to, const uint8_t *from, size_t size) {
    if (to != from && size)
        memmove(to, from, size);
}

bool rs_carry_keep(rs_carry *carry, rs_piece *piece, const rs_window *window, rs_span head,
                   int64_t from, bool in_use, recsep_error *error) {
    rs_buffer *held = &carry->held;
    size_t tail_size = (size_t)(window->size - from);
    carry->head_size = (size_t)(head.end - head.start);
    carry->size = carry->head_size + tail_size;
    size_t lent_so_far =
        piece->lent ? (size_t)(piece->data + piece->size - piece->lent_from.data) : 0;
    bool stays_in_place = piece->lent && !carry->head_size && tail_size <= lent_so_far &&
                          lent_so_far < piece->lent_from.size;
    carry->lent = stays_in_place ? piece->data + piece->size - tail_size : NULL;
    bool in_held = window->data == held->data;
    if (in_held && in_use) {
        RS_SWAP(rs_buffer, *held, piece->buffer);
        piece->lent = in_held = false;
    }
    if (carry->lent)
        return true;
    RS_TRY(in_held || rs_buffer_reset(held, carry->size, error));
    move_down(held->data, window->data + head.start, carry->head_size);
    move_down(held->data + carry->head_size, window->data + from, tail_size);
    return true;
}
