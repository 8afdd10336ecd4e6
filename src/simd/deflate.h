/* Inflating with the window unknown: what the kernels share with codec/deflate_blocks.c. The output
 * is symbols of 16 bits, each a byte or else RS_FIRST_UNKNOWN plus a place in the window. */
#ifndef RS_DEFLATE_H
#define RS_DEFLATE_H

#include "base/words.h"

#define RS_WINDOW_SIZE (32 * RS_KIB)
#define RS_FIRST_UNKNOWN 256
#define RS_LONGEST_COPY 258

/* So many symbols are copied at a time, whatever a match's length. */
#define RS_COPY_SYMBOLS 32

#define RS_STEP_BITS 11
#define RS_DISTANCE_BITS 10

/* A step is all that RS_STEP_BITS bits can settle: up to two literals, and then perhaps a match's
 * length. */
typedef struct rs_inflate_step {
    uint16_t literals[2];
    uint16_t literal_count;
    uint16_t length; /* RS_UNSETTLED for a block's end, and for a code that needs more bits */
} rs_inflate_step;

#define RS_UNSETTLED UINT16_MAX

typedef struct rs_distance_code {
    uint16_t code_bits;
    uint16_t base; /* 0 for a code that needs more than RS_DISTANCE_BITS */
} rs_distance_code;

/* What the next look-up waits for is in arrays of bytes, which are the quickest to index. A step's
 * `lookup_bits` are RS_DISTANCE_BITS, or 0 if it has no match, and that number is also where its
 * distance's table starts. So entry 0 is a distance that takes no bits. */
typedef struct rs_inflate_tables {
    uint8_t step_bits[1 << RS_STEP_BITS], lookup_bits[1 << RS_STEP_BITS];
    rs_inflate_step steps[1 << RS_STEP_BITS];
    uint8_t distance_bits[RS_DISTANCE_BITS + (1 << RS_DISTANCE_BITS)]; /* with the extra ones */
    rs_distance_code distances[RS_DISTANCE_BITS + (1 << RS_DISTANCE_BITS)];
} rs_inflate_tables;

/* Readable bytes after `in_size`, and writable symbols after `out_end`. */
#define RS_INFLATE_IN_SLACK 32
#define RS_INFLATE_OUT_SLACK (RS_LONGEST_COPY + 4 * RS_COPY_SYMBOLS)

typedef struct rs_inflate_cursor {
    const uint8_t *in;
    size_t in_size, bit;
    uint16_t *out; /* after RS_WINDOW_SIZE symbols at least */
    const uint16_t *out_end;
} rs_inflate_cursor;

/* The next 56 bits at least. */
static inline uint64_t rs_peek_bits(const rs_inflate_cursor *cursor) {
    return rs_word_at(cursor->in + cursor->bit / 8) >> cursor->bit % 8;
}

static inline uint64_t rs_low_bits(uint64_t bits, unsigned count) {
    return bits & ((1ULL << count) - 1);
}

RS_INLINE void rs_copy_symbols(uint16_t *to, const uint16_t *from) {
    typedef uint16_t half __attribute__((vector_size(RS_COPY_SYMBOLS), aligned(2), may_alias));
    half first = ((const half *)from)[0];
    half second = ((const half *)from)[1];
    ((half *)to)[0] = first;
    ((half *)to)[1] = second;
}

RS_INLINE void rs_copy_match(uint16_t *out, size_t distance, size_t length) {
    const uint16_t *from = out - distance;
    const uint16_t *end = out + length;
    /* What has been copied repeats the pattern, so each turn can copy twice as much. */
    for (; distance < RS_COPY_SYMBOLS && out < end; out += distance, distance *= 2)
        rs_copy_symbols(out, from);
    for (; out < end; out += RS_COPY_SYMBOLS, from += RS_COPY_SYMBOLS)
        rs_copy_symbols(out, from);
}

#endif
