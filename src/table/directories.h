/* The key=value directories in a file's path, below the path that the user gave. */
#ifndef RS_DIRECTORIES_H
#define RS_DIRECTORIES_H

#include "table/table.h"

bool rs_find_directory_keys(rs_table *table, const rs_inputs *inputs, recsep_error *error);

/* After rs_table_settle_fields. */
bool rs_infer_directory_types(rs_table *table, const rs_inputs *inputs, recsep_error *error);

/* Fills the buffer with a cell for each of the table's keys, and then their texts. */
bool rs_directory_values(const rs_table *table, const rs_input *input, rs_buffer *values,
                         recsep_error *error);

#endif
