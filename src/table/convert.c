/* Each type's plainest spelling has a shortcut here, which reads whole words past a cell's end. Any
 * other goes to values.c, which has the last word on what fits. */
#include "table/convert.h"

#include "table/floats.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

#define EACH_BYTE(byte) ((uint64_t)(byte) * 0x0101010101010101U)
/* No double rounds an integer of so many digits. */
#define MOST_PLAIN_DIGITS 15
#define MOST_INFERRED_DIGITS 17

RS_INLINE uint64_t word_at(const void *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

/* Not 0 if any byte is above 9. */
RS_INLINE uint64_t non_digits(uint64_t values) {
    return (values | (values + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
}

/* Takes 1 to 8 bytes. */
RS_INLINE uint64_t read_digits(const uint8_t *text, size_t size, uint64_t *faults) {
    uint64_t digits = (word_at(text) ^ EACH_BYTE('0')) << 8 * (8 - size);
    *faults |= non_digits(digits);
    uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    return fours * (10000ULL << 32 | 1) >> 32;
}

RS_INLINE bool read_integer(rs_cell cell, size_t width, int64_t *value) {
    uint64_t negative = cell.text[0] == '-';
    const uint8_t *text = cell.text + negative;
    size_t size = (size_t)cell.size - negative;
    uint64_t faults = (text[0] == '0') & (size > 1);
    uint64_t magnitude;
    if (size - 1 < 8)
        magnitude = read_digits(text, size, &faults);
    else if (size - 1 < MOST_PLAIN_DIGITS)
        magnitude = read_digits(text, size - 8, &faults) * 100000000 +
                    read_digits(text + size - 8, 8, &faults);
    else
        return false;
    *value = (int64_t)((magnitude ^ -negative) + negative);
    return !faults && (width == sizeof *value || magnitude < 1ULL << (8 * width - 1));
}

RS_INLINE bool read_double(rs_cell cell, const rs_type *type, double *value) {
    size_t negative = cell.text[0] == '-';
    const uint8_t *text = cell.text + negative;
    size_t size = cell.size - negative;
    bool leading_zero = text[0] == '0';
    if (!cell.size || !rs_is_digit(text[0]) ||
        (leading_zero & (size > 1) & (text[1] != type->mark)) ||
        !rs_read_double((const char *)cell.text, cell.size, type->mark, value))
        return false;
    /* One byte of a long one is its mark, or else it is too large. */
    bool would_come_back = size - leading_zero <= MOST_INFERRED_DIGITS + 1 && fabs(*value) < 1e15;
    return (would_come_back || (!type->inferred && isfinite(*value))) && (*value != 0 || size <= 4);
}

RS_INLINE bool read_boolean(rs_cell cell, bool *value) {
    uint64_t lower = word_at(cell.text) | EACH_BYTE(0x20);
    *value = cell.size == 4;
    bool is_true = *value & ((uint32_t)lower == (uint32_t)word_at("true...."));
    bool is_false = (cell.size == 5) & (lower << 24 == word_at("false...") << 24);
    return is_true | is_false;
}

/* Where a word matches a pattern of zeros and marks, its digits. Byte i of `pairs` is the number
 * that digits i and i + 1 make. */
RS_INLINE bool read_pairs(const uint8_t *text, const char *pattern, uint64_t marks,
                          uint64_t *pairs) {
    uint64_t digits = word_at(text) ^ word_at(pattern);
    *pairs = digits * 10 + (digits >> 8);
    return !(non_digits(digits) | (digits & marks));
}

RS_INLINE uint32_t byte_of(uint64_t word, unsigned place) {
    return word >> 8 * place & 0xFF;
}

RS_INLINE bool read_day(const uint8_t *text, int32_t *days) {
    uint64_t front;
    uint64_t back;
    bool matches = read_pairs(text, "0000-00-", 0xFF0000FF00000000, &front);
    matches &= read_pairs(text + 2, "00-00-00", 0x0000FF0000FF0000, &back);
    uint32_t year = byte_of(front, 0) * 100 + byte_of(front, 2);
    *days = rs_days_of(year, byte_of(front, 5), byte_of(back, 6));
    return matches && rs_is_day(year, byte_of(front, 5), byte_of(back, 6));
}

RS_INLINE bool read_timestamp(rs_cell cell, int64_t *value) {
    int32_t days;
    uint64_t clock;
    if (cell.size != sizeof "2024-12-31 23:59:59" - 1 || !read_day(cell.text, &days) ||
        (cell.text[10] != ' ' && cell.text[10] != 'T') ||
        !read_pairs(cell.text + 11, "00:00:00", 0x0000FF0000FF0000, &clock))
        return false;
    uint32_t hour = byte_of(clock, 0);
    uint32_t minute = byte_of(clock, 3);
    uint32_t second = byte_of(clock, 6);
    *value = ((int64_t)days * RS_SECONDS_IN_A_DAY + ((hour * 60 + minute) * 60 + second)) *
             RS_MICROSECONDS;
    return (hour < 24) & (minute < 60) & (second < 60);
}

RS_INLINE bool read_plain(rs_kind kind, const rs_type *type, rs_cell cell, size_t width,
                          uint8_t *out) {
    switch (kind) {
    case RS_BOOLEAN:
        return read_boolean(cell, (bool *)out);
    case RS_DOUBLE:
        return read_double(cell, type, (double *)out);
    case RS_DATE:
        return cell.size == sizeof "2024-12-31" - 1 && read_day(cell.text, (int32_t *)out);
    case RS_TIMESTAMP:
        return read_timestamp(cell, (int64_t *)out);
    default: {
        int64_t value = 0;
        bool plain = kind != RS_UNDECLARED && read_integer(cell, width, &value);
        memcpy(out, &value, kind == RS_UNDECLARED ? 0 : width);
        return plain;
    }
    }
}

static __attribute__((noinline)) bool convert_fully(const rs_conversion *conversion, size_t i,
                                                    size_t width) {
    rs_bytes text = {conversion->cells[i].text, conversion->cells[i].size};
    rs_typed value = {0};
    bool is_null = rs_strip_to_value(&text);
    bool fits = is_null || rs_parse_value(conversion->type, text, &value);
    if (!is_null && conversion->evidence && !conversion->rows[i].fault)
        *conversion->evidence = rs_evidence_add(*conversion->evidence, text);
    if (is_null || !fits) {
        value.decimal = 0;
        rs_set_null(conversion->validity, conversion->first_bit + i);
    }
    memcpy(conversion->values + i * width, &value, width);
    return fits;
}

/* The kind is that of the shortcut, or RS_UNDECLARED for none. */
RS_INLINE size_t convert_as(rs_kind kind, size_t width, const rs_conversion *conversion, size_t i) {
    const rs_type type = *conversion->type;
    const rs_cell *cells = conversion->cells;
    uint8_t *values = conversion->values;
    for (size_t count = conversion->count; i < count; i++) {
        if (read_plain(kind, &type, cells[i], width, values + i * width))
            continue;
        if (!cells[i].size) {
            memset(values + i * width, 0, width);
            rs_set_null(conversion->validity, conversion->first_bit + i);
        } else if (!convert_fully(conversion, i, width)) {
            break;
        }
    }
    return i;
}

size_t rs_convert_cells(const rs_conversion *conversion, size_t from) {
    const rs_type *type = conversion->type;
    bool has_shortcut = !type->format && type->order == RS_YEAR_FIRST &&
                        (!conversion->evidence || rs_evidence_expects(*conversion->evidence, type));
    switch (has_shortcut ? type->kind : RS_UNDECLARED) {
    case RS_BOOLEAN:
        return convert_as(RS_BOOLEAN, sizeof(bool), conversion, from);
    case RS_TINYINT:
        return convert_as(RS_TINYINT, sizeof(int8_t), conversion, from);
    case RS_SMALLINT:
        return convert_as(RS_SMALLINT, sizeof(int16_t), conversion, from);
    case RS_INT:
        return convert_as(RS_INT, sizeof(int32_t), conversion, from);
    case RS_BIGINT:
        return convert_as(RS_BIGINT, sizeof(int64_t), conversion, from);
    case RS_DOUBLE:
        return convert_as(RS_DOUBLE, sizeof(double), conversion, from);
    case RS_DATE:
        return convert_as(RS_DATE, sizeof(int32_t), conversion, from);
    case RS_TIMESTAMP:
        return convert_as(RS_TIMESTAMP, sizeof(int64_t), conversion, from);
    default:
        return convert_as(RS_UNDECLARED, rs_kind_width(type->kind), conversion, from);
    }
}

void rs_watch_cells(rs_evidence *evidence, const rs_cell *cells, const rs_tile_row *rows,
                    size_t count) {
    for (size_t i = 0; i < count && !rs_evidence_is_final(*evidence); i++) {
        rs_bytes text = {cells[i].text, cells[i].size};
        if (!rows[i].fault && !rs_strip_to_value(&text))
            *evidence = rs_evidence_add(*evidence, text);
    }
}
