#include "select/select.h"

#include "base/utf8.h"
#include "select/utf8_records.h"

#define CTRL_Z 0x1A

static void fill_delimiters(const rs_rule *rule, const rs_found *found, const rs_records *records) {
    size_t size = records->count * sizeof(uint32_t);
    bool delimited = rs_rule_is_delimited(rule);
    uint32_t *starts = memcpy(records->delimiter_starts, records->ends, size);
    uint32_t *ends =
        memcpy(records->delimiter_ends, delimited ? records->starts + 1 : records->ends, size);
    if (delimited && !found->keep_from)
        starts[0] = (uint32_t)found->first_end;
    /* Padding may lie between a line end and the next record. */
    for (size_t i = 0; rule->row->ending == RS_BY_NEXT_RECORD && i < records->count; i++)
        if (ends[i] - starts[i] > 1)
            ends[i] = (uint32_t)rs_after_line_end(&found->window, starts[i]);
}

static bool add_columns(const rs_selector *selector, const rs_found *found, rs_buffer *columns,
                        rs_records *records, recsep_error *error) {
    bool offsets = selector->columns & (RECSEP_OFFSETS | RECSEP_KEYS);
    bool numbers = selector->columns & RECSEP_NUMBERS;
    bool delimiters = selector->columns & RECSEP_DELIMITERS;
    size_t count = records->count;
    size_t size = count * sizeof(uint64_t);
    if (!offsets && !numbers && !delimiters)
        return true;
    RS_TRY(rs_buffer_reset(columns, size * (size_t)(offsets + numbers + delimiters), error));
    uint8_t *space = columns->data;
    records->offsets = rs_take_column(&space, offsets, size);
    records->numbers = rs_take_column(&space, numbers, size);
    records->delimiter_starts = rs_take_column(&space, delimiters, size / 2);
    records->delimiter_ends = rs_take_column(&space, delimiters, size / 2);

    uint64_t base = (uint64_t)found->base;
    for (size_t i = 0; offsets && i < count; i++)
        records->offsets[i] = base + records->starts[i];
    if (offsets && !found->keep_from) {
        int64_t offset = found->base + found->first_start;
        records->offsets[0] = offset == found->origin ? 0 : (uint64_t)offset;
    }
    uint64_t first_number = found->records_before + found->keep_from + 1;
    for (size_t i = 0; numbers && i < count; i++)
        records->numbers[i] = first_number + i;
    if (delimiters)
        fill_delimiters(selector->rule, found, records);
    return true;
}

static uint32_t truncated_end(const rs_settings *settings, const uint8_t *data, uint32_t start) {
    uint32_t length = (uint32_t)settings->max_length;
    uint32_t shortest = length - RS_MIN(length, 3);
    while (!settings->as_bytes && length > shortest && rs_utf8_continues(data[start + length]))
        length--;
    return start + length;
}

static inline void trim_one(const uint8_t *data, uint32_t *start, uint32_t *end) {
    while (*start < *end && rs_is_space(data[*start]))
        ++*start;
    while (*start < *end && rs_is_space(data[*end - 1]))
        --*end;
}

bool rs_is_blank_record(const rs_settings *settings, rs_bytes record) {
    for (size_t at = 0; at < record.size; at++) {
        uint8_t byte = record.data[at];
        if (byte && byte != CTRL_Z && !rs_is_blank(byte) && !rs_is_line_end(byte))
            return false;
    }
    rs_bytes separator = settings->separator;
    return !separator.data || !memmem(record.data, record.size, separator.data, separator.size);
}

static bool is_filler(const rs_settings *settings, const rs_found *found, size_t i) {
    const uint8_t *data = found->window.data;
    uint32_t start = found->starts[i];
    uint32_t end = found->ends[i];
    if (rs_is_comment(settings->comment, data, start, end))
        return true;
    if (end - start > settings->max_length)
        end = truncated_end(settings, data, start);
    if (settings->is_table)
        return rs_is_blank_record(settings, (rs_bytes){data + start, end - start});
    if (settings->trim)
        trim_one(data, &start, &end);
    /* Tapes, crashes and old systems pad a file's end. */
    bool may_be_padding = found->last_unterminated && i + 1 == found->count && !settings->as_bytes;
    while (may_be_padding && start < end && (!data[start] || data[start] == CTRL_Z))
        start++;
    return settings->skip_empty && start == end;
}

size_t rs_count_before_fillers(const rs_settings *settings, const rs_found *found) {
    size_t count = found->count;
    while (count && is_filler(settings, found, count - 1))
        count--;
    return count;
}

