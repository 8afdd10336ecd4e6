/* LZ4 frames. One whose blocks are independent is cut into pieces of whole blocks, which decode in
 * parallel. liblz4 reads any other as a stream. */
#include "codec/codec.h"

#include <lz4.h>
#include <lz4frame.h>
#ifdef __clang_analyzer__ /* which takes the library's checks for NULL to mean that it is given    \
                             one */
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#define SIGNATURE "\x04\x22\x4D\x18"
#define WORD ((size_t)4)
#define INDEPENDENT_FLAG 0x20
#define UNCOMPRESSED_FLAG 0x80000000U
/* A frame with up to this much text is one piece, so its checksum precedes its records. */
#define SMALL_FRAME RS_MIB
/* Frames that are stored in less are not worth a piece each. */
#define TINY_FRAME (4 * RS_KIB)
#define LARGEST_PIECE (4 * RS_MIB)

/* Starts a piece's packed bytes. The blocks follow as they are stored, and then any end mark and
 * checksum. */
typedef struct frame_part {
    LZ4F_frameInfo_t frame;
    bool is_first, is_last;
} frame_part;

typedef struct content {
    XXH32_state_t hash;
    uint64_t size;
} content;

typedef struct lz4_state {
    LZ4F_dctx *context;
    LZ4F_frameInfo_t frame;
    uint64_t frame_start; /* of the last, unless that was tiny */
    bool in_frame;        /* of independent blocks */
    content accepted;
} lz4_state;

typedef struct block {
    bool ends_frame, is_compressed;
    size_t size;   /* of its data */
    size_t stored; /* with its length and any checksum */
    size_t bound;  /* on its text */
} block;

static rs_answer recognize(rs_bytes head) {
    rs_answer frame = rs_starts_with(head, SIGNATURE, WORD);
    return frame ? frame : rs_starts_skippable_frame(head);
}

static bool open_context(rs_decoder *decoder, recsep_error *error) {
    lz4_state *state = decoder->state;
    return !LZ4F_isError(LZ4F_createDecompressionContext(&state->context, LZ4F_VERSION)) ||
           rs_fail_memory(error);
}

static void close_context(void *state) {
    LZ4F_freeDecompressionContext(((lz4_state *)state)->context);
}

/* In liblz4 1.9, a context that is only reset keeps the content size of the frame that it left. */
static bool leave_frame(rs_decoder *decoder, recsep_error *error) {
    close_context(decoder->state);
    return open_context(decoder, error);
}

static bool check(const rs_decoder *decoder, size_t outcome, recsep_error *error) {
    if (!LZ4F_isError(outcome))
        return true;
    /* The shared library gives no codes, only their names. */
    if (strcmp(LZ4F_getErrorName(outcome), "ERROR_allocation_failed") == 0)
        return rs_fail_memory(error);
    return rs_fail_corrupt(error, &rs_lz4, decoder->input.offset, LZ4F_getErrorName(outcome));
}

static bool step_frame(rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    lz4_state *state = decoder->state;
    size_t read = flow->in_size;
    size_t written = flow->out_size;
    size_t outcome = LZ4F_decompress(state->context, flow->out, &written, flow->in, &read, NULL);
    RS_TRY(check(decoder, outcome, error));
    flow->read = read;
    flow->written = written;
    flow->member_ended = outcome == 0;
    return true;
}

/* Decodes as many as are in hand and sound. Any other frame is left for the next piece. */
static bool decode_tiny_frames(rs_decoder *decoder, rs_piece *piece, size_t size,
                               recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    RS_TRY(rs_piece_reserve(piece, size, error));
    while (input->size && piece->size < size) {
        rs_flow flow = {.in = input->data,
                        .in_size = RS_MIN(input->size, TINY_FRAME),
                        .out = rs_piece_end(piece),
                        .out_size = size - piece->size};
        if (!step_frame(decoder, &flow, error))
            RS_TRY(rs_is_fault_in_data(error));
        if (!flow.member_ended)
            return leave_frame(decoder, error);
        rs_read_buffer_take(input, (ptrdiff_t)flow.read);
        piece->size += flow.written;
    }
    return true;
}

