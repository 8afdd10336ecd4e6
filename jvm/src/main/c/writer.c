/* The natives of recsep.io.FileWriter. */
#include "native.h"

#define LARGEST_WRITE (256 << 10)

/* The library calls back only during a call, and on its thread. */
typedef struct handle {
    recsep_writer *writer;
    JNIEnv *env;
    jobject stream;
    jbyteArray bytes; /* a global reference */
    size_t width;     /* 0 for records */
    char *memory;     /* a copy of the buffers that Java has filled */
    size_t capacity;
} handle;

static handle *enter(JNIEnv *env, jobject stream, jlong address) {
    handle *self = (handle *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
    self->env = env;
    self->stream = stream;
    return self;
}

/* An exception stays pending while the library returns. */
static bool write_in_java(void *context, const void *data, size_t size) {
    const handle *self = context;
    JNIEnv *env = self->env;
    for (size_t done = 0; done < size && !has_thrown(env); done += LARGEST_WRITE) {
        jsize piece = (jsize)(size - done < LARGEST_WRITE ? size - done : LARGEST_WRITE);
        (*env)->SetByteArrayRegion(env, self->bytes, 0, piece, (const jbyte *)data + done);
        (*env)->CallVoidMethod(env, self->stream, java.write, self->bytes, 0, piece);
    }
    return !has_thrown(env);
}

static recsep_writer *new_writer(JNIEnv *env, jclass native, jbyteArray codec) {
    size_t size;
    char *name = from_java(env, native, codec, &size);
    recsep_writer *writer = name ? recsep_writer_new() : NULL;
    recsep_error error;
    if (name && recsep_writer_set(writer, "compress", name, size, &error)) {
        throw_error(env, native, &error);
        recsep_writer_free(writer);
        writer = NULL;
    }
    free(name);
    return writer;
}

NATIVE(jstring, extension, jbyteArray codec) {
    recsep_writer *writer = new_writer(env, native, codec);
    jstring extension = writer ? (*env)->NewStringUTF(env, recsep_writer_extension(writer)) : NULL;
    recsep_writer_free(writer);
    return extension;
}

/* `fields` holds each column's name and Arrow format, with a NUL after each. */
static recsep_status begin_rows(const handle *self, const recsep_options *options,
                                const char *fields, const recsep_destination *to,
                                recsep_error *error) {
    struct ArrowSchema *columns = calloc(self->width, sizeof *columns);
    struct ArrowSchema **list = calloc(self->width, sizeof(struct ArrowSchema *));
    for (size_t i = 0; columns && list && i < self->width; i++) {
        list[i] = &columns[i];
        columns[i] = (struct ArrowSchema){.name = fields, .format = strchr(fields, 0) + 1};
        fields = strchr(columns[i].format, 0) + 1;
    }
    struct ArrowSchema schema = {
        .format = "+s", .n_children = (int64_t)self->width, .children = list};
    /* The library takes a null writer for a lack of memory. */
    recsep_status status =
        recsep_write_begin_rows(columns && list ? self->writer : NULL, options, &schema, to, error);
    free(list);
    free(columns);
    return status;
}

static void free_handle(JNIEnv *env, handle *self) {
    recsep_writer_free(self->writer);
    (*env)->DeleteGlobalRef(env, self->bytes);
    free(self->memory);
    free(self);
}

NATIVE(jlong, beginWrite, jobject stream, jobjectArray settings, jbyteArray codec, jbyteArray name,
       jint width, jbyteArray fields) {
    handle *self = calloc(1, sizeof *self);
    if (!self) {
        throw_no_memory(env, native);
        return 0;
    }
    *self = (handle){.env = env, .stream = stream, .width = (size_t)width};
    size_t size;
    char *path = NULL;
    char *texts = NULL;
    recsep_options *options = NULL;
    jbyteArray bytes = (*env)->NewByteArray(env, LARGEST_WRITE);
    if (bytes && !(self->bytes = (*env)->NewGlobalRef(env, bytes)))
        throw_no_memory(env, native);
    if (!has_thrown(env) && (self->writer = new_writer(env, native, codec)) &&
        (options = options_from(env, native, settings)) &&
        (path = from_java(env, native, name, &size)) &&
        (texts = from_java(env, native, fields, &size))) {
        recsep_destination to = {
            .kind = RECSEP_TO_CALLBACK, .name = path, .write = write_in_java, .context = self};
        recsep_error error;
        if (width ? begin_rows(self, options, texts, &to, &error)
                  : recsep_write_begin(self->writer, options, &to, &error))
            throw_error(env, native, &error);
    }
    recsep_options_free(options);
    free(texts);
    free(path);
    if (!has_thrown(env))
        return (jlong)(intptr_t)self;
    free_handle(env, self);
    return 0;
}

static size_t padded(jint size) {
    return ((size_t)size + 15) / 16 * 16;
}

/* Points each of `copies` at a copy of that buffer's first `sizes` bytes. */
static bool copy_buffers(handle *self, jobjectArray buffers, const jint *sizes, const void **copies,
                         size_t count) {
    JNIEnv *env = self->env;
    size_t total = 1;
    for (size_t i = 0; i < count; i++)
        total += padded(sizes[i]);
    if (total > self->capacity) {
        free(self->memory);
        self->memory = malloc(2 * total);
        self->capacity = self->memory ? 2 * total : 0;
    }
    char *to = self->memory;
    for (jsize i = 0; to && (size_t)i < count; to += padded(sizes[i++])) {
        jbyteArray buffer = (*env)->GetObjectArrayElement(env, buffers, i);
        (*env)->GetByteArrayRegion(env, buffer, 0, sizes[i], (jbyte *)to);
        (*env)->DeleteLocalRef(env, buffer);
        copies[i] = to;
    }
    return to;
}

static recsep_status write_columns(const handle *self, size_t rows, const void **buffers,
                                   recsep_error *error) {
    struct ArrowArray *columns = calloc(self->width, sizeof *columns);
    struct ArrowArray **list = calloc(self->width, sizeof(struct ArrowArray *));
    for (size_t i = 0; columns && list && i < self->width; i++) {
        list[i] = &columns[i];
        columns[i] = (struct ArrowArray){
            .length = (int64_t)rows, .null_count = -1, .n_buffers = 3, .buffers = buffers + 3 * i};
    }
    struct ArrowArray array = {
        .length = (int64_t)rows, .n_children = (int64_t)self->width, .children = list};
    *error = no_memory;
    recsep_status status =
        columns && list ? recsep_write_rows(self->writer, &array, error) : error->status;
    free(list);
    free(columns);
    return status;
}

/* Each column has Arrow's three buffers. Records come as one column of text, with no null. */
NATIVE(void, writeRows, jobject stream, jlong address, jint rows, jobjectArray buffers,
       jintArray used) {
    handle *self = enter(env, stream, address);
    size_t count = (size_t)(*env)->GetArrayLength(env, used);
    jint *sizes = calloc(count, sizeof *sizes);
    const void **copies = calloc(count, sizeof *copies);
    recsep_error error = no_memory;
    recsep_status status = error.status;
    if (sizes)
        (*env)->GetIntArrayRegion(env, used, 0, (jsize)count, sizes);
    if (sizes && copies && copy_buffers(self, buffers, sizes, copies, count)) {
        const uint32_t *offsets = copies[1];
        recsep_batch records = {.data = copies[2],
                                .size = (size_t)sizes[2],
                                .count = (size_t)rows,
                                .starts = offsets,
                                .ends = offsets + 1};
        status = self->width ? write_columns(self, (size_t)rows, copies, &error)
                             : recsep_write_batch(self->writer, &records, &error);
    }
    if (status)
        throw_error(env, native, &error);
    free(copies);
    free(sizes);
}

NATIVE(void, endWrite, jobject stream, jlong address, jboolean is_whole) {
    handle *self = enter(env, stream, address);
    recsep_error error;
    if (is_whole && recsep_write_end(self->writer, &error))
        throw_error(env, native, &error);
    free_handle(env, self);
}
