/* Random inputs that are dense in fragments of their own rule. */
#include "support.h"

#define FILLER "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

static void random_word(dice *chance, const char *letters, size_t longest, size_t repeats,
                        char *out) {
    size_t length = 1 + roll(chance, longest);
    for (size_t i = 0; i < length * repeats; i++)
        out[i] = *(i < length ? &letters[roll(chance, strlen(letters))] : &out[i - length]);
    out[length * repeats] = 0;
}

static void choose_rule(dice *chance, enum rule rule, test_case *one, char *word) {
    bool eol = roll(chance, 4) == 0;
    random_word(chance, eol ? "ab|" : PICK(chance, "ab|", "|", "a\r\n"),
                (size_t)3 << roll(chance, 3), roll(chance, 6) ? 1 : 20, word);
    if (rule == LITERAL || (rule == HIDING && roll(chance, 2))) {
        set(one, "delimiter", word);
        if (eol)
            set(one, "eol", "true");
    }
    size_t hiding = rule == HIDING  ? 1 + roll(chance, 3)
                    : rule == REGEX ? 2 * (roll(chance, 3) == 0)
                                    : 0;
    if (hiding & 1)
        set(one, "quote", "\"");
    if (hiding & 1 && roll(chance, 2))
        set(one, "quote-anywhere", "true");
    if (hiding & 2)
        set(one, "escape", "\\");
    if (rule <= HIDING || rule == REGEX)
        set(one, "keep", PICK(chance, "drop", "drop", "end", "start"));
    if (rule <= HIDING && strcmp(setting(one, "keep"), "start") != 0 && roll(chance, 3) == 0)
        set(one, "comment", PICK(chance, "#", "#", "##", "a", "x ", "\xE2\x82\xAC"));
    if (rule == PARAGRAPHS)
        set(one, "paragraphs", "true");
    if (rule == XML)
        set(one, "xml", "r");
    if (rule == JSON)
        set(one, "json",
            PICK(chance, ".", ".", ".[]", ".[]", ".k[]", ".k", ".[].k[]", ".[][]", ".\"a\\\"\".k"));
    if (rule == ENCLOSED) {
        set(one, "open", word);
        random_word(chance, "ab|", 5, 1, word);
        set(one, "close", word);
    }
    if (rule == REGEX)
        set(one, "regex",
            PICK(chance, "\\|+", "a[b|]*a", "ab|abx|b", "\"[^\"]*\"", "(?<=a)\\|", "x(?!a)",
                 "[|\"]\\s+", "^a", "^\\|", "b$", "^\\s*$\\R", "\\bb+\\b", "(?<=(?<=a)b)\\|",
                 "\\S\\n", "a*", "[^x]{3}", "\xE2\x82\xAC|\\n", "(?<=\\s)\\s", "\\R{2,}",
                 "(?i)[AB|]\\|", "[|\\\\]x?"));
    if (rule == STARTS_WITH)
        set(one, "starts-with",
            PICK(chance, "a", "[ab]{2}", "\\|+x", "\\S", "b\\s*$", "$", "x+a", ".*\\|$", "(?!x)",
                 "(?i)A|B", "\\x00a", "[^x]b", "^(\\w)[^a]+", "..[ax]"));
}

static void choose_filters(dice *chance, test_case *one, bool with_regexes) {
    size_t before = one->count;
    for (size_t left = roll(chance, 4) ? 0 : 1 + roll(chance, 2); left; left--)
        set(one, PICK(chance, "contains", "contains", "lacks"),
            PICK(chance, "a", "a\"b", "ab", "|a|", "xxxxxxxxxa", "\n", "B", "k", "aS", "\xC3\xA9"));
    for (size_t left = !with_regexes || roll(chance, 5) ? 0 : 1 + roll(chance, 2); left; left--)
        set(one, PICK(chance, "match", "exclude"),
            PICK(chance, "ab", "^a", "a.b", "a|b\\|", "xa?b", "\\|x+a", "^$", "[ab]\\s", "b$",
                 "\\ba", "\xE2\x82\xAC?a", "a\\Wb*", "K", "s+a", "\xC3\x89"));
    if (with_regexes && one->count > before && roll(chance, 3) == 0)
        set(one, "ignore-case", "true");
}

