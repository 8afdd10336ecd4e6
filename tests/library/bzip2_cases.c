#include "bzip2_cases.h"

#include "codec/bzip2_block.h"

#include <bzlib.h>

#define FIRST_CRC_BIT 80

static void append_byte(bytes *to, size_t byte) {
    append(to, &(char){(char)byte}, 1);
}

bytes random_bzip2_text(dice *chance, size_t size) {
    size_t letters = 1 + roll(chance, (size_t)1 << roll(chance, 9));
    size_t first = roll(chance, 256);
    bytes text = {0};
    append_text(&text, "");
    while (text.size < size) {
        size_t kind = roll(chance, 8);
        size_t count = 1 + roll(chance, (size_t)2 << roll(chance, 9));
        size_t back = 1 + roll(chance, text.size + 1);
        size_t letter = first + roll(chance, letters);
        for (; count && text.size < size; count--)
            append_byte(&text, kind == 0 ? letter
                               : kind < 4 || back > text.size
                                   ? first + roll(chance, letters)
                                   : (size_t)text.data[text.size - back]);
    }
    return text;
}

void append_bzip2(bytes *stored, const bytes *plain, int level) {
    unsigned size = (unsigned)(plain->size + plain->size / 50 + 600);
    char *stream = malloc(size);
    if (BZ2_bzBuffToBuffCompress(stream, &size, plain->data, (unsigned)plain->size, level, 0, 0))
        abort();
    append(stored, stream, size);
    free(stream);
}

/* ---- Blocks written bit by bit ---- */

typedef struct bit_writer {
    bytes out;
    size_t at;
} bit_writer;

static void put(bit_writer *to, uint64_t value, size_t count) {
    for (; count--; to->at++) {
        if (to->at / 8 == to->out.size)
            append_byte(&to->out, 0);
        uint8_t *byte = (uint8_t *)&to->out.data[to->at / 8];
        unsigned mask = 0x80U >> to->at % 8;
        *byte = (uint8_t)(value >> count & 1 ? *byte | mask : *byte & ~mask);
    }
}

typedef struct code {
    size_t lengths[RS_BZIP2_MOST_SYMBOLS], values[RS_BZIP2_MOST_SYMBOLS];
} code;

/* Splits leaves until there are enough. A few codes then have a length that does not add up. */
static void put_random_code(dice *chance, bit_writer *to, size_t symbols, code *made) {
    size_t *lengths = made->lengths;
    dice shape = {.state = roll(chance, 256)};
    size_t depth = roll(chance, 4);
    lengths[0] = 0;
    for (size_t count = 1; count < symbols;) {
        size_t leaf = roll(&shape, 3) < depth ? count - 1 : roll(&shape, count);
        while (lengths[leaf] == RS_BZIP2_LONGEST_CODE)
            leaf = (leaf + 1) % count;
        lengths[count++] = ++lengths[leaf];
    }
    for (size_t i = 1; depth % 2 && i < symbols; i++) {
        size_t other = roll(&shape, i + 1);
        RS_SWAP(size_t, lengths[i], lengths[other]);
    }
    if (roll(chance, 8) == 7)
        lengths[roll(&shape, symbols)] = roll(chance, RS_BZIP2_LONGEST_CODE + 2);

    for (size_t length = 0, value = 0; length < RS_BZIP2_LONGEST_CODE + 2; length++, value *= 2)
        for (size_t i = 0; i < symbols; i++)
            if (lengths[i] == length)
                made->values[i] = value++;
    size_t length = lengths[0];
    put(to, length, 5);
    for (size_t i = 0; i < symbols; put(to, 0, 1), i++)
        for (; length != lengths[i]; length += length < lengths[i] ? 1 : SIZE_MAX)
            put(to, length < lengths[i] ? 2 : 3, 2);
}

/* Returns how many. */
static size_t put_random_alphabet(dice *chance, bit_writer *to) {
    size_t count = 1 + roll(chance, (size_t)1 << roll(chance, 9));
    size_t first = roll(chance, 256);
    count = roll(chance, 8) == 7 ? 256 : count;
    put(to, 0xFFFF, 16);
    for (size_t byte = 0; byte < 256; byte++)
        put(to, (byte - first) % 256 < count, 1);
    return count;
}

