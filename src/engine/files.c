#include "engine/files.h"

/* With NULL, the end of the list. */
static rs_file_queue **open_link_to(rs_scheduler *s, const rs_file_queue *file) {
    rs_file_queue **link = &s->open;
    while (*link != file)
        link = &(*link)->next_open;
    return link;
}

bool rs_files_add_input(rs_scheduler *s) {
    rs_file_queue *file = calloc(1, sizeof *file);
    RS_TRY(file);
    const rs_inputs *inputs = &s->jobs->inputs;
    size_t index = s->next_file++;
    unsigned codec_threads = (unsigned)RS_MAX(s->plan->threads / rs_inputs_count(inputs), 1);
    rs_file_init(&file->read, s->plan, rs_inputs_at(inputs, index), index, codec_threads);
    file->is_behind = s->listing;
    *(s->head ? &s->tail->next : &s->head) = file;
    *open_link_to(s, NULL) = s->tail = file;
    s->files++;
    s->open_files++;
    return true;
}

bool rs_files_add_member(rs_scheduler *s, rs_file_queue *archive, rs_member *member) {
    rs_file_queue *file = calloc(1, sizeof *file);
    if (!file) {
        rs_member_release(member);
        return false;
    }
    rs_file_init_member(&file->read, &archive->read, member);
    file->next = file->next_open = file->archive = archive;
    file->is_behind = archive->is_behind;
    rs_file_queue **link = &s->head;
    while (*link != archive)
        link = &(*link)->next;
    *link = *open_link_to(s, archive) = file;
    archive->borrower = member->borrows ? file : NULL;
    archive->members++;
    archive->open_members++;
    return true;
}

void rs_files_note_listing(rs_scheduler *s) {
    s->listing = 0;
    for (rs_file_queue *file = s->open; file; file = file->next_open) {
        file->is_behind = s->listing;
        s->listing += file->outlook.lists_members && file->phase == RS_FILE_FETCHING;
    }
}

static void end_loan(const rs_file_queue *file) {
    if (file->archive && file->archive->borrower == file)
        file->archive->borrower = NULL;
}

void rs_files_note_fetched(rs_scheduler *s, rs_file_queue *file) {
    file->phase = RS_FILE_FETCHED;
    end_loan(file);
    if (file->outlook.lists_members)
        rs_files_note_listing(s);
}

bool rs_files_close_if_ended(rs_scheduler *s, rs_file_queue *file) {
    if (file->phase != RS_FILE_ENDED || file->busy || file->unstitched || file->open_members)
        return false;
    *open_link_to(s, file) = file->next_open;
    file->phase = RS_FILE_CLOSED;
    rs_file_close(&file->read);
    end_loan(file);
    if (!file->archive)
        s->open_files--;
    else if (!--file->archive->open_members)
        rs_files_close_if_ended(s, file->archive);
    return true;
}

void rs_files_drop_first(rs_scheduler *s) {
    rs_file_queue *file = s->head;
    s->head = file->next;
    if (file->archive) {
        file->archive->members--;
    } else {
        s->files--;
        s->progress.files++;
        s->input_bytes = s->input_members = 0;
    }
    rs_queue_release(file);
}

bool rs_is_at_front(const rs_scheduler *s, const rs_file_queue *file) {
    const rs_file_queue *front = s->head;
    while (front && front != file)
        front = front->archive;
    return front;
}
