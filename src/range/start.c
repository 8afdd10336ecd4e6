#include "range/start.h"

/* No stored byte decodes to this many, so keys that count on from a block's position times this
 * stay below those of the next range. */
#define KEYS_PER_STORED_BYTE ((uint64_t)1 << 21)

bool rs_range_stands_alone(const rs_plan *plan, const rs_text_source *text_source) {
    return plan->rule->pin && !(plan->columns & RECSEP_NUMBERS) &&
           !(plan->columns & RECSEP_OFFSETS && text_source->decoder.codec);
}

static bool pass_header(rs_serial_reader *serial, uint64_t header, bool *passed) {
    const rs_rule *rule = serial->plan->rule;
    rs_state state = rs_rule_initial(rule, serial->text_source->text.mark);
    for (uint64_t count = 0;;) {
        RS_TRY(rs_serial_scan(serial, &state, serial->edges[0], &count));
        *passed = count >= header;
        if (*passed || serial->edges[0] != RS_TO_THE_END)
            return true;
        rs_serial_forget_before(serial, state.position - rule->look_behind);
        RS_TRY(rs_serial_step(serial));
    }
}

/* Sets `start` and `found` if the range need not be reached from the file's start. */
static bool find_start(rs_serial_reader *serial, uint64_t header, rs_given_start *start,
                       bool *found) {
    const rs_plan *plan = serial->plan;
    size_t look_behind = (size_t)plan->rule->look_behind + 4;
    if (plan->has_given_start) {
        *start = plan->given_start;
        return rs_serial_lead_in(serial, look_behind, NULL, found);
    }
    bool passed = !header;
    if (!rs_range_stands_alone(plan, serial->text_source))
        return true;
    RS_TRY(passed || pass_header(serial, header, &passed));
    RS_TRY(!passed || rs_serial_lead_in(serial, look_behind, &start->state, found));
    if (!*found)
        return true;
    const rs_decoder *decoder = &serial->text_source->decoder;
    start->state.start = start->state.position - 1;
    start->offset = (int64_t)(decoder->codec ? rs_decoder_position(decoder) * KEYS_PER_STORED_BYTE
                                             : decoder->edges[0]);
    start->records_before = header;
    return true;
}

bool rs_range_find_start(const rs_plan *plan, rs_range range, rs_text_source *text_source,
                         rs_workspace *workspace, rs_range_start *start, recsep_error *error) {
    if (plan->has_given_start && plan->given_start.past_damage)
        return rs_fail(error, RECSEP_BAD_DATA, range.start,
                       "the part before this could not be read");
    uint64_t *edges = text_source->decoder.edges;
    uint64_t size = text_source->source.size;
    edges[0] = range.start;
    /* The last range reads to the end, and so finds a file that is cut short. */
    edges[1] = range.end < size ? range.end : UINT64_MAX;
    bool empty =
        edges[0] >= RS_MIN(range.end, size) || (edges[0] && !text_source->decoder.splittable);
    *start = (rs_range_start){.place = empty ? RS_OWNS_NOTHING : RS_FROM_THE_START};
    if (empty || !edges[0] || rs_source_is_stream(&text_source->source))
        return true;

    rs_serial_reader serial = rs_serial_new(plan, text_source, workspace, error);
    bool splittable = true;
    bool found = false;
    /* A fault in the data will be met again, in order, on the way from the start. */
    bool ok =
        (rs_serial_head(&serial, &splittable) &&
         (!splittable || find_start(&serial, rs_plan_header(plan, range), &start->at, &found))) ||
        rs_is_fault_in_data(error);
    if (!splittable || (found && serial.ended)) {
        start->place = RS_OWNS_NOTHING;
    } else if (found) {
        start->place = RS_AT_THE_EDGE;
        start->offsets_true = plan->has_given_start || !text_source->decoder.codec;
        ok = ok && rs_serial_hold(&serial);
        RS_SWAP(rs_buffer, start->lead_in, serial.held);
        if (start->offsets_true)
            text_source->text.taken = (uint64_t)start->at.offset;
        if (start->at.root_closed)
            text_source->root.phase = RS_ROOT_CLOSED;
    } else if (ok) {
        ok = rs_serial_rewind(&serial);
    }
    rs_serial_free(&serial);
    return ok;
}
