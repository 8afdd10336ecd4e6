/* PCRE2, made to give the same answer on any window of any bytes. */
#ifndef RS_REGEX_ENGINE_H
#define RS_REGEX_ENGINE_H

#include "scan/regex_items.h"
#include "simd/kernel.h"
#include "source/source.h"

enum {
    RS_REGEX_BYTES = 1 << 0,
    RS_REGEX_CASELESS = 1 << 1,
    RS_REGEX_LITERAL = 1 << 2,
    RS_REGEX_ANCHORED = 1 << 3,
    RS_REGEX_NOT_EMPTY = 1 << 4,
    RS_REGEX_PARTIAL = 1 << 5, /* a subject may end before its text does */
    RS_REGEX_ONE_LINE = 1 << 6 /* no subject holds a line end */
};

typedef struct rs_regex_code {
    void *code;
    void *every_start; /* or NULL: the same without PCRE2's search for a start */
    bool is_machine_code;
} rs_regex_code;

/* Where it is worth trying again after a start with no match. */
typedef enum rs_regex_starts {
    RS_STARTS_ANYWHERE,
    RS_STARTS_AT_LINES,
    RS_STARTS_ONCE
} rs_regex_starts;

/* Many threads may use one at once. */
typedef struct rs_regex {
    rs_regex_code main;
    struct rs_regex_forms *forms;
    struct rs_regex_prefix *prefix; /* if it is anchored, and for one line */
    rs_bytes pattern;               /* its own copy */
    rs_items items;                 /* none if the pattern is literal, or too large to list */
    const rs_kernel *kernel;
    const char *option;
    unsigned flags;
    size_t repeats;
    bool nests_repeats;
    rs_sure_repeat sure_repeats[RS_MOST_SURE_REPEATS];
    size_t sure_repeat_count;
    rs_regex_starts starts;
    bool tries_every_start; /* as PCRE2 might rule out one that matches */
    /* Whether it matches does not depend on the order in which choices are tried. */
    bool is_regular;
    /* A match is never empty, and does not depend on any byte outside it. */
    bool ignores_context;
    int64_t look_behind; /* in bytes */
    bool first[256];     /* the bytes that can start a match; all, if one can be empty */
} rs_regex;

/* They choose between ways to search, and never change an answer. */
typedef struct rs_regex_limits {
    int64_t reach;            /* the bytes that a quick call of PCRE2 sees */
    int64_t steps;            /* that it may take from one start */
    int64_t steps_before_dfa; /* for each byte of the subject */
} rs_regex_limits;

/* What one thread keeps between matches. It starts zeroed, but for `stop_check`. */
typedef struct rs_matcher {
    rs_stop_check stop_check; /* may be zeroed too */
    rs_regex_limits limits;   /* zeroed: the usual ones */
    int64_t until_asking;     /* bytes, before the stop check is due */
    void *data, *context, *stack;
    const size_t *found;
} rs_matcher;

typedef struct rs_subject {
    const uint8_t *data;
    int64_t start, end;
    bool starts_text, ends_text;
    /* A stretch that is valid UTF-8 and can grow no further; end before start when not known. */
    int64_t valid_start, valid_end;
    /* A search from before `until` can make the same call as the last one did. */
    struct {
        int64_t until, end;
        uint32_t options;
    } last_call;
    bool needs_no_span; /* only the outcome matters, and no search of it follows */
    /* The work that the bytes before `paid_until` do not pay for. Too much of it is an error. */
    int64_t steps_owed, paid_until;
    int64_t steps_since_dfa; /* at the most, on costly starts */
} rs_subject;

typedef enum rs_outcome { RS_NO_MATCH, RS_MATCH, RS_NEEDS_MORE, RS_MATCH_FAILED } rs_outcome;

typedef struct rs_span {
    int64_t start, end;
} rs_span;

/* `option` names the pattern in messages, and must outlive the regex. */
bool rs_regex_compile(rs_regex *regex, rs_bytes pattern, unsigned flags, const char *option,
                      const rs_kernel *kernel, recsep_error *error);
void rs_regex_free(rs_regex *regex);
void rs_matcher_free(rs_matcher *matcher);

static inline rs_subject rs_subject_of(const uint8_t *data, int64_t start, int64_t end,
                                       bool valid) {
    return (rs_subject){.data = data,
                        .start = start,
                        .end = end,
                        .starts_text = true,
                        .ends_text = true,
                        .valid_start = start,
                        .valid_end = valid ? end : start - 1,
                        .last_call.until = INT64_MIN,
                        .paid_until = start};
}

/* The first match from `from`, which must never go back within one subject. RS_NEEDS_MORE sets the
 * span's start alone. A subject that does not end its text must not end in a CR or a cut character.
 */
rs_outcome rs_regex_find(const rs_regex *regex, rs_matcher *matcher, rs_subject *subject,
                         int64_t from, rs_span *match, recsep_error *error);

/* The same for a subject that is valid and whole, where only the outcome matters. */
rs_outcome rs_regex_test(const rs_regex *regex, rs_matcher *matcher, const uint8_t *data,
                         int64_t start, int64_t end, recsep_error *error);

/* How far a match may look before it is refused. */
#define RS_LONGEST_MATCH ((int64_t)16 << 20)
bool rs_fail_long_match(const rs_regex *regex, int64_t at, recsep_error *error);

#endif
