#include "base/common.h"

#include <immintrin.h>

#define KERNEL rs_kernel_avx2
#define KERNEL_NAME "avx2"
#define VECTOR_SIZE 32
typedef __m256i vector;

RS_INLINE vector vector_load(const uint8_t *data) {
    return _mm256_loadu_si256((const vector *)data);
}

RS_INLINE vector vector_splat(uint8_t byte) {
    return _mm256_set1_epi8((char)byte);
}

RS_INLINE vector vector_and(vector a, vector b) {
    return _mm256_and_si256(a, b);
}

RS_INLINE vector vector_or(vector a, vector b) {
    return _mm256_or_si256(a, b);
}

RS_INLINE vector vector_minus(vector a, vector b) {
    return _mm256_sub_epi8(a, b);
}

RS_INLINE vector vector_equal(vector a, vector b) {
    return _mm256_cmpeq_epi8(a, b);
}

RS_INLINE vector vector_at_most(vector a, vector b) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a);
}

RS_INLINE uint64_t top_bits(const vector *vectors) {
    return (uint32_t)_mm256_movemask_epi8(vectors[0]) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(vectors[1]) << 32;
}

#define HAS_PREFIX_XOR
RS_INLINE uint64_t prefix_xor(uint64_t mask) {
    __m128i product =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

#define HAS_LOWEST_BIT
RS_INLINE uint32_t lowest_bit(uint64_t mask) {
    /* The intrinsic clears its result first, for the sake of CPUs that predate most with AVX2. */
    uint64_t place;
    __asm__("tzcnt %1, %0" : "=r"(place) : "r"(mask) : "cc");
    return (uint32_t)place;
}

#include "simd/kernel_body.h"
