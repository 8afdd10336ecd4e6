/* The bytes that one piece leaves to the next: the open record, and what the rule looks back at. */
#ifndef RS_CARRY_H
#define RS_CARRY_H

#include "codec/piece.h"
#include "scan/rule.h"

/* Of a record too long to want whole, only the head is carried, straight before the rest. */
typedef struct rs_carry {
    rs_buffer held;
    const uint8_t *lent; /* where the bytes are, if not in `held` */
    size_t size, head_size;
} rs_carry;

/* Makes one window of the carry and then the piece, moving the smaller where it can. The head lies
 * just before the window's floor. */
bool rs_carry_join(rs_carry *carry, rs_piece *piece, rs_window *window, recsep_error *error);

/* Carries `head`, and the window from `from`. If `in_use`, the window stays whole and belongs to
 * the piece. */
bool rs_carry_keep(rs_carry *carry, rs_piece *piece, const rs_window *window, rs_span head,
                   int64_t from, bool in_use, recsep_error *error);

#endif
