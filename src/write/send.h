/* Takes batches in order, formats what is left of them, and passes the bytes to the cutter or the
 * destination, with the headers and joints that they need. One thread at a time may call these. */
#ifndef RS_SEND_H
#define RS_SEND_H

#include "write/writer.h"

/* Places in a slice have 32 bits, and a reader takes no longer record. */
#define RS_LARGEST_CHECKED_SLICE INT32_MAX

/* The header of a format of rows, if it has one. */
bool rs_send_names(recsep_writer *writer, recsep_error *error);

/* Each file's parts get its own header. Anything else gets the first, with which all agree. */
bool rs_send_file_header(recsep_writer *writer, const recsep_batch *batch, recsep_error *error);

/* `ahead`, unless NULL, is the start of the batch, formatted already. */
bool rs_send_batch(recsep_writer *writer, const recsep_batch *batch, const rs_formatted *ahead,
                   recsep_error *error);

/* Its context is the writer. */
rs_excerpt_fn rs_send_excerpt;

bool rs_flush_if_unbuffered(recsep_writer *writer, recsep_error *error);

#endif
