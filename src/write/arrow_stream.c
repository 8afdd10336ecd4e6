#include "write/arrow_stream.h"

#include <errno.h>

#define MOST_SLICES 32
/* Slices aim at this size, by the rows so far, and have room for twice as much. */
#define USUAL_SIZE (512 * RS_KIB)
#define FIRST_CELLS 4096
#define MOST_ROWS (64 * RS_KIB)

typedef struct slice {
    rs_side_task task; /* first, so that a task's address is its slice's */
    const rs_format *format;
    rs_array_rows rows;
    rs_buffer memory;
    rs_formatted formatted;
    struct ArrowArray array; /* if this is its last slice */
    bool submitted;
} slice;

/* The slices are a ring. The one at `next` is the oldest. */
typedef struct ring {
    const rs_stream_job *job;
    slice slices[MOST_SLICES];
    size_t count, next;
    size_t rows_per_slice;
    uint64_t rows_left;
} ring;

bool rs_fail_in_stream(struct ArrowArrayStream *stream, int code, recsep_error *error) {
    const char *cause = stream->get_last_error(stream);
    return rs_fail(error, code == ENOMEM ? RECSEP_NO_MEMORY : RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "the Arrow stream failed: %s", cause ? cause : strerror(code));
}

static void format_slice(rs_side_task *task) {
    slice *self = (slice *)task;
    self->format->put(self->format, &self->rows.batch, &self->formatted);
}

/* Frees the oldest slice for another use. Its rows are sent only if `sends`. */
static bool finish_oldest(ring *self, bool sends, recsep_error *error) {
    const rs_stream_job *job = self->job;
    slice *oldest = &self->slices[self->next];
    if (!oldest->submitted)
        return true;
    rs_pool_wait(job->pool, &oldest->task);
    oldest->submitted = false;
    const rs_formatted *formatted = &oldest->formatted;
    size_t row_size = formatted->next ? formatted->size / formatted->next + 1 : USUAL_SIZE;
    self->rows_per_slice = RS_MIN(USUAL_SIZE / row_size + 1, MOST_ROWS);
    bool ok = !sends || job->send(job->context, &oldest->rows.batch, formatted, error);
    if (oldest->array.release)
        oldest->array.release(&oldest->array);
    return ok;
}

/* Takes the array over with its last slice. */
static bool submit_slices(ring *self, struct ArrowArray *array, recsep_error *error) {
    const rs_stream_job *job = self->job;
    size_t total = (size_t)RS_MIN((uint64_t)array->length, self->rows_left);
    self->rows_left -= total;
    for (size_t done = 0; done < total;) {
        RS_TRY(finish_oldest(self, true, error));
        slice *one = &self->slices[self->next];
        size_t count = RS_MIN(total - done, self->rows_per_slice);
        size_t front = job->with_bounds ? 2 * count * sizeof(uint32_t) : 0;
        size_t capacity = 2 * USUAL_SIZE + job->format->overhead;
        RS_TRY(rs_buffer_reset(&one->memory, front + capacity, error));
        uint32_t *bounds = front ? (uint32_t *)one->memory.data : NULL;
        one->formatted = (rs_formatted){.data = (char *)one->memory.data + front,
                                        .capacity = capacity,
                                        .stop = count,
                                        .starts = bounds,
                                        .ends = bounds ? bounds + count : NULL};
        one->rows =
            (rs_array_rows){{.count = count}, array->children, (size_t)array->offset + done};
        one->format = job->format;
        one->task.run = format_slice;
        one->submitted = true;
        if ((done += count) == total) {
            one->array = *array;
            array->release = NULL;
        }
        rs_pool_submit(job->pool, &one->task);
        self->next = (self->next + 1) % self->count;
    }
    return true;
}

bool rs_check_array(const rs_format *format, const struct ArrowArray *array, recsep_error *error) {
    size_t width = format->rows->dialect.width;
    if ((size_t)array->n_children != width)
        return rs_fail_option(error, "an array of the Arrow stream does not match its schema");
    if (array->length && !width)
        return rs_fail_option(error, "rows with no columns cannot be written");
    for (size_t row = 0; array->null_count && row < (size_t)array->length; row++)
        if (!rs_has_value(rs_place_in_array(array, row)))
            return rs_fail_option(error, "a whole row of the Arrow stream is null, which cannot be "
                                         "written; drop such rows");
    return true;
}

bool rs_format_stream(const rs_stream_job *job, recsep_error *error) {
    ring *self = calloc(1, sizeof *self);
    RS_TRY(self || rs_fail_memory(error));
    self->job = job;
    self->count = RS_MIN(2 * (size_t)job->threads, MOST_SLICES);
    self->rows_per_slice = FIRST_CELLS / (job->format->rows->dialect.width + 1) + 1;
    self->rows_left = job->most_rows;
    struct ArrowArray array = {0};
    bool ok = true;
    while (ok && self->rows_left) {
        int code = job->stream->get_next(job->stream, &array);
        if (code) {
            array.release = NULL;
            ok = rs_fail_in_stream(job->stream, code, error);
        }
        if (!array.release)
            break;
        ok = rs_check_array(job->format, &array, error) && submit_slices(self, &array, error);
        if (ok && array.release) /* it has no rows */
            array.release(&array);
    }
    for (size_t i = 0; i < self->count; i++, self->next = (self->next + 1) % self->count) {
        ok &= finish_oldest(self, ok, error);
        rs_buffer_free(&self->slices[self->next].memory);
    }
    if (array.release) /* only now has every slice of it been waited for */
        array.release(&array);
    free(self);
    return ok;
}
