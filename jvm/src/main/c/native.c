/* The natives of recsep.io.Native. Text crosses as UTF-8 bytes, which JNI's strings are not. */
#include "recsep.h"

#include <jni.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(type, name, ...)                                                                    \
    JNIEXPORT type JNICALL Java_recsep_io_Native_##name(JNIEnv *env, jclass native, __VA_ARGS__)

static struct {
    jmethodID fail, read, goes_on, warn, report;
    jfieldID stored, count, data, starts, ends, offsets, numbers;
} java;

/* The library calls back only during a call, and on its thread, so `env` and `owner` are current.
 */
typedef struct handle {
    recsep_reader *reader;
    JNIEnv *env;
    jobject owner;
} handle;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, void *reserved) {
    (void)reserved;
    JNIEnv *env;
    if ((*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    jclass native, reader, batch;
    bool found = (native = (*env)->FindClass(env, "recsep/io/Native")) &&
                 (reader = (*env)->FindClass(env, "recsep/io/FileRecords")) &&
                 (batch = (*env)->FindClass(env, "recsep/io/Batch")) &&
                 (java.fail = (*env)->GetStaticMethodID(env, native, "fail", "(II[B)V")) &&
                 (java.read = (*env)->GetMethodID(env, reader, "readStored", "(JI)I")) &&
                 (java.goes_on = (*env)->GetMethodID(env, reader, "goesOn", "()Z")) &&
                 (java.warn = (*env)->GetMethodID(env, reader, "warn", "([B)V")) &&
                 (java.report = (*env)->GetMethodID(env, reader, "report", "(JJJ)V")) &&
                 (java.stored = (*env)->GetFieldID(env, reader, "stored", "[B")) &&
                 (java.count = (*env)->GetFieldID(env, batch, "count", "I")) &&
                 (java.data = (*env)->GetFieldID(env, batch, "data", "[B")) &&
                 (java.starts = (*env)->GetFieldID(env, batch, "starts", "[I")) &&
                 (java.ends = (*env)->GetFieldID(env, batch, "ends", "[I")) &&
                 (java.offsets = (*env)->GetFieldID(env, batch, "offsets", "[J")) &&
                 (java.numbers = (*env)->GetFieldID(env, batch, "numbers", "[J"));
    return found ? JNI_VERSION_1_8 : JNI_ERR;
}

static bool has_thrown(JNIEnv *env) {
    return (*env)->ExceptionCheck(env);
}

static jbyteArray to_java(JNIEnv *env, const void *data, size_t size) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
    if (array)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, data);
    return array;
}

static void throw_error(JNIEnv *env, jclass native, const recsep_error *error) {
    jbyteArray message =
        has_thrown(env) ? NULL : to_java(env, error->message, strlen(error->message));
    if (message)
        (*env)->CallStaticVoidMethod(env, native, java.fail, error->status, error->system_error,
                                     message);
}

static void throw_no_memory(JNIEnv *env, jclass native) {
    throw_error(env, native,
                &(recsep_error){.status = RECSEP_NO_MEMORY, .message = "out of memory"});
}

/* A copy that ends in a NUL, for the caller to free; or NULL, having thrown. */
static char *from_java(JNIEnv *env, jclass native, jbyteArray array, size_t *size) {
    jsize length = (*env)->GetArrayLength(env, array);
    char *copy = calloc((size_t)length + 1, 1);
    if (copy)
        (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)copy);
    else
        throw_no_memory(env, native);
    *size = (size_t)length;
    return copy;
}

