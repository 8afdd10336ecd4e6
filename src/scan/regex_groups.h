/* A regex's named groups, and what they matched. */
#ifndef RS_REGEX_GROUPS_H
#define RS_REGEX_GROUPS_H

#include "scan/regex_engine.h"

typedef struct rs_regex_group {
    uint32_t number;
    const char *name; /* it lasts as long as the regex */
} rs_regex_group;

/* In the order of the pattern. The caller frees them. */
bool rs_regex_list_groups(const rs_regex *regex, rs_regex_group **groups, size_t *count,
                          recsep_error *error);

/* They last until the matcher is used again. */
typedef struct rs_groups {
    const uint8_t *data;
    const size_t *edges;
} rs_groups;

/* The first match in a whole subject, with room for the groups up to `last_number`. */
rs_outcome rs_regex_find_groups(const rs_regex *regex, rs_matcher *matcher,
                                const rs_subject *subject, uint32_t last_number, rs_groups *groups,
                                recsep_error *error);

/* It has no data if the group took no part. */
static inline rs_bytes rs_group_text(const rs_groups *groups, size_t number) {
    size_t start = groups->edges[2 * number];
    return start == SIZE_MAX
               ? (rs_bytes){0}
               : (rs_bytes){groups->data + start, groups->edges[2 * number + 1] - start};
}

#endif
