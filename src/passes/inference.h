/* Finding the types of the fields that are not declared. */
#ifndef RS_INFERENCE_H
#define RS_INFERENCE_H

#include "engine/reader.h"

/* Gives a type to each field that needs one for this output. With `may_guess`, they may be left as
 * RS_GUESSED, for the read to confirm. */
bool rs_infer_types(recsep_reader *reader, rs_table_output output, bool may_guess,
                    recsep_error *error);

/* Adds a committed batch's evidence to that of each field. */
void rs_join_evidence(rs_evidence *all, const recsep_batch *batch);

/* Whether more rows could change the type of a watched field. */
bool rs_any_type_is_open(const rs_table *table, const rs_evidence *evidence);

/* For the watched fields that stay text though they could have had another type. */
void rs_warn_of_ambiguous_fields(recsep_reader *reader);

#endif
