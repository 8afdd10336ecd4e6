/* Makes a plan ready for the options `follow` and `flush-after`. */
#ifndef RS_PASSES_FOLLOW_H
#define RS_PASSES_FOLLOW_H

#include "engine/reader.h"

/* Checks that the inputs suit them, and says whether there is a file to follow, and not a pipe. */
bool rs_check_live_inputs(recsep_reader *reader, bool *follows_file, recsep_error *error);

/* It comes after all reads ahead, as those must end. */
bool rs_go_live(recsep_reader *reader, bool follows_file, recsep_error *error);

#endif
