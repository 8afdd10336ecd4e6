#include "format.h"

#include "json.h"

#define STRIDE 64
#define SHORT_COPY 16
#define LONGEST_NUMBER 20
#define MOST_HIGHLIGHTS 256
#define HIGHLIGHT "\033[1;31m"
#define PLAIN "\033[0m"

static text option(const request *asked, const char *name) {
    text value = {0};
    value.data = recsep_get(asked->options, name, &value.size);
    return value;
}

format format_for(const request *asked) {
    text keep = option(asked, "keep");
    text open = option(asked, "open");
    bool kept = keep.data && (keep.data[0] | 0x20) != 'd';
    format how = {.asked = asked, .json = is_jsonl(asked), .separator = asked->separator};
    if (how.separator.data)
        return how;
    how.separator = (text){"\n", kept && !how.json ? 0 : 1};
    if (command_bit(asked->command) != GREP || how.json || kept)
        return how;
    if (option(asked, "paragraphs").data)
        how.separator = (text){"\n\n", 2};
    else if (open.data && memchr(open.data, '\n', open.size))
        how.separator.size = 0;
    else if (!open.data && !option(asked, "xml").data)
        how.own_delimiters = true;
    how.lines =
        how.own_delimiters && !option(asked, "delimiter").data && !option(asked, "regex").data;
    how.eol = option(asked, "eol").data;
    return how;
}

unsigned format_columns(const format *how) {
    return how->json ? RECSEP_TEXT : how->own_delimiters ? RECSEP_DELIMITERS : 0;
}

seam seam_after(const format *how, const recsep_batch *batch, size_t i) {
    uint32_t end = batch->delimiter_ends[i];
    if (end == batch->delimiter_starts[i] || !(how->lines || how->eol) ||
        batch->data[end - 1] == '\n')
        return SEAM_CLOSED;
    return batch->data[end - 1] == '\r' ? SEAM_AFTER_CR : SEAM_BEFORE_EOL;
}

/* Copies whole strides, which is faster than an exact length; what follows overwrites the excess.
 */
static inline char *put_loosely(char *out, const char *data, size_t size,
                                const char *readable_end) {
    if (size > (size_t)4 * STRIDE || (size_t)(readable_end - data) < size + STRIDE)
        return mempcpy(out, data, size);
    memcpy(out, data, STRIDE);
    for (size_t done = STRIDE; done < size; done += STRIDE)
        memcpy(out + done, data + done, STRIDE);
    return out + size;
}

/* Text that recurs on every record, padded so that a short one is a single move. */
typedef struct label {
    char padded[SHORT_COPY];
    text whole;
} label;

static label label_of(text words) {
    label made = {.whole = words};
    memcpy(made.padded, words.data, MIN(words.size, SHORT_COPY));
    return made;
}

static inline char *put_label(char *out, const label *words) {
    if (words->whole.size > SHORT_COPY)
        return mempcpy(out, words->whole.data, words->whole.size);
    memcpy(out, words->padded, SHORT_COPY);
    return out + words->whole.size;
}

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))

/* Successive numbers mostly share all but their last four digits. */
typedef struct counter {
    uint64_t high;
    size_t size;
    char digits[LONGEST_NUMBER + 4];
} counter;

static inline char *put_number(char *out, counter *last, uint64_t number) {
    uint64_t high = number / 10000;
    unsigned low = (unsigned)(number % 10000);
    if (high != last->high) {
        last->high = high;
        last->size = 0;
        for (uint64_t rest = high; rest; rest /= 10)
            last->size++;
        for (size_t at = last->size; at--; high /= 10)
            last->digits[at] = (char)('0' + high % 10);
    }
    memcpy(out, last->digits, sizeof last->digits);
    out += last->size;
    for (unsigned place = 1000; place; place /= 10) {
        *out = (char)('0' + low / place % 10);
        out += number >= place || place == 1;
    }
    return out;
}

static char *put_columns(char *out, const format *how, const recsep_batch *batch, size_t i,
                         text path, counter *counters) {
    for (size_t c = 0; c < how->asked->column_count; c++) {
        column which = how->asked->columns[c];
        if (how->json)
            out = which == PATH     ? PUT(out, "\"path\":\"")
                  : which == NUMBER ? PUT(out, "\"number\":")
                                    : PUT(out, "\"offset\":");
        out = which == PATH ? mempcpy(out, path.data, path.size)
                            : put_number(out, &counters[which],
                                         which == NUMBER ? batch->numbers[i] : batch->offsets[i]);
        out = !how->json ? PUT(out, "\t") : which == PATH ? PUT(out, "\",") : PUT(out, ",");
    }
    return out;
}

/* A terminal gets control characters as escapes, but for those that only lay text out. */
static char *put_shown(char *out, const format *how, const char *data, size_t size) {
    if (!how->terminal)
        return mempcpy(out, data, size);
    for (size_t at = 0, from = 0; at <= size; at++) {
        bool crlf = at + 1 < size && data[at] == '\r' && data[at + 1] == '\n';
        if (at < size && data[at] != '\n' && data[at] != '\t' && !crlf)
            continue;
        out += recsep_printable(out, 4 * (at - from) + 1, data + from, at - from);
        if (at < size)
            *out++ = data[at];
        from = at + 1;
    }
    return out;
}

