/* Lines and fixed delimiters, with their quotes and escapes. */
#include "scan/literal.h"

/* Small enough that a slice's hits are still in the first-level cache when they become records. */
#define SLICE ((int64_t)16384)
#define COUNTING_SLICE ((int64_t)1 << 20)
#define QUOTES_TO_WEIGH 16
#define QUOTE_GUESS_REACH 65536

/* Keeps the leftmost occurrences that do not overlap. */
static size_t sift(const rs_needle *needle, rs_verifier *verifier, const rs_search *search,
                   size_t count) {
    uint32_t *hits = search->hits;
    size_t width = needle->bytes.size;
    size_t kept = 0;
    size_t free_from = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t at = hits[i];
        bool taken =
            width <= sizeof needle->prefix
                ? (at >= free_from) & rs_needle_prefix_at(needle, search->data, search->size, at)
                : at >= free_from &&
                      rs_needle_verify(needle, verifier, search->data, search->size, at);
        hits[kept] = at;
        kept += taken;
        free_from = taken ? at + width : free_from;
    }
    return kept;
}

/* No delimiter here is the last, so two bytes follow each. A width of 0 is for mixed line ends. */
static void mark_delimiter_ends(const rs_literal *self, const uint8_t *data,
                                const uint32_t *restrict firsts, uint32_t *restrict lasts,
                                size_t count, uint32_t width) {
    if (!width) {
        for (size_t i = 0; i < count; i++)
            lasts[i] = firsts[i] + 1 + (memcmp(data + firsts[i], "\r\n", 2) == 0);
    } else if (self->rule.settings->eol) {
        for (size_t i = 0; i < count; i++) {
            const uint8_t *after = data + firsts[i] + width;
            lasts[i] =
                firsts[i] + width + rs_is_line_end(*after) + (*after == '\r' && after[1] == '\n');
        }
    } else {
        for (size_t i = 0; i < count; i++)
            lasts[i] = firsts[i] + width;
    }
}

/* Makes a record of each of `count` hits that the search wrote to the sink's `ends`. */
static void list_records(const rs_scan *scan, rs_state *state, size_t count, uint32_t width) {
    const rs_literal *self = (const rs_literal *)scan->rule;
    rs_sink *sink = scan->sink;
    uint32_t *starts = sink->starts + sink->listed;
    uint32_t *ends = sink->ends + sink->listed;
    int keep = self->rule.settings->keep;
    starts[0] = (uint32_t)state->start;
    if (keep == RS_KEEP_START)
        memcpy(starts + 1, ends, count * sizeof *ends);
    else
        mark_delimiter_ends(self, scan->window.data, ends, starts + 1, count, width);
    if (keep == RS_KEEP_END)
        memcpy(ends, starts + 1, count * sizeof *ends);
    if (!sink->count) {
        sink->first_start = state->start;
        sink->first_end = ends[0];
    }
    sink->listed += count;
    state->start = starts[count];
}

/* The last quote in [from, stop) that no escape hides, or RS_NOWHERE. None hides `from`. */
static int64_t last_quote(const rs_probe *probe, const uint8_t *data, int64_t from, int64_t stop) {
    for (const uint8_t *quote;
         stop > from && (quote = memrchr(data + from, probe->quote, (size_t)(stop - from)));) {
        stop = quote - data;
        if (!probe->escaped || !rs_follows_escape(data, from, stop, probe->escape))
            return stop;
    }
    return RS_NOWHERE;
}

/* Sets the mode at the end of a slice that began in the state `before`. `record_at` is where the
 * slice's last record starts, past any kept delimiter, or RS_NOWHERE if that is before the slice.
 */
static void end_slice(const rs_literal *self, const uint8_t *data, const rs_state *before,
                      int64_t record_at, uint32_t hiding, rs_state *state) {
    state->mode = hiding;
    if (state->position == record_at)
        state->mode |= self->record_start_mode;
    if (!(hiding & RS_IN_QUOTES)) {
        state->opened = RS_NOWHERE;
        return;
    }
    int64_t from = before->position + ((before->mode & RS_HIDE_NEXT) != 0);
    int64_t quote = last_quote(&self->needle.probe, data, from, state->position);
    if (quote != RS_NOWHERE)
        state->opened = quote;
    state->mode |= quote == RS_NOWHERE
                       ? before->mode & RS_MID_FIELD
                       : rs_literal_open_quote(self, data, quote, quote == record_at);
}

/* Whether a record that starts in the slice could be a comment, or the open one is. */
static bool may_hold_comment(const rs_scan *scan, const rs_state *state, const rs_search *search,
                             size_t count) {
    const rs_literal *self = (const rs_literal *)scan->rule;
    const uint8_t *data = scan->window.data;
    uint8_t first = self->comment.data[0];
    bool found = state->mode & RS_IN_COMMENT ||
                 (state->mode & RS_AT_RECORD_START && data[state->position] == first);
    for (size_t i = 0; search->hits && i < count && !found; i++) {
        int64_t start = rs_literal_end(self, &scan->window, search->hits[i]);
        found = start != RS_NOWHERE && start < (int64_t)search->to && data[start] == first;
    }
    return found;
}

