/* The rows of one of the library's Arrow streams, as tuples. */
#ifndef RECSEP_PYTHON_ROWS_H
#define RECSEP_PYTHON_ROWS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "recsep.h"

#define ROWS_AT_A_TIME 32

/* Its owner fills `stream`, with plain strings, and puts each array of that in `array`. */
typedef struct row_cursor {
    struct ArrowArrayStream stream;
    struct ArrowArray array;
    int64_t position, length; /* in the array */
    struct row_column *columns;
    Py_ssize_t width;
    struct recent_string *recent;
    PyObject *made[ROWS_AT_A_TIME]; /* the next rows, from the last to the first */
    int made_count;
} row_cursor;

/* Goes to the first row of a new array. Returns false if it raised. */
bool start_array(row_cursor *self);
/* Needs a row before `length`. It may run Python code, which must be kept from the cursor. */
PyObject *take_row(row_cursor *self);
void drop_array(row_cursor *self);
void close_cursor(row_cursor *self);

#endif
