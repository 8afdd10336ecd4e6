#include "text/converter.h"

#include "base/settings.h"
#include "base/utf8.h"
#include "text/encoding.h"

#include <errno.h>

#define LARGEST_UNIT ((size_t)4)
/* Room for letters that iconv held back, and for a replacement after them. */
#define SPARE_ROOM 64
#define EBCDIC_LINE_FEED 0x25
#define EBCDIC_SPACE 0x40

static size_t find_unit(iconv_t state) {
    size_t unit = 1;
    for (; unit < LARGEST_UNIT; unit *= 2) {
        char zeros[LARGEST_UNIT] = {0};
        char text[SPARE_ROOM];
        char *in = zeros;
        char *out = text;
        size_t left = unit;
        if (iconv(state, &in, &left, &out, &(size_t){sizeof text}) != SIZE_MAX || errno != EINVAL)
            break;
    }
    return unit;
}

static bool is_ebcdic(iconv_t state) {
    char byte = EBCDIC_LINE_FEED;
    char text[SPARE_ROOM] = {0};
    iconv(state, &(char *){&byte}, &(size_t){1}, &(char *){text}, &(size_t){sizeof text});
    return *text == '\n';
}

/* iconv cannot be asked, so these are the usual ones that are known to be. */
static bool is_stateless(const char *name, size_t unit) {
    static const char names[] =
        "ascii latin1 latin2 koi8r koi8u cp437 cp850 cp866 cp874 cp1250 cp1251 cp1252 "
        "cp1253 cp1254 cp1256 cp1257 windows1250 windows1251 windows1252 windows1253 windows1254 "
        "windows1256 "
        "windows1257 gbk gb2312 gb18030 cp936 big5 cp950 shift_jis cp932 eucjp euckr cp949";
    return unit > 1 ? strcasestr(name, "le") || strcasestr(name, "be")
                    : strstr(name, "8859") || rs_place_in_list(name, names, ' ') >= 0;
}

bool rs_converter_open(rs_converter *converter, const char *name, bool replaces,
                       recsep_error *error) {
    iconv_t state;
    RS_TRY(rs_encoding_open(name, &state, error));
    size_t unit = find_unit(state);
    bool ebcdic = replaces && unit == 1 && is_ebcdic(state);
    iconv(state, NULL, NULL, NULL, NULL);
    *converter = (rs_converter){
        .state = state,
        .name = name,
        .unit = unit,
        .replaces = replaces,
        .is_ebcdic = ebcdic,
        /* UTF-7 would find all later bytes invalid. The rest hold a letter back, in case an accent
         * follows, and it must come out before the replacement. */
        .restarts = strcasestr(name, "utf-7") || strstr(name, "1255") || strstr(name, "1258") ||
                    strcasestr(name, "tcvn") || strcasestr(name, "tscii"),
        .is_stateless = is_stateless(name, unit),
        .keeps_ascii = strcmp(name, "shift_jis") == 0 || strcmp(name, "johab") == 0};
    return true;
}

void rs_converter_close(rs_converter *converter) {
    iconv_close(converter->state);
}

static void replace_all(rs_piece *text, const char *character, char ascii) {
    uint8_t *end = rs_piece_end(text);
    uint8_t *kept = end - text->size; /* where the bytes from `from` belong */
    const uint8_t *from = kept;
    size_t size = strlen(character);
    for (const uint8_t *at = from; (at = memchr(at, *character, (size_t)(end - at))); at++) {
        if ((size_t)(end - at) < size || memcmp(at, character, size) != 0)
            continue;
        memmove(kept, from, (size_t)(at - from));
        kept += at - from;
        *kept++ = (uint8_t)ascii;
        from = at + size;
    }
    if (kept != from)
        memmove(kept, from, (size_t)(end - from));
    text->size -= (size_t)(from - kept);
}

/* glibc reads a backslash as a yen or won sign, and a tilde as an overline. No other bytes of these
 * encodings give those three. */
static void restore_ascii(rs_piece *text) {
    replace_all(text, "\u00A5", '\\');
    replace_all(text, "\u20A9", '\\');
    replace_all(text, "\u203E", '~');
}

/* Gives what was held back, and returns to the state of a text's start. */
static void restart(const rs_converter *converter, rs_piece *out) {
    char *start = (char *)rs_piece_end(out);
    char *end = start;
    iconv(converter->state, NULL, NULL, &end, &(size_t){SPARE_ROOM - 3});
    out->size += (size_t)(end - start);
}

