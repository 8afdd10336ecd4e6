/* Each symbol, and each pair of them, is a seed. It grows to either side for as long as nearly all
 * its occurrences agree, so no list of delimiters is needed. */
#include "sniff/marks.h"

#include "base/utf8.h"
#include "sniff/layout.h"
#include "table/settings.h"

#define MOST_SEEDS 200
#define MOST_PLACES 200
#define LONGEST_WORD 24
#define AGREEMENT 0.9
#define PHRASE_BYTES " _`"
/* Each ASCII byte is its own kind. The other symbols share the rest. */
#define KINDS ((size_t)192)

static bool is_control(uint32_t code) {
    return (code < ' ' || code == 0x7F) && !rs_is_one_of((int)code, "\a\b\t\n\r\x1B");
}

size_t rs_symbol_size(rs_bytes text) {
    if (!text.size)
        return 0;
    rs_character next = rs_utf8_next(text.data, text.size);
    uint32_t code = next.code;
    if (code < 0x80)
        return code > ' ' ? !rs_is_alphanumeric((int)code) : code == '\t' || is_control(code);
    /* Not the punctuation of any language, nor what draws boxes. */
    bool is_symbol = code == 0xA4 || code == 0xA6 || code == 0xA7 || code == 0xAC || code == 0xB6 ||
                     code == 0xFE || code == 0x2016 || code == 0x2020 || code == 0x2021 ||
                     code == 0x2502 || code == 0xFF5C || (code >= 0x2190 && code < 0x2500) ||
                     (code >= 0x25A0 && code < 0x2C00) || (code >= 0xE000 && code < 0xF900);
    return next.valid && is_symbol ? next.size : 0;
}

/* ---- Oddness ---- */

static double oddness_of_symbol(rs_bytes symbol) {
    uint8_t byte = symbol.data[0];
    return byte >= 0x80 || byte == '\t'      ? RS_ODD_MARK
           : is_control(byte)                ? RS_VERY_ODD_MARK
           : rs_is_one_of(byte, "|;")        ? 1.5
           : rs_is_one_of(byte, "~^")        ? RS_UNUSUAL_MARK
           : byte == ','                     ? RS_COMMON_MARK
           : rs_is_one_of(byte, ":#@!*+$%&") ? 0.5
                                             : 0;
}

static bool is_in_word(int byte) {
    return rs_is_letter(byte) || byte == '_' || byte == '-';
}

static bool are_mirrored(uint8_t left, uint8_t right) {
    static const char pairs[] = "<>><[]][{}}{())(";
    for (const char *pair = pairs; *pair; pair += 2)
        if (left == (uint8_t)pair[0] && right == (uint8_t)pair[1])
            return true;
    return left == right || (is_in_word(left) && is_in_word(right));
}

static double oddness_of(rs_bytes mark) {
    bool has_space = rs_holds(mark, ' ');
    mark = rs_without_spaces(mark);
    if (!mark.size || !rs_symbol_size(mark))
        return 0;
    if (rs_symbol_size(mark) == mark.size)
        return oddness_of_symbol(mark);
    size_t letters = 0, capitals = 0;
    bool is_rare = false, is_mirrored = true, has_control = false;
    for (size_t at = 0; at < mark.size; at++) {
        uint8_t byte = mark.data[at];
        letters += rs_is_letter(byte);
        capitals += rs_is_capital(byte);
        has_control |= is_control(byte);
        is_rare |= byte >= 0x80 || rs_is_one_of(byte, "|~^$#@%\t");
        is_mirrored &= byte >= 0x80 || are_mirrored(byte, mark.data[mark.size - 1 - at]);
    }
    uint8_t first = mark.data[0], last = mark.data[mark.size - 1];
    /* A usual separator and what a field starts with, or an empty one; and the stuff of code. */
    if (rs_holds_only(mark, ",\t") || (rs_is_one_of(first, ",\t") && first != last) ||
        rs_holds_only(mark, "./_\\()[]{},`: ") ||
        (!is_mirrored && (rs_holds(mark, '`') || rs_holds(mark, '(') || rs_holds(mark, ')') ||
                          rs_holds_bytes(mark, RS_BYTES("${")))))
        return rs_holds_only(mark, ":") ? RS_UNUSUAL_MARK : 0;
    if (letters) {
        /* A field that never changes stands between two separators just so, as does part of a name.
         */
        bool is_field = rs_is_letter(mark.data[1]) && !rs_is_one_of(first, "<[{~^$#@%*!_");
        bool is_name = first == '_' && !rs_holds_bytes(mark, RS_BYTES("_EO")) &&
                       !rs_holds_bytes(mark, RS_BYTES("_END_"));
        return is_field || is_name || !is_mirrored || has_space || rs_holds(mark, '\t') ? 0
               : capitals == letters && letters > 1 ? RS_VERY_ODD_MARK
                                                    : 1.5;
    }
    if (has_control || (is_rare && is_mirrored))
        return RS_VERY_ODD_MARK - !is_mirrored * 0.5;
    if (is_rare || is_mirrored)
        return mark.size > 2 ? RS_ODD_MARK : RS_UNUSUAL_MARK;
    return 0.5;
}

