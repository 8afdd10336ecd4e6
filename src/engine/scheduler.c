#include "engine/files.h"
#include "engine/next_task.h"

#define LEAST_OUTPUT_LIMIT (2 * RS_MIB)
#define MOST_OUTPUT_LIMIT (16 * RS_MIB)
#define SMALL_PIECE (16 * RS_KIB)

static void enqueue(rs_job **link, rs_job *job) {
    while (*link)
        link = &(*link)->place.next_ready;
    job->place.next_ready = NULL;
    *link = job;
}

static rs_job *dequeue(rs_job **link) {
    rs_job *job = *link;
    *link = job->place.next_ready;
    return job;
}

static void set_weight(rs_scheduler *s, rs_job *job, size_t weight) {
    job->place.file->weight += weight - job->place.weight;
    s->weight += weight - job->place.weight;
    job->place.weight = weight;
}

/* Records can take many times the memory of their text, so a job counts from its start for as much
 * as the last one came to. */
static void weigh(rs_scheduler *s, rs_job *job) {
    const rs_piece *piece = &job->piece;
    size_t size =
        job->place.stage == RS_FETCHED ? RS_MAX(piece->size, piece->expected_size) : piece->size;
    size_t weight = rs_job_weight(job);
    if (job->place.stage != RS_DONE)
        weight = RS_MAX(weight, RS_MAX(RS_MIN(size, RS_MIB) * s->weight_per_byte,
                                       piece->form == RS_PIECE_PACKED ? size : 0));
    else if (size > SMALL_PIECE)
        s->weight_per_byte = weight / size;
    set_weight(s, job, weight);
}

static void finish_stage(rs_scheduler *s, rs_job *job, rs_stage stage) {
    job->place.stage = stage;
    weigh(s, job);
}

