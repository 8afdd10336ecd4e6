/* Starts that need more than a quick call allows. Their work is counted in steps, never in time: a
 * step is a byte looked at, or a choice tried. The subject keeps the account.
 *
 * A start gets wider and wider plain calls, and then one whose callouts count each step. If the
 * pattern is regular, PCRE2's DFA matcher passes over starts that backtracking finds too costly. */
#include "scan/regex_forms.h"

#define STEPS_PER_BYTE 1024
/* What a subject may spend ahead of its progress. A short one gets less, as there may be many. */
#define RESERVE ((int64_t)16 << 20)
#define SHORT_RESERVE_PER_BYTE ((int64_t)16 << 10)
#define SHORTEST_SUBJECT 256
/* Enough for a few passes over all of a subject, however long. */
#define PASSES 16

#define FIRST_STACK (32 * RS_KIB)
#define WIDENING 8
/* One step of a plain call can pass over all that it sees. This bounds the product. */
#define MOST_UNCOUNTED ((int64_t)1 << 29)
#define MOST_PLAIN_STEPS 40000000
/* A head is nearly always found at once. Giving up on one only costs a shortcut. */
#define MOST_HEAD_STEPS 256
#define DFA_WORKSPACE 8192

#define TOO_COSTLY PCRE2_ERROR_MATCHLIMIT

static int64_t size_of(const rs_subject *subject) {
    return subject->end - subject->start;
}

static int64_t reserve_of(const rs_subject *subject) {
    int64_t size = size_of(subject);
    return RS_MIN(RESERVE, SHORT_RESERVE_PER_BYTE * (size + SHORTEST_SUBJECT)) + PASSES * size;
}

/* Each byte that the search has passed pays for some steps. */
static void settle_account(rs_subject *subject, int64_t position) {
    int64_t earned = (position - subject->paid_until) * STEPS_PER_BYTE;
    subject->steps_owed -= RS_MIN(subject->steps_owed, earned);
    subject->paid_until = position;
}

static bool is_answer(int result) {
    return result >= PCRE2_ERROR_NOMATCH || result == PCRE2_ERROR_PARTIAL;
}

static void restore_context(const rs_matcher *matcher) {
    pcre2_set_match_limit(matcher->context, (uint32_t)matcher->limits.steps);
    pcre2_set_callout(matcher->context, NULL, NULL);
}

static int call_with_steps(const rs_regex_search *search, const rs_regex_code *form, int64_t end,
                           int64_t steps) {
    pcre2_set_match_limit(search->matcher->context, (uint32_t)steps);
    int result = rs_search_call(search, form, end);
    restore_context(search->matcher);
    return result;
}

/* What the callouts of one call share. Positions count from the stretch's start. */
typedef struct meter {
    const rs_regex_search *search;
    int64_t position;
    int64_t limit; /* on the steps owed; or for the DFA, on the starts */
} meter;

static int count_steps(pcre2_callout_block *block, void *context) {
    meter *self = context;
    const rs_regex_search *search = self->search;
    int64_t steps = 1 + llabs((int64_t)block->current_position - self->position);
    self->position = (int64_t)block->current_position;
    if ((search->subject->steps_owed += steps) > self->limit)
        return TOO_COSTLY;
    return rs_matcher_goes_on(search->matcher, steps, search->error) ? 0 : RS_CALL_FAILED;
}

static int call_metered(const rs_regex_search *search, const rs_regex_code *plain, int64_t limit) {
    rs_subject *subject = search->subject;
    const rs_regex_code *form = rs_regex_form(search->regex, RS_FORM_METERED, search->error);
    if (!form && search->error->status != RECSEP_BAD_OPTION)
        return RS_CALL_FAILED;
    /* A pattern too large to take callouts pays for all the steps that it is allowed. */
    if (!form) {
        int64_t steps = RS_MIN(MOST_PLAIN_STEPS, reserve_of(subject) / 2);
        subject->steps_owed += steps;
        return call_with_steps(search, plain, subject->valid_end, steps);
    }
    meter self = {search, search->from - subject->valid_start, limit};
    pcre2_set_callout(search->matcher->context, count_steps, &self);
    return call_with_steps(search, form, subject->valid_end, UINT32_MAX);
}

