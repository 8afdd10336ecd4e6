/* The path rules, on the callbacks of recsep.io.Listing. An exception stays pending while the
 * library returns. */
#include "native.h"

#include <errno.h>

typedef struct callbacks {
    JNIEnv *env;
    jobject listing;
} callbacks;

/* Where Native.answer puts an entry: in a listing, or else here. */
typedef struct question {
    recsep_listing *listing;
    recsep_entry entry;
} question;

static int ask(const callbacks *self, jmethodID method, const char *path, question *asked) {
    JNIEnv *env = self->env;
    jbyteArray bytes = to_java(env, path, strlen(path));
    bool exists = bytes && (*env)->CallBooleanMethod(env, self->listing, method, bytes,
                                                     (jlong)(intptr_t)asked);
    (*env)->DeleteLocalRef(env, bytes);
    return has_thrown(env) ? -1 : exists ? 0 : ENOENT;
}

NATIVE(void, answer, jlong address, jbyteArray name, jboolean is_directory, jboolean is_link,
       jint id) {
    question *asked = (question *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
    asked->entry = (recsep_entry){is_directory ? RECSEP_ENTRY_DIRECTORY
                                  : is_link    ? RECSEP_ENTRY_LINK
                                               : RECSEP_ENTRY_FILE,
                                  (size_t)id};
    size_t size;
    char *text = asked->listing ? from_java(env, native, name, &size) : NULL;
    if (text && recsep_add_entry(asked->listing, text, asked->entry))
        throw_no_memory(env, native);
    free(text);
}

static int stat_in_java(void *context, const char *path, recsep_entry *entry) {
    question asked = {0};
    int outcome = ask(context, java.stat, path, &asked);
    *entry = asked.entry;
    return outcome;
}

static int list_in_java(void *context, const char *path, recsep_listing *listing) {
    return ask(context, java.list, path, &(question){.listing = listing});
}

static int found_in_java(void *context, const char *path, size_t below, const char *members,
                         size_t id) {
    const callbacks *self = context;
    JNIEnv *env = self->env;
    jbyteArray missing = id == RECSEP_MISSING_ID ? to_java(env, path, strlen(path)) : NULL;
    jbyteArray glob = members ? to_java(env, members, strlen(members)) : NULL;
    if (!has_thrown(env))
        (*env)->CallVoidMethod(env, self->listing, java.found, (jint)id, missing, glob,
                               (jint)strlen(path + below));
    (*env)->DeleteLocalRef(env, glob);
    (*env)->DeleteLocalRef(env, missing);
    return has_thrown(env) ? -1 : 0;
}

NATIVE(void, findFiles, jobjectArray settings, jobject listing, jbyteArray path, jboolean exact) {
    recsep_reader *reader = open_reader(env, native, settings);
    size_t size;
    char *text = reader ? from_java(env, native, path, &size) : NULL;
    const recsep_file_system system = {stat_in_java, list_in_java, found_in_java,
                                       &(callbacks){env, listing}};
    recsep_error error;
    if (text && recsep_find_files(reader, &system, text,
                                  exact ? RECSEP_PATH_EXACT : RECSEP_PATH_LIST, &error))
        throw_error(env, native, &error);
    free(text);
    recsep_close(reader);
}
