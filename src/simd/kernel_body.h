/* Included by each CPU's file, after it defines KERNEL, KERNEL_NAME, `vector` (VECTOR_SIZE bytes),
 * and:
 *
 *   vector_load, vector_splat, vector_and, vector_or    as their names say
 *   vector_equal(a, b), vector_at_most(a, b)        the top bit of each byte says so; unsigned
 *   vector_minus(a, b)                            bytewise, wrapping
 *   top_bits(vectors)                             the top bits of 64 bytes, first byte lowest
 *
 * It may define HAS_PREFIX_XOR and HAS_LOWEST_BIT along with better forms of those. */
#include "base/words.h"
#include "simd/kernel.h"

#define BLOCK 64
#define VECTORS (BLOCK / VECTOR_SIZE)
#define EVEN_BITS 0x5555555555555555ULL
/* Hardware prefetching stops at each 4 KiB page, which starves a scan of mapped memory. */
#define PREFETCH_DISTANCE 2048

#define COUNTING_GROUP 1024

typedef struct block {
    vector vectors[VECTORS];
} block;

#define EACH_VECTOR(expression)                                                                    \
    block result;                                                                                  \
    _Pragma("GCC unroll 8") for (size_t i = 0; i < VECTORS; i++) result.vectors[i] = (expression); \
    return result

RS_INLINE block load(const uint8_t *data) {
    EACH_VECTOR(vector_load(data + i * VECTOR_SIZE));
}

RS_INLINE block equal(block a, uint8_t byte) {
    EACH_VECTOR(vector_equal(a.vectors[i], vector_splat(byte)));
}

RS_INLINE block within(block a, uint8_t low, uint8_t high) {
    EACH_VECTOR(vector_at_most(vector_minus(a.vectors[i], vector_splat(low)),
                               vector_splat((uint8_t)(high - low))));
}

RS_INLINE block with_bits(block a, uint8_t byte) {
    EACH_VECTOR(vector_or(a.vectors[i], vector_splat(byte)));
}

RS_INLINE block both(block a, block b) {
    EACH_VECTOR(vector_and(a.vectors[i], b.vectors[i]));
}

RS_INLINE block either(block a, block b) {
    EACH_VECTOR(vector_or(a.vectors[i], b.vectors[i]));
}

RS_INLINE uint64_t bits(block a) {
    return top_bits(a.vectors);
}

#ifndef HAS_PREFIX_XOR
/* Bit i of the result is the parity of bits 0 to i. */
RS_INLINE uint64_t prefix_xor(uint64_t mask) {
    for (int shift = 1; shift < BLOCK; shift *= 2)
        mask ^= mask << shift;
    return mask;
}
#endif

#ifndef HAS_LOWEST_BIT
/* Any value for an empty mask. */
RS_INLINE uint32_t lowest_bit(uint64_t mask) {
    return (uint32_t)__builtin_ctzll(mask | 1ULL << 63);
}
#endif

static __attribute__((noinline)) void pad(uint8_t *padded, const uint8_t *data, size_t size,
                                          size_t at) {
    memset(padded, 0, BLOCK);
    if (at < size)
        memcpy(padded, data + at, RS_MIN(size - at, BLOCK));
}

/* Near the end of the data, zeros stand in for what must not be read. */
RS_INLINE block fetch(const uint8_t *data, size_t size, size_t at, bool careful) {
    if (!careful || at + BLOCK <= size)
        return load(data + at);
    uint8_t padded[BLOCK];
    pad(padded, data, size, at);
    return load(padded);
}

RS_INLINE void prefetch(const uint8_t *data, size_t at) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the data
    __builtin_prefetch((const void *)((uintptr_t)data + at));
}

RS_INLINE uint64_t first_bits(size_t count) {
    return count >= BLOCK ? ~0ULL : (1ULL << count) - 1;
}

/* Of each run of set bits: its first, third, fifth and so on. The sum's carry clears the runs that
 * start on an even bit. */
RS_INLINE uint64_t every_other(uint64_t mask) {
    uint64_t odd_runs = mask & (mask + (mask & ~(mask << 1) & EVEN_BITS));
    return mask & (odd_runs ^ EVEN_BITS);
}

