/* What to say of a bad row. */
#ifndef RS_BAD_ROW_H
#define RS_BAD_ROW_H

#include "table/tile.h"

#define RS_LONGEST_CAUSE 400

/* What is wrong with it, as valid UTF-8 with no control characters. Returns the length. */
size_t rs_describe_bad_row(const rs_tile *tile, size_t row, char cause[RS_LONGEST_CAUSE]);

/* The same as an error at the row's offset, with its number if that is known, and a remedy if the
 * read is to end. */
void rs_report_bad_row(const rs_tile *tile, size_t row, recsep_error *error);

#endif
