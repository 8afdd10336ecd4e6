/* Tasks for a cluster. Parts travel as bytes, in a bytearray that these change in place. */
#include "reader.h"

PyObject *reader_inspect(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_splitting splitting;
    CALL(self, recsep_inspect(self->reader, 0, &splitting, &error));
    return PyLong_FromLong(splitting);
}

/* Each as (kind, task, file, start, end). */
static PyObject *plan_tasks(Reader *self, const recsep_task_sizes *task_sizes,
                            const uint64_t *sizes, const recsep_splitting *splittings,
                            size_t files) {
    recsep_slice *slices;
    size_t count;
    recsep_error error;
    if (!enter(self))
        return NULL;
    recsep_status status = recsep_plan_tasks(self->reader, task_sizes, sizes, splittings, files,
                                             &slices, &count, &error);
    PyObject *list = leave(self, status, &error) ? PyList_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; list && i < count; i++)
        set_item(&list, i,
                 Py_BuildValue("innKK", slices[i].kind, (Py_ssize_t)slices[i].task,
                               (Py_ssize_t)slices[i].file, (unsigned long long)slices[i].start,
                               (unsigned long long)slices[i].end));
    free(slices);
    return list;
}

/* The sizes are a list, with -1 for unknown. The splittings are None, or a byte for each file. */
PyObject *reader_plan_tasks(PyObject *object, PyObject *arguments) {
    unsigned long long most_bytes, open_cost;
    PyObject *size_list;
    const char *answers;
    Py_ssize_t answer_count;
    if (!PyArg_ParseTuple(arguments, "KKO!z#", &most_bytes, &open_cost, &PyList_Type, &size_list,
                          &answers, &answer_count))
        return NULL;
    Py_ssize_t count = PyList_Size(size_list);
    uint64_t *sizes = PyMem_Calloc((size_t)count, sizeof *sizes);
    recsep_splitting *splittings = PyMem_Calloc((size_t)count, sizeof *splittings);
    PyObject *list = sizes && splittings ? NULL : PyErr_NoMemory();
    for (Py_ssize_t i = 0; sizes && splittings && i < count && !PyErr_Occurred(); i++) {
        sizes[i] = (uint64_t)PyLong_AsLongLong(PyList_GetItem(size_list, i));
        if (answers && i < answer_count)
            splittings[i] = (recsep_splitting)answers[i];
    }
    if (!PyErr_Occurred())
        list = plan_tasks((Reader *)object, &(recsep_task_sizes){most_bytes, open_cost, 1}, sizes,
                          answers ? splittings : NULL, (size_t)count);
    PyMem_Free(sizes);
    PyMem_Free(splittings);
    return list;
}

static recsep_part *parts_in(PyObject *array, size_t *count) {
    *count = (size_t)PyByteArray_Size(array) / sizeof(recsep_part);
    if (!*count)
        PyErr_SetString(PyExc_ValueError, "there is no part");
    return *count ? (recsep_part *)(void *)PyByteArray_AsString(array) : NULL;
}

#define PARTS_METHOD(name, call)                                                                   \
    PyObject *name(PyObject *object, PyObject *arguments) {                                        \
        Reader *self = (Reader *)object;                                                           \
        PyObject *array;                                                                           \
        size_t count;                                                                              \
        recsep_part *parts;                                                                        \
        if (!PyArg_ParseTuple(arguments, "Y", &array) || !(parts = parts_in(array, &count)))       \
            return NULL;                                                                           \
        CALL(self, call);                                                                          \
        Py_RETURN_NONE;                                                                            \
    }

PARTS_METHOD(reader_run_pass, recsep_run_pass(self->reader, parts, count, &error))
PARTS_METHOD(reader_use_part, recsep_use_part(self->reader, parts, &error))

PyObject *new_part(PyObject *module, PyObject *arguments) {
    (void)module;
    unsigned long long start, end;
    recsep_part part;
    if (!PyArg_ParseTuple(arguments, "KK", &start, &end))
        return NULL;
    recsep_part_init(&part, start, end);
    return PyBytes_FromStringAndSize((const char *)&part, sizeof part);
}

/* Each task as (first, count). */
PyObject *plan_pass(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *array;
    unsigned round;
    size_t count;
    recsep_part *parts;
    if (!PyArg_ParseTuple(arguments, "YI", &array, &round) || !(parts = parts_in(array, &count)))
        return NULL;
    recsep_pass_task *tasks = PyMem_Calloc(count, sizeof *tasks);
    if (!tasks)
        return PyErr_NoMemory();
    count = recsep_plan_pass(parts, count, round, tasks);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++)
        set_item(&list, i,
                 Py_BuildValue("nn", (Py_ssize_t)tasks[i].first, (Py_ssize_t)tasks[i].count));
    PyMem_Free(tasks);
    return list;
}
