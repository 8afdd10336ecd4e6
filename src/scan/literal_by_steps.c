/* The scan for slices that masks cannot decide: those with a comment, or in which a quote that may
 * be in mid-field hides what may be a delimiter. */
#include "scan/literal.h"

typedef struct stepper {
    const rs_scan *scan;
    const rs_literal *rule;
    int64_t to;
    int64_t delimiter, hider; /* the next of each, or `to`; stale once the state has passed it */
    rs_finder delimiters;
    rs_cursor hiders;
} stepper;

static void look_ahead(stepper *self, int64_t at) {
    if (self->delimiter < at) {
        int64_t found = rs_finder_next(&self->delimiters, at);
        self->delimiter = found == RS_NOT_FOUND ? self->to : found;
    }
    if (self->hider < at) {
        int64_t found = rs_cursor_next(&self->hiders, at);
        self->hider = found == RS_NOT_FOUND ? self->to : found;
    }
}

static void move_to(rs_state *state, int64_t position) {
    if (position > state->position)
        state->mode &= ~(uint32_t)RS_AT_RECORD_START;
    state->position = position;
}

static void pass_hidden_byte(rs_state *state, uint8_t byte) {
    bool escaped = state->mode & RS_HIDE_NEXT;
    state->mode &= ~(uint32_t)(RS_HIDE_NEXT | RS_HIDE_LF);
    state->mode |= escaped && byte == '\r' ? RS_HIDE_LF : 0U;
    state->position += escaped || byte == '\n';
}

static void pass_hider(const stepper *self, rs_state *state) {
    const rs_probe *probe = &self->rule->needle.probe;
    const uint8_t *data = self->scan->window.data;
    int64_t at = self->hider;
    move_to(state, at);
    if (probe->escaped && data[at] == probe->escape) {
        state->mode |= RS_HIDE_NEXT;
    } else if (state->mode & RS_IN_QUOTES) {
        state->mode = 0;
        state->opened = RS_NOWHERE;
    } else {
        state->mode = rs_literal_open_quote(self->rule, data, at, state->mode & RS_AT_RECORD_START);
        state->opened = at;
    }
    move_to(state, at + 1);
}

static bool pass_delimiter(const stepper *self, rs_state *state, bool *undecided) {
    const rs_scan *scan = self->scan;
    move_to(state, self->delimiter);
    if (state->mode & RS_MID_FIELD)
        return rs_fail(scan->error, RECSEP_BAD_DATA, (uint64_t)state->opened,
                       "this quote opens in mid-field and would join records, but may be only "
                       "text, as in 5\" nail; set separator if this is a table, escape if a "
                       "backslash hides quotes, or quote-anywhere if every quote counts");
    if (state->mode & RS_IN_QUOTES) {
        state->position++;
        return true;
    }
    int64_t last = rs_literal_end(self->rule, &scan->window, self->delimiter);
    if ((*undecided = last == RS_NOWHERE))
        return true;
    state->mode = RS_AT_RECORD_START;
    return rs_cut(scan, state, self->delimiter, last);
}

bool rs_literal_scan_by_steps(const rs_scan *scan, rs_state *state, int64_t to, bool *undecided) {
    const rs_literal *rule = (const rs_literal *)scan->rule;
    const rs_window *window = &scan->window;
    stepper self; /* too large to clear */
    self.scan = scan;
    self.rule = rule;
    self.to = to;
    self.delimiter = self.hider = RS_NOT_FOUND;
    rs_finder_init(&self.delimiters, rule->rule.kernel, &rule->unhidden, window->data, to,
                   window->size);
    rs_cursor_init(&self.hiders, rule->rule.kernel, &rule->hiders, window->data, to, window->size);
    while (state->position < to && !*undecided) {
        if (state->mode & RS_AT_RECORD_START && rule->comment.data) {
            int answer = rs_has_at(window, state->position, rule->comment.data, rule->comment.size);
            if ((*undecided = answer == RS_UNDECIDED))
                break;
            state->mode |= answer ? RS_IN_COMMENT : 0U;
        }
        look_ahead(&self, state->position);
        if (state->mode & (RS_HIDE_NEXT | RS_HIDE_LF))
            pass_hidden_byte(state, window->data[state->position]);
        else if (self.hider < self.delimiter && !(state->mode & RS_IN_COMMENT))
            pass_hider(&self, state);
        else if (self.delimiter < to)
            RS_TRY(pass_delimiter(&self, state, undecided));
        else
            move_to(state, to);
    }
    return true;
}
