#include "sniff/fields.h"

#include "options/options.h"
#include "table/header.h"
#include "table/settings.h"

#define FIRST_RECORDS 120
#define MOST_RECORDS 20000
#define MOST_TITLES 30
#define MOST_FOOTERS 3
#define LONGEST_SEPARATOR 255
#define LEAST_FIT 0.9

bool rs_try_layout(const rs_sample_text *sample, const rs_layout *layout, rs_trial trial,
                   bool *failed, recsep_error *error) {
    recsep_options *options = rs_options_copy(sample->reader->options, error);
    *failed = !options || !rs_layout_set_options(layout, options, error) ||
              !rs_try_settings(sample->reader, rs_options_settings(options), trial, error);
    recsep_options_free(options);
    return !*failed || rs_is_fault_in_data(error) || error->status == RECSEP_BAD_OPTION;
}

/* ---- How well one layout fits ---- */

typedef struct shape {
    uint32_t width; /* 0 if it is blank, and 1 if its quotes are wrong */
    uint32_t offset;
    bool is_comment, is_padded; /* the second has text only in its first field */
} shape;

typedef struct shapes {
    const rs_layout *layout;
    shape *list;
    size_t count, most;
    bool stopped;
} shapes;

static bool take_shape(void *context, const rs_tried_record *record) {
    shapes *self = context;
    const rs_cut_row *row = &record->row;
    shape one = {.offset = (uint32_t)record->offset};
    if (!record->is_blank) {
        bool names_separator = rs_is_separator_line(record->text, self->layout->fields.separator);
        one.width = row->fault || names_separator ? 1 : (uint32_t)row->count;
        one.is_comment = record->text.size && record->text.data[0] == '#';
        one.is_padded = true;
        for (size_t i = 1; i < RS_MIN(row->count, 16); i++)
            one.is_padded &= !record->cells[i].size;
    }
    self->list[self->count++] = one;
    self->stopped =
        self->count == self->most || (self->count > 3 && record->offset >= self->most * RS_KIB);
    return !self->stopped;
}

/* The width that most records of several fields have, if one has a majority. Later ones win a tie,
 * since titles come first. */
static size_t usual_width(const shapes *self) {
    size_t width = 0;
    for (size_t i = self->count, lead = 0; i--;) {
        const shape *one = &self->list[i];
        if (one->width < 2 || one->is_comment)
            continue;
        width = lead ? width : one->width;
        lead = one->width == width ? lead + 1 : lead - 1;
    }
    return width;
}

static void judge(const shapes *self, bool has_end, bool takes_comments, rs_fields_layout *fields) {
    const shape *list = self->list;
    size_t width = usual_width(self);
    size_t first = 0, end = self->count;
    size_t titles = 0;
    bool has_text_above = false;
    for (; first < end && (list[first].width != width || list[first].is_padded); first++) {
        titles += list[first].width && !list[first].is_comment;
        has_text_above |= list[first].width != 0;
    }
    /* Blank lines need no skipping. */
    fields->titles = fields->sure_titles = has_text_above ? first : 0;
    /* A title may happen to hold the separator, but a header has no blank line below it. */
    for (size_t i = first + 1; i < RS_MIN(first + 4, end / 2); i++)
        if (!list[i].width && list[i + 1].width == width && list[i + 2].width &&
            list[i + 3 < end ? i + 3 : i + 2].width)
            titles++, fields->titles = first = i + 1;
    size_t footers = 0;
    for (; has_end && end > first && list[end - 1].width != width; end--)
        footers += list[end - 1].width && !list[end - 1].is_comment;
    size_t fitting = 0, blanks = 0, comments = 0, others = 0;
    for (const shape *one = list + first; one < list + end; one++)
        ++*(one->width == width                 ? &fitting
            : !one->width                       ? &blanks
            : one->is_comment && takes_comments ? &comments
                                                : &others);
    bool has_text_below = false;
    for (size_t i = end; i < self->count; i++)
        has_text_below |= list[i].width != 0;
    /* Blank lines that come now and then part groups of rows, which are the records. */
    bool has_groups = blanks > 2 && blanks > fitting / 100 && blanks + 2 < fitting;
    bool is_table = width > 1 && fitting > 1 && titles + footers < fitting && !has_groups &&
                    titles <= MOST_TITLES && footers <= MOST_FOOTERS && comments <= fitting;
    fields->width = width;
    fields->rows = fitting + others;
    fields->fit = is_table ? rs_share(fitting, fitting + others) : 0;
    fields->has_comments = comments;
    fields->has_bad_rows = others;
    fields->footers = has_text_below ? self->count - end : 0;
}

