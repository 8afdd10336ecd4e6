/* libFuzzer targets for what the library parses itself. FUZZ_TARGET names one. */
#include "base/settings.h"
#include "bzip2_cases.h"
#include "deflate_cases.h"
#include "source/paths.h"
#include "tables.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static void require(bool holds) {
    if (!holds)
        abort();
}

/* The first bytes choose the rule and how to read; the rest, from a small alphabet, are the input.
 */
static void fuzz_rules(dice *chance) {
    static const char *const alphabet[] = {"a",
                                           "b",
                                           "|",
                                           "x",
                                           " ",
                                           "\t",
                                           "\r",
                                           "\n",
                                           "\"",
                                           "'",
                                           "\\",
                                           "<",
                                           ">",
                                           "/",
                                           "r",
                                           "<r",
                                           "</r>",
                                           "<!--",
                                           "-->",
                                           "<![CDATA[",
                                           "]]>",
                                           "<?",
                                           "?>",
                                           "<!D",
                                           "[",
                                           "]",
                                           "{",
                                           "}",
                                           "\"k\":",
                                           "\xE2\x82\xAC",
                                           "\xE2",
                                           MARK,
                                           "@",
                                           "\x1A",
                                           "#",
                                           ",",
                                           "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"};
    size_t text_size = chance->script_size - MIN(chance->script_size, 48);
    chance->script_size -= text_size;
    const uint8_t *text = chance->script + chance->script_size;
    test_case one = random_case(chance, (enum rule)roll(chance, RULES), true);
    one.input.size = 0;
    append_text(&one.input, "");
    for (size_t i = 0; i < text_size; i++)
        append_piece(&one.input, alphabet[text[i] % LENGTH(alphabet)]);
    require(!find_disagreement(chance, &one, &one, NULL));
    clear(&one.input);
}

/* Damages a good file. Whatever a whole read accepts, ranges must read the same. */
static void fuzz_blocks(dice *chance, const char *codec) {
    test_case one = {0};
    bytes plain = {0};
    for (size_t left = 1 + roll(chance, 40); left; left--)
        append_text(&plain, left % 3 ? "a few words " : "and a line end\n");
    bool is_archive = strcmp(codec, "archive") == 0;
    test_case members[2] = {{.input = plain, .next = &members[1]}, {.input = plain}};
    one.input = is_archive ? archived((enum packing)roll(chance, PACKINGS), members)
                           : compressed(codec, &plain, 40 + roll(chance, 200), NULL);
    set(&one, "max-length", "1M");
    while (chance->script_size) {
        size_t at = (roll(chance, 256) << 8 | roll(chance, 256)) % one.input.size;
        size_t kind = roll(chance, 8);
        char copy[32];
        size_t size = MIN(one.input.size - at, sizeof copy);
        if (kind == 0)
            one.input.size = at + 1;
        else if (kind == 1)
            append(&one.input, memcpy(copy, one.input.data + at, size), size);
        else
            one.input.data[at] = (char)roll(chance, 256);
    }
    way how = {
        .name = is_archive ? "a" : name_for(codec), .threads = 1, .chunk_size = roll(chance, 100)};
    uint64_t edges[4];
    random_edges(chance, one.input.size, edges, 3);
    outcome whole = {0};
    outcome ranges = {0};
    read_case(&one, how, &whole);
    read_in_ranges(&one, how, edges, 3, &ranges);
    require(whole.status || (!ranges.status && same_bytes(&whole.records, &ranges.records)));
    clear(&whole.records);
    clear(&ranges.records);
    clear(&one.input);
    clear(&plain);
}

static void fuzz_hadoop(dice *chance) {
    fuzz_blocks(chance, roll(chance, 2) ? "snappy" : "hadoop-lz4");
}

static void fuzz_lz4(dice *chance) {
    fuzz_blocks(chance, "lz4");
}

static void fuzz_bzip2(dice *chance) {
    fuzz_blocks(chance, "bzip2");
}

/* The decoder gives what libbz2 gives, and fails where it fails. */
static void fuzz_bzip2_block(dice *chance) {
    bool is_valid;
    require(!try_random_bzip2(chance, &is_valid));
}

static void fuzz_archives(dice *chance) {
    fuzz_blocks(chance, "archive");
}

static void fuzz_bgzf(dice *chance) {
    fuzz_blocks(chance, "bgzf");
}

/* Whole members take a hundred times as long as a block. A sum chooses them, since the fuzzer would
 * learn to prefer them if one byte did. */
static void fuzz_gzip(dice *chance) {
    size_t guessed = 0;
    if (crc32_z(0, chance->script, chance->script_size) % 128 != 1) {
        require(!compare_a_block(chance, &guessed));
        return;
    }
    bool gzip = roll(chance, 2);
    bytes text = {0};
    bytes stored = random_members(chance, gzip, &text);
    for (int round = 0; round < 3; round++) {
        require(!compare_members(chance, &stored, gzip, &guessed));
        damage(chance, &stored);
    }
    clear(&stored);
    clear(&text);
}

