/* The rules as one pass over all of the input, a byte at a time, sharing no code with the library.
 */
#include "support.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct span {
    size_t start, end, after; /* the delimiter or line end lies from `end` to `after` */
} span;

typedef struct naive {
    const test_case *one;
    const char *data;
    size_t size;
    bytes spans;
    bool ends_unterminated;
    size_t broken_at;     /* where something opens that must not, or never closes */
    size_t broken_record; /* the start of the record that holds it, or SIZE_MAX */
} naive;

static bool fail_at(naive *self, size_t at, size_t record_start) {
    self->broken_at = at;
    self->broken_record = record_start;
    return false;
}

static bool is_set_to(const test_case *one, const char *name, const char *value) {
    return setting(one, name) && strcmp(setting(one, name), value) == 0;
}

static bool as_bytes(const test_case *one) {
    return is_set_to(one, "encoding", "bytes");
}

static void add_span(naive *self, size_t start, size_t end, size_t after) {
    append(&self->spans, &(span){start, end, after}, sizeof(span));
}

static bool has(const naive *self, size_t at, const char *text) {
    return at + strlen(text) <= self->size && memcmp(self->data + at, text, strlen(text)) == 0;
}

static size_t line_end_size(const naive *self, size_t at) {
    return has(self, at, "\r\n") ? 2 : has(self, at, "\r") || has(self, at, "\n");
}

static bool is_one_of(char byte, const char *listed) {
    return byte && strchr(listed, byte);
}

static bool is_space(char byte) {
    return is_one_of(byte, " \t\n\v\f\r");
}

/* PCRE2's interpreter, with its own handling of invalid UTF-8. */
static pcre2_code *compile(const test_case *one, const char *pattern, uint32_t options) {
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
    options |= PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX |
               (as_bytes(one) ? 0 : PCRE2_UTF | PCRE2_MATCH_INVALID_UTF);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text.data, text.size, options, &number, &offset, NULL);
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

static bool starts_field(const naive *self, size_t at, size_t record_start) {
    return at == record_start || (unsigned char)self->data[at - 1] < 0x20 ||
           is_one_of(self->data[at - 1], ",;|:=~^") ||
           has(self, at - 1, setting(self->one, "quote"));
}

static bool cut_delimited(naive *self) {
    const char *quote = setting(self->one, "quote");
    const char *escape = setting(self->one, "escape");
    const char *comment = setting(self->one, "comment");
    pcre2_code *regex = compile(self->one, setting(self->one, "regex"), 0);
    span next_match = {0};
    size_t start = 0;
    size_t after_delimiter = 0;
    size_t opened = 0;
    bool quoted = false;
    bool in_mid_field = false;
    for (size_t at = 0, size; at < self->size;) {
        bool in_comment = comment && has(self, start, comment);
        if (escape && !in_comment && has(self, at, escape)) {
            at += has(self, at + 1, "\r\n") ? 3 : 2;
        } else if (quote && !in_comment && has(self, at, quote)) {
            quoted = !quoted;
            in_mid_field =
                !setting(self->one, "quote-anywhere") && !starts_field(self, at, after_delimiter);
            opened = at++;
        } else if (!(size = delimiter_size(self, at, regex, &next_match)) ||
                   (quoted && !in_mid_field)) {
            at++;
        } else if (quoted) {
            break;
        } else if (is_set_to(self->one, "keep", "start")) {
            if (at > start)
                add_span(self, start, at, at);
            start = at;
            after_delimiter = at += size;
        } else {
            add_span(self, start, is_set_to(self->one, "keep", "end") ? at + size : at, at + size);
            start = after_delimiter = at += size;
        }
    }
    self->ends_unterminated = start < self->size && !quoted;
    if (self->ends_unterminated)
        add_span(self, start, self->size, self->size);
    if (regex)
        pcre2_code_free(regex);
    return !quoted || fail_at(self, opened, start);
}

static bool matches_at(const naive *self, const pcre2_code *regex, size_t start, size_t end) {
    span found;
    return search(regex, self->data + start, end - start, 0, 0, &found) && found.start == 0;
}

/* Where in this line a record begins, or SIZE_MAX. */
static size_t beginning(const naive *self, const pcre2_code *regex, size_t start, size_t end) {
    if (matches_at(self, regex, start, end))
        return start;
    while (!as_bytes(self->one) && start < end && (!self->data[start] || has(self, start, MARK)))
        start += self->data[start] ? strlen(MARK) : 1;
    return matches_at(self, regex, start, end) ? start : SIZE_MAX;
}

