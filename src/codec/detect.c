#include "codec/detect.h"

#include "codec/formats.h"
#include "codec/layer.h"

#define MOST_CODECS 4
/* As small as a reader's first piece, for one that wants only the first records. */
#define FIRST_PIECE (32 * RS_KIB)
/* Spring Boot's is among the longest, at 9 KiB. */
#define LONGEST_LAUNCH_SCRIPT (64 * RS_KIB)

/* Pieces that were decoded only to see what they hold, and that the first fetches will give. */
struct rs_early_pieces {
    rs_buffer list;
    size_t given;
    uint64_t position; /* of the piece after them */
    bool failed;       /* in the last of them */
    recsep_error error;
};

static size_t piece_count(const rs_early_pieces *early) {
    return early->list.size / sizeof(rs_piece);
}

static rs_piece *piece_at(const rs_early_pieces *early, size_t index) {
    return (rs_piece *)early->list.data + index;
}

void rs_detect_forget(rs_decoder *decoder) {
    rs_early_pieces *early = decoder->head.early;
    for (size_t i = 0; early && i < piece_count(early); i++)
        rs_piece_free(piece_at(early, i));
    if (early)
        rs_buffer_free(&early->list);
    free(early);
    decoder->head.early = NULL;
    decoder->head.pending = decoder->head.in_doubt;
}

/* ---- Judging a head ---- */

/* A zip may follow the script that launches it. A live read cannot wait to see, and takes no zip.
 */
static bool may_launch_zip(const rs_decoder *decoder, rs_bytes head) {
    const rs_settings *settings = decoder->settings;
    return rs_starts_with(head, "#!/", 3) == RS_YES && !settings->follow &&
           !settings->is_set[RS_OPTION_flush_after];
}

static rs_answer look_behind_script(rs_bytes head, bool ended, rs_stored_format *format) {
    head.size = RS_MIN(head.size, LONGEST_LAUNCH_SCRIPT);
    if (!rs_holds_bytes(head, RS_BYTES("PK\3\4")))
        return ended || head.size == LONGEST_LAUNCH_SCRIPT ? RS_NO : RS_MAYBE;
    *format = (rs_stored_format){.other = "a zip archive", .archive = RS_ZIP};
    return RS_YES;
}

static bool look(rs_decoder *decoder, rs_bytes head, bool ended, rs_stored_format *format,
                 rs_answer *answer, recsep_error *error) {
    RS_TRY(rs_format_by_signature(head, decoder->head.name, format, answer, error));
    if (*answer != RS_YES && may_launch_zip(decoder, head))
        *answer = look_behind_script(head, ended, format);
    else if (*answer != RS_YES && (ended || head.size >= RS_SIGNATURE_SPAN))
        *answer = RS_NO;
    return true;
}

static bool look_at_piece(rs_decoder *decoder, const rs_piece *piece, bool ended,
                          rs_stored_format *format, rs_answer *answer, recsep_error *error) {
    rs_buffer *head = &decoder->head.bytes;
    rs_bytes first = head->size ? rs_buffer_bytes(head) : (rs_bytes){piece->data, piece->size};
    size_t most = rs_starts_with(first, "#!/", 3) ? LONGEST_LAUNCH_SCRIPT : RS_SIGNATURE_SPAN;
    return rs_buffer_append(head, piece->data, RS_MIN(piece->size, most - RS_MIN(most, head->size)),
                            error) &&
           look(decoder, (rs_bytes){head->data, head->size}, ended, format, answer, error);
}

/* A slow pipe is kept waiting only while its bytes look like the start of a codec's signature. */
static bool wants_more(const rs_decoder *decoder, rs_answer answer) {
    return answer == RS_MAYBE || (answer == RS_UNLIKELY && !rs_source_may_be_slow(decoder->source));
}

/* The signature comes first, but the name loses its extension either way. */
static rs_stored_format or_by_name(rs_decoder *decoder, rs_stored_format format, bool empty) {
    rs_stored_format named = rs_format_by_name(&decoder->head.name, decoder->codec);
    return format.codec || format.other || empty ? format : named;
}

static bool refuse(const rs_decoder *decoder, const char *what, recsep_error *error) {
    if (decoder->source->input->member_at)
        return rs_fail(error, RECSEP_BAD_DATA, 0, "this is %s, not text; " RS_MEMBER_REMEDY, what);
    if (!decoder->codec)
        return rs_fail(error, RECSEP_BAD_DATA, 0,
                       "this is %s, not text; convert or unpack it first, or set compression to "
                       "none to read its bytes",
                       what);
    return rs_fail(error, RECSEP_BAD_DATA, 0,
                   "the %s data holds %s, not text; convert or unpack it first, or set compression "
                   "to %s to decode only the first layer",
                   rs_codec_name(decoder->codec), what,
                   rs_codec_name(rs_layer_outermost(decoder)->codec));
}

static bool judge_stored_head(rs_decoder *decoder, rs_stored_format *format, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    rs_answer answer = RS_MAYBE;
    while (wants_more(decoder, answer))
        RS_TRY(rs_read_buffer_more(input, error) &&
               look(decoder, rs_in_hand(decoder), input->ended, format, &answer, error));
    *format = or_by_name(decoder, *format, !input->size);
    decoder->head.in_doubt = answer == RS_UNLIKELY;
    return true;
}

