#include "rows.h"

#include <stdlib.h>
#include <string.h>

#define MICROSECONDS_PER_DAY 86400000000
#define DAYS_FROM_MARCH_0000_TO_1970 719468

/* Short strings often repeat, and finding one again is quicker than making and freeing it. */
#define RECENT_BITS 12
#define KEY_SIZE 16
/* A miss costs as much as several hits gain. A column that has lost the most stops looking until
 * its next array. */
#define MISS_COST 8
#define MOST_LOSS 1024

typedef struct recent_string {
    uint64_t key[2]; /* the bytes, and then 0xFF, which UTF-8 never holds */
    PyObject *string;
} recent_string;

typedef struct row_column row_column;
typedef PyObject *value_fn(row_column *column, int64_t i);

struct row_column {
    value_fn *make;
    PyObject *type, *zone; /* for the values that a call makes */
    int scale;
    recent_string *recent; /* which all columns share */

    /* Of the current array. */
    const uint8_t *validity;
    const void *values;
    const char *text;
    int64_t offset, text_size, loss;
    bool is_joined;  /* if it can be, in `ascii` */
    PyObject *ascii; /* all its text as one string, which is quicker to slice than to decode */
};

static bool bit_at(const uint8_t *bits, int64_t i) {
    return bits[i >> 3] >> (i & 7) & 1;
}

static PyObject *make_boolean(row_column *column, int64_t i) {
    return PyBool_FromLong(bit_at(column->values, i));
}

#define MAKE_NUMBER(name, type, convert)                                                           \
    static PyObject *name(row_column *column, int64_t i) {                                         \
        return convert(((const type *)column->values)[i]);                                         \
    }

MAKE_NUMBER(make_tinyint, int8_t, PyLong_FromLong)
MAKE_NUMBER(make_smallint, int16_t, PyLong_FromLong)
MAKE_NUMBER(make_int, int32_t, PyLong_FromLong)
MAKE_NUMBER(make_bigint, int64_t, PyLong_FromLongLong)
MAKE_NUMBER(make_float, float, PyFloat_FromDouble)
MAKE_NUMBER(make_double, double, PyFloat_FromDouble)

static inline PyObject *new_string(row_column *column, int64_t i) {
    const int32_t *edges = (const int32_t *)column->values + i;
    return column->ascii ? PyUnicode_Substring(column->ascii, edges[0], edges[1])
                         : PyUnicode_DecodeUTF8(column->text + edges[0], edges[1] - edges[0], NULL);
}

static inline PyObject *make_string(row_column *column, int64_t i) {
    static const uint64_t padding[4] = {0, 0, UINT64_MAX, UINT64_MAX};
    const int32_t *edges = (const int32_t *)column->values + i;
    int32_t size = edges[1] - edges[0];
    column->loss += MISS_COST;
    if (size > KEY_SIZE || edges[0] > column->text_size - KEY_SIZE)
        return new_string(column, i);
    uint64_t key[2];
    uint64_t past_end[2];
    memcpy(key, column->text + edges[0], KEY_SIZE);
    memcpy(past_end, (const char *)padding + KEY_SIZE - size, KEY_SIZE);
    key[0] |= past_end[0];
    key[1] |= past_end[1];
    uint64_t hash = key[0] * 0x9E3779B97F4A7C15 + key[1] * 0xC2B2AE3D27D4EB4F;
    recent_string *slot = &column->recent[hash >> (64 - RECENT_BITS)];
    if (slot->key[0] == key[0] && slot->key[1] == key[1] && slot->string) {
        column->loss -= MISS_COST + 1;
    } else {
        Py_XDECREF(slot->string);
        *slot = (recent_string){{key[0], key[1]}, new_string(column, i)};
    }
    return Py_XNewRef(slot->string);
}

static PyObject *make_binary(row_column *column, int64_t i) {
    const int32_t *edges = (const int32_t *)column->values + i;
    return PyBytes_FromStringAndSize(column->text + edges[0], edges[1] - edges[0]);
}

