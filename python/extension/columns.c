/* Columns that Python has laid out, as an Arrow stream of one array. It is only for the writer,
 * which keeps nothing past the stream's end, so the schema and the array borrow from the stream. */
#include "reader.h"

typedef struct held_column {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[3];
} held_column;

typedef struct held_columns {
    PyObject *owner; /* of every name and buffer */
    int64_t rows, count;
    bool given;
    const void *no_validity;
    struct ArrowSchema **schemas;
    struct ArrowArray **arrays;
    held_column columns[];
} held_columns;

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    held_columns *self = stream->private_data;
    *out = (struct ArrowSchema){.format = "+s",
                                .name = "",
                                .n_children = self->count,
                                .children = self->schemas,
                                .release = release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    held_columns *self = stream->private_data;
    *out = (struct ArrowArray){.length = self->rows,
                               .n_buffers = 1,
                               .n_children = self->count,
                               .buffers = &self->no_validity,
                               .children = self->arrays,
                               .release = self->given ? NULL : release_array};
    self->given = true;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

/* Only its capsule calls this, with the GIL. */
static void release(struct ArrowArrayStream *stream) {
    held_columns *self = stream->private_data;
    stream->release = NULL;
    Py_DECREF(self->owner);
    PyMem_Free(self->schemas);
    PyMem_Free(self->arrays);
    PyMem_Free(self);
}

static bool hold_column(held_columns *self, Py_ssize_t index) {
    held_column *one = &self->columns[index];
    const char *buffers[3] = {0};
    Py_ssize_t size;
    one->schema = (struct ArrowSchema){.flags = ARROW_FLAG_NULLABLE, .release = release_schema};
    if (!PyArg_ParseTuple(PyTuple_GetItem(self->owner, index), "ssy#y#|y#", &one->schema.name,
                          &one->schema.format, &buffers[0], &size, &buffers[1], &size, &buffers[2],
                          &size))
        return false;
    memcpy(one->buffers, buffers, sizeof buffers);
    one->array = (struct ArrowArray){.length = self->rows,
                                     .null_count = -1,
                                     .n_buffers = buffers[2] ? 3 : 2,
                                     .buffers = one->buffers,
                                     .release = release_array};
    self->schemas[index] = &one->schema;
    self->arrays[index] = &one->array;
    return true;
}

/* Takes the number of rows, and a tuple of (name, format, each of the buffers as bytes). */
PyObject *columns_stream(PyObject *module, PyObject *arguments) {
    (void)module;
    long long rows;
    PyObject *columns;
    if (!PyArg_ParseTuple(arguments, "LO!", &rows, &PyTuple_Type, &columns))
        return NULL;
    Py_ssize_t count = PyTuple_Size(columns);
    held_columns *self = PyMem_Calloc(1, sizeof *self + (size_t)count * sizeof(held_column));
    if (!self)
        return PyErr_NoMemory();
    *self = (held_columns){.owner = Py_NewRef(columns),
                           .rows = rows,
                           .count = count,
                           .schemas = PyMem_Calloc((size_t)count, sizeof(void *)),
                           .arrays = PyMem_Calloc((size_t)count, sizeof(void *))};
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release, self};
    bool ok = self->schemas && self->arrays;
    if (!ok)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = hold_column(self, i);
    if (!ok)
        release(&stream);
    return ok ? stream_capsule(&stream) : NULL;
}
