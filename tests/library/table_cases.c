/* Random tables: mostly plain rows, so that the shortcuts run, with odd ones among them. */
#include "tables.h"

static void add_digits(dice *chance, bytes *to, size_t most) {
    for (size_t i = 0, size = 1 + roll(chance, most); i < size; i++)
        append(to, i || size == 1 ? &"0123456789"[roll(chance, 10)] : &"123456789"[roll(chance, 9)],
               1);
}

static void add_moment(dice *chance, bytes *to, naive_type type) {
    char text[80];
    size_t year = roll(chance, 4) ? 1960 + roll(chance, 80) : 2 + roll(chance, 9997);
    size_t month = 1 + roll(chance, 12);
    size_t day = 1 + roll(chance, roll(chance, 8) ? 12 : month == 2 ? 28 : 30);
    if (type.order == 'y')
        snprintf(text, sizeof text, "%04zu-%02zu-%02zu", year, month, day);
    else if (type.order == 'd' && !roll(chance, 4))
        snprintf(text, sizeof text, "%02zu.%02zu.%04zu", day, month, year);
    else
        snprintf(text, sizeof text, "%02zu/%0*zu/%04zu", type.order == 'd' ? day : month,
                 roll(chance, 4) ? 2 : 1, type.order == 'd' ? month : day, year);
    append_text(to, text);
    if (type.format[1] == 'd')
        return;
    size_t second = roll(chance, 86400);
    snprintf(text, sizeof text, "%s%02zu:%02zu:%02zu", PICK(chance, " ", "T"), second / 3600,
             second / 60 % 60, second % 60);
    append_text(to, text);
    append_text(to, PICK(chance, "", "", "", "", ".5", ".25", ".125", ".000123", ".123456000"));
    if (strstr(type.format, "UTC"))
        append_text(to,
                    PICK(chance, "Z", "Z", "+00", "+00:00", "+01", "-03:30", "-0330", " +05:45"));
}

static void add_plain_value(dice *chance, bytes *to, naive_type type) {
    char kind = *type.format;
    if (kind == 'b') {
        append_text(to, PICK(chance, "true", "false", "TRUE", "False"));
    } else if (kind == 't') {
        add_moment(chance, to, type);
    } else if (kind == 'u' || kind == 'z') {
        for (size_t left = 1 + roll(chance, 3); left; left--)
            append_text(to, PICK(chance, "x", "two words", "\xC3\xA9", "\xE4\xB8\xAD", "12",
                                 "a text of twenty-nine letters"));
    } else {
        append_text(to, PICK(chance, "", "", "-"));
        add_digits(chance, to, kind == 'l' ? 18 : kind == 'c' ? 2 : kind == 's' ? 4 : 7);
        if (strchr("dfg", kind) && roll(chance, 4)) {
            append(to, &type.mark, 1);
            add_digits(chance, to, kind == 'd' ? 2 : 10);
        }
        if (strchr("fg", kind) && !roll(chance, 8))
            append_text(to, PICK(chance, "e5", "E-20", "e+22", "e23", "e-7"));
    }
}

static const char *odd_number(dice *chance) {
    return PICK(
        chance, "007", "+5", "-0", "-", "1.5", "1,5", "1,234", ".5", "5.", "-.5", "0.0", "00", "1e",
        "0e0", "1e400", "1e-400", "4.9e-324", "1.7976931348623157e308", "3.5e38", "1e-46", "nan",
        "-inf", "Infinity", "0x10", "127", "128", "-128", "-129", "32768", "-32768", "2147483647",
        "2147483648", "-2147483648", "999999999999999", "9007199254740992", "9007199254740993",
        "9007199254740992.0", "9007199254740991.5", "9223372036854775807", "9223372036854775808",
        "-9223372036854775808", "0.12345678901234567", "0.123456789012345678", "1.2345678901234567",
        "1.23456789012345678", "0.000000000000000000001", "1.000000059604644775390626",
        "9999999.99", "10000000", "1.005", "1.500", "9999999999999999999999999999.9999999999",
        "340282366920938463463374607431768211456");
}

