/* Which of the marks, if any, ends the records. */
#include "sniff/fields.h"
#include "sniff/rules.h"

#define MOST_TRIED 8
/* Lines that are longer on average are no sign that line ends are the delimiter. */
#define LONGEST_USUAL_LINE 2000

static bool ends_lines(const rs_mark *mark) {
    return mark->ends_line > 0.95;
}

static bool ends_file(const rs_sample_text *sample, const rs_mark *mark) {
    rs_bytes text = sample->text;
    while (text.size && rs_is_line_end(text.data[text.size - 1]))
        text.size--;
    return sample->is_whole && text.size >= mark->text.size &&
           rs_same_bytes(rs_bytes_from(text, text.size - mark->text.size), mark->text);
}

static size_t count_lines(rs_bytes text) {
    size_t count = 0;
    for (size_t at = 1; at < text.size; at++)
        count += rs_is_line_end(text.data[at]) && !rs_is_line_end(text.data[at - 1]);
    return count;
}

/* Where each record holds one line end, the lines make a table too, but for the first. */
static bool explains_title(const rs_mark *mark, const rs_fields_layout *table) {
    return table->titles && mark->oddness > RS_ODD_MARK;
}

/* Lines that make a table give way only to that, or to a mark that ends each of them, and never to
 * empty fields. */
static bool beats_table(const rs_mark *mark, const rs_fields_layout *table) {
    bool is_separators = true;
    for (size_t at = 0; at < mark->text.size; at++)
        is_separators &= rs_holds(table->separator, mark->text.data[at]);
    return !is_separators &&
           (explains_title(mark, table) || (ends_lines(mark) && mark->oddness >= RS_UNUSUAL_MARK));
}

static bool has_few_lines(const rs_sample_text *sample, size_t lines) {
    return lines <= 1 || lines < RS_MIN(sample->text.size, RS_QUICK_LOOK) / LONGEST_USUAL_LINE;
}

/* A mark that comes once within each line is a field's or a message's. */
static bool is_within_each_line(const rs_mark *mark, size_t lines) {
    return !ends_lines(mark) && lines > 1 && mark->lines > lines * 9 / 10 &&
           mark->shares_line < 0.1;
}

/* With no rows to bear it out, it must be odd, and unlike what code and markup have in their lines.
 */
static bool stands_alone(const rs_sample_text *sample, const rs_mark *mark, size_t lines) {
    size_t count = mark->spread.count;
    bool is_last = ends_file(sample, mark);
    bool is_control = mark->text.data[0] < ' ';
    if (mark->before_space > 0.5 || mark->text.data[0] == '\f' || mark->oddness < RS_UNUSUAL_MARK ||
        (count < 3 && !is_last && (lines > 1 || mark->oddness < RS_ODD_MARK)))
        return false;
    if (has_few_lines(sample, lines))
        return count >= lines;
    if (mark->starts_line > 0.3 && !is_control && !(is_last && mark->oddness >= RS_ODD_MARK))
        return false;
    /* Prose draws its rules and banners with these. */
    if ((!is_last || mark->starts_line > 0.3) && rs_holds_only(mark->text, "-=_*"))
        return false;
    /* A manual has placeholders, as in "set <NAME>_PATH". */
    if (mark->in_phrase > 0.4 && !(is_last && mark->oddness >= RS_ODD_MARK) && !is_control &&
        !ends_lines(mark))
        return false;
    bool is_frequent = count >= 5 && count >= lines / 4;
    if (mark->oddness < RS_ODD_MARK)
        return is_frequent && is_last && mark->text.data[0] != ';';
    if (is_last || is_control)
        return count > 2 || is_control;
    bool is_very_odd = mark->oddness > RS_ODD_MARK;
    /* The end of a long file cannot be asked. */
    bool is_long = !sample->is_whole && count >= 20 && count >= lines / 50;
    return ends_lines(mark) ? is_frequent || is_long
                            : (is_very_odd && is_long) ||
                                  (is_frequent && (is_very_odd || mark->before_space < 0.01));
}

/* A few marks that happen to alternate make no table. */
static bool makes_table(const rs_sample_text *sample, const rs_mark *mark,
                        const rs_fields_layout *fields, size_t lines) {
    size_t separators = fields->rows * (fields->width - 1);
    bool has_extras = fields->titles || fields->footers;
    return fields->separator.data && !(has_extras && (fields->width == 2 || fields->rows < 8)) &&
           (mark->oddness >= RS_ODD_MARK ||
            (fields->fit == 1 && (!has_extras || has_few_lines(sample, lines)))) &&
           ((ends_file(sample, mark) && mark->oddness >= RS_COMMON_MARK) ||
            has_few_lines(sample, lines) ||
            (separators >= 6 && mark->spread.count * fields->width >= lines / 2));
}

static double score_of(const rs_sample_text *sample, const rs_mark *mark,
                       const rs_fields_layout *fields) {
    double score = mark->oddness + 2 * ends_file(sample, mark) + ends_lines(mark);
    if (fields->separator.data)
        score += 20 * (fields->fit - 0.8) - 1.5 * (fields->titles || fields->footers);
    /* Records hold fields, so theirs is the rarer mark. Of a mark and its part, it is the whole. */
    return score + 1.0 / (double)mark->spread.count + (double)RS_MIN(mark->text.size, 16) / 50;
}

bool rs_sniff_delimiter(const rs_sample_text *sample, const rs_marks *marks,
                        const rs_layout *by_lines, rs_layout *layout, recsep_error *error) {
    size_t lines = count_lines(rs_first_bytes(sample->text, RS_QUICK_LOOK));
    const rs_fields_layout *table = &by_lines->fields;
    bool is_firm = table->fit == 1 && (table->rows >= 8 || !(table->titles || table->footers));
    double best = 0;
    size_t tried = 0, work = 0;
    for (const rs_mark *mark = marks->list; mark < marks->list + marks->count; mark++) {
        bool could_be = mark->oddness >= RS_UNUSUAL_MARK || ends_lines(mark) || lines <= 1;
        could_be &= !is_within_each_line(mark, lines) || explains_title(mark, table) ||
                    (ends_file(sample, mark) && mark->oddness >= RS_ODD_MARK);
        if (!mark->is_even || !could_be || mark->starts_line > 0.9 || rs_holds(mark->text, ' ') ||
            rs_holds(mark->text, '\t') || (is_firm && !beats_table(mark, table)) ||
            tried++ >= MOST_TRIED)
            continue;
        rs_layout one;
        rs_layout_begin(&one, RS_OPTION_delimiter, "records that end at a delimiter");
        rs_layout_add(&one, mark->text);
        one.eol =
            mark->ends_line * (double)mark->spread.count > 1.5 ||
            (ends_file(sample, mark) && rs_is_line_end(sample->text.data[sample->text.size - 1]));
        RS_TRY(rs_find_separator(sample, marks, &one, NULL, &work, error));
        bool is_table =
            makes_table(sample, mark, &one.fields, lines) && one.fields.fit >= table->fit;
        if (!is_table) {
            one.fields = (rs_fields_layout){0};
            one.escape = 0;
        }
        double score = score_of(sample, mark, &one.fields);
        bool may_be_alone = !is_firm || ends_lines(mark);
        if ((is_table || (may_be_alone && stands_alone(sample, mark, lines))) && score > best) {
            best = score;
            *layout = one;
            layout->is_sure = is_table || ends_lines(mark) || ends_file(sample, mark);
        }
    }
    return true;
}
