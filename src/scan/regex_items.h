/* A pattern as a list of items. PCRE2's own parser says where each starts. */
#ifndef RS_REGEX_ITEMS_H
#define RS_REGEX_ITEMS_H

#include "base/buffer.h"

/* Shortcuts rely on these kinds, so whatever is not known for certain is RS_ITEM_OTHER. */
typedef enum rs_item_kind {
    RS_ITEM_OTHER,
    RS_ITEM_CHARACTER, /* stands for itself, perhaps after a backslash */
    RS_ITEM_SET,       /* any one character of a set, as . or \d or [a-z] */
    RS_ITEM_EDGE,      /* such as ^ or \b */
    RS_ITEM_GROUPING,  /* either bracket of an ordinary group, or a | */
    RS_ITEM_OPTIONS    /* such as (?i) */
} rs_item_kind;

typedef struct rs_item {
    rs_item_kind kind;
    rs_bytes text;
    size_t atom_size; /* the rest is a quantifier, greedy or lazy */
    bool is_preamble; /* what precedes PCRE2's first item, such as (*UCP) */
} rs_item;

typedef struct rs_items {
    rs_item *list;
    size_t count;
} rs_items;

/* `code` is the pattern, compiled with PCRE2_AUTO_CALLOUT. The items point into the pattern and
 * cover all of it. Free `list`, even if this fails. */
bool rs_items_list(rs_items *items, const void *code, rs_bytes pattern, recsep_error *error);

/* Whether a choice or a quantifier further on can leave out the item at `at`, or repeat it. No item
 * may be RS_ITEM_OTHER. */
bool rs_items_can_avoid(const rs_items *items, size_t at);

/* How often an item matches. The most is SIZE_MAX if there is no bound. */
size_t rs_item_least_times(const rs_item *item);
size_t rs_item_most_times(const rs_item *item);

/* A * or + of one character that every match passes once, as the .* of (\d+|dog)s? .*zebra. Its
 * head is the part of the pattern before it. */
typedef struct rs_sure_repeat {
    size_t item;
    size_t longest_head; /* in bytes, or SIZE_MAX */
} rs_sure_repeat;

#define RS_MOST_SURE_REPEATS 4

/* Lists the first few, and returns how many. No item may be RS_ITEM_OTHER. */
size_t rs_items_sure_repeats(const rs_items *items, rs_sure_repeat *repeats);

/* The unbounded and counted repeats in a pattern, or more. */
size_t rs_count_repeats(rs_bytes pattern);

/* Whether one of them may lie within another. */
bool rs_may_nest_repeats(rs_bytes pattern);

static inline bool rs_holds_text(rs_bytes bytes, const char *text) {
    return memmem(bytes.data, bytes.size, text, strlen(text));
}

static inline bool rs_item_starts_with(const rs_item *item, const char *text) {
    return item->text.size >= strlen(text) && memcmp(item->text.data, text, strlen(text)) == 0;
}

static inline bool rs_item_opens_group(const rs_item *item) {
    return item->kind != RS_ITEM_OTHER && item->text.data[0] == '(' &&
           item->text.data[item->text.size - 1] != ')';
}

static inline rs_bytes rs_item_quantifier(const rs_item *item) {
    return (rs_bytes){item->text.data + item->atom_size, item->text.size - item->atom_size};
}

#endif
