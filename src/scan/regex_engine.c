/* Compiles a pattern, and learns what shortcuts it allows. regex_search.c runs it. */
#include "scan/regex_forms.h"
#include "scan/regex_prefix.h"
#include "scan/regex_workarounds.h"

#include <assert.h>
#include <stdatomic.h>

struct rs_regex_forms {
    _Atomic(rs_regex_code *) list[RS_FORMS];
    uint8_t pattern[];
};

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
    /* PCRE2 would trust any bytes to be UTF-8, if the pattern began with (*UTF). */
    if (!(options & (PCRE2_UTF | PCRE2_LITERAL)))
        options |= PCRE2_NEVER_UTF;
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

static bool append_text(rs_buffer *out, const char *text, recsep_error *error) {
    return rs_buffer_append(out, text, strlen(text), error);
}

/* Inside \Q...\E, ^, $ and brackets are items too, but only stand for themselves. Only there does
 * PCRE2 take an unknown escape before them. */
static bool find_if_quoted(const rs_regex *regex, const rs_item *item, bool *quoted,
                           recsep_error *error) {
    rs_bytes pattern = regex->pattern;
    size_t at = (size_t)(item->text.data - pattern.data);
    *quoted = false;
    if (!rs_holds_text((rs_bytes){pattern.data, at}, "\\Q"))
        return true;
    rs_buffer trial = {0};
    bool ok = rs_buffer_append(&trial, pattern.data, at, error) &&
              append_text(&trial, "\\y", error) &&
              rs_buffer_append(&trial, pattern.data + at, pattern.size - at, error);
    pcre2_code *code = ok ? compile(regex, (rs_bytes){trial.data, trial.size}, 0, error) : NULL;
    *quoted = code;
    pcre2_code_free(code);
    rs_buffer_free(&trial);
    return code || error->status == RECSEP_BAD_OPTION;
}

static const struct rewrite *rewrite_for(const rs_regex *regex, const rs_item *item) {
    if (item->is_preamble)
        return rs_holds_text(item->text, "(*NOTEMPTY_ATSTART)") ? &verb : NULL;
    for (const struct rewrite *row = rewrites; row < rewrites + RS_LENGTH(rewrites); row++)
        if (rs_item_starts_with(item, row->item))
            return row->about_lines && regex->flags & RS_REGEX_ONE_LINE ? NULL : row;
    /* Lower-case names are groups, such as (*atomic:...). */
    bool is_verb = item->text.size > 2 && rs_item_starts_with(item, verb.item) &&
                   (item->text.data[2] < 'a' || item->text.data[2] > 'z');
    return is_verb ? &verb : NULL;
}

static bool append_item(const rs_regex *regex, const rs_item *item, rs_buffer *out,
                        recsep_error *error) {
    const struct rewrite *change = rewrite_for(regex, item);
    bool quoted = false;
    const char *guard = rs_guard_before(regex, item);
    if (guard || (change && change->about_lines))
        RS_TRY(find_if_quoted(regex, item, &quoted, error));
    if (guard && !quoted)
        RS_TRY(append_text(out, guard, error));
    if (!change || quoted)
        return rs_buffer_append(out, item->text.data, item->text.size, error);
    if (!change->replacement)
        return fail_pattern(regex, regex->pattern, (size_t)(item->text.data - regex->pattern.data),
                            "\\G, \\K and backtracking verbs depend on where a search starts, "
                            "so they are refused",
                            error);
    size_t replaced = strlen(change->item);
    return append_text(out, change->replacement, error) &&
           rs_buffer_append(out, item->text.data + replaced, item->text.size - replaced, error);
}

static bool write_pattern(const rs_regex *regex, rs_buffer *out, recsep_error *error) {
    const rs_items *items = &regex->items;
    RS_TRY(
        rs_buffer_append(out, regex->pattern.data, items->count ? 0 : regex->pattern.size, error));
    for (size_t i = 0; i < items->count; i++)
        RS_TRY(append_item(regex, &items->list[i], out, error));
    /* A last branch that never matches keeps PCRE2 from taking the pattern for anchored. */
    return regex->flags & RS_REGEX_LITERAL ||
           (append_text(out, names_a_line_end, error) &&
            append_text(out, regex->tries_every_start ? "|(?!)" : "", error));
}

