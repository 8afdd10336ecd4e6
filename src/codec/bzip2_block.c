/* A block is its text with runs shortened, sorted by rotation, moved to front and Huffman-coded.
 * This file reads its header and undoes those steps, from last to first. */
#include "codec/bzip2_block.h"

#include "base/copy.h"
#include "base/words.h"
#include "codec/bzip2_rotations.h"

#include <bzlib.h>
#include <endian.h>

#define MOST_ROWS (RS_BZIP2_TOP_LEVEL * RS_BZIP2_LEVEL_SIZE)
#define MOST_GROUPS (MOST_ROWS / RS_BZIP2_GROUP + 1)
#define RUN_ROOM 256
/* A text over the first size gets room for the second. Such buffers then all fit each other's
 * texts, and malloc gives them back to the system, where it would keep smaller ones in each arena.
 */
#define LARGE_TEXT (8 * RS_MIB)
#define LARGEST_TEXT (MOST_ROWS / (RS_BZIP2_RUN + 1) * (RS_BZIP2_RUN + UINT8_MAX))
/* A small file should not pay for a large block's memory, so this much is tried first. */
#define USUAL_ROWS_PER_BIT 4

typedef struct workspace {
    const rs_kernel *kernel;
    rs_buffer rows, scratch;
    rs_bit_string stream; /* for libbz2 */
    rs_bzip2_code codes[RS_BZIP2_MOST_CODES];
    uint8_t selectors[MOST_GROUPS];
} workspace;

void rs_bzip2_free_block_decoder(void *state) {
    workspace *space = state;
    rs_buffer_free(&space->rows);
    rs_buffer_free(&space->scratch);
    rs_buffer_free(&space->stream.bytes);
    free(space);
}

static bool open_workspace(rs_block_decoder *block_decoder, recsep_error *error) {
    const rs_kernel *kernel = rs_kernel_choose(error);
    RS_TRY(kernel);
    workspace *space = block_decoder->state = malloc(sizeof *space);
    RS_TRY(space || rs_fail_memory(error));
    memset(space, 0, offsetof(workspace, codes));
    space->kernel = kernel;
    return true;
}

bool rs_append_bits(rs_bit_string *string, rs_bit_span bits, recsep_error *error) {
    size_t used = string->bytes.size = (string->count + 7) / 8;
    size_t room = (bits.count + 7) / 8 + RS_BZIP2_PADDING;
    RS_TRY(rs_buffer_reserve(&string->bytes, used + room, error));
    memset(string->bytes.data + used, 0, room);
    for (size_t done = 0, step; done < bits.count; done += step, string->count += step) {
        step = RS_MIN(bits.count - done, 56);
        uint8_t *end = string->bytes.data + string->count / 8;
        uint64_t more = rs_bits_at(bits.data, bits.first + done, step);
        uint64_t word = rs_word_at(end) | htobe64(more << (64 - step - string->count % 8));
        memcpy(end, &word, sizeof word);
    }
    return true;
}

/* ---- The header. Its functions return false for bad data. ---- */

/* The next 57 bits or more, at the top. Past the block's end they are zeros. */
static uint64_t peek(const rs_bzip2_symbols *block) {
    size_t at = block->from;
    return at < block->to ? be64toh(rs_word_at(block->data + at / 8)) << at % 8 : 0;
}

static unsigned take(rs_bzip2_symbols *block, unsigned count) {
    uint64_t bits = peek(block);
    block->from += count;
    return (unsigned)(bits >> (64 - count));
}

static bool read_used_bytes(rs_bzip2_symbols *block) {
    unsigned count = 0;
    unsigned sixteens = take(block, 16);
    for (unsigned high = 0; high < 16; high++) {
        if (!(sixteens << high & 0x8000))
            continue;
        unsigned bytes = take(block, 16);
        for (unsigned low = 0; low < 16; low++) {
            block->used[count] = (uint8_t)(high * 16 + low);
            count += bytes >> (15 - low) & 1;
        }
    }
    block->last_symbol = count + 1;
    return count > 0;
}

/* Each is a place, in unary, in a list of the recent codes. A block may have more than it uses. */
static bool read_selectors(rs_bzip2_symbols *block, unsigned codes, uint8_t *selectors) {
    size_t stated = take(block, 15);
    uint64_t recent = 0x050403020100;
    for (size_t i = 0; i < stated; i++) {
        unsigned place = (unsigned)__builtin_clzll(~peek(block) | 1);
        if (place >= codes)
            return false;
        block->from += place + 1;
        uint64_t before = ((uint64_t)1 << place * 8) - 1;
        recent = (recent & ~before << 8) | (recent & before) << 8 | (recent >> place * 8 & 0xFF);
        if (i < MOST_GROUPS)
            selectors[i] = (uint8_t)recent;
    }
    block->selectors = selectors;
    block->groups = RS_MIN(stated, MOST_GROUPS);
    return block->from < block->to;
}

