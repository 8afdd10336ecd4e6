#include "scan/regex_engine.h"

#include "base/utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define FIRST_STACK (32 * RS_KIB)
#define LARGEST_STACK (128 * RS_MIB)
/* A repeat counts a step or two for each byte, so this allows a match of RS_LONGEST_MATCH, yet ends
 * endless backtracking within a second. */
#define MOST_STEPS 40000000

/* Invalid bytes cut a subject into stretches that are matched apart, with NOTBOL and NOTEOL at the
 * cuts. \A, \Z and \z ignore those flags, so they become forms that obey them. PCRE2 also takes the
 * middle of a CRLF for a line's edge. */
#define NOT_INSIDE_CRLF "(?<!\\r(?=\\n))"
static const struct rewrite {
    const char *item, *replacement; /* NULL: refused */
    bool about_lines;
} rewrites[] = {{"\\G", NULL, false},
                {"\\K", NULL, false},
                {"\\A", "(?-m:^)", false},
                {"\\Z", "(?-m:$" NOT_INSIDE_CRLF ")", false},
                {"\\z", "(?-m:$(?![\\s\\S]))", false},
                {"^", "(?:^" NOT_INSIDE_CRLF ")", true},
                {"$", "(?:$" NOT_INSIDE_CRLF ")", true}};
static const struct rewrite verb = {"(*", NULL, false};

/* Unless a pattern names CR or LF, PCRE2 tries no match at the LF of a CRLF, but does if the search
 * starts there. This ending names one, after closing any \Q or comment. */
static const char names_a_line_end[] = "\\E(?x)\n\\r{0}";

typedef struct survey {
    rs_bytes pattern;
    const struct rewrite **at; /* for each byte of the pattern */
} survey;

static int note_item(pcre2_callout_enumerate_block *block, void *context) {
    survey *found = context;
    size_t at = block->pattern_position;
    const char *item = (const char *)found->pattern.data + at;
    size_t length = block->next_item_length;
    for (size_t i = 0; i < RS_LENGTH(rewrites); i++) {
        size_t size = strlen(rewrites[i].item);
        if (length >= size && memcmp(item, rewrites[i].item, size) == 0)
            found->at[at] = &rewrites[i];
    }
    /* Lower-case names are groups, such as (*atomic:...). */
    if (length > 2 && memcmp(item, verb.item, 2) == 0 && (item[2] < 'a' || item[2] > 'z'))
        found->at[at] = &verb;
    return 0;
}

static bool fail_pattern(const rs_regex *regex, rs_bytes pattern, size_t at, const char *cause,
                         recsep_error *error) {
    const size_t shown = 60;
    at = RS_MIN(at, pattern.size);
    size_t from = at - RS_MIN(at, shown);
    return rs_fail_option(error, "%s: %s, at byte %zu of the pattern: %.*s <-- HERE %.*s",
                          regex->option, cause, at, (int)(at - from),
                          (const char *)pattern.data + from, (int)RS_MIN(pattern.size - at, shown),
                          (const char *)pattern.data + at);
}

static pcre2_code *compile(const rs_regex *regex, rs_bytes pattern, uint32_t more,
                           recsep_error *error) {
    uint32_t options = more | (regex->flags & RS_REGEX_BYTES ? 0 : PCRE2_UTF) |
                       (regex->flags & RS_REGEX_CASELESS ? PCRE2_CASELESS : 0) |
                       (regex->flags & RS_REGEX_LITERAL
                            ? PCRE2_LITERAL
                            : PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_NEVER_BACKSLASH_C);
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    int number = PCRE2_ERROR_HEAP_FAILED;
    size_t at = 0;
    pcre2_code *code = NULL;
    if (context) {
        pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
        code = pcre2_compile(pattern.data, pattern.size, options, &number, &at, context);
        pcre2_compile_context_free(context);
    }
    if (!code && number == PCRE2_ERROR_HEAP_FAILED) {
        (void)rs_fail_memory(error);
    } else if (!code) {
        PCRE2_UCHAR cause[160];
        pcre2_get_error_message(number, cause, sizeof cause);
        fail_pattern(regex, pattern, at, (const char *)cause, error);
    }
    return code;
}

/* Inside \Q...\E, ^ and $ are items too, but only stand for themselves. */
static bool is_quoted(rs_bytes pattern, size_t position) {
    bool quoted = false;
    for (size_t at = 0; at + 1 < position; at++) {
        if (pattern.data[at] != '\\')
            continue;
        bool toggles = pattern.data[at + 1] == (quoted ? 'E' : 'Q');
        at += toggles || !quoted;
        quoted ^= toggles;
    }
    return quoted;
}

