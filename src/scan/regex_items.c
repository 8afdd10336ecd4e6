#include "scan/regex_items.h"

#include "base/utf8.h"
#include "scan/regex_forms.h"

#define LONGEST_CHARACTER 4
#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static bool is_one_of(rs_bytes text, size_t at, const char *bytes) {
    return at < text.size && text.data[at] && strchr(bytes, text.data[at]);
}

static size_t skip_all(rs_bytes text, size_t at, const char *bytes) {
    while (is_one_of(text, at, bytes))
        at++;
    return at;
}

static rs_item_kind take(rs_item *item, size_t size, rs_item_kind kind) {
    item->atom_size = RS_MIN(size, item->text.size);
    return kind;
}

static rs_item_kind take_escape(rs_item *item) {
    rs_bytes text = item->text;
    const uint8_t *brace = memchr(text.data, '}', text.size);
    if (text.size > 1 && text.data[1] < 0x80 && !rs_is_alphanumeric(text.data[1]))
        return take(item, 2, RS_ITEM_CHARACTER);
    if (is_one_of(text, 1, "pPx") && is_one_of(text, 2, "{") && brace)
        return take(item, (size_t)(brace - text.data) + 1, RS_ITEM_SET);
    if (is_one_of(text, 1, "x"))
        return take(item, skip_all(text, 2, DIGITS "abcdefABCDEF"), RS_ITEM_SET);
    return take(item, 2,
                is_one_of(text, 1, "dDsSwWhHvVtnrf") ? RS_ITEM_SET
                : is_one_of(text, 1, "bBAzZ")        ? RS_ITEM_EDGE
                                                     : RS_ITEM_OTHER);
}

static rs_item_kind take_class(rs_item *item) {
    rs_bytes text = item->text;
    const uint8_t *last = memrchr(text.data, ']', text.size);
    bool is_edge = rs_item_starts_with(item, "[[:<:]]") || rs_item_starts_with(item, "[[:>:]]");
    /* A comment may follow the class within the item, and hold a bracket of its own. */
    if (!last || rs_holds(text, '#'))
        return RS_ITEM_OTHER;
    return take(item, (size_t)(last - text.data) + 1, is_edge ? RS_ITEM_EDGE : RS_ITEM_SET);
}

static rs_item_kind take_opening(rs_item *item) {
    rs_bytes text = item->text;
    if (rs_item_starts_with(item, "(*UCP)"))
        return take(item, strlen("(*UCP)"), RS_ITEM_OPTIONS);
    if (!is_one_of(text, 1, "?"))
        return take(item, 1, text.size == 1 ? RS_ITEM_GROUPING : RS_ITEM_OTHER);
    size_t after_options = skip_all(text, 2, "ims-");
    if (is_one_of(text, after_options, ":)"))
        return take(item, after_options + 1,
                    rs_item_starts_with(item, "(?:") ? RS_ITEM_GROUPING : RS_ITEM_OPTIONS);
    size_t bracket = 2 + is_one_of(text, 2, "P");
    size_t after_name = skip_all(text, bracket + 1, NAME_BYTES);
    bool named = is_one_of(text, bracket, "<") && is_one_of(text, after_name, ">");
    return take(item, after_name + 1, named ? RS_ITEM_GROUPING : RS_ITEM_OTHER);
}

static rs_item_kind take_atom(rs_item *item) {
    size_t size = 1;
    switch (item->text.data[0]) {
    case '\\':
        return take_escape(item);
    case '[':
        return take_class(item);
    case '(':
        return take_opening(item);
    case ')':
    case '|':
        return take(item, 1, RS_ITEM_GROUPING);
    case '^':
    case '$':
        return take(item, 1, RS_ITEM_EDGE);
    case '.':
        return take(item, 1, RS_ITEM_SET);
    default:
        while (size < item->text.size && rs_utf8_continues(item->text.data[size]))
            size++;
        return take(item, size, RS_ITEM_CHARACTER);
    }
}

static rs_item item_of(rs_bytes text, bool is_preamble) {
    rs_item item = {.text = text, .is_preamble = is_preamble};
    rs_item_kind kind = take_atom(&item);
    rs_bytes rest = rs_item_quantifier(&item);
    bool is_possessive = rest.size > 1 && rest.data[rest.size - 1] == '+';
    if (!rest.size ||
        (kind != RS_ITEM_EDGE && !is_possessive && skip_all(rest, 0, "?*+{,}" DIGITS) == rest.size))
        item.kind = kind;
    return item;
}

static int mark_start(pcre2_callout_enumerate_block *block, void *starts) {
    ((bool *)starts)[block->pattern_position] = true;
    return 0;
}

