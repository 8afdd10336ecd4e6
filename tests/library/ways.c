/* The ways in which a case can be read, all of which must agree. */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#define MOST_RANGES 12

static int64_t read_some(void *context, void *buffer, size_t capacity, uint64_t offset) {
    const session *self = context;
    size_t size = MIN(capacity, self->input->size - (size_t)offset);
    size = MIN(size, 1 + (size_t)offset * 7919 % 3001); /* short reads */
    memcpy(buffer, self->input->data + offset, size);
    if (self->bytes_read)
        *self->bytes_read += size;
    return (int64_t)size;
}

static recsep_status add_input(session *self, way how, recsep_error *error) {
    const char *name = how.name ? how.name : "input";
    const bytes *input = self->input;
    if (how.route == FROM_MEMORY)
        return recsep_add_memory(self->reader, name, input->data, input->size, error);
    if (how.route == FROM_PIPE) {
        int ends[2];
        if (pipe(ends) != 0 || write(ends[1], input->data, input->size) != (ssize_t)input->size)
            abort();
        close(ends[1]);
        return recsep_add_descriptor(self->reader, name, self->descriptor = ends[0], error);
    }
    if (how.route != FROM_FILE)
        return recsep_add_callback(self->reader, name, read_some, self,
                                   how.route == FROM_STREAM ? RECSEP_UNKNOWN : input->size, error);
    self->descriptor = memfd_create("input", 0);
    if (pwrite(self->descriptor, input->data, input->size, 0) != (ssize_t)input->size)
        abort();
    return recsep_add_descriptor(self->reader, name, self->descriptor, error);
}

recsep_status open_session(session *self, const test_case *one, way how, recsep_error *error) {
    *self = (session){.input = &one->input, .bytes_read = how.bytes_read, .descriptor = -1};
    test_case tuned = *one;
    if (how.threads)
        set_number(&tuned, "threads", how.threads);
    if (how.chunk_size)
        set_number(&tuned, "chunk-size", how.chunk_size);
    if (how.range)
        set(&tuned, "range", how.range);
    recsep_options *options = recsep_options_new();
    recsep_status status = options ? RECSEP_OK : recsep_set(NULL, "trim", "true", error);
    for (size_t i = 0; i < tuned.count && !status; i++)
        status = recsep_set(options, tuned.settings[i].name, tuned.settings[i].value, error);
    if (!status && !(self->reader = recsep_open(options, NULL, error)))
        status = error->status;
    recsep_options_free(options);
    status = status ? status : add_input(self, how, error);
    status = status ? status : recsep_request(self->reader, how.columns, error);
    return status || !how.part ? status : recsep_use_part(self->reader, how.part, error);
}

void close_session(session *self) {
    recsep_close(self->reader);
    if (self->descriptor >= 0)
        close(self->descriptor);
}

typedef struct collector {
    outcome *result;
    unsigned columns;
} collector;

static bool collect(void *context, recsep_batch *batch) {
    const collector *self = context;
    if (self->columns & RECSEP_COUNT_ONLY)
        self->result->count += batch->count;
    else if (self->columns & RECSEP_RAW)
        append(&self->result->records, batch->data + batch->raw_start,
               batch->raw_end - batch->raw_start);
    else
        for (size_t i = 0; i < batch->count; i++)
            add_record(self->result, self->columns, batch->numbers ? batch->numbers[i] : 0,
                       batch->offsets ? batch->offsets[i] : 0, batch->data + batch->starts[i],
                       batch->ends[i] - batch->starts[i]);
    return true;
}

void read_case(const test_case *one, way how, outcome *result) {
    session open;
    recsep_error *error = &result->error;
    collector sink = {result, how.columns};
    recsep_status status = open_session(&open, one, how, error);
    if (!status && how.push)
        status = recsep_run(open.reader, NULL, collect, &sink, error);
    for (recsep_batch *batch;
         !status && !how.push && !(status = recsep_next(open.reader, &batch, error)) && batch;) {
        collect(&sink, batch);
        recsep_release(batch);
    }
    close_session(&open);
    result->status = status;
}

void read_in_ranges(const test_case *one, way how, const uint64_t *edges, size_t count,
                    outcome *result) {
    char range[48];
    how.range = range;
    for (size_t i = 0; i < count && !result->status; i++) {
        snprintf(range, sizeof range, "%" PRIu64 ":%" PRIu64, edges[i], edges[i + 1]);
        read_case(one, how, result);
    }
}

