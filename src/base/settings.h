/* The options, parsed. */
#ifndef RS_SETTINGS_H
#define RS_SETTINGS_H

#include "base/error.h"

#define RS_LONGEST_DELIMITER 65536

/* A choice's value is its place in its row's list. */
enum { RS_KEEP_DROP, RS_KEEP_END, RS_KEEP_START };
enum { RS_TOO_LONG_ERROR, RS_TOO_LONG_SKIP, RS_TOO_LONG_TRUNCATE };
enum { RS_ERRORS_STRICT, RS_ERRORS_REPLACE };
enum { RS_MARK_AUTO, RS_MARK_DOT, RS_MARK_COMMA };
enum { RS_BAD_ROWS_ERROR, RS_BAD_ROWS_SKIP, RS_BAD_ROWS_KEEP };
enum { RS_BAD_FILES_ERROR, RS_BAD_FILES_SKIP, RS_SKIP_MISSING, RS_SKIP_CORRUPT };
enum { RS_COMPRESSION_AUTO, RS_COMPRESSION_NONE, RS_FIRST_CODEC };

typedef struct rs_bytes_list {
    const rs_bytes *items;
    size_t count;
} rs_bytes_list;

/* Stored bytes of one file. */
typedef struct rs_range {
    uint64_t start, end;
} rs_range;

#define RS_WHOLE_FILE ((rs_range){0, UINT64_MAX})

typedef struct rs_shard {
    uint64_t index, count;
} rs_shard;

/* The field for each type of row. Text and bytes are followed by a NUL. */
#define RS_FIELD_FLAG bool
#define RS_FIELD_CHOICE int
#define RS_FIELD_NUMBER uint64_t
#define RS_FIELD_SIZE uint64_t
#define RS_FIELD_SECONDS uint64_t /* in milliseconds */
#define RS_FIELD_BYTES rs_bytes
#define RS_FIELD_TEXT rs_bytes
#define RS_FIELD_BYTES_LIST rs_bytes_list
#define RS_FIELD_TEXT_LIST rs_bytes_list
#define RS_FIELD_RANGE rs_range
#define RS_FIELD_SHARD rs_shard

typedef enum rs_option_id {
#define RS_OPTION(field, ...) RS_OPTION_##field,
#include "base/option_rows.h"
#undef RS_OPTION
    RS_OPTION_COUNT
} rs_option_id;

typedef struct rs_settings {
#define RS_OPTION(field, type, ...) RS_FIELD_##type field;
#include "base/option_rows.h"
#undef RS_OPTION

    /* Whether each option was given; a flag or a choice, as other than its default. */
    bool is_set[RS_OPTION_COUNT];
    bool is_given[RS_OPTION_COUNT]; /* with any value */
    /* Whether a record can come out other than as the rule cut it, headers and footers aside. */
    bool alters_records;
    bool as_bytes;       /* `encoding` is bytes */
    bool is_unconverted; /* it is bytes or unconverted */

    /* See rs_adjust_for_table. */
    bool is_table;
    rs_bytes field_quote, field_escape;
    bool trim_fields, skip_empty_rows;
    bool has_empty_text; /* an empty field is not a null, though it has no quotes */
} rs_settings;

static inline bool rs_skips_missing(const rs_settings *settings) {
    return settings->bad_files == RS_BAD_FILES_SKIP || settings->bad_files == RS_SKIP_MISSING;
}

static inline bool rs_skips_corrupt(const rs_settings *settings) {
    return settings->bad_files == RS_BAD_FILES_SKIP || settings->bad_files == RS_SKIP_CORRUPT;
}

/* Whether `bad-files` lets the read go on after this failure to open, read or decode a file. */
bool rs_may_skip_file(const rs_settings *settings, const recsep_error *error);

const char *rs_option_name(rs_option_id id);

/* Compares without regard to case, '-' or '_'. `b` may also end at a space or a bar. */
bool rs_same_name(const char *a, const char *b);

/* The place of `name` among words that `separator` divides, or -1. */
int rs_place_in_list(const char *name, const char *list, char separator);

#endif