static bool fit_layout(const rs_sample_text *sample, rs_layout *layout, size_t most, size_t *work,
                       recsep_error *error) {
    most = RS_MIN(most, sample->text.size + 2);
    shapes found = {.layout = layout, .list = malloc(most * sizeof(shape)), .most = most};
    RS_TRY(found.list || rs_fail_memory(error));
    bool failed;
    bool ok = rs_try_layout(sample, layout, (rs_trial){take_shape, &found, 16}, &failed, error);
    *work += found.stopped ? found.list[found.count - 1].offset : sample->text.size;
    bool has_end = sample->is_whole && !found.stopped && !failed;
    rs_fields_layout *fields = &layout->fields;
    fields->end = sample->text.size;
    if (!has_end && found.count) /* the last may have been cut */
        fields->end = found.list[--found.count].offset;
    judge(&found, has_end, layout->rule == RS_BY_LINES, fields);
    /* Only the end of the sample may leave a quote open. */
    if (failed && (sample->is_whole || fields->end < sample->text.size / 2))
        fields->fit = 0;
    free(found.list);
    return ok;
}

/* ---- Quotes and escapes ---- */

/* Whether the byte stands somewhere just before this mark, or just after it. */
static bool adjoins(rs_bytes text, rs_bytes mark, uint8_t byte, bool before) {
    uint8_t sought[RS_LONGEST_RULE + 1];
    memcpy(sought + before, mark.data, mark.size);
    sought[before ? 0 : mark.size] = byte;
    return rs_holds_bytes(text, (rs_bytes){sought, mark.size + 1});
}

/* Whether some field ends with the byte, or starts with it. */
static bool is_at_edge(rs_bytes text, const rs_layout *layout, uint8_t byte, bool at_end) {
    RS_TRY(rs_holds(text, byte));
    return adjoins(text, layout->fields.separator, byte, at_end) ||
           adjoins(text, RS_BYTES("\n"), byte, at_end) ||
           adjoins(text, RS_BYTES("\r"), byte, at_end) ||
           (layout->size && adjoins(text, rs_layout_value(layout), byte, at_end));
}

/* Whether the backslashes are those of a database's dump, which escapes nothing else. */
static bool has_dump_escapes(rs_bytes text, rs_bytes separator) {
    size_t count = 0;
    for (size_t at = 0; (at = rs_find_from(text, at, RS_BYTES("\\"))) + 1 < text.size; at += 2) {
        uint8_t next = text.data[at + 1];
        RS_TRY(rs_is_one_of(next, "\\NnrtbfvZ0.\n\r\t") || next == separator.data[0]);
        /* Where it is only a null, there is nothing to undo. */
        count += next != 'N' || separator.data[0] == '\t';
    }
    return count;
}

typedef struct quoting {
    uint8_t quote, escape;
    bool is_likely;
} quoting;

/* Tries each way to quote and escape that the text shows signs of. The first wins a tie. */
static bool fit_quotes(const rs_sample_text *sample, rs_layout *layout, size_t most, size_t *work,
                       recsep_error *error) {
    rs_bytes text = rs_first_bytes(sample->text, most * RS_KIB);
    rs_bytes separator = layout->fields.separator;
    bool doubles = is_at_edge(text, layout, '"', false) && is_at_edge(text, layout, '"', true);
    bool singles = is_at_edge(text, layout, '\'', false) && is_at_edge(text, layout, '\'', true);
    *work += rs_holds(text, '"') || rs_holds(text, '\'') ? text.size / 2 : 0;
    bool usual = rs_is_quoted_by_default(separator, false);
    bool dump = has_dump_escapes(text, separator);
    const quoting ways[] = {
        {0, '\\', dump && !doubles && !singles},
        {'\'', 0, singles && !doubles},
        {'\'', '\\', singles && rs_holds_bytes(text, RS_BYTES("\\'"))},
        {'"', 0, doubles || usual},
        {'"', '\\', doubles && rs_holds_bytes(text, RS_BYTES("\\\""))},
        {'\'', 0, singles && doubles},
        {0, '\\', dump ? doubles || singles : adjoins(text, separator, '\\', true)},
        {0, 0, !usual || rs_holds(text, '"')}};
    rs_layout best = *layout;
    best.fields.fit = -1;
    for (const quoting *way = ways; way < ways + RS_LENGTH(ways); way++) {
        if (!way->is_likely)
            continue;
        rs_layout tried = *layout;
        tried.fields = (rs_fields_layout){.separator = separator, .quote = way->quote};
        tried.escape = way->escape;
        RS_TRY(fit_layout(sample, &tried, most, work, error));
        const rs_fields_layout *now = &tried.fields, *before = &best.fields;
        if (now->fit > before->fit ||
            (now->fit == before->fit && now->fit > 0 &&
             now->titles + now->footers < before->titles + before->footers))
            best = tried;
        if (best.fields.fit == 1 && !best.fields.titles && !best.fields.footers)
            break;
    }
    *layout = best;
    return true;
}

/* ---- The separator ---- */

