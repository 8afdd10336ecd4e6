/* How a file seems to be laid out, as a command to paste. */
#include "cli.h"

#define PREVIEW_RECORDS 5
#define PREVIEW_WIDTH 72
#define PREVIEW_CELL_WIDTH 20

/* The size of the character here if a terminal may get it as it is, and otherwise 0. */
static size_t printable_size(const char *text, size_t size) {
    uint8_t lead = (uint8_t)*text;
    size_t length = MIN(size, lead < 0xC0 ? 1U : lead < 0xE0 ? 2U : lead < 0xF0 ? 3U : 4U);
    char words[20];
    bool same = recsep_printable(words, sizeof words, text, length) == length &&
                memcmp(words, text, length) == 0;
    return same ? length : 0;
}

/* With the escapes that `--delimiter` and a shell's $'...' both take. */
static void put_escaped(FILE *out, const char *text, size_t size, bool for_shell) {
    for (size_t at = 0, length; at < size; at += MAX(length, 1)) {
        const char *named = text[at] ? strchr("\n\r\t\\", text[at]) : NULL;
        length =
            named || (for_shell && text[at] == '\'') ? 0 : printable_size(text + at, size - at);
        if (named)
            fprintf(out, "\\%c",
                    *named == '\n'   ? 'n'
                    : *named == '\r' ? 'r'
                    : *named == '\t' ? 't'
                                     : '\\');
        else if (length)
            fwrite(text + at, 1, length, out);
        else
            fprintf(out, "\\x%02x", (uint8_t)text[at]);
    }
}

/* As one word of a shell's, with no control character in it. */
static void put_word(FILE *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,";
    size_t size = strlen(word);
    size_t at = 0;
    for (size_t length; at < size && (length = printable_size(word + at, size - at));)
        at += length;
    if (size && strspn(word, plain) == size) {
        fputs(word, out);
    } else if (at < size) {
        fputs("$'", out);
        put_escaped(out, word, size, true);
        fputc('\'', out);
    } else if (strcmp(word, "'") == 0) {
        fputs("\"'\"", out);
    } else {
        fputc('\'', out);
        for (; *word; word++)
            *word == '\'' ? fputs("'\\''", out) : fputc(*word, out);
        fputc('\'', out);
    }
}

static FILE *begin_text(char **text, size_t *size) {
    FILE *out = open_memstream(text, size);
    if (!out)
        die("out of memory");
    return out;
}

static void end_text(FILE *out) {
    if (ferror(out) | fclose(out))
        die("out of memory");
}

static void put_option(FILE *out, const recsep_option_info *info, const char *value, size_t size) {
    fprintf(out, " --%s", info->name);
    if (info->type == RECSEP_TYPE_FLAG)
        return;
    char *escaped = NULL;
    size_t escaped_size;
    if (info->type == RECSEP_TYPE_BYTES) {
        FILE *word = begin_text(&escaped, &escaped_size);
        put_escaped(word, value, size, false);
        end_text(word);
    }
    fputc(' ', out);
    put_word(out, escaped ? escaped : value);
    free(escaped);
}

/* The caller frees it. */
static char *command_for(const request *asked, const recsep_guess *guess) {
    char *line = NULL;
    size_t line_size, size;
    FILE *out = begin_text(&line, &line_size);
    fputs("recsep cat", out);
    const recsep_option_info *info;
    for (size_t i = 0; (info = recsep_option_at(i)); i++) {
        const char *value = recsep_get(guess->options, info->name, &size);
        if (value)
            put_option(out, info, value, size);
    }
    bool has_dashes = false;
    for (size_t i = 0; i < asked->path_count; i++) {
        const char *path = asked->paths[i];
        if (!has_dashes && (has_dashes = path[0] == '-' && path[1]))
            fputs(" --", out);
        fputc(' ', out);
        put_word(out, path);
    }
    end_text(out);
    return line;
}

static void print_member(const char *before, const char *name, const char *text) {
    printf("%s\"%s\":", before, name);
    print_json_string(text, strlen(text));
}

static void print_as_json(const request *asked, const recsep_sniffed *found, size_t place) {
    const recsep_guess *guess = &found->guesses[place];
    printf("{\"options\":{");
    const char *before = "";
    const recsep_option_info *info;
    for (size_t i = 0, size; (info = recsep_option_at(i)); i++) {
        const char *value = recsep_get(guess->options, info->name, &size);
        if (!value)
            continue;
        printf("%s\"%s\":", before, info->name);
        before = ",";
        if (info->type == RECSEP_TYPE_FLAG)
            printf("true");
        else if (info->type == RECSEP_TYPE_NUMBER)
            printf("%llu", strtoull(value, NULL, 10));
        else
            print_json_string(value, size);
    }
    char *line = command_for(asked, guess);
    print_member("},", "description", guess->description);
    print_member(",", "command", line);
    print_member(",", "path", found->path);
    puts("}");
    free(line);
}

static void print_command(const request *asked, const recsep_guess *guess) {
    char *line = command_for(asked, guess);
    printf("\n%s\n", line);
    free(line);
}

static void print_as_text(const request *asked, const recsep_sniffed *found) {
    shown name = make_shown(found->path, strlen(found->path), 0);
    printf("The head of %s looks like %s.\n", name.words, found->guesses[0].description);
    free(name.words);
    print_command(asked, &found->guesses[0]);
    recsep_error error;
    recsep_reader *reader = recsep_open_preview(found, &error);
    if (!reader)
        die("%s", error.message);
    request preview = {.limit = PREVIEW_RECORDS,
                       .width = recsep_is_table(reader) ? PREVIEW_CELL_WIDTH : PREVIEW_WIDTH};
    putchar('\n');
    /* The head may end within the first record, which is no fault of the file's. */
    show_records(&preview, &(reading){.reader = reader}, (recsep_columns){0}, &error);
    recsep_close(reader);
    if (found->count > 1) {
        printf("\nThat is not certain. It could also be %s.\n", found->guesses[1].description);
        print_command(asked, &found->guesses[1]);
    }
}

int run_sniff(const request *asked) {
    reading input;
    open_inputs(&input, asked, 0);
    recsep_error error;
    recsep_sniffed *found = recsep_sniff(input.reader, &error);
    clear_progress();
    int status = found && found->count ? EXIT_SUCCESS : EXIT_NO_MATCH;
    if (found && !found->count)
        warn("%s: found no layout, as %s", found->path ? found->path : "the input",
             found->why_none);
    else if (found && !is_jsonl(asked))
        print_as_text(asked, found);
    for (size_t i = 0; found && is_jsonl(asked) && i < found->count; i++)
        print_as_json(asked, found, i);
    check_output(fflush(stdout) == 0);
    bool ok = finish_reading(&input, found ? RECSEP_OK : error.status, &error);
    recsep_sniffed_free(found);
    return ok ? status : EXIT_TROUBLE;
}
