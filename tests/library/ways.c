/* The ways in which a case can be read. */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

static int64_t read_some(void *context, void *buffer, size_t capacity, uint64_t offset) {
    const struct session_input *self = context;
    size_t size = MIN(capacity, self->content->size - (size_t)offset);
    size = MIN(size, 1 + (size_t)offset * 7919 % 3001); /* short reads */
    memcpy(buffer, self->content->data + offset, size);
    if (self->bytes_read)
        *self->bytes_read += size;
    return (int64_t)size;
}

/* A descriptor from which the content can be read. */
static int store(struct session_input *self, route by, const char *name) {
    int ends[2] = {-1, -1};
    if (by == FROM_PATH) {
        snprintf(self->path, sizeof self->path, P_tmpdir "/recsep-XXXXXX%s", name);
        ends[0] = ends[1] = mkstemps(self->path, (int)strlen(name));
    } else if (by == FROM_FILE) {
        ends[0] = ends[1] = memfd_create("input", 0);
    } else if (pipe(ends) != 0) {
        abort();
    }
    if (write(ends[1], self->content->data, self->content->size) != (ssize_t)self->content->size)
        abort();
    if (by == FROM_PIPE)
        close(ends[1]);
    else
        lseek(ends[0], 0, SEEK_SET);
    return ends[0];
}

static recsep_status add_input(session *self, const bytes *content, way how, recsep_error *error) {
    const char *name = how.name ? how.name : "input";
    route by = self->count ? (route)((how.route + self->count) % ROUTES) : how.route;
    by = how.shard && by == FROM_STREAM ? FROM_PATH : by; /* a shard needs sizes */
    struct session_input *input = &self->inputs[self->count++];
    *input = (struct session_input){content, how.bytes_read, -1, ""};
    if (by == FROM_MEMORY)
        return recsep_add_memory(self->reader, name, content->data, content->size, error);
    if (by == FROM_SIZED_CALLBACK || by == FROM_STREAM)
        return recsep_add_callback(self->reader, name, read_some, input,
                                   by == FROM_STREAM ? RECSEP_UNKNOWN : content->size, error);
    input->descriptor = store(input, by, name);
    self->descriptor = self->inputs[0].descriptor;
    return by == FROM_PATH ? recsep_add_path(self->reader, input->path, error)
                           : recsep_add_descriptor(self->reader, name, input->descriptor, error);
}

static recsep_status apply(recsep_options *options, const char *name, const char *value,
                           recsep_error *error) {
    const recsep_option_info *info = recsep_option_find(name);
    return info && info->repeats ? recsep_add_option(options, name, value, strlen(value), error)
                                 : recsep_set(options, name, value, error);
}

recsep_status open_session(session *self, const test_case *one, way how, recsep_error *error) {
    *self = (session){.descriptor = -1};
    test_case tuned = *one;
    if (how.threads)
        set_number(&tuned, "threads", how.threads);
    if (how.chunk_size)
        set_number(&tuned, "chunk-size", how.chunk_size);
    if (how.range)
        set(&tuned, "range", how.range);
    if (how.shard)
        set(&tuned, "shard", how.shard);
    recsep_options *options = recsep_options_new();
    recsep_status status = options ? RECSEP_OK : recsep_set(NULL, "trim", "true", error);
    for (size_t i = 0; i < tuned.count && !status; i++)
        status = apply(options, tuned.settings[i].name, tuned.settings[i].value, error);
    if (!status && !(self->reader = recsep_open(options, NULL, error)))
        status = error->status;
    recsep_options_free(options);
    for (; one && !status; one = one->next)
        status = add_input(self, &one->input, how, error);
    status = status ? status : recsep_request(self->reader, how.columns, error);
    return status || !how.part ? status : recsep_use_part(self->reader, how.part, error);
}

void close_session(session *self) {
    recsep_close(self->reader);
    for (size_t i = 0; i < self->count; i++) {
        if (self->inputs[i].descriptor >= 0)
            close(self->inputs[i].descriptor);
        if (*self->inputs[i].path)
            unlink(self->inputs[i].path);
    }
}

typedef struct collector {
    outcome *result;
    unsigned columns;
} collector;

/* A lone archive's members count as its files. */
static record record_at(const recsep_batch *batch, size_t i) {
    record it = {.file = batch->member ? batch->member - 1 : batch->file,
                 .number = batch->numbers ? batch->numbers[i] : 0,
                 .offset = batch->offsets ? batch->offsets[i] : 0,
                 .value = batch->data + batch->starts[i],
                 .size = batch->ends[i] - batch->starts[i]};
    if (batch->delimiter_starts) {
        it.delimiter = batch->data + batch->delimiter_starts[i];
        it.delimiter_size = batch->delimiter_ends[i] - batch->delimiter_starts[i];
    }
    return it;
}

static bool collect(void *context, recsep_batch *batch) {
    const collector *self = context;
    if (self->columns & RECSEP_COUNT_ONLY)
        self->result->count += batch->count;
    else if (self->columns & RECSEP_RAW)
        append(&self->result->records, batch->data + batch->raw_start,
               batch->raw_end - batch->raw_start);
    else
        for (size_t i = 0; i < batch->count; i++)
            add_record(self->result, self->columns, record_at(batch, i));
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

void read_in_shards(const test_case *one, way how, size_t count, outcome *result) {
    char shard[48];
    how.shard = shard;
    for (size_t i = 0; i < count && !result->status; i++) {
        snprintf(shard, sizeof shard, "%zu/%zu", i, count);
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
