#include "range/serial_reader.h"

#define FIRST_STEP (4 * RS_KIB)
#define SHORTEST_LEAD_IN ((size_t)256)
#define LONGEST_LEAD_IN (64 * RS_MIB)
/* Text of a lead-in to keep for each of its stored bytes. */
#define KEPT_PER_STORED 4

bool rs_track_open(rs_track *track, const rs_plan *plan, unsigned threads, recsep_error *error) {
    rs_text_init(&track->text, plan->settings, plan->kernel);
    return rs_feeder_open(&track->feeder, &track->source, plan->settings, threads, error);
}

void rs_track_close(rs_track *track) {
    rs_text_close(&track->text);
    rs_feeder_close(&track->feeder);
    rs_source_close(&track->source);
}

static void note_edges(rs_walk *walk) {
    const rs_feeder *feeder = &walk->track->feeder;
    for (size_t i = 0; i < RS_LENGTH(walk->edges); i++) {
        if (walk->edges[i] != RS_TO_THE_END ||
            (!walk->ended && rs_feeder_position(feeder) < feeder->edges[i]))
            continue;
        /* Bytes that are held as the start of a mark are before the edge too. */
        const rs_text *text = &walk->track->text;
        size_t held = text->mode == RS_TEXT_UNDECIDED ? text->held_size : 0;
        walk->edges[i] = walk->base + (int64_t)(walk->bytes.size + held);
        walk->step = i ? FIRST_STEP : walk->step;
    }
}

static void restart(rs_walk *walk, bool from_start) {
    walk->bytes.size = 0;
    walk->base = 0;
    walk->from_start = from_start;
    walk->ended = false;
    walk->edges[0] = walk->edges[1] = RS_TO_THE_END;
    walk->step = FIRST_STEP;
    note_edges(walk);
}

rs_walk rs_walk_new(const rs_plan *plan, rs_track *track, rs_tools *tools, recsep_error *error) {
    rs_walk walk = {.plan = plan, .track = track, .tools = tools, .error = error};
    restart(&walk, true);
    return walk;
}

void rs_walk_free(rs_walk *walk) {
    rs_piece_free(&walk->piece);
    rs_sink_free(&walk->sink);
    rs_buffer_free(&walk->bytes);
}

bool rs_walk_rewind(rs_walk *walk) {
    rs_text_close(&walk->track->text);
    rs_text_init(&walk->track->text, walk->plan->settings, walk->plan->kernel);
    RS_TRY(rs_feeder_seek(&walk->track->feeder, 0, 0, walk->error));
    restart(walk, true);
    return true;
}

bool rs_walk_step(rs_walk *walk) {
    rs_feeder *feeder = &walk->track->feeder;
    rs_unpacker *unpacker = &walk->tools->unpacker;
    rs_piece *piece = &walk->piece;
    recsep_error *error = walk->error;
    size_t size = walk->step = (size_t)RS_MIN(walk->step, walk->plan->settings->chunk_size);
    walk->step *= 2;
    if (!walk->plan->pulse.goes_on(walk->plan->pulse.context))
        return rs_fail_stopped(error);
    RS_TRY(rs_feeder_next(feeder, piece, size, error) &&
           rs_feeder_load(feeder, piece, unpacker, error) &&
           rs_feeder_accept(feeder, piece, unpacker, error) &&
           rs_text_accept(&walk->track->text, piece, error) &&
           rs_buffer_append(&walk->bytes, piece->data, piece->size, error));
    walk->ended = piece->last;
    note_edges(walk);
    return true;
}

bool rs_walk_head(rs_walk *walk, bool *splittable) {
    const rs_track *track = walk->track;
    *splittable = track->feeder.splittable;
    while (*splittable && !track->text.begun && !walk->ended) {
        RS_TRY(rs_walk_step(walk));
        *splittable = !rs_text_moves_offsets(&track->text);
    }
    walk->head_end = track->feeder.position;
    return true;
}

void rs_walk_forget_before(rs_walk *walk, int64_t offset) {
    size_t size = (size_t)RS_MIN(RS_MAX(offset - walk->base, 0), (int64_t)walk->bytes.size);
    if (size < walk->bytes.size / 2)
        return; /* not worth the move */
    rs_buffer_drop_front(&walk->bytes, size);
    walk->base += (int64_t)size;
}

rs_window rs_walk_window(const rs_walk *walk) {
    int64_t origin = (int64_t)walk->track->text.mark - walk->base;
    bool has_origin = walk->from_start && origin >= 0;
    return (rs_window){.data = walk->bytes.data,
                       .floor = has_origin ? origin : 0,
                       .size = (int64_t)walk->bytes.size,
                       .origin = has_origin,
                       .final = walk->ended};
}

bool rs_walk_scan(rs_walk *walk, rs_state *state, int64_t limit, uint64_t *count) {
    rs_scan scan = {walk->plan->rule, rs_walk_window(walk), &walk->sink, &walk->tools->matcher,
                    walk->error};
    rs_sink_clear(scan.sink);
    scan.sink->counting = true;
    rs_state_shift(state, -walk->base);
    bool ok = rs_rule_scan(&scan, state, RS_MIN(limit, walk->base + scan.window.size) - walk->base);
    rs_state_shift(state, walk->base);
    *count += scan.sink->count;
    if (!ok && walk->error->offset != RECSEP_UNKNOWN)
        walk->error->offset += (uint64_t)walk->base;
    return ok;
}

static bool read_lead_in(rs_walk *walk, uint64_t from, size_t kept) {
    rs_feeder *feeder = &walk->track->feeder;
    RS_TRY(rs_feeder_seek(feeder, from, feeder->edges[0], walk->error));
    rs_text_jump(&walk->track->text, from);
    restart(walk, false);
    while (walk->edges[0] == RS_TO_THE_END) {
        RS_TRY(rs_walk_step(walk));
        rs_walk_forget_before(walk, walk->base + (int64_t)walk->bytes.size - (int64_t)kept);
    }
    walk->base -= walk->edges[0];
    if (walk->edges[1] != RS_TO_THE_END)
        walk->edges[1] -= walk->edges[0];
    walk->edges[0] = 0;
    return true;
}

bool rs_walk_lead_in(rs_walk *walk, size_t wanted, rs_state *pinned, bool *found) {
    const rs_feeder *feeder = &walk->track->feeder;
    uint64_t edge = feeder->edges[0];
    size_t shortest = (size_t)RS_MIN(SHORTEST_LEAD_IN, walk->plan->settings->chunk_size);
    size_t back = RS_MAX(RS_MAX(wanted, shortest), rs_feeder_least_run(feeder));
    *found = false;
    for (; !*found && back <= LONGEST_LEAD_IN && edge >= walk->head_end + back; back *= 2) {
        /* A fault may only mean that what looked like the start of a block was none. */
        if (!read_lead_in(walk, edge - back, back * KEPT_PER_STORED)) {
            RS_TRY(rs_is_fault_in_data(walk->error));
            continue;
        }
        rs_window window = rs_walk_window(walk);
        *found = walk->bytes.size >= wanted &&
                 (!pinned || rs_rule_pin(walk->plan->rule, &window, pinned));
    }
    if (*found && pinned)
        rs_state_shift(pinned, walk->base);
    return true;
}
