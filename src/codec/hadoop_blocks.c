/* Hadoop's framing for LZ4 and Snappy. A block is its decoded length, then chunks until that many
 * bytes have come out; a chunk is its stored length, then raw LZ4 or Snappy. Lengths are 32 bits,
 * big-endian. There is no signature and no checksum. */
#include "codec/codec.h"

#include <lz4.h>
#include <snappy-c.h>

/* Hadoop writes chunks of 256 KiB unless told otherwise. */
#define LARGEST_CHUNK (64 * RS_MIB)
/* Neither format can grow more than this. */
#define LZ4_RATIO 255
#define SNAPPY_RATIO 22

typedef struct block_state {
    size_t owed; /* decoded bytes of this block still to come */
} block_state;

static bool want_all(rs_feeder *feeder, size_t size, recsep_error *error) {
    rs_intake *intake = &feeder->intake;
    RS_TRY(rs_intake_want(intake, size, error));
    return intake->size >= size ||
           rs_fail_cut_short(error, feeder->codec, intake->offset + intake->size);
}

static bool take_length(rs_feeder *feeder, size_t *length, recsep_error *error) {
    RS_TRY(want_all(feeder, 4, error));
    const uint8_t *data = feeder->intake.data;
    *length = (size_t)data[0] << 24 | (size_t)data[1] << 16 | (size_t)data[2] << 8 | data[3];
    rs_intake_take(&feeder->intake, 4);
    return true;
}

static bool fail_chunk(const rs_feeder *feeder, uint64_t offset, recsep_error *error) {
    return rs_fail_corrupt(error, feeder->codec, offset, "bad chunk; " RS_NOT_COMPRESSED_REMEDY);
}

/* Only decoding tells an LZ4 chunk's size, and so where the next block starts. */
static bool decode_lz4(rs_feeder *feeder, rs_piece *piece, size_t stored, size_t most,
                       recsep_error *error) {
    rs_intake *intake = &feeder->intake;
    most = RS_MIN(most, stored * LZ4_RATIO);
    RS_TRY(rs_piece_reserve(piece, most, error));
    int size = LZ4_decompress_safe((const char *)intake->data, (char *)rs_piece_end(piece),
                                   (int)stored, (int)most);
    if (size < 0)
        return fail_chunk(feeder, intake->offset, error);
    piece->size = piece->expected_size = (size_t)size;
    rs_intake_take(intake, (ptrdiff_t)stored);
    return true;
}

static bool carve_snappy(rs_feeder *feeder, rs_piece *piece, size_t stored, size_t most,
                         recsep_error *error) {
    if (snappy_uncompressed_length((const char *)feeder->intake.data, stored,
                                   &piece->expected_size) != SNAPPY_OK ||
        piece->expected_size > RS_MIN(most, stored * SNAPPY_RATIO))
        return fail_chunk(feeder, feeder->intake.offset, error);
    return rs_pack(feeder, piece, stored, error);
}

static bool unpack_snappy(rs_piece *piece, rs_unpacker *unpacker, recsep_error *error) {
    size_t size = piece->expected_size;
    RS_TRY(rs_piece_reserve(piece, size, error));
    if (snappy_uncompress((const char *)piece->packed.data, piece->packed.size,
                          (char *)rs_piece_end(piece), &size) != SNAPPY_OK)
        return rs_fail_corrupt(error, unpacker->codec, piece->stored_end - piece->packed.size,
                               "bad chunk");
    piece->size = size;
    return true;
}

static bool next_chunk(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    (void)size;
    rs_intake *intake = &feeder->intake;
    block_state *block = feeder->state;
    while (!block->owed) {
        RS_TRY(rs_intake_want(intake, 1, error));
        piece->last = !intake->size;
        if (piece->last)
            return true;
        RS_TRY(take_length(feeder, &block->owed, error));
    }
    size_t stored = 0;
    RS_TRY(take_length(feeder, &stored, error));
    if (!stored || stored > LARGEST_CHUNK)
        return fail_chunk(feeder, intake->offset - 4, error);
    RS_TRY(want_all(feeder, stored, error));
    size_t most = RS_MIN(block->owed, LARGEST_CHUNK);
    RS_TRY(feeder->codec == &rs_hadoop_lz4 ? decode_lz4(feeder, piece, stored, most, error)
                                           : carve_snappy(feeder, piece, stored, most, error));
    block->owed -= piece->expected_size;
    return true;
}

const rs_codec rs_hadoop_lz4 = {
    .name = "Hadoop LZ4",
    .extensions = {".lz4"},
    .by_name_only = true,
    .state_size = sizeof(block_state),
    .next = next_chunk,
};

const rs_codec rs_hadoop_snappy = {
    .name = "Hadoop Snappy",
    .extensions = {".snappy"},
    .by_name_only = true,
    .state_size = sizeof(block_state),
    .next = next_chunk,
    .unpack = unpack_snappy,
};