static void remove_job(rs_scheduler *s, rs_job *job) {
    set_weight(s, job, 0);
    rs_queue_remove(job);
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

/* ---- Threads ---- */

static bool has_idle_thread(const rs_scheduler *s) {
    return s->pool.asleep || s->pool.caller.asleep || rs_may_start_thread(s);
}

static void wake_for_next_task(rs_scheduler *s) {
    rs_thread_pool *pool = &s->pool;
    if (s->over)
        return;
    if (pool->caller.asleep && rs_next_task(s, &pool->caller).kind != RS_IDLE)
        rs_pool_wake_caller(pool);
    else if ((pool->asleep || rs_may_start_thread(s)) && rs_next_task(s, NULL).kind != RS_IDLE)
        rs_pool_wake_one(pool, true);
}

static void unlock(rs_scheduler *s) {
    wake_for_next_task(s);
    rs_pool_unlock(&s->pool);
}

static void enter_ordered(rs_scheduler *s, rs_file_queue *file, unsigned stage) {
    file->busy |= stage;
    unlock(s);
}

static void leave_ordered(rs_scheduler *s, rs_file_queue *file, unsigned stage) {
    rs_pool_lock(&s->pool);
    file->busy &= ~stage;
}

/* ---- Files ---- */

static void open_file(rs_scheduler *s) {
    if (!rs_files_add_input(s))
        end_for_memory(s);
}

static void drop_finished_files(rs_scheduler *s) {
    for (rs_file_queue *file; (file = s->head) && file->phase == RS_FILE_CLOSED && !file->first;) {
        /* The checksum of a compressed tar is at its very end. */
        if (s->suspect == file && file->archive && file->archive->read.is_checked_after_fault)
            s->suspect = file->archive;
        else if (s->suspect == file)
            end(s, &s->error);
        if (s->plan->follower && rs_follower_advance(s->plan->follower))
            s->next_file--;
        rs_files_drop_first(s);
    }
    if (!s->head && s->next_file == s->end_file)
        end(s, NULL);
}

static void close_if_ended(rs_scheduler *s, rs_file_queue *file) {
    if (rs_files_close_if_ended(s, file))
        drop_finished_files(s);
}

/* ---- The tasks. Each is entered and left with the lock held. Once a file has ended, its remaining
 * jobs pass through them untouched. ---- */

static void decode(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    rs_file_queue *file = job->place.file;
    bool needs_accepting = false;
    job->last_thread = worker;
    if (file->phase < RS_FILE_ENDED) {
        unlock(s);
        needs_accepting = rs_stage_decode(&file->read, job, &worker->workspace);
        if (!needs_accepting)
            rs_stage_scan(&file->read, job, &worker->workspace);
        rs_pool_lock(&s->pool);
    }
    file->decoded += needs_accepting;
    finish_stage(s, job, needs_accepting ? RS_DECODED : RS_SCANNED);
}

static void scan(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    rs_file_queue *file = job->place.file;
    job->place.stage = RS_ACCEPTED;
    job->last_thread = worker;
    if (file->phase < RS_FILE_ENDED) {
        unlock(s);
        rs_stage_scan(&file->read, job, &worker->workspace);
        rs_pool_lock(&s->pool);
    }
    finish_stage(s, job, RS_SCANNED);
}

static void accept(rs_scheduler *s, rs_worker *worker, rs_file_queue *file) {
    rs_job *job = rs_queue_next_to_accept(file);
    rs_bytes block = {0};
    file->decoded--;
    if (file->phase < RS_FILE_ENDED) {
        enter_ordered(s, file, RS_IN_ACCEPT);
        block = rs_stage_accept(&file->read, job, &worker->workspace);
        leave_ordered(s, file, RS_IN_ACCEPT);
        file->outlook.past_range &= !job->accepted.converted;
    }
    if (!block.size) {
        scan(s, worker, job);
        return;
    }
    file->cutting = (rs_cutting){job, block, 0};
    finish_stage(s, job, RS_ACCEPTED);
}

static void cut(rs_scheduler *s, rs_worker *worker, rs_file_queue *file) {
    rs_cutting *cutting = &file->cutting;
    rs_job *job = NULL;
    if (file->phase < RS_FILE_ENDED) {
        if (!(job = rs_job_take(s->jobs, RS_CUT_JOB, worker))) {
            end_for_memory(s);
            return;
        }
        rs_stage_cut(&file->read, cutting->lender, cutting->text, &cutting->done, job);
        rs_queue_add(file, job, cutting->lender);
    }
    if (!job || cutting->done == cutting->text.size) {
        cutting->lender->place.stage = RS_SCANNED;
        cutting->lender = NULL;
    }
    if (job)
        scan(s, worker, job);
}

/* NULL if there is no piece yet. */
static rs_job *fetch_one(rs_scheduler *s, rs_worker *worker, rs_file_queue *file) {
    rs_outlook outlook = file->outlook;
    bool instant = outlook.cost == RS_FETCH_IS_INSTANT;
    bool gets_help =
        s->plan->threads > 1 &&
        rs_is_at_front(s, file->archive && file->archive->borrower == file ? file->archive : file);
    if (!instant) {
        enter_ordered(s, file, RS_IN_FETCH);
        rs_file_lend_threads(&file->read, gets_help ? &s->pool : NULL,
                             gets_help ? &s->slices : NULL);
    }
    rs_job *job = rs_job_take(s->jobs, RS_FETCHED_JOB, worker);
    rs_member *member = NULL;
    bool fetched = job && rs_stage_fetch(&file->read, job, &worker->workspace, &outlook, &member);
    if (!instant)
        leave_ordered(s, file, RS_IN_FETCH);
    bool begins_listing = outlook.lists_members && !file->outlook.lists_members;
    file->outlook = outlook;
    if (begins_listing)
        rs_files_note_listing(s);
    if (!fetched) {
        if (job)
            rs_job_recycle(job);
        if (!job || (member && !rs_files_add_member(s, file, member)))
            end_for_memory(s);
        return NULL;
    }
    const rs_piece *piece = &job->piece;
    rs_queue_add(file, job, NULL);
    if (file->phase == RS_FILE_FETCHING && job->is_last_fetched)
        rs_files_note_fetched(s, file);
    weigh(s, job);
    rs_note_work(s, &outlook, piece);
    return job;
}

static void fetch(rs_scheduler *s, rs_worker *worker, rs_file_queue *file) {
    bool as_caller = worker == &s->pool.caller;
    for (rs_job *job; (job = fetch_one(s, worker, file)); enqueue(&s->to_decode, job)) {
        /* Where fetching is the slow stage, its thread stays at it while another is free for the
         * rest. */
        bool is_slow_stage =
            job->piece.form == RS_PIECE_READY || file->read.input->kind == RS_CALLBACK;
        /* Once the read is over, the threads are joined without the lock. */
        bool would_wait_alone =
            !s->over && file->outlook.cost == RS_FETCH_MAY_WAIT && !s->pool.started;
        if (!is_slow_stage || would_wait_alone || s->over || !has_idle_thread(s) ||
            !rs_may_fetch(s, file, as_caller) || rs_may_commit(s, as_caller)) {
            decode(s, worker, job);
            return;
        }
    }
}

static void stitch(rs_scheduler *s, rs_worker *worker, rs_file_queue *file) {
    rs_job *job = file->unstitched;
    bool adds_nothing = true;
    if (file->phase < RS_FILE_ENDED) {
        enter_ordered(s, file, RS_IN_STITCH);
        bool goes_on = rs_stage_stitch(&file->read, job, &worker->workspace);
        leave_ordered(s, file, RS_IN_STITCH);
        uint64_t last_counted = file->read.stitcher.last_counted;
        file->before_footer = rs_stitcher_before_footer(&file->read.stitcher);
        file->phase = goes_on ? file->phase : RS_FILE_ENDED;
        /* Behind a job that is held, there is no end to how many of these could pile up. */
        adds_nothing = goes_on && file->held && !job->advice &&
                       last_counted <= job->found.records_before &&
                       !(s->plan->table && rs_table_has_empty_rows(s->plan->table));
        weigh(s, job);
    }
    if (adds_nothing) {
        file->unstitched = job->place.next;
        remove_job(s, job);
        rs_job_recycle(job);
    } else {
        rs_queue_hold_stitched(file);
    }
    while ((job = rs_queue_release_held(file)))
        enqueue(&s->to_work, job);
    close_if_ended(s, file);
}

/* Counts need no memory, so a later file can be counted to its end while it waits for its turn. */
static void merge_counts(rs_scheduler *s, rs_file_queue *file) {
    rs_job *first = file->first;
    for (rs_job *job; (job = first->place.next) && first->place.stage == RS_DONE &&
                      job->place.stage == RS_DONE && !rs_job_has_failed(first) &&
                      !rs_job_has_failed(job) && !job->damage.kind;) {
        first->batch.count += job->batch.count;
        first->selected.skipped += job->selected.skipped;
        first->selected.truncated += job->selected.truncated;
        if (!first->rows.skipped && job->rows.skipped)
            first->rows.first_skipped = job->rows.first_skipped;
        first->rows.skipped += job->rows.skipped;
        first->advice |= job->advice;
        first->reached = RS_MAX(first->reached, job->reached);
        rs_job_end_loan(first);
        remove_job(s, job);
        rs_job_recycle(job);
    }
}

static void let_work(const rs_consumer *consumer, rs_job *job) {
    if (consumer->work && rs_job_has_batch(job) && !consumer->work(consumer->context, &job->batch))
        rs_stage_refused(job);
}

static void work(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    const rs_consumer *consumer = &s->consumer;
    rs_file_queue *file = job->place.file;
    uint64_t before_footer = file->before_footer;
    bool trivial = !consumer->work && rs_plan_only_counts(s->plan);
    if (!trivial)
        unlock(s);
    rs_stage_select(&file->read, job, before_footer, &worker->workspace);
    if (!consumer->wants_last)
        let_work(consumer, job);
    if (!trivial)
        rs_pool_lock(&s->pool);
    finish_stage(s, job, RS_DONE);
    if (s->plan->columns & RECSEP_COUNT_ONLY && !consumer->work && !consumer->wants_last &&
        file != s->head)
        merge_counts(s, file);
}

static void tally(rs_scheduler *s, const rs_file_queue *file, const rs_job *job) {
    rs_range range = rs_plan_range(s->plan, file->read.index);
    uint64_t reached = RS_MIN(job->reached, range.end);
    reached = RS_MAX(reached - RS_MIN(reached, range.start), s->input_bytes);
    s->progress.bytes += reached - s->input_bytes;
    s->input_bytes = reached;
    s->progress.records += job->batch.count;
    s->progress.skipped += job->selected.skipped;
    s->progress.truncated += job->selected.truncated;
    if (s->warnings && job->rows.skipped)
        rs_count_bad_rows(s->warnings, &job->rows, &job->batch);
    if (s->warnings && job->advice)
        rs_warn_of_advice(s->warnings, &file->read.adviser, job->advice, &job->batch);
}

static void settle_faults(rs_scheduler *s, const rs_file_queue *file, const rs_job *job) {
    bool is_in_doubt = rs_job_has_failed(job) && rs_may_blame_damage(&file->read, job);
    if (rs_job_has_failed(job) && !s->over && !(is_in_doubt && s->suspect)) {
        s->error = job->fault.error;
        rs_error_locate(&s->error, job->batch.path, job->batch.file);
        if (is_in_doubt)
            s->suspect = file;
        else
            end(s, &s->error);
    }
    if (job->damage.kind != RS_DAMAGE_TO_SKIP)
        return;
    if (s->warnings)
        rs_warn_of_bad_file(s->warnings, &job->damage.error, s->suspect == file ? &s->error : NULL,
                            &job->batch);
    if (s->suspect == file)
        s->suspect = NULL;
}

/* Returns the job if the caller is to have its batch. */
static rs_job *hand_over(const rs_scheduler *s, rs_job *job) {
    if (s->consumer.pulls && rs_job_has_batch(job))
        return job;
    rs_job_recycle(job);
    return NULL;
}

static rs_job *commit(rs_scheduler *s) {
    const rs_consumer *consumer = &s->consumer;
    rs_job *job = s->head->first;
    if (s->head->archive && !s->head->number)
        s->head->number = ++s->input_members;
    job->batch.member = s->head->number;
    bool was_left = s->head->read.is_unwanted;
    if (s->suspect || was_left)
        rs_stage_withhold(job);
    job->stands_for_file &= !was_left;
    recsep_error error;
    if (consumer->wants_last && !rs_last_records_keep(&s->last, job, &error))
        rs_job_fail(job, &error);
    tally(s, s->head, job);
    if (consumer->commit && rs_job_has_batch(job)) {
        s->committing = true;
        unlock(s);
        if (!consumer->commit(consumer->context, &job->batch))
            rs_stage_stopped(job);
        rs_pool_lock(&s->pool);
        s->committing = false;
    }
    if (job->leaves_file || was_left) {
        s->head->read.is_unwanted = true;
        rs_stage_left(job, was_left);
    }
    settle_faults(s, s->head, job);
    remove_job(s, job);
    drop_finished_files(s);
    return hand_over(s, job);
}

static rs_job *do_a_task(rs_scheduler *s, rs_worker *worker) {
    rs_task task = rs_next_task(s, worker);
    switch (task.kind) {
    case RS_COMMIT:
        return commit(s);
    case RS_STITCH:
        stitch(s, worker, task.file);
        break;
    case RS_SIDE_TASK:
        wake_for_next_task(s);
        rs_pool_run_side_task(&s->pool);
        break;
    case RS_WORK:
        work(s, worker, dequeue(task.link));
        break;
    case RS_CUT:
        cut(s, worker, task.file);
        break;
    case RS_ACCEPT:
        accept(s, worker, task.file);
        break;
    case RS_DECODE:
        decode(s, worker, dequeue(task.link));
        break;
    case RS_FETCH:
        fetch(s, worker, task.file);
        break;
    case RS_OPEN:
        open_file(s);
        break;
    case RS_GUESS:
        unlock(s);
        rs_guess_slice(&s->slices);
        rs_pool_lock(&s->pool);
        break;
    case RS_IDLE:
        wake_for_next_task(s);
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
    rs_last_records_init(&s->last, plan->settings->tail);
    s->next_file = plan->first_input;
    s->end_file = RS_MIN(plan->end_input, rs_inputs_count(&jobs->inputs));
    rs_job_pool_serve(jobs, plan->threads);
    rs_slice_pool_init(&s->slices, plan->kernel, plan->threads);
    size_t output_limit =
        RS_MIN(RS_MAX(RS_BUDGET / plan->threads, LEAST_OUTPUT_LIMIT), MOST_OUTPUT_LIMIT);
    rs_pool_start(&s->pool, plan->threads, output_limit, work_until_stopped, s);
    s->pool.caller.workspace.matcher.stop_check = plan->stop_check;
    drop_finished_files(s);
}

void rs_scheduler_reset(rs_scheduler *s, recsep_progress progress) {
    rs_pool_lock(&s->pool);
    s->open = s->tail = NULL;
    s->suspect = NULL;
    s->to_decode = s->to_work = NULL;
    s->files = s->open_files = s->weight = s->weight_per_byte = s->steps = 0;
    s->listing = s->input_bytes = s->input_members = 0;
    s->over = s->failed = s->stopping = false;
    s->progress = progress;
    rs_pool_unlock(&s->pool);
}

/* The last records precede a fault, as any others would. */
static bool has_last_to_give(const rs_scheduler *s) {
    return s->last.recent.first && (!s->failed || (s->error.status != RECSEP_STOPPED &&
                                                   s->error.status != RECSEP_NO_MEMORY));
}

/* As commit, once the read is over. */
static rs_job *give_last(rs_scheduler *s) {
    const rs_consumer *consumer = &s->consumer;
    rs_job *job = rs_last_records_take(&s->last, s->jobs);
    if (!job) {
        s->failed = !rs_fail_memory(&s->error);
        return NULL;
    }
    unlock(s);
    let_work(consumer, job);
    if (consumer->commit && rs_job_has_batch(job) &&
        !consumer->commit(consumer->context, &job->batch))
        rs_stage_stopped(job);
    rs_pool_lock(&s->pool);
    s->progress.records += job->batch.count;
    if (job->leaves_file)
        rs_last_records_leave_file(&s->last, &job->batch);
    if (rs_job_has_failed(job)) {
        s->failed = true;
        s->error = job->fault.error;
        rs_error_locate(&s->error, job->batch.path, job->batch.file);
        rs_recent_clear(&s->last.recent);
    }
    return hand_over(s, job);
}

bool rs_scheduler_drive(rs_scheduler *s, recsep_batch **batch, recsep_error *error) {
    const rs_stop_check *stop_check = &s->plan->stop_check;
    rs_job *job = NULL;
    rs_pool_lock(&s->pool);
    while (!job && !s->over) {
        if (stop_check->is_due(stop_check->context)) {
            unlock(s);
            bool goes_on = stop_check->goes_on(stop_check->context);
            rs_pool_lock(&s->pool);
            if (!goes_on && !rs_fail_stopped(error))
                end(s, error);
        } else {
            job = do_a_task(s, &s->pool.caller);
        }
    }
    while (!job && has_last_to_give(s))
        job = give_last(s);
    bool ok = job || !s->failed;
    if (!ok)
        *error = s->error;
    unlock(s);
    if (batch)
        *batch = job ? &job->batch : NULL;
    return ok;
}

void rs_scheduler_stop(rs_scheduler *s) {
    rs_pool_lock(&s->pool);
    end(s, NULL);
    s->stopping = true;
    s->pool.unstarted = 0;
    rs_pool_wake_all(&s->pool);
    rs_pool_unlock(&s->pool);
    rs_pool_join(&s->pool);
    for (rs_file_queue *file; (file = s->head); rs_queue_release(file)) {
        s->head = file->next;
        for (rs_job *job; (job = file->first); rs_job_recycle(job))
            file->first = job->place.next;
        rs_file_close(&file->read);
    }
    rs_last_records_free(&s->last);
    rs_slice_pool_free(&s->slices);
}
