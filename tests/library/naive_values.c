/* The types of a table, as the manual gives them, on the C library's parsers. */
#include "tables.h"

#include <math.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"
#define LONGEST_VALUE 400

enum { STRING, BOOLEAN, BIGINT, DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ };

const naive_type declared_types[14] = {{"string", "u", false, '.', 'y'},
                                       {"boolean", "b", false, '.', 'y'},
                                       {"bigint", "l", false, '.', 'y'},
                                       {"double", "g", false, '.', 'y'},
                                       {"date", "tdD", false, '.', 'y'},
                                       {"timestamp", "tsu:", false, '.', 'y'},
                                       {"timestamptz", "tsu:UTC", false, '.', 'y'},
                                       {"int", "i", false, '.', 'y'},
                                       {"smallint", "s", false, '.', 'y'},
                                       {"tinyint", "c", false, '.', 'y'},
                                       {"float", "f", false, '.', 'y'},
                                       {"decimal(9,2)", "d:9,2", false, '.', 'y'},
                                       {"decimal(38,10)", "d:38,10", false, '.', 'y'},
                                       {"binary", "z", false, '.', 'y'}};

static bool is_among(const char *text, const char *const *words,
                     int (*compare)(const char *, const char *)) {
    while (*words && compare(text, *words) != 0)
        words++;
    return *words;
}
#define AMONG(compare, text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL}, compare)

/* Copies it without spaces at its ends, and returns whether that is a value. */
static bool strip(const char *text, char out[LONGEST_VALUE]) {
    text = text ? text + strspn(text, " ") : "";
    size_t size = strlen(text);
    while (size && text[size - 1] == ' ')
        size--;
    if (size >= LONGEST_VALUE)
        size = strlen(text = "too long");
    *(char *)mempcpy(out, text, size) = 0;
    return !AMONG(strcmp, out, "", "NA", "N/A", "NULL", "null", "\\N");
}

typedef struct numeral {
    const char *whole, *fraction, *rest; /* with no zeros before the one or after the other */
    size_t whole_size, fraction_size;
    bool has_mark;
} numeral;

static bool take_apart(naive_type type, const char *text, numeral *it) {
    const char *digits = text + (*text == '-' || *text == '+');
    size_t whole = strspn(digits, DIGITS);
    size_t zeros = strspn(digits, "0");
    bool has_mark = digits[whole] == type.mark;
    const char *fraction = digits + whole + has_mark;
    size_t places = strspn(fraction, DIGITS);
    *it = (numeral){digits + zeros, fraction, fraction + places, whole - zeros, places, has_mark};
    while (it->fraction_size && fraction[it->fraction_size - 1] == '0')
        it->fraction_size--;
    return whole + places && !(type.inferred && (*text == '+' || (zeros && whole > 1)));
}

static bool read_scaled(naive_type type, const char *text, size_t precision, size_t scale,
                        __int128 *value) {
    numeral it;
    if (!take_apart(type, text, &it) || (!scale && (*it.rest || it.has_mark)))
        return false;
    long long exponent = 0;
    if (*it.rest) {
        char *end;
        exponent = strtoll(it.rest + 1, &end, 10);
        if (!strchr("eE", *it.rest) || !strspn(it.rest + 1, "+-" DIGITS) || *end ||
            exponent != (int32_t)exponent)
            return false;
    }
    *value = 0;
    for (size_t i = 0; i < it.whole_size + it.fraction_size; i++) {
        __int128 worth = (i < it.whole_size ? it.whole[i] : it.fraction[i - it.whole_size]) - '0';
        long long place = exponent + (long long)(it.whole_size + scale) - 1 - (long long)i;
        if (worth && (place < 0 || place >= (long long)precision))
            return false;
        while (worth && place--)
            worth *= 10;
        *value += worth;
    }
    *value *= *text == '-' ? -1 : 1;
    return true;
}

static bool read_real(naive_type type, char *text, double *value) {
    numeral it;
    *value = strtod(text, NULL);
    if (AMONG(strcasecmp, text, "nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"))
        return true;
    if (!take_apart(type, text, &it) || (*it.rest && *it.rest != 'e' && *it.rest != 'E'))
        return false;
    if (it.has_mark)
        text[it.fraction - text - 1] = '.';
    char *end;
    *value = *type.format == 'f' ? strtof(text, &end) : strtod(text, &end);
    size_t digits = it.whole_size + it.fraction_size;
    if (*end || !isfinite(*value) || (*value == 0 && digits))
        return false;
    if (!it.whole_size && digits)
        digits -= strspn(it.fraction, "0");
    uint64_t whole = it.whole_size ? strtoull(it.whole, NULL, 10) : 0;
    return !type.inferred || *it.rest ||
           (digits <= 17 && whole <= (1ULL << 53) - (it.fraction_size > 0));
}

/* Takes so many digits. Gives -1, and spoils the rest, if they are not there. */
static int take(const char **at, size_t least, size_t most) {
    size_t size = MIN(strspn(*at, DIGITS), most);
    int number = 0;
    for (size_t i = 0; i < size; i++)
        number = number * 10 + *(*at)++ - '0';
    *at = size < least ? "?" : *at;
    return size < least ? -1 : number;
}

static bool skip(const char **at, const char *choices) {
    bool found = **at && strchr(choices, **at);
    *at += found;
    return found;
}

