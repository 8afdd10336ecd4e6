/* The library's Arrow stream in a capsule. Consumers may call it on any thread, with or without the
 * GIL. */
#include "reader.h"

#include <errno.h>

#define CAPSULE_NAME "arrow_array_stream"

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

static void destroy_capsule(PyObject *capsule) {
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (stream->release)
        stream->release(stream);
    free(stream);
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
    if (!PyArg_ParseTuple(arguments, "sO", &columns, &requested))
        return NULL;
    recsep_arrow_type type = owner->binary ? RECSEP_ARROW_BINARY : RECSEP_ARROW_STRING;
    if (requested != Py_None) {
        const struct ArrowSchema *schema = PyCapsule_GetPointer(requested, "arrow_schema");
        if (!schema)
            return NULL;
        heed_request(schema, &type);
    }
    if (!enter(owner))
        return NULL;
    owner->busy = false; /* nothing below lets go of the GIL */
    wrapper *self = calloc(1, sizeof *self);
    struct ArrowArrayStream *stream = malloc(sizeof *stream);
    recsep_error error = {.status = RECSEP_NO_MEMORY};
    if (!self || !stream ||
        recsep_export_arrow(owner->reader, columns, type, &self->inner, &error)) {
        free(self);
        free(stream);
        return raise_error(owner, &error);
    }
    self->owner = (Reader *)Py_NewRef(object);
    owner->streams++;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
    PyObject *capsule = PyCapsule_New(stream, CAPSULE_NAME, destroy_capsule);
    if (!capsule) {
        release(stream);
        free(stream);
    }
    return capsule;
}
