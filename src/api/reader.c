/* The public calls on a reader. */
#include "engine/reader.h"

#include "range/first_pass.h"
#include "scan/prefilter.h"
#include "source/paths.h"

#include <time.h>
#include <unistd.h>

/* Half of a usual second-level cache: a piece is still there when it is scanned and formatted. */
#define CHUNK_SIZE (256 * RS_KIB)
#define TICK_MILLISECONDS 100

const char *recsep_version(void) {
    return RECSEP_VERSION;
}

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool stop_check_is_due(void *context) {
    const recsep_reader *reader = context;
    return reader->cancelled ||
           (reader->tick && pthread_equal(pthread_self(), reader->calling_thread) &&
            milliseconds() >= reader->next_tick);
}

static bool read_goes_on(void *context) {
    recsep_reader *reader = context;
    if (!reader->cancelled && stop_check_is_due(reader)) {
        reader->cancelled = !reader->tick(reader->tick_context);
        reader->next_tick = milliseconds() + TICK_MILLISECONDS;
    }
    return !reader->cancelled && !reader->scheduler.over;
}

void recsep_on_tick(recsep_reader *reader, recsep_tick_fn *tick, void *context) {
    reader->tick = tick;
    reader->tick_context = context;
    reader->next_tick = milliseconds() + TICK_MILLISECONDS;
}

static bool add_filter(rs_plan *plan, const char *option, rs_bytes pattern, unsigned flags,
                       recsep_error *error) {
    flags |= (plan->settings->ignore_case ? RS_REGEX_CASELESS : 0U) |
             (plan->settings->as_bytes ? RS_REGEX_BYTES : 0U);
    return !pattern.data || rs_filter_init(&plan->filters[plan->filter_count++], option, pattern,
                                           flags, plan->kernel, error);
}

static bool prepare(recsep_reader *reader, const recsep_options *options, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    pthread_mutex_init(&reader->scheduler.pool.lock, NULL);
    RS_TRY((reader->jobs = rs_job_pool_new()) || rs_fail_memory(error));
    RS_TRY((reader->options = rs_options_checked_copy(options, error)));
    rs_settings *settings = plan->settings = rs_options_settings(reader->options);
    reader->plan.default_chunk_size = !settings->chunk_size;
    settings->chunk_size = settings->chunk_size ? settings->chunk_size : CHUNK_SIZE;
    plan->ranged = settings->range.data;
    plan->stop_check = (rs_stop_check){read_goes_on, stop_check_is_due, reader};
    RS_TRY((plan->kernel = rs_kernel_choose(error)));
    RS_TRY((plan->rule = rs_rule_new(settings, plan->kernel, error)));
    return rs_text_check_encoding(settings, error) &&
           add_filter(plan, "contains", settings->contains, RS_REGEX_LITERAL, error) &&
           add_filter(plan, "match", settings->match, 0, error) &&
           add_filter(plan, "exclude", settings->exclude, 0, error);
}

recsep_reader *recsep_open(const recsep_options *options, const char *path, recsep_error *out) {
    recsep_error error;
    recsep_reader *reader = calloc(1, sizeof *reader);
    bool ok = reader ? prepare(reader, options, &error) : rs_fail_memory(&error);
    if (rs_report(ok && (!path || recsep_add_path(reader, path, &error) == RECSEP_OK), &error,
                  out) == RECSEP_OK)
        return reader;
    recsep_close(reader);
    return NULL;
}

static bool is_inherited(const recsep_reader *reader) {
    return reader->jobs && reader->jobs->process != getpid();
}

void recsep_stop(recsep_reader *reader) {
    if (is_inherited(reader))
        return;
    if (reader->phase == RS_READING) {
        rs_scheduler_stop(&reader->scheduler);
        rs_warn_of_totals(&reader->warnings, &reader->plan, reader->scheduler.progress);
    }
    reader->phase = RS_STOPPED;
}

void recsep_close(recsep_reader *reader) {
    if (!reader || is_inherited(reader))
        return;
    recsep_stop(reader);
    for (size_t i = 0; i < reader->plan.filter_count; i++)
        rs_filter_free(&reader->plan.filters[i]);
    rs_rule_free(reader->plan.rule);
    recsep_options_free(reader->options);
    if (reader->jobs)
        rs_job_pool_close(reader->jobs);
    pthread_mutex_destroy(&reader->scheduler.pool.lock);
    free(reader);
}

bool rs_reader_check_unread(const recsep_reader *reader, recsep_error *error) {
    return reader->phase == RS_UNREAD ||
           rs_fail_option(error, "this reader has been read from already; open a new one");
}

/* ---- Inputs ---- */

