#include "engine/advice.h"

#include <inttypes.h>

/* So many records in a row are taken for all, so that a read that stops early is warned too. */
#define ENOUGH_LINE_ENDS 8
#define CRLF_SEARCH ((int64_t)1 << 20)
#define ROOT_SEARCH (16 * RS_KIB)

static bool is_open(const rs_adviser *adviser, rs_advice_kind kind) {
    return !(adviser->settled >> kind & 1);
}

static void settle(rs_adviser *adviser, rs_job *job, rs_advice_kind kind, bool give) {
    if (give && is_open(adviser, kind))
        job->advice |= 1U << kind;
    adviser->settled |= 1U << kind;
}

void rs_adviser_init(rs_adviser *adviser, const rs_plan *plan) {
    const rs_settings *settings = plan->settings;
    bool eol_might_help = settings->delimiter.data && !settings->eol && !settings->trim &&
                          settings->keep != RS_KEEP_START && !rs_holds(settings->delimiter, '\n') &&
                          !rs_holds(settings->delimiter, '\r');
    unsigned ruled_out = (unsigned)!eol_might_help << RS_LEADING_LINE_ENDS |
                         (unsigned)!settings->xml.data << RS_UNCLOSED_ROOT;
    /* The rest are about a whole file, so they are left to the range that sees its start. */
    *adviser = (rs_adviser){.settled = (plan->range.start ? ~(1U << RS_STRAY_QUOTE) : ruled_out) |
                                       (unsigned)settings->quote_anywhere << RS_STRAY_QUOTE};
}

bool rs_adviser_wants_records(const rs_adviser *adviser) {
    return is_open(adviser, RS_LEADING_LINE_ENDS);
}

static void watch_matches(rs_adviser *adviser, rs_job *job) {
    const rs_window *window = &job->window;
    if (!job->sink.matched && job->base + window->floor < CRLF_SEARCH && !adviser->has_crlf) {
        int64_t from = RS_MAX(window->floor, window->size - (int64_t)job->piece.size - 1);
        adviser->has_crlf = memmem(window->data + from, (size_t)(window->size - from), "\r\n", 2);
    }
    if (job->sink.matched || window->final)
        settle(adviser, job, RS_NEVER_MATCHES,
               !job->sink.matched && job->base + window->size > job->origin);
}

static void watch_line_ends(rs_adviser *adviser, rs_job *job) {
    const rs_sink *sink = &job->sink;
    bool possible = true;
    /* A file's first record follows no delimiter, and one that reaches back may not be in memory.
     */
    size_t first =
        job->first_listed + (!job->records_before || sink->first_start < job->window.floor);
    for (size_t i = first;
         possible && i < sink->listed && adviser->leading_line_ends < ENOUGH_LINE_ENDS; i++) {
        possible =
            sink->ends[i] > sink->starts[i] && rs_is_line_end(job->window.data[sink->starts[i]]);
        adviser->leading_line_ends++;
    }
    if (!possible || job->window.final || adviser->leading_line_ends == ENOUGH_LINE_ENDS)
        settle(adviser, job, RS_LEADING_LINE_ENDS, possible && adviser->leading_line_ends);
}

/* Finds the first element that is left open by its own tag, and returns what follows its name. */
static const char *find_root(const char *text, const char **name) {
    while ((text = strchr(text, '<'))) {
        const char *end = strncmp(text, "<!--", 4) == 0        ? strstr(text, "-->")
                          : strncmp(text, "<![CDATA[", 9) == 0 ? strstr(text, "]]>")
                          : text[1] == '?'                     ? strstr(text, "?>")
                                                               : NULL;
        if (!end && text[1] != '!' && text[1] != '?') {
            end = strchr(text, '>');
            *name = text + 1;
            return end && end[-1] != '/' && text[1] != '/' ? *name + strcspn(*name, " \t\r\n/>")
                                                           : NULL;
        }
        /* A declaration may quote markup. */
        for (char quote = 0; !end && *++text && (quote || (*text != '>' && *text != '['));)
            quote = (char)(quote                           ? (*text == quote ? 0 : quote)
                           : *text == '"' || *text == '\'' ? *text
                                                           : 0);
        text = end ? end : text;
    }
    return NULL;
}

static bool closes_root(rs_adviser *adviser, const rs_kernel *kernel, const uint8_t *data,
                        size_t size) {
    const char *closing = adviser->root_closing;
    size_t length = adviser->root_size;
    rs_needle needle;
    rs_finder finder;
    rs_needle_init(&needle, (rs_bytes){(const uint8_t *)closing, length});
    rs_finder_init(&finder, kernel, &needle, data, (int64_t)size - (int64_t)length, (int64_t)size);
    for (int64_t at = 0; (at = rs_finder_next(&finder, at)) != RS_NOT_FOUND; at++)
        if (data[(size_t)at + length] == '>' || rs_is_space(data[(size_t)at + length]))
            return true;
    /* Then byte by byte over the two ends, for a tag that two pieces share. */
    for (size_t at = 0; at < size; at++) {
        if (at == length + 1 && size > 2 * length + 1) {
            at = size - length;
            adviser->root_matched = 0;
        }
        size_t matched = adviser->root_matched;
        if (matched == length && (data[at] == '>' || rs_is_space(data[at])))
            return true;
        adviser->root_matched = matched < length && data[at] == (uint8_t)closing[matched]
                                    ? matched + 1
                                    : data[at] == '<';
    }
    return false;
}

