/* Batches as an Arrow C stream. The scanning threads lay out each batch's columns, and the stream
 * hands them out. */
#include "passes/prepare.h"
#include "table/schema.h"
#include "table/text_column.h"

#include <errno.h>

/* Consumers prefer few large arrays, but what is copied should still be in a cache. */
#define COPIED_CHUNK_SIZE RS_MIB
/* With its headroom, a buffer that views point into is two huge pages. */
#define VIEWED_CHUNK_SIZE (4 * RS_MIB - RS_HEADROOM)
/* A path is repeated for each row, so a batch of many rows goes out in slices that share these
 * bytes. */
#define MOST_REPEATED_BYTES (2 * RS_MIB)

typedef struct exporter {
    recsep_error error; /* first, for recsep_arrow_error */
    recsep_reader *reader;
    recsep_columns columns;
    recsep_arrow_type type;
    rs_arena arena;
    bool started; /* not until the first array, as some consumers take a stream just for its schema
                   */
    recsep_batch *batch; /* if some of its rows are still to go out */
    size_t rows_out;
    const char *path;  /* of the last array */
    rs_member *member; /* that keeps it, or NULL */
} exporter;

static bool has_column(const exporter *self, recsep_column column) {
    for (size_t i = 0; i < self->columns.count; i++)
        if (self->columns.list[i] == column)
            return true;
    return false;
}

/* Views keep all that lies between their values, so that must be delimiters alone. */
static bool may_view_read_buffers(const exporter *self) {
    const rs_plan *plan = &self->reader->plan;
    return rs_is_view_type(self->type) && has_column(self, RECSEP_COLUMN_VALUE) &&
           !plan->settings->alters_records && rs_rule_is_delimited(plan->rule);
}

static void free_output(void *output) {
    rs_arrow_batch_release(output);
}

static bool lay_out(exporter *self, rs_job *job, recsep_error *error) {
    recsep_batch *batch = &job->batch;
    size_t count = self->columns.count;
    rs_arrow_batch *out = recsep_scratch(batch, sizeof *out + count * sizeof(rs_arrow_column));
    RS_TRY(out || rs_fail_memory(error));
    *out = (rs_arrow_batch){.rows = batch->count, .slice_rows = batch->count, .count = count};
    job->free_output = free_output;

    rs_texts values = {(const uint8_t *)batch->data, batch->size, batch->starts, batch->ends,
                       batch->count};
    rs_bytes path = {(const uint8_t *)batch->path_text, strlen(batch->path_text)};
    recsep_arrow_type path_type = rs_as_string_type(self->type);
    size_t values_size = has_column(self, RECSEP_COLUMN_VALUE) ? rs_texts_size(&values) : 0;
    size_t span = batch->ends[batch->count - 1] - batch->starts[0];
    rs_buffer *buffer = &job->piece.buffer;
    /* Keeping a whole buffer is wasteful if the values use little of it. */
    bool viewed = may_view_read_buffers(self) && values.data == buffer->data &&
                  values_size >= buffer->capacity / 2 && span <= INT32_MAX;
    RS_TRY(rs_text_column_fits(self->type, values_size, error));
    size_t path_copies = 1;
    if (has_column(self, RECSEP_COLUMN_PATH) && !rs_is_view_type(self->type))
        path_copies = out->slice_rows =
            RS_MIN(out->rows, MOST_REPEATED_BYTES / (path.size + 1) + 1);

    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        recsep_column column = self->columns.list[i];
        size += column == RECSEP_COLUMN_VALUE
                    ? rs_text_column_space(self->type, out->rows, viewed ? 0 : values_size)
                : column == RECSEP_COLUMN_PATH
                    ? rs_text_column_space(path_type, out->slice_rows, path_copies * path.size)
                    : rs_arrow_aligned(out->rows * sizeof(int64_t));
    }
    uint8_t *space = rs_arena_take(&self->arena, size, &out->slabs[0], error);
    RS_TRY(space && (!viewed || (out->slabs[1] = rs_slab_adopt(buffer, error))));
    for (size_t i = 0; i < count; i++) {
        recsep_column column = self->columns.list[i];
        size_t numbers_size = out->rows * sizeof(int64_t);
        if (column == RECSEP_COLUMN_VALUE)
            out->columns[i] = viewed ? rs_text_column_view(&values, &space)
                                     : rs_text_column_copy(self->type, &values, &space);
        else if (column == RECSEP_COLUMN_PATH)
            out->columns[i] = rs_text_column_repeat(path_type, path, out->slice_rows, &space);
        else
            out->columns[i] = (rs_arrow_column){
                .buffers[1] = memcpy(rs_take_space(&space, numbers_size),
                                     recsep_column_numbers(batch, column), numbers_size),
                .buffer_count = 2};
    }
    return true;
}