/* Returns the number of rows that they make, or enough to be too many. */
static size_t draw_symbols(dice *chance, size_t letters, uint16_t *symbols, size_t count) {
    size_t most_digits = 1 + roll(chance, roll(chance, 32) == 31 ? 24 : 7);
    size_t rows = 0;
    for (size_t i = 0, digits = 0; i < count; i++) {
        bool is_digit = letters == 1 || (digits < most_digits && roll(chance, digits ? 8 : 2));
        size_t reach = is_digit ? 2 : (size_t)2 << roll(chance, 9);
        symbols[i] =
            (uint16_t)(is_digit ? roll(chance, 2) : 2 + roll(chance, MIN(reach, letters - 1)));
        rows += is_digit ? (size_t)(symbols[i] + 1) << MIN(digits, 24) : 1;
        digits = is_digit ? digits + 1 : 0;
    }
    symbols[count] = (uint16_t)(letters + 1);
    return rows;
}

static bit_writer begin_stream(size_t level) {
    bit_writer to = {0};
    put(&to, ('B' << 24 | 'Z' << 16 | 'h' << 8 | '0') + level, 32);
    put(&to, RS_BZIP2_BLOCK_MAGIC, RS_BZIP2_MAGIC_BITS);
    put(&to, 0, RS_BZIP2_CRC_BITS);
    return to;
}

static void end_stream(bit_writer *to) {
    put(to, RS_BZIP2_END_MAGIC, RS_BZIP2_MAGIC_BITS);
    put(to, 0, RS_BZIP2_CRC_BITS);
}

bytes bzip2_block_of_runs(size_t level, size_t rows, size_t run) {
    bit_writer to = begin_stream(level);
    size_t groups = 1 + (rows / run + 1) * (size_t)(64 - __builtin_clzll(run)) / RS_BZIP2_GROUP;
    put(&to, 0, 1 + 24);
    put(&to, 0x8000C000, 32); /* the two bytes */
    put(&to, 2 << 15 | groups, 18);
    while (groups--)
        put(&to, 0, 1);
    put(&to, 0x20 << 9 | 0x20, 18); /* in both codes, each of the four symbols has two bits */
    for (size_t done = 0; done < rows; done += run) {
        put(&to, 2, 2);
        for (size_t left = MIN(run, rows - done) - 1; left; left = (left - 1) / 2)
            put(&to, (left - 1) % 2, 2);
    }
    put(&to, 3, 2);
    end_stream(&to);
    return to.out;
}

bytes random_bzip2_block(dice *chance) {
    bit_writer to = begin_stream(roll(chance, 4) == 3 ? 1 : 9);
    put(&to, roll(chance, 16) == 15, 1);
    size_t origin_at = to.at;
    put(&to, 0, 24);
    size_t letters = put_random_alphabet(chance, &to);

    uint16_t symbols[2048];
    size_t count = roll(chance, letters == 1 ? 16 : (size_t)4 << roll(chance, 10));
    size_t code_count = 2 + roll(chance, RS_BZIP2_MOST_CODES - 1);
    size_t groups = count / RS_BZIP2_GROUP + 1;
    size_t stated = roll(chance, 64) == 63 ? roll(chance, 1 << 15) : groups;
    put(&to, code_count, 3);
    put(&to, stated, 15);
    uint8_t recent[] = {0, 1, 2, 3, 4, 5};
    uint8_t selectors[LENGTH(symbols) / RS_BZIP2_GROUP + 1] = {0};
    for (size_t i = 0; i < stated; i++) {
        size_t place = i < groups ? roll(chance, code_count) : 0;
        uint8_t chosen = recent[place];
        memmove(recent + 1, recent, place);
        selectors[MIN(i, groups - 1)] = recent[0] = chosen;
        put(&to, ~1U, place + 1);
    }
    code codes[RS_BZIP2_MOST_CODES] = {0};
    for (size_t i = 0; i < code_count; i++)
        put_random_code(chance, &to, letters + 2, &codes[i]);

    size_t rows = draw_symbols(chance, letters, symbols, count);
    for (size_t i = 0; i <= count; i++) {
        const code *one = &codes[selectors[i / RS_BZIP2_GROUP]];
        put(&to, one->values[symbols[i]], one->lengths[symbols[i]]);
    }
    end_stream(&to);
    to.at = origin_at;
    put(&to, roll(chance, rows + 1), 24);
    return to.out;
}

