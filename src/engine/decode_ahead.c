#include "engine/decode_ahead.h"

#define PIECE_SIZE (256 * RS_KIB)
#define SLOTS_PER_THREAD 2
#define BYTES_PER_THREAD (16 * RS_MIB)
#define LARGEST_KEPT (4 * RS_MIB)

typedef struct rs_slot {
    rs_side_task task;    /* first, so that its address is the slot's */
    rs_thread_pool *pool; /* to which the task was given, until it has been waited for */
    const rs_decoder *decoder;
    rs_block_decoder block_decoder;
    rs_piece piece;
    size_t bytes;
    bool ok;
    recsep_error error;
} rs_slot;

static rs_slot *slot_at(const rs_decode_ahead *self, size_t index) {
    return &self->slots[(self->first + index) % self->slot_count];
}

static void decode(rs_side_task *task) {
    rs_slot *slot = (rs_slot *)task;
    slot->ok = slot->ok &&
               rs_decoder_decode(slot->decoder, &slot->piece, &slot->block_decoder, &slot->error);
}

/* Returns whether the next piece, too, is worth fetching now. */
static bool fetch(rs_decode_ahead *self) {
    rs_slot *slot = slot_at(self, self->count++);
    rs_piece *piece = &slot->piece;
    slot->ok = rs_decoder_fetch(self->decoder, piece, PIECE_SIZE, &slot->error);
    slot->bytes = piece->packed.size + piece->expected_size;
    self->bytes += slot->bytes;
    self->has_fetched_all = !slot->ok || piece->last;
    if (!self->pool || piece->form != RS_PIECE_PACKED)
        return false;
    rs_pool_submit(slot->pool = self->pool, &slot->task);
    return true;
}

static bool may_fetch_ahead(const rs_decode_ahead *self) {
    return !self->has_fetched_all && self->count < self->slot_count &&
           self->bytes < self->most_bytes && !rs_read_buffer_may_wait(&self->decoder->input);
}

static void drop_first(rs_decode_ahead *self) {
    rs_slot *slot = slot_at(self, 0);
    if (slot->piece.buffer.capacity + slot->piece.packed.capacity > LARGEST_KEPT)
        rs_piece_free(&slot->piece);
    self->bytes -= slot->bytes;
    /* One slot that is used again and again stays in the cache. */
    self->first = --self->count ? self->first + 1 : self->first;
}

static void finish_first(rs_decode_ahead *self) {
    rs_slot *slot = slot_at(self, 0);
    if (slot->pool)
        rs_pool_wait(slot->pool, &slot->task);
    else
        decode(&slot->task);
    slot->pool = NULL;
    slot->ok = slot->ok &&
               rs_decoder_accept(self->decoder, &slot->piece, &slot->block_decoder, &slot->error) &&
               rs_decoder_check(self->decoder, &slot->piece, &slot->error);
    self->feed.reached = slot->piece.stored_end;
}

static bool next_block(rs_feed *feed, rs_bytes *block, recsep_error *error) {
    rs_decode_ahead *self = (rs_decode_ahead *)feed;
    for (*block = (rs_bytes){0}; !block->size; self->has_given_first = true) {
        if (self->has_given_first) {
            const rs_slot *given = slot_at(self, 0);
            if (!given->ok)
                *error = given->error;
            if (!given->ok || given->piece.last)
                return given->ok;
            drop_first(self);
        }
        bool goes_on = !self->count ? fetch(self) : slot_at(self, self->count - 1)->pool != NULL;
        while (goes_on && may_fetch_ahead(self))
            goes_on = fetch(self);
        finish_first(self);
        *block = (rs_bytes){slot_at(self, 0)->piece.data, slot_at(self, 0)->piece.size};
    }
    return true;
}

bool rs_decode_ahead_init(rs_decode_ahead *self, rs_decoder *decoder, unsigned threads,
                          recsep_error *error) {
    size_t count = (size_t)threads * SLOTS_PER_THREAD;
    RS_TRY((self->slots = calloc(count, sizeof *self->slots)) || rs_fail_memory(error));
    self->feed.next = next_block;
    self->decoder = decoder;
    self->slot_count = count;
    self->most_bytes = threads * BYTES_PER_THREAD;
    for (size_t i = 0; i < count; i++) {
        self->slots[i].task.run = decode;
        self->slots[i].decoder = decoder;
        self->slots[i].block_decoder.output_limit = BYTES_PER_THREAD / SLOTS_PER_THREAD;
    }
    return true;
}

void rs_decode_ahead_free(rs_decode_ahead *self) {
    for (size_t i = 0; i < self->slot_count; i++) {
        rs_slot *slot = &self->slots[i];
        if (slot->pool)
            rs_pool_wait(slot->pool, &slot->task);
        rs_block_decoder_free(&slot->block_decoder);
        rs_piece_free(&slot->piece);
    }
    free(self->slots);
    self->slots = NULL;
    self->slot_count = 0;
}