static handle *enter(JNIEnv *env, jobject owner, jlong address) {
    handle *self = (handle *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
    self->env = env;
    self->owner = owner;
    return self;
}

/* Reports progress and warnings, and then the error if there is one. */
static void leave(const handle *self, jclass native, recsep_status status,
                  const recsep_error *error) {
    JNIEnv *env = self->env;
    recsep_progress now = recsep_get_progress(self->reader);
    if (!has_thrown(env))
        (*env)->CallVoidMethod(env, self->owner, java.report, (jlong)now.bytes, (jlong)now.skipped,
                               (jlong)now.truncated);
    for (const char *text; !has_thrown(env) && (text = recsep_next_warning(self->reader));) {
        jbyteArray warning = to_java(env, text, strlen(text));
        if (warning)
            (*env)->CallVoidMethod(env, self->owner, java.warn, warning);
        (*env)->DeleteLocalRef(env, warning);
    }
    if (status)
        throw_error(env, native, error);
}

static int64_t read_stored(void *context, void *buffer, size_t capacity, uint64_t offset) {
    const handle *self = context;
    JNIEnv *env = self->env;
    jint size = has_thrown(env) ? -1
                                : (*env)->CallIntMethod(env, self->owner, java.read, (jlong)offset,
                                                        (jint)capacity);
    if (has_thrown(env) || size < 0 || (size_t)size > capacity)
        return -1;
    jbyteArray stored = (*env)->GetObjectField(env, self->owner, java.stored);
    (*env)->GetByteArrayRegion(env, stored, 0, size, buffer);
    (*env)->DeleteLocalRef(env, stored);
    return has_thrown(env) ? -1 : size;
}

static bool tick(void *context) {
    const handle *self = context;
    JNIEnv *env = self->env;
    bool goes_on = !has_thrown(env) && (*env)->CallBooleanMethod(env, self->owner, java.goes_on);
    return !has_thrown(env) && goes_on;
}

NATIVE(jstring, optionName, jbyteArray name) {
    size_t size;
    char *text = from_java(env, native, name, &size);
    const recsep_option_info *info = text ? recsep_option_find(text) : NULL;
    free(text);
    return info ? (*env)->NewStringUTF(env, info->name) : NULL;
}

/* `settings` holds a name, then its value, and so on. */
static bool set_options(JNIEnv *env, jclass native, recsep_options *options,
                        jobjectArray settings) {
    for (jsize i = 0; !has_thrown(env) && i < (*env)->GetArrayLength(env, settings); i += 2) {
        char *pair[2] = {0};
        size_t size = 0;
        for (jsize half = 0; half < 2 && !has_thrown(env); half++) {
            jbyteArray bytes = (*env)->GetObjectArrayElement(env, settings, i + half);
            pair[half] = from_java(env, native, bytes, &size);
            (*env)->DeleteLocalRef(env, bytes);
        }
        recsep_error error;
        if (pair[1] && recsep_set_bytes(options, pair[0], pair[1], size, &error))
            throw_error(env, native, &error);
        free(pair[0]);
        free(pair[1]);
    }
    return !has_thrown(env);
}

/* With no name, this only checks the options. A negative size means a local file. */
NATIVE(jlong, open, jobjectArray settings, jbyteArray name, jlong size, jint columns) {
    handle *self = calloc(1, sizeof *self);
    recsep_options *options = recsep_options_new();
    size_t length;
    char *path = NULL;
    recsep_error error;
    if (!self || !options) {
        throw_no_memory(env, native);
    } else if (set_options(env, native, options, settings) &&
               (!name || (path = from_java(env, native, name, &length)))) {
        self->reader = recsep_open(options, size < 0 ? path : NULL, &error);
        if (!self->reader || recsep_request(self->reader, (unsigned)columns, &error) ||
            (path && size >= 0 &&
             recsep_add_callback(self->reader, path, read_stored, self, (uint64_t)size, &error)))
            throw_error(env, native, &error);
    }
    free(path);
    recsep_options_free(options);
    if (self && self->reader && name && !has_thrown(env)) {
        recsep_on_tick(self->reader, tick, self);
        return (jlong)(intptr_t)self;
    }
    recsep_close(self ? self->reader : NULL);
    free(self);
    return 0;
}

NATIVE(void, close, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_stop(self->reader);
    leave(self, native, RECSEP_OK, NULL);
    recsep_close(self->reader);
    free(self);
}

typedef enum element { BYTES, INTS, LONGS } element;

/* The batch's array, replaced by a larger one if need be; or NULL, having thrown. */
static jarray array_of(JNIEnv *env, jobject batch, jfieldID field, element kind, size_t length) {
    jarray array = has_thrown(env) ? NULL : (*env)->GetObjectField(env, batch, field);
    if (!array || (size_t)(*env)->GetArrayLength(env, array) >= length)
        return array;
    jsize roomy = length > INT32_MAX
                      ? INT32_MAX
                      : (jsize)(length < INT32_MAX / 4 ? length + length / 4 : length);
    array = kind == BYTES  ? (*env)->NewByteArray(env, roomy)
            : kind == INTS ? (*env)->NewIntArray(env, roomy)
                           : (*env)->NewLongArray(env, roomy);
    if (array)
        (*env)->SetObjectField(env, batch, field, array);
    return array;
}

static void put_positions(JNIEnv *env, jobject out, jfieldID field, const uint32_t *positions,
                          size_t count, uint32_t first) {
    jarray array = array_of(env, out, field, INTS, count);
    uint32_t *to = array ? (*env)->GetPrimitiveArrayCritical(env, array, NULL) : NULL;
    if (!to)
        return;
    for (size_t i = 0; i < count; i++)
        to[i] = positions[i] - first;
    (*env)->ReleasePrimitiveArrayCritical(env, array, to, 0);
}

static void put_numbers(JNIEnv *env, jobject out, jfieldID field, const uint64_t *numbers,
                        size_t count) {
    jarray array = numbers ? array_of(env, out, field, LONGS, count) : NULL;
    if (array)
        (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, (const jlong *)numbers);
}

/* One copy to the heap for each batch, within the cache. Nothing in Java then points at native
 * memory, so no row that outlives its task can crash the JVM. */
NATIVE(jboolean, next, jobject owner, jlong address, jobject out, jboolean with_values) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    recsep_batch *batch = NULL;
    leave(self, native, recsep_next(self->reader, &batch, &error), &error);
    if (!batch)
        return false;
    if (with_values) {
        uint32_t first = batch->starts[0];
        size_t size = batch->ends[batch->count - 1] - first;
        jarray data = array_of(env, out, java.data, BYTES, size);
        if (data)
            (*env)->SetByteArrayRegion(env, data, 0, (jsize)size,
                                       (const jbyte *)batch->data + first);
        put_positions(env, out, java.starts, batch->starts, batch->count, first);
        put_positions(env, out, java.ends, batch->ends, batch->count, first);
    }
    put_numbers(env, out, java.offsets, batch->offsets, batch->count);
    put_numbers(env, out, java.numbers, batch->numbers, batch->count);
    if (!has_thrown(env))
        (*env)->SetIntField(env, out, java.count, (jint)batch->count);
    recsep_release(batch);
    return true;
}

