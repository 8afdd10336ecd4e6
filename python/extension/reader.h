#ifndef RECSEP_PYTHON_READER_H
#define RECSEP_PYTHON_READER_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "recsep.h"

#include <stdlib.h>
#include <string.h>

/* What an input borrows from Python. */
typedef struct loan {
    struct loan *next;
    struct Reader *owner;
    PyObject *read; /* a callable, or NULL for a buffer */
    Py_buffer buffer;
} loan;

typedef struct Reader {
    PyObject ob_base;
    recsep_reader *reader; /* NULL once closed */
    recsep_progress final_progress;
    loan *loans;
    PyObject *on_tick;
    PyObject *raised; /* by a callback, to be raised again when the library returns */

    recsep_columns columns;
    bool as_tuples, binary;

    recsep_batch *batch;
    size_t position, batch_count;
    PyObject *batch_text; /* the batch as one string, where its slices are the records */
    size_t sliced_bytes;
    Py_ssize_t sliced_characters;
    PyObject *path;

    size_t streams; /* Arrow streams that borrow the reader */
    bool busy, closing, exported;
} Reader;

/* Around each library call that lets go of the GIL. `enter` raises if the reader cannot be used. */
bool enter(Reader *self);
/* Passes on warnings and the error, if any. Returns false if it raised. */
bool leave(Reader *self, recsep_status status, const recsep_error *error);

/* Runs a library call without the GIL. */
#define CALL(self, call)                                                                           \
    recsep_error error;                                                                            \
    if (!enter(self))                                                                              \
        return NULL;                                                                               \
    PyThreadState *thread = PyEval_SaveThread();                                                   \
    recsep_status status = (call);                                                                 \
    PyEval_RestoreThread(thread);                                                                  \
    if (!leave(self, status, &error))                                                              \
    return NULL

/* Puts a new item in a new list. If there is no item, `*list` becomes NULL. */
static inline void set_item(PyObject **list, size_t index, PyObject *item) {
    if (!item || PyList_SetItem(*list, (Py_ssize_t)index, item) < 0)
        Py_CLEAR(*list);
}

/* Returns false if it raised. */
bool call_on_tick(Reader *self, bool finished);

/* Returns NULL. */
PyObject *raise_error(Reader *self, const recsep_error *error);
/* Moves the current exception to `raised`. */
void keep_exception(Reader *self);
/* Frees the library's reader, if it is closing and nothing uses it. */
void finish_closing(Reader *self);

PyObject *next_record(PyObject *self);
PyObject *next_list(PyObject *self, PyObject *limit);
void drop_batch(Reader *self);

PyObject *reader_add_path(PyObject *self, PyObject *arguments);
PyObject *reader_add(PyObject *self, PyObject *arguments);
PyObject *reader_files(PyObject *self, PyObject *unused);
PyObject *reader_find_files(PyObject *self, PyObject *arguments);

PyObject *reader_inspect(PyObject *self, PyObject *unused);
PyObject *reader_plan_tasks(PyObject *self, PyObject *arguments);
PyObject *reader_run_pass(PyObject *self, PyObject *arguments);
PyObject *reader_use_part(PyObject *self, PyObject *arguments);
PyObject *new_part(PyObject *module, PyObject *arguments);
PyObject *plan_pass(PyObject *module, PyObject *arguments);

PyObject *export_arrow(PyObject *self, PyObject *arguments);

#endif