/* Tries the start at `from`, which has met a quick call's limit, until `limit` steps are owed. */
static int try_costly_start(const rs_regex_search *search, const rs_regex_code *plain,
                            int64_t limit) {
    rs_subject *subject = search->subject;
    if (search->regex->nests_repeats)
        return call_metered(search, plain, limit);
    for (int64_t reach = rs_quick_reach(search) * WIDENING; subject->steps_owed <= limit;
         reach *= WIDENING) {
        int64_t end = rs_search_end(search, reach);
        int64_t seen = RS_MAX(end - search->from, 1);
        /* One repeat takes a few steps for each byte, and cannot pass over them again and again. */
        int64_t steps = RS_MIN(4 * seen, search->regex->repeats > 1 ? MOST_UNCOUNTED / seen + 1
                                                                    : MOST_PLAIN_STEPS);
        if (!rs_matcher_ask_to_go_on(search->matcher, search->error))
            return RS_CALL_FAILED;
        int result = call_with_steps(search, plain, end, steps);
        subject->steps_since_dfa += result == PCRE2_ERROR_NOMATCH ? seen : 0;
        if (result == PCRE2_ERROR_MATCHLIMIT)
            return call_metered(search, plain, limit);
        if (result != PCRE2_ERROR_PARTIAL || end == subject->valid_end)
            return result;
        subject->steps_owed += seen;
    }
    return TOO_COSTLY;
}

static int follow_dfa(pcre2_callout_block *block, void *context) {
    meter *self = context;
    const rs_regex_search *search = self->search;
    self->position = (int64_t)block->current_position;
    if (!rs_matcher_goes_on(search->matcher, 1, search->error))
        return RS_CALL_FAILED;
    return block->callout_number == RS_CALLOUT_AT_START && self->position >= self->limit;
}

/* Whether a match starts at `from` or in the next `starts` - 1 bytes, found in one pass. `passed`
 * is how many bytes that took. */
static int ask_dfa(const rs_regex_search *search, int64_t starts, int64_t *passed) {
    rs_subject *subject = search->subject;
    const rs_matcher *matcher = search->matcher;
    const rs_regex_code *form = rs_regex_form(search->regex, RS_FORM_DFA, search->error);
    if (!form)
        return search->error->status == RECSEP_BAD_OPTION ? TOO_COSTLY : RS_CALL_FAILED;
    int workspace[DFA_WORKSPACE];
    int64_t start = subject->valid_start;
    int64_t from = search->from - start;
    meter self = {search, from, from + starts};
    pcre2_set_callout(matcher->context, follow_dfa, &self);
    pcre2_set_match_limit(matcher->context, UINT32_MAX);
    int result = pcre2_dfa_match(
        form->code, subject->data + start, (size_t)(subject->valid_end - start), (size_t)from,
        (search->options & ~PCRE2_NOTEMPTY) | PCRE2_NO_UTF_CHECK | PCRE2_DFA_SHORTEST,
        matcher->data, matcher->context, workspace, RS_LENGTH(workspace));
    restore_context(matcher);
    *passed = self.position - from;
    subject->steps_owed += *passed * matcher->limits.steps_before_dfa;
    return result == PCRE2_ERROR_DFA_WSSIZE ? TOO_COSTLY : result;
}

static void move_to(rs_regex_search *search, int64_t position) {
    const rs_subject *subject = search->subject;
    while (position < subject->valid_end && !(search->regex->flags & RS_REGEX_BYTES) &&
           rs_utf8_continues(subject->data[position]))
        position++;
    search->from = position;
}

/* PCRE2_ERROR_NOMATCH moves `from` past some starts that have no match. Any other result is about
 * the start at `from`, unless the subject needs no span. */