/* A line end or a space is invalid only in a shifted state that was never ended. EBCDIC has spaces
 * in that state too, but none of the controls that come before its space. */
static bool shows_a_missing_shift(const rs_converter *converter, rs_bytes rest) {
    return converter->unit == 1 && rest.size &&
           (converter->is_ebcdic ? rest.data[0] < EBCDIC_SPACE : rs_is_space(rest.data[0]));
}

/* Some of iconv's converters stop before invalid bytes, and some after them. So a first stop gives
 * the replacement, and bytes are skipped only at a second in the same place. Returns how many. */
static size_t replace(rs_converter *converter, rs_bytes rest, bool cut, rs_piece *out) {
    if (converter->just_replaced) {
        converter->just_replaced = false;
        return cut && converter->unit > 1 ? rest.size : RS_MIN(rest.size, converter->unit);
    }
    if (converter->restarts || shows_a_missing_shift(converter, rest))
        restart(converter, out);
    memcpy(rs_piece_end(out), RS_UTF8_REPLACEMENT,
           3); // NOLINT(bugprone-not-null-terminated-result)
    out->size += 3;
    converter->just_replaced = true;
    return 0;
}

static bool convert(rs_converter *converter, const rs_piece *piece, rs_piece *out, size_t *left,
                    bool *invalid, recsep_error *error) {
    char *in = (char *)piece->data;
    do {
        size_t room = *left * RS_TEXT_GROWTH + SPARE_ROOM;
        RS_TRY(rs_piece_reserve(out, out->size + room + SPARE_ROOM, error));
        char *start = (char *)rs_piece_end(out);
        char *end = start;
        size_t before = *left;
        int cause = iconv(converter->state, &in, left, &end, &room) == SIZE_MAX ? errno : 0;
        out->size += (size_t)(end - start);
        converter->just_replaced &= *left == before;
        if (cause == EINVAL && !piece->last && *left <= RS_LONGEST_CHARACTER)
            return true;
        if (!cause || cause == E2BIG)
            continue;
        *invalid = !converter->replaces;
        if (*invalid)
            return true;
        size_t skipped =
            replace(converter, (rs_bytes){(const uint8_t *)in, *left}, cause == EINVAL, out);
        in += skipped;
        *left -= skipped;
    } while (*left);
    if (piece->last) {
        RS_TRY(rs_piece_reserve(out, out->size + SPARE_ROOM, error));
        restart(converter, out);
    }
    return true;
}

bool rs_convert(rs_converter *converter, const rs_piece *piece, rs_piece *out, size_t *left,
                bool *invalid, recsep_error *error) {
    rs_piece_clear(out);
    *left = piece->size;
    *invalid = false;
    bool ok = convert(converter, piece, out, left, invalid, error);
    if (converter->keeps_ascii && out->size)
        restore_ascii(out);
    return ok;
}

/* In none of these encodings is a byte below the digits the second of a character. */
static size_t likely_start(const rs_converter *converter, const rs_piece *piece) {
    for (size_t at = 0; converter->unit == 1 && at < RS_MIN(piece->size, RS_LONGEST_SKIP); at++)
        if (piece->data[at] < '0')
            return at + 1;
    return 0;
}

void rs_convert_ahead(const rs_converter *converter, rs_piece *piece) {
    rs_buffer *out = &piece->converted;
    recsep_error ignored;
    iconv_t state;
    size_t room = (converter->unit > 1 ? piece->size / 2 : piece->size) * RS_TEXT_GROWTH;
    if (!converter->is_stateless || !rs_buffer_reset(out, RS_HEADROOM + room, &ignored) ||
        !rs_encoding_open(converter->name, &state, &ignored))
        return;
    piece->converted_from = likely_start(converter, piece);
    char *in = (char *)piece->data + piece->converted_from;
    char *start = (char *)out->data + RS_HEADROOM;
    char *end = start;
    size_t left = piece->size - piece->converted_from;
    bool valid = iconv(state, &in, &left, &end, &room) != SIZE_MAX ||
                 (errno == EINVAL && left <= RS_LONGEST_CHARACTER);
    iconv_close(state);
    rs_piece text = {.buffer = *out, .headroom = RS_HEADROOM, .size = (size_t)(end - start)};
    if (converter->keeps_ascii)
        restore_ascii(&text);
    out->size = valid && text.size ? RS_HEADROOM + text.size : 0;
    piece->converted_to = piece->size - left;
    piece->rewritten = false;
}