/* Each is one bit, about the byte before the block. */
typedef struct carries {
    uint64_t cr, taken, in_quotes, hide_next, hide_lf, usual_edge, mid_field;
    /* But these are not 0 once there was a CR, half of a CRLF alone, or a doubtful hit. */
    uint64_t any_cr, any_lone, any_doubtful;
} carries;

/* ESCAPES may come with quotes too. */
typedef enum hiding { PLAIN, QUOTES, ESCAPES, FIELD_QUOTES } hiding;
enum { COUNTING = 9 };

/* Which parts of the loop to compile. */
typedef struct variant {
    rs_probe_kind kind;
    hiding hiding;
    unsigned slots; /* or COUNTING */
} variant;

RS_INLINE uint64_t candidates(const rs_probe *probe, variant is, const uint8_t *data, size_t size,
                              size_t at, bool careful, carries *carry) {
#define AHEAD(distance) fetch(data, size, at + (distance), careful)
#define PROBED(i) equal(AHEAD(probe->at[i]), probe->bytes[i])
#define FOLDED(i) equal(with_bits(AHEAD(probe->at[i]), 0x20), probe->bytes[i])
    block here = AHEAD(0);
    switch (is.kind) {
    case RS_PROBE_ONE:
        return bits(equal(here, probe->bytes[0]));
    case RS_PROBE_TWO:
    case RS_PROBE_TWIN:
        return bits(both(equal(here, probe->bytes[0]), equal(AHEAD(1), probe->bytes[1])));
    case RS_PROBE_THREE:
        return bits(both(both(PROBED(0), PROBED(1)), PROBED(2)));
    case RS_PROBE_LINE_END: {
        uint64_t cr = bits(equal(here, '\r'));
        uint64_t lf = bits(equal(here, '\n'));
        uint64_t after_cr = cr * 2 + carry->cr;
        carry->cr = cr >> 63;
        if (is.slots != COUNTING) {
            carry->any_cr |= cr;
            carry->any_lone |= lf ^ after_cr;
        }
        return cr | (lf & ~after_cr);
    }
    case RS_PROBE_FOLDED:
        return bits(both(both(FOLDED(0), FOLDED(1)), FOLDED(2)));
    case RS_PROBE_EITHER:
        return bits(either(both(both(PROBED(0), PROBED(1)), PROBED(2)),
                           both(both(PROBED(3), PROBED(4)), PROBED(5))));
    case RS_PROBE_ANY:
        return bits(either(either(equal(here, probe->bytes[0]), equal(here, probe->bytes[1])),
                           either(equal(here, probe->bytes[2]), equal(here, probe->bytes[3]))));
    default: {
        block next = AHEAD(1);
        block cr = equal(here, '\r');
        uint64_t ends = bits(both(either(cr, equal(here, '\n')), within(next, 0, ' ')));
        return ends & ~bits(both(cr, equal(next, '\n')));
    }
    }
#undef FOLDED
#undef PROBED
#undef AHEAD
}

/* The bytes that an escape hides. */
RS_INLINE uint64_t escaped_bytes(const rs_probe *probe, block here, size_t top, carries *carry) {
    uint64_t escapes = bits(equal(here, probe->escape));
    if (!(escapes | carry->hide_next | carry->hide_lf))
        return 0;
    escapes = every_other(escapes & ~carry->hide_next);
    uint64_t hidden = escapes << 1 | carry->hide_next;
    uint64_t hidden_cr = hidden & bits(equal(here, '\r'));
    hidden |= (hidden_cr << 1 | carry->hide_lf) & bits(equal(here, '\n'));
    carry->hide_next = escapes >> top & 1;
    carry->hide_lf = hidden_cr >> top & 1;
    return hidden;
}

/* Of these opening quotes, the ones that follow none of the rarer field edges either. */
RS_INLINE uint64_t in_mid_field(const rs_probe *probe, const rs_search *search, size_t at,
                                block here, uint64_t openers) {
    block edges = equal(here, (uint8_t)RS_RARER_FIELD_EDGES[0]);
#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof RS_RARER_FIELD_EDGES - 1; i++)
        edges = either(edges, equal(here, (uint8_t)RS_RARER_FIELD_EDGES[i]));
    bool edge_before =
        openers & 1 && at > search->from && rs_is_field_edge(probe, search->data[at - 1]);
    return openers & ~(bits(edges) << 1 | edge_before);
}

