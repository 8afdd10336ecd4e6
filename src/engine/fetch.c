#include "engine/fetch.h"

#include "engine/live.h"
#include "table/directories.h"

/* Lent memory is not copied in, so a piece need not fit the cache, and larger ones cost less. */
#define LENT_CHUNK_SIZE RS_MIB

static bool open_table(rs_file_read *file, recsep_error *error) {
    const rs_plan *plan = file->plan;
    if (file->range.start)
        file->header = (rs_header){.phase = RS_PAST_HEADER, .layout = plan->entered->layout};
    RS_TRY(!plan->table->keys.count ||
           rs_directory_values(plan->table, file->listed, &file->directory_values, error));
    file->header.layout.directory_values = (const rs_cell *)file->directory_values.data;
    file->header.layout.path = rs_bytes_of(file->input->name_as_text);
    return true;
}

/* The range that holds an archive's first byte owns all of it. */
static bool open_archive(rs_file_read *file, recsep_error *error) {
    rs_decoder *decoder = &file->text_source.decoder;
    if (file->range.start || !file->range.end)
        return true;
    rs_archive_read *self = file->as_archive = calloc(1, sizeof *self);
    RS_TRY(self || rs_fail_memory(error));
    rs_feed *feed = rs_archive_needs_feed(decoder) ? &self->ahead.feed : NULL;
    RS_TRY((!feed || rs_decode_ahead_init(&self->ahead, decoder, file->plan->threads, error)) &&
           rs_archive_open(&self->archive, decoder, file->member, feed, error));
    file->opened = RS_HAS_MEMBERS;
    return true;
}

static bool open_text(rs_file_read *file, rs_workspace *workspace, recsep_error *error) {
    const rs_plan *plan = file->plan;
    rs_range_start start = {.place = RS_FROM_THE_START};
    file->opened = RS_HAS_NO_TEXT;
    RS_TRY(!plan->table || open_table(file, error));
    RS_TRY(rs_text_source_open(&file->text_source, plan, file->codec_threads, error));
    const rs_decoder *decoder = &file->text_source.decoder;
    file->is_checked_after_fault = rs_skips_corrupt(plan->settings) &&
                                   (file->member || (decoder->codec && !decoder->splittable));
    if (decoder->archive)
        return (!plan->is_live || rs_live_begin(file, error)) && open_archive(file, error);
    if (file->member ? file->member->must_be_archive : file->input->members != NULL)
        return rs_fail_system(error, ENOTDIR, RECSEP_UNKNOWN,
                              "the path goes on, but this is not read as an archive");
    RS_TRY(!plan->ranged || file->member ||
           rs_range_find_start(plan, file->range, &file->text_source, workspace, &start, error));
    if (start.place == RS_AT_THE_EDGE)
        rs_stitcher_start_at_edge(&file->stitcher, &start);
    RS_TRY(!plan->is_live || rs_live_begin(file, error));
    file->numbers_true = start.place != RS_AT_THE_EDGE || plan->has_given_start;
    file->decoded = file->stitcher.offset;
    file->opened = start.place == RS_OWNS_NOTHING ? RS_HAS_NO_TEXT : RS_HAS_TEXT;
    return true;
}

static bool is_past_range(const rs_file_read *file) {
    const rs_decoder *decoder = &file->text_source.decoder;
    return decoder->position >= decoder->edges[1] && file->accepting != RS_ACCEPT_CONVERTED;
}

static size_t next_piece_size(rs_file_read *file) {
    const rs_plan *plan = file->plan;
    size_t size = file->chunk_size;
    if (plan->default_chunk_size && file->text_source.source.memory &&
        !file->text_source.decoder.codec && file->accepting != RS_ACCEPT_CONVERTED)
        size = RS_MAX(size, LENT_CHUNK_SIZE << rs_plan_only_counts(plan));
    if (plan->default_chunk_size && file->first_size < size) {
        size = file->first_size;
        file->first_size *= 8;
    }
    if (is_past_range(file)) {
        size = RS_MIN(size, file->tail_size);
        file->tail_size = size * 2;
    }
    return size;
}

