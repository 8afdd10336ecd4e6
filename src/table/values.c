#include "table/values.h"

#include "table/floats.h"

#include <math.h>

/* Up to here a double holds every integer. */
#define EXACT_LIMIT "9007199254740992"

static bool is_word(rs_bytes text, const char *word, bool any_case) {
    size_t at = 0;
    while (at < text.size && word[at] &&
           (any_case ? rs_lower(text.data[at]) : text.data[at]) == word[at])
        at++;
    return at == text.size && !word[at];
}

bool rs_strip_to_value(rs_bytes *text) {
    static const char *const nulls[] = {"NA", "N/A", "NULL", "null", "\\N"};
    *text = rs_without_spaces(*text);
    bool is_null = !text->size;
    for (size_t i = 0; !is_null && text->size <= 4 && i < RS_LENGTH(nulls); i++)
        is_null = is_word(*text, nulls[i], false);
    return is_null;
}

static bool parse_boolean(const rs_type *type, rs_bytes text, bool *value) {
    static const char *const words[] = {"false", "true", "f", "t", "n", "y", "no", "yes", "0", "1"};
    for (size_t i = 0; i < (type->inferred ? 2 : RS_LENGTH(words)); i++) {
        *value = i % 2;
        if (is_word(text, words[i], true))
            return true;
    }
    return false;
}

/* A number's text, taken apart. */
typedef struct numeral {
    bool negative;
    rs_bytes whole, fraction; /* digits */
    bool has_mark;
    rs_bytes rest;
} numeral;

static rs_bytes take_digits(rs_bytes *text) {
    rs_bytes digits = {text->data, 0};
    while (digits.size < text->size && rs_is_digit(text->data[digits.size]))
        digits.size++;
    *text = (rs_bytes){text->data + digits.size, text->size - digits.size};
    return digits;
}

static bool take_byte(rs_bytes *text, char byte) {
    bool found = text->size && text->data[0] == (uint8_t)byte;
    *text = (rs_bytes){text->data + found, text->size - found};
    return found;
}

/* A plus or a leading zero marks a code, such as a telephone number, and not an amount. */
static bool take_apart(const rs_type *type, rs_bytes text, numeral *number) {
    number->negative = take_byte(&text, '-');
    bool plus = !number->negative && take_byte(&text, '+');
    number->whole = take_digits(&text);
    number->has_mark = take_byte(&text, type->mark);
    number->fraction = number->has_mark ? take_digits(&text) : (rs_bytes){text.data, 0};
    number->rest = text;
    bool is_code = plus || (number->whole.size > 1 && number->whole.data[0] == '0');
    return (number->whole.size || number->fraction.size) && !(type->inferred && is_code);
}

static rs_bytes without_leading_zeros(rs_bytes digits) {
    while (take_byte(&digits, '0')) {
    }
    return digits;
}

static rs_bytes without_trailing_zeros(rs_bytes digits) {
    while (digits.size && digits.data[digits.size - 1] == '0')
        digits.size--;
    return digits;
}

static __int128 add_digits(__int128 value, rs_bytes digits) {
    for (size_t i = 0; i < digits.size; i++)
        value = value * 10 + (digits.data[i] - '0');
    return value;
}

static bool parse_integer(const rs_type *type, rs_bytes text, int64_t *value) {
    numeral number;
    RS_TRY(take_apart(type, text, &number) && !number.has_mark && !number.rest.size);
    rs_bytes digits = without_leading_zeros(number.whole);
    RS_TRY(digits.size <= RS_MOST_DECIMAL_DIGITS);
    __int128 magnitude = add_digits(0, digits);
    __int128 limit = (__int128)1 << (8 * rs_kind_width(type->kind) - 1);
    RS_TRY(magnitude < limit + number.negative);
    *value = (int64_t)(number.negative ? -magnitude : magnitude);
    return true;
}