static bool cut_by_lines(naive *self) {
    pcre2_code *regex = compile(self->one, setting(self->one, "starts-with"), 0);
    span run = {SIZE_MAX, 0, 0};
    for (size_t start = 0, end; start < self->size; start = end + line_end_size(self, end)) {
        bool blank = !regex;
        for (end = start; end < self->size && !line_end_size(self, end); end++)
            blank &= self->data[end] == ' ' || self->data[end] == '\t';
        size_t first = regex ? beginning(self, regex, start, end) : SIZE_MAX;
        if ((blank || first != SIZE_MAX) && run.start != SIZE_MAX)
            add_span(self, run.start, run.end, run.after);
        if (blank || first != SIZE_MAX)
            run.start = first;
        else if (run.start == SIZE_MAX)
            run.start = start;
        run.end = end;
        run.after = end + (regex ? line_end_size(self, end) : 0);
    }
    if (run.start != SIZE_MAX)
        add_span(self, run.start, run.end, run.after);
    self->ends_unterminated = run.start != SIZE_MAX && run.end == self->size;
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
            return fail_at(self, inside - strlen(open), inside - strlen(open));
        add_span(self, inside - strlen(open), end, end);
    }
    return true;
}

static size_t after_tag(const naive *self, size_t at, const char *enders) {
    while (at && at < self->size && !is_one_of(self->data[at], enders))
        at = has(self, at, "\"")  ? after_next(self, at + 1, "\"")
             : has(self, at, "'") ? after_next(self, at + 1, "'")
                                  : at + 1;
    return at && at < self->size ? at + 1 : 0;
}

/* 0 if it is a string that never closes. */
static size_t after_json_token(const naive *self, size_t at) {
    static const char ends_word[] = "[]{},:\" \t\r\n\x1E";
    if (self->data[at] == '"') {
        for (at++; at < self->size && self->data[at] != '"';)
            at += self->data[at] == '\\' ? 2 : 1;
        return at < self->size ? at + 1 : 0;
    }
    if (is_one_of(self->data[at], ends_word))
        return at + 1;
    while (at < self->size && !is_one_of(self->data[at], ends_word))
        at++;
    return at;
}

typedef struct container {
    size_t start, key_start, key_end;
    bool is_object, wants_key;
} container;

/* Spells the place as a path, and compares that. The cases' paths quote every key but k. */
static bool is_at_path(const naive *self, const container *open, size_t depth) {
    bytes path = {0};
    append_text(&path, depth && open->is_object ? "" : ".");
    for (const container *one = open; one < open + depth; one++) {
        size_t key_size = one->wants_key ? 0 : one->key_end - one->key_start;
        append_text(&path, one->is_object ? "." : "[]");
        if (key_size && has(self, one->key_start, "\"k\""))
            append_text(&path, "k");
        else if (key_size && has(self, one->key_start, "\""))
            append(&path, self->data + one->key_start, key_size);
        else if (one->is_object)
            append_text(&path, "?");
    }
    bool same = strlen(path.data) == path.size && is_set_to(self->one, "json", path.data);
    clear(&path);
    return same;
}

static bool cut_json(naive *self) {
    container *open = plain_realloc(NULL, (self->size + 2) * sizeof *open);
    open[0] = (container){0}; /* the top level */
    size_t depth = 0;
    size_t record_start = SIZE_MAX;
    size_t at = 0;
    for (size_t next; at < self->size; at = next) {
        char byte = self->data[at];
        container *inner = &open[depth];
        next = at + (has(self, at, MARK) ? 3 : !byte || byte == 0x1A);
        if (next > at && !depth && !as_bytes(self->one))
            continue;
        bool is_value = !is_one_of(byte, "]},: \t\r\n\x1E");
        next = after_json_token(self, at);
        if (is_value && record_start == SIZE_MAX && is_at_path(self, open + 1, depth))
            record_start = at;
        if (!next || (is_one_of(byte, "]}") && !depth))
            break;
        if (is_value && inner->wants_key) {
            inner->key_start = at;
            inner->key_end = next;
        }
        if (is_one_of(byte, ",:"))
            inner->wants_key = byte == ',' && inner->is_object;
        if (is_one_of(byte, "[{")) {
            open[++depth] = (container){at, 0, 0, byte == '{', byte == '{'};
            continue;
        }
        depth -= is_one_of(byte, "]}");
        if (record_start != (is_one_of(byte, "]}") ? inner->start : at))
            continue;
        /* A word at the very end may be cut short. */
        self->ends_unterminated = next == self->size && !is_one_of(byte, "]}\"");
        if (self->ends_unterminated && depth)
            continue;
        add_span(self, record_start, next, next);
        record_start = SIZE_MAX;
    }
    free(open);
    bool in_word = self->ends_unterminated;
    self->ends_unterminated &= !depth;
    if (at == self->size && !depth)
        return true;
    size_t fault = at < self->size && self->data[at] != '"' ? at : self->size;
    return fail_at(self, record_start == SIZE_MAX || in_word ? fault : record_start, record_start);
}

