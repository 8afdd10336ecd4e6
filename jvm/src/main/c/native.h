/* The natives of recsep.io.Native. Text crosses as UTF-8 bytes, which JNI's strings are not. */
#ifndef RECSEP_JVM_NATIVE_H
#define RECSEP_JVM_NATIVE_H

#include "recsep.h"

#include <jni.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(type, name, ...)                                                                    \
    JNIEXPORT type JNICALL Java_recsep_io_Native_##name(JNIEnv *env, jclass native, __VA_ARGS__)

typedef struct java_members {
    jmethodID fail, read, goes_on, warn, enter_member, report, stat, list, found, write;
    jfieldID stored, count, data, starts, ends, numbers;
} java_members;

extern java_members java;
extern const recsep_error no_memory;

static inline bool has_thrown(JNIEnv *env) {
    return (*env)->ExceptionCheck(env);
}

/* These leave an earlier exception in place. */
void throw_error(JNIEnv *env, jclass native, const recsep_error *error);
void throw_no_memory(JNIEnv *env, jclass native);

/* The rest return NULL or false when they have thrown. */

jbyteArray to_java(JNIEnv *env, const void *data, size_t size);

/* A copy that ends in a NUL, for the caller to free. */
char *from_java(JNIEnv *env, jclass native, jbyteArray array, size_t *size);

/* `settings` holds a name, then its value, and so on. */
recsep_options *options_from(JNIEnv *env, jclass native, jobjectArray settings);

/* A reader with no input. */
recsep_reader *open_reader(JNIEnv *env, jclass native, jobjectArray settings);

bool parse_columns(JNIEnv *env, jclass native, jbyteArray names, recsep_columns *columns);

#endif
