/* Settles a table before it is read: its separator, its names, its columns and their types. Each
 * step is done once, and the reader stays unread. */
#ifndef RS_PREPARE_H
#define RS_PREPARE_H

#include "engine/reader.h"

typedef struct rs_table_wish {
    rs_table_output output;
    const recsep_columns *leading; /* columns to come first, or NULL */
    const char *columns;           /* in place of the option, or NULL */
    recsep_arrow_type text_type;
    bool may_guess; /* see rs_infer_types */
} rs_table_wish;

/* Does all but the types. */
bool rs_settle_columns(recsep_reader *reader, const rs_table_wish *wish, recsep_error *error);

/* Does all. Each batch of the read then has rs_rows_columns(&job->rows), unless the output is
 * RS_NO_COLUMNS. */
bool rs_prepare_table(recsep_reader *reader, const rs_table_wish *wish, recsep_error *error);

/* A range that starts within a file does not pass its table's header, so that is read first. Only
 * one file can be such. */
bool rs_read_header_of_entered_file(recsep_reader *reader, recsep_error *error);

/* As rs_reader_start. A table that was not prepared gives the records of its rows. */
bool rs_start_read(recsep_reader *reader, rs_consumer consumer, recsep_error *error);

#endif