static bool append_atom(const rs_item *item, const char *quantifier, rs_buffer *out,
                        recsep_error *error) {
    return rs_buffer_append(out, item->text.data, item->atom_size, error) &&
           append_text(out, quantifier, error);
}

pcre2_code *rs_regex_compile_run(const rs_regex *regex, const rs_item *item, recsep_error *error) {
    rs_buffer text = {0};
    pcre2_code *code = append_atom(item, "+", &text, error)
                           ? compile(regex, (rs_bytes){text.data, text.size}, 0, error)
                           : NULL;
    rs_buffer_free(&text);
    return code;
}

/* The DFA matcher counts the repeats of one character, and so keeps a state for each start. It does
 * not count those of a group. The callout lets a long pass be stopped. */
static bool append_repeat_for_dfa(const rs_item *item, rs_buffer *out, recsep_error *error) {
    rs_bytes quantifier = rs_item_quantifier(item);
    bool groups = item->kind != RS_ITEM_GROUPING &&
                  (quantifier.data[0] == '+' || rs_holds_text(quantifier, ",}"));
    return append_text(out, groups ? "(?:" : "", error) &&
           append_atom(item, groups ? ")" : "", out, error) &&
           rs_buffer_append(out, quantifier.data, quantifier.size, error) &&
           append_text(out, "(?C)", error);
}

/* A loop in front makes one pass try all starts together. */
static bool write_pattern_for_dfa(const rs_regex *regex, rs_buffer *out, recsep_error *error) {
    const rs_item *item = regex->items.list;
    const rs_item *end = item + regex->items.count;
    if (rs_item_starts_with(item, "(*"))
        RS_TRY(append_item(regex, item++, out, error));
    static_assert(RS_CALLOUT_AT_START == 1, "the pattern names it");
    RS_TRY(append_text(out, "(?:(?s:.)(?C1))*(?:", error));
    for (; item < end; item++)
        RS_TRY(item->atom_size < item->text.size ? append_repeat_for_dfa(item, out, error)
                                                 : append_item(regex, item, out, error));
    return append_text(out, ")", error);
}

/* Any one item can then match alone, under the options that it had. */
static bool append_as_optional(const rs_item *item, rs_buffer *out, recsep_error *error) {
    bool takes_text = item->kind == RS_ITEM_CHARACTER || item->kind == RS_ITEM_SET;
    return item->kind == RS_ITEM_EDGE || append_atom(item, takes_text ? "?" : "", out, error);
}

static bool write_head(const rs_regex *regex, rs_form_id id, rs_buffer *out, recsep_error *error) {
    bool with_run = id < RS_FORM_HEAD_CHARACTER;
    const rs_item *item = regex->items.list;
    const rs_item *repeat =
        item + regex->sure_repeats[id - (with_run ? RS_FORM_RUN : RS_FORM_HEAD_CHARACTER)].item;
    size_t depth = 0;
    for (; item < repeat; item++) {
        depth = depth + rs_item_opens_group(item) - rs_item_starts_with(item, ")");
        RS_TRY(with_run ? append_item(regex, item, out, error)
                        : append_as_optional(item, out, error));
    }
    RS_TRY(!with_run || (append_text(out, "\\K", error) && append_atom(repeat, "*+", out, error)));
    for (; depth; depth--)
        RS_TRY(append_text(out, ")", error));
    return true;
}

static uint32_t options_of(rs_form_id id) {
    switch (id) {
    case RS_FORM_SEARCH:
        return 0;
    case RS_FORM_ONE_START:
        return PCRE2_ANCHORED;
    case RS_FORM_METERED:
        return PCRE2_ANCHORED | PCRE2_AUTO_CALLOUT;
    case RS_FORM_DFA:
        return PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE;
    default: /* the shortest head gives the longest run */
        return PCRE2_ANCHORED | PCRE2_UNGREEDY;
    }
}