/* ---- Independent blocks ---- */

static size_t largest_block(const LZ4F_frameInfo_t *frame) {
    return (size_t)256 << 2 * frame->blockSizeID;
}

static block block_at(const LZ4F_frameInfo_t *frame, const uint8_t *data) {
    size_t word = (size_t)rs_little_endian(data, WORD);
    if (!word)
        return (block){.ends_frame = true, .stored = frame->contentChecksumFlag ? 2 * WORD : WORD};
    block one = {.is_compressed = !(word & UNCOMPRESSED_FLAG), .size = word & ~UNCOMPRESSED_FLAG};
    one.stored = one.size + (frame->blockChecksumFlag ? 2 * WORD : WORD);
    one.bound = RS_MIN(one.size * (one.is_compressed ? RS_LZ4_RATIO : 1), largest_block(frame));
    return one;
}

static bool want_block(rs_decoder *decoder, const LZ4F_frameInfo_t *frame, recsep_error *error) {
    RS_TRY(rs_want_all(decoder, WORD, error));
    block first = block_at(frame, decoder->input.data);
    if (first.size > largest_block(frame))
        return rs_fail_corrupt(error, &rs_lz4, decoder->input.offset, "bad block length");
    return rs_want_all(decoder, first.stored, error);
}

/* Only the first block is waited for or found at fault: any other becomes the next first. */
static bool take_blocks(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    lz4_state *state = decoder->state;
    frame_part part = {state->frame, .is_first = !state->in_frame};
    RS_TRY(want_block(decoder, &part.frame, error) &&
           rs_buffer_append(&piece->packed, &part, sizeof part, error));
    size_t enough = part.is_first ? SMALL_FRAME : size / 2;
    for (size_t taken = 0; !part.is_last;) {
        rs_read_buffer_look_ahead(input, WORD);
        if (input->size < WORD)
            break;
        block next = block_at(&part.frame, input->data);
        bool is_full = taken > enough || piece->expected_size + next.bound > LARGEST_PIECE;
        if ((is_full && !next.ends_frame) || next.size > largest_block(&part.frame))
            break;
        rs_read_buffer_look_ahead(input, next.stored);
        if (input->size < next.stored)
            break;
        RS_TRY(rs_pack(decoder, piece, next.stored, error));
        taken += next.stored;
        piece->expected_size += next.bound;
        part.is_last = next.ends_frame;
    }
    memcpy(piece->packed.data, &part, sizeof part);
    state->in_frame = !part.is_last;
    return true;
}

/* Whether a frame may be small, though its blocks could hold more than one piece does. Blocks that
 * were flushed early are like that. */
static bool is_small_but_cut(rs_read_buffer *input, const LZ4F_frameInfo_t *frame, size_t header) {
    size_t bound = 0;
    for (size_t at = header; at < SMALL_FRAME;) {
        rs_read_buffer_look_ahead(input, at + WORD);
        RS_TRY(input->size >= at + WORD);
        block next = block_at(frame, input->data + at);
        if (next.ends_frame)
            return bound > LARGEST_PIECE;
        at += next.stored;
        bound += next.bound;
    }
    return false;
}

static bool take_frame(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    lz4_state *state = decoder->state;
    RS_TRY(rs_want_all(decoder, WORD + 1, error));
    if (memcmp(input->data, SIGNATURE, WORD) != 0 || !(input->data[WORD] & INDEPENDENT_FLAG))
        return true;
    size_t header = LZ4F_headerSize(input->data, input->size);
    RS_TRY(check(decoder, header, error) && rs_want_all(decoder, header, error) &&
           check(decoder, LZ4F_getFrameInfo(state->context, &state->frame, input->data, &header),
                 error));
    RS_TRY(leave_frame(decoder, error));
    if (is_small_but_cut(input, &state->frame, header))
        return true;
    rs_read_buffer_take(input, (ptrdiff_t)header);
    return take_blocks(decoder, piece, size, error);
}

