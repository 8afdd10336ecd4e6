/* The first characters of a regex, where each is one of a fixed set, as in \d{4}-\d\d. Testing
 * them all at once takes a fraction of the time of a call of PCRE2. */
#ifndef RS_REGEX_PREFIX_H
#define RS_REGEX_PREFIX_H

#include "scan/regex_engine.h"

#define RS_PREFIX_VECTORS 2
#define RS_PREFIX_RANGES 2

typedef uint8_t rs_prefix_vector __attribute__((vector_size(16), aligned(1)));

#define RS_LONGEST_PREFIX (RS_PREFIX_VECTORS * sizeof(rs_prefix_vector))

typedef struct rs_regex_prefix {
    size_t size;
    /* At each place, the ASCII characters that match there, or more. Any does past the size. */
    rs_prefix_vector lowest[RS_PREFIX_RANGES][RS_PREFIX_VECTORS];
    rs_prefix_vector spread[RS_PREFIX_RANGES][RS_PREFIX_VECTORS];
    rs_prefix_vector top_bits[RS_PREFIX_VECTORS]; /* 0x80 up to the size */
    bool decides;                                 /* a line that starts so is a match */
} rs_regex_prefix;

/* For a regex that is anchored, and sees one line. */
bool rs_regex_prefix_init(rs_regex_prefix *prefix, const rs_regex *regex, recsep_error *error);

static inline bool rs_prefix_vector_is_zero(rs_prefix_vector vector) {
    uint64_t halves[2];
    memcpy(halves, &vector, sizeof halves);
    return !(halves[0] | halves[1]);
}

/* RS_NEEDS_MORE leaves the line to the regex. RS_LONGEST_PREFIX bytes must be readable. */
static inline rs_outcome rs_regex_prefix_test(const rs_regex_prefix *prefix, const uint8_t *line,
                                              size_t size) {
    rs_prefix_vector misfits = {0};
    rs_prefix_vector wide = {0};
    for (size_t i = 0; i < RS_PREFIX_VECTORS; i++) {
        rs_prefix_vector bytes;
        memcpy(&bytes, line + i * sizeof bytes, sizeof bytes);
        misfits |= (rs_prefix_vector)((bytes - prefix->lowest[0][i] > prefix->spread[0][i]) &
                                      (bytes - prefix->lowest[1][i] > prefix->spread[1][i]));
        wide |= bytes & prefix->top_bits[i];
    }
    if (size < prefix->size)
        return RS_NO_MATCH;
    if (rs_prefix_vector_is_zero(misfits))
        return prefix->decides ? RS_MATCH : RS_NEEDS_MORE;
    return rs_prefix_vector_is_zero(wide) ? RS_NO_MATCH : RS_NEEDS_MORE;
}

#endif
