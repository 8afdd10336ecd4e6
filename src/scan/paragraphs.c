/* Runs of lines that hold more than spaces and tabs. */
#include "scan/needle.h"
#include "scan/rule.h"

/* In the last two, the line so far is blank. BETWEEN has `start` and `end` at that line's start. */
enum { IN_TEXT, AFTER_TEXT, BETWEEN };

static const rs_probe blank_probe = {.kind = RS_PROBE_BLANK, .reach = 1};

/* Where the line end whose last byte is `at` begins. */
static int64_t line_end_start(const rs_window *window, int64_t at) {
    return at - (window->data[at] == '\n' && at > window->floor && window->data[at - 1] == '\r');
}

static bool scan_paragraphs(const rs_scan *scan, rs_state *state, int64_t limit) {
    const rs_window *window = &scan->window;
    const uint8_t *data = window->data;
    /* The probe looks at the byte after a line end. */
    bool unsure = !window->final && rs_is_line_end(data[window->size - 1]);
    int64_t stop = RS_MIN(limit, window->size - unsure);
    rs_cursor cursor;
    rs_cursor_init(&cursor, scan->rule->kernel, &blank_probe, data, stop, window->size);
    for (int64_t at = state->position; at < limit; state->position = at) {
        if (state->mode == IN_TEXT) {
            int64_t hit = rs_cursor_next(&cursor, at);
            if (hit == RS_NOT_FOUND) {
                state->position = RS_MAX(at, stop);
                break;
            }
            state->mode = AFTER_TEXT;
            state->end = line_end_start(window, hit);
            at = hit + 1;
        } else if (rs_is_blank(data[at])) {
            at++;
        } else if (rs_is_line_end(data[at])) {
            RS_TRY(state->mode == BETWEEN || rs_emit(scan, state->start, state->end));
            scan->sink->matched |= state->mode != BETWEEN;
            state->mode = BETWEEN;
            state->start = state->end = ++at;
        } else {
            state->mode = IN_TEXT;
            state->end = RS_NOWHERE;
        }
    }
    return true;
}

static bool finish_paragraphs(const rs_scan *scan, rs_state *state) {
    return state->mode == BETWEEN ||
           (state->mode == IN_TEXT ? rs_emit_unterminated(scan, state->start)
                                   : rs_emit(scan, state->start, state->end));
}

static bool pin_paragraphs(const rs_rule *rule, const rs_window *window, rs_state *state) {
    for (; state->position - rule->look_behind >= window->floor; state->position--) {
        int byte = window->data[state->position];
        if (!rs_is_blank(byte) && !rs_is_line_end(byte))
            return true;
    }
    return false;
}

static bool init(rs_rule *rule, recsep_error *error) {
    (void)error;
    rule->scan = scan_paragraphs;
    rule->finish = finish_paragraphs;
    rule->pin = pin_paragraphs;
    rule->initial.mode = BETWEEN;
    rule->initial.end = 0;
    return true;
}

const rs_rule_type rs_paragraphs_rule = {sizeof(rs_rule), init};
