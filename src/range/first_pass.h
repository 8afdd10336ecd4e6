#ifndef RS_FIRST_PASS_H
#define RS_FIRST_PASS_H

#include "range/plan.h"

bool rs_inspect(const rs_plan *plan, const rs_input *input, recsep_splitting *splitting,
                recsep_error *error);
bool rs_summarize(const rs_plan *plan, const rs_input *input, recsep_part *part,
                  recsep_error *error);

/* Fails unless recsep_combine has confirmed the part. */
bool rs_part_start(const recsep_part *part, rs_given_start *start, recsep_error *error);

#endif
