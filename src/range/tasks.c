#include "range/tasks.h"

#include "range/shard.h"

#define MOST_SLICES 1000000 /* of one file */
/* The first round guesses each part's start, and the second mends wrong guesses. What is left after
 * that defeats guessing, so one task goes through it in order. */
#define PARALLEL_ROUNDS 2

typedef struct planner {
    uint64_t task_size;
    uint64_t open_cost;
    size_t tasks;  /* begun so far */
    uint64_t load; /* of the latest task, or RECSEP_UNKNOWN if no file may join it */
    rs_buffer *slices;
    recsep_error *error;
} planner;

static uint64_t sum(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static bool add_slice(planner *plan, recsep_slice_kind kind, size_t file, rs_range range) {
    bool packs = kind == RECSEP_SLICE_FILE;
    if (kind != RECSEP_SLICE_BEFORE && !(packs && sum(plan->load, range.end) <= plan->task_size)) {
        plan->tasks++;
        plan->load = 0;
    }
    plan->load = packs ? sum(plan->load, sum(range.end, plan->open_cost)) : RECSEP_UNKNOWN;
    size_t task = kind == RECSEP_SLICE_BEFORE ? plan->tasks : plan->tasks - 1;
    recsep_slice slice = {kind, task, file, range.start, range.end};
    return rs_buffer_append(plan->slices, &slice, sizeof slice, plan->error);
}

/* Into nearly equal slices, of at most a task's size. */
static bool cut(planner *plan, recsep_slice_kind kind, size_t file, rs_range range) {
    uint64_t length = range.end - range.start;
    uint64_t count = length / plan->task_size + (length % plan->task_size != 0);
    if (count > MOST_SLICES)
        return rs_fail_option(
            plan->error, "a file may be cut into at most %d tasks; make them larger", MOST_SLICES);
    for (uint64_t i = 0, start = range.start; i < count; i++) {
        uint64_t end = start + length / count + (i < length % count);
        RS_TRY(add_slice(plan, kind, file, (rs_range){start, end}));
        start = end;
    }
    return true;
}

static bool add_file(planner *plan, const rs_task_files *files, size_t file, rs_range share) {
    uint64_t size = files->sizes[file];
    bool whole = !share.start && share.end >= size;
    share.end = RS_MIN(share.end, size);
    bool large = size != RECSEP_UNKNOWN && size > plan->task_size;
    if (!files->splittings)
        return !large || add_slice(plan, RECSEP_SLICE_RANGE, file, share);
    switch (large ? files->splittings[file] : RECSEP_SPLIT_NEVER) {
    case RECSEP_SPLIT_FREELY:
        return cut(plan, RECSEP_SLICE_RANGE, file, share);
    case RECSEP_SPLIT_AFTER_FIRST_PASS:
        return cut(plan, RECSEP_SLICE_BEFORE, file, (rs_range){0, share.start}) &&
               cut(plan, RECSEP_SLICE_PART, file, share);
    default:
        return add_slice(plan, whole ? RECSEP_SLICE_FILE : RECSEP_SLICE_RANGE, file, share);
    }
}

bool rs_tasks_plan(const rs_settings *settings, const recsep_task_sizes *task_sizes,
                   const rs_task_files *files, rs_buffer *slices, recsep_error *error) {
    bool sharded = settings->is_set[RS_OPTION_shard];
    if (settings->is_set[RS_OPTION_range])
        return rs_fail_option(error, "range is not for a cluster, which chooses the ranges; "
                                     "shard reads a share of the input");
    if (settings->is_set[RS_OPTION_tail])
        return rs_fail_option(error, "tail is not for a cluster, as no task sees all the input");
    if (settings->follow || settings->is_set[RS_OPTION_flush_after])
        return rs_fail_option(error,
                              "follow and flush-after are not for a cluster, whose tasks must end");
    if (!task_sizes->most_bytes)
        return rs_fail_option(error, "a task's size must be at least 1 byte");
    uint64_t total = 0;
    uint64_t work = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (sharded && files->sizes[i] == RECSEP_UNKNOWN)
            return rs_fail_option(error, "shard needs the size of every input, and one has none");
        total = sum(total, files->sizes[i]);
        work = sum(work, sum(files->sizes[i], task_sizes->open_cost));
    }
    uint64_t even =
        work / (sharded ? settings->shard.count : 1) / RS_MAX(task_sizes->fewest_tasks, 1);
    uint64_t wanted = task_sizes->fewest_tasks > 1 ? RS_MAX(even, task_sizes->open_cost) : work;
    /* Below RECSEP_UNKNOWN, so that a file of unknown size fills its task. */
    uint64_t most = RS_MIN(task_sizes->most_bytes, RECSEP_UNKNOWN - 1);
    planner plan = {.task_size = RS_MAX(RS_MIN(wanted, most), 1),
                    .open_cost = task_sizes->open_cost,
                    .load = RECSEP_UNKNOWN,
                    .slices = slices,
                    .error = error};
    uint64_t before = 0;
    for (size_t i = 0; i < files->count; before += files->sizes[i++]) {
        rs_range share = sharded ? rs_shard_range(settings->shard, before, files->sizes[i], total)
                                 : RS_WHOLE_FILE;
        RS_TRY(share.start == share.end || add_file(&plan, files, i, share));
    }
    return true;
}

size_t rs_tasks_of_pass(recsep_part *parts, size_t count, unsigned round, recsep_pass_task *tasks) {
    if (!recsep_combine(parts, count) || round > PARALLEL_ROUNDS)
        return 0;
    if (round == PARALLEL_ROUNDS) {
        tasks[0] = (recsep_pass_task){0, count};
        return 1;
    }
    size_t made = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].pending)
            tasks[made++] = (recsep_pass_task){i, 1};
    return made;
}
