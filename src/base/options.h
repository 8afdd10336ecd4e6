#ifndef RS_OPTIONS_H
#define RS_OPTIONS_H

#include "base/error.h"

/* A choice's value is its place in the table's list. */
enum { RS_KEEP_DROP, RS_KEEP_END, RS_KEEP_START };
enum { RS_TOO_LONG_ERROR, RS_TOO_LONG_SKIP, RS_TOO_LONG_TRUNCATE };
enum { RS_ERRORS_STRICT, RS_ERRORS_REPLACE };
enum {
    RS_COMPRESSION_AUTO,
    RS_COMPRESSION_NONE,
    RS_GZIP,
    RS_ZLIB,
    RS_BZIP2,
    RS_ZSTD,
    RS_XZ,
    RS_LZ4,
    RS_HADOOP_LZ4,
    RS_HADOOP_SNAPPY
};

/* The options, parsed. Text and bytes are followed by a NUL. */
typedef struct rs_settings {
    rs_bytes delimiter, regex, starts_with, open, close, xml, quote, escape;
    bool paragraphs, eol;
    int keep;

    uint64_t skip_header, skip_footer, max_length, hadoop_max_length;
    int too_long;
    bool trim, skip_empty, ignore_case;
    rs_bytes contains, match, exclude;

    bool recursive;
    int compression, errors;
    rs_bytes encoding, range;

    uint64_t threads, chunk_size; /* 0 until the reader chooses */
    bool mmap;

    /* Worked out from the above. */
    uint64_t range_start, range_end;
    bool as_bytes;
} rs_settings;

/* A private copy of `options`, which may be NULL, after checking that they go together. */
recsep_options *rs_options_checked_copy(const recsep_options *options, recsep_error *error);
rs_settings *rs_options_settings(recsep_options *options);

/* Whether a record can come out other than as the rule cut it, headers and footers aside. */
bool rs_settings_alter_records(const rs_settings *settings);

/* Compares without regard to case, '-' or '_'. `b` may also end at a space or a bar. */
bool rs_same_name(const char *a, const char *b);

#endif
