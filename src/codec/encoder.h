/* Each block of a stream is compressed by itself, so that threads can share the work, in writing
 * and for some codecs in reading too. */
#ifndef RS_ENCODER_H
#define RS_ENCODER_H

#include "base/buffer.h"

#define RS_LONGEST_CLOSING 8

typedef struct rs_encoder {
    const struct rs_codec *codec; /* that reads it */
    size_t block_size;
    /* Returns the size written, or 0 for want of memory. */
    size_t (*compress)(uint8_t *out, size_t capacity, rs_bytes in);

    /* Most formats let whole streams be joined, so that each block is one. The others have these.
     */
    rs_bytes opening;
    uint32_t first_checksum;
    uint32_t (*checksum)(uint32_t so_far, rs_bytes in);
    size_t (*close)(uint8_t out[static RS_LONGEST_CLOSING], uint32_t checksum);
} rs_encoder;

/* In the order of RS_WRITTEN_CODECS, and NULL past the last. */
const rs_encoder *rs_encoder_at(size_t index);

/* Whether the name ends in one of the codec's extensions. */
bool rs_encoder_suits_name(const rs_encoder *encoder, const char *name);
const char *rs_encoder_extension(const rs_encoder *encoder);

/* These two append to `out`: one block, or a whole stream of one block. */
bool rs_encode_block(const rs_encoder *encoder, rs_bytes in, rs_buffer *out, recsep_error *error);
bool rs_encode_stream(const rs_encoder *encoder, rs_bytes in, rs_buffer *out, recsep_error *error);

#endif
