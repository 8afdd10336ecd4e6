#include "codec/codec.h"

/* Enough to recognise a block that starts at the last byte of a search. */
#define SEEK_MARGIN 32

bool rs_feeder_open(rs_feeder *feeder, const rs_source *source, const rs_settings *settings,
                    unsigned threads, recsep_error *error) {
    *feeder = (rs_feeder){.settings = settings,
                          .source = source,
                          .intake = {.source = source},
                          .threads = threads,
                          .edges = {0, UINT64_MAX}};
    RS_TRY(rs_codec_choose(feeder, error));
    const rs_codec *codec = feeder->codec;
    feeder->splittable = !codec;
    if (!codec)
        return true;
    if (codec->state_size && !(feeder->state = calloc(1, codec->state_size)))
        return rs_fail_memory(error);
    return !codec->open || codec->open(feeder, error);
}

void rs_feeder_close(rs_feeder *feeder) {
    if (feeder->state && feeder->codec->close)
        feeder->codec->close(feeder->state);
    free(feeder->state);
    rs_buffer_free(&feeder->intake.buffer);
    *feeder = (rs_feeder){0};
}

bool rs_feeder_is_instant(const rs_feeder *feeder) {
    return !feeder->codec && !rs_source_is_stream(feeder->source) &&
           feeder->source->input->kind != RS_CALLBACK;
}

static bool next_plain(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    const rs_source *source = feeder->source;
    rs_intake *intake = &feeder->intake;
    uint64_t at = feeder->position;
    for (size_t i = 0; i < RS_LENGTH(feeder->edges); i++)
        if (feeder->edges[i] > at)
            size = (size_t)RS_MIN(size, feeder->edges[i] - at);
    size = (size_t)RS_MIN(size, source->size - RS_MIN(source->size, at));

    if (rs_feeder_is_instant(feeder)) {
        piece->form = RS_PIECE_UNREAD;
        piece->expected_size = size;
    } else {
        RS_TRY(rs_piece_reserve(piece, size, error));
        size_t got = RS_MIN(size, intake->size);
        if (got) {
            memcpy(rs_piece_end(piece), intake->data, got);
            rs_intake_take(intake, (ptrdiff_t)got);
        } else if (!intake->ended) {
            RS_TRY(rs_source_read(source, rs_piece_end(piece), size, at, &got, error));
            rs_intake_seek(intake, at + got);
        }
        piece->size = size = got;
    }
    piece->stored_end = feeder->position = at + size;
    piece->last = !size || feeder->position == source->size;
    return true;
}

bool rs_feeder_next(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_piece_clear(piece);
    piece->position = feeder->position;
    if (!feeder->codec)
        return next_plain(feeder, piece, size, error);
    bool ok = feeder->codec->next(feeder, piece, size, error);
    piece->stored_end = feeder->intake.offset;
    if (feeder->splittable && !feeder->in_member)
        feeder->position = feeder->intake.offset;
    return ok;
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

void rs_unpacker_free(rs_unpacker *unpacker) {
    if (unpacker->state)
        unpacker->codec->free_unpacker(unpacker->state);
    unpacker->state = NULL;
}

static rs_unpacker *suited(rs_unpacker *unpacker, const rs_codec *codec) {
    if (unpacker->codec != codec)
        rs_unpacker_free(unpacker);
    unpacker->codec = codec;
    return unpacker;
}

bool rs_feeder_load(const rs_feeder *feeder, rs_piece *piece, rs_unpacker *unpacker,
                    recsep_error *error) {
    if (piece->form == RS_PIECE_UNREAD)
        return load_plain(feeder->source, piece, error);
    return piece->form == RS_PIECE_READY ||
           feeder->codec->unpack(piece, suited(unpacker, feeder->codec), error);
}

bool rs_feeder_accept(rs_feeder *feeder, rs_piece *piece, rs_unpacker *unpacker,
                      recsep_error *error) {
    const rs_codec *codec = feeder->codec;
    if (codec && codec->accept)
        return codec->accept(feeder, piece, suited(unpacker, codec), error);
    if (piece->lent && !rs_source_check_mapping(feeder->source, error)) {
        piece->size = 0;
        return false;
    }
    return true;
}

uint64_t rs_feeder_position(const rs_feeder *feeder) {
    const rs_codec *codec = feeder->codec;
    uint64_t held = codec && codec->unaccepted ? codec->unaccepted(feeder) : UINT64_MAX;
    return RS_MIN(held, feeder->position);
}

size_t rs_feeder_least_run(const rs_feeder *feeder) {
    return feeder->codec ? feeder->codec->least_run : 0;
}

bool rs_feeder_seek(rs_feeder *feeder, uint64_t from, uint64_t to, recsep_error *error) {
    rs_intake *intake = &feeder->intake;
    rs_intake_seek(intake, from);
    feeder->in_member = false;
    feeder->past_first_member = from > 0;
    if (feeder->codec) {
        size_t limit = from ? (size_t)(to - from) : 0;
        RS_TRY(rs_intake_want(intake, limit + SEEK_MARGIN, error));
        feeder->codec->resume(feeder, RS_MIN(limit, intake->size));
    }
    feeder->position = intake->offset;
    return true;
}
