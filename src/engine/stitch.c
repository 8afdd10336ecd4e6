#include "engine/stitch.h"

#include "scan/prefilter.h"

#include <inttypes.h>

/* A guess gets this far to fall into step, and a line end or a false overlap is soon past. */
#define FIRST_STEP ((int64_t)64)
#define LONGEST_STEP ((int64_t)2048)
/* Places left before a guess's records for those of the seam. */
#define SEAM_PLACES 80
/* Bytes past max-length that truncating needs, to see where a character ends. */
#define TRUNCATION_MARGIN 4
/* Positions in a batch are 32 bits. */
#define LARGEST_CARRY ((int64_t)3 << 30)

void rs_stitcher_init(rs_stitcher *stitcher, const rs_plan *plan) {
    *stitcher = (rs_stitcher){.plan = plan,
                              .state = rs_rule_initial(plan->rule, 0),
                              .offsets_true = true,
                              .header = plan->settings->skip_header,
                              .own_from = RS_TO_THE_END,
                              .own_to = RS_TO_THE_END};
}

void rs_stitcher_free(rs_stitcher *stitcher) {
    rs_buffer_free(&stitcher->carry.held);
    rs_sink_free(&stitcher->seam);
}

/* Moves `limit` on by a step that grows with the way already gone. False at the window's end. */
static bool step(const rs_window *window, int64_t began, int64_t *limit) {
    int64_t gone = *limit - began;
    *limit += RS_MAX(RS_MIN(RS_MAX(gone, FIRST_STEP), LONGEST_STEP), gone / 8);
    return *limit < window->size;
}

/* A record that starts within the piece has the piece's owner and cannot be longer than it, so it
 * can be counted with no positions, or passed over. Those that start earlier are listed. */
static bool scan_rest(const rs_plan *plan, const rs_job *job, const rs_scan *scan, rs_state *state,
                      int64_t limit) {
    int64_t piece_at = scan->window.size - (int64_t)job->piece.size;
    if ((rs_plan_only_counts(plan) || plan->prefilter) && !job->must_list &&
        job->piece.size <= plan->settings->max_length) {
        /* A mark, and bytes that were held to see if they were one, may precede the piece proper.
         */
        int64_t inside = piece_at + 4;
        bool more = true;
        while ((state->start == RS_NOWHERE ? state->position : state->start) < inside &&
               (more = step(&scan->window, piece_at, &limit)))
            RS_TRY(rs_rule_scan(scan, state, limit));
        scan->sink->counting = more && !plan->prefilter;
        RS_TRY(!more || !plan->prefilter || rs_prefilter_lines(scan, state, plan->prefilter));
    }
    return rs_rule_scan(scan, state, RS_TO_THE_END);
}

static void clear_leaving_seam(rs_sink *sink) {
    rs_sink_clear(sink);
    sink->listed = SEAM_PLACES;
}

static bool try_guess(const rs_plan *plan, rs_job *job, const rs_scan *scan) {
    rs_guess *guess = &job->guess;
    const rs_rule *rule = plan->rule;
    const rs_window *window = &scan->window;
    int64_t began = window->floor + rule->look_behind;
    int64_t limit = began + RS_MIN(FIRST_STEP, (window->size - began) / 2);
    rs_state state = rs_rule_guess(rule, window, began, 0);
    RS_TRY(rs_rule_scan(scan, &state, limit));
    guess->entry = state;
    guess->limit = limit;
    clear_leaving_seam(scan->sink);
    while (rule->settles_at_record && !scan->sink->count && step(window, began, &limit))
        RS_TRY(rs_rule_scan(scan, &state, limit));
    if (scan->sink->count) {
        guess->entry = state;
        guess->limit = limit;
        clear_leaving_seam(scan->sink);
    }
    RS_TRY(scan_rest(plan, job, scan, &state, limit));
    guess->exit = state;
    return true;
}

