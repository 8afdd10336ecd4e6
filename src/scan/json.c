/* The JSON values at one path. Only the containers that lead to them are looked into. Any other is
 * skipped by counting its brackets, so depth takes no memory. */
#include "base/utf8.h"
#include "scan/json_path.h"
#include "scan/rule.h"

#include <stdatomic.h>

/* A mode has these flags, and above them its level: how many of the open containers are on the
 * path. The flags for keys are about the innermost of those. */
enum { IN_STRING = 1, ESCAPED = 2, IN_WORD = 4, WANTS_KEY = 8, KEY_MATCHES = 16 };
#define LEVEL_SHIFT 8
#define ONE_LEVEL (1U << LEVEL_SHIFT)
#define LEVEL(mode) ((mode) >> LEVEL_SHIFT)

#define SHORTEST_SAMPLE ((int64_t)4096)
#define QUOTES_TO_JUDGE 16

typedef struct json_rule {
    rs_rule rule;
    rs_json_path path;
    _Atomic int64_t longest; /* of the records that any thread has seen; only guesses heed it */
} json_rule;

static bool is_array(const json_rule *self, unsigned level) {
    return level && !self->path.steps[level - 1].data;
}

static bool is_object(const json_rule *self, unsigned level) {
    return level && self->path.steps[level - 1].data;
}

/* ---- Scanning ---- */

RS_INLINE bool end_record(const rs_scan *scan, rs_state *state) {
    json_rule *self = (json_rule *)scan->rule;
    int64_t start = state->start;
    if (start == RS_NOWHERE)
        return true;
    if (start != RS_EARLIER && state->position - start > self->longest)
        self->longest = state->position - start;
    state->start = RS_NOWHERE;
    scan->sink->matched = true;
    return rs_emit(scan, start, state->position);
}

/* The marks are left unset, as a scan may be of only a few bytes. */
static void begin_walk(rs_json_walk *walk, const rs_window *window, const rs_state *state,
                       int64_t limit) {
    walk->data = window->data;
    walk->size = (size_t)window->size;
    walk->at = walk->marked_from = walk->marked_to = (size_t)state->position;
    walk->to = (size_t)limit;
    walk->in_string = state->mode & IN_STRING;
    walk->escaped = state->mode & ESCAPED;
}

/* Goes to the end of the string or the container that is open, or to the limit. */
RS_INLINE bool skip_value(const rs_scan *scan, rs_state *state, rs_json_walk *walk) {
    walk->at = (size_t)state->position;
    walk->depth = state->depth - LEVEL(state->mode);
    bool ended = scan->rule->kernel->skip_json(walk);
    uint64_t depth = walk->depth + LEVEL(state->mode);
    if (depth >= UINT32_MAX)
        return rs_fail(scan->error, RECSEP_BAD_DATA, walk->at,
                       "the JSON is nested 4,294,967,295 deep");
    state->position = (int64_t)walk->at;
    state->depth = (uint32_t)depth;
    state->mode &= ~(uint32_t)(IN_STRING | ESCAPED);
    if (ended)
        return end_record(scan, state);
    state->mode |= (walk->in_string ? IN_STRING : 0) | (walk->escaped ? ESCAPED : 0);
    return true;
}

static bool skip_word(const rs_scan *scan, rs_state *state, int64_t limit) {
    int64_t at = state->position;
    while (at < limit && rs_is_json_word(scan->window.data[at]))
        at++;
    state->position = at;
    if (at == limit)
        return true;
    state->mode &= ~(uint32_t)IN_WORD;
    return end_record(scan, state);
}

/* Whether the token at `at` is the key in quotes: 1 or 0, or RS_UNDECIDED. */
static int is_key(const rs_window *window, int64_t at, rs_bytes key) {
    int answer = window->data[at] == '"' ? rs_has_at(window, at + 1, key.data, key.size) : 0;
    return answer == 1 ? rs_has_at(window, at + 1 + (int64_t)key.size, "\"", 1) : answer;
}

/* Crashes and `cat` leave NULs, Ctrl-Z and byte-order marks between values. Returns the size of one
 * that comes next, or 0, or RS_UNDECIDED. */
