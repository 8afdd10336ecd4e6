/* Each type's plainest spelling has a shortcut here, which reads whole words past a cell's end. Any
 * other goes to values.c, which has the last word on what fits. */
#include "table/convert.h"

#include "table/floats.h"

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

/* Takes the first 1 to 8 of a word's digits. */
RS_INLINE uint64_t add_up(uint64_t digits, size_t size, uint64_t *faults) {
    digits <<= 8 * (8 - size);
    *faults |= non_digits(digits);
    uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    return fours * (10000ULL << 32 | 1) >> 32;
}

RS_INLINE uint64_t read_digits(const uint8_t *text, size_t size, uint64_t *faults) {
    return add_up(word_at(text) ^ EACH_BYTE('0'), size, faults);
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

/* For a whole part of under 8 digits, a mark and a fraction. An exponent is left to values.c. */
RS_INLINE bool read_double(rs_cell cell, const rs_type *type, double *value) {
    static const uint64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    size_t negative = cell.text[0] == '-';
    const uint8_t *text = cell.text + negative;
    size_t size = (size_t)cell.size - negative;
    uint64_t first = word_at(text) ^ EACH_BYTE('0');
    size_t whole = (size_t)__builtin_ctzll(non_digits(first) | 1ULL << 63) / 8;
    size_t leading_zero = text[0] == '0';
    if (whole >= size || text[whole] != (uint8_t)type->mark) {
        int64_t integer;
        bool plain = read_integer(cell, sizeof integer, &integer);
        *value = plain ? (double)integer : 0;
        return plain && !(negative & leading_zero);
    }
    if ((whole == 0) | (leading_zero & (whole > 1)) |
        (size - leading_zero > MOST_INFERRED_DIGITS + 1))
        return false;
    /* The whole part moves up over the mark, and leaves a zero before it. */
    uint64_t before_mark = (1ULL << 8 * whole) - 1;
    first = (first & before_mark) << 8 | (first & ~before_mark << 8);
    uint64_t faults = 0;
    uint64_t digits;
    if (size <= 8)
        digits = add_up(first, size, &faults);
    else if (size <= 16)
        digits =
            add_up(first, 8, &faults) * tens[size - 8] + read_digits(text + 8, size - 8, &faults);
    else
        digits = (add_up(first, 8, &faults) * tens[8] + read_digits(text + 8, 8, &faults)) *
                     tens[size - 16] +
                 read_digits(text + 16, size - 16, &faults);
    return !faults && rs_round_double(digits, (int)(size - whole - 1), negative, value);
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

/* Returns false if it has made the row bad. */
static bool convert_fully(const rs_conversion *conversion, size_t i, rs_cell cell, size_t width) {
    rs_tile_row *row = &conversion->tile->rows[i];
    rs_bytes text = {cell.text, cell.size};
    rs_typed value = {0};
    bool is_null = !cell.size || rs_strip_to_value(&text);
    bool fits = is_null || rs_parse_value(conversion->type, text, &value);
    if (!is_null && conversion->evidence && !row->fault)
        *conversion->evidence = rs_evidence_add(*conversion->evidence, text);
    if (is_null || !fits) {
        value.decimal = 0;
        rs_set_null(conversion->validity, conversion->first_bit + i);
    }
    memcpy(conversion->values + i * width, &value, width);
    /* Where the type is only a guess, the guess is at fault. */
    if (fits || row->fault || conversion->evidence)
        return true;
    row->fault = RS_UNFIT_VALUE;
    row->faulty_field = (uint32_t)conversion->name;
    conversion->tile->any_fault = true;
    return false;
}

/* Lists the rows that the shortcut does not take. */
RS_INLINE size_t convert_plain(rs_kind kind, size_t width, rs_cells_form form,
                               const rs_conversion *conversion, const rs_cells *shared_cells,
                               uint16_t *restrict others) {
    const rs_type type = *conversion->type;
    const rs_cells cells = *shared_cells;
    uint8_t *restrict values = conversion->values;
    size_t found = 0;
    for (size_t i = 0, count = conversion->tile->count; i < count; i++)
        if (__builtin_expect(
                !read_plain(kind, &type, rs_cell_at(&cells, form, i), width, values + i * width),
                0))
            others[found++] = (uint16_t)i;
    return found;
}

/* The kind is that of the shortcut, or RS_UNDECLARED for none. */
RS_INLINE size_t convert_as(rs_kind kind, size_t width, const rs_conversion *conversion) {
    const rs_tile *tile = conversion->tile;
    rs_cell space[RS_TILE_ROWS];
    uint16_t others[RS_TILE_ROWS];
    rs_cells cells = rs_tile_cells(tile, conversion->name, true, space);
    size_t count = cells.form == RS_AS_CELLS
                       ? convert_plain(kind, width, RS_AS_CELLS, conversion, &cells, others)
                   : cells.form == RS_AS_EDGES
                       ? convert_plain(kind, width, RS_AS_EDGES, conversion, &cells, others)
                       : convert_plain(kind, width, RS_AS_QUOTED_EDGES, conversion, &cells, others);
    size_t first_bad = tile->count;
    for (const uint16_t *row = others; row < others + count; row++) {
        rs_cell cell = rs_tile_cell(tile, *row, conversion->name);
        uint8_t *value = conversion->values + *row * width;
        if (!cell.size) {
            memset(value, 0, width);
            rs_set_null(conversion->validity, conversion->first_bit + *row);
        } else if (!read_plain(kind, conversion->type, cell, width, value) &&
                   !convert_fully(conversion, *row, cell, width)) {
            first_bad = RS_MIN(first_bad, *row);
        }
    }
    return first_bad;
}

/* Each is a function of its own, so that its loops keep their registers. */
#define CONVERTER(name, kind, width)                                                               \
    static size_t name(const rs_conversion *conversion) {                                          \
        return convert_as(kind, width, conversion);                                                \
    }
CONVERTER(convert_booleans, RS_BOOLEAN, sizeof(bool))
CONVERTER(convert_tinyints, RS_TINYINT, sizeof(int8_t))
CONVERTER(convert_smallints, RS_SMALLINT, sizeof(int16_t))
CONVERTER(convert_ints, RS_INT, sizeof(int32_t))
CONVERTER(convert_bigints, RS_BIGINT, sizeof(int64_t))
CONVERTER(convert_doubles, RS_DOUBLE, sizeof(double))
CONVERTER(convert_dates, RS_DATE, sizeof(int32_t))
CONVERTER(convert_timestamps, RS_TIMESTAMP, sizeof(int64_t))
CONVERTER(convert_others, RS_UNDECLARED, rs_kind_width(conversion->type->kind))

size_t rs_convert_cells(const rs_conversion *conversion) {
    static size_t (*const shortcuts[RS_BINARY])(const rs_conversion *) = {
        [RS_BOOLEAN] = convert_booleans,   [RS_TINYINT] = convert_tinyints,
        [RS_SMALLINT] = convert_smallints, [RS_INT] = convert_ints,
        [RS_BIGINT] = convert_bigints,     [RS_DOUBLE] = convert_doubles,
        [RS_DATE] = convert_dates,         [RS_TIMESTAMP] = convert_timestamps};
    const rs_type *type = conversion->type;
    bool has_shortcut = shortcuts[type->kind] && !type->format && type->order == RS_YEAR_FIRST &&
                        (!conversion->evidence || rs_evidence_expects(*conversion->evidence, type));
    return (has_shortcut ? shortcuts[type->kind] : convert_others)(conversion);
}

void rs_watch_cells(const rs_tile *tile, size_t name, rs_evidence *evidence) {
    for (size_t i = 0; i < tile->count && !rs_evidence_is_final(*evidence); i++) {
        rs_cell cell = rs_tile_cell(tile, i, name);
        rs_bytes text = {cell.text, cell.size};
        if (!tile->rows[i].fault && !rs_strip_to_value(&text))
            *evidence = rs_evidence_add(*evidence, text);
    }
}
