/* When only the lines that hold some bytes are wanted, and not their numbers, it is faster to find
 * those bytes and look around them than to find every line. */
#include "scan/prefilter.h"

/* Looking around a hit costs as much as listing the lines in this many bytes. */
#define BYTES_PER_HIT 400
#define FREE_HITS 16

bool rs_prefilter_suits(const rs_rule *rule) {
    const rs_settings *settings = rule->settings;
    return rule->row->ending == RS_BY_LINE_END && settings->keep == RS_KEEP_DROP &&
           !settings->is_table && !settings->quote.data && !settings->escape.data &&
           !settings->skip_header && !settings->skip_footer &&
           settings->hadoop_max_length == UINT64_MAX;
}

/* Where the line that holds `at` starts, if that is after `from`. */
static int64_t line_start(const uint8_t *data, int64_t from, int64_t at) {
    for (const char *ending = "\n\r"; *ending; ending++) {
        const uint8_t *found = memrchr(data + from, *ending, (size_t)(at - from));
        from = found ? found - data + 1 : from;
    }
    return from;
}

static int64_t find_byte(const uint8_t *data, int byte, int64_t from, int64_t stop) {
    const uint8_t *found = memchr(data + from, byte, (size_t)(stop - from));
    return found ? found - data : stop;
}

bool rs_prefilter_lines(const rs_scan *scan, rs_state *state, const rs_needle *needle) {
    const rs_window *window = &scan->window;
    const uint8_t *data = window->data;
    int64_t began = state->start;
    int64_t stop = line_start(data, began, RS_MAX(rs_settled_size(window), began));
    if (stop <= state->position)
        return true;
    stop = rs_after_line_end(window, stop - 1);
    /* After each line comes an empty record, which the filter drops, to show where its line end
     * stops. */
    RS_TRY(rs_emit(scan, began, began));
    rs_finder finder;
    rs_finder_init(&finder, scan->rule->kernel, needle, data, stop, stop);
    int64_t at = began;
    int64_t line_feed = -1; /* the next one, remembered since a file may have only CRs */
    for (int64_t hits = 0; hits < FREE_HITS + (at - began) / BYTES_PER_HIT; hits++) {
        int64_t hit = rs_finder_next(&finder, at);
        if (hit == RS_NOT_FOUND) {
            at = stop;
            break;
        }
        line_feed = line_feed < hit ? find_byte(data, '\n', hit, stop) : line_feed;
        int64_t end = find_byte(data, '\r', hit, line_feed);
        RS_TRY(rs_emit(scan, line_start(data, at, hit), end));
        at = rs_after_line_end(window, end);
        RS_TRY(rs_emit(scan, at, at));
    }
    scan->sink->matched = true;
    state->start = state->position = at;
    return true;
}
