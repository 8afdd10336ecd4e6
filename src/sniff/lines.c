/* The rules that group lines. */
#include "sniff/rules.h"

#include "table/values.h"

#define MOST_MARKERS 64
#define LONGEST_MARKER 100
#define MOST_SHAPES 8
#define LONGEST_STAMP 64

typedef struct line {
    rs_bytes text;   /* less trailing blanks */
    rs_bytes ending; /* those, and the line end */
    size_t start, end;
} line;

/* Moves on from a zeroed line. The sample's last is left out if it may have been cut. */
static bool next_line(const rs_sample_text *sample, line *one) {
    rs_bytes text = sample->text;
    size_t at = one->start = one->end;
    while (at < text.size && !rs_is_line_end(text.data[at]))
        at++;
    RS_TRY(at < text.size || (sample->is_whole && at > one->start));
    one->end = at + (at < text.size) + rs_begins_with(rs_bytes_from(text, at), RS_BYTES("\r\n"));
    while (at > one->start && rs_is_blank(text.data[at - 1]))
        at--;
    one->text = (rs_bytes){text.data + one->start, at - one->start};
    one->ending = (rs_bytes){text.data + at, one->end - at};
    return true;
}

static line first_line(const rs_sample_text *sample) {
    line one = {.text = rs_first_bytes(sample->text, 0)};
    while (next_line(sample, &one) && !one.text.size)
        ;
    return one;
}

static size_t count_leading(rs_bytes text, bool (*test)(int)) {
    size_t count = 0;
    while (count < text.size && test(text.data[count]))
        count++;
    return count;
}

/* ---- Signatures ---- */

static void end_segments_at(const rs_sample_text *sample, size_t place, const char *records,
                            rs_layout *layout) {
    rs_bytes text = sample->text;
    if (place >= text.size || text.data[place] >= 0x80 ||
        !rs_symbol_size(rs_bytes_from(text, place)))
        return;
    rs_layout_begin(layout, RS_OPTION_delimiter, records);
    rs_layout_add(layout, (rs_bytes){text.data + place, 1});
    layout->eol = rs_holds(text, '\n') || rs_holds(text, '\r');
}

/* Its last line may start with an @ too, so no line's start tells a record's. */
static bool is_fastq(const rs_sample_text *sample) {
    line lines[5] = {0};
    for (size_t i = 1; i < RS_LENGTH(lines); i++) {
        lines[i] = lines[i - 1];
        RS_TRY(next_line(sample, &lines[i]));
    }
    return rs_begins_with(lines[1].text, RS_BYTES("@")) &&
           rs_begins_with(lines[3].text, RS_BYTES("+")) && lines[2].text.size == lines[4].text.size;
}

void rs_sniff_signature(const rs_sample_text *sample, rs_layout *layout) {
    rs_bytes text = sample->text;
    rs_bytes first = first_line(sample).text;
    if (rs_begins_with(text, RS_BYTES("UNB+"))) {
        end_segments_at(sample, rs_find_from(text, 0, RS_BYTES("'")), "EDIFACT segments", layout);
        layout->escape = '?';
    } else if (rs_begins_with(text, RS_BYTES("UNA")) && text.size > 12 &&
               rs_find_from(rs_first_bytes(text, 16), 9, RS_BYTES("UNB")) < 12) {
        end_segments_at(sample, 8, "EDIFACT segments", layout);
        bool has_escape = text.data[6] > ' ' && text.data[6] < 0x7F && text.data[6] != text.data[8];
        layout->escape = has_escape ? text.data[6] : 0;
    } else if (rs_begins_with(text, RS_BYTES("ISA")) && text.size > 105 &&
               text.data[3] == text.data[103] && !rs_is_alphanumeric(text.data[3])) {
        end_segments_at(sample, 105, "X12 segments", layout);
    } else if (is_fastq(sample)) {
        rs_layout_begin(layout, RS_OPTION_regex, "FASTQ records, of four lines each");
        rs_layout_add_text(layout, "^(?:.*\\R){4}");
        layout->keeps_end = true;
    } else if (rs_begins_with(first, RS_BYTES("From ")) && first.size > 24 &&
               rs_is_digit(first.data[first.size - 1]) && rs_holds(first, ':')) {
        rs_layout_begin(layout, RS_OPTION_starts_with, "the messages of a mailbox");
        rs_layout_add_text(layout, "From \\S+ .*\\d\\d:\\d\\d:\\d\\d");
    }
}

