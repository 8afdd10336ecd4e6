/* A table as the manual gives it, a byte at a time. It knows only what random_table makes. */
#include "tables.h"

typedef struct dialect {
    const test_case *settings;
    const char *separator, *delimiter, *comment, *null;
    char quote, escape;
    bool trim;
} dialect;

typedef struct row {
    char *fields[MOST_FIELDS + 1];
    size_t count, number;
    bool has_text, is_bad;
} row;

typedef struct span {
    char *text;
    size_t number;
} span;

static bool starts(const char *text, const char *start) {
    return start && strncmp(text, start, strlen(start)) == 0;
}

static dialect dialect_of(const test_case *one) {
    dialect it = {one,
                  setting(one, "separator"),
                  setting(one, "delimiter"),
                  setting(one, "comment"),
                  setting(one, "null"),
                  .trim = setting(one, "trim")};
    if (setting(one, "escape"))
        it.escape = *setting(one, "escape");
    if (setting(one, "quote"))
        it.quote = *setting(one, "quote");
    else if (it.separator && !it.separator[1] && strchr(it.escape ? ",;|" : ",;|\t", *it.separator))
        it.quote = '"';
    if (it.escape == it.quote)
        it.escape = 0;
    return it;
}

static size_t line_end(const char *text) {
    return starts(text, "\r\n") ? 2 : *text == '\r' || *text == '\n';
}

static size_t delimiter_at(const dialect *it, const char *text) {
    if (!it->delimiter)
        return line_end(text);
    size_t size = starts(text, it->delimiter) ? strlen(it->delimiter) : 0;
    return size && !strpbrk(it->delimiter, "\r\n") ? size + line_end(text + size) : size;
}

/* Where the record ends, or NULL if that is in quotes. */
static char *record_end(const dialect *it, char *at) {
    bool is_comment = starts(at, it->comment);
    bool quoted = false;
    for (const char *field = at; *at;) {
        if (*at == it->escape && !is_comment && (quoted || !it->quote)) {
            at += starts(at + 1, "\r\n") ? 3 : at[1] ? 2 : 1;
        } else if (quoted) {
            bool doubled = *at == it->quote && at[1] == it->quote;
            quoted = doubled || *at != it->quote;
            at += 1 + doubled;
        } else if (delimiter_at(it, at)) {
            break;
        } else {
            if (*at == it->quote && !is_comment)
                quoted = at == field + (it->trim ? strspn(field, " \t") : 0);
            else if (at >= field && starts(at, it->separator))
                field = at + strlen(it->separator);
            at++;
        }
    }
    return quoted ? NULL : at;
}

static void add_field(row *to, const char *text) {
    bytes copy = {0};
    if (text && to->count <= MOST_FIELDS) {
        append_text(&copy, text);
        to->fields[to->count] = copy.data;
    }
    to->count++;
    to->has_text |= text && *text;
}

static void strip_ends(bytes *text, const char *padding) {
    while (text->size && strchr(padding, text->data[text->size - 1]))
        text->data[--text->size] = 0;
    size_t lead = strspn(text->data, padding);
    memmove(text->data, text->data + lead, (text->size -= lead) + 1);
}

static const char *past_padding(const dialect *it, const char *at) {
    while (it->trim && (*at == ' ' || *at == '\t') && !starts(at, it->separator))
        at++;
    return at;
}

static bool is_null(const dialect *it, const char *text) {
    return (it->null && strcmp(text, it->null) == 0) ||
           (it->escape == '\\' && strcmp(text, "\\N") == 0);
}

static void unescape(const dialect *it, const char *at, bytes *to) {
    static const char letters[] = "nrtbfvZ0";
    for (; *at; at++) {
        bool escaped = *at == it->escape && !it->quote && at[1];
        at += escaped;
        const char *letter = escaped && it->escape == '\\' ? strchr(letters, *at) : NULL;
        append(to, letter ? &("\n\r\t\b\f\v\x1A" FOR_A_NUL)[letter - letters] : at, 1);
    }
}

