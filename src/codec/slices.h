/* Slices of a deflate stream that idle threads inflate ahead of their turn, from a guess at where a
 * block starts and with the window unknown. The stream's own thread (leader.h) offers them, and
 * never waits for one: it takes as much as is done when it gets there. */
#ifndef RS_SLICES_H
#define RS_SLICES_H

#include "simd/kernel.h"
#include "source/source.h"

#include <pthread.h>

#define RS_SLICE_SYMBOLS (4 * RS_MIB)
#define RS_NO_BLOCK UINT32_MAX

/* The end of the last whole block. */
typedef struct rs_slice_progress {
    _Alignas(uint64_t) uint32_t bit;
    uint32_t symbols;
} rs_slice_progress;

typedef struct rs_slice {
    /* The owner's to set, before it offers the slice. The first block starts within `size` bytes,
     * and the last may run on to `reach`. */
    uint64_t offset;
    size_t size, reach;
    const rs_source *source; /* NULL if `stored` has the bytes already */
    rs_buffer stored;

    /* The guessing thread's. What lies before `progress` no longer changes. */
    rs_buffer symbols; /* the unknown window, and then the output */
    _Atomic uint32_t first_bit;
    _Atomic rs_slice_progress progress;
    atomic_bool finished;
    pthread_mutex_t reading; /* held while `source` is in use */

    /* The owner's, once the guess is confirmed: the byte for each symbol. */
    uint8_t meanings[RS_FIRST_UNKNOWN + RS_WINDOW_SIZE];
    struct rs_slice *next_of_owner;

    /* The pool's. A slice is free when it has no users and is not being guessed. */
    struct rs_slice_pool *pool;
    struct rs_slice *next;
    const void *owner;
    atomic_uint users; /* the owner, and its pieces that are not yet filled in */
    atomic_bool wanted;
    bool on_offer, guessing;
} rs_slice;

typedef struct rs_slice_pool {
    pthread_mutex_t lock;
    const rs_kernel *kernel;
    rs_slice *slices;
    size_t count, most;
    atomic_size_t on_offer;
} rs_slice_pool;

void rs_slice_pool_init(rs_slice_pool *pool, const rs_kernel *kernel, unsigned threads);
void rs_slice_pool_free(rs_slice_pool *pool);

/* For an idle thread. It guesses one slice, if any is on offer. */
void rs_guess_slice(rs_slice_pool *pool);

/* The rest are for the owner. This gives NULL if no slice is free. */
rs_slice *rs_slice_take(rs_slice_pool *pool, const void *owner);
void rs_slice_offer(rs_slice *slice);

/* Ends the guess, and the owner's use. */
void rs_slice_give_up(rs_slice *slice);

/* Frees those that are still held by pieces which will never be filled in. The owner's source is no
 * longer in use afterwards. */
void rs_slice_pool_leave(rs_slice_pool *pool, const void *owner);

/* Of a confirmed slice, whose output starts at RS_WINDOW_SIZE. */
static inline void rs_slice_fill_in(const rs_slice *slice, size_t from, size_t size, uint8_t *out) {
    slice->pool->kernel->fill_in((const uint16_t *)slice->symbols.data + from, size,
                                 slice->meanings, out);
}

#endif
