#ifndef RS_PATHS_H
#define RS_PATHS_H

#include "base/error.h"

typedef bool rs_path_fn(void *context, const char *path, recsep_error *error);

/* Calls `found` for each file that a path, directory, glob or comma-separated list names. */
bool rs_paths_expand(const char *text, bool recursive, rs_path_fn *found, void *context,
                     recsep_error *error);

#endif
