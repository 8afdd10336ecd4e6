/* A rule says where records start and end, by a scan over a small, plain state. So that pieces can
 * be scanned apart, it can also guess the state at a position. All positions index a window. */
#ifndef RS_RULE_H
#define RS_RULE_H

#include "base/settings.h"
#include "scan/regex_engine.h"

#define RS_NOWHERE INT64_MIN
/* Somewhere before the place where a guess began. */
#define RS_EARLIER (INT64_MIN + 1)
/* As a limit: everything, and the end of the input too if the window has it. */
#define RS_TO_THE_END INT64_MAX

typedef struct rs_state {
    int64_t position; /* all that starts before here is dealt with */
    int64_t start;    /* of the open record, or RS_NOWHERE */
    int64_t end;      /* where that ends if nothing more joins it, or RS_NOWHERE */
    int64_t opened;   /* of an open quote or comment, or RS_NOWHERE */
    int64_t retry;    /* a long look-ahead is not tried again before the window reaches here */
    uint32_t mode;    /* the rule's own, and RS_OUTSIDE */
    uint32_t depth;
} rs_state;

/* `start` is not of a record but of markup between records, which must close. */
#define RS_OUTSIDE (1U << 31)

typedef struct rs_window {
    const uint8_t *data;
    int64_t floor; /* the first byte that may be read */
    int64_t size;
    bool origin; /* the text starts at `floor` */
    bool final;  /* and ends at `size` */
} rs_window;

/* Takes the records that scans find. The first `listed` of them have their positions kept. */
typedef struct rs_sink {
    uint32_t *starts, *ends;
    size_t count, listed, capacity;
    bool counting;
    /* The first record's, in full: it may reach back before the window. */
    int64_t first_start, first_end;
    int64_t unterminated; /* the start of a last record that runs to the end, or RS_NOWHERE */
    bool matched;
    bool reopened; /* `open` occurred inside a record */
    bool unclosed; /* the text ended within a record that needs closing */
} rs_sink;

typedef struct rs_rule rs_rule;

/* `init` gets zeroed memory of the stated size that starts with a filled rs_rule. */
typedef struct rs_rule_type {
    size_t size;
    bool (*init)(rs_rule *rule, recsep_error *error);
} rs_rule_type;

/* What ends a record. */
typedef enum rs_ending {
    RS_BY_LINE_END,
    RS_BY_DELIMITER,
    RS_BY_NEXT_RECORD, /* a line end lies between the two */
    RS_BY_BLANK_LINE,
    RS_BY_OWN_CLOSING /* and any text may lie between records */
} rs_ending;

enum { RS_TAKES_KEEP = 1, RS_TAKES_ESCAPE = 2, RS_TAKES_QUOTE = 4, RS_TAKES_COMMENT = 8 };

/* A row of the table of rules. */
typedef struct rs_rule_row {
    rs_option_id option; /* that chooses it */
    const rs_rule_type *type;
    const char *sought; /* for the warning that it never occurs */
    rs_ending ending;
    unsigned takes;
} rs_rule_row;

/* Whether an option chooses a rule, even one that the others do not go with. */
bool rs_rule_is_named(const rs_settings *settings);

/* NULL if the options choose two rules, or some do not go with the rule. */
const rs_rule_row *rs_rule_choose(const rs_settings *settings, recsep_error *error);

/* Everything that one scan needs. */
typedef struct rs_scan {
    const rs_rule *rule;
    rs_window window;
    rs_sink *sink;
    rs_matcher *matcher;
    recsep_error *error;
} rs_scan;

struct rs_rule {
    const rs_rule_row *row;
    const rs_settings *settings;
    const rs_kernel *kernel;
    /* Deals with all that starts before `limit`, and nothing else, as far as the window allows.
     * Where it stops must not depend on earlier windows or limits, or true guesses will look wrong.
     */
    bool (*scan)(const rs_scan *scan, rs_state *state, int64_t limit);
    /* Ends the input, after a scan of all of it. */
    bool (*finish)(const rs_scan *scan, rs_state *state);
    /* Adjusts a guess, which starts as "in a record, at this position". 0 is the likelier. */
    void (*guess)(const rs_rule *rule, const rs_window *window, unsigned which, rs_state *state);
    /* Where nearby bytes are enough: moves such a state to a position at which it is certain, with
     * no record yet to come that starts at the window's end or later. Fails if the window is too
     * short. */
    bool (*pin)(const rs_rule *rule, const rs_window *window, rs_state *state);
    void (*free)(rs_rule *rule);
    rs_state initial; /* at position 0 */
    unsigned guesses;
    int64_t look_behind;
    bool settles_at_record; /* a guess is seldom right until it has seen a record end */
};

