/* Each type's plainest spellings have a shortcut here, which reads whole words past a cell's end.
 * Any other goes to values.c, which has the last word on what fits. */
#include "table/convert.h"

#include "base/words.h"
#include "table/bitmap.h"
#include "table/floats.h"

#include <math.h>

/* No double rounds an integer of so many digits. */
#define DIGITS_OF_EXACT_DOUBLE 15
#define DIGITS_OF_BIGINT 19

/* ---- Numbers, whose digits the kernel reads ---- */

static void add_other(rs_numbers *numbers, size_t row) {
    numbers->others[numbers->other_count++] = (uint16_t)row;
}

RS_INLINE void put_integers(rs_numbers *numbers, size_t count, size_t width, uint8_t *values) {
    for (size_t i = 0; i < count; i++) {
        memcpy(values + i * width, &numbers->digits[i], width);
        if ((numbers->digits[i] + (1ULL << (8 * width - 1))) >> (8 * width))
            add_other(numbers, i);
    }
}

static __int128 power_of_ten(size_t exponent) {
    __int128 power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

static void put_decimals(rs_numbers *numbers, size_t count, const rs_type *type, uint8_t *values) {
    uint64_t tens[RS_LONGEST_PLAIN_FRACTION] = {1};
    for (size_t i = 1; i < RS_LENGTH(tens); i++)
        tens[i] = tens[i - 1] * 10;
    __int128 limit = power_of_ten(type->precision);
    for (size_t i = 0; i < count; i++) {
        uint64_t digits = numbers->digits[i];
        size_t places = (uint32_t)numbers->scales[i];
        size_t kept = RS_MIN(places, type->scale);
        __int128 value = (__int128)(digits / tens[places - kept]) * tens[type->scale - kept];
        if (digits % tens[places - kept] || value >= limit)
            add_other(numbers, i);
        value = numbers->scales[i] >> 63 ? -value : value;
        memcpy(values + i * sizeof value, &value, sizeof value);
    }
}

/* Takes off the list of others the doubles that have an exponent, and nothing odd about them. */
static void read_exponents(const rs_cell_list *cells, char mark, rs_numbers *numbers,
                           double *values) {
    size_t count = numbers->other_count;
    numbers->other_count = 0;
    for (const uint16_t *row = numbers->others; row < numbers->others + count; row++) {
        const uint8_t *text = cells->texts[*row];
        size_t size = cells->sizes[*row];
        const uint8_t *whole = text + (*text == '-');
        size_t tail = RS_MIN(size, 8);
        uint64_t last = rs_word_at(text + size - tail) << (64 - 8 * tail);
        if (!rs_word_holds(last | RS_EACH_BYTE(0x20), 'e') || !rs_is_digit(whole[0]) ||
            ((whole[0] == '0') & rs_is_digit(whole[1])) ||
            !rs_read_double((const char *)text, size, mark, &values[*row]) ||
            !isnormal(values[*row]))
            add_other(numbers, *row);
    }
}

static void read_numbers(const rs_conversion *conversion, const rs_cell_list *cells,
                         rs_numbers *numbers) {
    const rs_type *type = conversion->type;
    bool may_be_double = conversion->evidence && rs_evidence_allows_double(*conversion->evidence);
    rs_spelling spelling = {.takes_codes = !type->inferred,
                            .mark = rs_is_integer(type->kind) ? 0 : (uint8_t)type->mark};
    spelling.most_digits = spelling.mark && type->inferred ? RS_MOST_INFERRED_DIGITS
                           : may_be_double                 ? DIGITS_OF_EXACT_DOUBLE
                                                           : DIGITS_OF_BIGINT;
    conversion->tile->table->kernel->read_numbers(cells, spelling, numbers);
    size_t count = cells->count;
    uint8_t *values = conversion->values;
    if (type->kind == RS_TINYINT)
        put_integers(numbers, count, sizeof(int8_t), values);
    else if (type->kind == RS_SMALLINT)
        put_integers(numbers, count, sizeof(int16_t), values);
    else if (type->kind == RS_INT)
        put_integers(numbers, count, sizeof(int32_t), values);
    else if (type->kind == RS_DECIMAL)
        put_decimals(numbers, count, type, values);
    else if (type->kind == RS_BIGINT && !conversion->only_checks)
        memcpy(values, numbers->digits, count * sizeof(int64_t));
    else if (type->kind == RS_FLOAT && !conversion->only_checks)
        rs_round_floats(numbers->digits, numbers->scales, count, (float *)values);
    else if (!conversion->only_checks)
        rs_round_doubles(numbers->digits, numbers->scales, count, (double *)values);
    if (type->kind == RS_DOUBLE)
        read_exponents(cells, type->mark, numbers, (double *)values);
}

/* ---- The other types, a cell at a time ---- */

RS_INLINE bool read_boolean(rs_bytes cell, bool *value) {
    uint64_t lower = rs_word_at(cell.data) | RS_EACH_BYTE(0x20);
    *value = cell.size == 4;
    bool is_true = *value & ((uint32_t)lower == (uint32_t)rs_word_at("true...."));
    bool is_false = (cell.size == 5) & (lower << 24 == rs_word_at("false...") << 24);
    return is_true | is_false;
}

/* Where a word matches a pattern of zeros and marks, its digits. Byte i of `pairs` is the number
 * that digits i and i + 1 make. */
RS_INLINE bool read_pairs(const uint8_t *text, uint64_t pattern, uint64_t marks, uint64_t *pairs) {
    uint64_t digits = rs_word_at(text) ^ pattern;
    *pairs = digits * 10 + (digits >> 8);
    return !(RS_NON_DIGITS(digits) | (digits & marks));
}

RS_INLINE uint32_t byte_of(uint64_t word, unsigned place) {
    return word >> 8 * place & 0xFF;
}

/* For two digits, the mark, two, the mark and two. */
RS_INLINE bool read_three_pairs(const uint8_t *text, uint8_t mark, uint64_t *pairs) {
    uint64_t marks = 0x0000FF0000FF0000;
    return read_pairs(text, (RS_EACH_BYTE('0') & ~marks) | (RS_EACH_BYTE(mark) & marks), marks,
                      pairs);
}

RS_INLINE bool read_day(const uint8_t *text, rs_date_order order, int32_t *days) {
    uint64_t front;
    uint64_t back;
    bool matches;
    uint32_t year, month, day;
    if (order == RS_YEAR_FIRST) {
        matches = read_pairs(text, rs_word_at("0000-00-"), 0xFF0000FF00000000, &front);
        matches &= read_three_pairs(text + 2, '-', &back);
        year = byte_of(front, 0) * 100 + byte_of(front, 2);
        month = byte_of(front, 5);
        day = byte_of(back, 6);
    } else {
        uint8_t mark = order == RS_DAY_FIRST && text[2] == '.' ? '.' : '/';
        matches =
            read_three_pairs(text, mark, &front) && rs_is_digit(text[8]) && rs_is_digit(text[9]);
        year = (byte_of(front, 6) * 10 + text[8] - '0') * 10 + text[9] - '0';
        month = byte_of(front, order == RS_DAY_FIRST ? 3 : 0);
        day = byte_of(front, order == RS_DAY_FIRST ? 0 : 3);
    }
    *days = rs_days_of(year, month, day);
    return matches && rs_is_day(year, month, day);
}

/* For a mark and 1 to 6 digits. */
RS_INLINE bool read_microseconds(const uint8_t *text, size_t size, uint32_t *microseconds) {
    if (size - 2 > 5 || text[0] != '.')
        return false;
    uint64_t digits = (rs_word_at(text + 1) ^ RS_EACH_BYTE('0')) & ((1ULL << 8 * (size - 1)) - 1);
    uint64_t pairs = digits * 10 + (digits >> 8);
    *microseconds = (byte_of(pairs, 0) * 100 + byte_of(pairs, 2)) * 100 + byte_of(pairs, 4);
    return !RS_NON_DIGITS(digits);
}

/* Takes Z, +HH or +HH:MM off the end, and gives the seconds east of UTC. */
RS_INLINE bool take_zone(rs_bytes *cell, int64_t *zone) {
    const uint8_t *end = cell->data + cell->size;
    size_t size = end[-1] == 'Z' ? 1 : end[-3] == ':' ? 6 : 3;
    cell->size -= size;
    if (size == 1)
        return true;
    uint8_t sign = *(end - size);
    uint64_t pairs;
    uint8_t clock[] = "00:00:00";
    memcpy(clock, end - size + 1, 2);
    if (size == 6)
        memcpy(clock + 3, end - 2, 2);
    bool matches = read_three_pairs(clock, ':', &pairs);
    *zone = (int64_t)(byte_of(pairs, 0) * 60 + byte_of(pairs, 3)) * (sign == '-' ? -60 : 60);
    return matches && (sign == '+' || sign == '-') && byte_of(pairs, 0) < 24 &&
           byte_of(pairs, 3) < 60;
}

RS_INLINE bool read_timestamp(rs_bytes cell, rs_date_order order, bool has_zone, int64_t *value) {
    size_t usual = sizeof "2024-12-31 23:59:59" - 1;
    int32_t days;
    uint64_t clock;
    uint32_t microseconds = 0;
    int64_t zone = 0;
    if (cell.size < usual || (has_zone && !take_zone(&cell, &zone)) ||
        !read_day(cell.data, order, &days) || (cell.data[10] != ' ' && cell.data[10] != 'T') ||
        !read_three_pairs(cell.data + 11, ':', &clock) ||
        (cell.size != usual &&
         !read_microseconds(cell.data + usual, cell.size - usual, &microseconds)))
        return false;
    uint32_t hour = byte_of(clock, 0);
    uint32_t minute = byte_of(clock, 3);
    uint32_t second = byte_of(clock, 6);
    int64_t seconds =
        (int64_t)days * RS_SECONDS_IN_A_DAY + ((hour * 60 + minute) * 60 + second) - zone;
    *value = seconds * RS_MICROSECONDS + microseconds;
    return (hour < 24) & (minute < 60) & (second < 60) && (!has_zone || rs_is_in_years(seconds));
}

/* The kind is that of the shortcut, or RS_UNDECLARED for none. */
RS_INLINE void read_each(rs_kind kind, rs_date_order order, bool only_checks,
                         const rs_cell_list *cells, uint8_t *restrict values, rs_numbers *numbers) {
    size_t found = 0;
    for (size_t i = 0, count = cells->count; i < count; i++) {
        rs_bytes cell = {cells->texts[i], cells->sizes[i]};
        int64_t moment = 0;
        int32_t days = 0;
        bool truth = false;
        bool plain = kind == RS_BOOLEAN ? read_boolean(cell, &truth)
                     : kind == RS_DATE
                         ? cell.size == sizeof "2024-12-31" - 1 && read_day(cell.data, order, &days)
                         : kind && read_timestamp(cell, order, kind == RS_TIMESTAMPTZ, &moment);
        if (__builtin_expect(!plain, 0)) {
            numbers->others[found] = (uint16_t)i;
            found += cell.size != 0;
        } else if (kind == RS_BOOLEAN && !only_checks) {
            values[i] = truth;
        } else if (kind == RS_DATE && !only_checks) {
            ((int32_t *)values)[i] = days;
        } else if (!only_checks) {
            ((int64_t *)values)[i] = moment;
        }
    }
    numbers->other_count = found;
}

RS_INLINE void read_kind(rs_kind kind, const rs_conversion *conversion, const rs_cell_list *cells,
                         rs_numbers *numbers) {
    rs_date_order order = conversion->type->order;
    uint8_t *values =
        memset(conversion->values, 0, cells->count * rs_kind_width(conversion->type->kind));
    if (order != RS_YEAR_FIRST)
        read_each(kind, order, false, cells, values, numbers);
    else if (conversion->only_checks)
        read_each(kind, RS_YEAR_FIRST, true, cells, values, numbers);
    else
        read_each(kind, RS_YEAR_FIRST, false, cells, values, numbers);
}

/* Each is a function of its own, so that its loops keep their registers. */
#define READER(name, kind)                                                                         \
    static void name(const rs_conversion *conversion, const rs_cell_list *cells,                   \
                     rs_numbers *numbers) {                                                        \
        read_kind(kind, conversion, cells, numbers);                                               \
    }
READER(read_booleans, RS_BOOLEAN)
READER(read_dates, RS_DATE)
READER(read_timestamps, RS_TIMESTAMP)
READER(read_instants, RS_TIMESTAMPTZ)
READER(read_none, RS_UNDECLARED)

/* The cells that the shortcut left are converted afresh, so it does no harm to move those too. */
static void read_local_times(const rs_conversion *conversion, const rs_cell_list *cells,
                             rs_numbers *numbers) {
    read_timestamps(conversion, cells, numbers);
    int64_t *values = (int64_t *)conversion->values;
    for (size_t i = 0; !conversion->only_checks && i < cells->count; i++)
        values[i] -= cells->sizes[i] ? rs_zone_offset(conversion->type->zone, values[i]) : 0;
}

/* ---- A column ---- */

typedef void shortcut(const rs_conversion *conversion, const rs_cell_list *cells,
                      rs_numbers *numbers);

static shortcut *shortcut_for(const rs_type *type) {
    if (type->format || type->scale >= RS_LONGEST_PLAIN_FRACTION)
        return read_none;
    return type->kind == RS_BOOLEAN       ? read_booleans
           : type->kind == RS_DATE        ? read_dates
           : type->zone                   ? read_local_times
           : type->kind == RS_TIMESTAMP   ? read_timestamps
           : type->kind == RS_TIMESTAMPTZ ? read_instants
                                          : read_numbers;
}

/* Returns false if it has made the row bad. */
static bool convert_fully(const rs_conversion *conversion, size_t i, bool is_expected) {
    rs_cell cell = rs_tile_cell(conversion->tile, i, conversion->name);
    size_t width = rs_kind_width(conversion->type->kind);
    rs_tile_row *row = &conversion->tile->rows[i];
    rs_bytes text = {cell.text, cell.size};
    rs_typed value = {0};
    bool is_null = !cell.size || rs_strip_to_value(&text);
    bool fits = is_null || rs_parse_value(conversion->type, text, &value);
    bool adds_nothing = is_null || (fits && is_expected && conversion->type->kind != RS_BIGINT);
    if (!adds_nothing && conversion->evidence && !row->fault)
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

/* Lists a field's cells for a type that is not text. They are taken to have spaces around them if
 * the first or the last does. */
static void list_values(const rs_tile *tile, size_t name, rs_cell_list *cells) {
    rs_tile_list_cells(tile, name, true, cells);
    bool spaced = false;
    for (size_t i = 0; i < cells->count; i += RS_MAX(cells->count - 1, 1))
        spaced |= cells->sizes[i] &&
                  (cells->texts[i][0] == ' ' || cells->texts[i][cells->sizes[i] - 1] == ' ');
    for (size_t i = 0; spaced && i < cells->count; i++) {
        rs_bytes text = rs_without_spaces((rs_bytes){cells->texts[i], cells->sizes[i]});
        cells->texts[i] = text.data;
        cells->sizes[i] = (uint32_t)text.size;
    }
}

size_t rs_convert_cells(const rs_conversion *conversion) {
    const rs_tile *tile = conversion->tile;
    rs_cell_list cells;
    rs_numbers numbers;
    list_values(tile, conversion->name, &cells);
    bool is_expected =
        !conversion->evidence || rs_evidence_expects(*conversion->evidence, conversion->type);
    (is_expected ? shortcut_for(conversion->type) : read_none)(conversion, &cells, &numbers);
    if (!conversion->only_checks) {
        for (size_t i = 0, count = cells.count; i < count; i++)
            cells.nulls[i] = !cells.sizes[i];
        rs_set_nulls(conversion->validity, conversion->first_bit, cells.nulls, cells.count);
    }
    size_t first_bad = tile->count;
    for (const uint16_t *row = numbers.others; row < numbers.others + numbers.other_count; row++)
        if (!convert_fully(conversion, *row, is_expected))
            first_bad = RS_MIN(first_bad, *row);
    return first_bad;
}

void rs_watch_cells(const rs_tile *tile, size_t name, rs_evidence *evidence) {
    rs_cell_list cells;
    if (rs_evidence_is_final(*evidence))
        return;
    rs_tile_list_cells(tile, name, false, &cells);
    for (size_t i = 0; i < cells.count; i++) {
        rs_bytes text = {cells.texts[i], cells.sizes[i]};
        if (!text.size || tile->rows[i].fault || rs_strip_to_value(&text))
            continue;
        *evidence = rs_evidence_add(*evidence, text);
        if (rs_evidence_is_final(*evidence))
            return;
    }
}
