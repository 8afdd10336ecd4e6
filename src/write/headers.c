#include "write/headers.h"

#include "passes/read_ahead.h"

typedef struct file_header {
    size_t at, size;     /* in the text */
    size_t first, count; /* among the records */
    bool is_whole;       /* false for a file that has neither a header nor rows */
} file_header;

typedef struct search {
    rs_headers *headers;
    const rs_table *table;
    const rs_format *format;
    file_header found;
    rs_header header;
    rs_matcher matcher;
    bool failed;
    recsep_error *error;
} search;

static bool keep_record(search *self, const recsep_batch *batch, size_t i) {
    rs_headers *headers = self->headers;
    const rs_delimiting *how = &self->format->delimiting;
    rs_bytes value = rs_value_at(batch, i);
    rs_bytes mark =
        how->place == RS_AFTER_VALUE ? rs_own_delimiter(how, batch, i) : self->format->separator;
    uint32_t start = (uint32_t)self->found.size;
    uint32_t end = start + (uint32_t)value.size;
    self->found.size += value.size + mark.size;
    self->found.count++;
    if (self->found.size > INT32_MAX)
        return rs_fail(self->error, RECSEP_BAD_DATA, RECSEP_UNKNOWN, "the header passes 2 GiB");
    return rs_buffer_append(&headers->text, value.data, value.size, self->error) &&
           rs_buffer_append(&headers->text, mark.data, mark.size, self->error) &&
           rs_buffer_append(&headers->starts, &start, sizeof start, self->error) &&
           rs_buffer_append(&headers->ends, &end, sizeof end, self->error);
}

static bool take(void *context, recsep_batch *batch) {
    search *self = context;
    for (size_t i = 0; i < batch->count && self->header.phase != RS_PAST_HEADER; i++) {
        rs_bytes record = rs_value_at(batch, i);
        self->failed =
            !rs_header_take(&self->header, self->table, NULL, record, batch->numbers[i],
                            &self->matcher, self->error) ||
            (self->header.records == batch->numbers[i] &&
             !rs_is_blank_record(self->table->settings, record) && !keep_record(self, batch, i));
        if (self->failed) {
            self->error->offset = batch->offsets[i];
            rs_error_locate(self->error, batch->path, batch->file);
            return false;
        }
    }
    return self->header.phase != RS_PAST_HEADER;
}

bool rs_headers_read(rs_headers *headers, recsep_reader *reader, const rs_format *format,
                     recsep_error *error) {
    RS_TRY(rs_buffer_reserve(&headers->text, 1, error) &&
           rs_buffer_reserve(&headers->starts, 1, error) &&
           rs_buffer_reserve(&headers->ends, 1, error));
    for (size_t file = 0; file < recsep_file_count(reader); file++) {
        search one = {
            .headers = headers,
            .table = reader->plan.table,
            .format = format,
            .found = {.at = headers->text.size, .first = headers->starts.size / sizeof(uint32_t)},
            .error = error};
        rs_plan head = rs_plan_for_head(&reader->plan);
        head.columns |= format->request & RECSEP_DELIMITERS;
        head.first_input = file;
        head.end_input = file + 1;
        bool ok = rs_read_ahead(reader, &head, take, &one, error) && !one.failed;
        one.found.is_whole = one.header.phase == RS_PAST_HEADER;
        rs_matcher_free(&one.matcher);
        rs_header_free(&one.header);
        RS_TRY(ok && rs_buffer_append(&headers->files, &one.found, sizeof one.found, error));
    }
    return true;
}

void rs_headers_free(rs_headers *headers) {
    rs_buffer_free(&headers->files);
    rs_buffer_free(&headers->text);
    rs_buffer_free(&headers->starts);
    rs_buffer_free(&headers->ends);
}

recsep_batch rs_header_of(const rs_headers *headers, size_t file) {
    const file_header *one = (const file_header *)headers->files.data + file;
    return (recsep_batch){.data = (const char *)headers->text.data + one->at,
                          .size = one->size,
                          .count = one->count,
                          .starts = (const uint32_t *)headers->starts.data + one->first,
                          .ends = (const uint32_t *)headers->ends.data + one->first,
                          .file = file,
                          .raw_end = (uint32_t)one->size};
}

bool rs_headers_agree(const rs_headers *headers) {
    const file_header *files = (const file_header *)headers->files.data;
    recsep_batch before = {0};
    for (size_t file = 0; file < headers->files.size / sizeof *files; file++) {
        if (!files[file].is_whole)
            continue;
        recsep_batch header = rs_header_of(headers, file);
        RS_TRY(!before.data || header.count == before.count);
        for (size_t i = 0; i < before.count; i++)
            RS_TRY(rs_same_bytes(rs_value_at(&header, i), rs_value_at(&before, i)));
        before = header;
    }
    return true;
}
