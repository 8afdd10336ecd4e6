/* No shortcut and no slow path may change what a regex matches. Random patterns, from most of
 * PCRE2's grammar, are held to one plain call of PCRE2 on each record alone. */
#include "scan/regex_forms.h"
#include "scan/regex_prefix.h"
#include "select/filter.h"
#include "unit.h"

#define MOST_RECORDS 40

static void add_pattern(dice *chance, bytes *to, int depth, bool regular);

static void add_atom(dice *chance, bytes *to, int depth, bool regular) {
    size_t kind = roll(chance, 20);
    if (kind < 9) {
        append_text(to, PICK(chance, "a", "a", "b", "b", "k", "S", ",", " ", "\\.", "\xC3\xA9"));
    } else if (kind < 13) {
        append_text(to, PICK(chance, ".", "\\w", "\\W", "\\s", "\\S", "\\d", "[ab]", "[^a]", "[]a]",
                             "\\n", "\\r", "\\x61", "\\x{62}", "\\p{L}", "[[:alpha:]]", "\\h"));
    } else if (kind < 15) {
        append_text(to, PICK(chance, "^", "$", "\\b", "\\B", "\\A", "\\z", "\\Z", "[[:<:]]",
                             "[[:>:]]", "(?i)", "(?s)", "(?-m)"));
        return;
    } else if (kind < 17 && !regular) {
        append_text(to, PICK(chance, "\\R", "\\N", "(a|b)\\g{-1}", "\\Qa.\\E", "\\Q^\\E", "\\E",
                             "(?#\\Q)", "(?#|)", "(?x)", "(?<=a)", "(?<!b)", "(?<=\\ba)", "\\141",
                             "a\\E", "[a](?#])", "(?C1)", "(a|b)(?-1)", "{", "\\X", "(?<=a|bb)",
                             "(?<!(\\d|a))"));
    } else if (depth < 2) {
        append_text(to, regular || roll(chance, 2)
                            ? PICK(chance, "(", "(?:", "(?i:", "(?<n>")
                            : PICK(chance, "(?=", "(?!", "(?>", "(*pla:", "(?(1)", "(?|"));
        add_pattern(chance, to, depth + 1, regular);
        append_text(to, ")");
    } else {
        append_text(to, "a");
    }
    if (roll(chance, 3) == 0) {
        append_text(to, PICK(chance, "?", "?", "*", "+", "{2}", "{0}", "{1,2}", "{2,}"));
        append_text(to, roll(chance, 4) ? "" : regular ? "?" : PICK(chance, "?", "+"));
    }
}

static void add_pattern(dice *chance, bytes *to, int depth, bool regular) {
    for (size_t left = 1 + roll(chance, depth ? 3 : 4); left; left--)
        add_atom(chance, to, depth, regular);
    if (roll(chance, 6) == 0) {
        append_text(to, "|");
        add_pattern(chance, to, depth + 1, regular);
    }
}

/* Few letters make choices that overlap, and so much backtracking. */
static void add_dense_pattern(dice *chance, bytes *to, int depth) {
    for (size_t left = roll(chance, depth ? 3 : 4) + !depth; left; left--) {
        if (depth < 2 && roll(chance, 3) == 0) {
            append_text(to, PICK(chance, "(", "(?:", "(?:", "(?>", "(?="));
            add_dense_pattern(chance, to, depth + 1);
            append_text(to, ")");
        } else {
            append_text(to, PICK(chance, "a", "a", "b", "b", "\\w", "[ab]", ".", ".", "(a|b)",
                                 "(?:aab|ba)", "(?:ab|a)", "(?:aba|b)"));
        }
        append_text(to, roll(chance, 2)
                            ? ""
                            : PICK(chance, "?", "*", "*", "+", "*?", "??", "?+", "*+", "{0,2}"));
    }
    if (roll(chance, depth ? 2 : 6) == 0) {
        append_text(to, "|");
        add_dense_pattern(chance, to, depth + 1);
    }
}

/* PCRE2 refuses some. */
static bytes random_pattern(dice *chance) {
    bytes pattern = {0};
    append_text(&pattern, roll(chance, 12) ? "" : PICK(chance, "(*UCP)", "(*UCP)", "(*NO_JIT)"));
    if (roll(chance, 4))
        add_pattern(chance, &pattern, 0, roll(chance, 2));
    else
        add_dense_pattern(chance, &pattern, 0);
    return pattern;
}

