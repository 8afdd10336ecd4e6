/* recsep._native: the library's reader, as a base for recsep.Reader. */
#include "reader.h"

static PyObject *data_error, *text_error;

void keep_exception(Reader *self) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    if (self->raised)
        Py_XDECREF(value);
    else
        self->raised = value;
    Py_XDECREF(type);
    Py_XDECREF(traceback);
}

static void set_attribute(PyObject *exception, const char *name, PyObject *value) {
    if (value)
        PyObject_SetAttrString(exception, name, value);
    Py_XDECREF(value);
}

PyObject *raise_error(Reader *self, const recsep_error *error) {
    PyObject *const classes[] = {[RECSEP_UNKNOWN_OPTION] = PyExc_TypeError,
                                 [RECSEP_BAD_OPTION] = PyExc_ValueError,
                                 [RECSEP_BAD_DATA] = data_error,
                                 [RECSEP_BAD_TEXT] = text_error,
                                 [RECSEP_NO_MEMORY] = PyExc_MemoryError,
                                 [RECSEP_STOPPED] = data_error};
    PyObject *exception;
    PyObject *raised = self && error->status == RECSEP_STOPPED ? self->raised : NULL;
    if (raised && PyErr_GivenExceptionMatches(raised, PyExc_StopIteration)) {
        /* Raised as it is, it would pass for the end of the records. */
        exception = PyObject_CallFunction(PyExc_RuntimeError, "s", "a source raised StopIteration");
        if (exception)
            PyException_SetCause(exception, Py_NewRef(raised));
    } else if (raised) {
        exception = Py_NewRef(raised);
    } else if (error->status == RECSEP_SYSTEM_ERROR) {
        exception = PyObject_CallFunction(PyExc_OSError, "is", error->system_error, error->message);
    } else {
        exception = PyObject_CallFunction(classes[error->status], "s", error->message);
        const char *path =
            self && self->reader ? recsep_file_name(self->reader, error->file) : NULL;
        if (exception && path)
            set_attribute(exception, "path", PyUnicode_DecodeFSDefault(path));
        if (exception && error->offset != RECSEP_UNKNOWN)
            set_attribute(exception, "offset", PyLong_FromUnsignedLongLong(error->offset));
    }
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

static bool pass_on_warnings(Reader *self) {
    for (const char *text; self->reader && (text = recsep_next_warning(self->reader));) {
        PyObject *result = PyObject_CallMethod((PyObject *)self, "_warn", "s", text);
        if (!result)
            return false;
        Py_DECREF(result);
    }
    return true;
}

void finish_closing(Reader *self) {
    if (!self->closing || self->busy || self->streams || !self->reader)
        return;
    recsep_reader *reader = self->reader;
    drop_batch(self);
    self->final_progress = recsep_get_progress(reader);
    self->final_bad_rows = recsep_bad_rows(reader);
    self->reader = NULL;
    close_cursor(&self->rows);
    recsep_close(reader); /* its threads never need the GIL */
    for (loan *one; (one = self->loans); PyMem_Free(one)) {
        self->loans = one->next;
        if (one->read)
            Py_DECREF(one->read);
        else
            PyBuffer_Release(&one->buffer);
    }
}

bool enter(Reader *self) {
    if (self->busy)
        PyErr_SetString(PyExc_RuntimeError, "this reader is in use by another thread");
    else if (!self->reader || self->closing)
        PyErr_SetString(PyExc_ValueError, "this reader is closed");
    else
        return self->busy = true;
    return false;
}

bool leave(Reader *self, recsep_status status, const recsep_error *error) {
    bool ok = pass_on_warnings(self);
    if (status) {
        PyErr_Clear();
        ok = raise_error(self, error);
    }
    self->busy = false;
    finish_closing(self);
    return ok;
}

PyObject *leave_with(Reader *self, PyObject *result, recsep_status status,
                     const recsep_error *error) {
    if (!result && !status) {
        self->busy = false;
        finish_closing(self);
    } else if (!leave(self, status, error)) {
        Py_CLEAR(result);
    }
    return result;
}

bool enter_to_iterate(Reader *self) {
    if (self->exported)
        PyErr_SetString(PyExc_ValueError, "this reader has been read as Arrow; open a new one");
    return !self->exported && enter(self);
}

bool call_on_tick(Reader *self, bool finished) {
    PyObject *result =
        self->on_tick
            ? PyObject_CallFunctionObjArgs(self->on_tick, finished ? Py_True : Py_False, NULL)
            : Py_NewRef(Py_None);
    Py_XDECREF(result);
    return result != NULL;
}

static bool tick(void *context) {
    Reader *self = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool ok = PyErr_CheckSignals() == 0 && call_on_tick(self, false) &&
              (!self->follows || pass_on_warnings(self));
    if (!ok)
        keep_exception(self);
    bool goes_on = ok && !self->closing;
    PyGILState_Release(gil);
    return goes_on;
}

bool set_options(recsep_options *options, PyObject *pairs) {
    for (Py_ssize_t i = 0; i < PyList_Size(pairs); i++) {
        const char *name, *value;
        Py_ssize_t size;
        recsep_error error;
        if (!PyArg_ParseTuple(PyList_GetItem(pairs, i), "sy#", &name, &value, &size))
            return false;
        if (recsep_add_option(options, name, value, (size_t)size, &error))
            return raise_error(NULL, &error);
    }
    return true;
}

static bool open_table(Reader *self, recsep_options *options, const char *columns) {
    recsep_error error;
    if (self->binary)
        return PyErr_Format(PyExc_ValueError, "binary does not go with a table; give columns the "
                                              "type binary, in types or schema");
    if ((columns && recsep_add_option(options, "columns", columns, strlen(columns), &error)) ||
        !(self->reader = recsep_open(options, NULL, &error)))
        return raise_error(self, &error);
    return true;
}

static bool open_records(Reader *self, const recsep_options *options, const char *columns) {
    recsep_error error;
    if (recsep_parse_columns(columns ? columns : "value", &self->columns, &error))
        return raise_error(self, &error);
    unsigned request = self->columns.request;
    for (size_t i = 0; i < self->columns.count; i++)
        request |= self->columns.list[i] == RECSEP_COLUMN_VALUE && !self->binary ? RECSEP_TEXT : 0U;
    self->as_tuples = columns != NULL;
    if (!(self->reader = recsep_open(options, NULL, &error)) ||
        recsep_request(self->reader, request, &error))
        return raise_error(self, &error);
    return true;
}

static PyObject *reader_open(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    PyObject *pairs;
    const char *columns;
    int binary;
    if (!PyArg_ParseTuple(arguments, "O!zp", &PyList_Type, &pairs, &columns, &binary))
        return NULL;
    if (self->columns.count || self->is_table)
        return PyErr_Format(PyExc_ValueError, "a reader opens only once");
    self->binary = binary;
    recsep_options *options = recsep_options_new();
    if (!options)
        return PyErr_NoMemory();
    bool ok = set_options(options, pairs);
    self->follows = recsep_get(options, "follow", NULL);
    self->is_table = ok && recsep_chooses_table(options);
    ok = ok && (self->is_table ? open_table(self, options, columns)
                               : open_records(self, options, columns));
    recsep_options_free(options);
    if (ok)
        recsep_on_tick(self->reader, tick, self);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *reader_count(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    uint64_t count = 0;
    CALL(self, recsep_count(self->reader, &count, &error));
    return PyLong_FromUnsignedLongLong(count);
}

static PyObject *reader_progress(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_progress now = self->reader ? recsep_get_progress(self->reader) : self->final_progress;
    uint64_t bad_rows = self->reader ? recsep_bad_rows(self->reader) : self->final_bad_rows;
    return Py_BuildValue("KKKKK", now.bytes, now.records, now.skipped, now.truncated, bad_rows);
}

static PyObject *reader_on_tick(PyObject *object, PyObject *callable) {
    Reader *self = (Reader *)object;
    Py_CLEAR(self->on_tick);
    self->on_tick = Py_NewRef(callable);
    Py_RETURN_NONE;
}

static PyObject *reader_raised(PyObject *object, PyObject *unused) {
    (void)unused;
    PyObject *raised = ((Reader *)object)->raised;
    return Py_NewRef(raised ? raised : Py_None);
}

static PyObject *reader_close(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    self->closing = true; /* if another thread is reading, it sees this at its next tick */
    self->batch_count = 0;
    self->rows.length = 0;
    if (self->busy || !self->reader)
        Py_RETURN_NONE;
    self->busy = true;
    recsep_stop(self->reader);
    return leave(self, RECSEP_OK, NULL) ? Py_NewRef(Py_None) : NULL;
}

/* The table's name for an option and whether it repeats, or None. */
static PyObject *find_option(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    const recsep_option_info *info = recsep_option_find(name);
    return info ? Py_BuildValue("sN", info->name, PyBool_FromLong(info->repeats))
                : Py_NewRef(Py_None);
}

/* The name of each of the reader's columns, and whether it is a number. */
static PyObject *reader_column_types(PyObject *object, PyObject *unused) {
    (void)unused;
    const recsep_columns *columns = &((Reader *)object)->columns;
    PyObject *list = PyList_New((Py_ssize_t)columns->count);
    for (size_t i = 0; list && i < columns->count; i++) {
        const recsep_column_info *info = recsep_column_at(columns->list[i]);
        set_item(&list, i, Py_BuildValue("sN", info->name, PyBool_FromLong(info->is_number)));
    }
    return list;
}

/* ---- The type and the module ---- */

static int reader_traverse(PyObject *object, visitproc visit, void *arg) {
    Reader *self = (Reader *)object;
    Py_VISIT(Py_TYPE(object));
    Py_VISIT(self->on_tick);
    Py_VISIT(self->raised);
    for (loan *one = self->loans; one; one = one->next)
        Py_VISIT(one->read);
    return 0;
}

/* An abandoned reader still gives its warnings. This is not a __del__ in Python, which would
 * swallow a Ctrl-C that is pending. */
static void reader_finalize(PyObject *object) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *result = reader_close(object, NULL);
    if (!result)
        PyErr_WriteUnraisable(object);
    Py_XDECREF(result);
    PyErr_Restore(type, value, traceback);
}

static int reader_clear(PyObject *object) {
    Reader *self = (Reader *)object;
    self->closing = true;
    finish_closing(self);
    Py_CLEAR(self->on_tick);
    Py_CLEAR(self->raised);
    return 0;
}

static void reader_dealloc(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    PyObject_GC_UnTrack(object);
    reader_clear(object);
    PyObject_GC_Del(object);
    Py_DECREF(type);
}

static PyMethodDef reader_methods[] = {
    {"_open", reader_open, METH_VARARGS, NULL},
    {"_add_path", reader_add_path, METH_VARARGS, NULL},
    {"_add", reader_add, METH_VARARGS, NULL},
    {"_add_missing", reader_add_missing, METH_VARARGS, NULL},
    {"_mark_found", reader_mark_found, METH_VARARGS, NULL},
    {"_files", reader_files, METH_NOARGS, NULL},
    {"_find_files", reader_find_files, METH_VARARGS, NULL},
    {"_column_types", reader_column_types, METH_NOARGS, NULL},
    {"_count", reader_count, METH_NOARGS, NULL},
    {"_next_list", next_list, METH_O, NULL},
    {"_export", export_arrow, METH_VARARGS, NULL},
    {"_next_array", reader_next_array, METH_NOARGS, NULL},
    {"_is_table", reader_is_table, METH_NOARGS, NULL},
    {"_fields", reader_fields, METH_NOARGS, NULL},
    {"_describe", reader_describe, METH_NOARGS, NULL},
    {"_use_description", reader_use_description, METH_VARARGS, NULL},
    {"_read_table", reader_read_table, METH_NOARGS, NULL},
    {"_sniff", reader_sniff, METH_NOARGS, NULL},
    {"_progress", reader_progress, METH_NOARGS, NULL},
    {"_on_tick", reader_on_tick, METH_O, NULL},
    {"_raised", reader_raised, METH_NOARGS, NULL},
    {"_close", reader_close, METH_NOARGS, NULL},
    {"_inspect", reader_inspect, METH_NOARGS, NULL},
    {"_plan_tasks", reader_plan_tasks, METH_VARARGS, NULL},
    {"_run_pass", reader_run_pass, METH_VARARGS, NULL},
    {"_use_part", reader_use_part, METH_VARARGS, NULL},
    {0}};

static PyType_Slot reader_slots[] = {{Py_tp_dealloc, reader_dealloc},
                                     {Py_tp_traverse, reader_traverse},
                                     {Py_tp_clear, reader_clear},
                                     {Py_tp_iter, PyObject_SelfIter},
                                     {Py_tp_iternext, next_record},
                                     {Py_tp_methods, reader_methods},
                                     {Py_tp_new, PyType_GenericNew},
                                     {Py_tp_finalize, reader_finalize},
                                     {0}};

static PyType_Spec reader_spec = {"recsep._native.Reader", sizeof(Reader), 0,
                                  Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
                                  reader_slots};

static PyMethodDef functions[] = {{"new_part", new_part, METH_VARARGS, NULL},
                                  {"plan_pass", plan_pass, METH_VARARGS, NULL},
                                  {"table_stream", table_stream, METH_O, NULL},
                                  {"write", write_data, METH_VARARGS, NULL},
                                  {"columns_stream", columns_stream, METH_VARARGS, NULL},
                                  {"find_option", find_option, METH_VARARGS, NULL},
                                  {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "recsep._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *errors = PyImport_ImportModule("recsep._errors");
    bool ok = errors && (data_error = PyObject_GetAttrString(errors, "Error")) &&
              (text_error = PyObject_GetAttrString(errors, "TextError"));
    PyObject *type = ok ? PyType_FromSpec(&reader_spec) : NULL;
    PyObject *rows_type = type ? PyType_FromSpec(&table_rows_spec) : NULL;
    PyObject *module = rows_type ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddObjectRef(module, "Reader", type) < 0 ||
                   PyModule_AddObjectRef(module, "TableRows", rows_type) < 0 ||
                   PyModule_AddStringConstant(module, "version", recsep_version()) < 0 ||
                   PyModule_AddIntConstant(module, "SLICE_FILE", RECSEP_SLICE_FILE) < 0 ||
                   PyModule_AddIntConstant(module, "SLICE_RANGE", RECSEP_SLICE_RANGE) < 0 ||
                   PyModule_AddIntConstant(module, "SLICE_PART", RECSEP_SLICE_PART) < 0))
        Py_CLEAR(module);
    Py_XDECREF(rows_type);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return module;
}
