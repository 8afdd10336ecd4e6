/* Finds and inflates the blocks of RFC 1951 with the window unknown. It takes no more than zlib
 * does, and says nothing of why it refuses: the library comes to the same bytes later. */
#ifndef RS_DEFLATE_BLOCKS_H
#define RS_DEFLATE_BLOCKS_H

#include "simd/deflate.h"
#include "simd/kernel.h"

/* Moves the cursor to the first bit before `end_bit` where a block seems to start. Only a block
 * with matches and its own codes shows that, and a stream's last is passed over. */
bool rs_deflate_find_block(rs_inflate_cursor *cursor, size_t end_bit);

/* Fails at a stream's last block, at a fault, and if the input or the room ends first. The cursor
 * is then of no use. */
bool rs_deflate_read_block(const rs_kernel *kernel, rs_inflate_cursor *cursor);

#endif
