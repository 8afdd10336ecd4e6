/* The rules as one pass over all of the input, a byte at a time, sharing no code with the library.
 */
#include "support.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct span {
    size_t start, end, after;
} span;

typedef struct naive {
    const test_case *one;
    const char *data;
    size_t size;
    bytes spans;
} naive;

static void add_span(naive *self, size_t start, size_t end, size_t after) {
    append(&self->spans, &(span){start, end, after}, sizeof(span));
}

static bool has(const naive *self, size_t at, const char *text) {
    return at + strlen(text) <= self->size && memcmp(self->data + at, text, strlen(text)) == 0;
}

static size_t line_end_size(const naive *self, size_t at) {
    return has(self, at, "\r\n") ? 2 : has(self, at, "\r") || has(self, at, "\n");
}

static bool is_space(char byte) {
    return byte && strchr(" \t\n\v\f\r", byte);
}

/* PCRE2's interpreter, with its own handling of invalid UTF-8. */
static pcre2_code *compile(const char *pattern) {
    if (!pattern)
        return NULL;
    bytes text = {0};
    append_text(&text, "(*ANYCRLF)(?:");
    for (const char *at = pattern; *at; at++) {
        append(&text, at, 1);
        if (*at == '$' || (*at == '^' && (at == pattern || at[-1] != '[')))
            append_text(&text, "(?!(?<=\\r)\\n)");
    }
    append_text(&text, ")\\r{0}");
    int number;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text.data, text.size,
                      PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF,
                      &number, &offset, NULL);
    clear(&text);
    if (!code)
        abort();
    return code;
}

static bool search(const pcre2_code *code, const char *data, size_t size, size_t from,
                   uint32_t options, span *found) {
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    bool matched = pcre2_match(code, (PCRE2_SPTR)data, size, from, options, match, NULL) >= 0;
    const size_t *edges = pcre2_get_ovector_pointer(match);
    *found = matched ? (span){edges[0], edges[1], 0} : (span){SIZE_MAX, SIZE_MAX, 0};
    pcre2_match_data_free(match);
    return matched;
}

static size_t delimiter_size(const naive *self, size_t at, const pcre2_code *regex,
                             span *next_match) {
    const char *delimiter = setting(self->one, "delimiter");
    if (regex && (!at || next_match->start < at))
        search(regex, self->data, self->size, at, PCRE2_NOTEMPTY, next_match);
    if (regex)
        return next_match->start == at ? next_match->end - at : 0;
    if (!delimiter)
        return line_end_size(self, at);
    size_t size = has(self, at, delimiter) ? strlen(delimiter) : 0;
    return size + (size && setting(self->one, "eol") ? line_end_size(self, at + size) : 0);
}

static bool cut_delimited(naive *self) {
    const char *keep = setting(self->one, "keep");
    const char *quote = setting(self->one, "quote");
    const char *escape = setting(self->one, "escape");
    pcre2_code *regex = setting(self->one, "regex") ? compile(setting(self->one, "regex")) : NULL;
    span next_match = {0};
    size_t start = 0;
    bool quoted = false;
    for (size_t at = 0, size; at < self->size;) {
        if (escape && has(self, at, escape)) {
            at += has(self, at + 1, "\r\n") ? 3 : 2;
        } else if (quote && has(self, at, quote)) {
            quoted = !quoted;
            at++;
        } else if (quoted || !(size = delimiter_size(self, at, regex, &next_match))) {
            at++;
        } else if (keep && strcmp(keep, "start") == 0) {
            if (at > start)
                add_span(self, start, at, at);
            start = at;
            at += size;
        } else {
            add_span(self, start, keep && strcmp(keep, "end") == 0 ? at + size : at, at + size);
            start = at += size;
        }
    }
    if (start < self->size && !quoted)
        add_span(self, start, self->size, self->size);
    if (regex)
        pcre2_code_free(regex);
    return !quoted;
}

static bool cut_by_lines(naive *self) {
    pcre2_code *regex =
        setting(self->one, "starts-with") ? compile(setting(self->one, "starts-with")) : NULL;
    span run = {SIZE_MAX, 0, 0};
    for (size_t start = 0, end; start < self->size; start = end + line_end_size(self, end)) {
        bool blank = !regex;
        for (end = start; end < self->size && !line_end_size(self, end); end++)
            blank &= self->data[end] == ' ' || self->data[end] == '\t';
        span found;
        bool begins = regex && search(regex, self->data + start, end - start, 0, 0, &found) &&
                      found.start == 0;
        if ((blank || begins) && run.start != SIZE_MAX)
            add_span(self, run.start, run.end, run.end);
        run = (span){blank                             ? SIZE_MAX
                     : begins || run.start == SIZE_MAX ? start
                                                       : run.start,
                     end, 0};
    }
    if (run.start != SIZE_MAX)
        add_span(self, run.start, run.end, run.end);
    if (regex)
        pcre2_code_free(regex);
    return true;
}

