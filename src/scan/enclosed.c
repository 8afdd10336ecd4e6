/* From an `open` to the next `close`. */
#include "scan/needle.h"
#include "scan/rule.h"

typedef struct enclosed_rule {
    rs_rule rule;
    rs_needle open, close;
} enclosed_rule;

static bool scan_enclosed(const rs_scan *scan, rs_state *state, int64_t limit) {
    const enclosed_rule *self = (const enclosed_rule *)scan->rule;
    const rs_window *window = &scan->window;
    rs_finder opens;
    rs_finder closes;
    rs_finder_init(&opens, self->rule.kernel, &self->open, window->data, limit, window->size);
    rs_finder_init(&closes, self->rule.kernel, &self->close, window->data, limit, window->size);
    int64_t next_open = RS_NOWHERE; /* once it has been sought */
    for (;;) {
        bool inside = state->start != RS_NOWHERE;
        if (next_open != RS_NOT_FOUND && next_open < state->position)
            next_open = rs_finder_next(&opens, state->position);
        rs_finder *finder = inside ? &closes : &opens;
        int64_t found = inside ? rs_finder_next(finder, state->position) : next_open;
        int64_t searched = window->final ? limit : (int64_t)finder->cursor.stop;
        scan->sink->reopened |= inside && next_open != RS_NOT_FOUND &&
                                next_open < (found == RS_NOT_FOUND ? searched : found);
        if (found == RS_NOT_FOUND) {
            state->position = RS_MAX(state->position, searched);
            return true;
        }
        int64_t after = found + (int64_t)finder->needle->bytes.size;
        RS_TRY(!inside || rs_emit(scan, state->start, after));
        scan->sink->matched = true;
        state->start = inside ? RS_NOWHERE : found;
        state->position = after;
    }
}

static bool finish_enclosed(const rs_scan *scan, rs_state *state) {
    return state->start == RS_NOWHERE ||
           rs_fail_unclosed(scan, state->start,
                            "the record that opens here never closes; the file may be cut short");
}

static void guess_enclosed(const rs_rule *rule, const rs_window *window, unsigned which,
                           rs_state *state) {
    (void)rule, (void)window;
    if (which == 0)
        state->start = RS_NOWHERE;
}

static bool init(rs_rule *rule, recsep_error *error) {
    (void)error;
    enclosed_rule *self = (enclosed_rule *)rule;
    rs_needle_init(&self->open, rule->settings->open);
    rs_needle_init(&self->close, rule->settings->close);
    rule->scan = scan_enclosed;
    rule->finish = finish_enclosed;
    rule->guess = guess_enclosed;
    rule->guesses = 2;
    rule->initial.start = RS_NOWHERE;
    rule->settles_at_record = true;
    return true;
}

const rs_rule_type rs_enclosed_rule = {sizeof(enclosed_rule), init};
