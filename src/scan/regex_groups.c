#include "scan/regex_groups.h"

#include "scan/regex_forms.h"

static int by_number(const void *a, const void *b) {
    return (int)((const rs_regex_group *)a)->number - (int)((const rs_regex_group *)b)->number;
}

bool rs_regex_list_groups(const rs_regex *regex, rs_regex_group **groups, size_t *count,
                          recsep_error *error) {
    uint32_t names = 0;
    uint32_t entry_size = 0;
    const uint8_t *entry = NULL;
    pcre2_pattern_info(regex->main.code, PCRE2_INFO_NAMECOUNT, &names);
    pcre2_pattern_info(regex->main.code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->main.code, PCRE2_INFO_NAMETABLE, &entry);
    RS_TRY((*groups = calloc(names + 1, sizeof **groups)) || rs_fail_memory(error));
    for (*count = 0; *count < names; entry += entry_size)
        (*groups)[(*count)++] =
            (rs_regex_group){(uint32_t)entry[0] << 8 | entry[1], (const char *)entry + 2};
    qsort(*groups, names, sizeof **groups, by_number);
    return true;
}

static bool make_room(rs_matcher *matcher, uint32_t pairs, recsep_error *error) {
    pcre2_match_data *data = pcre2_match_data_create(pairs, NULL);
    RS_TRY(data || rs_fail_memory(error));
    pcre2_match_data_free(matcher->data);
    matcher->data = data;
    matcher->found = pcre2_get_ovector_pointer(data);
    return true;
}

rs_outcome rs_regex_find_groups(const rs_regex *regex, rs_matcher *matcher, const rs_subject *whole,
                                uint32_t last_number, rs_groups *groups, recsep_error *error) {
    for (;;) {
        rs_subject subject = *whole;
        rs_span match;
        rs_outcome outcome = rs_regex_find(regex, matcher, &subject, subject.start, &match, error);
        if (outcome != RS_MATCH)
            return outcome;
        *groups = (rs_groups){subject.data + match.start - matcher->found[0], matcher->found};
        if (pcre2_get_ovector_count(matcher->data) > last_number)
            return outcome;
        if (!make_room(matcher, last_number + 1, error))
            return RS_MATCH_FAILED;
    }
}