/* ---- Measuring and keeping a mark ---- */

static double rank_of(const rs_mark *mark) {
    return mark->oddness * (mark->is_even ? 4 : 1) + rs_share(mark->spread.count, RS_QUICK_LOOK);
}

static bool holds_line_end(rs_bytes text) {
    return rs_holds(text, '\n') || rs_holds(text, '\r');
}

static void measure(rs_bytes text, rs_mark *mark) {
    size_t starts = 0, ends = 0, spaces = 0, in_phrases = 0, end = 0;
    for (size_t at; (at = rs_find_from(text, end, mark->text)) < text.size;) {
        mark->lines += !end || holds_line_end((rs_bytes){text.data + end, at - end});
        end = at + mark->text.size;
        rs_spread_add(&mark->spread, at);
        starts += !at || rs_is_line_end(text.data[at - 1]);
        ends += end == text.size || rs_is_line_end(text.data[end]);
        spaces += text.data[end - 1] == ' ' || (end < text.size && text.data[end] == ' ');
        in_phrases += (at && rs_is_one_of(text.data[at - 1], PHRASE_BYTES)) ||
                      (end < text.size && rs_is_one_of(text.data[end], PHRASE_BYTES));
    }
    size_t count = mark->spread.count;
    mark->is_even = rs_is_even(mark->spread, text.size);
    mark->starts_line = rs_share(starts, count);
    mark->ends_line = rs_share(ends, count);
    mark->before_space = rs_share(spaces, count);
    mark->in_phrase = rs_share(in_phrases, count);
    mark->shares_line = rs_share(count - mark->lines, count);
}

/* Of two marks where one holds the other, whether the first is the one to leave out: a part that
 * hardly occurs but in the whole, or an odd mark with some of the data that often lies beside it.
 */
static bool gives_way(const rs_mark *one, const rs_mark *other) {
    size_t count = one->spread.count, other_count = other->spread.count;
    size_t times = rs_count_within(other->text, one->text);
    if (times)
        return count * 10 <= times * other_count * 11;
    times = rs_count_within(one->text, other->text);
    return times && other->oddness >= RS_ODD_MARK && other_count * 10 > times * count * 11 &&
           (one->ends_line < 0.95 || other->ends_line > 0.95);
}

static void offer(rs_marks *marks, rs_bytes text, rs_bytes found) {
    rs_mark mark = {.text = found, .oddness = oddness_of(found)};
    for (size_t i = 0; i < marks->count; i++)
        if (rs_same_bytes(marks->list[i].text, found))
            return;
    if (mark.oddness == 0)
        return;
    measure(text, &mark);
    for (size_t i = 0; i < marks->count; i++)
        if (gives_way(&mark, &marks->list[i]))
            return;
    size_t place = 0;
    for (size_t i = 0; i < marks->count; i++)
        if (!gives_way(&marks->list[i], &mark))
            marks->list[place++] = marks->list[i];
    marks->count = place;
    for (; place && rank_of(&marks->list[place - 1]) < rank_of(&mark); place--)
        if (place < RS_MOST_MARKS)
            marks->list[place] = marks->list[place - 1];
    if (place < RS_MOST_MARKS)
        marks->list[place] = mark;
    marks->count = RS_MIN(marks->count + 1, RS_MOST_MARKS);
}

