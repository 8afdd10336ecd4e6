/* One idea of how a text is laid out, and the options that read it so. */
#ifndef RS_LAYOUT_H
#define RS_LAYOUT_H

#include "sniff/sample.h"

#define RS_LONGEST_RULE 1024
/* As a layout's rule. */
#define RS_BY_LINES RS_OPTION_COUNT

typedef struct rs_fields_layout {
    rs_bytes separator; /* not set for records that have no fields */
    uint8_t quote;      /* or 0 */
    const char *null;   /* or NULL */
    size_t width, titles, footers;
    size_t sure_titles; /* less those that look like rows, and only have a blank line below */
    bool has_header, has_comments;
    bool has_bad_rows;

    /* How well it suits. */
    size_t rows;
    double fit; /* the share of those that have this width */
    bool header_is_sure;
    size_t end; /* of the records that were looked at */
} rs_fields_layout;

typedef struct rs_layout {
    const char *records; /* in words. NULL if there is no such layout */
    bool is_sure;
    rs_option_id rule;
    char value[RS_LONGEST_RULE]; /* of the rule's option */
    size_t size;
    bool eol, keeps_end, skip_empty;
    uint8_t escape; /* or 0 */
    rs_fields_layout fields;
} rs_layout;

static inline rs_bytes rs_layout_value(const rs_layout *layout) {
    return (rs_bytes){(const uint8_t *)layout->value, layout->size};
}

/* Makes the layout one of this rule, with no value yet. */
void rs_layout_begin(rs_layout *layout, rs_option_id rule, const char *records);

/* These add to the value, and return false if it would be too long. */
bool rs_layout_add(rs_layout *layout, rs_bytes text);
bool rs_layout_add_text(rs_layout *layout, const char *text);
/* Adds a regex that matches just this text. */
bool rs_layout_add_literal(rs_layout *layout, rs_bytes text);

bool rs_layout_set_options(const rs_layout *layout, recsep_options *options, recsep_error *error);

/* Writes a phrase such as "a table of 3 columns with a header, in lines". */
void rs_layout_describe(const rs_layout *layout, char *out, size_t capacity);

#endif
