#include "table/fields.h"

#include "base/utf8.h"
#include "base/words.h"
#include "table/values.h"

static bool parse_widths(rs_field_cutter *cutter, recsep_error *error) {
    rs_bytes text = cutter->settings->widths;
    RS_TRY((cutter->widths = malloc((text.size / 2 + 1) * sizeof(uint32_t))) ||
           rs_fail_memory(error));
    for (char *at = (char *)text.data;; at++) {
        at += strspn(at, " ");
        unsigned long width = *at >= '1' && *at <= '9' ? strtoul(at, &at, 10) : 0;
        at += strspn(at, " ");
        if (!width || width > INT32_MAX ||
            (*at != ',' && at != (const char *)text.data + text.size))
            return rs_fail_option(
                error, "widths takes numbers from 1, with commas between them, not \"%.100s\"",
                (const char *)text.data);
        cutter->widths[cutter->count++] = (uint32_t)width;
        if (!*at)
            return true;
    }
}

bool rs_field_cutter_init(rs_field_cutter *cutter, const rs_settings *settings,
                          const rs_kernel *kernel, recsep_error *error) {
    *cutter = (rs_field_cutter){
        .settings = settings, .quote = settings->field_quote, .escape = settings->field_escape};
    if (settings->widths.data)
        return parse_widths(cutter, error);
    if (!settings->extract.data)
        return true;
    RS_TRY(rs_regex_compile(&cutter->regex, settings->extract,
                            settings->as_bytes ? RS_REGEX_BYTES : 0U,
                            rs_option_name(RS_OPTION_extract), kernel, error) &&
           rs_regex_list_groups(&cutter->regex, &cutter->groups, &cutter->count, error));
    return cutter->count ||
           rs_fail_option(error,
                          "extract needs named groups, as in (?<level>\\w+), to make columns of");
}

void rs_field_cutter_free(rs_field_cutter *cutter) {
    free(cutter->widths);
    free(cutter->groups);
    rs_regex_free(&cutter->regex);
    *cutter = (rs_field_cutter){0};
}

static inline void add_cell(const rs_cut_space *space, rs_cut_row *row, rs_bytes text,
                            bool is_null) {
    if (row->count < space->capacity)
        space->cells[row->count] = (rs_cell){text.data, is_null ? 0 : (uint32_t)text.size, is_null};
    row->count++;
    row->has_text |= text.size && !is_null;
}

static void note_fault(rs_cut_row *row, rs_row_fault fault) {
    if (row->fault)
        return;
    row->fault = fault;
    row->faulty_field = row->count;
}

/* ---- By a separator ---- */

static inline bool is_separator_at(rs_bytes separator, const uint8_t *at, const uint8_t *end) {
    return *at == separator.data[0] && (size_t)(end - at) >= separator.size &&
           (separator.size == 1 || memcmp(at, separator.data, separator.size) == 0);
}

/* `escape` is -1 if there is none. Notes whether one was passed. */
static const uint8_t *find_separator(rs_bytes separator, int escape, const uint8_t *at,
                                     const uint8_t *end, bool *escaped) {
    for (; at < end && !is_separator_at(separator, at, end); at++) {
        if (*at == escape && at + 1 < end) {
            *escaped = true;
            at++;
        }
    }
    return at;
}

static const uint8_t *past_blanks(const rs_settings *settings, const uint8_t *at,
                                  const uint8_t *end) {
    while (settings->trim_fields && at < end && rs_is_blank(*at) &&
           !is_separator_at(settings->separator, at, end))
        at++;
    return at;
}

static rs_bytes without_escapes(rs_bytes text, uint8_t escape, uint8_t **space) {
    static const char letters[] = "nrtbfv0Z";
    uint8_t *start = *space;
    for (size_t at = 0; at < text.size; at++) {
        bool escaped = text.data[at] == escape && at + 1 < text.size;
        uint8_t byte = text.data[at += escaped];
        const char *letter = escaped && escape == '\\' && byte ? strchr(letters, byte) : NULL;
        *(*space)++ = letter ? (uint8_t)"\n\r\t\b\f\v\0\x1A"[letter - letters] : byte;
    }
    return (rs_bytes){start, (size_t)(*space - start)};
}

const uint8_t *rs_unquote(const rs_field_cutter *cutter, const uint8_t *at, const uint8_t *end,
                          uint8_t **space) {
    uint8_t quote = cutter->quote.data[0];
    uint8_t escape = cutter->escape.data ? cutter->escape.data[0] : quote;
    uint8_t *out = *space;
    for (; at < end; at++) {
        for (size_t plain = 8; plain == 8 && end - at > 8; at += plain, out += plain) {
            uint64_t word = rs_word_at(at);
            uint64_t marks = rs_word_holds(word, quote) | rs_word_holds(word, escape);
            memcpy(out, &word, sizeof word);
            if (marks)
                plain = (size_t)__builtin_ctzll(marks) / 8;
        }
        bool has_next = at + 1 < end;
        if (*at == quote && !(has_next && at[1] == quote))
            break;
        at += *at == quote || (*at == escape && has_next && (at[1] == quote || at[1] == escape));
        *out++ = *at;
    }
    *space = out;
    return at < end ? at + 1 : NULL;
}