/* ---- A line that is always the same ---- */

typedef struct marker {
    rs_bytes text, ending;
    rs_spread spread;
    bool is_first, is_last;
    bool is_plain;     /* it always has that ending, and a record on each side */
    size_t underlines; /* the line above it was as long */
} marker;

static bool has_word_that_starts(rs_bytes text, const char *start) {
    for (size_t at = 0; (at = rs_find_from(text, at, rs_bytes_of(start))) < text.size; at++)
        if (!at || !rs_is_capital(text.data[at - 1]))
            return true;
    return false;
}

/* Symbols, other than those that code has alone in a line; or a word for an end. */
static bool could_be_marker(rs_bytes text) {
    RS_TRY(text.size && text.size <= LONGEST_MARKER && !rs_is_blank(text.data[0]));
    bool is_code = true, has_word = false;
    for (size_t at = 0, size; at < text.size; at += RS_MAX(size, 1)) {
        uint8_t byte = text.data[at];
        size = rs_symbol_size(rs_bytes_from(text, at));
        RS_TRY(size || rs_is_capital(byte) || byte == ' ');
        has_word |= rs_is_capital(byte);
        is_code &= rs_is_one_of(byte, "{}[]();:,<>`\"'\f\\");
    }
    if (!has_word)
        return !is_code && !rs_holds(text, ' ') && !rs_same_bytes(text, RS_BYTES("*/")) &&
               !rs_begins_with(text, RS_BYTES("/*")) && !rs_same_bytes(text, RS_BYTES("#")) &&
               !rs_same_bytes(text, RS_BYTES("-->")) && !rs_same_bytes(text, RS_BYTES("[...]"));
    return has_word_that_starts(text, "END") || has_word_that_starts(text, "EOR") ||
           has_word_that_starts(text, "EOM") || rs_same_bytes(text, RS_BYTES("GO"));
}

static size_t find_markers(const rs_sample_text *sample, marker *markers) {
    size_t count = 0;
    marker *last = NULL;
    for (line one = {0}, before = {0}; next_line(sample, &one); before = one) {
        if (!one.text.size)
            continue;
        marker *earlier = last;
        last = NULL;
        if (!could_be_marker(one.text))
            continue;
        marker *found = markers;
        while (found < markers + count && !rs_same_bytes(found->text, one.text))
            found++;
        if (found == markers + MOST_MARKERS)
            continue;
        if (found == markers + count)
            markers[count++] =
                (marker){one.text, one.ending, .is_first = !one.start, .is_plain = true};
        rs_spread_add(&found->spread, one.start);
        found->is_plain &= rs_same_bytes(one.ending, found->ending) && earlier != found &&
                           one.start && one.ending.size && !rs_is_blank(one.ending.data[0]);
        found->underlines += before.text.size == one.text.size && one.text.size > 2;
        last = found;
    }
    if (last && sample->is_whole)
        last->is_last = true;
    return count;
}

/* How many lines start with each byte, and about how many with each two. */
typedef struct line_starts {
    uint32_t of_one[256], of_two[1024];
} line_starts;

static uint32_t *count_for(line_starts *starts, rs_bytes text) {
    return text.size == 1 ? &starts->of_one[text.data[0]]
                          : &starts->of_two[(text.data[0] * 131U + text.data[1]) % 1024];
}

static void count_starts(const rs_sample_text *sample, line_starts *starts) {
    for (line one = {0}; next_line(sample, &one);)
        for (size_t size = 1; size <= RS_MIN(one.text.size, 2); size++)
            ++*count_for(starts, rs_first_bytes(one.text, size));
}

static size_t count_paragraphs(const rs_sample_text *sample, rs_spread *spread) {
    bool follows_blank = true;
    for (line one = {0}; next_line(sample, &one); follows_blank = !one.text.size)
        if (one.text.size && follows_blank)
            rs_spread_add(spread, one.start);
    return spread->count;
}

