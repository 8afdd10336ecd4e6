/* The format of `lz4 -l`: a signature, then blocks, each after its stored length in 32 bits,
 * little-endian. It has no end marker and no checksum. */
#include "codec/codec.h"

#include <lz4.h>

#define SIGNATURE "\x02\x21\x4C\x18"
#define WORD 4
#define LARGEST_BLOCK (8 * RS_MIB)

static rs_answer recognize(rs_bytes head) {
    return rs_starts_with(head, SIGNATURE, WORD);
}

static bool next_block(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    (void)size;
    rs_read_buffer *input = &decoder->input;
    RS_TRY(input->offset || rs_expect_signature(decoder, error));
    RS_TRY(rs_read_buffer_want(input, 1, error));
    piece->last = !input->size;
    if (piece->last)
        return true;
    RS_TRY(rs_want_all(decoder, WORD, error));
    size_t stored =
        recognize(rs_in_hand(decoder)) ? 0 : (size_t)rs_little_endian(input->data, WORD);
    if (stored > (size_t)LZ4_compressBound(LARGEST_BLOCK))
        return rs_fail_corrupt(error, &rs_lz4_legacy, input->offset, "bad block length");
    rs_read_buffer_take(input, WORD);
    piece->expected_size = RS_MIN(stored * RS_LZ4_RATIO, LARGEST_BLOCK);
    return !stored ||
           (rs_want_all(decoder, stored, error) && rs_pack(decoder, piece, stored, error));
}

static bool unpack_block(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    const rs_buffer *packed = &piece->packed;
    RS_TRY(rs_piece_reserve(piece, piece->expected_size, error));
    int size = LZ4_decompress_safe((const char *)packed->data, (char *)rs_piece_end(piece),
                                   (int)packed->size, (int)piece->expected_size);
    if (size < 0)
        return rs_fail_corrupt(error, block_decoder->codec, piece->stored_end - packed->size,
                               "bad block");
    piece->size = (size_t)size;
    return true;
}

const rs_codec rs_lz4_legacy = {
    .recognize = recognize,
    .next = next_block,
    .unpack = unpack_block,
};