static void look_ahead(const rs_file_read *file, const rs_piece *piece, rs_outlook *outlook) {
    const rs_decoder *decoder = &file->text_source.decoder;
    size_t chunk_size = file->plan->chunk_size;
    outlook->compressed = decoder->codec;
    outlook->past_range = is_past_range(file);
    if (!rs_decoder_is_instant(decoder))
        return;
    uint64_t stop = RS_MIN(file->text_source.source.size, decoder->edges[1]);
    outlook->cost = RS_FETCH_IS_INSTANT;
    outlook->chunks_left = piece->expected_size >= chunk_size
                               ? (stop - RS_MIN(stop, piece->position)) / chunk_size
                               : 0;
}

static bool open_source(rs_file_read *file, recsep_error *error) {
    const rs_plan *plan = file->plan;
    rs_source *source = &file->text_source.source;
    /* A shard has nothing of most files. */
    bool left_out = plan->input_ranges.size && file->range.start == file->range.end;
    file->opened = RS_HAS_NO_TEXT;
    if (left_out)
        return true;
    rs_follower *follower = plan->follower;
    if (!follower || !follower->is_past_first)
        RS_TRY(file->member ? rs_member_open(file->member, source, error)
                            : rs_source_open(source, file->input, plan->settings->mmap && !follower,
                                             plan->stop_check, error));
    /* A range needs the file itself to find its start. */
    if (follower && !file->range.start)
        rs_follower_lend(follower, file->input, source);
    file->opened = RS_SOURCE_OPEN;
    return true;
}

void rs_file_lend_threads(rs_file_read *file, rs_thread_pool *pool, struct rs_slice_pool *slices) {
    for (; file; file = file->member && file->member->borrows ? file->outer : NULL) {
        file->text_source.decoder.slices = slices;
        if (file->as_archive)
            file->as_archive->ahead.pool = pool;
    }
}

static bool list_member(rs_file_read *file, rs_job *job, rs_member **member) {
    rs_archive_read *self = file->as_archive;
    bool ok = rs_archive_next(&self->archive, member, &job->fault.error);
    if (*member)
        return true;
    job->piece.stored_end =
        self->archive.feed ? self->ahead.feed.reached : file->text_source.source.size;
    job->advice =
        (unsigned)(ok && rs_archive_none_matched(&self->archive)) << RS_NO_MEMBER_MATCHES |
        (unsigned)(ok && rs_archive_is_all_hidden(&self->archive)) << RS_ALL_MEMBERS_HIDDEN |
        (unsigned)self->archive.has_links << RS_HAS_LINKS;
    rs_decode_ahead_free(&self->ahead);
    return ok;
}

bool rs_stage_fetch(rs_file_read *file, rs_job *job, rs_workspace *workspace, rs_outlook *outlook,
                    rs_member **member) {
    recsep_error *error = &job->fault.error;
    bool ok = true;
    rs_name_batch(file, job);
    if (file->opened == RS_UNOPENED) {
        ok = open_source(file, error);
        if (file->opened == RS_SOURCE_OPEN &&
            (file->plan->follower || rs_source_may_be_slow(&file->text_source.source))) {
            outlook->cost = RS_FETCH_MAY_WAIT;
            return false;
        }
    }
    if (file->opened == RS_SOURCE_OPEN) {
        ok = open_text(file, workspace, error);
        if ((outlook->lists_members = file->opened == RS_HAS_MEMBERS))
            return false;
    }
    if (file->opened == RS_HAS_MEMBERS && (ok = list_member(file, job, member)) && *member)
        return false;
    if (file->opened == RS_HAS_TEXT) {
        size_t size = next_piece_size(file);
        ok = file->plan->is_live
                 ? rs_live_fetch(file, job, size, error)
                 : rs_decoder_fetch(&file->text_source.decoder, &job->piece, size, error);
        if (ok && !job->piece.last)
            look_ahead(file, &job->piece, outlook);
    } else {
        job->piece.last = true;
    }
    rs_check_stored_bytes(file, job, ok);
    job->is_last_fetched = job->piece.last || !ok;
    job->stands_for_file = file->plan->columns & RECSEP_EMPTY_FILES && !file->has_fetched &&
                           !file->text_source.decoder.archive && !job->damage.kind;
    job->reached = rs_member_progress(file->member, job->piece.stored_end);
    file->has_fetched = true;
    return true;
}
