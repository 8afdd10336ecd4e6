/* What each codec's file supplies to the decoder. Hooks that a codec has no use for are NULL. */
#ifndef RS_CODEC_H
#define RS_CODEC_H

#include "codec/decoder.h"
#include "codec/table.h"

/* No LZ4 block grows more than this. */
#define RS_LZ4_RATIO 255

/* A reader may stop after any piece, so a member's checksum is not left for the next one if it may
 * be within this much text. */
#define RS_CHECKSUM_REACH RS_MIB

/* Whether bytes start a format. The two in the middle mean that more bytes would tell; after
 * RS_UNLIKELY, those so far read as text, and a slow pipe is not kept waiting for the rest. */
typedef enum rs_answer { RS_NO, RS_UNLIKELY, RS_MAYBE, RS_YES } rs_answer;

typedef struct rs_flow {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
    size_t read, written; /* by the step */
    size_t given_back;    /* bytes that earlier steps read past the member's end */
    bool no_more_input;
    bool member_ended;
    bool ends_piece; /* though it has room */
} rs_flow;

struct rs_codec {
    const char *extensions[4];
    rs_answer (*recognize)(rs_bytes head);
    /* For a signature that text may have too: lowers the answer of `recognize`, where nothing else
     * says that this is the codec. */
    bool (*confirm)(rs_bytes head, rs_answer *answer, recsep_error *error);
    size_t state_size; /* zeroed at first */
    bool (*open)(rs_decoder *decoder, recsep_error *error);
    void (*close)(void *state);
    bool (*next)(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

    /* For codecs whose `next` calls rs_members_next. At a member's start, `take_members` may pack
     * whole members into the piece; if it does not, `begin` and `step` decode one as a stream. */
    bool (*take_members)(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);
    bool (*begin)(rs_decoder *decoder, recsep_error *error);
    bool (*step)(rs_decoder *decoder, rs_flow *flow, recsep_error *error);
    bool (*finish)(const rs_decoder *decoder, recsep_error *error);

    /* For packed pieces. The block decoder's state starts as NULL. */
    bool (*unpack)(rs_piece *piece, rs_block_decoder *block_decoder, recsep_error *error);
    void (*free_block_decoder)(void *state);
    bool (*accept)(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                   recsep_error *error);
    bool (*check)(rs_decoder *decoder, const rs_piece *piece, recsep_error *error); /* its `sum` */
    uint64_t (*unaccepted)(const rs_decoder *decoder); /* position of bytes held back, if any */

    /* Skips to the first piece that seems to start within `limit` bytes, or to the limit. The
     * input holds those bytes and a few more. It also forgets what the codec had read. */
    void (*resume)(rs_decoder *decoder, size_t limit);
    size_t least_run;
};

#define RS_DECLARE_CODEC(id, name) extern const rs_codec rs_##id;
RS_CODECS(RS_DECLARE_CODEC)

/* As the option `compression` spells it. */
const char *rs_codec_name(const rs_codec *codec);

bool rs_codec_start(rs_decoder *decoder, const rs_codec *codec, recsep_error *error);

/* Decodes, accepts and checks a piece that was just fetched, which then needs none of them. */
bool rs_finish_piece(rs_decoder *decoder, rs_piece *piece, rs_block_decoder *block_decoder,
                     recsep_error *error);

/* All three steps, for the piece after any that were decoded early. */
bool rs_decode_next(rs_decoder *decoder, rs_piece *piece, size_t size,
                    rs_block_decoder *block_decoder, recsep_error *error);

rs_answer rs_starts_with(rs_bytes head, const char *signature, size_t size);
/* zstd and LZ4 share the frames that hold no data. */
rs_answer rs_starts_skippable_frame(rs_bytes head);

/* Fails unless the codec's signature comes next. */
bool rs_expect_signature(rs_decoder *decoder, recsep_error *error);

/* Fails unless so many bytes come next. */
bool rs_want_all(rs_decoder *decoder, size_t size, recsep_error *error);

/* For formats that are a run of members, with nothing but zeros after each. */
bool rs_members_next(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

/* Moves so many bytes from the read buffer to the piece's packed bytes. */
bool rs_pack(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

static inline rs_bytes rs_in_hand(const rs_decoder *decoder) {
    return (rs_bytes){decoder->input.data, decoder->input.size};
}

static inline uint64_t rs_little_endian(const uint8_t *data, size_t size) {
    uint64_t value = 0;
    while (size--)
        value = value << 8 | data[size];
    return value;
}

static inline bool rs_is_control(int byte) {
    return byte < ' ' && !rs_is_space(byte);
}

#define RS_MEMBER_REMEDY "to leave it out, name the other members"

/* For data that is not of the codec that the name or the option gave. */
static inline const char *rs_wrong_codec_remedy(const rs_decoder *decoder) {
    if (decoder->source->input->member_at)
        return RS_MEMBER_REMEDY;
    return decoder->outer ? "if the file is compressed only once, set compression to its codec"
                          : "if the file is not compressed, set compression to none";
}

#define rs_fail_corrupt(error, codec, offset, detail)                                              \
    rs_fail(error, RECSEP_BAD_DATA, offset, "the %s data is corrupt: %s", rs_codec_name(codec),    \
            detail)
#define rs_fail_cut_short(error, codec, offset)                                                    \
    rs_fail(error, RECSEP_BAD_DATA, offset, "the %s data is cut short", rs_codec_name(codec))
#define rs_fail_trailing(error, codec, offset)                                                     \
    rs_fail(error, RECSEP_BAD_DATA, offset, "other bytes follow the end of the %s data",           \
            rs_codec_name(codec))

#endif