static int padding_at(const rs_scan *scan, const rs_state *state, uint8_t byte) {
    if (state->depth || scan->rule->settings->as_bytes || (byte && byte != 0x1A && byte != 0xEF))
        return 0;
    int is_mark = byte == 0xEF ? rs_has_at(&scan->window, state->position, RS_UTF8_MARK, 3) : 0;
    return byte != 0xEF ? 1 : is_mark == 1 ? 3 : is_mark;
}

/* Takes the first byte of a key or a value, unless the window is too short to tell what it is. */
static bool begin_token(const rs_scan *scan, rs_state *state, uint8_t byte) {
    const json_rule *self = (const json_rule *)scan->rule;
    int padding = padding_at(scan, state, byte);
    if (padding) {
        state->position += RS_MAX(padding, 0);
        return padding != RS_UNDECIDED;
    }
    unsigned level = LEVEL(state->mode);
    bool on_path =
        !is_object(self, level) || (state->mode & (WANTS_KEY | KEY_MATCHES)) == KEY_MATCHES;
    if (state->mode & WANTS_KEY) {
        int matches = is_key(&scan->window, state->position, self->path.steps[level - 1]);
        RS_TRY(matches != RS_UNDECIDED);
        state->mode = matches ? state->mode | KEY_MATCHES : state->mode & ~(uint32_t)KEY_MATCHES;
    }
    bool is_record = on_path && level == self->path.count;
    if (is_record)
        state->start = state->position;
    state->position++;
    state->depth += rs_opens_json(byte);
    if (!rs_opens_json(byte)) {
        state->mode |= byte == '"' ? IN_STRING : is_record ? IN_WORD : 0;
    } else if (on_path && !is_record && (byte == '[') == is_array(self, level + 1)) {
        state->mode = (level + 1) * ONE_LEVEL | (byte == '{' ? WANTS_KEY : 0);
        /* An empty array is no sign of a wrong path. */
        scan->sink->matched |= byte == '[' && level + 1 == self->path.count;
    }
    return true;
}

static bool take_punctuation(const rs_scan *scan, rs_state *state, uint8_t byte) {
    const json_rule *self = (const json_rule *)scan->rule;
    unsigned level = LEVEL(state->mode);
    if (byte == ',' && is_object(self, level)) {
        state->mode |= WANTS_KEY;
    } else if (byte == ':') {
        state->mode &= ~(uint32_t)WANTS_KEY;
    } else if (rs_closes_json(byte)) {
        if (!level)
            return rs_fail(
                scan->error, RECSEP_BAD_DATA, (uint64_t)state->position,
                "this bracket closes nothing; the file may start in mid-value, or not be JSON");
        state->depth--;
        state->mode = (level - 1) * ONE_LEVEL | (is_object(self, level - 1) ? KEY_MATCHES : 0);
    }
    state->position++;
    return true;
}

/* The usual run, of containers that are records one after another, without the other cases. */
static bool take_containers(const rs_scan *scan, rs_state *state, rs_json_walk *walk) {
    const uint8_t *data = walk->data;
    int64_t limit = (int64_t)walk->to;
    for (int64_t at = state->position; state->start == RS_NOWHERE; at = state->position) {
        at += at < limit && data[at] == ',';
        while (at < limit && rs_is_json_space(data[at]))
            at++;
        state->position = at;
        if (at == limit || !rs_opens_json(data[at]))
            break;
        state->start = state->position++;
        state->depth++;
        RS_TRY(skip_value(scan, state, walk));
    }
    return true;
}

static bool scan_json(const rs_scan *scan, rs_state *shared_state, int64_t limit) {
    rs_state state = *shared_state; /* a copy can stay in registers */
    const json_rule *self = (const json_rule *)scan->rule;
    uint32_t among_records =
        is_object(self, self->path.count) ? UINT32_MAX : self->path.count * ONE_LEVEL;
    rs_json_walk walk;
    begin_walk(&walk, &scan->window, &state, limit);
    bool ok = true;
    while (ok && state.position < limit) {
        uint8_t byte = scan->window.data[state.position];
        if (state.depth > LEVEL(state.mode) || state.mode & IN_STRING)
            ok = skip_value(scan, &state, &walk) &&
                 (state.mode != among_records || state.depth != LEVEL(among_records) ||
                  take_containers(scan, &state, &walk));
        else if (state.mode & IN_WORD)
            ok = skip_word(scan, &state, limit);
        else if (byte == ',' || byte == ':' || rs_is_json_space(byte) || rs_closes_json(byte))
            ok = take_punctuation(scan, &state, byte);
        else if (!begin_token(scan, &state, byte))
            break;
    }
    *shared_state = state;
    return ok;
}