/* ---- The judge ---- */

/* Zeros may follow each stream. After a wrong CRC, `plain` has that block too. */
static bool decode_with_libbz2(const bytes *stored, bytes *plain) {
    int outcome = BZ_STREAM_END;
    for (size_t at = 0; at < stored->size && outcome == BZ_STREAM_END;) {
        bz_stream stream = {.next_in = stored->data + at,
                            .avail_in = (unsigned)(stored->size - at)};
        outcome = BZ2_bzDecompressInit(&stream, 0, 0);
        while (outcome == BZ_OK && !stream.avail_out) {
            char out[1 << 14];
            stream.next_out = out;
            stream.avail_out = sizeof out;
            outcome = BZ2_bzDecompress(&stream);
            append(plain, out, (size_t)(stream.next_out - out));
        }
        for (at = stored->size - stream.avail_in; at < stored->size && !stored->data[at];)
            at++;
        BZ2_bzDecompressEnd(&stream);
    }
    return outcome == BZ_STREAM_END;
}

void mend_bzip2_crcs(bytes *stored) {
    const size_t trailer = RS_BZIP2_MAGIC_BITS + RS_BZIP2_CRC_BITS;
    if (stored->size * 8 < FIRST_CRC_BIT + 2 * trailer)
        return;
    bytes plain = {0};
    append_text(&plain, "");
    decode_with_libbz2(stored, &plain);
    uint32_t crc = rs_bzip2_crc((const uint8_t *)plain.data, plain.size);
    bit_writer to = {*stored, FIRST_CRC_BIT};
    put(&to, crc, RS_BZIP2_CRC_BITS);
    for (size_t padding = 0; padding < 8; padding++) {
        size_t end = stored->size * 8 - padding - trailer;
        to.at = end + RS_BZIP2_MAGIC_BITS;
        if (rs_bits_at((const uint8_t *)stored->data, end, RS_BZIP2_MAGIC_BITS) ==
            RS_BZIP2_END_MAGIC)
            put(&to, crc, RS_BZIP2_CRC_BITS);
    }
    *stored = to.out;
    clear(&plain);
}

const char *kernel_unlike_libbz2(const bytes *stored, way how, bool *is_valid) {
    static const char *const kernels[] = {"avx2", "sse2", "neon", "portable"};
    bytes plain = {0};
    *is_valid = decode_with_libbz2(stored, &plain);
    const char *wrong = NULL;
    for (size_t i = 0; i < LENGTH(kernels) && !wrong; i++) {
        setenv("RECSEP_KERNEL", kernels[i], true);
        if (strcmp(recsep_kernel(), kernels[i]) == 0 &&
            !decodes_to("bzip2", stored, how, *is_valid ? &plain : NULL))
            wrong = kernels[i];
    }
    unsetenv("RECSEP_KERNEL");
    clear(&plain);
    return wrong;
}

const char *try_random_bzip2(dice *chance, bool *is_valid) {
    chance->state += roll(chance, 256) << 16;
    bool from_libbz2 = roll(chance, 4) == 3;
    size_t flips = roll(chance, 2) ? 0 : 1 + roll(chance, 3);
    size_t places[3];
    for (size_t i = 0; i < flips; i++) {
        places[i] = roll(chance, 256) << 8;
        places[i] |= roll(chance, 256);
    }
    bool is_cut = roll(chance, 32) == 31;
    bytes stored = {0};
    if (from_libbz2) {
        bytes plain = random_bzip2_text(chance, roll(chance, (size_t)8 << roll(chance, 11)));
        append_bzip2(&stored, &plain, 1);
        clear(&plain);
    } else {
        stored = random_bzip2_block(chance);
    }
    while (flips--)
        ((uint8_t *)stored.data)[places[flips] / 8 % stored.size] ^= 1U << places[flips] % 8;
    mend_bzip2_crcs(&stored);
    if (is_cut)
        stored.size = roll(chance, stored.size);
    const char *wrong = kernel_unlike_libbz2(&stored, (way){.threads = 1}, is_valid);
    clear(&stored);
    return wrong;
}
