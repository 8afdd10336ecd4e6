#include "cli.h"

#include <getopt.h>

#define FIRST_LONG_CODE 256
#define NO_FIELD SIZE_MAX

typedef struct text {
    const char *data;
    size_t size;
} text;

/* An option that neither of the library's tables holds. */
typedef struct own_option {
    recsep_option_info info;
    unsigned commands;
    size_t field; /* in the request */
} own_option;

#define ROW(long_name, short_name, type_name, value, default_value, users, place, words)           \
    {.info = {.name = (long_name),                                                                 \
              .letter = (short_name),                                                              \
              .type = RECSEP_TYPE_##type_name,                                                     \
              .argument = (value),                                                                 \
              .fallback = (default_value),                                                         \
              .help = (words)},                                                                    \
     .commands = (users),                                                                          \
     .field = (place)}
#define AT(field) offsetof(request, field)

// clang-format off
static const own_option own_options[] = {
    ROW("records", 'n', NUMBER, "N", "10, or 20 for show", HEAD | SHOW | TAIL, AT(limit),
        "how many records to print"),
    ROW("truncate", 0, NUMBER, "N", "20", SHOW, AT(width),
        "cut values to this many characters, or 0 for none"),
    ROW("by-file", 0, FLAG, NULL, NULL, COUNT | GREP, AT(by_file),
        "print a count and a path for each file"),
    ROW("invert-match", 'v', FLAG, NULL, NULL, GREP, AT(invert),
        "print the records that do not match"),
    ROW("count", 'c', FLAG, NULL, NULL, GREP, AT(count), "print only how many records match"),
    ROW("fixed-strings", 'F', FLAG, NULL, NULL, GREP, AT(fixed),
        "take the pattern as plain text, not a regex"),
    ROW("after-context", 'A', NUMBER, "N", NULL, GREP, AT(after),
        "also print N records after each match"),
    ROW("before-context", 'B', NUMBER, "N", NULL, GREP, AT(before),
        "also print N records before each match"),
    ROW("context", 'C', NUMBER, "N", NULL, GREP, AT(context),
        "also print N records on each side of a match"),
    ROW("max-count", 'm', NUMBER, "N", NULL, GREP, AT(max_count),
        "stop reading a file after N matching records"),
    ROW("files-with-matches", 'l', FLAG, NULL, NULL, GREP, AT(names_files),
        "print only the path of each file that has a match"),
    ROW("quiet", 'q', FLAG, NULL, NULL, GREP, AT(quiet),
        "print nothing, and stop at the first match"),
    ROW("line-number", 'n', FLAG, NULL, NULL, GREP, AT(with_number),
        "put the number of each record before it"),
    ROW("with-filename", 'H', FLAG, NULL, NULL, GREP, AT(with_path),
        "put the path of each record before it"),
    ROW("color", 0, CHOICE, "auto|always|never", "auto", GREP, AT(color), "highlight matches"),
    ROW("define", 'D', TEXT, "NAME=VALUE", NULL, ANY_COMMAND, NO_FIELD,
        "set a reading option by any of its names, without expanding escapes"),
    ROW("no-progress", 0, FLAG, NULL, NULL, ANY_COMMAND, AT(quiet_progress),
        "show no progress on a terminal"),
    ROW("help", 'h', FLAG, NULL, NULL, ANY_COMMAND, NO_FIELD, "print this help"),
    ROW("to", 0, TEXT, "DIR", NULL, SPLIT, AT(directory), "a new or empty directory for the parts"),
};
// clang-format on

/* The commands that write records take a group of options; the others borrow one each. */
static unsigned commands_that_take(const recsep_option_info *writing) {
    unsigned borrowers = strcmp(writing->name, "format") == 0 ? COUNT | STATS | SCHEMA | SNIFF
                         : strcmp(writing->name, "with") == 0 ? SHOW
                                                              : 0;
    return writing->group == RECSEP_GROUP_FORMAT    ? CAT | HEAD | TAIL | GREP | SPLIT | borrowers
           : writing->group == RECSEP_GROUP_STORAGE ? SPLIT
                                                    : 0;
}