/* PCRE2's own parser lists the pattern's items, by way of a callout before each. */
static bool rewrite_pattern(const rs_regex *regex, rs_bytes pattern, rs_buffer *out,
                            recsep_error *error) {
    bool suspect = memmem(pattern.data, pattern.size, verb.item, 2);
    for (size_t i = 0; i < RS_LENGTH(rewrites); i++)
        suspect |=
            memmem(pattern.data, pattern.size, rewrites[i].item, strlen(rewrites[i].item)) != NULL;
    if (!suspect)
        return rs_buffer_append(out, pattern.data, pattern.size, error);
    survey found = {pattern, calloc(pattern.size + 1, sizeof(struct rewrite *))};
    pcre2_code *code = found.at ? compile(regex, pattern, PCRE2_AUTO_CALLOUT, error) : NULL;
    bool ok = found.at ? code != NULL : rs_fail_memory(error);
    if (ok)
        pcre2_callout_enumerate(code, note_item, &found);
    for (size_t at = 0; ok && at < pattern.size; at++) {
        const struct rewrite *change = found.at[at];
        if (!change || is_quoted(pattern, at) ||
            (change->about_lines && regex->flags & RS_REGEX_ONE_LINE)) {
            ok = rs_buffer_append(out, pattern.data + at, 1, error);
        } else if (change->replacement) {
            ok = rs_buffer_append(out, change->replacement, strlen(change->replacement), error);
            at += strlen(change->item) - 1;
        } else {
            ok = fail_pattern(regex, pattern, at,
                              "\\G, \\K and backtracking verbs depend on where a search starts, "
                              "so they are refused",
                              error);
        }
    }
    pcre2_code_free(code);
    free(found.at);
    return ok;
}

static uint32_t pattern_number(const pcre2_code *code, uint32_t what) {
    uint32_t number = 0;
    pcre2_pattern_info(code, what, &number);
    return number;
}

static void learn_first_bytes(rs_regex *regex, const pcre2_code *code) {
    const uint8_t *bitmap = NULL;
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTBITMAP, &bitmap);
    uint32_t unit = pattern_number(code, PCRE2_INFO_FIRSTCODEUNIT);
    bool one_unit = pattern_number(code, PCRE2_INFO_FIRSTCODETYPE) == 1 && unit < 0x80;
    bool letter = rs_is_letter((int)unit);
    for (uint32_t byte = 0; byte < 256; byte++) {
        /* PCRE2 does not say whether a first letter ignores case. */
        bool same_letter = letter && ((byte | 0x20) == (unit | 0x20) || byte >= 0x80);
        regex->first[byte] = bitmap     ? bitmap[byte / 8] >> byte % 8 & 1
                             : one_unit ? byte == unit || same_letter
                                        : true;
    }
}

/* PCRE2 reports the longest lookbehind, but those that nest add up. */
static int64_t look_behind(const pcre2_code *code, rs_bytes pattern) {
    int64_t count = 1;
    for (size_t at = 0; at + 3 < pattern.size; at++)
        count +=
            memcmp(pattern.data + at, "(?<", 3) == 0 || memcmp(pattern.data + at, "(*", 2) == 0;
    return 4 * (count * pattern_number(code, PCRE2_INFO_MAXLOOKBEHIND) + 2);
}

bool rs_regex_compile(rs_regex *regex, rs_bytes pattern, unsigned flags, const char *option,
                      const rs_kernel *kernel, recsep_error *error) {
    *regex = (rs_regex){.kernel = kernel, .option = option, .flags = flags};
    pcre2_code *as_typed = compile(regex, pattern, 0, error);
    if (!as_typed)
        return false;
    /* PCRE2 notes no first byte after a ^, but it is that of the rest. */
    recsep_error ignored;
    pcre2_code *rest =
        pattern.size > 1 && pattern.data[0] == '^' && !(flags & RS_REGEX_LITERAL)
            ? compile(regex, (rs_bytes){pattern.data + 1, pattern.size - 1}, 0, &ignored)
            : NULL;
    learn_first_bytes(regex, rest ? rest : as_typed);
    pcre2_code_free(rest);
    regex->look_behind = look_behind(as_typed, pattern);
    pcre2_code_free(as_typed);

    rs_buffer text = {0};
    bool ok = flags & RS_REGEX_LITERAL ? rs_buffer_append(&text, pattern.data, pattern.size, error)
                                       : rewrite_pattern(regex, pattern, &text, error) &&
                                             rs_buffer_append(&text, names_a_line_end,
                                                              sizeof names_a_line_end - 1, error);
    if (ok)
        regex->code = compile(regex, (rs_bytes){text.data, text.size},
                              flags & RS_REGEX_ANCHORED ? PCRE2_ANCHORED : 0, error);
    rs_buffer_free(&text);
    if (!regex->code)
        return false;
    size_t machine_size = 0;
    int outcome = pcre2_jit_compile(
        regex->code, PCRE2_JIT_COMPLETE | (flags & RS_REGEX_PARTIAL ? PCRE2_JIT_PARTIAL_HARD : 0));
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &machine_size);
    regex->compiled_to_machine = outcome == 0 && machine_size;
    return true;
}

