#include "engine/job.h"

#include <unistd.h>

#define MOST_SPARE (24 * RS_MIB)
#define LARGEST_SPARE (48 * RS_MIB)
#define SPARES_TO_TRY 4

rs_store *rs_store_new(void) {
    rs_store *store = calloc(1, sizeof *store);
    if (store) {
        pthread_mutex_init(&store->lock, NULL);
        store->users = 1;
        store->process = getpid();
    }
    return store;
}

static void free_job(rs_job *job) {
    rs_piece_free(&job->piece);
    rs_sink_free(&job->sink);
    rs_buffer_free(&job->columns);
    rs_buffer_free(&job->repaired);
    rs_buffer_free(&job->scratch);
    free(job);
}

/* Takes the store locked. */
static void leave(rs_store *store) {
    bool last = --store->users == 0;
    pthread_mutex_unlock(&store->lock);
    if (!last)
        return;
    for (size_t i = 0; i < rs_store_count(store); i++)
        free(rs_store_input(store, i)->name);
    rs_buffer_free(&store->inputs);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

void rs_store_close(rs_store *store) {
    pthread_mutex_lock(&store->lock);
    store->closed = true;
    for (rs_job *job; (job = store->spare);) {
        store->spare = job->next;
        free_job(job);
    }
    leave(store);
}

size_t rs_job_weight(const rs_job *job) {
    return sizeof *job + job->piece.buffer.capacity + job->piece.packed.capacity +
           job->piece.converted.capacity + job->sink.capacity * 2 * sizeof(uint32_t) +
           job->columns.capacity + job->repaired.capacity + job->scratch.capacity;
}

rs_job *rs_job_take(rs_store *store, const void *owner) {
    pthread_mutex_lock(&store->lock);
    rs_job **chosen = &store->spare;
    rs_job **link = chosen;
    for (int tried = 0; *link && tried < SPARES_TO_TRY && (*chosen)->owner != owner; tried++) {
        chosen = (*link)->owner == owner ? link : chosen;
        link = &(*link)->next;
    }
    rs_job *job = *chosen;
    if (job) {
        *chosen = job->next;
        store->spare_weight -= job->weight;
    } else {
        job = calloc(1, sizeof *job);
    }
    store->users += job != NULL;
    pthread_mutex_unlock(&store->lock);
    if (!job)
        return NULL;

    job->batch = (recsep_batch){0};
    job->store = store;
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
    rs_store *store = job->store;
    rs_mapping_release(job->mapping);
    job->mapping = NULL;
    job->weight = rs_job_weight(job);
    pthread_mutex_lock(&store->lock);
    bool kept = !store->closed && store->spare_weight < MOST_SPARE && job->weight < LARGEST_SPARE;
    if (kept) {
        store->spare_weight += job->weight;
        job->next = store->spare;
        store->spare = job;
    }
    leave(store);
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
    if (job && job->store->process == getpid())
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
