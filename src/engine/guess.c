#include "engine/guess.h"

#include "scan/prefilter.h"

/* A guess gets this far to fall into step, and a line end or a false overlap is soon past. */
#define FIRST_STEP ((int64_t)64)
#define LONGEST_STEP ((int64_t)2048)
/* A mark, and bytes that were held to see if they were one, may precede the piece proper. */
#define LONGEST_MARK 4

/* Moves `limit` on by a step that grows with the way already gone. False at the window's end. */
static bool step(const rs_window *window, int64_t began, int64_t *limit) {
    int64_t gone = *limit - began;
    *limit += RS_MAX(RS_MIN(RS_MAX(gone, FIRST_STEP), LONGEST_STEP), gone / 8);
    return *limit < window->size;
}

/* A record that starts within the piece has the piece's owner and cannot be longer than it, so it
 * can be counted with no positions, or passed over. Those that start earlier are listed. */
bool rs_scan_rest(const rs_plan *plan, const rs_scan *scan, size_t piece_size, bool must_list,
                  rs_state *state, int64_t limit) {
    int64_t piece_at = scan->window.size - (int64_t)piece_size;
    if ((rs_plan_only_counts(plan) || plan->prefilter) && !must_list &&
        piece_size <= plan->settings->max_length) {
        int64_t inside = piece_at + LONGEST_MARK;
        bool more = true;
        while ((state->start == RS_NOWHERE ? state->position : state->start) < inside &&
               (more = step(&scan->window, piece_at, &limit)))
            RS_TRY(rs_rule_scan(scan, state, limit));
        scan->sink->counting = more && !plan->prefilter;
        RS_TRY(!more || !plan->prefilter || rs_prefilter_lines(scan, state, plan->prefilter));
    }
    return rs_rule_scan(scan, state, RS_TO_THE_END);
}

/* Drops the records so far, which are the seam's to find. */
static void set_entry(rs_guess *guess, const rs_state *state, int64_t limit, rs_sink *sink) {
    guess->entry = *state;
    guess->limit = limit;
    rs_sink_clear(sink);
    sink->listed = RS_SEAM_PLACES;
}

static bool try_guess(const rs_plan *plan, const rs_scan *scan, bool must_list, rs_guess *guess) {
    const rs_rule *rule = plan->rule;
    const rs_window *window = &scan->window;
    int64_t began = window->floor + rule->look_behind;
    int64_t limit = began + RS_MIN(FIRST_STEP, (window->size - began) / 2);
    rs_state state = rs_rule_guess(rule, window, began, 0);
    RS_TRY(rs_rule_scan(scan, &state, limit));
    set_entry(guess, &state, limit, scan->sink);
    while (rule->settles_at_record && !scan->sink->count && step(window, began, &limit))
        RS_TRY(rs_rule_scan(scan, &state, limit));
    if (scan->sink->count)
        set_entry(guess, &state, limit, scan->sink);
    RS_TRY(
        rs_scan_rest(plan, scan, (size_t)(window->size - window->floor), must_list, &state, limit));
    guess->exit = state;
    return rs_sink_reserve(scan->sink, 0, scan->error);
}

rs_guess rs_scan_from_guess(const rs_plan *plan, const rs_piece *piece, bool must_list,
                            rs_sink *sink, rs_matcher *matcher) {
    rs_guess guess = {.headroom = piece->headroom};
    if ((int64_t)piece->size < plan->rule->look_behind + 2)
        return guess;
    recsep_error ignored; /* under a guess, an error is no error */
    rs_scan scan = {.rule = plan->rule,
                    .window = {.data = piece->data - piece->headroom,
                               .floor = (int64_t)piece->headroom,
                               .size = (int64_t)(piece->headroom + piece->size),
                               .final = piece->last},
                    .sink = sink,
                    .matcher = matcher,
                    .error = &ignored};
    rs_sink_clear(sink);
    guess.made = try_guess(plan, &scan, must_list, &guess);
    return guess;
}
