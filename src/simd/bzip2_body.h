/* The part of kernel_body.h for bzip2. A CPU's file may define HAS_SHUFFLE, along with:
 *
 *   shuffle(bytes, places)    of 16 bytes each; the place NOWHERE gives 0 */
#include <endian.h>

#define NOWHERE 0x80
#define SYMBOLS_PER_REFILL 5
#define ROWS_PER_VECTOR (VECTOR_SIZE / 4)
#define ROWS_AT_ONCE 8

_Static_assert(SYMBOLS_PER_REFILL *RS_BZIP2_QUICK_BITS <= 56, "a refill must last");
_Static_assert((RS_BZIP2_GROUP + 1) * (size_t)ROWS_AT_ONCE <= RS_BZIP2_ROW_SLACK,
               "short runs are checked once a group");

/* ---- The front of the list of recent bytes, which stays in registers ---- */

#ifdef HAS_SHUFFLE
#define FRONT 32
typedef uint8_t half __attribute__((vector_size(FRONT / 2)));

typedef struct front {
    half low, high;
} front;

/* What each half takes from each, to bring one place to the start. */
typedef struct move {
    front from_low, from_high;
} move;

RS_INLINE move move_for(uint8_t place) {
    const half low = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const half high = low + FRONT / 2;
    front source = {low + (half)(low <= place), high + (half)(high <= place)};
    source.low[0] = place;
    front is_high = {(half)(source.low >= FRONT / 2), (half)(source.high >= FRONT / 2)};
    front within = {source.low % (FRONT / 2), source.high % (FRONT / 2)};
    return (move){{within.low | (is_high.low & NOWHERE), within.high | (is_high.high & NOWHERE)},
                  {within.low | (~is_high.low & NOWHERE), within.high | (~is_high.high & NOWHERE)}};
}

RS_INLINE half shuffled(half bytes, half places) {
    return (half)shuffle((sixteen_bytes)bytes, (sixteen_bytes)places);
}

RS_INLINE front moved(front list, const move *how) {
    return (front){shuffled(list.low, how->from_low.low) | shuffled(list.high, how->from_high.low),
                   shuffled(list.low, how->from_low.high) |
                       shuffled(list.high, how->from_high.high)};
}

RS_INLINE uint8_t first_of(front list) {
    return list.low[0];
}

RS_INLINE front with_first(front list, uint8_t byte) {
    list.low[0] = byte;
    return list;
}
#else
#define FRONT 16

typedef struct front {
    uint64_t low, high;
} front;

typedef struct move {
    front shifted; /* the bytes up to the place */
    front chosen;
    unsigned shift;
} move;

RS_INLINE move move_for(uint8_t place) {
    unsigned shift = place % 8 * 8U;
    uint64_t shifted = UINT64_MAX >> (56 - shift);
    uint64_t chosen = (uint64_t)0xFF << shift;
    return place < 8 ? (move){{shifted, 0}, {chosen, 0}, shift}
                     : (move){{UINT64_MAX, shifted}, {0, chosen}, shift};
}

RS_INLINE front moved(front list, const move *how) {
    uint64_t first = ((list.low & how->chosen.low) | (list.high & how->chosen.high)) >> how->shift;
    front up = {list.low << 8, list.high << 8 | list.low >> 56};
    return (front){(list.low ^ ((list.low ^ up.low) & how->shifted.low)) | first,
                   list.high ^ ((list.high ^ up.high) & how->shifted.high)};
}

RS_INLINE uint8_t first_of(front list) {
    return (uint8_t)list.low;
}

RS_INLINE front with_first(front list, uint8_t byte) {
    return (front){list.low >> 8 << 8 | byte, list.high};
}
#endif

/* ---- Symbols ---- */

typedef struct bit_reader {
    const uint8_t *next;
    uint64_t bits;  /* the next one is the highest */
    unsigned count; /* only its low 6 bits are true */
} bit_reader;

