#include "codec/inflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#define LONGEST_HEADER RS_MIB
#define ADLER_MODULUS 65521

struct rs_inflater {
    struct inflate_state state;
    bool gzip, past_header, has_bad_block;
};

rs_inflater *rs_inflater_new(void) {
    return malloc(sizeof(rs_inflater));
}

void rs_inflater_free(void *inflater) {
    free(inflater);
}

void rs_inflater_begin(rs_inflater *inflater, bool gzip) {
    isal_inflate_init(&inflater->state);
    inflater->gzip = gzip;
    inflater->past_header = inflater->has_bad_block = false;
}

/* ISA-L's own way loses its place in a header that two buffers share, so this takes all of a header
 * or none of it. */
static int read_header(rs_inflater *inflater) {
    struct inflate_state *state = &inflater->state;
    if (inflater->gzip) {
        struct isal_gzip_header header = {0};
        int outcome = isal_read_gzip_header(state, &header);
        if (outcome != ISAL_DECOMP_OK)
            return outcome;
    } else {
        state->next_in += RS_ZLIB_HEADER;
        state->avail_in -= RS_ZLIB_HEADER;
    }
    state->crc_flag = inflater->gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB_NO_HDR_VER;
    inflater->past_header = true;
    return ISAL_DECOMP_OK;
}

/* ISA-L counts a match before it finds its distance bad, so those bytes may be unwritten. */
static void drop_last_match(struct inflate_state *state, rs_flow *flow) {
    size_t held = (size_t)(state->tmp_out_valid - state->tmp_out_processed);
    size_t of_held = RS_MIN(held, RS_LONGEST_COPY);
    state->tmp_out_valid -= (int32_t)of_held;
    flow->written -= RS_MIN(flow->written, RS_LONGEST_COPY - of_held);
}

/* ISA-L reports a fault while it still holds text from before it. */
static const char *give_held_text(struct inflate_state *state, rs_flow *flow) {
    size_t held = (size_t)(state->tmp_out_valid - state->tmp_out_processed);
    size_t size = RS_MIN(held, flow->out_size - flow->written);
    memcpy(flow->out + flow->written, state->tmp_out_buffer + state->tmp_out_processed, size);
    state->tmp_out_processed += (int32_t)size;
    flow->written += size;
    return size < held ? NULL : "bad block";
}

const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole) {
    struct inflate_state *state = &inflater->state;
    if (inflater->has_bad_block)
        return give_held_text(state, flow);
    state->next_in = (uint8_t *)flow->in;
    state->avail_in = (uint32_t)flow->in_size;
    state->next_out = flow->out;
    state->avail_out = (uint32_t)flow->out_size;
    int outcome = inflater->past_header ? ISAL_DECOMP_OK : read_header(inflater);
    if (outcome == ISAL_END_INPUT && flow->in_size < LONGEST_HEADER) {
        rs_inflater_begin(inflater, true);
        return NULL;
    }
    if (outcome != ISAL_DECOMP_OK)
        return "bad header";
    outcome = whole ? isal_inflate_stateless(state) : isal_inflate(state);
    flow->read = flow->in_size - state->avail_in;
    flow->written = flow->out_size - state->avail_out;
    inflater->has_bad_block = outcome != ISAL_DECOMP_OK && outcome != ISAL_INCORRECT_CHECKSUM;
    if (inflater->has_bad_block) {
        if (outcome != ISAL_INVALID_BLOCK)
            drop_last_match(state, flow);
        return give_held_text(state, flow);
    }
    flow->member_ended = state->block_state == ISAL_BLOCK_FINISH;
    if (flow->member_ended)
        flow->given_back = (size_t)state->read_in_length / 8;
    return outcome == ISAL_DECOMP_OK ? NULL : "wrong checksum";
}

/* A header that is not whole is kept, in part as bits and in part as bytes. */
bool rs_inflater_is_between_blocks(const rs_inflater *inflater, unsigned *spare_bits) {
    const struct inflate_state *state = &inflater->state;
    *spare_bits = (unsigned)(state->read_in_length + 8 * state->tmp_in_size);
    return (state->block_state == ISAL_BLOCK_NEW_HDR || state->block_state == ISAL_BLOCK_HDR) &&
           state->tmp_out_processed == state->tmp_out_valid &&
           state->tmp_out_valid >= (int32_t)RS_WINDOW_SIZE;
}

void rs_inflater_window(rs_inflater *inflater, uint8_t *window) {
    const struct inflate_state *state = &inflater->state;
    memcpy(window, state->tmp_out_buffer + state->tmp_out_valid - RS_WINDOW_SIZE, RS_WINDOW_SIZE);
}

/* Until the member ends, the low half of an Adler-32 is kept less one. */
uint32_t rs_inflater_sum(const rs_inflater *inflater) {
    uint32_t sum = inflater->state.crc;
    return inflater->gzip ? sum : (sum & 0xFFFF0000) | ((sum & 0xFFFF) + 1) % ADLER_MODULUS;
}

void rs_inflater_resume(rs_inflater *inflater, const uint8_t *window, uint8_t byte,
                        unsigned spare_bits) {
    struct inflate_state *state = &inflater->state;
    isal_inflate_init(state);
    isal_inflate_set_dict(state, (uint8_t *)window, RS_WINDOW_SIZE);
    state->read_in = byte >> (8 - spare_bits);
    state->read_in_length = (int32_t)spare_bits;
}

uint32_t rs_checksum(bool gzip, uint32_t sum, const uint8_t *data, size_t size) {
    return (gzip ? crc32_gzip_refl : isal_adler32)(sum, data, size);
}
