#include "engine/scheduler.h"

#include "select/select.h"

/* Bytes of jobs that the first file in order may have under way, and that all later ones may. A
 * plain file keeps every thread busy by itself; compressed ones need room to be decoded side by
 * side. */
#define BUDGET (96 * RS_MIB)
#define PLAIN_BUDGET (8 * RS_MIB)
#define LEAST_OUTPUT_LIMIT (2 * RS_MIB)
#define JOBS_PER_THREAD 3
#define FILES_PER_THREAD 32
/* A thread costs about as much to start as this many cheap steps. */
#define WORTH_A_THREAD 8

typedef enum task_kind { IDLE, COMMIT, CONFIRM, SIDE, WORK, SCAN, FEED, OPEN } task_kind;

typedef struct task {
    task_kind kind;
    rs_file_read *file;
    rs_job **link; /* in a queue */
} task;

static size_t threads(const rs_scheduler *s) {
    return (size_t)s->plan->threads;
}

static void enqueue(rs_job **link, rs_job *job) {
    while (*link)
        link = &(*link)->next_queued;
    job->next_queued = NULL;
    *link = job;
}

static rs_job *dequeue(rs_job **link) {
    rs_job *job = *link;
    *link = job->next_queued;
    return job;
}

static void set_weight(rs_scheduler *s, rs_job *job, size_t weight) {
    job->file->weight += weight - job->weight;
    s->weight += weight - job->weight;
    job->weight = weight;
}

static void end(rs_scheduler *s, const recsep_error *error) {
    if (s->over)
        return;
    s->over = true;
    s->failed = error != NULL;
    if (error)
        s->error = *error;
    rs_pool_wake_all(&s->pool);
}

static void end_for_memory(rs_scheduler *s) {
    recsep_error error;
    (void)rs_fail_memory(&error);
    end(s, &error);
}

/* ---- Choosing a task ---- */

static bool later_files_have_room(const rs_scheduler *s, bool compressed) {
    return s->weight - s->head->weight < (compressed ? BUDGET : PLAIN_BUDGET);
}

static bool may_feed(const rs_scheduler *s, const rs_file_read *file, bool as_caller) {
    if (file->feeding || file->fed_all || file->ended || (file->past_range && file->unconfirmed) ||
        (file->input->kind == RS_CALLBACK && !as_caller))
        return false;
    if (file != s->head)
        return !file->may_wait && later_files_have_room(s, file->compressed);
    if (!file->jobs_under_way)
        return true;
    /* A caller that waits on a pipe cannot return the batches that are finished meanwhile. */
    if (file->may_wait && as_caller && s->consumer.pulls)
        return false;
    return file->jobs_under_way < JOBS_PER_THREAD * threads(s) && file->weight < BUDGET;
}

static bool may_open(const rs_scheduler *s) {
    return s->next_file < rs_inputs_count(&s->jobs->inputs) &&
           (!s->head || (s->active_files < threads(s) && s->files < FILES_PER_THREAD * threads(s) &&
                         later_files_have_room(s, s->tail->compressed)));
}

static bool may_commit(const rs_scheduler *s, bool as_caller) {
    const rs_job *job = s->head ? s->head->first : NULL;
    return job && job->stage == RS_DONE && !s->committing && (as_caller || !s->consumer.pulls);
}

/* Later stages come first, as they free memory; and a thread's own jobs, as its cache holds them.
 */
static task find_task(rs_scheduler *s, const rs_worker *worker) {
    bool as_caller = worker == &s->pool.caller;
    if (s->over)
        return (task){.kind = s->pool.side_tasks ? SIDE : IDLE};
    if (may_commit(s, as_caller))
        return (task){.kind = COMMIT};
    for (rs_file_read *file = s->active; file; file = file->next_active)
        if (file->unconfirmed && file->unconfirmed->stage == RS_SCANNED && !file->confirming)
            return (task){.kind = CONFIRM, .file = file};
    if (s->pool.side_tasks)
        return (task){.kind = SIDE};
    for (rs_job **link = &s->to_work; *link; link = &(*link)->next_queued)
        if ((*link)->owner == worker)
            return (task){.kind = WORK, .link = link};
    if (s->to_scan)
        return (task){.kind = SCAN, .link = &s->to_scan};
    for (rs_file_read *file = s->active; file; file = file->next_active)
        if (may_feed(s, file, as_caller))
            return (task){.kind = FEED, .file = file};
    if (may_open(s))
        return (task){.kind = OPEN};
    return (task){.kind = s->to_work ? WORK : IDLE, .link = &s->to_work};
}