static bool cut_xml(naive *self) {
    size_t depth = 0;
    size_t start = 0;
    for (size_t at = 0, next; at < self->size; at = next) {
        bool closing = has(self, at, "</r");
        char after = self->data[MIN(at + 2 + closing, self->size)];
        bool tag =
            (closing || has(self, at, "<r")) &&
            (at + 2 + closing == self->size || is_space(after) || after == '/' || after == '>');
        next = has(self, at, "<!--")        ? after_next(self, at + 4, "-->")
               : has(self, at, "<![CDATA[") ? after_next(self, at + 9, "]]>")
               : has(self, at, "<?")        ? after_next(self, at + 2, "?>")
               : has(self, at, "<!") && after >= 'A' && after <= 'Z' ? after_tag(self, at + 3, ">[")
               : tag                                                 ? after_tag(self, at + 2, ">")
                                                                     : at + 1;
        if (!next && tag && (depth || !closing))
            return fail_at(self, depth ? start : at, depth ? start : at);
        if (!next)
            return fail_at(self, at, depth ? start : SIZE_MAX);
        if (!tag || (closing && !depth))
            continue;
        start = depth ? start : at;
        depth = closing ? depth - 1 : depth + (self->data[next - 2] != '/');
        if (!depth)
            add_span(self, start, next, next);
    }
    return !depth || fail_at(self, start, start);
}

static bool holds_match(const test_case *one, const char *pattern, const record *it) {
    pcre2_code *code = compile(one, pattern, setting(one, "ignore-case") ? PCRE2_CASELESS : 0);
    span found;
    bool matched = search(code, it->value, it->size, 0, 0, &found);
    pcre2_code_free(code);
    return matched;
}

/* It knows the letters that the cases use. */
static bytes folded(const test_case *one, const char *text, size_t size) {
    static const char *const pairs[][2] = {
        {"\xE2\x84\xAA", "k"}, {"\xC5\xBF", "s"}, {"\xC3\x89", "\xC3\xA9"}};
    const naive source = {.data = text, .size = size};
    bool folds = setting(one, "ignore-case");
    bytes out = {0};
    append_text(&out, "");
    for (size_t at = 0; at < size;) {
        size_t pair = folds && !as_bytes(one) ? 0 : LENGTH(pairs);
        while (pair < LENGTH(pairs) && !has(&source, at, pairs[pair][0]))
            pair++;
        char byte = (char)(text[at] + (folds && text[at] >= 'A' && text[at] <= 'Z' ? 32 : 0));
        if (pair < LENGTH(pairs))
            append_text(&out, pairs[pair][1]);
        else
            append(&out, &byte, 1);
        at += pair < LENGTH(pairs) ? strlen(pairs[pair][0]) : 1;
    }
    return out;
}

static bool holds_bytes(const test_case *one, const char *sought, const record *it) {
    bytes needle = folded(one, sought, strlen(sought));
    bytes text = folded(one, it->value, it->size);
    bool found = memmem(text.data, text.size, needle.data, needle.size);
    clear(&needle);
    clear(&text);
    return found;
}

static bool passes_filters(const test_case *one, const record *it) {
    for (size_t i = 0; i < one->count; i++) {
        const char *name = one->settings[i].name;
        const char *value = one->settings[i].value;
        if ((strcmp(name, "contains") == 0 && !holds_bytes(one, value, it)) ||
            (strcmp(name, "lacks") == 0 && holds_bytes(one, value, it)) ||
            (strcmp(name, "match") == 0 && !holds_match(one, value, it)) ||
            (strcmp(name, "exclude") == 0 && holds_match(one, value, it)))
            return false;
    }
    return true;
}

