/* The library's Arrow stream in a capsule. Consumers may call it on any thread, with or without the
 * GIL. */
#include "reader.h"

#include <errno.h>

typedef struct wrapper {
    struct ArrowArrayStream inner;
    Reader *owner;
    char message[2048];
} wrapper;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowArrayStream *inner = &((wrapper *)stream->private_data)->inner;
    return inner->get_schema(inner, out);
}

/* Only a number and a message can cross the interface. The exception itself stays with the reader.
 */
static int fail(wrapper *self, int number) {
    Reader *owner = self->owner;
    keep_exception(owner);
    PyObject *text = PyUnicode_FromFormat("%R", owner->raised);
    const char *words = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    bool own = number && recsep_arrow_error(&self->inner)->status != RECSEP_STOPPED;
    words = own ? self->inner.get_last_error(&self->inner) : words ? words : "the read failed";
    recsep_printable(self->message, sizeof self->message, words, strlen(words));
    Py_XDECREF(text);
    PyErr_Clear();
    return number ? number : EINVAL;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    wrapper *self = stream->private_data;
    Reader *owner = self->owner;
    PyGILState_STATE gil = PyGILState_Ensure();
    int number = 0;
    bool ok = enter(owner);
    if (ok) {
        PyThreadState *thread = PyEval_SaveThread();
        number = self->inner.get_next(&self->inner, out);
        PyEval_RestoreThread(thread);
        owner->exported = true;
        const recsep_error *error = recsep_arrow_error(&self->inner);
        ok = leave(owner, number ? error->status : RECSEP_OK, error);
        ok = ok && (out->release || call_on_tick(owner, true));
        if (!ok && !number && out->release)
            out->release(out);
    }
    number = ok ? 0 : fail(self, number);
    PyGILState_Release(gil);
    return number;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((wrapper *)stream->private_data)->message;
}

static void release(struct ArrowArrayStream *stream) {
    wrapper *self = stream->private_data;
    stream->release = NULL;
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE gil = PyGILState_Ensure();
    self->inner.release(&self->inner);
    self->owner->streams--;
    finish_closing(self->owner);
    Py_DECREF(self->owner);
    PyGILState_Release(gil);
    free(self);
}

/* Defines a function that moves one of Arrow's structures into a capsule. */
#define CAPSULE_MAKER(function, tag, name)                                                         \
    static void destroy_##tag(PyObject *capsule) {                                                 \
        struct tag *held = PyCapsule_GetPointer(capsule, name);                                    \
        if (held->release)                                                                         \
            held->release(held);                                                                   \
        free(held);                                                                                \
    }                                                                                              \
    static PyObject *function(struct tag *given) {                                                 \
        struct tag *held = malloc(sizeof *held);                                                   \
        PyObject *capsule = held ? PyCapsule_New(held, name, destroy_##tag) : PyErr_NoMemory();    \
        if (held && capsule) {                                                                     \
            *held = *given;                                                                        \
            given->release = NULL;                                                                 \
        } else {                                                                                   \
            free(held);                                                                            \
            given->release(given);                                                                 \
        }                                                                                          \
        return capsule;                                                                            \
    }

CAPSULE_MAKER(hold_stream, ArrowArrayStream, "arrow_array_stream")
CAPSULE_MAKER(hold_schema, ArrowSchema, "arrow_schema")
CAPSULE_MAKER(hold_array, ArrowArray, "arrow_array")

PyObject *stream_capsule(struct ArrowArrayStream *stream) {
    return hold_stream(stream);
}

PyObject *array_capsules(struct ArrowArrayStream *source, struct ArrowArray *array) {
    struct ArrowSchema schema;
    PyObject *held = hold_array(array);
    if (held && source->get_schema(source, &schema)) {
        Py_DECREF(held);
        return PyErr_NoMemory();
    }
    return held ? Py_BuildValue("NN", hold_schema(&schema), held) : NULL;
}

/* The type that a consumer asks the text columns to have, if it is one of ours. */
static void heed_request(const struct ArrowSchema *schema, recsep_arrow_type *type) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        const struct ArrowSchema *field = schema->children[i];
        recsep_arrow_type asked;
        if (!field->name || !recsep_arrow_type_of(field->format, &asked))
            continue;
        *type = asked;
        if (strcmp(field->name, "value") == 0)
            return;
    }
}

PyObject *export_arrow(PyObject *object, PyObject *arguments) {
    Reader *owner = (Reader *)object;
    const char *columns;
    PyObject *requested;
    if (!PyArg_ParseTuple(arguments, "zO", &columns, &requested))
        return NULL;
    recsep_arrow_type type = owner->binary ? RECSEP_ARROW_BINARY : RECSEP_ARROW_STRING;
    if (requested != Py_None) {
        const struct ArrowSchema *schema = PyCapsule_GetPointer(requested, "arrow_schema");
        if (!schema)
            return NULL;
        heed_request(schema, &type);
    }
    wrapper *self = calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    if (!enter(owner)) {
        free(self);
        return NULL;
    }
    recsep_error error;
    PyThreadState *thread = PyEval_SaveThread(); /* a table's types may take a pass */
    recsep_status status = recsep_export_arrow(owner->reader, columns, type, &self->inner, &error);
    PyEval_RestoreThread(thread);
    if (status) {
        free(self);
        return leave_with(owner, NULL, status, &error);
    }
    self->owner = (Reader *)Py_NewRef(object);
    owner->streams++;
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release, self};
    return leave_with(owner, stream_capsule(&stream), RECSEP_OK, NULL);
}
