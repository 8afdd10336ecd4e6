/* A line that matches, and the lines up to the next that does. */
#include "base/utf8.h"
#include "scan/needle.h"
#include "scan/regex_prefix.h"
#include "scan/rule.h"

/* At a line's start, `end` is where the line before it ended, if there is one. Padding is the NULs
 * and byte-order marks that start a line which does not match. If the rest of the line does, the
 * padding belongs to no record. In it, `end` is as at the line's start; on a file's first line, it
 * is `start`. */
enum { IN_LINE, AT_LINE_START, IN_PADDING, IN_FIRST_PADDING };

#define FIRST_LOOK_AHEAD 256

static const rs_probe line_probe = {.kind = RS_PROBE_LINE_END};

typedef struct starts_with_rule {
    rs_rule rule;
    rs_regex regex;
    bool likely_first[256]; /* of a line that may match, or is empty or padded */
} starts_with_rule;

static rs_outcome try_line(const rs_scan *scan, rs_subject *line) {
    const rs_regex *regex = &((const starts_with_rule *)scan->rule)->regex;
    rs_span match;
    line->needs_no_span = true;
    return rs_regex_find(regex, scan->matcher, line, line->start, &match, scan->error);
}

/* For a line whose end is not in sight: most regexes decide on its first bytes. */
static rs_outcome try_long_line(const rs_scan *scan, int64_t start) {
    const rs_window *window = &scan->window;
    int64_t end = start;
    for (int64_t ahead = FIRST_LOOK_AHEAD;; ahead *= 4) {
        int64_t until = RS_MIN(window->size, start + ahead);
        while (end < until && !rs_is_line_end(window->data[end]))
            end++;
        rs_subject line = rs_subject_of(window->data, start, end, false);
        line.ends_text = end < until || (window->final && end == window->size);
        if (!line.ends_text && !scan->rule->settings->as_bytes)
            line.end -= (int64_t)rs_utf8_unfinished(line.data + start, (size_t)(end - start));
        rs_outcome outcome =
            line.end == start && !line.ends_text ? RS_NEEDS_MORE : try_line(scan, &line);
        if (outcome == RS_NEEDS_MORE && end - start > RS_LONGEST_MATCH) {
            rs_fail_long_match(&((const starts_with_rule *)scan->rule)->regex, start, scan->error);
            return RS_MATCH_FAILED;
        }
        if (outcome != RS_NEEDS_MORE || until == window->size)
            return outcome;
    }
}

/* `end` is the line's, or RS_NOT_FOUND. The text before `valid_end` is known to be UTF-8. */
static rs_outcome judge_by_regex(const rs_scan *scan, const rs_cursor *cursor, int64_t start,
                                 int64_t end, int64_t *valid_end) {
    const rs_regex *regex = &((const starts_with_rule *)scan->rule)->regex;
    const uint8_t *data = scan->window.data;
    if (!regex->first[data[start]] && start != end)
        return RS_NO_MATCH;
    if (end == RS_NOT_FOUND)
        return try_long_line(scan, start);
    bool ascii = true;
    if (*valid_end < end)
        *valid_end = start + (int64_t)rs_utf8_valid(scan->rule->kernel, data + start,
                                                    cursor->search.to - (size_t)start, &ascii);
    if (end <= *valid_end)
        return rs_regex_test(regex, scan->matcher, data, start, end, scan->error);
    rs_subject line = rs_subject_of(data, start, end, false);
    return try_line(scan, &line);
}

RS_INLINE rs_outcome judge_line(const rs_scan *scan, const rs_cursor *cursor, int64_t start,
                                int64_t end, int64_t *valid_end) {
    rs_outcome outcome = RS_NEEDS_MORE;
    if (end != RS_NOT_FOUND && scan->window.size - start >= (int64_t)RS_LONGEST_PREFIX)
        outcome = rs_regex_prefix_test(((const starts_with_rule *)scan->rule)->regex.prefix,
                                       scan->window.data + start, (size_t)(end - start));
    return outcome == RS_NEEDS_MORE ? judge_by_regex(scan, cursor, start, end, valid_end) : outcome;
}

static bool may_start_padding(const rs_rule *rule, uint8_t byte) {
    return (!byte || byte == (uint8_t)RS_UTF8_MARK[0]) && !rule->settings->as_bytes;
}

/* Goes to the end of the line's padding, and returns true; or as far as the limit and the window
 * allow. */
static __attribute__((noinline)) bool pass_padding(const rs_window *window, rs_state *state,
                                                   int64_t limit) {
    if (state->mode == AT_LINE_START) {
        state->mode = state->end == RS_NOWHERE ? IN_FIRST_PADDING : IN_PADDING;
        state->end = state->end == RS_NOWHERE ? state->start : state->end;
    }
    while (state->position < limit) {
        if (!window->data[state->position]) {
            state->position++;
            continue;
        }
        int is_mark = rs_has_at(window, state->position, RS_UTF8_MARK, 3);
        if (is_mark != 1)
            return is_mark != RS_UNDECIDED;
        state->position += 3;
    }
    return false;
}

/* A line matches at the state's position. */
static inline bool begin_record(const rs_scan *scan, rs_state *state) {
    RS_TRY(state->end == RS_NOWHERE || state->mode == IN_FIRST_PADDING ||
           rs_emit(scan, state->start, state->end));
    scan->sink->matched = true;
    state->start = state->position;
    return true;
}

