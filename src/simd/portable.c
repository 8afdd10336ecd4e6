#include "base/common.h"

#include <endian.h>

#define KERNEL rs_kernel_portable
#define KERNEL_NAME "portable"
#define VECTOR_SIZE 8
#define TOPS 0x8080808080808080ULL
typedef uint64_t vector;

RS_INLINE vector unaligned(const uint8_t *data) {
    vector word;
    memcpy(&word, data, sizeof word);
    return word;
}

RS_INLINE vector vector_load(const uint8_t *data) {
    return le64toh(unaligned(data));
}

RS_INLINE vector vector_splat(uint8_t byte) {
    return byte * 0x0101010101010101ULL;
}

RS_INLINE vector vector_and(vector a, vector b) {
    return a & b;
}

RS_INLINE vector vector_or(vector a, vector b) {
    return a | b;
}

RS_INLINE vector vector_minus(vector a, vector b) {
    return ((a | TOPS) - (b & ~TOPS)) ^ (~(a ^ b) & TOPS);
}

RS_INLINE vector vector_equal(vector a, vector b) {
    return ~((((a ^ b) & ~TOPS) + ~TOPS) | (a ^ b));
}

RS_INLINE vector vector_at_most(vector a, vector b) {
    return (b & ~a) | (~(a ^ b) & ((b | TOPS) - (a & ~TOPS)));
}

RS_INLINE uint64_t top_bits(const vector *vectors) {
    uint64_t mask = 0;
    for (int i = 0; i < 8; i++)
        mask |= (vectors[i] & TOPS) * 0x0002040810204081ULL >> 56 << 8 * i;
    return mask;
}

#include "simd/kernel_body.h"
