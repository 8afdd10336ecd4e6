#include "write/compressor.h"

static void compress_block(rs_side_task *task) {
    rs_block *block = (rs_block *)task;
    recsep_error ignored;
    block->out.size = 0;
    block->compressed =
        rs_encode_block(block->encoder, rs_buffer_bytes(&block->in), &block->out, &ignored);
}

void rs_compressor_init(rs_compressor *compressor, const rs_encoder *encoder, rs_thread_pool *pool,
                        unsigned threads, rs_stream *stream) {
    /* One is filled while each thread has another. */
    *compressor = (rs_compressor){.encoder = encoder,
                                  .pool = pool,
                                  .stream = stream,
                                  .count = RS_MIN(threads + (threads > 1), RS_MOST_BLOCKS)};
    for (size_t i = 0; i < compressor->count; i++)
        compressor->blocks[i] = (rs_block){.task.run = compress_block, .encoder = encoder};
}

/* Moves on to the oldest block, and empties it. */
static bool advance(rs_compressor *compressor, recsep_error *error) {
    compressor->filling = (compressor->filling + 1) % compressor->count;
    rs_block *block = &compressor->blocks[compressor->filling];
    if (!block->submitted)
        return true;
    rs_pool_wait(compressor->pool, &block->task);
    block->submitted = false;
    block->in.size = 0;
    return block->compressed
               ? rs_stream_write(compressor->stream, rs_buffer_bytes(&block->out), error)
               : rs_fail_memory(error);
}

static bool submit(rs_compressor *compressor, recsep_error *error) {
    const rs_encoder *encoder = compressor->encoder;
    rs_block *block = &compressor->blocks[compressor->filling];
    if (!compressor->begun) {
        RS_TRY(rs_stream_write(compressor->stream, encoder->opening, error));
        compressor->checksum = encoder->first_checksum;
        compressor->begun = true;
    }
    block->submitted = true;
    rs_pool_submit(compressor->pool, &block->task);
    if (encoder->checksum)
        compressor->checksum = encoder->checksum(compressor->checksum, rs_buffer_bytes(&block->in));
    return advance(compressor, error);
}

bool rs_compressor_write(rs_compressor *compressor, rs_bytes bytes, recsep_error *error) {
    size_t block_size = compressor->encoder->block_size;
    for (size_t step; bytes.size; bytes.data += step, bytes.size -= step) {
        rs_buffer *in = &compressor->blocks[compressor->filling].in;
        step = RS_MIN(bytes.size, block_size - in->size);
        RS_TRY(rs_buffer_reserve(in, compressor->begun ? block_size : 0, error) &&
               rs_buffer_append(in, bytes.data, step, error));
        RS_TRY(in->size < block_size || submit(compressor, error));
    }
    return true;
}

bool rs_compressor_end(rs_compressor *compressor, recsep_error *error) {
    const rs_encoder *encoder = compressor->encoder;
    rs_block *block = &compressor->blocks[compressor->filling];
    if (!compressor->begun) { /* a lone block is not worth a thread */
        rs_bytes in = rs_buffer_bytes(&block->in);
        block->in.size = block->out.size = 0;
        return rs_encode_stream(encoder, in, &block->out, error) &&
               rs_stream_write(compressor->stream, rs_buffer_bytes(&block->out), error);
    }
    RS_TRY(!block->in.size || submit(compressor, error));
    for (size_t i = 0; i < compressor->count; i++)
        RS_TRY(advance(compressor, error));
    compressor->begun = false;
    uint8_t closing[RS_LONGEST_CLOSING];
    return !encoder->close ||
           rs_stream_write(compressor->stream,
                           (rs_bytes){closing, encoder->close(closing, compressor->checksum)},
                           error);
}

void rs_compressor_free(rs_compressor *compressor) {
    for (; compressor->count; compressor->count--) {
        rs_block *block = &compressor->blocks[compressor->count - 1];
        if (block->submitted)
            rs_pool_wait(compressor->pool, &block->task);
        rs_buffer_free(&block->in);
        rs_buffer_free(&block->out);
    }
}
