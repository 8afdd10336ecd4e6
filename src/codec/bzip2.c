/* bzip2 blocks start at any bit, and nothing says how long they are. So the input is cut at every
 * 48-bit block or end magic, and each segment is decoded as one block. A magic can also occur by
 * chance inside a block: a segment that does not decode is joined to the next and tried again. */
#include "codec/bzip2_block.h"
#include "codec/codec.h"

#define HEADER_SIZE 4
#define MAGIC_REACH 7 /* bytes that hold a magic at any shift */
/* Of pairs of bytes that are this far apart, one lies wholly inside any magic. */
#define PAIR_SPACING 4
/* 900,000 symbols of up to 20 bits, and their tables. */
#define LARGEST_SEGMENT (3 * RS_MIB)
#define MOST_JOINS 64

typedef struct bzip2_state {
    /* For cutting. By a pair's first and second byte: a bit for each number of bits into a magic at
     * which the pair could be. */
    uint32_t first[256], second[256];
    size_t bit; /* where in the read buffer's first byte the next segment starts */

    /* For accepting. */
    rs_bit_string undecoded;
    uint64_t undecoded_position;
    unsigned joins;
    uint32_t crc;
    size_t level; /* 0 if the stream's start was not seen */
    bool between_streams;
} bzip2_state;

static bool is_header(const uint8_t *data) {
    return memcmp(data, "BZh", 3) == 0 && data[3] >= '1' && data[3] <= '9';
}

static size_t level_of(const uint8_t *header) {
    return (size_t)(header[3] - '0');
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
    const uint64_t magics[] = {RS_BZIP2_BLOCK_MAGIC, RS_BZIP2_END_MAGIC};
    for (size_t i = 0; i < RS_LENGTH(magics); i++) {
        for (unsigned depth = 0; depth < PAIR_SPACING * 8; depth++) {
            uint64_t pair = magics[i] >> (RS_BZIP2_MAGIC_BITS - 16 - depth);
            state->first[pair >> 8 & 0xFF] |= 1U << depth;
            state->second[pair & 0xFF] |= 1U << depth;
        }
    }
    decoder->splittable = true;
    return true;
}

static void close_state(void *state) {
    rs_buffer_free(&((bzip2_state *)state)->undecoded.bytes);
}

/* The first magic from bit `from` that starts before byte `limit`, or SIZE_MAX. */
static size_t find_magic(const bzip2_state *state, rs_bytes in, size_t from, size_t limit) {
    limit = RS_MIN(limit, in.size - RS_MIN(in.size, MAGIC_REACH - 1));
    for (size_t at = (from + 7) / 8; limit && at < limit + PAIR_SPACING; at += PAIR_SPACING) {
        uint32_t depths = state->first[in.data[at]] & state->second[in.data[at + 1]];
        for (unsigned depth; __builtin_expect(depths != 0, false); depths ^= 1U << depth) {
            depth = 31 - (unsigned)__builtin_clz(depths);
            size_t bit = at * 8 - depth;
            if (at * 8 < from + depth || bit / 8 >= limit)
                continue;
            uint64_t found = rs_bits_at(in.data, bit, RS_BZIP2_MAGIC_BITS);
            if (found == RS_BZIP2_BLOCK_MAGIC || found == RS_BZIP2_END_MAGIC)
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
        state->level = level_of(input->data);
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
    size_t stored = (end + 7) / 8;
    RS_TRY(rs_buffer_reserve(&piece->packed, stored + RS_BZIP2_PADDING, error) &&
           rs_buffer_append(&piece->packed, input->data, stored, error));
    memset(piece->packed.data + stored, 0, RS_BZIP2_PADDING);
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
    state->level = 0;
    state->bit = found % 8;
    state->undecoded.count = state->crc = 0;
    state->between_streams = false;
    rs_read_buffer_take(&decoder->input, (ptrdiff_t)(found / 8));
}

static rs_bit_span bits_of(const rs_piece *piece) {
    return (rs_bit_span){piece->packed.data, piece->first_bit, piece->bit_count};
}

static bool unpack_segment(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    return rs_bzip2_decode_block(bits_of(piece), block_decoder->output_limit, piece, block_decoder,
                                 error);
}

/* What follows a stream's end: zeros, and then the header of the next stream or nothing. */
static bool accept_gap(bzip2_state *state, const rs_piece *piece, size_t at, recsep_error *error) {
    const rs_buffer *packed = &piece->packed;
    while (at < packed->size && !packed->data[at])
        at++;
    state->between_streams = at == packed->size;
    state->crc = 0;
    if (state->between_streams)
        return true;
    if (packed->size - at == HEADER_SIZE && !piece->last && is_header(packed->data + at)) {
        state->level = level_of(packed->data + at);
        return true;
    }
    if (recognize((rs_bytes){packed->data + at, packed->size - at}) != RS_NO)
        return rs_fail_cut_short(error, &rs_bzip2, piece->stored_end);
    return rs_fail_trailing(error, &rs_bzip2, piece->position + at);
}

static bool accept_block(bzip2_state *state, rs_piece *piece, rs_block_decoder *block_decoder,
                         recsep_error *error) {
    rs_bit_string *undecoded = &state->undecoded;
    rs_bit_span bits = bits_of(piece);
    if (undecoded->count || !piece->unpacked) {
        if (!undecoded->count) {
            state->undecoded_position = piece->position;
            state->joins = 0;
        }
        piece->position = state->undecoded_position;
        piece->size = 0;
        RS_TRY(rs_append_bits(undecoded, bits, error));
        bits = (rs_bit_span){undecoded->bytes.data, 0, undecoded->count};
        RS_TRY(rs_bzip2_decode_block(bits, SIZE_MAX, piece, block_decoder, error));
    }
    if (piece->unpacked && state->level && piece->rotations > state->level * RS_BZIP2_LEVEL_SIZE) {
        piece->size = 0;
        return rs_fail_corrupt(error, &rs_bzip2, piece->position,
                               "this block is too large for its stream's level");
    }
    if (piece->unpacked) {
        undecoded->count = 0;
        state->crc = (state->crc << 1 | state->crc >> 31) ^ rs_bzip2_stated_crc(bits);
        return !piece->last || rs_fail_cut_short(error, &rs_bzip2, piece->stored_end);
    }
    if (!piece->last && ++state->joins <= MOST_JOINS && undecoded->count / 8 <= LARGEST_SEGMENT)
        return true;
    return rs_fail(error, RECSEP_BAD_DATA, piece->position,
                   "the bzip2 data is corrupt or cut short: this block does not decode");
}

static bool accept_segment(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                           recsep_error *error) {
    bzip2_state *state = decoder->state;
    rs_bit_span bits = bits_of(piece);
    if (piece->form != RS_PIECE_PACKED)
        return true;
    if (state->between_streams) {
        piece->size = 0;
        return accept_gap(state, piece, 0, error);
    }
    if (state->undecoded.count || !rs_bzip2_begins_with(bits, RS_BZIP2_END_MAGIC))
        return accept_block(state, piece, block_decoder, error);
    if (state->level && rs_bzip2_stated_crc(bits) != state->crc)
        return rs_fail_corrupt(error, &rs_bzip2, piece->position, "wrong checksum");
    size_t end = bits.first + RS_BZIP2_MAGIC_BITS + RS_BZIP2_CRC_BITS;
    return accept_gap(state, piece, (end + 7) / 8, error);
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
    .free_block_decoder = rs_bzip2_free_block_decoder,
    .accept = accept_segment,
    .unaccepted = undecoded_position,
    .resume = resume_at_magic,
    .least_run = 32 * RS_KIB,
};
