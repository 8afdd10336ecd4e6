/* Arrow's bitmaps. One of validity starts as all ones, and a null clears its bit. */
#ifndef RS_BITMAP_H
#define RS_BITMAP_H

#include "base/words.h"

/* Takes up to eight bytes that are each 0 or 1. */
static inline uint8_t rs_pack_bits(const void *flags, size_t count) {
    uint64_t bytes = 0;
    if (count >= sizeof bytes)
        bytes = rs_word_at(flags);
    else
        memcpy(&bytes, flags, count);
    return (uint8_t)(bytes * 0x0102040810204080U >> 56);
}

static inline void rs_set_null(uint8_t *validity, size_t row) {
    validity[row / 8] &= (uint8_t)~(1U << row % 8);
}

static inline void rs_set_nulls(uint8_t *validity, size_t first_row, const bool *nulls,
                                size_t count) {
    const bool *first = memchr(nulls, true, count);
    for (size_t i = first ? (size_t)(first - nulls) : count; i < count; i += 8) {
        unsigned bits = (unsigned)rs_pack_bits(nulls + i, count - i) << (first_row + i) % 8;
        uint8_t *byte = validity + (first_row + i) / 8;
        byte[0] &= (uint8_t)~bits;
        byte[bits > UINT8_MAX] &= (uint8_t)~(bits >> 8);
    }
}

/* The bitmap is a whole number of words. */
static inline int64_t rs_count_nulls(const uint8_t *validity, size_t rows) {
    int64_t nulls = 0;
    for (size_t row = 0; row < rows; row += 64) {
        uint64_t word = ~rs_word_at(validity + row / 8) &
                        (rows - row < 64 ? (1ULL << (rows - row)) - 1 : ~0ULL);
        nulls += word ? __builtin_popcountll(word) : 0;
    }
    return nulls;
}

#endif
