#include "write/format.h"

#include "base/copy.h"
#include "write/json.h"
#include "write/row_format.h"

#define SHORT_COPY 16
/* Bytes past the last record that a formatter may write to. */
#define SLACK (RS_JSON_SLACK + RS_COPY_STRIDE)
_Static_assert(RS_COMPACT_SLACK < SLACK, "the kernel writes past a value");
#define LONGEST_NUMBER 20
#define LONGEST_COLUMN (SHORT_COPY + LONGEST_NUMBER + 4)
#define PRINTABLE_GROWTH 4
#define MOST_HIGHLIGHTS 256
#define HIGHLIGHT "\033[1;31m"
#define PLAIN "\033[0m"
#define JSON_OPENING "{\"value\":\""
#define JSON_CLOSING "\"}"
#define JSON_AT_A_TIME 256

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))

/* ---- Pieces of a record ---- */

/* Text that recurs on every record, padded so that a short one is a single move. */
typedef struct label {
    char padded[SHORT_COPY];
    rs_bytes whole;
} label;

static label label_of(rs_bytes words) {
    label made = {.whole = words};
    memcpy(made.padded, words.data, RS_MIN(words.size, SHORT_COPY));
    return made;
}

static inline char *put_label(char *out, const label *words) {
    if (words->whole.size > SHORT_COPY)
        return mempcpy(out, words->whole.data, words->whole.size);
    memcpy(out, words->padded, SHORT_COPY);
    return out + words->whole.size;
}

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

static size_t room_for_path(const recsep_batch *batch) {
    return RS_JSON_GROWTH * RS_MAX(strlen(batch->path), strlen(batch->path_text));
}

/* As text, a path holds no character that could pass for a separator. */
static char *put_path(char *out, bool json, bool terminal, const recsep_batch *batch) {
    const char *path = json ? batch->path_text : batch->path;
    size_t size = strlen(path);
    if (json)
        return terminal ? rs_put_printable_json(out, path, size)
                        : rs_put_json(out, path, size, path + size);
    bool plain = !terminal;
    for (size_t i = 0; i < size; i++)
        plain &= (uint8_t)path[i] >= 0x20;
    return plain ? mempcpy(out, path, size)
                 : out + recsep_printable(out, PRINTABLE_GROWTH * size + 1, path, size);
}

/* A terminal gets control characters as escapes, but for those that only lay text out. */
static char *put_shown(char *out, const rs_format *format, const char *data, size_t size) {
    if (!format->terminal)
        return mempcpy(out, data, size);
    for (size_t at = 0, from = 0; at <= size; at++) {
        bool crlf = at + 1 < size && data[at] == '\r' && data[at + 1] == '\n';
        if (at < size && data[at] != '\n' && data[at] != '\t' && !crlf)
            continue;
        out += recsep_printable(out, PRINTABLE_GROWTH * (at - from) + 1, data + from, at - from);
        if (at < size)
            *out++ = data[at];
        from = at + 1;
    }
    return out;
}

static char *put_highlighted(char *out, const rs_format *format, rs_bytes value) {
    const char *data = (const char *)value.data;
    size_t edges[MOST_HIGHLIGHTS][2];
    size_t count = format->highlighted
                       ? rs_filter_find_all(format->highlighted, value, edges, MOST_HIGHLIGHTS)
                       : 0;
    size_t done = 0;
    for (size_t i = 0; i < count; done = edges[i++][1]) {
        out = PUT(put_shown(out, format, data + done, edges[i][0] - done), HIGHLIGHT);
        out = PUT(put_shown(out, format, data + edges[i][0], edges[i][1] - edges[i][0]), PLAIN);
    }
    return put_shown(out, format, data + done, value.size - done);
}

static inline char *put_joint(char *out, const rs_format *format, rs_joint joint,
                              rs_bytes delimiter) {
    if (joint.delimiter)
        out = put_shown(out, format, (const char *)delimiter.data, delimiter.size);
    *out = '\n';
    return out + joint.line_feed;
}

/* ---- Columns ---- */

typedef struct column {
    char key[SHORT_COPY]; /* for JSON */
    size_t key_size;
    const uint64_t *numbers; /* NULL for the path */
    counter last;
    const char *path; /* where the first record has it */
    size_t path_size;
} column;

