/* Cuts bytes into blocks, compresses those on a pool's threads, and writes them in order. */
#ifndef RS_COMPRESSOR_H
#define RS_COMPRESSOR_H

#include "codec/encoder.h"
#include "engine/thread_pool.h"
#include "write/stream.h"

#define RS_MOST_BLOCKS 17

typedef struct rs_block {
    rs_side_task task; /* first, so that a task's address is its block's */
    const rs_encoder *encoder;
    rs_buffer in, out;
    bool submitted, compressed;
} rs_block;

/* The blocks are a ring. The one at `filling` is not submitted, and the oldest is after it. */
typedef struct rs_compressor {
    const rs_encoder *encoder;
    rs_thread_pool *pool;
    rs_stream *stream;
    rs_block blocks[RS_MOST_BLOCKS];
    size_t count, filling;
    bool begun; /* a block of this stream has been submitted */
    uint32_t checksum;
} rs_compressor;

void rs_compressor_init(rs_compressor *compressor, const rs_encoder *encoder, rs_thread_pool *pool,
                        unsigned threads, rs_stream *stream);
bool rs_compressor_write(rs_compressor *compressor, rs_bytes bytes, recsep_error *error);

/* Ends one compressed stream, even an empty one. Another may follow. */
bool rs_compressor_end(rs_compressor *compressor, recsep_error *error);

/* Waits for the blocks under way, so the pool must still be running. A zeroed one may be freed. */
void rs_compressor_free(rs_compressor *compressor);

#endif
