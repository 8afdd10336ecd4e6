/* Whether the records of a layout are the rows of a table. */
#ifndef RS_SNIFF_FIELDS_H
#define RS_SNIFF_FIELDS_H

#include "passes/trial.h"
#include "sniff/layout.h"
#include "sniff/marks.h"

/* It bounds the time, even for a text that is all marks. */
#define RS_MOST_WORK (8 * RS_MIB)

/* Tries each mark as the separator, on the first rows. Gives the layout the best that fits, if any
 * does, and `other` one that fits nearly as well. `other` may be NULL.
 * It adds the bytes that it reads to `work`, and tries no more marks once that has reached the
 * most. */
bool rs_find_separator(const rs_sample_text *sample, const rs_marks *marks, rs_layout *layout,
                       rs_layout *other, size_t *work, recsep_error *error);

/* For a layout that has a separator: settles all the rest, on all of the sample. */
bool rs_settle_fields(const rs_sample_text *sample, rs_layout *layout, recsep_error *error);

/* Finds the header and the null, once the rows are known. */
bool rs_study_columns(const rs_sample_text *sample, rs_layout *layout, recsep_error *error);

/* Reads the sample under the layout. Sets `failed` for a fault that is only the layout's. */
bool rs_try_layout(const rs_sample_text *sample, const rs_layout *layout, rs_trial trial,
                   bool *failed, recsep_error *error);

#endif
