/* The names of encodings, as iconv, Python and Java spell them. */
#ifndef RS_ENCODING_H
#define RS_ENCODING_H

#include "base/error.h"

#include <iconv.h>

/* The one name of an encoding that has several, in the form "utf-16le"; or else `typed`. */
const char *rs_encoding_name(const char *typed);

/* Opens a converter to UTF-8, under whichever spelling of the name iconv knows. */
bool rs_encoding_open(const char *name, iconv_t *converter, recsep_error *error);

#endif
