#include "base/common.h"

#include <emmintrin.h>

#define KERNEL rs_kernel_sse2
#define KERNEL_NAME "sse2"
#define VECTOR_SIZE 16
typedef __m128i vector;

RS_INLINE vector vector_load(const uint8_t *data) {
    return _mm_loadu_si128((const vector *)data);
}

RS_INLINE vector vector_splat(uint8_t byte) {
    return _mm_set1_epi8((char)byte);
}

RS_INLINE vector vector_and(vector a, vector b) {
    return _mm_and_si128(a, b);
}

RS_INLINE vector vector_or(vector a, vector b) {
    return _mm_or_si128(a, b);
}

RS_INLINE vector vector_minus(vector a, vector b) {
    return _mm_sub_epi8(a, b);
}

RS_INLINE vector vector_equal(vector a, vector b) {
    return _mm_cmpeq_epi8(a, b);
}

RS_INLINE vector vector_at_most(vector a, vector b) {
    return _mm_cmpeq_epi8(_mm_min_epu8(a, b), a);
}

RS_INLINE uint64_t top_bits(const vector *vectors) {
    uint64_t mask = 0;
    for (int i = 0; i < 4; i++)
        mask |= (uint64_t)_mm_movemask_epi8(vectors[i]) << 16 * i;
    return mask;
}

#include "simd/kernel_body.h"
