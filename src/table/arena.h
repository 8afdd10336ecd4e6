/* Memory for Arrow arrays. Fresh memory costs less in huge pages, but a batch is best kept small
 * enough for the cache. So each thread puts several batches in one slab, which lasts until the last
 * of their arrays is released. */
#ifndef RS_ARENA_H
#define RS_ARENA_H

#include "base/buffer.h"

#include <pthread.h>
#include <stdatomic.h>

#define RS_ARROW_ALIGNMENT 64

typedef struct rs_slab {
    atomic_size_t users;
    rs_buffer memory; /* `size` is how much is taken */
    pthread_t thread;
    struct rs_slab *next;
} rs_slab;

typedef struct rs_arena {
    pthread_mutex_t lock;
    rs_slab *filling; /* one for each thread */
    atomic_size_t taken;
} rs_arena;

void rs_arena_init(rs_arena *arena);
void rs_arena_free(rs_arena *arena);

/* Aligned memory, in a slab that the caller must release. Any thread may call it. NULL on failure.
 */
void *rs_arena_take(rs_arena *arena, size_t size, rs_slab **slab, recsep_error *error);

/* Makes a slab of the buffer's memory, and leaves the buffer empty. NULL on failure. */
rs_slab *rs_slab_adopt(rs_buffer *buffer, recsep_error *error);

/* Both take NULL. */
rs_slab *rs_slab_share(rs_slab *slab);
void rs_slab_release(rs_slab *slab);

static inline size_t rs_arrow_aligned(size_t size) {
    return (size + RS_ARROW_ALIGNMENT - 1) / RS_ARROW_ALIGNMENT * RS_ARROW_ALIGNMENT;
}

/* Moves `space` past an aligned piece of it, and returns that. */
static inline void *rs_take_space(uint8_t **space, size_t size) {
    void *start = *space;
    *space += rs_arrow_aligned(size);
    return start;
}

#endif
