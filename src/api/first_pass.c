/* The public calls of the first pass. */
#include "range/first_pass.h"

#include "passes/prepare.h"

/* NULL on failure. */
static const rs_input *input_to_visit(recsep_reader *reader, size_t file, recsep_error *error) {
    reader->calling_thread = pthread_self();
    bool ok =
        rs_reader_check_unread(reader, error) &&
        (file < recsep_file_count(reader) || rs_fail_option(error, "there is no file %zu", file)) &&
        (!reader->plan.table || reader->is_prepared ||
         rs_settle_columns(reader, &(rs_table_wish){.output = RS_TYPED_COLUMNS}, error));
    return ok ? rs_inputs_at(rs_reader_inputs(reader), file) : NULL;
}

static bool located(bool ok, const rs_input *input, size_t file, recsep_error *error) {
    if (!ok)
        rs_error_locate(error, input->name, file);
    return ok;
}

recsep_status recsep_inspect(recsep_reader *reader, size_t file, recsep_splitting *splitting,
                             recsep_error *out) {
    recsep_error error;
    const rs_input *input = input_to_visit(reader, file, &error);
    bool ok =
        input && located(rs_inspect(&reader->plan, input, splitting, &error), input, file, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_summarize(recsep_reader *reader, recsep_part *part, recsep_error *out) {
    recsep_error error;
    size_t count = recsep_file_count(reader);
    if (count != 1)
        return rs_report(rs_fail_option(&error, "a part is of one file, but there are %zu", count),
                         &error, out);
    const rs_input *input = input_to_visit(reader, 0, &error);
    bool ok = input && located(rs_summarize(&reader->plan, input, part, &error), input, 0, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_settle(recsep_reader *reader, recsep_part *parts, size_t count,
                            recsep_error *error) {
    recsep_status status = RECSEP_OK;
    for (size_t first = 0; status == RECSEP_OK && recsep_combine(parts, count); first++) {
        while (first < count && !parts[first].pending)
            first++;
        /* A part that was summed up from its true start is never pending again. */
        if (first == count) {
            recsep_error changed;
            return rs_report(rs_fail(&changed, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                                     "the parts do not fit together; the file may have changed"),
                             &changed, error);
        }
        status = recsep_summarize(reader, &parts[first], error);
    }
    return status;
}

recsep_status recsep_use_part(recsep_reader *reader, const recsep_part *part, recsep_error *out) {
    recsep_error error;
    rs_plan *plan = &reader->plan;
    bool ok =
        rs_reader_check_unread(reader, &error) && rs_part_start(part, &plan->given_start, &error);
    if (ok) {
        plan->ranged = plan->has_given_start = true;
        plan->range = (rs_range){part->start, part->end};
    }
    return rs_report(ok && rs_plan_set_columns(plan, plan->columns, &error), &error, out);
}