/* Makes a record of each of the search's `count` hits. */
static bool take_hits(const rs_scan *scan, rs_state *state, const rs_search *search, size_t count,
                      bool *undecided) {
    const rs_literal *self = (const rs_literal *)scan->rule;
    const rs_window *window = &scan->window;
    const rs_state before = *state;
    int64_t record_at = before.mode & RS_AT_RECORD_START ? before.position : RS_NOWHERE;
    state->position = (int64_t)search->to;
    if (count) {
        /* The last delimiter goes apart from the rest, since it may reach past the slice. */
        int64_t first = search->hits ? search->hits[count - 1] : (int64_t)search->last;
        int64_t last = rs_literal_end(self, window, first);
        if (count > 1 && search->hits) {
            int64_t previous = search->hits[count - 2];
            record_at = rs_literal_end(self, window, previous);
            if (!scan->sink->counting)
                list_records(scan, state, count - 1,
                             self->lines ? search->line_end_width
                                         : (uint32_t)self->needle.bytes.size);
            else
                state->start = self->rule.settings->keep == RS_KEEP_START ? previous : record_at;
        }
        scan->sink->count += count - 1;
        *undecided = last == RS_NOWHERE;
        RS_TRY(*undecided || rs_cut(scan, state, first, last));
        record_at = *undecided ? record_at : last;
        state->position = *undecided ? first : RS_MAX((int64_t)search->to, last);
    }
    uint32_t hiding = search->hiding;
    if (self->has_fields && search->at_field_start && !(hiding & RS_IN_QUOTES))
        hiding |= RS_QUOTE_MAY_OPEN;
    end_slice(self, window->data, &before, record_at,
              state->position == (int64_t)search->to ? hiding : 0, state);
    return true;
}

/* Where a separator may be starting at the window's end, or that end. */
static int64_t before_unsure_separator(const rs_literal *self, const rs_window *window) {
    rs_bytes separator = self->separator.bytes;
    int64_t at = RS_MAX(window->floor, window->size - (int64_t)separator.size + 1);
    while (at < window->size &&
           rs_has_at(window, at, separator.data, separator.size) != RS_UNDECIDED)
        at++;
    return at;
}

static bool scan_literal(const rs_scan *scan, rs_state *state, int64_t limit) {
    const rs_literal *self = (const rs_literal *)scan->rule;
    const rs_probe *probe = &self->needle.probe;
    const rs_window *window = &scan->window;
    rs_sink *sink = scan->sink;
    int64_t whole = self->lines ? rs_settled_size(window) : window->size - probe->extent;
    int64_t stop = window->final ? limit : RS_MIN(limit, whole);
    if (self->has_fields && !probe->has_fields) {
        bool undecided = false;
        return rs_literal_scan_by_steps(
            scan, state, RS_MIN(stop, before_unsure_separator(self, window)), &undecided);
    }
    rs_verifier verifier = {.stop = (size_t)RS_MAX(RS_MIN(stop, whole), 0)};
    rs_search search = {.data = window->data, .size = (size_t)window->size, .slots = 2};
    bool by_popcount =
        sink->counting && !self->needs_sifting && !self->rule.settings->eol && !self->comment.data;

    for (bool undecided = false; state->position < stop && !undecided;) {
        int64_t from = state->position;
        /* Under keep=start, a delimiter at the very start ends no record, so it goes by itself. */
        bool opening = self->rule.settings->keep == RS_KEEP_START && from == state->start;
        int64_t to = RS_MIN(stop, from + (opening ? 1 : by_popcount ? COUNTING_SLICE : SLICE));
        RS_TRY(by_popcount ||
               rs_sink_reserve(sink, (size_t)(to - from) + RS_HIT_SLACK, scan->error));
        search.from = (size_t)from;
        search.to = (size_t)to;
        search.hits = by_popcount ? NULL : sink->ends + sink->listed;
        search.hiding = state->mode;
        search.at_field_start =
            self->has_fields
                ? state->mode & RS_QUOTE_MAY_OPEN
                : probe->checks_quotes && (state->mode & (RS_AT_RECORD_START | RS_IN_COMMENT) ||
                                           rs_is_field_edge(probe, window->data[from - 1]));
        size_t count = self->rule.kernel->search(probe, &search);
        if (self->needs_sifting && search.hits)
            count = sift(&self->needle, &verifier, &search, count);
        if (search.doubtful ||
            (self->comment.data && may_hold_comment(scan, state, &search, count)))
            RS_TRY(rs_literal_scan_by_steps(scan, state, to, &undecided));
        else
            RS_TRY(take_hits(scan, state, &search, count, &undecided));
    }
    return true;
}

static bool finish_literal(const rs_scan *scan, rs_state *state) {
    if (state->mode & RS_IN_QUOTES)
        return rs_fail_unclosed(
            scan, state->opened,
            "the quote that opens here never closes; if a backslash hides quotes in this "
            "file, set escape");
    return rs_finish_delimited(scan, state);
}

