/* The scan for what masks cannot decide: a slice with a comment, or in which a quote that may be in
 * mid-field hides what may be a delimiter; and tables whose quotes the kernel cannot follow. */
#include "scan/literal.h"

typedef struct stepper {
    const rs_scan *scan;
    const rs_literal *rule;
    int64_t to;
    int64_t delimiter, hider,
        separator; /* the next of each, or `to`; stale once the state has passed it */
    rs_finder delimiters, separators;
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

static void move_to(const stepper *self, rs_state *state, int64_t position) {
    const uint8_t *data = self->scan->window.data;
    if (position > state->position)
        state->mode &= ~(uint32_t)RS_AT_RECORD_START;
    while (state->mode & RS_PASSES_BLANKS && state->position < position &&
           rs_is_blank(data[state->position]))
        state->position++;
    if (position > state->position)
        state->mode &= ~(uint32_t)(RS_QUOTE_MAY_OPEN | RS_PASSES_BLANKS);
    state->position = position;
}

/* A delimiter that starts within a separator comes first. */
static void pass_separator(stepper *self, rs_state *state) {
    if (!state->depth) {
        state->position = self->separator;
        state->depth = (uint32_t)self->rule->separator.bytes.size;
    }
    int64_t position = RS_MIN(state->position + state->depth, self->delimiter);
    state->depth -= (uint32_t)(position - state->position);
    state->position = position;
    state->mode = state->depth ? 0 : self->rule->field_start_mode;
}

static bool is_separator_next(stepper *self, const rs_state *state) {
    if (state->depth)
        return state->position < self->delimiter;
    if (!self->rule->has_fields || state->mode & (RS_IN_QUOTES | RS_IN_COMMENT))
        return false;
    if (self->separator < state->position) {
        int64_t found = rs_finder_next(&self->separators, state->position);
        self->separator = found == RS_NOT_FOUND ? self->to : found;
    }
    return self->separator < RS_MIN(self->delimiter, self->hider);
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
    move_to(self, state, at);
    bool in_quotes = state->mode & RS_IN_QUOTES;
    bool has_fields = self->rule->has_fields;
    bool starts_record = state->mode & RS_AT_RECORD_START;
    bool may_open = !has_fields || state->mode & RS_QUOTE_MAY_OPEN;
    move_to(self, state, at + 1);
    if (probe->escaped && data[at] == probe->escape) {
        state->mode |= in_quotes || !has_fields ? RS_HIDE_NEXT : 0U;
    } else if (in_quotes) {
        state->mode = has_fields ? RS_QUOTE_MAY_OPEN : 0U;
        state->opened = RS_NOWHERE;
    } else if (may_open) {
        state->mode = rs_literal_open_quote(self->rule, data, at, starts_record);
        state->opened = at;
    }
}

static bool pass_delimiter(const stepper *self, rs_state *state, bool *undecided) {
    const rs_scan *scan = self->scan;
    move_to(self, state, self->delimiter);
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
    state->mode = self->rule->record_start_mode;
    state->depth = 0;
    return rs_cut(scan, state, self->delimiter, last);
}

bool rs_literal_scan_by_steps(const rs_scan *scan, rs_state *state, int64_t to, bool *undecided) {
    const rs_literal *rule = (const rs_literal *)scan->rule;
    const rs_window *window = &scan->window;
    stepper self; /* too large to clear */
    self.scan = scan;
    self.rule = rule;
    self.to = to;
    self.delimiter = self.hider = self.separator = RS_NOT_FOUND;
    if (rule->has_fields)
        rs_finder_init(&self.separators, rule->rule.kernel, &rule->separator, window->data, to,
                       window->size);
    rs_finder_init(&self.delimiters, rule->rule.kernel, &rule->unhidden, window->data, to,
                   window->size);
    rs_cursor_init(&self.hiders, rule->rule.kernel, &rule->hiders, window->data, to, window->size);
    while (state->position < to && !*undecided) {
        if (state->mode & RS_AT_RECORD_START && rule->comment.data) {
            int answer = rs_has_at(window, state->position, rule->comment.data, rule->comment.size);
            if ((*undecided = answer == RS_UNDECIDED))
                break;
            state->mode = answer ? RS_IN_COMMENT : state->mode;
        }
        look_ahead(&self, state->position);
        if (state->mode & (RS_HIDE_NEXT | RS_HIDE_LF))
            pass_hidden_byte(state, window->data[state->position]);
        else if (is_separator_next(&self, state))
            pass_separator(&self, state);
        else if (self.hider < self.delimiter && !(state->mode & RS_IN_COMMENT))
            pass_hider(&self, state);
        else if (self.delimiter < to)
            RS_TRY(pass_delimiter(&self, state, undecided));
        else
            move_to(&self, state, to);
    }
    return true;
}