void rs_regex_free(rs_regex *regex) {
    if (regex->code)
        pcre2_code_free(regex->code);
    regex->code = NULL;
}

void rs_matcher_free(rs_matcher *matcher) {
    if (!matcher->data && !matcher->context)
        return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    *matcher = (rs_matcher){0};
}

static __attribute__((noinline)) bool prepare(rs_matcher *matcher, recsep_error *error) {
    matcher->data = pcre2_match_data_create(1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (!matcher->data || !matcher->context) {
        rs_matcher_free(matcher);
        return rs_fail_memory(error);
    }
    matcher->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    pcre2_set_match_limit(matcher->context, MOST_STEPS);
    pcre2_set_heap_limit(matcher->context, LARGEST_STACK / RS_KIB);
    matcher->found = pcre2_get_ovector_pointer(matcher->data);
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

static __attribute__((noinline)) rs_outcome fail_match(const rs_regex *regex, int number,
                                                       int64_t at, recsep_error *error) {
    PCRE2_UCHAR cause[160];
    pcre2_get_error_message(number, cause, sizeof cause);
    rs_error_set(error, number == PCRE2_ERROR_NOMEMORY ? RECSEP_NO_MEMORY : RECSEP_BAD_DATA,
                 (uint64_t)at,
                 "%s: the regex gave up on the text from here (%s); avoid nested repeats, or make "
                 "them possessive, as in (?:a|b)++",
                 regex->option, (const char *)cause);
    return RS_MATCH_FAILED;
}

static inline int run(const rs_regex *regex, const rs_matcher *matcher, const uint8_t *data,
                      int64_t size, int64_t from, uint32_t options) {
    return regex->compiled_to_machine
               ? pcre2_jit_match(regex->code, data, (size_t)size, (size_t)from, options,
                                 matcher->data, matcher->context)
               : pcre2_match(regex->code, data, (size_t)size, (size_t)from,
                             options | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
}

rs_outcome rs_regex_test(const rs_regex *regex, rs_matcher *matcher, const uint8_t *data,
                         int64_t start, int64_t end, recsep_error *error) {
    if (!matcher->found && !prepare(matcher, error))
        return RS_MATCH_FAILED;
    int outcome = run(regex, matcher, data + start, end - start, 0, 0);
    return outcome >= 0                     ? RS_MATCH
           : outcome == PCRE2_ERROR_NOMATCH ? RS_NO_MATCH
                                            : fail_match(regex, outcome, start, error);
}

rs_outcome rs_regex_find(const rs_regex *regex, rs_matcher *matcher, rs_subject *subject,
                         int64_t from, rs_span *match, recsep_error *error) {
    if (!matcher->found && !prepare(matcher, error))
        return RS_MATCH_FAILED;
    bool anchored = regex->flags & RS_REGEX_ANCHORED;
    for (; from <= subject->end; from = subject->valid_end + 1) {
        find_valid_stretch(regex, subject, from);
        int64_t start = subject->valid_start;
        int64_t end = subject->valid_end;
        while (!(regex->flags & RS_REGEX_BYTES) && from < end &&
               rs_utf8_continues(subject->data[from])) {
            if (anchored)
                return RS_NO_MATCH;
            from++;
        }
        uint32_t options = (regex->flags & RS_REGEX_NOT_EMPTY ? PCRE2_NOTEMPTY : 0) |
                           (start == subject->start && subject->starts_text ? 0 : PCRE2_NOTBOL) |
                           (end < subject->end   ? PCRE2_NOTEOL
                            : subject->ends_text ? 0
                                                 : PCRE2_PARTIAL_HARD);
        int outcome =
            run(regex, matcher, subject->data + start, end - start, from - start, options);
        if (outcome >= 0 || outcome == PCRE2_ERROR_PARTIAL) {
            *match =
                (rs_span){start + (int64_t)matcher->found[0], start + (int64_t)matcher->found[1]};
            return outcome >= 0 ? RS_MATCH : RS_NEEDS_MORE;
        }
        if (outcome != PCRE2_ERROR_NOMATCH)
            return fail_match(regex, outcome, from, error);
        if (anchored)
            break;
    }
    return RS_NO_MATCH;
}

bool rs_fail_long_match(const rs_regex *regex, int64_t at, recsep_error *error) {
    return rs_fail(
        error, RECSEP_BAD_DATA, (uint64_t)at,
        "%s: a match from here would have to see more than %d MiB; bound its repeats, as "
        "in {0,1000}",
        regex->option, (int)(RS_LONGEST_MATCH >> 20));
}
