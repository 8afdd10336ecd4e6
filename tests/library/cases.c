/* Random inputs that are dense in fragments of their own rule. */
#include "support.h"

#define PICK(chance, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[roll(chance, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]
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
    if (hiding & 2)
        set(one, "escape", "\\");
    if (rule <= HIDING || rule == REGEX)
        set(one, "keep", PICK(chance, "drop", "drop", "end", "start"));
    if (rule == PARAGRAPHS)
        set(one, "paragraphs", "true");
    if (rule == XML)
        set(one, "xml", "r");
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
                 "(?i)A|B"));
}

static void choose_selection(dice *chance, test_case *one, bool with_regexes) {
    if (roll(chance, 6) == 0)
        set(one, "trim", "true");
    if (roll(chance, 6) == 0)
        set(one, "skip-empty", "true");
    if (roll(chance, 5) == 0)
        set_number(one, "skip-header", roll(chance, 12));
    if (roll(chance, 5) == 0)
        set_number(one, "skip-footer", roll(chance, 12));
    if (roll(chance, 4) == 0) {
        set_number(one, "max-length", roll(chance, (size_t)4 << roll(chance, 7)));
        set(one, "too-long", PICK(chance, "skip", "truncate", "truncate", "error"));
    }
    if (roll(chance, 12) == 0)
        set_number(one, "mapreduce.input.linerecordreader.line.maxlength", roll(chance, 100));
    if (roll(chance, 4) == 0)
        set(one, "contains", PICK(chance, "a", "a\"b", "ab", "|a|", "xxxxxxxxxa", "\n"));
    if (with_regexes && roll(chance, 6) == 0)
        set(one, PICK(chance, "match", "exclude"),
            PICK(chance, "ab", "^a", "a.b", "a|b\\|", "xa?b", "\\|x+a", "^$", "[ab]\\s", "b$",
                 "\\ba", "\xE2\x82\xAC?a", "a\\Wb*"));
}

test_case random_case(dice *chance, enum rule rule, bool with_regexes) {
    test_case one = {0};
    char word[256];
    choose_rule(chance, rule, &one, word);
    choose_selection(chance, &one, with_regexes);
    append_text(&one.input, roll(chance, 10) ? "" : "\xEF\xBB\xBF");
    const char *other = rule == ENCLOSED ? setting(&one, "open") : word;
    size_t quotes = 0;
    for (size_t left = roll(chance, (size_t)4 << 2 * roll(chance, 5)); left; left--) {
        const char *piece =
            rule == XML ? PICK(chance, "<r>a</r>", "<r/>", "<r k=\"/>\">", "</r>", "</r >", "</r>",
                               "<rr>", "<!--<r>-->", "<![CDATA[</r>]]>", "<?p <r>?>",
                               "<!DOCTYPE d [<!ENTITY e '<r>'>]>", "<r\n>", "<", "->", FILLER)
                        : PICK(chance, word, other, word + 1, "a", "b", "|", "x", " ", "\t", "\r",
                               "\n", "\n", "\r\n", "\"", "\\", FILLER, "\xE2\x82\xAC",
                               roll(chance, 8) ? "a" : "\xE2\x82");
        quotes += *piece == '"';
        append(&one.input, piece, strlen(piece) - (piece == word && roll(chance, 4) == 0));
    }
    /* Most inputs should close what they open, or few would get past the error. */
    for (size_t left = rule == XML && roll(chance, 4) ? 20 : 0; left; left--)
        append_text(&one.input, "</r>");
    if (roll(chance, 4))
        append_text(&one.input, rule == ENCLOSED ? word : rule == HIDING && quotes % 2 ? "\"" : "");
    return one;
}
