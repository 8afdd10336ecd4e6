#include "codec/layer.h"

#include "codec/codec.h"

#define PIECE_SIZE (256 * RS_KIB)

struct rs_layer {
    rs_decoder decoder;
    rs_block_decoder block_decoder;
    rs_source output;
    rs_piece piece;
    size_t taken;       /* of the piece */
    bool failed;        /* after the piece's bytes */
    bool error_is_told; /* so the inner codec's failure is this one */
    recsep_error error;
};

static bool fetch_and_decode(rs_layer *layer) {
    rs_decoder *decoder = &layer->decoder;
    return rs_decoder_fetch(decoder, &layer->piece, PIECE_SIZE, &layer->error) &&
           rs_finish_piece(decoder, &layer->piece, &layer->block_decoder, &layer->error);
}

static bool is_over(const rs_layer *layer) {
    return layer->failed || layer->piece.last;
}

static bool read_output(void *context, uint8_t *buffer, size_t capacity, uint64_t offset,
                        size_t *size, recsep_error *error) {
    (void)offset;
    rs_layer *layer = context;
    const rs_piece *piece = &layer->piece;
    while (layer->taken == piece->size && !is_over(layer)) {
        layer->taken = 0;
        layer->failed = !fetch_and_decode(layer);
    }
    *size = RS_MIN(capacity, piece->size - layer->taken);
    memcpy(buffer, piece->data + layer->taken, *size);
    layer->taken += *size;
    if (*size || !layer->failed)
        return true;
    *error = layer->error;
    layer->error_is_told = true;
    return false;
}

static bool output_may_wait(const void *context) {
    const rs_layer *layer = context;
    return layer->taken == layer->piece.size && !is_over(layer);
}

bool rs_layer_push(rs_decoder *decoder, recsep_error *error) {
    rs_layer *layer = calloc(1, sizeof *layer);
    RS_TRY(layer || rs_fail_memory(error));
    rs_decoder *outer = &layer->decoder;
    *outer = *decoder;
    outer->parallel = false;
    layer->block_decoder.output_limit = SIZE_MAX;
    rs_piece_clear(&layer->piece);
    rs_source_of_stream(&layer->output, outer->source,
                        (rs_decoded_stream){read_output, output_may_wait, layer});
    *decoder = (rs_decoder){.settings = outer->settings,
                            .source = &layer->output,
                            .input = {.source = &layer->output},
                            .threads = 1,
                            .parallel = decoder->parallel,
                            .edges = {0, UINT64_MAX},
                            .head = {.name = outer->head.name},
                            .outer = layer};
    return true;
}

void rs_layer_free(rs_layer *layer) {
    if (!layer)
        return;
    rs_block_decoder_free(&layer->block_decoder);
    rs_piece_free(&layer->piece);
    rs_decoder_close(&layer->decoder);
    free(layer);
}

const rs_decoder *rs_layer_outermost(const rs_decoder *decoder) {
    while (decoder->outer)
        decoder = &decoder->outer->decoder;
    return decoder;
}

void rs_layer_locate(const rs_layer *layer, rs_piece *piece, recsep_error *error) {
    piece->stored_end = layer->piece.stored_end;
    if (error && !layer->error_is_told && rs_is_fault_in_data(error))
        error->offset = piece->stored_end;
}
