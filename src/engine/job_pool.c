#include "engine/job_pool.h"

#include "base/process.h"

/* Enough for the usual jobs under way. An allocator keeps what each thread frees for that thread
 * alone, so jobs that came and went would take more. */
#define SPARE_PER_THREAD (20 * RS_MIB)
#define LEAST_SPARE (24 * RS_MIB)
#define LARGEST_SPARE (48 * RS_MIB)
#define SPARES_TO_TRY 4

rs_job_pool *rs_job_pool_new(void) {
    rs_job_pool *pool = calloc(1, sizeof *pool);
    if (pool) {
        pthread_mutex_init(&pool->lock, NULL);
        pool->users = 1;
        pool->process = rs_this_process();
    }
    return pool;
}

static void free_job(rs_job *job) {
    rs_piece_free(&job->piece);
    rs_sink_free(&job->sink);
    rs_buffer_free(&job->selected.columns);
    rs_buffer_free(&job->selected.repaired);
    rs_rows_free(&job->rows);
    rs_buffer_free(&job->scratch);
    free(job);
}

/* Takes the pool locked. */
static void leave(rs_job_pool *pool) {
    bool last = --pool->users == 0;
    pthread_mutex_unlock(&pool->lock);
    if (!last)
        return;
    rs_inputs_free(&pool->inputs);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void rs_job_pool_serve(rs_job_pool *pool, unsigned threads) {
    pthread_mutex_lock(&pool->lock);
    pool->most_spare = RS_MAX(SPARE_PER_THREAD * threads, LEAST_SPARE);
    pthread_mutex_unlock(&pool->lock);
}

void rs_job_pool_close(rs_job_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    for (size_t kind = 0; kind < RS_JOB_KINDS; kind++) {
        for (rs_job *job; (job = pool->spare[kind]); free_job(job))
            pool->spare[kind] = job->next_spare;
    }
    leave(pool);
}

size_t rs_job_weight(const rs_job *job) {
    const rs_piece *piece = &job->piece;
    const rs_arrow_batch *columns = rs_rows_columns(&job->rows);
    return sizeof *job + job->rows.columns.capacity + (columns ? columns->size : 0) +
           piece->buffer.capacity + piece->packed.capacity + piece->converted.capacity +
           job->block.capacity + job->sink.capacity * 2 * sizeof(uint32_t) +
           job->selected.columns.capacity + job->selected.repaired.capacity + job->scratch.capacity;
}

rs_job *rs_job_take(rs_job_pool *pool, rs_job_kind kind, const void *thread) {
    pthread_mutex_lock(&pool->lock);
    rs_job **chosen = &pool->spare[kind];
    rs_job **link = chosen;
    for (int tried = 0; *link && tried < SPARES_TO_TRY && (*chosen)->last_thread != thread;
         tried++) {
        chosen = (*link)->last_thread == thread ? link : chosen;
        link = &(*link)->next_spare;
    }
    rs_job *job = *chosen;
    if (job) {
        *chosen = job->next_spare;
        pool->spare_weight -= job->spare_weight;
    } else {
        job = calloc(1, sizeof *job);
    }
    pool->users += job != NULL;
    pthread_mutex_unlock(&pool->lock);
    if (!job)
        return NULL;

    job->batch = (recsep_batch){0};
    rs_piece_clear(&job->piece);
    job->accepted = (rs_accepted){0};
    job->guess.made = false;
    job->found = (rs_found){0};
    job->advice = 0;
    job->selected.skipped = job->selected.truncated = 0;
    job->fault.kind = RS_NO_FAULT;
    job->damage.kind = RS_NO_DAMAGE;
    job->is_last_fetched = job->is_pause = job->leaves_file = job->stands_for_file = false;
    job->has_changed_file = false;
    job->reached = 0;
    job->place = (rs_job_place){0};
    job->pool = pool;
    job->kind = kind;
    job->last_thread = thread;
    job->users = 1;
    return job;
}

static void drop_user(rs_job *job) {
    if (atomic_fetch_sub(&job->users, 1) > 1)
        return;
    if (job->block.data) {
        RS_SWAP(rs_buffer, job->piece.buffer, job->block);
        rs_buffer_free(&job->block);
    }
    rs_job_pool *pool = job->pool;
    job->spare_weight = rs_job_weight(job);
    pthread_mutex_lock(&pool->lock);
    size_t most = job->spare_weight < LEAST_SPARE ? pool->most_spare : LEAST_SPARE;
    bool kept = !pool->closed && pool->spare_weight < most && job->spare_weight < LARGEST_SPARE;
    if (kept) {
        pool->spare_weight += job->spare_weight;
        job->next_spare = pool->spare[job->kind];
        pool->spare[job->kind] = job;
    }
    leave(pool);
    if (!kept)
        free_job(job);
}

void rs_job_end_loan(rs_job *job) {
    rs_mapping_release(job->mapping);
    if (job->lender)
        drop_user(job->lender);
    job->mapping = NULL;
    job->lender = NULL;
}

void rs_job_recycle(rs_job *job) {
    if (job->free_output)
        job->free_output(job->batch.output);
    job->free_output = NULL;
    rs_rows_clear(&job->rows);
    rs_member_release(job->member);
    job->member = NULL;
    rs_job_end_loan(job);
    drop_user(job);
}
