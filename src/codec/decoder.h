/* Turns a source into decompressed pieces, in three steps, of which the costly one is parallel:
 *
 *   rs_decoder_fetch     one at a time, in order
 *   rs_decoder_decode     on any thread, at any time
 *   rs_decoder_accept   one at a time, in order, though beside the other two
 *
 * After a failure, a piece holds the bytes that precede the fault. */
#ifndef RS_DECODER_H
#define RS_DECODER_H

#include "base/settings.h"
#include "codec/piece.h"
#include "source/read_buffer.h"

typedef struct rs_codec rs_codec;

typedef struct rs_decoder {
    const rs_settings *settings;
    const rs_source *source;
    rs_read_buffer input;
    const rs_codec *codec; /* NULL for plain input */
    void *state;           /* the codec's */
    unsigned threads;      /* that the codec may use by itself */
    bool parallel;         /* other threads can decode its pieces */
    bool splittable;       /* if not, every piece has position 0 */
    uint64_t position;     /* of the next piece */
    uint64_t edges[2];     /* no piece holds bytes of two owners on either side of these */
    bool past_first_member, in_member, starved;
} rs_decoder;

/* What one thread keeps between pieces. */
typedef struct rs_block_decoder {
    const rs_codec *codec;
    void *state;
    size_t output_limit; /* a piece that would outgrow this waits for rs_decoder_accept */
} rs_block_decoder;

/* Reads the head to choose the codec. Close the decoder even if this fails. */
bool rs_decoder_open(rs_decoder *decoder, const rs_source *source, const rs_settings *settings,
                     unsigned threads, bool parallel, recsep_error *error);
void rs_decoder_close(rs_decoder *decoder);

/* `size` is a hint where the codec has blocks of its own. A piece may be empty. */
bool rs_decoder_fetch(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);
bool rs_decoder_decode(const rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error);
bool rs_decoder_accept(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error);

/* Whether rs_decoder_fetch only does sums. */
bool rs_decoder_is_instant(const rs_decoder *decoder);

/* The position of the next bytes that rs_decoder_accept will give, when no piece is under way. */
uint64_t rs_decoder_position(const rs_decoder *decoder);

/* For a splittable source that is no stream: moves to the first place in [from, to) where a piece
 * seems to start, or else to `to`. If that is no true start, reading on to `to` fails, provided
 * that `to - from` is at least rs_decoder_least_run. Byte 0 is always a true start. */
bool rs_decoder_seek(rs_decoder *decoder, uint64_t from, uint64_t to, recsep_error *error);
size_t rs_decoder_least_run(const rs_decoder *decoder);

void rs_block_decoder_free(rs_block_decoder *block_decoder);

#endif
