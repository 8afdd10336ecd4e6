#include "engine/stitch.h"

#include <inttypes.h>

/* Bytes past max-length that truncating needs, to see where a character ends. */
#define TRUNCATION_MARGIN 4
/* Positions in a batch are 32 bits. */
#define LARGEST_CARRY ((int64_t)3 << 30)

void rs_stitcher_init(rs_stitcher *stitcher, const rs_plan *plan, rs_range range) {
    *stitcher = (rs_stitcher){.plan = plan,
                              .header = rs_plan_header(plan, range),
                              .state = rs_rule_initial(plan->rule, 0),
                              .offsets_true = true,
                              .own_from = RS_TO_THE_END,
                              .own_to = RS_TO_THE_END};
}

void rs_stitcher_free(rs_stitcher *stitcher) {
    rs_buffer_free(&stitcher->carry.held);
    rs_sink_free(&stitcher->seam);
}

void rs_stitcher_start_at_edge(rs_stitcher *stitcher, rs_range_start *start) {
    stitcher->state = start->at.state;
    rs_state_shift(&stitcher->state, start->at.offset);
    stitcher->offset = stitcher->own_from = start->at.offset;
    stitcher->origin = -1;
    stitcher->offsets_true = start->offsets_true;
    stitcher->records = stitcher->last_counted = start->at.records_before;
    stitcher->carry.size = start->lead_in.size;
    RS_SWAP(rs_buffer, stitcher->carry.held, start->lead_in);
}

void rs_stitcher_pass_mark(rs_stitcher *stitcher, unsigned mark) {
    if (stitcher->offset)
        return;
    stitcher->origin = mark;
    stitcher->state = rs_rule_initial(stitcher->plan->rule, mark);
}

/* ---- Finding the records ---- */

static void shift_records(rs_sink *sink, int64_t distance) {
    for (size_t i = RS_SEAM_PLACES; distance && i < sink->listed; i++) {
        sink->starts[i] += (uint32_t)distance;
        sink->ends[i] += (uint32_t)distance;
    }
    sink->first_start += sink->first_start == RS_EARLIER ? 0 : distance;
    sink->first_end += distance;
    sink->unterminated += sink->unterminated <= RS_EARLIER ? 0 : distance;
}

/* Puts the seam's records before the guess's, whose first started at `true_start` if it did not
 * know. They then begin at the place `first`. */
static bool join_records(rs_sink *body, const rs_sink *seam, int64_t true_start, size_t *first,
                         recsep_error *error) {
    if (body->count && body->first_start == RS_EARLIER) {
        body->first_start = true_start;
        body->starts[RS_SEAM_PLACES] = (uint32_t)true_start;
    }
    size_t excess = seam->listed - RS_MIN(seam->listed, RS_SEAM_PLACES);
    RS_TRY(rs_sink_reserve(body, excess, error));
    *first = RS_SEAM_PLACES + excess - seam->listed;
    uint32_t *arrays[][2] = {{body->starts, seam->starts}, {body->ends, seam->ends}};
    for (size_t i = 0; seam->listed && i < RS_LENGTH(arrays); i++) {
        uint32_t *own = arrays[i][0] + RS_SEAM_PLACES;
        if (excess)
            memmove(own + excess, own, (body->listed - RS_SEAM_PLACES) * sizeof *own);
        memcpy(arrays[i][0] + *first, arrays[i][1], seam->listed * sizeof *own);
    }
    if (seam->count) {
        body->first_start = seam->first_start;
        body->first_end = seam->first_end;
    }
    body->listed += excess;
    body->count += seam->count;
    body->matched |= seam->matched;
    body->reopened |= seam->reopened;
    return true;
}

/* Takes `state` over the window. The records end up in the scanned sink, from the place `first`. */
static bool find_records(rs_stitcher *stitcher, const rs_scanned *scanned, const rs_scan *scan,
                         rs_state *state, size_t *first) {
    size_t piece_size = scanned->piece->size;
    int64_t piece_at = scan->window.size - (int64_t)piece_size;
    int64_t limit = piece_at;
    rs_sink_clear(scan->sink);
    bool ok = true;
    if (scanned->guess->made && !scanned->before_fault) {
        rs_guess guess = *scanned->guess;
        int64_t distance = piece_at - (int64_t)guess.headroom;
        rs_state_shift(&guess.entry, distance);
        rs_state_shift(&guess.exit, distance);
        limit = guess.limit + distance;
        ok = rs_rule_scan(scan, state, limit);
        if (ok && rs_state_confirm(state, &guess.entry, &guess.exit)) {
            shift_records(scanned->sink, distance);
            if (join_records(scanned->sink, scan->sink, state->start, first, scan->error)) {
                *state = guess.exit;
                return true;
            }
            ok = false;
        }
    }
    ok = ok && rs_scan_rest(stitcher->plan, scan, piece_size, scanned->must_list, state, limit);
    RS_SWAP(rs_sink, *scanned->sink, stitcher->seam);
    *first = 0;
    return ok;
}

