#ifndef RS_READER_H
#define RS_READER_H

#include "engine/scheduler.h"

typedef enum rs_phase { RS_UNREAD, RS_READING, RS_STOPPED } rs_phase;

struct recsep_reader {
    recsep_options *options;
    rs_plan plan;
    rs_job_pool *jobs;
    rs_phase phase;

    recsep_tick_fn *tick;
    void *tick_context;
    _Atomic pthread_t calling_thread;
    int64_t next_tick; /* in milliseconds */
    atomic_bool cancelled;

    rs_scheduler scheduler;
    rs_warnings warnings;
};

bool rs_reader_check_unread(const recsep_reader *reader, recsep_error *error);

/* Readies recsep_next, with `work` to run on each batch first. `chunk_size` replaces the default.
 */
bool rs_reader_start_pull(recsep_reader *reader, recsep_batch_fn *work, void *context,
                          size_t chunk_size, recsep_error *error);

#endif
