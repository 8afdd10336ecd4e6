#include "codec/codec.h"

#include <strings.h>

#define ADDRESS(id, name) &rs_##id,
static const rs_codec *const codecs[] = {RS_CODECS(ADDRESS)};

/* Read as text, these would give records of nonsense. */
static const struct {
    const char *signature;
    size_t size;
    const char *what;
} refused[] = {{"PK\3\4", 4, "a zip archive"},
               {"PK\5\6", 4, "a zip archive"},
               {"7z\xBC\xAF\x27\x1C", 6, "a 7z archive"},
               {"\x89LZO\0\r\n", 7, "an lzop file"},
               {"\xFF\6\0\0sNaPpY", 10, "in Snappy's framing format"}};

rs_answer rs_starts_with(rs_bytes head, const char *signature, size_t size) {
    if (head.size && memcmp(head.data, signature, RS_MIN(head.size, size)) != 0)
        return RS_NO;
    return head.size < size ? RS_MAYBE : RS_YES;
}

rs_answer rs_starts_skippable_frame(rs_bytes head) {
    if (!head.size)
        return RS_MAYBE;
    if ((head.data[0] & 0xF0) != 0x50)
        return RS_NO;
    return rs_starts_with((rs_bytes){head.data + 1, head.size - 1}, "\x2A\x4D\x18", 3);
}

static bool has_extension(const char *name, const rs_codec *codec) {
    const char *dot = strrchr(name, '.');
    for (const char *const *extension = codec->extensions; dot && *extension; extension++)
        if (strcasecmp(dot, *extension) == 0)
            return true;
    return false;
}

/* Sets the codec or `foreign` on RS_YES. */
static rs_answer by_signature(rs_decoder *decoder, const char **foreign) {
    rs_answer best = RS_NO;
    for (size_t i = 0; i < RS_LENGTH(refused); i++) {
        rs_answer answer =
            rs_starts_with(rs_in_hand(decoder), refused[i].signature, refused[i].size);
        best = RS_MAX(best, answer);
        *foreign = answer == RS_YES ? refused[i].what : *foreign;
    }
    for (size_t i = 0; i < RS_LENGTH(codecs); i++) {
        const rs_codec *codec = codecs[i];
        rs_answer answer = codec->by_name_only ? RS_NO : codec->recognize(rs_in_hand(decoder));
        best = RS_MAX(best, answer);
        if (answer == RS_YES &&
            (!decoder->codec || has_extension(decoder->source->input->name, codec)))
            decoder->codec = codec;
    }
    return best;
}

bool rs_codec_choose(rs_decoder *decoder, recsep_error *error) {
    int asked = decoder->settings->compression;
    if (asked == RS_COMPRESSION_NONE)
        return true;
    RS_TRY(rs_read_buffer_want(&decoder->input, 1, error));
    if (!decoder->input.size)
        return true;
    if (asked != RS_COMPRESSION_AUTO) {
        decoder->codec = codecs[asked - RS_FIRST_CODEC];
        return true;
    }
    /* A slow pipe is kept waiting only while its bytes could still become a signature. */
    const char *foreign = NULL;
    while (by_signature(decoder, &foreign) == RS_MAYBE && !decoder->input.ended)
        RS_TRY(rs_read_buffer_more(&decoder->input, error));
    if (foreign)
        return rs_fail(error, RECSEP_BAD_DATA, 0,
                       "this is %s; unpack it first, or set compression to none to read its bytes",
                       foreign);
    /* From the end, so that ".lz4" with no signature means Hadoop's blocks. */
    for (size_t i = RS_LENGTH(codecs); !decoder->codec && i--;)
        if (has_extension(decoder->source->input->name, codecs[i]))
            decoder->codec = codecs[i];
    return true;
}

bool rs_expect_signature(rs_decoder *decoder, recsep_error *error) {
    rs_read_buffer *input = &decoder->input;
    const rs_codec *codec = decoder->codec;
    rs_answer answer;
    while ((answer = codec->recognize(rs_in_hand(decoder))) == RS_MAYBE && !input->ended)
        RS_TRY(rs_read_buffer_more(input, error));
    if (answer == RS_YES)
        return true;
    if (answer == RS_MAYBE)
        return rs_fail_cut_short(error, codec, input->offset + input->size);
    if (input->offset)
        return rs_fail_trailing(error, codec, input->offset);
    return rs_fail(error, RECSEP_BAD_DATA, 0, "this is not %s data; " RS_NOT_COMPRESSED_REMEDY,
                   codec->name);
}
