/* cat, head and grep. */
#include "format.h"

#include <fcntl.h>
#include <unistd.h>

#define PIPE_SIZE (1 << 20)

typedef struct printer {
    format how;
    uint64_t left, printed;
    bool prompt; /* the input may be slow, so nothing waits in a buffer */

    /* For grep, whose output must read back as the same records. */
    seam last_seam;
    bool unterminated;
    char *delimiter; /* the last one seen */
    size_t delimiter_size;
} printer;

static void put(const printer *self, const char *data, size_t size) {
    if (!self->prompt && size < BUFSIZ)
        check_output(fwrite(data, 1, size, stdout) == size);
    else
        check_output(fflush(stdout) == 0 && write_all(STDOUT_FILENO, data, size));
}

static void remember_delimiter(printer *self, const char *data, size_t size) {
    self->delimiter = memcpy(grow(self->delimiter, size), data, size);
    self->delimiter_size = size;
}

/* A file's last record may have no delimiter. It gets one only if another record follows. */
static void join_to_last_batch(printer *self, const recsep_batch *batch) {
    const char *first = batch->output;
    if (self->unterminated)
        put(self, self->delimiter, self->delimiter_size);
    if (batch->output_size && seam_needs_line_feed(self->last_seam, *first))
        put(self, "\n", 1);
    size_t last = batch->count - 1;
    self->unterminated =
        batch->delimiter_starts[last] == batch->delimiter_ends[last] && !self->how.lines;
    self->last_seam =
        self->unterminated && self->how.eol ? SEAM_BEFORE_EOL : seam_after(&self->how, batch, last);
    last -= self->unterminated && last;
    size_t size = batch->delimiter_ends[last] - batch->delimiter_starts[last];
    if (size && recsep_get(self->how.asked->options, "regex", NULL))
        remember_delimiter(self, batch->data + batch->delimiter_starts[last], size);
}

static bool format_whole(void *context, recsep_batch *batch) {
    format_batch(&((printer *)context)->how, batch, batch->count, NULL);
    return true;
}

static bool commit(void *context, recsep_batch *batch) {
    printer *self = context;
    size_t count = (size_t)MIN(batch->count, self->left);
    if (!batch->output)
        format_batch(&self->how, batch, count, NULL);
    if (self->how.own_delimiters)
        join_to_last_batch(self, batch);
    put(self, batch->output, batch->output_size);
    self->printed += count;
    self->left -= count;
    return self->left > 0;
}

static bool wants_color(const request *asked, bool terminal) {
    const char *refusal = getenv("NO_COLOR");
    if (asked->color && strcmp(asked->color, "auto") != 0)
        return strcmp(asked->color, "always") == 0;
    return terminal && !(refusal && *refusal);
}

int run_print(const request *asked) {
    if (asked->count)
        return run_count(asked);
    bool grep = command_bit(asked->command) == GREP;
    printer self = {.how = format_for(asked), .left = asked->limit};
    reading input;
    open_inputs(&input, asked, format_columns(&self.how));
    self.how.terminal = isatty(STDOUT_FILENO);
    if (grep && !asked->invert && wants_color(asked, self.how.terminal))
        self.how.highlighter = input.reader;
    text delimiter = {0};
    delimiter.data = recsep_get(asked->options, "delimiter", &delimiter.size);
    remember_delimiter(&self, delimiter.data ? delimiter.data : "\n", MAX(delimiter.size, 1));
    /* Only a directory or a glob gives more files than paths, and those hold ordinary files. */
    size_t files = recsep_file_count(input.reader);
    for (size_t file = 0; files <= MAX(asked->path_count, 1) && file < files; file++)
        self.prompt |= recsep_file_size(input.reader, file) == RECSEP_UNKNOWN;
    if (fcntl(STDOUT_FILENO, F_GETPIPE_SZ) < PIPE_SIZE)
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);

    recsep_error error;
    recsep_status status =
        !self.left ? RECSEP_OK
                   : recsep_run(input.reader, self.left == UINT64_MAX ? format_whole : NULL, commit,
                                &self, &error);
    if (self.how.terminal && self.how.own_delimiters && !self.how.lines && self.printed)
        put(&self, "\n", 1);
    check_output(fflush(stdout) == 0);
    free(self.delimiter);
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return grep && !self.printed ? EXIT_NO_MATCH : EXIT_SUCCESS;
}
