#ifndef RS_CLOCK_H
#define RS_CLOCK_H

#include <stdint.h>
#include <time.h>

/* As a number of milliseconds to wait. */
#define RS_FOREVER UINT64_MAX

static inline int64_t rs_in_milliseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000);
}

static inline int64_t rs_milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return rs_in_milliseconds(now);
}

#endif
