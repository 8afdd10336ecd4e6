/* A tile's cells of one field, as values of a type that is not text. */
#ifndef RS_CONVERT_H
#define RS_CONVERT_H

#include "table/tile.h"

typedef struct rs_conversion {
    const rs_type *type;
    const rs_cell *cells;
    size_t count;
    uint8_t *values;   /* for these cells */
    uint8_t *validity; /* all ones; a null clears the bit `first_bit` + its place */
    size_t first_bit;

    /* If set, the cells of the good rows add to it. */
    rs_evidence *evidence;
    const rs_tile_row *rows;
} rs_conversion;

/* Converts from the cell `from`, up to one that does not fit. It makes that a null, and returns its
 * place; or else `count`. */
size_t rs_convert_cells(const rs_conversion *conversion, size_t from);

/* Only adds to the evidence. */
void rs_watch_cells(rs_evidence *evidence, const rs_cell *cells, const rs_tile_row *rows,
                    size_t count);

static inline void rs_set_null(uint8_t *validity, size_t row) {
    validity[row / 8] &= (uint8_t)~(1U << row % 8);
}

#endif
