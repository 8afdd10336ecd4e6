#include "engine/last_records.h"

/* What a job needs besides its records. */
typedef struct origin {
    rs_file_queue *file; /* which has the names, and what the layout points to */
    uint64_t member;
    rs_file_layout layout;
    bool is_ascii;
} origin;

static void forget(void *note) {
    rs_queue_release(((origin *)note)->file);
    free(note);
}

void rs_last_records_init(rs_last_records *last, uint64_t most) {
    *last = (rs_last_records){.recent = {.most = most, .forget = forget}};
}

void rs_last_records_free(rs_last_records *last) {
    rs_recent_clear(&last->recent);
    rs_workspace_free(&last->workspace);
}

bool rs_last_records_keep(rs_last_records *last, rs_job *job, recsep_error *error) {
    recsep_batch batch = job->batch;
    job->batch.count = 0;
    job->stands_for_file = false;
    if (!batch.count)
        return true;
    origin *from = malloc(sizeof *from);
    RS_TRY(from || rs_fail_memory(error));
    *from = (origin){job->place.file, batch.member, job->layout, batch.is_ascii};
    from->file->keepers++;
    return rs_recent_add(&last->recent, &batch, 0, from, error);
}

rs_job *rs_last_records_take(rs_last_records *last, rs_job_pool *jobs) {
    rs_job *job = rs_job_take(jobs, RS_FETCHED_JOB, NULL);
    if (!job)
        return NULL;
    rs_recent_run *run = last->recent.first;
    const origin *from = run->note;
    RS_SWAP(rs_buffer, job->piece.buffer, run->memory);
    job->selected.records = run->records;
    job->layout = from->layout;
    job->batch.member = from->member;
    job->batch.is_ascii = from->is_ascii;
    rs_stage_select_again(&from->file->read, job, &last->workspace);
    rs_recent_drop_first(&last->recent);
    return job;
}

void rs_last_records_leave_file(rs_last_records *last, const recsep_batch *batch) {
    for (; last->recent.first; rs_recent_drop_first(&last->recent)) {
        const origin *from = last->recent.first->note;
        if (from->file->read.index != batch->file || from->member != batch->member)
            return;
    }
}
