/* The library's writer, fed from Python. */
#include "reader.h"

#include <errno.h>

#define BATCH_RECORDS 8192
#define BATCH_BYTES ((size_t)1 << 20)

/* One call that writes. */
typedef struct writing {
    recsep_writer *writer;
    recsep_options *options;
    recsep_destination to;
    PyObject *write;     /* for a file object */
    PyObject *raised[3]; /* by a callback, as PyErr_Fetch gives it */
    recsep_error error;
} writing;

static void keep_raised(writing *self) {
    if (self->raised[0])
        PyErr_Clear();
    else
        PyErr_Fetch(&self->raised[0], &self->raised[1], &self->raised[2]);
}

static bool write_to_python(void *context, const void *data, size_t size) {
    writing *self = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(self->write, "y#", size ? data : "", (Py_ssize_t)size);
    if (!result)
        keep_raised(self);
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return result != NULL;
}

/* Returns false if it raised. */
static bool check(writing *self, recsep_status status) {
    if (!self->raised[0])
        return !status || raise_error(NULL, &self->error);
    PyErr_Restore(self->raised[0], self->raised[1], self->raised[2]);
    self->raised[0] = NULL;
    return false;
}

/* Runs a library call without the GIL, and sets `ok`. */
#define WRITE(ok, self, call)                                                                      \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        recsep_status status = (call);                                                             \
        PyEval_RestoreThread(thread);                                                              \
        (ok) = check(self, status);                                                                \
    } while (0)

/* ---- Records ---- */

typedef struct record_batch {
    char *data;
    size_t size, capacity, count;
    uint32_t starts[BATCH_RECORDS], ends[BATCH_RECORDS];
} record_batch;

static bool append_bytes(record_batch *batch, const void *data, size_t size) {
    if (size > INT32_MAX)
        return PyErr_Format(PyExc_ValueError, "a record holds at most %d bytes", INT32_MAX);
    if (batch->size + size >= batch->capacity) {
        char *grown = PyMem_Realloc(batch->data, BATCH_BYTES + batch->size + size);
        if (!grown)
            return PyErr_NoMemory();
        batch->data = grown;
        batch->capacity = BATCH_BYTES + batch->size + size;
    }
    memcpy(batch->data + batch->size, data, size);
    batch->starts[batch->count] = (uint32_t)batch->size;
    batch->size += size;
    batch->ends[batch->count++] = (uint32_t)batch->size;
    return true;
}

static bool append_record(record_batch *batch, PyObject *record) {
    if (PyUnicode_Check(record)) {
        Py_ssize_t size;
        const char *text = PyUnicode_AsUTF8AndSize(record, &size);
        return text && append_bytes(batch, text, (size_t)size);
    }
    if (!PyBytes_Check(record) && !PyByteArray_Check(record) && !PyMemoryView_Check(record))
        return PyErr_Format(PyExc_TypeError, "a record is a str or bytes, not %R", Py_TYPE(record));
    Py_buffer view;
    if (PyObject_GetBuffer(record, &view, PyBUF_SIMPLE) < 0)
        return false;
    bool ok = append_bytes(batch, view.buf, (size_t)view.len);
    PyBuffer_Release(&view);
    return ok;
}

/* Leaves the batch empty at the end. */
static bool fill_batch(record_batch *batch, PyObject *iterator) {
    batch->size = batch->count = 0;
    bool ok = PyErr_CheckSignals() == 0;
    for (PyObject *record; ok && batch->count < BATCH_RECORDS && batch->size < BATCH_BYTES &&
                           (record = PyIter_Next(iterator));) {
        ok = append_record(batch, record);
        Py_DECREF(record);
    }
    return !PyErr_Occurred();
}

static bool feed_records(writing *self, PyObject *iterator) {
    record_batch *batch = PyMem_Calloc(1, sizeof *batch);
    if (!batch)
        return PyErr_NoMemory();
    bool ok;
    WRITE(ok, self, recsep_write_begin(self->writer, self->options, &self->to, &self->error));
    while (ok && (ok = fill_batch(batch, iterator)) && batch->count) {
        const recsep_batch records = {.data = batch->data,
                                      .size = batch->size,
                                      .count = batch->count,
                                      .starts = batch->starts,
                                      .ends = batch->ends};
        WRITE(ok, self, recsep_write_batch(self->writer, &records, &self->error));
    }
    if (ok)
        WRITE(ok, self, recsep_write_end(self->writer, &self->error));
    PyMem_Free(batch->data);
    PyMem_Free(batch);
    return ok;
}