void rs_scan_from_guess(const rs_plan *plan, rs_job *job, rs_workspace *workspace) {
    rs_piece *piece = &job->piece;
    piece->rewritten = false;
    if ((int64_t)piece->size < plan->rule->look_behind + 2)
        return;
    recsep_error ignored; /* under a guess, an error is no error */
    rs_scan scan = {.rule = plan->rule,
                    .window = {.data = piece->data - piece->headroom,
                               .floor = (int64_t)piece->headroom,
                               .size = (int64_t)(piece->headroom + piece->size),
                               .final = piece->last},
                    .sink = &job->sink,
                    .matcher = &workspace->matcher,
                    .error = &ignored};
    job->guess.headroom = piece->headroom;
    job->guess.size = piece->size;
    job->guess.made = try_guess(plan, job, &scan) && rs_sink_reserve(&job->sink, 0, &ignored);
}

static void shift_records(rs_sink *sink, int64_t distance) {
    for (size_t i = SEAM_PLACES; distance && i < sink->listed; i++) {
        sink->starts[i] += (uint32_t)distance;
        sink->ends[i] += (uint32_t)distance;
    }
    sink->first_start += sink->first_start == RS_EARLIER ? 0 : distance;
    sink->first_end += distance;
    sink->stray_quote += sink->stray_quote == RS_TO_THE_END ? 0 : distance;
}

/* Puts the seam's records before the guess's, whose first started at `true_start` if it did not
 * know. */
static bool join_records(rs_job *job, const rs_sink *seam, int64_t true_start,
                         recsep_error *error) {
    rs_sink *body = &job->sink;
    if (body->count && body->first_start == RS_EARLIER) {
        body->first_start = true_start;
        body->starts[SEAM_PLACES] = (uint32_t)true_start;
    }
    size_t excess = seam->listed - RS_MIN(seam->listed, SEAM_PLACES);
    RS_TRY(rs_sink_reserve(body, excess, error));
    job->first_listed = SEAM_PLACES + excess - seam->listed;
    uint32_t *arrays[][2] = {{body->starts, seam->starts}, {body->ends, seam->ends}};
    for (size_t i = 0; seam->listed && i < RS_LENGTH(arrays); i++) {
        uint32_t *own = arrays[i][0] + SEAM_PLACES;
        if (excess)
            memmove(own + excess, own, (body->listed - SEAM_PLACES) * sizeof *own);
        memcpy(arrays[i][0] + job->first_listed, arrays[i][1], seam->listed * sizeof *own);
    }
    if (seam->count) {
        body->first_start = seam->first_start;
        body->first_end = seam->first_end;
    }
    body->listed += excess;
    body->count += seam->count;
    body->matched |= seam->matched;
    body->stray_quote = RS_MIN(body->stray_quote, seam->stray_quote);
    return true;
}

static bool find_records(rs_stitcher *stitcher, rs_job *job, rs_workspace *workspace,
                         rs_state *state, recsep_error *error) {
    const rs_piece *piece = &job->piece;
    rs_guess *guess = &job->guess;
    rs_scan scan = {stitcher->plan->rule, job->window, &stitcher->seam, &workspace->matcher, error};
    int64_t piece_at = job->window.size - (int64_t)piece->size;
    int64_t limit = piece_at;
    rs_sink_clear(scan.sink);
    bool ok = true;
    if (guess->made && !piece->rewritten && guess->size == piece->size && !job->failed) {
        int64_t distance = piece_at - (int64_t)guess->headroom;
        rs_state_shift(&guess->entry, distance);
        rs_state_shift(&guess->exit, distance);
        limit = guess->limit + distance;
        ok = rs_rule_scan(&scan, state, limit);
        if (ok && rs_state_confirm(state, &guess->entry, &guess->exit)) {
            shift_records(&job->sink, distance);
            if (join_records(job, scan.sink, state->start, error)) {
                *state = guess->exit;
                return true;
            }
            ok = false;
        }
    }
    ok = ok && scan_rest(stitcher->plan, job, &scan, state, limit);
    RS_SWAP(rs_sink, job->sink, stitcher->seam);
    job->first_listed = 0;
    return ok;
}