static char *put_highlighted(char *out, const format *how, const char *data, size_t size) {
    size_t edges[MOST_HIGHLIGHTS][2];
    size_t count = !how->highlighter
                       ? 0
                       : recsep_find_matches(how->highlighter, how->asked->pattern_option, data,
                                             size, edges, MOST_HIGHLIGHTS);
    size_t done = 0;
    for (size_t i = 0; i < count; done = edges[i++][1]) {
        out = PUT(put_shown(out, how, data + done, edges[i][0] - done), HIGHLIGHT);
        out = PUT(put_shown(out, how, data + edges[i][0], edges[i][1] - edges[i][0]), PLAIN);
    }
    return put_shown(out, how, data + done, size - done);
}

static char *room(recsep_batch *batch, size_t more) {
    char *start = recsep_scratch(batch, batch->output_size + more + JSON_SLACK + STRIDE);
    if (!start)
        die("out of memory");
    return start + batch->output_size;
}

/* Where one byte lies between all records, the whole batch is copied at once and those replaced. */
static bool put_at_once(char *out, const recsep_batch *batch, size_t count, char separator) {
    const uint32_t *starts = batch->starts;
    const uint32_t *ends = batch->ends;
    uint32_t uneven = 0;
    for (size_t i = 1; i < count; i++)
        uneven |= starts[i] - ends[i - 1] - 1;
    uint32_t first = starts[0];
    if (!uneven)
        memcpy(out, batch->data + first, ends[count - 1] - first);
    for (size_t i = 0; !uneven && i < count; i++)
        out[ends[i] - first] = separator;
    return !uneven;
}

static void format_values(const format *how, recsep_batch *batch, size_t count) {
    const label separator = label_of(how->separator);
    const char *data = batch->data;
    const char *readable_end = data + batch->size;
    const uint32_t *starts = batch->starts;
    const uint32_t *ends = batch->ends;
    size_t span = ends[count - 1] - starts[0];
    char *start = room(batch, span + count * separator.whole.size);
    char *out = start;
    if (separator.whole.size == 1 && put_at_once(out, batch, count, separator.padded[0]))
        out += span + 1;
    else
        for (size_t i = 0; i < count; i++)
            out = put_label(put_loosely(out, data + starts[i], ends[i] - starts[i], readable_end),
                            &separator);
    batch->output_size = (size_t)(out - start);
}

/* Room is made as the records come, since few need as much as they might. */
static char *make_room(recsep_batch *batch, char *out, char **limit, size_t size) {
    if (size <= (size_t)(*limit - out))
        return out;
    batch->output_size = (size_t)(out - (char *)batch->output);
    size = MAX(size, batch->output_size);
    out = room(batch, size);
    *limit = out + size;
    return out;
}

void format_batch(const format *how, recsep_batch *batch, size_t count, size_t *bounds) {
    batch->output_size = 0;
    bool decorated = how->terminal || how->highlighter;
    if (!how->json && !how->own_delimiters && !how->asked->column_count && !decorated && !bounds) {
        format_values(how, batch, count);
        return;
    }
    const label separator = label_of(how->separator);
    const char *readable_end = batch->data + batch->size;
    text path = how->asked->column_count ? path_as_column(batch->path, how->json, how->terminal)
                                         : (text){0};
    counter counters[COLUMNS] = {0};
    size_t growth = decorated ? JSON_GROWTH + sizeof HIGHLIGHT PLAIN : how->json ? JSON_GROWTH : 1;
    size_t overhead =
        path.size + separator.whole.size + (size_t)COLUMNS * (LONGEST_NUMBER + SHORT_COPY);
    size_t guess = (size_t)(batch->ends[count - 1] - batch->starts[0]) * 3 / 2 + overhead;
    char *out = room(batch, guess);
    char *limit = out + guess;
    for (size_t i = 0; i < count; i++) {
        const char *value = batch->data + batch->starts[i];
        size_t size = batch->ends[i] - batch->starts[i];
        text own = {0};
        if (how->own_delimiters)
            own = (text){batch->data + batch->delimiter_starts[i],
                         batch->delimiter_ends[i] - batch->delimiter_starts[i]};
        out = make_room(batch, out, &limit, (size + own.size) * growth + overhead);
        if (bounds)
            bounds[i] = (size_t)(out - (char *)batch->output);
        if (how->json) {
            out = put_columns(PUT(out, "{"), how, batch, i, path, counters);
            out = PUT(put_json(PUT(out, "\"value\":\""), value, size, readable_end), "\"}");
        } else {
            if (how->own_delimiters && i && !how->asked->column_count && (size || own.size) &&
                seam_needs_line_feed(seam_after(how, batch, i - 1), *(size ? value : own.data)))
                *out++ = '\n';
            out = put_columns(out, how, batch, i, path, counters);
            out = decorated ? put_highlighted(out, how, value, size)
                            : put_loosely(out, value, size, readable_end);
        }
        if (own.size)
            out = put_shown(out, how, own.data, own.size);
        else if (!how->own_delimiters || how->lines)
            out = put_label(out, &separator);
    }
    batch->output_size = (size_t)(out - (char *)batch->output);
    if (bounds)
        bounds[count] = batch->output_size;
    free((char *)path.data);
}
