/* Some consecutive records, cut into fields. A tile is small enough to stay in the nearest caches
 * while its columns are converted one after another. */
#ifndef RS_TILE_H
#define RS_TILE_H

#include "select/filter.h"
#include "table/table.h"

#define RS_TILE_ROWS RS_MOST_CELLS

typedef enum rs_row_form {
    RS_PLAIN_ROW,   /* its fields lie between its edges */
    RS_DOUBLED_ROW, /* the same, but a quoted one is copied when it is asked for */
    RS_ROW_OF_CELLS
} rs_row_form;

typedef struct rs_tile_row {
    uint32_t record; /* its place in the tile */
    rs_row_form form;
    rs_row_fault fault;
    uint32_t field_count, faulty_field; /* set only with a fault */
    size_t own; /* unless it is plain, where it starts in `own_text` or among `own_cells` */
} rs_tile_row;

/* One thread's. It starts zeroed. */
typedef struct rs_tile {
    const rs_table *table;
    const rs_file_layout *layout;
    const rs_records *records;
    rs_matcher *matcher;
    bool numbers_true; /* they are not in a range that began at its own edge */
    bool is_text;      /* all of the records are known to be valid UTF-8 */
    rs_field_probe probe;
    bool has_plain_rows;
    bool follows_quotes; /* the probe does, in a tile that has any */

    size_t first, record_count;
    rs_tile_row rows[RS_TILE_ROWS];
    size_t count;                      /* of rows; a blank record is none */
    uint32_t others[RS_TILE_ROWS + 1]; /* the places of the records that are not plain rows */
    size_t other_count;
    bool any_fault;

    rs_buffer edges;     /* of the plain rows' fields */
    rs_buffer own_cells; /* of the other rows */
    rs_buffer own_text;
} rs_tile;

void rs_tile_free(rs_tile *tile);

/* Readies it for a batch's records. */
void rs_tile_begin(rs_tile *tile, const rs_table *table, const rs_file_layout *layout,
                   const rs_records *records, bool is_text, rs_matcher *matcher);

/* Cuts the records from `first`. After a failure, it has the rows before the record `record_count`.
 */
bool rs_tile_cut(rs_tile *tile, size_t first, recsep_error *error);

/* One field of a row, or the value of one directory's key. `name` is its place among the table's
 * names. */
rs_cell rs_tile_cell(const rs_tile *tile, size_t row, size_t name);

/* The same for all rows. For values and not text, `nulls` is left unset, and a cell may keep its
 * quotes or the text of a null, as it then looks like no value; for such, ask rs_tile_cell. */
void rs_tile_list_cells(const rs_tile *tile, size_t name, bool for_values, rs_cell_list *list);

static inline size_t rs_tile_record(const rs_tile *tile, size_t row) {
    return tile->first + tile->rows[row].record;
}

#endif