static void prepare_columns(column *columns, const rs_format *format, const recsep_batch *batch) {
    for (size_t c = 0; c < format->columns.count; c++) {
        recsep_column which = format->columns.list[c];
        column *one = &columns[c];
        one->numbers = recsep_column_numbers(batch, which);
        if (!format->json)
            continue;
        char *end = stpcpy(PUT(one->key, "\""), recsep_column_at(which)->name);
        one->key_size = (size_t)(stpcpy(end, one->numbers ? "\":" : "\":\"") - one->key);
    }
}

RS_INLINE char *put_columns(char *out, const rs_format *format, bool json, column *columns,
                            size_t count, const recsep_batch *batch, size_t i) {
    for (column *one = columns; one < columns + count; one++) {
        if (json)
            out = (char *)memcpy(out, one->key, SHORT_COPY) + one->key_size;
        if (one->numbers) {
            out = put_number(out, &one->last, one->numbers[i]);
        } else if (one->path) {
            out = mempcpy(out, one->path, one->path_size);
        } else {
            one->path = out;
            out = put_path(out, json, format->terminal, batch);
            one->path_size = (size_t)(out - one->path);
        }
        if (json)
            out = one->numbers ? PUT(out, ",") : PUT(out, "\",");
        else
            *out++ = format->column_end;
    }
    return out;
}

static size_t overhead_for(const rs_format *format, const recsep_batch *batch) {
    for (size_t c = 0; c < format->columns.count; c++)
        if (format->columns.list[c] == RECSEP_COLUMN_PATH)
            return format->overhead + room_for_path(batch);
    return format->overhead;
}

/* ---- Formatters ---- */

/* The compiler makes one of these for each use, without the branches that it has no need of. */
RS_INLINE void put_records(const rs_format *shared, const recsep_batch *shared_batch,
                           rs_formatted *to, bool json, bool own_delimiters) {
    /* Copies, which no write to the output can be taken to change. */
    const rs_format format = *shared;
    const recsep_batch batch = *shared_batch;
    const rs_formatted was = *to;
    const label separator = label_of(format.separator);
    const size_t overhead = overhead_for(shared, shared_batch);
    const char *readable_end = batch.data + batch.size;
    column columns[RECSEP_COLUMN_COUNT] = {0};
    prepare_columns(columns, shared, shared_batch);
    const rs_delimiting *delimiting = &shared->delimiting;
    bool joints = !json && format.joints_within_batch;
    rs_tail tail = joints && was.next > was.first
                       ? rs_tail_of(delimiting, shared_batch, was.next - 1)
                       : RS_NO_RECORD;
    char *out = was.data + was.size;
    size_t i = was.next;
    for (; i < was.stop; i++) {
        rs_bytes value = rs_value_at(&batch, i);
        rs_bytes own = own_delimiters ? rs_own_delimiter(delimiting, &batch, i) : (rs_bytes){0};
        const char *data = (const char *)value.data;
        if ((value.size + own.size) * format.growth + overhead >
            (size_t)(was.data + was.capacity - out))
            break;
        if (joints) {
            out = put_joint(out, shared, rs_joint_before(delimiting, tail, &batch, i),
                            delimiting->delimiter);
            tail = rs_tail_of(delimiting, &batch, i);
        }
        const char *start = out;
        out = put_columns(json ? PUT(out, "{") : out, shared, json, columns, format.columns.count,
                          shared_batch, i);
        if (json) {
            out = PUT(out, "\"value\":\"");
            out = PUT(format.terminal ? rs_put_printable_json(out, data, value.size)
                                      : rs_put_json(out, data, value.size, readable_end),
                      JSON_CLOSING);
        } else if (format.terminal || format.highlighted) {
            out = put_highlighted(out, shared, value);
        } else {
            out = rs_copy_loosely(out, data, value.size, readable_end);
        }
        if (was.starts) {
            was.starts[i - was.first] = (uint32_t)(start - was.data);
            was.ends[i - was.first] = (uint32_t)(out - was.data);
        }
        out = !own_delimiters ? put_label(out, &separator)
              : format.terminal
                  ? put_shown(out, shared, (const char *)own.data, own.size)
                  : rs_copy_loosely(out, (const char *)own.data, own.size,
                                    own.data == delimiting->delimiter.data ? (const char *)own.data
                                                                           : readable_end);
    }
    to->size = (size_t)(out - was.data);
    to->next = i;
}

