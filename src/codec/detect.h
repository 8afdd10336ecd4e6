/* Chooses a decoder's codec, and looks at what comes out of it for another. */
#ifndef RS_DETECT_H
#define RS_DETECT_H

#include "codec/codec.h"

/* Starts the codec, if there is one, that the option or else the data and the name call for. */
bool rs_detect_open(rs_decoder *decoder, recsep_error *error);

/* Fetches while `head.pending` is set: it gives the pieces that were decoded to be looked at, and
 * then goes on looking at a stream whose first bytes left a doubt. */
bool rs_detect_fetch(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

/* Drops those pieces, before a seek or a close. */
void rs_detect_forget(rs_decoder *decoder);

#endif
