#include "write/dialect.h"

#include "base/utf8.h"
#include "select/select.h"
#include "table/settings.h"

/* All that values other than text are made of, but for a decimal comma. */
static const char value_bytes[] = "0123456789+-.:TZNaeflinrstu";

static bool holds_line_end(rs_bytes text) {
    return rs_holds(text, '\n') || rs_holds(text, '\r');
}

static bool has_backslash(const rs_dialect *dialect) {
    return rs_same_bytes(dialect->escape, RS_BYTES("\\"));
}

bool rs_dialect_finish(rs_dialect *self, recsep_error *error) {
    self->row_end = self->delimiter.data ? self->delimiter : RS_BYTES("\n");
    self->null_text = self->null.data                            ? self->null
                      : has_backslash(self) && !self->quote.data ? RS_BYTES("\\N")
                                                                 : RS_BYTES("");
    RS_TRY(rs_check_separator(self->separator, self->delimiter, error));
    if (!self->delimiter.data && holds_line_end(self->separator))
        return rs_fail_option(error, "where rows are lines, the separator must hold no line end");
    if (rs_holds_bytes(self->row_end, self->quote) || rs_holds_bytes(self->row_end, self->escape) ||
        rs_holds_bytes(self->separator, self->quote))
        return rs_fail_option(error,
                              "the separator and the delimiter must not hold the quote or escape");
    rs_bytes null = self->null_text;
    bool ends_in_escape = !self->quote.data && self->escape.data && null.size &&
                          null.data[null.size - 1] == self->escape.data[0];
    if (ends_in_escape || rs_holds_bytes(null, self->quote) || holds_line_end(null) ||
        (self->trim && rs_without_blanks(null).size != null.size))
        return rs_fail_option(error, "null would not read back, as it holds a quote, an escape, a "
                                     "line end or blanks that trim strips");
    const uint8_t special[RS_SPECIAL_BYTES] = {self->separator.data[0],
                                               self->row_end.data[0],
                                               '\n',
                                               '\r',
                                               self->quote.data ? self->quote.data[0] : '\n',
                                               self->escape.data ? self->escape.data[0] : '\n'};
    memcpy(self->special, special, sizeof special);
    self->checks_all =
        self->trim || self->width == 1 || rs_holds(self->separator, special[1]) ||
        rs_holds(null, special[0]) || rs_holds(null, special[1]) ||
        (self->null.size && strspn((const char *)null.data, value_bytes) == null.size);
    for (size_t i = 0; i < RS_SPECIAL_BYTES; i++)
        self->checks_all |= rs_holds(RS_BYTES(value_bytes), special[i]);
    self->checks_first = self->comment.data || !self->has_header;
    return true;
}

/* ---- Why a field is not safe as it is ---- */

static bool is_blank(rs_bytes text) {
    static const rs_settings with_no_separator;
    return rs_is_blank_record(&with_no_separator, text);
}

/* Whether a row that starts with these bytes could start with `start`. */
static bool may_start_with(rs_bytes text, rs_bytes start) {
    return start.size && memcmp(text.data, start.data, RS_MIN(text.size, start.size)) == 0;
}

static const char *hazard_in_text(const rs_dialect *self, const rs_open_row *row, size_t column,
                                  rs_bytes text) {
    bool may_start_file = !column && (row->is_header || !self->has_header);
    if (!text.size)
        return self->has_empty_text
                   ? NULL
                   : "it is empty text, which only quotes tell from a null; set quote";
    if (rs_same_bytes(text, self->null))
        return "it equals null; set quote, or another null";
    if (rs_holds_bytes(text, self->quote) || rs_holds_bytes(text, self->escape))
        return "it holds the escape; set quote";
    if ((self->quote.data || !self->delimiter.data) && holds_line_end(text))
        return "it holds a line end; set quote, escape or delimiter";
    if (self->trim && rs_without_blanks(text).size != text.size)
        return "trim would strip it; set quote";
    if (self->width == 1 && is_blank(text))
        return "its row would be blank; set quote";
    for (const char *usual = RS_QUOTED_SEPARATORS; self->width == 1 && *usual; usual++)
        if (self->may_be_guessed && self->quote.data && rs_holds(text, *usual))
            return "it would pass for several fields";
    if (may_start_file && ((self->width == 2 && rs_same_bytes(text, RS_BYTES("sep="))) ||
                           (text.size >= 3 && may_start_with(text, RS_BYTES(RS_UTF8_MARK)))))
        return "it would pass for a sep= line or a byte-order mark; set quote";
    return NULL;
}

