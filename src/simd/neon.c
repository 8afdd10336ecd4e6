#include "base/common.h"

#include <arm_neon.h>

#define KERNEL rs_kernel_neon
#define KERNEL_NAME "neon"
#define LANE_SIZE 16
typedef uint8x16_t lane;

RS_INLINE lane lane_load(const uint8_t *data) {
    return vld1q_u8(data);
}

RS_INLINE lane lane_splat(uint8_t byte) {
    return vdupq_n_u8(byte);
}

RS_INLINE lane lane_and(lane a, lane b) {
    return vandq_u8(a, b);
}

RS_INLINE lane lane_or(lane a, lane b) {
    return vorrq_u8(a, b);
}

RS_INLINE lane lane_minus(lane a, lane b) {
    return vsubq_u8(a, b);
}

RS_INLINE lane lane_equal(lane a, lane b) {
    return vceqq_u8(a, b);
}

RS_INLINE lane lane_at_most(lane a, lane b) {
    return vcleq_u8(a, b);
}

/* Gives each byte's top bit the weight of its place, so that adding neighbours packs them. */
RS_INLINE lane weighted(lane a) {
    const lane weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vandq_u8(vcltzq_s8(vreinterpretq_s8_u8(a)), weights);
}

RS_INLINE uint64_t top_bits(const lane *lanes) {
    lane sums = vpaddq_u8(vpaddq_u8(weighted(lanes[0]), weighted(lanes[1])),
                          vpaddq_u8(weighted(lanes[2]), weighted(lanes[3])));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#include "simd/kernel_body.h"
