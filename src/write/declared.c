#include "write/declared.h"

#include "base/utf8.h"
#include "table/values.h"
#include "write/shortest.h"

#define REMEDY "; declare another type, or change the value"

bool rs_always_reads_back(const rs_cell_type *column, const rs_type *declared) {
    rs_kind kind = declared->kind;
    if (kind == RS_UNDECLARED || rs_is_text(kind))
        return kind != RS_STRING || !column->is_binary;
    switch (column->layout) {
    case RS_AS_BOOLEAN:
        return kind == RS_BOOLEAN;
    case RS_AS_SIGNED:
        return rs_is_integer(kind) && column->width <= rs_kind_width(kind);
    case RS_AS_REAL:
        return kind == RS_DOUBLE || (kind == RS_FLOAT && column->width == sizeof(float));
    case RS_AS_DATE:
        return kind == RS_DATE;
    case RS_AS_TIMESTAMP:
        return kind == (column->has_zone ? RS_TIMESTAMPTZ : RS_TIMESTAMP) &&
               column->ticks_per_second <= RS_MICROSECONDS;
    default:
        return false;
    }
}

/* Whether the two have the same digits, but for zeros at their ends. */
static bool has_digits(rs_bytes text, rs_shortest number) {
    char digits[RS_VALUE_ROOM];
    const char *end = rs_put_unsigned(digits, number.digits);
    const char *next = digits;
    for (size_t at = 0; at < text.size && rs_lower(text.data[at]) != 'e'; at++) {
        if (next < end && text.data[at] == (uint8_t)*next)
            next++;
        else if (rs_is_digit(text.data[at]))
            RS_TRY(text.data[at] == '0' && (next == digits || next == end));
    }
    return next == end;
}

/* 0.1 is no float, but the nearest one prints as 0.1, so that does not count as rounding. */
static bool is_rounded(const rs_type *declared, rs_bytes text, rs_typed read) {
    bool is_float = declared->kind == RS_FLOAT;
    double real = is_float ? read.single : read.real;
    if (real == 0 || !isfinite(real) || has_digits(text, rs_shortest_double(real)) ||
        (is_float && has_digits(text, rs_shortest_float(read.single))))
        return false;
    rs_type whole = {RS_DECIMAL, .mark = declared->mark, .precision = RS_MOST_DECIMAL_DIGITS};
    return !rs_parse_value(&whole, text, &read) || read.decimal != (rs_int128)real;
}

const char *rs_why_type_would_change(const rs_kernel *kernel, const rs_type *declared,
                                     rs_bytes text) {
    bool ascii = true;
    if (declared->kind == RS_STRING)
        return rs_utf8_valid(kernel, text.data, text.size, &ascii) == text.size
                   ? NULL
                   : "it is not valid UTF-8; declare the column as binary";
    if (rs_strip_to_value(&text))
        return "its declared type would take it for a null" REMEDY;
    /* Unlike a declared time, an inferred one drops no digit. */
    rs_type strict = *declared;
    strict.inferred = rs_is_moment(strict.kind);
    rs_typed read;
    if (!rs_parse_value(&strict, text, &read))
        return "its declared type cannot hold it" REMEDY;
    return (strict.kind == RS_FLOAT || strict.kind == RS_DOUBLE) && is_rounded(declared, text, read)
               ? "its declared type would round it" REMEDY
               : NULL;
}
