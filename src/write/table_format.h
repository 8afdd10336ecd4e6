/* Chooses how a table is written: a reader's, or a caller's Arrow columns. */
#ifndef RS_TABLE_FORMAT_H
#define RS_TABLE_FORMAT_H

#include "engine/reader.h"
#include "write/row_format.h"

/* Fills in the format that a reader's table has by default, which may read its header. */
bool rs_choose_table_format(rs_write_options *options, recsep_reader *reader, recsep_error *error);

/* Settles the reader's table, which may read it, and gives `rows` its columns. */
bool rs_rows_of_reader(rs_row_format *rows, const rs_write_options *options, recsep_reader *reader,
                       recsep_error *error);

/* Opens a reader, with no inputs, as the rows are to be read. NULL on failure. */
recsep_reader *rs_open_for_rows(const rs_write_options *options, const recsep_options *reading,
                                recsep_error *error);

/* Gives `rows` the schema's columns, to be read as that reader would. */
bool rs_rows_of_schema(rs_row_format *rows, const rs_write_options *options,
                       const recsep_reader *reader, const struct ArrowSchema *schema,
                       recsep_error *error);

#endif