/* ---- An Arrow stream, with a look for Ctrl-C before each array ---- */

typedef struct watched_stream {
    struct ArrowArrayStream *inner;
    writing *owner;
} watched_stream;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowArrayStream *inner = ((watched_stream *)stream->private_data)->inner;
    return inner->get_schema(inner, out);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    const watched_stream *self = stream->private_data;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool interrupted = PyErr_CheckSignals() < 0;
    if (interrupted)
        keep_raised(self->owner);
    PyGILState_Release(gil);
    return interrupted ? EINTR : self->inner->get_next(self->inner, out);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const watched_stream *self = stream->private_data;
    return self->owner->raised[0] ? "interrupted" : self->inner->get_last_error(self->inner);
}

static void release(struct ArrowArrayStream *stream) {
    stream->release = NULL; /* the capsule owns the inner one */
}

static bool feed_stream(writing *self, PyObject *capsule) {
    watched_stream watched = {PyCapsule_GetPointer(capsule, "arrow_array_stream"), self};
    if (!watched.inner)
        return false;
    if (!watched.inner->release)
        return PyErr_Format(PyExc_ValueError, "this Arrow stream has been read already");
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release, &watched};
    bool ok;
    WRITE(ok, self,
          recsep_write_arrow(self->writer, self->options, &stream, &self->to, &self->error));
    return ok;
}

/* ---- The call ---- */

static bool set_writer_options(writing *self, PyObject *pairs) {
    for (Py_ssize_t i = 0; i < PyList_Size(pairs); i++) {
        const char *name, *value;
        Py_ssize_t size;
        if (!PyArg_ParseTuple(PyList_GetItem(pairs, i), "sy#", &name, &value, &size) ||
            !check(self, recsep_writer_set(self->writer, name, value, (size_t)size, &self->error)))
            return false;
    }
    return true;
}

static recsep_destination_kind kind_of_destination(const writing *self) {
    if (self->write != Py_None)
        return RECSEP_TO_CALLBACK;
    return recsep_writer_get(self->writer, "size") || recsep_writer_get(self->writer, "records")
               ? RECSEP_TO_DIRECTORY
               : RECSEP_TO_FILE;
}

static PyObject *list_warnings(recsep_writer *writer) {
    PyObject *list = PyList_New(0);
    for (const char *text; list && (text = recsep_writer_next_warning(writer));) {
        PyObject *item = PyUnicode_FromString(text);
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

/* The data is a stream's capsule, or an iterator of records. Returns the warnings. */
PyObject *write_data(PyObject *module, PyObject *arguments) {
    (void)module;
    writing self = {.to = {.write = write_to_python, .context = &self}};
    PyObject *data, *reading_pairs, *writing_pairs;
    if (!PyArg_ParseTuple(arguments, "yOOO!O!", &self.to.name, &self.write, &data, &PyList_Type,
                          &reading_pairs, &PyList_Type, &writing_pairs))
        return NULL;
    self.writer = recsep_writer_new();
    self.options = recsep_options_new();
    bool ok = ((self.writer && self.options) || PyErr_NoMemory()) &&
              set_options(self.options, reading_pairs) && set_writer_options(&self, writing_pairs);
    if (ok) {
        self.to.kind = kind_of_destination(&self);
        ok = PyIter_Check(data) ? feed_records(&self, data) : feed_stream(&self, data);
    }
    PyObject *warnings = ok ? list_warnings(self.writer) : NULL;
    PyThreadState *thread = PyEval_SaveThread(); /* a thread of the writer may be waiting for it */
    recsep_writer_free(self.writer);
    PyEval_RestoreThread(thread);
    recsep_options_free(self.options);
    for (size_t i = 0; self.raised[0] && i < 3; i++)
        Py_XDECREF(self.raised[i]);
    return warnings;
}
