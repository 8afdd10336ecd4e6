/* Hadoop's framing for LZ4 and Snappy. A block is its decoded length, then chunks until that many
 * bytes have come out; a chunk is its stored length, then raw LZ4 or Snappy. Lengths are 32 bits,
 * big-endian. There is no signature and no checksum. */
#include "codec/codec.h"

#include <lz4.h>
#include <snappy-c.h>

/* Hadoop writes chunks of 256 KiB unless told otherwise. */
#define LARGEST_CHUNK (64 * RS_MIB)
/* Snappy cannot grow more than this. */
#define SNAPPY_RATIO 22
/* An empty file has one empty block, and files may be joined. A page of them is what a crash
 * leaves. */
#define EMPTY_BLOCKS_IN_A_PAGE 1024

typedef struct block_state {
    size_t owed; /* decoded bytes of this block still to come */
} block_state;

static bool take_length(rs_decoder *decoder, size_t *length, recsep_error *error) {
    RS_TRY(rs_want_all(decoder, 4, error));
    const uint8_t *data = decoder->input.data;
    *length = (size_t)data[0] << 24 | (size_t)data[1] << 16 | (size_t)data[2] << 8 | data[3];
    rs_read_buffer_take(&decoder->input, 4);
    return true;
}

static bool fail_chunk(const rs_decoder *decoder, uint64_t offset, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, offset, "the %s data is corrupt: bad chunk; %s",
                   rs_codec_name(decoder->codec), rs_wrong_codec_remedy(decoder));
}

/* Only decoding tells an LZ4 chunk's size, and so where the next block starts. */
static bool decode_lz4(rs_decoder *decoder, rs_piece *piece, size_t stored, size_t most,
                       recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    most = RS_MIN(most, stored * RS_LZ4_RATIO);
    RS_TRY(rs_piece_reserve(piece, most, error));
    int size = LZ4_decompress_safe((const char *)input->data, (char *)rs_piece_end(piece),
                                   (int)stored, (int)most);
    if (size < 0)
        return fail_chunk(decoder, input->offset, error);
    piece->size = piece->expected_size = (size_t)size;
    rs_read_buffer_take(input, (ptrdiff_t)stored);
    return true;
}

static bool take_snappy(rs_decoder *decoder, rs_piece *piece, size_t stored, size_t most,
                        recsep_error *error) {
    if (snappy_uncompressed_length((const char *)decoder->input.data, stored,
                                   &piece->expected_size) != SNAPPY_OK ||
        piece->expected_size > RS_MIN(most, stored * SNAPPY_RATIO))
        return fail_chunk(decoder, decoder->input.offset, error);
    return rs_pack(decoder, piece, stored, error);
}

static bool unpack_snappy(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    size_t size = piece->expected_size;
    RS_TRY(rs_piece_reserve(piece, size, error));
    if (snappy_uncompress((const char *)piece->packed.data, piece->packed.size,
                          (char *)rs_piece_end(piece), &size) != SNAPPY_OK)
        return rs_fail_corrupt(error, block_decoder->codec, piece->stored_end - piece->packed.size,
                               "bad chunk");
    piece->size = size;
    return true;
}

static bool next_chunk(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    (void)size;
    rs_read_buffer *input = &decoder->input;
    block_state *block = decoder->state;
    for (size_t empty = 0; !block->owed; empty++) {
        if (empty == EMPTY_BLOCKS_IN_A_PAGE)
            return rs_fail_corrupt(error, decoder->codec, input->offset - 4 * empty,
                                   "zeros stand where blocks should");
        RS_TRY(rs_read_buffer_want(input, 1, error));
        piece->last = !input->size;
        if (piece->last)
            return true;
        RS_TRY(take_length(decoder, &block->owed, error));
    }
    size_t stored = 0;
    RS_TRY(take_length(decoder, &stored, error));
    if (!stored || stored > LARGEST_CHUNK)
        return fail_chunk(decoder, input->offset - 4, error);
    RS_TRY(rs_want_all(decoder, stored, error));
    size_t most = RS_MIN(block->owed, LARGEST_CHUNK);
    RS_TRY(decoder->codec == &rs_hadoop_lz4 ? decode_lz4(decoder, piece, stored, most, error)
                                            : take_snappy(decoder, piece, stored, most, error));
    block->owed -= piece->expected_size;
    return true;
}

const rs_codec rs_hadoop_lz4 = {
    .extensions = {".lz4"},
    .state_size = sizeof(block_state),
    .next = next_chunk,
};

const rs_codec rs_hadoop_snappy = {
    .extensions = {".snappy"},
    .state_size = sizeof(block_state),
    .next = next_chunk,
    .unpack = unpack_snappy,
};