static bytes random_text(dice *chance, size_t pieces, bool valid) {
    bytes text = {0};
    append_text(&text, "");
    bool dense = roll(chance, 3) == 0;
    for (size_t left = roll(chance, pieces); left; left--)
        append_text(&text, dense && roll(chance, 12)
                               ? PICK(chance, "a", "a", "b")
                               : PICK(chance, "a", "a", "a", "b", "b", "A", "K", "s", ",", " ", ".",
                                      "^", "1", "\n", "\r", "\r\n", "\xC3\xA9", "\xC3\x89",
                                      "\xC5\xBF", "\xE2\x84\xAA", valid ? "a" : "\xC3"));
    return text;
}

static rs_bytes view_of(const bytes *text) {
    return (rs_bytes){(const uint8_t *)text->data, text->size};
}

static const rs_kernel *kernel(void) {
    recsep_error error;
    return rs_kernel_choose(&error);
}

static void report(uint64_t seed, const char *what, unsigned flags, const bytes *pattern,
                   const bytes *text, size_t start, size_t end) {
    char shown[1024];
    recsep_printable(shown, sizeof shown, text->data + start, end - start);
    fail_msg("seed %" PRIu64 ": %s: %s with flags %u on \"%s\"", seed, what, pattern->data, flags,
             shown);
}

static uint64_t seeds(void) {
    const char *asked = getenv("RECSEP_REGEX_CASES");
    return asked ? strtoull(asked, NULL, 10) : 12000;
}

/* Records start and end anywhere, even within a character, and may be a small part of the batch. */
static size_t random_records(dice *chance, size_t size, uint32_t *starts, uint32_t *ends) {
    size_t count = 0;
    size_t gap = roll(chance, 8) ? 1 + roll(chance, 3) : 300;
    for (size_t at = 0; at <= size && count < MOST_RECORDS; count++) {
        size_t length = roll(chance, 9);
        starts[count] = (uint32_t)at;
        ends[count] = (uint32_t)MIN(size, at + length);
        at = ends[count] + roll(chance, gap) + (ends[count] == size);
    }
    return count;
}

static const rs_regex_limits high_limits = {INT32_MAX, 1 << 20, 64};

TEST(a_filter_gives_what_each_record_alone_would) {
    size_t needles = 0;
    size_t spanning = 0;
    rs_matcher matcher = {.limits = high_limits};
    for (uint64_t seed = 0; seed < seeds(); seed++) {
        dice chance = {.state = seed * 0x9E3779B97F4A7C15U};
        bytes pattern = random_pattern(&chance);
        unsigned flags = roll(&chance, 4) ? 0 : RS_REGEX_CASELESS;
        flags |= roll(&chance, 8) ? 0 : RS_REGEX_BYTES;
        bool keeps = roll(&chance, 2);
        rs_filter filter;
        recsep_error error;
        bool ok =
            rs_filter_init(&filter, "match", keeps, view_of(&pattern), flags, kernel(), &error);
        bytes text = random_text(&chance, roll(&chance, 8) ? 150 : 2000, roll(&chance, 3));
        uint32_t starts[MOST_RECORDS];
        uint32_t ends[MOST_RECORDS];
        uint64_t numbers[MOST_RECORDS];
        rs_records records = {.data = view_of(&text).data,
                              .size = text.size,
                              .starts = starts,
                              .ends = ends,
                              .numbers = numbers,
                              .count = random_records(&chance, text.size, starts, ends)};
        struct {
            size_t start, end;
            bool passes;
        } alone[MOST_RECORDS];
        size_t count = records.count;
        for (size_t i = 0; ok && i < count; i++) {
            rs_subject subject = rs_subject_of(records.data, starts[i], ends[i], false);
            rs_span match;
            rs_outcome outcome =
                rs_regex_find(&filter.regex, &matcher, &subject, starts[i], &match, &error);
            ok = outcome != RS_MATCH_FAILED; /* some random patterns take exponential time */
            numbers[i] = i;
            alone[i].start = starts[i];
            alone[i].end = ends[i];
            alone[i].passes = (outcome == RS_MATCH) == keeps;
        }
        assert_true(!ok || rs_filter_apply(&filter, kernel(), &matcher, &records, &error));
        for (size_t i = 0, next = 0; ok && i < count; i++) {
            bool passed = next < records.count && numbers[next] == i;
            next += passed;
            if (passed != alone[i].passes)
                report(seed, "a filter", flags, &pattern, &text, alone[i].start, alone[i].end);
        }
        needles += ok && filter.has_needle;
        spanning += ok && !filter.has_needle && filter.regex_spans_records;
        rs_filter_free(&filter);
        clear(&pattern);
        clear(&text);
    }
    rs_matcher_free(&matcher);
    assert_true(needles > seeds() / 10 && spanning > seeds() / 50);
}