/* A record straight after the mark has offset 0, and so belongs to the range that holds byte 0. */
static int64_t past_mark(const rs_stitcher *stitcher, int64_t edge) {
    return edge > 0 && edge <= stitcher->origin ? stitcher->origin + 1 : edge;
}

static bool owns(const rs_stitcher *stitcher, int64_t offset) {
    return offset >= past_mark(stitcher, stitcher->own_from) &&
           offset < past_mark(stitcher, stitcher->own_to);
}

static int64_t start_of(const rs_job *job, size_t index) {
    return index ? job->sink.starts[job->first_listed + index] : job->sink.first_start;
}

static size_t records_before(const rs_stitcher *stitcher, const rs_job *job, int64_t edge) {
    const rs_sink *sink = &job->sink;
    edge = past_mark(stitcher, edge);
    if (edge >= job->base + job->window.size)
        return sink->count;
    size_t index = 0;
    while (index < sink->listed - job->first_listed && job->base + start_of(job, index) < edge)
        index++;
    return index;
}

static bool fail_too_long(const rs_settings *settings, int64_t start, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, (uint64_t)start,
                   "the record that starts here is longer than %" PRIu64
                   " bytes; check the delimiter, "
                   "raise max-length, or set too-long to skip or truncate",
                   settings->max_length);
}

/* Ends the job at the first record of its range that is too long. */
static bool check_lengths(const rs_stitcher *stitcher, rs_job *job, const rs_state *state,
                          recsep_error *error) {
    const rs_settings *settings = stitcher->plan->settings;
    rs_sink *sink = &job->sink;
    int64_t most = (int64_t)settings->max_length;
    if (settings->too_long != RS_TOO_LONG_ERROR)
        return true;
    size_t stop = RS_MIN(job->keep_to, sink->listed - job->first_listed);
    if (job->window.size - job->window.floor <= most)
        stop = RS_MIN(stop, 1);
    for (size_t i = job->keep_from; i < stop; i++) {
        int64_t end = i ? sink->ends[job->first_listed + i] : sink->first_end;
        if (end - start_of(job, i) > most) {
            job->keep_to = i;
            sink->count = i + 1;
            return fail_too_long(settings, start_of(job, i), error);
        }
    }
    /* The open record is at least this long, though a line end and a kept delimiter may be in it.
     */
    int64_t end = state->end == RS_NOWHERE ? state->position - 2 : state->end;
    if (rs_state_in_record(state) && owns(stitcher, job->base + state->start) &&
        end - state->start > most)
        return fail_too_long(settings, state->start, error);
    return true;
}

/* Makes the listed positions usable: a head stands in for a first record that reaches back further
 * than the window, and the start after the last record shows where its delimiter ends. */
static void complete_positions(rs_job *job, const rs_state *state, rs_span head) {
    rs_sink *sink = &job->sink;
    if (sink->listed == job->first_listed)
        return;
    if (sink->first_start < job->window.floor) {
        sink->starts[job->first_listed] = (uint32_t)head.start;
        sink->ends[job->first_listed] =
            (uint32_t)(head.start +
                       RS_MIN(head.end - head.start, sink->first_end - sink->first_start));
    }
    sink->starts[sink->listed] =
        (uint32_t)(state->start == RS_NOWHERE ? job->window.size : state->start);
}

/* How much of an open record is worth carrying. */
static int64_t wanted_length(const rs_plan *plan) {
    const rs_settings *settings = plan->settings;
    if (plan->columns & RECSEP_RAW)
        return RS_TO_THE_END;
    if (rs_plan_only_counts(plan))
        return 0;
    return (int64_t)RS_MIN(settings->max_length, settings->hadoop_max_length) + TRUNCATION_MARGIN;
}

