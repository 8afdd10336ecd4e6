#include "base/common.h"

#include <endian.h>

#define KERNEL rs_kernel_portable
#define KERNEL_NAME "portable"
#define LANE_SIZE 8
#define TOPS 0x8080808080808080ULL
typedef uint64_t lane;

RS_INLINE lane unaligned(const uint8_t *data) {
    lane word;
    memcpy(&word, data, sizeof word);
    return word;
}

RS_INLINE lane lane_load(const uint8_t *data) {
    return le64toh(unaligned(data));
}

RS_INLINE lane lane_splat(uint8_t byte) {
    return byte * 0x0101010101010101ULL;
}

RS_INLINE lane lane_and(lane a, lane b) {
    return a & b;
}

RS_INLINE lane lane_or(lane a, lane b) {
    return a | b;
}

RS_INLINE lane lane_minus(lane a, lane b) {
    return ((a | TOPS) - (b & ~TOPS)) ^ (~(a ^ b) & TOPS);
}

RS_INLINE lane lane_equal(lane a, lane b) {
    return ~((((a ^ b) & ~TOPS) + ~TOPS) | (a ^ b));
}

RS_INLINE lane lane_at_most(lane a, lane b) {
    return (b & ~a) | (~(a ^ b) & ((b | TOPS) - (a & ~TOPS)));
}

RS_INLINE uint64_t top_bits(const lane *lanes) {
    uint64_t mask = 0;
    for (int i = 0; i < 8; i++)
        mask |= (lanes[i] & TOPS) * 0x0002040810204081ULL >> 56 << 8 * i;
    return mask;
}

#include "simd/kernel_body.h"
