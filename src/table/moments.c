/* Dates and times. */
#include "table/values.h"

#include <locale.h>
#include <pthread.h>
#include <time.h>

#define LONGEST_FORMATTED 256
#define FRACTION_DIGITS 6
#define MOST_FRACTION_DIGITS 9

typedef struct moment {
    uint32_t year, month, day, hour, minute, second, microsecond;
    bool has_time, has_zone, has_finer_digits;
    int64_t zone; /* seconds east of UTC */
} moment;

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static bool take(cursor *text, int byte) {
    bool found = text->at < text->end && *text->at == byte;
    text->at += found;
    return found;
}

static bool take_number(cursor *text, size_t least, size_t most, uint32_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < most && text->at < text->end && rs_is_digit(*text->at); digits++)
        *number = *number * 10 + (uint32_t)(*text->at++ - '0');
    return digits >= least;
}

static bool take_fraction(cursor *text, moment *time) {
    const uint8_t *start = text->at;
    uint32_t finer = 0;
    RS_TRY(take_number(text, 1, FRACTION_DIGITS, &time->microsecond));
    for (ptrdiff_t digits = text->at - start; digits < FRACTION_DIGITS; digits++)
        time->microsecond *= 10;
    take_number(text, 0, MOST_FRACTION_DIGITS - FRACTION_DIGITS, &finer);
    time->has_finer_digits = finer != 0;
    return true;
}

static bool take_date(cursor *text, rs_date_order order, moment *time) {
    bool year_first = order == RS_YEAR_FIRST;
    uint32_t *first = year_first ? &time->year : order == RS_DAY_FIRST ? &time->day : &time->month;
    RS_TRY(take_number(text, year_first ? 4 : 1, year_first ? 4 : 2, first) &&
           text->at < text->end);
    int mark = *text->at++;
    RS_TRY(mark == '-' || mark == '/' || (mark == '.' && order == RS_DAY_FIRST));
    return take_number(text, year_first ? 2 : 1, 2,
                       order == RS_MONTH_FIRST ? &time->day : &time->month) &&
           take(text, mark) &&
           (year_first ? take_number(text, 2, 2, &time->day)
                       : take_number(text, 4, 4, &time->year));
}

static bool take_zone(cursor *text, moment *time) {
    time->has_zone = true;
    if (take(text, 'Z'))
        return true;
    take(text, ' ');
    bool west = take(text, '-');
    uint32_t hours = 0;
    uint32_t minutes = 0;
    RS_TRY((west || take(text, '+')) && take_number(text, 2, 2, &hours) && hours < 24);
    if (text->at < text->end) {
        take(text, ':');
        RS_TRY(take_number(text, 2, 2, &minutes) && minutes < 60);
    }
    time->zone = (int64_t)(hours * 60 + minutes) * (west ? -60 : 60);
    return true;
}

static bool read_usual(rs_bytes bytes, rs_date_order order, moment *time) {
    cursor text = {bytes.data, bytes.data + bytes.size};
    RS_TRY(take_date(&text, order, time));
    if (text.at == text.end)
        return true;
    time->has_time = true;
    RS_TRY((take(&text, ' ') || take(&text, 'T')) && take_number(&text, 1, 2, &time->hour) &&
           take(&text, ':') && take_number(&text, 2, 2, &time->minute));
    if (take(&text, ':'))
        RS_TRY(take_number(&text, 2, 2, &time->second) &&
               (!take(&text, '.') || take_fraction(&text, time)));
    return text.at == text.end || (take_zone(&text, time) && text.at == text.end);
}

static locale_t c_locale;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* strptime has no %f, so that and its digits are cut out. The rest must go to it in one call, or
 * %p would not act on an earlier %I. */
static bool cut_fraction(char *text, char *format, moment *time) {
    char *place = format;
    while (*place && strncmp(place, "%f", 2) != 0)
        place += *place == '%' && place[1] ? 2 : 1;
    if (!*place)
        return true;
    *place = 0;
    char *digits = strptime(text, format, &(struct tm){0});
    RS_TRY(digits);
    cursor rest = {(const uint8_t *)digits, (const uint8_t *)strchr(digits, 0)};
    RS_TRY(take_fraction(&rest, time));
    memmove(digits, rest.at, (size_t)(rest.end - rest.at) + 1);
    memmove(place, place + 2, strlen(place + 2) + 1);
    return true;
}

/* %Y would take the 24 of 31/12/24 for a year in antiquity. */
static bool has_whole_year(const char *text, uint32_t year) {
    const char digits[] = {'0', (char)('0' + year / 100), (char)('0' + year / 10 % 10),
                           (char)('0' + year % 10), 0};
    return year >= 1000 || strstr(text, digits);
}

/* A day past the year's end stays invalid. */
static void set_day_of_year(moment *time, uint32_t number) {
    for (time->day = number; time->month < 12 && !rs_is_day(time->year, time->month, time->day);
         time->month++)
        time->day -= (uint32_t)(rs_days_of(time->year, time->month + 1, 1) -
                                rs_days_of(time->year, time->month, 1));
}

static bool read_formatted(rs_bytes bytes, const char *given_format, moment *time) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char text[LONGEST_FORMATTED + 1];
    char format[RS_LONGEST_FORMAT + 1];
    RS_TRY(bytes.size <= LONGEST_FORMATTED && !rs_holds(bytes, 0));
    *(char *)mempcpy(text, bytes.data, bytes.size) = 0;
    memcpy(format, given_format, strlen(given_format) + 1);

    pthread_once(&once, make_c_locale);
    locale_t before = uselocale(c_locale);
    struct tm parts = {.tm_mday = 1};
    const char *rest = cut_fraction(text, format, time) ? strptime(text, format, &parts) : NULL;
    uselocale(before);
    time->year = (uint32_t)(parts.tm_year + 1900);
    time->month = (uint32_t)parts.tm_mon + 1;
    time->day = (uint32_t)parts.tm_mday;
    /* strptime does not always turn %j into a month and a day: glibc's, not beside a weekday. */
    if (time->month == 1 && time->day == 1 && parts.tm_yday > 0)
        set_day_of_year(time, (uint32_t)parts.tm_yday + 1);
    time->hour = (uint32_t)parts.tm_hour;
    time->minute = (uint32_t)parts.tm_min;
    time->second = (uint32_t)parts.tm_sec;
    time->zone = parts.tm_gmtoff;
    return rest && !*rest && has_whole_year(text, time->year);
}

bool rs_parse_moment(const rs_type *type, rs_bytes text, int64_t *value) {
    moment time = {0};
    if (type->format) {
        RS_TRY(read_formatted(text, type->format, &time));
    } else {
        RS_TRY(read_usual(text, type->order, &time));
        RS_TRY(
            (time.has_zone == (type->kind == RS_TIMESTAMPTZ) || (type->zone && !type->inferred)) &&
            !(time.has_time && type->kind == RS_DATE) &&
            !(time.has_finer_digits && type->inferred));
    }
    RS_TRY(rs_is_day(time.year, time.month, time.day) && time.hour < 24 && time.minute < 60 &&
           time.second < 60);
    int64_t days = rs_days_of(time.year, time.month, time.day);
    int64_t seconds = days * RS_SECONDS_IN_A_DAY +
                      ((time.hour * 60 + time.minute) * 60 + time.second) - time.zone;
    *value = type->kind == RS_DATE ? days : seconds * RS_MICROSECONDS + time.microsecond;
    if (type->zone && !time.has_zone)
        *value -= rs_zone_offset(type->zone, *value);
    return rs_is_in_years(seconds);
}