static bool may_start_thread(const rs_scheduler *s) {
    return s->effort >= WORTH_A_THREAD && s->pool.unstarted;
}

static bool has_idle_thread(const rs_scheduler *s) {
    return s->pool.asleep || s->pool.caller.asleep || may_start_thread(s);
}

/* Each thread that takes a task wakes one more if there is another, so none is left lying. */
static void pass_on(rs_scheduler *s) {
    rs_thread_pool *pool = &s->pool;
    if (s->over)
        return;
    if (pool->caller.asleep && find_task(s, &pool->caller).kind != IDLE)
        rs_pool_wake_caller(pool);
    else if ((pool->asleep || may_start_thread(s)) && find_task(s, NULL).kind != IDLE)
        rs_pool_wake_one(pool, true);
}

static void let_go(rs_scheduler *s) {
    pass_on(s);
    rs_pool_unlock(&s->pool);
}

/* ---- Lanes ---- */

static void open_file(rs_scheduler *s) {
    rs_file_read *file = malloc(sizeof *file);
    if (!file) {
        end_for_memory(s);
        return;
    }
    size_t index = s->next_file++;
    unsigned codec_threads = (unsigned)RS_MAX(threads(s) / rs_inputs_count(&s->jobs->inputs), 1);
    rs_file_init(file, s->plan, rs_inputs_at(&s->jobs->inputs, index), index, codec_threads);
    *(s->head ? &s->tail->next : &s->head) = file;
    s->tail = file;
    rs_file_read **link = &s->active;
    while (*link)
        link = &(*link)->next_active;
    *link = file;
    s->files++;
    s->active_files++;
}

static void drop_finished_files(rs_scheduler *s) {
    for (rs_file_read *file; (file = s->head) && file->retired && !file->first; free(file)) {
        s->head = file->next;
        s->files--;
        s->progress.files++;
    }
    if (!s->head && s->next_file == rs_inputs_count(&s->jobs->inputs))
        end(s, NULL);
}

static void retire_if_finished(rs_scheduler *s, rs_file_read *file) {
    if (!file->ended || file->feeding || file->unconfirmed)
        return;
    rs_file_read **link = &s->active;
    while (*link != file)
        link = &(*link)->next_active;
    *link = file->next_active;
    s->active_files--;
    file->retired = true;
    rs_file_close(file);
    drop_finished_files(s);
}

static void remove_job(rs_scheduler *s, rs_job *previous, rs_job *job) {
    rs_file_read *file = job->file;
    *(previous ? &previous->next : &file->first) = job->next;
    if (file->last == job)
        file->last = previous;
    file->jobs_under_way--;
    set_weight(s, job, 0);
}

/* ---- The tasks. Each is entered and left with the lock held. ---- */

static void scan(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    job->owner = worker;
    if (!job->file->ended) {
        let_go(s);
        rs_file_scan(job->file, job, &worker->workspace);
        rs_pool_lock(&s->pool);
    }
    job->stage = RS_SCANNED;
    set_weight(s, job, rs_job_weight(job));
}

static void note_feed(rs_scheduler *s, rs_file_read *file, rs_job *job) {
    const rs_piece *piece = &job->piece;
    *(file->last ? &file->last->next : &file->first) = job;
    file->last = job;
    file->unconfirmed = file->unconfirmed ? file->unconfirmed : job;
    file->jobs_under_way++;
    file->fed_all = job->failed || piece->last;
    file->instant = !file->fed_all && rs_decoder_is_instant(&file->text_source.decoder);
    file->compressed = file->text_source.decoder.codec;
    file->past_range = rs_file_is_past_range(file);
    size_t coming = piece->form == RS_PIECE_PACKED ? piece->expected_size : 0;
    set_weight(s, job, RS_MAX(rs_job_weight(job), coming));

    uint64_t chunk_size = s->plan->chunk_size;
    uint64_t effort = 1 + (piece->size == chunk_size) * 3U;
    if (file->instant) {
        uint64_t stop = RS_MIN(file->text_source.source.size, file->text_source.decoder.edges[1]);
        effort = piece->expected_size >= chunk_size
                     ? (stop - RS_MIN(stop, piece->position)) / chunk_size
                     : 1;
    } else if (piece->packed.size > 16 * RS_KIB) {
        effort = WORTH_A_THREAD;
    }
    s->effort =
        (unsigned)RS_MIN(RS_MAX(s->effort + !file->instant * effort, effort), WORTH_A_THREAD);
}

