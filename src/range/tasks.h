/* Divides files among a cluster's tasks. recsep_plan_tasks and recsep_plan_pass describe these. */
#ifndef RS_TASKS_H
#define RS_TASKS_H

#include "base/buffer.h"
#include "base/settings.h"
#include "recsep.h"

typedef struct rs_task_files {
    const uint64_t *sizes;
    const recsep_splitting *splittings;
    size_t count;
} rs_task_files;

/* Appends each recsep_slice. */
bool rs_tasks_plan(const rs_settings *settings, const recsep_task_sizes *task_sizes,
                   const rs_task_files *files, rs_buffer *slices, recsep_error *error);

size_t rs_tasks_of_pass(recsep_part *parts, size_t count, unsigned round, recsep_pass_task *tasks);

#endif
