#include "engine/job.h"

#include <unistd.h>

#define MOST_SPARE (24 * RS_MIB)
#define LARGEST_SPARE (48 * RS_MIB)
#define SPARES_TO_TRY 4

rs_job_pool *rs_job_pool_new(void) {
    rs_job_pool *jobs = calloc(1, sizeof *jobs);
    if (jobs) {
        pthread_mutex_init(&jobs->lock, NULL);
        jobs->users = 1;
        jobs->process = getpid();
    }
    return jobs;
}

static void free_job(rs_job *job) {
    rs_piece_free(&job->piece);
    rs_sink_free(&job->sink);
    rs_buffer_free(&job->columns);
    rs_buffer_free(&job->repaired);
    rs_buffer_free(&job->scratch);
    free(job);
}

/* Takes the jobs locked. */
static void leave(rs_job_pool *jobs) {
    bool last = --jobs->users == 0;
    pthread_mutex_unlock(&jobs->lock);
    if (!last)
        return;
    rs_inputs_free(&jobs->inputs);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}

void rs_job_pool_close(rs_job_pool *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->closed = true;
    for (rs_job *job; (job = jobs->spare);) {
        jobs->spare = job->next;
        free_job(job);
    }
    leave(jobs);
}

size_t rs_job_weight(const rs_job *job) {
    return sizeof *job + job->piece.buffer.capacity + job->piece.packed.capacity +
           job->piece.converted.capacity + job->sink.capacity * 2 * sizeof(uint32_t) +
           job->columns.capacity + job->repaired.capacity + job->scratch.capacity;
}

rs_job *rs_job_take(rs_job_pool *jobs, const void *owner) {
    pthread_mutex_lock(&jobs->lock);
    rs_job **chosen = &jobs->spare;
    rs_job **link = chosen;
    for (int tried = 0; *link && tried < SPARES_TO_TRY && (*chosen)->owner != owner; tried++) {
        chosen = (*link)->owner == owner ? link : chosen;
        link = &(*link)->next;
    }
    rs_job *job = *chosen;
    if (job) {
        *chosen = job->next;
        jobs->spare_weight -= job->weight;
    } else {
        job = calloc(1, sizeof *job);
    }
    jobs->users += job != NULL;
    pthread_mutex_unlock(&jobs->lock);
    if (!job)
        return NULL;

    job->batch = (recsep_batch){0};
    job->jobs = jobs;
    rs_piece_clear(&job->piece);
    rs_sink_clear(&job->sink);
    job->guess.made = job->ends_file = job->failed = false;
    job->first_listed = job->keep_from = job->keep_to = job->weight = 0;
    job->records_before = job->skipped = job->truncated = job->advice = 0;
    job->next = job->next_queued = NULL;
    job->owner = owner;
    job->stage = RS_FED;
    return job;
}

void rs_job_recycle(rs_job *job) {
    rs_job_pool *jobs = job->jobs;
    rs_mapping_release(job->mapping);
    job->mapping = NULL;
    job->weight = rs_job_weight(job);
    pthread_mutex_lock(&jobs->lock);
    bool kept = !jobs->closed && jobs->spare_weight < MOST_SPARE && job->weight < LARGEST_SPARE;
    if (kept) {
        jobs->spare_weight += job->weight;
        job->next = jobs->spare;
        jobs->spare = job;
    }
    leave(jobs);
    if (!kept)
        free_job(job);
}

void rs_job_fail_in_window(rs_job *job, const recsep_error *error) {
    job->error = *error;
    job->failed = true;
    if (error->offset != RECSEP_UNKNOWN)
        job->error.offset =
            job->offsets_true ? error->offset + (uint64_t)job->base : job->piece.position;
}

void recsep_release(recsep_batch *batch) {
    rs_job *job = (rs_job *)batch;
    if (job && job->jobs->process == getpid())
        rs_job_recycle(job);
}

void *recsep_scratch(recsep_batch *batch, size_t size) {
    rs_buffer *scratch = &((rs_job *)batch)->scratch;
    recsep_error ignored;
    scratch->size = RS_MIN(batch->output_size, scratch->capacity);
    if (!rs_buffer_reserve(scratch, size, &ignored))
        return NULL;
    return batch->output = scratch->data;
}