command_option option_at(size_t index) {
    if (index < LENGTH(own_options))
        return (command_option){&own_options[index].info, OWN, own_options[index].commands};
    index -= LENGTH(own_options);
    const recsep_option_info *writing = recsep_writer_option_at(index);
    if (writing)
        return (command_option){writing, WRITING, commands_that_take(writing)};
    size_t writing_count = 0;
    while (recsep_writer_option_at(writing_count))
        writing_count++;
    return (command_option){recsep_option_at(index - writing_count), READING, ANY_COMMAND};
}

/* ---- Escapes ---- */

static unsigned long read_hex(const char *option, const char **cursor, size_t digits) {
    char hex[5] = "";
    if (strspn(*cursor, "0123456789abcdefABCDEF") < digits)
        die("--%s: \\%c takes %zu hex digits", option, (*cursor)[-1], digits);
    memcpy(hex, *cursor, digits);
    *cursor += digits;
    return strtoul(hex, NULL, 16);
}

static char *put_utf8(const char *option, char *out, unsigned long code) {
    if (code >= 0xD800 && code <= 0xDFFF)
        die("--%s: \\u%04lX is half of a pair; type the character, or its bytes with \\x", option,
            code);
    int more = (code >= 0x80) + (code >= 0x800);
    *out++ = (char)((more == 2 ? 0xE0U : more ? 0xC0U : 0U) | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* In place, since no escape is shorter than what it stands for. */
static text unescape(const char *option, char *word) {
    static const char letters[] = "nrt0\\";
    char *out = word;
    for (const char *in = word; *in;) {
        bool is_null_mark = strcmp(option, "null") == 0 && in[1] == 'N';
        if (*in != '\\' || (in == word && !in[1]) || is_null_mark) {
            *out++ = *in++;
            continue;
        }
        char kind = in[1];
        in += 2;
        if (kind == '0' && *in >= '0' && *in <= '7' && in[1] >= '0' && in[1] <= '7')
            die("--%s: there are no octal escapes; write \\x01 for Ctrl-A, or \\x00 for a NUL "
                "before digits",
                option);
        if (kind && strchr(letters, kind))
            *out++ = "\n\r\t\0\\"[strchr(letters, kind) - letters];
        else if (kind == 'x')
            *out++ = (char)read_hex(option, &in, 2);
        else if (kind == 'u')
            out = put_utf8(option, out, read_hex(option, &in, 4));
        else
            die("--%s: unknown escape \\%.1s; it takes plain bytes and \\n \\r \\t \\0 \\\\ \\xHH "
                "\\uHHHH; for a regex, use -e",
                option, in - 1);
    }
    return (text){word, (size_t)(out - word)};
}

/* ---- Setting one option ---- */

static text whole(const char *word) {
    return (text){word, strlen(word)};
}

/* `word` is NULL for a flag that stands alone. */
static text value_of(const recsep_option_info *info, char *word) {
    return !word                             ? whole("true")
           : info->type == RECSEP_TYPE_BYTES ? unescape(info->name, word)
                                             : whole(word);
}

static void set_reading_option(request *asked, const char *name, text value) {
    recsep_error error;
    if (recsep_add_option(asked->options, name, value.data, value.size, &error))
        die("%s", error.message);
    if (recsep_option_find(name) == recsep_option_find("mmap"))
        asked->may_map = false; /* the user has chosen */
}

static void set_writing_option(const request *asked, const char *name, text value) {
    recsep_error error;
    if (recsep_writer_set(asked->writer, name, value.data, value.size, &error))
        die("%s", error.message);
}

void tell_writer(const request *asked, const char *name, const char *value) {
    set_writing_option(asked, name, whole(value));
}

void tell_writer_number(const request *asked, const char *name, uint64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, MIN(value, INT64_MAX));
    tell_writer(asked, name, digits);
}

static bool is_choice(const char *value, const char *choices) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (strncmp(value, choices, length) == 0 && !value[length])
            return true;
    }
    return false;
}

static void define(request *asked, char *setting) {
    const char *name = strsep(&setting, "=");
    if (!setting)
        die("-D takes NAME=VALUE, not \"%s\"", name);
    set_reading_option(asked, name, whole(setting));
}

