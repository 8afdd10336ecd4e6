/* One gzip or zlib stream on many threads. The thread that fetches is the leader: it inflates with
 * the library, and offers slices further on to idle threads. A slice's guess is confirmed if the
 * library comes to the end of a block at the very bit where the guess began. The leader then hands
 * out its symbols as packed pieces, for any thread to fill in, and goes on from its end with
 * nothing but the 32 KiB of text before that. So every fault is found by the library, as on one
 * thread, but for a wrong checksum: each piece has its own sum, and those are joined in order. */
#ifndef RS_LEADER_H
#define RS_LEADER_H

#include "codec/inflate.h"
#include "codec/slices.h"

typedef struct rs_leader {
    rs_inflater *inflater;
    bool gzip;

    rs_slice_pool *pool;
    rs_slice *first, *last;            /* those offered, in order */
    uint64_t next_offer;               /* a stored position */
    unsigned misses;                   /* guesses in a row that were of no use */
    uint64_t recent_text, recent_from; /* the text that has come since a stored position */
    size_t given;                      /* symbols of the first slice; 0 unless that is confirmed */

    /* The library's checksum lacks what was guessed, so it is then given the bare blocks. */
    enum { RS_WHOLE_MEMBER, RS_BARE_BLOCKS, RS_TRAILER } reads;
    rs_piece_sum sum; /* for the piece that is being fetched */

    uint32_t joined; /* rs_leader_check's: the sum of the member's pieces so far */
    bool has_joined;
} rs_leader;

/* The leader starts zeroed. These are the hooks of codec.h, for a member that is a stream. */
void rs_leader_close(rs_leader *leader);
bool rs_leader_next(rs_leader *leader, rs_decoder *decoder, rs_piece *piece, size_t size,
                    recsep_error *error);
bool rs_leader_begin(rs_leader *leader, bool gzip, recsep_error *error);
bool rs_leader_step(rs_leader *leader, rs_decoder *decoder, rs_flow *flow, recsep_error *error);
bool rs_leader_unpack(rs_piece *piece, recsep_error *error);
bool rs_leader_check(rs_leader *leader, const rs_decoder *decoder, const rs_piece *piece,
                     recsep_error *error);

#endif
