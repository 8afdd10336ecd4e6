/* The natives of recsep.io.Tasks. */
#include "native.h"

#define SLICE_FIELDS 5

static jlongArray slices_to_java(JNIEnv *env, jclass native, const recsep_slice *slices,
                                 size_t count) {
    if (count > INT32_MAX / SLICE_FIELDS)
        throw_no_memory(env, native);
    jlongArray array =
        has_thrown(env) ? NULL : (*env)->NewLongArray(env, (jsize)count * SLICE_FIELDS);
    for (jsize i = 0; array && (size_t)i < count; i++) {
        const recsep_slice *one = &slices[i];
        const jlong fields[SLICE_FIELDS] = {one->kind, (jlong)one->task, (jlong)one->file,
                                            (jlong)one->start, (jlong)one->end};
        (*env)->SetLongArrayRegion(env, array, i * SLICE_FIELDS, SLICE_FIELDS, fields);
    }
    return array;
}

_Static_assert(sizeof(recsep_splitting) == sizeof(jint), "splittings cross as an int[]");

NATIVE(jlongArray, planTasks, jobjectArray settings, jlong most_bytes, jlong open_cost,
       jlong fewest_tasks, jlongArray file_sizes, jintArray answers) {
    jsize files = (*env)->GetArrayLength(env, file_sizes);
    uint64_t *sizes = calloc((size_t)files + 1, sizeof *sizes);
    recsep_splitting *splittings = calloc((size_t)files + 1, sizeof *splittings);
    if (sizes && splittings) {
        (*env)->GetLongArrayRegion(env, file_sizes, 0, files, (jlong *)sizes);
        if (answers)
            (*env)->GetIntArrayRegion(env, answers, 0, files, (jint *)splittings);
    } else {
        throw_no_memory(env, native);
    }
    recsep_reader *reader = has_thrown(env) ? NULL : open_reader(env, native, settings);
    const recsep_task_sizes task_sizes = {(uint64_t)most_bytes, (uint64_t)open_cost,
                                          (uint64_t)fewest_tasks};
    recsep_slice *slices = NULL;
    size_t count = 0;
    recsep_error error;
    if (reader && recsep_plan_tasks(reader, &task_sizes, sizes, answers ? splittings : NULL,
                                    (size_t)files, &slices, &count, &error))
        throw_error(env, native, &error);
    jlongArray array = slices_to_java(env, native, slices, count);
    free(slices);
    free(sizes);
    free(splittings);
    recsep_close(reader);
    return array;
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
