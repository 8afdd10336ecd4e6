#include "passes/read_ahead.h"

#define HEAD_CHUNK_SIZE (16 * RS_KIB)

rs_plan rs_plan_for_whole_inputs(const rs_plan *plan) {
    rs_plan whole = *plan;
    whole.ranged = whole.has_given_start = false;
    whole.range = RS_WHOLE_FILE;
    whole.input_ranges = (rs_buffer){0};
    whole.entered = NULL;
    whole.columns = 0;
    return whole;
}

rs_plan rs_plan_for_head(const rs_plan *plan) {
    rs_plan head = rs_plan_for_whole_inputs(plan);
    head.table = NULL;
    head.filters = (rs_filters){0};
    head.columns = RECSEP_NUMBERS | RECSEP_OFFSETS;
    head.threads = 1;
    head.chunk_size = RS_MIN(head.chunk_size, HEAD_CHUNK_SIZE);
    head.default_chunk_size = false;
    return head;
}

typedef struct watched_consumer {
    recsep_batch_fn *commit;
    void *context;
    bool stopped;
} watched_consumer;

static bool commit_watched(void *context, recsep_batch *batch) {
    watched_consumer *self = context;
    self->stopped = !self->commit(self->context, batch);
    return !self->stopped;
}

bool rs_read_ahead(recsep_reader *reader, rs_plan *plan, recsep_batch_fn *commit, void *context,
                   recsep_error *error) {
    rs_scheduler *scheduler = &reader->scheduler;
    watched_consumer watched = {commit, context, false};
    recsep_progress progress = scheduler->progress;
    recsep_error fault;
    rs_plan_choose_threads(plan);
    reader->calling_thread = pthread_self();
    rs_scheduler_reset(scheduler, (recsep_progress){0});
    rs_scheduler_start(scheduler, plan, reader->jobs, NULL,
                       (rs_consumer){.commit = commit_watched, .context = &watched});
    bool ok = rs_scheduler_drive(scheduler, NULL, &fault) ||
              (watched.stopped && fault.status == RECSEP_STOPPED);
    rs_scheduler_stop(scheduler);
    rs_scheduler_reset(scheduler, progress);
    if (!ok)
        *error = fault;
    return ok;
}
