/* Turns a source into decompressed pieces, in three steps, of which the costly one is parallel:
 *
 *   rs_feeder_next     one at a time, in order
 *   rs_feeder_load     on any thread, at any time
 *   rs_feeder_accept   one at a time, in order, though beside the other two
 *
 * After a failure, a piece holds the bytes that precede the fault. */
#ifndef RS_FEEDER_H
#define RS_FEEDER_H

#include "base/options.h"
#include "codec/piece.h"
#include "source/read_buffer.h"

typedef struct rs_codec rs_codec;

typedef struct rs_feeder {
    const rs_settings *settings;
    const rs_source *source;
    rs_intake intake;
    const rs_codec *codec; /* NULL for plain input */
    void *state;           /* the codec's */
    unsigned threads;      /* that the codec may use by itself */
    bool splittable;       /* if not, every piece has position 0 */
    uint64_t position;     /* of the next piece */
    uint64_t edges[2];     /* no piece holds bytes of two owners on either side of these */
    bool past_first_member, in_member, starved;
} rs_feeder;

/* What one thread keeps between pieces. */
typedef struct rs_unpacker {
    const rs_codec *codec;
    void *state;
    size_t output_limit; /* a piece that would outgrow this waits for rs_feeder_accept */
} rs_unpacker;

/* Reads the head to choose the codec. Close the feeder even if this fails. */
bool rs_feeder_open(rs_feeder *feeder, const rs_source *source, const rs_settings *settings,
                    unsigned threads, recsep_error *error);
void rs_feeder_close(rs_feeder *feeder);

/* `size` is a hint where the codec has blocks of its own. A piece may be empty. */
bool rs_feeder_next(rs_feeder *feeder, rs_piece *piece, size_t size, recsep_error *error);
bool rs_feeder_load(const rs_feeder *feeder, rs_piece *piece, rs_unpacker *unpacker,
                    recsep_error *error);
bool rs_feeder_accept(rs_feeder *feeder, rs_piece *piece, rs_unpacker *unpacker,
                      recsep_error *error);

/* Whether rs_feeder_next only does sums. */
bool rs_feeder_is_instant(const rs_feeder *feeder);

/* The position of the next bytes that rs_feeder_accept will give, when no piece is under way. */
uint64_t rs_feeder_position(const rs_feeder *feeder);

/* For a splittable source that is no stream: moves to the first place in [from, to) where a piece
 * seems to start, or else to `to`. If that is no true start, reading on to `to` fails, provided
 * that `to - from` is at least rs_feeder_least_run. Byte 0 is always a true start. */
bool rs_feeder_seek(rs_feeder *feeder, uint64_t from, uint64_t to, recsep_error *error);
size_t rs_feeder_least_run(const rs_feeder *feeder);

void rs_unpacker_free(rs_unpacker *unpacker);

#endif
