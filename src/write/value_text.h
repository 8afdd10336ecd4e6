/* The text of values that are not text, in forms that the reader infers. */
#ifndef RS_VALUE_TEXT_H
#define RS_VALUE_TEXT_H

#include "base/common.h"

/* Each of these may write so many bytes, and returns the end of those that count. */
#define RS_VALUE_ROOM 64

__extension__ typedef __int128 rs_int128;
__extension__ typedef unsigned __int128 rs_uint128;

/* The digits of a number below 10^8, with leading zeros, as bytes from 0 to 9 in memory's order. */
static inline uint64_t rs_eight_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - tens * 10) << 8;
}

/* Writes the last `count` of those, from 1 to 8. */
static inline char *rs_put_last_digits(char *out, uint64_t digits, unsigned count) {
    digits = (digits | 0x3030303030303030U) >> 8 * (8 - count);
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

char *rs_put_long_unsigned(char *out, uint64_t number);

static inline char *rs_put_unsigned(char *out, uint64_t number) {
    if (number >= 100000000)
        return rs_put_long_unsigned(out, number);
    uint64_t digits = rs_eight_digits((uint32_t)number);
    return rs_put_last_digits(out, digits, 8 - (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8);
}

static inline char *rs_put_signed(char *out, int64_t number) {
    *out = '-';
    return rs_put_unsigned(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* For a finite value, in the fewest digits. It has a mark or an exponent, even if it is whole. */
char *rs_put_real(char *out, double value, bool is_float, char mark);

/* `scale` is from 0 to 38. */
char *rs_put_decimal(char *out, rs_int128 value, unsigned scale, char mark);

/* These count from 1970, and give NULL outside the years 1 to 9999. */
char *rs_put_date(char *out, int64_t days);
char *rs_put_timestamp(char *out, int64_t ticks, int64_t ticks_per_second);

static inline int64_t rs_divide_down(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

#endif
