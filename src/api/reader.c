/* The public calls that open, read and close a reader. */
#include "passes/prepare.h"
#include "passes/read_ahead.h"

const char *recsep_version(void) {
    return RECSEP_VERSION;
}

recsep_reader *recsep_open(const recsep_options *options, const char *path, recsep_error *out) {
    recsep_error error;
    recsep_reader *reader = calloc(1, sizeof *reader);
    bool ok = reader ? rs_reader_init(reader, options, &error) : rs_fail_memory(&error);
    if (rs_report(ok && (!path || recsep_add_path(reader, path, &error) == RECSEP_OK), &error,
                  out) == RECSEP_OK)
        return reader;
    recsep_close(reader);
    return NULL;
}

void recsep_stop(recsep_reader *reader) {
    if (!rs_reader_is_inherited(reader))
        rs_reader_stop(reader);
}

void recsep_close(recsep_reader *reader) {
    if (!reader || rs_reader_is_inherited(reader))
        return;
    rs_reader_free(reader);
    free(reader);
}

recsep_status recsep_request(recsep_reader *reader, unsigned columns, recsep_error *out) {
    recsep_error error;
    bool ok = rs_reader_check_unread(reader, &error) &&
              rs_plan_set_columns(&reader->plan, columns, &error);
    return rs_report(ok, &error, out);
}

void recsep_on_tick(recsep_reader *reader, recsep_tick_fn *tick, void *context) {
    rs_reader_set_tick(reader, tick, context);
}

static bool drive(recsep_reader *reader, recsep_batch **batch, recsep_error *error) {
    bool ok = rs_reader_drive(reader, batch, error);
    if (!batch || !*batch)
        rs_reader_stop(reader);
    return ok;
}

recsep_status recsep_next(recsep_reader *reader, recsep_batch **batch, recsep_error *out) {
    recsep_error error;
    *batch = NULL;
    bool ok =
        (reader->phase == RS_UNREAD ? rs_start_read(reader, (rs_consumer){.pulls = true}, &error)
                                    : rs_reader_check_process(reader, &error)) &&
        drive(reader, batch, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_run(recsep_reader *reader, recsep_batch_fn *work, recsep_batch_fn *commit,
                         void *context, recsep_error *out) {
    recsep_error error;
    rs_consumer consumer = {.work = work, .commit = commit, .context = context};
    return rs_report(rs_start_read(reader, consumer, &error) && drive(reader, NULL, &error), &error,
                     out);
}

bool recsep_leave_file(const recsep_reader *reader, recsep_batch *batch) {
    rs_leave_file(batch);
    return batch->member || batch->file + 1 < rs_inputs_count(rs_reader_inputs(reader));
}

recsep_status recsep_count(recsep_reader *reader, uint64_t *count, recsep_error *error) {
    recsep_error refusal;
    if (!rs_reader_check_ends(reader, &refusal))
        return rs_report(false, &refusal, error);
    recsep_status status = recsep_request(reader, RECSEP_COUNT_ONLY, error);
    if (status == RECSEP_OK && (status = recsep_run(reader, NULL, NULL, NULL, error)) == RECSEP_OK)
        *count = reader->scheduler.progress.records;
    return status;
}

recsep_progress recsep_get_progress(recsep_reader *reader) {
    if (rs_reader_is_inherited(reader))
        return reader->scheduler.progress;
    rs_pool_lock(&reader->scheduler.pool);
    recsep_progress progress = reader->scheduler.progress;
    rs_pool_unlock(&reader->scheduler.pool);
    return progress;
}

const char *recsep_next_warning(recsep_reader *reader) {
    rs_warnings *warnings = &reader->warnings;
    if (rs_reader_is_inherited(reader))
        return NULL;
    rs_pool_lock(&reader->scheduler.pool);
    const char *text =
        warnings->taken < warnings->count ? warnings->list[warnings->taken++].message : NULL;
    rs_pool_unlock(&reader->scheduler.pool);
    return text;
}

size_t recsep_find_matches(const recsep_reader *reader, const char *option, const char *text,
                           size_t size, size_t (*edges)[2], size_t capacity) {
    const rs_filter *filter = rs_filters_find(&reader->plan.filters, option);
    return filter ? rs_filter_find_all(filter, (rs_bytes){(const uint8_t *)text, size}, edges,
                                       capacity)
                  : 0;
}
