/* A reader's life: it is set up, read once, stopped and closed. */
#ifndef RS_READER_H
#define RS_READER_H

#include "engine/scheduler.h"

typedef enum rs_reader_phase { RS_UNREAD, RS_READING, RS_STOPPED } rs_reader_phase;

struct recsep_reader {
    recsep_options *options;
    rs_plan plan;
    rs_job_pool *jobs;
    rs_reader_phase phase;

    recsep_tick_fn *tick;
    void *tick_context;
    _Atomic pthread_t calling_thread;
    int64_t next_tick; /* in milliseconds */
    atomic_bool cancelled;

    rs_scheduler scheduler;
    rs_warnings warnings;

    /* For a table. */
    bool infers_from_head, is_prepared, failed_to_prepare;
    rs_buffer fields, field_texts, description, survey; /* that the caller has been given */
};

/* The reader starts zeroed. Free it even if this fails. */
bool rs_reader_init(recsep_reader *reader, const recsep_options *options, recsep_error *error);
void rs_reader_free(recsep_reader *reader);

static inline rs_inputs *rs_reader_inputs(const recsep_reader *reader) {
    return &reader->jobs->inputs;
}

/* Whether it was opened before a fork. Its threads and locks are then not ours to touch. */
bool rs_reader_is_inherited(const recsep_reader *reader);

bool rs_reader_check_process(const recsep_reader *reader, recsep_error *error);
bool rs_reader_check_unread(const recsep_reader *reader, recsep_error *error);
/* For a call that gives nothing before the end. */
bool rs_reader_check_ends(const recsep_reader *reader, recsep_error *error);

void rs_reader_set_tick(recsep_reader *reader, recsep_tick_fn *tick, void *context);

/* rs_start_read calls these two, with what a table needs in between. */
bool rs_reader_finish_plan(recsep_reader *reader, recsep_error *error);
void rs_reader_start(recsep_reader *reader, rs_consumer consumer);

/* Reads on until there is a batch to return or, if `batch` is NULL, until the end. The threads then
 * stay, for side tasks, until rs_reader_stop. */
bool rs_reader_drive(recsep_reader *reader, recsep_batch **batch, recsep_error *error);

/* Joins the threads, and adds the warnings about the whole read. It may be called twice. */
void rs_reader_stop(recsep_reader *reader);

#endif