static void choose_selection(dice *chance, test_case *one) {
    if (roll(chance, 6) == 0)
        set(one, "trim", "true");
    if (roll(chance, 4) == 0)
        set(one, "skip-empty", "true");
    if (roll(chance, 5) == 0)
        set_number(one, "skip-header", roll(chance, 12));
    if (roll(chance, 5) == 0)
        set_number(one, "skip-footer", roll(chance, roll(chance, 2) ? 12 : 3));
    if (roll(chance, 4) == 0) {
        set_number(one, "max-length", roll(chance, (size_t)4 << roll(chance, 7)));
        set(one, "too-long", PICK(chance, "skip", "truncate", "truncate", "error"));
    }
    if (roll(chance, 12) == 0)
        set_number(one, "mapreduce.input.linerecordreader.line.maxlength", roll(chance, 100));
}

static const char *xml_piece(dice *chance) {
    return PICK(chance, "<r>a</r>", "<r/>", "<r k=\"/>\">", "</r>", "</r >", "</r>", "<rr>",
                "<!--<r>-->", "<![CDATA[</r>]]>", "<?p <r>?>", "<!DOCTYPE d [<!ENTITY e '<r>'>]>",
                "<r\n>", "<", "->", FILLER, "<r@");
}

/* A run of empty elements, as in a table's dump. Now and then, something breaks the pattern. */
static void add_empty_elements(dice *chance, bytes *input) {
    const char *usual = PICK(chance, "\"", "'");
    size_t rarity = (size_t)2 << roll(chance, 8);
    for (size_t left = roll(chance, (size_t)4 << roll(chance, 6)); left; left--) {
        append_text(input, roll(chance, rarity) ? PICK(chance, "", "\n", "\r\n  ")
                                                : PICK(chance, "'", "\"", "/>", "<rr/>", "</r/>"));
        append_text(input, "<r");
        for (size_t values = roll(chance, 4); values; values--) {
            const char *quote = roll(chance, rarity) ? usual : PICK(chance, "\"", "'");
            append_text(input, " k=");
            append_text(input, quote);
            for (size_t pieces = roll(chance, 4); pieces; pieces--)
                append_text(input,
                            PICK(chance, "a", FILLER, "/>", "<r ", *quote == '"' ? "'" : "\""));
            append_text(input, quote);
        }
        append_text(input, roll(chance, rarity) ? PICK(chance, "/>", " />") : "></r>");
    }
}

/* With the Kelvin sign and the long s, which are a third case of k and s. */
static const char *cased_piece(dice *chance) {
    return PICK(chance, "A", "B", "k", "K", "s", "S", "\xC3\xA9", "\xC3\x89", "\xE2\x84\xAA",
                "\xC5\xBF", "\xF0\x9F\x98\x80");
}

static const char *plain_piece(dice *chance, const char *word, const char *other) {
    return PICK(chance, word, other, word + 1, "a", "b", "|", "x", " ", "\t", "\r", "\n", "\n",
                "\r\n", "\"", "\\", FILLER, "\xE2\x82\xAC", roll(chance, 8) ? "a" : "\xE2\x82");
}

/* What crashes and old tools leave behind, most often straight after a line end. */
static const char *untidy_piece(dice *chance) {
    return PICK(chance, "@", "@@@", "\x1A", MARK, "\n@", "\n@@a", "\r" MARK, "\n" MARK "@" MARK "b",
                "\n@\xEF\xBB");
}

/* A quote that opens in mid-field is most often an error, and the input after it would be lost. */
static const char *quote_piece(dice *chance, size_t quotes, bool anywhere) {
    return anywhere || quotes % 2 || roll(chance, 30) == 0
               ? "\""
               : PICK(chance, ",\"", ";\"", "|\"", ":\"", "=\"", "~\"", "^\"", "\t\"", "@\"",
                      "x\"x\"", ",\"x\"\"");
}

/* A comment's own quotes need not pair. */
static void add_comment(dice *chance, bytes *input, const test_case *one) {
    const char *delimiter = setting(one, "delimiter") ? setting(one, "delimiter") : "\n";
    append_text(input, delimiter);
    append_text(input, setting(one, "comment"));
    append_text(input, PICK(chance, "", "x", "x\"", "\"x\\", "\\\"", FILLER));
    append_text(input, roll(chance, 8) ? delimiter : "");
}

