/* Some consecutive records, cut into fields. A tile is small enough to stay in the nearest caches
 * while its columns are converted one after another. */
#ifndef RS_TILE_H
#define RS_TILE_H

#include "select/filter.h"
#include "table/table.h"

#define RS_TILE_ROWS 256
#define RS_PLAIN_ROW UINT32_MAX

typedef struct rs_tile_row {
    uint32_t record; /* its place in the tile */
    uint32_t cells;  /* its place among the rows that have cells of their own, or RS_PLAIN_ROW */
    rs_row_fault fault;
    uint32_t field_count, faulty_field; /* set only with a fault */
} rs_tile_row;

/* One thread's. It starts zeroed. */
typedef struct rs_tile {
    const rs_table *table;
    const rs_file_layout *layout;
    const rs_records *records;
    rs_matcher *matcher;
    bool numbers_true; /* they are not in a range that began at its own edge */
    bool is_text;      /* all of the records are valid UTF-8 */
    rs_field_probe probe;
    bool has_plain_rows;

    size_t first, record_count;
    rs_tile_row rows[RS_TILE_ROWS];
    size_t count; /* of rows; a blank record is none */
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

/* One field, or the value of one directory's key, for each row or for one. `name` is its place
 * among the table's names. */
void rs_tile_gather(const rs_tile *tile, size_t name, rs_cell *cells);
rs_cell rs_tile_cell(const rs_tile *tile, size_t row, size_t name);

static inline size_t rs_tile_record(const rs_tile *tile, size_t row) {
    return tile->first + tile->rows[row].record;
}

#endif
