/* xz, and the lzma format that came before it, which has no signature and no checksum. */
#include "codec/codec.h"

#include <lzma.h>

/* Enough for one of xz's default 24 MiB blocks with its input and dictionary, and some to spare. */
#define MEMORY_PER_THREAD (64 * RS_MIB)
#define WORTH_THREADS RS_MIB
#define FIRST_THREADED_VERSION 50040002
#define LZMA_HEADER 13
#define LZMA_LAST_SETTINGS 224
#define LZMA_LARGEST_TEXT ((uint64_t)1 << 48)

static rs_answer recognize(rs_bytes head) {
    return rs_starts_with(head, "\xFD\x37\x7A\x58\x5A\x00", 6);
}

/* The header is a byte of settings, the dictionary's size in 4 bytes and the text's in 8, which are
 * all ones if it is unknown. The data then starts with a zero. */
static rs_answer recognize_lzma(rs_bytes head) {
    if (head.size && head.data[0] > LZMA_LAST_SETTINGS)
        return RS_NO;
    if (head.size <= LZMA_HEADER)
        return RS_MAYBE;
    uint64_t size = rs_little_endian(head.data + 5, 8);
    return !head.data[LZMA_HEADER] && (size == UINT64_MAX || size < LZMA_LARGEST_TEXT) ? RS_YES
                                                                                       : RS_NO;
}

/* Every tool's default settings are "]", and its dictionary a multiple of 64 KiB. */
static bool confirm_lzma(rs_bytes head, rs_answer *answer, recsep_error *error) {
    (void)error;
    rs_answer usual = rs_starts_with(head, "]\0\0", 3);
    bool no_dictionary = *answer == RS_YES && !rs_little_endian(head.data + 1, 4);
    *answer = no_dictionary ? RS_NO : RS_MIN(*answer, usual);
    return true;
}

static bool check(const rs_decoder *decoder, lzma_ret outcome, uint64_t offset,
                  recsep_error *error) {
    if (outcome == LZMA_OK || outcome == LZMA_STREAM_END || outcome == LZMA_BUF_ERROR)
        return true;
    if (outcome == LZMA_MEM_ERROR)
        return rs_fail_memory(error);
    return rs_fail_corrupt(error, decoder->codec, offset,
                           outcome == LZMA_OPTIONS_ERROR || outcome == LZMA_FORMAT_ERROR
                               ? "unknown options"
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
        return check(decoder, lzma_stream_decoder_mt(decoder->state, &threading), offset, error);
    }
#endif
    return check(decoder, lzma_stream_decoder(decoder->state, UINT64_MAX, 0), offset, error);
}

static bool begin_lzma(rs_decoder *decoder, recsep_error *error) {
    return check(decoder, lzma_alone_decoder(decoder->state, UINT64_MAX), decoder->input.offset,
                 error);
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
    return check(decoder, outcome, decoder->input.offset + flow->read, error);
}

const rs_codec rs_xz = {
    .extensions = {".xz"},
    .recognize = recognize,
    .state_size = sizeof(lzma_stream),
    .close = close_stream,
    .next = rs_members_next,
    .begin = begin_stream,
    .step = step_stream,
};

const rs_codec rs_lzma = {
    .extensions = {".lzma"},
    .recognize = recognize_lzma,
    .confirm = confirm_lzma,
    .state_size = sizeof(lzma_stream),
    .close = close_stream,
    .next = rs_members_next,
    .begin = begin_lzma,
    .step = step_stream,
};
