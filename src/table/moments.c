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
    if (take(text, ':') || (text->at < text->end && rs_is_digit(*text->at)))
        RS_TRY(take_number(text, 2, 2, &minutes) && minutes < 60);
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

/* A value that is being read by its format. strptime has no %f, and glibc's and musl's differ over
 * %z, %p and %j. So those four are read here, and it gets the stretches between them. */
typedef struct formatted {
    cursor text; /* a NUL follows it */
    char stretch[4 * RS_LONGEST_FORMAT + 1];
    size_t stretch_size;
    struct tm parts;
    uint32_t day_of_year;
    bool has_twelve_hours, is_afternoon;
} formatted;

/* musl lacks these short forms, and allows no space before a number. */
static const char *long_form(char letter) {
    return letter == 'F'   ? "%Y-%m-%d"
           : letter == 'e' ? " %d"
           : letter == 'k' ? " %H"
           : letter == 'l' ? " %I"
                           : NULL;
}

static void add_to_stretch(formatted *self, const char *text, size_t size) {
    memcpy(self->stretch + self->stretch_size, text, size);
    self->stretch_size += size;
}

static bool take_stretch(formatted *self) {
    self->stretch[self->stretch_size] = 0;
    self->stretch_size = 0;
    self->text.at =
        (const uint8_t *)strptime((const char *)self->text.at, self->stretch, &self->parts);
    return self->text.at;
}

static bool take_own_conversion(formatted *self, char letter, moment *time) {
    cursor *text = &self->text;
    if (letter == 'f')
        return take_fraction(text, time);
    if (letter == 'p') {
        self->is_afternoon = take(text, 'P') || take(text, 'p');
        return (self->is_afternoon || take(text, 'A') || take(text, 'a')) &&
               (take(text, 'M') || take(text, 'm'));
    }
    while (text->at < text->end && rs_is_space(*text->at))
        text->at++;
    return letter == 'z' ? take_zone(text, time)
                         : take_number(text, 1, 3, &self->day_of_year) && self->day_of_year;
}

static bool take_format(formatted *self, const char *format, moment *time) {
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            add_to_stretch(self, at, 1);
            continue;
        }
        at += 1 + strspn(at + 1, RS_FORMAT_FLAGS);
        RS_TRY(*at);
        self->has_twelve_hours |= *at == 'I' || *at == 'l';
        const char *spelt = long_form(*at);
        if (*at == 'f' || *at == 'z' || *at == 'p' || *at == 'j')
            RS_TRY(take_stretch(self) && take_own_conversion(self, *at, time));
        else if (spelt)
            add_to_stretch(self, spelt, strlen(spelt));
        else
            add_to_stretch(self, (const char[]){'%', *at}, 2);
    }
    return take_stretch(self) && self->text.at == self->text.end;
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

static bool read_formatted(rs_bytes bytes, const char *format, moment *time) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint8_t text[LONGEST_FORMATTED + 1];
    RS_TRY(bytes.size <= LONGEST_FORMATTED && !rs_holds(bytes, 0));
    *(char *)mempcpy(text, bytes.data, bytes.size) = 0;
    formatted value = {.text = {text, text + bytes.size}, .parts.tm_mday = 1};

    pthread_once(&once, make_c_locale);
    locale_t before = uselocale(c_locale);
    bool fits = take_format(&value, format, time);
    uselocale(before);
    time->year = (uint32_t)(value.parts.tm_year + 1900);
    time->month = (uint32_t)value.parts.tm_mon + 1;
    time->day = (uint32_t)value.parts.tm_mday;
    if (value.day_of_year && time->month == 1 && time->day == 1)
        set_day_of_year(time, value.day_of_year);
    time->hour = (uint32_t)value.parts.tm_hour;
    if (value.has_twelve_hours)
        time->hour = time->hour % 12 + (value.is_afternoon ? 12 : 0);
    time->minute = (uint32_t)value.parts.tm_min;
    time->second = (uint32_t)value.parts.tm_sec;
    return fits && has_whole_year((const char *)text, time->year);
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
