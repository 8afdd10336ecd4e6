/* Reads a file's first records, up to its first row: a sep= line, blank records and the header. */
#ifndef RS_HEADER_H
#define RS_HEADER_H

#include "table/table.h"

/* It starts zeroed. */
typedef struct rs_header {
    enum { RS_BEFORE_ANY_RECORD, RS_IN_HEADER, RS_PAST_HEADER } phase;
    uint64_t rows;    /* of the header, so far */
    uint64_t records; /* the number of the last record that is known to be no row */
    rs_file_layout layout;
    uint32_t *order;
} rs_header;

/* Takes the records that are left after `skip-header` and `comment`, in order, until it is past the
 * header. With `learner`, which is then the same table, this is the first file that has rows, and
 * it gives the table its names. An error has no offset yet. */
bool rs_header_take(rs_header *header, const rs_table *table, rs_table *learner, rs_bytes record,
                    uint64_t number, rs_matcher *matcher, recsep_error *error);
void rs_header_free(rs_header *header);

/* Gives the table the names that it has with no header, where its options tell how many. */
bool rs_table_name_by_options(rs_table *table, recsep_error *error);

/* Whether the record is "sep=" and this separator, as spreadsheets write. */
bool rs_is_separator_line(rs_bytes record, rs_bytes separator);

#endif
