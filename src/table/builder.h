/* Builds one batch's Arrow columns, a tile at a time. */
#ifndef RS_BUILDER_H
#define RS_BUILDER_H

#include "table/arrow.h"
#include "table/tile.h"

/* One thread's. It starts zeroed. */
typedef struct rs_builder {
    const rs_table *table;
    rs_arena *arena;
    rs_arrow_batch *out;
    rs_buffer columns; /* of the builder's own for each */
    size_t column_count;
} rs_builder;

void rs_builder_free(rs_builder *builder);

/* Begins up to `most_rows` in `out`, which has room for the table's columns and is to be released
 * even if this fails. */
bool rs_builder_begin(rs_builder *builder, const rs_table *table, rs_arena *arena, size_t most_rows,
                      rs_arrow_batch *out, recsep_error *error);

/* Adds the tile's rows. `evidence` has that of each field, if any is watched. After a failure, the
 * tile's `count` is that of the rows which were added. */
bool rs_builder_add(rs_builder *builder, rs_tile *tile, rs_evidence *evidence, recsep_error *error);

/* There must be a row. */
bool rs_builder_finish(rs_builder *builder, recsep_error *error);

#endif
