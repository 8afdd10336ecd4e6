/* A set of options: the values as they were given, and the settings that they make. */
#ifndef RS_OPTIONS_H
#define RS_OPTIONS_H

#include "base/settings.h"

/* A private copy of `options`, which may be NULL. */
recsep_options *rs_options_copy(const recsep_options *options, recsep_error *error);

/* They point into the options, and last until one is set again. */
const rs_settings *rs_options_settings(const recsep_options *options);

/* Sets one option in `to` just as it is in `from`. */
bool rs_options_copy_one(recsep_options *to, const recsep_options *from, rs_option_id id,
                         recsep_error *error);

#endif
