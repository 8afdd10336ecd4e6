/* What stands behind a recsep.io.FileRecords. */
#ifndef RECSEP_JVM_READER_H
#define RECSEP_JVM_READER_H

#include "native.h"

/* The library calls back only during a call, and on its thread, so `env` and `owner` are current.
 */
typedef struct handle {
    recsep_reader *reader;
    JNIEnv *env;
    jobject owner;
    recsep_columns columns;
    bool with_values;
    char *member; /* as Java was last told of it */

    /* For a table. */
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    recsep_time_zone zone;
    int64_t *zone_memory;
} handle;

handle *enter(JNIEnv *env, jobject owner, jlong address);

/* Reports progress and warnings, and then the error if there is one. */
void leave(const handle *self, jclass native, recsep_status status, const recsep_error *error);

/* Tells Java where the next records come from, if that is a new member of an archive. */
void tell_member(handle *self, jclass native, const char *path_text);

/* The length to give an array that is too short, so that it seldom grows again. */
jsize with_room(size_t length);

#endif
