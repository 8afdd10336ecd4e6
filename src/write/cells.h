/* Takes single values from columns in Arrow's layouts, a reader's or a caller's. */
#ifndef RS_CELLS_H
#define RS_CELLS_H

#include "engine/job.h"
#include "write/value_text.h"

#include <math.h>

typedef enum rs_layout {
    RS_AS_NULL,
    RS_AS_BOOLEAN,
    RS_AS_SIGNED,
    RS_AS_UNSIGNED,
    RS_AS_REAL,
    RS_AS_DECIMAL,
    RS_AS_DATE,
    RS_AS_TIMESTAMP,
    RS_AS_TEXT, /* with offsets */
    RS_AS_VIEW
} rs_layout;

typedef struct rs_cell_type {
    rs_layout layout;
    uint8_t width; /* of a value, or of an offset */
    uint8_t scale;
    uint8_t index_width; /* 0 unless the values are in a dictionary */
    bool is_binary, has_zone;
    int64_t ticks_per_second;
} rs_cell_type;

/* Fails, and names the column, for a type that cannot be written. */
bool rs_cell_type_parse(rs_cell_type *type, const struct ArrowSchema *column, recsep_error *error);

/* That of a reader's column, whose text is laid out as RECSEP_ARROW_STRING. */
rs_cell_type rs_cell_type_of(const rs_table *table, size_t column);

/* One value's place. */
typedef struct rs_place {
    const void *const *buffers;
    size_t buffer_count;
    size_t at, end; /* counted from the buffers' start; `end` is past the column's last value */
} rs_place;

static inline const rs_arrow_batch *rs_columns_of(const recsep_batch *batch) {
    return rs_rows_columns(&((const rs_job *)batch)->rows);
}

static inline rs_place rs_place_in_batch(const rs_arrow_batch *batch, size_t column, size_t row) {
    return (rs_place){batch->columns[column].buffers, 3, row, batch->rows};
}

static inline rs_place rs_place_in_array(const struct ArrowArray *array, size_t row) {
    return (rs_place){array->buffers, (size_t)array->n_buffers, (size_t)array->offset + row,
                      (size_t)(array->offset + array->length)};
}

static inline bool rs_bit_at(const void *bits, size_t at) {
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

static inline bool rs_has_value(rs_place place) {
    return !place.buffers[0] || rs_bit_at(place.buffers[0], place.at);
}

/* Arrow only recommends that buffers be aligned. */
#define RS_LOAD(type, values, at)                                                                  \
    (*(type *)memcpy(&(type){0}, (const char *)(values) + (at) * sizeof(type), sizeof(type)))

RS_INLINE int64_t rs_signed_at(const void *values, size_t at, unsigned width) {
    return width == 8   ? RS_LOAD(int64_t, values, at)
           : width == 4 ? RS_LOAD(int32_t, values, at)
           : width == 2 ? RS_LOAD(int16_t, values, at)
                        : RS_LOAD(int8_t, values, at);
}

RS_INLINE uint64_t rs_unsigned_at(const void *values, size_t at, unsigned width) {
    return (uint64_t)rs_signed_at(values, at, width) & ~0ULL >> (64 - 8 * width);
}

RS_INLINE double rs_real_at(const void *values, size_t at, unsigned width) {
    return width == 8 ? RS_LOAD(double, values, at) : RS_LOAD(float, values, at);
}

/* Text, after which the bytes up to `readable_end` may be read too. */
typedef struct rs_cell_text {
    const char *data;
    size_t size;
    const char *readable_end;
} rs_cell_text;

RS_INLINE rs_cell_text rs_text_at(const rs_cell_type *type, rs_place place) {
    const char *values = place.buffers[1];
    if (type->layout == RS_AS_TEXT) {
        const char *text = place.buffers[2] ? place.buffers[2] : "";
        int64_t start = rs_signed_at(values, place.at, type->width);
        return (rs_cell_text){text + start,
                              (size_t)(rs_signed_at(values, place.at + 1, type->width) - start),
                              text + rs_signed_at(values, place.end, type->width)};
    }
    const char *view = values + 16 * place.at;
    size_t size = RS_LOAD(uint32_t, view, 0);
    if (size <= 12)
        return (rs_cell_text){view + 4, size, values + 16 * place.end};
    size_t index = RS_LOAD(uint32_t, view, 2);
    const char *text = place.buffers[2 + index];
    return (rs_cell_text){text + RS_LOAD(uint32_t, view, 3), size,
                          text + RS_LOAD(int64_t, place.buffers[place.buffer_count - 1], index)};
}

/* Writes a value that is not text, in RS_VALUE_ROOM bytes, or gives NULL for a date that is out of
 * range. With `json`, times and numbers that are not finite are in quotes. */
RS_INLINE char *rs_put_value(char *out, const rs_cell_type *type, rs_place place, bool json,
                             char mark) {
    const void *values = place.buffers[1];
    switch (type->layout) {
    case RS_AS_BOOLEAN: {
        bool value = rs_bit_at(values, place.at);
        return (char *)memcpy(out, &"false\0\0\0true\0\0\0"[value ? 8 : 0], 8) + 5 - value;
    }
    case RS_AS_SIGNED:
        return rs_put_signed(out, rs_signed_at(values, place.at, type->width));
    case RS_AS_UNSIGNED:
        return rs_put_unsigned(out, rs_unsigned_at(values, place.at, type->width));
    case RS_AS_REAL: {
        double value = rs_real_at(values, place.at, type->width);
        if (isfinite(value))
            return rs_put_real(out, value, type->width == 4, mark);
        if (json)
            return stpcpy(out, isnan(value) ? "\"NaN\""
                               : value < 0  ? "\"-Infinity\""
                                            : "\"Infinity\"");
        return stpcpy(out, isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
    }
    case RS_AS_DECIMAL:
        return rs_put_decimal(out, RS_LOAD(rs_int128, values, place.at), type->scale, mark);
    default: {
        int64_t value = rs_signed_at(values, place.at, type->width);
        *out = '"';
        out = type->layout == RS_AS_TIMESTAMP
                  ? rs_put_timestamp(out + json, value, type->ticks_per_second)
                  : rs_put_date(out + json,
                                type->width == 4 ? value : rs_divide_down(value, 86400000));
        if (!out)
            return NULL;
        *out = 'Z';
        out += type->has_zone;
        *out = '"';
        return out + json;
    }
    }
}

/* These are recsep_get_cell and recsep_find_extremes. */
void rs_get_cell(const rs_table *table, const recsep_batch *batch, size_t column, size_t row,
                 recsep_cell *cell);
recsep_extremes rs_find_extremes(const rs_table *table, const recsep_batch *batch, size_t column);

#endif
