#include "text/text.h"

#include "base/utf8.h"

#include <errno.h>
#include <strings.h>

#define TAR_MAGIC_AT 257
#define WIDE_SAMPLE 16
/* The most bytes of UTF-8 that one byte usually becomes. */
#define GROWTH 3

/* UTF-32LE comes before UTF-16LE, whose mark starts its own. */
static const struct mark {
    const char *bytes;
    size_t size;
    const char *family, *encoding;
} marks[] = {{"\xFF\xFE\0\0", 4, "utf-32", "utf-32le"},
             {"\0\0\xFE\xFF", 4, "utf-32", "utf-32be"},
             {"\xFF\xFE", 2, "utf-16", "utf-16le"},
             {"\xFE\xFF", 2, "utf-16", "utf-16be"},
             {RS_UTF8_MARK, 3, "utf-8", NULL}};

static bool open_converter(const char *encoding, iconv_t *converter, recsep_error *error) {
    *converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)*converter != -1)
        return true;
    if (errno != EINVAL)
        return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot load the encoding");
    return rs_fail_option(error, "unknown encoding \"%s\"; iconv -l lists the names", encoding);
}

static bool goes_by_mark(const char *encoding) {
    for (size_t i = 0; encoding && i < RS_LENGTH(marks); i++)
        if (rs_same_name(encoding, marks[i].family))
            return true;
    return !encoding;
}

bool rs_text_check_encoding(const rs_settings *settings, recsep_error *error) {
    const char *encoding = (const char *)settings->encoding.data;
    iconv_t converter;
    if (settings->as_bytes || goes_by_mark(encoding))
        return true;
    RS_TRY(open_converter(encoding, &converter, error));
    iconv_close(converter);
    return true;
}

void rs_text_init(rs_text *text, const rs_settings *settings, const rs_kernel *kernel) {
    *text = (rs_text){.settings = settings,
                      .kernel = kernel,
                      .mode = settings->as_bytes ? RS_TEXT_AS_IS : RS_TEXT_UNDECIDED,
                      .encoding = (const char *)settings->encoding.data};
}

void rs_text_close(rs_text *text) {
    if (text->mode == RS_TEXT_CONVERTED)
        iconv_close(text->converter);
    rs_piece_free(&text->spare);
    *text = (rs_text){0};
}

void rs_text_jump(rs_text *text, uint64_t offset) {
    text->taken = offset;
    text->held_size = 0;
    text->joined = text->begun = text->past_head = true;
}

static void drop_front(rs_piece *piece, size_t size) {
    piece->data += size;
    piece->headroom += size;
    piece->size -= size;
    piece->rewritten = true;
}

static void hold(rs_text *text, const uint8_t *data, size_t size) {
    memmove(text->held, data, size);
    text->held_size = size;
}

static bool release_held(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t size = text->held_size;
    text->held_size = 0;
    piece->rewritten |= size != 0;
    return !size || rs_piece_prepend(piece, text->held, size, error);
}

static bool names(const char *encoding, const char *family, const char *width) {
    return strncasecmp(encoding, family, 3) == 0 &&
           strncmp(encoding + 3 + strspn(encoding + 3, "-_"), width, strlen(width)) == 0;
}

static bool start_converting(rs_text *text, const char *encoding, recsep_error *error) {
    RS_TRY(open_converter(encoding, &text->converter, error));
    text->mode = RS_TEXT_CONVERTED;
    text->encoding = encoding;
    text->unit = names(encoding, "utf", "16") || names(encoding, "ucs", "2")   ? 2
                 : names(encoding, "utf", "32") || names(encoding, "ucs", "4") ? 4
                                                                               : 1;
    return true;
}

