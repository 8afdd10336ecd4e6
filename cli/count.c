#include "cli.h"

#include <unistd.h>

/* The lines of --by-file are printed only if all the files could be read. */
typedef struct file_counts {
    const request *asked;
    FILE *lines;
    char *path; /* of the file that is being counted, or NULL */
    size_t file;
    uint64_t member, count;
} file_counts;

static void end_file(file_counts *self) {
    if (self->path && is_jsonl(self->asked))
        fprintf(self->lines, "{\"path\":\"%s\",\"count\":%" PRIu64 "}\n", self->path, self->count);
    else if (self->path)
        fprintf(self->lines, "%" PRIu64 "\t%s\n", self->count, self->path);
    free(self->path);
}

static bool add_to_file(void *context, recsep_batch *batch) {
    file_counts *self = context;
    if (!self->path || batch->file != self->file || batch->member != self->member) {
        end_file(self);
        const char *path = recsep_writer_path(self->asked->writer, batch);
        *self = (file_counts){self->asked, self->lines,   path ? strdup(path) : NULL,
                              batch->file, batch->member, 0};
        if (!self->path)
            die("out of memory");
    }
    self->count += batch->count;
    return true;
}

static recsep_status count_by_file(const request *asked, recsep_reader *reader,
                                   recsep_error *error) {
    char *text = NULL;
    size_t size = 0;
    file_counts counts = {.asked = asked, .lines = open_memstream(&text, &size)};
    if (!counts.lines)
        die("out of memory");
    tell_writer(asked, "terminal", isatty(STDOUT_FILENO) ? "true" : "false");
    recsep_status status = recsep_run(reader, NULL, add_to_file, &counts, error);
    end_file(&counts);
    if (ferror(counts.lines) || fclose(counts.lines) != 0)
        die("out of memory");
    clear_progress();
    if (status == RECSEP_OK)
        check_output(fwrite(text, 1, size, stdout) == size);
    free(text);
    return status;
}

int run_count(const request *asked) {
    reading input;
    open_inputs(&input, asked, RECSEP_COUNT_ONLY | (asked->by_file ? RECSEP_EMPTY_FILES : 0U));
    recsep_error error;
    recsep_status status = asked->by_file ? count_by_file(asked, input.reader, &error)
                                          : recsep_run(input.reader, NULL, NULL, NULL, &error);
    uint64_t total = recsep_get_progress(input.reader).records;
    clear_progress();
    if (status == RECSEP_OK && !asked->by_file)
        printf(is_jsonl(asked) ? "{\"count\":%" PRIu64 "}\n" : "%" PRIu64 "\n", total);
    check_output(fflush(stdout) == 0);
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return asked->pattern_option && !total ? EXIT_NO_MATCH : EXIT_SUCCESS;
}
