#include "text/text.h"

#include "base/utf8.h"
#include "text/encoding.h"

/* U+FFFE, which is no character. */
#define SWAPPED_MARK "\xEF\xBF\xBE"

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

static const char *named_encoding(const rs_settings *settings) {
    const char *typed = (const char *)settings->encoding.data;
    return typed && !settings->is_unconverted ? rs_encoding_name(typed) : NULL;
}

static bool check_sought(rs_bytes_list values, const char *option, recsep_error *error) {
    for (size_t i = 0; i < values.count; i++) {
        const rs_bytes *value = &values.items[i];
        rs_character next = {.valid = true};
        for (size_t at = 0; at < value->size && next.valid; at += next.size)
            next = rs_utf8_next(value->data + at, value->size - at);
        if (!next.valid)
            return rs_fail_option(error,
                                  "%s is not valid UTF-8, and the input becomes UTF-8 before it is "
                                  "cut; give it in UTF-8, or set encoding to bytes",
                                  option);
    }
    return true;
}

/* Any other bytes would never match, or would match part of a character. */
static bool check_options_are_utf8(const rs_settings *settings, recsep_error *error) {
#define ONE(field) _Generic((field), rs_bytes: &(field), default: &none)
#define MANY(field) _Generic((field), rs_bytes_list: &(field), default: &no_list)
    static const rs_bytes none;
    static const rs_bytes_list no_list;
#define RS_OPTION(field, type, group, name, ...)                                                   \
    RS_TRY(check_sought((rs_bytes_list){ONE(settings->field), 1}, name, error) &&                  \
           check_sought(*MANY(settings->field), name, error));
#include "base/option_rows.h"
#undef RS_OPTION
    return true;
}

static bool goes_by_mark(const char *encoding) {
    for (size_t i = 0; encoding && i < RS_LENGTH(marks); i++)
        if (rs_same_name(encoding, marks[i].family))
            return true;
    return !encoding;
}

bool rs_text_check_encoding(const rs_settings *settings, recsep_error *error) {
    const char *encoding = named_encoding(settings);
    if (!goes_by_mark(encoding)) {
        iconv_t converter;
        RS_TRY(rs_encoding_open(encoding, &converter, error));
        iconv_close(converter);
    }
    bool bytes_stay =
        !encoding || (strcmp(encoding, "utf-8") == 0 && settings->errors != RS_ERRORS_REPLACE);
    return bytes_stay || check_options_are_utf8(settings, error);
}

void rs_text_init(rs_text *text, const rs_settings *settings, const rs_kernel *kernel) {
    *text = (rs_text){.settings = settings,
                      .kernel = kernel,
                      .mode = settings->as_bytes ? RS_TEXT_AS_IS : RS_TEXT_UNDECIDED,
                      .encoding = named_encoding(settings)};
}

void rs_text_close(rs_text *text) {
    if (text->mode == RS_TEXT_CONVERTED)
        rs_converter_close(&text->converter);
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
}

static void hold(rs_text *text, const uint8_t *data, size_t size) {
    memmove(text->held, data, size);
    text->held_size = size;
}

static bool release_held(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t size = text->held_size;
    text->held_size = 0;
    return !size || rs_piece_prepend(piece, text->held, size, error);
}

static bool start_converting(rs_text *text, const char *encoding, recsep_error *error) {
    const rs_settings *settings = text->settings;
    RS_TRY(text->encoding || check_options_are_utf8(settings, error));
    RS_TRY(rs_converter_open(&text->converter, encoding, settings->errors == RS_ERRORS_REPLACE,
                             error));
    text->mode = RS_TEXT_CONVERTED;
    text->encoding = encoding;
    return true;
}

