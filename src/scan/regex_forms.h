/* What the regex engine's own files share. */
#ifndef RS_REGEX_FORMS_H
#define RS_REGEX_FORMS_H

#include "base/utf8.h"
#include "scan/regex_engine.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static inline uint32_t rs_pattern_number(const pcre2_code *code, uint32_t what) {
    uint32_t number = 0;
    pcre2_pattern_info(code, what, &number);
    return number;
}

/* For a regex that has only its kernel, option and flags. Destroy it even if this fails. */
bool rs_regex_build(rs_regex *regex, rs_bytes pattern, recsep_error *error);
void rs_regex_destroy(rs_regex *regex);

/* Other ways to compile a pattern, which few searches need. */
typedef enum rs_form_id {
    RS_FORM_SEARCH, /* as the main one, but always fit for a call that sees only some of a subject
                     */
    RS_FORM_ONE_START, /* anchored */
    RS_FORM_METERED,   /* anchored, with a callout before each item */
    RS_FORM_DFA,       /* for pcre2_dfa_match; only if the regex `is_regular` */
    /* These are anchored, and there is one of each for each sure repeat. The first matches the
     * repeat's longest run. The second is not empty at a character that its head could take. */
    RS_FORM_RUN,
    RS_FORM_HEAD_CHARACTER = RS_FORM_RUN + RS_MOST_SURE_REPEATS,
    RS_FORMS = RS_FORM_HEAD_CHARACTER + RS_MOST_SURE_REPEATS
} rs_form_id;

/* In the DFA's form, this callout comes before each start but the first. */
#define RS_CALLOUT_AT_START 1

/* Compiles it on first use, which any thread may make. NULL on failure, with RECSEP_BAD_OPTION if
 * this form is too large for PCRE2. */
const rs_regex_code *rs_regex_form(const rs_regex *regex, rs_form_id id, recsep_error *error);

/* Compiles one or more of an item's character, with none of the options that the pattern sets. */
pcre2_code *rs_regex_compile_run(const rs_regex *regex, const rs_item *item, recsep_error *error);

/* A search within a subject's valid stretch. */
typedef struct rs_regex_search {
    const rs_regex *regex;
    rs_matcher *matcher;
    rs_subject *subject;
    uint32_t options; /* PCRE2's, for a call that sees to the stretch's end */
    int64_t from;     /* no match starts before here */
    rs_span *match;
    recsep_error *error;
} rs_regex_search;

#define RS_LARGEST_STACK (128 * RS_MIB)

/* Beside PCRE2's own results. The search's error is filled. */
#define RS_CALL_FAILED (-1000)

/* How far a quick call sees. PCRE2 does not count all the steps of a repeat within a repeat, whose
 * work may grow with the cube of this. */
static inline int64_t rs_quick_reach(const rs_regex_search *search) {
    int64_t reach = search->matcher->limits.reach;
    return search->regex->nests_repeats ? (reach + 7) / 8 : reach;
}

/* Where a call that may see about `reach` bytes from `from` ends: never in a character or a CRLF.
 */
static inline int64_t rs_search_end(const rs_regex_search *search, int64_t reach) {
    const rs_subject *subject = search->subject;
    if (reach >= subject->valid_end - search->from)
        return subject->valid_end;
    int64_t end = search->from + reach;
    while (end < subject->valid_end &&
           ((rs_utf8_continues(subject->data[end]) && !(search->regex->flags & RS_REGEX_BYTES)) ||
            (subject->data[end] == '\n' && subject->data[end - 1] == '\r')))
        end++;
    return end;
}

/* On Arm64, PCRE2's machine code looks for a start with loads that may begin some bytes past the
 * subject's end. In a partial call that finds none, it looks again from each byte. */
#ifdef __aarch64__
#define RS_START_SEARCH_IS_FAULTY true
#else
#define RS_START_SEARCH_IS_FAULTY false
#endif

static inline const pcre2_code *rs_safe_code(const rs_regex_code *form, const uint8_t *end,
                                             uint32_t options) {
    const uintptr_t smallest_page = 4096;
    bool ends_a_page = -(uintptr_t)end % smallest_page < 16;
    bool at_risk = RS_START_SEARCH_IS_FAULTY && (ends_a_page || options & PCRE2_PARTIAL_HARD);
    return at_risk && form->every_start ? form->every_start : form->code;
}

static inline int rs_regex_run(const rs_regex_code *form, const rs_matcher *matcher,
                               const uint8_t *data, int64_t size, int64_t from, uint32_t options) {
    return form->is_machine_code
               ? pcre2_jit_match(rs_safe_code(form, data + size, options), data, (size_t)size,
                                 (size_t)from, options, matcher->data, matcher->context)
               : pcre2_match(form->code, data, (size_t)size, (size_t)from,
                             options | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
}

/* A call that stops short of the stretch's end is partial. Under NOTEOL, a $ there would fail
 * rather than ask for more. */
static inline uint32_t rs_search_options(const rs_regex_search *search, int64_t end) {
    return end < search->subject->valid_end ? (search->options & ~PCRE2_NOTEOL) | PCRE2_PARTIAL_HARD
                                            : search->options;
}

static inline rs_span rs_span_found(const rs_matcher *matcher, const rs_subject *subject) {
    return (rs_span){subject->valid_start + (int64_t)matcher->found[0],
                     subject->valid_start + (int64_t)matcher->found[1]};
}

/* One call of PCRE2 that sees up to `end`. */
static inline int rs_search_call(const rs_regex_search *search, const rs_regex_code *form,
                                 int64_t end) {
    const rs_subject *subject = search->subject;
    const rs_matcher *matcher = search->matcher;
    int64_t start = subject->valid_start;
    int result = rs_regex_run(form, matcher, subject->data + start, end - start,
                              search->from - start, rs_search_options(search, end));
    if (result >= 0 || result == PCRE2_ERROR_PARTIAL)
        *search->match = rs_span_found(matcher, subject);
    return result;
}

/* Asks the stop check now and then. */
bool rs_matcher_ask_to_go_on(rs_matcher *matcher, recsep_error *error);
static inline bool rs_matcher_goes_on(rs_matcher *matcher, int64_t progress, recsep_error *error) {
    return (matcher->until_asking -= progress) > 0 || rs_matcher_ask_to_go_on(matcher, error);
}

/* Takes over where a quick call met a limit: tries one start at a time, until it is past one that
 * is costly. RS_NO_MATCH leaves `from` where the search goes on, perhaps past the stretch's end. */
rs_outcome rs_search_slowly(rs_regex_search *search);

#endif
