#ifndef RS_PATHS_H
#define RS_PATHS_H

#include "source/input.h"

/* Adds each local file that a path, directory, glob or comma-separated list names. */
bool rs_paths_expand(const char *text, bool recursive, rs_inputs *inputs, recsep_error *error);

#endif
