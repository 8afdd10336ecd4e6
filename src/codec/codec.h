/* What each codec's file supplies to the decoder. Hooks that a codec has no use for are NULL. */
#ifndef RS_CODEC_H
#define RS_CODEC_H

#include "codec/decoder.h"
#include "codec/table.h"

typedef enum rs_answer { RS_NO, RS_MAYBE, RS_YES } rs_answer;

typedef struct rs_flow {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
    size_t read, written; /* by the step */
    size_t given_back;    /* bytes that earlier steps read past the member's end */
    bool no_more_input;
    bool member_ended;
} rs_flow;

struct rs_codec {
    const char *name;
    const char *extensions[4];
    rs_answer (*recognize)(rs_bytes head);
    bool by_name_only; /* its signature is too weak to go by */
    size_t state_size; /* zeroed at first */
    bool (*open)(rs_decoder *decoder, recsep_error *error);
    void (*close)(void *state);
    bool (*next)(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

    /* For codecs whose `next` is rs_members_next. At a member's start, `take_members` may pack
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
    uint64_t (*unaccepted)(const rs_decoder *decoder); /* position of bytes held back, if any */

    /* Skips to the first piece that seems to start within `limit` bytes, or to the limit. The
     * input holds those bytes and a few more. It also forgets what the codec had read. */
    void (*resume)(rs_decoder *decoder, size_t limit);
    size_t least_run;
};

#define RS_DECLARE_CODEC(id, name) extern const rs_codec rs_##id;
RS_CODECS(RS_DECLARE_CODEC)

/* Sets the decoder's codec from the option, the signature or the name. */
bool rs_codec_choose(rs_decoder *decoder, recsep_error *error);

rs_answer rs_starts_with(rs_bytes head, const char *signature, size_t size);
/* zstd and LZ4 share the frames that hold no data. */
rs_answer rs_starts_skippable_frame(rs_bytes head);

/* Fails unless the codec's signature comes next. */
bool rs_expect_signature(rs_decoder *decoder, recsep_error *error);

/* For formats that are a run of members, with nothing but zeros after each. */
bool rs_members_next(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

/* Moves so many bytes from the read buffer to the piece's packed bytes. */
bool rs_pack(rs_decoder *decoder, rs_piece *piece, size_t size, recsep_error *error);

static inline rs_bytes rs_in_hand(const rs_decoder *decoder) {
    return (rs_bytes){decoder->input.data, decoder->input.size};
}

#define rs_fail_corrupt(error, codec, offset, detail)                                              \
    rs_fail(error, RECSEP_BAD_DATA, offset, "the %s data is corrupt: %s", (codec)->name, detail)
#define rs_fail_cut_short(error, codec, offset)                                                    \
    rs_fail(error, RECSEP_BAD_DATA, offset, "the %s data is cut short", (codec)->name)
#define rs_fail_trailing(error, codec, offset)                                                     \
    rs_fail(error, RECSEP_BAD_DATA, offset, "other bytes follow the end of the %s data",           \
            (codec)->name)
#define RS_NOT_COMPRESSED_REMEDY "if the file is not compressed, set compression to none"

#endif
