#include "codec/deflate_blocks.h"

#include <limits.h>

#define LONGEST_CODE 15
#define END_OF_BLOCK 256
#define FIRST_LENGTH 257
#define MOST_LITERALS_AND_LENGTHS 286
#define MOST_DISTANCES 30
#define FIXED_LITERALS_AND_LENGTHS 288
#define FIXED_DISTANCES 32
#define WIDTH_SYMBOLS 19
#define LONGEST_WIDTH_CODE 7
#define COUNTS_BITS 17 /* a block's kind, and its three counts of symbols */

enum {
    STORED = 0,
    FIXED_CODES = 2,
    OWN_CODES = 4
}; /* the first three bits, unless it is the last */

/* The width in bits of each symbol's code, or 0. Those of distances come second. */
typedef struct block_widths {
    uint8_t widths[FIXED_LITERALS_AND_LENGTHS + FIXED_DISTANCES];
    unsigned first_distance, count;
} block_widths;

/* A canonical Huffman code. Its symbols are in order of width, and those of width W start at
 * starts[W]. Each pattern is a code as the stream has it, with its first bit lowest. */
typedef struct huffman {
    uint16_t starts[LONGEST_CODE + 2];
    uint16_t first_codes[LONGEST_CODE + 1];
    uint16_t
        ends[LONGEST_CODE + 1]; /* of each width's codes, with zeros added up to LONGEST_CODE */
    uint16_t symbols[FIXED_LITERALS_AND_LENGTHS], patterns[FIXED_LITERALS_AND_LENGTHS];
} huffman;

/* The values that a symbol stands for, with its extra bits. */
typedef struct span {
    unsigned base, extra_bits;
} span;

static bool has_input(const rs_inflate_cursor *cursor) {
    return cursor->bit <= cursor->in_size * 8;
}

static unsigned take_bits(rs_inflate_cursor *cursor, unsigned count) {
    unsigned value = (unsigned)rs_low_bits(rs_peek_bits(cursor), count);
    cursor->bit += count;
    return value;
}

/* ---- Codes ---- */

static unsigned reversed(unsigned code, unsigned width) {
    code = __builtin_bswap16((uint16_t)code);
    code = (code & 0x0F0F) << 4 | (code >> 4 & 0x0F0F);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    return code >> (16 - width);
}

/* Whether every run of bits starts exactly one code. Distances may also have one code, or none. */
static bool is_complete(const uint8_t *widths, unsigned count, bool are_distances) {
    unsigned taken = 0;
    unsigned widest = 0;
    for (unsigned i = 0; i < count; i++) {
        taken += widths[i] ? 1U << (LONGEST_CODE - widths[i]) : 0;
        widest |= widths[i];
    }
    return taken == 1U << LONGEST_CODE ||
           (are_distances && widest <= 1 && taken < 1U << LONGEST_CODE);
}

static void assign_codes(const uint8_t *widths, unsigned count, huffman *code) {
    uint16_t places[LONGEST_CODE + 1] = {0};
    for (unsigned i = 0; i < count; i++)
        places[widths[i]]++;
    code->starts[1] = code->ends[0] = 0;
    for (unsigned width = 1, first = 0; width <= LONGEST_CODE; width++) {
        code->starts[width + 1] = code->starts[width] + places[width];
        code->first_codes[width] = (uint16_t)first;
        code->ends[width] = (uint16_t)((first + places[width]) << (LONGEST_CODE - width));
        first = (first + places[width]) * 2;
        places[width] = code->starts[width];
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned width = widths[i];
        if (!width)
            continue;
        unsigned place = places[width]++;
        code->symbols[place] = (uint16_t)i;
        code->patterns[place] =
            (uint16_t)reversed(code->first_codes[width] + place - code->starts[width], width);
    }
}

/* UINT_MAX if no code comes next. */
static unsigned take_symbol(rs_inflate_cursor *cursor, const huffman *code) {
    uint16_t bits = (uint16_t)(reversed((unsigned)rs_peek_bits(cursor), 16) >> 1);
    uint16_t width = 0;
#pragma GCC unroll 1 /* so that it becomes a few vector steps */
    for (unsigned i = 0; i <= LONGEST_CODE; i++)
        width = (uint16_t)(width + (bits >= code->ends[i]));
    if (width > LONGEST_CODE)
        return UINT_MAX;
    cursor->bit += width;
    return code->symbols[code->starts[width] + (bits >> (LONGEST_CODE - width)) -
                         code->first_codes[width]];
}