/* From text, as that alone is exact whatever the precision of the thread's context. */
static PyObject *make_decimal(row_column *column, int64_t i) {
    __extension__ __int128 number;
    memcpy(&number, (const char *)column->values + i * (int64_t)sizeof number, sizeof number);
    char text[48];
    char *end = text + sizeof text;
    char *at = end - 4;
    memcpy(at,
           (char[]){'E', '-', (char)('0' + column->scale / 10), (char)('0' + column->scale % 10)},
           4);
    bool negative = number < 0;
    do
        *--at = (char)('0' + abs((int)(number % 10)));
    while (number /= 10);
    if (negative)
        *--at = '-';
    return PyObject_CallFunction(column->type, "s#", at, (Py_ssize_t)(end - at));
}

typedef struct calendar_day {
    int year, month, day;
} calendar_day;

/* Years are counted from March, so that a leap day comes last, and in cycles of 400. */
static calendar_day day_of(int64_t days_from_1970) {
    int days = (int)days_from_1970 + DAYS_FROM_MARCH_0000_TO_1970;
    int centuries = (4 * days + 3) / 146097;
    days -= centuries * 146097 / 4;
    int years = (4 * days + 3) / 1461;
    days -= years * 1461 / 4;
    int months = (5 * days + 2) / 153;
    return (calendar_day){100 * centuries + years + (months >= 10), (months + 2) % 12 + 1,
                          days - (153 * months + 2) / 5 + 1};
}

static PyObject *make_date(row_column *column, int64_t i) {
    calendar_day date = day_of(((const int32_t *)column->values)[i]);
    return PyObject_CallFunction(column->type, "iii", date.year, date.month, date.day);
}

static PyObject *make_timestamp(row_column *column, int64_t i) {
    int64_t moment = ((const int64_t *)column->values)[i];
    int64_t days = moment / MICROSECONDS_PER_DAY - (moment % MICROSECONDS_PER_DAY < 0);
    int64_t time = moment - days * MICROSECONDS_PER_DAY;
    int seconds = (int)(time / 1000000);
    calendar_day date = day_of(days);
    return PyObject_CallFunction(column->type, "iiiiiiiO", date.year, date.month, date.day,
                                 seconds / 3600, seconds / 60 % 60, seconds % 60,
                                 (int)(time % 1000000), column->zone ? column->zone : Py_None);
}

/* A format is matched by its start. */
static const struct {
    const char *format;
    value_fn *make;
    const char *module, *type, *zone;
} makers[] = {{"u", .make = make_string},
              {"z", .make = make_binary},
              {"b", .make = make_boolean},
              {"c", .make = make_tinyint},
              {"s", .make = make_smallint},
              {"i", .make = make_int},
              {"l", .make = make_bigint},
              {"f", .make = make_float},
              {"g", .make = make_double},
              {"d:", make_decimal, "decimal", "Decimal", NULL},
              {"tdD", make_date, "datetime", "date", NULL},
              {"tsu:UTC", make_timestamp, "datetime", "datetime", "UTC"},
              {"tsu:", make_timestamp, "datetime", "datetime", NULL}};

static bool choose_maker(row_column *column, const char *format) {
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (strncmp(format, makers[i].format, strlen(makers[i].format)) != 0)
            continue;
        column->make = makers[i].make;
        if (column->make == make_decimal)
            column->scale = (int)strtol(strchr(format, ',') + 1, NULL, 10);
        if (!makers[i].module)
            return true;
        PyObject *module = PyImport_ImportModule(makers[i].module);
        bool ok =
            module && (column->type = PyObject_GetAttrString(module, makers[i].type)) &&
            (!makers[i].zone || (column->zone = PyObject_GetAttrString(module, makers[i].zone)));
        Py_XDECREF(module);
        return ok;
    }
    return PyErr_Format(PyExc_SystemError, "no Python type for the Arrow format %s", format);
}

static void drop_columns(row_cursor *self) {
    for (Py_ssize_t i = 0; i < self->width; i++) {
        Py_XDECREF(self->columns[i].type);
        Py_XDECREF(self->columns[i].zone);
    }
    for (size_t i = 0; self->recent && i < 1 << RECENT_BITS; i++)
        Py_XDECREF(self->recent[i].string);
    PyMem_Free(self->recent);
    PyMem_Free(self->columns);
    self->recent = NULL;
    self->columns = NULL;
    self->width = 0;
}

