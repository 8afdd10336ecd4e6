#include "scan/regex_prefix.h"

#include "scan/regex_forms.h"

#define ASCII 128

typedef struct character_set {
    uint8_t lowest[RS_PREFIX_RANGES], highest[RS_PREFIX_RANGES];
    size_t ranges; /* if there are too many, the last one covers the rest and their gaps */
} character_set;

static void add_range(character_set *set, uint8_t lowest, uint8_t highest) {
    for (size_t i = RS_MIN(set->ranges, RS_PREFIX_RANGES - 1); i < RS_PREFIX_RANGES; i++) {
        set->lowest[i] = set->ranges < RS_PREFIX_RANGES ? lowest : set->lowest[i];
        set->highest[i] = highest;
    }
    set->ranges++;
}

/* PCRE2 itself says what an item matches: each run in a list of the characters is a range. No line
 * holds a line end, so those need not part two ranges. */
static bool ask_for_ranges(const rs_regex *regex, const rs_item *item, character_set *set,
                           recsep_error *error) {
    uint8_t all[ASCII];
    size_t size = 0;
    for (uint8_t byte = 0; byte < ASCII; byte++)
        if (!rs_is_line_end(byte))
            all[size++] = byte;
    pcre2_code *code = rs_regex_compile_run(regex, item, error);
    pcre2_match_data *data = code ? pcre2_match_data_create(1, NULL) : NULL;
    int result = PCRE2_ERROR_NOMEMORY;
    for (size_t from = 0; data && (result = pcre2_match(code, all, size, from, PCRE2_NO_UTF_CHECK,
                                                        data, NULL)) > 0;) {
        const size_t *run = pcre2_get_ovector_pointer(data);
        add_range(set, all[run[0]], all[(from = run[1]) - 1]);
    }
    pcre2_match_data_free(data);
    pcre2_code_free(code);
    return code && (result == PCRE2_ERROR_NOMATCH || rs_fail_memory(error));
}

static bool find_set(const rs_regex *regex, const rs_item *item, character_set *set,
                     recsep_error *error) {
    *set = (character_set){0};
    if (item->kind == RS_ITEM_SET)
        return ask_for_ranges(regex, item, set, error);
    uint8_t last = item->text.data[item->atom_size - 1];
    if (last < ASCII && item->text.data[0] < ASCII)
        add_range(set, last, last);
    return true;
}

static void add_place(rs_regex_prefix *prefix, const character_set *set) {
    size_t vector = prefix->size / sizeof(rs_prefix_vector);
    size_t place = prefix->size++ % sizeof(rs_prefix_vector);
    for (size_t i = 0; i < RS_PREFIX_RANGES; i++) {
        prefix->lowest[i][vector][place] = set->lowest[i];
        prefix->spread[i][vector][place] = (uint8_t)(set->highest[i] - set->lowest[i]);
    }
    prefix->top_bits[vector][place] = ASCII;
}

bool rs_regex_prefix_init(rs_regex_prefix *prefix, const rs_regex *regex, recsep_error *error) {
    *prefix = (rs_regex_prefix){0};
    memset(prefix->spread, UINT8_MAX, sizeof prefix->spread);
    const rs_items *items = &regex->items;
    bool is_exact = regex->is_regular;
    for (size_t i = 0; regex->is_regular && i < items->count; i++) {
        const rs_item *item = &items->list[i];
        if (item->kind == RS_ITEM_OPTIONS || rs_items_can_avoid(items, i))
            return true;
        is_exact &= item->kind != RS_ITEM_EDGE || (!prefix->size && item->text.data[0] == '^');
        if (item->kind == RS_ITEM_EDGE || item->kind == RS_ITEM_GROUPING)
            continue;
        character_set set;
        RS_TRY(find_set(regex, item, &set, error));
        size_t least = rs_item_least_times(item);
        for (size_t left = least; left; left--) {
            if (!set.ranges || prefix->size == RS_LONGEST_PREFIX)
                return true;
            add_place(prefix, &set);
        }
        is_exact &= set.ranges <= RS_PREFIX_RANGES;
        /* Whether there is a match does not depend on how far a last repeat goes. */
        if (rs_item_most_times(item) != least && i + 1 < items->count)
            return true;
    }
    prefix->decides = is_exact;
    return true;
}
