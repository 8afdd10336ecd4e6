/* gzip and zlib, and BGZF: gzip whose members state their size, and so decode in parallel. */
#include "base/utf8.h"
#include "codec/leader.h"

#define BGZF_FLAGS 4
#define BGZF_HEADER 18
#define BGZF_TRAILER 8
#define BGZF_LARGEST (64 * RS_KIB)

typedef struct gzip_state {
    rs_leader leader;
    bool owes_end_marker;
} gzip_state;

static rs_answer recognize_gzip(rs_bytes head) {
    return rs_starts_with(head, "\x1F\x8B\x08", 3);
}

static rs_answer recognize_zlib(rs_bytes head) {
    if (head.size && (head.data[0] & 0x8F) != 8)
        return RS_NO;
    if (head.size < RS_ZLIB_HEADER)
        return RS_MAYBE;
    bool needs_dictionary = head.data[1] & 0x20;
    return !needs_dictionary && (head.data[0] << 8 | head.data[1]) % 31 == 0 ? RS_YES : RS_NO;
}

/* Text may have control bytes, or be in another encoding than UTF-8, but seldom both. */
static bool looks_binary(rs_bytes head) {
    bool control = false;
    bool invalid = false;
    for (size_t at = 0; at < head.size;) {
        rs_character next = rs_utf8_next(head.data + at, head.size - at);
        control |= rs_is_control(head.data[at]);
        invalid |= !next.valid && !next.cut_short;
        at += next.size;
    }
    return control && invalid;
}

/* RS_YES if a whole member inflates, and RS_MAYBE if the head does as far as it goes. */
static bool try_inflating(rs_bytes head, rs_answer *answer, recsep_error *error) {
    rs_inflater *inflater = rs_inflater_new();
    RS_TRY(inflater || rs_fail_memory(error));
    rs_inflater_begin(inflater, false);
    uint8_t out[4 * RS_KIB];
    rs_flow flow = {0};
    const char *fault;
    do {
        head = (rs_bytes){head.data + flow.read, head.size - flow.read};
        flow = (rs_flow){.in = head.data, .in_size = head.size, .out = out, .out_size = sizeof out};
        fault = rs_inflater_step(inflater, &flow, false);
    } while (!fault && !flow.member_ended && (flow.read || flow.written));
    rs_inflater_free(inflater);
    *answer = fault ? RS_NO : flow.member_ended ? RS_YES : RS_MAYBE;
    return true;
}

/* "x^", "HK" and "hC" are valid headers, and text after them may inflate for a while. */
static bool confirm_zlib(rs_bytes head, rs_answer *answer, recsep_error *error) {
    if (*answer != RS_YES || head.size == RS_ZLIB_HEADER) {
        *answer = RS_MAYBE;
        return true;
    }
    bool binary = looks_binary(head);
    /* The headers of the default and the best level are not ASCII, so damage after one is damage.
     */
    bool usual = head.data[0] == 'x' && head.data[1] >= 0x80;
    if (binary && usual)
        return true;
    RS_TRY(try_inflating(head, answer, error));
    if (*answer == RS_MAYBE)
        *answer = !binary ? RS_UNLIKELY : head.size < RS_SIGNATURE_SPAN ? RS_MAYBE : RS_YES;
    return true;
}

/* The stored size of the BGZF block that starts here, or 0 if none does. */
static size_t block_size(const uint8_t *data, size_t size) {
    if (size < BGZF_HEADER || memcmp(data, "\x1F\x8B\x08\x04", 4) != 0 ||
        rs_little_endian(data + 10, 2) < 6 || memcmp(data + 12, "BC\2\0", 4) != 0)
        return 0;
    return RS_MAX((size_t)rs_little_endian(data + 16, 2) + 1, BGZF_HEADER + BGZF_TRAILER);
}

static size_t decoded_size(const uint8_t *block, size_t size) {
    return (size_t)rs_little_endian(block + size - 4, 4);
}

/* Any other member of a slow pipe may have given a record in fewer bytes. */
static bool want_block_header(rs_read_buffer *input, recsep_error *error) {
    RS_TRY(rs_read_buffer_want(input, 4, error));
    return input->size < 4 || input->data[3] != BGZF_FLAGS ||
           rs_read_buffer_want(input, BGZF_HEADER, error);
}

static bool open_gzip(rs_decoder *decoder, recsep_error *error) {
    RS_TRY(want_block_header(&decoder->input, error));
    decoder->splittable = block_size(decoder->input.data, decoder->input.size) != 0;
    return true;
}

static void close_gzip(void *state) {
    rs_leader_close(&((gzip_state *)state)->leader);
}

static bool crosses_edge(const rs_decoder *decoder, uint64_t from) {
    for (size_t i = 0; i < RS_LENGTH(decoder->edges); i++)
        if (from < decoder->edges[i] && decoder->edges[i] <= decoder->input.offset)
            return true;
    return false;
}