rs_rule *rs_rule_new(const rs_settings *settings, const rs_kernel *kernel, recsep_error *error);
void rs_rule_free(rs_rule *rule);

rs_state rs_rule_initial(const rs_rule *rule, int64_t position);
rs_state rs_rule_guess(const rs_rule *rule, const rs_window *window, int64_t position,
                       unsigned which);
bool rs_rule_pin(const rs_rule *rule, const rs_window *window, rs_state *state);
bool rs_rule_scan(const rs_scan *scan, rs_state *state, int64_t limit);

/* After a scan of all the window: whether the open record may well be whole, though only more text
 * could show that. Half a line, and what is yet to be closed, are not. */
bool rs_rule_waits_for_next(const rs_rule *rule, const rs_window *window, const rs_state *state);

/* If a scan from `guessed` was a scan from `truth`, completes that scan's `outcome` with what the
 * guess could not know, and returns true. */
bool rs_state_confirm(const rs_state *truth, const rs_state *guessed, rs_state *outcome);
void rs_state_shift(rs_state *state, int64_t distance);

/* Whether a delimiter or a line end follows each record. */
static inline bool rs_rule_is_delimited(const rs_rule *rule) {
    return rule->row->ending <= RS_BY_NEXT_RECORD;
}

static inline bool rs_state_in_record(const rs_state *state) {
    return state->start != RS_NOWHERE && !(state->mode & RS_OUTSIDE);
}

/* ---- For the rules' own files ---- */

/* Ends the input for a rule whose last record needs no delimiter. */
bool rs_finish_delimited(const rs_scan *scan, rs_state *state);

#define rs_fail_unclosed(scan, position, ...)                                                      \
    ((scan)->sink->unclosed = true,                                                                \
     rs_fail((scan)->error, RECSEP_BAD_DATA, (uint64_t)(position), __VA_ARGS__))

/* ---- Sinks ---- */

void rs_sink_clear(rs_sink *sink);
void rs_sink_free(rs_sink *sink);
bool rs_sink_grow(rs_sink *sink, size_t more, recsep_error *error);

/* Room for `more` listed records, and for the start after them. */
static inline bool rs_sink_reserve(rs_sink *sink, size_t more, recsep_error *error) {
    return sink->listed + more < sink->capacity || rs_sink_grow(sink, more, error);
}

static inline bool rs_emit(const rs_scan *scan, int64_t start, int64_t end) {
    rs_sink *sink = scan->sink;
    if (!sink->count) {
        sink->first_start = start;
        sink->first_end = end;
    }
    if (!sink->counting) {
        RS_TRY(rs_sink_reserve(sink, 1, scan->error));
        sink->starts[sink->listed] = (uint32_t)start;
        sink->ends[sink->listed++] = (uint32_t)end;
    }
    sink->count++;
    return true;
}

/* Emits a last record that runs to the end of the input. */
static inline bool rs_emit_unterminated(const rs_scan *scan, int64_t start) {
    scan->sink->unterminated = start;
    return rs_emit(scan, start, scan->window.size);
}

/* Ends the open record at the delimiter [first, last), as `keep` directs. */
static inline bool rs_cut(const rs_scan *scan, rs_state *state, int64_t first, int64_t last) {
    int keep = scan->rule->settings->keep;
    if (keep != RS_KEEP_START || first != state->start)
        RS_TRY(rs_emit(scan, state->start, keep == RS_KEEP_END ? last : first));
    scan->sink->matched = true;
    state->start = keep == RS_KEEP_START ? first : last;
    state->position = last;
    return true;
}

/* Whether an odd number of escapes, none before `from`, comes straight before `at`. */
static inline bool rs_follows_escape(const uint8_t *data, int64_t from, int64_t at, int escape) {
    int64_t run = at;
    while (run > from && data[run - 1] == escape)
        run--;
    return (at - run) % 2;
}

enum { RS_UNDECIDED = -1 };

/* Whether these bytes are at `at`: 1 or 0, or RS_UNDECIDED if the window ends first. */
static inline int rs_has_at(const rs_window *window, int64_t at, const void *text, size_t size) {
    size_t there = RS_MIN(size, (size_t)(window->size - at));
    if (memcmp(window->data + at, text, there) != 0)
        return 0;
    return there == size ? 1 : window->final ? 0 : RS_UNDECIDED;
}

/* The position after the line end that starts at `at`. */
static inline int64_t rs_after_line_end(const rs_window *window, int64_t at) {
    return at + 1 +
           (window->data[at] == '\r' && at + 1 < window->size && window->data[at + 1] == '\n');
}

/* The window's size, less a last CR that may yet become a CRLF. */
static inline int64_t rs_settled_size(const rs_window *window) {
    bool unsure =
        !window->final && window->size > window->floor && window->data[window->size - 1] == '\r';
    return window->size - unsure;
}

#endif
