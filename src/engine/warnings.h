/* A reader's warnings, in words. Each kind is spelt out for a few files, and counted for the rest.
 */
#ifndef RS_WARNINGS_H
#define RS_WARNINGS_H

#include "engine/advice.h"

typedef struct rs_warnings {
    size_t files[RS_ADVICE_KINDS];
    size_t ambiguous_columns;
    uint64_t bad_files;
    uint64_t bad_rows; /* that were skipped */
    recsep_error first_bad_row;
    size_t count, taken;
    recsep_error *list;
} rs_warnings;

/* They start zeroed. */
bool rs_warnings_init(rs_warnings *warnings, const rs_settings *settings, recsep_error *error);
void rs_warnings_free(rs_warnings *warnings);

/* `advice` has a bit for each kind, about the batch's file. */
void rs_warn_of_advice(rs_warnings *warnings, const rs_adviser *adviser, unsigned advice,
                       const recsep_batch *batch);
void rs_warn_of_ambiguity(rs_warnings *warnings, const char *column, rs_ambiguity ambiguity);
/* `earlier` is a fault that is put down to the damage, or NULL. */
void rs_warn_of_bad_file(rs_warnings *warnings, const recsep_error *damage,
                         const recsep_error *earlier, const recsep_batch *batch);
void rs_count_bad_rows(rs_warnings *warnings, const rs_rows *rows, const recsep_batch *batch);
void rs_warn_of_totals(rs_warnings *warnings, const rs_plan *plan, recsep_progress totals);

#endif
