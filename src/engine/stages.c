#include "engine/stages.h"

#include "codec/codec.h"
#include "engine/live.h"
#include "table/directories.h"

/* A reader that wants only the first records should not pay for a whole chunk. */
#define FIRST_PIECE (32 * RS_KIB)
#define FIRST_TAIL (4 * RS_KIB)
/* Lent memory is not copied in, so a piece need not fit the cache, and larger ones cost less. */
#define LENT_CHUNK_SIZE RS_MIB
/* A batch takes memory for each record, and every byte can be one. */
#define LARGEST_UNCUT (RS_MIB / 2)
#define CHUNKS_UNCUT 4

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

static bool has_default_chunk_size(const rs_file_read *file) {
    return file->plan->default_chunk_size && file->chunk_size == file->plan->chunk_size;
}

static void name_batch(const rs_file_read *file, rs_job *job) {
    job->batch.path = file->input->name;
    job->batch.path_text = file->input->name_as_text;
    job->batch.file = file->index;
    job->member = rs_member_share(file->member);
}

static void note_damage(const rs_file_read *file, rs_job *job, const recsep_error *error) {
    job->damage = (rs_damage){rs_may_skip_file(file->plan->settings, error) ? RS_DAMAGE_TO_SKIP
                                                                            : RS_DAMAGE_THAT_FAILS,
                              *error};
}

/* The job's `fault.error` has been filled if `ok` is false. */
static void check_stored_bytes(const rs_file_read *file, rs_job *job, bool ok) {
    if (ok)
        return;
    job->fault.kind =
        job->fault.error.status == RECSEP_BAD_DATA ? RS_FAULT_IN_STORED_BYTES : RS_OTHER_FAULT;
    job->piece.last = false;
    rs_member_restate(file->member, &job->fault.error);
    note_damage(file, job, &job->fault.error);
}

/* ---- Fetch ---- */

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
    bool left_out = plan->shard_ranges.size && file->range.start == file->range.end;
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
    job->advice = (unsigned)(ok && rs_archive_none_matched(&self->archive))
                      << RS_NO_MEMBER_MATCHES |
                  (unsigned)self->archive.has_links << RS_HAS_LINKS;
    rs_decode_ahead_free(&self->ahead);
    return ok;
}

bool rs_stage_fetch(rs_file_read *file, rs_job *job, rs_workspace *workspace, rs_outlook *outlook,
                    rs_member **member) {
    recsep_error *error = &job->fault.error;
    bool ok = true;
    name_batch(file, job);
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
    check_stored_bytes(file, job, ok);
    job->is_last_fetched = job->piece.last || !ok;
    job->stands_for_file = file->plan->columns & RECSEP_EMPTY_FILES && !file->has_fetched &&
                           !file->text_source.decoder.archive && !job->damage.kind;
    job->reached = rs_member_progress(file->member, job->piece.stored_end);
    file->has_fetched = true;
    return true;
}

/* ---- Decode, accept and cut ---- */

static bool is_too_large(const rs_file_read *file, const rs_piece *piece) {
    size_t largest = has_default_chunk_size(file) ? RS_MAX(file->chunk_size, LARGEST_UNCUT)
                                                  : file->chunk_size * CHUNKS_UNCUT;
    return !piece->lent && piece->size > largest;
}

bool rs_stage_decode(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_text_source *text_source = &file->text_source;
    rs_piece *piece = &job->piece;
    if (file->opened != RS_HAS_TEXT)
        return false;
    if (!rs_job_has_failed(job))
        check_stored_bytes(file, job,
                           rs_decoder_decode(&text_source->decoder, piece,
                                             &workspace->block_decoder, &job->fault.error));
    if (piece->lent) {
        job->mapping = rs_mapping_share(text_source->source.mapping);
        piece->lent_from = (rs_bytes){text_source->source.memory, (size_t)text_source->source.size};
    }
    job->accepted.decoded_size = piece->size;
    rs_accepting accepting = file->accepting;
    if (accepting == RS_ACCEPT_CONVERTED && !rs_job_has_failed(job) && file->plan->threads > 1)
        rs_text_convert_ahead(&text_source->text, piece);
    return accepting != RS_ACCEPT_ONLY_LARGE || is_too_large(file, piece);
}

