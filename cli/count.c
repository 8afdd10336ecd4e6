#include "cli.h"

#include <unistd.h>

/* The lines of --by-file are printed only if all the files could be read. */
typedef struct file_counts {
    const request *asked;
    const recsep_reader *reader;
    FILE *lines; /* NULL unless they are wanted */
    char *path;  /* of the file that is being counted, or NULL */
    size_t file;
    uint64_t member, count, total;
} file_counts;

static void end_file(file_counts *self) {
    if (self->lines && self->path && is_jsonl(self->asked))
        fprintf(self->lines, "{\"path\":\"%s\",\"count\":%" PRIu64 "}\n", self->path, self->count);
    else if (self->lines && self->path)
        fprintf(self->lines, "%" PRIu64 "\t%s\n", self->count, self->path);
    free(self->path);
}

static bool add_to_file(void *context, recsep_batch *batch) {
    file_counts *self = context;
    if (!self->path || batch->file != self->file || batch->member != self->member) {
        end_file(self);
        const char *path = recsep_writer_path(self->asked->writer, batch);
        if (!path || !(self->path = strdup(path)))
            die("out of memory");
        self->file = batch->file;
        self->member = batch->member;
        self->count = 0;
    }
    uint64_t added = MIN(batch->count, self->asked->max_count - self->count);
    self->count += added;
    self->total += added;
    return self->count < self->asked->max_count || recsep_leave_file(self->reader, batch);
}

int run_count(const request *asked) {
    reading input;
    open_inputs(&input, asked, RECSEP_COUNT_ONLY | (asked->by_file ? RECSEP_EMPTY_FILES : 0U));
    char *text = NULL;
    size_t size = 0;
    file_counts counts = {.asked = asked, .reader = input.reader};
    if (asked->by_file && !(counts.lines = open_memstream(&text, &size)))
        die("out of memory");
    tell_writer(asked, "terminal", isatty(STDOUT_FILENO) ? "true" : "false");
    bool tells_files_apart = asked->by_file || asked->max_count != NOT_GIVEN;
    recsep_error error;
    recsep_status status =
        recsep_run(input.reader, NULL, tells_files_apart ? add_to_file : NULL, &counts, &error);
    end_file(&counts);
    if (counts.lines && (ferror(counts.lines) || fclose(counts.lines) != 0))
        die("out of memory");
    uint64_t total = tells_files_apart ? counts.total : recsep_get_progress(input.reader).records;
    bool is_whole = status == RECSEP_OK || status == RECSEP_STOPPED;
    clear_progress();
    if (is_whole && asked->by_file)
        check_output(fwrite(text, 1, size, stdout) == size);
    else if (is_whole)
        printf(is_jsonl(asked) ? "{\"count\":%" PRIu64 "}\n" : "%" PRIu64 "\n", total);
    free(text);
    check_output(fflush(stdout) == 0);
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return asked->pattern_option && !total ? EXIT_NO_MATCH : EXIT_SUCCESS;
}
