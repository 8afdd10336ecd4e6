/* One field's text as a value, in every spelling that a type takes. convert.c has shortcuts for the
 * usual ones. */
#ifndef RS_VALUES_H
#define RS_VALUES_H

#include "table/types.h"

#define RS_MICROSECONDS ((int64_t)1000000)
#define RS_SECONDS_IN_A_DAY 86400
/* Of a double. More may not come back as they were written. */
#define RS_MOST_INFERRED_DIGITS 17

/* As Arrow lays it out: its first rs_kind_width bytes. */
typedef union rs_typed {
    bool boolean;
    int64_t integer; /* also days, or microseconds, since 1970 */
    float single;
    double real;
    __int128 decimal;
} rs_typed;

static inline rs_bytes rs_without_spaces(rs_bytes text) {
    for (; text.size && text.data[0] == ' '; text.size--)
        text.data++;
    while (text.size && text.data[text.size - 1] == ' ')
        text.size--;
    return text;
}

/* Strips the spaces that may surround a value that is not text, and says whether a null is left. */
bool rs_strip_to_value(rs_bytes *text);

/* For a type that is not text, and stripped text. */
bool rs_parse_value(const rs_type *type, rs_bytes text, rs_typed *value);

/* Takes a valid day of the years 1 to 9999, and gives the days since 1970. */
static inline int32_t rs_days_of(uint32_t year, uint32_t month, uint32_t day) {
    /* Counting from March puts the leap day last. */
    uint32_t early = month < 3;
    year -= early;
    uint32_t of_year = (153 * (month + 12 * early - 3) + 2) / 5 + day - 1;
    return (int32_t)(year * 365 + year / 4 - year / 100 + year / 400 + of_year - 719468);
}

static inline bool rs_is_day(uint32_t year, uint32_t month, uint32_t day) {
    static const uint8_t lengths[16] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year - 1 >= 9999 || month > 12)
        return false;
    return day - 1 < lengths[month] ||
           (month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* A zone can move a time out of the years that every consumer has. */
static inline bool rs_is_in_years(int64_t seconds) {
    return seconds >= (int64_t)rs_days_of(1, 1, 1) * RS_SECONDS_IN_A_DAY &&
           seconds < ((int64_t)rs_days_of(9999, 12, 31) + 1) * RS_SECONDS_IN_A_DAY;
}

/* The offset at a local time, both in microseconds. */
static inline int64_t rs_zone_offset(const recsep_time_zone *zone, int64_t local) {
    size_t passed = 0;
    for (size_t left = zone->change_count; left; left /= 2)
        passed += zone->changes[passed + left / 2] * RS_MICROSECONDS <= local ? left - left / 2 : 0;
    return zone->offsets[passed] * RS_MICROSECONDS;
}

/* For rs_parse_value. */
bool rs_parse_moment(const rs_type *type, rs_bytes text, int64_t *value);

static inline bool rs_is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

#endif
