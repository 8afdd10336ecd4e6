#include "engine/reader.h"

#include "base/clock.h"
#include "base/process.h"
#include "options/options.h"

#define TICK_MILLISECONDS 100

static int64_t milliseconds(void) {
    return rs_milliseconds(CLOCK_MONOTONIC_COARSE);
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

void rs_reader_set_tick(recsep_reader *reader, recsep_tick_fn *tick, void *context) {
    reader->tick = tick;
    reader->tick_context = context;
    reader->next_tick = milliseconds() + TICK_MILLISECONDS;
}

bool rs_reader_init(recsep_reader *reader, const recsep_options *options, recsep_error *error) {
    rs_pool_init(&reader->scheduler.pool);
    RS_TRY((reader->jobs = rs_job_pool_new()) || rs_fail_memory(error));
    RS_TRY((reader->options = rs_options_copy(options, error)) &&
           rs_warnings_init(&reader->warnings, rs_options_settings(reader->options), error));
    return rs_plan_init(&reader->plan, rs_options_settings(reader->options),
                        (rs_stop_check){read_goes_on, stop_check_is_due, reader}, error);
}

void rs_reader_free(recsep_reader *reader) {
    rs_reader_stop(reader);
    rs_warnings_free(&reader->warnings);
    rs_buffer_free(&reader->fields);
    rs_buffer_free(&reader->field_texts);
    rs_buffer_free(&reader->description);
    rs_buffer_free(&reader->survey);
    rs_plan_free(&reader->plan);
    recsep_options_free(reader->options);
    if (reader->jobs)
        rs_job_pool_close(reader->jobs);
    rs_pool_free(&reader->scheduler.pool);
}

bool rs_reader_is_inherited(const recsep_reader *reader) {
    return reader->jobs && reader->jobs->process != rs_this_process();
}

bool rs_reader_check_process(const recsep_reader *reader, recsep_error *error) {
    return !rs_reader_is_inherited(reader) ||
           rs_fail_option(error, "this reader was opened before a fork; open one in this process");
}

bool rs_reader_check_unread(const recsep_reader *reader, recsep_error *error) {
    if (reader->failed_to_prepare)
        return rs_fail_option(error, "this reader has failed already; open a new one");
    return reader->phase == RS_UNREAD ||
           rs_fail_option(error, "this reader has been read from already; open a new one");
}

bool rs_reader_check_ends(const recsep_reader *reader, recsep_error *error) {
    return !reader->plan.settings->follow ||
           rs_fail_option(error, "a read with follow never ends, so take its records as they come");
}

bool rs_reader_finish_plan(recsep_reader *reader, recsep_error *error) {
    return rs_reader_check_process(reader, error) && rs_reader_check_unread(reader, error) &&
           rs_plan_finish(&reader->plan, rs_reader_inputs(reader), error);
}

void rs_reader_start(recsep_reader *reader, rs_consumer consumer) {
    rs_scheduler_start(&reader->scheduler, &reader->plan, reader->jobs, &reader->warnings,
                       consumer);
    reader->phase = RS_READING;
}

bool rs_reader_drive(recsep_reader *reader, recsep_batch **batch, recsep_error *error) {
    if (reader->phase == RS_STOPPED) {
        if (reader->scheduler.failed)
            *error = reader->scheduler.error;
        return !reader->scheduler.failed;
    }
    reader->calling_thread = pthread_self();
    return rs_scheduler_drive(&reader->scheduler, batch, error);
}

void rs_reader_stop(recsep_reader *reader) {
    if (reader->phase == RS_READING) {
        rs_scheduler_stop(&reader->scheduler);
        rs_warn_of_totals(&reader->warnings, &reader->plan, reader->scheduler.progress);
    }
    reader->phase = RS_STOPPED;
}