NATIVE(jlong, count, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    uint64_t count = 0;
    leave(self, native, recsep_count(self->reader, &count, &error), &error);
    return (jlong)count;
}

/* ---- The first pass. Parts travel as bytes, which these change in place. ---- */

NATIVE(jint, inspect, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    recsep_splitting splitting = RECSEP_SPLIT_NEVER;
    leave(self, native, recsep_inspect(self->reader, 0, &splitting, &error), &error);
    return (jint)splitting;
}

NATIVE(jbyteArray, newPart, jlong start, jlong end) {
    (void)native;
    recsep_part part;
    recsep_part_init(&part, (uint64_t)start, (uint64_t)end);
    return to_java(env, &part, sizeof part);
}

typedef enum step { SUMMARIZE, SETTLE, USE } step;

NATIVE(void, withParts, jobject owner, jlong address, jint what, jbyteArray bytes) {
    handle *self = enter(env, owner, address);
    size_t size;
    recsep_part *parts = (recsep_part *)(void *)from_java(env, native, bytes, &size);
    recsep_error error;
    if (parts && size >= sizeof *parts) {
        recsep_status status =
            what == SUMMARIZE ? recsep_summarize(self->reader, parts, &error)
            : what == SETTLE  ? recsep_settle(self->reader, parts, size / sizeof *parts, &error)
                              : recsep_use_part(self->reader, parts, &error);
        leave(self, native, status, &error);
    }
    if (!has_thrown(env))
        (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)size, (const jbyte *)parts);
    free(parts);
}

NATIVE(void, combine, jbyteArray bytes, jbooleanArray pending) {
    size_t size;
    recsep_part *parts = (recsep_part *)(void *)from_java(env, native, bytes, &size);
    if (!parts)
        return;
    recsep_combine(parts, size / sizeof *parts);
    (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)size, (const jbyte *)parts);
    for (size_t i = 0; i < size / sizeof *parts && !has_thrown(env); i++)
        (*env)->SetBooleanArrayRegion(env, pending, (jsize)i, 1,
                                      &(jboolean){parts[i].pending != 0});
    free(parts);
}