/* ---- Growing a seed ---- */

typedef struct growth {
    rs_bytes text;
    size_t starts[MOST_PLACES]; /* of the occurrences that have agreed so far */
    size_t count, size;
} growth;

/* Quotes belong to the fields. */
static size_t mark_symbol_size(rs_bytes text) {
    return text.size && !rs_is_one_of(text.data[0], "\"'") ? rs_symbol_size(text) : 0;
}

/* What one occurrence could grow by: a symbol or a space, or a word and the symbol beyond it. */
static rs_bytes step_right(rs_bytes text, size_t from, bool by_word) {
    size_t end = from;
    while (by_word && end < text.size && end - from < LONGEST_WORD && rs_is_letter(text.data[end]))
        end++;
    size_t size = mark_symbol_size(rs_bytes_from(text, end));
    size += !by_word && end < text.size && text.data[end] == ' ';
    return (rs_bytes){text.data + from, size && by_word == (end > from) ? end + size - from : 0};
}

static rs_bytes step_left(rs_bytes text, size_t to, bool by_word) {
    size_t end = to;
    while (by_word && end && to - end < LONGEST_WORD && rs_is_letter(text.data[end - 1]))
        end--;
    size_t start = end ? end - 1 : 0;
    while (start && end - start < 4 && rs_utf8_continues(text.data[start]))
        start--;
    bool fits = end && by_word == (end < to) &&
                (mark_symbol_size(rs_bytes_from(text, start)) == end - start ||
                 (!by_word && text.data[end - 1] == ' '));
    return (rs_bytes){text.data + start, fits ? to - start : 0};
}

static rs_bytes step_of(const growth *self, size_t i, bool left, bool by_word) {
    return left ? step_left(self->text, self->starts[i], by_word)
                : step_right(self->text, self->starts[i] + self->size, by_word);
}

static bool is_step(rs_bytes own, rs_bytes step) {
    return own.size == step.size && rs_begins_with(own, step);
}

static bool grow(growth *self, bool left, bool by_word) {
    /* A majority vote in one pass, and then a count of the winner. */
    rs_bytes step = {0};
    for (size_t i = 0, lead = 0; i < self->count; i++) {
        rs_bytes own = step_of(self, i, left, by_word);
        step = lead ? step : own;
        lead = is_step(own, step) ? lead + 1 : lead - 1;
    }
    RS_TRY(step.size && self->size + step.size <= RS_LONGEST_RULE);
    size_t agreeing = 0;
    for (size_t i = 0; i < self->count; i++)
        agreeing += is_step(step_of(self, i, left, by_word), step);
    RS_TRY(rs_share(agreeing, self->count) >= AGREEMENT);
    agreeing = 0;
    for (size_t i = 0; i < self->count; i++)
        if (is_step(step_of(self, i, left, by_word), step))
            self->starts[agreeing++] = self->starts[i] - (left ? step.size : 0);
    self->count = agreeing;
    self->size += step.size;
    return true;
}

/* A sentence's last stop, or an empty last field, is as regular as the mark that follows it. */
static void offer_grown(rs_marks *marks, const growth *self) {
    rs_bytes mark = {self->text.data + self->starts[0], self->size};
    while (mark.size > 1 && rs_is_one_of(mark.data[0], ".?!)]}%,;\t") &&
           oddness_of(rs_bytes_from(mark, 1)) + (mark.data[0] == '.') * 0.1 > oddness_of(mark))
        mark = rs_bytes_from(mark, 1);
    offer(marks, self->text, mark);
}

