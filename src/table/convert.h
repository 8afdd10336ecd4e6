/* A tile's cells of one field, as values of a type that is not text. */
#ifndef RS_CONVERT_H
#define RS_CONVERT_H

#include "table/tile.h"

typedef struct rs_conversion {
    rs_tile *tile;
    size_t name;
    const rs_type *type;
    uint8_t *values;   /* for the tile's rows */
    uint8_t *validity; /* all ones; a null clears the bit `first_bit` + its place */
    size_t first_bit;

    /* If set, the cells of the good rows add to it. */
    rs_evidence *evidence;
    bool only_checks; /* `values` may then be left unset */
} rs_conversion;

/* Converts each row's cell. One that does not fit becomes a null. Unless there is evidence to add
 * to, it also makes a good row bad, and the first such row is returned; or else the tile's count.
 */
size_t rs_convert_cells(const rs_conversion *conversion);

/* Only adds to the evidence. */
void rs_watch_cells(const rs_tile *tile, size_t name, rs_evidence *evidence);

#endif
