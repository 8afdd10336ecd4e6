#include "codec/codec.h"

bool rs_pack(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    RS_TRY(rs_buffer_append(&piece->packed, decoder->input.data, size, error));
    piece->form = RS_PIECE_PACKED;
    rs_read_buffer_take(&decoder->input, (ptrdiff_t)size);
    return true;
}

static bool skip_zeros(rs_read_buffer *input, recsep_error *error) {
    for (;;) {
        RS_TRY(rs_read_buffer_want(input, 1, error));
        if (!input->size || input->data[0])
            return true;
        rs_read_buffer_take(input, 1);
    }
}

static bool decode_stream(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    RS_TRY(rs_piece_reserve(piece, size, error));
    while (decoder->in_member && piece->size < size) {
        if (decoder->starved && piece->size && rs_source_is_stream(decoder->source))
            break; /* the next bytes may be long in coming */
        RS_TRY(!decoder->starved || rs_read_buffer_more(input, error));
        rs_flow flow = {.in = input->data,
                        .in_size = input->size,
                        .out = rs_piece_end(piece),
                        .out_size = size - piece->size,
                        .no_more_input = input->ended};
        bool ok = decoder->codec->step(decoder, &flow, error);
        rs_read_buffer_take(input, (ptrdiff_t)flow.read - (ptrdiff_t)flow.given_back);
        piece->size += flow.written;
        if (!ok)
            return false;
        bool stuck = !flow.read && !flow.written && !flow.member_ended;
        if (stuck && input->ended)
            return rs_fail_cut_short(error, decoder->codec, input->offset + input->size);
        decoder->starved = stuck || (!input->size && flow.written < flow.out_size);
        decoder->in_member = !flow.member_ended;
    }
    return true;
}

bool rs_members_next(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    const rs_codec *codec = decoder->codec;
    if (!decoder->in_member) {
        RS_TRY(!decoder->past_first_member || skip_zeros(&decoder->input, error));
        if (decoder->past_first_member && !decoder->input.size) {
            piece->last = true;
            return !codec->finish || codec->finish(decoder, error);
        }
        RS_TRY(rs_expect_signature(decoder, error));
        decoder->past_first_member = true;
        RS_TRY(!codec->take_members || codec->take_members(decoder, piece, size, error));
        if (piece->form == RS_PIECE_PACKED)
            return true;
        RS_TRY(!codec->begin || codec->begin(decoder, error));
        decoder->in_member = true;
        decoder->starved = false;
    }
    return decode_stream(decoder, piece, size, error);
}