static void put_json_records(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    put_records(format, batch, to, true, false);
}

/* With no columns, all that lies between two values is the same, and is written in one move. */
static void put_bare_json_records(const rs_format *format, const recsep_batch *batch,
                                  rs_formatted *to) {
    rs_json_texts texts = {.data = batch->data, .readable_end = batch->data + batch->size};
    if (to->starts ||
        format->separator.size + strlen(JSON_OPENING JSON_CLOSING) > sizeof texts.after) {
        put_json_records(format, batch, to);
        return;
    }
    char *end =
        mempcpy(PUT(texts.after, JSON_CLOSING), format->separator.data, format->separator.size);
    texts.after_size = (size_t)(PUT(end, JSON_OPENING) - texts.after);
    for (size_t most = JSON_AT_A_TIME; (texts.count = RS_MIN(most, to->stop - to->next));) {
        texts.starts = batch->starts + to->next;
        texts.ends = batch->ends + to->next;
        size_t span = texts.ends[texts.count - 1] - texts.starts[0];
        if (span * format->growth + (texts.count - 1) * texts.after_size + format->overhead >
            to->capacity - to->size) {
            most = texts.count / 2;
            continue;
        }
        end = rs_put_json_texts(PUT(to->data + to->size, JSON_OPENING), &texts);
        to->size = (size_t)(end - to->data) - strlen(JSON_OPENING);
        to->next += texts.count;
    }
}

static void put_text_records(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    put_records(format, batch, to, false, false);
}

static void put_with_own_delimiters(const rs_format *format, const recsep_batch *batch,
                                    rs_formatted *to) {
    put_records(format, batch, to, false, true);
}

/* A terminal's copy is first made beyond the room that its escapes can take. */
static char *put_compact(char *out, const rs_format *format, const recsep_batch *batch, size_t i) {
    rs_bytes value = rs_value_at(batch, i);
    uint8_t *start = (uint8_t *)out + (format->terminal ? value.size * PRINTABLE_GROWTH + 1 : 0);
    uint8_t *end = format->kernel->compact_json(value, batch->size - batch->starts[i], start);
    return format->terminal ? put_shown(out, format, (char *)start, (size_t)(end - start))
                            : (char *)end;
}

/* With columns, each is the `value` of an object. */
static void put_json_values(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    const label separator = label_of(format->separator);
    const size_t overhead = overhead_for(format, batch);
    size_t count = format->columns.count;
    column columns[RECSEP_COLUMN_COUNT] = {0};
    prepare_columns(columns, format, batch);
    for (size_t i = to->next;
         i < to->stop &&
         rs_value_at(batch, i).size * format->growth + overhead <= to->capacity - to->size;
         to->next = ++i) {
        char *out = to->data + to->size;
        if (count)
            out = PUT(put_columns(PUT(out, "{"), format, true, columns, count, batch, i),
                      "\"value\":");
        out = put_compact(out, format, batch, i);
        if (count)
            out = PUT(out, "}");
        if (to->starts) {
            to->starts[i - to->first] = (uint32_t)to->size;
            to->ends[i - to->first] = (uint32_t)(out - to->data);
        }
        to->size = (size_t)(put_label(out, &separator) - to->data);
    }
}

/* Where one byte lies between all records, they are copied at once and those bytes replaced. */
static bool put_at_once(char *out, const char *data, const uint32_t *starts, const uint32_t *ends,
                        size_t count, char separator) {
    uint32_t uneven = 0;
    for (size_t i = 1; i < count; i++)
        uneven |= starts[i] - ends[i - 1] - 1;
    uint32_t first = starts[0];
    if (!uneven)
        memcpy(out, data + first, ends[count - 1] - first);
    for (size_t i = 0; !uneven && i < count; i++)
        out[ends[i] - first] = separator;
    return !uneven;
}

