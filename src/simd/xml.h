/* Following the quotes in XML's tags. */
#ifndef RS_SIMD_XML_H
#define RS_SIMD_XML_H

#include "base/common.h"

#define RS_TAG_SLICE 8192

/* A stop is a '>', or a quote of the other kind, that lies outside quotes of the kind `quote`. */
typedef struct rs_tag_walk {
    const uint8_t *data;
    size_t size; /* readable bytes */
    size_t at;
    uint8_t quote;
    bool in_quotes; /* at `at` */
} rs_tag_walk;

#endif
