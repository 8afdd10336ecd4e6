/* The outermost XML elements of one name. No other element is looked at. */
#include "scan/xml.h"

#include "scan/needle.h"

/* A mode is one of these, with the open quote of a tag in its second byte. */
enum { TEXT, COMMENT, CDATA, INSTRUCTION, DECLARATION, OPENING_TAG, CLOSING_TAG };
#define PLACE(mode) ((mode) & 0xFF)
#define QUOTE_SHIFT 8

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
} xml_rule;

/* What the '<' at `at` opens, or RS_UNDECIDED. Sets `after` to where its inside starts. */
static int classify(const rs_window *window, rs_bytes name, int64_t at, int64_t *after) {
    const uint8_t *data = window->data;
    if (data[at + 1] == '!' || data[at + 1] == '?') {
        for (int kind = COMMENT; kind <= INSTRUCTION; kind++) {
            size_t size = strlen(markup[kind].opening);
            int answer = rs_has_at(window, at, markup[kind].opening, size);
            *after = at + (int64_t)size;
            if (answer)
                return answer == RS_UNDECIDED ? RS_UNDECIDED : kind;
        }
        *after = at + 3;
        return *after <= window->size && data[at + 2] >= 'A' && data[at + 2] <= 'Z' ? DECLARATION
                                                                                    : TEXT;
    }
    bool closing = data[at + 1] == '/';
    int named = rs_has_at(window, at + 1 + closing, name.data, name.size);
    *after = at + 1 + closing + (int64_t)name.size;
    if (named == RS_UNDECIDED || (named && *after == window->size && !window->final))
        return RS_UNDECIDED;
    bool whole_name = named && (*after == window->size || rs_is_space(data[*after]) ||
                                data[*after] == '/' || data[*after] == '>');
    return !whole_name ? TEXT : closing ? CLOSING_TAG : OPENING_TAG;
}

static void enter(rs_state *state, int kind, int64_t at) {
    state->opened = at;
    state->mode = (uint32_t)kind;
    if (!state->depth) {
        state->start = at;
        state->mode |= kind == OPENING_TAG ? 0 : RS_OUTSIDE;
    }
}

/* The markup that was open ends at `end`. */
static bool leave(const rs_scan *scan, rs_state *state, int64_t end) {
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

/* These two return where the open markup ends, or advance the state and return RS_NOWHERE. */
static int64_t find_closing(const rs_window *window, rs_state *state, int64_t limit) {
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

static int64_t find_tag_end(const rs_window *window, rs_state *state, int64_t limit) {
    uint32_t quote = state->mode >> QUOTE_SHIFT & 0xFF;
    bool declaration = PLACE(state->mode) == DECLARATION;
    for (int64_t at = state->position; at < limit; at++) {
        uint8_t byte = window->data[at];
        if (quote) {
            const uint8_t *mate = memchr(window->data + at, (int)quote, (size_t)(limit - at));
            at = mate ? mate - window->data : limit;
            quote = mate ? 0 : quote;
        } else if (byte == '"' || byte == '\'') {
            quote = byte;
        } else if (byte == '>' || (declaration && byte == '[')) {
            return at + 1;
        }
    }
    state->mode = (state->mode & ~(0xFFU << QUOTE_SHIFT)) | quote << QUOTE_SHIFT;
    state->position = limit;
    return RS_NOWHERE;
}

static int64_t find_markup_end(const rs_window *window, rs_state *state, int64_t limit) {
    return PLACE(state->mode) <= INSTRUCTION ? find_closing(window, state, limit)
                                             : find_tag_end(window, state, limit);
}

static bool scan_xml(const rs_scan *scan, rs_state *state, int64_t limit) {
    const xml_rule *self = (const xml_rule *)scan->rule;
    const rs_window *window = &scan->window;
    int64_t stop = window->final ? limit : RS_MIN(limit, window->size - self->probe.reach);
    rs_cursor cursor;
    rs_cursor_init(&cursor, self->rule.kernel, &self->probe, window->data, stop, window->size);
    while (state->position < limit) {
        if (state->mode != TEXT) {
            int64_t end = find_markup_end(window, state, limit);
            if (end == RS_NOWHERE)
                break;
            RS_TRY(leave(scan, state, end));
            continue;
        }
        int64_t at = rs_cursor_next(&cursor, state->position);
        int64_t after = 0;
        int kind = at == RS_NOT_FOUND ? RS_UNDECIDED
                                      : classify(window, self->rule.settings->xml, at, &after);
        if (kind == RS_UNDECIDED) {
            state->position = at == RS_NOT_FOUND ? RS_MAX(state->position, stop) : at;
            break;
        }
        if (kind != TEXT)
            enter(state, kind, at);
        state->position = kind == TEXT ? at + 1 : after;
    }
    return true;
}

static rs_bytes name_at(const rs_window *window, int64_t at) {
    const uint8_t *data = window->data;
    int64_t end = at;
    while (end < window->size && data[end] && !rs_is_space(data[end]) && !strchr("</>", data[end]))
        end++;
    return (rs_bytes){data + at, (size_t)(end - at)};
}

bool rs_xml_first_element(const rs_window *window, rs_bytes *name) {
    *name = (rs_bytes){0};
    for (int64_t at = window->floor; at + 2 < window->size; at++) {
        if (window->data[at] != '<')
            continue;
        if (window->data[at + 1] == '/')
            return true;
        rs_bytes own_name = name_at(window, at + 1);
        rs_state inside = {0};
        int kind = classify(window, own_name, at, &inside.position);
        if (kind == TEXT)
            continue;
        inside.mode = (uint32_t)kind;
        int64_t end =
            kind == RS_UNDECIDED ? RS_NOWHERE : find_markup_end(window, &inside, window->size);
        if (end == RS_NOWHERE)
            break;
        if (kind == OPENING_TAG) {
            if (window->data[end - 2] != '/')
                *name = own_name;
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
    rule->scan = scan_xml;
    rule->finish = finish_xml;
    rule->guess = guess_xml;
    rule->guesses = 2;
    rule->initial.start = RS_NOWHERE;
    rule->settles_at_record = true;
    return true;
}

const rs_rule_type rs_xml_rule = {sizeof(xml_rule), init};
