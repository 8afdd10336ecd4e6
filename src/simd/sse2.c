#include "base/common.h"

#include <emmintrin.h>

#define KERNEL rs_kernel_sse2
#define KERNEL_NAME "sse2"
#define LANE_SIZE 16
typedef __m128i lane;

RS_INLINE lane lane_load(const uint8_t *data) {
    return _mm_loadu_si128((const lane *)data);
}

RS_INLINE lane lane_splat(uint8_t byte) {
    return _mm_set1_epi8((char)byte);
}

RS_INLINE lane lane_and(lane a, lane b) {
    return _mm_and_si128(a, b);
}

RS_INLINE lane lane_or(lane a, lane b) {
    return _mm_or_si128(a, b);
}

RS_INLINE lane lane_minus(lane a, lane b) {
    return _mm_sub_epi8(a, b);
}

RS_INLINE lane lane_equal(lane a, lane b) {
    return _mm_cmpeq_epi8(a, b);
}

RS_INLINE lane lane_at_most(lane a, lane b) {
    return _mm_cmpeq_epi8(_mm_min_epu8(a, b), a);
}

RS_INLINE uint64_t top_bits(const lane *lanes) {
    uint64_t mask = 0;
    for (int i = 0; i < 4; i++)
        mask |= (uint64_t)_mm_movemask_epi8(lanes[i]) << 16 * i;
    return mask;
}

#include "simd/kernel_body.h"
