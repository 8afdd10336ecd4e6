#ifndef RS_SEPARATOR_H
#define RS_SEPARATOR_H

#include "engine/reader.h"

/* If `table` has left the separator to be found, finds it in the first rows and sets it. */
bool rs_settle_separator(recsep_reader *reader, recsep_error *error);

/* Sets the option, and makes the reader's plan again. */
bool rs_set_separator(recsep_reader *reader, rs_bytes separator, recsep_error *error);

#endif