static void grow_seed(rs_marks *marks, rs_bytes text, rs_bytes seed) {
    growth self = {.text = text, .size = seed.size};
    for (size_t at = 0; self.count < MOST_PLACES && (at = rs_find_from(text, at, seed)) < text.size;
         at += seed.size)
        if (!at || text.data[at - 1] != seed.data[0]) /* only a run's start counts */
            self.starts[self.count++] = at;
    if (self.count < 2)
        return;
    if (rs_is_letter(seed.data[seed.size - 1])) {
        self.size--;
        if (!grow(&self, false, true))
            return;
    }
    for (size_t words = 0; words < 4; words++) {
        while (grow(&self, false, false) || grow(&self, true, false))
            ;
        offer_grown(marks, &self);
        if (!grow(&self, false, true) && !grow(&self, true, true))
            break;
    }
}

/* ---- Seeds ---- */

typedef struct seed {
    uint32_t count, first, size;
    float weight;
} seed;

static size_t kind_of(rs_bytes symbol) {
    uint32_t code = rs_utf8_next(symbol.data, symbol.size).code;
    return code < 0x80 ? code : 0x80 + code % (KINDS - 0x80);
}

static void count_seed(seed *one, rs_bytes text, size_t at, size_t size) {
    if (one->count++)
        return;
    double oddness = oddness_of((rs_bytes){text.data + at, size});
    *one = (seed){1, (uint32_t)at, (uint32_t)size, (float)(0.25 + oddness)};
}

static int by_weight(const void *a, const void *b) {
    const seed *left = a, *right = b;
    float difference = right->weight * (float)right->count - left->weight * (float)left->count;
    uint64_t left_place = (uint64_t)left->first << 8 | left->size;
    uint64_t right_place = (uint64_t)right->first << 8 | right->size;
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (left_place > right_place) - (left_place < right_place);
}

/* Moves to the front those that recur, but no pair that chance alone would make so often. */
static size_t keep_seeds(seed *seeds, size_t text_size) {
    uint64_t alone[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++)
        alone[kind] = seeds[KINDS * kind + ' '].count;
    size_t count = 0;
    for (size_t i = 0; i < KINDS * KINDS; i++)
        if (seeds[i].count > 1 &&
            seeds[i].count > 2 * alone[i / KINDS] * alone[i % KINDS] / text_size)
            seeds[count++] = seeds[i];
    return count;
}

bool rs_find_marks(rs_bytes text, rs_marks *marks, recsep_error *error) {
    text = rs_first_bytes(text, RS_QUICK_LOOK);
    marks->count = 0;
    /* By the kinds of its two symbols. A seed of one has a space for its second. */
    seed *seeds = calloc(KINDS * KINDS, sizeof *seeds);
    RS_TRY(seeds || rs_fail_memory(error));
    for (size_t at = 0, size; at < text.size; at += RS_MAX(size, 1)) {
        if (!(size = mark_symbol_size(rs_bytes_from(text, at))))
            continue;
        seed *row = seeds + KINDS * kind_of(rs_bytes_from(text, at));
        rs_bytes rest = rs_bytes_from(text, at + size);
        size_t second = rest.size && rs_is_capital(rest.data[0]) ? 1 : mark_symbol_size(rest);
        count_seed(row + ' ', text, at, size);
        if (second)
            count_seed(row + kind_of(rest), text, at, size + second);
    }
    size_t count = keep_seeds(seeds, text.size);
    qsort(seeds, count, sizeof *seeds, by_weight);
    for (size_t i = 0; i < RS_MIN(count, MOST_SEEDS); i++) {
        rs_bytes found = {text.data + seeds[i].first, seeds[i].size};
        /* Empty fields make a usual separator grow, so it is tried as it is too. */
        if (found.size == 1 &&
            (rs_is_one_of(found.data[0], RS_QUOTED_SEPARATORS) || is_control(found.data[0])))
            offer(marks, text, found);
        grow_seed(marks, text, found);
    }
    free(seeds);
    return true;
}
