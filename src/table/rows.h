/* The table's stage: a batch's records become rows. */
#ifndef RS_ROWS_H
#define RS_ROWS_H

#include "table/builder.h"

/* What one thread keeps between batches. It starts zeroed. */
typedef struct rs_row_workspace {
    rs_tile tile;
    rs_builder builder;
} rs_row_workspace;

void rs_row_workspace_free(rs_row_workspace *workspace);

/* The result. It starts zeroed, and can be used again after rs_rows_clear. */
typedef struct rs_rows {
    rs_buffer columns;  /* an rs_arrow_batch, if the table has an output */
    rs_buffer evidence; /* an rs_evidence for each field, if any is watched */
    uint64_t skipped;
    recsep_error first_skipped;
} rs_rows;

void rs_rows_clear(rs_rows *rows);
void rs_rows_free(rs_rows *rows);

static inline rs_arrow_batch *rs_rows_columns(const rs_rows *rows) {
    return rows->columns.size ? (rs_arrow_batch *)rows->columns.data : NULL;
}

/* What is left to take of the first rows. Only a read on one thread can have one. */
typedef struct rs_sample {
    uint64_t rows, bytes;
} rs_sample;

typedef struct rs_row_maker {
    const rs_table *table;
    const rs_file_layout *layout;
    rs_arena *arena;
    rs_sample *sample; /* or NULL */
    bool numbers_true; /* they are not in a range that began at its own edge */
    rs_matcher *matcher;
    rs_row_workspace *workspace;
} rs_row_maker;

/* Takes records with offsets and numbers, and leaves those of the rows that come out; after a
 * failure, the ones before the fault. An error's offset is one of theirs. */
bool rs_make_rows(const rs_row_maker *maker, rs_records *records, rs_rows *rows,
                  recsep_error *error);

#endif