RS_INLINE void refill(bit_reader *in) {
    in->bits |= be64toh(rs_word_at(in->next)) >> (in->count & 63);
    in->next += (~in->count & 63) / 8;
    in->count |= 56;
}

/* Only the low 6 bits of `length` count. */
RS_INLINE void drop_bits(bit_reader *in, unsigned length) {
    in->bits <<= length & 63;
    in->count -= length;
}

RS_INLINE size_t bits_read(const bit_reader *in, const uint8_t *data) {
    return (size_t)(in->next - data) * 8 - (in->count & 63);
}

/* RS_BZIP2_MOST_SYMBOLS if the bits are no code. */
RS_INLINE unsigned read_any_symbol(bit_reader *in, const rs_bzip2_code *code) {
    refill(in);
    uint32_t padded = (uint32_t)(in->bits >> (64 - RS_BZIP2_LONGEST_CODE));
    unsigned length = padded < code->ends[RS_BZIP2_QUICK_BITS] ? 1 : RS_BZIP2_QUICK_BITS + 1;
    while (padded >= code->ends[length])
        if (++length > RS_BZIP2_LONGEST_CODE)
            return RS_BZIP2_MOST_SYMBOLS;
    drop_bits(in, length);
    refill(in);
    return code->symbols[code->firsts[length] +
                         ((padded - code->ends[length - 1]) >> (RS_BZIP2_LONGEST_CODE - length))];
}

typedef uint32_t row_vector __attribute__((vector_size(VECTOR_SIZE)));

RS_INLINE void write_rows(uint32_t *out, uint32_t first) {
    static const uint32_t steps[ROWS_AT_ONCE] = {0,     0x100, 0x200, 0x300,
                                                 0x400, 0x500, 0x600, 0x700};
    _Pragma("GCC unroll 8") for (size_t i = 0; i < ROWS_AT_ONCE; i += ROWS_PER_VECTOR) {
        row_vector rows;
        memcpy(&rows, steps + i, sizeof rows);
        rows += first;
        memcpy(out + i, &rows, sizeof rows);
    }
}

/* Each symbol is taken alike, with no branch: it brings a byte to the start of the list, and adds
 * rows that end in that byte. A run's digit brings the byte that is there already. */
typedef struct symbol_effect {
    move how;
    uint32_t rows;     /* doubled for each digit before it */
    uint32_t is_digit; /* all ones, or 0 */
} __attribute__((aligned(128))) symbol_effect;

/* The rest of the list is in parts like the front, and each hands its last byte on to the next. */
RS_INLINE front moved_from_afar(front list, front *rest, size_t place,
                                const symbol_effect *effects) {
    list = moved(list, &effects[FRONT].how);
    uint8_t byte = first_of(list);
    for (front *last = rest + place / FRONT; rest < last; rest++) {
        front turned = moved(*rest, &effects[FRONT].how);
        *rest = with_first(turned, byte);
        byte = first_of(turned);
    }
    front turned = moved(*rest, &effects[place % FRONT + 1].how);
    *rest = with_first(turned, byte);
    return with_first(list, first_of(turned));
}

RS_INLINE size_t end_block(rs_bzip2_symbols *block, const bit_reader *in, const uint32_t *out,
                           const uint32_t *next_rows) {
    size_t count = (size_t)(out - block->rows);
    memcpy(block->next_rows, next_rows, sizeof block->next_rows);
    return bits_read(in, block->data) != block->to ? 0
           : count > block->most_rows              ? SIZE_MAX
                                                   : count;
}

