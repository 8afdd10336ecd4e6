#include "codec/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WRAPPER 16

struct rs_inflater {
    z_stream stream;
};

rs_inflater *rs_inflater_new(void) {
    rs_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit(&inflater->stream) == Z_OK)
        return inflater;
    free(inflater);
    return NULL;
}

void rs_inflater_free(void *inflater) {
    if (inflater)
        inflateEnd(&((rs_inflater *)inflater)->stream);
    free(inflater);
}

void rs_inflater_begin(rs_inflater *inflater, bool gzip) {
    inflateReset2(&inflater->stream, MAX_WBITS + (gzip ? GZIP_WRAPPER : 0));
}

const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole) {
    z_stream *stream = &inflater->stream;
    stream->next_in = flow->in;
    stream->avail_in = (uInt)flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = (uInt)flow->out_size;
    int outcome = inflate(stream, whole ? Z_FINISH : Z_NO_FLUSH);
    flow->read = flow->in_size - stream->avail_in;
    flow->written = flow->out_size - stream->avail_out;
    flow->member_ended = outcome == Z_STREAM_END;
    if (outcome == Z_OK || outcome == Z_STREAM_END || outcome == Z_BUF_ERROR)
        return NULL;
    return stream->msg ? stream->msg : zError(outcome);
}
