#include "engine/stages.h"

#include "codec/codec.h"

/* A batch takes memory for each record, and every byte can be one. */
#define LARGEST_UNCUT (RS_MIB / 2)
#define CHUNKS_UNCUT 4

/* ---- Decode, accept and cut ---- */

static bool has_default_chunk_size(const rs_file_read *file) {
    return file->plan->default_chunk_size && file->chunk_size == file->plan->chunk_size;
}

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
        rs_check_stored_bytes(file, job,
                              rs_decoder_decode(&text_source->decoder, piece,
                                                &workspace->block_decoder, &job->fault.error));
    if (piece->lent) {
        job->mapping = rs_mapping_share(text_source->source.mapping);
        piece->lent_from = (rs_bytes){text_source->source.memory, (size_t)text_source->source.size};
    }
    if (job->mapping)
        rs_mapping_drop_behind(job->mapping, (rs_bytes){piece->data, piece->size});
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
        rs_check_stored_bytes(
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
    rs_name_batch(file, job);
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
    recsep_error ignored; /* stitching asks again, so that the fault comes in its turn */
    job->has_changed_file =
        job->mapping && !rs_source_check_mapping(&file->text_source.source, &ignored);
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
    if (job->has_changed_file && !rs_source_check_mapping(&file->text_source.source, &error)) {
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
        rs_note_damage(file, job, &error);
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
    rs_note_damage(file, job, &error);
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
    rs_name_batch(file, job);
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
