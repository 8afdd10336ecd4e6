#include "cli.h"

/* Bucket 0 is for empty records, and bucket b for lengths from 2^(b-1) to 2^b - 1. */
#define BUCKETS 32
#define BAR_WIDTH 40
/* Neighbours often share a bucket, and would each wait for the last one's sum. */
#define TALLIES 4

typedef struct lengths {
    uint64_t count, bytes, buckets[BUCKETS];
    uint32_t shortest, longest;
} lengths;

typedef struct totals {
    const recsep_reader *reader;
    lengths lengths;
    column_stats *columns; /* NULL for records */
    size_t column_count;
} totals;

/* What one batch adds to those. */
typedef struct measured {
    lengths lengths;
    recsep_extremes columns[];
} measured;

static bool measure(void *context, recsep_batch *batch) {
    const totals *all = context;
    measured *out = recsep_scratch(batch, sizeof *out + all->column_count * sizeof *out->columns);
    if (!out)
        die("out of memory");
    lengths seen = {.count = batch->count, .shortest = UINT32_MAX};
    uint32_t tallies[TALLIES][BUCKETS] = {0};
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t length = batch->ends[i] - batch->starts[i];
        seen.bytes += length;
        seen.shortest = MIN(seen.shortest, length);
        seen.longest = MAX(seen.longest, length);
        /* A conversion finds the highest bit faster than some CPUs' own instruction for it. */
        double value = 2.0 * length + 1;
        uint64_t representation;
        memcpy(&representation, &value, sizeof value);
        tallies[i % TALLIES][(representation >> 52) - 1023]++;
    }
    for (size_t i = 0; i < (size_t)TALLIES * BUCKETS; i++)
        seen.buckets[i % BUCKETS] += tallies[i / BUCKETS][i % BUCKETS];
    out->lengths = seen;
    for (size_t c = 0; c < all->column_count; c++)
        out->columns[c] = recsep_find_extremes(all->reader, batch, c);
    return true;
}

static bool add(void *context, recsep_batch *batch) {
    totals *sums = context;
    const measured *added = batch->output;
    add_column_stats(sums->columns, sums->column_count, sums->reader, batch, added->columns);
    lengths *all = &sums->lengths;
    const lengths *seen = &added->lengths;
    all->shortest = all->count ? MIN(all->shortest, seen->shortest) : seen->shortest;
    all->longest = MAX(all->longest, seen->longest);
    all->count += seen->count;
    all->bytes += seen->bytes;
    for (size_t b = 0; b < BUCKETS; b++)
        all->buckets[b] += seen->buckets[b];
    return true;
}

static void print(const totals *sums, bool json) {
    const lengths *all = &sums->lengths;
    printf(json ? "{\"records\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"shortest\":%" PRIu32
                  ",\"mean\":%.1f,\"longest\":%" PRIu32 ",\"histogram\":["
                : "records   %" PRIu64 "\nbytes     %" PRIu64 "\nshortest  %" PRIu32
                  "\nmean      %.1f\nlongest   %" PRIu32 "\n",
           all->count, all->bytes, all->shortest, (double)all->bytes / (double)MAX(all->count, 1),
           all->longest);
    uint64_t tallest = 0;
    for (size_t b = 0; b < BUCKETS; b++)
        tallest = MAX(tallest, all->buckets[b]);
    if (tallest && !json)
        printf("\n%23s %12s\n", "length in bytes", "records");
    const char *before = "";
    for (size_t b = 0; tallest && b < BUCKETS; b++) {
        uint32_t to = (uint32_t)((1ULL << b) - 1);
        uint32_t from = (to + 1) / 2;
        if (to < all->shortest || from > all->longest)
            continue;
        uint64_t count = all->buckets[b];
        int bar = count ? (int)MAX(count * BAR_WIDTH / tallest, 1) : 0;
        if (json)
            printf("%s{\"from\":%" PRIu32 ",\"to\":%" PRIu32 ",\"records\":%" PRIu64 "}", before,
                   from, to, count);
        else
            printf("%10" PRIu32 " - %10" PRIu32 " %12" PRIu64 "%.*s\n", from, to, count,
                   bar + (bar > 0), " ########################################");
        before = ",";
    }
    if (json) {
        putchar(']');
        if (sums->columns)
            print_column_stats_as_json(sums->columns, sums->column_count);
        puts("}");
    } else if (sums->column_count) {
        print_column_stats(sums->columns, sums->column_count);
    }
}

int run_stats(const request *asked) {
    reading input;
    open_inputs(&input, asked, 0);
    totals all = {.reader = input.reader};
    const recsep_field *fields = NULL;
    recsep_error error;
    recsep_status status = request_fields(&input, &fields, &all.column_count, &error);
    if (fields)
        all.columns = new_column_stats(fields, all.column_count);
    if (status == RECSEP_OK)
        status = recsep_run(input.reader, measure, add, &all, &error);
    bool ok = finish_reading(&input, status, &error);
    if (ok)
        print(&all, is_jsonl(asked));
    free_column_stats(all.columns, all.column_count);
    return ok ? EXIT_SUCCESS : EXIT_TROUBLE;
}
