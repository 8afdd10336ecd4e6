/* A line that matches, and the lines up to the next that does. */
#include "base/utf8.h"
#include "scan/needle.h"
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
static inline rs_outcome judge_line(const rs_scan *scan, const rs_cursor *cursor, int64_t start,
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

static bool may_start_padding(uint8_t byte) {
    return !byte || byte == (uint8_t)RS_UTF8_MARK[0];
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

static bool scan_lines(const rs_scan *scan, rs_state *shared, int64_t limit) {
    const rs_window window = scan->window;
    rs_state state = *shared; /* a copy stays in registers */
    int64_t stop = RS_MIN(limit, rs_settled_size(&window));
    int64_t valid_end = 0;
    bool ok = true;
    rs_cursor cursor;
    rs_cursor_init(&cursor, scan->rule->kernel, &line_probe, window.data, stop, window.size);
    while (state.position < limit) {
        int64_t end = rs_cursor_next(&cursor, state.position);
        rs_outcome outcome = state.mode == AT_LINE_START
                                 ? judge_line(scan, &cursor, state.position, end, &valid_end)
                                 : RS_NO_MATCH;
        if (outcome == RS_NO_MATCH &&
            (state.mode == AT_LINE_START
                 ? may_start_padding(window.data[state.position]) && !scan->rule->settings->as_bytes
                 : state.mode != IN_LINE)) {
            *shared = state;
            bool passed = pass_padding(&scan->window, shared, limit);
            state = *shared;
            outcome =
                passed ? judge_line(scan, &cursor, state.position, end, &valid_end) : RS_NEEDS_MORE;
        }
        if (outcome != RS_NO_MATCH) {
            ok = outcome != RS_MATCH_FAILED && (outcome != RS_MATCH || begin_record(scan, &state));
            if (!ok || outcome == RS_NEEDS_MORE)
                break;
        }
        if (end == RS_NOT_FOUND) {
            state.mode = IN_LINE;
            state.end = RS_NOWHERE;
            state.position = RS_MAX(state.position, stop);
            break;
        }
        state.mode = AT_LINE_START;
        state.end = end;
        state.position = rs_after_line_end(&window, end);
    }
    *shared = state;
    return ok;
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
    const rs_settings *settings = rule->settings;
    rule->scan = scan_lines;
    rule->finish = finish_lines;
    rule->pin = pin_in_line;
    rule->free = free_rule;
    rule->initial.mode = AT_LINE_START;
    return rs_regex_compile(&((starts_with_rule *)rule)->regex, settings->starts_with,
                            RS_REGEX_ANCHORED | RS_REGEX_PARTIAL | RS_REGEX_ONE_LINE |
                                (settings->as_bytes ? RS_REGEX_BYTES : 0),
                            "starts-with", rule->kernel, error);
}

const rs_rule_type rs_starts_with_rule = {sizeof(starts_with_rule), init};
