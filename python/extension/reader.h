#ifndef RECSEP_PYTHON_READER_H
#define RECSEP_PYTHON_READER_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "recsep.h"

#include <stdlib.h>
#include <string.h>

typedef enum column { VALUE, PATH, OFFSET, NUMBER, COLUMNS } column;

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

    column columns[COLUMNS];
    size_t column_count;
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

PyObject *export_arrow(PyObject *self, PyObject *arguments);

#endif
