/* The library's guesses at a layout, as lists. */
#include "reader.h"

static PyObject *value_of(const recsep_option_info *info, const char *text, size_t size) {
    return info->type == RECSEP_TYPE_FLAG ? Py_NewRef(Py_True)
           : info->type == RECSEP_TYPE_NUMBER
               ? PyLong_FromUnsignedLongLong(strtoull(text, NULL, 10))
               : PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "surrogateescape");
}

static PyObject *list_options(const recsep_options *options) {
    PyObject *list = PyList_New(0);
    const recsep_option_info *info;
    for (size_t i = 0, size; list && (info = recsep_option_at(i)); i++) {
        const char *text = recsep_get(options, info->name, &size);
        if (!text)
            continue;
        PyObject *pair = Py_BuildValue("sN", info->name, value_of(info, text, size));
        if (!pair || PyList_Append(list, pair) < 0)
            Py_CLEAR(list);
        Py_XDECREF(pair);
    }
    return list;
}

PyObject *reader_sniff(PyObject *object, PyObject *unused) {
    (void)unused;
    Reader *self = (Reader *)object;
    recsep_error error;
    if (!enter(self))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    recsep_sniffed *found = recsep_sniff(self->reader, &error);
    PyEval_RestoreThread(thread);
    if (!found)
        return leave_with(self, NULL, error.status, &error);
    PyObject *guesses = PyList_New((Py_ssize_t)found->count);
    for (size_t i = 0; guesses && i < found->count; i++)
        set_item(&guesses, i,
                 Py_BuildValue("sN", found->guesses[i].description,
                               list_options(found->guesses[i].options)));
    PyObject *result = Py_BuildValue("Nz", guesses, found->why_none);
    recsep_sniffed_free(found);
    return leave_with(self, result, RECSEP_OK, NULL);
}