static bool add_input(recsep_reader *reader, const char *name, rs_input input,
                      recsep_error *error) {
    RS_TRY(rs_reader_check_unread(reader, error));
    RS_TRY((input.name = strdup(name)) || rs_fail_memory(error));
    if (rs_buffer_append(&reader->jobs->inputs, &input, sizeof input, error))
        return true;
    free(input.name);
    return false;
}

static bool add_file(void *reader, const char *path, recsep_error *error) {
    return add_input(reader, path, (rs_input){.kind = RS_PATH}, error);
}

recsep_status recsep_add_path(recsep_reader *reader, const char *path, recsep_error *out) {
    recsep_error error;
    return rs_report(
        rs_paths_expand(path, reader->plan.settings->recursive, add_file, reader, &error), &error,
        out);
}

static recsep_status add_reporting(recsep_reader *reader, const char *name, rs_input input,
                                   recsep_error *out) {
    recsep_error error;
    return rs_report(add_input(reader, name, input, &error), &error, out);
}

recsep_status recsep_add_descriptor(recsep_reader *reader, const char *name, int descriptor,
                                    recsep_error *error) {
    return add_reporting(reader, name, (rs_input){.kind = RS_DESCRIPTOR, .descriptor = descriptor},
                         error);
}

recsep_status recsep_add_memory(recsep_reader *reader, const char *name, const void *data,
                                size_t size, recsep_error *error) {
    return add_reporting(reader, name,
                         (rs_input){.kind = RS_MEMORY, .memory = size ? data : "", .size = size},
                         error);
}

recsep_status recsep_add_callback(recsep_reader *reader, const char *name, recsep_read_fn *read,
                                  void *context, uint64_t size, recsep_error *error) {
    rs_input input = {.kind = RS_CALLBACK, .read = read, .context = context, .size = size};
    return add_reporting(reader, name, input, error);
}

size_t recsep_file_count(const recsep_reader *reader) {
    return rs_job_pool_count(reader->jobs);
}

const char *recsep_file_name(const recsep_reader *reader, size_t file) {
    return file < recsep_file_count(reader) ? rs_job_pool_input(reader->jobs, file)->name : NULL;
}

uint64_t recsep_file_size(const recsep_reader *reader, size_t file) {
    return file < recsep_file_count(reader) ? rs_input_size(rs_job_pool_input(reader->jobs, file))
                                            : RECSEP_UNKNOWN;
}

/* ---- Reading ---- */

static bool check_columns(const rs_plan *plan, unsigned columns, recsep_error *error) {
    const rs_settings *settings = plan->settings;
    if (columns & RECSEP_TEXT && columns & (RECSEP_DELIMITERS | RECSEP_RAW))
        return rs_fail_option(error,
                              "RECSEP_TEXT does not go with RECSEP_DELIMITERS or RECSEP_RAW");
    if (columns & RECSEP_COUNT_ONLY && columns != RECSEP_COUNT_ONLY)
        return rs_fail_option(error, "RECSEP_COUNT_ONLY does not go with other columns");
    if (columns & RECSEP_RAW && (plan->ranged || settings->skip_header || settings->skip_footer ||
                                 rs_settings_alter_records(settings)))
        return rs_fail_option(error,
                              "the input as it is cannot be had with a range, or with options "
                              "that drop or alter records");
    return true;
}

recsep_status recsep_request(recsep_reader *reader, unsigned columns, recsep_error *out) {
    recsep_error error;
    bool ok =
        rs_reader_check_unread(reader, &error) && check_columns(&reader->plan, columns, &error);
    if (ok)
        reader->plan.columns = columns;
    return rs_report(ok, &error, out);
}

static bool check_one_file(const recsep_reader *reader, recsep_error *error) {
    return recsep_file_count(reader) == 1 ||
           rs_fail_option(error, "a range is of one file, but there are %zu",
                          recsep_file_count(reader));
}

static bool check_process(const recsep_reader *reader, recsep_error *error) {
    return !is_inherited(reader) ||
           rs_fail_option(error, "this reader was opened before a fork; open one in this process");
}

static bool start(recsep_reader *reader, recsep_batch_fn *work, recsep_batch_fn *commit,
                  void *context, bool pulled, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    RS_TRY(check_process(reader, error) && rs_reader_check_unread(reader, error));
    RS_TRY(!plan->ranged || check_one_file(reader, error));
    if (!plan->settings->threads)
        plan->settings->threads = rs_usable_cpus();
    const rs_filter *first = &plan->filters[0];
    if (first->has_needle && first->keeps && !first->has_k_or_s &&
        !(plan->columns & RECSEP_NUMBERS) && rs_prefilter_suits(plan->settings))
        plan->prefilter = &first->needle;
    rs_scheduler *scheduler = &reader->scheduler;
    scheduler->plan = plan;
    scheduler->jobs = reader->jobs;
    scheduler->warnings = &reader->warnings;
    scheduler->work = work;
    scheduler->commit = commit;
    scheduler->context = context;
    scheduler->pulled = pulled;
    rs_scheduler_start(scheduler);
    reader->phase = RS_READING;
    return true;
}

