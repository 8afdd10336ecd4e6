#include "select/filters.h"

bool rs_filters_init(rs_filters *filters, const rs_settings *settings, const rs_kernel *kernel,
                     recsep_error *error) {
    const struct {
        rs_option_id option;
        rs_bytes_list patterns;
        unsigned flags;
        bool keeps;
    } kinds[] = {{RS_OPTION_contains, settings->contains, RS_REGEX_LITERAL, true},
                 {RS_OPTION_lacks, settings->lacks, RS_REGEX_LITERAL, false},
                 {RS_OPTION_match, settings->match, 0, true},
                 {RS_OPTION_exclude, settings->exclude, 0, false}};
    size_t count = 0;
    for (size_t kind = 0; kind < RS_LENGTH(kinds); kind++)
        count += kinds[kind].patterns.count;
    *filters = (rs_filters){0};
    if (!count)
        return !settings->ignore_case ||
               rs_fail_option(error,
                              "ignore-case needs contains, lacks, match or exclude; to ignore case "
                              "in a delimiter, use a regex that starts with (?i)");
    RS_TRY((filters->list = calloc(count, sizeof *filters->list)) || rs_fail_memory(error));
    unsigned flags = (settings->ignore_case ? RS_REGEX_CASELESS : 0U) |
                     (settings->as_bytes ? RS_REGEX_BYTES : 0U);
    for (size_t kind = 0; kind < RS_LENGTH(kinds); kind++)
        for (size_t i = 0; i < kinds[kind].patterns.count; i++)
            RS_TRY(rs_filter_init(&filters->list[filters->count++],
                                  rs_option_name(kinds[kind].option), kinds[kind].keeps,
                                  kinds[kind].patterns.items[i], flags | kinds[kind].flags, kernel,
                                  error));
    return true;
}

void rs_filters_free(rs_filters *filters) {
    for (size_t i = 0; i < filters->count; i++)
        rs_filter_free(&filters->list[i]);
    free(filters->list);
}

const rs_needle *rs_filters_needle(const rs_filters *filters) {
    const rs_filter *first = filters->list == filters->left_out ? NULL : filters->list;
    return first && first->has_needle && first->keeps && !first->has_k_or_s ? &first->needle : NULL;
}

const rs_filter *rs_filters_find(const rs_filters *filters, const char *option) {
    for (size_t i = filters->count; i--;)
        if (rs_same_name(option, filters->list[i].option))
            return &filters->list[i];
    return NULL;
}
