/* gzip and zlib, and BGZF: gzip whose members state their size, and so decode in parallel. */
#include "codec/inflate.h"

#define BGZF_HEADER 18
#define BGZF_TRAILER 8
#define BGZF_LARGEST (64 * RS_KIB)

typedef struct gzip_state {
    rs_inflater *inflater;
    bool owes_end_marker;
} gzip_state;

static rs_answer recognize_gzip(rs_bytes head) {
    return rs_starts_with(head, "\x1F\x8B\x08", 3);
}

static rs_answer recognize_zlib(rs_bytes head) {
    if (head.size < 2)
        return RS_MAYBE;
    bool deflate = (head.data[0] & 0x8F) == 8;
    bool needs_dictionary = head.data[1] & 0x20;
    return deflate && !needs_dictionary && (head.data[0] << 8 | head.data[1]) % 31 == 0 ? RS_YES
                                                                                        : RS_NO;
}

static size_t little_endian(const uint8_t *data, size_t size) {
    size_t value = 0;
    while (size--)
        value = value << 8 | data[size];
    return value;
}

/* The stored size of the BGZF block that starts here, or 0 if none does. */
static size_t block_size(const uint8_t *data, size_t size) {
    if (size < BGZF_HEADER || memcmp(data, "\x1F\x8B\x08\x04", 4) != 0 ||
        little_endian(data + 10, 2) < 6 || memcmp(data + 12, "BC\2\0", 4) != 0)
        return 0;
    return RS_MAX(little_endian(data + 16, 2) + 1, BGZF_HEADER + BGZF_TRAILER);
}

static size_t decoded_size(const uint8_t *block, size_t size) {
    return little_endian(block + size - 4, 4);
}

static bool open_gzip(rs_feeder *feeder, recsep_error *error) {
    RS_TRY(rs_intake_want(&feeder->intake, BGZF_HEADER, error));
    feeder->splittable = block_size(feeder->intake.data, feeder->intake.size) != 0;
    return true;
}

static void close_gzip(void *state) {
    rs_inflater_free(((gzip_state *)state)->inflater);
}

static bool crosses_edge(const rs_feeder *feeder, uint64_t from) {
    for (size_t i = 0; i < RS_LENGTH(feeder->edges); i++)
        if (from < feeder->edges[i] && feeder->edges[i] <= feeder->intake.offset)
            return true;
    return false;
}

static bool carve_blocks(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_intake *intake = &feeder->intake;
    gzip_state *state = feeder->state;
    RS_TRY(rs_intake_want(intake, BGZF_HEADER, error));
    /* Only the first block is waited for or found at fault: any other becomes the next first. */
    size_t stored = block_size(intake->data, intake->size);
    RS_TRY(rs_intake_want(intake, rs_source_is_stream(feeder->source) ? stored : stored + size / 2,
                          error));
    if (stored > intake->size)
        return rs_fail_cut_short(error, &rs_gzip, intake->offset + intake->size);
    if (stored && decoded_size(intake->data, stored) > BGZF_LARGEST)
        return rs_fail_corrupt(error, &rs_gzip, intake->offset, "a BGZF block claims over 64 KiB");
    while (stored && stored <= intake->size) {
        size_t decoded = decoded_size(intake->data, stored);
        if (piece->packed.size &&
            (decoded > BGZF_LARGEST || piece->expected_size + decoded > size ||
             piece->packed.size > size || crosses_edge(feeder, piece->position)))
            break;
        piece->expected_size += decoded;
        state->owes_end_marker = decoded != 0;
        RS_TRY(rs_pack(feeder, piece, stored, error));
        stored = block_size(intake->data, intake->size);
    }
    return true;
}

static bool unpack_blocks(rs_piece *piece, rs_unpacker *unpacker, recsep_error *error) {
    if (!unpacker->state && !(unpacker->state = rs_inflater_new()))
        return rs_fail_memory(error);
    RS_TRY(rs_piece_reserve(piece, piece->expected_size, error));
    const rs_buffer *packed = &piece->packed;
    for (size_t at = 0, stored; at < packed->size; at += stored) {
        stored = block_size(packed->data + at, packed->size - at);
        rs_flow flow = {.in = packed->data + at,
                        .in_size = stored,
                        .out = rs_piece_end(piece),
                        .out_size = decoded_size(packed->data + at, stored)};
        rs_inflater_begin(unpacker->state, true);
        const char *fault = rs_inflater_step(unpacker->state, &flow, true);
        if (fault || !flow.member_ended || flow.read - flow.given_back != stored)
            return rs_fail_corrupt(error, &rs_gzip, piece->stored_end - packed->size + at,
                                   fault ? fault : "a BGZF block has the wrong size");
        piece->size += flow.written;
    }
    return true;
}

static bool begin_member(rs_feeder *feeder, recsep_error *error) {
    gzip_state *state = feeder->state;
    if (!state->inflater && !(state->inflater = rs_inflater_new()))
        return rs_fail_memory(error);
    state->owes_end_marker = false;
    rs_inflater_begin(state->inflater, feeder->codec == &rs_gzip);
    return true;
}

static bool step_member(rs_feeder *feeder, rs_flow *flow, recsep_error *error) {
    const char *fault = rs_inflater_step(((gzip_state *)feeder->state)->inflater, flow, false);
    return !fault ||
           rs_fail_corrupt(error, feeder->codec, feeder->intake.offset + flow->read, fault);
}

static bool check_end_marker(const rs_feeder *feeder, recsep_error *error) {
    return !((const gzip_state *)feeder->state)->owes_end_marker ||
           rs_fail(error, RECSEP_BAD_DATA, feeder->intake.offset,
                   "the BGZF data is cut short: its end marker is missing");
}

static void resume_at_block(rs_feeder *feeder, size_t limit) {
    rs_intake *intake = &feeder->intake;
    size_t at = 0;
    while (at < limit && !block_size(intake->data + at, intake->size - at))
        at++;
    rs_intake_take(intake, (ptrdiff_t)at);
}

const rs_codec rs_gzip = {
    .name = "gzip",
    .extensions = {".gz", ".gzip", ".bgz"},
    .recognize = recognize_gzip,
    .state_size = sizeof(gzip_state),
    .open = open_gzip,
    .close = close_gzip,
    .next = rs_members_next,
    .carve = carve_blocks,
    .begin = begin_member,
    .step = step_member,
    .finish = check_end_marker,
    .unpack = unpack_blocks,
    .free_unpacker = rs_inflater_free,
    .resume = resume_at_block,
    /* A block may hold BGZF data uncompressed, but a chain of such inner blocks breaks at the outer
     * block's end. */
    .least_run = 2 * BGZF_LARGEST,
};

const rs_codec rs_zlib = {
    .name = "zlib",
    .extensions = {".deflate"},
    .recognize = recognize_zlib,
    .by_name_only = true,
    .state_size = sizeof(gzip_state),
    .close = close_gzip,
    .next = rs_members_next,
    .begin = begin_member,
    .step = step_member,
};
