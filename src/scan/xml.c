/* The outermost XML elements of one name. No other element is looked at. */
#include "scan/xml.h"

#include "scan/needle.h"

/* A mode is one of these, with the open quote of a tag in its second byte. */
enum { TEXT, COMMENT, CDATA, INSTRUCTION, DECLARATION, OPENING_TAG, CLOSING_TAG };
#define PLACE(mode) ((mode) & 0xFF)
#define QUOTE_SHIFT 8

/* A run of empty elements may end at once, so the look ahead starts short. */
#define FIRST_SLICE 256
#define SHORTEST_USEFUL_RUN 8

static const struct {
    const char *opening, *closing, *name;
} markup[] = {[COMMENT] = {"<!--", "-->", "comment"},
              [CDATA] = {"<![CDATA[", "]]>", "CDATA section"},
              [INSTRUCTION] = {"<?", "?>", "processing instruction"},
              [DECLARATION] = {.name = "declaration"},
              [OPENING_TAG] = {.name = "tag"},
              [CLOSING_TAG] = {.name = "tag"}};

typedef struct xml_rule {
    rs_rule rule;
    rs_probe probe;
    rs_needle name;
} xml_rule;

/* Whether the name is at `at`, with no more of a name after it: 1 or 0, or RS_UNDECIDED. */
RS_INLINE int has_name(const rs_window *window, const rs_needle *name, int64_t at) {
    size_t size = name->bytes.size;
    int64_t after = at + (int64_t)size;
    if (after >= window->size) {
        int answer = rs_has_at(window, at, name->bytes.data, size);
        return answer && !window->final ? RS_UNDECIDED : answer;
    }
    uint8_t next = window->data[after];
    return rs_needle_prefix_at(name, window->data, (size_t)window->size, (size_t)at) &&
           (next == '>' || rs_is_space(next) || next == '/') &&
           (size <= sizeof name->prefix || memcmp(window->data + at, name->bytes.data, size) == 0);
}

/* These two say what the '<' at `at` opens, or RS_UNDECIDED, and set `after` to where its inside
 * starts. This one is for "<!" and "<?". */
static int classify_special(const rs_window *window, int64_t at, int64_t *after) {
    for (int kind = COMMENT; kind <= INSTRUCTION; kind++) {
        size_t size = strlen(markup[kind].opening);
        int answer = rs_has_at(window, at, markup[kind].opening, size);
        *after = at + (int64_t)size;
        if (answer)
            return answer == RS_UNDECIDED ? RS_UNDECIDED : kind;
    }
    const uint8_t *data = window->data;
    *after = at + 3;
    return *after <= window->size && data[at + 2] >= 'A' && data[at + 2] <= 'Z' ? DECLARATION
                                                                                : TEXT;
}

RS_INLINE int classify(const rs_window *window, const rs_needle *name, int64_t at, int64_t *after) {
    uint8_t next = window->data[at + 1];
    if (next == '!' || next == '?')
        return classify_special(window, at, after);
    bool closing = next == '/';
    int named = has_name(window, name, at + 1 + closing);
    *after = at + 1 + closing + (int64_t)name->bytes.size;
    return named == RS_UNDECIDED ? RS_UNDECIDED
           : !named              ? TEXT
           : closing             ? CLOSING_TAG
                                 : OPENING_TAG;
}

RS_INLINE void enter(rs_state *state, int kind, int64_t at) {
    state->opened = at;
    state->mode = (uint32_t)kind;
    if (!state->depth) {
        state->start = at;
        state->mode |= kind == OPENING_TAG ? 0 : RS_OUTSIDE;
    }
}

/* The markup that was open ends at `end`. */
RS_INLINE bool leave(const rs_scan *scan, rs_state *state, int64_t end) {
    uint32_t kind = PLACE(state->mode);
    if (kind == OPENING_TAG)
        state->depth += scan->window.data[end - 2] != '/';
    else if (kind == CLOSING_TAG && state->depth)
        state->depth--;
    scan->sink->matched |= kind == OPENING_TAG;
    if (!state->depth) {
        RS_TRY(state->mode & RS_OUTSIDE || rs_emit(scan, state->start, end));
        state->start = RS_NOWHERE;
    }
    state->mode = TEXT;
    state->opened = RS_NOWHERE;
    state->position = end;
    return true;
}