/* A quote that opens tends to have a field's edge before it, and one that closes, after it. */
static bool seems_quoted(const rs_probe *probe, const rs_window *window, int64_t at) {
    const uint8_t *data = window->data;
    int64_t stop = RS_MIN(window->size - 1, at + QUOTE_GUESS_REACH);
    int votes = 0;
    int closes = 1; /* 1 if the next quote would close one that is open at the start, or -1 */
    for (int seen = 0; seen < QUOTES_TO_WEIGH && abs(votes) < 3 && at < stop; seen++, at++) {
        const uint8_t *quote = memchr(data + at, probe->quote, (size_t)(stop - at));
        if (!quote)
            break;
        at = quote - data;
        if (at == window->floor ||
            (probe->escaped && rs_follows_escape(data, window->floor, at, probe->escape)))
            continue;
        votes += closes * (rs_is_field_edge(probe, quote[1]) - rs_is_field_edge(probe, quote[-1]) +
                           rs_is_alphanumeric(quote[-1]) - rs_is_alphanumeric(quote[1]));
        closes = -closes;
    }
    return votes > 0;
}

static void guess_literal(const rs_rule *rule, const rs_window *window, unsigned which,
                          rs_state *state) {
    const rs_probe *probe = &((const rs_literal *)rule)->needle.probe;
    if (probe->quoted && seems_quoted(probe, window, state->position) != which) {
        state->mode = RS_IN_QUOTES;
        state->opened = RS_EARLIER;
    }
}

static bool may_be_hidden(const rs_probe *probe, const uint8_t *data, int64_t at) {
    return probe->escaped &&
           (data[at - 1] == probe->escape || (data[at - 1] == '\r' && data[at] == '\n'));
}

/* A scan is right from any position that no occurrence spans and no escape hides, so go back until
 * there is one. */
static bool pin_literal(const rs_rule *rule, const rs_window *window, rs_state *state) {
    const rs_literal *self = (const rs_literal *)rule;
    rs_bytes bytes = self->needle.bytes;
    int64_t reach = self->needle.probe.extent;
    int64_t at = self->lines ? window->size - 1 : window->size - reach - 3;
    while (at - reach - rule->look_behind - self->needle.probe.escaped >= window->floor) {
        if (may_be_hidden(&self->needle.probe, window->data, at)) {
            at--;
            continue;
        }
        const uint8_t *spanning =
            self->overlaps
                ? memmem(window->data + at - reach, (size_t)(2 * reach), bytes.data, bytes.size)
                : NULL;
        if (!spanning) {
            state->position = at;
            return true;
        }
        at = spanning - window->data;
    }
    return false;
}

static bool init(rs_rule *rule, recsep_error *error) {
    (void)error;
    rs_literal *self = (rs_literal *)rule;
    const rs_settings *settings = rule->settings;
    rs_probe *probe = &self->needle.probe;
    self->lines = !settings->delimiter.data;
    if (self->lines) {
        self->needle = self->unhidden = (rs_needle){.probe.kind = RS_PROBE_LINE_END, .exact = true};
    } else {
        rs_needle_init(&self->needle, settings->delimiter);
        self->unhidden = self->needle;
        self->overlaps = rs_overlaps_itself(settings->delimiter);
        if (self->overlaps && probe->kind == RS_PROBE_TWO)
            probe->kind = RS_PROBE_TWIN;
        self->needs_sifting =
            !self->needle.exact || (self->overlaps && probe->kind != RS_PROBE_TWIN);
    }
    probe->quoted = settings->quote.data;
    probe->quote = probe->quoted ? settings->quote.data[0] : 0;
    probe->escaped = settings->escape.data;
    probe->escape = probe->escaped ? settings->escape.data[0] : 0;

    self->has_fields = probe->quoted && settings->separator.data;
    if (self->has_fields) {
        rs_needle_init(&self->separator, settings->separator);
        probe->separator = settings->separator.data[0];
        probe->has_fields = self->lines && settings->separator.size == 1 && !probe->escaped &&
                            !settings->trim_fields;
        self->field_start_mode =
            RS_QUOTE_MAY_OPEN | (settings->trim_fields ? RS_PASSES_BLANKS : 0U);
    }
    probe->checks_quotes = probe->quoted && !settings->quote_anywhere && !self->has_fields;
    uint8_t one = probe->quoted ? probe->quote : probe->escape;
    uint8_t other = probe->escaped ? probe->escape : probe->quote;
    self->hiders = (rs_probe){.kind = RS_PROBE_ANY, .bytes = {one, other, one, other}};
    if (probe->quoted || probe->escaped)
        self->comment = settings->comment;
    self->record_start_mode =
        self->field_start_mode |
        (probe->checks_quotes || self->comment.data ? RS_AT_RECORD_START : 0U);

    rule->initial.mode = self->record_start_mode;
    rule->scan = scan_literal;
    rule->finish = finish_literal;
    rule->guess = guess_literal;
    rule->guesses = probe->quoted ? 2 : 1;
    /* In a comment an escape hides nothing, and only a record's start tells a comment. */
    rule->pin = probe->quoted || self->comment.data ? NULL : pin_literal;
    return true;
}

const rs_rule_type rs_literal_rule = {sizeof(rs_literal), init};