static bool work(void *context, recsep_batch *batch) {
    recsep_error error;
    bool ok = lay_out(context, (rs_job *)batch, &error);
    if (!ok)
        rs_job_fail((rs_job *)batch, &error);
    return ok;
}

static bool prepare_table(const exporter *self, const char *columns, recsep_error *error) {
    return rs_prepare_table(
        self->reader,
        &(rs_table_wish){.output = RS_TYPED_COLUMNS, .columns = columns, .text_type = self->type},
        error);
}

static bool start(exporter *self) {
    rs_plan *plan = &self->reader->plan;
    if (plan->table)
        return prepare_table(self, NULL, &self->error) &&
               rs_start_read(self->reader, (rs_consumer){.pulls = true, .keeps_columns = true},
                             &self->error);
    bool as_text =
        has_column(self, RECSEP_COLUMN_VALUE) && self->type == rs_as_string_type(self->type);
    RS_TRY(recsep_request(self->reader, self->columns.request | (as_text ? RECSEP_TEXT : 0U),
                          &self->error) == RECSEP_OK);
    if (plan->default_chunk_size)
        plan->chunk_size = may_view_read_buffers(self) ? VIEWED_CHUNK_SIZE : COPIED_CHUNK_SIZE;
    rs_consumer consumer = {.work = work, .context = self, .pulls = true};
    return rs_start_read(self->reader, consumer, &self->error);
}

static int error_number(const recsep_error *error) {
    return error->status == RECSEP_NO_MEMORY      ? ENOMEM
           : error->status == RECSEP_SYSTEM_ERROR ? EIO
                                                  : EINVAL;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    exporter *self = stream->private_data;
    *out = (struct ArrowArray){0};
    self->started = self->started || start(self);
    if (!self->started ||
        (!self->batch && recsep_next(self->reader, &self->batch, &self->error) != RECSEP_OK))
        return error_number(&self->error);
    if (!self->batch)
        return 0;
    const rs_arrow_batch *columns = self->reader->plan.table
                                        ? rs_rows_columns(&((rs_job *)self->batch)->rows)
                                        : self->batch->output;
    if (!rs_arrow_export_slice(columns, self->rows_out, out, &self->error))
        return error_number(&self->error);
    rs_member_release(self->member);
    self->member = rs_member_share(((rs_job *)self->batch)->member);
    self->path = self->batch->path_text;
    self->rows_out += (size_t)out->length;
    if (self->rows_out == columns->rows) {
        recsep_release(self->batch);
        self->batch = NULL;
        self->rows_out = 0;
    }
    return 0;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    exporter *self = stream->private_data;
    if (self->reader->plan.table)
        return rs_table_export_schema(self->reader->plan.table, out, &self->error) ? 0 : ENOMEM;
    rs_arrow_field fields[RECSEP_COLUMN_COUNT];
    for (size_t i = 0; i < self->columns.count; i++) {
        recsep_column column = self->columns.list[i];
        const recsep_column_info *info = recsep_column_at(column);
        recsep_arrow_type type =
            column == RECSEP_COLUMN_VALUE ? self->type : rs_as_string_type(self->type);
        fields[i] = (rs_arrow_field){info->name, info->is_number ? "l" : rs_text_format(type)};
    }
    return rs_arrow_export_schema(fields, self->columns.count, out, &self->error) ? 0 : ENOMEM;
}

const recsep_error *recsep_arrow_error(const struct ArrowArrayStream *stream) {
    return stream->private_data;
}

const char *recsep_arrow_path(const struct ArrowArrayStream *stream) {
    return ((const exporter *)stream->private_data)->path;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return recsep_arrow_error(stream)->message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    exporter *self = stream->private_data;
    stream->release = NULL;
    if (self->started && rs_reader_is_inherited(self->reader))
        return; /* a thread that did not come through the fork may have been in the arena */
    recsep_release(self->batch);
    rs_member_release(self->member);
    if (self->started)
        recsep_stop(self->reader);
    rs_arena_free(&self->arena);
    free(self);
}

recsep_status recsep_export_arrow(recsep_reader *reader, const char *columns,
                                  recsep_arrow_type type, struct ArrowArrayStream *stream,
                                  recsep_error *out) {
    recsep_error error;
    exporter *self = malloc(sizeof *self);
    if (self)
        *self = (exporter){.reader = reader, .type = type};
    bool ok =
        (self || rs_fail_memory(&error)) && rs_reader_check_unread(reader, &error) &&
        (type <= RECSEP_ARROW_LARGE_BINARY || rs_fail_option(&error, "unknown Arrow type")) &&
        (reader->plan.table ? prepare_table(self, columns, &error)
                            : recsep_parse_columns(columns, &self->columns, &error) == RECSEP_OK);
    if (!ok) {
        free(self);
        return rs_report(false, &error, out);
    }

    rs_arena_init(&self->arena);
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
    return RECSEP_OK;
}
