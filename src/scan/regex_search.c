/* The quick path of a search. One call of PCRE2 can neither be stopped nor tell how much it did, so
 * each is kept small by the matcher's limits. A start that needs more goes to regex_slow_path.c. */
#include "scan/regex_forms.h"

#define BYTES_BETWEEN_ASKING 2048
/* Searches share a call's end until they have passed this fraction of its reach. */
#define REUSED_FRACTION 8

/* A quick call then takes under a second at the very worst, and ordinary searches need no more.
 * The DFA takes about as long for a byte as backtracking does for 64 steps. */
static const rs_regex_limits usual_limits = {
    .reach = 16 << 10, .steps = 16 << 10, .steps_before_dfa = 64};

void rs_matcher_free(rs_matcher *matcher) {
    if (!matcher->data && !matcher->context)
        return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    matcher->data = matcher->context = matcher->stack = NULL;
    matcher->found = NULL;
    matcher->until_asking = 0;
    matcher->limits = (rs_regex_limits){0};
}

static __attribute__((noinline)) bool prepare(rs_matcher *matcher, recsep_error *error) {
    matcher->data = pcre2_match_data_create(1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (!matcher->data || !matcher->context) {
        rs_matcher_free(matcher);
        return rs_fail_memory(error);
    }
    if (!matcher->limits.reach)
        matcher->limits = usual_limits;
    pcre2_set_match_limit(matcher->context, (uint32_t)matcher->limits.steps);
    pcre2_set_heap_limit(matcher->context, RS_LARGEST_STACK / RS_KIB);
    matcher->found = pcre2_get_ovector_pointer(matcher->data);
    return true;
}

bool rs_matcher_ask_to_go_on(rs_matcher *matcher, recsep_error *error) {
    const rs_stop_check *check = &matcher->stop_check;
    RS_TRY(!check->goes_on || check->goes_on(check->context) || rs_fail_stopped(error));
    matcher->until_asking = BYTES_BETWEEN_ASKING;
    return true;
}

/* Moves the subject's valid stretch to the one that holds `from`, or ends at it. */
static void find_valid_stretch(const rs_regex *regex, rs_subject *subject, int64_t from) {
    while (subject->valid_end < from) {
        int64_t start = subject->valid_start = subject->valid_end + 1;
        size_t size = (size_t)(subject->end - start);
        bool ascii = true;
        if (!(regex->flags & RS_REGEX_BYTES))
            size = rs_utf8_valid(regex->kernel, subject->data + start, size, &ascii);
        subject->valid_end = start + (int64_t)size;
    }
}

static rs_regex_search search_from(const rs_regex *regex, rs_matcher *matcher, rs_subject *subject,
                                   int64_t from, rs_span *match, recsep_error *error) {
    bool starts_text = subject->valid_start == subject->start && subject->starts_text;
    uint32_t options = (regex->flags & RS_REGEX_NOT_EMPTY ? PCRE2_NOTEMPTY : 0) |
                       (starts_text ? 0 : PCRE2_NOTBOL) |
                       (subject->valid_end < subject->end ? PCRE2_NOTEOL
                        : subject->ends_text              ? 0
                                                          : PCRE2_PARTIAL_HARD);
    return (rs_regex_search){regex, matcher, subject, options, from, match, error};
}

/* Acts on the result of a quick call that saw up to `end`. RS_NO_MATCH moves `from` on, perhaps
 * past the stretch's end. */
static rs_outcome follow_call(rs_regex_search *search, int result, int64_t end) {
    int64_t from = search->from;
    bool saw_all = end == search->subject->valid_end;
    bool has_start = result >= 0 || result == PCRE2_ERROR_PARTIAL;
    if (!has_start && result != PCRE2_ERROR_NOMATCH)
        return rs_search_slowly(search);
    if (has_start)
        *search->match = rs_span_found(search->matcher, search->subject);
    int64_t reached = has_start ? search->match->start : end;
    if (has_start && (saw_all || (result >= 0 && reached < end)))
        return result >= 0 ? RS_MATCH : RS_NEEDS_MORE;
    search->from = reached + saw_all;
    /* A start near the call's end has a fair chance in the next call. */
    return has_start && reached - from <= rs_quick_reach(search) / 2 ? rs_search_slowly(search)
                                                                     : RS_NO_MATCH;
}

static rs_outcome search_some(rs_regex_search *search) {
    const rs_regex *regex = search->regex;
    rs_matcher *matcher = search->matcher;
    rs_subject *subject = search->subject;
    /* Without a repeat, no start can look far. */
    int64_t end = rs_search_end(search, regex->repeats ? rs_quick_reach(search) : INT64_MAX);
    const rs_regex_code *form = end == subject->valid_end || regex->flags & RS_REGEX_PARTIAL
                                    ? &regex->main
                                    : rs_regex_form(regex, RS_FORM_SEARCH, search->error);
    if (!form || !rs_matcher_goes_on(matcher, end - search->from + 1, search->error))
        return RS_MATCH_FAILED;
    int64_t until = RS_MIN(end, search->from + rs_quick_reach(search) / REUSED_FRACTION + 1);
    subject->last_call.until = form == &regex->main ? until : INT64_MIN;
    subject->last_call.end = end;
    subject->last_call.options = rs_search_options(search, end);
    return follow_call(search, rs_search_call(search, form, end), end);
}

static __attribute__((noinline)) rs_outcome search_on(const rs_regex *regex, rs_matcher *matcher,
                                                      rs_subject *subject, int64_t from,
                                                      rs_span *match, recsep_error *error) {
    if (!matcher->found && !prepare(matcher, error))
        return RS_MATCH_FAILED;
    bool anchored = regex->flags & RS_REGEX_ANCHORED;
    while (from <= subject->end) {
        subject->last_call.until = INT64_MIN;
        find_valid_stretch(regex, subject, from);
        while (!(regex->flags & RS_REGEX_BYTES) && from < subject->valid_end &&
               rs_utf8_continues(subject->data[from])) {
            if (anchored)
                return RS_NO_MATCH;
            from++;
        }
        rs_regex_search search = search_from(regex, matcher, subject, from, match, error);
        rs_outcome outcome = search_some(&search);
        if (outcome != RS_NO_MATCH || anchored)
            return outcome;
        from = search.from;
    }
    return RS_NO_MATCH;
}

/* Most searches follow soon after a match, and find the next. */
rs_outcome rs_regex_find(const rs_regex *regex, rs_matcher *matcher, rs_subject *subject,
                         int64_t from, rs_span *match, recsep_error *error) {
    if (from >= subject->last_call.until || rs_utf8_continues(subject->data[from]))
        return search_on(regex, matcher, subject, from, match, error);
    int64_t start = subject->valid_start;
    int64_t end = subject->last_call.end;
    int result = rs_regex_run(&regex->main, matcher, subject->data + start, end - start,
                              from - start, subject->last_call.options);
    if (result >= 0 && (*match = rs_span_found(matcher, subject)).start < end)
        return RS_MATCH;
    bool anchored = regex->flags & RS_REGEX_ANCHORED;
    if (anchored && result == PCRE2_ERROR_NOMATCH)
        return RS_NO_MATCH;
    rs_regex_search search = search_from(regex, matcher, subject, from, match, error);
    rs_outcome outcome = follow_call(&search, result, end);
    return outcome != RS_NO_MATCH || anchored
               ? outcome
               : search_on(regex, matcher, subject, search.from, match, error);
}

static __attribute__((noinline)) rs_outcome test_by_search(const rs_regex *regex,
                                                           rs_matcher *matcher, const uint8_t *data,
                                                           int64_t start, int64_t end,
                                                           recsep_error *error) {
    rs_subject subject = rs_subject_of(data, start, end, true);
    subject.needs_no_span = true;
    rs_span match;
    return rs_regex_find(regex, matcher, &subject, start, &match, error);
}

rs_outcome rs_regex_test(const rs_regex *regex, rs_matcher *matcher, const uint8_t *data,
                         int64_t start, int64_t end, recsep_error *error) {
    /* A search also prepares the matcher, and asks the stop check. */
    if ((matcher->until_asking -= end - start + 1) > 0) {
        int result = rs_regex_run(&regex->main, matcher, data + start, end - start, 0, 0);
        if (result >= PCRE2_ERROR_NOMATCH)
            return result >= 0 ? RS_MATCH : RS_NO_MATCH;
    }
    return test_by_search(regex, matcher, data, start, end, error);
}
