#include "base/common.h"

#include <arm_neon.h>

#define KERNEL rs_kernel_neon
#define KERNEL_NAME "neon"
#define VECTOR_SIZE 16
typedef uint8x16_t vector;

RS_INLINE vector vector_load(const uint8_t *data) {
    return vld1q_u8(data);
}

RS_INLINE vector vector_splat(uint8_t byte) {
    return vdupq_n_u8(byte);
}

RS_INLINE vector vector_and(vector a, vector b) {
    return vandq_u8(a, b);
}

RS_INLINE vector vector_or(vector a, vector b) {
    return vorrq_u8(a, b);
}

RS_INLINE vector vector_minus(vector a, vector b) {
    return vsubq_u8(a, b);
}

RS_INLINE vector vector_equal(vector a, vector b) {
    return vceqq_u8(a, b);
}

RS_INLINE vector vector_at_most(vector a, vector b) {
    return vcleq_u8(a, b);
}

/* Gives each byte's top bit the weight of its place, so that adding neighbours packs them. */
RS_INLINE vector weighted(vector a) {
    const vector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vandq_u8(vcltzq_s8(vreinterpretq_s8_u8(a)), weights);
}

RS_INLINE uint64_t top_bits(const vector *vectors) {
    vector sums = vpaddq_u8(vpaddq_u8(weighted(vectors[0]), weighted(vectors[1])),
                            vpaddq_u8(weighted(vectors[2]), weighted(vectors[3])));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#define HAS_SHUFFLE
typedef uint8x16_t sixteen_bytes;

RS_INLINE sixteen_bytes shuffle(sixteen_bytes bytes, sixteen_bytes places) {
    return vqtbl1q_u8(bytes, places);
}

#include "simd/kernel_body.h"
