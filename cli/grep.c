/* What grep's own options mean. */
#include "cli.h"

#include <sys/stat.h>
#include <unistd.h>

/* GNU grep's -e takes the pattern, and its -o and -s take nothing. Here they have taken the
 * pattern's place, and left a file or nothing in it. */
static void check_not_meant_for_gnu(const request *asked) {
    const char *first = asked->path_count ? asked->paths[0] : NULL;
    struct stat status;
    /* Dots are likelier a pattern, unless they are all there is to search. */
    bool may_be_path =
        first && (first[strspn(first, ".")] ||
                  (asked->path_count == 1 && recsep_get(asked->options, "recursive", NULL)));
    const recsep_option_info *option = asked->unlike_gnu;
    if (!option || (first && !(may_be_path && stat(first, &status) == 0)))
        return;
    die("-%c is --%s here, and not GNU grep's option, so %s%s%s; write recsep grep PATTERN "
        "[PATH...], or spell out --%s if you mean it",
        option->letter, option->name, first ? "the file \"" : "there is no pattern",
        first ? first : "", first ? "\" would be the pattern" : "", option->name);
}

static void set_context(const request *asked) {
    if (asked->before == NOT_GIVEN && asked->after == NOT_GIVEN && asked->context == NOT_GIVEN)
        return;
    uint64_t both = asked->context == NOT_GIVEN ? 0 : asked->context;
    tell_writer(asked, "context-of", asked->pattern_option);
    tell_writer_number(asked, "before", asked->before == NOT_GIVEN ? both : asked->before);
    tell_writer_number(asked, "after", asked->after == NOT_GIVEN ? both : asked->after);
}

void set_grep_printing(const request *asked) {
    tell_writer(asked, "own-delimiters", "true");
    set_context(asked);
    if (asked->max_count != NOT_GIVEN)
        tell_writer_number(asked, "file-limit", asked->max_count);
    if (!asked->max_count)
        tell_writer(asked, "limit", "0");
    if (!asked->with_number && !asked->with_path)
        return;
    if (recsep_writer_get(asked->writer, "with"))
        die("-n and -H do not go with --with; add number or path to that");
    tell_writer(asked, "with",
                !asked->with_path    ? "number"
                : asked->with_number ? "path,number"
                                     : "path");
    tell_writer(asked, "colons", "true");
}

/* The pattern is one more filter, and the last, which is the one that is highlighted. */
void settle_grep(request *asked) {
    check_not_meant_for_gnu(asked);
    if (!asked->path_count)
        die("grep needs a pattern; see recsep grep --help");
    const char *pattern = asked->paths[0];
    memmove(asked->paths, asked->paths + 1, --asked->path_count * sizeof *asked->paths);
    asked->pattern_option = asked->invert ? (asked->fixed ? "lacks" : "exclude")
                                          : (asked->fixed ? "contains" : "match");
    recsep_error error;
    if (recsep_add_option(asked->options, asked->pattern_option, pattern, strlen(pattern), &error))
        die("%s", error.message);
    asked->by_file |= asked->count && asked->with_path;
    asked->count |= asked->by_file;
}

typedef struct listing {
    const request *asked;
    const recsep_reader *reader;
    bool found;
} listing;

static bool name_file(void *context, recsep_batch *batch) {
    listing *self = context;
    self->found = true;
    if (self->asked->quiet)
        return false;
    const char *path = recsep_writer_path(self->asked->writer, batch);
    if (!path)
        die("out of memory");
    clear_progress();
    printf(is_jsonl(self->asked) ? "{\"path\":\"%s\"}\n" : "%s\n", path);
    check_output(fflush(stdout) == 0);
    return recsep_leave_file(self->reader, batch);
}

/* For -l and -q. */
static int name_files(const request *asked) {
    reading input;
    open_inputs(&input, asked, RECSEP_COUNT_ONLY);
    tell_writer(asked, "terminal", isatty(STDOUT_FILENO) ? "true" : "false");
    listing files = {asked, input.reader, false};
    recsep_error error;
    recsep_status status =
        asked->max_count ? recsep_run(input.reader, NULL, name_file, &files, &error) : RECSEP_OK;
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return files.found ? EXIT_SUCCESS : EXIT_NO_MATCH;
}

int run_grep(const request *asked) {
    return asked->quiet || asked->names_files ? name_files(asked)
           : asked->count                     ? run_count(asked)
                                              : run_print(asked);
}