static bool keep_piece(rs_early_pieces *early, rs_piece *piece, recsep_error *error) {
    if (!piece->size && !piece->last && !early->failed)
        return true;
    RS_TRY(rs_buffer_append(&early->list, piece, sizeof *piece, error));
    *piece = (rs_piece){0};
    return true;
}

/* A fault is kept for its turn: records precede it, and a range may never come to it. */
static bool judge_decoded_head(rs_decoder *decoder, rs_stored_format *format, recsep_error *error) {
    rs_head *head = &decoder->head;
    rs_early_pieces *early = head->early = calloc(1, sizeof *early);
    RS_TRY(early || rs_fail_memory(error));
    rs_block_decoder block_decoder = {.output_limit = SIZE_MAX};
    rs_piece piece = {0};
    rs_answer answer = RS_MAYBE;
    bool ok = true;
    while (ok && wants_more(decoder, answer)) {
        /* A piece of a splittable file is one block, as a range may end after any. */
        size_t size = decoder->splittable && !decoder->in_member ? 1 : FIRST_PIECE;
        early->failed = !rs_decode_next(decoder, &piece, size, &block_decoder, &early->error);
        ok = look_at_piece(decoder, &piece, piece.last || early->failed, format, &answer, error) &&
             keep_piece(early, &piece, error);
    }
    rs_piece_free(&piece);
    rs_block_decoder_free(&block_decoder);
    RS_TRY(ok);
    *format = or_by_name(decoder, *format, !head->bytes.size);
    early->position = decoder->position;
    decoder->position = piece_at(early, 0)->position;
    head->in_doubt = answer == RS_UNLIKELY && !format->codec;
    head->pending = true;
    return true;
}

/* ---- Opening and fetching ---- */

/* A signed link's extension comes before its query. */
static rs_bytes without_query(const char *name) {
    bool is_link = strncasecmp(name, "http://", 7) == 0 || strncasecmp(name, "https://", 8) == 0;
    return (rs_bytes){(const uint8_t *)name, strcspn(name, is_link ? "?#" : "")};
}

bool rs_detect_open(rs_decoder *decoder, recsep_error *error) {
    int asked = decoder->settings->compression;
    if (asked == RS_COMPRESSION_NONE)
        return true;
    if (asked != RS_COMPRESSION_AUTO)
        return rs_read_buffer_want(&decoder->input, 1, error) &&
               (!decoder->input.size || rs_codec_start(decoder, rs_codec_named(asked), error));

    const rs_input *input = decoder->source->input;
    bool is_framed = decoder->source->is_framed;
    decoder->head.name =
        input->member_at ? rs_bytes_of(input->name + input->member_at) : without_query(input->name);
    rs_stored_format format = {.codec = is_framed ? &rs_gzip : NULL};
    RS_TRY(is_framed || judge_stored_head(decoder, &format, error));
    for (int codecs = 0; format.codec; codecs++) {
        if (codecs == MOST_CODECS + is_framed)
            return rs_fail(error, RECSEP_BAD_DATA, 0,
                           "this is compressed more than %d times over; decompress it first",
                           MOST_CODECS);
        RS_TRY(!codecs || rs_layer_push(decoder, error));
        decoder->head.in_doubt = false;
        RS_TRY(rs_codec_start(decoder, format.codec, error) &&
               judge_decoded_head(decoder, &format, error));
    }
    decoder->archive = format.archive;
    decoder->head.in_doubt &= !format.archive;
    decoder->head.pending |= decoder->head.in_doubt;
    return !format.other || format.archive || refuse(decoder, format.other, error);
}

static bool give_early_piece(rs_decoder *decoder, rs_piece *piece, recsep_error *error) {
    rs_early_pieces *early = decoder->head.early;
    RS_SWAP(rs_piece, *piece, *piece_at(early, early->given));
    if (++early->given < piece_count(early)) {
        decoder->position = piece_at(early, early->given)->position;
        return true;
    }
    decoder->position = early->position;
    bool failed = early->failed;
    if (failed)
        *error = early->error;
    rs_detect_forget(decoder);
    return !failed;
}

bool rs_detect_fetch(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error) {
    rs_head *head = &decoder->head;
    if (head->early)
        return give_early_piece(decoder, piece, error);
    rs_block_decoder block_decoder = {.output_limit = SIZE_MAX};
    bool ok = rs_decode_next(decoder, piece, size, &block_decoder, error);
    rs_block_decoder_free(&block_decoder);
    rs_stored_format format;
    rs_answer answer;
    RS_TRY(ok && look_at_piece(decoder, piece, piece->last, &format, &answer, error));
    head->pending = head->in_doubt = answer != RS_NO;
    if (answer != RS_YES)
        return true;
    piece->size = 0;
    if (format.archive)
        return rs_fail(error, RECSEP_BAD_DATA, 0,
                       "this is %s, but its first bytes came alone and were taken for text; read "
                       "it from a file",
                       format.other);
    if (format.other)
        return refuse(decoder, format.other, error);
    return rs_fail(error, RECSEP_BAD_DATA, 0,
                   "this is %s data, but its first bytes came alone and were taken for text; set "
                   "compression to %s",
                   rs_codec_name(format.codec), rs_codec_name(format.codec));
}
