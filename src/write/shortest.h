/* Dragonbox, for C. */
#ifndef RS_SHORTEST_H
#define RS_SHORTEST_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `digits` times ten to the `exponent`. */
typedef struct rs_shortest {
    uint64_t digits;
    int exponent;
} rs_shortest;

/* The fewest digits that read back as the value's magnitude, which is finite and not zero. */
rs_shortest rs_shortest_double(double value);
rs_shortest rs_shortest_float(float value);

#ifdef __cplusplus
}
#endif
#endif