bool rs_reader_start_pull(recsep_reader *reader, recsep_batch_fn *work, void *context,
                          size_t chunk_size, recsep_error *error) {
    RS_TRY(rs_reader_check_unread(reader, error));
    if (reader->plan.default_chunk_size)
        reader->plan.settings->chunk_size = chunk_size;
    return start(reader, work, NULL, context, true, error);
}

static bool drive(recsep_reader *reader, recsep_batch **batch, recsep_error *error) {
    if (reader->phase == RS_STOPPED) {
        if (reader->scheduler.failed)
            *error = reader->scheduler.error;
        return !reader->scheduler.failed;
    }
    reader->calling_thread = pthread_self();
    bool ok = rs_scheduler_drive(&reader->scheduler, batch, error);
    if (!batch || !*batch)
        recsep_stop(reader);
    return ok;
}

recsep_status recsep_next(recsep_reader *reader, recsep_batch **batch, recsep_error *out) {
    recsep_error error;
    *batch = NULL;
    bool ok = check_process(reader, &error) &&
              (reader->phase != RS_UNREAD || start(reader, NULL, NULL, NULL, true, &error)) &&
              drive(reader, batch, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_run(recsep_reader *reader, recsep_batch_fn *work, recsep_batch_fn *commit,
                         void *context, recsep_error *out) {
    recsep_error error;
    return rs_report(start(reader, work, commit, context, false, &error) &&
                         drive(reader, NULL, &error),
                     &error, out);
}

recsep_status recsep_count(recsep_reader *reader, uint64_t *count, recsep_error *error) {
    recsep_status status = recsep_request(reader, RECSEP_COUNT_ONLY, error);
    if (status == RECSEP_OK && (status = recsep_run(reader, NULL, NULL, NULL, error)) == RECSEP_OK)
        *count = reader->scheduler.progress.records;
    return status;
}

recsep_progress recsep_get_progress(recsep_reader *reader) {
    if (is_inherited(reader))
        return reader->scheduler.progress;
    rs_pool_lock(&reader->scheduler.pool);
    recsep_progress progress = reader->scheduler.progress;
    rs_pool_unlock(&reader->scheduler.pool);
    return progress;
}

const char *recsep_next_warning(recsep_reader *reader) {
    rs_warnings *warnings = &reader->warnings;
    if (is_inherited(reader))
        return NULL;
    rs_pool_lock(&reader->scheduler.pool);
    const char *text =
        warnings->taken < warnings->count ? warnings->list[warnings->taken++].message : NULL;
    rs_pool_unlock(&reader->scheduler.pool);
    return text;
}

size_t recsep_find_matches(const recsep_reader *reader, const char *option, const char *text,
                           size_t size, size_t (*edges)[2], size_t capacity) {
    const rs_plan *plan = &reader->plan;
    for (const rs_filter *filter = plan->filters; filter < plan->filters + plan->filter_count;
         filter++)
        if (rs_same_name(option, filter->option))
            return rs_filter_find_all(filter, (rs_bytes){(const uint8_t *)text, size}, edges,
                                      capacity);
    return 0;
}

/* ---- Clusters ---- */

static bool check_visit(recsep_reader *reader, size_t file, recsep_error *error) {
    reader->calling_thread = pthread_self();
    return rs_reader_check_unread(reader, error) &&
           (file < recsep_file_count(reader) ||
            rs_fail_option(error, "there is no file %zu", file));
}

static bool located(bool ok, const recsep_reader *reader, size_t file, recsep_error *error) {
    if (!ok)
        rs_error_locate(error, recsep_file_name(reader, file), file);
    return ok;
}

recsep_status recsep_inspect(recsep_reader *reader, size_t file, recsep_splitting *splitting,
                             recsep_error *out) {
    recsep_error error;
    bool ok =
        check_visit(reader, file, &error) &&
        located(rs_inspect(&reader->plan, rs_job_pool_input(reader->jobs, file), splitting, &error),
                reader, file, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_summarize(recsep_reader *reader, recsep_part *part, recsep_error *out) {
    recsep_error error;
    bool ok = check_one_file(reader, &error) && check_visit(reader, 0, &error) &&
              located(rs_summarize(&reader->plan, rs_job_pool_input(reader->jobs, 0), part, &error),
                      reader, 0, &error);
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
        plan->settings->range_start = part->start;
        plan->settings->range_end = part->end;
    }
    return rs_report(ok && check_columns(plan, plan->columns, &error), &error, out);
}
