#include "compress.h"

#include <arpa/inet.h>
#include <bzlib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#define MIB ((size_t)1 << 20)
#define GZIP_WRAPPER 16
#define ZLIB_MEMORY_LEVEL 8
/* Hadoop's readers have room for 256 KiB, stored or decoded. */
#define HADOOP_BLOCK ((size_t)128 << 10)

static size_t deflate_with(int window, char *out, size_t capacity, const char *in, size_t size) {
    z_stream stream = {.next_in = (const Bytef *)in,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)capacity};
    bool ok = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, ZLIB_MEMORY_LEVEL,
                           Z_DEFAULT_STRATEGY) == Z_OK &&
              deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return ok ? stream.total_out : 0;
}

static size_t to_gzip(char *out, size_t capacity, const char *in, size_t size) {
    return deflate_with(MAX_WBITS + GZIP_WRAPPER, out, capacity, in, size);
}

static size_t to_zlib(char *out, size_t capacity, const char *in, size_t size) {
    return deflate_with(MAX_WBITS, out, capacity, in, size);
}

static size_t to_bzip2(char *out, size_t capacity, const char *in, size_t size) {
    unsigned written = (unsigned)capacity;
    return BZ2_bzBuffToBuffCompress(out, &written, (char *)in, (unsigned)size, 9, 0, 0) == BZ_OK
               ? written
               : 0;
}

static size_t to_zstd(char *out, size_t capacity, const char *in, size_t size) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return 0;
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t written = ZSTD_compress2(context, out, capacity, in, size);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(written) ? 0 : written;
}

static size_t to_xz(char *out, size_t capacity, const char *in, size_t size) {
    size_t written = 0;
    lzma_ret outcome =
        lzma_easy_buffer_encode(LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC64, NULL, (const uint8_t *)in,
                                size, (uint8_t *)out, &written, capacity);
    return outcome == LZMA_OK ? written : 0;
}

static size_t to_lz4(char *out, size_t capacity, const char *in, size_t size) {
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    size_t written = LZ4F_compressFrame(out, capacity, in, size, &preferences);
    return LZ4F_isError(written) ? 0 : written;
}

static size_t to_hadoop_blocks(bool snappy, char *out, size_t capacity, const char *in,
                               size_t size) {
    uint32_t lengths[2] = {0};
    size_t written = 0;
    if (!size)
        return (size_t)((char *)mempcpy(out, lengths, sizeof *lengths) - out);
    for (size_t done = 0, step; done < size; done += step) {
        step = MIN(size - done, HADOOP_BLOCK);
        char *chunk = out + written + sizeof lengths;
        size_t stored = capacity - written - sizeof lengths;
        if (!snappy)
            stored = (size_t)LZ4_compress_default(in + done, chunk, (int)step, (int)stored);
        if (!stored || (snappy && snappy_compress(in + done, step, chunk, &stored) != SNAPPY_OK))
            return 0;
        lengths[0] = htonl((uint32_t)step);
        lengths[1] = htonl((uint32_t)stored);
        memcpy(out + written, lengths, sizeof lengths);
        written += sizeof lengths + stored;
    }
    return written;
}

static size_t to_hadoop_lz4(char *out, size_t capacity, const char *in, size_t size) {
    return to_hadoop_blocks(false, out, capacity, in, size);
}

static size_t to_hadoop_snappy(char *out, size_t capacity, const char *in, size_t size) {
    return to_hadoop_blocks(true, out, capacity, in, size);
}

const codec *find_codec(const char *name) {
    static const codec codecs[] = {{"gzip", ".gz", 2 * MIB, to_gzip},
                                   {"zlib", ".deflate", 2 * MIB, to_zlib},
                                   {"bzip2", ".bz2", 1780000, to_bzip2},
                                   {"zstd", ".zst", 4 * MIB, to_zstd},
                                   {"xz", ".xz", 8 * MIB, to_xz},
                                   {"lz4", ".lz4", 4 * MIB, to_lz4},
                                   {"hadoop-lz4", ".lz4", 4 * MIB, to_hadoop_lz4},
                                   {"snappy", ".snappy", 4 * MIB, to_hadoop_snappy}};
    for (size_t i = 0; name && i < LENGTH(codecs); i++)
        if (strcmp(name, codecs[i].name) == 0)
            return &codecs[i];
    return NULL;
}