/* Bare values, each followed by the separator. */
static void put_values(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    const label separator = label_of(format->separator);
    const char *data = batch->data;
    const char *readable_end = data + batch->size;
    const uint32_t *starts = batch->starts + to->next;
    const uint32_t *ends = batch->ends + to->next;
    size_t count = to->stop - to->next;
    while (count && ends[count - 1] - starts[0] + count * separator.whole.size + SLACK >
                        to->capacity - to->size)
        count /= 2;
    for (size_t i = 0, at = to->size; to->starts && i < count; i++, at += separator.whole.size) {
        to->starts[to->next - to->first + i] = (uint32_t)at;
        to->ends[to->next - to->first + i] = (uint32_t)(at += ends[i] - starts[i]);
    }
    char *out = to->data + to->size;
    if (count && separator.whole.size == 1 &&
        put_at_once(out, data, starts, ends, count, separator.padded[0]))
        out += (size_t)(ends[count - 1] - starts[0]) + 1;
    else
        for (size_t i = 0; i < count; i++)
            out =
                put_label(rs_copy_loosely(out, data + starts[i], ends[i] - starts[i], readable_end),
                          &separator);
    to->size = (size_t)(out - to->data);
    to->next += count;
}

/* Whole lines that end in LF need no joints, and most do. */
static void put_kept_lines(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    size_t i = to->next - (to->next > to->first);
    while (i + 1 < to->stop && batch->data[batch->ends[i] - 1] == '\n')
        i++;
    (i + 1 < to->stop ? put_text_records : put_values)(format, batch, to);
}

/* ---- Setting up ---- */

/* What the rule takes for a delimiter, where that is always the same. */
static rs_bytes fixed_delimiter(const rs_rule *rule) {
    switch (rule->row->ending) {
    case RS_BY_DELIMITER:
        return rule->settings->delimiter;
    case RS_BY_BLANK_LINE:
        return RS_BYTES("\n\n");
    case RS_BY_OWN_CLOSING:
        return rs_holds(rule->settings->open, '\n') ? RS_BYTES("") : RS_BYTES("\n");
    default:
        return RS_BYTES("\n");
    }
}

static bool may_lose_kept_delimiters(const rs_settings *settings) {
    return settings->trim || settings->too_long == RS_TOO_LONG_TRUNCATE;
}

static bool choose_delimiting(rs_format *format, const rs_write_options *options,
                              const rs_rule *rule, bool from_input, recsep_error *error) {
    const rs_settings *settings = rule->settings;
    rs_ending ending = rule->row->ending;
    rs_delimiting *how = &format->delimiting;
    *how = (rs_delimiting){.lines = ending == RS_BY_LINE_END || ending == RS_BY_NEXT_RECORD,
                           .eol = settings->eol,
                           .has_columns = format->columns.count,
                           .delimiter = fixed_delimiter(rule),
                           .escape = settings->escape};
    bool given = options->output_delimiter.data;
    format->separator = given ? options->output_delimiter : RS_BYTES("\n");
    if (format->json)
        return true;
    if (given || (!settings->keep && from_input && !options->own_delimiters)) {
        /* With the rule's own delimiter, its quotes, escapes and comments still hold. */
        format->by_rule = ending <= RS_BY_DELIMITER && !how->has_columns && !settings->keep &&
                          !settings->eol && rs_same_bytes(format->separator, how->delimiter) &&
                          given == (ending == RS_BY_DELIMITER);
        return true;
    }
    format->by_rule = true;
    if (settings->keep) {
        how->place = settings->keep == RS_KEEP_END ? RS_AT_VALUE_END : RS_AT_VALUE_START;
        format->separator = RS_BYTES("");
        format->joints_within_batch =
            may_lose_kept_delimiters(settings) ||
            (settings->keep == RS_KEEP_END && settings->alters_records && (how->lines || how->eol));
    } else if (from_input && rs_rule_is_delimited(rule)) {
        how->place = RS_AFTER_VALUE;
        format->joints_within_batch = how->lines || how->eol;
    } else {
        format->separator = how->delimiter;
    }
    return format->separator.data ||
           rs_fail_option(error, "a regex gives no delimiter to write; set output-delimiter");
}