static void feed(rs_scheduler *s, rs_worker *worker, rs_file_read *file) {
    bool as_caller = worker == &s->pool.caller;
    for (;;) {
        bool instant = file->instant;
        file->feeding = true;
        if (!instant)
            let_go(s);
        rs_job *job = rs_job_take(s->jobs, worker);
        bool fed = job && rs_file_feed(file, job, &worker->workspace);
        if (!instant)
            rs_pool_lock(&s->pool);
        file->feeding = false;
        if (!fed) {
            file->may_wait = true;
            if (job)
                rs_job_recycle(job);
            else
                end_for_memory(s);
            return;
        }
        note_feed(s, file, job);
        /* Where feeding is the slow stage, its thread stays at it while another is free to scan. */
        bool slow = job->piece.form == RS_PIECE_READY || file->input->kind == RS_CALLBACK;
        if (!slow || s->over || !has_idle_thread(s) || !may_feed(s, file, as_caller) ||
            may_commit(s, as_caller) || (file->may_wait && !s->pool.started)) {
            scan(s, worker, job);
            return;
        }
        enqueue(&s->to_scan, job);
    }
}

/* A job goes on once enough records follow it to make up the footer, or the file has ended. */
static void release_held(rs_scheduler *s, rs_file_read *file) {
    uint64_t footer = s->plan->settings->skip_footer;
    uint64_t certain = file->records - RS_MIN(file->records, footer);
    for (rs_job *job; (job = file->held);) {
        uint64_t allowed = certain - RS_MIN(certain, job->records_before);
        if (allowed < job->keep_to && job->keep_from < job->keep_to && !file->ended)
            return;
        job->keep_to = RS_MAX((size_t)RS_MIN(job->keep_to, allowed), job->keep_from);
        file->held = job->next == file->unconfirmed ? NULL : job->next;
        file->jobs_under_way++;
        enqueue(&s->to_work, job);
    }
}

static void confirm(rs_scheduler *s, rs_worker *worker, rs_file_read *file) {
    rs_job *job = file->unconfirmed;
    if (!file->ended) {
        file->confirming = true;
        let_go(s);
        rs_file_confirm(file, job, &worker->workspace);
        rs_pool_lock(&s->pool);
        file->confirming = false;
        file->ended = job->ends_file;
        file->records = file->stitcher.records;
        file->past_range &= !file->converting;
        set_weight(s, job, rs_job_weight(job));
    } else {
        job->failed = false; /* read ahead of an end that came early */
    }
    job->stage = RS_CONFIRMED;
    file->unconfirmed = job->next;
    file->jobs_under_way--;
    file->held = file->held ? file->held : job;
    release_held(s, file);
    retire_if_finished(s, file);
}

static bool has_batch(const rs_job *job) {
    return job->batch.count || job->batch.raw_end > job->batch.raw_start;
}

/* Counts need no memory, so a later file can be counted to its end while it waits for its turn. */
static void merge_counts(rs_scheduler *s, rs_file_read *file) {
    rs_job *first = file->first;
    for (rs_job *job; (job = first->next) && first->stage == RS_DONE && job->stage == RS_DONE &&
                      !first->failed && !job->failed;) {
        first->batch.count += job->batch.count;
        first->skipped += job->skipped;
        first->truncated += job->truncated;
        first->advice |= job->advice;
        first->piece.stored_end = job->piece.stored_end;
        remove_job(s, first, job);
        rs_job_recycle(job);
    }
}

static void work(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    bool trivial = !s->consumer.work && rs_plan_only_counts(s->plan);
    if (!trivial)
        let_go(s);
    rs_select(s->plan, job, &worker->workspace);
    if (s->consumer.work && has_batch(job) && !s->consumer.work(s->consumer.context, &job->batch)) {
        job->batch.count = job->batch.raw_end = job->batch.raw_start = 0;
        job->failed = job->failed || !rs_fail_stopped(&job->error);
    }
    if (!trivial)
        rs_pool_lock(&s->pool);
    job->stage = RS_DONE;
    set_weight(s, job, rs_job_weight(job));
    if (s->plan->columns & RECSEP_COUNT_ONLY && !s->consumer.work && job->file != s->head)
        merge_counts(s, job->file);
}