bool rs_items_list(rs_items *items, const void *code, rs_bytes pattern, recsep_error *error) {
    bool *starts = calloc(pattern.size + 1, sizeof *starts);
    *items = (rs_items){.list = malloc((pattern.size + 1) * sizeof *items->list)};
    bool ok = starts && items->list;
    if (ok) {
        pcre2_callout_enumerate(code, mark_start, starts);
        for (size_t start = 0, end = 1; end <= pattern.size; end++) {
            if (end < pattern.size && !starts[end])
                continue;
            items->list[items->count++] =
                item_of((rs_bytes){pattern.data + start, end - start}, !starts[start]);
            start = end;
        }
    }
    free(starts);
    return ok || rs_fail_memory(error);
}

bool rs_items_can_avoid(const rs_items *items, size_t at) {
    size_t depth = 0;
    for (const rs_item *item = items->list + at; item < items->list + items->count; item++) {
        bool closes = item->text.data[0] == ')';
        if (!depth && (item->text.data[0] == '|' || (closes && rs_item_quantifier(item).size)))
            return true;
        depth = depth + rs_item_opens_group(item) - (closes && depth);
    }
    return false;
}

/* Whether the item at `at` is in a later branch of a choice. */
static bool follows_a_branch(const rs_items *items, size_t at) {
    size_t depth = 0;
    while (at--) {
        const rs_item *item = &items->list[at];
        if (!depth && item->text.data[0] == '|')
            return true;
        depth = depth + (item->text.data[0] == ')') - (rs_item_opens_group(item) && depth);
    }
    return false;
}

size_t rs_item_least_times(const rs_item *item) {
    rs_bytes quantifier = rs_item_quantifier(item);
    return is_one_of(quantifier, 0, "{") ? strtoul((const char *)quantifier.data + 1, NULL, 10)
                                         : !is_one_of(quantifier, 0, "?*");
}

size_t rs_item_most_times(const rs_item *item) {
    rs_bytes quantifier = rs_item_quantifier(item);
    if (!quantifier.size || is_one_of(quantifier, 0, "?"))
        return 1;
    if (!is_one_of(quantifier, 0, "{") || rs_holds_text(quantifier, ",}"))
        return SIZE_MAX;
    const uint8_t *comma = memchr(quantifier.data, ',', quantifier.size);
    return strtoul((const char *)(comma ? comma : quantifier.data) + 1, NULL, 10);
}

size_t rs_items_sure_repeats(const rs_items *items, rs_sure_repeat *repeats) {
    size_t count = 0;
    size_t longest_head = 0;
    for (size_t i = 0; i < items->count && count < RS_MOST_SURE_REPEATS; i++) {
        const rs_item *item = &items->list[i];
        bool is_group = item->kind == RS_ITEM_GROUPING;
        if (!is_group && is_one_of(rs_item_quantifier(item), 0, "*+") &&
            !rs_items_can_avoid(items, i) && !follows_a_branch(items, i))
            repeats[count++] = (rs_sure_repeat){i, longest_head};
        size_t times = rs_item_most_times(item);
        bool is_bounded = longest_head != SIZE_MAX && times <= (is_group ? 1 : SIZE_MAX - 1);
        longest_head = is_bounded ? longest_head + times * LONGEST_CHARACTER : SIZE_MAX;
    }
    return count;
}

/* As in (?R), (?1) or \g<name>. */
static bool may_recurse_at(rs_bytes pattern, size_t at) {
    return (is_one_of(pattern, at, "(") && is_one_of(pattern, at + 1, "?") &&
            is_one_of(pattern, at + 2, "R&P+-" DIGITS) && !is_one_of(pattern, at + 3, "<")) ||
           (is_one_of(pattern, at, "\\") && is_one_of(pattern, at + 1, "g"));
}

size_t rs_count_repeats(rs_bytes pattern) {
    size_t count = 0;
    for (size_t at = 0; at < pattern.size; at++) {
        bool counted =
            pattern.data[at] == '{' && is_one_of(pattern, skip_all(pattern, at + 1, DIGITS), ",");
        count += is_one_of(pattern, at, "*+") || counted || may_recurse_at(pattern, at);
    }
    return count;
}

bool rs_may_nest_repeats(rs_bytes pattern) {
    for (size_t at = 0; at < pattern.size; at++) {
        bool repeats_group = pattern.data[at] == ')' && is_one_of(pattern, at + 1, "*+{");
        if (may_recurse_at(pattern, at) ||
            (repeats_group && rs_count_repeats((rs_bytes){pattern.data, at})))
            return true;
    }
    return false;
}
