#include "codec/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WRAPPER 16

/* The parts of a stream's `data_type`. */
#define SPARE_BITS 63
#define IN_LAST_BLOCK 64
#define BETWEEN_BLOCKS 128

struct rs_inflater {
    z_stream stream;
};

/* A dictionary makes zlib allocate its window now. A failure in a later step would pass for a
 * fault in the data. */
rs_inflater *rs_inflater_new(void) {
    rs_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit2(&inflater->stream, -MAX_WBITS) == Z_OK &&
        inflateSetDictionary(&inflater->stream, (const uint8_t *)"", 1) == Z_OK)
        return inflater;
    rs_inflater_free(inflater);
    return NULL;
}

void rs_inflater_free(void *inflater) {
    if (inflater)
        inflateEnd(&((rs_inflater *)inflater)->stream);
    free(inflater);
}

void rs_inflater_begin(rs_inflater *inflater, bool gzip) {
    inflateReset2(&inflater->stream, MAX_WBITS + (gzip ? GZIP_WRAPPER : 0));
    inflater->stream.data_type = 0;
}

bool rs_inflater_is_between_blocks(const rs_inflater *inflater, unsigned *spare_bits) {
    int type = inflater->stream.data_type;
    *spare_bits = type & SPARE_BITS;
    return type & BETWEEN_BLOCKS && !(type & IN_LAST_BLOCK);
}

/* Less than a byte of the next block gives no text, so zlib is not let into it. */
static int inflate_by_blocks(rs_inflater *inflater) {
    z_stream *stream = &inflater->stream;
    int outcome = Z_OK;
    unsigned spare_bits;
    while (stream->avail_in || !rs_inflater_is_between_blocks(inflater, &spare_bits) ||
           spare_bits >= 8) {
        outcome = inflate(stream, Z_BLOCK);
        if ((outcome != Z_OK && outcome != Z_BUF_ERROR) || !(stream->data_type & BETWEEN_BLOCKS))
            break;
    }
    return outcome;
}

const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole) {
    z_stream *stream = &inflater->stream;
    stream->next_in = flow->in;
    stream->avail_in = (uInt)flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = (uInt)flow->out_size;
    int outcome = whole ? inflate(stream, Z_FINISH) : inflate_by_blocks(inflater);
    flow->read = flow->in_size - stream->avail_in;
    flow->written = flow->out_size - stream->avail_out;
    flow->member_ended = outcome == Z_STREAM_END;
    if (outcome == Z_OK || outcome == Z_STREAM_END || outcome == Z_BUF_ERROR)
        return NULL;
    return stream->msg ? stream->msg : zError(outcome);
}

void rs_inflater_window(rs_inflater *inflater, uint8_t *window) {
    inflateGetDictionary(&inflater->stream, window, NULL);
}

uint32_t rs_inflater_sum(const rs_inflater *inflater) {
    return (uint32_t)inflater->stream.adler;
}

/* zlib keeps the window that it has, so none of this can fail. */
void rs_inflater_resume(rs_inflater *inflater, const uint8_t *window, uint8_t byte,
                        unsigned spare_bits) {
    z_stream *stream = &inflater->stream;
    inflateReset2(stream, -MAX_WBITS);
    inflateSetDictionary(stream, window, RS_WINDOW_SIZE);
    inflatePrime(stream, (int)spare_bits, byte >> (8 - spare_bits));
    stream->data_type = BETWEEN_BLOCKS | (int)spare_bits;
}

uint32_t rs_checksum(bool gzip, uint32_t sum, const uint8_t *data, size_t size) {
    return (uint32_t)(gzip ? crc32_z : adler32_z)(sum, data, size);
}
