#include "range/plan.h"

#include "base/cpus.h"
#include "range/shard.h"
#include "scan/prefilter.h"
#include "table/settings.h"
#include "text/text.h"

/* Half of a usual second-level cache: a piece is still there when it is scanned and formatted. */
#define CHUNK_SIZE (256 * RS_KIB)

static bool init_table(rs_plan *plan, recsep_error *error) {
    plan->table = calloc(1, sizeof *plan->table);
    if ((plan->arena = malloc(sizeof *plan->arena)))
        rs_arena_init(plan->arena);
    return plan->table && plan->arena
               ? rs_table_init(plan->table, plan->settings, plan->kernel, error)
               : rs_fail_memory(error);
}

/* Each thread holds over a KiB for each column, so a very wide table gets fewer threads. */
#define COLUMNS_FOR_ALL_THREADS 120000

bool rs_plan_init(rs_plan *plan, const rs_settings *settings, rs_stop_check stop_check,
                  recsep_error *error) {
    *plan =
        (rs_plan){.own_settings = *settings,
                  .settings = &plan->own_settings,
                  .end_input = SIZE_MAX,
                  .chunk_size = settings->chunk_size ? (size_t)settings->chunk_size : CHUNK_SIZE,
                  .default_chunk_size = !settings->chunk_size,
                  .ranged = settings->is_set[RS_OPTION_range] || settings->is_set[RS_OPTION_shard],
                  .range = settings->is_set[RS_OPTION_range] ? settings->range : RS_WHOLE_FILE,
                  .stop_check = stop_check};
    if (settings->is_set[RS_OPTION_range] && settings->is_set[RS_OPTION_shard])
        return rs_fail_option(error, "range and shard do not go together; choose one");
    if (settings->follow && (plan->ranged || settings->skip_footer))
        return rs_fail_option(error, "a file that is followed has no end, so follow does not go "
                                     "with range, shard or skip-footer");
    settings = plan->settings;
    return rs_adjust_for_table(&plan->own_settings, error) &&
           (plan->kernel = rs_kernel_choose(error)) &&
           (plan->rule = rs_rule_new(settings, plan->kernel, error)) &&
           rs_text_check_encoding(settings, error) &&
           rs_filters_init(&plan->filters, settings, plan->kernel, error) &&
           (!settings->is_table || init_table(plan, error));
}

bool rs_plan_init_again(rs_plan *plan, const rs_settings *settings, recsep_error *error) {
    rs_plan before = *plan;
    rs_plan_free(plan);
    bool ok = rs_plan_init(plan, settings, before.stop_check, error);
    plan->columns = before.columns;
    plan->ranged = before.ranged;
    plan->range = before.range;
    plan->has_given_start = before.has_given_start;
    plan->given_start = before.given_start;
    return ok;
}

void rs_plan_forget_entered(rs_plan *plan) {
    if (plan->entered)
        rs_header_free(plan->entered);
    free(plan->entered);
    plan->entered = NULL;
}

void rs_plan_free(rs_plan *plan) {
    if (plan->table)
        rs_table_free(plan->table);
    if (plan->arena)
        rs_arena_free(plan->arena);
    rs_plan_forget_entered(plan);
    free(plan->table);
    free(plan->arena);
    rs_follower_free(plan->follower);
    rs_filters_free(&plan->filters);
    rs_rule_free(plan->rule);
    rs_buffer_free(&plan->input_ranges);
}

bool rs_plan_set_columns(rs_plan *plan, unsigned columns, recsep_error *error) {
    const rs_settings *settings = plan->settings;
    if (columns & RECSEP_TEXT && columns & (RECSEP_DELIMITERS | RECSEP_RAW))
        return rs_fail_option(error,
                              "RECSEP_TEXT does not go with RECSEP_DELIMITERS or RECSEP_RAW");
    if (columns & RECSEP_EMPTY_FILES && !(columns & RECSEP_COUNT_ONLY))
        return rs_fail_option(error, "RECSEP_EMPTY_FILES needs RECSEP_COUNT_ONLY");
    if (columns & RECSEP_COUNT_ONLY &&
        columns & ~(unsigned)(RECSEP_COUNT_ONLY | RECSEP_EMPTY_FILES))
        return rs_fail_option(error, "RECSEP_COUNT_ONLY does not go with other columns");
    if (columns & RECSEP_RAW && (plan->ranged || settings->skip_header || settings->skip_footer ||
                                 settings->alters_records))
        return rs_fail_option(
            error, "the input as it is cannot be had with a range or a shard, or with options "
                   "that drop or alter records");
    plan->columns = columns;
    return true;
}

static bool find_input_ranges(rs_plan *plan, const rs_inputs *inputs, recsep_error *error) {
    size_t count = rs_inputs_count(inputs);
    RS_TRY(rs_buffer_reset(&plan->input_ranges, count * sizeof(rs_range), error));
    rs_range *ranges = (rs_range *)plan->input_ranges.data;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t size = rs_input_size(rs_inputs_at(inputs, i));
        if (size == RECSEP_UNKNOWN) {
            (void)rs_fail_option(error, "shard needs the size of every input, and this has none");
            rs_error_locate(error, rs_inputs_at(inputs, i)->name, i);
            return false;
        }
        ranges[i] = (rs_range){total, total + size};
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        ranges[i] = rs_shard_range(plan->settings->shard, ranges[i].start,
                                   ranges[i].end - ranges[i].start, total);
    plan->input_ranges.size = count * sizeof(rs_range);
    return true;
}

void rs_plan_choose_threads(rs_plan *plan) {
    if (!plan->threads)
        plan->threads =
            plan->settings->threads ? (unsigned)plan->settings->threads : rs_usable_cpus();
    if (plan->table && plan->table->width)
        plan->threads = (unsigned)RS_MIN(plan->threads,
                                         RS_MAX(COLUMNS_FOR_ALL_THREADS / plan->table->width, 1));
}

bool rs_plan_finish(rs_plan *plan, const rs_inputs *inputs, recsep_error *error) {
    const rs_settings *settings = plan->settings;
    /* A part is a range that was cut from the shard already. */
    if (settings->is_set[RS_OPTION_shard] && !plan->has_given_start)
        RS_TRY(find_input_ranges(plan, inputs, error));
    else if (plan->ranged && rs_inputs_count(inputs) != 1)
        return rs_fail_option(error, "a range is of one file, but there are %zu",
                              rs_inputs_count(inputs));
    rs_plan_choose_threads(plan);
    if (!(plan->columns & RECSEP_NUMBERS) && rs_prefilter_suits(plan->rule))
        plan->prefilter = rs_filters_needle(&plan->filters);
    return true;
}

void rs_workspace_free(rs_workspace *workspace) {
    if (workspace->rows)
        rs_row_workspace_free(workspace->rows);
    free(workspace->rows);
    workspace->rows = NULL;
    rs_matcher_free(&workspace->matcher);
    rs_block_decoder_free(&workspace->block_decoder);
}