static void tally(rs_scheduler *s, rs_file_read *file, const rs_job *job) {
    rs_range range = rs_plan_range(s->plan, file->index);
    uint64_t reached = RS_MIN(job->piece.stored_end, range.end);
    reached = RS_MAX(reached - RS_MIN(reached, range.start), file->bytes_reported);
    s->progress.bytes += reached - file->bytes_reported;
    file->bytes_reported = reached;
    s->progress.records += job->batch.count;
    s->progress.skipped += job->skipped;
    s->progress.truncated += job->truncated;
    if (job->advice)
        rs_warn_of_advice(s->warnings, &file->adviser, s->plan, job);
}

/* Returns the job if the caller is to have its batch. */
static rs_job *commit(rs_scheduler *s) {
    rs_file_read *file = s->head;
    rs_job *job = file->first;
    tally(s, file, job);
    if (s->consumer.commit && has_batch(job)) {
        s->committing = true;
        let_go(s);
        bool goes_on = s->consumer.commit(s->consumer.context, &job->batch);
        rs_pool_lock(&s->pool);
        s->committing = false;
        job->failed |= !goes_on && !rs_fail_stopped(&job->error);
    }
    if (job->failed) {
        rs_error_locate(&job->error, job->batch.path, job->batch.file);
        end(s, &job->error);
    }
    remove_job(s, NULL, job);
    drop_finished_files(s);
    if (s->consumer.pulls && has_batch(job))
        return job;
    rs_job_recycle(job);
    return NULL;
}

static rs_job *do_a_task(rs_scheduler *s, rs_worker *worker) {
    task next = find_task(s, worker);
    switch (next.kind) {
    case COMMIT:
        return commit(s);
    case CONFIRM:
        confirm(s, worker, next.file);
        break;
    case SIDE:
        pass_on(s);
        rs_pool_run_side_task(&s->pool);
        break;
    case WORK:
        work(s, worker, dequeue(next.link));
        break;
    case SCAN:
        scan(s, worker, dequeue(next.link));
        break;
    case FEED:
        feed(s, worker, next.file);
        break;
    case OPEN:
        open_file(s);
        break;
    case IDLE:
        pass_on(s);
        rs_pool_sleep(worker);
    }
    return NULL;
}

static void work_until_stopped(void *context, rs_worker *worker) {
    rs_scheduler *s = context;
    while (!s->stopping)
        do_a_task(s, worker);
}

void rs_scheduler_start(rs_scheduler *s, const rs_plan *plan, rs_job_pool *jobs,
                        rs_warnings *warnings, rs_consumer consumer) {
    s->plan = plan;
    s->jobs = jobs;
    s->warnings = warnings;
    s->consumer = consumer;
    size_t output_limit = RS_MAX(BUDGET / threads(s), LEAST_OUTPUT_LIMIT);
    rs_pool_start(&s->pool, (unsigned)threads(s), output_limit, work_until_stopped, s);
    drop_finished_files(s);
}

bool rs_scheduler_drive(rs_scheduler *s, recsep_batch **batch, recsep_error *error) {
    const rs_stop_check *stop_check = &s->plan->stop_check;
    rs_job *job = NULL;
    rs_pool_lock(&s->pool);
    while (!job && !s->over) {
        if (stop_check->is_due(stop_check->context)) {
            let_go(s);
            bool goes_on = stop_check->goes_on(stop_check->context);
            rs_pool_lock(&s->pool);
            if (!goes_on && !rs_fail_stopped(error))
                end(s, error);
        } else {
            job = do_a_task(s, &s->pool.caller);
        }
    }
    bool ok = job || !s->failed;
    if (!ok)
        *error = s->error;
    let_go(s);
    if (batch)
        *batch = job ? &job->batch : NULL;
    return ok;
}

void rs_scheduler_stop(rs_scheduler *s) {
    rs_pool_lock(&s->pool);
    end(s, NULL);
    s->stopping = true;
    rs_pool_wake_all(&s->pool);
    rs_pool_unlock(&s->pool);
    rs_pool_join(&s->pool);
    for (rs_file_read *file; (file = s->head); free(file)) {
        s->head = file->next;
        for (rs_job *job; (job = file->first); rs_job_recycle(job))
            file->first = job->next;
        rs_file_close(file);
    }
}