static bool decide(rs_text *text, rs_piece *piece, recsep_error *error) {
    const char *named = text->encoding;
    if (!goes_by_mark(named))
        return start_converting(text, named, error);
    RS_TRY(release_held(text, piece, error));
    for (const struct mark *mark = marks; mark < marks + RS_LENGTH(marks); mark++) {
        if ((named && !rs_same_name(named, mark->family)) ||
            memcmp(piece->data, mark->bytes, RS_MIN(piece->size, mark->size)) != 0)
            continue;
        if (piece->size < mark->size && !piece->last) {
            hold(text, piece->data, piece->size);
            drop_front(piece, piece->size);
            return true;
        }
        if (piece->size >= mark->size && mark->encoding) {
            drop_front(piece, mark->size);
            return start_converting(text, mark->encoding, error);
        }
    }
    if (named && !rs_same_name(named, "utf-8") && piece->size)
        return rs_fail(error, RECSEP_BAD_TEXT, 0,
                       "no byte-order mark says which %s this is; set encoding to %sle or %sbe",
                       named, named, named);
    text->mode = !named                                        ? RS_TEXT_AS_IS
                 : text->settings->errors == RS_ERRORS_REPLACE ? RS_TEXT_REPAIRED
                                                               : RS_TEXT_CHECKED;
    return true;
}

static bool fail_invalid(const rs_text *text, size_t before_end, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_TEXT, text->taken - before_end,
                   "this is not valid %s; set encoding to the file's own, or errors to replace",
                   text->encoding);
}

/* The bytes pass as they are, so those of a cut character are held only as a copy. */
static bool check_utf8(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t size = piece->size;
    size_t at = 0;
    while (text->joined && at < size && rs_utf8_continues(piece->data[at]))
        at++;
    text->joined &= at == size;
    while (text->held_size && at < size) {
        text->held[text->held_size++] = piece->data[at++];
        rs_character next = rs_utf8_next(text->held, text->held_size);
        if (!next.valid && !next.cut_short) {
            piece->size = 0;
            return fail_invalid(text, size - at + text->held_size, error);
        }
        text->held_size = next.valid ? 0 : text->held_size;
    }
    if (!text->held_size) {
        bool ascii = true;
        at += rs_utf8_valid(text->kernel, piece->data + at, size - at, &ascii);
        if (size - at != rs_utf8_unfinished(piece->data + at, size - at)) {
            piece->size = at;
            return fail_invalid(text, size - at, error);
        }
        hold(text, piece->data + at, size - at);
    }
    return !piece->last || !text->held_size || fail_invalid(text, text->held_size, error);
}

static void replace_with_spare(rs_text *text, rs_piece *piece) {
    RS_SWAP(rs_buffer, piece->buffer, text->spare.buffer);
    piece->data = text->spare.data;
    piece->size = text->spare.size;
    piece->headroom = text->spare.headroom;
    piece->lent = false;
    piece->rewritten = true;
    rs_piece_clear(&text->spare);
}

static bool repair_utf8(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t unfinished = piece->last ? 0 : rs_utf8_unfinished(piece->data, piece->size);
    piece->size -= unfinished;
    hold(text, piece->data + piece->size, unfinished);
    rs_piece *out = &text->spare;
    rs_piece_clear(out);
    bool ok = rs_piece_reserve(out, piece->size * GROWTH, error);
    if (ok) {
        out->buffer.size = out->headroom;
        ok = rs_utf8_repair(text->kernel, piece->data, piece->size, &out->buffer, error);
        out->size = out->buffer.size - out->headroom;
    }
    replace_with_spare(text, piece);
    return ok;
}

static bool convert(rs_text *text, const rs_piece *piece, rs_piece *out, recsep_error *error) {
    char *in = (char *)piece->data;
    size_t left = piece->size;
    rs_piece_clear(out);
    for (;;) {
        size_t room = left * GROWTH + 64;
        RS_TRY(rs_piece_reserve(out, out->size + room, error));
        char *start = (char *)rs_piece_end(out);
        char *end = start;
        /* Some converters hold a letter back, in case an accent follows. */
        bool flushing = !left && piece->last;
        bool stopped =
            iconv(text->converter, flushing ? NULL : &in, &left, &end, &room) == SIZE_MAX;
        int cause = stopped ? errno : 0;
        out->size += (size_t)(end - start);
        if (!cause && (flushing || !piece->last))
            return true;
        if (cause == EINVAL && !piece->last && left <= sizeof text->held) {
            hold(text, (const uint8_t *)in, left);
            return true;
        }
        if (!cause || cause == E2BIG || room < 3)
            continue;
        if (text->settings->errors != RS_ERRORS_REPLACE || flushing)
            return fail_invalid(text, left, error);
        memcpy(end, RS_UTF8_REPLACEMENT, 3); // NOLINT(bugprone-not-null-terminated-result)
        out->size += 3;
        size_t skipped = cause == EINVAL ? left : RS_MIN(left, text->unit);
        in += skipped;
        left -= skipped;
    }
}

