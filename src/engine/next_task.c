#include "engine/next_task.h"

#include "engine/files.h"

/* A plain file keeps every thread busy by itself, so later ones get little room. Compressed ones
 * need room to be decoded side by side. */
#define PLAIN_BUDGET (8 * RS_MIB)
#define JOBS_PER_THREAD ((size_t)3)
#define FILES_PER_THREAD ((size_t)32)

/* A step is about what opening a small file, or scanning a chunk, takes. */
#define STEPS_WORTH_A_THREAD 8
#define STEPS_TO_FETCH_A_CHUNK 4
#define BLOCK_WORTH_A_THREAD (16 * RS_KIB)

void rs_note_work(rs_scheduler *s, const rs_outlook *outlook, const rs_piece *fetched) {
    if (outlook->cost == RS_FETCH_IS_INSTANT)
        s->steps = RS_MAX(s->steps, outlook->chunks_left);
    else if (fetched->packed.size > BLOCK_WORTH_A_THREAD)
        s->steps += STEPS_WORTH_A_THREAD;
    else
        s->steps += fetched->size >= s->plan->chunk_size ? STEPS_TO_FETCH_A_CHUNK : 1;
}

bool rs_may_start_thread(const rs_scheduler *s) {
    return s->steps >= STEPS_WORTH_A_THREAD && s->pool.unstarted;
}

static bool later_files_have_room(const rs_scheduler *s, bool compressed) {
    return s->weight - s->head->weight < (compressed ? RS_BUDGET : PLAIN_BUDGET);
}

static bool has_room(const rs_scheduler *s, const rs_file_queue *file) {
    return later_files_have_room(
        s, !file->is_behind &&
               (file->outlook.compressed || file->archive || file->outlook.lists_members));
}

/* One member more than there are threads is kept ready, as listing may be the slow stage. */
static bool may_list(const rs_scheduler *s, const rs_file_queue *archive, bool as_caller) {
    size_t threads = s->plan->threads;
    if (archive->borrower || archive == s->head)
        return !archive->borrower;
    if (archive->outlook.cost == RS_FETCH_MAY_WAIT &&
        (!rs_is_at_front(s, archive) || (as_caller && s->consumer.pulls)))
        return false;
    return archive->open_members <= (archive->is_behind ? 0 : threads) &&
           archive->members < FILES_PER_THREAD * threads && has_room(s, archive);
}

bool rs_may_fetch(const rs_scheduler *s, const rs_file_queue *file, bool as_caller) {
    bool may_wait = file->outlook.cost == RS_FETCH_MAY_WAIT;
    if (file->phase != RS_FILE_FETCHING || file->busy & RS_IN_FETCH ||
        (file->outlook.past_range && file->unstitched) ||
        (file->read.input->kind == RS_CALLBACK && !as_caller))
        return false;
    if (file->outlook.lists_members)
        return may_list(s, file, as_caller);
    if (file != s->head)
        return !may_wait && has_room(s, file);
    if (!file->under_way)
        return true;
    /* A caller that waits on a pipe cannot return the batches that are finished meanwhile. */
    if (may_wait && as_caller && s->consumer.pulls)
        return false;
    return file->under_way < JOBS_PER_THREAD * s->plan->threads && file->weight < RS_BUDGET;
}

static bool may_cut(const rs_scheduler *s, const rs_file_queue *file) {
    if (!file->cutting.lender)
        return false;
    if (file->phase >= RS_FILE_ENDED)
        return true;
    if (file != s->head)
        return later_files_have_room(s, true);
    return !file->cut_under_way || (file->cut_under_way < JOBS_PER_THREAD * s->plan->threads &&
                                    file->weight < RS_BUDGET + RS_BUDGET / 3);
}

static bool may_open(const rs_scheduler *s) {
    size_t threads = s->plan->threads;
    return s->next_file < s->end_file &&
           (!s->head || (s->open_files < threads && s->files < FILES_PER_THREAD * threads &&
                         later_files_have_room(s, s->tail->outlook.compressed && !s->listing)));
}

bool rs_may_commit(const rs_scheduler *s, bool as_caller) {
    const rs_job *job = s->head ? s->head->first : NULL;
    return job && job->place.stage == RS_DONE && !s->committing &&
           (as_caller || !s->consumer.pulls);
}

/* Later stages come first, as they free memory; and a thread's own jobs, as its cache holds them.
 */
rs_task rs_next_task(rs_scheduler *s, const rs_worker *worker) {
    bool as_caller = worker == &s->pool.caller;
    if (s->over)
        return (rs_task){.kind = s->pool.side_tasks ? RS_SIDE_TASK : RS_IDLE};
    if (rs_may_commit(s, as_caller))
        return (rs_task){.kind = RS_COMMIT};
    for (rs_file_queue *file = s->open; file; file = file->next_open)
        if (file->unstitched && file->unstitched->place.stage == RS_SCANNED &&
            !(file->busy & RS_IN_STITCH))
            return (rs_task){.kind = RS_STITCH, .file = file};
    if (s->pool.side_tasks)
        return (rs_task){.kind = RS_SIDE_TASK};
    for (rs_job **link = &s->to_work; *link; link = &(*link)->place.next_ready)
        if ((*link)->last_thread == worker)
            return (rs_task){.kind = RS_WORK, .link = link};
    for (rs_file_queue *file = s->open; file; file = file->next_open) {
        if (may_cut(s, file))
            return (rs_task){.kind = RS_CUT, .file = file};
        if (rs_queue_next_to_accept(file))
            return (rs_task){.kind = RS_ACCEPT, .file = file};
    }
    /* Only the caller can list what a callback gives, and any thread can decode it. */
    for (rs_file_queue *file = s->open; file && s->listing && s->plan->threads > 1;
         file = file->next_open)
        if (file->outlook.lists_members && file->read.input->kind == RS_CALLBACK &&
            file->outlook.cost != RS_FETCH_MAY_WAIT && rs_may_fetch(s, file, as_caller))
            return (rs_task){.kind = RS_FETCH, .file = file};
    if (s->to_decode)
        return (rs_task){.kind = RS_DECODE, .link = &s->to_decode};
    for (rs_file_queue *file = s->open; file; file = file->next_open)
        if (rs_may_fetch(s, file, as_caller))
            return (rs_task){.kind = RS_FETCH, .file = file};
    if (may_open(s))
        return (rs_task){.kind = RS_OPEN};
    if (s->to_work)
        return (rs_task){.kind = RS_WORK, .link = &s->to_work};
    return (rs_task){.kind = s->slices.on_offer ? RS_GUESS : RS_IDLE};
}