static bool compile_code(const rs_regex *regex, rs_form_id id, uint32_t options, bool partial,
                         rs_regex_code *out, recsep_error *error) {
    rs_buffer text = {0};
    options |= regex->tries_every_start ? PCRE2_NO_START_OPTIMIZE : 0;
    options |= rs_misjudges_repeats(regex->pattern) ? PCRE2_NO_AUTO_POSSESS : 0;
    options |= options_of(id) | (regex->flags & RS_REGEX_ANCHORED ? PCRE2_ANCHORED : 0);
    bool written = id >= RS_FORM_RUN   ? write_head(regex, id, &text, error)
                   : id == RS_FORM_DFA ? write_pattern_for_dfa(regex, &text, error)
                                       : write_pattern(regex, &text, error);
    *out = (rs_regex_code){
        .code = written ? compile(regex, (rs_bytes){text.data, text.size}, options, error) : NULL};
    rs_buffer_free(&text);
    if (out->code && id != RS_FORM_DFA &&
        !pcre2_jit_compile(out->code,
                           PCRE2_JIT_COMPLETE | (partial ? PCRE2_JIT_PARTIAL_HARD : 0))) {
        size_t machine_size = 0;
        pcre2_pattern_info(out->code, PCRE2_INFO_JITSIZE, &machine_size);
        out->is_machine_code = machine_size;
    }
    if (RS_START_SEARCH_IS_FAULTY && out->is_machine_code &&
        !(options & (PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE))) {
        rs_regex_code twin;
        RS_TRY(compile_code(regex, id, options | PCRE2_NO_START_OPTIMIZE, partial, &twin, error));
        out->every_start = twin.code;
        out->is_machine_code = twin.is_machine_code;
    }
    return out->code;
}

static void free_code(const rs_regex_code *form) {
    pcre2_code_free(form->code);
    pcre2_code_free(form->every_start);
}

static void free_form(rs_regex_code *form) {
    if (form)
        free_code(form);
    free(form);
}

const rs_regex_code *rs_regex_form(const rs_regex *regex, rs_form_id id, recsep_error *error) {
    rs_regex_code *form = regex->forms->list[id];
    if (form)
        return form;
    rs_regex_code *made = calloc(1, sizeof *made);
    bool ok = (made || rs_fail_memory(error)) && compile_code(regex, id, 0, true, made, error);
    if (ok && atomic_compare_exchange_strong(&regex->forms->list[id], &form, made))
        return made;
    free_form(made);
    return form; /* another thread's, or none */
}

static void learn_first_bytes(rs_regex *regex, const pcre2_code *code) {
    const uint8_t *bitmap = NULL;
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTBITMAP, &bitmap);
    uint32_t unit = rs_pattern_number(code, PCRE2_INFO_FIRSTCODEUNIT);
    bool one_unit = rs_pattern_number(code, PCRE2_INFO_FIRSTCODETYPE) == 1 && unit < 0x80;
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
    return 4 * (count * rs_pattern_number(code, PCRE2_INFO_MAXLOOKBEHIND) + 2);
}

/* PCRE2 lists the items by way of a callout before each, which a huge pattern has no room for. It
 * then gets no shortcuts, unless it must be rewritten. */
static bool list_items(rs_regex *regex, recsep_error *error) {
    rs_bytes pattern = regex->pattern;
    bool may_need_rewriting = rs_holds_text(pattern, verb.item);
    for (size_t i = 0; i < RS_LENGTH(rewrites); i++)
        may_need_rewriting |= rs_holds_text(pattern, rewrites[i].item);
    pcre2_code *code = compile(regex, pattern, PCRE2_AUTO_CALLOUT, error);
    bool ok = code ? rs_items_list(&regex->items, code, pattern, error)
                   : !may_need_rewriting && error->status == RECSEP_BAD_OPTION;
    pcre2_code_free(code);
    return ok;
}

