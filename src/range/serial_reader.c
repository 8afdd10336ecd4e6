#include "range/serial_reader.h"

#define FIRST_STEP (4 * RS_KIB)
#define SHORTEST_LEAD_IN ((size_t)256)
#define LONGEST_LEAD_IN (64 * RS_MIB)
/* Text of a lead-in to keep for each of its stored bytes. */
#define KEPT_PER_STORED 4

bool rs_text_source_open(rs_text_source *text_source, const rs_plan *plan, unsigned threads,
                         recsep_error *error) {
    rs_text_init(&text_source->text, plan->settings, plan->kernel);
    rs_root_watch_reset(&text_source->root, plan->settings);
    return rs_decoder_open(&text_source->decoder, &text_source->source, plan->settings, threads,
                           plan->threads > 1, error);
}

void rs_text_source_close(rs_text_source *text_source) {
    rs_text_close(&text_source->text);
    rs_root_watch_free(&text_source->root);
    rs_decoder_close(&text_source->decoder);
    rs_source_close(&text_source->source);
}

static void note_edges(rs_serial_reader *serial) {
    const rs_decoder *decoder = &serial->text_source->decoder;
    for (size_t i = 0; i < RS_LENGTH(serial->edges); i++) {
        if (serial->edges[i] != RS_TO_THE_END ||
            (!serial->ended && rs_decoder_position(decoder) < decoder->edges[i]))
            continue;
        /* Bytes that are held as the start of a mark are before the edge too. */
        const rs_text *text = &serial->text_source->text;
        size_t held = text->mode == RS_TEXT_UNDECIDED ? text->held_size : 0;
        serial->edges[i] = serial->base + (int64_t)(serial->bytes.size + held);
        serial->step = i ? FIRST_STEP : serial->step;
    }
}

static void point_at_held(rs_serial_reader *serial) {
    serial->bytes = rs_buffer_bytes(&serial->held);
    serial->in_piece = false;
}

static void restart(rs_serial_reader *serial, bool from_start) {
    serial->held.size = 0;
    point_at_held(serial);
    serial->base = 0;
    serial->from_start = from_start;
    serial->ended = false;
    serial->edges[0] = serial->edges[1] = RS_TO_THE_END;
    serial->step = FIRST_STEP;
    note_edges(serial);
}

rs_serial_reader rs_serial_new(const rs_plan *plan, rs_text_source *text_source,
                               rs_workspace *workspace, recsep_error *error) {
    rs_serial_reader serial = {
        .plan = plan, .text_source = text_source, .workspace = workspace, .error = error};
    restart(&serial, true);
    return serial;
}

void rs_serial_free(rs_serial_reader *serial) {
    rs_piece_free(&serial->piece);
    rs_sink_free(&serial->sink);
    rs_buffer_free(&serial->held);
}

bool rs_serial_rewind(rs_serial_reader *serial) {
    rs_text_close(&serial->text_source->text);
    rs_text_init(&serial->text_source->text, serial->plan->settings, serial->plan->kernel);
    rs_root_watch_reset(&serial->text_source->root, serial->plan->settings);
    RS_TRY(rs_decoder_seek(&serial->text_source->decoder, 0, 0, serial->error));
    restart(serial, true);
    return true;
}

bool rs_serial_hold(rs_serial_reader *serial) {
    if (!serial->in_piece)
        return true;
    serial->held.size = 0;
    RS_TRY(rs_buffer_append(&serial->held, serial->bytes.data, serial->bytes.size, serial->error));
    point_at_held(serial);
    return true;
}

/* Most often only a few bytes are held, and it is they that are copied. */
static bool join_piece(rs_serial_reader *serial) {
    rs_piece *piece = &serial->piece;
    rs_buffer *held = &serial->held;
    if (piece->lent || !piece->size || held->size > piece->headroom) {
        RS_TRY(rs_buffer_append(held, piece->data, piece->size, serial->error));
        point_at_held(serial);
        return true;
    }
    RS_TRY(!held->size || rs_piece_prepend(piece, held->data, held->size, serial->error));
    serial->bytes = (rs_bytes){piece->data, piece->size};
    serial->in_piece = true;
    return true;
}

bool rs_serial_step(rs_serial_reader *serial) {
    rs_decoder *decoder = &serial->text_source->decoder;
    rs_block_decoder *block_decoder = &serial->workspace->block_decoder;
    rs_piece *piece = &serial->piece;
    recsep_error *error = serial->error;
    size_t size = serial->step = (size_t)RS_MIN(serial->step, serial->plan->chunk_size);
    serial->step *= 2;
    if (!serial->plan->stop_check.goes_on(serial->plan->stop_check.context))
        return rs_fail_stopped(error);
    RS_TRY(rs_serial_hold(serial));
    serial->damaged = !rs_decoder_fetch(decoder, piece, size, error) ||
                      !rs_decoder_decode(decoder, piece, block_decoder, error) ||
                      !rs_decoder_accept(decoder, piece, block_decoder, error);
    RS_TRY(!serial->damaged && rs_text_accept(&serial->text_source->text, piece, error));
    rs_root_watch_text(&serial->text_source->root, serial->plan->kernel,
                       (rs_bytes){piece->data, piece->size}, piece->last);
    RS_TRY(join_piece(serial));
    serial->ended = piece->last;
    note_edges(serial);
    return true;
}