static bool read_date(const char **at, char order, struct tm *time) {
    size_t least = order == 'y' ? 2 : 1;
    int first = order == 'y' ? take(at, 4, 4) : take(at, 1, 2);
    const char mark[2] = {**at};
    bool marked = skip(at, order == 'd' ? "-/." : "-/");
    int second = take(at, least, 2);
    marked &= skip(at, mark);
    int third = order == 'y' ? take(at, 2, 2) : take(at, 4, 4);
    time->tm_year = (order == 'y' ? first : third) - 1900;
    time->tm_mon = (order == 'm' ? first : second) - 1;
    time->tm_mday = order == 'y' ? third : order == 'd' ? first : second;
    return marked && time->tm_year > -1900;
}

static bool read_moment(naive_type type, const char *at, __int128 *value) {
    struct tm time = {0};
    if (!read_date(&at, type.order, &time))
        return false;
    bool is_date = type.format[1] == 'd';
    bool has_zone = false;
    int nanoseconds = 0;
    int zone = 0;
    if (!is_date && skip(&at, "T ")) {
        time.tm_hour = take(&at, 1, 2);
        time.tm_min = skip(&at, ":") ? take(&at, 2, 2) : -1;
        bool has_seconds = skip(&at, ":");
        time.tm_sec = has_seconds ? take(&at, 2, 2) : 0;
        if (has_seconds && skip(&at, ".")) {
            size_t places = strspn(at, DIGITS);
            for (nanoseconds = take(&at, 1, 9); places < 9; places++)
                nanoseconds *= 10;
        }
        if ((has_zone = *at) && !skip(&at, "Z")) {
            skip(&at, " ");
            int sign = *at == '-' ? -1 : 1;
            int hours = skip(&at, "+-") ? take(&at, 2, 2) : 99;
            int minutes = skip(&at, ":") || *at ? take(&at, 2, 2) : 0;
            if (hours > 23 || minutes > 59)
                return false;
            zone = sign * (hours * 60 + minutes) * 60;
        }
    }
    struct tm given = time;
    int64_t seconds = timegm(&time) - zone;
    *value = is_date ? seconds / 86400 : seconds * 1000000 + nanoseconds / 1000;
    return !*at && given.tm_mday == time.tm_mday && given.tm_mon == time.tm_mon &&
           given.tm_hour == time.tm_hour && given.tm_min == time.tm_min &&
           given.tm_sec == time.tm_sec && has_zone == !!strstr(type.format, "UTC") &&
           !(type.inferred && nanoseconds % 1000) && seconds >= -62135596800 &&
           seconds < 253402300800;
}

static bool read_whole_number(naive_type type, const char *text, __int128 *value) {
    char kind = *type.format;
    if (kind == 't')
        return read_moment(type, text, value);
    if (kind == 'b') {
        *value = AMONG(strcasecmp, text, "true", "t", "y", "yes", "1");
        return type.inferred ? AMONG(strcasecmp, text, "true", "false")
                             : *value || AMONG(strcasecmp, text, "false", "f", "n", "no", "0");
    }
    if (kind == 'd')
        return read_scaled(type, text, strtoul(type.format + 2, NULL, 10),
                           strtoul(strchr(type.format, ',') + 1, NULL, 10), value);
    __int128 limit = (__int128)1 << (kind == 'c' ? 7 : kind == 's' ? 15 : kind == 'i' ? 31 : 63);
    return read_scaled(type, text, 20, 0, value) && *value >= -limit && *value < limit;
}

bool add_naive_value(bytes *to, naive_type type, const char *text) {
    char value[LONGEST_VALUE];
    bool is_text = strchr("uz", *type.format);
    __int128 whole;
    double real;
    if (is_text ? !text : !strip(text, value)) {
        append_text(to, "null");
    } else if (is_text) {
        append_text(to, "=");
        append_text(to, text);
    } else if (strchr("fg", *type.format)) {
        if (!read_real(type, value, &real))
            return false;
        snprintf(value, sizeof value, "%a", real);
        append_text(to, value);
    } else {
        if (!read_whole_number(type, value, &whole))
            return false;
        snprintf(value, sizeof value, "%" PRId64 "/%" PRId64, (int64_t)(whole >> 64),
                 (int64_t)whole);
        append_text(to, value);
    }
    return true;
}

static bool all_fit(naive_type type, const char *const *texts, size_t count) {
    bytes unused = {0};
    while (count && add_naive_value(&unused, type, texts[count - 1]))
        count--;
    clear(&unused);
    return !count;
}

static bool could_be_thousands(const char *text) {
    const char *comma = strchr(text += *text == '-', ',');
    return !comma || (comma > text && comma - text <= 3 && *text != '0' && strlen(comma) == 4 &&
                      strspn(comma + 1, DIGITS) == 3);
}

naive_type infer_naively(const char *const *texts, size_t count, char mark) {
    bool any_value = false;
    bool any_digit = false;
    bool thousands = true;
    for (size_t i = 0; i < count; i++) {
        char value[LONGEST_VALUE];
        any_value |= strip(texts[i], value);
        any_digit |= !!strpbrk(value, DIGITS);
        thousands &= could_be_thousands(value);
    }
    for (size_t kind = BOOLEAN; any_value && kind <= (any_digit ? TIMESTAMPTZ : BOOLEAN); kind++) {
        naive_type type = declared_types[kind];
        naive_type found = type;
        size_t fitting = 0;
        type.inferred = true;
        type.mark = mark == ',' ? ',' : '.';
        for (const char *order = kind < DATE ? "y" : "ydm"; *order; order++) {
            type.order = *order;
            if (all_fit(type, texts, count) && !fitting++)
                found = type;
        }
        if (fitting)
            return fitting == 1 ? found : declared_types[STRING];
        type.mark = ',';
        if (kind == DOUBLE && !mark && !thousands && all_fit(type, texts, count))
            return type;
    }
    return declared_types[STRING];
}