/* The bytes in quotes, where one opens only at a field's start, or straight after one that closed.
 * Any other is only text, and is rare enough to be taken out one at a time. */
RS_INLINE uint64_t in_field_quotes(const rs_probe *probe, block here, size_t top, carries *carry) {
    uint64_t quotes = bits(equal(here, probe->quote));
    uint64_t edges =
        bits(either(equal(here, probe->separator), either(equal(here, '\r'), equal(here, '\n'))));
    for (;;) {
        uint64_t inside = prefix_xor(quotes) ^ -carry->in_quotes;
        uint64_t strays = quotes & inside & ~((edges | quotes) << 1 | carry->usual_edge);
        if (__builtin_expect(!strays, 1)) {
            carry->in_quotes = inside >> top & 1;
            carry->usual_edge = (edges | quotes) >> top & 1;
            return inside;
        }
        quotes ^= strays & -strays;
    }
}

/* Takes out of the hits those that an escape or a quote hides, in a block whose last byte is `top`.
 */
RS_INLINE uint64_t unhidden(const rs_probe *probe, hiding hides, const rs_search *search, size_t at,
                            block here, size_t top, uint64_t hits, carries *carry) {
    if (hides == FIELD_QUOTES)
        return hits & ~in_field_quotes(probe, here, top, carry);
    uint64_t escaped = hides == ESCAPES ? escaped_bytes(probe, here, top, carry) : 0;
    hits &= ~escaped;
    if (hides == ESCAPES && !probe->quoted)
        return hits;
    block is_quote = equal(here, probe->quote);
    uint64_t quotes = bits(is_quote) & ~escaped;
    uint64_t inside = prefix_xor(quotes) ^ -carry->in_quotes;
    carry->in_quotes = inside >> top & 1;
    if (probe->checks_quotes) {
        uint64_t edges = bits(either(either(is_quote, equal(here, ',')), within(here, 0, ' ' - 1)));
        uint64_t openers = quotes & inside & ~(edges << 1 | carry->usual_edge);
        carry->usual_edge = edges >> 63;
        if (__builtin_expect((openers | carry->mid_field) != 0, 0)) {
            /* Adding a run's first bit clears the run. */
            openers = in_mid_field(probe, search, at, here, openers) | (carry->mid_field & inside);
            uint64_t doubtful = inside & ~(inside + openers);
            carry->mid_field = doubtful >> top & 1;
            carry->any_doubtful |= doubtful & hits;
        }
    }
    return hits & ~inside;
}

RS_INLINE uint64_t write_some(uint32_t *out, uint32_t at, uint64_t mask, unsigned count) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < count; i++) {
        out[i] = at + lowest_bit(mask);
        mask &= mask - 1;
    }
    return mask;
}

/* Writes `slots` places whether or not they are hits: a branch on how many there are would be
 * mispredicted at almost every record. */
RS_INLINE void write_hits(uint32_t *out, uint32_t at, uint64_t mask, unsigned slots) {
    mask = write_some(out, at, mask, slots);
    if (__builtin_expect(mask != 0, 0))
        for (out += slots; mask; out += 2)
            mask = write_some(out, at, mask, 2);
}

/* A search under way. */
typedef struct progress {
    size_t at, count, last;
    carries carry;
} progress;

RS_INLINE void search_block(const rs_probe *probe, variant is, const rs_search *search,
                            bool careful, progress *now) {
    const uint8_t *data = search->data;
    size_t size = search->size;
    size_t at = now->at;
    size_t length = careful ? RS_MIN(search->to - at, BLOCK) : BLOCK;
    uint64_t mask = candidates(probe, is, data, size, at, careful, &now->carry);
    if (careful)
        mask &=
            size - at > probe->extent ? first_bits(RS_MIN(length, size - at - probe->extent)) : 0;
    if (is.hiding)
        mask = unhidden(probe, is.hiding, search, at, fetch(data, size, at, careful), length - 1,
                        mask, &now->carry);
    if (is.kind == RS_PROBE_TWIN) {
        /* Whether the last byte was taken is known only late, so most blocks avoid waiting. */
        if (__builtin_expect((mask & (mask * 2 + now->carry.taken)) != 0, 0))
            mask = every_other(mask & ~now->carry.taken);
        now->carry.taken = mask >> 63;
    }
    if (is.slots != COUNTING)
        write_hits(search->hits + now->count, (uint32_t)at, mask, is.slots);
    else if (careful && mask)
        now->last = at + 63 - (size_t)__builtin_clzll(mask);
    now->count += (size_t)__builtin_popcountll(mask);
    now->at += BLOCK;
}

