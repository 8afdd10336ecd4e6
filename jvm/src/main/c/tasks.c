/* The natives of recsep.io.Tasks. */
#include "native.h"

/* Gives the start and the end of each file's share. Files are not cut, so each has at most a slice.
 */
NATIVE(jlongArray, planShard, jobjectArray settings, jlongArray file_sizes) {
    jsize files = (*env)->GetArrayLength(env, file_sizes);
    uint64_t *sizes = calloc((size_t)files + 1, sizeof *sizes);
    recsep_splitting *never = calloc((size_t)files + 1, sizeof *never);
    if (sizes && never)
        (*env)->GetLongArrayRegion(env, file_sizes, 0, files, (jlong *)sizes);
    else
        throw_no_memory(env, native);
    recsep_reader *reader = has_thrown(env) ? NULL : open_reader(env, native, settings);
    recsep_slice *slices = NULL;
    size_t count = 0;
    recsep_error error;
    if (reader && recsep_plan_tasks(reader, &(recsep_task_sizes){.most_bytes = UINT64_MAX}, sizes,
                                    never, (size_t)files, &slices, &count, &error))
        throw_error(env, native, &error);
    jlongArray shares = has_thrown(env) ? NULL : (*env)->NewLongArray(env, 2 * files);
    for (size_t i = 0; shares && i < count; i++)
        (*env)->SetLongArrayRegion(env, shares, 2 * (jsize)slices[i].file, 2,
                                   (jlong[]){(jlong)slices[i].start, (jlong)slices[i].end});
    free(slices);
    free(sizes);
    free(never);
    recsep_close(reader);
    return shares;
}

NATIVE(jbyteArray, newPart, jlong start, jlong end) {
    (void)native;
    recsep_part part;
    recsep_part_init(&part, (uint64_t)start, (uint64_t)end);
    return to_java(env, &part, sizeof part);
}

/* Combines the parts in place, and gives each task as its first part and its count. */
NATIVE(jintArray, planPass, jbyteArray bytes, jint round) {
    size_t size;
    recsep_part *parts = (recsep_part *)(void *)from_java(env, native, bytes, &size);
    recsep_pass_task *tasks = calloc(size / sizeof *parts + 1, sizeof *tasks);
    jintArray array = NULL;
    if (parts && tasks) {
        jsize count = (jsize)recsep_plan_pass(parts, size / sizeof *parts, (unsigned)round, tasks);
        (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)size, (const jbyte *)parts);
        array = (*env)->NewIntArray(env, 2 * count);
        for (jsize i = 0; array && i < count; i++)
            (*env)->SetIntArrayRegion(env, array, 2 * i, 2,
                                      (jint[]){(jint)tasks[i].first, (jint)tasks[i].count});
    } else {
        throw_no_memory(env, native);
    }
    free(tasks);
    free(parts);
    return array;
}
