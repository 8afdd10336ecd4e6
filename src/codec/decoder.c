#include "codec/detect.h"
#include "codec/layer.h"

/* Enough to recognise a block that starts at the last byte of a search. */
#define SEEK_MARGIN 32

bool rs_decoder_open(rs_decoder *decoder, const rs_source *source, const rs_settings *settings,
                     unsigned threads, bool parallel, recsep_error *error) {
    *decoder = (rs_decoder){.settings = settings,
                            .source = source,
                            .input = {.source = source},
                            .threads = threads,
                            .parallel = parallel,
                            .edges = {0, UINT64_MAX}};
    RS_TRY(rs_detect_open(decoder, error));
    decoder->splittable = (decoder->splittable || !decoder->codec) && !decoder->archive;
    return true;
}

bool rs_codec_start(rs_decoder *decoder, const rs_codec *codec, recsep_error *error) {
    decoder->codec = codec;
    if (codec->state_size && !(decoder->state = calloc(1, codec->state_size)))
        return rs_fail_memory(error);
    RS_TRY(!codec->open || codec->open(decoder, error));
    decoder->splittable &= !decoder->outer;
    return true;
}

void rs_decoder_close(rs_decoder *decoder) {
    if (decoder->state && decoder->codec->close)
        decoder->codec->close(decoder->state);
    free(decoder->state);
    rs_buffer_free(&decoder->input.buffer);
    rs_buffer_free(&decoder->head.bytes);
    rs_detect_forget(decoder);
    rs_layer_free(decoder->outer);
    *decoder = (rs_decoder){0};
}

bool rs_decoder_is_instant(const rs_decoder *decoder) {
    return !decoder->codec && rs_source_is_shared(decoder->source);
}

static bool next_plain(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    const rs_source *source = decoder->source;
    rs_read_buffer *input = &decoder->input;
    uint64_t at = decoder->position;
    for (size_t i = 0; i < RS_LENGTH(decoder->edges); i++)
        if (decoder->edges[i] > at)
            size = (size_t)RS_MIN(size, decoder->edges[i] - at);
    size = (size_t)RS_MIN(size, source->size - RS_MIN(source->size, at));

    if (rs_decoder_is_instant(decoder)) {
        piece->form = RS_PIECE_UNREAD;
        piece->expected_size = size;
    } else {
        RS_TRY(rs_piece_reserve(piece, size, error));
        size_t got = RS_MIN(size, input->size);
        if (got) {
            memcpy(rs_piece_end(piece), input->data, got);
            rs_read_buffer_take(input, (ptrdiff_t)got);
        } else if (!input->ended) {
            RS_TRY(rs_source_read(source, rs_piece_end(piece), size, at, &got, error));
            rs_read_buffer_seek(input, at + got);
        }
        piece->size = size = got;
    }
    piece->stored_end = decoder->position = at + size;
    piece->last = !size || decoder->position == source->size;
    return true;
}

static bool next_piece(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_piece_clear(piece);
    piece->position = decoder->position;
    if (!decoder->codec)
        return next_plain(decoder, piece, size, error);
    bool ok = decoder->codec->next(decoder, piece, size, error);
    piece->stored_end = decoder->input.offset;
    if (decoder->outer)
        rs_layer_locate(decoder->outer, piece, ok ? NULL : error);
    if (decoder->splittable && !decoder->in_member)
        decoder->position = decoder->input.offset;
    return ok;
}

bool rs_decoder_fetch(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    return decoder->head.pending ? rs_detect_fetch(decoder, piece, size, error)
                                 : next_piece(decoder, piece, size, error);
}

static bool load_plain(const rs_source *source, rs_piece *piece, recsep_error *error) {
    size_t size = piece->expected_size;
    if (source->memory) {
        piece->lent = true;
        piece->data = source->memory + piece->position;
        piece->headroom = (size_t)RS_MIN(piece->position, RS_HEADROOM);
        piece->size = size;
        return true;
    }
    return rs_piece_reserve(piece, size, error) &&
           rs_source_read(source, rs_piece_end(piece), size, piece->position, &piece->size, error);
}

void rs_block_decoder_free(rs_block_decoder *block_decoder) {
    if (block_decoder->state)
        block_decoder->codec->free_block_decoder(block_decoder->state);
    block_decoder->state = NULL;
}

static rs_block_decoder *suited(rs_block_decoder *block_decoder, const rs_codec *codec) {
    if (block_decoder->codec != codec)
        rs_block_decoder_free(block_decoder);
    block_decoder->codec = codec;
    return block_decoder;
}

/* An inner codec's offsets mean nothing in the file. */
static bool located(bool ok, const rs_decoder *decoder, const rs_piece *piece,
                    recsep_error *error) {
    if (!ok && decoder->outer && rs_is_fault_in_data(error))
        error->offset = piece->stored_end;
    return ok;
}

bool rs_decoder_decode(const rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error) {
    if (piece->form == RS_PIECE_UNREAD)
        return load_plain(decoder->source, piece, error);
    return piece->form == RS_PIECE_READY ||
           located(decoder->codec->unpack(piece, suited(block_decoder, decoder->codec), error),
                   decoder, piece, error);
}

bool rs_decoder_accept(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error) {
    const rs_codec *codec = decoder->codec;
    if (codec && codec->accept)
        return located(codec->accept(decoder, piece, suited(block_decoder, codec), error), decoder,
                       piece, error);
    if (piece->lent && !rs_source_check_mapping(decoder->source, error)) {
        piece->size = 0;
        return false;
    }
    return true;
}

bool rs_decoder_check(rs_decoder *decoder, rs_piece *piece, recsep_error *error) {
    if (!piece->sum.size && !piece->sum.ends_member)
        return true;
    bool ok = located(decoder->codec->check(decoder, piece, error), decoder, piece, error);
    piece->sum = (rs_piece_sum){0};
    return ok;
}

bool rs_finish_piece(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                     recsep_error *error) {
    bool ok = rs_decoder_decode(decoder, piece, block_decoder, error) &&
              rs_decoder_accept(decoder, piece, block_decoder, error) &&
              rs_decoder_check(decoder, piece, error);
    piece->form = RS_PIECE_READY;
    return ok;
}

bool rs_decode_next(rs_decoder *decoder, rs_piece *piece, size_t size,
                    rs_block_decoder *block_decoder, recsep_error *error) {
    return next_piece(decoder, piece, size, error) &&
           rs_finish_piece(decoder, piece, block_decoder, error);
}

uint64_t rs_decoder_position(const rs_decoder *decoder) {
    const rs_codec *codec = decoder->codec;
    uint64_t held = codec && codec->unaccepted ? codec->unaccepted(decoder) : UINT64_MAX;
    return RS_MIN(held, decoder->position);
}

size_t rs_decoder_least_run(const rs_decoder *decoder) {
    return decoder->codec ? decoder->codec->least_run : 0;
}

bool rs_decoder_seek(rs_decoder *decoder, uint64_t from, uint64_t to, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    rs_detect_forget(decoder);
    rs_read_buffer_seek(input, from);
    decoder->in_member = false;
    decoder->past_first_member = from > 0;
    if (decoder->codec) {
        size_t limit = from ? (size_t)(to - from) : 0;
        RS_TRY(rs_read_buffer_want(input, limit + SEEK_MARGIN, error));
        decoder->codec->resume(decoder, RS_MIN(limit, input->size));
    }
    decoder->position = input->offset;
    return true;
}