/* Truncated and trimmed. */
static record shaped(const naive *self, span place) {
    const test_case *one = self->one;
    record it = {.value = self->data + place.start,
                 .size = place.end - place.start,
                 .delimiter = self->data + place.end,
                 .delimiter_size = place.after - place.end};
    size_t limit = number_setting(one, "max-length", SIZE_MAX);
    if (it.size > limit)
        for (it.size = limit; !as_bytes(one) && it.size && it.size + 3 > limit &&
                              (it.value[it.size] & 0xC0) == 0x80;)
            it.size--;
    for (; setting(one, "trim") && it.size && is_space(*it.value); it.size--)
        it.value++;
    while (setting(one, "trim") && it.size && is_space(it.value[it.size - 1]))
        it.size--;
    return it;
}

/* Whether `comment` or `skip-empty` drops it. */
static bool is_filler(const naive *self, span place) {
    const char *comment = setting(self->one, "comment");
    if (comment && place.end - place.start >= strlen(comment) && has(self, place.start, comment))
        return true;
    record it = shaped(self, place);
    bool may_be_padding =
        self->ends_unterminated && place.end == self->size && !as_bytes(self->one);
    while (may_be_padding && it.size && (!it.value[it.size - 1] || it.value[it.size - 1] == 0x1A))
        it.size--;
    return setting(self->one, "skip-empty") && !it.size;
}

static bool is_too_long(const test_case *one, const char *treatment, size_t size) {
    return is_set_to(one, "too-long", treatment) &&
           size > number_setting(one, "max-length", SIZE_MAX);
}

static bool reaches_hadoop_limit(const test_case *one, span place) {
    return (setting(one, "starts-with") ? place.end : place.after) - place.start >=
           number_setting(one, "mapreduce.input.linerecordreader.line.maxlength", SIZE_MAX);
}

static void split_file(const test_case *one, const bytes *input, size_t file, unsigned columns,
                       outcome *result) {
    size_t mark = !as_bytes(one) && input->size >= 3 && memcmp(input->data, MARK, 3) == 0 ? 3 : 0;
    naive self = {.one = one, .data = input->data + mark, .size = input->size - mark};
    bool whole = setting(one, "json")                                        ? cut_json(&self)
                 : setting(one, "xml")                                       ? cut_xml(&self)
                 : setting(one, "open")                                      ? cut_enclosed(&self)
                 : setting(one, "paragraphs") || setting(one, "starts-with") ? cut_by_lines(&self)
                                                                             : cut_delimited(&self);
    const span *spans = (const span *)(void *)self.spans.data;
    size_t count = self.spans.size / sizeof(span);
    size_t footer_end = count;
    while (footer_end && is_filler(&self, spans[footer_end - 1]))
        footer_end--;
    size_t i = 0;
    for (; i < count && !is_too_long(one, "error", spans[i].end - spans[i].start); i++) {
        record it = shaped(&self, spans[i]);
        it.file = file;
        it.number = i + 1;
        it.offset = spans[i].start ? spans[i].start + mark : 0;
        if (i >= number_setting(one, "skip-header", 0) &&
            i + number_setting(one, "skip-footer", 0) < footer_end &&
            !reaches_hadoop_limit(one, spans[i]) &&
            !is_too_long(one, "skip", spans[i].end - spans[i].start) &&
            !is_filler(&self, spans[i]) && passes_filters(one, &it))
            add_record(result, columns, it);
    }
    result->broken_at = whole ? RECSEP_UNKNOWN : self.broken_at + mark;
    result->has_both_faults = i == count && !whole && self.broken_record != SIZE_MAX &&
                              is_too_long(one, "error", self.size - self.broken_record);
    if (i < count || !whole) {
        result->status = RECSEP_BAD_DATA;
        result->error.file = file;
        result->error.offset = i < count                 ? spans[i].start + mark
                               : result->has_both_faults ? self.broken_record + mark
                                                         : result->broken_at;
    }
    clear(&self.spans);
}

outcome split_naively(const test_case *one, unsigned columns) {
    outcome result = {0};
    size_t file = 0;
    for (const test_case *at = one; at && !result.status; at = at->next)
        split_file(one, &at->input, file++, columns, &result);
    return result;
}