/* The position after the next occurrence, or 0. */
static size_t after_next(const naive *self, size_t at, const char *text) {
    for (; at < self->size; at++)
        if (has(self, at, text))
            return at + strlen(text);
    return 0;
}

static bool cut_enclosed(naive *self) {
    const char *open = setting(self->one, "open");
    for (size_t end = 0, inside; (inside = after_next(self, end, open));) {
        if (!(end = after_next(self, inside, setting(self->one, "close"))))
            return false;
        add_span(self, inside - strlen(open), end, end);
    }
    return true;
}

static size_t after_tag(const naive *self, size_t at, const char *enders) {
    while (at && at < self->size && !strchr(enders, self->data[at]))
        at = has(self, at, "\"")  ? after_next(self, at + 1, "\"")
             : has(self, at, "'") ? after_next(self, at + 1, "'")
                                  : at + 1;
    return at && at < self->size ? at + 1 : 0;
}

static bool cut_xml(naive *self) {
    size_t depth = 0;
    size_t start = 0;
    for (size_t at = 0, next; at < self->size; at = next) {
        bool closing = has(self, at, "</r");
        char after = self->data[MIN(at + 2 + closing, self->size)];
        bool tag = (closing || has(self, at, "<r")) &&
                   (!after || is_space(after) || after == '/' || after == '>');
        next = has(self, at, "<!--")        ? after_next(self, at + 4, "-->")
               : has(self, at, "<![CDATA[") ? after_next(self, at + 9, "]]>")
               : has(self, at, "<?")        ? after_next(self, at + 2, "?>")
               : has(self, at, "<!") && after >= 'A' && after <= 'Z' ? after_tag(self, at + 3, ">[")
               : tag                                                 ? after_tag(self, at + 2, ">")
                                                                     : at + 1;
        if (!next)
            return false;
        if (!tag || (closing && !depth))
            continue;
        start = depth ? start : at;
        depth = closing ? depth - 1 : depth + (self->data[next - 2] != '/');
        if (!depth)
            add_span(self, start, next, next);
    }
    return !depth;
}

static bool holds_match(const test_case *one, const char *option, const char *value, size_t size) {
    pcre2_code *code = compile(setting(one, option));
    span found;
    bool matched = search(code, value, size, 0, 0, &found);
    pcre2_code_free(code);
    return matched;
}

static bool select_value(const test_case *one, const char **value, size_t *size) {
    size_t limit = number_setting(one, "max-length", SIZE_MAX);
    if (*size > limit && strcmp(setting(one, "too-long"), "skip") == 0)
        return false;
    if (*size > limit)
        for (*size = limit; *size && *size + 3 > limit && ((*value)[*size] & 0xC0) == 0x80;)
            --*size;
    for (; setting(one, "trim") && *size && is_space(**value); --*size)
        ++*value;
    while (setting(one, "trim") && *size && is_space((*value)[*size - 1]))
        --*size;
    const char *contains = setting(one, "contains");
    return (*size || !setting(one, "skip-empty")) &&
           (!contains || memmem(*value, *size, contains, strlen(contains))) &&
           (!setting(one, "match") || holds_match(one, "match", *value, *size)) &&
           (!setting(one, "exclude") || !holds_match(one, "exclude", *value, *size));
}

outcome split_naively(const test_case *one, unsigned columns) {
    size_t mark = one->input.size >= 3 && memcmp(one->input.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    naive self = {.one = one, .data = one->input.data + mark, .size = one->input.size - mark};
    bool closed = setting(one, "xml")    ? cut_xml(&self)
                  : setting(one, "open") ? cut_enclosed(&self)
                  : setting(one, "paragraphs") || setting(one, "starts-with")
                      ? cut_by_lines(&self)
                      : cut_delimited(&self);
    outcome result = {.status = closed ? RECSEP_OK : RECSEP_BAD_DATA};
    const span *spans = (const span *)(void *)self.spans.data;
    size_t count = self.spans.size / sizeof(span);
    bool refuses = setting(one, "too-long") && strcmp(setting(one, "too-long"), "error") == 0;
    for (size_t i = 0; i < count; i++) {
        const char *value = self.data + spans[i].start;
        size_t size = spans[i].end - spans[i].start;
        if (refuses && size > number_setting(one, "max-length", SIZE_MAX)) {
            result.status = RECSEP_BAD_DATA;
            break;
        }
        if (i >= number_setting(one, "skip-header", 0) &&
            i + number_setting(one, "skip-footer", 0) < count &&
            spans[i].after - spans[i].start <
                number_setting(one, "mapreduce.input.linerecordreader.line.maxlength", SIZE_MAX) &&
            select_value(one, &value, &size))
            add_record(&result, columns, i + 1, spans[i].start ? spans[i].start + mark : 0, value,
                       size);
    }
    clear(&self.spans);
    return result;
}
