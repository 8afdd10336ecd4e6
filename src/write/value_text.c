#include "write/value_text.h"

#include "write/shortest.h"

#include <math.h>

#define TEN_TO_THE_8 100000000U
/* Without an exponent, a number past 2^53 is not inferred to be a double. */
#define MOST_DIGITS_BEFORE_MARK 15
#define MOST_ZEROS_AFTER_MARK 4
#define FIRST_DAY (-719162)
#define LAST_DAY 2932896
#define SECONDS_PER_DAY 86400
#define DAYS_PER_400_YEARS 146097

char *rs_put_long_unsigned(char *out, uint64_t number) {
    uint64_t high = number / TEN_TO_THE_8;
    uint32_t first = (uint32_t)(high < TEN_TO_THE_8 ? high : high / TEN_TO_THE_8);
    uint64_t digits = rs_eight_digits(first);
    out = rs_put_last_digits(out, digits, 8 - (unsigned)__builtin_ctzll(digits) / 8);
    if (high >= TEN_TO_THE_8)
        out = rs_put_last_digits(out, rs_eight_digits((uint32_t)(high % TEN_TO_THE_8)), 8);
    return rs_put_last_digits(out, rs_eight_digits((uint32_t)(number % TEN_TO_THE_8)), 8);
}

/* At most 16 digits follow the place. */
static inline void insert_mark(char *place, char mark) {
    char moved[16];
    memcpy(moved, place, sizeof moved);
    memcpy(place + 1, moved, sizeof moved);
    *place = mark;
}

char *rs_put_real(char *out, double value, bool is_float, char mark) {
    *out = '-';
    out += signbit(value) != 0;
    rs_shortest number = value == 0 ? (rs_shortest){0, 0}
                         : is_float ? rs_shortest_float((float)value)
                                    : rs_shortest_double(value);
    /* Most numbers are short, and their two halves can be written with no bytes moved. */
    if (number.digits < TEN_TO_THE_8 && number.exponent < 0 &&
        number.exponent >= -MOST_ZEROS_AFTER_MARK - 1) {
        uint64_t digits = rs_eight_digits((uint32_t)number.digits);
        unsigned fraction = (unsigned)-number.exponent;
        unsigned all = 8 - (unsigned)__builtin_ctzll(digits | 1ULL << 8 * (7 - fraction)) / 8;
        out = rs_put_last_digits(out, digits, all) - fraction;
        *out = mark;
        return rs_put_last_digits(out + 1, digits, fraction);
    }
    char *end = rs_put_unsigned(out, number.digits);
    int count = (int)(end - out);
    int before_mark = count + number.exponent;
    if (before_mark > MOST_DIGITS_BEFORE_MARK || before_mark < -MOST_ZEROS_AFTER_MARK) {
        insert_mark(out + 1, mark);
        end += count > 1;
        *end = 'e';
        return rs_put_signed(end + 1, before_mark - 1);
    }
    if (number.exponent >= 0) {
        memset(end, '0', MOST_DIGITS_BEFORE_MARK + 1);
        out[before_mark] = mark;
        return out + before_mark + 2;
    }
    if (before_mark > 0) {
        insert_mark(out + before_mark, mark);
        return end + 1;
    }
    memset(out, '0', 2 + MOST_ZEROS_AFTER_MARK);
    out[1] = mark;
    return rs_put_unsigned(out + 2 - before_mark, number.digits);
}

char *rs_put_decimal(char *out, rs_int128 value, unsigned scale, char mark) {
    *out = '-';
    out += value < 0;
    rs_uint128 rest = value < 0 ? -(rs_uint128)value : (rs_uint128)value;
    char digits[40];
    char *end = digits + sizeof digits;
    char *first = end;
    memset(digits, '0', sizeof digits);
    for (; rest > UINT64_MAX; rest /= 10)
        *--first = (char)('0' + rest % 10);
    for (uint64_t low = (uint64_t)rest; low; low /= 10)
        *--first = (char)('0' + low % 10);
    char *fraction = end - scale;
    first = RS_MIN(first, fraction - 1);
    out = mempcpy(out, first, (size_t)(fraction - first));
    *out = mark;
    return scale ? mempcpy(out + 1, fraction, scale) : out;
}

static inline char *put_pair(char *out, size_t number) {
#define TEN(tens)                                                                                  \
    #tens "0" #tens "1" #tens "2" #tens "3" #tens "4" #tens "5" #tens "6" #tens "7" #tens          \
          "8" #tens "9"
    static const char pairs[] =
        TEN(0) TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9);
#undef TEN
    return mempcpy(out, pairs + 2 * number, 2);
}

static inline char *put_two_digits(char *out, char before, unsigned number) {
    *out = before;
    return put_pair(out + 1, number);
}

char *rs_put_date(char *out, int64_t days) {
    if (days < FIRST_DAY || days > LAST_DAY)
        return NULL;
    /* Years start in March here, so that a leap day is a year's last. Quarters of days make the
     * centuries and the years even in length. */
    unsigned quarters = 4 * (unsigned)(days - FIRST_DAY + 306) + 3;
    unsigned in_century = quarters % DAYS_PER_400_YEARS | 3;
    unsigned year = quarters / DAYS_PER_400_YEARS * 100 + in_century / 1461;
    unsigned day = in_century % 1461 / 4;
    unsigned month = (5 * day + 2) / 153;
    day -= (153 * month + 2) / 5;
    unsigned in_next_year = month >= 10;
    year += in_next_year;
    out = put_pair(put_pair(out, year / 100), year % 100);
    out = put_two_digits(out, '-', month + 3 - 12 * in_next_year);
    return put_two_digits(out, '-', day + 1);
}

char *rs_put_timestamp(char *out, int64_t ticks, int64_t ticks_per_second) {
    /* A constant divisor is much the faster, and this is the usual one. */
    bool usual = ticks_per_second == 1000000;
    int64_t seconds =
        usual ? rs_divide_down(ticks, 1000000) : rs_divide_down(ticks, ticks_per_second);
    int64_t days = rs_divide_down(seconds, SECONDS_PER_DAY);
    if (!(out = rs_put_date(out, days)))
        return NULL;
    unsigned time = (unsigned)(seconds - days * SECONDS_PER_DAY);
    out = put_two_digits(out, 'T', time / 3600);
    out = put_two_digits(out, ':', time / 60 % 60);
    out = put_two_digits(out, ':', time % 60);
    uint32_t fraction =
        (uint32_t)((uint64_t)ticks - (uint64_t)seconds * (uint64_t)ticks_per_second);
    if (!fraction)
        return out;
    uint32_t nanoseconds = fraction * (usual ? 1000 : 1000000000 / (uint32_t)ticks_per_second);
    *out = '.';
    out = rs_put_last_digits(out + 1, rs_eight_digits(nanoseconds / 1000), 6);
    return nanoseconds % 1000 ? rs_put_last_digits(out, rs_eight_digits(nanoseconds % 1000), 3)
                              : out;
}
