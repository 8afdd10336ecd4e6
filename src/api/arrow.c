/* Batches as an Arrow C stream. The scanning threads lay out each batch's columns in its scratch
 * memory; the stream then takes that memory, and the read buffer if views point into it. */
#include "engine/reader.h"

#include <errno.h>

/* With its headroom, a buffer is two huge pages, and consumers prefer few large arrays. */
#define CHUNK_SIZE (4 * RS_MIB - RS_HEADROOM)
#define VIEW_SIZE 16
#define LONGEST_INLINE 12
#define ALIGNMENT 64

typedef enum column { VALUE, PATH, OFFSET, NUMBER, COLUMNS } column;
static const char *const column_names[COLUMNS] = {"value", "path", "offset", "number"};

static const char *const formats[] = {"vu", "vz", "u", "z", "U", "Z"};

typedef struct layout {
    column columns[COLUMNS];
    size_t count;
    recsep_arrow_type type;
} layout;

typedef struct exporter {
    recsep_reader *reader;
    layout layout;
    unsigned request;
    bool started; /* not until the first array, as some consumers take a stream just for its schema
                   */
    recsep_error error;
} exporter;

/* The start of a batch's scratch memory, and the owner of all of it. A consumer may move a child
 * out and release it last, so each array counts as a user. */
typedef struct table {
    atomic_size_t users;
    void *read_buffer;
    bool views_read_buffer;
    struct ArrowArray children[COLUMNS], *child_list[COLUMNS];
    const void *buffers[COLUMNS][4], *no_validity;
    int64_t data_sizes[COLUMNS];
} table;

typedef struct schema_owner {
    atomic_size_t users;
    struct ArrowSchema children[COLUMNS], *child_list[COLUMNS];
} schema_owner;

static bool is_view(recsep_arrow_type type) {
    return type <= RECSEP_ARROW_BINARY_VIEW;
}

static size_t index_width(recsep_arrow_type type) {
    return is_view(type)                 ? VIEW_SIZE
           : type <= RECSEP_ARROW_BINARY ? sizeof(int32_t)
                                         : sizeof(int64_t);
}

