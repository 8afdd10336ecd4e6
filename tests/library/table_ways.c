/* The ways in which a table can be read, and whether they agree with the naive reader. */
#include "tables.h"

#include <sys/mman.h>
#include <unistd.h>

static bool bit_at(const void *bits, int64_t i) {
    return ((const uint8_t *)bits)[i / 8] >> i % 8 & 1;
}

static bool is_null_at(const struct ArrowArray *column, int64_t i) {
    return column->buffers[0] && !bit_at(column->buffers[0], i);
}

static void add_arrow_text(bytes *to, const char *format, const struct ArrowArray *column,
                           int64_t i) {
    const int32_t *small = column->buffers[1];
    const int64_t *large = column->buffers[1];
    size_t start = to->size;
    append_text(to, "=");
    if (*format == 'v') {
        const int32_t *view = small + 4 * i;
        append(to,
               view[0] <= 12 ? (const char *)(view + 1)
                             : (const char *)column->buffers[2 + view[2]] + view[3],
               (size_t)view[0]);
    } else if (strchr("uz", *format)) {
        append(to, (const char *)column->buffers[2] + small[i], (size_t)(small[i + 1] - small[i]));
    } else {
        append(to, (const char *)column->buffers[2] + large[i], (size_t)(large[i + 1] - large[i]));
    }
    for (char *at = to->data + start; (at += strlen(at)) < to->data + to->size;)
        *at = *FOR_A_NUL;
}

static __int128 whole_number_at(const char *format, const void *values, int64_t i) {
    switch (strcmp(format, "tdD") == 0 ? 'i' : *format) {
    case 'b':
        return bit_at(values, i);
    case 'c':
        return ((const int8_t *)values)[i];
    case 's':
        return ((const int16_t *)values)[i];
    case 'i':
        return ((const int32_t *)values)[i];
    case 'd':
        return ((const __int128 *)values)[i];
    default:
        return ((const int64_t *)values)[i];
    }
}

static void add_arrow_value(bytes *to, const struct ArrowSchema *field,
                            const struct ArrowArray *column, int64_t i) {
    const char *format = field->format;
    const void *values = column->buffers[1];
    bool is_text = strchr("uUzZv", *format);
    char text[80];
    snprintf(text, sizeof text, "%s %s ", field->name,
             !is_text                ? format
             : strpbrk(format, "uU") ? "u"
                                     : "z");
    append_text(to, text);
    *text = 0;
    if (is_null_at(column, i)) {
        append_text(to, "null");
    } else if (is_text) {
        add_arrow_text(to, format, column, i);
    } else if (strchr("fg", *format)) {
        snprintf(text, sizeof text, "%a",
                 *format == 'f' ? ((const float *)values)[i] : ((const double *)values)[i]);
    } else {
        __int128 whole = whole_number_at(format, values, i);
        snprintf(text, sizeof text, "%" PRId64 "/%" PRId64, (int64_t)(whole >> 64), (int64_t)whole);
    }
    append_text(to, text);
    append_text(to, ";");
}

static void add_array(outcome *to, const struct ArrowSchema *schema,
                      const struct ArrowArray *array) {
    for (int64_t row = 0; row < array->length; row++, to->count++) {
        for (int64_t i = 0; i < array->n_children; i++) {
            const struct ArrowArray *column = array->children[i];
            int64_t place = array->offset + column->offset + row;
            if (strcmp(schema->children[i]->name, "_error") != 0)
                add_arrow_value(&to->records, schema->children[i], column, place);
            else if (!is_null_at(column, place))
                append_text(&to->records, "bad");
        }
        append_text(&to->records, "\n");
    }
    for (int64_t i = 0; i < array->n_children; i++) {
        const struct ArrowArray *column = array->children[i];
        int64_t nulls = 0;
        for (int64_t row = 0; row < column->length; row++)
            nulls += is_null_at(column, column->offset + row);
        if (column->null_count >= 0 && column->null_count != nulls)
            append_text(&to->records, "a wrong count of nulls\n");
    }
}

