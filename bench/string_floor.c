/* A Python iterator that only makes strings, from bytes and positions that it is given. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdint.h>

typedef struct strings {
    PyObject ob_base;
    const char *data;
    const uint32_t *ends;
    size_t count, next, gap;
    uint32_t start;
} strings;

static PyObject *next_string(PyObject *object) {
    strings *self = (strings *)object;
    if (self->next == self->count)
        return NULL;
    uint32_t start = self->start;
    uint32_t end = self->ends[self->next++];
    self->start = end + (uint32_t)self->gap;
    return PyUnicode_DecodeUTF8(self->data + start, end - start, NULL);
}

/* The caller keeps both bytes objects alive. */
static int init(PyObject *object, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    strings *self = (strings *)object;
    Py_ssize_t size, ends_size, gap;
    if (!PyArg_ParseTuple(arguments, "y#y#n", &self->data, &size, &self->ends, &ends_size, &gap))
        return -1;
    self->count = (size_t)ends_size / sizeof *self->ends;
    self->gap = (size_t)gap;
    return 0;
}

PyObject *string_floor_type(void) {
    static PyType_Slot slots[] = {
        {Py_tp_iter, PyObject_SelfIter}, {Py_tp_iternext, next_string}, {Py_tp_init, init}, {0}};
    static PyType_Spec spec = {"bench.Strings", sizeof(strings), 0, Py_TPFLAGS_DEFAULT, slots};
    return PyType_FromSpec(&spec);
}
