/* A consumer may move a child out and release it last, so a parent and each of its children count
 * as users of the memory that they share. */
#include "table/arrow.h"

typedef struct schema_memory {
    atomic_size_t users;
    struct ArrowSchema children[]; /* then their addresses, then their names and formats */
} schema_memory;

static void release_schema(struct ArrowSchema *schema) {
    schema_memory *memory = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    schema->release = NULL;
    if (atomic_fetch_sub(&memory->users, 1) == 1)
        free(memory);
}

static const char *copy_text(char **space, const char *text) {
    const char *copy = *space;
    *space = stpcpy(*space, text) + 1;
    return copy;
}

bool rs_arrow_export_schema(const rs_arrow_field *fields, size_t count, struct ArrowSchema *out,
                            recsep_error *error) {
    size_t size = sizeof(schema_memory) + count * (sizeof(struct ArrowSchema) + sizeof(void *));
    for (size_t i = 0; i < count; i++)
        size += strlen(fields[i].name) + strlen(fields[i].format) + 2;
    schema_memory *memory = malloc(size);
    RS_TRY(memory || rs_fail_memory(error));
    memory->users = count + 1;
    struct ArrowSchema **addresses = (struct ArrowSchema **)(memory->children + count);
    char *space = (char *)(addresses + count);
    for (size_t i = 0; i < count; i++) {
        const char *name = copy_text(&space, fields[i].name);
        addresses[i] = &memory->children[i];
        /* Some are never null, but the schemas that users write say that they may be. */
        memory->children[i] = (struct ArrowSchema){.name = name,
                                                   .format = copy_text(&space, fields[i].format),
                                                   .flags = ARROW_FLAG_NULLABLE,
                                                   .release = release_schema,
                                                   .private_data = memory};
    }
    *out = (struct ArrowSchema){.format = "+s",
                                .name = "",
                                .n_children = (int64_t)count,
                                .children = addresses,
                                .release = release_schema,
                                .private_data = memory};
    return true;
}

typedef struct child {
    struct ArrowArray array;
    const void *buffers[4];
    int64_t text_size;
} child;

typedef struct array_memory {
    atomic_size_t users;
    rs_slab *slabs[RS_SLABS_PER_BATCH];
    const void *no_validity;
    child children[]; /* then their addresses */
} array_memory;

static void release_array(struct ArrowArray *array) {
    array_memory *memory = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    array->release = NULL;
    if (atomic_fetch_sub(&memory->users, 1) > 1)
        return;
    for (size_t i = 0; i < RS_LENGTH(memory->slabs); i++)
        rs_slab_release(memory->slabs[i]);
    free(memory);
}

bool rs_arrow_export_slice(const rs_arrow_batch *batch, size_t first, struct ArrowArray *out,
                           recsep_error *error) {
    size_t count = batch->count;
    size_t rows = RS_MIN(batch->rows - first, batch->slice_rows);
    array_memory *memory = malloc(sizeof *memory + count * (sizeof(child) + sizeof(void *)));
    RS_TRY(memory || rs_fail_memory(error));
    memory->users = count + 1;
    memory->no_validity = NULL;
    for (size_t i = 0; i < RS_LENGTH(memory->slabs); i++)
        memory->slabs[i] = rs_slab_share(batch->slabs[i]);
    struct ArrowArray **addresses = (struct ArrowArray **)(memory->children + count);
    for (size_t i = 0; i < count; i++) {
        const rs_arrow_column *column = &batch->columns[i];
        child *one = &memory->children[i];
        bool nulls_known = rows == batch->rows || !column->null_count;
        addresses[i] = &one->array;
        *one = (child){.array = {.length = (int64_t)rows,
                                 .offset = column->repeats ? 0 : (int64_t)first,
                                 .null_count = nulls_known ? column->null_count : -1,
                                 .n_buffers = column->buffer_count,
                                 .buffers = one->buffers,
                                 .release = release_array,
                                 .private_data = memory},
                       .buffers = {column->buffers[0], column->buffers[1], column->buffers[2],
                                   &one->text_size},
                       .text_size = column->text_size};
    }
    *out = (struct ArrowArray){.length = (int64_t)rows,
                               .n_buffers = 1,
                               .n_children = (int64_t)count,
                               .buffers = &memory->no_validity,
                               .children = addresses,
                               .release = release_array,
                               .private_data = memory};
    return true;
}