static const char *odd_moment(dice *chance) {
    return PICK(chance, "2024-02-29", "2023-02-29", "1900-02-29", "2000-02-29", "2024-04-31",
                "0000-01-01", "0001-01-01", "9999-12-31", "2024-13-01", "2024-00-10", "2024/12/31",
                "31.12.2024", "31/12/2024", "12/31/2024", "2024-12-31 24:00:00",
                "2024-12-31 23:59:60", "2024-12-31 23:60:00", "2024-12-31T3:04",
                "2024-12-31 03:04:05.1234567", "1969-12-31 23:59:59.999999", "2024-12-31 03:04Z",
                "0001-01-01 00:00+01", "0001-01-01 00:00:00+01", "9999-12-31 23:30:00-00:30",
                "2024-12-31 03:04:05+24", "2024-12-31 03:04:05+01:60", "12.31.2024",
                "2024-12-31 03:04:05");
}

void add_random_value(dice *chance, bytes *to, naive_type type, size_t rarity) {
    size_t start = to->size;
    size_t oddity = roll(chance, rarity) ? 0 : 1 + roll(chance, 4);
    append_text(to, oddity == 1 ? PICK(chance, "", " ") : "");
    if (oddity == 3)
        append_text(to, *type.format == 't' ? odd_moment(chance) : odd_number(chance));
    else if (oddity == 4)
        append_text(to, PICK(chance, "", "", "NA", "N/A", "null", "NULL", "\\N", "t", "No", "1"));
    else
        add_plain_value(chance, to, type);
    append_text(to, oddity == 1 ? " " : "");
    size_t at = oddity == 2 ? start + roll(chance, to->size - start) : 0;
    if (oddity == 2 && to->data[at] > 0)
        to->data[at] = "0129/:-+.,eETZ \x10\x14\x19"[roll(chance, 18)];
}

/* How a table is written. */
typedef struct style {
    const char *separator, *delimiter, *quote, *escape, *comment, *null;
    size_t widths[MOST_FIELDS];
    naive_type types[MOST_FIELDS];
    size_t odd_values, odd_text, dirt, quoting; /* each is one in so many */
    bool trim, spare;
} style;

static const char *odd_piece(dice *chance, const style *it) {
    return PICK(chance, it->separator, it->separator, it->delimiter, it->quote, it->quote,
                it->escape, it->comment, "\"", "\\", " ", "\t", "\n", "\r\n", "|", "n", ":", "x");
}

static void add_field(dice *chance, const style *it, size_t name, bytes *to) {
    bytes value = {0};
    bool is_text = *it->types[name].format == 'u';
    add_random_value(chance, &value, it->types[name], it->odd_values);
    while (is_text && (*it->quote || *it->escape) && !roll(chance, it->odd_text))
        append_text(&value, odd_piece(chance, it));
    if (!roll(chance, 12)) {
        value.size = 0;
        append_text(&value, roll(chance, 2) ? it->null : "");
    }
    bool quoted =
        *it->quote && (!roll(chance, it->quoting) || strpbrk(value.data, "\r\n\"'") ||
                       strpbrk(value.data, it->separator) || strpbrk(value.data, it->delimiter));
    append_text(to, it->trim ? PICK(chance, "", "", "", "", "", " ") : "");
    append_text(to, quoted ? it->quote : "");
    size_t characters = 0;
    for (const char *at = value.data; *at; at++) {
        if (quoted && (*at == *it->quote || *at == *it->escape))
            append_text(to, *it->escape ? it->escape : it->quote);
        else if (!*it->quote && (*at == *it->escape || strchr(it->separator, *at) ||
                                 strchr(it->delimiter, *at) || *at == '\n'))
            append_text(to, it->escape);
        append(to, at, 1);
        characters += (*at & 0xC0) != 0x80;
    }
    append_text(to, quoted ? it->quote : "");
    append_text(to, it->trim ? PICK(chance, "", "", "", "", "", "  ") : "");
    for (; characters < it->widths[name]; characters++)
        append_text(to, " ");
    clear(&value);
}

static void add_row(dice *chance, const style *it, const size_t *order, size_t width, bytes *to) {
    bool is_empty = !roll(chance, 40);
    for (size_t i = 0; i < width; i++) {
        append_text(to, i ? it->separator : "");
        while (!roll(chance, it->dirt))
            append_text(to, odd_piece(chance, it));
        if (!is_empty)
            add_field(chance, it, order[i], to);
        for (size_t left = is_empty && !roll(chance, 3) ? 2 : 0; left; left--)
            append_text(to, it->quote);
        while (!roll(chance, it->dirt))
            append_text(to, odd_piece(chance, it));
    }
    append_text(to, it->spare ? it->separator : "");
}