static void learn_shortcuts(rs_regex *regex, const pcre2_code *as_typed) {
    bool is_literal = regex->flags & RS_REGEX_LITERAL;
    bool has_edge = false;
    regex->is_regular = regex->items.count;
    for (size_t i = 0; i < regex->items.count; i++) {
        regex->is_regular &= regex->items.list[i].kind != RS_ITEM_OTHER;
        has_edge |= regex->items.list[i].kind == RS_ITEM_EDGE;
    }
    regex->ignores_context = (is_literal || (regex->is_regular && !has_edge)) &&
                             !rs_pattern_number(as_typed, PCRE2_INFO_MAXLOOKBEHIND) &&
                             !rs_pattern_number(as_typed, PCRE2_INFO_MATCHEMPTY);
    regex->sure_repeat_count =
        regex->is_regular ? rs_items_sure_repeats(&regex->items, regex->sure_repeats) : 0;
    regex->repeats = is_literal ? 0 : rs_count_repeats(regex->pattern);
    regex->nests_repeats = !is_literal && rs_may_nest_repeats(regex->pattern);
    regex->look_behind = look_behind(as_typed, regex->pattern);
    regex->tries_every_start =
        !is_literal && (rs_misjudges_starts(as_typed, regex->pattern) ||
                        (!regex->items.count && rs_may_need_a_guard(regex->pattern)));
    if (regex->tries_every_start)
        memset(regex->first, true, sizeof regex->first);
    else if (rs_pattern_number(as_typed, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED)
        regex->starts = RS_STARTS_ONCE;
    else if (rs_pattern_number(as_typed, PCRE2_INFO_FIRSTCODETYPE) == 2 &&
             rs_pattern_number(as_typed, PCRE2_INFO_NEWLINE) == PCRE2_NEWLINE_ANYCRLF)
        regex->starts = RS_STARTS_AT_LINES;
}

static bool learn_prefix(rs_regex *regex, recsep_error *error) {
    if (!(regex->flags & RS_REGEX_ANCHORED && regex->flags & RS_REGEX_ONE_LINE))
        return true;
    return ((regex->prefix = malloc(sizeof *regex->prefix)) || rs_fail_memory(error)) &&
           rs_regex_prefix_init(regex->prefix, regex, error);
}

bool rs_regex_build(rs_regex *regex, rs_bytes pattern, recsep_error *error) {
    unsigned flags = regex->flags;
    RS_TRY((regex->forms = calloc(1, sizeof *regex->forms + pattern.size + 1)) ||
           rs_fail_memory(error));
    regex->pattern = pattern =
        (rs_bytes){memcpy(regex->forms->pattern, pattern.data, pattern.size), pattern.size};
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
    bool ok = flags & RS_REGEX_LITERAL || list_items(regex, error);
    learn_shortcuts(regex, as_typed);
    pcre2_code_free(as_typed);
    return ok && learn_prefix(regex, error) &&
           compile_code(regex, RS_FORM_SEARCH, 0, flags & RS_REGEX_PARTIAL, &regex->main, error);
}

void rs_regex_destroy(rs_regex *regex) {
    for (size_t id = 0; regex->forms && id < RS_FORMS; id++)
        free_form(regex->forms->list[id]);
    if (regex->main.code)
        free_code(&regex->main);
    free(regex->forms);
    free(regex->prefix);
    free(regex->items.list);
    *regex = (rs_regex){0};
}

bool rs_fail_long_match(const rs_regex *regex, int64_t at, recsep_error *error) {
    return rs_fail(
        error, RECSEP_BAD_DATA, (uint64_t)at,
        "%s: a match from here would have to see more than %d MiB; bound its repeats, as "
        "in {0,1000}",
        regex->option, (int)(RS_LONGEST_MATCH >> 20));
}