static void watch_root(rs_adviser *adviser, const rs_plan *plan, rs_job *job) {
    const uint8_t *data = job->window.data + job->window.size - job->piece.size;
    size_t size = job->piece.size;
    rs_buffer *head = &adviser->head;
    bool closed = false;
    if (!adviser->knows_root) {
        recsep_error ignored;
        size_t taken = RS_MIN(size, ROOT_SEARCH - head->size);
        closed = !rs_buffer_append(head, data, taken, &ignored) ||
                 !rs_buffer_append(head, "", 1, &ignored);
        if (!closed && --head->size < ROOT_SEARCH && !job->window.final)
            return;
        const char *name = NULL;
        const char *end = closed ? NULL : find_root((const char *)head->data, &name);
        closed = !end || (size_t)(end - name) + 2 >= sizeof adviser->root_closing;
        if (!closed) {
            adviser->root_size = (size_t)(end - name) + 2;
            memcpy(stpcpy(adviser->root_closing, "</"), name, adviser->root_size - 2);
            closed = closes_root(adviser, plan->kernel, head->data, head->size);
        }
        adviser->knows_root = true;
        data += taken;
        size -= taken;
    }
    closed = closed || closes_root(adviser, plan->kernel, data, size);
    if (closed || job->window.final)
        settle(adviser, job, RS_UNCLOSED_ROOT, !closed);
}

void rs_advise(rs_adviser *adviser, const rs_plan *plan, rs_job *job) {
    if (job->sink.stray_quote != RS_TO_THE_END && is_open(adviser, RS_STRAY_QUOTE)) {
        adviser->stray_quote =
            job->offsets_true ? (uint64_t)(job->base + job->sink.stray_quote) : RECSEP_UNKNOWN;
        settle(adviser, job, RS_STRAY_QUOTE, true);
    }
    if (job->failed)
        return;
    if (is_open(adviser, RS_NEVER_MATCHES))
        watch_matches(adviser, job);
    if (is_open(adviser, RS_LEADING_LINE_ENDS))
        watch_line_ends(adviser, job);
    if (is_open(adviser, RS_UNCLOSED_ROOT))
        watch_root(adviser, plan, job);
}

void rs_adviser_free(rs_adviser *adviser) {
    rs_buffer_free(&adviser->head);
}

#define WARN(warnings, offset, ...)                                                                \
    rs_error_set(&(warnings)->list[(warnings)->count++], RECSEP_OK, offset, __VA_ARGS__)

static void warn(rs_warnings *warnings, const rs_adviser *adviser, const rs_plan *plan,
                 rs_advice_kind kind) {
    rs_bytes delimiter = plan->settings->delimiter;
    switch (kind) {
    case RS_NEVER_MATCHES:
        WARN(warnings, RECSEP_UNKNOWN, "%s never occurs; %s", plan->rule->row->sought,
             adviser->has_crlf && rs_holds(delimiter, '\n') && !rs_holds(delimiter, '\r')
                 ? "it has LF and this file has CRLF, so write \\r\\n for each \\n, or use "
                   "paragraphs or a regex"
                 : "check the delimiter or rule, and the encoding");
        break;
    case RS_LEADING_LINE_ENDS:
        WARN(warnings, RECSEP_UNKNOWN,
             "the records after the first start with a line end; set eol to "
             "make that part of the delimiter");
        break;
    case RS_STRAY_QUOTE:
        WARN(warnings, adviser->stray_quote,
             "a quote opens straight after a letter or digit, and hides delimiters up to the next "
             "quote; if it is only text, as in 5\" nail, unset quote or set escape");
        break;
    case RS_UNCLOSED_ROOT:
        WARN(warnings, RECSEP_UNKNOWN,
             "the first element, <%s>, never closes; unless this is a "
             "fragment, the file is cut short",
             adviser->root_closing + 2);
        break;
    default:
        WARN(warnings, RECSEP_UNKNOWN,
             "this looks like UTF-16 with no byte-order mark; if so, set "
             "encoding to utf-16le or utf-16be");
    }
}

void rs_warn_of_advice(rs_warnings *warnings, const rs_adviser *adviser, const rs_plan *plan,
                       const rs_job *job) {
    for (rs_advice_kind kind = 0; kind < RS_ADVICE_KINDS; kind++) {
        if (!(job->advice >> kind & 1) || warnings->files[kind]++ >= RS_WARNINGS_PER_KIND)
            continue;
        warn(warnings, adviser, plan, kind);
        rs_error_locate(&warnings->list[warnings->count - 1], job->batch.path, job->batch.file);
    }
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void rs_warn_of_totals(rs_warnings *warnings, const rs_plan *plan, recsep_progress totals) {
    static const char *const topics[RS_ADVICE_KINDS] = {
        "a rule that never matches", "records that start with a line end", "a stray quote",
        "a first element that never closes", "UTF-16 with no mark"};
    for (size_t kind = 0; kind < RS_ADVICE_KINDS; kind++) {
        size_t more = warnings->files[kind] - RS_MIN(warnings->files[kind], RS_WARNINGS_PER_KIND);
        if (more)
            WARN(warnings, RECSEP_UNKNOWN, "the warning about %s holds for %zu more file%s",
                 topics[kind], more, plural(more));
    }
    bool hadoop = plan->settings->hadoop_max_length != UINT64_MAX;
    if (totals.skipped)
        WARN(warnings, RECSEP_UNKNOWN, "skipped %" PRIu64 " record%s too long for %s",
             totals.skipped, plural(totals.skipped),
             hadoop ? "mapreduce.input.linerecordreader.line.maxlength" : "max-length");
    if (totals.truncated)
        WARN(warnings, RECSEP_UNKNOWN, "truncated %" PRIu64 " record%s to max-length",
             totals.truncated, plural(totals.truncated));
}
