/* Batches as Python objects. */
#include "reader.h"

/* Below this mean length, slicing one string of the whole batch beats decoding each record. */
#define SHORT_RECORD 256
#define SAMPLE 1024

void drop_batch(Reader *self) {
    recsep_release(self->batch);
    self->batch = NULL;
    self->position = self->batch_count = 0;
    Py_CLEAR(self->batch_text);
    Py_CLEAR(self->path);
}

static Py_ssize_t count_characters(const char *data, size_t size) {
    const uint64_t ones = 0x0101010101010101;
    size_t characters = size;
    for (uint64_t word; size >= sizeof word; data += sizeof word, size -= sizeof word) {
        memcpy(&word, data, sizeof word);
        characters -= (word >> 7 & ~word >> 6 & ones) * ones >> 56;
    }
    while (size--)
        characters -= (*data++ & 0xC0) == 0x80;
    return (Py_ssize_t)characters;
}

/* Python decodes a short string that is not ASCII in three allocations, but slices one in one. Text
 * that is mostly ASCII gains nothing, as its few wide characters would widen all of it. */
static void decode_whole(Reader *self) {
    const recsep_batch *batch = self->batch;
    const char *data = batch->data + batch->starts[0];
    size_t span = batch->ends[batch->count - 1] - batch->starts[0];
    size_t sample = span < SAMPLE ? span : SAMPLE;
    if (span >= batch->count * SHORT_RECORD ||
        (!batch->is_ascii && (size_t)count_characters(data, sample) > sample * 97 / 100))
        return;
    self->sliced_bytes = batch->starts[0];
    self->sliced_characters = 0;
    /* What lies between records need not be valid. */
    if (!(self->batch_text = PyUnicode_DecodeUTF8(data, (Py_ssize_t)span, NULL)))
        PyErr_Clear();
}

/* Records are sliced in order. */
static inline Py_ssize_t character_at(Reader *self, size_t byte) {
    const recsep_batch *batch = self->batch;
    if (batch->is_ascii)
        return (Py_ssize_t)(byte - batch->starts[0]);
    self->sliced_characters +=
        count_characters(batch->data + self->sliced_bytes, byte - self->sliced_bytes);
    self->sliced_bytes = byte;
    return self->sliced_characters;
}

/* False at the end, or with an exception. */
static bool next_batch(Reader *self) {
    if (!enter_to_iterate(self))
        return false;
    drop_batch(self);
    recsep_error error;
    recsep_batch *batch = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_status status = recsep_next(self->reader, &batch, &error);
    PyEval_RestoreThread(thread);
    self->batch = batch;
    if (batch && !self->binary)
        decode_whole(self);
    self->batch_count = batch && !self->closing ? batch->count : 0;
    if (!leave(self, status, &error))
        return false;
    if (self->closing)
        return enter(self); /* which raises */
    if (!batch)
        call_on_tick(self, true);
    return batch != NULL;
}

static inline PyObject *value_at(Reader *self, size_t i) {
    const recsep_batch *batch = self->batch;
    Py_ssize_t start = batch->starts[i];
    Py_ssize_t end = batch->ends[i];
    if (self->batch_text) {
        start = character_at(self, (size_t)start);
        return PyUnicode_Substring(self->batch_text, start, character_at(self, (size_t)end));
    }
    return self->binary ? PyBytes_FromStringAndSize(batch->data + start, end - start)
                        : PyUnicode_DecodeUTF8(batch->data + start, end - start, NULL);
}

static PyObject *column_at(Reader *self, recsep_column which, size_t i) {
    if (which == RECSEP_COLUMN_VALUE)
        return value_at(self, i);
    if (which != RECSEP_COLUMN_PATH)
        return PyLong_FromUnsignedLongLong(recsep_column_numbers(self->batch, which)[i]);
    if (!self->path)
        self->path = PyUnicode_FromString(self->batch->path_text);
    return Py_XNewRef(self->path);
}

PyObject *next_record(PyObject *object) {
    Reader *self = (Reader *)object;
    if (self->is_table)
        return next_row(self);
    if (self->position >= self->batch_count && !next_batch(self))
        return NULL;
    size_t i = self->position++;
    if (!self->as_tuples)
        return value_at(self, i);
    /* The tuple comes last: making it may start the collector, and so let other threads at the
     * batch. */
    PyObject *items[RECSEP_COLUMN_COUNT] = {0};
    size_t made = 0;
    while (made < self->columns.count &&
           (items[made] = column_at(self, self->columns.list[made], i)))
        made++;
    PyObject *row = made == self->columns.count ? PyTuple_New((Py_ssize_t)made) : NULL;
    for (size_t c = 0; c < made; c++) {
        if (row)
            PyTuple_SetItem(row, (Py_ssize_t)c, items[c]);
        else
            Py_DECREF(items[c]);
    }
    return row;
}

static bool is_within_batch(const Reader *self) {
    return self->position < self->batch_count || self->rows.position < self->rows.length;
}

/* The rest of this batch or the next, up to a limit; empty at the end. */
PyObject *next_list(PyObject *object, PyObject *limit) {
    Reader *self = (Reader *)object;
    size_t left = PyLong_AsSize_t(limit);
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New(0);
    for (bool first = true; list && left && (first || is_within_batch(self));
         first = false, left--) {
        PyObject *record = next_record(object);
        if (record ? PyList_Append(list, record) < 0 : PyErr_Occurred() != NULL)
            Py_CLEAR(list);
        Py_XDECREF(record);
    }
    return list;
}