static int skip_by_dfa(rs_regex_search *search) {
    const rs_subject *subject = search->subject;
    int64_t all =
        search->regex->flags & RS_REGEX_ANCHORED ? 1 : subject->valid_end + 1 - search->from;
    int64_t clear = subject->needs_no_span ? all : 1;
    int64_t passed = 0;
    int result = ask_dfa(search, clear, &passed);
    if (result != PCRE2_ERROR_NOMATCH)
        return result;
    if (clear < all) {
        /* A pass ends where a match does, and the first match most often starts shortly before. */
        int64_t starts = all;
        result = ask_dfa(search, starts, &passed);
        for (int64_t back = WIDENING, end = passed;
             result != PCRE2_ERROR_NOMATCH && is_answer(result) && back < end; back *= WIDENING)
            result = ask_dfa(search, starts = end - back, &passed);
        if (result == RS_CALL_FAILED)
            return result;
        clear = result == PCRE2_ERROR_NOMATCH ? starts : clear;
    }
    move_to(search, search->from + clear);
    return PCRE2_ERROR_NOMATCH;
}

static rs_outcome outcome_of(const rs_regex_search *search, int result) {
    if (is_answer(result))
        return result >= 0 ? RS_MATCH : result == PCRE2_ERROR_PARTIAL ? RS_NEEDS_MORE : RS_NO_MATCH;
    const char *option = search->regex->option;
    uint64_t at = (uint64_t)search->from;
    PCRE2_UCHAR cause[160];
    pcre2_get_error_message(result, cause, sizeof cause);
    if (result == PCRE2_ERROR_NOMEMORY)
        (void)rs_fail_memory(search->error);
    else if (result == TOO_COSTLY)
        rs_error_set(search->error, RECSEP_BAD_DATA, at,
                     "%s: the regex gave up on the text from here, as it needs over %d steps for "
                     "each byte; bound its repeats, as in {0,1000}, and do not nest them",
                     option, STEPS_PER_BYTE);
    else if (result != RS_CALL_FAILED)
        rs_error_set(search->error, RECSEP_BAD_DATA, at,
                     "%s: the regex gave up on the text from here (%s); avoid nested repeats, or "
                     "make them possessive, as in (?:a|b)++",
                     option, (const char *)cause);
    return RS_MATCH_FAILED;
}

/* After a start with no match. */
static void move_to_next_start(rs_regex_search *search) {
    const rs_subject *subject = search->subject;
    rs_regex_starts starts = search->regex->starts;
    int64_t at = starts == RS_STARTS_ONCE ? subject->valid_end : search->from;
    while (starts == RS_STARTS_AT_LINES && at < subject->valid_end &&
           !rs_is_line_end(subject->data[at]))
        at++;
    move_to(search, at + 1);
}

/* Starts that are sure to have no match. */
typedef struct futile_starts {
    rs_span spans[RS_MOST_SURE_REPEATS];
    int64_t last_before; /* the last start that comes before some span */
} futile_starts;

static int call_head(rs_regex_search search, size_t id, int64_t from, uint32_t options) {
    const rs_regex_code *form = rs_regex_form(search.regex, (rs_form_id)id, search.error);
    int64_t end = search.subject->valid_end;
    search.from = from;
    search.options = (search.options & (PCRE2_NOTBOL | PCRE2_NOTEOL)) | options;
    return form ? call_with_steps(&search, form, end, MOST_HEAD_STEPS) : RS_CALL_FAILED;
}

/* After a start with no match, a later one that enters a sure repeat within the same run tries
 * nothing new. It must enter there if it is far from the run's end, or its head cannot pass that.
 */
static int find_futile_starts(const rs_regex_search *search, futile_starts *futile) {
    const rs_regex *regex = search->regex;
    for (size_t i = 0; i < regex->sure_repeat_count; i++) {
        int result = call_head(*search, RS_FORM_RUN + i, search->from, 0);
        if (result < 0)
            return result == RS_CALL_FAILED ? result : PCRE2_ERROR_NOMATCH;
        rs_span run = *search->match;
        size_t head = regex->sure_repeats[i].longest_head;
        if (head != SIZE_MAX)
            run.end -= (int64_t)head;
        else if (run.end < search->subject->valid_end)
            result = call_head(*search, RS_FORM_HEAD_CHARACTER + i, run.end, PCRE2_NOTEMPTY);
        else
            result = PCRE2_ERROR_NOMATCH;
        if (result == RS_CALL_FAILED)
            return result;
        if (head == SIZE_MAX && result != PCRE2_ERROR_NOMATCH)
            continue;
        futile->spans[i] = run;
        futile->last_before = run.start - 1;
        if (run.end - run.start > rs_quick_reach(search))
            break;
    }
    return PCRE2_ERROR_NOMATCH;
}

