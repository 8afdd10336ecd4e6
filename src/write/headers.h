/* The header of each of a table's files, as it is written before that file's records. A read of the
 * table passes over them, so they are read beforehand. */
#ifndef RS_HEADERS_H
#define RS_HEADERS_H

#include "base/file_id.h"
#include "engine/reader.h"
#include "write/format.h"

/* It starts zeroed. */
typedef struct rs_headers {
    rs_buffer
        files; /* where each header lies in the rest. Files in a row that have the same share one */
    rs_buffer text, starts, ends;
} rs_headers;

/* The table's columns must be settled. The reader stays unread. */
bool rs_headers_read(rs_headers *headers, recsep_reader *reader, const rs_format *format,
                     recsep_error *error);
void rs_headers_free(rs_headers *headers);

/* Whether one header can serve the rows of all the files. */
bool rs_headers_agree(const rs_headers *headers);

/* Each is a slice, which may have no records. */
recsep_batch rs_header_of(const rs_headers *headers, rs_file_id file);
recsep_batch rs_header_at(const rs_headers *headers, size_t index);
size_t rs_headers_count(const rs_headers *headers);

#endif
