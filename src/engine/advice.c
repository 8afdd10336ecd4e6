#include "engine/advice.h"

/* So many records in a row are taken for all, so that a read that stops early is warned too. */
#define ENOUGH_LINE_ENDS 8
#define CRLF_SEARCH ((int64_t)1 << 20)
/* A shorter file may well be one line. */
#define LONGEST_LONE_LINE ((int64_t)1 << 20)

static bool is_open(const rs_adviser *adviser, rs_advice_kind kind) {
    return !(adviser->settled >> kind & 1);
}

static unsigned settle(rs_adviser *adviser, rs_advice_kind kind, bool give) {
    adviser->settled |= 1U << kind;
    return (unsigned)give << kind;
}

/* Where text may lie between records, only the last range can know that there was none. Otherwise
 * the first knows, as its one record runs to the end. */
static bool last_range_sees_no_match(const rs_plan *plan) {
    return plan->rule->row->ending == RS_BY_OWN_CLOSING;
}

void rs_adviser_init(rs_adviser *adviser, const rs_plan *plan, rs_range range,
                     rs_root_watch *root) {
    const rs_settings *settings = plan->settings;
    bool eol_might_help = settings->delimiter.data && !settings->eol && !settings->trim &&
                          settings->keep != RS_KEEP_START && !rs_holds(settings->delimiter, '\n') &&
                          !rs_holds(settings->delimiter, '\r');
    *adviser = (rs_adviser){.plan = plan, .root = root};
    if (range.start || !eol_might_help)
        settle(adviser, RS_LEADING_LINE_ENDS, false);
    if (range.start && !last_range_sees_no_match(plan))
        settle(adviser, RS_NEVER_MATCHES, false);
}

bool rs_adviser_wants_records(const rs_adviser *adviser) {
    return is_open(adviser, RS_LEADING_LINE_ENDS);
}

static unsigned watch_matches(rs_adviser *adviser, const rs_found *found, size_t piece_size,
                              bool owns_end) {
    const rs_window *window = &found->window;
    bool own_closing = last_range_sees_no_match(adviser->plan);
    if (found->matched || found->records_before)
        return settle(adviser, RS_NEVER_MATCHES, false);
    if (found->base + window->floor < CRLF_SEARCH && !adviser->has_crlf) {
        int64_t from = RS_MAX(window->floor, window->size - (int64_t)piece_size - 1);
        adviser->has_crlf = memmem(window->data + from, (size_t)(window->size - from), "\r\n", 2);
    }
    int64_t size = found->base + window->size - RS_MAX(found->origin, 0);
    int64_t least = adviser->plan->rule->row->ending == RS_BY_LINE_END ? LONGEST_LONE_LINE : 1;
    return window->final
               ? settle(adviser, RS_NEVER_MATCHES, size >= least && (owns_end || !own_closing))
               : 0;
}

static unsigned watch_line_ends(rs_adviser *adviser, const rs_found *found) {
    bool possible = true;
    /* A file's first record follows no delimiter, and one that reaches back may not be in memory.
     */
    size_t first = !found->records_before || found->first_start < found->window.floor;
    for (size_t i = first;
         possible && i < found->listed && adviser->leading_line_ends < ENOUGH_LINE_ENDS; i++) {
        possible = found->ends[i] > found->starts[i] &&
                   rs_is_line_end(found->window.data[found->starts[i]]);
        adviser->leading_line_ends++;
    }
    if (!possible || found->window.final || adviser->leading_line_ends == ENOUGH_LINE_ENDS)
        return settle(adviser, RS_LEADING_LINE_ENDS, possible && adviser->leading_line_ends);
    return 0;
}

unsigned rs_advise(rs_adviser *adviser, const rs_found *found, size_t piece_size, bool owns_end) {
    const rs_window *window = &found->window;
    unsigned advice = 0;
    if (is_open(adviser, RS_NEVER_MATCHES))
        advice |= watch_matches(adviser, found, piece_size, owns_end);
    if (is_open(adviser, RS_LEADING_LINE_ENDS))
        advice |= watch_line_ends(adviser, found);
    if (found->reopened && is_open(adviser, RS_OPENS_AGAIN))
        advice |= settle(adviser, RS_OPENS_AGAIN, true);
    rs_bytes text = {window->data + window->size - piece_size, piece_size};
    rs_root_watch_text(adviser->root, adviser->plan->kernel, text, window->final);
    if (window->final && owns_end && adviser->root->phase == RS_ROOT_OPEN)
        advice |= 1U << RS_UNCLOSED_ROOT;
    return advice;
}
