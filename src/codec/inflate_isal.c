#include "codec/inflate.h"

#include <isa-l/igzip_lib.h>

#define LONGEST_HEADER RS_MIB

struct rs_inflater {
    struct inflate_state state;
    bool gzip, past_header;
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
    inflater->past_header = false;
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

const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole) {
    struct inflate_state *state = &inflater->state;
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
    if (outcome != ISAL_DECOMP_OK && outcome != ISAL_INCORRECT_CHECKSUM)
        return "bad block";
    flow->written = flow->out_size - state->avail_out;
    flow->member_ended = state->block_state == ISAL_BLOCK_FINISH;
    if (flow->member_ended)
        flow->given_back = (size_t)state->read_in_length / 8;
    return outcome == ISAL_DECOMP_OK ? NULL : "wrong checksum";
}
