/* Batches as Python objects. */
#include "reader.h"

/* Below this mean length, slicing one string of the whole batch beats decoding each record. */
#define SHORT_RECORD 256

void drop_batch(Reader *self) {
    recsep_release(self->batch);
    self->batch = NULL;
    self->position = self->batch_count = 0;
    Py_CLEAR(self->batch_text);
    Py_CLEAR(self->path);
}

/* False at the end, or with an exception. */
static bool next_batch(Reader *self) {
    if (self->exported)
        PyErr_SetString(PyExc_ValueError, "this reader has been read as Arrow; open a new one");
    if (self->exported || !enter(self))
        return false;
    drop_batch(self);
    recsep_error error;
    recsep_batch *batch = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_status status = recsep_next(self->reader, &batch, &error);
    PyEval_RestoreThread(thread);
    self->batch = batch;
    size_t span = batch ? batch->ends[batch->count - 1] - batch->starts[0] : 0;
    if (batch && batch->is_ascii && span < batch->count * SHORT_RECORD &&
        !(self->batch_text =
              PyUnicode_DecodeASCII(batch->data + batch->starts[0], (Py_ssize_t)span, NULL)))
        PyErr_Clear();
    self->batch_count = batch && !self->closing ? batch->count : 0;
    if (!leave(self, status, &error))
        return false;
    if (self->closing)
        return enter(self); /* which raises */
    if (!batch)
        call_on_tick(self, true);
    return batch != NULL;
}

static inline PyObject *value_at(const Reader *self, size_t i) {
    const recsep_batch *batch = self->batch;
    Py_ssize_t start = batch->starts[i];
    Py_ssize_t end = batch->ends[i];
    if (self->batch_text)
        return PyUnicode_Substring(self->batch_text, start - batch->starts[0],
                                   end - batch->starts[0]);
    return self->binary ? PyBytes_FromStringAndSize(batch->data + start, end - start)
                        : PyUnicode_DecodeUTF8(batch->data + start, end - start, NULL);
}

static PyObject *column_at(Reader *self, column which, size_t i) {
    if (which == VALUE)
        return value_at(self, i);
    if (which != PATH)
        return PyLong_FromUnsignedLongLong(which == OFFSET ? self->batch->offsets[i]
                                                           : self->batch->numbers[i]);
    if (!self->path)
        self->path = PyUnicode_DecodeFSDefault(self->batch->path);
    return Py_XNewRef(self->path);
}

PyObject *next_record(PyObject *object) {
    Reader *self = (Reader *)object;
    if (self->position >= self->batch_count && !next_batch(self))
        return NULL;
    size_t i = self->position++;
    if (!self->as_tuples)
        return value_at(self, i);
    /* The tuple comes last: making it may start the collector, and so let other threads at the
     * batch. */
    PyObject *items[COLUMNS] = {0};
    size_t made = 0;
    while (made < self->column_count && (items[made] = column_at(self, self->columns[made], i)))
        made++;
    PyObject *row = made == self->column_count ? PyTuple_New((Py_ssize_t)made) : NULL;
    for (size_t c = 0; c < made; c++) {
        if (row)
            PyTuple_SetItem(row, (Py_ssize_t)c, items[c]);
        else
            Py_DECREF(items[c]);
    }
    return row;
}

/* The rest of this batch or the next, up to a limit; empty at the end. */
PyObject *next_list(PyObject *object, PyObject *limit) {
    Reader *self = (Reader *)object;
    size_t left = PyLong_AsSize_t(limit);
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New(0);
    for (bool first = true; list && left && (first || self->position < self->batch_count);
         first = false, left--) {
        PyObject *record = next_record(object);
        if (record ? PyList_Append(list, record) < 0 : PyErr_Occurred() != NULL)
            Py_CLEAR(list);
        Py_XDECREF(record);
    }
    return list;
}