/* Deals with the start of the line that the state is in, if that is still to do. */
RS_INLINE rs_outcome take_line(const rs_scan *scan, const rs_cursor *cursor, rs_state *state,
                               int64_t end, int64_t limit, int64_t *valid_end) {
    rs_outcome outcome = state->mode == AT_LINE_START
                             ? judge_line(scan, cursor, state->position, end, valid_end)
                             : RS_NO_MATCH;
    if (outcome == RS_NO_MATCH &&
        (state->mode == AT_LINE_START
             ? may_start_padding(scan->rule, scan->window.data[state->position])
             : state->mode != IN_LINE)) {
        rs_state moved = *state; /* so that the state itself can stay in registers */
        bool passed = pass_padding(&scan->window, &moved, limit);
        *state = moved;
        outcome =
            passed ? judge_line(scan, cursor, state->position, end, valid_end) : RS_NEEDS_MORE;
    }
    return outcome == RS_MATCH && !begin_record(scan, state) ? RS_MATCH_FAILED : outcome;
}

/* For a line end that some byte follows. */
static inline uint32_t next_line(const uint8_t *data, uint32_t end) {
    return end + 1 + (memcmp(data + end, "\r\n", 2) == 0);
}

/* Takes the cursor's hits, and lists those that end a line worth a look. It has no branch, since
 * which lines those are cannot be predicted. The cursor must have handed out a hit. */
static size_t list_likely_lines(const starts_with_rule *self, rs_cursor *cursor, uint16_t *likely) {
    const uint8_t *data = cursor->search.data;
    size_t count = 0;
    for (size_t i = cursor->next; i < cursor->count; i++) {
        likely[count] = (uint16_t)i;
        count += self->likely_first[data[next_line(data, cursor->hits[i - 1])]] ? 1 : 0;
    }
    cursor->next = cursor->count;
    return count;
}

static inline void move_past(rs_state *state, int64_t end, int64_t next) {
    state->mode = AT_LINE_START;
    state->end = end;
    state->position = next;
}

static bool scan_lines(const rs_scan *scan, rs_state *shared, int64_t limit) {
    const rs_window window = scan->window;
    rs_state state = *shared; /* a copy stays in registers */
    int64_t stop = RS_MIN(limit, rs_settled_size(&window));
    int64_t valid_end = 0;
    rs_outcome outcome = RS_NO_MATCH;
    uint16_t likely[RS_CURSOR_SLICE];
    rs_cursor cursor;
    rs_cursor_init(&cursor, scan->rule->kernel, &line_probe, window.data, stop, window.size);
    while (state.position < limit) {
        int64_t end = rs_cursor_next(&cursor, state.position);
        outcome = take_line(scan, &cursor, &state, end, limit, &valid_end);
        if (outcome > RS_MATCH)
            break;
        if (end == RS_NOT_FOUND) {
            state.mode = IN_LINE;
            state.end = RS_NOWHERE;
            state.position = RS_MAX(state.position, stop);
            break;
        }
        size_t count = list_likely_lines((const starts_with_rule *)scan->rule, &cursor, likely);
        for (size_t i = 0; i < count && outcome <= RS_MATCH; i++) {
            const uint32_t *hit = &cursor.hits[likely[i]];
            move_past(&state, hit[-1], next_line(window.data, hit[-1]));
            outcome = take_line(scan, &cursor, &state, *hit, limit, &valid_end);
        }
        if (outcome > RS_MATCH)
            break;
        end = cursor.hits[cursor.count - 1];
        move_past(&state, end, rs_after_line_end(&window, end));
    }
    *shared = state;
    return outcome != RS_MATCH_FAILED;
}

static bool finish_lines(const rs_scan *scan, rs_state *state) {
    if (state->mode < IN_PADDING)
        return state->end == RS_NOWHERE ? rs_finish_delimited(scan, state)
                                        : rs_emit(scan, state->start, state->end);
    rs_subject nothing = rs_subject_of(scan->window.data, state->position, state->position, true);
    rs_outcome outcome = try_line(scan, &nothing);
    return outcome != RS_MATCH_FAILED && (outcome != RS_MATCH || begin_record(scan, state)) &&
           rs_emit_unterminated(scan, state->start);
}

/* Any place in a line will do, once it is sure to be past any padding. */
static bool pin_in_line(const rs_rule *rule, const rs_window *window, rs_state *state) {
    const uint8_t *data = window->data;
    while (!data[state->position] || strchr(RS_UTF8_MARK, data[state->position]))
        if (--state->position - rule->look_behind < window->floor)
            return false;
    state->position -= memcmp(data + state->position - 1, "\r\n", 2) == 0;
    return true;
}

static void free_rule(rs_rule *rule) {
    rs_regex_free(&((starts_with_rule *)rule)->regex);
}

static bool init(rs_rule *rule, recsep_error *error) {
    starts_with_rule *self = (starts_with_rule *)rule;
    const rs_settings *settings = rule->settings;
    rule->scan = scan_lines;
    rule->finish = finish_lines;
    rule->pin = pin_in_line;
    rule->free = free_rule;
    rule->initial.mode = AT_LINE_START;
    RS_TRY(rs_regex_compile(&self->regex, settings->starts_with,
                            RS_REGEX_ANCHORED | RS_REGEX_PARTIAL | RS_REGEX_ONE_LINE |
                                (settings->as_bytes ? RS_REGEX_BYTES : 0),
                            "starts-with", rule->kernel, error));
    for (size_t byte = 0; byte < RS_LENGTH(self->likely_first); byte++)
        self->likely_first[byte] = self->regex.first[byte] || rs_is_line_end((uint8_t)byte) ||
                                   may_start_padding(rule, (uint8_t)byte);
    return true;
}

const rs_rule_type rs_starts_with_rule = {sizeof(starts_with_rule), init};