/* These three return where the open markup ends, or advance the state and return RS_NOWHERE. */
RS_INLINE int64_t find_closing(const rs_window *window, rs_state *state, int64_t limit) {
    const char *closing = markup[PLACE(state->mode)].closing;
    int64_t size = (int64_t)strlen(closing);
    int64_t stop = RS_MIN(limit, window->size - size + 1);
    for (int64_t at = state->position; at < stop; at++) {
        const uint8_t *last = memchr(window->data + at + size - 1, '>', (size_t)(stop - at));
        if (!last)
            break;
        at = last - window->data - size + 1;
        if (memcmp(window->data + at, closing, (size_t)size) == 0)
            return at + size;
    }
    state->position = RS_MAX(state->position, window->final ? limit : stop);
    return RS_NOWHERE;
}

RS_INLINE int64_t find_tag_end(const rs_kernel *kernel, const rs_window *window, rs_state *state,
                               int64_t limit) {
    uint8_t quote = (uint8_t)(state->mode >> QUOTE_SHIFT);
    if (!quote && state->position < limit && window->data[state->position] == '>')
        return state->position + 1;
    rs_tag_walk walk = {window->data, (size_t)window->size, (size_t)state->position,
                        quote ? quote : '"', quote != 0};
    if (kernel->skip_tag(&walk, (size_t)limit, PLACE(state->mode) == DECLARATION ? '[' : '>'))
        return (int64_t)walk.at;
    state->mode &= ~(0xFFU << QUOTE_SHIFT);
    state->mode |= walk.in_quotes ? (uint32_t)walk.quote << QUOTE_SHIFT : 0;
    state->position = limit;
    return RS_NOWHERE;
}

RS_INLINE int64_t find_markup_end(const rs_kernel *kernel, const rs_window *window, rs_state *state,
                                  int64_t limit) {
    return PLACE(state->mode) <= INSTRUCTION ? find_closing(window, state, limit)
                                             : find_tag_end(kernel, window, state, limit);
}

/* Where a tag of the name opens, if only white space lies between `at` and it; or RS_NOWHERE. */
RS_INLINE int64_t next_opening(const rs_window *window, const rs_needle *name, int64_t at,
                               int64_t limit) {
    while (at < limit && rs_is_space(window->data[at]))
        at++;
    return at < limit && window->data[at] == '<' && has_name(window, name, at + 1) == 1
               ? at
               : RS_NOWHERE;
}

/* That of the last value in the empty element that ends at `end`, if it is written as usual. */
static uint8_t likely_quote(const rs_window *window, int64_t end) {
    int64_t last = end - 3;
    last -= last > window->floor && window->data[last] == ' ';
    return last >= window->floor && window->data[last] == '\'' ? '\'' : '"';
}

/* Takes the empty elements that follow one, as long as only white space lies between them and they
 * keep to one kind of quote. All quotes are then in tags, so the tags' ends can be listed in bulk.
 */
static __attribute__((noinline)) bool take_empty_elements(const rs_scan *scan, int64_t *position,
                                                          int64_t limit) {
    /* Copies stay in registers. */
    const rs_window window = scan->window;
    const rs_needle name = ((const xml_rule *)scan->rule)->name;
    int64_t end = *position;
    rs_tag_walk walk = {window.data, (size_t)window.size, (size_t)end, likely_quote(&window, end),
                        false};
    uint32_t stops[RS_TAG_SLICE + RS_HIT_SLACK];
    bool goes_on = next_opening(&window, &name, end, limit) != RS_NOWHERE;
    for (size_t slice = FIRST_SLICE; goes_on && walk.at < (size_t)limit;
         slice = RS_MIN(2 * slice, RS_TAG_SLICE)) {
        size_t count = scan->rule->kernel->list_tag_stops(
            &walk, RS_MIN(walk.at + slice, (size_t)limit), stops);
        for (const uint32_t *stop = stops; stop < stops + count; stop++) {
            int64_t start = next_opening(&window, &name, end, *stop);
            goes_on = start != RS_NOWHERE && memcmp(window.data + *stop - 1, "/>", 2) == 0;
            if (!goes_on)
                break;
            end = (int64_t)*stop + 1;
            RS_TRY(rs_emit(scan, start, end));
        }
    }
    *position = end;
    return true;
}

/* A short run costs more than it saves, so after each one, more empty elements pass with no try. */
typedef struct run_tries {
    size_t pause, left;
} run_tries;

RS_INLINE bool try_run(const rs_scan *scan, rs_state *state, int64_t limit, run_tries *tries) {
    if (tries->left) {
        tries->left--;
        return true;
    }
    size_t before = scan->sink->count;
    int64_t end = state->position;
    RS_TRY(take_empty_elements(scan, &end, limit));
    state->position = end;
    tries->left = tries->pause =
        scan->sink->count - before < SHORTEST_USEFUL_RUN ? 2 * tries->pause + 1 : 0;
    return true;
}

