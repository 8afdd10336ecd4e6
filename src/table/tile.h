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
    bool is_text;      /* all of the records are known to be valid UTF-8 */
    rs_field_probe probe;
    bool has_plain_rows;

    size_t first, record_count;
    rs_tile_row rows[RS_TILE_ROWS];
    size_t count;       /* of rows; a blank record is none */
    size_t plain_count; /* of the records */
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

/* The same for all rows, in a form that is quick to go through. */
typedef enum rs_cells_form {
    RS_AS_CELLS,
    /* Straight from the edges. No cell is marked as null, and a row that has cells of its own gives
     * one of RS_NO_CELL bytes or more. For either, ask rs_tile_cell. */
    RS_AS_EDGES,
    RS_AS_QUOTED_EDGES /* the same, less any quotes around a cell */
} rs_cells_form;

#define RS_NO_CELL ((uint32_t)1 << 31)

typedef struct rs_cells {
    rs_cells_form form;
    const rs_cell *cells;
    const uint8_t *data;
    const uint32_t *edges;
    size_t stride;
    uint32_t separator_size;
    uint8_t quote;
} rs_cells;

/* It may use `space`. For values and not text, the cells may keep their quotes, spaces and null
 * marks, as no such cell looks like a value. */
rs_cells rs_tile_cells(const rs_tile *tile, size_t name, bool for_values,
                       rs_cell space[RS_TILE_ROWS]);

RS_INLINE rs_cell rs_cell_at(const rs_cells *cells, rs_cells_form form, size_t row) {
    if (form == RS_AS_CELLS)
        return cells->cells[row * cells->stride];
    const uint32_t *edges = cells->edges + row * cells->stride;
    rs_cell cell = {cells->data + edges[0], edges[1] - edges[0] - cells->separator_size, false};
    uint32_t quotes =
        form == RS_AS_QUOTED_EDGES && (cell.text[0] == cells->quote) & (cell.size != 0);
    return (rs_cell){cell.text + quotes, cell.size - 2 * quotes, false};
}

static inline size_t rs_tile_record(const rs_tile *tile, size_t row) {
    return tile->first + tile->rows[row].record;
}

#endif
