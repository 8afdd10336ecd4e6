/* Undoes the Burrows-Wheeler transform. */
#ifndef RS_BZIP2_ROTATIONS_H
#define RS_BZIP2_ROTATIONS_H

#include "simd/kernel.h"

/* Writes the `count` bytes of the rotation in row `origin` over the start of the rows. */
bool rs_bzip2_restore(const rs_bzip2_symbols *block, size_t count, size_t origin,
                      rs_buffer *scratch, recsep_error *error);

#endif
