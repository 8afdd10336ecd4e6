/* Turns a source into decompressed pieces, in three steps, of which the costly one is parallel:
 *
 *   rs_decoder_fetch     one at a time, in order
 *   rs_decoder_decode     on any thread, at any time
 *   rs_decoder_accept   one at a time, in order, though beside the other two
 *
 * Where `slices` is set, each piece must then be given to rs_decoder_check, again in order.
 *
 * After a failure, a piece holds the bytes that precede the fault, less any of a member that has
 * proved corrupt within RS_CHECKSUM_REACH. */
#ifndef RS_DECODER_H
#define RS_DECODER_H

#include "base/settings.h"
#include "codec/piece.h"
#include "source/read_buffer.h"

typedef struct rs_codec rs_codec;
typedef struct rs_layer rs_layer;
typedef struct rs_early_pieces rs_early_pieces;

typedef enum rs_archive_kind { RS_NO_ARCHIVE, RS_TAR, RS_ZIP } rs_archive_kind;

/* Every format shows itself within so many bytes. Tar needs them all. */
#define RS_SIGNATURE_SPAN ((size_t)512)

/* The start of what a decoder gives, which may turn out to be no text. See detect.h. */
typedef struct rs_head {
    bool pending;  /* there are early pieces, or a doubt */
    bool in_doubt; /* it is taken for text, but more bytes may show otherwise */
    rs_bytes name; /* the input's, less the extensions that are accounted for */
    rs_early_pieces *early;
    rs_buffer bytes; /* the first that were decoded, as many as can show a format */
} rs_head;

typedef struct rs_decoder {
    const rs_settings *settings;
    const rs_source *source;
    rs_read_buffer input;
    const rs_codec *codec;        /* NULL for plain input; of nested codecs, the innermost */
    void *state;                  /* the codec's */
    unsigned threads;             /* that the codec may use by itself */
    bool parallel;                /* other threads can decode its pieces */
    struct rs_slice_pool *slices; /* from which idle threads take work, or NULL */
    bool splittable;              /* if not, every piece has position 0 */
    uint64_t position;            /* of the next piece */
    uint64_t edges[2];            /* no piece holds bytes of two owners on either side of these */
    bool past_first_member, in_member, starved;
    uint64_t member_text; /* bytes that the member has given */
    rs_layer *outer;      /* what decodes `source`, if codecs are nested */
    rs_head head;
    rs_archive_kind archive; /* that its pieces make up, if they are no text */
} rs_decoder;

/* What one thread keeps between pieces. */
typedef struct rs_block_decoder {
    const rs_codec *codec;
    void *state;
    size_t output_limit; /* a piece that would outgrow this waits for rs_decoder_accept */
} rs_block_decoder;

/* Reads the head, and decodes it, to choose the codecs. Close the decoder even if this fails. */
bool rs_decoder_open(rs_decoder *decoder, const rs_source *source, const rs_settings *settings,
                     unsigned threads, bool parallel, recsep_error *error);
void rs_decoder_close(rs_decoder *decoder);

/* `size` is only a hint where there is a codec. A piece may be empty. */
bool rs_decoder_fetch(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);
bool rs_decoder_decode(const rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error);
bool rs_decoder_accept(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                       recsep_error *error);
bool rs_decoder_check(rs_decoder *decoder, rs_piece *piece, recsep_error *error);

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