static double score_of(const rs_sample_text *sample, const marker *one, size_t paragraphs,
                       line_starts *starts) {
    size_t count = one->spread.count;
    bool has_word = false;
    for (size_t at = 0; at < one->text.size; at++)
        has_word |= rs_is_capital(one->text.data[at]);
    /* Comments start many lines with what is now and then alone in one. */
    bool is_comment = !has_word && *count_for(starts, one->text) > count * 3 / 2;
    /* Prose has such rules between its sections. */
    bool is_rule =
        !one->is_last && paragraphs > count * 3 / 2 && rs_holds_only(one->text, "-=*_~#/^+.:>");
    if (!rs_is_even(one->spread, sample->text.size) || one->underlines > count / 2 || is_rule ||
        count < (one->is_last    ? 2U
                 : one->is_first ? 3U
                                 : 4U) ||
        count < sample->line_ends / 1000 || is_comment)
        return 0;
    return 1 + 2 * one->is_last + !has_word + rs_share(count, sample->text.size);
}

void rs_sniff_marker_line(const rs_sample_text *sample, rs_layout *layout) {
    marker markers[MOST_MARKERS];
    size_t count = find_markers(sample, markers);
    const marker *best = NULL;
    double best_score = 0;
    size_t paragraphs = count_paragraphs(sample, &(rs_spread){0});
    line_starts starts = {0};
    count_starts(sample, &starts);
    for (const marker *one = markers; one < markers + count; one++) {
        double score = score_of(sample, one, paragraphs, &starts);
        best = score > best_score ? one : best;
        best_score = RS_MAX(score, best_score);
    }
    if (!best)
        return;
    rs_layout_begin(layout, best->is_plain ? RS_OPTION_delimiter : RS_OPTION_regex,
                    "records with a marker line between them");
    layout->is_sure = best->is_first || best->is_last || best->spread.count >= 10;
    if (best->is_plain) {
        rs_layout_add(layout, best->ending);
        rs_layout_add(layout, best->text);
        rs_layout_add(layout, best->ending);
    } else {
        rs_layout_add_text(layout, "^");
        rs_layout_add_literal(layout, best->text);
        rs_layout_add_text(layout, "[ \\t]*$\\R?");
        layout->skip_empty = best->is_first;
    }
}

/* ---- Logs ---- */

/* Writes the regex for a line's start, up to the third number of a date or a time. */
static bool write_stamp(rs_bytes text, rs_layout *pattern) {
    size_t numbers = 0, joined = 0, shortest = 0, words = 0;
    text = rs_first_bytes(text, LONGEST_STAMP);
    RS_TRY(text.size && !rs_is_blank(text.data[0]));
    pattern->size = 0;
    for (size_t at = 0, size; at < text.size; at += size) {
        rs_bytes rest = rs_bytes_from(text, at);
        if ((size = count_leading(rest, rs_is_digit))) {
            bool goes_on =
                at > 1 && rs_is_one_of(text.data[at - 1], "-/.:") && rs_is_digit(text.data[at - 2]);
            joined = goes_on ? joined + 1 : 1;
            shortest = goes_on ? RS_MIN(shortest, size) : size;
            rs_layout_add_text(pattern, size == 4 && joined != 2 && !words ? "\\d{4}" : "\\d+");
            /* 1.2.3 is a version, and 10.20.30.40 an address. */
            if (joined == 3)
                return text.data[at - 1] != '.' ||
                       (shortest > 1 && !rs_begins_with(rs_bytes_from(rest, size), RS_BYTES(".")));
            RS_TRY(++numbers < 8);
        } else if ((size = count_leading(rest, rs_is_letter))) {
            RS_TRY(++words <= 3);
            rs_layout_add_text(pattern, "[A-Za-z]+");
        } else if ((size = count_leading(rest, rs_is_blank))) {
            rs_layout_add_text(pattern, "\\s+");
        } else {
            /* A separator comes before a table's date, but not a log's. */
            RS_TRY(rest.data[0] < 0x80 && (!rs_is_one_of(rest.data[0], ",;") ||
                                           rs_begins_with(rs_bytes_from(rest, 1), RS_BYTES(" "))));
            rs_layout_add_literal(pattern, rs_first_bytes(rest, size = 1));
        }
    }
    return false;
}

