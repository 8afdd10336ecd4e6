/* Inflates one gzip or zlib member: with ISA-L, or with zlib where that is missing. */
#ifndef RS_INFLATE_H
#define RS_INFLATE_H

#include "codec/codec.h"

#define RS_ZLIB_HEADER 2

typedef struct rs_inflater rs_inflater;

/* NULL when out of memory. */
rs_inflater *rs_inflater_new(void);
void rs_inflater_free(void *inflater);
void rs_inflater_begin(rs_inflater *inflater, bool gzip);

/* Returns what is wrong with the data, or NULL. `whole` promises that the flow has all of the
 * member, and room for its output. */
const char *rs_inflater_step(rs_inflater *inflater, rs_flow *flow, bool whole);

#endif