bool rs_serial_head(rs_serial_reader *serial, bool *splittable) {
    const rs_text_source *text_source = serial->text_source;
    *splittable = text_source->decoder.splittable;
    while (*splittable && !serial->ended &&
           (!text_source->text.begun || text_source->root.phase == RS_ROOT_UNNAMED)) {
        RS_TRY(rs_serial_step(serial));
        *splittable = !rs_text_moves_offsets(&text_source->text);
    }
    serial->head_end = text_source->decoder.position;
    return true;
}

void rs_serial_forget_before(rs_serial_reader *serial, int64_t offset) {
    size_t size = (size_t)RS_MIN(RS_MAX(offset - serial->base, 0), (int64_t)serial->bytes.size);
    if (size < serial->bytes.size / 2)
        return; /* not worth the move */
    serial->base += (int64_t)size;
    if (serial->in_piece) {
        serial->bytes = (rs_bytes){serial->bytes.data + size, serial->bytes.size - size};
    } else {
        rs_buffer_drop_front(&serial->held, size);
        point_at_held(serial);
    }
}

rs_window rs_serial_window(const rs_serial_reader *serial) {
    int64_t origin = (int64_t)serial->text_source->text.mark - serial->base;
    bool has_origin = serial->from_start && origin >= 0;
    return (rs_window){.data = serial->bytes.data,
                       .floor = has_origin ? origin : 0,
                       .size = (int64_t)serial->bytes.size,
                       .origin = has_origin,
                       .final = serial->ended};
}

bool rs_serial_scan(rs_serial_reader *serial, rs_state *state, int64_t limit, uint64_t *count) {
    rs_scan scan = {serial->plan->rule, rs_serial_window(serial), &serial->sink,
                    &serial->workspace->matcher, serial->error};
    rs_sink_clear(scan.sink);
    scan.sink->counting = true;
    rs_state_shift(state, -serial->base);
    bool ok =
        rs_rule_scan(&scan, state, RS_MIN(limit, serial->base + scan.window.size) - serial->base);
    rs_state_shift(state, serial->base);
    *count += scan.sink->count;
    if (!ok && rs_is_fault_in_data(serial->error))
        serial->error->offset += (uint64_t)serial->base;
    return ok;
}

static bool read_lead_in(rs_serial_reader *serial, uint64_t from, size_t kept) {
    rs_decoder *decoder = &serial->text_source->decoder;
    RS_TRY(rs_decoder_seek(decoder, from, decoder->edges[0], serial->error));
    rs_text_jump(&serial->text_source->text, from);
    rs_root_watch_jump(&serial->text_source->root);
    restart(serial, false);
    while (serial->edges[0] == RS_TO_THE_END) {
        RS_TRY(rs_serial_step(serial));
        rs_serial_forget_before(serial, serial->base + (int64_t)serial->bytes.size - (int64_t)kept);
    }
    serial->base -= serial->edges[0];
    if (serial->edges[1] != RS_TO_THE_END)
        serial->edges[1] -= serial->edges[0];
    serial->edges[0] = 0;
    return true;
}

bool rs_serial_lead_in(rs_serial_reader *serial, size_t wanted, rs_state *pinned, bool *found) {
    const rs_decoder *decoder = &serial->text_source->decoder;
    uint64_t edge = decoder->edges[0];
    if (serial->text_source->root.phase == RS_ROOT_OPEN)
        wanted = RS_MAX(wanted, strlen(serial->text_source->root.closing));
    size_t shortest = (size_t)RS_MIN(SHORTEST_LEAD_IN, serial->plan->chunk_size);
    size_t back = RS_MAX(RS_MAX(wanted, shortest), rs_decoder_least_run(decoder));
    *found = false;
    for (; !*found && back <= LONGEST_LEAD_IN && edge >= serial->head_end + back; back *= 2) {
        /* A fault may only mean that what looked like the start of a block was none. */
        if (!read_lead_in(serial, edge - back, back * KEPT_PER_STORED)) {
            RS_TRY(rs_is_fault_in_data(serial->error));
            continue;
        }
        rs_window window = rs_serial_window(serial);
        *found = serial->bytes.size >= wanted &&
                 (!pinned || rs_rule_pin(serial->plan->rule, &window, pinned));
    }
    if (*found && pinned)
        rs_state_shift(pinned, serial->base);
    return true;
}
