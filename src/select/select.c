#include "select/select.h"

#include "base/utf8.h"

/* Whether the first record is the job's first, whose listed positions may be only its head's. */
static bool starts_with_first(const rs_job *job) {
    return job->keep_from == 0;
}

static void *take_column(uint8_t **space, bool wanted, size_t size) {
    void *column = wanted ? *space : NULL;
    *space += wanted ? size : 0;
    return column;
}

static bool add_columns(const rs_plan *plan, rs_job *job, rs_records *records,
                        recsep_error *error) {
    bool offsets = plan->columns & (RECSEP_OFFSETS | RECSEP_KEYS);
    bool numbers = plan->columns & RECSEP_NUMBERS;
    bool delimiters = plan->columns & RECSEP_DELIMITERS;
    size_t count = records->count;
    size_t size = count * sizeof(uint64_t);
    if (!offsets && !numbers && !delimiters)
        return true;
    RS_TRY(rs_buffer_reset(&job->columns, size * (size_t)(offsets + numbers + delimiters), error));
    uint8_t *space = job->columns.data;
    records->offsets = take_column(&space, offsets, size);
    records->numbers = take_column(&space, numbers, size);
    records->delimiter_starts = take_column(&space, delimiters, size / 2);
    records->delimiter_ends = take_column(&space, delimiters, size / 2);

    uint64_t base = (uint64_t)job->base;
    for (size_t i = 0; offsets && i < count; i++)
        records->offsets[i] = base + records->starts[i];
    if (offsets && starts_with_first(job)) {
        int64_t offset = job->base + job->sink.first_start;
        records->offsets[0] = offset == job->origin ? 0 : (uint64_t)offset;
    }
    uint64_t first_number = job->records_before + job->keep_from + 1;
    for (size_t i = 0; numbers && i < count; i++)
        records->numbers[i] = first_number + i;
    if (delimiters) {
        bool delimited = rs_rule_is_delimited(plan->rule);
        memcpy(records->delimiter_starts, records->ends, size / 2);
        memcpy(records->delimiter_ends, delimited ? records->starts + 1 : records->ends, size / 2);
        if (delimited && starts_with_first(job))
            records->delimiter_starts[0] = (uint32_t)job->sink.first_end;
    }
    return true;
}

static uint32_t truncated_end(const rs_settings *settings, const uint8_t *data, uint32_t start) {
    uint32_t length = (uint32_t)settings->max_length;
    uint32_t shortest = length - RS_MIN(length, 3);
    while (!settings->as_bytes && length > shortest && rs_utf8_continues(data[start + length]))
        length--;
    return start + length;
}

static void apply_lengths(const rs_plan *plan, rs_job *job, rs_records *records) {
    const rs_settings *settings = plan->settings;
    uint64_t widest = (uint64_t)(job->window.size - job->sink.first_start);
    if (widest < settings->hadoop_max_length &&
        (widest <= settings->max_length || settings->too_long == RS_TOO_LONG_ERROR))
        return;
    bool counts_delimiter = plan->rule->row->ending <= RS_BY_DELIMITER;
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        bool first = i == 0 && starts_with_first(job);
        int64_t start = first ? job->sink.first_start : records->starts[i];
        int64_t end = first ? job->sink.first_end : records->ends[i];
        int64_t after = counts_delimiter ? records->starts[i + 1] : end;
        bool too_long = (uint64_t)(end - start) > settings->max_length;
        if ((uint64_t)(after - start) >= settings->hadoop_max_length ||
            (too_long && settings->too_long == RS_TOO_LONG_SKIP)) {
            job->skipped++;
            continue;
        }
        if (too_long)
            records->ends[i] = truncated_end(settings, records->data, records->starts[i]);
        job->truncated += too_long;
        rs_records_move(records, i, kept++);
    }
    records->count = kept;
}

static void trim(const rs_records *records) {
    for (size_t i = 0; i < records->count; i++) {
        uint32_t start = records->starts[i];
        uint32_t end = records->ends[i];
        while (start < end && rs_is_space(records->data[start]))
            start++;
        while (start < end && rs_is_space(records->data[end - 1]))
            end--;
        records->starts[i] = start;
        records->ends[i] = end;
    }
}

static void drop_empty(rs_records *records) {
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        bool empty = records->starts[i] == records->ends[i];
        rs_records_move(records, i, kept);
        kept += !empty;
    }
    records->count = kept;
}