static const char *take_field(const dialect *it, const char *start, row *to) {
    bytes value = {0};
    bytes raw = {0};
    append_text(&value, "");
    const char *at = past_padding(it, start);
    const char *closed = NULL;
    bool quoted = it->quote && *at == it->quote;
    for (at += quoted; quoted && *at && !closed; at++) {
        if (*at == it->quote && at[1] != it->quote)
            closed = past_padding(it, at + 1);
        else if (*at == it->quote ||
                 (*at == it->escape && (at[1] == it->quote || at[1] == it->escape)))
            append(&value, ++at, 1);
        else
            append(&value, at, 1);
    }
    for (at = closed ? closed : at; *at && !starts(at, it->separator); at++)
        at += *at == it->escape && !it->quote && at[1];
    append(&raw, start, (size_t)(at - start));
    strip_ends(&raw, it->trim ? " \t" : "");
    to->is_bad |= quoted && at != closed;
    if (!quoted)
        unescape(it, raw.data, &value);
    bool is_dump = !it->quote && it->escape == '\\' && it->null && *it->null;
    add_field(to, quoted ? (at == closed ? value.data : raw.data)
                  : (!raw.size && !is_dump) || is_null(it, raw.data) ? NULL
                                                                     : value.data);
    clear(&value);
    clear(&raw);
    return at;
}

static void cut_by_widths(const dialect *it, const char *at, row *to) {
    for (char *list = (char *)setting(it->settings, "widths"); *list; list += *list == ',') {
        const char *start = at;
        for (size_t left = strtoul(list, &list, 10); left && *at; left--)
            while ((*++at & 0xC0) == 0x80) {
            }
        bytes text = {0};
        append(&text, start, (size_t)(at - start));
        strip_ends(&text, " ");
        add_field(to, !text.size || is_null(it, text.data) ? NULL : text.data);
        clear(&text);
    }
    to->is_bad = at[strspn(at, " ")];
}

/* As ^(?<a>[^=]*)=(?<b>[^=]*)(?:=(?<c>[^=]*))? does. */
static void cut_as_the_regex(const dialect *it, const char *at, row *to) {
    to->is_bad = to->has_text = !strchr(at, '=');
    for (at = to->is_bad ? NULL : at; to->count < 3;) {
        bytes text = {0};
        append(&text, at, at ? strcspn(at, "=") : 0);
        add_field(to, !at || is_null(it, text.data) ? NULL : text.data);
        at = at && at[text.size] ? at + text.size + 1 : NULL;
        clear(&text);
    }
}

static row cut(const dialect *it, span record) {
    row made = {.number = record.number};
    if (setting(it->settings, "widths"))
        cut_by_widths(it, record.text, &made);
    else if (!it->separator)
        cut_as_the_regex(it, record.text, &made);
    else
        for (const char *at = record.text; *(at = take_field(it, at, &made));)
            at += strlen(it->separator);
    return made;
}

static void clear_row(row *one) {
    for (size_t i = 0; i <= MOST_FIELDS; i++)
        free(one->fields[i]);
}

static bool is_blank(const dialect *it, const char *text) {
    return !text[strspn(text, " \t\r\n\x1A")] && !(it->separator && strstr(text, it->separator));
}

/* Ends each record of `text` with a NUL, and lists those that are no title, comment or footer. */
static bool list_records(const dialect *it, char *text, bytes *list) {
    size_t number = 0;
    while (*text) {
        char *end = record_end(it, text);
        if (!end)
            return false;
        span record = {text, ++number};
        text = end + delimiter_at(it, end);
        *end = 0;
        if (number > number_setting(it->settings, "skip-header", 0) &&
            !starts(record.text, it->comment))
            append(list, &record, sizeof record);
    }
    for (bool blank = setting(it->settings, "skip-footer"); blank && list->size;)
        blank = is_blank(it, ((span *)(list->data + (list->size -= sizeof(span))))->text);
    return true;
}

static bool take_order(const row *header, size_t width, size_t *order) {
    size_t found = 0;
    for (size_t name = 0; header->count == width && name < width; name++)
        for (size_t place = 0; place < width; place++)
            if (header->fields[place] && *header->fields[place] == (char)('a' + name)) {
                order[name] = place;
                found++;
            }
    return found == width;
}

