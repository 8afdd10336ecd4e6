#include "codec/slices.h"

#include "codec/deflate_blocks.h"

#define SLICES_PER_THREAD 2

void rs_slice_pool_init(rs_slice_pool *pool, const rs_kernel *kernel, unsigned threads) {
    *pool = (rs_slice_pool){.kernel = kernel, .most = (size_t)threads * SLICES_PER_THREAD};
    pthread_mutex_init(&pool->lock, NULL);
}

void rs_slice_pool_free(rs_slice_pool *pool) {
    for (rs_slice *slice; (slice = pool->slices); free(slice)) {
        pool->slices = slice->next;
        rs_buffer_free(&slice->stored);
        rs_buffer_free(&slice->symbols);
        pthread_mutex_destroy(&slice->reading);
    }
    pthread_mutex_destroy(&pool->lock);
}

/* ---- Guessing. A failure of any kind only leaves the bytes to their owner. ---- */

/* The furthest is the least likely to be reached before it is done. */
static rs_slice *claim_furthest(rs_slice_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    rs_slice *chosen = NULL;
    for (rs_slice *slice = pool->slices; slice; slice = slice->next)
        if (slice->on_offer && (!chosen || slice->offset > chosen->offset))
            chosen = slice;
    if (chosen) {
        chosen->on_offer = false;
        chosen->guessing = true;
        pool->on_offer--;
    }
    pthread_mutex_unlock(&pool->lock);
    return chosen;
}

static bool is_wanted(void *slice) {
    return ((rs_slice *)slice)->wanted;
}

/* The reader's own stop check may run the program's tick, which may wait for a lock that is held by
 * whoever waits for `reading`. */
static bool read_source(rs_slice *slice, recsep_error *error) {
    rs_source source = *slice->source;
    source.stop_check = (rs_stop_check){.goes_on = is_wanted, .context = slice};
    return rs_source_read(&source, slice->stored.data, slice->reach, slice->offset,
                          &slice->stored.size, error);
}

static bool read_stored(rs_slice *slice, recsep_error *error) {
    rs_buffer *stored = &slice->stored;
    RS_TRY(rs_buffer_reserve(stored, slice->reach + RS_INFLATE_IN_SLACK, error));
    memset(stored->data + slice->reach, 0, RS_INFLATE_IN_SLACK);
    pthread_mutex_lock(&slice->reading);
    bool ok = slice->wanted && (!slice->source || read_source(slice, error));
    pthread_mutex_unlock(&slice->reading);
    return ok;
}

static bool reserve_symbols(rs_slice *slice, recsep_error *error) {
    if (slice->symbols.data)
        return true;
    RS_TRY(rs_buffer_reserve(&slice->symbols, RS_SLICE_SYMBOLS * sizeof(uint16_t), error));
    uint16_t *symbols = (uint16_t *)slice->symbols.data;
    for (size_t i = 0; i < RS_WINDOW_SIZE; i++)
        symbols[i] = (uint16_t)(RS_FIRST_UNKNOWN + i);
    return true;
}

static void guess(rs_slice *slice) {
    recsep_error ignored;
    if (!read_stored(slice, &ignored))
        return;
    rs_inflate_cursor cursor = {.in = slice->stored.data, .in_size = slice->stored.size};
    if (!rs_deflate_find_block(&cursor, slice->size * 8) || !reserve_symbols(slice, &ignored))
        return;
    uint16_t *symbols = (uint16_t *)slice->symbols.data;
    cursor.out = symbols + RS_WINDOW_SIZE;
    cursor.out_end = symbols + RS_SLICE_SYMBOLS - RS_INFLATE_OUT_SLACK;
    slice->first_bit = (uint32_t)cursor.bit;
    while (slice->wanted && cursor.bit < slice->size * 8 &&
           rs_deflate_read_block(slice->pool->kernel, &cursor))
        slice->progress =
            (rs_slice_progress){(uint32_t)cursor.bit, (uint32_t)(cursor.out - symbols)};
}

void rs_guess_slice(rs_slice_pool *pool) {
    rs_slice *slice = claim_furthest(pool);
    if (!slice)
        return;
    guess(slice);
    slice->finished = true;
    pthread_mutex_lock(&pool->lock);
    slice->guessing = false;
    pthread_mutex_unlock(&pool->lock);
}

/* ---- Owning ---- */

static rs_slice *add_slice(rs_slice_pool *pool) {
    rs_slice *slice = calloc(1, sizeof *slice);
    if (!slice)
        return NULL;
    pthread_mutex_init(&slice->reading, NULL);
    for (size_t byte = 0; byte < RS_FIRST_UNKNOWN; byte++)
        slice->meanings[byte] = (uint8_t)byte;
    slice->pool = pool;
    slice->next = pool->slices;
    pool->slices = slice;
    pool->count++;
    return slice;
}

rs_slice *rs_slice_take(rs_slice_pool *pool, const void *owner) {
    pthread_mutex_lock(&pool->lock);
    rs_slice *slice = pool->slices;
    while (slice && (slice->users || slice->guessing))
        slice = slice->next;
    if (!slice && pool->count < pool->most)
        slice = add_slice(pool);
    if (slice) {
        slice->owner = owner;
        slice->users = 1;
        slice->wanted = true;
        slice->finished = false;
        slice->first_bit = RS_NO_BLOCK;
        slice->progress = (rs_slice_progress){0};
        slice->stored.size = 0;
        slice->next_of_owner = NULL;
    }
    pthread_mutex_unlock(&pool->lock);
    return slice;
}

void rs_slice_offer(rs_slice *slice) {
    pthread_mutex_lock(&slice->pool->lock);
    slice->on_offer = true;
    slice->pool->on_offer++;
    pthread_mutex_unlock(&slice->pool->lock);
}

static void withdraw(rs_slice *slice) {
    slice->wanted = false;
    slice->pool->on_offer -= slice->on_offer;
    slice->on_offer = false;
}

void rs_slice_give_up(rs_slice *slice) {
    pthread_mutex_lock(&slice->pool->lock);
    withdraw(slice);
    slice->users--;
    pthread_mutex_unlock(&slice->pool->lock);
}

void rs_slice_pool_leave(rs_slice_pool *pool, const void *owner) {
    pthread_mutex_lock(&pool->lock);
    for (rs_slice *slice = pool->slices; slice; slice = slice->next) {
        if (slice->owner != owner)
            continue;
        withdraw(slice);
        slice->owner = NULL;
        slice->users = 0;
        pthread_mutex_lock(&slice->reading);
        pthread_mutex_unlock(&slice->reading);
    }
    pthread_mutex_unlock(&pool->lock);
}
