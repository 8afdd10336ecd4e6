#include "engine/file_read.h"

/* A reader that wants only the first records should not pay for a whole chunk. */
#define FIRST_PIECE (32 * RS_KIB)
#define FIRST_TAIL (4 * RS_KIB)

static void init(rs_file_read *file, const rs_plan *plan, rs_range range) {
    file->plan = plan;
    file->range = range;
    file->chunk_size = plan->chunk_size;
    file->first_size = FIRST_PIECE;
    file->tail_size = FIRST_TAIL;
    file->numbers_true = true;
    rs_stitcher_init(&file->stitcher, plan, range);
    rs_adviser_init(&file->adviser, plan, range, &file->text_source.root);
}

void rs_file_init(rs_file_read *file, const rs_plan *plan, const rs_input *input, size_t index,
                  unsigned codec_threads) {
    bool is_again = plan->follower && plan->follower->is_past_first;
    init(file, plan, is_again ? RS_WHOLE_FILE : rs_plan_range(plan, index));
    file->first_offset = is_again ? 0 : plan->first_offset;
    file->input = file->listed = input;
    file->index = index;
    file->codec_threads = codec_threads;
}

void rs_file_init_member(rs_file_read *file, rs_file_read *archive, rs_member *member) {
    init(file, archive->plan, RS_WHOLE_FILE);
    file->input = &member->input;
    file->listed = archive->listed;
    file->index = archive->index;
    file->codec_threads = 1;
    file->member = member;
    file->outer = archive;
    if (file->plan->table && !file->plan->settings->chunk_size)
        file->chunk_size = rs_table_chunk_size(
            file->plan->table, strlen(member->input.name_as_text), file->chunk_size);
}

void rs_file_close(rs_file_read *file) {
    if (file->as_archive) {
        rs_decode_ahead_free(&file->as_archive->ahead);
        rs_archive_close(&file->as_archive->archive);
        free(file->as_archive);
        file->as_archive = NULL;
    }
    rs_text_source_close(&file->text_source);
    rs_stitcher_free(&file->stitcher);
    if (file->member)
        rs_member_close(file->member);
}

void rs_file_free(rs_file_read *file) {
    rs_header_free(&file->header);
    rs_buffer_free(&file->directory_values);
    rs_member_release(file->member);
}

void rs_name_batch(const rs_file_read *file, rs_job *job) {
    job->batch.path = file->input->name;
    job->batch.path_text = file->input->name_as_text;
    job->batch.file = file->index;
    job->member = rs_member_share(file->member);
}

void rs_note_damage(const rs_file_read *file, rs_job *job, const recsep_error *error) {
    job->damage = (rs_damage){rs_may_skip_file(file->plan->settings, error) ? RS_DAMAGE_TO_SKIP
                                                                            : RS_DAMAGE_THAT_FAILS,
                              *error};
}

void rs_check_stored_bytes(const rs_file_read *file, rs_job *job, bool ok) {
    if (ok)
        return;
    job->fault.kind =
        job->fault.error.status == RECSEP_BAD_DATA ? RS_FAULT_IN_STORED_BYTES : RS_OTHER_FAULT;
    job->piece.last = false;
    rs_member_restate(file->member, &job->fault.error);
    rs_note_damage(file, job, &job->fault.error);
}
