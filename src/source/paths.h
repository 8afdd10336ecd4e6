/* The rules for which files a path names, on any file system. */
#ifndef RS_PATHS_H
#define RS_PATHS_H

#include "base/settings.h"
#include "source/input.h"

bool rs_paths_find(const recsep_file_system *system, const char *text, recsep_path_syntax syntax,
                   const rs_settings *settings, recsep_error *error);

/* Adds each local file that the text names. */
bool rs_paths_add_local(const char *text, recsep_path_syntax syntax, const rs_settings *settings,
                        rs_inputs *inputs, recsep_error *error);

#endif
