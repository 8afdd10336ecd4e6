/* Reads the digits of numbers in their plainest spellings, with no branch for a cell. It is the end
 * of kernel_body.h. Each step works on eight bytes of WORDS cells at once. A CPU's file may define
 * WORDS, along with its own `words` and the primitives that follow. */

#ifndef WORDS
#define WORDS 1
typedef uint64_t words;

RS_INLINE words words_at(const uint8_t *const *texts, size_t offset) {
    return rs_word_at(*texts + offset);
}

RS_INLINE words words_of(const uint32_t *sizes) {
    return *sizes;
}

/* The next two give all ones or none. The first compares with signs. */
RS_INLINE words words_below(words a, words b) {
    return -(words)((int64_t)a < (int64_t)b);
}

RS_INLINE words words_zero(words a) {
    return -(words)!a;
}

/* The next two give 0 for a count that is not from 0 to 63. */
RS_INLINE words words_up(words a, words count) {
    return count < 64 ? a << count : 0;
}

RS_INLINE words words_down(words a, words count) {
    return count < 64 ? a >> count : 0;
}

/* For less than 256 in all. */
RS_INLINE words words_byte_sum(words a) {
    return a * RS_EACH_BYTE(1) >> 56;
}

/* The number that eight digits make, of which the lowest byte is the first. */
RS_INLINE words words_add_up(words digits) {
    words pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    words fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    return fours * (10000ULL << 32 | 1) >> 32;
}

/* For factors of 32 bits. */
RS_INLINE words words_times(words a, uint32_t factor) {
    return a * factor;
}

/* A bit for each word, from its top one. */
RS_INLINE unsigned words_bits(words a) {
    return (unsigned)(a >> 63);
}
#endif

#define ALL(value) ((words){0} + (uint64_t)(value))
#define EIGHT_DIGITS 100000000
#define MOST_WORDS 3

/* The first words of some cells, as digits. A minus has become a zero. */
typedef struct numerals {
    words digits[MOST_WORDS];
    words size, negative;
    words faults;
} numerals;

RS_INLINE numerals load_numerals(const rs_cell_list *cells, size_t first, size_t word_count) {
    numerals some = {.size = words_of(cells->sizes + first)};
    for (size_t i = 0; i < word_count; i++)
        some.digits[i] = words_at(cells->texts + first, 8 * i) ^ RS_EACH_BYTE('0');
    some.negative = words_zero((some.digits[0] & 0xFF) ^ ('-' ^ '0'));
    some.digits[0] &= ~(some.negative & 0xFF);
    return some;
}

/* `whole` counts the bytes before any mark. There must be a digit, and a zero must be alone. */
RS_INLINE void check_whole_part(numerals *some, words whole, words refuses_codes) {
    words count = whole + some->negative;
    words first = some->digits[0] & ((some->negative & 0xFF00) | 0xFF);
    some->faults |= words_below(count, ALL(1)) |
                    (words_zero(first) & words_below(ALL(1), count) & refuses_codes);
}

RS_INLINE words first_bytes(words count) {
    return ~words_up(ALL(-1), count * 8) & words_below(ALL(0), count);
}

RS_INLINE void put_numbers(rs_numbers *out, size_t first, words values, const numerals *some,
                           size_t *other_count) {
    words plain = words_zero(some->faults);
    values &= plain;
    memcpy(out->digits + first, &values, sizeof values);
    unsigned others = words_bits(plain | words_zero(some->size)) ^ ((1U << WORDS) - 1);
    if (__builtin_expect(!others, 1))
        return;
    for (unsigned i = 0; i < WORDS; i++) {
        out->others[*other_count] = (uint16_t)(first + i);
        *other_count += others >> i & 1;
    }
}

