/* The writing options: their table, and their values. */
#ifndef RS_WRITE_OPTIONS_H
#define RS_WRITE_OPTIONS_H

#include "base/settings.h"

/* With a sixth digit, names would sort out of order. */
#define RS_MOST_PARTS 100000
#define RS_LONGEST_SUFFIX 200

enum { RS_FORMAT_TEXT, RS_FORMAT_JSONL, RS_FORMAT_JSON, RS_FORMAT_CSV, RS_FORMAT_TSV };

typedef enum rs_write_option_id {
#define RS_OPTION(field, ...) RS_WRITE_##field,
#include "write/option_rows.h"
#undef RS_OPTION
    RS_WRITE_OPTION_COUNT
} rs_write_option_id;

/* They start zeroed. `compress` has the values of the reading option `compression`. */
typedef struct rs_write_options {
#define RS_OPTION(field, type, ...) RS_FIELD_##type field;
#include "write/option_rows.h"
#undef RS_OPTION

    recsep_columns columns;             /* `with`, parsed */
    char *given[RS_WRITE_OPTION_COUNT]; /* NULL for one that was not */
} rs_write_options;

const recsep_option_info *rs_write_option_at(size_t index);

/* These are recsep_writer_set and recsep_writer_get. */
bool rs_write_options_set(rs_write_options *options, const char *name, rs_bytes text,
                          recsep_error *error);
const char *rs_write_options_get(const rs_write_options *options, const char *name);

/* Whether they go with each other, and with that kind of destination. */
bool rs_write_options_check(const rs_write_options *options, recsep_destination_kind kind,
                            recsep_error *error);

/* Whether a caller's rows, or else records, can be written so that these options read them back. */
bool rs_check_can_write_for(const rs_settings *reading, bool rows, recsep_error *error);

void rs_write_options_free(rs_write_options *options);

static inline bool rs_writes_json(const rs_write_options *options) {
    return options->format == RS_FORMAT_JSONL || options->format == RS_FORMAT_JSON;
}

static inline bool rs_writes_raw(const rs_write_options *options) {
    return options->raw && !options->given[RS_WRITE_format] && !options->output_delimiter.data;
}

#endif