/* Each is the one before, with 10 for one more and 11 for one less, and then 0. */
static bool read_lengths(rs_bzip2_symbols *block, uint8_t *lengths) {
    unsigned length = take(block, 5);
    for (unsigned symbol = 0; symbol <= block->last_symbol;) {
        if (length < 1 || length > RS_BZIP2_LONGEST_CODE)
            return false;
        unsigned next = (unsigned)(peek(block) >> 62);
        bool changes = next >> 1;
        lengths[symbol] = (uint8_t)length;
        length += changes ? 5 - 2 * next : 0;
        symbol += !changes;
        block->from += 1U + changes;
    }
    return true;
}

/* As in libbz2, the lengths need not add up: bits that are no code are an error only where they
 * occur, and symbols for which no code is left never occur. */
static void make_code(const uint8_t *lengths, unsigned last_symbol, rs_bzip2_code *code) {
    uint16_t counts[RS_BZIP2_LONGEST_CODE + 1] = {0};
    for (unsigned symbol = 0; symbol <= last_symbol; symbol++)
        counts[lengths[symbol]]++;
    code->ends[0] = code->firsts[0] = 0;
    for (unsigned length = 1; length <= RS_BZIP2_LONGEST_CODE; length++) {
        code->firsts[length] = (uint16_t)(code->firsts[length - 1] + counts[length - 1]);
        code->ends[length] =
            code->ends[length - 1] + ((uint32_t)counts[length] << (RS_BZIP2_LONGEST_CODE - length));
    }
    memcpy(counts, code->firsts, sizeof counts);
    for (unsigned symbol = 0; symbol <= last_symbol; symbol++)
        code->symbols[counts[lengths[symbol]]++] = (uint16_t)symbol;

    size_t filled = 0;
    for (unsigned i = 0; i < code->firsts[RS_BZIP2_QUICK_BITS + 1]; i++) {
        unsigned symbol = code->symbols[i];
        unsigned length = lengths[symbol];
        uint16_t entry = symbol < RS_MIN(last_symbol, RS_BZIP2_NOT_QUICK >> 8)
                             ? (uint16_t)(symbol << 8 | length)
                             : RS_BZIP2_NOT_QUICK;
        size_t end = filled + (RS_LENGTH(code->quick) >> length);
        if (end > RS_LENGTH(code->quick))
            break;
        for (; filled < end; filled++)
            code->quick[filled] = entry;
    }
    for (; filled < RS_LENGTH(code->quick); filled++)
        code->quick[filled] = RS_BZIP2_NOT_QUICK;
}

static bool read_codes(rs_bzip2_symbols *block, workspace *space) {
    unsigned codes = take(block, 3);
    if (codes < 2 || codes > RS_BZIP2_MOST_CODES || !read_selectors(block, codes, space->selectors))
        return false;
    for (unsigned i = 0; i < codes; i++) {
        uint8_t lengths[RS_BZIP2_MOST_SYMBOLS];
        if (!read_lengths(block, lengths))
            return false;
        make_code(lengths, block->last_symbol, &space->codes[i]);
    }
    block->codes = space->codes;
    return block->from < block->to;
}

/* ---- The text ---- */

/* `count` is 0 for bad data. */
static bool read_rows(rs_bzip2_symbols *block, workspace *space, size_t *count,
                      recsep_error *error) {
    size_t wanted = (block->to - block->from) * USUAL_ROWS_PER_BIT;
    for (*count = SIZE_MAX; *count == SIZE_MAX && block->most_rows < MOST_ROWS; wanted *= 16) {
        size_t room = RS_MIN(wanted, MOST_ROWS) + RS_BZIP2_ROW_SLACK;
        RS_TRY(rs_buffer_reset(&space->rows, room * sizeof(uint32_t), error));
        block->rows = (uint32_t *)space->rows.data;
        room = space->rows.capacity / sizeof(uint32_t);
        block->most_rows = RS_MIN(room - RS_BZIP2_ROW_SLACK, MOST_ROWS);
        *count = space->kernel->read_bzip2_symbols(block);
    }
    if (*count == SIZE_MAX)
        *count = 0;
    return true;
}

/* `out` has RUN_ROOM to spare, as copies of a fixed size are faster. */
static void expand_runs(const uint8_t *text, size_t size, const uint32_t *counts, size_t runs,
                        uint8_t *out) {
    size_t done = 0;
    for (size_t i = 0; i < runs; done = counts[i++] + 1) {
        const uint8_t *count = text + counts[i];
        out = rs_copy_loosely(out, text + done, counts[i] - done, text + size + RS_BZIP2_PADDING);
        if (*count <= RS_COPY_STRIDE)
            memset(out, count[-1], RS_COPY_STRIDE);
        else
            for (size_t at = 0; at < RUN_ROOM; at += RS_COPY_STRIDE)
                memset(out + at, count[-1], RS_COPY_STRIDE);
        out += *count;
    }
    memcpy(out, text + done, size - done);
}