static void accept_text(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_decoder *decoder = &file->text_source.decoder;
    rs_text *text = &file->text_source.text;
    rs_piece *piece = &job->piece;
    if (!rs_job_has_failed(job))
        check_stored_bytes(
            file, job,
            rs_decoder_accept(decoder, piece, &workspace->block_decoder, &job->fault.error));
    if (file->text_has_failed) {
        piece->size = 0;
        return;
    }
    size_t decoded_size = piece->size;
    recsep_error error;
    if (!rs_text_accept(text, piece, &error)) {
        if (!file->stitcher.offsets_true)
            error.offset = piece->position;
        file->text_has_failed = true;
        rs_job_fail(job, &error);
    }
    job->accepted =
        (rs_accepted){decoded_size, text->mark, rs_text_moves_offsets(text), text->looks_wide};
    text->looks_wide = false;
    bool is_plain_text = text->mode == RS_TEXT_AS_IS && text->begun && text->past_head &&
                         !(decoder->codec && decoder->codec->accept);
    bool is_rest_unused =
        job->damage.kind || (file->text_has_failed && !file->is_checked_after_fault);
    file->accepting = is_plain_text || is_rest_unused ? RS_ACCEPT_ONLY_LARGE
                      : job->accepted.converted       ? RS_ACCEPT_CONVERTED
                                                      : RS_ACCEPT_EACH;
}

rs_bytes rs_stage_accept(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_piece *piece = &job->piece;
    if (file->accepting != RS_ACCEPT_ONLY_LARGE)
        accept_text(file, job, workspace);
    if (!is_too_large(file, piece))
        return (rs_bytes){0};
    rs_bytes text = {piece->data, piece->size};
    RS_SWAP(rs_buffer, job->block, piece->buffer);
    piece->data = (const uint8_t *)"";
    piece->size = piece->headroom = 0;
    return text;
}

void rs_stage_cut(const rs_file_read *file, rs_job *lender, rs_bytes text, size_t *done,
                  rs_job *job) {
    rs_piece *piece = &job->piece;
    name_batch(file, job);
    job->lender = lender;
    lender->users++;
    piece->lent = true;
    piece->lent_from = text;
    piece->data = text.data + *done;
    /* The first has all of any mark. */
    piece->size =
        RS_MIN(text.size - *done,
               *done ? file->chunk_size : RS_MAX(file->chunk_size, lender->accepted.mark));
    piece->headroom = RS_MIN(*done, RS_HEADROOM);
    piece->position = piece->stored_end = lender->piece.position;
    job->reached = file->member ? 0 : piece->position;
    *done += piece->size;
    /* All that is to be said once is said with the first. */
    job->accepted = lender->accepted;
    lender->accepted.decoded_size = 0;
    lender->accepted.looks_wide = false;
}

/* ---- Scan and stitch ---- */

void rs_stage_scan(const rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    const rs_piece *piece = &job->piece;
    /* With one thread, or for a file's first piece, the true state is at hand. */
    bool first = piece->form == RS_PIECE_UNREAD && !piece->position;
    if (!rs_job_has_failed(job) && !first && file->plan->threads > 1)
        job->guess = rs_scan_from_guess(file->plan, piece, rs_adviser_wants_records(&file->adviser),
                                        &job->sink, &workspace->matcher);
}

/* A range's edges are in stored bytes. They become offsets when a piece reaches them. */
static void note_edges(rs_file_read *file, const rs_job *job) {
    const uint64_t *edges = file->text_source.decoder.edges;
    rs_stitcher *stitcher = &file->stitcher;
    if (stitcher->own_from == RS_TO_THE_END && job->piece.position >= edges[0])
        stitcher->own_from = file->decoded;
    if (stitcher->own_to == RS_TO_THE_END && job->piece.position >= edges[1])
        stitcher->own_to = file->decoded;
    if (job->accepted.converted)
        stitcher->own_to = RS_TO_THE_END;
    file->decoded += (int64_t)job->accepted.decoded_size;
}

