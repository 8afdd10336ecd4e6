/* bzip2 blocks start at any bit, and nothing says how long they are. So the input is cut at every
 * 48-bit block or end magic, and each segment is decoded as a stream of one block. A magic can also
 * occur by chance inside a block: a segment that does not decode is joined to the next and tried
 * again. */
#include "codec/codec.h"

#include <bzlib.h>

#define BLOCK_MAGIC 0x314159265359ULL
#define END_MAGIC 0x177245385090ULL
#define MAGIC_BITS 48
#define CRC_BITS 32
#define HEADER_SIZE 4
#define MAGIC_REACH 7 /* bytes that hold a magic at any shift */
/* 900,000 symbols of up to 20 bits, and their tables. */
#define LARGEST_SEGMENT (3 * RS_MIB)
#define MOST_JOINS 64
#define USUAL_OUTPUT (RS_MIB + RS_MIB / 8)

typedef struct bit_string {
    rs_buffer bytes;
    size_t count;
} bit_string;

typedef struct bzip2_state {
    /* For cutting. Each table has a bit for each magic and shift that has this second or third
     * byte. */
    uint16_t second[256], third[256];
    size_t bit; /* where in the read buffer's first byte the next segment starts */

    /* For accepting. */
    bit_string undecoded;
    uint64_t undecoded_position;
    unsigned joins;
    uint32_t crc;
    bool saw_stream_start, between_streams;
} bzip2_state;

typedef struct workspace {
    bit_string stream;
    rs_buffer table; /* libbz2's, kept since it is large and read at random */
    bool table_lent;
} workspace;

static uint64_t bits_at(const uint8_t *data, size_t bit, size_t count) {
    uint64_t value = 0;
    size_t end = bit + count;
    for (size_t at = bit / 8; at * 8 < end; at++)
        value = value << 8 | data[at];
    return value >> (8 - end % 8) % 8 & ((1ULL << count) - 1);
}

/* Takes up to 48 bits. The string has room, and zeros after its end. */
static void put_bits(bit_string *string, uint64_t value, size_t count) {
    uint64_t aligned = value << (64 - count - string->count % 8);
    for (size_t at = string->count / 8; aligned; at++, aligned <<= 8)
        string->bytes.data[at] |= (uint8_t)(aligned >> 56);
    string->count += count;
    string->bytes.size = (string->count + 7) / 8;
}

/* Leaves room for an end magic and its CRC too. */
static bool append_bits(bit_string *string, const uint8_t *data, size_t bit, size_t count,
                        recsep_error *error) {
    size_t used = string->bytes.size = (string->count + 7) / 8;
    size_t room = (count + MAGIC_BITS + CRC_BITS) / 8 + 2;
    RS_TRY(rs_buffer_reserve(&string->bytes, used + room, error));
    memset(string->bytes.data + used, 0, room);
    for (size_t done = 0, step; done < count; done += step) {
        step = RS_MIN(count - done, MAGIC_BITS);
        put_bits(string, bits_at(data, bit + done, step), step);
    }
    return true;
}

static bool is_header(const uint8_t *data) {
    return memcmp(data, "BZh", 3) == 0 && data[3] >= '1' && data[3] <= '9';
}

static rs_answer recognize(rs_bytes head) {
    if (head.size < HEADER_SIZE)
        return rs_starts_with(head, "BZh1", HEADER_SIZE);
    if (!is_header(head.data))
        return RS_NO;
    rs_bytes rest = {head.data + HEADER_SIZE, head.size - HEADER_SIZE};
    rs_answer block = rs_starts_with(rest, "\x31\x41\x59\x26\x53\x59", 6);
    return block ? block : rs_starts_with(rest, "\x17\x72\x45\x38\x50\x90", 6);
}

static bool open_state(rs_decoder *decoder, recsep_error *error) {
    (void)error;
    bzip2_state *state = decoder->state;
    for (unsigned i = 0; i < 16; i++) {
        uint64_t shifted = (i < 8 ? BLOCK_MAGIC : END_MAGIC) << (8 - i % 8);
        state->second[shifted >> 40 & 0xFF] |= (uint16_t)(1U << i);
        state->third[shifted >> 32 & 0xFF] |= (uint16_t)(1U << i);
    }
    state->saw_stream_start = decoder->splittable = true;
    return true;
}

static void close_state(void *state) {
    rs_buffer_free(&((bzip2_state *)state)->undecoded.bytes);
}

