/* Nested codecs. A reader holds the decoder of the innermost, whose source is a stream of what the
 * decoder around it gives, and so on out to the file. Only the innermost works in parallel. */
#ifndef RS_LAYER_H
#define RS_LAYER_H

#include "codec/decoder.h"

/* Moves the decoder out by one layer, and leaves in its place one with no codec yet. */
bool rs_layer_push(rs_decoder *decoder, recsep_error *error);
void rs_layer_free(rs_layer *layer);

/* The one that reads the file. */
const rs_decoder *rs_layer_outermost(const rs_decoder *decoder);

/* An inner codec's offsets mean nothing in the file, so its piece, and its fault if `error` is not
 * NULL, are put at the stored byte that had been reached. */
void rs_layer_locate(const rs_layer *layer, rs_piece *piece, recsep_error *error);

#endif