/* Records that may or may not count toward a footer. */
static void add_ending(dice *chance, bytes *input, const test_case *one, const char *word) {
    for (size_t left = roll(chance, 2) ? 0 : roll(chance, 8); left; left--) {
        if (setting(one, "comment") && roll(chance, 3) == 0)
            add_comment(chance, input, one);
        else
            append_piece(input, PICK(chance, word, word, "\n", "\n", "\r\n", " ", "@", "\x1A"));
    }
}

static const char *json_space(dice *chance) {
    return roll(chance, 3) ? "" : PICK(chance, " ", "\n", "\r\n\t", "\x1E");
}

/* Now and then it is not sound: any piece may stand for a value, and a comma or colon be missing.
 */
// NOLINTNEXTLINE(misc-no-recursion)
static void add_json(dice *chance, bytes *input, size_t depth) {
    size_t kind = depth ? roll(chance, 4) : 0;
    append_text(input, json_space(chance));
    if (!kind) {
        append_text(input, roll(chance, 150) == 1
                               ? PICK(chance, "\"", "[", "}", "\\", "\\\"a\"", "\"\n\"")
                               : PICK(chance, "1", "null", "\"\"", "\"a\"", "\"k\"", "\"},{\"",
                                      "\"]\\\\\"", "\"{\\\"k\\\":[\"", ("\"" FILLER "\""),
                                      "\"a b\xE2\x82\xAC\""));
        return;
    }
    bool object = kind == 1;
    append_text(input, object ? "{" : "[");
    for (size_t left = roll(chance, 5); left--;) {
        if (object) {
            append_text(input,
                        PICK(chance, "\"k\"", "\"k\"", " \"k\" ", "\"kk\"", "\"a\\\"\"", "k"));
            append_text(input, roll(chance, 50) ? ":" : "");
        }
        add_json(chance, input, depth - 1);
        append_text(input, left && roll(chance, 50) ? "," : json_space(chance));
    }
    append_text(input, object ? "}" : "]");
}

/* Values one after another, or in one long array. */
static bytes random_json(dice *chance) {
    bytes input = {0};
    append_text(&input, roll(chance, 10) ? "" : MARK);
    const char *opening = PICK(chance, "", "[", "{\"k\":[");
    append_text(&input, opening);
    for (size_t left = roll(chance, (size_t)2 << 2 * roll(chance, 4)); left--;) {
        add_json(chance, &input, roll(chance, 4));
        append_text(&input, *opening && left ? "," : PICK(chance, "", " ", "\n", ("\n" MARK)));
    }
    append_text(&input, !*opening ? "" : *opening == '[' ? "]" : "]}");
    append_piece(&input, roll(chance, 10) ? "" : "\n@\x1A");
    return input;
}

static bytes random_input(dice *chance, enum rule rule, const test_case *one, const char *word) {
    if (rule == JSON)
        return random_json(chance);
    bytes input = {0};
    append_text(&input, roll(chance, 10) ? "" : MARK);
    const char *other = rule == ENCLOSED ? setting(one, "open") : word;
    bool anywhere = !setting(one, "quote") || setting(one, "quote-anywhere");
    bool untidy = roll(chance, rule == STARTS_WITH ? 2 : 4) == 0;
    size_t quotes = 0;
    for (size_t left = roll(chance, (size_t)4 << 2 * roll(chance, 5)); left; left--) {
        if (setting(one, "comment") && quotes % 2 == 0 && roll(chance, 10) == 0)
            add_comment(chance, &input, one);
        if (rule == XML && roll(chance, 4 + left) == 0)
            add_empty_elements(chance, &input);
        const char *piece = setting(one, "ignore-case") && roll(chance, 6) == 0
                                ? cased_piece(chance)
                            : untidy && roll(chance, 5) == 0 ? untidy_piece(chance)
                            : rule == XML                    ? xml_piece(chance)
                                                             : plain_piece(chance, word, other);
        piece = *piece == '"' ? quote_piece(chance, quotes, anywhere) : piece;
        bool escaped = setting(one, "escape") && input.size && input.data[input.size - 1] == '\\';
        for (const char *at = piece; *at; at++)
            quotes += *at == '"' && !(escaped && at == piece);
        append_piece(&input, piece);
        if (piece == word && roll(chance, 4) == 0)
            input.data[--input.size] = 0;
    }
    /* Most inputs should close what they open, or few would get past the error. */
    for (size_t left = rule == XML && roll(chance, 4) ? 20 : 0; left; left--)
        append_text(&input, "</r>");
    if (roll(chance, 4))
        append_text(&input, rule == ENCLOSED ? word : rule == HIDING && quotes % 2 ? "\"" : "");
    add_ending(chance, &input, one, word);
    return input;
}

