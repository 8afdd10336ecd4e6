/* Turns columns into delimited fields or JSON lines. Its rows read back by construction: one that
 * would not is refused. */
#ifndef RS_ROW_FORMAT_H
#define RS_ROW_FORMAT_H

#include "write/cells.h"
#include "write/dialect.h"
#include "write/format.h"

typedef struct rs_written_column {
    rs_cell_type type;
    const rs_type *declared; /* if each value must be held to it */
    char decimal_mark;
    size_t name;          /* in `names` */
    size_t key, key_size; /* in `keys`: what precedes the value in JSON */
} rs_written_column;

/* It starts zeroed. The caller sets `dialect`, up to its width, and adds the columns. */
struct rs_row_format {
    rs_dialect dialect;
    bool json, terminal;
    bool from_reader;  /* batches are a reader's, and not rs_array_rows */
    char decimal_mark; /* of a column that is not declared */
    const rs_kernel *kernel;

    rs_buffer columns, names, keys;
    rs_buffer header; /* with its delimiter; empty if there is none */
};

/* A batch of a caller's rows. Only its `count` is set. */
typedef struct rs_array_rows {
    recsep_batch batch; /* first, so that a batch's address is this one's */
    struct ArrowArray *const *columns;
    size_t offset;
} rs_array_rows;

/* `declared`, which is borrowed, is the type that the column is to be read as, or NULL. */
bool rs_row_format_add(rs_row_format *rows, const char *name, rs_cell_type type,
                       const rs_type *declared, recsep_error *error);

/* Makes the header, and sets `format` to write the rows. */
bool rs_row_format_finish(rs_row_format *rows, rs_format *format, recsep_error *error);
void rs_row_format_free(rs_row_format *rows);

/* The bytes of text in a row. */
size_t rs_row_text_size(const rs_row_format *rows, const recsep_batch *batch, size_t row);

/* Says why the formatter refused a row, without its place. Returns false. */
bool rs_fail_at_column(const rs_row_format *rows, const rs_formatted *refused, recsep_error *error);

#endif