/* Takes a table's header off the front of what was found. */
static void take_header(rs_file_read *file, rs_job *job, rs_matcher *matcher) {
    const rs_table *table = file->plan->table;
    rs_header *header = &file->header;
    rs_found *found = &job->found;
    const uint8_t *data = found->window.data;
    for (size_t i = found->keep_from; i < found->keep_to && header->phase != RS_PAST_HEADER; i++) {
        uint32_t start = found->starts[i];
        uint32_t end = found->ends[i];
        recsep_error error;
        if (rs_is_comment(table->settings->comment, data, start, end) ||
            rs_header_take(header, table, NULL, (rs_bytes){data + start, end - start},
                           found->records_before + i + 1, matcher, &error))
            continue;
        error.offset = (uint64_t)rs_found_span(found, i).start;
        rs_found_locate(found, &error);
        rs_job_fail(job, &error);
        found->keep_to = found->keep_from;
    }
    uint64_t left = header->records - RS_MIN(header->records, found->records_before);
    found->keep_from = (size_t)RS_MIN(RS_MAX(found->keep_from, left), found->keep_to);
    job->layout = header->layout;
}

static bool stitch_text(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_stitcher *stitcher = &file->stitcher;
    rs_piece *piece = &job->piece;
    /* All of a converted text belongs to the range that holds byte 0. */
    if (file->opened != RS_HAS_TEXT ||
        (job->accepted.converted && file->text_source.decoder.edges[0]))
        return false;
    recsep_error error;
    if (job->mapping && !rs_source_check_mapping(&file->text_source.source, &error)) {
        job->fault = (rs_fault){RS_FAULT_IN_STORED_BYTES, error};
        return false;
    }
    note_edges(file, job);
    rs_stitcher_pass_mark(stitcher, job->accepted.mark);
    rs_scanned scanned = {piece,
                          &job->guess,
                          &job->sink,
                          rs_adviser_wants_records(&file->adviser),
                          rs_job_has_failed(job),
                          job->is_pause};
    rs_stitch_outcome outcome =
        rs_stitch(stitcher, &scanned, &workspace->matcher, &job->found, &error);
    if (outcome != RS_STITCH_OK)
        rs_job_fail(job, &error);
    if (outcome == RS_STITCH_UNCLOSED)
        note_damage(file, job, &error);
    job->advice |= (unsigned)job->accepted.looks_wide << RS_LOOKS_WIDE;
    if (!rs_job_has_failed(job))
        job->advice |=
            rs_advise(&file->adviser, &job->found, piece->size, stitcher->own_to == RS_TO_THE_END);
    bool range_done = rs_stitcher_range_done(stitcher);
    /* A fault in what was read past the range is for the range that owns it to report. */
    bool ends_in_range = outcome == RS_STITCH_UNCLOSED && stitcher->offset <= stitcher->own_to;
    if (range_done && rs_job_has_failed(job) && outcome != RS_STITCH_TOO_LONG && !ends_in_range &&
        rs_is_fault_in_data(&job->fault.error)) {
        job->fault.kind = RS_NO_FAULT;
        job->damage.kind = RS_NO_DAMAGE;
    }
    if (file->plan->table)
        take_header(file, job, &workspace->matcher);
    return !range_done && !piece->last && !rs_job_has_failed(job);
}

static bool is_same_fault(const recsep_error *a, const recsep_error *b) {
    return a->offset == b->offset && strcmp(a->message, b->message) == 0;
}

/* A wrong sum follows all of the piece, and so any fault that the piece has already. */
static void check_sum(rs_file_read *file, rs_job *job) {
    recsep_error error;
    if (job->damage.kind || rs_decoder_check(&file->text_source.decoder, &job->piece, &error))
        return;
    rs_member_restate(file->member, &error);
    if (!rs_job_has_failed(job))
        job->fault = (rs_fault){RS_FAULT_IN_STORED_BYTES, error};
    note_damage(file, job, &error);
}

