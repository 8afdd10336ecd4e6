/* The natives of a reader on one file. */
#include "reader.h"

/* What stands for a size, as in FileRecords. */
enum { LOCAL = -1, MISSING = -2, CORRUPT = -3 };

handle *enter(JNIEnv *env, jobject owner, jlong address) {
    handle *self = (handle *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
    self->env = env;
    self->owner = owner;
    return self;
}

void leave(const handle *self, jclass native, recsep_status status, const recsep_error *error) {
    JNIEnv *env = self->env;
    recsep_progress now = recsep_get_progress(self->reader);
    if (!has_thrown(env))
        (*env)->CallVoidMethod(env, self->owner, java.report, (jlong)now.bytes,
                               (jlong)(now.skipped + recsep_bad_rows(self->reader)),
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

void tell_member(handle *self, jclass native, const char *path_text) {
    JNIEnv *env = self->env;
    const char *member = path_text + strlen(recsep_file_text(self->reader, 0));
    if (has_thrown(env) || strcmp(member, self->member ? self->member : "") == 0)
        return;
    free(self->member);
    if (!(self->member = strdup(member))) {
        throw_no_memory(env, native);
        return;
    }
    jbyteArray text = to_java(env, member, strlen(member));
    if (text)
        (*env)->CallVoidMethod(env, self->owner, java.enter_member, text);
}

static int64_t read_stored(void *context, void *buffer, size_t capacity, uint64_t offset) {
    const handle *self = context;
    JNIEnv *env = self->env;
    jint size = has_thrown(env) ? -1
                                : (*env)->CallIntMethod(env, self->owner, java.read, (jlong)offset,
                                                        (jint)capacity);
    if (!has_thrown(env) && (size == MISSING || size == CORRUPT))
        return size == MISSING ? RECSEP_READ_MISSING : RECSEP_READ_CORRUPT;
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

static unsigned request_for(handle *self, bool text, bool keys) {
    for (size_t i = 0; i < self->columns.count; i++)
        self->with_values |= self->columns.list[i] == RECSEP_COLUMN_VALUE;
    unsigned request = self->columns.request | (text ? RECSEP_TEXT : 0U);
    if (keys)
        request = (request & ~(unsigned)RECSEP_OFFSETS) | RECSEP_KEYS;
    return request || self->with_values ? request : RECSEP_COUNT_ONLY;
}

static bool request_columns(handle *self, jclass native, jbyteArray names, bool text, bool keys) {
    JNIEnv *env = self->env;
    recsep_error error;
    if (names && !(*env)->GetArrayLength(env, names))
        return true;
    if ((!names || parse_columns(env, native, names, &self->columns)) &&
        recsep_request(self->reader, request_for(self, text, keys), &error))
        throw_error(env, native, &error);
    return !has_thrown(env);
}

/* `columns` is null for none, and empty for a table's own. With a null name there is no input. */
NATIVE(jlong, open, jobjectArray settings, jbyteArray name, jlong size, jbyteArray columns,
       jboolean text, jboolean keys) {
    handle *self = calloc(1, sizeof *self);
    if (!self) {
        throw_no_memory(env, native);
        return 0;
    }
    size_t length;
    char *path = NULL;
    recsep_error error;
    self->env = env;
    if ((self->reader = open_reader(env, native, settings)) &&
        request_columns(self, native, columns, text, keys) && name &&
        (path = from_java(env, native, name, &length)) &&
        (size == LOCAL ? recsep_add_exact_path(self->reader, path, &error)
         : size == MISSING
             ? recsep_add_missing(self->reader, path, &error)
             : recsep_add_callback(self->reader, path, read_stored, self, (uint64_t)size, &error)))
        throw_error(env, native, &error);
    free(path);
    if (!has_thrown(env)) {
        recsep_on_tick(self->reader, tick, self);
        return (jlong)(intptr_t)self;
    }
    recsep_close(self->reader);
    free(self);
    return 0;
}

NATIVE(void, chooseMembers, jobject owner, jlong address, jbyteArray glob, jint found_length) {
    handle *self = enter(env, owner, address);
    size_t size;
    char *text = from_java(env, native, glob, &size);
    recsep_error error;
    recsep_mark_found(self->reader, (size_t)found_length);
    if (text)
        leave(self, native, recsep_choose_members(self->reader, text, &error), &error);
    free(text);
}

NATIVE(void, close, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_stop(self->reader);
    leave(self, native, RECSEP_OK, NULL);
    if (self->schema.release)
        self->schema.release(&self->schema);
    if (self->stream.release)
        self->stream.release(&self->stream);
    recsep_close(self->reader);
    free(self->zone_memory);
    free(self->member);
    free(self);
}

typedef enum element { BYTES, INTS } element;

jsize with_room(size_t length) {
    return length > INT32_MAX ? INT32_MAX
                              : (jsize)(length < INT32_MAX / 4 ? length + length / 4 : length);
}

/* The batch's array, replaced by a larger one if need be; or NULL, having thrown. */
static jarray array_of(JNIEnv *env, jobject batch, jfieldID field, element kind, size_t length) {
    jarray array = has_thrown(env) ? NULL : (*env)->GetObjectField(env, batch, field);
    if (!array || (size_t)(*env)->GetArrayLength(env, array) >= length)
        return array;
    array = kind == BYTES ? (*env)->NewByteArray(env, with_room(length))
                          : (*env)->NewIntArray(env, with_room(length));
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

/* Puts each column of numbers at its place in the batch's array of arrays. */
static void put_numbers(JNIEnv *env, jobject out, const recsep_columns *columns,
                        const recsep_batch *batch) {
    for (jsize i = 0; (size_t)i < columns->count && !has_thrown(env); i++) {
        const uint64_t *numbers = recsep_column_numbers(batch, columns->list[i]);
        if (!numbers)
            continue;
        jobjectArray all = (*env)->GetObjectField(env, out, java.numbers);
        jlongArray array = (*env)->GetObjectArrayElement(env, all, i);
        if (array && (size_t)(*env)->GetArrayLength(env, array) < batch->count &&
            (array = (*env)->NewLongArray(env, with_room(batch->count))))
            (*env)->SetObjectArrayElement(env, all, i, array);
        if (!has_thrown(env))
            (*env)->SetLongArrayRegion(env, array, 0, (jsize)batch->count, (const jlong *)numbers);
    }
}

/* One copy to the heap for each batch, within the cache. Nothing in Java then points at native
 * memory, so no row that outlives its task can crash the JVM. */
NATIVE(jboolean, next, jobject owner, jlong address, jobject out) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    recsep_batch *batch = NULL;
    leave(self, native, recsep_next(self->reader, &batch, &error), &error);
    if (!batch)
        return false;
    if (self->with_values) {
        uint32_t first = batch->starts[0];
        size_t size = batch->ends[batch->count - 1] - first;
        jarray data = array_of(env, out, java.data, BYTES, size);
        if (data)
            (*env)->SetByteArrayRegion(env, data, 0, (jsize)size,
                                       (const jbyte *)batch->data + first);
        put_positions(env, out, java.starts, batch->starts, batch->count, first);
        put_positions(env, out, java.ends, batch->ends, batch->count, first);
    }
    put_numbers(env, out, &self->columns, batch);
    tell_member(self, native, batch->path_text);
    if (!has_thrown(env))
        (*env)->SetIntField(env, out, java.count, (jint)batch->count);
    recsep_release(batch);
    return true;
}

/* ---- The first pass. Parts travel as bytes, which these change in place. ---- */

NATIVE(jint, inspect, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    recsep_splitting splitting = RECSEP_SPLIT_NEVER;
    leave(self, native, recsep_inspect(self->reader, 0, &splitting, &error), &error);
    return (jint)splitting;
}

NATIVE(void, withParts, jobject owner, jlong address, jboolean use, jbyteArray bytes) {
    handle *self = enter(env, owner, address);
    size_t size;
    recsep_part *parts = (recsep_part *)(void *)from_java(env, native, bytes, &size);
    recsep_error error;
    if (parts && size >= sizeof *parts) {
        recsep_status status =
            use ? recsep_use_part(self->reader, parts, &error)
                : recsep_run_pass(self->reader, parts, size / sizeof *parts, &error);
        leave(self, native, status, &error);
    }
    if (!has_thrown(env))
        (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)size, (const jbyte *)parts);
    free(parts);
}
