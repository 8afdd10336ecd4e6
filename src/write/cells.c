#include "write/cells.h"

/* ---- Types ---- */

static bool parse_integer(rs_cell_type *type, const char *format) {
    static const char letters[] = "cCsSiIlL";
    const char *letter = format[0] && !format[1] ? strchr(letters, format[0]) : NULL;
    if (letter)
        *type = (rs_cell_type){.layout = (letter - letters) % 2 ? RS_AS_UNSIGNED : RS_AS_SIGNED,
                               .width = (uint8_t)(1 << (letter - letters) / 2)};
    return letter;
}

static bool parse_decimal(rs_cell_type *type, const char *format) {
    char *rest = strncmp(format, "d:", 2) == 0 ? strchr(format, ',') : NULL;
    RS_TRY(rest);
    long scale = strtol(rest + 1, &rest, 10);
    *type = (rs_cell_type){.layout = RS_AS_DECIMAL, .width = 16, .scale = (uint8_t)scale};
    return scale >= 0 && scale <= RS_MOST_DECIMAL_DIGITS && (!*rest || strcmp(rest, ",128") == 0);
}

static bool parse_timestamp(rs_cell_type *type, const char *format) {
    static const char units[] = "smun";
    static const int64_t ticks[] = {1, 1000, 1000000, 1000000000};
    const char *unit = strncmp(format, "ts", 2) == 0 && format[2] ? strchr(units, format[2]) : NULL;
    RS_TRY(unit && format[3] == ':');
    *type = (rs_cell_type){.layout = RS_AS_TIMESTAMP,
                           .width = 8,
                           .has_zone = format[4],
                           .ticks_per_second = ticks[unit - units]};
    return true;
}

static bool parse_format(rs_cell_type *type, const char *format) {
    static const struct {
        const char *format;
        rs_layout layout;
        uint8_t width;
    } plain[] = {{"u", RS_AS_TEXT, 4}, {"z", RS_AS_TEXT, 4},    {"U", RS_AS_TEXT, 8},
                 {"Z", RS_AS_TEXT, 8}, {"vu", RS_AS_VIEW, 16},  {"vz", RS_AS_VIEW, 16},
                 {"n", RS_AS_NULL, 0}, {"b", RS_AS_BOOLEAN, 0}, {"f", RS_AS_REAL, 4},
                 {"g", RS_AS_REAL, 8}, {"tdD", RS_AS_DATE, 4},  {"tdm", RS_AS_DATE, 8}};
    for (size_t i = 0; i < RS_LENGTH(plain); i++) {
        if (strcmp(format, plain[i].format) != 0)
            continue;
        *type = (rs_cell_type){
            .layout = plain[i].layout, .width = plain[i].width, .is_binary = strpbrk(format, "zZ")};
        return true;
    }
    return parse_integer(type, format) || parse_decimal(type, format) ||
           parse_timestamp(type, format);
}

bool rs_cell_type_parse(rs_cell_type *type, const struct ArrowSchema *column, recsep_error *error) {
    const struct ArrowSchema *values = column->dictionary ? column->dictionary : column;
    rs_cell_type index = {0};
    if (values->dictionary || !parse_format(type, values->format) ||
        (column->dictionary && !parse_integer(&index, column->format)))
        return rs_fail_option(error,
                              "the column \"%.200s\" has the Arrow type \"%.40s\", which cannot be "
                              "written; cast it to text, a number, a date or a timestamp",
                              column->name ? column->name : "", values->format);
    type->index_width = index.width;
    return true;
}

rs_cell_type rs_cell_type_of(const rs_table *table, size_t column) {
    rs_type type = rs_column_type(table, &table->columns[column]);
    char space[RS_TYPE_NAME_SIZE];
    rs_cell_type made = {0};
    parse_format(&made, type.kind == RS_STRING   ? "u"
                        : type.kind == RS_BINARY ? "z"
                                                 : rs_type_arrow_format(&type, space));
    return made;
}

/* ---- For front ends ---- */

/* A number that orders a column's values, unless they are text. NaN comes last. */
RS_INLINE rs_int128 rank_at(const rs_cell_type *type, rs_place place) {
    const void *values = place.buffers[1];
    if (type->layout == RS_AS_BOOLEAN)
        return rs_bit_at(values, place.at);
    if (type->layout == RS_AS_DECIMAL)
        return RS_LOAD(rs_int128, values, place.at);
    if (type->layout != RS_AS_REAL)
        return rs_signed_at(values, place.at, type->width);
    double value = rs_real_at(values, place.at, type->width);
    int64_t bits = RS_LOAD(int64_t, &value, 0);
    return isnan(value) ? INT64_MAX : bits < 0 ? bits ^ INT64_MAX : bits;
}

void rs_get_cell(const rs_table *table, const recsep_batch *batch, size_t column, size_t row,
                 recsep_cell *cell) {
    rs_cell_type type = rs_cell_type_of(table, column);
    rs_place place = rs_place_in_batch(rs_columns_of(batch), column, row);
    *cell = (recsep_cell){.is_string = type.layout == RS_AS_TEXT};
    if (!rs_has_value(place))
        return;
    if (cell->is_string) {
        rs_cell_text text = rs_text_at(&type, place);
        cell->text = text.data;
        cell->size = text.size;
        return;
    }
    /* A reader gives only the years that can be written, so this cannot fail. */
    char *end = rs_put_value(cell->space, &type, place, true, '.');
    cell->is_string = *cell->space == '"';
    cell->text = cell->space + cell->is_string;
    cell->size = (size_t)(end - cell->is_string - cell->text);
    rs_uint128 rank = (rs_uint128)rank_at(&type, place) ^ (rs_uint128)1 << 127;
    for (size_t i = sizeof cell->rank; i--; rank >>= 8)
        cell->rank[i] = (uint8_t)rank;
}

static inline bool precedes(rs_cell_text a, rs_cell_text b) {
    if (a.size && b.size && *a.data != *b.data)
        return (uint8_t)*a.data < (uint8_t)*b.data;
    int order = memcmp(a.data, b.data, RS_MIN(a.size, b.size));
    return order ? order < 0 : a.size < b.size;
}

recsep_extremes rs_find_extremes(const rs_table *table, const recsep_batch *batch, size_t column) {
    const rs_cell_type type = rs_cell_type_of(table, column);
    const bool is_text = type.layout == RS_AS_TEXT;
    recsep_extremes found = {0};
    rs_cell_text first = {0};
    rs_cell_text last = {0};
    rs_int128 low = 0;
    rs_int128 high = 0;
    for (rs_place place = rs_place_in_batch(rs_columns_of(batch), column, 0);
         place.at < batch->count; place.at++) {
        if (!rs_has_value(place)) {
            found.nulls++;
            continue;
        }
        bool alone = found.nulls == place.at;
        rs_cell_text text = is_text ? rs_text_at(&type, place) : first;
        rs_int128 rank = is_text ? 0 : rank_at(&type, place);
        if (alone || (is_text ? precedes(text, first) : rank < low)) {
            found.least = place.at;
            first = text;
            low = rank;
        }
        if (alone || (is_text ? precedes(last, text) : rank > high)) {
            found.greatest = place.at;
            last = text;
            high = rank;
        }
    }
    return found;
}
