/* From an `open` to the next `close`. */
#include "scan/needle.h"
#include "scan/rule.h"

typedef struct enclosed_rule {
    rs_rule rule;
    rs_needle open, close;
    rs_probe either;
} enclosed_rule;

typedef struct mark {
    const rs_needle *needle;
    rs_verifier verifier;
} mark;

static mark mark_in(const rs_needle *needle, const rs_window *window, int64_t limit) {
    int64_t stop = RS_MIN(limit, window->size - needle->probe.extent);
    return (mark){needle, {.stop = (size_t)RS_MAX(stop, 0)}};
}

static bool is_at(mark *sought, const rs_window *window, int64_t at) {
    return (size_t)at < sought->verifier.stop &&
           rs_needle_verify(sought->needle, &sought->verifier, window->data, (size_t)window->size,
                            (size_t)at);
}

/* One search finds both marks, as an `open` inside a record is worth a warning. */
static bool scan_enclosed(const rs_scan *scan, rs_state *state, int64_t limit) {
    const enclosed_rule *self = (const enclosed_rule *)scan->rule;
    const rs_window *window = &scan->window;
    mark open = mark_in(&self->open, window, limit);
    mark close = mark_in(&self->close, window, limit);
    rs_cursor hits;
    rs_cursor_init(&hits, self->rule.kernel, &self->either, window->data,
                   (int64_t)RS_MAX(open.verifier.stop, close.verifier.stop), window->size);
    for (;;) {
        bool inside = state->start != RS_NOWHERE;
        mark *sought = inside ? &close : &open;
        int64_t searched = window->final ? limit : (int64_t)sought->verifier.stop;
        int64_t at = rs_cursor_next(&hits, state->position);
        if (at == RS_NOT_FOUND || at >= searched) {
            state->position = RS_MAX(state->position, searched);
            return true;
        }
        if (!is_at(sought, window, at)) {
            scan->sink->reopened |= inside && is_at(&open, window, at);
            continue;
        }
        int64_t after = at + (int64_t)sought->needle->bytes.size;
        RS_TRY(!inside || rs_emit(scan, state->start, after));
        scan->sink->matched = true;
        state->start = inside ? RS_NOWHERE : at;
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
    self->either = rs_probe_for_either(rule->settings->open, rule->settings->close);
    rule->scan = scan_enclosed;
    rule->finish = finish_enclosed;
    rule->guess = guess_enclosed;
    rule->guesses = 2;
    rule->initial.start = RS_NOWHERE;
    rule->settles_at_record = true;
    return true;
}

const rs_rule_type rs_enclosed_rule = {sizeof(enclosed_rule), init};
