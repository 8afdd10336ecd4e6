/* For the option `tail`: finds how little of the inputs is sure to hold the last records. */
#ifndef RS_TAIL_H
#define RS_TAIL_H

#include "engine/reader.h"

/* Narrows a finished plan to that. Ranges are tried from the end, each larger than the last, as far
 * as they can find their own starts. */
bool rs_narrow_to_tail(recsep_reader *reader, recsep_error *error);

/* For one file whose read will not end, after that: sets the plan's `first_offset`. */
bool rs_find_first_of_tail(recsep_reader *reader, recsep_error *error);

#endif
