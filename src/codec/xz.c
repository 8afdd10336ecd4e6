#include "codec/codec.h"

#include <lzma.h>

/* Enough for one of xz's default 24 MiB blocks with its input and dictionary, and some to spare. */
#define MEMORY_PER_THREAD (64 * RS_MIB)
#define WORTH_THREADS RS_MIB
#define FIRST_THREADED_VERSION 50040002

static rs_answer recognize(rs_bytes head) {
    return rs_starts_with(head, "\xFD\x37\x7A\x58\x5A\x00", 6);
}

static bool check(lzma_ret outcome, uint64_t offset, recsep_error *error) {
    if (outcome == LZMA_OK || outcome == LZMA_STREAM_END || outcome == LZMA_BUF_ERROR)
        return true;
    if (outcome == LZMA_MEM_ERROR)
        return rs_fail_memory(error);
    return rs_fail_corrupt(error, &rs_xz, offset,
                           outcome == LZMA_OPTIONS_ERROR ? "unknown options"
                                                         : "bad block or checksum");
}

static void close_stream(void *stream) {
    lzma_end(stream);
}

static bool begin_stream(rs_decoder *decoder, recsep_error *error) {
    uint64_t offset = decoder->input.offset;
#if LZMA_VERSION >= FIRST_THREADED_VERSION
    if (decoder->threads > 1 && decoder->source->size - offset > WORTH_THREADS) {
        lzma_mt threading = {.threads = decoder->threads,
                             .memlimit_threading = decoder->threads * MEMORY_PER_THREAD,
                             .memlimit_stop = UINT64_MAX};
        return check(lzma_stream_decoder_mt(decoder->state, &threading), offset, error);
    }
#endif
    return check(lzma_stream_decoder(decoder->state, UINT64_MAX, 0), offset, error);
}

static bool step_stream(rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    lzma_stream *stream = decoder->state;
    stream->next_in = flow->in;
    stream->avail_in = flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = flow->out_size;
    lzma_ret outcome = lzma_code(stream, flow->no_more_input ? LZMA_FINISH : LZMA_RUN);
    flow->read = flow->in_size - stream->avail_in;
    flow->written = flow->out_size - stream->avail_out;
    flow->member_ended = outcome == LZMA_STREAM_END;
    return check(outcome, decoder->input.offset + flow->read, error);
}

const rs_codec rs_xz = {
    .name = "xz",
    .extensions = {".xz"},
    .recognize = recognize,
    .state_size = sizeof(lzma_stream),
    .close = close_stream,
    .next = rs_members_next,
    .begin = begin_stream,
    .step = step_stream,
};