/* The steps that need the records as they were cut, each beside the next. */
static void apply_comments_and_lengths(const rs_rule *rule, const rs_found *found,
                                       rs_records *records, rs_selected *selected) {
    const rs_settings *settings = rule->settings;
    uint64_t widest = (uint64_t)(found->window.size - found->first_start);
    if (!settings->comment.data && widest < settings->hadoop_max_length &&
        (widest <= settings->max_length || settings->too_long == RS_TOO_LONG_ERROR))
        return;
    bool counts_delimiter = rule->row->ending <= RS_BY_DELIMITER;
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (rs_is_comment(settings->comment, records->data, records->starts[i], records->ends[i]))
            continue;
        rs_span whole = rs_found_span(found, found->keep_from + i);
        int64_t after = counts_delimiter ? records->starts[i + 1] : whole.end;
        bool too_long = (uint64_t)(whole.end - whole.start) > settings->max_length;
        if ((uint64_t)(after - whole.start) >= settings->hadoop_max_length ||
            (too_long && settings->too_long == RS_TOO_LONG_SKIP)) {
            selected->skipped++;
            continue;
        }
        if (too_long)
            records->ends[i] = truncated_end(settings, records->data, records->starts[i]);
        selected->truncated += too_long;
        rs_records_move(records, i, kept++);
    }
    records->count = kept;
}

static void trim(const rs_records *records) {
    for (size_t i = 0; i < records->count; i++) {
        uint32_t start = records->starts[i];
        uint32_t end = records->ends[i];
        trim_one(records->data, &start, &end);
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

static bool make_text(const rs_rule *rule, rs_records *records, rs_buffer *repaired, bool *ascii,
                      recsep_error *error) {
    if (!records->count || rs_records_are_text(rule->kernel, records, ascii))
        return true;
    return rule->settings->errors == RS_ERRORS_REPLACE
               ? rs_records_repair_text(rule->kernel, records, repaired, error)
               : rs_records_check_text(rule->kernel, records, error);
}

/* Each step sees only the records before any earlier step's fault, so its own comes first. */
static bool run_steps(const rs_selector *selector, const rs_found *found, rs_matcher *matcher,
                      rs_records *records, rs_selected *selected, bool *ascii,
                      recsep_error *error) {
    const rs_rule *rule = selector->rule;
    const rs_settings *settings = rule->settings;
    bool ok = add_columns(selector, found, &selected->columns, records, error);
    if (!ok)
        records->count = 0;
    apply_comments_and_lengths(rule, found, records, selected);
    if (settings->trim)
        trim(records);
    if (settings->skip_empty)
        drop_empty(records);
    for (size_t i = 0; i < selector->filters->count; i++) {
        recsep_error fault; /* a filter may use it and still succeed */
        const rs_filter *filter = &selector->filters->list[i];
        if (filter != selector->filters->left_out &&
            !rs_filter_apply(filter, rule->kernel, matcher, records, &fault)) {
            *error = fault;
            ok = false;
        }
    }
    if (selector->columns & RECSEP_TEXT)
        ok &= make_text(rule, records, &selected->repaired, ascii, error);
    return ok;
}

bool rs_select(const rs_selector *selector, const rs_found *found, rs_matcher *matcher,
               rs_selected *selected, recsep_batch *batch, recsep_error *error) {
    size_t count = found->keep_to - found->keep_from;
    batch->data = (const char *)found->window.data;
    batch->size = (size_t)found->window.size;
    batch->raw_start = found->raw_start;
    batch->raw_end = found->raw_end;
    if (!count)
        return true;
    const rs_settings *settings = selector->rule->settings;
    if (found->last_unterminated && found->keep_to == found->count && settings->skip_empty)
        count -= is_filler(settings, found, found->count - 1);
    if (!count)
        return true;
    int64_t head_start = found->starts[0];
    rs_records records = {.data = found->window.data,
                          .size = batch->size,
                          .starts = found->starts + found->keep_from,
                          .ends = found->ends + found->keep_from,
                          .count = count};
    bool ok = run_steps(selector, found, matcher, &records, selected, &batch->is_ascii, error);
    if (!ok && error->offset < (uint64_t)found->window.floor)
        error->offset += (uint64_t)(found->first_start - head_start);
    if (!ok)
        rs_found_locate(found, error);

    selected->records = records;
    rs_records_to_batch(&records, batch);
    return ok;
}