static size_t read_bzip2_symbols(rs_bzip2_symbols *block) {
    symbol_effect effects[FRONT + 1];
    for (unsigned symbol = 0; symbol <= FRONT; symbol++) {
        effects[symbol].how = move_for((uint8_t)(symbol ? symbol - 1 : 0));
        effects[symbol].rows = symbol == 1 ? 2 : 1;
        effects[symbol].is_digit = symbol < 2 ? UINT32_MAX : 0;
    }
    uint32_t next_rows[256];
    for (uint32_t byte = 0; byte < 256; byte++)
        next_rows[byte] = byte;
    front list;
    front rest[256 / FRONT - 1];
    memcpy(&list, block->used, FRONT);
    memcpy(rest, block->used + FRONT, sizeof rest);

    bit_reader in = {block->data + block->from / 8, 0, 0};
    refill(&in);
    drop_bits(&in, block->from % 8);
    uint32_t *out = block->rows;
    const uint32_t *limit = out + block->most_rows;
    uint32_t digits = 0;
    for (size_t group = 0; group < block->groups; group++) {
        if (bits_read(&in, block->data) > block->to)
            return 0;
        if (out > limit)
            return SIZE_MAX;
        const rs_bzip2_code *code = &block->codes[block->selectors[group]];
        for (int round = 0; round < RS_BZIP2_GROUP / SYMBOLS_PER_REFILL; round++) {
            refill(&in);
            _Pragma("GCC unroll 5") for (int i = 0; i < SYMBOLS_PER_REFILL; i++) {
                unsigned entry = code->quick[in.bits >> (64 - RS_BZIP2_QUICK_BITS)];
                size_t symbol = entry >> 8;
                if (__builtin_expect(symbol <= FRONT, true)) {
                    drop_bits(&in, entry);
                } else {
                    if (entry != RS_BZIP2_NOT_QUICK)
                        drop_bits(&in, entry);
                    else if ((symbol = read_any_symbol(&in, code)) >= block->last_symbol)
                        return symbol == block->last_symbol ? end_block(block, &in, out, next_rows)
                                                            : 0;
                    if (symbol > FRONT) {
                        list = moved_from_afar(list, rest, symbol - 1 - FRONT, effects);
                        uint8_t byte = first_of(list);
                        digits = 0;
                        *out++ = next_rows[byte];
                        next_rows[byte] += 1 << 8;
                        continue;
                    }
                }
                const symbol_effect *effect = &effects[symbol];
                list = moved(list, &effect->how);
                digits &= effect->is_digit;
                uint32_t count = effect->rows << digits;
                digits -= effect->is_digit;
                uint32_t *next = &next_rows[first_of(list)];
                uint32_t row = *next;
                *next = row + (count << 8);
                write_rows(out, row);
                if (__builtin_expect(count > ROWS_AT_ONCE, false)) {
                    if ((ptrdiff_t)count > limit - out)
                        return SIZE_MAX;
                    for (uint32_t done = ROWS_AT_ONCE; done < count; done += ROWS_AT_ONCE)
                        write_rows(out + done, row + (done << 8));
                }
                out += count;
            }
        }
    }
    return 0;
}

/* ---- Runs in the text ---- */

RS_INLINE block same_bytes(block a, block b) {
    EACH_VECTOR(vector_equal(a.vectors[i], b.vectors[i]));
}

static size_t find_bzip2_runs(const uint8_t *text, size_t size, uint32_t *counts) {
    size_t found = 0;
    uint64_t taken = 0; /* by a run that started in the block before */
    for (size_t at = 0; at < size; at += BLOCK) {
        block here = load(text + at);
        uint64_t starts = bits(both(both(same_bytes(here, load(text + at + 1)),
                                         same_bytes(here, load(text + at + 2))),
                                    same_bytes(here, load(text + at + 3)))) &
                          ~taken;
        const uint64_t span = (1 << (RS_BZIP2_RUN + 1)) - 1;
        for (taken = 0; starts;) {
            uint32_t start = lowest_bit(starts);
            counts[found++] = (uint32_t)at + start + RS_BZIP2_RUN;
            taken = span >> 1 >> (63 - start);
            starts &= ~(span << start);
        }
    }
    while (found && counts[found - 1] > size)
        found--;
    return found;
}
