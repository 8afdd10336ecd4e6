#include "table/evidence.h"

#define MOMENTS(what)                                                                              \
    {what, true, '.', .order = RS_YEAR_FIRST}, {what, true, '.', .order = RS_DAY_FIRST}, {         \
        what, true, '.', .order = RS_MONTH_FIRST                                                   \
    }

/* In order of preference. Each has the bit of its place. */
static const rs_type candidates[] = {{RS_BOOLEAN, true, .mark = '.'},
                                     {RS_BIGINT, true, .mark = '.'},
                                     {RS_DOUBLE, true, .mark = '.'},
                                     {RS_DOUBLE, true, .mark = ','},
                                     MOMENTS(RS_DATE),
                                     MOMENTS(RS_TIMESTAMP),
                                     MOMENTS(RS_TIMESTAMPTZ)};

enum {
    NOT_BOOLEAN = 1 << 0,
    NOT_BIGINT = 1 << 1,
    NOT_WITH_DOT = 1 << 2,
    NOT_WITH_COMMA = 1 << 3,
    FIRST_MOMENT = 4,
    NOT_DATE = 1 << FIRST_MOMENT,
    NOT_TIMESTAMP = NOT_DATE << RS_DATE_ORDERS,
    NOT_TIMESTAMPTZ = NOT_TIMESTAMP << RS_DATE_ORDERS,
    ALL_RULED_OUT = (1 << RS_LENGTH(candidates)) - 1,

    SAW_VALUE = 1 << 16,
    SAW_DIGIT = 1 << 17,      /* nan and inf alone are words */
    COMMA_IS_A_MARK = 1 << 18 /* and not what groups thousands */
};

rs_evidence rs_evidence_initial(const rs_settings *settings) {
    rs_bytes separator = settings->separator;
    if (settings->infer == 0)
        return ALL_RULED_OUT;
    if (settings->decimal_mark == RS_MARK_COMMA)
        return NOT_WITH_DOT | COMMA_IS_A_MARK;
    return settings->decimal_mark == RS_MARK_DOT ||
                   (separator.size == 1 && separator.data[0] == ',')
               ? NOT_WITH_COMMA
               : 0;
}

/* For a number with a comma: whether it is like 1,234. */
static bool could_be_thousands(rs_bytes text, size_t comma) {
    size_t first = text.data[0] == '-';
    bool three_digits = text.size == comma + 4;
    for (size_t at = comma + 1; at < text.size; at++)
        three_digits &= rs_is_digit(text.data[at]);
    return three_digits && comma > first && comma - first <= 3 && text.data[first] != '0';
}

rs_evidence rs_evidence_add(rs_evidence evidence, rs_bytes text) {
    rs_typed unused;
    for (rs_evidence left = ~evidence & ALL_RULED_OUT; left; left &= left - 1)
        if (!rs_parse_value(&candidates[__builtin_ctz(left)], text, &unused))
            evidence |= left & -left;
    if (rs_is_digit(text.data[0]) || rs_is_digit(text.data[text.size - 1]) ||
        (text.size > 1 && rs_is_digit(text.data[1])))
        evidence |= SAW_DIGIT;
    const uint8_t *comma =
        evidence & (NOT_WITH_COMMA | COMMA_IS_A_MARK) ? NULL : memchr(text.data, ',', text.size);
    if (comma && !could_be_thousands(text, (size_t)(comma - text.data)))
        evidence |= COMMA_IS_A_MARK;
    return evidence | SAW_VALUE;
}

bool rs_evidence_is_final(rs_evidence evidence) {
    return (evidence & ALL_RULED_OUT) == ALL_RULED_OUT;
}

bool rs_evidence_allows_double(rs_evidence evidence) {
    return ~evidence & (NOT_WITH_DOT | NOT_WITH_COMMA);
}

bool rs_evidence_expects(rs_evidence evidence, const rs_type *type) {
    /* The types that such a value fits. */
    rs_evidence fitting = type->kind == RS_BOOLEAN  ? NOT_BOOLEAN
                          : type->kind == RS_BIGINT ? NOT_BIGINT | NOT_WITH_DOT | NOT_WITH_COMMA
                          : type->kind == RS_DOUBLE
                              ? (type->mark == '.' ? NOT_WITH_DOT : NOT_WITH_COMMA)
                          : type->kind == RS_DATE      ? NOT_DATE | NOT_TIMESTAMP
                          : type->kind == RS_TIMESTAMP ? NOT_TIMESTAMP
                                                       : NOT_TIMESTAMPTZ;
    fitting <<= type->order;
    rs_type now = rs_evidence_type(evidence, NULL);
    return rs_evidence_is_final(evidence) ||
           (rs_evidence_is_final(evidence | fitting) && rs_inferred_types_are_equal(&now, type));
}

rs_type rs_evidence_type(rs_evidence evidence, rs_ambiguity *ambiguity) {
    rs_evidence left = evidence & SAW_VALUE ? ~evidence & ALL_RULED_OUT : 0;
    rs_ambiguity found = RS_UNAMBIGUOUS;
    if (!(evidence & SAW_DIGIT))
        left &= NOT_BOOLEAN;
    size_t best = left ? (size_t)__builtin_ctz(left) : 0;
    if (1U << best == NOT_WITH_COMMA && !(evidence & COMMA_IS_A_MARK))
        found = RS_FRACTION_OR_THOUSANDS;
    if (candidates[best].order == RS_DAY_FIRST && left >> (best + 1) & 1)
        found = RS_DAY_OR_MONTH_FIRST;
    if (ambiguity)
        *ambiguity = found;
    return left && !found ? candidates[best] : (rs_type){RS_STRING, true, .mark = '.'};
}