static void drain(struct ArrowArrayStream *stream, outcome *to) {
    struct ArrowSchema schema = {0};
    int failure = stream->get_schema(stream, &schema);
    for (struct ArrowArray array;
         !failure && !(failure = stream->get_next(stream, &array)) && array.release;
         array.release(&array))
        add_array(to, &schema, &array);
    if (failure) {
        to->error = *recsep_arrow_error(stream);
        to->status = to->error.status;
    }
    if (schema.release)
        schema.release(&schema);
    stream->release(stream);
}

void read_table_case(const test_case *one, way how, table_call call, const bytes *description,
                     outcome *result) {
    static const recsep_arrow_type layouts[] = {RECSEP_ARROW_STRING, RECSEP_ARROW_STRING_VIEW,
                                                RECSEP_ARROW_LARGE_STRING};
    recsep_arrow_type layout = layouts[(how.chunk_size + how.threads) % LENGTH(layouts)];
    recsep_error *error = &result->error;
    struct ArrowArrayStream stream = {0};
    session open;
    uint64_t count = 0;
    recsep_status status = open_session(&open, one, how, error);
    if (!status && description)
        status = recsep_use_description(open.reader, description->data, description->size, error);
    if (!status && call == BY_WHOLE_TABLE) {
        recsep_table *whole = recsep_read_table(open.reader, layout, error);
        status = whole ? recsep_table_export(whole, &stream, error) : error->status;
        recsep_table_free(whole);
    } else if (!status) {
        status = call == BY_COUNT ? recsep_count(open.reader, &count, error)
                                  : recsep_export_arrow(open.reader, NULL, layout, &stream, error);
    }
    result->count += count;
    result->status = status;
    if (stream.release)
        drain(&stream, result);
    close_session(&open);
}

/* Infers the types of the reader in `first`, with a reader for each part. */
static recsep_status survey_parts(const test_case *one, way how, const session *first,
                                  const recsep_part *parts, size_t count, recsep_error *error) {
    const void *names = NULL;
    size_t names_size = 0;
    bytes surveys = {0};
    recsep_status status = recsep_describe_names(first->reader, &names, &names_size, error);
    for (size_t i = 0; i < count && names_size && !status; i++) {
        session open;
        const void *survey = NULL;
        size_t size = 0;
        how.part = &parts[i];
        status = open_session(&open, one, how, error);
        status = status ? status : recsep_use_description(open.reader, names, names_size, error);
        status = status ? status : recsep_survey(open.reader, &survey, &size, error);
        append(&surveys, survey, status ? 0 : size);
        close_session(&open);
    }
    status = status ? status : recsep_use_surveys(first->reader, surveys.data, surveys.size, error);
    clear(&surveys);
    return status;
}

void read_table_in_parts(const test_case *one, way how, table_call call, const uint64_t *edges,
                         size_t count, outcome *result) {
    recsep_part *parts = plain_realloc(NULL, count * sizeof *parts);
    for (size_t i = 0; i < count; i++)
        recsep_part_init(&parts[i], edges[i], edges[i + 1]);
    recsep_error *error = &result->error;
    session open;
    const void *data = NULL;
    size_t size = 0;
    bytes description = {0};
    recsep_status status = open_session(&open, one, how, error);
    for (int round = 0; !status && recsep_combine(parts, count) && round < 2; round++)
        for (size_t i = 0; i < count && !status; i++)
            status = parts[i].pending ? recsep_summarize(open.reader, &parts[i], error) : RECSEP_OK;
    status = status ? status : recsep_settle(open.reader, parts, count, error);
    if (!status && count % 2 && !setting(one, "infer"))
        status = survey_parts(one, how, &open, parts, count, error);
    result->status = status ? status : recsep_describe_table(open.reader, &data, &size, error);
    append(&description, data, result->status ? 0 : size);
    close_session(&open);
    for (size_t i = 0; i < count && !result->status; i++) {
        how.part = &parts[i];
        read_table_case(one, how, call, &description, result);
    }
    clear(&description);
    free(parts);
}