/* Makes the listed positions usable: a head stands in for a first record that reaches back further
 * than the window, and the start after the last record shows where its delimiter ends. */
static void take_records(rs_found *found, const rs_sink *sink, size_t first, const rs_state *state,
                         rs_span head) {
    found->count = sink->count;
    found->listed = sink->listed - first;
    found->first_start = sink->first_start;
    found->first_end = sink->first_end;
    found->last_unterminated = sink->unterminated != RS_NOWHERE;
    found->matched = sink->matched;
    found->reopened = sink->reopened;
    if (!found->listed)
        return;
    found->starts = sink->starts + first;
    found->ends = sink->ends + first;
    if (found->first_start < found->window.floor) {
        int64_t length = RS_MIN(head.end - head.start, found->first_end - found->first_start);
        found->starts[0] = (uint32_t)head.start;
        found->ends[0] = (uint32_t)(head.start + length);
    }
    found->starts[found->listed] =
        (uint32_t)(state->start == RS_NOWHERE ? found->window.size : state->start);
}

/* ---- Whose they are ---- */

/* A record straight after the mark has offset 0, and so belongs to the range that holds byte 0. */
static int64_t past_mark(const rs_stitcher *stitcher, int64_t edge) {
    return edge > 0 && edge <= stitcher->origin ? stitcher->origin + 1 : edge;
}

static bool owns(const rs_stitcher *stitcher, int64_t offset) {
    return offset >= past_mark(stitcher, stitcher->own_from) &&
           offset < past_mark(stitcher, stitcher->own_to);
}

/* An edge lies between two pieces, so any record that is not listed is on one side with the rest of
 * its piece. Only an empty last record can start at the window's very end. */
static size_t records_before(const rs_stitcher *stitcher, const rs_found *found,
                             const rs_sink *sink, int64_t edge) {
    int64_t end = found->base + found->window.size;
    edge = past_mark(stitcher, edge);
    if (edge >= end)
        return found->count - (edge == end && sink->unterminated == found->window.size);
    size_t index = 0;
    while (index < found->listed && found->base + rs_found_span(found, index).start < edge)
        index++;
    return index;
}

static bool fail_too_long(const rs_settings *settings, int64_t start, recsep_error *error) {
    return rs_fail(
        error, RECSEP_BAD_DATA, (uint64_t)start,
        "the record that starts here is longer than %" PRIu64
        " bytes; check the delimiter, raise max-length, or set too-long to skip or truncate",
        settings->max_length);
}

/* Ends what was found at the first record of the range that is too long. */
static bool check_lengths(const rs_stitcher *stitcher, rs_found *found, const rs_state *state,
                          recsep_error *error) {
    const rs_settings *settings = stitcher->plan->settings;
    int64_t most = (int64_t)settings->max_length;
    if (settings->too_long != RS_TOO_LONG_ERROR)
        return true;
    size_t stop = RS_MIN(found->keep_to, found->listed);
    if (found->window.size - found->window.floor <= most)
        stop = RS_MIN(stop, 1);
    for (size_t i = found->keep_from; i < stop; i++) {
        rs_span record = rs_found_span(found, i);
        if (record.end - record.start > most) {
            found->keep_to = i;
            found->count = i + 1;
            found->last_unterminated = false;
            return fail_too_long(settings, record.start, error);
        }
    }
    /* The open record is at least this long, though a line end and a kept delimiter may be in it.
     */
    int64_t end = state->end == RS_NOWHERE ? state->position - 2 : state->end;
    if (rs_state_in_record(state) && owns(stitcher, found->base + state->start) &&
        end - state->start > most)
        return fail_too_long(settings, state->start, error);
    return true;
}

/* ---- What the next piece needs ---- */

/* How much of the open record is worth carrying, or -1 if nothing will look at it. */
static int64_t wanted_length(const rs_stitcher *stitcher, int64_t start) {
    const rs_plan *plan = stitcher->plan;
    const rs_settings *settings = plan->settings;
    /* A record of a later range decides where the footer starts. */
    bool may_be_filler = rs_footer_passes_fillers(settings);
    if (!owns(stitcher, start) && !(may_be_filler && start >= stitcher->own_to))
        return -1;
    if (plan->columns & RECSEP_RAW)
        return RS_TO_THE_END;
    if (rs_plan_only_counts(plan))
        return 0;
    uint64_t length = may_be_filler ? settings->max_length
                                    : RS_MIN(settings->max_length, settings->hadoop_max_length);
    return (int64_t)RS_MAX(length + TRUNCATION_MARGIN, settings->comment.size);
}

/* `head` is where the last carry had the open record's head, if only that. Afterwards the carry has
 * the window from some point to its end; and before that a head, if the record starts earlier. */
