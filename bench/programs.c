/* The benchmarks that need a program of their own. Each prints its answer.
 *
 *   recsep-bench floor FILE THREADS             only pread the file, 256 KiB at a time
 *   recsep-bench drain BYTES                    only read standard input, a pipe of that size
 *   recsep-bench pull|push FILE [NAME=VALUE...]  sum the lengths of the records
 */
#include "recsep.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PIECE ((size_t)256 << 10)
#define MOST_THREADS 64

static int descriptor;
static atomic_uint_fast64_t next_offset, total;

static void *read_pieces(void *unused) {
    char *buffer = aligned_alloc(4096, PIECE);
    for (ssize_t got; buffer && (got = pread(descriptor, buffer, PIECE,
                                             (off_t)atomic_fetch_add(&next_offset, PIECE))) > 0;)
        total += (uint64_t)got;
    free(buffer);
    return unused;
}

static bool only_read(const char *path, long threads) {
    pthread_t others[MOST_THREADS];
    long started = 0;
    descriptor = open(path, O_RDONLY);
    while (started + 1 < threads && started < MOST_THREADS &&
           pthread_create(&others[started], NULL, read_pieces, NULL) == 0)
        started++;
    read_pieces(NULL);
    for (long i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    return descriptor >= 0 && started + 1 == threads;
}

static bool only_drain(long pipe_size) {
    static char buffer[PIECE];
    if (fcntl(STDIN_FILENO, F_SETPIPE_SZ, (int)pipe_size) < 0) {
        perror("cannot set the pipe's size");
        return false;
    }
    ssize_t got;
    while ((got = read(STDIN_FILENO, buffer, PIECE)) > 0)
        total += (uint64_t)got;
    return got == 0;
}

static bool add_lengths(void *unused, recsep_batch *batch) {
    (void)unused;
    uint32_t sum = 0;
    for (size_t i = 0; i < batch->count; i++)
        sum += batch->ends[i] - batch->starts[i];
    total += sum;
    return true;
}

static bool sum_lengths(bool pull, const char *path, char **settings) {
    recsep_error error;
    recsep_status status = RECSEP_OK;
    recsep_options *options = recsep_options_new();
    for (; *settings && !status; settings++) {
        const char *name = strsep(settings, "=");
        status = recsep_set(options, name, *settings ? *settings : "true", &error);
    }
    recsep_reader *reader = status ? NULL : recsep_open(options, path, &error);
    if (reader && !pull)
        status = recsep_run(reader, add_lengths, NULL, NULL, &error);
    for (recsep_batch *batch;
         reader && pull && !(status = recsep_next(reader, &batch, &error)) && batch;
         recsep_release(batch))
        add_lengths(NULL, batch);
    if (!reader || status)
        fprintf(stderr, "%s\n", error.message);
    recsep_close(reader);
    recsep_options_free(options);
    return reader && !status;
}

static bool run(int count, char **words) {
    if (strcmp(words[1], "floor") == 0)
        return count == 4 && only_read(words[2], strtol(words[3], NULL, 10));
    if (strcmp(words[1], "drain") == 0)
        return only_drain(strtol(words[2], NULL, 10));
    return sum_lengths(strcmp(words[1], "pull") == 0, words[2], words + 3);
}

int main(int count, char **words) {
    bool ok = count > 2 && run(count, words);
    printf("%" PRIu64 "\n", (uint64_t)total);
    return !ok;
}
