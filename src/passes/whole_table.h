/* All of a table, in memory. */
#ifndef RS_WHOLE_TABLE_H
#define RS_WHOLE_TABLE_H

#include "engine/reader.h"

struct recsep_table {
    atomic_size_t users;
    struct ArrowSchema schema;
    rs_buffer batches; /* of pointers to rs_arrow_batch */
    uint64_t rows;
};

/* `whole` starts zeroed. Empty it even if this fails. */
bool rs_read_whole_table(recsep_reader *reader, recsep_arrow_type type, recsep_table *whole,
                         recsep_error *error);
void rs_whole_table_empty(recsep_table *whole);

static inline size_t rs_whole_table_count(const recsep_table *whole) {
    return whole->batches.size / sizeof(rs_arrow_batch *);
}

static inline rs_arrow_batch *rs_whole_table_at(const recsep_table *whole, size_t index) {
    return ((rs_arrow_batch **)whole->batches.data)[index];
}

#endif