/* The first magic from bit `from` that starts before byte `limit`, or SIZE_MAX. */
static size_t find_magic(const bzip2_state *state, rs_bytes in, size_t from, size_t limit) {
    for (size_t at = from / 8; at < limit && at + MAGIC_REACH <= in.size; at++) {
        if (!(state->second[in.data[at + 1]] & state->third[in.data[at + 2]]))
            continue;
        for (size_t bit = RS_MAX(at * 8, from); bit < at * 8 + 8; bit++) {
            uint64_t found = bits_at(in.data, bit, MAGIC_BITS);
            if (found == BLOCK_MAGIC || found == END_MAGIC)
                return bit;
        }
    }
    return SIZE_MAX;
}

static bool next_segment(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    (void)size;
    rs_read_buffer *input = &decoder->input;
    bzip2_state *state = decoder->state;
    if (!input->offset) {
        RS_TRY(rs_expect_signature(decoder, error));
        rs_read_buffer_take(input, HEADER_SIZE);
        return true;
    }
    size_t end = state->bit + 1;
    for (;;) {
        size_t found = find_magic(state, rs_in_hand(decoder), end, SIZE_MAX);
        if (found != SIZE_MAX) {
            end = found;
            break;
        }
        end = RS_MAX(end, (input->size - RS_MIN(input->size, MAGIC_REACH)) * 8);
        piece->last = input->ended;
        if (piece->last)
            end = input->size * 8;
        if (piece->last || input->size > LARGEST_SEGMENT)
            break;
        RS_TRY(rs_read_buffer_more(input, error));
    }
    RS_TRY(rs_buffer_append(&piece->packed, input->data, (end + 7) / 8, error));
    piece->form = RS_PIECE_PACKED;
    piece->first_bit = state->bit;
    piece->bit_count = end - state->bit;
    rs_read_buffer_take(input, (ptrdiff_t)(end / 8));
    state->bit = end % 8;
    return true;
}

static void resume_at_magic(rs_decoder *decoder, size_t limit) {
    bzip2_state *state = decoder->state;
    size_t found = RS_MIN(find_magic(state, rs_in_hand(decoder), 0, limit), limit * 8);
    state->saw_stream_start = !decoder->input.offset;
    state->bit = found % 8;
    state->undecoded.count = state->crc = 0;
    state->between_streams = false;
    rs_read_buffer_take(&decoder->input, (ptrdiff_t)(found / 8));
}

static void *allocate(void *context, int count, int size) {
    workspace *space = context;
    size_t bytes = (size_t)count * (size_t)size;
    recsep_error ignored;
    if (bytes < RS_MIB || space->table_lent)
        return malloc(bytes);
    space->table_lent = rs_buffer_reset(&space->table, RS_MAX(bytes, 4 * RS_MIB), &ignored);
    return space->table.data;
}

static void deallocate(void *context, void *memory) {
    workspace *space = context;
    if (memory == space->table.data)
        space->table_lent = false;
    else
        free(memory);
}

static void free_workspace(void *state) {
    workspace *space = state;
    rs_buffer_free(&space->stream.bytes);
    rs_buffer_free(&space->table);
    free(space);
}

static bool begins_with(const uint8_t *data, size_t bit, size_t count, uint64_t magic) {
    return count >= MAGIC_BITS + CRC_BITS && bits_at(data, bit, MAGIC_BITS) == magic;
}

static uint32_t stated_crc(const uint8_t *data, size_t bit) {
    return (uint32_t)bits_at(data, bit + MAGIC_BITS, CRC_BITS);
}

