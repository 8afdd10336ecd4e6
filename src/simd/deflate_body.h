/* The kernel's loops for deflate data whose window is unknown. */
#include "simd/deflate.h"

/* Whether a literal or a match comes next cannot be foreseen, so every step does the work of both
 * and no branch tells them apart. */
static void inflate_steps(const rs_inflate_tables *tables, rs_inflate_cursor *cursor) {
    const uint8_t *in = cursor->in + cursor->bit / 8;
    const uint8_t *in_end = cursor->in + cursor->in_size;
    uint16_t *out = cursor->out;
    const uint16_t *out_end = cursor->out_end;
    uint64_t bits = rs_peek_bits(cursor);
    unsigned count = 56 - cursor->bit % 8;
    in += 7;
    while (in < in_end && out < out_end) {
        /* Enough bits are left for this, so the look-up does not wait for the next ones. */
        size_t index = rs_low_bits(bits, RS_STEP_BITS);
        bits |= rs_word_at(in) << count;
        in += ~count / 8 % 8;
        count |= 56;
        unsigned step_bits = tables->step_bits[index];
        size_t lookup_bits = tables->lookup_bits[index];
        bits >>= step_bits;
        size_t code = rs_low_bits(bits, (unsigned)lookup_bits);
        const uint8_t *all_distance_bits = tables->distance_bits + lookup_bits;
        __asm__("" : "+r"(all_distance_bits)); /* or the sum would wait for `code` */
        unsigned distance_bits = all_distance_bits[code];
        code += lookup_bits;
        size_t distance = tables->distances[code].base +
                          (rs_low_bits(bits, distance_bits) >> tables->distances[code].code_bits);
        size_t length = tables->steps[index].length;
        memcpy(out, tables->steps[index].literals, sizeof tables->steps->literals);
        uint16_t *match = out + tables->steps[index].literal_count;
        if (__builtin_expect(length <= RS_COPY_SYMBOLS && length <= distance, 1))
            rs_copy_symbols(match, match - distance);
        else if (length == RS_UNSETTLED || !distance)
            break;
        else
            rs_copy_match(match, distance, length);
        out = match + length;
        bits >>= distance_bits;
        count -= step_bits + distance_bits;
    }
    cursor->bit = (size_t)(in - cursor->in) * 8 - count;
    cursor->out = out;
}

static void fill_in(const uint16_t *symbols, size_t count, const uint8_t *meanings, uint8_t *out) {
    size_t at = 0;
    for (; at + 8 <= count; at += 8) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i += 2) {
            uint32_t pair; /* saves a load */
            memcpy(&pair, symbols + at + i, sizeof pair);
            out[at + i] = meanings[(uint16_t)pair];
            out[at + i + 1] = meanings[pair >> 16];
        }
    }
    for (; at < count; at++)
        out[at] = meanings[symbols[at]];
}