static void add_header(const style *it, const size_t *order, size_t width, bytes *to) {
    for (size_t i = 0; i < width; i++) {
        append_text(to, i ? it->separator : "");
        append(to, &"abcdefghijkl"[order[i]], 1);
    }
    append_text(to, it->delimiter);
}

static void fill_file(dice *chance, const style *it, const table_case *table, bytes *to) {
    const test_case *one = table->files;
    uint64_t heads = number_setting(one, "header", !!setting(one, "separator"));
    size_t order[MOST_FIELDS] = {0};
    for (size_t i = 0; i < table->width; i++) {
        size_t other =
            heads && (to != &one->input || setting(one, "schema")) ? roll(chance, i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    append_text(to, "");
    for (uint64_t left = number_setting(one, "skip-header", 0) + (heads > 1); left; left--) {
        append_text(to, "The title");
        append_text(to, it->delimiter);
    }
    if (heads)
        add_header(it, order, table->width, to);
    size_t rows = roll(chance, 10) ? roll(chance, 30) : 250 + roll(chance, 300);
    for (size_t row = 0; row < rows; row++) {
        size_t kind = roll(chance, 30);
        append_text(to, kind == 0 ? it->comment : "");
        if (kind == 1)
            append_text(to, PICK(chance, "", "", " ", " \t"));
        else
            add_row(chance, it, order, table->width, to);
        if (row + 1 < rows || roll(chance, 2) || setting(one, "skip-footer"))
            append_text(to, it->delimiter);
        append_text(to, strpbrk(it->delimiter, "\r\n") ? "" : PICK(chance, "", "", "\n", "\r\n"));
    }
    append_text(to, setting(one, "skip-footer") ? "The footer" : "");
}

static bool maybe_set(dice *chance, size_t rarity, test_case *one, const char *name,
                      const char *value) {
    bool chosen = !roll(chance, rarity);
    if (chosen)
        set(one, name, value);
    return chosen;
}

static void choose_separator(dice *chance, style *it, test_case *one) {
    it->separator = PICK(
        chance, ",", ",", ",", ";", "|", "\t", "\x01", "||", "|~|", "::", "|||", ", ", "\xC2\xA7",
        "~=~=~=~=~=~=~=~=~=~=~=~=~=~=~=~=", "~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~=");
    set(one, "separator", it->separator);
    const char *escape = PICK(chance, "\\", "\\", "^", "\"");
    it->escape = maybe_set(chance, 4, one, "escape", escape) ? escape : "";
    bool usual = !it->separator[1] && strchr(*it->escape ? ",;|" : ",;|\t", *it->separator);
    const char *quote = PICK(chance, "\"", "\"", "'", "");
    it->quote = maybe_set(chance, 3, one, "quote", quote) ? quote : usual ? "\"" : "";
    it->trim = maybe_set(chance, 5, one, "trim", "true");
}

static void choose_widths(dice *chance, style *it, table_case *table) {
    bytes list = {0};
    for (size_t i = 0; i < table->width; i++) {
        char text[24];
        it->widths[i] = roll(chance, 4) ? 36 + roll(chance, 60) : 1 + roll(chance, 20);
        snprintf(text, sizeof text, i ? ",%zu" : "%zu", it->widths[i]);
        append_text(&list, text);
    }
    set(table->files, "widths", list.data);
    clear(&list);
}

static void choose_types(dice *chance, style *it, table_case *table, bool needs_schema) {
    test_case *one = table->files;
    bool has_schema = needs_schema || (setting(one, "separator") && !roll(chance, 4));
    const char *mark = PICK(chance, ".", ",");
    bool marked = maybe_set(chance, 8, one, "decimal-mark", mark);
    size_t declaring = roll(chance, 3);
    bytes list = {0};
    for (size_t i = 0; i < table->width; i++) {
        const naive_type *type = &declared_types[roll(chance, 3) ? roll(chance, 14) : 0];
        it->types[i] = *type;
        table->declared[i] = roll(chance, 2) < declaring ? type : NULL;
        it->types[i].mark = *(marked               ? mark
                              : table->declared[i] ? "."
                                                   : PICK(chance, ".", ".", ","));
        it->types[i].order = *(table->declared[i] ? "y" : PICK(chance, "y", "y", "d", "m"));
        if (!table->declared[i] && !has_schema)
            continue;
        append_text(&list, list.size ? "," : "");
        append(&list, (char[]){(char)('a' + i), ' '}, 2);
        append_text(&list, table->declared[i] ? type->name : "");
    }
    if (list.size)
        set(one, has_schema ? "schema" : "types", list.data);
    clear(&list);
    maybe_set(chance, 12, one, "infer", "none");
}

static void choose_columns(dice *chance, table_case *table) {
    bytes list = {0};
    size_t first = roll(chance, table->width);
    for (size_t i = 0; i < table->width; i++)
        if (!i || roll(chance, 2))
            append(&list, (char[]){',', (char)('a' + (first + i) % table->width)}, 2);
    append_text(&list, PICK(chance, "", ",_number"));
    maybe_set(chance, 3, table->files, "columns", list.data + 1);
    clear(&list);
}

void random_table(dice *chance, table_case *table) {
    static const size_t rarities[] = {4, 30, 500, 1U << 30, 1U << 30};
    *table = (table_case){.width = 1 + roll(chance, roll(chance, 2) ? 4 : MOST_FIELDS)};
    test_case *one = table->files;
    style it = {.separator = "", .quote = "", .escape = ""};
    it.delimiter = PICK(chance, "\n", "\n", "\r\n", "\r");
    for (size_t i = 0; i < MOST_FIELDS; i++)
        it.types[i] = declared_types[0];
    it.odd_values = rarities[roll(chance, 5)];
    it.odd_text = rarities[roll(chance, 4)];
    it.dirt = 3 * rarities[roll(chance, 5)];
    it.quoting = roll(chance, 4) ? rarities[roll(chance, 4)] : 1;
    size_t kind = roll(chance, 10);
    if (kind == 0) {
        choose_widths(chance, &it, table);
    } else if (kind == 1) {
        set(one, "extract", "\\A(?<a>[^=]*)=(?<b>[^=]*)(?:=(?<c>[^=]*))?");
        table->width = 3;
        it.separator = "=";
    } else {
        choose_separator(chance, &it, one);
    }
    const char *delimiter = PICK(chance, "<EOR>", "\x02", "||", "|\n", "\n", "!!", "\r\n");
    delimiter = strstr(it.separator, delimiter) ? "<EOR>" : delimiter;
    it.delimiter = maybe_set(chance, 3, one, "delimiter", delimiter) ? delimiter : it.delimiter;
    it.comment = maybe_set(chance, 5, one, "comment", "#") ? "#" : "";
    const char *null = PICK(chance, "nil", "-", "0", "\\N", "missing value");
    it.null = maybe_set(chance, 4, one, "null", null) ? null : "";
    bool lacks_header = kind > 1 && maybe_set(chance, 4, one, "header", "0");
    if (kind > 1 && !lacks_header)
        maybe_set(chance, 3, one, "header", PICK(chance, "1", "2"));
    it.spare = lacks_header && !roll(chance, 4);
    choose_types(chance, &it, table, lacks_header || kind == 0);
    choose_columns(chance, table);
    maybe_set(chance, 6, one, "skip-empty", "true");
    maybe_set(chance, 8, one, "skip-header", "2");
    maybe_set(chance, 8, one, "skip-footer", "1");
    maybe_set(chance, 12, one, "contains", "1");
    if (roll(chance, 4))
        set(one, "bad-rows", PICK(chance, "skip", "keep"));
    for (size_t i = 0, count = roll(chance, 4) ? 1 : 2 + roll(chance, 2); i < count; i++) {
        fill_file(chance, &it, table, &table->files[i].input);
        table->files[i].next = i + 1 < count ? &table->files[i + 1] : NULL;
    }
}

void clear_table(table_case *table) {
    for (size_t i = 0; i < MOST_INPUTS; i++)
        clear(&table->files[i].input);
}
