/* The commands that write records: cat, head, tail and grep, and split. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define PIPE_SIZE (1 << 20)

static bool wants_color(const request *asked, bool terminal) {
    const char *refusal = getenv("NO_COLOR");
    if (asked->color && strcmp(asked->color, "auto") != 0)
        return strcmp(asked->color, "always") == 0;
    return terminal && !(refusal && *refusal);
}

static bool may_be_slow(const request *asked, const recsep_reader *reader) {
    /* Only a directory or a glob gives more files than paths, and those hold ordinary files. */
    size_t files = recsep_file_count(reader);
    for (size_t file = 0; files <= MAX(asked->path_count, 1) && file < files; file++)
        if (recsep_file_size(reader, file) == RECSEP_UNKNOWN)
            return true;
    return false;
}

static void set_printing_options(const request *asked, const recsep_reader *reader) {
    bool terminal = isatty(STDOUT_FILENO);
    if (terminal)
        tell_writer(asked, "terminal", "true");
    if (may_be_slow(asked, reader))
        tell_writer(asked, "unbuffered", "true");
    if (asked->pattern_option)
        set_grep_printing(asked);
    if (asked->pattern_option && !asked->invert && wants_color(asked, terminal))
        tell_writer(asked, "highlight", asked->pattern_option);
    if (command_bit(asked->command) == HEAD)
        tell_writer_number(asked, "limit", asked->limit);
}

int run_print(const request *asked) {
    reading input;
    open_inputs(&input, asked, 0);
    set_printing_options(asked, input.reader);
    if (fcntl(STDOUT_FILENO, F_GETPIPE_SZ) < PIPE_SIZE)
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);

    recsep_destination to = {
        .kind = RECSEP_TO_DESCRIPTOR, .name = "(standard output)", .descriptor = STDOUT_FILENO};
    recsep_error error;
    recsep_status status = recsep_write_all(asked->writer, input.reader, &to, &error);
    if (status == RECSEP_SYSTEM_ERROR && error.system_error == EPIPE)
        end_quietly();
    bool printed = recsep_written_records(asked->writer);
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return asked->pattern_option && !printed ? EXIT_NO_MATCH : EXIT_SUCCESS;
}

/* Its warnings will come again when the input is written. */
static void count_first(const request *asked) {
    off_t position = lseek(STDIN_FILENO, 0, SEEK_CUR);
    reading input;
    open_inputs(&input, asked, 0);
    recsep_error error;
    if (recsep_write_count_first(asked->writer, input.reader, &error))
        die("%s", error.message);
    recsep_close(input.reader);
    lseek(STDIN_FILENO, position, SEEK_SET);
}

int run_split(const request *asked) {
    if (!asked->directory)
        die("split needs --to DIR");
    tell_writer(asked, "raw", "true");
    if (recsep_writer_get(asked->writer, "parts"))
        count_first(asked);
    reading input;
    open_inputs(&input, asked, 0);
    recsep_destination to = {.kind = RECSEP_TO_DIRECTORY, .name = asked->directory};
    recsep_error error;
    recsep_status status = recsep_write_all(asked->writer, input.reader, &to, &error);
    return finish_reading(&input, status, &error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
