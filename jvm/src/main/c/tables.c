/* The natives of a reader on a table. */
#include "reader.h"

/* The calls that give plain bytes, in the order of FileRecords.Account. */
NATIVE(jbyteArray, describe, jobject owner, jlong address, jint account) {
    static recsep_status (*const calls[])(recsep_reader *, const void **, size_t *,
                                          recsep_error *) = {recsep_describe_names, recsep_survey,
                                                             recsep_describe_table};
    handle *self = enter(env, owner, address);
    recsep_error error;
    const void *data = NULL;
    size_t size = 0;
    leave(self, native, calls[account](self->reader, &data, &size, &error), &error);
    return has_thrown(env) ? NULL : to_java(env, size ? data : "", size);
}

NATIVE(void, useDescription, jobject owner, jlong address, jboolean are_surveys, jbyteArray bytes) {
    handle *self = enter(env, owner, address);
    size_t size;
    char *data = from_java(env, native, bytes, &size);
    recsep_error error;
    if (data)
        leave(self, native,
              (are_surveys ? recsep_use_surveys : recsep_use_description)(self->reader, data, size,
                                                                          &error),
              &error);
    free(data);
}

#define TEXTS_PER_FIELD 4

/* Each column's name, type and declaration, and a text that is empty unless it is in the rows. */
NATIVE(jobjectArray, declarations, jobject owner, jlong address) {
    handle *self = enter(env, owner, address);
    recsep_error error;
    const recsep_field *fields = NULL;
    size_t count = 0;
    leave(self, native, recsep_get_schema(self->reader, &fields, &count, &error), &error);
    jclass bytes = has_thrown(env) ? NULL : (*env)->FindClass(env, "[B");
    jobjectArray all =
        bytes ? (*env)->NewObjectArray(env, TEXTS_PER_FIELD * (jsize)count, bytes, NULL) : NULL;
    for (jsize i = 0; all && (size_t)i < TEXTS_PER_FIELD * count && !has_thrown(env); i++) {
        const recsep_field *field = &fields[i / TEXTS_PER_FIELD];
        const char *text = (const char *[]){field->name, field->type, field->declaration,
                                            field->is_in_rows ? "y" : ""}[i % TEXTS_PER_FIELD];
        jbyteArray one = to_java(env, text, strlen(text));
        if (one)
            (*env)->SetObjectArrayElement(env, all, i, one);
        (*env)->DeleteLocalRef(env, one);
    }
    return all;
}

/* `rules` holds the changes and then the offsets. A reader has one zone, which the first call sets.
 */
NATIVE(void, setTimeZone, jobject owner, jlong address, jbyteArray field, jlongArray rules) {
    handle *self = enter(env, owner, address);
    if (!self->zone_memory) {
        jsize length = (*env)->GetArrayLength(env, rules);
        int64_t *memory = self->zone_memory = malloc((size_t)length * sizeof *memory);
        if (!memory) {
            throw_no_memory(env, native);
            return;
        }
        (*env)->GetLongArrayRegion(env, rules, 0, length, (jlong *)memory);
        self->zone = (recsep_time_zone){(size_t)length / 2, memory, memory + length / 2};
    }
    size_t size;
    char *name = from_java(env, native, field, &size);
    recsep_error error;
    if (name)
        leave(self, native, recsep_set_time_zone(self->reader, name, &self->zone, &error), &error);
    free(name);
}

static bool start_stream(handle *self, jclass native) {
    recsep_error error;
    recsep_status status =
        recsep_export_arrow(self->reader, NULL, RECSEP_ARROW_STRING, &self->stream, &error);
    if (status)
        leave(self, native, status, &error);
    else if (self->stream.get_schema(&self->stream, &self->schema))
        throw_no_memory(self->env, native);
    return !has_thrown(self->env);
}

static bool is_text(const char *format) {
    return *format == 'u' || *format == 'z';
}

/* The bytes of a column's values, or of its offsets. */
static size_t values_size(const char *format, size_t rows) {
    if (is_text(format))
        return (rows + 1) * sizeof(int32_t);
    if (*format == 'b')
        return (rows + 7) / 8;
    bool has_four = *format == 'i' || *format == 'f' || strcmp(format, "tdD") == 0;
    return rows * (*format == 'c'   ? 1
                   : *format == 's' ? 2
                   : *format == 'd' ? 16
                   : has_four       ? 4
                                    : 8);
}

static void put_buffer(JNIEnv *env, jobjectArray buffers, jsize place, const void *data,
                       size_t size) {
    if (has_thrown(env) || !size)
        return;
    jbyteArray array = (*env)->GetObjectArrayElement(env, buffers, place);
    if ((size_t)(*env)->GetArrayLength(env, array) < size) {
        (*env)->DeleteLocalRef(env, array);
        if (!(array = (*env)->NewByteArray(env, with_room(size))))
            return;
        (*env)->SetObjectArrayElement(env, buffers, place, array);
    }
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, data);
    (*env)->DeleteLocalRef(env, array);
}

/* As with records, one copy to the heap keeps Java from pointing at native memory. It takes as many
 * of the first columns as `nulls` is long, and returns the number of rows, or -1 at the end. */
NATIVE(jint, nextRows, jobject owner, jlong address, jobjectArray buffers, jintArray nulls) {
    handle *self = enter(env, owner, address);
    if (!self->schema.release && !start_stream(self, native))
        return -1;
    struct ArrowArray array;
    const recsep_error *error = recsep_arrow_error(&self->stream);
    bool failed = self->stream.get_next(&self->stream, &array);
    leave(self, native, failed ? error->status : RECSEP_OK, error);
    if (failed || !array.release)
        return -1;
    size_t rows = (size_t)array.length;
    tell_member(self, native, recsep_arrow_path(&self->stream));
    for (jsize i = 0;
         !has_thrown(env) && i < (*env)->GetArrayLength(env, nulls) && i < array.n_children; i++) {
        const struct ArrowArray *column = array.children[i];
        const char *format = self->schema.children[i]->format;
        (*env)->SetIntArrayRegion(env, nulls, i, 1, &(jint){(jint)column->null_count});
        put_buffer(env, buffers, 3 * i, column->buffers[0],
                   column->null_count ? (rows + 7) / 8 : 0);
        put_buffer(env, buffers, 3 * i + 1, column->buffers[1], values_size(format, rows));
        if (is_text(format))
            put_buffer(env, buffers, 3 * i + 2, column->buffers[2],
                       (size_t)((const int32_t *)column->buffers[1])[rows]);
    }
    array.release(&array);
    return (jint)rows;
}