/* In a small tree of its own. No pattern can start with '/' or hold "..", so none leaves it. */
static void fuzz_globs(dice *chance) {
    static const char *const alphabet[] = {"a", "b", "d", "d/", "e/",      "_h", "*",
                                           "?", "[", "]", "{",  "}",       ",",  "\\",
                                           "!", "^", "-", "*/", "\xC3\xA9"};
    static bool planted;
    if (!planted) {
        mkdir("fuzz-tree", 0700);
        require(chdir("fuzz-tree") == 0);
        mkdir("d", 0700);
        mkdir("d/e", 0700);
        static const char *const files[] = {"a",        "b",   "a,b",  "[a]",  "_h",
                                            "\xC3\xA9", "d/a", "d/_h", "d/e/b"};
        for (size_t i = 0; i < LENGTH(files); i++)
            close(creat(files[i], 0600));
        planted = symlink("..", "d/e/d") == 0 || access("d/e/d", F_OK) == 0;
    }
    bool recursive = roll(chance, 2);
    bytes pattern = {0};
    append_text(&pattern, "");
    while (chance->script_size && pattern.size < 40)
        append_text(&pattern, alphabet[roll(chance, LENGTH(alphabet))]);
    rs_inputs found = {0};
    recsep_error error;
    require(rs_paths_add_local(pattern.data, RECSEP_PATH_LIST,
                               &(rs_settings){.recursive = recursive}, &found, &error)
                ? rs_inputs_count(&found) > 0
                : error.status == RECSEP_SYSTEM_ERROR);
    struct stat status;
    for (size_t i = 0; i < rs_inputs_count(&found); i++)
        require(rs_input_status(rs_inputs_at(&found, i), &status) && !S_ISDIR(status.st_mode));
    rs_inputs_free(&found);
    clear(&pattern);
}

/* Any values for any options give records or an error with a printable message. */
static void fuzz_options(dice *chance) {
    test_case one = {0};
    append_text(&one.input, "a,b\r\n\"c\"\n\n<r>\xE2\x82\xAC</r>\xFF|1||2|\n");
    while (chance->script_size && one.count < 6) {
        const recsep_option_info *info = recsep_option_at(roll(chance, RS_OPTION_COUNT));
        char value[64] = "true";
        for (size_t i = 0, size = info->argument ? roll(chance, 24) : 0; i < size; value[++i] = 0)
            value[i] = (char)roll(chance, 256);
        if (strcmp(info->name, "threads") != 0)
            set(&one, info->name, value);
    }
    outcome got = {0};
    read_case(&one, (way){.columns = RECSEP_TEXT, .threads = 1}, &got);
    char shown[sizeof got.error.message];
    recsep_printable(shown, sizeof shown, got.error.message, strlen(got.error.message));
    require(!got.status || (*shown && strcmp(shown, got.error.message) == 0));
    clear(&got.records);
    clear(&one.input);
}

static void fuzz_fields(dice *chance) {
    table_case table;
    random_table(chance, &table);
    require(!find_table_disagreement(chance, &table));
    clear_table(&table);
}

/* One column, declared or inferred. Rows of nulls follow, so that its values reach the shortcuts.
 */
static void fuzz_values(dice *chance) {
    static const char *const alphabet[] = {
        "0",   "1",    "2",  "3",        "5",     "9",     "-",          "+",        ".",  ",",
        "e",   "E",    " ",  "/",        ":",     "T",     "Z",          "\n",       "\n", "nan",
        "inf", "true", "NA", "00000000", "12/31", "99999", "2024-02-28", "23:59:59", "30", "x"};
    size_t kind = roll(chance, 2 * LENGTH(declared_types));
    table_case table = {.width = 1};
    test_case *one = table.files;
    char schema[32] = "a";
    if (kind < LENGTH(declared_types)) {
        table.declared[0] = &declared_types[kind];
        snprintf(schema, sizeof schema, "a %s", declared_types[kind].name);
    }
    set(one, "separator", ";");
    set(one, "schema", schema);
    set(one, "bad-rows", "keep");
    if (roll(chance, 2))
        set(one, "decimal-mark", PICK(chance, ".", ","));
    append_text(&one->input, "a\n");
    while (chance->script_size && one->input.size < 380)
        append_text(&one->input, alphabet[roll(chance, LENGTH(alphabet))]);
    for (size_t i = 0; i < 100; i++)
        append_text(&one->input, "\n");
    require(!find_table_disagreement(chance, &table));
    clear_table(&table);
}