/* `earlier` is the value that the option was given before, or NULL. */
static void set_own_option(request *asked, const own_option *option, const char *value,
                           const char *earlier) {
    const recsep_option_info *info = &option->info;
    void *field = (char *)asked + option->field;
    bool same = true;
    if (info->type == RECSEP_TYPE_FLAG) {
        *(bool *)field = true;
    } else if (info->type == RECSEP_TYPE_NUMBER) {
        uint64_t before = *(uint64_t *)field;
        if (!recsep_parse_size(value, field))
            die("--%s takes a number, not \"%s\"", info->name, value);
        same = !earlier || *(uint64_t *)field == before;
    } else {
        if (info->type == RECSEP_TYPE_CHOICE && !is_choice(value, info->argument))
            die("--%s takes %s, not \"%s\"", info->name, info->argument, value);
        *(const char **)field = value;
        same = !earlier || strcmp(value, earlier) == 0;
    }
    if (!same)
        die("%s is given twice, as \"%s\" and as \"%s\"; choose one", info->name, earlier, value);
}

_Noreturn static void refuse_name(const request *asked, const char *name) {
    die("%s has no option --%s; see recsep %s --help", asked->command->name, name,
        asked->command->name);
}

/* getopt_long takes the start of a name for all of it, but split's --compress must not become
 * --compression. */
static void check_short_form(const request *asked, const char *word, const char *full_name) {
    size_t length = strcspn(word, "=");
    const recsep_option_info *info;
    for (size_t i = 0; length < strlen(full_name) && (info = option_at(i).info); i++)
        if (strncmp(info->name, word, length) == 0 && !info->name[length])
            refuse_name(asked, info->name);
}

/* getopt_long knows each option by one spelling; the library knows the others. */
static void set_by_other_name(request *asked, int count, char **words) {
    char *value = words[optind - 1] + 2;
    const char *name = strsep(&value, "=");
    const recsep_option_info *info = recsep_option_find(name);
    if (!info)
        refuse_name(asked, name);
    if (!value && info->argument && optind == count)
        die("--%s needs a value", name);
    set_reading_option(asked, info->name,
                       value_of(info, value || !info->argument ? value : words[optind++]));
}

/* ---- The whole line ---- */

/* One command's options, as getopt_long takes them. Each one's code is its letter, or else
 * FIRST_LONG_CODE more than its index for option_at. */
typedef struct syntax {
    struct option *long_options;
    char *letters;
} syntax;

static int code_of(size_t index) {
    char letter = option_at(index).info->letter;
    return letter ? letter : FIRST_LONG_CODE + (int)index;
}

static syntax syntax_of(const command *chosen) {
    static const char modes[] = "-:"; /* operands come in order; a missing value is told apart */
    size_t count = 0;
    while (option_at(count).info)
        count++;
    syntax known = {grow(NULL, (count + 1) * sizeof(struct option)),
                    grow(NULL, sizeof modes + 2 * count)};
    struct option *long_option = known.long_options;
    char *letter = stpcpy(known.letters, modes);
    for (size_t i = 0; i < count; i++) {
        command_option one = option_at(i);
        if (!(one.commands & command_bit(chosen)))
            continue;
        int argument = one.info->argument ? required_argument
                       : one.owner == OWN ? no_argument
                                          : optional_argument;
        *long_option++ = (struct option){one.info->name, argument, NULL, code_of(i)};
        if (one.info->letter)
            letter += sprintf(letter, "%c%s", one.info->letter, one.info->argument ? ":" : "");
    }
    *long_option = (struct option){0};
    return known;
}

/* `earlier` has the last value of each of the command's own. */
static void set_by_code(request *asked, int code, bool by_letter, const char **earlier) {
    size_t i = 0;
    while (code_of(i) != code || !(option_at(i).commands & command_bit(asked->command)))
        i++;
    command_option one = option_at(i);
    if (by_letter && code == 'f' && command_bit(asked->command) == GREP)
        die("grep reads no patterns from a file; to wait for more input, spell out --follow");
    if (by_letter && strchr("eos", code))
        asked->unlike_gnu = one.info;
    if (code == 'D') {
        define(asked, optarg);
    } else if (one.owner == OWN) {
        set_own_option(asked, &own_options[i], optarg, earlier[i]);
        earlier[i] = optarg;
        asked->width_given |= own_options[i].field == AT(width);
    } else if (one.owner == WRITING && strcmp(one.info->name, "header") == 0) {
        asked->headers[asked->header_count++] = optarg;
    } else if (one.owner == WRITING) {
        set_writing_option(asked, one.info->name, value_of(one.info, optarg));
    } else {
        set_reading_option(asked, one.info->name, value_of(one.info, optarg));
    }
}