void rs_sniff_log(const rs_sample_text *sample, rs_layout *layout) {
    struct {
        rs_layout pattern;
        rs_spread spread;
    } shapes[MOST_SHAPES + 1];
    size_t count = 0, lines = 0, stamped = 0;
    line one = {0};
    for (; one.end < RS_QUICK_LOOK && next_line(sample, &one); lines += !!one.text.size) {
        rs_layout *next = &shapes[count].pattern;
        if (!write_stamp(one.text, next))
            continue;
        size_t i = 0;
        stamped++;
        while (!rs_same_bytes(rs_layout_value(&shapes[i].pattern), rs_layout_value(next)))
            i++;
        /* A log starts with its first entry, or soon after. */
        if (i == count && (lines > 50 || count == MOST_SHAPES))
            continue;
        if (i == count)
            shapes[count++].spread = (rs_spread){0};
        rs_spread_add(&shapes[i].spread, one.start);
    }
    size_t best = 0, covered = 0;
    for (size_t i = 0; i < count; i++)
        best = shapes[i].spread.count > shapes[best].spread.count ? i : best;
    if (!count || shapes[best].spread.count < 2 || shapes[best].spread.last < one.end / 3 ||
        shapes[best].spread.count < lines / 50)
        return;
    rs_layout_begin(layout, RS_OPTION_starts_with, "entries that start with a date or a time");
    /* Entries may start in a few ways, as when a level is padded within its brackets. */
    for (size_t i = 0; i < count; i++) {
        const rs_layout *shape = &shapes[i].pattern;
        if ((i == best || shapes[i].spread.count > RS_MAX(stamped / 10, 1)) &&
            layout->size + shape->size < sizeof layout->value) {
            rs_layout_add_text(layout, layout->size ? "|" : "");
            rs_layout_add(layout, rs_layout_value(shape));
            covered += shapes[i].spread.count;
        }
    }
    layout->is_sure = covered >= 3 && covered >= lines / 10;
    /* It would join the entries that it does not match to those before them. */
    bool misses_some = rs_share(covered, stamped) < 0.95;
    /* Subtitles have a time within each paragraph. */
    bool is_within =
        !write_stamp(first_line(sample).text, &shapes[count].pattern) &&
        count_paragraphs(sample, &(rs_spread){0}) >= covered * sample->text.size / one.end * 4 / 5;
    if (misses_some || is_within)
        layout->records = NULL;
}

/* ---- Headings and paragraphs ---- */

/* A run of symbols such as > or @@, or a key such as LOCUS or BEGIN: with what follows it. */
static rs_bytes heading_of(rs_bytes text) {
    size_t size = 0;
    for (size_t more; (more = rs_symbol_size(rs_bytes_from(text, size))) &&
                      (!size || text.data[size] == text.data[0]);)
        size += more;
    if (size)
        return rs_first_bytes(text, rs_is_one_of(text.data[0], "#/*-\"'(<{.;%!\t`:=_") ? 0 : size);
    size = count_leading(text, rs_is_letter);
    bool is_key = size > 1 && size < text.size &&
                  (rs_is_one_of(text.data[size], ":=") ||
                   (count_leading(text, rs_is_capital) == size && size + 1 < text.size &&
                    rs_is_blank(text.data[size]) && rs_is_blank(text.data[size + 1])));
    return rs_first_bytes(text, is_key ? size + 1 : 0);
}

void rs_sniff_heading(const rs_sample_text *sample, rs_layout *layout) {
    rs_bytes first = first_line(sample).text;
    rs_bytes heading = rs_begins_with(first, RS_BYTES("BEGIN:")) ? first : heading_of(first);
    rs_spread spread = {0};
    size_t adjacent = 0, after_blank = 0;
    bool follows = false, follows_blank = false;
    for (line one = {0}; heading.size && next_line(sample, &one);) {
        bool starts = rs_begins_with(one.text, heading);
        if (starts)
            rs_spread_add(&spread, one.start);
        adjacent += starts && follows;
        after_blank += starts && follows_blank;
        follows = starts || (follows && !one.text.size);
        follows_blank = !one.text.size;
    }
    /* Where blank lines part them, paragraphs say the same more simply. */
    if (!rs_is_even(spread, sample->text.size) || adjacent > spread.count / 10 ||
        count_paragraphs(sample, &(rs_spread){0}) > spread.count * 3 / 2 ||
        (after_blank + 1 == spread.count && rs_is_letter(heading.data[0])) ||
        heading.size > LONGEST_MARKER)
        return;
    rs_layout_begin(layout, RS_OPTION_starts_with, "records that start as the first line does");
    rs_layout_add_literal(layout, heading);
    layout->is_sure = spread.count >= 5;
}

void rs_sniff_paragraphs(const rs_sample_text *sample, rs_layout *layout) {
    rs_spread spread = {0};
    count_paragraphs(sample, &spread);
    if (!rs_is_even(spread, sample->text.size))
        return;
    rs_layout_begin(layout, RS_OPTION_paragraphs, "paragraphs");
    layout->is_sure = false;
}