bool rs_format_init(rs_format *format, const rs_write_options *options, const rs_plan *plan,
                    bool from_input, recsep_error *error) {
    *format = (rs_format){.json = rs_writes_json(options),
                          .kernel = plan->kernel,
                          .terminal = options->terminal,
                          .column_end = options->colons ? ':' : '\t',
                          .columns = options->columns};
    bool compact = options->format == RS_FORMAT_JSON;
    const char *filter = (const char *)options->highlight.data;
    if (filter && !(format->highlighted = rs_filters_find(&plan->filters, filter)))
        return rs_fail_option(error, "highlight names no filter that is set: \"%s\"", filter);
    RS_TRY(choose_delimiting(format, options, plan->rule, from_input, error));

    bool own = format->delimiting.place == RS_AFTER_VALUE;
    bool bare = !format->columns.count && !format->terminal && !format->highlighted;
    bool whole = from_input && !may_lose_kept_delimiters(plan->settings);
    format->put = compact                                ? put_json_values
                  : format->json && bare                 ? put_bare_json_records
                  : format->json                         ? put_json_records
                  : own                                  ? put_with_own_delimiters
                  : bare && !format->joints_within_batch ? put_values
                  : bare && whole                        ? put_kept_lines
                                                         : put_text_records;
    format->request = format->columns.request | (format->json && !compact ? RECSEP_TEXT
                                                 : own                    ? RECSEP_DELIMITERS
                                                                          : 0U);
    format->growth = format->json ? RS_JSON_GROWTH : format->terminal ? PRINTABLE_GROWTH : 1;
    size_t joint = format->delimiting.delimiter.size * format->growth + 1;
    format->overhead = joint + format->columns.count * LONGEST_COLUMN +
                       sizeof JSON_OPENING JSON_CLOSING +
                       (format->highlighted ? MOST_HIGHLIGHTS * sizeof HIGHLIGHT PLAIN : 0) +
                       format->separator.size + SLACK;
    return true;
}

size_t rs_format_room(const rs_format *format, const recsep_batch *batch, size_t i) {
    if (format->rows)
        return rs_row_text_size(format->rows, batch, i) * format->growth + format->overhead;
    size_t own = format->delimiting.place == RS_AFTER_VALUE
                     ? rs_own_delimiter(&format->delimiting, batch, i).size
                     : 0;
    return (rs_value_at(batch, i).size + own) * format->growth + overhead_for(format, batch);
}

size_t rs_format_estimate(const rs_format *format, const recsep_batch *batch) {
    size_t span = batch->ends[batch->count - 1] - batch->starts[0];
    size_t added = format->put == put_values ? batch->count * format->separator.size : span / 2;
    if (format->put == put_bare_json_records)
        added += batch->count * (strlen(JSON_OPENING JSON_CLOSING) + format->separator.size);
    if (format->rows)
        added += batch->count * format->rows->keys.size;
    return span + added + overhead_for(format, batch);
}

bool rs_format_joint(const rs_format *format, rs_joint joint, rs_bytes delimiter, rs_buffer *out,
                     recsep_error *error) {
    RS_TRY(rs_buffer_reset(out, delimiter.size * PRINTABLE_GROWTH + 1, error));
    char *start = (char *)out->data;
    out->size = (size_t)(put_joint(start, format, joint, delimiter) - start);
    return true;
}

bool rs_format_for_terminal(const rs_format *format, rs_bytes bytes, rs_buffer *out,
                            recsep_error *error) {
    RS_TRY(rs_buffer_reset(out, bytes.size * PRINTABLE_GROWTH + 1, error));
    char *start = (char *)out->data;
    out->size = (size_t)(put_shown(start, format, (const char *)bytes.data, bytes.size) - start);
    return true;
}

bool rs_format_path(const rs_write_options *options, const recsep_batch *batch, rs_buffer *out,
                    recsep_error *error) {
    RS_TRY(rs_buffer_reset(out, room_for_path(batch) + SLACK, error));
    *put_path((char *)out->data, rs_writes_json(options), options->terminal, batch) = 0;
    return true;
}
