/* A reader's inputs, and the path rules on a file system that is written in Python. */
#include "reader.h"

#include <errno.h>

PyObject *reader_add_path(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    const char *path;
    int exact;
    if (!PyArg_ParseTuple(arguments, "yp", &path, &exact))
        return NULL;
    CALL(self, (exact ? recsep_add_exact_path : recsep_add_path)(self->reader, path, &error));
    Py_RETURN_NONE;
}

static int64_t read_from_python(void *context, void *buffer, size_t capacity, uint64_t offset) {
    const loan *source = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *data =
        PyObject_CallFunction(source->read, "Kn", (unsigned long long)offset, (Py_ssize_t)capacity);
    Py_buffer view;
    int64_t size = -1;
    if (data == Py_None) {
        size = RECSEP_READ_MISSING;
    } else if (data && PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) == 0) {
        if ((size_t)view.len > capacity)
            PyErr_SetString(PyExc_ValueError, "read() returned more bytes than were asked for");
        else if ((size = view.len))
            memcpy(buffer, view.buf, (size_t)size);
        PyBuffer_Release(&view);
    }
    if (size == -1)
        keep_exception(source->owner);
    Py_XDECREF(data);
    PyGILState_Release(gil);
    return size;
}

PyObject *reader_add(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    const char *name;
    PyObject *source;
    long long size = -1;
    int descriptor = -1;
    if (!PyArg_ParseTuple(arguments, "yO|Li", &name, &source, &size, &descriptor))
        return NULL;
    loan *one = PyMem_Calloc(1, sizeof *one);
    if (!one)
        return PyErr_NoMemory();
    if (PyCallable_Check(source)) {
        one->read = Py_NewRef(source);
    } else if (PyObject_GetBuffer(source, &one->buffer, PyBUF_SIMPLE) < 0) {
        PyMem_Free(one);
        return NULL;
    }
    one->owner = self;
    one->next = self->loans;
    self->loans = one;
    CALL(self, one->read ? recsep_add_callback(self->reader, name, read_from_python, one,
                                               (uint64_t)size, &error)
                         : recsep_add_memory(self->reader, name, one->buffer.buf,
                                             (size_t)one->buffer.len, &error));
    if (descriptor >= 0 && self->reader)
        recsep_watch_descriptor(self->reader, descriptor);
    Py_RETURN_NONE;
}

PyObject *reader_add_missing(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "y", &name))
        return NULL;
    CALL(self, recsep_add_missing(self->reader, name, &error));
    Py_RETURN_NONE;
}

PyObject *reader_mark_found(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    Py_ssize_t length, size;
    const char *members;
    if (!PyArg_ParseTuple(arguments, "nz#", &length, &members, &size) || !enter(self))
        return NULL;
    recsep_error error;
    recsep_mark_found(self->reader, (size_t)length);
    recsep_status status =
        members ? recsep_choose_members(self->reader, members, &error) : RECSEP_OK;
    return leave(self, status, &error) ? Py_NewRef(Py_None) : NULL;
}

/* Each as (name, size), and then what reader_mark_found takes. */
PyObject *reader_files(PyObject *object, PyObject *unused) {
    (void)unused;
    const recsep_reader *reader = ((Reader *)object)->reader;
    size_t count = reader ? recsep_file_count(reader) : 0;
    PyObject *files = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; files && i < count; i++)
        set_item(&files, i,
                 Py_BuildValue("NLny", PyUnicode_DecodeFSDefault(recsep_file_name(reader, i)),
                               (long long)recsep_file_size(reader, i),
                               (Py_ssize_t)recsep_found_length(reader, i),
                               recsep_chosen_members(reader, i)));
    return files;
}

/* ---- These keep the GIL. An exception stays set while the library returns. ---- */

static int outcome_of(PyObject *result) {
    return !result ? -1 : result == Py_None ? ENOENT : 0;
}

/* From (name, is a directory, is a link, id). */
static bool parse_entry(PyObject *tuple, const char **name, recsep_entry *entry) {
    int is_directory, is_link;
    Py_ssize_t id;
    if (!PyArg_ParseTuple(tuple, "yppn", name, &is_directory, &is_link, &id))
        return false;
    *entry = (recsep_entry){is_directory ? RECSEP_ENTRY_DIRECTORY
                            : is_link    ? RECSEP_ENTRY_LINK
                                         : RECSEP_ENTRY_FILE,
                            (size_t)id};
    return true;
}

static int stat_in_python(void *system, const char *path, recsep_entry *entry) {
    PyObject *result = PyObject_CallMethod(system, "stat", "y", path);
    const char *name;
    int number = outcome_of(result);
    if (!number && !parse_entry(result, &name, entry))
        number = -1;
    Py_XDECREF(result);
    return number;
}

static int list_in_python(void *system, const char *path, recsep_listing *listing) {
    PyObject *result = PyObject_CallMethod(system, "entries", "y", path);
    int number = outcome_of(result);
    for (Py_ssize_t i = 0; !number && i < PyList_Size(result); i++) {
        const char *name;
        recsep_entry entry;
        number = parse_entry(PyList_GetItem(result, i), &name, &entry)
                     ? recsep_add_entry(listing, name, entry)
                     : -1;
    }
    Py_XDECREF(result);
    return PyErr_Occurred() ? -1 : number;
}

static int found_in_python(void *system, const char *path, size_t below, const char *members,
                           size_t id) {
    PyObject *result = PyObject_CallMethod(
        system, "found", "ynyn", path, (Py_ssize_t)strlen(path + below), members, (Py_ssize_t)id);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

PyObject *reader_find_files(PyObject *object, PyObject *arguments) {
    Reader *self = (Reader *)object;
    PyObject *callbacks;
    const char *path;
    int exact;
    if (!PyArg_ParseTuple(arguments, "Oyp", &callbacks, &path, &exact) || !enter(self))
        return NULL;
    const recsep_file_system system = {stat_in_python, list_in_python, found_in_python, callbacks};
    recsep_error error;
    recsep_status status = recsep_find_files(self->reader, &system, path,
                                             exact ? RECSEP_PATH_EXACT : RECSEP_PATH_GLOB, &error);
    if (status == RECSEP_STOPPED)
        keep_exception(self);
    return leave(self, status, &error) ? Py_NewRef(Py_None) : NULL;
}
