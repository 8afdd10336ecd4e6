#ifndef RECSEP_PYTHON_READER_H
#define RECSEP_PYTHON_READER_H

#include "rows.h" /* first, as Python.h must be */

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
    uint64_t final_bad_rows;
    loan *loans;
    PyObject *on_tick;
    PyObject *raised; /* by a callback, to be raised again when the library returns */

    recsep_columns columns;
    bool as_tuples, binary, is_table, follows;

    recsep_batch *batch;
    size_t position, batch_count;
    PyObject *batch_text; /* the batch as one string, where its slices are the records */
    size_t sliced_bytes;
    Py_ssize_t sliced_characters;
    PyObject *path;

    row_cursor rows; /* in place of the batch, for a table */

    size_t streams; /* Arrow streams that borrow the reader */
    bool busy, closing, exported;
} Reader;

/* Around each library call that lets go of the GIL. `enter` raises if the reader cannot be used. */
bool enter(Reader *self);
/* Passes on warnings and the error, if any. Returns false if it raised. */
bool leave(Reader *self, recsep_status status, const recsep_error *error);
/* The same, for a call whose result was made before leaving. It takes that, or NULL. */
PyObject *leave_with(Reader *self, PyObject *result, recsep_status status,
                     const recsep_error *error);
bool enter_to_iterate(Reader *self);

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

/* Returns NULL. `self` may be NULL. */
PyObject *raise_error(Reader *self, const recsep_error *error);
/* Moves the current exception to `raised`. */
void keep_exception(Reader *self);
/* Frees the library's reader, if it is closing and nothing uses it. */
void finish_closing(Reader *self);

/* Takes a list of (name, bytes). Returns false if it raised. */
bool set_options(recsep_options *options, PyObject *pairs);

PyObject *next_record(PyObject *self);
PyObject *next_list(PyObject *self, PyObject *limit);
void drop_batch(Reader *self);

PyObject *reader_add_path(PyObject *self, PyObject *arguments);
PyObject *reader_add(PyObject *self, PyObject *arguments);
PyObject *reader_add_missing(PyObject *self, PyObject *arguments);
PyObject *reader_mark_found(PyObject *self, PyObject *arguments);
PyObject *reader_files(PyObject *self, PyObject *unused);
PyObject *reader_find_files(PyObject *self, PyObject *arguments);

PyObject *reader_inspect(PyObject *self, PyObject *unused);
PyObject *reader_plan_tasks(PyObject *self, PyObject *arguments);
PyObject *reader_run_pass(PyObject *self, PyObject *arguments);
PyObject *reader_use_part(PyObject *self, PyObject *arguments);
PyObject *new_part(PyObject *module, PyObject *arguments);
PyObject *plan_pass(PyObject *module, PyObject *arguments);

PyObject *export_arrow(PyObject *self, PyObject *arguments);
/* These take over the stream and the array, even if they fail. */
PyObject *stream_capsule(struct ArrowArrayStream *stream);
PyObject *array_capsules(struct ArrowArrayStream *source, struct ArrowArray *array);

PyObject *next_row(Reader *self);
PyObject *reader_next_array(PyObject *self, PyObject *unused);
PyObject *reader_is_table(PyObject *self, PyObject *unused);
PyObject *reader_fields(PyObject *self, PyObject *unused);
PyObject *reader_describe(PyObject *self, PyObject *unused);
PyObject *reader_use_description(PyObject *self, PyObject *arguments);
PyObject *reader_read_table(PyObject *self, PyObject *unused);
PyObject *table_stream(PyObject *module, PyObject *capsule);
extern PyType_Spec table_rows_spec;

PyObject *reader_sniff(PyObject *self, PyObject *unused);

PyObject *write_data(PyObject *module, PyObject *arguments);
PyObject *columns_stream(PyObject *module, PyObject *arguments);

#endif