/* One pattern twice: with none of PCRE2's own shortcuts and high limits, and with all and low ones.
 */
typedef struct rivals {
    rs_regex plain, tested;
    rs_matcher plain_matcher, tested_matcher;
    size_t gave_up; /* as some random patterns take exponential time */
} rivals;

static rs_outcome find_plainly(rivals *both, rs_subject *subject, int64_t from, rs_span *match) {
    recsep_error error;
    *match = (rs_span){INT64_MAX, INT64_MAX};
    rs_outcome outcome =
        rs_regex_find(&both->plain, &both->plain_matcher, subject, from, match, &error);
    both->gave_up += outcome == RS_MATCH_FAILED;
    return outcome;
}

static rs_outcome find_tested(rivals *both, rs_subject *subject, int64_t from, rs_span *match) {
    recsep_error error;
    rs_outcome outcome =
        rs_regex_find(&both->tested, &both->tested_matcher, subject, from, match, &error);
    if (outcome == RS_MATCH_FAILED)
        assert_holds(error.message, "steps for each byte");
    both->gave_up += outcome == RS_MATCH_FAILED;
    return outcome;
}

/* Whether both find the same matches, one after another. */
static bool find_alike(rivals *both, rs_subject subject, bool with_spans) {
    rs_subject copy = subject;
    copy.needs_no_span = !with_spans;
    for (int64_t from = 0; from <= subject.end;) {
        rs_span wanted;
        rs_span got;
        rs_outcome outcome = find_tested(both, &copy, from, &got);
        rs_outcome plain_outcome = find_plainly(both, &subject, from, &wanted);
        if (outcome == RS_MATCH_FAILED || plain_outcome == RS_MATCH_FAILED)
            return true;
        if (plain_outcome != outcome || (outcome == RS_MATCH && wanted.start < subject.end &&
                                         !both->tested.first[subject.data[wanted.start]]))
            return false;
        if (outcome != RS_MATCH || !with_spans)
            return true;
        if (got.start != wanted.start || got.end != wanted.end)
            return false;
        from = wanted.end + (wanted.end == wanted.start);
    }
    return true;
}

/* A subject that ends early may need more, but must never pass or mistake the first match. */
static bool start_suffices(rivals *both, rs_subject whole, int64_t size) {
    size -= (int64_t)rs_utf8_unfinished(whole.data, (size_t)size);
    while (size && whole.data[size - 1] == '\r')
        size--;
    rs_subject part = rs_subject_of(whole.data, 0, size, false);
    part.ends_text = false;
    rs_span wanted;
    rs_span got;
    rs_outcome outcome = find_tested(both, &part, 0, &got);
    rs_outcome plain_outcome = find_plainly(both, &whole, 0, &wanted);
    if (outcome == RS_MATCH_FAILED || plain_outcome == RS_MATCH_FAILED)
        return true;
    if (plain_outcome == RS_NO_MATCH)
        wanted.start = INT64_MAX;
    if (outcome == RS_MATCH && got.start < size)
        return got.start == wanted.start && got.end == wanted.end;
    return wanted.start >= (outcome == RS_NO_MATCH ? size : got.start);
}

