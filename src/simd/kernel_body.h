/* Included by each CPU's file, after it defines KERNEL, KERNEL_NAME, `lane` (LANE_SIZE bytes), and:
 *
 *   lane_load, lane_splat, lane_and, lane_or    as their names say
 *   lane_equal(a, b), lane_at_most(a, b)        the top bit of each byte says so; unsigned
 *   lane_minus(a, b)                            bytewise, wrapping
 *   top_bits(lanes)                             the top bits of 64 bytes, first byte lowest
 *
 * It may define HAS_PREFIX_XOR and HAS_LOWEST_BIT along with better forms of those. */
#include "simd/kernel.h"

#define BLOCK 64
#define LANES (BLOCK / LANE_SIZE)
#define EVEN_BITS 0x5555555555555555ULL
/* Hardware prefetching stops at each 4 KiB page, which starves a scan of mapped memory. */
#define PREFETCH_DISTANCE 2048

#define COUNTING_GROUP 1024

typedef struct block {
    lane lanes[LANES];
} block;

#define EACH_LANE(expression)                                                                      \
    block result;                                                                                  \
    _Pragma("GCC unroll 8") for (size_t i = 0; i < LANES; i++) result.lanes[i] = (expression);     \
    return result

RS_INLINE block load(const uint8_t *data) {
    EACH_LANE(lane_load(data + i * LANE_SIZE));
}

RS_INLINE block equal(block a, uint8_t byte) {
    EACH_LANE(lane_equal(a.lanes[i], lane_splat(byte)));
}

RS_INLINE block within(block a, uint8_t low, uint8_t high) {
    EACH_LANE(
        lane_at_most(lane_minus(a.lanes[i], lane_splat(low)), lane_splat((uint8_t)(high - low))));
}

RS_INLINE block with_bits(block a, uint8_t byte) {
    EACH_LANE(lane_or(a.lanes[i], lane_splat(byte)));
}

RS_INLINE block both(block a, block b) {
    EACH_LANE(lane_and(a.lanes[i], b.lanes[i]));
}

RS_INLINE block either(block a, block b) {
    EACH_LANE(lane_or(a.lanes[i], b.lanes[i]));
}

RS_INLINE uint64_t bits(block a) {
    return top_bits(a.lanes);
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
    uint64_t cr, taken, in_quotes, hide_next, hide_lf, word;
} carries;

/* Which parts of the loop to compile. */
typedef struct variant {
    rs_probe_kind kind;
    bool hiding, counting;
} variant;

RS_INLINE uint64_t candidates(const rs_probe *probe, rs_probe_kind kind, const uint8_t *data,
                              size_t size, size_t at, bool careful, carries *carry) {
#define AHEAD(distance) fetch(data, size, at + (distance), careful)
#define PROBED(i) equal(AHEAD(probe->at[i]), probe->bytes[i])
    block here = AHEAD(0);
    switch (kind) {
    case RS_PROBE_ONE:
        return bits(equal(here, probe->bytes[0]));
    case RS_PROBE_TWO:
        return bits(both(equal(here, probe->bytes[0]), equal(AHEAD(1), probe->bytes[1])));
    case RS_PROBE_THREE:
        return bits(both(both(PROBED(0), PROBED(1)), PROBED(2)));
    case RS_PROBE_LINE_END: {
        uint64_t cr = bits(equal(here, '\r'));
        uint64_t lone_lf = bits(equal(here, '\n')) & ~(cr << 1 | carry->cr);
        carry->cr = cr >> 63;
        return cr | lone_lf;
    }
    case RS_PROBE_ANY:
        return bits(either(either(equal(here, probe->bytes[0]), equal(here, probe->bytes[1])),
                           either(equal(here, probe->bytes[2]), equal(here, probe->bytes[3]))));
    case RS_PROBE_BLANK: {
        block next = AHEAD(1);
        block cr = equal(here, '\r');
        uint64_t ends = bits(both(either(cr, equal(here, '\n')), within(next, 0, ' ')));
        return ends & ~bits(both(cr, equal(next, '\n')));
    }
    default: {
        block next = AHEAD(1);
        block closing = both(equal(next, '/'), equal(AHEAD(2), probe->bytes[0]));
        block special = either(equal(next, '!'), equal(next, '?'));
        return bits(
            both(equal(here, '<'), either(either(closing, special), equal(next, probe->bytes[0]))));
    }
    }
#undef PROBED
#undef AHEAD
}

