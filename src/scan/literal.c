/* Lines and fixed delimiters, with their quotes and escapes. */
#include "scan/needle.h"
#include "scan/rule.h"

/* Small enough that a slice's hits are still in the first-level cache when they become records. */
#define SLICE ((int64_t)16384)
#define COUNTING_SLICE ((int64_t)1 << 20)
#define QUOTES_TO_WEIGH 16
#define QUOTE_GUESS_REACH 65536

typedef struct literal_rule {
    rs_rule rule;
    rs_needle needle; /* for lines, only its probe */
    bool lines;
    bool needs_sifting; /* some hits of the probe are false, or overlap */
} literal_rule;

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

/* RS_NOWHERE if bytes that have not come decide it. */
static int64_t delimiter_end(const literal_rule *self, const rs_window *window, int64_t at) {
    if (self->lines)
        return rs_after_line_end(window, at);
    at += (int64_t)self->needle.bytes.size;
    if (!self->rule.settings->eol)
        return at;
    if (!window->final && at >= rs_settled_size(window))
        return RS_NOWHERE;
    return at < window->size && rs_is_line_end(window->data[at]) ? rs_after_line_end(window, at)
                                                                 : at;
}

/* No delimiter here is the last, so two bytes follow each. A width of 0 is for mixed line ends. */
static void mark_delimiter_ends(const literal_rule *self, const uint8_t *data,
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
    const literal_rule *self = (const literal_rule *)scan->rule;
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

/* The last quote before `stop` that no escape hides. */
static int64_t last_quote(const rs_probe *probe, const uint8_t *data, const rs_state *before,
                          int64_t stop) {
    int64_t from = before->position + ((before->mode & RS_HIDE_NEXT) != 0);
    for (const uint8_t *quote;
         stop > from && (quote = memrchr(data + from, probe->quote, (size_t)(stop - from)));) {
        stop = quote - data;
        if (!probe->escaped || !rs_follows_escape(data, from, stop, probe->escape))
            return stop;
    }
    return before->opened;
}

static bool scan_literal(const rs_scan *scan, rs_state *state, int64_t limit) {
    const literal_rule *self = (const literal_rule *)scan->rule;
    const rs_probe *probe = &self->needle.probe;
    const rs_window *window = &scan->window;
    rs_sink *sink = scan->sink;
    int64_t whole = self->lines ? rs_settled_size(window) : window->size - probe->extent;
    int64_t stop = window->final ? limit : RS_MIN(limit, whole);
    rs_verifier verifier = {.stop = (size_t)RS_MAX(RS_MIN(stop, whole), 0)};
    rs_search search = {
        .data = window->data, .size = (size_t)window->size, .slots = 2, .stray = SIZE_MAX};
    bool by_popcount = sink->counting && !self->needs_sifting && !self->rule.settings->eol;
    const rs_state before = *state;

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
        search.after_word = from > window->floor && rs_is_alphanumeric(window->data[from - 1]);
        size_t count = self->rule.kernel->search(probe, &search);
        if (self->needs_sifting && search.hits)
            count = sift(&self->needle, &verifier, &search, count);

        /* The last delimiter goes apart from the rest, since it may reach past the slice. */
        int64_t first = !count        ? RS_NOWHERE
                        : search.hits ? search.hits[count - 1]
                                      : (int64_t)search.last;
        if (count > 1 && !sink->counting)
            list_records(scan, state, count - 1,
                         self->lines ? search.line_end_width : (uint32_t)self->needle.bytes.size);
        else if (count > 1 && search.hits)
            state->start = self->rule.settings->keep == RS_KEEP_START
                               ? search.hits[count - 2]
                               : delimiter_end(self, window, search.hits[count - 2]);
        sink->count += count ? count - 1 : 0;
        int64_t last = count ? delimiter_end(self, window, first) : from;
        undecided = last == RS_NOWHERE;
        RS_TRY(!count || undecided || rs_cut(scan, state, first, last));
        state->position = undecided ? first : RS_MAX(to, last);
        state->mode = state->position == to ? search.hiding : 0;
    }
    if (search.stray != SIZE_MAX)
        sink->stray_quote = RS_MIN(sink->stray_quote, (int64_t)search.stray);
    state->opened = state->mode & RS_IN_QUOTES
                        ? last_quote(probe, window->data, &before, state->position)
                        : RS_NOWHERE;
    return true;
}

static bool finish_literal(const rs_scan *scan, rs_state *state) {
    if (state->mode & RS_IN_QUOTES)
        return rs_fail(
            scan->error, RECSEP_BAD_DATA, (uint64_t)state->opened,
            "the quote that opens here never closes; if a backslash hides quotes in this "
            "file, set escape");
    return rs_finish_delimited(scan, state);
}

static bool is_field_edge(int byte) {
    return rs_is_line_end(byte) || byte == ',' || byte == '\t' || byte == ';' || byte == '|' ||
           byte == ':';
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
        votes += closes * (is_field_edge(quote[1]) - is_field_edge(quote[-1]) +
                           rs_is_alphanumeric(quote[-1]) - rs_is_alphanumeric(quote[1]));
        closes = -closes;
    }
    return votes > 0;
}

static void guess_literal(const rs_rule *rule, const rs_window *window, unsigned which,
                          rs_state *state) {
    const rs_probe *probe = &((const literal_rule *)rule)->needle.probe;
    if (probe->quoted && seems_quoted(probe, window, state->position) != which) {
        state->mode = RS_IN_QUOTES;
        state->opened = RS_EARLIER;
    }
}

/* A scan is right from any position that no occurrence spans, so go back until there is one. */
static bool pin_literal(const rs_rule *rule, const rs_window *window, rs_state *state) {
    const literal_rule *self = (const literal_rule *)rule;
    rs_bytes bytes = self->needle.bytes;
    int64_t reach = self->needle.probe.extent;
    int64_t at = self->lines ? window->size - 1 : window->size - reach - 3;
    while (at - reach - rule->look_behind >= window->floor) {
        const uint8_t *spanning =
            self->needle.overlaps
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
    literal_rule *self = (literal_rule *)rule;
    const rs_settings *settings = rule->settings;
    rs_probe *probe = &self->needle.probe;
    self->lines = !settings->delimiter.data;
    if (self->lines) {
        probe->kind = RS_PROBE_LINE_END;
    } else {
        rs_needle_init(&self->needle, settings->delimiter);
        if (self->needle.overlaps && probe->kind == RS_PROBE_TWO)
            probe->kind = RS_PROBE_TWIN;
        self->needs_sifting =
            !self->needle.exact || (self->needle.overlaps && probe->kind != RS_PROBE_TWIN);
    }
    probe->quoted = settings->quote.data;
    probe->quote = probe->quoted ? settings->quote.data[0] : 0;
    probe->escaped = settings->escape.data;
    probe->escape = probe->escaped ? settings->escape.data[0] : 0;

    rule->scan = scan_literal;
    rule->finish = finish_literal;
    rule->guess = guess_literal;
    rule->guesses = probe->quoted ? 2 : 1;
    rule->pin = probe->quoted || probe->escaped ? NULL : pin_literal;
    return true;
}

const rs_rule_type rs_literal_rule = {sizeof(literal_rule), init};
