/* The feed of a compressed or piped archive. Whoever reads the archive fetches its pieces and
 * accepts them, and other threads decode a few ahead, as side tasks. */
#ifndef RS_DECODE_AHEAD_H
#define RS_DECODE_AHEAD_H

#include "archive/unpacker.h"
#include "engine/thread_pool.h"

typedef struct rs_decode_ahead {
    rs_feed feed; /* first, so that its address is this one's */
    rs_decoder *decoder;
    rs_thread_pool *pool;  /* NULL while it is to use no other thread */
    struct rs_slot *slots; /* a ring */
    size_t slot_count, first, count;
    size_t most_bytes, bytes; /* of the pieces in the ring */
    bool has_given_first, has_fetched_all;
} rs_decode_ahead;

/* It starts zeroed. */
bool rs_decode_ahead_init(rs_decode_ahead *ahead, rs_decoder *decoder, unsigned threads,
                          recsep_error *error);

/* Waits for the side tasks, so the pool must not be locked the first time that it is called. */
void rs_decode_ahead_free(rs_decode_ahead *ahead);

#endif
