#include "engine/file_queue.h"

static void count_under_way(rs_job *job, ptrdiff_t change) {
    rs_file_queue *file = job->place.file;
    file->under_way += (size_t)change;
    file->cut_under_way += job->kind == RS_CUT_JOB ? (size_t)change : 0;
}

void rs_queue_release(rs_file_queue *file) {
    if (file->keepers--)
        return;
    rs_file_free(&file->read);
    free(file);
}

void rs_queue_add(rs_file_queue *file, rs_job *job, rs_job *next) {
    rs_job_place *place = &job->place;
    place->file = file;
    place->next = next;
    place->previous = next ? next->place.previous : file->last;
    *(place->previous ? &place->previous->place.next : &file->first) = job;
    *(next ? &next->place.previous : &file->last) = job;
    if (file->unstitched == next)
        file->unstitched = job;
    count_under_way(job, 1);
}

void rs_queue_remove(rs_job *job) {
    const rs_job_place *place = &job->place;
    rs_file_queue *file = place->file;
    *(place->previous ? &place->previous->place.next : &file->first) = place->next;
    *(place->next ? &place->next->place.previous : &file->last) = place->previous;
    if (!place->held)
        count_under_way(job, -1);
}

rs_job *rs_queue_next_to_accept(const rs_file_queue *file) {
    if (!file->decoded || file->busy & RS_IN_ACCEPT || file->cutting.lender)
        return NULL;
    rs_job *job = file->unstitched;
    while (job->place.stage >= RS_ACCEPTED)
        job = job->place.next;
    return job->place.stage == RS_DECODED ? job : NULL;
}

void rs_queue_hold_stitched(rs_file_queue *file) {
    rs_job *job = file->unstitched;
    job->place.stage = RS_STITCHED;
    job->place.held = true;
    count_under_way(job, -1);
    file->unstitched = job->place.next;
    file->held = file->held ? file->held : job;
}

rs_job *rs_queue_release_held(rs_file_queue *file) {
    rs_job *job = file->held;
    if (!job)
        return NULL;
    const rs_found *found = &job->found;
    bool may_be_footer = found->keep_from < found->keep_to &&
                         found->records_before + found->keep_to > file->before_footer;
    if (may_be_footer && file->phase < RS_FILE_ENDED)
        return NULL;
    file->held = job->place.next == file->unstitched ? NULL : job->place.next;
    job->place.held = false;
    count_under_way(job, 1);
    return job;
}