static void cut_separated(const rs_field_cutter *cutter, rs_bytes record, rs_cut_space *space,
                          rs_cut_row *row) {
    const rs_settings *settings = cutter->settings;
    rs_bytes separator = settings->separator;
    bool backslash = cutter->escape.data && cutter->escape.data[0] == '\\';
    int escape = cutter->escape.data && !cutter->quote.data ? cutter->escape.data[0] : -1;
    const uint8_t *end = record.data + record.size;
    for (const uint8_t *start = record.data, *stop;; start = stop + separator.size) {
        const uint8_t *first = past_blanks(settings, start, end);
        bool quoted = cutter->quote.data && first < end && *first == cutter->quote.data[0];
        uint8_t *inside = space->text;
        const uint8_t *closed = quoted ? rs_unquote(cutter, first + 1, end, &space->text) : NULL;
        const uint8_t *rest = closed ? past_blanks(settings, closed, end) : quoted ? end : start;
        bool escaped = false;
        stop = find_separator(separator, escape, rest, end, &escaped);
        rs_bytes text = {start, (size_t)(stop - start)};
        text = settings->trim_fields ? rs_without_blanks(text) : text;
        if (closed && stop == rest) {
            add_cell(space, row, (rs_bytes){inside, (size_t)(space->text - inside)}, false);
        } else if (quoted) {
            note_fault(row, closed ? RS_TEXT_AFTER_QUOTE : RS_UNCLOSED_QUOTE);
            add_cell(space, row, text, false);
        } else {
            bool is_null = rs_is_null_field(settings, text) ||
                           (backslash && text.size == 2 && memcmp(text.data, "\\N", 2) == 0);
            add_cell(space, row,
                     escaped && !is_null ? without_escapes(text, (uint8_t)escape, &space->text)
                                         : text,
                     is_null);
        }
        if (stop == end)
            return;
    }
}

/* ---- By widths ---- */

/* The length of the ASCII that starts here, or a little less. */
static size_t ascii_length(const uint8_t *start, const uint8_t *end) {
    const uint8_t *at = start;
    while (end - at >= 8 && !(rs_word_at(at) & RS_EACH_BYTE(0x80)))
        at += 8;
    while (at < end && *at < 0x80)
        at++;
    return (size_t)(at - start);
}

static inline rs_bytes without_padding(const uint8_t *start, const uint8_t *stop,
                                       const uint8_t *record) {
    /* The padding's length cannot be predicted, so it is measured a word at a time. */
    for (; stop > start && stop - record >= 8; stop -= 8) {
        uint64_t others = rs_word_at(stop - 8) ^ RS_EACH_BYTE(' ');
        if (others) {
            stop -= __builtin_clzll(others) / 8;
            break;
        }
    }
    return rs_without_spaces((rs_bytes){start, (size_t)(RS_MAX(stop, start) - start)});
}

static void cut_by_widths(const rs_field_cutter *cutter, rs_bytes record, const rs_cut_space *space,
                          rs_cut_row *row) {
    const uint8_t *at = record.data;
    const uint8_t *end = at + record.size;
    const uint8_t *ascii_end = cutter->settings->as_bytes ? end : at + ascii_length(at, end);
    for (size_t i = 0; i < cutter->count; i++) {
        const uint8_t *start = at;
        size_t left = cutter->widths[i];
        while (left > (size_t)(ascii_end - at) && ascii_end < end) {
            left -= (size_t)(ascii_end - at) + 1;
            at = ascii_end + rs_utf8_next(ascii_end, (size_t)(end - ascii_end)).size;
            ascii_end = at + ascii_length(at, end);
        }
        at += RS_MIN(left, (size_t)(end - at));
        rs_bytes text = without_padding(start, at, record.data);
        add_cell(space, row, text,
                 !text.size || rs_is_null_text(cutter->settings, text.data, text.size));
    }
    if (without_padding(at, end, record.data).size)
        note_fault(row, RS_PAST_LAST_WIDTH);
}

/* ---- By a regex ---- */

static bool cut_by_regex(const rs_field_cutter *cutter, rs_bytes record, bool is_text,
                         const rs_cut_space *space, rs_cut_row *row, recsep_error *error) {
    rs_subject subject = rs_subject_of(record.data, 0, (int64_t)record.size, is_text);
    rs_groups found;
    rs_outcome outcome =
        rs_regex_find_groups(&cutter->regex, space->matcher, &subject,
                             cutter->groups[cutter->count - 1].number, &found, error);
    RS_TRY(outcome != RS_MATCH_FAILED);
    if (outcome != RS_MATCH)
        note_fault(row, RS_NO_EXTRACT_MATCH);
    for (size_t i = 0; i < cutter->count; i++) {
        rs_bytes text =
            outcome == RS_MATCH ? rs_group_text(&found, cutter->groups[i].number) : (rs_bytes){0};
        bool is_null = !text.data || rs_is_null_text(cutter->settings, text.data, text.size);
        text.data = text.data ? text.data : record.data;
        add_cell(space, row, cutter->settings->trim_fields ? rs_without_blanks(text) : text,
                 is_null);
    }
    return true;
}

bool rs_cut_fields(const rs_field_cutter *cutter, rs_bytes record, bool is_text,
                   rs_cut_space *space, rs_cut_row *row, recsep_error *error) {
    rs_cut_row cut = {0};
    bool ok = true;
    if (cutter->widths)
        cut_by_widths(cutter, record, space, &cut);
    else if (cutter->groups)
        ok = cut_by_regex(cutter, record, is_text, space, &cut, error);
    else
        cut_separated(cutter, record, space, &cut);
    *row = cut;
    return ok;
}