int read_after_first_pass(const test_case *one, way how, const uint64_t *edges, size_t count,
                          outcome *result) {
    recsep_part *parts = plain_realloc(NULL, count * sizeof *parts);
    for (size_t i = 0; i < count; i++)
        recsep_part_init(&parts[i], edges[i], edges[i + 1]);
    session open;
    int rounds = 0;
    recsep_status status = open_session(&open, one, how, &result->error);
    while (!status && recsep_combine(parts, count) && ++rounds <= 2)
        for (size_t i = 0; i < count && !status; i++)
            status = parts[i].pending ? recsep_summarize(open.reader, &parts[i], &result->error)
                                      : RECSEP_OK;
    result->status = status ? status : recsep_settle(open.reader, parts, count, &result->error);
    close_session(&open);
    for (size_t i = 0; i < count && !result->status; i++) {
        how.part = &parts[i];
        read_case(one, how, result);
    }
    free(parts);
    return rounds;
}

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

void random_edges(dice *chance, uint64_t size, uint64_t *edges, size_t count) {
    edges[0] = 0;
    for (size_t i = 1; i < count; i++) {
        uint64_t edge =
            roll(chance, 4) ? roll(chance, (size_t)size + 1) : edges[i - 1] + roll(chance, 4);
        edges[i] = MIN(edge, size);
    }
    edges[count] = size;
    qsort(edges, count, sizeof *edges, by_value);
}

static way random_way(dice *chance, size_t size) {
    static const unsigned columns[] = {0, RECSEP_COUNT_ONLY, RECSEP_OFFSETS,
                                       RECSEP_OFFSETS | RECSEP_NUMBERS};
    static const size_t chunks[] = {1, 2, 3, 7, 33, 64, 150, 509, 2100, 0};
    size_t chunk_size = chunks[roll(chance, LENGTH(chunks))];
    way how = {.chunk_size = chunk_size ? chunk_size + size / 1500 : 0};
    how.columns = columns[roll(chance, LENGTH(columns))];
    how.route = (route)roll(chance, ROUTES);
    how.push = roll(chance, 2);
    how.threads = 1 + roll(chance, 3);
    return how;
}

static bool can_be_raw(const test_case *one) {
    for (size_t i = 0; i < one->count; i++)
        if (recsep_option_find(one->settings[i].name)->group == RECSEP_GROUP_SELECTION)
            return false;
    return true;
}

const char *find_disagreement(dice *chance, const test_case *stored, const test_case *plain,
                              const char *name) {
    static const char *const kinds[] = {"a whole read", "a whole read", "ranges", "a first pass",
                                        "the raw bytes"};
    for (size_t kind = 0; kind < LENGTH(kinds) - !can_be_raw(plain); kind++) {
        way how = random_way(chance, plain->input.size);
        how.name = name;
        uint64_t edges[MOST_RANGES + 1];
        size_t count = 1 + roll(chance, MOST_RANGES);
        random_edges(chance, stored->input.size, edges, count);
        outcome wanted = split_naively(plain, how.columns);
        outcome got = {0};
        if (kind == 2) {
            read_in_ranges(stored, how, edges, count, &got);
        } else if (kind == 3) {
            read_after_first_pass(stored, how, edges, count, &got);
        } else {
            how.columns = kind == 4 ? RECSEP_RAW : how.columns;
            read_case(stored, how, &got);
        }
        /* An error may come sooner than a footer's records or a first pass would let them out. */
        bool agrees = kind == 4 ? wanted.status || same_bytes(&got.records, &plain->input)
                      : wanted.status && (kind == 3 || setting(plain, "skip-footer") ||
                                          how.columns == RECSEP_COUNT_ONLY)
                          ? starts_with_bytes(&wanted.records, &got.records)
                          : got.count == wanted.count && same_bytes(&got.records, &wanted.records);
        agrees &= got.status == wanted.status;
        if (!agrees) {
            fprintf(stderr,
                    "route %d, columns %u, %zu threads, chunks of %zu: %" PRIu64
                    " records for %" PRIu64 ", status %d for %d %s\n  edges:",
                    how.route, how.columns, how.threads, how.chunk_size, got.count, wanted.count,
                    got.status, wanted.status, got.status ? got.error.message : "");
            for (size_t i = 0; i <= count; i++)
                fprintf(stderr, " %" PRIu64, edges[i]);
            fprintf(stderr, "\n");
            print_case(plain);
        }
        clear(&wanted.records);
        clear(&got.records);
        if (!agrees)
            return kinds[kind];
    }
    return NULL;
}
