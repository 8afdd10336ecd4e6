#include "cli.h"

#include <getopt.h>

#define MOST_OPTIONS 64
#define FIRST_LONG_CODE 256
#define PRINTING (CAT | HEAD | GREP | SPLIT)
#define ALL 0xFFU
#define SPECIAL SIZE_MAX

const char *const column_names[COLUMNS] = {"path", "number", "offset"};

#define OWN(name, letter, type, argument, fallback, commands, field, help)                         \
    {{name, letter, RECSEP_TYPE_##type, RECSEP_GROUP_TUNING, argument, fallback, help, NULL,       \
      false},                                                                                      \
     commands,                                                                                     \
     field}
#define AT(field) offsetof(request, field)

// clang-format off
static const own_option own_options[] = {
    OWN("records", 'n', NUMBER, "N", "10, or 20 for show", HEAD | SHOW, AT(limit),
        "how many records to print"),
    OWN("truncate", 0, NUMBER, "N", "20", SHOW, AT(width),
        "cut values to this many characters, or 0 for none"),
    OWN("by-file", 0, FLAG, NULL, NULL, COUNT | GREP, AT(by_file),
        "print a count and a path for each file"),
    OWN("invert-match", 'v', FLAG, NULL, NULL, GREP, AT(invert),
        "print the records that hold no match"),
    OWN("count", 'c', FLAG, NULL, NULL, GREP, AT(count), "print only how many records match"),
    OWN("fixed-strings", 'F', FLAG, NULL, NULL, GREP, AT(fixed),
        "the pattern is plain text, not a regex"),
    OWN("color", 0, CHOICE, "auto|always|never", "auto", GREP, AT(color), "highlight matches"),
    OWN("to", 0, TEXT, "DIR", NULL, SPLIT, AT(directory), "a new or empty directory for the parts"),
    OWN("size", 0, SIZE, "SIZE", "128M", SPLIT, AT(part_size),
        "the most bytes in a part, before compression"),
    OWN("records", 0, NUMBER, "N", NULL, SPLIT, AT(part_records), "the most records in a part"),
    OWN("parts", 0, NUMBER, "N", NULL, SPLIT, AT(part_count),
        "write this many parts, with equal numbers of records"),
    OWN("header", 0, NUMBER, "N", "0", SPLIT, AT(header),
        "repeat each file's first N records in each part"),
    OWN("compress", 0, CHOICE, "gzip|zlib|bzip2|zstd|xz|lz4|hadoop-lz4|snappy", NULL, SPLIT,
        AT(codec), "compress the parts"),
    OWN("output-delimiter", 'o', BYTES, "BYTES", NULL, PRINTING, AT(separator),
        "what follows each record"),
    OWN("with", 0, TEXT, "COLUMNS", NULL, PRINTING | SHOW, SPECIAL,
        "put any of path,number,offset before each record"),
    OWN("format", 0, CHOICE, "text|jsonl", "text", ALL & ~(unsigned)SHOW, AT(format),
        "plain text, or a JSON object on each line"),
    OWN("define", 'D', TEXT, "NAME=VALUE", NULL, ALL, SPECIAL,
        "set a reading option by any of its names, with no escapes"),
    OWN("no-progress", 0, FLAG, NULL, NULL, ALL, AT(quiet_progress),
        "show no progress on a terminal"),
    OWN("help", 'h', FLAG, NULL, NULL, ALL, SPECIAL, "print this help"),
};
// clang-format on

const own_option *own_option_at(size_t index) {
    return index < LENGTH(own_options) ? &own_options[index] : NULL;
}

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
        if (*in != '\\' || (in == word && !in[1])) {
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

static void set_option(request *asked, const char *name, text value) {
    recsep_error error;
    if (recsep_set_bytes(asked->options, name, value.data, value.size, &error))
        die("%s", error.message);
    if (recsep_option_find(name) == recsep_option_find("mmap"))
        asked->may_map = false; /* the user has chosen */
}

static text whole(const char *word) {
    return (text){word, strlen(word)};
}

static void set_library_option(request *asked, const recsep_option_info *info, char *value) {
    set_option(asked, info->name,
               !value                            ? whole("true")
               : info->type == RECSEP_TYPE_BYTES ? unescape(info->name, value)
                                                 : whole(value));
}

static void set_columns(request *asked, char *list) {
    for (const char *name; (name = strsep(&list, ","));) {
        column which = PATH;
        while (which < COLUMNS && strcmp(name, column_names[which]) != 0)
            which++;
        for (size_t i = 0; i < asked->column_count; i++)
            which = asked->columns[i] == which ? COLUMNS : which;
        if (which == COLUMNS)
            die("--with takes path, number and offset, each at most once, not \"%s\"", name);
        asked->columns[asked->column_count++] = which;
    }
}

static bool is_choice(const char *value, const char *choices) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (strncmp(value, choices, length) == 0 && !value[length])
            return true;
    }
    return false;
}