/* The input ends where memory does, so that a read past it is a crash. */
static void read_at_a_guard_page(const test_case *one, way how, table_call call, outcome *result) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t room = (one->input.size / page + 1) * page;
    char *memory =
        mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + room, page, PROT_NONE) != 0)
        abort();
    test_case guarded = *one;
    guarded.input.data = memcpy(memory + room - one->input.size, one->input.data, one->input.size);
    how.route = FROM_MEMORY;
    read_table_case(&guarded, how, call, NULL, result);
    munmap(memory, room + page);
}

typedef enum division { GUARDED, WHOLE, SHARDS, RANGES, PARTS, DIVISIONS } division;

static void read_divided(dice *chance, const test_case *one, way how, table_call call, division by,
                         outcome *result) {
    uint64_t edges[5];
    size_t count = 2 + roll(chance, 3);
    random_edges(chance, one->input.size, edges, count);
    if (by > WHOLE && how.route == FROM_STREAM)
        how.route = FROM_SIZED_CALLBACK;
    if (by == GUARDED)
        read_at_a_guard_page(one, how, call, result);
    else if (by == WHOLE)
        read_table_case(one, how, call, NULL, result);
    else if (by == PARTS)
        read_table_in_parts(one, how, call, edges, count, result);
    for (size_t i = 0; (by == SHARDS || by == RANGES) && i < count && !result->status; i++) {
        char text[48];
        snprintf(text, sizeof text, "%" PRIu64 "%c%" PRIu64, by == SHARDS ? i : edges[i],
                 by == SHARDS ? '/' : ':', by == SHARDS ? count : edges[i + 1]);
        *(by == SHARDS ? &how.shard : &how.range) = text;
        read_table_case(one, how, call, NULL, result);
    }
}

static void print_difference(const outcome *wanted, const outcome *got) {
    const bytes *both[] = {&wanted->records, &got->records};
    size_t same = 0;
    while (same < MIN(both[0]->size, both[1]->size) && both[0]->data[same] == both[1]->data[same])
        same++;
    same -= MIN(same, 100);
    for (size_t i = 0; i < 2; i++) {
        char shown[300];
        const outcome *it = i ? got : wanted;
        recsep_printable(shown, sizeof shown, both[i]->size ? both[i]->data + same : "",
                         both[i]->size - same);
        fprintf(stderr, "  %s %" PRIu64 " rows, status %d %s\n    %s\n", i ? "got" : "wanted",
                it->count, it->status, it->status ? it->error.message : "", shown);
    }
}

const char *find_table_disagreement(dice *chance, const table_case *table) {
    static const char *const names[] = {"at a guard page", "whole", "in shards", "in ranges",
                                        "after a first pass"};
    static const size_t chunk_sizes[] = {0, 0, 40, 300, 2000, 20000};
    const test_case *one = table->files;
    naive_table wanted = read_table_naively(table);
    const char *fault = NULL;
    for (division by = GUARDED; !fault && by < (one->next ? RANGES : DIVISIONS); by++) {
        size_t chunk_size = chunk_sizes[roll(chance, LENGTH(chunk_sizes))];
        way how = {.route = (route)roll(chance, ROUTES)};
        how.threads = 1 + roll(chance, 3);
        how.chunk_size = chunk_size ? one->input.size / 50 + 1 + roll(chance, chunk_size) : 0;
        table_call call = (table_call)roll(chance, TABLE_CALLS);
        outcome got = {0};
        read_divided(chance, one, how, call, by, &got);
        bool must_fail = call == BY_COUNT ? wanted.count_fails : wanted.rows.status;
        bool right = got.status
                         ? got.status == RECSEP_BAD_DATA && (must_fail || wanted.may_fail)
                         : !must_fail && got.count == wanted.rows.count &&
                               (call == BY_COUNT || same_bytes(&got.records, &wanted.rows.records));
        if (!right) {
            fault = names[by];
            print_case(one);
            fprintf(stderr, "  call %d, route %d, %zu threads, chunks of %zu\n", call, how.route,
                    how.threads, how.chunk_size);
            print_difference(&wanted.rows, &got);
        }
        clear(&got.records);
    }
    clear(&wanted.rows.records);
    return fault;
}