TEST(short_calls_callouts_and_the_dfa_find_what_one_call_would) {
    static const unsigned uses[] = {0, RS_REGEX_CASELESS, RS_REGEX_NOT_EMPTY | RS_REGEX_PARTIAL,
                                    RS_REGEX_ANCHORED | RS_REGEX_PARTIAL};
    rivals both = {.plain_matcher.limits = high_limits};
    for (uint64_t seed = 0; seed < seeds(); seed++) {
        dice chance = {.state = ~seed * 0x9E3779B97F4A7C15U};
        bytes pattern = random_pattern(&chance);
        bytes plain = {0};
        append_text(&plain, "(*NO_JIT)(*NO_START_OPT)(*NO_AUTO_POSSESS)(*NO_DOTSTAR_ANCHOR)");
        append_text(&plain, pattern.data);
        unsigned flags = uses[roll(&chance, LENGTH(uses))];
        flags |= roll(&chance, 8) ? 0 : RS_REGEX_BYTES;
        rs_regex_limits *limits = &both.tested_matcher.limits;
        limits->reach = roll(&chance, 4) ? 1 + (int64_t)roll(&chance, 8) : 0;
        limits->steps = 1 + (int64_t)roll(&chance, 8);
        limits->steps_before_dfa = roll(&chance, 2) ? 0 : 64;
        recsep_error error;
        bool ok =
            rs_regex_compile(&both.tested, view_of(&pattern), flags, "regex", kernel(), &error) &&
            rs_regex_compile(&both.plain, view_of(&plain), flags, "regex", kernel(), &error);
        for (size_t round = 0; ok && round < 4; round++) {
            bytes text = random_text(&chance, round > 1 ? 12 : 60, roll(&chance, 4));
            rs_subject subject = rs_subject_of(view_of(&text).data, 0, (int64_t)text.size, false);
            if (!find_alike(&both, subject, flags & RS_REGEX_NOT_EMPTY || round % 2 == 0))
                report(seed, "a search", flags, &pattern, &text, 0, text.size);
            size_t size = roll(&chance, text.size + 1);
            if (flags & RS_REGEX_PARTIAL && !start_suffices(&both, subject, (int64_t)size))
                report(seed, "a partial search", flags, &pattern, &text, 0, size);
            clear(&text);
        }
        rs_matcher_free(&both.tested_matcher);
        rs_regex_free(&both.tested);
        rs_regex_free(&both.plain);
        clear(&pattern);
        clear(&plain);
    }
    rs_matcher_free(&both.plain_matcher);
    assert_in_range(both.gave_up, 0, seeds() / 50);
}

TEST(a_prefix_says_of_a_line_only_what_the_regex_would) {
    size_t verdicts[RS_NEEDS_MORE + 1] = {0};
    rs_matcher matcher = {.limits = high_limits};
    for (uint64_t seed = 0; seed < seeds() / 4; seed++) {
        dice chance = {.state = seed * 0xD1B54A32D192ED03U};
        bytes pattern = {0};
        append_text(&pattern, roll(&chance, 8) ? "" : PICK(&chance, ".{14}", ".{30}", "(*UCP)"));
        add_pattern(&chance, &pattern, 0, roll(&chance, 8));
        unsigned flags =
            RS_REGEX_ANCHORED | RS_REGEX_ONE_LINE | (roll(&chance, 8) ? 0 : RS_REGEX_BYTES);
        rs_regex regex;
        recsep_error error;
        bool ok = rs_regex_compile(&regex, view_of(&pattern), flags, "regex", kernel(), &error);
        bytes text = random_text(&chance, 200, roll(&chance, 4));
        const uint8_t *data = view_of(&text).data;
        for (size_t start = 0; ok && start + RS_LONGEST_PREFIX <= text.size; start++) {
            size_t size = strcspn(text.data + start, "\r\n");
            rs_outcome verdict = rs_regex_prefix_test(regex.prefix, data + start, size);
            rs_subject line = rs_subject_of(data + start, 0, (int64_t)size, false);
            rs_span match;
            verdicts[verdict]++;
            if (verdict != RS_NEEDS_MORE &&
                verdict != rs_regex_find(&regex, &matcher, &line, 0, &match, &error))
                report(seed, "a prefix", flags, &pattern, &text, start, start + size);
        }
        rs_regex_free(&regex);
        clear(&pattern);
        clear(&text);
    }
    rs_matcher_free(&matcher);
    assert_true(verdicts[RS_MATCH] > seeds() / 10 && verdicts[RS_NO_MATCH] > seeds());
}

