#include "engine/file_read.h"

#include "range/start.h"

/* A reader that wants only the first records should not pay for a whole chunk. */
#define FIRST_PIECE (32 * RS_KIB)
#define FIRST_TAIL (4 * RS_KIB)
/* Lent memory is not copied in, so a piece need not fit the cache, and larger ones cost less. */
#define LENT_CHUNK_SIZE RS_MIB

void rs_file_init(rs_file_read *file, const rs_plan *plan, const rs_input *input, size_t index,
                  unsigned codec_threads) {
    *file = (rs_file_read){.plan = plan,
                           .input = input,
                           .index = index,
                           .codec_threads = codec_threads,
                           .first_size = FIRST_PIECE,
                           .tail_size = FIRST_TAIL};
    rs_stitcher_init(&file->stitcher, plan);
    rs_adviser_init(&file->adviser, plan);
}

void rs_file_close(rs_file_read *file) {
    rs_text_source_close(&file->text_source);
    rs_stitcher_free(&file->stitcher);
    rs_adviser_free(&file->adviser);
}

bool rs_file_is_past_range(const rs_file_read *file) {
    return file->text_source_open &&
           file->text_source.decoder.position >= file->text_source.decoder.edges[1] &&
           !file->converting;
}

static bool feed(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    const rs_plan *plan = file->plan;
    if (!file->text_source_open) {
        file->text_source_open = true;
        RS_TRY(rs_text_source_open(&file->text_source, plan, file->codec_threads, &job->error));
        RS_TRY(!plan->ranged ||
               rs_range_land(rs_plan_range(plan, file->index), &file->text_source, &file->stitcher,
                             workspace, &file->owns_nothing, &job->error));
        file->decoded = file->stitcher.offset;
        job->piece.last = file->owns_nothing;
        if (file->owns_nothing)
            return true;
    }
    size_t size = (size_t)plan->chunk_size;
    const rs_decoder *decoder = &file->text_source.decoder;
    if (plan->default_chunk_size && file->text_source.source.memory && !decoder->codec &&
        !file->converting)
        size = RS_MAX(size, LENT_CHUNK_SIZE << rs_plan_only_counts(plan));
    if (plan->default_chunk_size && file->first_size < size) {
        size = file->first_size;
        file->first_size *= 8;
    }
    if (rs_file_is_past_range(file)) {
        size = RS_MIN(size, file->tail_size);
        file->tail_size = size * 2;
    }
    return rs_decoder_fetch(&file->text_source.decoder, &job->piece, size, &job->error);
}

bool rs_file_feed(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_source *source = &file->text_source.source;
    job->file = file;
    job->batch.path = file->input->name;
    job->batch.path_text = file->input->name_as_text;
    job->batch.file = file->index;
    if (!file->source_open) {
        file->source_open = true;
        job->failed = !rs_source_open(source, file->input, file->plan->settings->mmap,
                                      file->plan->stop_check, &job->error);
        if (!job->failed && rs_source_is_stream(source))
            return false;
    }
    job->failed = job->failed || !feed(file, job, workspace);
    return true;
}

void rs_file_scan(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_piece *piece = &job->piece;
    job->must_list = rs_adviser_wants_records(&file->adviser);
    if (job->failed)
        return;
    job->failed = !rs_decoder_decode(&file->text_source.decoder, piece, &workspace->block_decoder,
                                     &job->error);
    if (piece->lent)
        job->mapping = rs_mapping_share(file->text_source.source.mapping);
    /* With one thread, or for a file's first piece, the true state is at hand. */
    bool first = piece->form == RS_PIECE_UNREAD && !piece->position;
    if (job->failed || first || file->plan->threads == 1)
        return;
    if (file->converting)
        rs_text_convert_ahead(&file->text_source.text, piece);
    else
        rs_scan_from_guess(file->plan, job, workspace);
}

static void note_owner(rs_file_read *file, const rs_piece *piece) {
    const uint64_t *edges = file->text_source.decoder.edges;
    int64_t *owned[] = {&file->stitcher.own_from, &file->stitcher.own_to};
    for (size_t i = 0; i < RS_LENGTH(owned); i++)
        if (*owned[i] == RS_TO_THE_END && piece->position >= edges[i])
            *owned[i] = file->decoded;
    file->decoded += (int64_t)piece->size;
}

void rs_file_confirm(rs_file_read *file, rs_job *job, rs_workspace *workspace) {
    rs_text_source *text_source = &file->text_source;
    rs_stitcher *stitcher = &file->stitcher;
    rs_piece *piece = &job->piece;
    job->ends_file = true;
    if (!file->text_source_open || file->owns_nothing)
        return;
    job->failed = job->failed || !rs_decoder_accept(&text_source->decoder, piece,
                                                    &workspace->block_decoder, &job->error);
    note_owner(file, piece);
    piece->last &= !job->failed;
    job->failed |= !rs_text_accept(&text_source->text, piece, &job->error);
    if (rs_text_moves_offsets(&text_source->text)) {
        file->converting = true;
        stitcher->own_to = RS_TO_THE_END;
        if (text_source->decoder.edges[0]) {
            rs_sink_clear(&job->sink);
            return;
        }
    }
    if (!stitcher->offset) {
        stitcher->origin = text_source->text.mark;
        stitcher->state = rs_rule_initial(file->plan->rule, stitcher->origin);
    }
    rs_stitch(stitcher, job, workspace);
    rs_advise(&file->adviser, file->plan, job);
    job->advice |= (unsigned)text_source->text.looks_wide << RS_LOOKS_WIDE;
    text_source->text.looks_wide = false;
    job->ends_file = job->failed || piece->last || rs_stitcher_range_done(stitcher);
}