RS_INLINE size_t read_integers_as(const rs_cell_list *cells, rs_spelling spelling,
                                  size_t word_count, rs_numbers *out) {
    words refuses_codes = ALL(-(uint64_t)!spelling.takes_codes);
    size_t other_count = 0;
    for (size_t first = 0, count = cells->count; first < count; first += WORDS) {
        numerals some = load_numerals(cells, first, word_count);
        check_whole_part(&some, some.size, refuses_codes);
        if (word_count > 1)
            some.faults |= words_below(ALL(spelling.most_digits), some.size + some.negative);
        /* The digits move up as one, until the last is at the last word's end. */
        words spare = 64 * word_count - some.size * 8;
        words value = ALL(0);
#pragma GCC unroll 3
        for (size_t to = 0; to < word_count; to++) {
            words digits = words_up(some.digits[to], spare);
            for (size_t from = 0; from < to; from++)
                digits |= words_up(some.digits[from], spare - 64 * (to - from)) |
                          words_down(some.digits[from], 64 * (to - from) - spare);
            some.faults |= RS_NON_DIGITS(digits);
            if (to == 2) /* so that it cannot overflow */
                some.faults |= words_below(ALL(INT64_MAX / EIGHT_DIGITS - 1), value);
            value = (to == 2 ? value * EIGHT_DIGITS : words_times(value, EIGHT_DIGITS)) +
                    words_add_up(digits);
        }
        put_numbers(out, first, (value ^ some.negative) - some.negative, &some, &other_count);
    }
    return other_count;
}

/* The whole part moves up over the mark, or one place if there is none, and zeros fill the places
 * after the fraction. So every number has as many digits. */
RS_INLINE size_t read_fractions_as(const rs_cell_list *cells, rs_spelling spelling,
                                   size_t word_count, rs_numbers *out) {
    uint64_t places = word_count < MOST_WORDS ? 8 * word_count : RS_LONGEST_PLAIN_FRACTION;
    uint64_t marks = RS_EACH_BYTE(spelling.mark ^ '0');
    words refuses_codes = ALL(-(uint64_t)!spelling.takes_codes);
    size_t other_count = 0;
    for (size_t first = 0, count = cells->count; first < count; first += WORDS) {
        numerals some = load_numerals(cells, first, word_count);
        words seeking = ALL(-1); /* the mark */
        words carry = ALL(0);
        words whole_bytes = ALL(0);
        words value = ALL(0);
#pragma GCC unroll 2
        for (size_t i = 0; i < RS_MIN(word_count, 2); i++) {
            words digits = some.digits[i];
            words live = first_bytes(some.size - 8 * i);
            words stops = (RS_NON_DIGITS(digits) | ~live) & RS_EACH_BYTE(0x80);
            words through = (stops ^ (stops - 1)) & seeking;
            words before = (((stops & through) >> 7) - 1) & seeking;
            words moved = (digits & before) << 8 | carry | (digits & live & ~through);
            some.faults |= ((digits ^ marks) & through & ~before & live) | RS_NON_DIGITS(moved);
            if (word_count == MOST_WORDS && !i) /* all before the last few must be zeros */
                some.faults |= moved & first_bytes(some.size - spelling.most_digits);
            carry = (digits & before) >> 56;
            whole_bytes += before & RS_EACH_BYTE(1);
            seeking &= words_zero(stops);
            value = words_times(value, EIGHT_DIGITS) + words_add_up(moved);
        }
        if (word_count == MOST_WORDS) {
            words last = (some.digits[2] & first_bytes(some.size - 16)) << 32;
            some.faults |= seeking | RS_NON_DIGITS(last) | words_below(ALL(places), some.size);
            value = value * 10000 + words_add_up(last);
        }
        words whole = words_byte_sum(whole_bytes);
        check_whole_part(&some, whole, refuses_codes);
        words scales = (places - 1 - whole) | some.negative << 63;
        scales &= words_zero(some.faults);
        memcpy(out->scales + first, &scales, sizeof scales);
        put_numbers(out, first, value, &some, &other_count);
    }
    return other_count;
}

static void read_numbers(const rs_cell_list *cells, rs_spelling spelling, rs_numbers *out) {
    uint32_t longest = 0;
    for (size_t i = 0; i < cells->count; i++)
        longest = RS_MAX(longest, cells->sizes[i]);
    if (spelling.mark)
        out->other_count = longest < 8    ? read_fractions_as(cells, spelling, 1, out)
                           : longest < 16 ? read_fractions_as(cells, spelling, 2, out)
                                          : read_fractions_as(cells, spelling, MOST_WORDS, out);
    else
        out->other_count = longest <= 8    ? read_integers_as(cells, spelling, 1, out)
                           : longest <= 16 ? read_integers_as(cells, spelling, 2, out)
                                           : read_integers_as(cells, spelling, MOST_WORDS, out);
}
