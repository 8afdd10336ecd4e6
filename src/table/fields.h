/* Cuts one record into fields, whatever it holds. tile.c has a shortcut for plain rows. */
#ifndef RS_FIELDS_H
#define RS_FIELDS_H

#include "base/settings.h"
#include "scan/regex_groups.h"

#define RS_MOST_COLUMNS 100000

/* Bytes after a cell that can be read, where it is converted. */
#define RS_CELL_SLACK 64

/* A field's text, without its quotes and escapes. */
typedef struct rs_cell {
    const uint8_t *text;
    uint32_t size; /* 0 for a null */
    bool is_null;
} rs_cell;

typedef enum rs_row_fault {
    RS_GOOD_ROW,
    RS_TOO_FEW_FIELDS,
    RS_TOO_MANY_FIELDS,
    RS_TEXT_AFTER_QUOTE,
    RS_UNCLOSED_QUOTE,
    RS_NO_EXTRACT_MATCH,
    RS_PAST_LAST_WIDTH,
    RS_UNFIT_VALUE
} rs_row_fault;

/* Many threads may use one at once. */
typedef struct rs_field_cutter {
    const rs_settings *settings;
    rs_bytes quote, escape;
    size_t count; /* of the widths, or of the named groups; 0 under a separator */
    uint32_t *widths;
    rs_regex regex;
    rs_regex_group *groups;
} rs_field_cutter;

typedef struct rs_cut_row {
    size_t count; /* even of those for which there was no room */
    rs_row_fault fault;
    size_t faulty_field;
    bool has_text; /* in any field */
} rs_cut_row;

/* Free the cutter even if this fails. */
bool rs_field_cutter_init(rs_field_cutter *cutter, const rs_settings *settings,
                          const rs_kernel *kernel, recsep_error *error);
void rs_field_cutter_free(rs_field_cutter *cutter);

/* What rs_cut_fields may write to. */
typedef struct rs_cut_space {
    rs_cell *cells;
    size_t capacity; /* at least the cutter's `count` */
    uint8_t *text;   /* moves on by at most the record's size, for the cells that lose an escape */
    rs_matcher *matcher;
} rs_cut_space;

/* It fails only if a regex does. `is_text` promises valid UTF-8. */
bool rs_cut_fields(const rs_field_cutter *cutter, rs_bytes record, bool is_text,
                   rs_cut_space *space, rs_cut_row *row, recsep_error *error);

/* Writes what follows an opening quote to the space, and returns what follows the closing one, or
 * NULL. */
const uint8_t *rs_unquote(const rs_field_cutter *cutter, const uint8_t *at, const uint8_t *end,
                          uint8_t **space);

static inline bool rs_is_null_text(const rs_settings *settings, const uint8_t *text, size_t size) {
    rs_bytes null = settings->null;
    return size == null.size && null.data &&
           (!size || (*text == *null.data && memcmp(text, null.data, size) == 0));
}

/* For one that lies between separators, with no quotes. */
static inline bool rs_is_null_field(const rs_settings *settings, rs_bytes field) {
    return field.size ? rs_is_null_text(settings, field.data, field.size)
                      : !settings->has_empty_text;
}

#endif
