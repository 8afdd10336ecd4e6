/* PCRE2, made to give the same answer on any window of any bytes. */
#ifndef RS_REGEX_ENGINE_H
#define RS_REGEX_ENGINE_H

#include "simd/kernel.h"

enum {
    RS_REGEX_BYTES = 1 << 0,
    RS_REGEX_CASELESS = 1 << 1,
    RS_REGEX_LITERAL = 1 << 2,
    RS_REGEX_ANCHORED = 1 << 3,
    RS_REGEX_NOT_EMPTY = 1 << 4,
    RS_REGEX_PARTIAL = 1 << 5, /* a subject may end before its text does */
    RS_REGEX_ONE_LINE = 1 << 6 /* no subject holds a line end */
};

/* Many threads may use one at once. */
typedef struct rs_regex {
    void *code;
    const rs_kernel *kernel;
    const char *option;
    unsigned flags;
    bool compiled_to_machine;
    int64_t look_behind; /* in bytes */
    bool first[256];     /* the bytes that can start a match; all, if one can be empty */
} rs_regex;

/* What one thread keeps between matches. It starts zeroed. */
typedef struct rs_matcher {
    void *data, *context, *stack;
    const size_t *found;
} rs_matcher;

typedef struct rs_subject {
    const uint8_t *data;
    int64_t start, end;
    bool starts_text, ends_text;
    /* A stretch that is valid UTF-8 and can grow no further; end before start when not known. */
    int64_t valid_start, valid_end;
} rs_subject;

typedef enum rs_outcome { RS_NO_MATCH, RS_MATCH, RS_NEEDS_MORE, RS_MATCH_FAILED } rs_outcome;

typedef struct rs_span {
    int64_t start, end;
} rs_span;

/* `option` names the pattern in messages. Free the regex even if this fails. */
bool rs_regex_compile(rs_regex *regex, rs_bytes pattern, unsigned flags, const char *option,
                      const rs_kernel *kernel, recsep_error *error);
void rs_regex_free(rs_regex *regex);
void rs_matcher_free(rs_matcher *matcher);

static inline rs_subject rs_subject_of(const uint8_t *data, int64_t start, int64_t end,
                                       bool valid) {
    return (rs_subject){data, start, end, true, true, start, valid ? end : start - 1};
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