static test_case random_settings(dice *chance, enum rule rule, bool with_regexes, char *word) {
    test_case one = {0};
    choose_rule(chance, rule, &one, word);
    choose_selection(chance, &one);
    choose_filters(chance, &one, with_regexes);
    if (roll(chance, 10) == 0)
        set(&one, "encoding", "bytes");
    return one;
}

test_case random_case(dice *chance, enum rule rule, bool with_regexes) {
    char word[256];
    test_case one = random_settings(chance, rule, with_regexes, word);
    one.input = random_input(chance, rule, &one, word);
    return one;
}

static void append_unit(bytes *to, uint32_t unit, bool big_endian) {
    uint8_t halves[] = {unit & 255, unit >> 8 & 255, unit & 255};
    append(to, halves + big_endian, 2);
}

/* A character that was cut short becomes half a surrogate pair, and U+FFFD in `plain`. */
static bytes as_utf16(bytes *plain, bool big_endian) {
    bytes stored = {0};
    bytes decoded = {0};
    append_text(&decoded, "");
    append_unit(&stored, 0xFEFF, big_endian);
    for (size_t at = 0, size; at < plain->size; at += size) {
        const uint8_t *data = (const uint8_t *)plain->data + at;
        size_t whole = *data < 0x80 ? 1 : *data < 0xE0 ? 2 : *data < 0xF0 ? 3 : 4;
        uint32_t point = whole == 1 ? *data : *data & 0x7FU >> whole;
        for (size = 1; size < whole && (data[size] & 0xC0) == 0x80; size++)
            point = point << 6 | (data[size] & 0x3F);
        if (point > 0xFFFF)
            append_unit(&stored, 0xD800 + ((point - 0x10000) >> 10), big_endian);
        append_unit(&stored, size < whole || point > 0xFFFF ? 0xDC00 + (point & 0x3FF) : point,
                    big_endian);
        append(&decoded, size < whole ? (const void *)"\xEF\xBF\xBD" : data,
               size < whole ? 3 : size);
    }
    clear(plain);
    *plain = decoded;
    return stored;
}

void random_files(dice *chance, enum rule rule, size_t count, bool with_libraries,
                  file_set *files) {
    char word[256];
    test_case settings = random_settings(chance, rule, with_libraries, word);
    bool converts = with_libraries && !setting(&settings, "encoding") && roll(chance, 4) == 0;
    if (converts)
        set(&settings, "errors", "replace");
    /* Only a codec's library can tell that text such as "x^" is not compressed. */
    if (!with_libraries)
        set(&settings, "compression", "none");
    *files = (file_set){0};
    for (size_t i = 0; i < count; i++) {
        test_case *plain = &files->plain[i];
        test_case *stored = &files->stored[i];
        *plain = *stored = settings;
        plain->next = i + 1 < count ? plain + 1 : NULL;
        stored->next = i + 1 < count ? stored + 1 : NULL;
        plain->input = random_input(chance, rule, &settings, word);
        /* A little-endian mark and a NUL would be the mark of UTF-32. */
        if (converts && roll(chance, 4))
            stored->input = as_utf16(&plain->input, roll(chance, 2) || !plain->input.data[0]);
        else
            append(&stored->input, plain->input.data, plain->input.size);
    }
}

void clear_files(file_set *files) {
    for (size_t i = 0; i < MOST_INPUTS; i++) {
        clear(&files->plain[i].input);
        clear(&files->stored[i].input);
    }
}