/* Sets `unpacked` if the bits are one whole block. Fails only for want of memory. */
static bool decode_block(const uint8_t *data, size_t bit, size_t count, size_t output_limit,
                         rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    piece->size = 0;
    piece->unpacked = false;
    piece->rewritten = true;
    if (!begins_with(data, bit, count, BLOCK_MAGIC))
        return true;
    if (!block_decoder->state && !(block_decoder->state = calloc(1, sizeof(workspace))))
        return rs_fail_memory(error);
    workspace *space = block_decoder->state;
    bit_string *wrapped = &space->stream;
    wrapped->count = 0;
    RS_TRY(append_bits(wrapped, (const uint8_t *)"BZh9", 0, (size_t)8 * HEADER_SIZE, error) &&
           append_bits(wrapped, data, bit, count, error));
    put_bits(wrapped, END_MAGIC, MAGIC_BITS);
    put_bits(wrapped, stated_crc(data, bit), CRC_BITS);

    bz_stream stream = {.next_in = (char *)wrapped->bytes.data,
                        .avail_in = (unsigned)wrapped->bytes.size,
                        .bzalloc = allocate,
                        .bzfree = deallocate,
                        .opaque = space};
    int outcome = BZ2_bzDecompressInit(&stream, 0, 0);
    /* Short blocks get short buffers, for files of many small streams. */
    size_t room = RS_MIN(count * 2, USUAL_OUTPUT);
    for (; outcome == BZ_OK && !stream.avail_out && piece->size < output_limit; room *= 2) {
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
    piece->unpacked = outcome == BZ_STREAM_END && !stream.avail_in;
    if (!piece->unpacked)
        piece->size = 0;
    return outcome != BZ_MEM_ERROR || rs_fail_memory(error);
}

static bool unpack_segment(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    return decode_block(piece->packed.data, piece->first_bit, piece->bit_count,
                        block_decoder->output_limit, piece, block_decoder, error);
}

/* What follows a stream's end: zeros, and then the header of the next stream or nothing. */
static bool accept_gap(bzip2_state *state, const rs_piece *piece, size_t at, recsep_error *error) {
    const rs_buffer *packed = &piece->packed;
    while (at < packed->size && !packed->data[at])
        at++;
    state->between_streams = at == packed->size;
    state->saw_stream_start = true;
    state->crc = 0;
    if (state->between_streams ||
        (packed->size - at == HEADER_SIZE && !piece->last && is_header(packed->data + at)))
        return true;
    if (recognize((rs_bytes){packed->data + at, packed->size - at}) != RS_NO)
        return rs_fail_cut_short(error, &rs_bzip2, piece->stored_end);
    return rs_fail_trailing(error, &rs_bzip2, piece->position + at);
}

static bool accept_block(bzip2_state *state, rs_piece *piece, rs_block_decoder *block_decoder,
                         recsep_error *error) {
    bit_string *undecoded = &state->undecoded;
    const uint8_t *data = piece->packed.data;
    size_t bit = piece->first_bit;
    if (undecoded->count || !piece->unpacked) {
        if (!undecoded->count) {
            state->undecoded_position = piece->position;
            state->joins = 0;
        }
        piece->position = state->undecoded_position;
        piece->size = 0;
        RS_TRY(append_bits(undecoded, data, bit, piece->bit_count, error));
        data = undecoded->bytes.data;
        bit = 0;
        RS_TRY(decode_block(data, bit, undecoded->count, SIZE_MAX, piece, block_decoder, error));
    }
    if (piece->unpacked) {
        undecoded->count = 0;
        state->crc = (state->crc << 1 | state->crc >> 31) ^ stated_crc(data, bit);
        return !piece->last || rs_fail_cut_short(error, &rs_bzip2, piece->stored_end);
    }
    if (!piece->last && ++state->joins <= MOST_JOINS && undecoded->bytes.size <= LARGEST_SEGMENT)
        return true;
    return rs_fail(error, RECSEP_BAD_DATA, piece->position,
                   "the bzip2 data is corrupt or cut short: this block does not decode");
}

static bool accept_segment(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                           recsep_error *error) {
    bzip2_state *state = decoder->state;
    const uint8_t *data = piece->packed.data;
    if (piece->form != RS_PIECE_PACKED)
        return true;
    if (state->between_streams) {
        piece->size = 0;
        return accept_gap(state, piece, 0, error);
    }
    if (state->undecoded.count || !begins_with(data, piece->first_bit, piece->bit_count, END_MAGIC))
        return accept_block(state, piece, block_decoder, error);
    if (state->saw_stream_start && stated_crc(data, piece->first_bit) != state->crc)
        return rs_fail_corrupt(error, &rs_bzip2, piece->position, "wrong checksum");
    return accept_gap(state, piece, (piece->first_bit + MAGIC_BITS + CRC_BITS + 7) / 8, error);
}

static uint64_t undecoded_position(const rs_decoder *decoder) {
    const bzip2_state *state = decoder->state;
    return state->undecoded.count ? state->undecoded_position : UINT64_MAX;
}

const rs_codec rs_bzip2 = {
    .extensions = {".bz2"},
    .recognize = recognize,
    .state_size = sizeof(bzip2_state),
    .open = open_state,
    .close = close_state,
    .next = next_segment,
    .unpack = unpack_segment,
    .free_block_decoder = free_workspace,
    .accept = accept_segment,
    .unaccepted = undecoded_position,
    .resume = resume_at_magic,
    .least_run = 32 * RS_KIB,
};