static bool finish_json(const rs_scan *scan, rs_state *state) {
    if (!state->depth && !(state->mode & IN_STRING)) {
        scan->sink->matched |= state->start != RS_NOWHERE;
        return state->start == RS_NOWHERE || rs_emit_unterminated(scan, state->start);
    }
    if (state->start != RS_NOWHERE && !(state->mode & IN_WORD))
        return rs_fail_unclosed(
            scan, state->start,
            "the JSON value that opens here never closes; the file may be cut short");
    return rs_fail_unclosed(
        scan, scan->window.size,
        "the JSON ends before all its strings and brackets have closed; the file may be cut short");
}

/* ---- Guessing ---- */

/* The first byte from `at` on in that direction that is no white space, or a comma at an edge. */
static uint8_t visible_byte(const rs_window *window, int64_t at, int direction) {
    while (at >= window->floor && at < window->size && rs_is_json_space(window->data[at]))
        at += direction;
    return at >= window->floor && at < window->size ? window->data[at] : ',';
}

/* A string opens after one of a few bytes, and closes before one of a few. */
static bool seems_in_string(const rs_window *window, int64_t at) {
    int lead = 0; /* of starting inside a string */
    for (int quotes = 0; quotes < QUOTES_TO_JUDGE; at++) {
        const uint8_t *quote = memchr(window->data + at, '"', (size_t)(window->size - at));
        if (!quote)
            break;
        at = quote - window->data;
        if (rs_follows_escape(window->data, window->floor, at, '\\'))
            continue;
        uint8_t before = visible_byte(window, at - 1, -1);
        uint8_t after = visible_byte(window, at + 1, 1);
        int closes = (after == ',' || after == ':' || rs_closes_json(after)) -
                     (before == ',' || before == ':' || rs_opens_json(before));
        lead += quotes++ % 2 ? -closes : closes;
    }
    return lead > 0;
}

static bool finds_a_record(const rs_rule *rule, const rs_window *window, rs_state state,
                           int64_t limit) {
    recsep_error ignored;
    rs_sink sink = {.counting = true};
    return scan_json(&(rs_scan){rule, *window, &sink, NULL, &ignored}, &state, limit) && sink.count;
}

/* The lowest depth that a stretch comes to, if it is longer than a record, is that of the top level
 * or of an array on the path. It is taken for the outermost of those from which records are found.
 */
static void guess_json(const rs_rule *rule, const rs_window *window, unsigned which,
                       rs_state *state) {
    const json_rule *self = (const json_rule *)rule;
    (void)which;
    int64_t longest = self->longest;
    int64_t limit =
        RS_MIN(window->size, longest ? state->position + SHORTEST_SAMPLE + longest : INT64_MAX);
    state->start = RS_NOWHERE;
    if (seems_in_string(window, state->position))
        state->mode =
            IN_STRING |
            (rs_follows_escape(window->data, window->floor, state->position, '\\') ? ESCAPED : 0);
    rs_json_walk walk;
    begin_walk(&walk, window, state, limit);
    for (walk.depth = 1; rule->kernel->skip_json(&walk); walk.depth = 1) {
        state->position = (int64_t)walk.at;
        state->mode = 0;
    }
    unsigned innermost = self->path.count;
    while (is_object(self, innermost))
        innermost--;
    uint32_t flags = state->mode;
    bool has_commas = flags || visible_byte(window, state->position, 1) == ',' ||
                      visible_byte(window, state->position - 1, -1) == ',';
    for (unsigned level = innermost && has_commas; level <= innermost; level++) {
        state->depth = level;
        state->mode = flags | level * ONE_LEVEL;
        if (level < innermost && !is_object(self, level) &&
            finds_a_record(rule, window, *state, limit))
            break;
    }
}

static bool init(rs_rule *rule, recsep_error *error) {
    rule->scan = scan_json;
    rule->finish = finish_json;
    rule->guess = guess_json;
    rule->initial.start = RS_NOWHERE;
    rule->settles_at_record = true;
    return rs_json_path_parse((const char *)rule->settings->json.data, &((json_rule *)rule)->path,
                              error);
}

const rs_rule_type rs_json_rule = {sizeof(json_rule), init};
