/* All of a read's filters. */
#ifndef RS_FILTERS_H
#define RS_FILTERS_H

#include "base/settings.h"
#include "select/filter.h"

/* The cheap ones come first. Many threads may use them at once. */
typedef struct rs_filters {
    rs_filter *list;
    size_t count;
    const rs_filter *left_out; /* one of them that the consumer applies itself, or NULL */
} rs_filters;

/* Free them even if this fails. */
bool rs_filters_init(rs_filters *filters, const rs_settings *settings, const rs_kernel *kernel,
                     recsep_error *error);
void rs_filters_free(rs_filters *filters);

/* Bytes that every record which passes holds, or NULL. */
const rs_needle *rs_filters_needle(const rs_filters *filters);

/* The last that this option gave, or NULL. */
const rs_filter *rs_filters_find(const rs_filters *filters, const char *option);

#endif
