/* Columns, as the structures of Arrow's C data interface. */
#ifndef RS_ARROW_H
#define RS_ARROW_H

#include "table/arena.h"

#define RS_SLABS_PER_BATCH 4

typedef struct rs_arrow_field {
    const char *name, *format;
} rs_arrow_field;

typedef struct rs_arrow_column {
    const void *buffers[3]; /* validity, or NULL; then values, offsets or views; then any text */
    int64_t buffer_count;   /* as Arrow counts: with 4, `text_size` is the last */
    int64_t text_size;
    int64_t null_count;
    bool repeats; /* it holds one value throughout, so that every slice can be its first rows */
} rs_arrow_column;

/* A batch's columns. It holds a share of each slab that they point into. */
typedef struct rs_arrow_batch {
    rs_slab *slabs[RS_SLABS_PER_BATCH];
    size_t size; /* of what it has in them, where that is counted */
    size_t rows;
    size_t slice_rows; /* the most in one array, which is all that a column that `repeats` has */
    size_t count;
    rs_arrow_column columns[];
} rs_arrow_batch;

/* Both copy what they need, and make something that the consumer releases. */
bool rs_arrow_export_schema(const rs_arrow_field *fields, size_t count, struct ArrowSchema *out,
                            recsep_error *error);
/* Takes one slice, from the row `first`. */
bool rs_arrow_export_slice(const rs_arrow_batch *batch, size_t first, struct ArrowArray *out,
                           recsep_error *error);

static inline void rs_arrow_batch_release(rs_arrow_batch *batch) {
    for (size_t i = 0; i < RS_LENGTH(batch->slabs); i++) {
        rs_slab_release(batch->slabs[i]);
        batch->slabs[i] = NULL;
    }
}

#endif
