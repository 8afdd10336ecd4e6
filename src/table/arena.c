#include "table/arena.h"

/* A small table should not pay for a huge page, and a slice of a large one should not keep much. */
#define WORTH_A_SLAB RS_HUGE_PAGE
#define LARGEST_SLAB (16 * RS_MIB)

void rs_arena_init(rs_arena *arena) {
    *arena = (rs_arena){0};
    pthread_mutex_init(&arena->lock, NULL);
}

void rs_arena_free(rs_arena *arena) {
    for (rs_slab *slab; (slab = arena->filling); rs_slab_release(slab))
        arena->filling = slab->next;
    pthread_mutex_destroy(&arena->lock);
}

rs_slab *rs_slab_adopt(rs_buffer *buffer, recsep_error *error) {
    rs_slab *slab = malloc(sizeof *slab);
    if (!slab) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    *slab = (rs_slab){.users = 1, .memory = *buffer, .thread = pthread_self()};
    *buffer = (rs_buffer){0};
    return slab;
}

/* Takes this thread's slab out of the list. */
static rs_slab *own_slab(rs_arena *arena) {
    pthread_mutex_lock(&arena->lock);
    rs_slab **link = &arena->filling;
    while (*link && !pthread_equal((*link)->thread, pthread_self()))
        link = &(*link)->next;
    rs_slab *slab = *link;
    *link = slab ? slab->next : NULL;
    pthread_mutex_unlock(&arena->lock);
    return slab;
}

static rs_slab *new_slab(size_t size, size_t taken, recsep_error *error) {
    if (taken >= WORTH_A_SLAB)
        size = (RS_MAX(size, RS_MIN(taken, LARGEST_SLAB)) + RS_HUGE_PAGE - 1) / RS_HUGE_PAGE *
               RS_HUGE_PAGE;
    size = RS_MAX(size, RS_LEAST_ALIGNED);
    rs_buffer memory = {0};
    rs_slab *slab = rs_buffer_reserve(&memory, size, error) ? rs_slab_adopt(&memory, error) : NULL;
    rs_buffer_free(&memory);
    return slab;
}

void *rs_arena_take(rs_arena *arena, size_t size, rs_slab **taken_from, recsep_error *error) {
    size = rs_arrow_aligned(size);
    size_t taken = atomic_fetch_add(&arena->taken, size) + size;
    rs_slab *slab = own_slab(arena);
    if (!slab || slab->memory.capacity - slab->memory.size < size) {
        rs_slab_release(slab);
        if (!(slab = new_slab(size, taken, error)))
            return NULL;
    }
    void *start = slab->memory.data + slab->memory.size;
    slab->memory.size += size;
    *taken_from = rs_slab_share(slab);
    pthread_mutex_lock(&arena->lock);
    slab->next = arena->filling;
    arena->filling = slab;
    pthread_mutex_unlock(&arena->lock);
    return start;
}

rs_slab *rs_slab_share(rs_slab *slab) {
    if (slab)
        atomic_fetch_add(&slab->users, 1);
    return slab;
}

void rs_slab_release(rs_slab *slab) {
    if (slab && atomic_fetch_sub(&slab->users, 1) == 1) {
        rs_buffer_free(&slab->memory);
        free(slab);
    }
}