/* Each string type comes just before its binary twin. */
static recsep_arrow_type as_string(recsep_arrow_type type) {
    return (recsep_arrow_type)(type & ~1U);
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *take_space(uint8_t **space, size_t size) {
    void *start = *space;
    *space += aligned(size);
    return start;
}

/* `text` has 12 readable bytes. No branch, since lengths around 12 cannot be predicted. */
RS_INLINE void put_view(uint8_t *view, const uint8_t *text, uint32_t length, uint32_t offset) {
    static const uint8_t ones[2 * LONGEST_INLINE] = {255, 255, 255, 255, 255, 255,
                                                     255, 255, 255, 255, 255, 255};
    const uint8_t *mask = ones + LONGEST_INLINE - RS_MIN(length, LONGEST_INLINE);
    const uint32_t place[2] = {0, offset};
    uint32_t prefix, prefix_mask;
    uint64_t rest, rest_mask, reference;
    memcpy(&prefix, text, 4);
    memcpy(&prefix_mask, mask, 4);
    memcpy(&rest, text + 4, 8);
    memcpy(&rest_mask, mask + 4, 8);
    memcpy(&reference, place, 8);
    uint64_t is_long = -(uint64_t)(length > LONGEST_INLINE);
    prefix &= prefix_mask;
    rest = (reference & is_long) | (rest & rest_mask & ~is_long);
    memcpy(view, &length, 4);
    memcpy(view + 4, &prefix, 4);
    memcpy(view + 8, &rest, 8);
}

static void put_index(uint8_t *index, size_t width, size_t i, size_t offset) {
    if (width == sizeof(int32_t))
        ((int32_t *)index)[i] = (int32_t)offset;
    else
        ((int64_t *)index)[i] = (int64_t)offset;
}

static void put_views_in_place(const recsep_batch *batch, uint8_t *views) {
    const uint8_t *data = (const uint8_t *)batch->data;
    const uint32_t *starts = batch->starts;
    const uint32_t *ends = batch->ends;
    size_t safe = batch->count;
    for (; safe && starts[safe - 1] + (size_t)LONGEST_INLINE > batch->size; safe--) {
        uint8_t padded[LONGEST_INLINE] = {0};
        uint32_t length = ends[safe - 1] - starts[safe - 1];
        memcpy(padded, data + starts[safe - 1], length);
        put_view(views + (safe - 1) * VIEW_SIZE, padded, length, 0);
    }
    uint32_t first = starts[0];
    for (size_t i = 0; i < safe; i++)
        put_view(views + i * VIEW_SIZE, data + starts[i], ends[i] - starts[i], starts[i] - first);
}

/* Copies each value, or else the path for each record, into `data`, which has 12 spare bytes. */
static void put_copies(const recsep_batch *batch, const rs_buffer *path, size_t width,
                       uint8_t *index, uint8_t *data) {
    size_t offset = 0;
    for (size_t i = 0; i < batch->count; i++) {
        size_t length = path ? path->size : batch->ends[i] - batch->starts[i];
        memcpy(data + offset, path ? (const char *)path->data : batch->data + batch->starts[i],
               length);
        if (width == VIEW_SIZE)
            put_view(index + i * VIEW_SIZE, data + offset, (uint32_t)length, (uint32_t)offset);
        else
            put_index(index, width, i, offset);
        offset += path && width == VIEW_SIZE ? 0 : length;
    }
    if (width != VIEW_SIZE)
        put_index(index, width, batch->count, offset);
}

static void release_table(struct ArrowArray *array) {
    table *owner = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    array->release = NULL;
    if (atomic_fetch_sub(&owner->users, 1) == 1) {
        free(owner->read_buffer);
        free(owner);
    }
}

static bool lay_out(const layout *wanted, rs_job *job, const rs_buffer *path, recsep_error *error) {
    recsep_batch *batch = &job->batch;
    size_t count = batch->count;
    size_t width = index_width(wanted->type);
    size_t text_size = 0;
    for (size_t i = 0; i < count; i++)
        text_size += batch->ends[i] - batch->starts[i];
    /* Views would keep the whole buffer alive, which is wasteful if they use little of it. */
    const rs_buffer *buffer = &job->piece.buffer;
    size_t span = batch->ends[count - 1] - batch->starts[0];
    bool in_place = width == VIEW_SIZE && (const uint8_t *)batch->data == buffer->data &&
                    text_size >= buffer->capacity / 2 && span <= INT32_MAX;
    size_t data_sizes[COLUMNS] = {in_place ? 0 : text_size,
                                  path->size * (width == VIEW_SIZE ? 1 : count)};
    size_t size = aligned(sizeof(table));
    for (size_t i = 0; i < wanted->count; i++) {
        column which = wanted->columns[i];
        if (data_sizes[which] > INT32_MAX && width != sizeof(int64_t))
            return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                           "a batch passes the 2 GiB of this Arrow type; ask for large strings");
        size += which >= OFFSET
                    ? aligned(count * sizeof(int64_t))
                    : aligned((count + 1) * width) + aligned(data_sizes[which] + LONGEST_INLINE);
    }
    uint8_t *space = recsep_scratch(batch, size);
    RS_TRY(space || rs_fail_memory(error));

    table *owner = take_space(&space, sizeof *owner);
    *owner = (table){.users = wanted->count + 1};
    for (size_t i = 0; i < wanted->count; i++) {
        column which = wanted->columns[i];
        const void **buffers = owner->buffers[i];
        owner->child_list[i] = &owner->children[i];
        owner->children[i] = (struct ArrowArray){.length = (int64_t)count,
                                                 .n_buffers = which >= OFFSET      ? 2
                                                              : width == VIEW_SIZE ? 4
                                                                                   : 3,
                                                 .buffers = buffers,
                                                 .release = release_table,
                                                 .private_data = owner};
        if (which >= OFFSET) {
            buffers[1] =
                memcpy(take_space(&space, count * sizeof(int64_t)),
                       which == OFFSET ? batch->offsets : batch->numbers, count * sizeof(int64_t));
            continue;
        }
        uint8_t *index = take_space(&space, (count + 1) * width);
        uint8_t *data = take_space(&space, data_sizes[which] + LONGEST_INLINE);
        bool viewed = which == VALUE && in_place;
        if (viewed)
            put_views_in_place(batch, index);
        else
            put_copies(batch, which == PATH ? path : NULL, width, index, data);
        owner->views_read_buffer |= viewed;
        owner->data_sizes[i] = (int64_t)(viewed ? span : data_sizes[which]);
        buffers[1] = index;
        buffers[2] = viewed ? (const uint8_t *)batch->data + batch->starts[0] : data;
        buffers[3] = &owner->data_sizes[i];
    }
    return true;
}

static bool work(void *context, recsep_batch *batch) {
    const exporter *self = context;
    rs_job *job = (rs_job *)batch;
    rs_buffer path = {0};
    recsep_error error;
    bool ok = rs_utf8_repair(self->reader->plan.kernel, (const uint8_t *)batch->path,
                             strlen(batch->path), &path, &error) &&
              lay_out(&self->layout, job, &path, &error);
    rs_buffer_free(&path);
    if (!ok)
        rs_job_fail(job, &error);
    return ok;
}

static int error_number(const recsep_error *error) {
    return error->status == RECSEP_NO_MEMORY      ? ENOMEM
           : error->status == RECSEP_SYSTEM_ERROR ? EIO
                                                  : EINVAL;
}

