#include "cli.h"

#include <unistd.h>

static bool add_to_file(void *counts, recsep_batch *batch) {
    ((uint64_t *)counts)[batch->file] += batch->count;
    return true;
}

static void print_by_file(const request *asked, const recsep_reader *reader,
                          const uint64_t *counts) {
    bool json = is_jsonl(asked);
    tell_writer(asked, "terminal", isatty(STDOUT_FILENO) ? "true" : "false");
    for (size_t file = 0; file < recsep_file_count(reader); file++) {
        const char *path = recsep_writer_path(asked->writer, reader, file);
        if (!path)
            die("out of memory");
        if (json)
            printf("{\"path\":\"%s\",\"count\":%" PRIu64 "}\n", path, counts[file]);
        else
            printf("%" PRIu64 "\t%s\n", counts[file], path);
    }
}

int run_count(const request *asked) {
    reading input;
    open_inputs(&input, asked, RECSEP_COUNT_ONLY);
    size_t size = asked->by_file ? recsep_file_count(input.reader) * sizeof(uint64_t) : 0;
    uint64_t *counts = memset(grow(NULL, size), 0, size);
    recsep_error error;
    recsep_status status =
        recsep_run(input.reader, NULL, asked->by_file ? add_to_file : NULL, counts, &error);
    uint64_t total = recsep_get_progress(input.reader).records;
    clear_progress();
    if (status == RECSEP_OK && asked->by_file)
        print_by_file(asked, input.reader, counts);
    else if (status == RECSEP_OK)
        printf(is_jsonl(asked) ? "{\"count\":%" PRIu64 "}\n" : "%" PRIu64 "\n", total);
    check_output(fflush(stdout) == 0);
    free(counts);
    if (!finish_reading(&input, status, &error))
        return EXIT_TROUBLE;
    return asked->pattern_option && !total ? EXIT_NO_MATCH : EXIT_SUCCESS;
}