/* For the few blocks that need care, one loop serves every variant. */
static __attribute__((noinline)) void search_carefully(const rs_probe *probe, variant is,
                                                       const rs_search *search, size_t stop,
                                                       progress *now) {
    while (now->at < stop)
        search_block(probe, is, search, true, now);
}

/* Noting the last hit would cost as much as finding it. So a count notes only the last group of
 * blocks that had any, and goes over that one again. */
RS_INLINE void search_quickly(const rs_probe *shared_probe, variant is,
                              const rs_search *shared_search, size_t stop, progress *shared) {
    /* Copies stay in registers, as writing hits cannot be taken to change them. */
    const rs_probe probe = *shared_probe;
    const rs_search search = *shared_search;
    progress now = *shared;
    progress last_group = {.at = SIZE_MAX};
    size_t group = is.slots == COUNTING ? COUNTING_GROUP : 2 * BLOCK;
    while (now.at + group <= stop) {
        progress before = now;
#pragma GCC unroll 2
        for (size_t done = 0; done < group; done += BLOCK) {
            prefetch(search.data, now.at + PREFETCH_DISTANCE);
            search_block(&probe, is, &search, false, &now);
        }
        if (is.slots == COUNTING && now.count != before.count) {
            last_group.at = before.at;
            last_group.carry = before.carry;
        }
    }
    *shared = now;
    if (last_group.at != SIZE_MAX) {
        progress again = last_group;
        search_carefully(shared_probe, is, shared_search, again.at + group, &again);
        shared->last = again.last;
    }
}

typedef void quick_loop(const rs_probe *probe, const rs_search *search, size_t stop, progress *now);