/* The columns' declarations, joined; or nothing if the schema is refused. */
static bytes declarations_of(const char *schema) {
    bytes joined = {0};
    recsep_error error;
    recsep_options *options = recsep_options_new();
    recsep_set(options, "separator", ";", NULL);
    recsep_set(options, "header", "0", NULL);
    recsep_set(options, "bad-rows", "skip", NULL);
    recsep_reader *reader =
        recsep_set(options, "schema", schema, &error) ? NULL : recsep_open(options, NULL, &error);
    static const char rows[] = "1\n31/12/2024\n1,5;2024-12-31 03:04:05.6\n13/12/2024;;x\n";
    const recsep_field *fields = NULL;
    size_t count = 0;
    uint64_t unused;
    if (!reader || recsep_add_memory(reader, "rows", rows, sizeof rows - 1, &error) ||
        recsep_get_schema(reader, &fields, &count, &error))
        require(error.status == RECSEP_BAD_OPTION && *error.message);
    for (size_t i = 0; i < count; i++) {
        append_text(&joined, i ? ", " : "");
        append_text(&joined, fields[i].declaration);
    }
    require(!count || recsep_count(reader, &unused, &error) == RECSEP_OK);
    recsep_close(reader);
    recsep_options_free(options);
    return joined;
}

/* What is taken comes back in a form that means the same. */
static void fuzz_schema(dice *chance) {
    bytes schema = {0};
    append_text(&schema, "");
    while (chance->script_size) {
        size_t kind = roll(chance, 8);
        if (kind == 0)
            append(&schema, &(char){(char)(1 + roll(chance, 255))}, 1);
        else if (kind < 3)
            append_text(&schema, declared_types[roll(chance, LENGTH(declared_types))].name);
        else
            append_text(&schema,
                        PICK(chance, "a", "b ", " ", ",", "`", "'", "(", ")", "9", "decimal", "%",
                             "%f", "%z", "%Y", "%d/%m/", "dmy", "_ntz", "\xC3\xA9"));
    }
    bytes first = declarations_of(schema.data);
    bytes second = first.size ? declarations_of(first.data) : first;
    require(same_bytes(&first, &second));
    clear(&schema);
    clear(&first);
    clear(&second);
}

/* Any text gets no guess, or options that a reader takes. Repeats give it some regularity. */
static void fuzz_sniff(dice *chance) {
    static const char *const alphabet[] = {
        "a",  "EOR", "12",   "2031-05-04 ", " ",   "\n",   "\r\n",   "\t",       ",",        "|",
        "~",  "\"",  "'",    "\\",          "#",   "@",    "<",      ">",        "<r>",      "</r>",
        "<!", "{",   "}",    "[",           "]",   ":",    "\"k\":", "\xC2\xA7", "\xFF\xFE", "\xE9",
        "$$", "UNA", "UNB+", "ISA",         "\\N", "\x01", "-",      "."};
    bytes text = {0};
    append_text(&text, "");
    while (chance->script_size) {
        size_t kind = roll(chance, LENGTH(alphabet) + 4);
        char copy[64];
        size_t size = kind > LENGTH(alphabet) ? roll(chance, MIN(text.size + 1, sizeof copy)) : 0;
        if (kind < LENGTH(alphabet))
            append_piece(&text, alphabet[kind]);
        else if (!size)
            append(&text, &(char){(char)roll(chance, 256)}, 1);
        for (size_t times = size ? 1 + roll(chance, 8) : 0; times; times--)
            append(&text, memcpy(copy, text.data + text.size - size, size), size);
    }
    recsep_error error;
    recsep_options *options = recsep_options_new();
    recsep_set(options, "compression", "none", NULL);
    recsep_reader *reader = recsep_open(options, NULL, NULL);
    recsep_add_memory(reader, "text", text.data, text.size, NULL);
    recsep_sniffed *found = recsep_sniff(reader, &error);
    require(found && !found->count == !!found->why_none);
    for (size_t i = 0; i < found->count; i++) {
        recsep_reader *guessed = recsep_open(found->guesses[i].options, NULL, &error);
        require(guessed);
        recsep_close(guessed);
    }
    recsep_sniffed_free(found);
    recsep_close(reader);
    recsep_options_free(options);
    clear(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *name;
        void (*run)(dice *chance);
    } targets[] = {{"rules", fuzz_rules},       {"hadoop", fuzz_hadoop},
                   {"bzip2", fuzz_bzip2},       {"bgzf", fuzz_bgzf},
                   {"globs", fuzz_globs},       {"options", fuzz_options},
                   {"fields", fuzz_fields},     {"values", fuzz_values},
                   {"schema", fuzz_schema},     {"bzip2-block", fuzz_bzip2_block},
                   {"lz4", fuzz_lz4},           {"gzip", fuzz_gzip},
                   {"archives", fuzz_archives}, {"sniff", fuzz_sniff}};
    const char *chosen = getenv("FUZZ_TARGET");
    size_t i = 0;
    while (i < LENGTH(targets) && (!chosen || strcmp(chosen, targets[i].name) != 0))
        i++;
    require(i < LENGTH(targets));
    dice chance = {.state = size, .script = data, .script_size = size};
    targets[i].run(&chance);
    return 0;
}