/* The field lies from `start` to `stop`, and the mark that follows it up to `end`. */
static const char *hazard_in_place(const rs_dialect *self, const rs_open_row *row, size_t column,
                                   const char *start, const char *stop, const char *end) {
    bool last = column + 1 == self->width;
    rs_bytes placed = {(const uint8_t *)start, (size_t)(end - start)};
    if (!column && may_start_with(placed, self->comment))
        return "its row would pass for a comment; set quote";
    if (!column && self->eol && rs_is_line_end(*start))
        return "its line end would pass for part of the delimiter before it; set quote";
    if (memmem(start, (size_t)((last ? stop : end) - start), self->separator.data,
               self->separator.size) != (last ? NULL : stop))
        return "it holds the separator, or forms one with the next; set quote or escape, or "
               "another separator";
    const char *from = start - RS_MIN((size_t)(start - row->bare_from), self->row_end.size - 1);
    if (memmem(from, (size_t)(end - from), self->row_end.data, self->row_end.size) !=
        (last ? stop : NULL))
        return "it holds the delimiter, or forms one with its neighbours; set quote or escape, or "
               "another delimiter";
    return NULL;
}

/* ---- Making it safe ---- */

static char *put_quoted(char *out, const rs_dialect *self, rs_bytes text) {
    uint8_t quote = self->quote.data[0];
    uint8_t escape = self->escape.data ? self->escape.data[0] : quote;
    *out++ = (char)quote;
    for (size_t i = 0; i < text.size; i++) {
        out[0] = out[1] = (char)text.data[i];
        out += 1 + (text.data[i] == quote || text.data[i] == escape);
    }
    *out++ = (char)quote;
    return out;
}

/* Puts the escape before each byte of a mark, and before the first byte if that could matter. NULL
 * if that does not help. */
static char *put_escaped(char *out, const rs_dialect *self, size_t column, rs_bytes text) {
    static const char controls[] = "\n\r\t";
    const char *start = out;
    bool backslash = has_backslash(self);
    bool first_matters = rs_same_bytes(text, self->null) || (self->width == 1 && is_blank(text)) ||
                         (!column && (may_start_with(text, self->comment) ||
                                      may_start_with(text, RS_BYTES(RS_UTF8_MARK)) ||
                                      rs_same_bytes(text, RS_BYTES("sep="))));
    if (!text.size || (self->trim && rs_without_blanks(text).size != text.size))
        return NULL;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        bool must = (!i && first_matters) || byte == self->special[0] || byte == self->special[1];
        bool may = must || byte == self->escape.data[0] || rs_is_line_end(byte) ||
                   (!i && rs_holds(self->row_end, byte));
        if (may && backslash && rs_holds(RS_BYTES("nrtbfv0ZN"), byte)) {
            if (must || rs_holds(self->separator, self->special[1]))
                return NULL; /* after a backslash, it would mean something else */
            may = false;
        }
        const char *control = may && backslash && byte ? strchr(controls, byte) : NULL;
        *out = (char)self->escape.data[0];
        out[may] = (char)(control ? "nrt"[control - controls] : byte);
        out += 1 + may;
    }
    rs_bytes written = {(const uint8_t *)start, (size_t)(out - start)};
    rs_bytes next = column + 1 == self->width ? self->row_end : self->separator;
    bool hides_mark = out[-1] == '\r' && next.data[0] == '\n'; /* an escape hides a whole CRLF */
    return hides_mark || rs_same_bytes(written, self->null) ||
                   (!column && may_start_with(written, self->comment))
               ? NULL
               : out;
}

char *rs_put_field(char *out, const rs_dialect *self, rs_open_row *row, size_t column,
                   rs_bytes text, const char **cause) {
    rs_bytes mark = column + 1 == self->width ? self->row_end : self->separator;
    const char *hazard = text.data ? hazard_in_text(self, row, column, text) : NULL;
    if (!hazard) {
        rs_bytes bare = text.data ? text : self->null_text;
        char *stop = mempcpy(out, bare.data, bare.size);
        char *end = mempcpy(stop, mark.data, mark.size);
        row->checks_rest = self->row_end.size > 1;
        if (!(hazard = hazard_in_place(self, row, column, out, stop, end)))
            return end;
    }
    bool quote_starts_comment =
        !column && self->quote.data && may_start_with(self->quote, self->comment);
    char *stop = !text.data || quote_starts_comment ? NULL
                 : self->quote.data                 ? put_quoted(out, self, text)
                 : self->escape.data                ? put_escaped(out, self, column, text)
                                                    : NULL;
    if (!stop) {
        *cause = text.data ? hazard
                           : "it is a null, whose place would pass for a mark or a comment; set "
                             "another null, separator or delimiter";
        return NULL;
    }
    row->bare_from = stop;
    return mempcpy(stop, mark.data, mark.size);
}