/* Each variant is a function of its own: in a shared one, the loops spill their registers. */
#define LOOP(kind, hiding, slots)                                                                  \
    static void search_##kind##_##hiding##_##slots(const rs_probe *probe, const rs_search *search, \
                                                   size_t stop, progress *now) {                   \
        search_quickly(probe, (variant){RS_PROBE_##kind, hiding, slots}, search, stop, now);       \
    }
// clang-format off
#define ENTRY(kind, hiding, slots)                                                                 \
    [RS_PROBE_##kind][hiding][slots] = search_##kind##_##hiding##_##slots,
#define FOR_LISTING(EACH, kind)                                                                    \
    EACH(kind, PLAIN, 0) EACH(kind, PLAIN, 2) EACH(kind, PLAIN, 4) EACH(kind, PLAIN, 8)
#define FOR_DELIMITER(EACH, kind)                                                                  \
    FOR_LISTING(EACH, kind) EACH(kind, PLAIN, COUNTING)                                            \
    EACH(kind, QUOTES, 3)   EACH(kind, QUOTES, COUNTING)                                           \
    EACH(kind, ESCAPES, 3)  EACH(kind, ESCAPES, COUNTING)
#define FOR_ALL(EACH)                                                                              \
    FOR_DELIMITER(EACH, ONE)   FOR_DELIMITER(EACH, TWO)      FOR_DELIMITER(EACH, TWIN)             \
    FOR_DELIMITER(EACH, THREE) FOR_DELIMITER(EACH, LINE_END) FOR_LISTING(EACH, FOLDED)             \
    FOR_LISTING(EACH, ANY)     FOR_LISTING(EACH, BLANK)     FOR_LISTING(EACH, EITHER)              \
    EACH(LINE_END, FIELD_QUOTES, 3) EACH(LINE_END, FIELD_QUOTES, COUNTING)
// clang-format on

FOR_ALL(LOOP)

static size_t search_any(const rs_probe *probe, rs_search *search) {
    static quick_loop *const loops[RS_PROBE_BLANK + 1][FIELD_QUOTES + 1][COUNTING + 1] = {
        FOR_ALL(ENTRY)};
    hiding hides = probe->has_fields ? FIELD_QUOTES
                   : probe->escaped  ? ESCAPES
                   : probe->quoted   ? QUOTES
                                     : PLAIN;
    variant is = {probe->kind, hides, !search->hits ? COUNTING : hides ? 3 : search->slots};
    progress now = {.at = search->from,

                    .carry = {.in_quotes = (search->hiding & RS_IN_QUOTES) != 0,
                              .hide_next = (search->hiding & RS_HIDE_NEXT) != 0,
                              .hide_lf = (search->hiding & RS_HIDE_LF) != 0,
                              .mid_field = (search->hiding & RS_MID_FIELD) != 0,
                              .usual_edge = search->at_field_start}};
    size_t margin = RS_MAX(probe->reach, probe->extent);
    size_t safe = RS_MIN(search->to, search->size - RS_MIN(search->size, margin));
    loops[is.kind][is.hiding][is.slots](probe, search, safe, &now);
    is.slots = search->hits ? 0 : COUNTING;
    search_carefully(probe, is, search, search->to, &now);

    search->hiding =
        (unsigned)(now.carry.in_quotes * RS_IN_QUOTES | now.carry.hide_next * RS_HIDE_NEXT |
                   now.carry.hide_lf * RS_HIDE_LF);
    search->doubtful = now.carry.any_doubtful != 0;
    search->at_field_start = now.carry.usual_edge;
    search->last = now.last;
    search->line_end_width = !now.carry.any_cr ? 1 : !now.carry.any_lone ? 2 : 0;
    size_t bytes = search->to - search->from;
    search->slots = now.count * 900 < bytes  ? 0
                    : now.count * 64 < bytes ? 2
                    : now.count * 24 < bytes ? 4
                                             : 8;
    return now.count;
}

/* Most text is ASCII throughout, which takes one test for four blocks. */
RS_INLINE size_t skim_ascii(const uint8_t *data, size_t size) {
    const size_t step = BLOCK;
    size_t at = 0;
    while (at + 4 * step <= size &&
           !bits(either(either(load(data + at), load(data + at + step)),
                        either(load(data + at + 2 * step), load(data + at + 3 * step)))))
        at += 4 * step;
    return at;
}

static size_t skim_utf8(const uint8_t *data, size_t size, bool *ascii) {
    uint64_t owed = 0; /* continuation bytes due at the start of the next block */
    size_t at = skim_ascii(data, size);
    for (; at + BLOCK < size; at += BLOCK) {
        block here = load(data + at);
        uint64_t high = bits(here);
        if (!(high | owed))
            continue;
        uint64_t leads = bits(within(here, 0xC2, 0xF4));
        uint64_t of_three = bits(within(here, 0xE0, 0xF4));
        uint64_t of_four = bits(within(here, 0xF0, 0xF4));
        uint64_t continuations = bits(within(here, 0x80, 0xBF));
        uint64_t faults = (high ^ (leads | continuations)) |
                          (continuations ^ (leads << 1 | of_three << 2 | of_four << 3 | owed));
        /* Overlong forms, surrogates and values past U+10FFFF show in the second byte. */
        block next = load(data + at + 1);
        faults |= bits(either(both(equal(here, 0xE0), within(next, 0x80, 0x9F)),
                              both(equal(here, 0xED), within(next, 0xA0, 0xBF))));
        if (of_four)
            faults |= bits(either(both(equal(here, 0xF0), within(next, 0x80, 0x8F)),
                                  both(equal(here, 0xF4), within(next, 0x90, 0xBF))));
        if (faults)
            break;
        *ascii = false;
        owed = leads >> 63 | of_three >> 62 | of_four >> 61;
    }
    return at;
}

#include "simd/bzip2_body.h"
#include "simd/deflate_body.h"
#include "simd/fields_body.h"
#include "simd/json_body.h"
#include "simd/numbers_body.h"
#include "simd/xml_body.h"

static size_t find_hits(const rs_probe *probe, rs_search *search) {
    return probe->kind == RS_PROBE_MARKUP ? search_markup(probe, search)
                                          : search_any(probe, search);
}

const rs_kernel KERNEL = {KERNEL_NAME,   find_hits,          skim_utf8,       cut_rows,
                          read_numbers,  read_bzip2_symbols, find_bzip2_runs, inflate_steps,
                          fill_in,       skip_json,          compact_json,    skip_tag,
                          list_tag_stops};
