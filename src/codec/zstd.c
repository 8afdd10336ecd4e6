#include "codec/codec.h"

#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_decompressBound */
#include <zstd.h>
#include <zstd_errors.h>

/* A frame that holds no more is decoded whole, beside other frames. A larger one is a stream. */
#define LARGEST_WHOLE_FRAME (32 * RS_MIB)
#define LARGEST_LOOK_AHEAD (12 * RS_MIB)

static rs_answer recognize(rs_bytes head) {
    rs_answer frame = rs_starts_with(head, "\x28\xB5\x2F\xFD", 4);
    return frame ? frame : rs_starts_skippable_frame(head);
}

static bool check(size_t outcome, uint64_t offset, recsep_error *error) {
    if (ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation)
        return rs_fail_memory(error);
    return !ZSTD_isError(outcome) ||
           rs_fail_corrupt(error, &rs_zstd, offset, ZSTD_getErrorName(outcome));
}

static void free_context(void *context) {
    ZSTD_freeDCtx(context);
}

static void close_stream(void *state) {
    free_context(*(ZSTD_DCtx **)state);
}

/* Reads ahead for the end of the frame, unless it is plainly large or its bytes may be slow. */
static bool look_ahead(rs_decoder *decoder, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    while (!input->ended && input->size < LARGEST_LOOK_AHEAD &&
           ZSTD_getErrorCode(ZSTD_findFrameCompressedSize(input->data, input->size)) ==
               ZSTD_error_srcSize_wrong) {
        unsigned long long stated = ZSTD_getFrameContentSize(input->data, input->size);
        if (rs_source_is_stream(decoder->source) ||
            (stated > LARGEST_WHOLE_FRAME && stated < ZSTD_CONTENTSIZE_ERROR))
            break;
        RS_TRY(rs_read_buffer_want(input, input->size + input->size / 4 + 1, error));
    }
    return true;
}

static bool take_frames(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    if (!decoder->parallel)
        return true; /* a stream stays in the cache */
    RS_TRY(look_ahead(decoder, error));
    while (input->size && piece->expected_size < size && piece->packed.size < size) {
        size_t stored = ZSTD_findFrameCompressedSize(input->data, input->size);
        if (ZSTD_isError(stored) || recognize(rs_in_hand(decoder)) != RS_YES)
            break;
        unsigned long long bound = ZSTD_decompressBound(input->data, stored);
        bool alone = !input->offset && stored == decoder->source->size;
        if (bound > (alone ? size : LARGEST_WHOLE_FRAME))
            break;
        piece->expected_size += (size_t)bound;
        RS_TRY(rs_pack(decoder, piece, stored, error));
    }
    return true;
}

static bool unpack_frames(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    if (!block_decoder->state && !(block_decoder->state = ZSTD_createDCtx()))
        return rs_fail_memory(error);
    RS_TRY(rs_piece_reserve(piece, piece->expected_size, error));
    const rs_buffer *packed = &piece->packed;
    for (size_t at = 0, stored; at < packed->size; at += stored) {
        stored = ZSTD_findFrameCompressedSize(packed->data + at, packed->size - at);
        size_t written =
            ZSTD_decompressDCtx(block_decoder->state, rs_piece_end(piece),
                                piece->expected_size - piece->size, packed->data + at, stored);
        RS_TRY(check(written, piece->stored_end - packed->size + at, error));
        piece->size += written;
    }
    return true;
}

static bool begin_frame(rs_decoder *decoder, recsep_error *error) {
    ZSTD_DCtx **context = decoder->state;
    if (!*context && !(*context = ZSTD_createDCtx()))
        return rs_fail_memory(error);
    /* Public dumps are often written with --long=31. */
    int widest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    return check(ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax, widest),
                 decoder->input.offset, error);
}

static bool step_frame(rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t outcome = ZSTD_decompressStream(*(ZSTD_DCtx **)decoder->state, &out, &in);
    flow->read = in.pos;
    flow->written = out.pos;
    flow->member_ended = outcome == 0;
    return check(outcome, decoder->input.offset + in.pos, error);
}

const rs_codec rs_zstd = {
    .extensions = {".zst", ".zstd"},
    .recognize = recognize,
    .state_size = sizeof(ZSTD_DCtx *),
    .close = close_stream,
    .next = rs_members_next,
    .take_members = take_frames,
    .begin = begin_frame,
    .step = step_frame,
    .unpack = unpack_frames,
    .free_block_decoder = free_context,
};