static bool start(exporter *self) {
    rs_plan *plan = &self->reader->plan;
    RS_TRY(recsep_request(self->reader, self->request, &self->error) == RECSEP_OK);
    if (plan->default_chunk_size)
        plan->chunk_size = CHUNK_SIZE;
    rs_consumer consumer = {.work = work, .context = self, .pulls = true};
    return rs_reader_start(self->reader, consumer, &self->error);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    exporter *self = stream->private_data;
    recsep_batch *batch = NULL;
    *out = (struct ArrowArray){0};
    self->started = self->started || start(self);
    if (!self->started || recsep_next(self->reader, &batch, &self->error) != RECSEP_OK)
        return error_number(&self->error);
    if (!batch)
        return 0;
    rs_job *job = (rs_job *)batch;
    table *owner = batch->output;
    job->scratch = (rs_buffer){0};
    if (owner->views_read_buffer) {
        owner->read_buffer = job->piece.buffer.data;
        job->piece.buffer = (rs_buffer){0};
    }
    *out = (struct ArrowArray){.length = (int64_t)batch->count,
                               .n_buffers = 1,
                               .n_children = (int64_t)self->layout.count,
                               .buffers = &owner->no_validity,
                               .children = owner->child_list,
                               .release = release_table,
                               .private_data = owner};
    recsep_release(batch);
    return 0;
}

static void release_schema(struct ArrowSchema *schema) {
    schema_owner *owner = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    schema->release = NULL;
    if (atomic_fetch_sub(&owner->users, 1) == 1)
        free(owner);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    exporter *self = stream->private_data;
    const layout *wanted = &self->layout;
    schema_owner *owner = calloc(1, sizeof *owner);
    if (!owner) {
        (void)rs_fail_memory(&self->error);
        return ENOMEM;
    }
    owner->users = wanted->count + 1;
    for (size_t i = 0; i < wanted->count; i++) {
        column which = wanted->columns[i];
        owner->child_list[i] = &owner->children[i];
        owner->children[i] = (struct ArrowSchema){
            .format = which >= OFFSET
                          ? "l"
                          : formats[which == PATH ? as_string(wanted->type) : wanted->type],
            .name = column_names[which],
            .flags = ARROW_FLAG_NULLABLE, /* never null, but the schemas that users write say so */
            .release = release_schema,
            .private_data = owner};
    }
    *out = (struct ArrowSchema){.format = "+s",
                                .name = "",
                                .n_children = (int64_t)wanted->count,
                                .children = owner->child_list,
                                .release = release_schema,
                                .private_data = owner};
    return 0;
}

const recsep_error *recsep_arrow_error(const struct ArrowArrayStream *stream) {
    return &((const exporter *)stream->private_data)->error;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return recsep_arrow_error(stream)->message;
}

bool recsep_arrow_type_of(const char *format, recsep_arrow_type *type) {
    for (*type = RECSEP_ARROW_STRING_VIEW; *type <= RECSEP_ARROW_LARGE_BINARY; ++*type)
        if (strcmp(format, formats[*type]) == 0)
            return true;
    return false;
}

static void release_stream(struct ArrowArrayStream *stream) {
    exporter *self = stream->private_data;
    if (self->started)
        recsep_stop(self->reader);
    free(self);
    stream->release = NULL;
}

static bool parse_columns(const char *list, layout *wanted, unsigned *request,
                          recsep_error *error) {
    unsigned seen = 0;
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ",");
        column which = VALUE;
        while (which < COLUMNS &&
               (strncmp(name, column_names[which], length) != 0 || column_names[which][length]))
            which++;
        if (which == COLUMNS || seen >> which & 1)
            return rs_fail_option(
                error, "columns are value, path, offset and number, each at most once, not \"%s\"",
                list);
        seen |= 1U << which;
        wanted->columns[wanted->count++] = which;
        *request |= which == OFFSET                                             ? RECSEP_OFFSETS
                    : which == NUMBER                                           ? RECSEP_NUMBERS
                    : which == VALUE && wanted->type == as_string(wanted->type) ? RECSEP_TEXT
                                                                                : 0U;
        name += length;
        if (!*name)
            return true;
    }
}

recsep_status recsep_export_arrow(recsep_reader *reader, const char *columns,
                                  recsep_arrow_type type, struct ArrowArrayStream *stream,
                                  recsep_error *out) {
    recsep_error error;
    exporter *self = calloc(1, sizeof *self);
    if (!self)
        return rs_report(rs_fail_memory(&error), &error, out);
    self->reader = reader;
    self->layout.type = type;
    bool ok = rs_reader_check_unread(reader, &error) &&
              (type <= RECSEP_ARROW_LARGE_BINARY || rs_fail_option(&error, "unknown Arrow type")) &&
              parse_columns(columns, &self->layout, &self->request, &error);
    if (ok)
        *stream =
            (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
    else
        free(self);
    return rs_report(ok, &error, out);
}