/* The bytes of the first `length` at which no delimiter may start. */
RS_INLINE uint64_t hidden_bytes(const rs_probe *probe, block here, size_t length, carries *carry,
                                uint64_t *strays) {
    size_t top = length - 1;
    uint64_t hidden = 0;
    if (probe->escaped) {
        uint64_t escapes = bits(equal(here, probe->escape));
        if (escapes | carry->hide_next | carry->hide_lf) {
            escapes = every_other(escapes & ~carry->hide_next);
            hidden = escapes << 1 | carry->hide_next;
            uint64_t hidden_cr = hidden & bits(equal(here, '\r'));
            hidden |= (hidden_cr << 1 | carry->hide_lf) & bits(equal(here, '\n'));
            carry->hide_next = escapes >> top & 1;
            carry->hide_lf = hidden_cr >> top & 1;
        }
    }
    if (probe->quoted) {
        uint64_t quotes = bits(equal(here, probe->quote)) & ~hidden;
        uint64_t inside = prefix_xor(quotes) ^ -carry->in_quotes;
        uint64_t word =
            bits(either(within(with_bits(here, 0x20), 'a', 'z'), within(here, '0', '9')));
        *strays = quotes & inside & (word << 1 | carry->word) & first_bits(length);
        carry->word = word >> 63;
        carry->in_quotes = inside >> top & 1;
        hidden |= inside;
    }
    return hidden;
}

/* Writes a fixed number of slots whether or not they are hits: a branch on how many there are would
 * be mispredicted at almost every record. */
RS_INLINE void write_hits(uint32_t *out, uint32_t at, uint64_t mask, unsigned wanted) {
#define WRITE(first, count)                                                                        \
    _Pragma("GCC unroll 4") for (unsigned i = (first); i < (first) + (count); i++) {               \
        out[i] = at + lowest_bit(mask);                                                            \
        mask &= mask - 1;                                                                          \
        __asm__("" : "+r"(mask)); /* keeps the compiler from gathering these into a slow vector */ \
    }
    if (wanted == 0)
        return;
    WRITE(0, 2)
    if (wanted <= 2)
        return;
    WRITE(2, 2)
    for (unsigned done = 4; done < wanted; done += 4)
        WRITE(done, 4)
#undef WRITE
}

typedef struct tally {
    size_t count, last;
} tally;

RS_INLINE void search_block(const rs_probe *probe, variant is, rs_search *search, size_t at,
                            bool careful, carries *carry, tally *found) {
    const uint8_t *data = search->data;
    size_t size = search->size;
    size_t length = careful ? RS_MIN(search->to - at, BLOCK) : BLOCK;
    uint64_t mask = candidates(probe, is.kind, data, size, at, careful, carry);
    if (careful)
        mask &=
            size - at > probe->extent ? first_bits(RS_MIN(length, size - at - probe->extent)) : 0;
    if (is.hiding) {
        uint64_t strays = 0;
        mask &= ~hidden_bytes(probe, fetch(data, size, at, careful), length, carry, &strays);
        if (__builtin_expect(strays != 0, 0))
            search->stray = RS_MIN(search->stray, at + lowest_bit(strays));
    }
    if (is.kind == RS_PROBE_TWO && probe->alternate) {
        /* Whether the last byte was taken is known only late, so most blocks avoid waiting. */
        if (__builtin_expect((mask & (mask << 1 | carry->taken)) != 0, 0))
            mask = every_other(mask & ~carry->taken);
        carry->taken = mask >> 63;
    }
    unsigned count = (unsigned)__builtin_popcountll(mask);
    if (!is.counting)
        write_hits(search->hits + found->count, (uint32_t)at, mask, RS_MAX(count, search->slots));
    else if (careful && mask)
        found->last = at + 63 - (size_t)__builtin_clzll(mask);
    found->count += count;
}

