/* What the natives share, and those about options and columns. */
#include "native.h"

#include <errno.h>

java_members java;
const recsep_error no_memory = {.status = RECSEP_NO_MEMORY, .message = "out of memory"};

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, void *reserved) {
    (void)reserved;
    JNIEnv *env;
    if ((*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    jclass native, reader, batch, listing, stream;
    bool found = (native = (*env)->FindClass(env, "recsep/io/Native")) &&
                 (reader = (*env)->FindClass(env, "recsep/io/FileRecords")) &&
                 (batch = (*env)->FindClass(env, "recsep/io/Batch")) &&
                 (listing = (*env)->FindClass(env, "recsep/io/Listing")) &&
                 (stream = (*env)->FindClass(env, "java/io/OutputStream")) &&
                 (java.write = (*env)->GetMethodID(env, stream, "write", "([BII)V")) &&
                 (java.stat = (*env)->GetMethodID(env, listing, "stat", "([BJ)Z")) &&
                 (java.list = (*env)->GetMethodID(env, listing, "list", "([BJ)Z")) &&
                 (java.found = (*env)->GetMethodID(env, listing, "found", "(I[B[BI)V")) &&
                 (java.fail = (*env)->GetStaticMethodID(env, native, "fail", "([BZZZ)V")) &&
                 (java.read = (*env)->GetMethodID(env, reader, "readStored", "(JI)I")) &&
                 (java.goes_on = (*env)->GetMethodID(env, reader, "goesOn", "()Z")) &&
                 (java.warn = (*env)->GetMethodID(env, reader, "warn", "([B)V")) &&
                 (java.enter_member = (*env)->GetMethodID(env, reader, "enterMember", "([B)V")) &&
                 (java.report = (*env)->GetMethodID(env, reader, "report", "(JJJ)V")) &&
                 (java.stored = (*env)->GetFieldID(env, reader, "stored", "[B")) &&
                 (java.count = (*env)->GetFieldID(env, batch, "count", "I")) &&
                 (java.data = (*env)->GetFieldID(env, batch, "data", "[B")) &&
                 (java.starts = (*env)->GetFieldID(env, batch, "starts", "[I")) &&
                 (java.ends = (*env)->GetFieldID(env, batch, "ends", "[I")) &&
                 (java.numbers = (*env)->GetFieldID(env, batch, "numbers", "[[J"));
    return found ? JNI_VERSION_1_8 : JNI_ERR;
}

jbyteArray to_java(JNIEnv *env, const void *data, size_t size) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
    if (array)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, data);
    return array;
}

void throw_error(JNIEnv *env, jclass native, const recsep_error *error) {
    jbyteArray message =
        has_thrown(env) ? NULL : to_java(env, error->message, strlen(error->message));
    bool misused = error->status == RECSEP_UNKNOWN_OPTION || error->status == RECSEP_BAD_OPTION;
    if (message)
        (*env)->CallStaticVoidMethod(env, native, java.fail, message, misused,
                                     error->status == RECSEP_STOPPED,
                                     error->system_error == ENOENT);
}

void throw_no_memory(JNIEnv *env, jclass native) {
    throw_error(env, native, &no_memory);
}

char *from_java(JNIEnv *env, jclass native, jbyteArray array, size_t *size) {
    jsize length = (*env)->GetArrayLength(env, array);
    char *copy = calloc((size_t)length + 1, 1);
    if (copy)
        (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)copy);
    else
        throw_no_memory(env, native);
    *size = (size_t)length;
    return copy;
}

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
        if (pair[1] && recsep_add_option(options, pair[0], pair[1], size, &error))
            throw_error(env, native, &error);
        free(pair[0]);
        free(pair[1]);
    }
    return !has_thrown(env);
}

recsep_options *options_from(JNIEnv *env, jclass native, jobjectArray settings) {
    recsep_options *options = recsep_options_new();
    if (!options)
        throw_no_memory(env, native);
    else if (set_options(env, native, options, settings))
        return options;
    recsep_options_free(options);
    return NULL;
}

recsep_reader *open_reader(JNIEnv *env, jclass native, jobjectArray settings) {
    recsep_options *options = options_from(env, native, settings);
    recsep_error error;
    recsep_reader *reader = options ? recsep_open(options, NULL, &error) : NULL;
    if (options && !reader)
        throw_error(env, native, &error);
    recsep_options_free(options);
    return reader;
}

NATIVE(void, check, jobjectArray settings) {
    recsep_close(open_reader(env, native, settings));
}

static const recsep_option_info *find_option(JNIEnv *env, jclass native, jbyteArray name) {
    size_t size;
    char *text = from_java(env, native, name, &size);
    const recsep_option_info *info = text ? recsep_option_find(text) : NULL;
    free(text);
    return info;
}

NATIVE(jstring, optionName, jbyteArray name) {
    const recsep_option_info *info = find_option(env, native, name);
    return info ? (*env)->NewStringUTF(env, info->name) : NULL;
}

NATIVE(jboolean, optionRepeats, jbyteArray name) {
    const recsep_option_info *info = find_option(env, native, name);
    return info && info->repeats;
}

NATIVE(jboolean, optionIsForTables, jbyteArray name) {
    const recsep_option_info *info = find_option(env, native, name);
    return info && info->group == RECSEP_GROUP_TABLE;
}

NATIVE(jboolean, isSet, jobjectArray settings, jbyteArray name) {
    const recsep_option_info *info = find_option(env, native, name);
    recsep_options *options = info ? options_from(env, native, settings) : NULL;
    bool is_set = options && recsep_get(options, info->name, NULL);
    recsep_options_free(options);
    return is_set;
}

NATIVE(jboolean, choosesRule, jobjectArray settings) {
    recsep_options *options = options_from(env, native, settings);
    bool chooses = options && recsep_chooses_rule(options);
    recsep_options_free(options);
    return chooses;
}

NATIVE(jboolean, choosesTable, jobjectArray settings) {
    recsep_options *options = options_from(env, native, settings);
    bool chooses = options && recsep_chooses_table(options);
    recsep_options_free(options);
    return chooses;
}

NATIVE(jstring, columnName, jint column) {
    (void)native;
    const recsep_column_info *info = recsep_column_at((size_t)column);
    return info ? (*env)->NewStringUTF(env, info->name) : NULL;
}

bool parse_columns(JNIEnv *env, jclass native, jbyteArray names, recsep_columns *columns) {
    size_t size;
    char *list = from_java(env, native, names, &size);
    recsep_error error;
    bool ok = list && !recsep_parse_columns(list, columns, &error);
    if (list && !ok)
        throw_error(env, native, &error);
    free(list);
    return ok;
}

NATIVE(jboolean, columnIsNumber, jbyteArray name) {
    recsep_columns columns;
    return parse_columns(env, native, name, &columns) &&
           recsep_column_at(columns.list[0])->is_number;
}