static bool parse_exponent(rs_bytes text, int64_t *exponent) {
    return (take_byte(&text, 'e') || take_byte(&text, 'E')) &&
           parse_integer(&(rs_type){RS_INT, .mark = '.'}, text, exponent);
}

/* Java and Python write a small decimal with an exponent, and a zero as 0E-10. */
static bool parse_decimal(const rs_type *type, rs_bytes text, __int128 *value) {
    numeral number;
    int64_t exponent = 0;
    RS_TRY(take_apart(type, text, &number) &&
           (!number.rest.size || parse_exponent(number.rest, &exponent)));
    /* With no zeros at their ends, the digits count in units of ten to the `exponent`. */
    rs_bytes fraction = without_trailing_zeros(number.fraction);
    rs_bytes whole = fraction.size ? number.whole : without_trailing_zeros(number.whole);
    exponent += (int64_t)(number.whole.size - whole.size) - (int64_t)fraction.size;
    whole = without_leading_zeros(whole);
    fraction = whole.size ? fraction : without_leading_zeros(fraction);
    int64_t digits = (int64_t)(whole.size + fraction.size);
    int64_t zeros = digits ? exponent + type->scale : 0;
    RS_TRY(zeros >= 0 && digits + zeros <= type->precision);
    *value = add_digits(add_digits(0, whole), fraction);
    while (zeros--)
        *value *= 10;
    *value = number.negative ? -*value : *value;
    return true;
}

static bool parse_special(rs_bytes text, double *value) {
    *value = NAN;
    if (is_word(text, "nan", true))
        return true;
    bool negative = take_byte(&text, '-');
    if (!negative)
        take_byte(&text, '+');
    *value = negative ? -INFINITY : INFINITY;
    return is_word(text, "inf", true) || is_word(text, "infinity", true);
}

/* Without an exponent, text that a double would not give back is more likely an identifier. */
static bool would_come_back(rs_bytes whole, rs_bytes fraction) {
    size_t limit = sizeof EXACT_LIMIT - 1;
    size_t digits = whole.size ? whole.size + fraction.size : without_leading_zeros(fraction).size;
    int order = whole.size == limit  ? memcmp(whole.data, EXACT_LIMIT, limit)
                : whole.size > limit ? 1
                                     : -1;
    return digits <= RS_MOST_INFERRED_DIGITS && (order < 0 || (order == 0 && !fraction.size));
}

static bool parse_real(const rs_type *type, rs_bytes text, rs_typed *value) {
    numeral number;
    double real = 0;
    if (!take_apart(type, text, &number)) {
        RS_TRY(parse_special(text, &real));
        *value =
            type->kind == RS_FLOAT ? (rs_typed){.single = (float)real} : (rs_typed){.real = real};
        return true;
    }
    rs_bytes whole = without_leading_zeros(number.whole);
    rs_bytes fraction = without_trailing_zeros(number.fraction);
    RS_TRY(!type->inferred || number.rest.size || would_come_back(whole, fraction));
    take_byte(&text, '+');
    const char *digits = (const char *)text.data;
    RS_TRY(type->kind == RS_FLOAT ? rs_read_float(digits, text.size, type->mark, &value->single)
                                  : rs_read_double(digits, text.size, type->mark, &value->real));
    real = type->kind == RS_FLOAT ? value->single : value->real;
    return isfinite(real) && (real != 0 || (!whole.size && !fraction.size));
}

bool rs_parse_value(const rs_type *type, rs_bytes text, rs_typed *value) {
    if (type->kind == RS_BOOLEAN)
        return parse_boolean(type, text, &value->boolean);
    if (rs_is_integer(type->kind))
        return parse_integer(type, text, &value->integer);
    if (rs_is_moment(type->kind))
        return rs_parse_moment(type, text, &value->integer);
    return type->kind == RS_DECIMAL ? parse_decimal(type, text, &value->decimal)
                                    : parse_real(type, text, value);
}