/* Valid bytes make valid records, unless a delimiter or a cut falls inside a character. */
static bool is_all_text(const rs_kernel *kernel, const rs_records *records, bool *ascii) {
    uint32_t first = records->starts[0];
    uint32_t last = records->ends[records->count - 1];
    *ascii = true;
    bool valid = rs_utf8_valid(kernel, records->data + first, last - first, ascii) == last - first;
    for (size_t i = 1; valid && !*ascii && i < records->count; i++) {
        uint32_t end = records->ends[i - 1];
        uint32_t start = records->starts[i];
        valid = (end == last || !rs_utf8_continues(records->data[end])) &&
                (start == last || !rs_utf8_continues(records->data[start]));
    }
    *ascii &= valid;
    return valid;
}

static bool repair_text(const rs_kernel *kernel, rs_job *job, rs_records *records,
                        recsep_error *error) {
    rs_buffer *out = &job->repaired;
    const uint8_t *data = records->data;
    size_t count = records->count;
    bool ok = rs_buffer_reset(out, records->ends[count - 1] - records->starts[0], error);
    for (records->count = 0; ok && records->count < count; records->count += ok) {
        size_t i = records->count;
        size_t start = out->size;
        ok = rs_utf8_repair(kernel, data + records->starts[i],
                            records->ends[i] - records->starts[i], out, error);
        if (ok && out->size > INT32_MAX)
            ok = rs_fail(error, RECSEP_BAD_TEXT, records->starts[i],
                         "with its invalid bytes replaced, this record passes 2 GiB");
        records->starts[i] = (uint32_t)start;
        records->ends[i] = (uint32_t)out->size;
    }
    records->data = out->data;
    records->size = out->size;
    return ok;
}

static bool make_text(const rs_plan *plan, rs_job *job, rs_records *records, recsep_error *error) {
    if (!records->count || is_all_text(plan->kernel, records, &job->batch.is_ascii))
        return true;
    if (plan->settings->errors == RS_ERRORS_REPLACE)
        return repair_text(plan->kernel, job, records, error);
    for (size_t i = 0; i < records->count; i++) {
        bool ascii = true;
        size_t size = records->ends[i] - records->starts[i];
        int64_t fault = records->starts[i];
        fault += (int64_t)rs_utf8_valid(plan->kernel, records->data + fault, size, &ascii);
        if (fault == records->ends[i])
            continue;
        if (fault < job->window.floor)
            fault += job->sink.first_start - job->head_start;
        records->count = i;
        return rs_fail(
            error, RECSEP_BAD_TEXT, (uint64_t)fault,
            "this is not valid UTF-8; set encoding to the file's own, or errors to replace");
    }
    return true;
}

void rs_select(const rs_plan *plan, rs_job *job, rs_workspace *workspace) {
    recsep_batch *batch = &job->batch;
    batch->count = job->keep_to - job->keep_from;
    if (rs_plan_only_counts(plan))
        return;
    batch->data = (const char *)job->window.data;
    batch->size = (size_t)job->window.size;
    if (!batch->count)
        return;
    size_t first = job->first_listed + job->keep_from;
    rs_records records = {.data = job->window.data,
                          .size = batch->size,
                          .starts = job->sink.starts + first,
                          .ends = job->sink.ends + first,
                          .count = batch->count};
    recsep_error error;
    if (!add_columns(plan, job, &records, &error)) {
        rs_job_fail_in_window(job, &error);
        records.count = 0;
    }
    apply_lengths(plan, job, &records);
    if (plan->settings->trim)
        trim(&records);
    if (plan->settings->skip_empty)
        drop_empty(&records);
    /* Each step sees only the records before any earlier step's fault, so its own comes first. */
    for (size_t i = 0; i < plan->filters.count; i++)
        if (!rs_filter_apply(&plan->filters.list[i], plan->kernel, &workspace->matcher, &records,
                             &error))
            rs_job_fail_in_window(job, &error);
    if (plan->columns & RECSEP_TEXT && !make_text(plan, job, &records, &error))
        rs_job_fail_in_window(job, &error);

    batch->data = (const char *)records.data;
    batch->size = records.size;
    batch->count = records.count;
    batch->starts = records.starts;
    batch->ends = records.ends;
    batch->offsets = records.offsets;
    batch->numbers = records.numbers;
    batch->delimiter_starts = records.delimiter_starts;
    batch->delimiter_ends = records.delimiter_ends;
}
