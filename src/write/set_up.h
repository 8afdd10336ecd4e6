#ifndef RS_SET_UP_H
#define RS_SET_UP_H

#include "write/writer.h"

/* Chooses the format, and refuses all that can be refused before any file is made. The writer has
 * its reader. `schema` is that of a caller's rows, or NULL. */
bool rs_writer_set_up(recsep_writer *writer, const recsep_destination *to,
                      const struct ArrowSchema *schema, recsep_error *error);

#endif
