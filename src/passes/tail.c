#include "passes/tail.h"

#include "passes/prepare.h"
#include "passes/read_ahead.h"
#include "range/first_pass.h"

#define FIRST_SPAN (16 * RS_KIB)
#define SPAN_GROWTH 4

typedef struct search {
    recsep_reader *reader;
    uint64_t found;
    recsep_error *error;
} search;

static bool has_enough(const search *self) {
    return self->found >= self->reader->plan.settings->tail;
}

static bool add_count(void *context, recsep_batch *batch) {
    search *self = context;
    self->found += batch->count;
    return !has_enough(self);
}

static rs_range *range_of(const search *self, size_t input) {
    return (rs_range *)self->reader->plan.input_ranges.data + input;
}

/* Counts the records from `start` up to where the input's range began, and then begins it there.
 * The read itself will meet a fault in its place, so only the records before that count. */
static bool widen(search *self, size_t input, uint64_t start) {
    rs_range *range = range_of(self, input);
    *range = (rs_range){start, range->start ? range->start : UINT64_MAX};
    RS_TRY(rs_read_header_of_entered_file(self->reader, self->error));
    rs_plan part = self->reader->plan;
    part.first_input = input;
    part.end_input = input + 1;
    uint64_t later = self->found;
    bool met_fault = !rs_read_ahead(self->reader, &part, add_count, self, self->error);
    self->found -= met_fault ? later : 0;
    range->end = UINT64_MAX;
    return !met_fault || rs_is_fault_in_data(self->error);
}

static bool search_input(search *self, size_t index) {
    const rs_plan *plan = &self->reader->plan;
    const rs_input *input = rs_inputs_at(rs_reader_inputs(self->reader), index);
    uint64_t size = rs_input_size(input);
    recsep_splitting splitting = RECSEP_SPLIT_NEVER;
    uint64_t span = plan->default_chunk_size ? FIRST_SPAN : RS_MIN(plan->chunk_size, FIRST_SPAN);
    /* Skipped damage ends a file, so what follows it must not be mistaken for the end. */
    if (span < size / 2 && !rs_skips_corrupt(plan->settings) &&
        !rs_inspect(plan, input, &splitting, self->error) && !rs_is_fault_in_data(self->error)) {
        rs_error_locate(self->error, input->name, index);
        return false;
    }
    for (; splitting == RECSEP_SPLIT_FREELY && span < size / 2; span *= SPAN_GROWTH) {
        RS_TRY(widen(self, index, size - span));
        if (has_enough(self))
            return true;
    }
    /* With no input before it, nothing is gained by counting the rest. */
    RS_TRY(!index || widen(self, index, 0));
    *range_of(self, index) = RS_WHOLE_FILE;
    return true;
}

bool rs_narrow_to_tail(recsep_reader *reader, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    const rs_inputs *inputs = rs_reader_inputs(reader);
    size_t count = rs_inputs_count(inputs);
    if (plan->ranged || !count)
        return true;
    RS_TRY(rs_buffer_reset(&plan->input_ranges, count * sizeof(rs_range), error));
    search self = {.reader = reader, .error = error};
    for (size_t i = 0; i < count; i++)
        *range_of(&self, i) = RS_WHOLE_FILE;
    plan->input_ranges.size = count * sizeof(rs_range);
    plan->ranged = true;
    reader->calling_thread = pthread_self();
    /* A stream can be read only once. */
    for (size_t i = count; i-- && rs_input_size(rs_inputs_at(inputs, i)) != RECSEP_UNKNOWN;) {
        if (!rs_input_size(rs_inputs_at(inputs, i)))
            continue;
        RS_TRY(search_input(&self, i));
        if (has_enough(&self)) {
            plan->first_input = i;
            break;
        }
        rs_plan_forget_entered(plan);
    }
    return true;
}

typedef struct last_seen {
    rs_recent recent;
    bool failed;
    recsep_error *error;
} last_seen;

/* Only the offsets are wanted, so each record is kept as an empty one. */
static bool keep_last(void *context, recsep_batch *batch) {
    last_seen *self = context;
    recsep_batch places = {.data = batch->data,
                           .count = batch->count,
                           .starts = batch->starts,
                           .ends = batch->starts,
                           .offsets = batch->offsets};
    self->failed = !rs_recent_add(&self->recent, &places, 0, NULL, self->error);
    return !self->failed;
}

bool rs_find_first_of_tail(recsep_reader *reader, recsep_error *error) {
    rs_plan rest = reader->plan;
    rest.columns = RECSEP_KEYS | (rest.columns & RECSEP_NUMBERS);
    last_seen seen = {.recent.most = rest.settings->tail + 1, .error = error};
    /* The last record may not be closed yet. The read itself will meet any other fault. */
    bool ok =
        (rs_read_ahead(reader, &rest, keep_last, &seen, error) || rs_is_fault_in_data(error)) &&
        !seen.failed;
    if (ok && seen.recent.count == seen.recent.most)
        reader->plan.first_offset = (int64_t)seen.recent.first->records.offsets[0] + 1;
    rs_recent_clear(&seen.recent);
    return ok;
}
