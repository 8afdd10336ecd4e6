#include "write/excerpts.h"

#include "engine/job.h"

bool rs_excerpts_init(rs_excerpts *self, const rs_write_options *options, const rs_format *format,
                      rs_plan *plan, recsep_error *error) {
    self->plan = plan;
    self->for_matches = format;
    self->after = options->after;
    self->before.most = options->before;
    self->most_matches = options->given[RS_WRITE_file_limit] ? options->file_limit : UINT64_MAX;
    self->file = RS_NO_FILE;
    if (!options->context_of.data)
        return true;
    if (format->rows)
        return rs_fail_option(error, "context is printed as records, and not as a table's "
                                     "columns; set format to text");
    self->filter = rs_filters_find(&plan->filters, (const char *)options->context_of.data);
    RS_TRY(self->filter || rs_fail_option(error, "context-of names no filter of this reader"));
    plan->filters.left_out = self->filter;
    self->for_context = *format;
    self->for_context.highlighted = NULL;
    if (options->colons)
        self->for_context.column_end = '-';
    self->for_gaps = self->for_context;
    self->for_gaps.columns.count = 0;
    return true;
}

void rs_excerpts_free(rs_excerpts *self) {
    rs_recent_clear(&self->before);
}

/* The batch's output is the place of each match in it. */
bool rs_excerpts_find_matches(const rs_excerpts *self, recsep_batch *batch) {
    rs_job *job = (rs_job *)batch;
    size_t count = batch->count;
    recsep_error error;
    uint64_t *places = recsep_scratch(batch, 2 * count * sizeof *places);
    if (!places) {
        (void)rs_fail_memory(&error);
        rs_job_fail(job, &error);
        return false;
    }
    uint32_t *edges = (uint32_t *)(places + count);
    rs_records records = {.data = (const uint8_t *)batch->data,
                          .size = batch->size,
                          .starts = memcpy(edges, batch->starts, count * sizeof *edges),
                          .ends = memcpy(edges + count, batch->ends, count * sizeof *edges),
                          .numbers = places,
                          .count = count};
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    rs_matcher matcher = {0};
    if (!rs_filter_apply(self->filter, self->plan->kernel, &matcher, &records, &error)) {
        rs_found_locate(&job->found, &error);
        rs_job_fail(job, &error);
        batch->count = records.count ? (size_t)places[records.count - 1] + 1 : 0;
    }
    rs_matcher_free(&matcher);
    batch->output_size = records.count * sizeof *places;
    return true;
}

/* It is a record with no delimiter of its own, so the writer supplies the rule's. */
static bool send_gap(const rs_excerpts *self, recsep_batch mark, recsep_error *error) {
    static const uint32_t start = 0;
    static const uint32_t end = 2;
    mark.data = "--";
    mark.size = end;
    mark.count = 1;
    mark.starts = &start;
    mark.ends = mark.delimiter_starts = mark.delimiter_ends = &end;
    return self->for_gaps.json || self->send(self->context, &self->for_gaps, &mark, 0, 1, error);
}

/* Sends what leads up to the match at `place`. The batch's records from `from` are unsent. */
static bool send_before(rs_excerpts *self, const recsep_batch *batch, size_t from, size_t place,
                        recsep_error *error) {
    uint64_t most = self->before.most;
    size_t near = (size_t)RS_MIN(place - from, most);
    if (self->has_sent && (!self->has_sent_of_file || self->unsent + place - from > most))
        RS_TRY(send_gap(self, *batch, error));
    uint64_t too_old = self->before.count - RS_MIN(self->before.count, most - near);
    for (; self->before.first; rs_recent_drop_first(&self->before)) {
        recsep_batch earlier = *batch;
        rs_records_to_batch(&self->before.first->records, &earlier);
        size_t first = (size_t)RS_MIN(too_old, earlier.count);
        too_old -= first;
        RS_TRY(
            self->send(self->context, &self->for_context, &earlier, first, earlier.count, error));
    }
    self->unsent = 0;
    self->has_sent = self->has_sent_of_file = true;
    return self->send(self->context, &self->for_context, batch, place - near, place, error);
}

/* Sends what is due of the records from `at` up to `stop`, and moves `at` past that. */
static bool send_after(rs_excerpts *self, const recsep_batch *batch, size_t *at, size_t stop,
                       recsep_error *error) {
    size_t count = (size_t)RS_MIN(stop - *at, self->after_left);
    self->after_left -= count;
    *at += count;
    return self->send(self->context, &self->for_context, batch, *at - count, *at, error);
}

bool rs_excerpts_send(rs_excerpts *self, const recsep_batch *batch, recsep_error *error) {
    if (!rs_is_of_file(batch, self->file)) {
        self->file = rs_file_of(batch);
        self->matches_left = self->most_matches;
        self->after_left = self->unsent = 0;
        self->has_sent_of_file = false;
        rs_recent_clear(&self->before);
    }
    const uint64_t *places = batch->output;
    size_t count = self->filter ? batch->output_size / sizeof *places : batch->count;
    count = (size_t)RS_MIN(count, self->matches_left);
    self->matches_left -= count;
    if (!self->filter)
        return self->send(self->context, self->for_matches, batch, 0, count, error);
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = (size_t)places[i];
        while (i + 1 < count && places[i + 1] == places[i] + 1)
            i++;
        RS_TRY(send_after(self, batch, &at, first, error) &&
               send_before(self, batch, at, first, error));
        at = (size_t)places[i] + 1;
        self->after_left = self->after;
        RS_TRY(self->send(self->context, self->for_matches, batch, first, at, error));
    }
    RS_TRY(send_after(self, batch, &at, batch->count, error));
    self->unsent += batch->count - at;
    return rs_recent_add(&self->before, batch, at, NULL, error);
}
