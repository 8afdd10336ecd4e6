/* Each block of a part is compressed by itself. All these formats allow that, and threads can then
 * share the work, in writing and for some codecs in reading too. */
#ifndef CLI_COMPRESS_H
#define CLI_COMPRESS_H

#include "cli.h"

typedef struct codec {
    const char *name, *extension;
    size_t block_size;
    /* Returns the size written, or 0 if it failed. */
    size_t (*compress)(char *out, size_t capacity, const char *in, size_t size);
} codec;

const codec *find_codec(const char *name);

/* No codec writes more for a block. */
static inline size_t compressed_bound(size_t size) {
    return size + size / 4 + 4096;
}

#endif
