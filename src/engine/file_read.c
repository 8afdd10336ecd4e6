#include "engine/file_read.h"

#include "range/start.h"

/* A reader that wants only the first records should not pay for a whole chunk. */
#define FIRST_PIECE (32 * RS_KIB)
#define FIRST_TAIL (4 * RS_KIB)
/* Lent memory is not copied in, so a piece need not fit the cache, and larger ones cost less. */
#define LENT_CHUNK_SIZE RS_MIB

void rs_lane_init(rs_lane *lane, const rs_plan *plan, const rs_input *input, size_t file,
                  unsigned codec_threads) {
    *lane = (rs_lane){.plan = plan,
                      .input = input,
                      .file = file,
                      .codec_threads = codec_threads,
                      .first_size = FIRST_PIECE,
                      .tail_size = FIRST_TAIL};
    rs_stitcher_init(&lane->stitcher, plan);
    rs_adviser_init(&lane->adviser, plan->settings);
}

void rs_lane_close(rs_lane *lane) {
    rs_track_close(&lane->track);
    rs_stitcher_free(&lane->stitcher);
    rs_adviser_free(&lane->adviser);
}

bool rs_lane_is_past_range(const rs_lane *lane) {
    return lane->track_open && lane->track.feeder.position >= lane->track.feeder.edges[1] &&
           !lane->converting;
}

static bool feed(rs_lane *lane, rs_job *job, rs_tools *tools) {
    const rs_plan *plan = lane->plan;
    if (!lane->track_open) {
        lane->track_open = true;
        RS_TRY(rs_track_open(&lane->track, plan, lane->codec_threads, &job->error));
        RS_TRY(!plan->ranged || rs_range_land(&lane->track, &lane->stitcher, tools,
                                              &lane->owns_nothing, &job->error));
        lane->decoded = lane->stitcher.offset;
        job->piece.last = lane->owns_nothing;
        if (lane->owns_nothing)
            return true;
    }
    size_t size = (size_t)plan->settings->chunk_size;
    const rs_feeder *feeder = &lane->track.feeder;
    if (plan->default_chunk_size && lane->track.source.memory && !feeder->codec &&
        !lane->converting)
        size = RS_MAX(size, LENT_CHUNK_SIZE << rs_plan_only_counts(plan));
    if (plan->default_chunk_size && lane->first_size < size) {
        size = lane->first_size;
        lane->first_size *= 8;
    }
    if (rs_lane_is_past_range(lane)) {
        size = RS_MIN(size, lane->tail_size);
        lane->tail_size = size * 2;
    }
    return rs_feeder_next(&lane->track.feeder, &job->piece, size, &job->error);
}

bool rs_lane_feed(rs_lane *lane, rs_job *job, rs_tools *tools) {
    rs_source *source = &lane->track.source;
    job->lane = lane;
    job->batch.path = lane->input->name;
    job->batch.file = lane->file;
    if (!lane->source_open) {
        lane->source_open = true;
        job->failed = !rs_source_open(source, lane->input, lane->plan->settings->mmap,
                                      lane->plan->pulse, &job->error);
        if (!job->failed && rs_source_is_stream(source))
            return false;
    }
    job->failed = job->failed || !feed(lane, job, tools);
    return true;
}

void rs_lane_scan(rs_lane *lane, rs_job *job, rs_tools *tools) {
    rs_piece *piece = &job->piece;
    job->must_list = rs_adviser_wants_records(&lane->adviser);
    if (job->failed)
        return;
    job->failed = !rs_feeder_load(&lane->track.feeder, piece, &tools->unpacker, &job->error);
    if (piece->lent)
        job->mapping = rs_mapping_share(lane->track.source.mapping);
    /* With one thread, or for a file's first piece, the true state is at hand. */
    bool first = piece->form == RS_PIECE_UNREAD && !piece->position;
    if (job->failed || first || lane->plan->settings->threads == 1)
        return;
    if (lane->converting)
        rs_text_convert_ahead(&lane->track.text, piece);
    else
        rs_scan_from_guess(lane->plan, job, tools);
}

static void note_owner(rs_lane *lane, const rs_piece *piece) {
    const uint64_t *edges = lane->track.feeder.edges;
    int64_t *owned[] = {&lane->stitcher.own_from, &lane->stitcher.own_to};
    for (size_t i = 0; i < RS_LENGTH(owned); i++)
        if (*owned[i] == RS_TO_THE_END && piece->position >= edges[i])
            *owned[i] = lane->decoded;
    lane->decoded += (int64_t)piece->size;
}

void rs_lane_confirm(rs_lane *lane, rs_job *job, rs_tools *tools) {
    rs_track *track = &lane->track;
    rs_stitcher *stitcher = &lane->stitcher;
    rs_piece *piece = &job->piece;
    job->ends_file = true;
    if (!lane->track_open || lane->owns_nothing)
        return;
    job->failed =
        job->failed || !rs_feeder_accept(&track->feeder, piece, &tools->unpacker, &job->error);
    note_owner(lane, piece);
    piece->last &= !job->failed;
    job->failed |= !rs_text_accept(&track->text, piece, &job->error);
    if (rs_text_moves_offsets(&track->text)) {
        lane->converting = true;
        stitcher->own_to = RS_TO_THE_END;
        if (track->feeder.edges[0]) {
            rs_sink_clear(&job->sink);
            return;
        }
    }
    if (!stitcher->offset) {
        stitcher->origin = track->text.mark;
        stitcher->state = rs_rule_initial(lane->plan->rule, stitcher->origin);
    }
    rs_stitch(stitcher, job, tools);
    rs_advise(&lane->adviser, lane->plan, job);
    job->advice |= (unsigned)track->text.looks_wide << RS_LOOKS_WIDE;
    track->text.looks_wide = false;
    job->ends_file = job->failed || piece->last || rs_stitcher_range_done(stitcher);
}