static bool choose_makers(row_cursor *self) {
    struct ArrowSchema schema;
    if (self->stream.get_schema(&self->stream, &schema))
        return PyErr_NoMemory();
    self->columns = PyMem_Calloc((size_t)schema.n_children, sizeof *self->columns);
    self->recent = PyMem_Calloc(1 << RECENT_BITS, sizeof *self->recent);
    bool ok = self->columns && self->recent;
    if (!ok)
        PyErr_NoMemory();
    self->width = ok ? schema.n_children : 0;
    for (Py_ssize_t i = 0; ok && i < self->width; i++)
        ok = choose_maker(&self->columns[i], schema.children[i]->format);
    schema.release(&schema);
    if (!ok)
        drop_columns(self);
    return ok;
}

bool start_array(row_cursor *self) {
    if (!self->columns && !choose_makers(self))
        return false;
    for (Py_ssize_t i = 0; i < self->width; i++) {
        row_column *column = &self->columns[i];
        const struct ArrowArray *array = self->array.children[i];
        column->validity = array->null_count ? array->buffers[0] : NULL;
        column->values = array->buffers[1];
        column->text = array->n_buffers > 2 ? array->buffers[2] : NULL;
        column->offset = array->offset;
        if (column->make != make_string)
            continue;
        column->recent = self->recent;
        column->loss = 0;
        column->is_joined = false;
        column->text_size = ((const int32_t *)column->values)[array->offset + array->length];
    }
    self->length = self->array.length;
    return true;
}

static void drop_made_rows(row_cursor *self) {
    while (self->made_count)
        Py_DECREF(self->made[--self->made_count]);
}

static inline bool fill_column(row_cursor *self, Py_ssize_t place, value_fn *make) {
    row_column *column = &self->columns[place];
    int64_t i = column->offset + self->position;
    for (int row = self->made_count; row--; i++) {
        PyObject *value =
            column->validity && !bit_at(column->validity, i) ? Py_NewRef(Py_None) : make(column, i);
        if (!value || PyTuple_SetItem(self->made[row], place, value) < 0)
            return false;
    }
    return true;
}

static bool join_text(row_column *column) {
    uint8_t all_bits = 0;
    for (int64_t at = 0; at < column->text_size; at++)
        all_bits |= (uint8_t)column->text[at];
    column->is_joined = true;
    return all_bits & 0x80 ||
           (column->ascii = PyUnicode_DecodeASCII(column->text, column->text_size, NULL));
}

/* A column at a time, so that its branches are foreseen and its loads overlap. */
static bool make_rows(row_cursor *self) {
    int64_t left = self->length - self->position;
    for (; self->made_count < ROWS_AT_A_TIME && self->made_count < left; self->made_count++)
        if (!(self->made[self->made_count] = PyTuple_New(self->width)))
            return false;
    for (Py_ssize_t place = 0; place < self->width; place++) {
        row_column *column = &self->columns[place];
        if (column->loss > MOST_LOSS && !column->is_joined && !join_text(column))
            return false;
        bool ok = column->make != make_string ? fill_column(self, place, column->make)
                  : column->loss > MOST_LOSS  ? fill_column(self, place, new_string)
                                              : fill_column(self, place, make_string);
        if (!ok)
            return false;
    }
    return true;
}

PyObject *take_row(row_cursor *self) {
    if (!self->made_count && !make_rows(self)) {
        drop_made_rows(self);
        return NULL;
    }
    self->position++;
    return self->made[--self->made_count];
}

void drop_array(row_cursor *self) {
    if (self->array.release)
        self->array.release(&self->array);
    drop_made_rows(self);
    self->position = self->length = 0;
    for (Py_ssize_t i = 0; i < self->width; i++)
        Py_CLEAR(self->columns[i].ascii);
}

void close_cursor(row_cursor *self) {
    drop_array(self);
    drop_columns(self);
    if (self->stream.release)
        self->stream.release(&self->stream);
}
