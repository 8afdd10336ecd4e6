#include "codec/codec.h"

bool rs_pack(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    RS_TRY(rs_buffer_append(&piece->packed, feeder->intake.data, size, error));
    piece->form = RS_PIECE_PACKED;
    rs_intake_take(&feeder->intake, (ptrdiff_t)size);
    return true;
}

static bool skip_zeros(rs_intake *intake, recsep_error *error) {
    for (;;) {
        RS_TRY(rs_intake_want(intake, 1, error));
        if (!intake->size || intake->data[0])
            return true;
        rs_intake_take(intake, 1);
    }
}

static bool decode_stream(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_intake *intake = &feeder->intake;
    RS_TRY(rs_piece_reserve(piece, size, error));
    while (feeder->in_member && piece->size < size) {
        if (feeder->starved && piece->size && rs_source_is_stream(feeder->source))
            break; /* the next bytes may be long in coming */
        RS_TRY(!feeder->starved || rs_intake_more(intake, error));
        rs_flow flow = {.in = intake->data,
                        .in_size = intake->size,
                        .out = rs_piece_end(piece),
                        .out_size = size - piece->size,
                        .no_more_input = intake->ended};
        bool ok = feeder->codec->step(feeder, &flow, error);
        rs_intake_take(intake, (ptrdiff_t)flow.read - (ptrdiff_t)flow.given_back);
        piece->size += flow.written;
        if (!ok)
            return false;
        bool stuck = !flow.read && !flow.written && !flow.member_ended;
        if (stuck && intake->ended)
            return rs_fail_cut_short(error, feeder->codec, intake->offset + intake->size);
        feeder->starved = stuck || (!intake->size && flow.written < flow.out_size);
        feeder->in_member = !flow.member_ended;
    }
    return true;
}

bool rs_members_next(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    const rs_codec *codec = feeder->codec;
    if (!feeder->in_member) {
        RS_TRY(!feeder->past_first_member || skip_zeros(&feeder->intake, error));
        if (feeder->past_first_member && !feeder->intake.size) {
            piece->last = true;
            return !codec->finish || codec->finish(feeder, error);
        }
        RS_TRY(rs_expect_signature(feeder, error));
        feeder->past_first_member = true;
        RS_TRY(!codec->carve || codec->carve(feeder, piece, size, error));
        if (piece->form == RS_PIECE_PACKED)
            return true;
        RS_TRY(!codec->begin || codec->begin(feeder, error));
        feeder->in_member = true;
        feeder->starved = false;
    }
    return decode_stream(feeder, piece, size, error);
}
