#ifndef RS_COPY_H
#define RS_COPY_H

#include "base/common.h"

/* Bytes past its end that rs_copy_loosely may write. */
#define RS_COPY_STRIDE 64

/* Copies whole strides, which is faster than an exact length; what follows overwrites the excess.
 * Bytes up to `readable_end` may be read. Returns the end of the copy. */
static inline void *rs_copy_loosely(void *to, const void *from, size_t size,
                                    const void *readable_end) {
    char *out = to;
    const char *data = from;
    if (size > (size_t)4 * RS_COPY_STRIDE ||
        (size_t)((const char *)readable_end - data) < size + RS_COPY_STRIDE)
        return mempcpy(out, data, size);
    memcpy(out, data, RS_COPY_STRIDE);
    for (size_t done = RS_COPY_STRIDE; done < size; done += RS_COPY_STRIDE)
        memcpy(out + done, data + done, RS_COPY_STRIDE);
    return out + size;
}

#endif