static bool carry_on(rs_stitcher *stitcher, rs_piece *piece, rs_found *found, const rs_state *state,
                     rs_span head, recsep_error *error) {
    const rs_plan *plan = stitcher->plan;
    const rs_window *window = &found->window;
    int64_t from = state->position - plan->rule->look_behind;
    /* Any amount of padding may follow a line end that is yet to be shown as a delimiter. */
    if (plan->columns & RECSEP_DELIMITERS && rs_rule_is_delimited(plan->rule) &&
        state->end != RS_NOWHERE)
        from = RS_MIN(from, state->end);
    from = RS_MIN(RS_MAX(window->floor, from), window->size);
    int64_t settled = RS_MIN(state->position, window->size);
    int64_t wanted =
        rs_state_in_record(state) ? wanted_length(stitcher, found->base + state->start) : -1;
    if (wanted < 0) {
        head = (rs_span){0, 0};
    } else if (state->start >= window->floor) {
        bool whole = from - state->start <= wanted;
        head = whole ? (rs_span){0, 0} : (rs_span){state->start, state->start + wanted};
        from = whole ? RS_MIN(from, state->start) : from;
        settled = state->start;
    }
    if (window->size - from > LARGEST_CARRY)
        return fail_too_long(plan->settings, from, error);
    if (plan->columns & RECSEP_RAW) {
        found->raw_start = (uint32_t)(stitcher->raw_offset - found->base);
        found->raw_end = (uint32_t)settled;
        stitcher->raw_offset = found->base + settled;
    }
    bool in_use = (found->count && !rs_plan_only_counts(plan)) || found->raw_end > found->raw_start;
    return rs_carry_keep(&stitcher->carry, piece, window, head, from, in_use, error);
}

static void count_records(rs_stitcher *stitcher, rs_found *found) {
    const rs_settings *settings = stitcher->plan->settings;
    uint64_t before = stitcher->records;
    uint64_t header_left = stitcher->header - RS_MIN(stitcher->header, before);
    found->keep_from = (size_t)RS_MIN(RS_MAX(found->keep_from, header_left), found->keep_to);
    if (found->keep_to > found->keep_from)
        stitcher->last_owned = before + found->keep_to;
    size_t counted = rs_footer_passes_fillers(settings) ? rs_count_before_fillers(settings, found)
                                                        : found->count;
    if (counted)
        stitcher->last_counted = before + counted;
    stitcher->records += found->count;
}

rs_stitch_outcome rs_stitch(rs_stitcher *stitcher, const rs_scanned *scanned, rs_matcher *matcher,
                            rs_found *found, recsep_error *error) {
    rs_piece *piece = scanned->piece;
    *found = (rs_found){.origin = stitcher->origin,
                        .offsets_true = stitcher->offsets_true,
                        .stored_position = piece->position,
                        .records_before = stitcher->records};
    rs_window *window = &found->window;
    if (!rs_carry_join(&stitcher->carry, piece, window, error))
        return RS_STITCH_FAILED;
    rs_span head = {window->floor - (int64_t)stitcher->carry.head_size, window->floor};
    found->base = stitcher->offset + (int64_t)piece->size - window->size;
    window->floor = RS_MAX(window->floor, stitcher->origin - found->base);
    window->origin = found->base + window->floor == stitcher->origin;
    window->final = piece->last && !scanned->before_fault;

    rs_state state = stitcher->state;
    rs_state_shift(&state, -found->base);
    bool flushes =
        scanned->is_pause && rs_rule_waits_for_next(stitcher->plan->rule, window, &state);
    window->final |= flushes;
    if (scanned->before_fault)
        state.retry = RS_NOWHERE;
    rs_scan scan = {stitcher->plan->rule, *window, &stitcher->seam, matcher, error};
    size_t first = 0;
    bool ok = find_records(stitcher, scanned, &scan, &state, &first);
    take_records(found, scanned->sink, first, &state, head);
    if (flushes) {
        window->final = false;
        state = rs_rule_initial(stitcher->plan->rule, window->size);
    }
    found->keep_from = records_before(stitcher, found, scanned->sink, stitcher->own_from);
    found->keep_to =
        RS_MAX(found->keep_from, records_before(stitcher, found, scanned->sink, stitcher->own_to));
    bool fits = check_lengths(stitcher, found, &state, error);
    count_records(stitcher, found);
    ok &= carry_on(stitcher, piece, found, &state, head, error);

    stitcher->offset = found->base + window->size;
    rs_state_shift(&state, found->base);
    stitcher->state = state;
    if (!ok || !fits)
        rs_found_locate(found, error);
    if (!fits)
        return RS_STITCH_TOO_LONG;
    return ok ? RS_STITCH_OK : scanned->sink->unclosed ? RS_STITCH_UNCLOSED : RS_STITCH_FAILED;
}

bool rs_stitcher_range_done(const rs_stitcher *stitcher) {
    const rs_state *state = &stitcher->state;
    return stitcher->offset && state->position >= past_mark(stitcher, stitcher->own_to) &&
           (state->start == RS_NOWHERE || !owns(stitcher, state->start)) &&
           stitcher->last_owned <= rs_stitcher_before_footer(stitcher);
}
