#include "select/recent.h"

#include "select/select.h"

static uint32_t delimiter_size(const recsep_batch *batch, size_t i) {
    return batch->delimiter_starts ? batch->delimiter_ends[i] - batch->delimiter_starts[i] : 0;
}

/* Each is followed by its delimiter, if the batch has those, and otherwise by a line feed, so that
 * no character spans two. */
static bool copy_records(rs_recent_run *run, const recsep_batch *batch, size_t from,
                         recsep_error *error) {
    size_t count = batch->count - from;
    bool delimited = batch->delimiter_starts;
    size_t size = 0;
    for (size_t i = from; i < batch->count; i++)
        size += (size_t)batch->ends[i] - batch->starts[i] + delimiter_size(batch, i) + !delimited;
    size_t wide = count * sizeof(uint64_t);
    size_t columns = 1U + !!batch->offsets + !!batch->numbers + delimited;
    RS_TRY(rs_buffer_reset(&run->memory, columns * wide + size, error));
    uint8_t *space = run->memory.data;
    rs_records *copy = &run->records;
    copy->offsets = rs_take_column(&space, batch->offsets, wide);
    copy->numbers = rs_take_column(&space, batch->numbers, wide);
    copy->starts = rs_take_column(&space, true, wide / 2);
    copy->ends = rs_take_column(&space, true, wide / 2);
    copy->delimiter_starts = rs_take_column(&space, delimited, wide / 2);
    copy->delimiter_ends = rs_take_column(&space, delimited, wide / 2);
    copy->data = space;
    copy->size = size;
    copy->count = count;
    if (batch->offsets)
        memcpy(copy->offsets, batch->offsets + from, wide);
    if (batch->numbers)
        memcpy(copy->numbers, batch->numbers + from, wide);
    for (size_t to = 0, i = from; to < count; to++, i++) {
        copy->starts[to] = (uint32_t)(space - copy->data);
        space = mempcpy(space, batch->data + batch->starts[i], batch->ends[i] - batch->starts[i]);
        copy->ends[to] = (uint32_t)(space - copy->data);
        if (!delimited) {
            *space++ = '\n';
            continue;
        }
        space = mempcpy(space, batch->data + batch->delimiter_starts[i], delimiter_size(batch, i));
        copy->delimiter_starts[to] = copy->ends[to];
        copy->delimiter_ends[to] = (uint32_t)(space - copy->data);
    }
    return true;
}

static void pass_over(rs_records *records, size_t count) {
    records->starts += count;
    records->ends += count;
    records->count -= count;
    if (records->offsets)
        records->offsets += count;
    if (records->numbers)
        records->numbers += count;
    if (records->delimiter_starts) {
        records->delimiter_starts += count;
        records->delimiter_ends += count;
    }
}

static void keep_at_most(rs_recent *recent, uint64_t most) {
    while (recent->first && recent->count - recent->first->records.count >= most)
        rs_recent_drop_first(recent);
    if (recent->first && recent->count > most) {
        pass_over(&recent->first->records, (size_t)(recent->count - most));
        recent->count = most;
    }
}

bool rs_recent_add(rs_recent *recent, const recsep_batch *batch, size_t from, void *note,
                   recsep_error *error) {
    size_t count = (size_t)RS_MIN(batch->count - from, recent->most);
    keep_at_most(recent, recent->most - count);
    rs_recent_run *run = count ? calloc(1, sizeof *run) : NULL;
    bool ok = !count ||
              (run ? copy_records(run, batch, batch->count - count, error) : rs_fail_memory(error));
    if (!run || !ok) {
        free(run);
        if (recent->forget)
            recent->forget(note);
        return ok;
    }
    run->note = note;
    *(recent->first ? &recent->last->next : &recent->first) = run;
    recent->last = run;
    recent->count += count;
    return true;
}

void rs_recent_drop_first(rs_recent *recent) {
    rs_recent_run *run = recent->first;
    recent->first = run->next;
    recent->count -= run->records.count;
    if (recent->forget)
        recent->forget(run->note);
    rs_buffer_free(&run->memory);
    free(run);
}

void rs_recent_clear(rs_recent *recent) {
    keep_at_most(recent, 0);
}