bool rs_stage_stitch(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    if (file->is_unwanted && !job->damage.kind)
        return false;
    check_sum(file, job);
    bool goes_on = !file->is_past_fault && stitch_text(file, job, workspace);
    if (job->damage.kind == RS_DAMAGE_TO_SKIP &&
        is_same_fault(&job->fault.error, &job->damage.error))
        job->fault.kind = RS_NO_FAULT;
    file->is_past_fault |= rs_job_has_failed(job) && rs_may_blame_damage(file, job);
    return file->is_past_fault ? !job->is_last_fetched && !job->piece.last && !job->damage.kind
                               : goes_on;
}

bool rs_may_blame_damage(const rs_file_read *file, const rs_job *job) {
    return file->is_checked_after_fault && job->damage.kind != RS_DAMAGE_THAT_FAILS &&
           rs_is_fault_in_data(&job->fault.error);
}

/* ---- Select ---- */

static void make_rows(const rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    const rs_plan *plan = file->plan;
    recsep_batch *batch = &job->batch;
    recsep_error error;
    if (!workspace->rows && !(workspace->rows = calloc(1, sizeof *workspace->rows))) {
        (void)rs_fail_memory(&error);
        rs_job_fail(job, &error);
        batch->count = 0;
        return;
    }
    rs_row_maker maker = {plan->table,        &job->layout,        plan->arena,    plan->sample,
                          file->numbers_true, &workspace->matcher, workspace->rows};
    bool ok = rs_make_rows(&maker, &job->selected.records, &job->rows, &error);
    batch->count = job->selected.records.count;
    if (!job->found.offsets_true)
        job->rows.first_skipped.offset = error.offset = job->found.stored_position;
    if (!ok)
        rs_job_fail(job, &error);
}

void rs_stage_select(const rs_file_read *file, rs_job *job, uint64_t before_footer,
                     rs_workspace *workspace) {
    const rs_plan *plan = file->plan;
    rs_found found = job->found;
    uint64_t allowed = before_footer - RS_MIN(before_footer, found.records_before);
    found.keep_to = RS_MAX((size_t)RS_MIN(found.keep_to, allowed), found.keep_from);
    for (; file->first_offset && found.keep_from < RS_MIN(found.keep_to, found.listed);
         found.keep_from++) {
        int64_t offset = found.base + rs_found_span(&found, found.keep_from).start;
        if (offset >= file->first_offset && offset != found.origin)
            break;
    }
    rs_selector selector = {plan->rule, &plan->filters,
                            plan->columns | (plan->table ? RECSEP_NUMBERS | RECSEP_KEYS : 0U)};
    recsep_error error;
    if (rs_plan_only_counts(plan))
        job->batch.count = found.keep_to - found.keep_from;
    else if (!rs_select(&selector, &found, &workspace->matcher, &job->selected, &job->batch,
                        &error))
        rs_job_fail(job, &error);
    if (plan->table && job->batch.count)
        make_rows(file, job, workspace);
}

void rs_stage_select_again(const rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    name_batch(file, job);
    rs_records_to_batch(&job->selected.records, &job->batch);
    job->found.offsets_true = file->stitcher.offsets_true;
    if (file->plan->table)
        make_rows(file, job, workspace);
}

void rs_stage_withhold(rs_job *job) {
    job->batch.count = job->batch.raw_end = job->batch.raw_start = 0;
    job->selected.skipped = job->selected.truncated = job->rows.skipped = 0;
    job->advice = 0;
    job->stands_for_file = false;
}

void rs_stage_left(rs_job *job, bool earlier) {
    if (rs_job_has_failed(job) && rs_is_fault_in_data(&job->fault.error) &&
        (earlier || job->fault.kind != RS_FAULT_IN_STORED_BYTES))
        job->fault.kind = RS_NO_FAULT;
}

void rs_stage_refused(rs_job *job) {
    job->batch.count = job->batch.raw_end = job->batch.raw_start = 0;
    if (!rs_job_has_failed(job))
        rs_stage_stopped(job);
}

/* A consumer that has had enough does not care what follows, but must hear that what it took may be
 * wrong. */
void rs_stage_stopped(rs_job *job) {
    if (job->fault.kind == RS_FAULT_IN_STORED_BYTES)
        return;
    job->fault.kind = RS_OTHER_FAULT;
    (void)rs_fail_stopped(&job->fault.error);
}