static bool take_blocks(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    gzip_state *state = decoder->state;
    RS_TRY(want_block_header(input, error));
    /* Only the first block is waited for or found at fault: any other becomes the next first. */
    size_t stored = block_size(input->data, input->size);
    RS_TRY(rs_read_buffer_want(
        input, rs_source_is_stream(decoder->source) ? stored : stored + size / 2, error));
    if (stored > input->size)
        return rs_fail_cut_short(error, &rs_gzip, input->offset + input->size);
    if (stored && decoded_size(input->data, stored) > BGZF_LARGEST)
        return rs_fail_corrupt(error, &rs_gzip, input->offset, "a BGZF block claims over 64 KiB");
    while (stored && stored <= input->size) {
        size_t decoded = decoded_size(input->data, stored);
        if (piece->packed.size &&
            (decoded > BGZF_LARGEST || piece->expected_size + decoded > size ||
             piece->packed.size > size || crosses_edge(decoder, piece->position)))
            break;
        piece->expected_size += decoded;
        state->owes_end_marker = decoded != 0;
        RS_TRY(rs_pack(decoder, piece, stored, error));
        stored = block_size(input->data, input->size);
    }
    return true;
}

static bool unpack_blocks(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    if (!block_decoder->state && !(block_decoder->state = rs_inflater_new()))
        return rs_fail_memory(error);
    RS_TRY(rs_piece_reserve(piece, piece->expected_size, error));
    const rs_buffer *packed = &piece->packed;
    for (size_t at = 0, stored; at < packed->size; at += stored) {
        stored = block_size(packed->data + at, packed->size - at);
        rs_flow flow = {.in = packed->data + at,
                        .in_size = stored,
                        .out = rs_piece_end(piece),
                        .out_size = decoded_size(packed->data + at, stored)};
        rs_inflater_begin(block_decoder->state, true);
        const char *fault = rs_inflater_step(block_decoder->state, &flow, true);
        if (fault || !flow.member_ended || flow.read - flow.given_back != stored)
            return rs_fail_corrupt(error, &rs_gzip, piece->stored_end - packed->size + at,
                                   fault ? fault : "a BGZF block has the wrong size");
        piece->size += flow.written;
    }
    return true;
}

static bool unpack(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    return piece->slice ? rs_leader_unpack(piece, error)
                        : unpack_blocks(piece, block_decoder, error);
}

static rs_leader *leader_of(const rs_decoder *decoder) {
    return &((gzip_state *)decoder->state)->leader;
}

static bool next_piece(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    return rs_leader_next(leader_of(decoder), decoder, piece, size, error);
}

static bool begin_member(rs_decoder *decoder, recsep_error *error) {
    ((gzip_state *)decoder->state)->owes_end_marker = false;
    return rs_leader_begin(leader_of(decoder), decoder->codec == &rs_gzip, error);
}

static bool step_member(rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    return rs_leader_step(leader_of(decoder), decoder, flow, error);
}

static bool check_sum(rs_decoder *decoder, const rs_piece *piece, recsep_error *error) {
    return rs_leader_check(leader_of(decoder), decoder, piece, error);
}

static bool check_end_marker(const rs_decoder *decoder, recsep_error *error) {
    return !((const gzip_state *)decoder->state)->owes_end_marker ||
           rs_fail(error, RECSEP_BAD_DATA, decoder->input.offset,
                   "the BGZF data is cut short: its end marker is missing");
}

static void resume_at_block(rs_decoder *decoder, size_t limit) {
    rs_read_buffer *input = &decoder->input;
    size_t at = 0;
    while (at < limit && !block_size(input->data + at, input->size - at))
        at++;
    rs_read_buffer_take(input, (ptrdiff_t)at);
}

const rs_codec rs_gzip = {
    .extensions = {".gz", ".gzip", ".bgz"},
    .recognize = recognize_gzip,
    .state_size = sizeof(gzip_state),
    .open = open_gzip,
    .close = close_gzip,
    .next = next_piece,
    .take_members = take_blocks,
    .begin = begin_member,
    .step = step_member,
    .finish = check_end_marker,
    .unpack = unpack,
    .check = check_sum,
    .free_block_decoder = rs_inflater_free,
    .resume = resume_at_block,
    /* A block may hold BGZF data uncompressed, but a chain of such inner blocks breaks at the outer
     * block's end. */
    .least_run = 2 * BGZF_LARGEST,
};

const rs_codec rs_zlib = {
    .extensions = {".deflate", ".zz", ".zlib"},
    .recognize = recognize_zlib,
    .confirm = confirm_zlib,
    .state_size = sizeof(gzip_state),
    .close = close_gzip,
    .next = next_piece,
    .begin = begin_member,
    .step = step_member,
    .unpack = unpack,
    .check = check_sum,
};
