#include "scan/regex_workarounds.h"

#include "scan/regex_forms.h"

static bool holds_any(rs_bytes pattern, const char *const *texts) {
    while (*texts && !rs_holds_text(pattern, *texts))
        texts++;
    return *texts;
}

#define HOLDS_ANY(pattern, ...) holds_any(pattern, (const char *const[]){__VA_ARGS__, NULL})

bool rs_misjudges_starts(const void *code, rs_bytes pattern) {
    bool needs_first_again = rs_pattern_number(code, PCRE2_INFO_FIRSTCODETYPE) == 1 &&
                             rs_pattern_number(code, PCRE2_INFO_LASTCODETYPE) == 1 &&
                             rs_lower((int)rs_pattern_number(code, PCRE2_INFO_FIRSTCODEUNIT)) ==
                                 rs_lower((int)rs_pattern_number(code, PCRE2_INFO_LASTCODEUNIT));
    return (needs_first_again && HOLDS_ANY(pattern, "(?=", "(?*", "(*p", "(*n")) ||
           HOLDS_ANY(pattern, "){0}", "){0,0}");
}

bool rs_misjudges_repeats(rs_bytes pattern) {
    return HOLDS_ANY(pattern, "(?>", "(*a", ")?+", ")*+", ")++", "}+");
}

static bool is_plain_character(const rs_item *item) {
    return item->kind == RS_ITEM_CHARACTER && !rs_item_quantifier(item).size &&
           item->text.data[0] < 0x80;
}

/* In any case. A word ends at the first item that is no plain character. */
static bool begins_with_word(const rs_item *text, const rs_item *word) {
    for (; is_plain_character(word); text++, word++)
        if (!is_plain_character(text) || rs_lower(text->text.data[text->text.size - 1]) !=
                                             rs_lower(word->text.data[word->text.size - 1]))
            return false;
    return true;
}

/* The index of the bracket that closes the group at `opening`, if that group is a choice of plain
 * words of which none holds another; or else 0. Of two starts, the later then ends the group later.
 */
static size_t end_of_words(const rs_items *items, size_t opening) {
    const rs_item *list = items->list;
    size_t end = opening + 1;
    while (end < items->count && (is_plain_character(&list[end]) ||
                                  (list[end].text.size == 1 && list[end].text.data[0] == '|' &&
                                   list[end].kind == RS_ITEM_GROUPING)))
        end++;
    if (!rs_item_opens_group(&list[opening]) || end == items->count || list[end].text.size != 1 ||
        list[end].text.data[0] != ')')
        return 0;
    for (size_t word = opening + 1; word <= end; word++) {
        if (is_plain_character(&list[word - 1]))
            continue;
        for (size_t at = opening + 1; at <= end; at++)
            if (at != word && begins_with_word(&list[at], &list[word]))
                return 0;
    }
    return end;
}

/* A guard costs some speed, so a choice that is safe does without. */
static bool ends_risky_choice(const rs_items *items, const rs_item *item, rs_bytes before) {
    if (!rs_item_starts_with(item, ")") || !rs_holds(before, '|'))
        return false;
    size_t closing = (size_t)(item - items->list);
    size_t opening = closing;
    while (opening && items->list[--opening].text.data[0] != '(') {
    }
    return end_of_words(items, opening) != closing;
}

bool rs_may_need_a_guard(rs_bytes pattern) {
    return rs_holds(pattern, ')') && HOLDS_ANY(pattern, "|", "(?>", "(*a") &&
           HOLDS_ANY(pattern, "*", "+", "{");
}

const char *rs_guard_before(const rs_regex *regex, const rs_item *item) {
    rs_bytes pattern = regex->pattern;
    rs_bytes before = {pattern.data, (size_t)(item->text.data - pattern.data)};
    rs_bytes rest = {item->text.data, pattern.size - before.size};
    bool is_atomic = !item->is_preamble &&
                     (rs_item_starts_with(item, "(?>") || rs_item_starts_with(item, "(*a"));
    if (!(is_atomic || ends_risky_choice(&regex->items, item, before)) ||
        !HOLDS_ANY(rest, "*", "+", "{"))
        return NULL;
    /* After an optional item, a repeat is taken to fail only within the run that it tried, which is
     * true and keeps (\d\d|dog).*zebra linear. An assertion ends the shortcut altogether. An atomic
     * group needs that, and a lookbehind can take in no optional item. */
    bool looks_behind = HOLDS_ANY(pattern, "(?<=", "(?<!", "(?<*", "lb:", "lookbehind:");
    return is_atomic || looks_behind ? "(?=)" : "[^\\s\\S]?";
}