static span span_of_length(unsigned symbol) {
    unsigned index = symbol - FIRST_LENGTH;
    if (symbol == MOST_LITERALS_AND_LENGTHS - 1)
        return (span){RS_LONGEST_COPY, 0};
    if (index < 4)
        return (span){3 + index, 0};
    return (span){3 + ((4 + index % 4) << (index / 4 - 1)), index / 4 - 1};
}

static span span_of_distance(unsigned symbol) {
    if (symbol < 2)
        return (span){1 + symbol, 0};
    return (span){1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1};
}

/* ---- A block's header ---- */

static bool read_widths(rs_inflate_cursor *cursor, block_widths *block) {
    static const uint8_t order[WIDTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15};
    static const span repeats[] = {{3, 2}, {3, 3}, {11, 7}};
    block->first_distance = FIRST_LENGTH + take_bits(cursor, 5);
    unsigned distances = 1 + take_bits(cursor, 5);
    block->count = block->first_distance + distances;
    uint8_t own_widths[WIDTH_SYMBOLS] = {0};
    for (unsigned i = 0, given = 4 + take_bits(cursor, 4); i < given; i++)
        own_widths[order[i]] = (uint8_t)take_bits(cursor, 3);
    RS_TRY(block->first_distance <= MOST_LITERALS_AND_LENGTHS && distances <= MOST_DISTANCES &&
           is_complete(own_widths, WIDTH_SYMBOLS, false));
    huffman code;
    assign_codes(own_widths, WIDTH_SYMBOLS, &code);
    uint8_t *widths = block->widths;
    /* Chance bits soon ask for more codes than there are. */
    for (unsigned at = 0, taken = 0; at < block->count;) {
        RS_TRY(has_input(cursor) && (at > block->first_distance || taken <= 1U << LONGEST_CODE));
        unsigned width = take_symbol(cursor, &code);
        unsigned times = 1;
        if (width > LONGEST_CODE) {
            span repeat = repeats[width - LONGEST_CODE - 1];
            bool repeats_last = width == LONGEST_CODE + 1;
            times = repeat.base + take_bits(cursor, repeat.extra_bits);
            RS_TRY(at + times <= block->count && (at || !repeats_last));
            width = repeats_last ? widths[at - 1] : 0;
        }
        taken += width ? times << (LONGEST_CODE - width) : 0;
        while (times--)
            widths[at++] = (uint8_t)width;
    }
    return widths[END_OF_BLOCK] && is_complete(widths, block->first_distance, false) &&
           is_complete(widths + block->first_distance, distances, true);
}

static void set_fixed_widths(block_widths *block) {
    block->first_distance = FIXED_LITERALS_AND_LENGTHS;
    block->count = FIXED_LITERALS_AND_LENGTHS + FIXED_DISTANCES;
    memset(block->widths, 8, FIXED_LITERALS_AND_LENGTHS);
    memset(block->widths + 144, 9, 256 - 144);
    memset(block->widths + 256, 7, 280 - 256);
    memset(block->widths + FIXED_LITERALS_AND_LENGTHS, 5, FIXED_DISTANCES);
}

/* ---- Finding a block ---- */

/* The share of all codes, in 128ths, that each run of three widths takes. */
#define LAST(sum)                                                                                  \
    sum, (sum) + 64, (sum) + 32, (sum) + 16, (sum) + 8, (sum) + 4, (sum) + 2, (sum) + 1
#define LAST_TWO(sum)                                                                              \
    LAST(sum), LAST((sum) + 64), LAST((sum) + 32), LAST((sum) + 16), LAST((sum) + 8),              \
        LAST((sum) + 4), LAST((sum) + 2), LAST((sum) + 1)
static const uint8_t shares[512] = {LAST_TWO(0), LAST_TWO(64), LAST_TWO(32), LAST_TWO(16),
                                    LAST_TWO(8), LAST_TWO(4),  LAST_TWO(2),  LAST_TWO(1)};