static void pass_futile_starts(rs_regex_search *search, const futile_starts *futile) {
    for (size_t i = 0; i < search->regex->sure_repeat_count; i++)
        if (futile->spans[i].start <= search->from && search->from < futile->spans[i].end)
            move_to(search, futile->spans[i].end);
}

static rs_outcome pass_costly_start(rs_regex_search *search, const rs_regex_code *plain,
                                    futile_starts *futile) {
    const rs_regex *regex = search->regex;
    rs_subject *subject = search->subject;
    const rs_regex_limits *quick = &search->matcher->limits;
    int64_t reserve = reserve_of(subject);
    int64_t before_dfa = RS_MIN(quick->steps_before_dfa * size_of(subject), reserve / 2);
    settle_account(subject, search->from);
    subject->steps_owed += RS_MIN(quick->steps, rs_quick_reach(search));
    int result = try_costly_start(
        search, plain, regex->is_regular ? before_dfa - subject->steps_since_dfa : reserve);
    if (regex->is_regular && !is_answer(result) && result != RS_CALL_FAILED &&
        (subject->needs_no_span || subject->steps_owed <= reserve)) {
        subject->steps_since_dfa = 0;
        result = skip_by_dfa(search);
        *search->match = (rs_span){search->from, search->from};
        if (result != TOO_COSTLY && (result < 0 || subject->needs_no_span))
            return outcome_of(search, result);
        result = try_costly_start(search, plain, reserve);
    }
    if (result == PCRE2_ERROR_NOMATCH && !(regex->flags & RS_REGEX_ANCHORED) &&
        futile->last_before < search->from)
        result = find_futile_starts(search, futile);
    if (result == PCRE2_ERROR_NOMATCH)
        move_to_next_start(search);
    return outcome_of(search, result);
}

rs_outcome rs_search_slowly(rs_regex_search *search) {
    const rs_regex *regex = search->regex;
    rs_matcher *matcher = search->matcher;
    const rs_subject *subject = search->subject;
    const rs_regex_code *plain = rs_regex_form(regex, RS_FORM_ONE_START, search->error);
    if (!plain)
        return RS_MATCH_FAILED;
    /* Until now, the machine code had a small stack that costs nothing to set up. */
    if (!matcher->stack) {
        matcher->stack = pcre2_jit_stack_create(FIRST_STACK, RS_LARGEST_STACK, NULL);
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    }
    /* Only PCRE2's search may have met a limit, and no start alone. */
    int64_t last = rs_search_end(search, rs_quick_reach(search));
    futile_starts futile = {.last_before = INT64_MIN};
    do {
        int64_t end = rs_search_end(search, rs_quick_reach(search));
        bool can_start = search->from == end || regex->first[subject->data[search->from]];
        int result = can_start ? rs_search_call(search, plain, end) : PCRE2_ERROR_NOMATCH;
        if (!is_answer(result) || (result == PCRE2_ERROR_PARTIAL && end < subject->valid_end)) {
            rs_outcome outcome = pass_costly_start(search, plain, &futile);
            if (outcome != RS_NO_MATCH)
                return outcome;
            last = futile.last_before;
        } else if (result != PCRE2_ERROR_NOMATCH) {
            return outcome_of(search, result);
        } else if (rs_matcher_goes_on(matcher, 1, search->error)) {
            move_to_next_start(search);
        } else {
            return RS_MATCH_FAILED;
        }
        pass_futile_starts(search, &futile);
    } while (search->from <= last && !(regex->flags & RS_REGEX_ANCHORED));
    return RS_NO_MATCH;
}
