/* Every codec, once: X(id, the name that users type). The decoder is rs_ID, which also holds the
 * extensions, and the encoder of one that is written is rs_ID_encoder. */
#ifndef RS_CODEC_TABLE_H
#define RS_CODEC_TABLE_H

#define RS_WRITTEN_CODECS(X)                                                                       \
    X(gzip, "gzip")                                                                                \
    X(zlib, "zlib")                                                                                \
    X(bzip2, "bzip2")                                                                              \
    X(zstd, "zstd")                                                                                \
    X(xz, "xz")                                                                                    \
    X(lz4, "lz4")                                                                                  \
    X(hadoop_lz4, "hadoop-lz4")                                                                    \
    X(hadoop_snappy, "snappy")

/* Those that are only read follow the rest. */
#define RS_CODECS(X) RS_WRITTEN_CODECS(X) X(lzma, "lzma") X(lz4_legacy, "lz4-legacy")

/* "|gzip|zlib|..." */
#define RS_CODEC_CHOICE(id, name) "|" name
#define RS_CODEC_CHOICES RS_CODECS(RS_CODEC_CHOICE)

#endif
