/* A settled table, in the forms that others take. */
#ifndef RS_SCHEMA_H
#define RS_SCHEMA_H

#include "table/table.h"

bool rs_table_export_schema(const rs_table *table, struct ArrowSchema *out, recsep_error *error);

/* Fills `fields` with a recsep_field for each column, whose texts are in `texts`. */
bool rs_table_list_fields(const rs_table *table, rs_buffer *fields, rs_buffer *texts,
                          recsep_error *error);

/* All that was learnt from the data, as plain bytes. They start with the separator. */
bool rs_table_describe(const rs_table *table, rs_buffer *out, recsep_error *error);
bool rs_description_separator(rs_bytes description, rs_bytes *separator, recsep_error *error);

/* For a table that has just been made, with that separator and otherwise the same options. */
bool rs_table_use_description(rs_table *table, rs_bytes description, recsep_error *error);

#endif
