/* What a reader of a table adds, and a whole table, which Python holds in a capsule. */
#include "reader.h"

#define TABLE_CAPSULE "recsep_table"

/* Leaves the next array, if there is one, in the reader's cursor. Returns false if it raised. */
static bool fetch_array(Reader *self, recsep_arrow_type type, bool for_rows) {
    if (!enter_to_iterate(self))
        return false;
    row_cursor *rows = &self->rows;
    drop_array(rows);
    recsep_error error;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_status status =
        rows->stream.release ? RECSEP_OK
                             : recsep_export_arrow(self->reader, NULL, type, &rows->stream, &error);
    if (!status && rows->stream.get_next(&rows->stream, &rows->array)) {
        error = *recsep_arrow_error(&rows->stream);
        status = error.status;
    }
    PyEval_RestoreThread(thread);
    bool at_end = !rows->array.release;
    if (!at_end && for_rows && !start_array(rows)) {
        keep_exception(self);
        self->closing = true; /* going on would pass over these rows */
        status = error.status = RECSEP_STOPPED;
    }
    if (!leave(self, status, &error))
        return false;
    if (self->closing)
        return enter(self); /* which raises */
    return !at_end || call_on_tick(self, true);
}

PyObject *next_row(Reader *self) {
    while (self->rows.position >= self->rows.length || self->busy)
        if (!fetch_array(self, RECSEP_ARROW_STRING, true) || !self->rows.array.release)
            return NULL;
    self->busy = true;
    PyObject *row = take_row(&self->rows);
    self->busy = false;
    if (self->closing)
        finish_closing(self);
    return row;
}

/* The next array as the two capsules of __arrow_c_array__, or None. Its strings are views. */
PyObject *reader_next_array(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    if (!fetch_array(self, RECSEP_ARROW_STRING_VIEW, false))
        return NULL;
    return self->rows.array.release ? array_capsules(&self->rows.stream, &self->rows.array)
                                    : Py_NewRef(Py_None);
}

PyObject *reader_is_table(PyObject *self, PyObject *unused) {
    (void)unused;
    return PyBool_FromLong(((Reader *)self)->is_table);
}

/* Each as (name, type, declaration). */
PyObject *reader_fields(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_error error;
    const recsep_field *fields;
    size_t count;
    if (!enter(self))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_status status = recsep_get_schema(self->reader, &fields, &count, &error);
    PyEval_RestoreThread(thread);
    PyObject *list = status ? NULL : PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++)
        set_item(&list, i,
                 Py_BuildValue("sss", fields[i].name, fields[i].type, fields[i].declaration));
    return leave_with(self, list, status, &error);
}

PyObject *reader_describe(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_error error;
    const void *data;
    size_t size;
    if (!enter(self))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_status status = recsep_describe_table(self->reader, &data, &size, &error);
    PyEval_RestoreThread(thread);
    return leave_with(self, status ? NULL : PyBytes_FromStringAndSize(data, (Py_ssize_t)size),
                      status, &error);
}

PyObject *reader_use_description(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    const char *data;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#", &data, &size))
        return NULL;
    CALL(self, recsep_use_description(self->reader, data, (size_t)size, &error));
    Py_RETURN_NONE;
}

/* ---- A whole table ---- */

static void free_table(PyObject *capsule) {
    recsep_table_free(PyCapsule_GetPointer(capsule, TABLE_CAPSULE));
}

/* The table, and how many rows it has. */
PyObject *reader_read_table(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_error error;
    if (!enter(self))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_table *table = recsep_read_table(self->reader, RECSEP_ARROW_STRING, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule = table ? PyCapsule_New(table, TABLE_CAPSULE, free_table) : NULL;
    if (!capsule)
        recsep_table_free(table);
    PyObject *result =
        capsule ? Py_BuildValue("NK", capsule, (unsigned long long)recsep_table_rows(table)) : NULL;
    return leave_with(self, result, table ? RECSEP_OK : error.status, &error);
}

static bool export_table(PyObject *capsule, struct ArrowArrayStream *stream) {
    recsep_table *table = PyCapsule_GetPointer(capsule, TABLE_CAPSULE);
    recsep_error error;
    return table && (!recsep_table_export(table, stream, &error) || raise_error(NULL, &error));
}

PyObject *table_stream(PyObject *module, PyObject *capsule) {
    (void)module;
    struct ArrowArrayStream stream;
    return export_table(capsule, &stream) ? stream_capsule(&stream) : NULL;
}

typedef struct TableRows {
    PyObject ob_base;
    row_cursor rows;
    bool busy;
} TableRows;

static PyObject *table_rows_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O", &capsule))
        return NULL;
    PyObject *self = PyType_GenericNew(type, arguments, keywords);
    if (self && !export_table(capsule, &((TableRows *)self)->rows.stream))
        Py_CLEAR(self);
    return self;
}

static PyObject *next_of_table(row_cursor *rows) {
    while (rows->position >= rows->length) {
        /* An array that could not be started is tried again. */
        if (rows->length || !rows->array.release) {
            drop_array(rows);
            if (rows->stream.get_next(&rows->stream, &rows->array))
                return PyErr_NoMemory();
        }
        if (!rows->array.release || !start_array(rows))
            return NULL;
        if (!rows->length)
            drop_array(rows);
    }
    return take_row(rows);
}

static PyObject *table_rows_next(PyObject *object) {
    TableRows *self = (TableRows *)object;
    if (self->busy)
        return PyErr_Format(PyExc_RuntimeError, "this iterator is in use by another thread");
    self->busy = true;
    PyObject *row = next_of_table(&self->rows);
    self->busy = false;
    return row;
}

static void table_rows_dealloc(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    close_cursor(&((TableRows *)object)->rows);
    PyObject_Free(object);
    Py_DECREF(type);
}

static PyType_Slot table_rows_slots[] = {{Py_tp_new, table_rows_new},
                                         {Py_tp_dealloc, table_rows_dealloc},
                                         {Py_tp_iter, PyObject_SelfIter},
                                         {Py_tp_iternext, table_rows_next},
                                         {0}};

PyType_Spec table_rows_spec = {"recsep._native.TableRows", sizeof(TableRows), 0, Py_TPFLAGS_DEFAULT,
                               table_rows_slots};