static bool first_code_is_complete(const rs_inflate_cursor *cursor, size_t bit) {
    rs_inflate_cursor at = {.in = cursor->in, .bit = bit + COUNTS_BITS - 4};
    unsigned count = 4 + take_bits(&at, 4);
    uint64_t widths = rs_low_bits(rs_peek_bits(&at), 3 * count);
    unsigned taken = 0;
#pragma GCC unroll 7
    for (unsigned i = 0; i < 7; i++)
        taken += shares[widths >> 9 * i & 511];
    return taken == 1U << LONGEST_WIDTH_CODE;
}

bool rs_deflate_find_block(rs_inflate_cursor *cursor, size_t end_bit) {
    enum { STRIDE = 40 };
    end_bit = RS_MIN(end_bit, cursor->in_size * 8);
    for (; cursor->bit < end_bit; cursor->bit += STRIDE) {
        uint64_t bits = rs_peek_bits(cursor);
        /* A bit for each place where the kind is right and neither count of symbols is over 29.
         * The third count is 8 or more wherever there are distances, as one has 4 bits at most. */
        uint64_t ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
        uint64_t likely = ~bits & ~bits >> 1 & bits >> 2 & ~ones >> 4 & ~ones >> 9 & bits >> 16;
        for (likely = rs_low_bits(likely, STRIDE); likely; likely &= likely - 1) {
            size_t bit = cursor->bit + (size_t)__builtin_ctzll(likely);
            if (!first_code_is_complete(cursor, bit))
                continue;
            rs_inflate_cursor trial = {
                .in = cursor->in, .in_size = cursor->in_size, .bit = bit + 3};
            block_widths block;
            if (read_widths(&trial, &block)) {
                cursor->bit = bit;
                return bit < end_bit;
            }
        }
    }
    return false;
}

/* ---- The kernel's tables. Each is built one bit at a time: the table for one bit more is that for
 * one fewer, twice over, and then what that bit completes. ---- */

#define DOUBLE(table, bits)                                                                        \
    memcpy((table) + (1U << (bits)) / 2, table, sizeof *(table) << ((bits) - 1))

static void build_distances(const huffman *code, rs_inflate_tables *tables) {
    /* A copy from so far back does not wait for the stores just before it. */
    tables->distances[0] = (rs_distance_code){.base = 256};
    uint8_t *bits = tables->distance_bits + RS_DISTANCE_BITS;
    rs_distance_code *codes = tables->distances + RS_DISTANCE_BITS;
    tables->distance_bits[0] = bits[0] = 0;
    codes[0] = (rs_distance_code){0};
    for (unsigned width = 1; width <= RS_DISTANCE_BITS; width++) {
        DOUBLE(bits, width);
        DOUBLE(codes, width);
        for (unsigned at = code->starts[width]; at < code->starts[width + 1]; at++) {
            if (code->symbols[at] >= MOST_DISTANCES)
                continue;
            span distance = span_of_distance(code->symbols[at]);
            bits[code->patterns[at]] = (uint8_t)(width + distance.extra_bits);
            codes[code->patterns[at]] =
                (rs_distance_code){(uint16_t)width, (uint16_t)distance.base};
        }
    }
}

/* The steps that a literal may yet be put before, in order of their bits. Those of a literal and a
 * length are a prefix code, so a table's size bounds them. The rest are a literal or a length. */
#define MOST_SHORT_STEPS ((1 << RS_STEP_BITS) + END_OF_BLOCK + RS_LONGEST_COPY)

typedef struct short_steps {
    uint16_t starts[RS_STEP_BITS + 2];
    uint16_t patterns[MOST_SHORT_STEPS];
    rs_inflate_step steps[MOST_SHORT_STEPS];
    unsigned count;
} short_steps;

RS_INLINE void add_step(rs_inflate_tables *tables, short_steps *known, unsigned pattern,
                        unsigned bits, rs_inflate_step step) {
    tables->step_bits[pattern] = (uint8_t)bits;
    tables->lookup_bits[pattern] = step.length ? RS_DISTANCE_BITS : 0;
    tables->steps[pattern] = known->steps[known->count] = step;
    known->patterns[known->count] = (uint16_t)pattern;
    known->count += step.literal_count < RS_LENGTH(step.literals);
}

