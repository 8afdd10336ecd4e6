#include "engine/scheduler.h"

#include "select/select.h"

/* Bytes of jobs that the first file in order may have under way, and that all later ones may. A
 * plain file keeps every thread busy by itself; compressed ones need room to be decoded side by
 * side. */
#define BUDGET (96 * RS_MIB)
#define PLAIN_BUDGET (8 * RS_MIB)
#define LEAST_OUTPUT_LIMIT (2 * RS_MIB)
#define JOBS_PER_THREAD 3
#define LANES_PER_THREAD 32
/* A thread costs about as much to start as this many cheap steps. */
#define WORTH_A_THREAD 8

typedef enum task_kind { IDLE, COMMIT, CONFIRM, WORK, SCAN, FEED, OPEN } task_kind;

typedef struct task {
    task_kind kind;
    rs_lane *lane;
    rs_job **link; /* in a queue */
} task;

static size_t threads(const rs_scheduler *s) {
    return (size_t)s->plan->settings->threads;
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
    job->lane->weight += weight - job->weight;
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
    rs_crew_wake_all(&s->crew);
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

static bool may_feed(const rs_scheduler *s, const rs_lane *lane, bool as_caller) {
    if (lane->feeding || lane->fed_all || lane->ended || (lane->past_range && lane->unconfirmed) ||
        (lane->input->kind == RS_CALLBACK && !as_caller))
        return false;
    if (lane != s->head)
        return !lane->may_wait && later_files_have_room(s, lane->compressed);
    if (!lane->jobs_under_way)
        return true;
    /* A caller that waits on a pipe cannot return the batches that are finished meanwhile. */
    if (lane->may_wait && as_caller && s->pulled)
        return false;
    return lane->jobs_under_way < JOBS_PER_THREAD * threads(s) && lane->weight < BUDGET;
}

static bool may_open(const rs_scheduler *s) {
    return s->next_file < rs_store_count(s->store) &&
           (!s->head || (s->active_lanes < threads(s) && s->lanes < LANES_PER_THREAD * threads(s) &&
                         later_files_have_room(s, s->tail->compressed)));
}

static bool may_commit(const rs_scheduler *s, bool as_caller) {
    const rs_job *job = s->head ? s->head->first : NULL;
    return job && job->stage == RS_DONE && !s->committing && (as_caller || !s->pulled);
}

/* Later stages come first, as they free memory; and a thread's own jobs, as its cache holds them.
 */
static task find_task(rs_scheduler *s, const rs_worker *worker) {
    bool as_caller = worker == &s->crew.caller;
    if (may_commit(s, as_caller))
        return (task){.kind = COMMIT};
    for (rs_lane *lane = s->active; lane; lane = lane->next_active)
        if (lane->unconfirmed && lane->unconfirmed->stage == RS_SCANNED && !lane->confirming)
            return (task){.kind = CONFIRM, .lane = lane};
    for (rs_job **link = &s->to_work; *link; link = &(*link)->next_queued)
        if ((*link)->owner == worker)
            return (task){.kind = WORK, .link = link};
    if (s->to_scan)
        return (task){.kind = SCAN, .link = &s->to_scan};
    for (rs_lane *lane = s->active; lane; lane = lane->next_active)
        if (may_feed(s, lane, as_caller))
            return (task){.kind = FEED, .lane = lane};
    if (may_open(s))
        return (task){.kind = OPEN};
    return (task){.kind = s->to_work ? WORK : IDLE, .link = &s->to_work};
}

static bool may_hire(const rs_scheduler *s) {
    return s->effort >= WORTH_A_THREAD && s->crew.vacancies;
}

static bool has_idle_thread(const rs_scheduler *s) {
    return s->crew.asleep || s->crew.caller.asleep || may_hire(s);
}

/* Each thread that takes a task wakes one more if there is another, so none is left lying. */
static void pass_on(rs_scheduler *s) {
    rs_crew *crew = &s->crew;
    if (s->over)
        return;
    if (crew->caller.asleep && find_task(s, &crew->caller).kind != IDLE)
        rs_crew_wake_caller(crew);
    else if ((crew->asleep || may_hire(s)) && find_task(s, NULL).kind != IDLE)
        rs_crew_wake_one(crew, true);
}

static void let_go(rs_scheduler *s) {
    pass_on(s);
    rs_crew_unlock(&s->crew);
}

/* ---- Lanes ---- */

static void open_lane(rs_scheduler *s) {
    rs_lane *lane = malloc(sizeof *lane);
    if (!lane) {
        end_for_memory(s);
        return;
    }
    size_t file = s->next_file++;
    unsigned codec_threads = (unsigned)RS_MAX(threads(s) / rs_store_count(s->store), 1);
    rs_lane_init(lane, s->plan, rs_store_input(s->store, file), file, codec_threads);
    *(s->head ? &s->tail->next : &s->head) = lane;
    s->tail = lane;
    rs_lane **link = &s->active;
    while (*link)
        link = &(*link)->next_active;
    *link = lane;
    s->lanes++;
    s->active_lanes++;
}

static void drop_finished_lanes(rs_scheduler *s) {
    for (rs_lane *lane; (lane = s->head) && lane->retired && !lane->first; free(lane)) {
        s->head = lane->next;
        s->lanes--;
        s->progress.files++;
    }
    if (!s->head && s->next_file == rs_store_count(s->store))
        end(s, NULL);
}

static void retire_if_finished(rs_scheduler *s, rs_lane *lane) {
    if (!lane->ended || lane->feeding || lane->unconfirmed)
        return;
    rs_lane **link = &s->active;
    while (*link != lane)
        link = &(*link)->next_active;
    *link = lane->next_active;
    s->active_lanes--;
    lane->retired = true;
    rs_lane_close(lane);
    drop_finished_lanes(s);
}

static void remove_job(rs_scheduler *s, rs_job *previous, rs_job *job) {
    rs_lane *lane = job->lane;
    *(previous ? &previous->next : &lane->first) = job->next;
    if (lane->last == job)
        lane->last = previous;
    lane->jobs_under_way--;
    set_weight(s, job, 0);
}

/* ---- The tasks. Each is entered and left with the lock held. ---- */

static void scan(rs_scheduler *s, rs_worker *worker, rs_job *job) {
    job->owner = worker;
    if (!job->lane->ended) {
        let_go(s);
        rs_lane_scan(job->lane, job, &worker->tools);
        rs_crew_lock(&s->crew);
    }
    job->stage = RS_SCANNED;
    set_weight(s, job, rs_job_weight(job));
}

static void note_feed(rs_scheduler *s, rs_lane *lane, rs_job *job) {
    const rs_piece *piece = &job->piece;
    *(lane->last ? &lane->last->next : &lane->first) = job;
    lane->last = job;
    lane->unconfirmed = lane->unconfirmed ? lane->unconfirmed : job;
    lane->jobs_under_way++;
    lane->fed_all = job->failed || piece->last;
    lane->instant = !lane->fed_all && rs_feeder_is_instant(&lane->track.feeder);
    lane->compressed = lane->track.feeder.codec;
    lane->past_range = rs_lane_is_past_range(lane);
    size_t coming = piece->form == RS_PIECE_PACKED ? piece->expected_size : 0;
    set_weight(s, job, RS_MAX(rs_job_weight(job), coming));

    uint64_t chunk_size = s->plan->settings->chunk_size;
    uint64_t effort = 1 + (piece->size == chunk_size) * 3U;
    if (lane->instant) {
        uint64_t stop = RS_MIN(lane->track.source.size, lane->track.feeder.edges[1]);
        effort = piece->expected_size >= chunk_size
                     ? (stop - RS_MIN(stop, piece->position)) / chunk_size
                     : 1;
    } else if (piece->packed.size > 16 * RS_KIB) {
        effort = WORTH_A_THREAD;
    }
    s->effort =
        (unsigned)RS_MIN(RS_MAX(s->effort + !lane->instant * effort, effort), WORTH_A_THREAD);
}

static void feed(rs_scheduler *s, rs_worker *worker, rs_lane *lane) {
    bool as_caller = worker == &s->crew.caller;
    for (;;) {
        bool instant = lane->instant;
        lane->feeding = true;
        if (!instant)
            let_go(s);
        rs_job *job = rs_job_take(s->store, worker);
        bool fed = job && rs_lane_feed(lane, job, &worker->tools);
        if (!instant)
            rs_crew_lock(&s->crew);
        lane->feeding = false;
        if (!fed) {
            lane->may_wait = true;
            if (job)
                rs_job_recycle(job);
            else
                end_for_memory(s);
            return;
        }
        note_feed(s, lane, job);
        /* Where feeding is the slow stage, its thread stays at it while another is free to scan. */
        bool slow = job->piece.form == RS_PIECE_READY || lane->input->kind == RS_CALLBACK;
        if (!slow || s->over || !has_idle_thread(s) || !may_feed(s, lane, as_caller) ||
            may_commit(s, as_caller) || (lane->may_wait && !s->crew.hired)) {
            scan(s, worker, job);
            return;
        }
        enqueue(&s->to_scan, job);
    }
}

/* A job goes on once enough records follow it to make up the footer, or the file has ended. */
static void release_held(rs_scheduler *s, rs_lane *lane) {
    uint64_t footer = s->plan->settings->skip_footer;
    uint64_t certain = lane->records - RS_MIN(lane->records, footer);
    for (rs_job *job; (job = lane->held);) {
        uint64_t allowed = certain - RS_MIN(certain, job->records_before);
        if (allowed < job->keep_to && job->keep_from < job->keep_to && !lane->ended)
            return;
        job->keep_to = RS_MAX((size_t)RS_MIN(job->keep_to, allowed), job->keep_from);
        lane->held = job->next == lane->unconfirmed ? NULL : job->next;
        lane->jobs_under_way++;
        enqueue(&s->to_work, job);
    }
}

static void confirm(rs_scheduler *s, rs_worker *worker, rs_lane *lane) {
    rs_job *job = lane->unconfirmed;
    if (!lane->ended) {
        lane->confirming = true;
        let_go(s);
        rs_lane_confirm(lane, job, &worker->tools);
        rs_crew_lock(&s->crew);
        lane->confirming = false;
        lane->ended = job->ends_file;
        lane->records = lane->stitcher.records;
        lane->past_range &= !lane->converting;
        set_weight(s, job, rs_job_weight(job));
    } else {
        job->failed = false; /* read ahead of an end that came early */
    }
    job->stage = RS_CONFIRMED;
    lane->unconfirmed = job->next;
    lane->jobs_under_way--;
    lane->held = lane->held ? lane->held : job;
    release_held(s, lane);
    retire_if_finished(s, lane);
}

static bool has_batch(const rs_job *job) {
    return job->batch.count || job->batch.raw_end > job->batch.raw_start;
}

/* Counts need no memory, so a later file can be counted to its end while it waits for its turn. */
static void merge_counts(rs_scheduler *s, rs_lane *lane) {
    rs_job *first = lane->first;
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
    bool trivial = !s->work && rs_plan_only_counts(s->plan);
    if (!trivial)
        let_go(s);
    rs_select(s->plan, job, &worker->tools);
    if (s->work && has_batch(job) && !s->work(s->context, &job->batch)) {
        job->batch.count = job->batch.raw_end = job->batch.raw_start = 0;
        job->failed = job->failed || !rs_fail_stopped(&job->error);
    }
    if (!trivial)
        rs_crew_lock(&s->crew);
    job->stage = RS_DONE;
    set_weight(s, job, rs_job_weight(job));
    if (s->plan->columns & RECSEP_COUNT_ONLY && !s->work && job->lane != s->head)
        merge_counts(s, job->lane);
}

static void tally(rs_scheduler *s, rs_lane *lane, const rs_job *job) {
    const rs_settings *settings = s->plan->settings;
    uint64_t reached = RS_MIN(job->piece.stored_end, settings->range_end);
    reached = RS_MAX(reached - RS_MIN(reached, settings->range_start), lane->bytes_reported);
    s->progress.bytes += reached - lane->bytes_reported;
    lane->bytes_reported = reached;
    s->progress.records += job->batch.count;
    s->progress.skipped += job->skipped;
    s->progress.truncated += job->truncated;
    if (job->advice)
        rs_warn_of_advice(s->warnings, &lane->adviser, s->plan, job);
}

/* Returns the job if the caller is to have its batch. */
static rs_job *commit(rs_scheduler *s) {
    rs_lane *lane = s->head;
    rs_job *job = lane->first;
    tally(s, lane, job);
    if (s->commit && has_batch(job)) {
        s->committing = true;
        let_go(s);
        bool goes_on = s->commit(s->context, &job->batch);
        rs_crew_lock(&s->crew);
        s->committing = false;
        job->failed |= !goes_on && !rs_fail_stopped(&job->error);
    }
    if (job->failed) {
        rs_error_locate(&job->error, job->batch.path, job->batch.file);
        end(s, &job->error);
    }
    remove_job(s, NULL, job);
    drop_finished_lanes(s);
    if (s->pulled && has_batch(job))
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
        confirm(s, worker, next.lane);
        break;
    case WORK:
        work(s, worker, dequeue(next.link));
        break;
    case SCAN:
        scan(s, worker, dequeue(next.link));
        break;
    case FEED:
        feed(s, worker, next.lane);
        break;
    case OPEN:
        open_lane(s);
        break;
    case IDLE:
        pass_on(s);
        rs_crew_sleep(worker);
    }
    return NULL;
}