static bool is_in_times(rs_bytes text, const rs_mark *mark) {
    size_t count = 0;
    text = rs_first_bytes(text, RS_QUICK_LOOK);
    for (size_t at = 2; at + 3 < text.size; at++)
        count += text.data[at] == ':' && rs_is_digit(text.data[at - 1]) &&
                 rs_is_digit(text.data[at - 2]) && rs_is_digit(text.data[at + 1]) &&
                 rs_is_digit(text.data[at + 2]) && !rs_is_digit(text.data[at + 3]);
    return count > mark->spread.count / 3;
}

/* Prose and code have commas and colons too, so those need more to show for themselves. */
static bool is_convincing(const rs_sample_text *sample, const rs_mark *mark,
                          const rs_fields_layout *fields) {
    bool is_doubtful =
        mark->oddness < RS_COMMON_MARK ||
        (mark->before_space > 0.7 && mark->oddness < RS_ODD_MARK && !rs_holds(mark->text, '|'));
    if (fields->width == 2 && (mark->ends_line > 0.9 || mark->starts_line > 0.9))
        return false;
    if (is_doubtful)
        return fields->fit == 1 && fields->rows > 3 + 2 * fields->titles &&
               (fields->width > 2 || (mark->oddness >= RS_COMMON_MARK && fields->rows >= 20)) &&
               !(rs_same_bytes(mark->text, RS_BYTES(":")) && is_in_times(sample->text, mark));
    return fields->fit >= LEAST_FIT && (fields->fit == 1 || fields->width > 2 ||
                                        mark->oddness >= RS_ODD_MARK || fields->fit > 0.98);
}

static double score_of(const rs_mark *mark, const rs_fields_layout *fields) {
    double score = mark->oddness * mark->oddness * (double)(fields->width - 1);
    for (int i = 0; i < 16; i++)
        score *= fields->fit;
    return fields->titles || fields->footers ? score / 3 : score;
}

/* Of two that fit, where one holds the other, the odder stands. So |~| beats |, but an empty column
 * does not make || the separator. */
static void drop_overlapping(const rs_marks *marks, double *scores) {
    for (size_t i = 0; i < marks->count; i++)
        for (size_t j = 0; j < marks->count; j++) {
            const rs_mark *whole = &marks->list[i], *part = &marks->list[j];
            size_t times = rs_count_within(whole->text, part->text);
            bool is_empty_fields =
                times == whole->text.size && rs_holds_only(part->text, RS_QUOTED_SEPARATORS);
            if (i != j && times && scores[i] > 0 && scores[j] > 0)
                scores[is_empty_fields || whole->oddness <= part->oddness ? i : j] = 0;
        }
}

static size_t place_of_best(const double *scores, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

bool rs_find_separator(const rs_sample_text *sample, const rs_marks *marks, rs_layout *layout,
                       rs_layout *other, size_t *work, recsep_error *error) {
    rs_bytes delimiter = rs_layout_value(layout);
    double scores[RS_MOST_MARKS] = {0};
    rs_layout *tried = malloc(RS_MOST_MARKS * sizeof *tried);
    bool ok = tried || rs_fail_memory(error);
    for (size_t i = 0; ok && i < marks->count && *work < RS_MOST_WORK; i++) {
        const rs_mark *mark = &marks->list[i];
        if (mark->spread.last < RS_MIN(sample->text.size, RS_QUICK_LOOK) / 2 ||
            mark->text.size > LONGEST_SEPARATOR ||
            (layout->rule == RS_OPTION_delimiter && rs_holds_bytes(mark->text, delimiter)))
            continue;
        tried[i] = *layout;
        tried[i].fields.separator = mark->text;
        ok = fit_quotes(sample, &tried[i], FIRST_RECORDS, work, error);
        if (ok && is_convincing(sample, mark, &tried[i].fields))
            scores[i] = score_of(mark, &tried[i].fields);
    }
    if (ok)
        drop_overlapping(marks, scores);
    size_t best = place_of_best(scores, marks->count);
    double best_score = scores[best];
    if (ok && best_score > 0)
        *layout = tried[best];
    scores[best] = 0;
    size_t second = place_of_best(scores, marks->count);
    if (ok && other && scores[second] > best_score / 3)
        *other = tried[second];
    free(tried);
    return ok;
}

bool rs_settle_fields(const rs_sample_text *sample, rs_layout *layout, recsep_error *error) {
    rs_layout whole = *layout;
    RS_TRY(fit_quotes(sample, &whole, MOST_RECORDS, &(size_t){0}, error));
    if (whole.fields.fit > 0)
        *layout = whole;
    else
        layout->fields.has_bad_rows = true;
    layout->is_sure = !layout->fields.has_bad_rows;
    RS_TRY(rs_study_columns(sample, layout, error));
    /* With no header below them, what looked like rows were rows, and must not be skipped. */
    rs_fields_layout *fields = &layout->fields;
    if (fields->titles == fields->sure_titles || fields->has_header)
        return true;
    fields->titles = fields->sure_titles;
    return rs_study_columns(sample, layout, error);
}
