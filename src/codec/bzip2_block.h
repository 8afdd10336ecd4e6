/* Decodes one bzip2 block. */
#ifndef RS_BZIP2_BLOCK_H
#define RS_BZIP2_BLOCK_H

#include "codec/decoder.h"
#include "simd/bzip2.h"

#define RS_BZIP2_BLOCK_MAGIC 0x314159265359ULL
#define RS_BZIP2_END_MAGIC 0x177245385090ULL
#define RS_BZIP2_MAGIC_BITS 48
#define RS_BZIP2_CRC_BITS 32
/* A block holds up to its stream's level times so many bytes, before its runs are expanded. */
#define RS_BZIP2_LEVEL_SIZE ((size_t)100000)
#define RS_BZIP2_TOP_LEVEL 9

/* Each byte's highest bit comes first. */
typedef struct rs_bit_span {
    const uint8_t *data;
    size_t first, count;
} rs_bit_span;

typedef struct rs_bit_string {
    rs_buffer bytes;
    size_t count;
} rs_bit_string;

/* Up to 56 bits. */
static inline uint64_t rs_bits_at(const uint8_t *data, size_t bit, size_t count) {
    uint64_t value = 0;
    size_t end = bit + count;
    for (size_t at = bit / 8; at * 8 < end; at++)
        value = value << 8 | data[at];
    return value >> (8 - end % 8) % 8 & ((1ULL << count) - 1);
}

/* Leaves RS_BZIP2_PADDING zeros after them. */
bool rs_append_bits(rs_bit_string *string, rs_bit_span bits, recsep_error *error);

/* Whether the magic and a CRC come first. */
static inline bool rs_bzip2_begins_with(rs_bit_span bits, uint64_t magic) {
    return bits.count >= RS_BZIP2_MAGIC_BITS + RS_BZIP2_CRC_BITS &&
           rs_bits_at(bits.data, bits.first, RS_BZIP2_MAGIC_BITS) == magic;
}

static inline uint32_t rs_bzip2_stated_crc(rs_bit_span bits) {
    return (uint32_t)rs_bits_at(bits.data, bits.first + RS_BZIP2_MAGIC_BITS, RS_BZIP2_CRC_BITS);
}

/* From ISA-L, or from zlib where that is missing. */
uint32_t rs_bzip2_crc(const uint8_t *data, size_t size);

/* Sets the piece's `unpacked` if the bits are one whole block, whose CRC is right and whose text is
 * within the limit. RS_BZIP2_PADDING bytes must follow them. Bad data is no failure. */
bool rs_bzip2_decode_block(rs_bit_span bits, size_t output_limit, rs_piece *piece,
                           rs_block_decoder *block_decoder, recsep_error *error);
void rs_bzip2_free_block_decoder(void *state);

#endif
