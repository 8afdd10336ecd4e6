/* Applies the options that drop or alter records, and adds the columns that were asked for. */
#ifndef RS_SELECT_H
#define RS_SELECT_H

#include "select/filters.h"
#include "select/found.h"

typedef struct rs_selector {
    const rs_rule *rule;
    const rs_filters *filters;
    unsigned columns; /* as for recsep_request */
} rs_selector;

/* The batch points into this, and into what was found. It starts zeroed, and can be used again. */
typedef struct rs_selected {
    rs_records records; /* the batch's, if it has any, for a later step to drop more */
    rs_buffer columns, repaired;
    uint64_t skipped, truncated;
} rs_selected;

/* Fills the batch, and uses up the found positions. After a failure, the batch has the records
 * before the fault. */
bool rs_select(const rs_selector *selector, const rs_found *found, rs_matcher *matcher,
               rs_selected *selected, recsep_batch *batch, recsep_error *error);

static inline bool rs_is_comment(rs_bytes comment, const uint8_t *data, uint32_t start,
                                 uint32_t end) {
    return comment.data && end - start >= comment.size && data[start] == comment.data[0] &&
           memcmp(data + start, comment.data, comment.size) == 0;
}

/* Whether a table's record is only white space and padding, with no separator, and so is no row. */
bool rs_is_blank_record(const rs_settings *settings, rs_bytes record);

/* Whether records at a file's end may be fillers: those that `skip-empty` or `comment` drops, or
 * blank ones in a table, and which therefore are no part of its footer. */
static inline bool rs_footer_passes_fillers(const rs_settings *settings) {
    return settings->skip_footer &&
           (settings->skip_empty || settings->comment.data || settings->is_table);
}

/* How many of the found records are left without the fillers at their end. All must be listed. */
size_t rs_count_before_fillers(const rs_settings *settings, const rs_found *found);

/* Gives the front of `space`, or NULL if the column is not wanted. */
static inline void *rs_take_column(uint8_t **space, bool wanted, size_t size) {
    void *column = wanted ? *space : NULL;
    *space += wanted ? size : 0;
    return column;
}

#endif
