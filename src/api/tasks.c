/* The public calls that set up a cluster's tasks. */
#include "range/tasks.h"

#include "engine/reader.h"
#include "options/options.h"

bool recsep_chooses_rule(const recsep_options *options) {
    return rs_rule_is_named(rs_options_settings(options));
}

recsep_status recsep_plan_tasks(const recsep_reader *reader, const recsep_task_sizes *task_sizes,
                                const uint64_t *file_sizes, const recsep_splitting *splittings,
                                size_t file_count, recsep_slice **slices, size_t *count,
                                recsep_error *out) {
    recsep_error error;
    rs_buffer list = {0};
    const rs_task_files files = {file_sizes, splittings, file_count};
    bool ok = rs_tasks_plan(reader->plan.settings, task_sizes, &files, &list, &error);
    if (!ok)
        rs_buffer_free(&list);
    *slices = (recsep_slice *)list.data;
    *count = list.size / sizeof(recsep_slice);
    return rs_report(ok, &error, out);
}

size_t recsep_plan_pass(recsep_part *parts, size_t count, unsigned round, recsep_pass_task *tasks) {
    return rs_tasks_of_pass(parts, count, round, tasks);
}

recsep_status recsep_run_pass(recsep_reader *reader, recsep_part *parts, size_t count,
                              recsep_error *error) {
    if (count != 1)
        return recsep_settle(reader, parts, count, error);
    return parts->pending ? recsep_summarize(reader, parts, error) : RECSEP_OK;
}
