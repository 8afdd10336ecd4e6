#include "codec/encoder.h"

#include "codec/formats.h"

#include <arpa/inet.h>
#include <bzlib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WRAPPER 16
#define ZLIB_MEMORY_LEVEL 8
/* Hadoop's readers have room for 256 KiB, stored or decoded. */
#define HADOOP_BLOCK (128 * RS_KIB)

static size_t deflate_with(int window, int flush, uint8_t *out, size_t capacity, rs_bytes in) {
    z_stream stream = {.next_in = in.data,
                       .avail_in = (uInt)in.size,
                       .next_out = out,
                       .avail_out = (uInt)capacity};
    bool ok = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, ZLIB_MEMORY_LEVEL,
                           Z_DEFAULT_STRATEGY) == Z_OK &&
              deflate(&stream, flush) == (flush == Z_FINISH ? Z_STREAM_END : Z_OK);
    deflateEnd(&stream);
    return ok ? stream.total_out : 0;
}

static size_t to_gzip(uint8_t *out, size_t capacity, rs_bytes in) {
    return deflate_with(MAX_WBITS + GZIP_WRAPPER, Z_FINISH, out, capacity, in);
}

/* Other programs read only the first of several zlib streams. So a block is bare deflate data,
 * which ends at a whole byte and does not end the stream. */
static size_t to_zlib(uint8_t *out, size_t capacity, rs_bytes in) {
    return deflate_with(-MAX_WBITS, Z_SYNC_FLUSH, out, capacity, in);
}

static uint32_t zlib_checksum(uint32_t so_far, rs_bytes in) {
    return in.size ? (uint32_t)adler32_z(so_far, in.data, in.size) : so_far;
}

static size_t close_zlib(uint8_t out[static RS_LONGEST_CLOSING], uint32_t checksum) {
    static const uint8_t empty_last_block[] = {3, 0};
    checksum = htonl(checksum);
    memcpy(mempcpy(out, empty_last_block, sizeof empty_last_block), &checksum, sizeof checksum);
    return sizeof empty_last_block + sizeof checksum;
}

static size_t to_bzip2(uint8_t *out, size_t capacity, rs_bytes in) {
    unsigned written = (unsigned)capacity;
    int outcome = BZ2_bzBuffToBuffCompress((char *)out, &written, (char *)in.data,
                                           (unsigned)in.size, 9, 0, 0);
    return outcome == BZ_OK ? written : 0;
}

static size_t to_zstd(uint8_t *out, size_t capacity, rs_bytes in) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return 0;
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t written = ZSTD_compress2(context, out, capacity, in.data, in.size);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(written) ? 0 : written;
}

static size_t to_xz(uint8_t *out, size_t capacity, rs_bytes in) {
    lzma_options_lzma options;
    lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
    /* A dictionary larger than the block gains nothing, and takes long to clear. */
    options.dict_size = (uint32_t)RS_MIN(options.dict_size, RS_MAX(in.size, LZMA_DICT_SIZE_MIN));
    lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
    size_t written = 0;
    lzma_ret outcome = lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC64, NULL, in.data, in.size,
                                                 out, &written, capacity);
    return outcome == LZMA_OK ? written : 0;
}

static size_t to_lz4(uint8_t *out, size_t capacity, rs_bytes in) {
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max4MB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = LZ4F_contentChecksumEnabled}};
    size_t written = LZ4F_compressFrame(out, capacity, in.data, in.size, &preferences);
    return LZ4F_isError(written) ? 0 : written;
}

static size_t to_hadoop_blocks(bool snappy, uint8_t *out, size_t capacity, rs_bytes in) {
    uint32_t lengths[2] = {0};
    size_t written = 0;
    if (!in.size)
        return (size_t)((uint8_t *)mempcpy(out, lengths, sizeof *lengths) - out);
    for (size_t done = 0, step; done < in.size; done += step) {
        step = RS_MIN(in.size - done, HADOOP_BLOCK);
        const char *plain = (const char *)in.data + done;
        char *chunk = (char *)out + written + sizeof lengths;
        size_t stored = capacity - written - sizeof lengths;
        if (!snappy)
            stored = (size_t)LZ4_compress_default(plain, chunk, (int)step, (int)stored);
        if (!stored || (snappy && snappy_compress(plain, step, chunk, &stored) != SNAPPY_OK))
            return 0;
        lengths[0] = htonl((uint32_t)step);
        lengths[1] = htonl((uint32_t)stored);
        memcpy(out + written, lengths, sizeof lengths);
        written += sizeof lengths + stored;
    }
    return written;
}

static size_t to_hadoop_lz4(uint8_t *out, size_t capacity, rs_bytes in) {
    return to_hadoop_blocks(false, out, capacity, in);
}

static size_t to_hadoop_snappy(uint8_t *out, size_t capacity, rs_bytes in) {
    return to_hadoop_blocks(true, out, capacity, in);
}

#define ENCODER(id, size, ...)                                                                     \
    static const rs_encoder rs_##id##_encoder = {                                                  \
        .codec = &rs_##id, .block_size = (size), .compress = to_##id, __VA_ARGS__}

ENCODER(gzip, 2 * RS_MIB, );
ENCODER(zlib, 2 * RS_MIB, .opening = {(const uint8_t *)"\x78\x9C", 2}, .first_checksum = 1,
        .checksum = zlib_checksum, .close = close_zlib);
ENCODER(bzip2, 1780000, );
ENCODER(zstd, 4 * RS_MIB, );
ENCODER(xz, 8 * RS_MIB, );
ENCODER(lz4, 4 * RS_MIB, );
ENCODER(hadoop_lz4, 4 * RS_MIB, );
ENCODER(hadoop_snappy, 4 * RS_MIB, );

const rs_encoder *rs_encoder_at(size_t index) {
#define ADDRESS(id, name) &rs_##id##_encoder,
    static const rs_encoder *const encoders[] = {RS_WRITTEN_CODECS(ADDRESS)};
    return index < RS_LENGTH(encoders) ? encoders[index] : NULL;
}

bool rs_encoder_suits_name(const rs_encoder *encoder, const char *name) {
    return rs_codec_suits_name(encoder->codec, (rs_bytes){(const uint8_t *)name, strlen(name)});
}

const char *rs_encoder_extension(const rs_encoder *encoder) {
    return encoder->codec->extensions[0];
}

bool rs_encode_block(const rs_encoder *encoder, rs_bytes in, rs_buffer *out, recsep_error *error) {
    size_t most = in.size + in.size / 4 + 4 * RS_KIB; /* in any codec */
    RS_TRY(rs_buffer_reserve(out, out->size + most, error));
    if (!in.size)
        in.data = (const uint8_t *)""; /* bzip2 refuses NULL */
    size_t written = encoder->compress(out->data + out->size, most, in);
    out->size += written;
    return written || rs_fail_memory(error);
}

bool rs_encode_stream(const rs_encoder *encoder, rs_bytes in, rs_buffer *out, recsep_error *error) {
    uint8_t closing[RS_LONGEST_CLOSING] = {0};
    size_t size = encoder->close
                      ? encoder->close(closing, encoder->checksum(encoder->first_checksum, in))
                      : 0;
    return rs_buffer_append(out, encoder->opening.data, encoder->opening.size, error) &&
           rs_encode_block(encoder, in, out, error) && rs_buffer_append(out, closing, size, error);
}