static bool next_piece(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    lz4_state *state = decoder->state;
    if (state->in_frame)
        return take_blocks(decoder, piece, size, error);
    if (decoder->in_member)
        return rs_members_next(decoder, piece, size, error);
    /* The next frame is likely to be like the last. */
    if (decoder->past_first_member && decoder->input.offset - state->frame_start <= TINY_FRAME)
        RS_TRY(decode_tiny_frames(decoder, piece, size, error));
    state->frame_start = decoder->input.offset;
    return piece->size || rs_members_next(decoder, piece, size, error);
}

static const frame_part *part_of(const rs_piece *piece) {
    return (const frame_part *)piece->packed.data;
}

static bool is_whole_frame(const rs_piece *piece) {
    return part_of(piece)->is_first && part_of(piece)->is_last;
}

/* The damage may be anywhere in the piece. */
static bool fail_piece(rs_piece *piece, size_t from_end, const char *detail, recsep_error *error) {
    piece->size = 0;
    return rs_fail_corrupt(error, &rs_lz4, piece->stored_end - from_end, detail);
}

static bool add_content(content *so_far, rs_piece *piece, recsep_error *error) {
    const frame_part *part = part_of(piece);
    bool has_checksum = part->frame.contentChecksumFlag;
    if (part->is_first) {
        XXH32_reset(&so_far->hash, 0);
        so_far->size = 0;
    }
    if (has_checksum)
        XXH32_update(&so_far->hash, piece->data, piece->size);
    so_far->size += piece->size;
    if (!part->is_last)
        return true;
    if (part->frame.contentSize && part->frame.contentSize != so_far->size)
        return fail_piece(piece, has_checksum ? 2 * WORD : WORD, "wrong content size", error);
    const uint8_t *checksum = piece->packed.data + piece->packed.size - WORD;
    return !has_checksum || XXH32_digest(&so_far->hash) == rs_little_endian(checksum, WORD) ||
           fail_piece(piece, WORD, "wrong checksum", error);
}

static bool unpack_blocks(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error) {
    (void)block_decoder;
    const LZ4F_frameInfo_t *frame = &part_of(piece)->frame;
    const rs_buffer *packed = &piece->packed;
    RS_TRY(rs_piece_reserve(piece, piece->expected_size, error));
    for (size_t at = sizeof(frame_part); at < packed->size;) {
        block one = block_at(frame, packed->data + at);
        const uint8_t *data = packed->data + at + WORD;
        if (one.ends_frame)
            break;
        if (frame->blockChecksumFlag &&
            XXH32(data, one.size, 0) != rs_little_endian(data + one.size, WORD))
            return fail_piece(piece, packed->size - at, "wrong block checksum", error);
        int size = (int)one.size;
        if (one.is_compressed)
            size = LZ4_decompress_safe((const char *)data, (char *)rs_piece_end(piece), size,
                                       (int)one.bound);
        else
            memcpy(rs_piece_end(piece), data, one.size);
        if (size < 0)
            return fail_piece(piece, packed->size - at, "bad block", error);
        piece->size += (size_t)size;
        at += one.stored;
    }
    return !is_whole_frame(piece) || add_content(&(content){0}, piece, error);
}

/* A frame's checksum runs over all its pieces, in order. */
static bool accept_blocks(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                          recsep_error *error) {
    (void)block_decoder;
    return piece->form != RS_PIECE_PACKED || is_whole_frame(piece) ||
           add_content(&((lz4_state *)decoder->state)->accepted, piece, error);
}

const rs_codec rs_lz4 = {
    .extensions = {".lz4"},
    .recognize = recognize,
    .state_size = sizeof(lz4_state),
    .open = open_context,
    .close = close_context,
    .next = next_piece,
    .take_members = take_frame,
    .step = step_frame,
    .unpack = unpack_blocks,
    .accept = accept_blocks,
};
