#include "sniff/layout.h"

#include "table/names.h"
#include "table/settings.h"

#include <stdio.h>

void rs_layout_begin(rs_layout *layout, rs_option_id rule, const char *records) {
    *layout = (rs_layout){.rule = rule, .records = records, .is_sure = true};
}

bool rs_layout_add(rs_layout *layout, rs_bytes text) {
    RS_TRY(text.size <= sizeof layout->value - layout->size);
    memcpy(layout->value + layout->size, text.data, text.size);
    layout->size += text.size;
    return true;
}

bool rs_layout_add_text(rs_layout *layout, const char *text) {
    return rs_layout_add(layout, rs_bytes_of(text));
}

bool rs_layout_add_literal(rs_layout *layout, rs_bytes text) {
    for (const uint8_t *at = text.data; at < text.data + text.size; at++) {
        char spelt[8];
        snprintf(spelt, sizeof spelt,
                 *at < ' ' || *at == 0x7F             ? "\\x%02x"
                 : rs_is_one_of(*at, "\\^$.[|()?*+{") ? "\\%c"
                                                      : "%c",
                 *at);
        RS_TRY(rs_layout_add_text(layout, spelt));
    }
    return true;
}

static bool set(recsep_options *options, rs_option_id id, rs_bytes value, recsep_error *error) {
    return recsep_set_bytes(options, rs_option_name(id), value.data, value.size, error) ==
           RECSEP_OK;
}

static bool set_number(recsep_options *options, rs_option_id id, size_t number,
                       recsep_error *error) {
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    return set(options, id, rs_bytes_of(text), error);
}

static bool set_fields(const rs_layout *layout, recsep_options *options, recsep_error *error) {
    const rs_fields_layout *fields = &layout->fields;
    RS_TRY(set(options, RS_OPTION_separator, fields->separator, error));
    bool quoted_by_default = rs_is_quoted_by_default(fields->separator, layout->escape);
    if (fields->quote != (quoted_by_default ? '"' : 0))
        RS_TRY(set(options, RS_OPTION_quote, (rs_bytes){&fields->quote, !!fields->quote}, error));
    return set_number(options, RS_OPTION_header, fields->has_header, error) &&
           (!fields->null || set(options, RS_OPTION_null, rs_bytes_of(fields->null), error)) &&
           (!fields->titles || set_number(options, RS_OPTION_skip_header, fields->titles, error)) &&
           (!fields->footers ||
            set_number(options, RS_OPTION_skip_footer, fields->footers, error)) &&
           (!fields->has_comments || set(options, RS_OPTION_comment, RS_BYTES("#"), error)) &&
           (!fields->has_bad_rows || set(options, RS_OPTION_bad_rows, RS_BYTES("keep"), error));
}

bool rs_layout_set_options(const rs_layout *layout, recsep_options *options, recsep_error *error) {
    const rs_bytes on = RS_BYTES("true");
    rs_bytes value = rs_layout_value(layout);
    bool is_table = layout->fields.separator.data;
    return (layout->rule == RS_BY_LINES ||
            set(options, layout->rule, layout->rule == RS_OPTION_paragraphs ? on : value, error)) &&
           (!layout->eol || is_table || set(options, RS_OPTION_eol, on, error)) &&
           (!layout->keeps_end || set(options, RS_OPTION_keep, RS_BYTES("end"), error)) &&
           (!layout->skip_empty || set(options, RS_OPTION_skip_empty, on, error)) &&
           (!layout->escape ||
            set(options, RS_OPTION_escape, (rs_bytes){&layout->escape, 1}, error)) &&
           (!is_table || set_fields(layout, options, error));
}

void rs_layout_describe(const rs_layout *layout, char *out, size_t capacity) {
    const rs_fields_layout *fields = &layout->fields;
    if (!fields->separator.data)
        snprintf(out, capacity, "%s", layout->records);
    else
        snprintf(out, capacity, "a table of %zu columns with %s header%s%s%s%s, in %s",
                 fields->width, fields->has_header ? "a" : "no",
                 fields->titles ? ", below a title" : "", fields->footers ? ", above a footer" : "",
                 fields->has_comments ? ", among comments" : "",
                 fields->has_bad_rows ? ", and some rows that do not fit" : "", layout->records);
}