static void work_until_over(void *context, rs_worker *worker) {
    rs_scheduler *s = context;
    while (!s->over)
        do_a_task(s, worker);
}

void rs_scheduler_start(rs_scheduler *s) {
    size_t output_limit = RS_MAX(BUDGET / threads(s), LEAST_OUTPUT_LIMIT);
    rs_crew_init(&s->crew, (unsigned)threads(s), output_limit, work_until_over, s);
    drop_finished_lanes(s);
}

bool rs_scheduler_drive(rs_scheduler *s, recsep_batch **batch, recsep_error *error) {
    const rs_pulse *pulse = &s->plan->pulse;
    rs_job *job = NULL;
    rs_crew_lock(&s->crew);
    while (!job && !s->over) {
        if (pulse->is_due(pulse->context)) {
            let_go(s);
            bool goes_on = pulse->goes_on(pulse->context);
            rs_crew_lock(&s->crew);
            if (!goes_on && !rs_fail_stopped(error))
                end(s, error);
        } else {
            job = do_a_task(s, &s->crew.caller);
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
    rs_crew_lock(&s->crew);
    end(s, NULL);
    rs_crew_unlock(&s->crew);
    rs_crew_dismiss(&s->crew);
    for (rs_lane *lane; (lane = s->head); free(lane)) {
        s->head = lane->next;
        for (rs_job *job; (job = lane->first); rs_job_recycle(job))
            lane->first = job->next;
        rs_lane_close(lane);
    }
}
