#include "codec/codec.h"

#include <lz4frame.h>

static rs_answer recognize(rs_bytes head) {
    rs_answer frame = rs_starts_with(head, "\x04\x22\x4D\x18", 4);
    return frame ? frame : rs_starts_skippable_frame(head);
}

static bool open_context(rs_decoder *decoder, recsep_error *error) {
    return !LZ4F_isError(LZ4F_createDecompressionContext(decoder->state, LZ4F_VERSION)) ||
           rs_fail_memory(error);
}

static void close_context(void *state) {
    LZ4F_freeDecompressionContext(*(LZ4F_dctx **)state);
}

static bool step_frame(rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    size_t read = flow->in_size;
    size_t written = flow->out_size;
    size_t outcome =
        LZ4F_decompress(*(LZ4F_dctx **)decoder->state, flow->out, &written, flow->in, &read, NULL);
    /* The shared library gives no codes, only their names. */
    if (LZ4F_isError(outcome) && strcmp(LZ4F_getErrorName(outcome), "ERROR_allocation_failed") == 0)
        return rs_fail_memory(error);
    if (LZ4F_isError(outcome))
        return rs_fail_corrupt(error, &rs_lz4, decoder->input.offset, LZ4F_getErrorName(outcome));
    flow->read = read;
    flow->written = written;
    flow->member_ended = outcome == 0;
    return true;
}

const rs_codec rs_lz4 = {
    .extensions = {".lz4"},
    .recognize = recognize,
    .state_size = sizeof(LZ4F_dctx *),
    .open = open_context,
    .close = close_context,
    .next = rs_members_next,
    .step = step_frame,
};