/* Takes the text from the start of the rows, the rest of which are free. */
static bool write_text(const workspace *space, size_t size, size_t output_limit, rs_piece *piece,
                       recsep_error *error) {
    uint8_t *text = space->rows.data;
    uint32_t *counts = (uint32_t *)text + (size + RS_BZIP2_PADDING) / sizeof *counts + 1;
    size_t runs = space->kernel->find_bzip2_runs(text, size, counts);
    if (runs && counts[runs - 1] == size)
        return true;
    size_t expanded = size - runs;
    for (size_t i = 0; i < runs; i++)
        expanded += text[counts[i]];
    if (expanded > output_limit)
        return true;
    RS_TRY(rs_piece_reserve(piece, (expanded > LARGE_TEXT ? LARGEST_TEXT : expanded) + RUN_ROOM,
                            error));
    expand_runs(text, size, counts, runs, rs_piece_end(piece));
    piece->size = expanded;
    return true;
}

/* No bzip2 since 0.9.5 writes these, and they need a table that only libbz2 has. It is given a
 * stream of one block. */
static bool write_randomised_text(workspace *space, rs_bit_span bits, size_t output_limit,
                                  rs_piece *piece, recsep_error *error) {
    rs_bit_string *wrapped = &space->stream;
    const uint64_t end_magic = htobe64(RS_BZIP2_END_MAGIC << (64 - RS_BZIP2_MAGIC_BITS));
    const rs_bit_span parts[] = {{(const uint8_t *)"BZh9", 0, 32},
                                 bits,
                                 {(const uint8_t *)&end_magic, 0, RS_BZIP2_MAGIC_BITS},
                                 {bits.data, bits.first + RS_BZIP2_MAGIC_BITS, RS_BZIP2_CRC_BITS}};
    wrapped->count = 0;
    for (size_t i = 0; i < RS_LENGTH(parts); i++)
        RS_TRY(rs_append_bits(wrapped, parts[i], error));

    bz_stream stream = {.next_in = (char *)wrapped->bytes.data,
                        .avail_in = (unsigned)(wrapped->count + 7) / 8};
    int outcome = BZ2_bzDecompressInit(&stream, 0, 0);
    for (size_t room = piece->rotations;
         outcome == BZ_OK && !stream.avail_out && piece->size < output_limit; room *= 2) {
        if (!rs_piece_reserve(piece, room, error)) {
            outcome = BZ_MEM_ERROR;
            break;
        }
        stream.next_out = (char *)rs_piece_end(piece);
        stream.avail_out = (unsigned)(room - piece->size);
        outcome = BZ2_bzDecompress(&stream);
        piece->size = room - stream.avail_out;
    }
    BZ2_bzDecompressEnd(&stream);
    if (outcome != BZ_STREAM_END)
        piece->size = 0;
    return outcome != BZ_MEM_ERROR || rs_fail_memory(error);
}

bool rs_bzip2_decode_block(rs_bit_span bits, size_t output_limit, rs_piece *piece,
                           rs_block_decoder *block_decoder, recsep_error *error) {
    piece->size = 0;
    piece->unpacked = false;
    piece->rewritten = true;
    if (!rs_bzip2_begins_with(bits, RS_BZIP2_BLOCK_MAGIC))
        return true;
    RS_TRY(block_decoder->state || open_workspace(block_decoder, error));
    workspace *space = block_decoder->state;
    rs_bzip2_symbols block = {.data = bits.data,
                              .from = bits.first + RS_BZIP2_MAGIC_BITS + RS_BZIP2_CRC_BITS,
                              .to = bits.first + bits.count};
    bool randomised = take(&block, 1);
    size_t origin = take(&block, 24);
    if (!read_used_bytes(&block) || !read_codes(&block, space))
        return true;
    RS_TRY(read_rows(&block, space, &piece->rotations, error));
    if (origin >= piece->rotations)
        return true;
    RS_TRY(randomised
               ? write_randomised_text(space, bits, output_limit, piece, error)
               : rs_bzip2_restore(&block, piece->rotations, origin, &space->scratch, error) &&
                     write_text(space, piece->rotations, output_limit, piece, error));
    piece->unpacked =
        piece->size && rs_bzip2_crc(piece->data, piece->size) == rs_bzip2_stated_crc(bits);
    if (!piece->unpacked)
        piece->size = 0;
    return true;
}
