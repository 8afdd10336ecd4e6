#include "engine/live.h"

#include "base/clock.h"

bool rs_live_check_plain(const rs_decoder *decoder, recsep_error *error) {
    return (!decoder->codec && !decoder->archive) ||
           rs_fail_option(error, "follow and flush-after are for plain text, and this is "
                                 "compressed or an archive");
}

bool rs_live_begin(rs_file_read *file, recsep_error *error) {
    rs_source *source = &file->text_source.source;
    rs_decoder *decoder = &file->text_source.decoder;
    rs_follower *follower = file->plan->follower;
    RS_TRY((!follower && !rs_source_may_be_slow(source)) || rs_live_check_plain(decoder, error));
    if (follower && !source->stream.read) {
        rs_follower_lend(follower, file->input, source);
        rs_read_buffer_restart(&decoder->input, decoder->position);
    }
    return true;
}

static unsigned advice_of(unsigned losses) {
    return (losses & RS_WAS_TRUNCATED ? 1U << RS_TRUNCATED : 0) |
           (losses & RS_MISSED_A_FILE ? 1U << RS_FILE_MISSED : 0) |
           (losses & RS_OLD_FILE_GREW ? 1U << RS_WRITTEN_AFTER_ROTATION : 0);
}

bool rs_live_fetch(rs_file_read *file, rs_job *job, size_t size, recsep_error *error) {
    rs_decoder *decoder = &file->text_source.decoder;
    rs_follower *follower = file->plan->follower;
    rs_piece *piece = &job->piece;
    uint64_t patience = file->has_text_since_pause ? file->plan->settings->flush_after : RS_FOREVER;
    rs_arrival arrival = RS_ARRIVED;
    if (!decoder->codec && !decoder->input.size && !decoder->input.ended)
        RS_TRY(follower ? rs_follower_await(follower, decoder->position, patience, &arrival, error)
                        : rs_source_await(decoder->source, decoder->position, patience, &arrival,
                                          error));
    if (arrival == RS_ARRIVED) {
        RS_TRY(rs_decoder_fetch(decoder, piece, size, error));
        file->has_text_since_pause = true;
    } else {
        RS_TRY(rs_piece_reserve(piece, 0, error));
        piece->position = piece->stored_end = decoder->position;
        job->is_pause = arrival == RS_SILENT;
        file->has_text_since_pause &= !job->is_pause;
    }
    if (follower) {
        job->advice |= advice_of(follower->losses);
        follower->losses = 0;
    }
    return true;
}