static bool carry_on(rs_stitcher *stitcher, rs_job *job, const rs_state *state, rs_span head,
                     recsep_error *error) {
    const rs_plan *plan = stitcher->plan;
    const rs_window *window = &job->window;
    int64_t from =
        RS_MIN(RS_MAX(window->floor, state->position - plan->rule->look_behind), window->size);
    int64_t settled = RS_MIN(state->position, window->size);
    if (!rs_state_in_record(state) || !owns(stitcher, job->base + state->start)) {
        head = (rs_span){0, 0};
    } else if (state->start >= window->floor) {
        int64_t wanted = wanted_length(plan);
        bool whole = from - state->start <= wanted;
        head = whole ? (rs_span){0, 0} : (rs_span){state->start, state->start + wanted};
        from = whole ? RS_MIN(from, state->start) : from;
        settled = state->start;
    }
    if (window->size - from > LARGEST_CARRY)
        return fail_too_long(plan->settings, from, error);
    if (plan->columns & RECSEP_RAW) {
        job->batch.raw_start = (uint32_t)(stitcher->raw_offset - job->base);
        job->batch.raw_end = (uint32_t)settled;
        stitcher->raw_offset = job->base + settled;
    }
    bool in_use = (job->sink.count && !rs_plan_only_counts(plan)) ||
                  job->batch.raw_end > job->batch.raw_start;
    return rs_carry_keep(&stitcher->carry, &job->piece, window, head, from, in_use, error);
}

void rs_stitch(rs_stitcher *stitcher, rs_job *job, rs_workspace *workspace) {
    recsep_error error;
    rs_window *window = &job->window;
    job->records_before = stitcher->records;
    job->origin = stitcher->origin;
    job->offsets_true = stitcher->offsets_true;
    if (!rs_carry_join(&stitcher->carry, &job->piece, window, &job->error)) {
        job->failed = true;
        rs_sink_clear(&job->sink);
        return;
    }
    rs_span head = {window->floor - (int64_t)stitcher->carry.head_size, window->floor};
    job->head_start = head.start;
    job->base = stitcher->offset + (int64_t)job->piece.size - window->size;
    window->floor = RS_MAX(window->floor, stitcher->origin - job->base);
    window->origin = job->base + window->floor == stitcher->origin;
    window->final = job->piece.last && !job->failed;

    rs_state state = stitcher->state;
    rs_state_shift(&state, -job->base);
    if (job->failed)
        state.retry = RS_NOWHERE;
    bool scanned = find_records(stitcher, job, workspace, &state, &error);
    job->keep_from = records_before(stitcher, job, stitcher->own_from);
    job->keep_to = RS_MAX(job->keep_from, records_before(stitcher, job, stitcher->own_to));
    complete_positions(job, &state, head);
    bool fits = check_lengths(stitcher, job, &state, &error);
    if (!carry_on(stitcher, job, &state, head, &error) || !scanned || !fits)
        rs_job_fail_in_window(job, &error);

    uint64_t header_left = stitcher->header - RS_MIN(stitcher->header, stitcher->records);
    job->keep_from = (size_t)RS_MIN(RS_MAX(job->keep_from, header_left), job->keep_to);
    if (job->keep_to > job->keep_from)
        stitcher->last_owned = stitcher->records + job->keep_to;
    stitcher->records += job->sink.count;
    stitcher->offset = job->base + window->size;
    rs_state_shift(&state, job->base);
    stitcher->state = state;
    /* A fault in what was read past the range is for the range that owns it to report. */
    if (job->failed && fits && rs_stitcher_range_done(stitcher) && rs_is_fault_in_data(&job->error))
        job->failed = false;
}

bool rs_stitcher_range_done(const rs_stitcher *stitcher) {
    const rs_state *state = &stitcher->state;
    return stitcher->offset && state->position >= past_mark(stitcher, stitcher->own_to) &&
           (state->start == RS_NOWHERE || !owns(stitcher, state->start)) &&
           (!stitcher->last_owned ||
            stitcher->records - stitcher->last_owned >= stitcher->plan->settings->skip_footer);
}