/* Returns false if the user asked for help. */
static bool parse_options(int count, char **words, request *asked) {
    syntax known = syntax_of(asked->command);
    const char *earlier[LENGTH(own_options)] = {0};
    int code;
    for (int long_index = -1;
         (code = getopt_long(count, words, known.letters, known.long_options, &long_index)) != -1 &&
         code != 'h';
         long_index = -1) {
        const char *word = words[MIN(optind, count) - 1]; /* musl counts a missing value */
        if (long_index >= 0)
            check_short_form(asked, words[optind - 1 - (optarg == word)] + 2,
                             known.long_options[long_index].name);
        if (code == 1)
            asked->paths[asked->path_count++] = optarg;
        else if (code == ':')
            die("%s needs a value", word);
        else if (code != '?')
            set_by_code(asked, code, long_index < 0, earlier);
        else if (optopt == 'F' && command_bit(asked->command) == TAIL) /* as GNU tail spells it */
            set_reading_option(asked, "follow", whole("true"));
        else if (!optopt)
            set_by_other_name(asked, count, words);
        else if (strncmp(word, "--", 2) == 0 && strchr(word, '='))
            die("%s: that option takes no value", word);
        else
            die("%s has no option -%c; see recsep %s --help", asked->command->name, optopt,
                asked->command->name);
    }
    free(known.long_options);
    free(known.letters);
    while (optind < count)
        asked->paths[asked->path_count++] = words[optind++];
    return code != 'h';
}

/* A table's header is the reader's to find, and split then repeats it by itself. */
static void set_headers(request *asked) {
    for (size_t i = 0; i < asked->header_count; i++)
        if (recsep_chooses_table(asked->options))
            set_reading_option(asked, "header", whole(asked->headers[i]));
        else
            tell_writer(asked, "header", asked->headers[i]);
}

static void set_tail(request *asked) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, MIN(asked->limit, INT64_MAX));
    set_reading_option(asked, "tail", whole(digits));
}

static void check_format(const request *asked) {
    const char *format = recsep_writer_get(asked->writer, "format");
    const char *flag = asked->names_files ? " -l" : asked->count ? " -c" : "";
    if ((*flag || command_bit(asked->command) & (COUNT | STATS | SCHEMA | SNIFF)) && format &&
        !is_choice(format, "text|jsonl"))
        die("%s%s takes the format text or jsonl, not %s", asked->command->name, flag, format);
}

static const command *find_command(const char *name) {
    for (const command *one = commands; one < commands + LENGTH(commands); one++)
        if (strcmp(name, one->name) == 0)
            return one;
    die("unknown command \"%s\"; see recsep --help", name);
}

/* Leaves `command` NULL if there is nothing more to do. */
void parse_arguments(int count, char **words, request *asked) {
    if (count < 2)
        die("a command is needed, such as count or cat; see recsep --help");
    if (is_choice(words[1], "--help|-h|help")) {
        print_help(count > 2 ? find_command(words[2]) : NULL);
        return;
    }
    if (strcmp(words[1], "--version") == 0) {
        printf("recsep %s (%s)\n", recsep_version(), recsep_kernel());
        return;
    }
    if (strcmp(words[1], "--generate") == 0) {
        if (count != 3 || !generate(words[2]))
            die("--generate takes man, bash, zsh, fish, or the manual's options or commands");
        return;
    }
    const command *chosen = find_command(words[1]);
    unsigned bit = command_bit(chosen);
    *asked = (request){.command = chosen,
                       .options = recsep_options_new(),
                       .writer = recsep_writer_new(),
                       .paths = grow(NULL, (size_t)count * sizeof(char *)),
                       .headers = grow(NULL, (size_t)count * sizeof(char *)),
                       .limit = bit == SHOW ? 20 : 10,
                       .width = 20,
                       .before = NOT_GIVEN,
                       .after = NOT_GIVEN,
                       .context = NOT_GIVEN,
                       .max_count = NOT_GIVEN,
                       .may_map = bit & (COUNT | CAT | STATS | GREP | SCHEMA)};
    if (!asked->options || !asked->writer)
        die("out of memory");
    if (!parse_options(count - 1, words + 1, asked)) {
        print_help(chosen);
        asked->command = NULL;
        return;
    }
    if (bit == GREP)
        settle_grep(asked);
    if (bit == TAIL)
        set_tail(asked);
    set_headers(asked);
    check_format(asked);
}