static void set_own_option(request *asked, const own_option *option, char *value) {
    const recsep_option_info *info = &option->info;
    if (info->letter == 'D') {
        const char *name = strsep(&value, "=");
        if (!value)
            die("-D takes NAME=VALUE, not \"%s\"", name);
        set_option(asked, name, whole(value));
        return;
    }
    if (option->field == SPECIAL) {
        set_columns(asked, value);
        return;
    }
    void *field = (char *)asked + option->field;
    bool may_be_zero = option->field < AT(directory) || option->field == AT(header);
    if (info->type == RECSEP_TYPE_FLAG)
        *(bool *)field = true;
    else if (info->type == RECSEP_TYPE_BYTES)
        *(text *)field = unescape(info->name, value);
    else if (info->type == RECSEP_TYPE_TEXT ||
             (info->type == RECSEP_TYPE_CHOICE && is_choice(value, info->argument)))
        *(const char **)field = value;
    else if (info->type == RECSEP_TYPE_CHOICE)
        die("--%s takes %s, not \"%s\"", info->name, info->argument, value);
    else if (!recsep_parse_size(value, field) || (!*(uint64_t *)field && !may_be_zero))
        die("--%s takes a number from %d, not \"%s\"", info->name, !may_be_zero, value);
}

/* getopt_long knows each option by one spelling; the library knows the others. */
static void set_by_other_name(request *asked, int count, char **words) {
    char *value = words[optind - 1] + 2;
    const char *name = strsep(&value, "=");
    const recsep_option_info *info = recsep_option_find(name);
    if (!info)
        die("%s has no option --%s; see recsep %s --help", asked->command->name, name,
            asked->command->name);
    if (!value && info->argument && optind == count)
        die("--%s needs a value", name);
    set_library_option(asked, info, value || !info->argument ? value : words[optind++]);
}

static void set_pattern(request *asked) {
    if (!asked->path_count)
        die("grep needs a pattern; see recsep grep --help");
    text pattern = whole(asked->paths[0]);
    memmove(asked->paths, asked->paths + 1, --asked->path_count * sizeof *asked->paths);
    const char *option = asked->pattern_option = asked->invert  ? "exclude"
                                                 : asked->fixed ? "contains"
                                                                : "match";
    if (recsep_get(asked->options, option, NULL))
        die("grep's pattern sets --%s, so that cannot be given too", option);
    char *regex = grow(NULL, 2 * pattern.size);
    if (asked->invert && asked->fixed) {
        size_t size = 0;
        for (size_t i = 0; i < pattern.size; i++) {
            if (strchr("\\^$.|?*+()[]{}", pattern.data[i]))
                regex[size++] = '\\';
            regex[size++] = pattern.data[i];
        }
        pattern = (text){regex, size};
    }
    set_option(asked, option, pattern);
    free(regex);
}

typedef struct syntax {
    size_t count;
    struct option long_options[MOST_OPTIONS + 1];
    const recsep_option_info *infos[MOST_OPTIONS];
    const own_option *owns[MOST_OPTIONS];
    char letters[2 * MOST_OPTIONS];
} syntax;

static void add_option(syntax *known, const recsep_option_info *info, const own_option *own) {
    size_t i = known->count++;
    int argument = info->argument ? required_argument : own ? no_argument : optional_argument;
    known->infos[i] = info;
    known->owns[i] = own;
    known->long_options[i] = (struct option){
        info->name, argument, NULL, info->letter ? info->letter : FIRST_LONG_CODE + (int)i};
    char *end = strchr(known->letters, 0);
    end[0] = info->letter;
    end[1] = info->letter && info->argument ? ':' : 0;
}

/* Returns false if the user asked for help. */
static bool parse_options(int count, char **words, request *asked) {
    syntax known = {.letters =
                        "-:"}; /* operands come in order, and a missing value is told apart */
    for (const own_option *own = own_options; own < own_options + LENGTH(own_options); own++)
        if (own->commands & command_bit(asked->command))
            add_option(&known, &own->info, own);
    for (size_t i = 0; recsep_option_at(i); i++)
        add_option(&known, recsep_option_at(i), NULL);

    for (int code;
         (code = getopt_long(count, words, known.letters, known.long_options, NULL)) != -1;) {
        size_t i = 0;
        while (i < known.count && known.long_options[i].val != code)
            i++;
        if (code == 'h')
            return false;
        if (code == 1)
            asked->paths[asked->path_count++] = optarg;
        else if (code == ':')
            die("%s needs a value", words[optind - 1]);
        else if (i == known.count && !optopt)
            set_by_other_name(asked, count, words);
        else if (i == known.count && strncmp(words[optind - 1], "--", 2) == 0 &&
                 strchr(words[optind - 1], '='))
            die("%s: that option takes no value", words[optind - 1]);
        else if (i == known.count)
            die("%s has no option -%c; see recsep %s --help", asked->command->name, optopt,
                asked->command->name);
        else if (known.owns[i])
            set_own_option(asked, known.owns[i], optarg);
        else
            set_library_option(asked, known.infos[i], optarg);
    }
    while (optind < count)
        asked->paths[asked->path_count++] = words[optind++];
    return true;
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
                       .paths = grow(NULL, (size_t)count * sizeof(char *)),
                       .limit = bit == HEAD   ? 10
                                : bit == SHOW ? 20
                                              : UINT64_MAX,
                       .width = 20,
                       .may_map = bit & (COUNT | CAT | STATS | GREP)};
    if (!asked->options)
        die("out of memory");
    if (!parse_options(count - 1, words + 1, asked)) {
        print_help(chosen);
        asked->command = NULL;
    } else if (bit == GREP) {
        asked->count |= asked->by_file;
        set_pattern(asked);
    }
}