static bool scan_xml(const rs_scan *scan, rs_state *shared_state, int64_t limit) {
    rs_state state = *shared_state; /* a copy can stay in registers */
    const xml_rule *self = (const xml_rule *)scan->rule;
    const rs_window *window = &scan->window;
    int64_t stop = window->final ? limit : RS_MIN(limit, window->size - self->probe.reach);
    rs_cursor cursor;
    rs_cursor_init(&cursor, self->rule.kernel, &self->probe, window->data, stop, window->size);
    run_tries tries = {0};
    bool ok = true;
    while (ok && state.position < limit) {
        if (state.mode == TEXT) {
            int64_t at = rs_cursor_next(&cursor, state.position);
            int64_t after = 0;
            int kind =
                at == RS_NOT_FOUND ? RS_UNDECIDED : classify(window, &self->name, at, &after);
            if (kind == RS_UNDECIDED) {
                state.position = at == RS_NOT_FOUND ? RS_MAX(state.position, stop) : at;
                break;
            }
            state.position = kind == TEXT ? at + 1 : after;
            if (kind == TEXT)
                continue;
            enter(&state, kind, at);
            if (after >= limit)
                break;
        }
        int64_t end = find_markup_end(self->rule.kernel, window, &state, limit);
        if (end == RS_NOWHERE)
            break;
        bool is_opening = PLACE(state.mode) == OPENING_TAG;
        ok = leave(scan, &state, end) &&
             (!is_opening || state.depth || try_run(scan, &state, limit, &tries));
    }
    *shared_state = state;
    return ok;
}

static rs_bytes name_at(const rs_window *window, int64_t at) {
    const uint8_t *data = window->data;
    int64_t end = at;
    while (end < window->size && data[end] && !rs_is_space(data[end]) && !strchr("</>", data[end]))
        end++;
    return (rs_bytes){data + at, (size_t)(end - at)};
}

bool rs_xml_first_element(const rs_kernel *kernel, const rs_window *window, rs_bytes *name) {
    *name = (rs_bytes){0};
    for (int64_t at = window->floor; at + 2 < window->size; at++) {
        if (window->data[at] != '<')
            continue;
        if (window->data[at + 1] == '/')
            return true;
        rs_needle own_name;
        rs_needle_init(&own_name, name_at(window, at + 1));
        rs_state inside = {0};
        int kind = classify(window, &own_name, at, &inside.position);
        if (kind == TEXT)
            continue;
        inside.mode = (uint32_t)kind;
        int64_t end = kind == RS_UNDECIDED ? RS_NOWHERE
                                           : find_markup_end(kernel, window, &inside, window->size);
        if (end == RS_NOWHERE)
            break;
        if (kind == OPENING_TAG) {
            if (window->data[end - 2] != '/')
                *name = own_name.bytes;
            return true;
        }
        at = end - 1;
    }
    return window->final;
}

static bool finish_xml(const rs_scan *scan, rs_state *state) {
    bool in_markup = state->mode != TEXT;
    return state->start == RS_NOWHERE ||
           rs_fail_unclosed(scan, in_markup ? state->opened : state->start,
                            "the %s that opens here never closes; the file may be cut short",
                            in_markup ? markup[PLACE(state->mode)].name : "element");
}

static void guess_xml(const rs_rule *rule, const rs_window *window, unsigned which,
                      rs_state *state) {
    (void)rule, (void)window;
    state->depth = which;
    if (which == 0)
        state->start = RS_NOWHERE;
}

static bool init(rs_rule *rule, recsep_error *error) {
    rs_bytes name = rule->settings->xml;
    if (strcspn((const char *)name.data, " \t\n\v\f\r<>/!?\"'=") != name.size)
        return rs_fail_option(error, "xml takes the element's name alone, such as page, not \"%s\"",
                              (const char *)name.data);
    ((xml_rule *)rule)->probe =
        (rs_probe){.kind = RS_PROBE_MARKUP, .bytes = {name.data[0]}, .reach = 2};
    rs_needle_init(&((xml_rule *)rule)->name, name);
    rule->scan = scan_xml;
    rule->finish = finish_xml;
    rule->guess = guess_xml;
    rule->guesses = 2;
    rule->initial.start = RS_NOWHERE;
    rule->settles_at_record = true;
    return true;
}

const rs_rule_type rs_xml_rule = {sizeof(xml_rule), init};