void rs_text_convert_ahead(const rs_text *text, rs_piece *piece) {
    rs_buffer *out = &piece->converted;
    recsep_error ignored;
    iconv_t converter;
    size_t room = piece->size / 2 * GROWTH;
    if (text->unit < 2 ||
        (!strcasestr(text->encoding, "le") && !strcasestr(text->encoding, "be")) ||
        !rs_buffer_reset(out, RS_HEADROOM + room, &ignored) ||
        !open_converter(text->encoding, &converter, &ignored))
        return;
    char *in = (char *)piece->data;
    char *end = (char *)out->data + RS_HEADROOM;
    size_t left = piece->size;
    if (iconv(converter, &in, &left, &end, &room) != SIZE_MAX)
        out->size = (size_t)(end - (char *)out->data);
    piece->rewritten = false;
    iconv_close(converter);
}

static void replace_with_converted(rs_piece *piece) {
    RS_SWAP(rs_buffer, piece->buffer, piece->converted);
    piece->data = piece->buffer.data + RS_HEADROOM;
    piece->size = piece->buffer.size - RS_HEADROOM;
    piece->headroom = RS_HEADROOM;
    piece->lent = false;
}

/* Latin letters in UTF-16 are a zero at every other byte. */
static bool looks_wide(const uint8_t *head) {
    for (size_t at = 1; at < WIDE_SAMPLE; at++)
        if (!head[at] == !head[at - 1])
            return false;
    return true;
}

static bool look_at_head(rs_text *text, const rs_piece *piece, recsep_error *error) {
    uint64_t before = text->taken;
    text->taken += piece->size;
    if (text->past_head)
        return true;
    text->past_head = text->taken >= sizeof text->head;
    memcpy(text->head + before, piece->data, RS_MIN(piece->size, sizeof text->head - before));
    if (before < WIDE_SAMPLE && text->taken >= WIDE_SAMPLE)
        text->looks_wide = !text->settings->encoding.data && looks_wide(text->head);
    const uint8_t *magic = text->head + TAR_MAGIC_AT;
    if (!text->past_head || text->settings->compression == RS_COMPRESSION_NONE ||
        (memcmp(magic, "ustar\00000", 8) != 0 && memcmp(magic, "ustar  \0", 8) != 0))
        return true;
    return rs_fail(error, RECSEP_BAD_DATA, 0,
                   "this is a tar archive; unpack it first, or pipe tar -xO into recsep");
}

bool rs_text_accept(rs_text *text, rs_piece *piece, recsep_error *error) {
    if (!look_at_head(text, piece, error) ||
        (text->mode == RS_TEXT_UNDECIDED && !decide(text, piece, error)) ||
        (rs_text_moves_offsets(text) && !release_held(text, piece, error))) {
        piece->size = 0;
        return false;
    }
    bool ok = true;
    if (text->mode == RS_TEXT_CHECKED) {
        ok = check_utf8(text, piece, error);
    } else if (text->mode == RS_TEXT_REPAIRED) {
        ok = repair_utf8(text, piece, error);
    } else if (piece->converted.size && piece->size && !piece->rewritten) {
        replace_with_converted(piece);
    } else if (text->mode == RS_TEXT_CONVERTED) {
        ok = convert(text, piece, &text->spare, error);
        replace_with_spare(text, piece);
    }
    if (!text->begun && piece->size) {
        text->begun = true;
        if (!text->settings->as_bytes && piece->size >= 3 &&
            memcmp(piece->data, RS_UTF8_MARK, 3) == 0)
            text->mark = 3;
    }
    return ok;
}
