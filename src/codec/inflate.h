/* Inflates one gzip or zlib member: with ISA-L, or with zlib where that is missing. */
#ifndef RS_INFLATE_H
#define RS_INFLATE_H

#include "codec/codec.h"
#include "simd/deflate.h"

#define RS_ZLIB_HEADER 2

typedef struct rs_inflater rs_inflater;

/* NULL when out of memory. */
rs_inflater *rs_inflater_new(void);
void rs_inflater_free(void *inflater);
void rs_inflater_begin(rs_inflater *inflater, bool gzip);

/* Returns what is wrong with the data, or NULL. `whole` promises that the flow has all of the
 * member, and room for its output. */
const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole);

/* These three are for after a step that took all its input and left room. The first also says how
 * many bits of that input lie past the block's end. The second needs RS_WINDOW_SIZE bytes of text.
 */
bool rs_inflater_is_between_blocks(const rs_inflater *inflater, unsigned *spare_bits);
void rs_inflater_window(rs_inflater *inflater, uint8_t *window);
uint32_t rs_inflater_sum(const rs_inflater *inflater);

/* Goes on from a block that starts with the `spare_bits` highest bits of `byte`, or after it if
 * there are none. The member then ends with its last block, and is not checked. */
void rs_inflater_resume(rs_inflater *inflater, const uint8_t *window, uint8_t byte,
                        unsigned spare_bits);

/* CRC-32 for gzip, and Adler-32 for zlib. */
uint32_t rs_checksum(bool gzip, uint32_t sum, const uint8_t *data, size_t size);

#endif