/* Those of so many `bits` that start with a code of this `width`. */
static void add_steps(const huffman *code, unsigned width, unsigned bits,
                      short_steps *restrict known, rs_inflate_tables *restrict tables) {
    unsigned more = bits - width;
    for (unsigned at = code->starts[width]; at < code->starts[width + 1]; at++) {
        uint16_t symbol = code->symbols[at];
        unsigned pattern = code->patterns[at];
        if (symbol < END_OF_BLOCK && !more) {
            add_step(tables, known, pattern, bits, (rs_inflate_step){{symbol}, 1, 0});
        } else if (symbol < END_OF_BLOCK) {
            for (unsigned i = known->starts[more]; i < known->starts[more + 1]; i++) {
                rs_inflate_step rest = known->steps[i];
                add_step(tables, known, pattern | (unsigned)known->patterns[i] << width, bits,
                         (rs_inflate_step){
                             {symbol, rest.literals[0]}, rest.literal_count + 1, rest.length});
            }
        } else if (symbol >= FIRST_LENGTH && symbol < MOST_LITERALS_AND_LENGTHS) {
            span length = span_of_length(symbol);
            for (unsigned extra = 0; length.extra_bits == more && extra < 1U << more; extra++)
                add_step(tables, known, pattern | extra << width, bits,
                         (rs_inflate_step){.length = (uint16_t)(length.base + extra)});
        }
    }
}

static void build_steps(const huffman *code, rs_inflate_tables *tables) {
    short_steps known;
    known.count = known.starts[1] = 0;
    tables->step_bits[0] = tables->lookup_bits[0] = 0;
    tables->steps[0] = (rs_inflate_step){.length = RS_UNSETTLED};
    for (unsigned bits = 1; bits <= RS_STEP_BITS; bits++) {
        DOUBLE(tables->step_bits, bits);
        DOUBLE(tables->lookup_bits, bits);
        DOUBLE(tables->steps, bits);
        for (unsigned width = 1; width <= bits; width++)
            add_steps(code, width, bits, &known, tables);
        known.starts[bits + 1] = (uint16_t)known.count;
    }
}

/* ---- A block's data ---- */

static bool copy_stored(rs_inflate_cursor *cursor) {
    cursor->bit = (cursor->bit + 7) / 8 * 8;
    size_t size = take_bits(cursor, 16);
    RS_TRY((take_bits(cursor, 16) ^ size) == 0xFFFF);
    const uint8_t *bytes = cursor->in + cursor->bit / 8;
    cursor->bit += size * 8;
    RS_TRY(has_input(cursor) && (ptrdiff_t)size <= cursor->out_end - cursor->out);
    for (size_t i = 0; i < size; i++)
        cursor->out[i] = bytes[i];
    cursor->out += size;
    return true;
}

static bool inflate_codes(const rs_kernel *kernel, rs_inflate_cursor *cursor,
                          const block_widths *block) {
    huffman literals;
    huffman distances;
    rs_inflate_tables tables;
    assign_codes(block->widths, block->first_distance, &literals);
    assign_codes(block->widths + block->first_distance, block->count - block->first_distance,
                 &distances);
    build_steps(&literals, &tables);
    build_distances(&distances, &tables);
    for (;;) {
        RS_TRY(has_input(cursor));
        kernel->inflate_steps(&tables, cursor);
        RS_TRY(cursor->out < cursor->out_end);
        unsigned symbol = take_symbol(cursor, &literals);
        if (symbol == END_OF_BLOCK)
            return has_input(cursor);
        if (symbol < END_OF_BLOCK) {
            *cursor->out++ = (uint16_t)symbol;
            continue;
        }
        RS_TRY(symbol < MOST_LITERALS_AND_LENGTHS);
        span length = span_of_length(symbol);
        length.base += take_bits(cursor, length.extra_bits);
        RS_TRY((symbol = take_symbol(cursor, &distances)) < MOST_DISTANCES);
        span distance = span_of_distance(symbol);
        rs_copy_match(cursor->out, distance.base + take_bits(cursor, distance.extra_bits),
                      length.base);
        cursor->out += length.base;
    }
}

bool rs_deflate_read_block(const rs_kernel *kernel, rs_inflate_cursor *cursor) {
    unsigned kind = take_bits(cursor, 3);
    if (kind == STORED)
        return copy_stored(cursor);
    block_widths block;
    if (kind == FIXED_CODES)
        set_fixed_widths(&block);
    else
        RS_TRY(kind == OWN_CODES && read_widths(cursor, &block));
    return inflate_codes(kernel, cursor, &block);
}
