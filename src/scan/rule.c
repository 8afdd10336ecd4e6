#include "scan/rule.h"

/* A shorter look-ahead is tried at every arrival, so that a slow pipe's records are not held up. */
#define LONG_LOOK_AHEAD 4096

rs_rule *rs_rule_new(const rs_settings *settings, const rs_kernel *kernel, recsep_error *error) {
    const rs_rule_row *row = rs_rule_choose(settings, error);
    if (!row)
        return NULL;
    const rs_rule_type *type = row->type;
    rs_rule *rule = calloc(1, type->size);
    if (!rule) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    *rule = (rs_rule){.row = row,
                      .settings = settings,
                      .kernel = kernel,
                      .initial = {.end = RS_NOWHERE, .opened = RS_NOWHERE, .retry = RS_NOWHERE},
                      .guesses = 1,
                      .look_behind = 2};
    if (type->init(rule, error))
        return rule;
    rs_rule_free(rule);
    return NULL;
}

void rs_rule_free(rs_rule *rule) {
    if (rule && rule->free)
        rule->free(rule);
    free(rule);
}

rs_state rs_rule_initial(const rs_rule *rule, int64_t position) {
    rs_state state = rule->initial;
    rs_state_shift(&state, position);
    return state;
}

static rs_state inside_a_record(int64_t position) {
    return (rs_state){position, RS_EARLIER, RS_NOWHERE, RS_NOWHERE, RS_NOWHERE, 0, 0};
}

rs_state rs_rule_guess(const rs_rule *rule, const rs_window *window, int64_t position,
                       unsigned which) {
    rs_state state = inside_a_record(position);
    if (rule->guess)
        rule->guess(rule, window, which, &state);
    return state;
}

bool rs_rule_pin(const rs_rule *rule, const rs_window *window, rs_state *state) {
    *state = inside_a_record(window->size - 1);
    return rule->pin && state->position - rule->look_behind >= window->floor &&
           rule->pin(rule, window, state);
}

bool rs_rule_scan(const rs_scan *scan, rs_state *state, int64_t limit) {
    const rs_window *window = &scan->window;
    if (window->size < state->retry && !window->final)
        return true;
    int64_t stop = RS_MIN(limit, window->size);
    if (state->position < stop)
        RS_TRY(scan->rule->scan(scan, state, stop));
    /* Waiting for the look-ahead to double keeps the time linear. */
    int64_t ahead = window->size - state->position;
    state->retry =
        state->position < stop && ahead > LONG_LOOK_AHEAD ? window->size + ahead : RS_NOWHERE;
    if (!window->final || limit != RS_TO_THE_END)
        return true;
    RS_TRY(scan->rule->finish(scan, state));
    *state = inside_a_record(window->size);
    state->start = RS_NOWHERE;
    return true;
}

bool rs_rule_waits_for_next(const rs_rule *rule, const rs_window *window, const rs_state *state) {
    rs_ending ending = rule->row->ending;
    bool after_line = window->size > window->floor && window->data[window->size - 1] == '\n';
    bool may_be_in_delimiter = state->position < window->size;
    if (ending == RS_BY_NEXT_RECORD || ending == RS_BY_BLANK_LINE)
        return after_line;
    if (ending != RS_BY_DELIMITER || state->opened != RS_NOWHERE)
        return false;
    if (rule->settings->keep == RS_KEEP_START)
        return after_line || !may_be_in_delimiter;
    return rule->row->option == RS_OPTION_regex && after_line && may_be_in_delimiter;
}

bool rs_finish_delimited(const rs_scan *scan, rs_state *state) {
    return state->start >= scan->window.size || rs_emit_unterminated(scan, state->start);
}

static bool agrees(int64_t truth, int64_t guessed, int64_t position) {
    return truth == guessed || (guessed == RS_EARLIER && truth != RS_NOWHERE && truth < position);
}

bool rs_state_confirm(const rs_state *truth, const rs_state *guessed, rs_state *outcome) {
    if (truth->position != guessed->position || truth->end != guessed->end ||
        truth->mode != guessed->mode || truth->depth != guessed->depth ||
        !agrees(truth->start, guessed->start, truth->position) ||
        !agrees(truth->opened, guessed->opened, truth->position))
        return false;
    if (outcome->start == RS_EARLIER)
        outcome->start = truth->start;
    if (outcome->opened == RS_EARLIER)
        outcome->opened = truth->opened;
    return true;
}

void rs_state_shift(rs_state *state, int64_t distance) {
    int64_t *positions[] = {&state->position, &state->start, &state->end, &state->opened,
                            &state->retry};
    for (size_t i = 0; i < RS_LENGTH(positions); i++)
        if (*positions[i] > RS_EARLIER)
            *positions[i] += distance;
}

void rs_sink_clear(rs_sink *sink) {
    *sink = (rs_sink){.starts = sink->starts,
                      .ends = sink->ends,
                      .capacity = sink->capacity,
                      .unterminated = RS_NOWHERE};
}

void rs_sink_free(rs_sink *sink) {
    free(sink->starts);
    free(sink->ends);
    *sink = (rs_sink){0};
}

bool rs_sink_grow(rs_sink *sink, size_t more, recsep_error *error) {
    size_t capacity = RS_MAX(sink->listed + more + 64, sink->capacity * 2);
    uint32_t **arrays[] = {&sink->starts, &sink->ends};
    for (size_t i = 0; i < RS_LENGTH(arrays); i++) {
        uint32_t *grown = realloc(*arrays[i], capacity * sizeof *grown);
        if (!grown)
            return rs_fail_memory(error);
        *arrays[i] = grown;
    }
    sink->capacity = capacity;
    return true;
}