static bool decide(rs_text *text, rs_piece *piece, recsep_error *error) {
    const char *named = text->encoding;
    if (!goes_by_mark(named))
        return start_converting(text, named, error);
    RS_TRY(release_held(text, piece, error));
    for (const struct mark *mark = marks; mark < marks + RS_LENGTH(marks); mark++) {
        if ((named && !rs_same_name(named, mark->family)) ||
            (mark->encoding && text->settings->is_unconverted) ||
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
    rs_piece_clear(&text->spare);
}

static bool repair_utf8(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t unfinished = piece->last ? 0 : rs_utf8_unfinished(piece->data, piece->size);
    piece->size -= unfinished;
    hold(text, piece->data + piece->size, unfinished);
    rs_piece *out = &text->spare;
    rs_piece_clear(out);
    bool ok = rs_piece_reserve(out, piece->size * RS_TEXT_GROWTH, error);
    if (ok) {
        out->buffer.size = out->headroom;
        ok = rs_utf8_repair(text->kernel, piece->data, piece->size, &out->buffer, error);
        out->size = out->buffer.size - out->headroom;
    }
    replace_with_spare(text, piece);
    return ok;
}

static bool convert(rs_text *text, rs_piece *piece, recsep_error *error) {
    size_t left;
    bool invalid;
    bool ok = rs_convert(&text->converter, piece, &text->spare, &left, &invalid, error) &&
              (!invalid || fail_invalid(text, left, error));
    if (ok)
        hold(text, piece->data + piece->size - left, left);
    replace_with_spare(text, piece);
    return ok;
}

void rs_text_convert_ahead(const rs_text *text, rs_piece *piece) {
    rs_convert_ahead(&text->converter, piece);
}

/* Converts the held bytes and those that were skipped, into the spare piece. */
static bool confirm_converted(rs_text *text, const rs_piece *piece) {
    if (!piece->converted.size || !piece->size || piece->rewritten ||
        (piece->last && piece->converted_to < piece->size))
        return false;
    uint8_t bytes[RS_LONGEST_CHARACTER + RS_LONGEST_SKIP];
    memcpy(mempcpy(bytes, text->held, text->held_size), piece->data, piece->converted_from);
    rs_piece skipped = {.data = bytes, .size = text->held_size + piece->converted_from};
    rs_converter trial = text->converter;
    size_t left;
    bool invalid;
    return rs_convert(&trial, &skipped, &text->spare, &left, &invalid, &(recsep_error){0}) &&
           !left && !invalid;
}

static bool replace_with_converted(rs_text *text, rs_piece *piece, recsep_error *error) {
    hold(text, piece->data + piece->converted_to, piece->size - piece->converted_to);
    text->converter.just_replaced = false;
    RS_SWAP(rs_buffer, piece->buffer, piece->converted);
    piece->data = piece->buffer.data + RS_HEADROOM;
    piece->size = piece->buffer.size - RS_HEADROOM;
    piece->headroom = RS_HEADROOM;
    piece->lent = false;
    return rs_piece_prepend(piece, text->spare.data, text->spare.size, error);
}

/* Latin letters in UTF-16 are a zero at every other byte. */
static bool looks_wide(const uint8_t *head) {
    for (size_t at = 1; at < RS_WIDE_SAMPLE; at++)
        if (!head[at] == !head[at - 1])
            return false;
    return true;
}

static void look_at_head(rs_text *text, const rs_piece *piece) {
    uint64_t before = text->taken;
    text->taken += piece->size;
    if (text->past_head)
        return;
    text->past_head = text->taken >= sizeof text->head;
    memcpy(text->head + before, piece->data, RS_MIN(piece->size, sizeof text->head - before));
    text->looks_wide = text->past_head && !text->settings->encoding.data && looks_wide(text->head);
}

bool rs_text_accept(rs_text *text, rs_piece *piece, recsep_error *error) {
    look_at_head(text, piece);
    bool is_converted = confirm_converted(text, piece);
    if ((text->mode == RS_TEXT_UNDECIDED && !decide(text, piece, error)) ||
        (rs_text_moves_offsets(text) && !is_converted && !release_held(text, piece, error))) {
        piece->size = 0;
        return false;
    }
    bool ok = true;
    if (text->mode == RS_TEXT_CHECKED) {
        ok = check_utf8(text, piece, error);
    } else if (text->mode == RS_TEXT_REPAIRED) {
        ok = repair_utf8(text, piece, error);
    } else if (is_converted) {
        ok = replace_with_converted(text, piece, error);
    } else if (text->mode == RS_TEXT_CONVERTED) {
        ok = convert(text, piece, error);
    }
    if (!text->begun && piece->size) {
        text->begun = true;
        if (!text->settings->as_bytes && piece->size >= 3 &&
            memcmp(piece->data, RS_UTF8_MARK, 3) == 0)
            text->mark = 3;
        if (text->mode == RS_TEXT_CONVERTED && piece->size >= 3 &&
            memcmp(piece->data, SWAPPED_MARK, 3) == 0) {
            piece->size = 0;
            return rs_fail(
                error, RECSEP_BAD_TEXT, 0,
                "the byte-order mark is of the other order than %s; leave encoding unset",
                text->encoding);
        }
    }
    return ok;
}
