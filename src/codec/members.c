#include "codec/codec.h"

#define ALWAYS_NEAR (64 * RS_KIB) /* stored bytes */
#define LONGEST_TRAILER 256

bool rs_want_all(rs_decoder *decoder, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    RS_TRY(rs_read_buffer_want(input, size, error));
    return input->size >= size ||
           rs_fail_cut_short(error, decoder->codec, input->offset + input->size);
}

bool rs_expect_signature(rs_decoder *decoder, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    const rs_codec *codec = decoder->codec;
    rs_answer answer;
    while ((answer = codec->recognize(rs_in_hand(decoder))) == RS_MAYBE && !input->ended)
        RS_TRY(rs_read_buffer_more(input, error));
    if (answer == RS_YES)
        return true;
    if (answer == RS_MAYBE)
        return rs_fail_cut_short(error, codec, input->offset + input->size);
    if (input->offset)
        return rs_fail_trailing(error, codec, input->offset);
    return rs_fail(error, RECSEP_BAD_DATA, 0, "this is not %s data; %s", rs_codec_name(codec),
                   rs_wrong_codec_remedy(decoder));
}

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

/* The end is near in a member that seems short, and in any whose trailer may be all that is left.
 * The rest of a file is thought to expand as it has so far. A stream does not say how much is left.
 */
static bool end_may_be_near(const rs_decoder *decoder) {
    const rs_read_buffer *input = &decoder->input;
    bool stream = rs_source_is_stream(decoder->source);
    uint64_t rest = stream ? input->size : decoder->source->size - input->offset;
    uint64_t text = decoder->member_text;
    if (text >= RS_CHECKSUM_REACH)
        return rest <= LONGEST_TRAILER;
    return stream || rest <= ALWAYS_NEAR ||
           (rest <= RS_CHECKSUM_REACH && rest * text / (RS_CHECKSUM_REACH - text) <= input->offset);
}

static bool decode_stream(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    RS_TRY(rs_piece_reserve(piece, size, error));
    for (size_t most = size + RS_CHECKSUM_REACH; decoder->in_member;) {
        if (decoder->starved && piece->size && rs_read_buffer_may_wait(input))
            break;
        if (piece->size == size) {
            if (size == most || !end_may_be_near(decoder))
                break;
            size = RS_MIN(size * 4, most);
            /* One huge page comes far sooner than half as much in small ones. */
            RS_TRY(rs_piece_reserve(
                piece,
                size < RS_HUGE_PAGE / 4 ? size : RS_MAX(size, RS_HUGE_PAGE - piece->headroom),
                error));
        }
        RS_TRY(!decoder->starved || rs_read_buffer_more(input, error));
        rs_flow flow = {.in = input->data,
                        .in_size = input->size,
                        .out = rs_piece_end(piece),
                        .out_size = size - piece->size,
                        .no_more_input = input->ended};
        bool ok = decoder->codec->step(decoder, &flow, error);
        rs_read_buffer_take(input, (ptrdiff_t)flow.read - (ptrdiff_t)flow.given_back);
        piece->size += flow.written;
        decoder->member_text += flow.written;
        /* The damage may be anywhere before. Further on, the text is kept all the same, as where
         * a piece starts can then depend on timing. */
        if (!ok && rs_is_fault_in_data(error) && decoder->member_text < RS_CHECKSUM_REACH)
            piece->size = 0;
        RS_TRY(ok);
        if (flow.ends_piece)
            break;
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
        decoder->member_text = 0;
    }
    return decode_stream(decoder, piece, size, error);
}