RS_INLINE size_t search_as(variant is, const rs_probe *shared_probe, rs_search *shared) {
    /* Copies, so that writing hits cannot be taken to change them. */
    const rs_probe probe = *shared_probe;
    rs_search search = *shared;
    carries carry = {.in_quotes = (search.hiding & RS_IN_QUOTES) != 0,
                     .hide_next = (search.hiding & RS_HIDE_NEXT) != 0,
                     .hide_lf = (search.hiding & RS_HIDE_LF) != 0,
                     .word = search.after_word};
    tally found = {0};
    size_t margin = RS_MAX(probe.reach, probe.extent);
    size_t safe = RS_MIN(search.to, search.size - RS_MIN(search.size, margin));
    size_t at = search.from;
    /* Noting the last hit would cost as much as finding it. So a count notes only the last group of
     * blocks that had any, and goes over that one again. */
    size_t group = is.counting ? COUNTING_GROUP : BLOCK;
    size_t last_group = SIZE_MAX;
    carries before_last = carry;
    for (; at + group <= safe; at += group) {
        carries before = carry;
        size_t count = found.count;
#pragma GCC unroll 2
        for (size_t step = 0; step < group; step += BLOCK) {
            prefetch(search.data, at + step + PREFETCH_DISTANCE);
            search_block(&probe, is, &search, at + step, false, &carry, &found);
        }
        if (is.counting && found.count != count) {
            last_group = at;
            before_last = before;
        }
    }
    if (last_group != SIZE_MAX) {
        tally again = {0};
        for (size_t step = 0; step < group; step += BLOCK)
            search_block(&probe, is, &search, last_group + step, true, &before_last, &again);
        found.last = again.last;
    }
    for (; at < search.to; at += BLOCK)
        search_block(&probe, is, &search, at, true, &carry, &found);

    shared->hiding = (unsigned)(carry.in_quotes * RS_IN_QUOTES | carry.hide_next * RS_HIDE_NEXT |
                                carry.hide_lf * RS_HIDE_LF);
    shared->stray = search.stray;
    shared->last = found.last;
    size_t bytes = search.to - search.from;
    shared->slots = found.count * 600 < bytes  ? 0
                    : found.count * 60 < bytes ? 2
                    : found.count * 24 < bytes ? 4
                                               : 8;
    return found.count;
}

RS_INLINE size_t search_delimiters(rs_probe_kind kind, const rs_probe *probe, rs_search *search) {
    if (probe->quoted || probe->escaped)
        return search->hits ? search_as((variant){kind, true, false}, probe, search)
                            : search_as((variant){kind, true, true}, probe, search);
    return search->hits ? search_as((variant){kind, false, false}, probe, search)
                        : search_as((variant){kind, false, true}, probe, search);
}

static size_t search_any(const rs_probe *probe, rs_search *search) {
    switch (probe->kind) {
    case RS_PROBE_ONE:
        return search_delimiters(RS_PROBE_ONE, probe, search);
    case RS_PROBE_TWO:
        return search_delimiters(RS_PROBE_TWO, probe, search);
    case RS_PROBE_THREE:
        return search_delimiters(RS_PROBE_THREE, probe, search);
    case RS_PROBE_LINE_END:
        return search_delimiters(RS_PROBE_LINE_END, probe, search);
    case RS_PROBE_ANY:
        return search_as((variant){.kind = RS_PROBE_ANY}, probe, search);
    case RS_PROBE_BLANK:
        return search_as((variant){.kind = RS_PROBE_BLANK}, probe, search);
    default:
        return search_as((variant){.kind = RS_PROBE_MARKUP}, probe, search);
    }
}

static size_t skim_utf8(const uint8_t *data, size_t size, bool *ascii) {
    uint64_t owed = 0; /* continuation bytes due at the start of the next block */
    size_t at = 0;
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

const rs_kernel KERNEL = {KERNEL_NAME, search_any, skim_utf8};