static bool add_file(const dialect *it, size_t width, const bytes *input, bytes *rows) {
    bytes text = {0};
    bytes records = {0};
    append(&text, input->data, input->size);
    bool ok = list_records(it, text.data, &records);
    uint64_t heads = number_setting(it->settings, "header", !!it->separator);
    size_t order[MOST_FIELDS];
    for (size_t i = 0; i < width; i++)
        order[i] = i;
    bool is_first = !heads && it->separator && setting(it->settings, "schema");
    bool spare = false;
    for (size_t i = 0; ok && i < records.size / sizeof(span); i++) {
        span record = ((span *)records.data)[i];
        bool blank = is_blank(it, record.text);
        if (blank && (*record.text || width > 1 || !it->separator || heads))
            continue;
        row one = cut(it, record);
        if (is_first && !blank)
            spare = one.count == width + 1 && !one.fields[width];
        is_first &= blank;
        const char *wanted = setting(it->settings, "contains");
        if (heads || (wanted && !strstr(record.text, wanted)) ||
            (setting(it->settings, "skip-empty") && !one.has_text)) {
            ok = !heads || --heads || take_order(&one, width, order);
            clear_row(&one);
            continue;
        }
        one.is_bad |= one.count != width + spare || (spare && one.fields[width]);
        row ordered = one;
        for (size_t name = 0; name < width; name++)
            ordered.fields[name] = one.fields[order[name]];
        append(rows, &ordered, sizeof ordered);
    }
    clear(&text);
    clear(&records);
    return ok;
}

static void find_types(const table_case *table, const dialect *it, const row *rows, size_t count,
                       naive_type *types) {
    const char *given = setting(it->settings, "decimal-mark");
    const char *mark = given ? given : it->separator && !strcmp(it->separator, ",") ? "." : "";
    const char **texts = plain_realloc(NULL, (count + 1) * sizeof *texts);
    for (size_t name = 0; name < table->width; name++) {
        size_t good = 0;
        for (size_t i = 0; i < count && !setting(it->settings, "infer"); i++)
            if (!rows[i].is_bad)
                texts[good++] = rows[i].fields[name];
        types[name] =
            table->declared[name] ? *table->declared[name] : infer_naively(texts, good, *mark);
        if (given)
            types[name].mark = *given;
    }
    free(texts);
}

static void add_row(outcome *to, const row *one, const naive_type *types, const char *columns) {
    char text[64];
    for (const char *at = columns; *at; at += strcspn(at, ","), at += *at == ',') {
        if (*at == '_') {
            snprintf(text, sizeof text, "_number l 0/%zu;", one->number);
            append_text(&to->records, text);
            continue;
        }
        snprintf(text, sizeof text, "%c %s ", *at, types[*at - 'a'].format);
        append_text(&to->records, text);
        if (!add_naive_value(&to->records, types[*at - 'a'], one->fields[*at - 'a']))
            append_text(&to->records, "null");
        append_text(&to->records, ";");
    }
    to->count++;
}

naive_table read_table_naively(const table_case *table) {
    dialect it = dialect_of(table->files);
    naive_table result = {0};
    bytes list = {0};
    append_text(&list, "");
    for (size_t i = 0; !i || table->files[i - 1].next; i++)
        result.count_fails |= !add_file(&it, table->width, &table->files[i].input, &list);
    row *rows = (row *)list.data;
    size_t count = list.size / sizeof *rows;
    char all[] = "a,b,c,d,e,f,g,h,i,j,k,l";
    all[2 * table->width - 1] = 0;
    const char *columns = setting(it.settings, "columns") ? setting(it.settings, "columns") : all;
    const char *mode = setting(it.settings, "bad-rows");
    naive_type types[MOST_FIELDS] = {0};
    find_types(table, &it, rows, 0, types);
    bool fails = false;
    bytes unused = {0};
    for (row *one = rows; one < rows + count; one++) {
        result.count_fails |= one->is_bad && !mode;
        for (size_t name = 0; name < table->width; name++, unused.size = 0) {
            if (add_naive_value(&unused, types[name], one->fields[name]))
                continue;
            one->is_bad |= !!mode;
            result.may_fail = !mode;
            const char *chosen = strchr(columns, (int)('a' + name));
            fails |= !mode && chosen && (chosen == columns || chosen[-1] == ',');
        }
    }
    find_types(table, &it, rows, count, types);
    bool keeps = mode && strcmp(mode, "keep") == 0;
    for (row *one = rows; one < rows + count; clear_row(one++)) {
        if (one->is_bad && !keeps)
            continue;
        add_row(&result.rows, one, types, columns);
        append_text(&result.rows.records, one->is_bad ? "bad\n" : "\n");
    }
    result.rows.status = fails || result.count_fails ? RECSEP_BAD_DATA : RECSEP_OK;
    clear(&unused);
    clear(&list);
    return result;
}