/* There are more patterns than are kept, so some take the place of others. */
TEST(a_freed_regex_serves_again_only_for_the_same_pattern_and_flags) {
    rs_matcher matcher = {0};
    for (size_t turn = 0; turn < 1200; turn++) {
        char pattern[16];
        char text[16];
        unsigned flags = turn / 2 % 2 ? RS_REGEX_CASELESS : 0;
        size_t size = (size_t)snprintf(pattern, sizeof pattern, "a%zu", turn / 4 % 100);
        snprintf(text, sizeof text, "A%s", pattern + 1);
        rs_regex regex;
        recsep_error error;
        assert_true(rs_regex_compile(&regex, (rs_bytes){(const uint8_t *)pattern, size}, flags,
                                     turn % 2 ? "match" : "exclude", kernel(), &error));
        assert_string_equal(regex.option, turn % 2 ? "match" : "exclude");
        assert_int_equal(
            rs_regex_test(&regex, &matcher, (const uint8_t *)text, 0, (int64_t)size, &error),
            flags ? RS_MATCH : RS_NO_MATCH);
        rs_regex_free(&regex);
    }
    rs_matcher_free(&matcher);
}

static bool stop_at_the_fourth(void *calls) {
    return ++*(int *)calls < 4;
}

static bool stop_at_the_50th(void *calls) {
    return ++*(int *)calls < 50;
}

/* Each of these searches has much more to do when it is told to stop. */
TEST(every_kind_of_long_search_asks_whether_to_go_on) {
    static const struct {
        const char *pattern, *piece;
        size_t pieces;
    } searches[] = {{"(a+)+\\1$", "aaaaaaaaaaaaaaaaaaaaaab", 1},  /* callouts */
                    {"(a+)+$", "aaaaaaaaaaaaaaaaaaaaaab", 10000}, /* the DFA */
                    {"(a+)+$", "aaaab", 400000},                  /* quick calls */
                    {"(?:a,(?![^(]*\\)))*\\d", "a,", 200000}, /* steps that PCRE2 does not count */
                    {",(?=[^(]*\\))", "a,", 20000}};          /* wide calls */
    for (size_t i = 0; i < LENGTH(searches); i++) {
        bytes pattern = {0};
        bytes text = {0};
        append_text(&pattern, searches[i].pattern);
        for (size_t left = searches[i].pieces; left; left--)
            append_text(&text, searches[i].piece);
        int calls = 0;
        rs_matcher matcher = {.stop_check = {.goes_on = stop_at_the_50th, .context = &calls}};
        rs_regex regex;
        recsep_error error;
        assert_true(rs_regex_compile(&regex, view_of(&pattern), 0, "match", kernel(), &error));
        assert_int_equal(
            rs_regex_test(&regex, &matcher, view_of(&text).data, 0, (int64_t)text.size, &error),
            RS_MATCH_FAILED);
        assert_int_equal(error.status, RECSEP_STOPPED);
        assert_int_equal(calls, 50);
        rs_matcher_free(&matcher);
        rs_regex_free(&regex);
        clear(&pattern);
        clear(&text);
    }
}

/* Each thread has one piece, so the read ends before the fourth tick unless the regex runs them. */
TEST(a_tick_stops_a_regex_under_each_option) {
    static const char *const options[] = {"regex", "starts-with", "match", "exclude"};
    for (size_t i = 0; i < 2 * LENGTH(options); i++) {
        test_case one = {0};
        set(&one, options[i / 2], "(a+)+\\1$");
        for (size_t line = 0; line < 1000000; line++)
            append_text(&one.input, "aaaaaaaaaaaab\n");
        session open;
        recsep_error error;
        int calls = 0;
        uint64_t count = 0;
        way how = {.threads = 1 + i % 2, .chunk_size = one.input.size / (1 + i % 2) + 1};
        assert_int_equal(open_session(&open, &one, how, &error), RECSEP_OK);
        recsep_on_tick(open.reader, stop_at_the_fourth, &calls);
        assert_int_equal(recsep_count(open.reader, &count, &error), RECSEP_STOPPED);
        assert_int_equal(recsep_get_progress(open.reader).records, 0);
        close_session(&open);
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_gives_what_each_record_alone_would),
        cmocka_unit_test(short_calls_callouts_and_the_dfa_find_what_one_call_would),
        cmocka_unit_test(a_prefix_says_of_a_line_only_what_the_regex_would),
        cmocka_unit_test(a_freed_regex_serves_again_only_for_the_same_pattern_and_flags),
        cmocka_unit_test(every_kind_of_long_search_asks_whether_to_go_on),
        cmocka_unit_test(a_tick_stops_a_regex_under_each_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
