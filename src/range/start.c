#include "range/start.h"

/* No stored byte decodes to this many, so keys that count on from a block's position times this
 * stay below those of the next range. */
#define KEYS_PER_STORED_BYTE ((uint64_t)1 << 21)

bool rs_range_stands_alone(const rs_plan *plan, const rs_track *track) {
    return plan->rule->pin && !(plan->columns & RECSEP_NUMBERS) &&
           !(plan->columns & RECSEP_OFFSETS && track->feeder.codec);
}

static bool pass_header(rs_walk *walk, bool *passed) {
    const rs_rule *rule = walk->plan->rule;
    rs_state state = rs_rule_initial(rule, walk->track->text.mark);
    for (uint64_t count = 0;;) {
        RS_TRY(rs_walk_scan(walk, &state, walk->edges[0], &count));
        *passed = count >= walk->plan->settings->skip_header;
        if (*passed || walk->edges[0] != RS_TO_THE_END)
            return true;
        rs_walk_forget_before(walk, state.position - rule->look_behind);
        RS_TRY(rs_walk_step(walk));
    }
}

/* Sets `start` and `landed` if the range need not be reached from the file's start. */
static bool find_start(rs_walk *walk, rs_given_start *start, bool *landed) {
    const rs_plan *plan = walk->plan;
    size_t look_behind = (size_t)plan->rule->look_behind + 4;
    if (plan->has_given_start) {
        *start = plan->given_start;
        return rs_walk_lead_in(walk, look_behind, NULL, landed);
    }
    bool passed = !plan->settings->skip_header;
    if (!rs_range_stands_alone(plan, walk->track))
        return true;
    RS_TRY(passed || pass_header(walk, &passed));
    RS_TRY(!passed || rs_walk_lead_in(walk, look_behind, &start->state, landed));
    if (!*landed)
        return true;
    const rs_feeder *feeder = &walk->track->feeder;
    start->state.start = start->state.position - 1;
    start->offset = (int64_t)(feeder->codec ? rs_feeder_position(feeder) * KEYS_PER_STORED_BYTE
                                            : feeder->edges[0]);
    start->records_before = plan->settings->skip_header;
    return true;
}

bool rs_range_land(rs_track *track, rs_stitcher *stitcher, rs_tools *tools, bool *owns_nothing,
                   recsep_error *error) {
    const rs_plan *plan = stitcher->plan;
    uint64_t *edges = track->feeder.edges;
    uint64_t size = track->source.size;
    edges[0] = plan->settings->range_start;
    /* The last range reads to the end, and so finds a file that is cut short. */
    edges[1] = plan->settings->range_end < size ? plan->settings->range_end : UINT64_MAX;
    *owns_nothing = edges[0] >= RS_MIN(plan->settings->range_end, size) ||
                    (edges[0] && !track->feeder.splittable);
    if (*owns_nothing || !edges[0] || rs_source_is_stream(&track->source))
        return true;

    rs_walk walk = rs_walk_new(plan, track, tools, error);
    rs_given_start start = {0};
    bool splittable = true;
    bool landed = false;
    /* A fault in the data will be met again, in order, on the way from the start. */
    bool ok =
        (rs_walk_head(&walk, &splittable) && (!splittable || find_start(&walk, &start, &landed))) ||
        rs_is_fault_in_data(error);
    *owns_nothing = !splittable || (landed && walk.ended);
    if (landed) {
        stitcher->state = start.state;
        rs_state_shift(&stitcher->state, start.offset);
        stitcher->offset = stitcher->own_from = start.offset;
        stitcher->origin = -1;
        stitcher->offsets_true = plan->has_given_start || !track->feeder.codec;
        stitcher->records = start.records_before;
        stitcher->carry.size = walk.bytes.size;
        RS_SWAP(rs_buffer, stitcher->carry.held, walk.bytes);
    } else if (ok && splittable) {
        ok = rs_walk_rewind(&walk);
    }
    rs_walk_free(&walk);
    return ok;
}
