#include "write/headers.h"

#include "passes/read_ahead.h"

/* The headers of an archive's members lie all through it. */
#define MOST_OF_A_PIPED_ARCHIVE (64 * RS_MIB)

typedef struct file_header {
    rs_file_id file;     /* the first that has it */
    size_t at, size;     /* in the text */
    size_t first, count; /* among the records */
    bool is_whole;       /* false for a file that has neither a header nor rows */
} file_header;

typedef struct search {
    rs_headers *headers;
    rs_replay *replay;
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

static const file_header *entry_at(const rs_headers *headers, size_t index) {
    return (const file_header *)headers->files.data + index;
}

static bool repeats_last(const rs_headers *headers, const file_header *one) {
    size_t count = rs_headers_count(headers);
    const file_header *last = count ? entry_at(headers, count - 1) : NULL;
    const uint8_t *text = headers->text.data;
    return last && last->is_whole == one->is_whole && last->count == one->count &&
           rs_same_bytes((rs_bytes){text + last->at, last->size},
                         (rs_bytes){text + one->at, one->size});
}

/* Keeps what was found of one file, if there was one, and makes ready for the next. */
static bool turn_to(search *self, rs_file_id next) {
    rs_headers *headers = self->headers;
    file_header one = self->found;
    one.is_whole = self->header.phase == RS_PAST_HEADER;
    rs_header_free(&self->header);
    self->header = (rs_header){0};
    bool is_new = one.file.file != SIZE_MAX && !repeats_last(headers, &one);
    if (!is_new && one.file.file != SIZE_MAX) {
        headers->text.size = one.at;
        headers->starts.size = headers->ends.size = one.first * sizeof(uint32_t);
    }
    self->found = (file_header){
        .file = next, .at = headers->text.size, .first = headers->starts.size / sizeof(uint32_t)};
    return !is_new || rs_buffer_append(&headers->files, &one, sizeof one, self->error);
}

static bool take(void *context, recsep_batch *batch) {
    search *self = context;
    if ((self->failed =
             !rs_is_of_file(batch, self->found.file) && !turn_to(self, rs_file_of(batch))))
        return false;
    if (batch->member && self->replay)
        self->replay->most = MOST_OF_A_PIPED_ARCHIVE;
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
    if (self->header.phase == RS_PAST_HEADER)
        rs_leave_file(batch);
    return self->header.phase != RS_PAST_HEADER || batch->member;
}

bool rs_headers_read(rs_headers *headers, recsep_reader *reader, const rs_format *format,
                     recsep_error *error) {
    RS_TRY(rs_buffer_reserve(&headers->text, 1, error) &&
           rs_buffer_reserve(&headers->starts, 1, error) &&
           rs_buffer_reserve(&headers->ends, 1, error));
    for (size_t file = 0; file < recsep_file_count(reader); file++) {
        search one = {.headers = headers,
                      .replay = rs_inputs_at(rs_reader_inputs(reader), file)->replay,
                      .table = reader->plan.table,
                      .format = format,
                      .found = {.file = RS_NO_FILE},
                      .error = error};
        rs_plan head = rs_plan_for_head(&reader->plan);
        head.columns |= format->request & RECSEP_DELIMITERS;
        head.first_input = file;
        head.end_input = file + 1;
        bool ok = rs_read_ahead(reader, &head, take, &one, error) && !one.failed &&
                  turn_to(&one, RS_NO_FILE);
        rs_matcher_free(&one.matcher);
        rs_header_free(&one.header);
        RS_TRY(ok);
    }
    return true;
}

void rs_headers_free(rs_headers *headers) {
    rs_buffer_free(&headers->files);
    rs_buffer_free(&headers->text);
    rs_buffer_free(&headers->starts);
    rs_buffer_free(&headers->ends);
}

size_t rs_headers_count(const rs_headers *headers) {
    return headers->files.size / sizeof(file_header);
}

recsep_batch rs_header_at(const rs_headers *headers, size_t index) {
    const file_header *one = entry_at(headers, index);
    return (recsep_batch){.data = (const char *)headers->text.data + one->at,
                          .size = one->size,
                          .count = one->count,
                          .starts = (const uint32_t *)headers->starts.data + one->first,
                          .ends = (const uint32_t *)headers->ends.data + one->first,
                          .file = one->file.file,
                          .member = one->file.member,
                          .raw_end = (uint32_t)one->size};
}

recsep_batch rs_header_of(const rs_headers *headers, rs_file_id file) {
    size_t low = 0;
    for (size_t high = rs_headers_count(headers); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        rs_file_id from = entry_at(headers, middle)->file;
        bool is_later =
            from.file > file.file || (from.file == file.file && from.member > file.member);
        *(is_later ? &high : &low) = middle;
    }
    recsep_batch header = rs_header_at(headers, low);
    header.file = file.file;
    header.member = file.member;
    return header;
}

bool rs_headers_agree(const rs_headers *headers) {
    recsep_batch before = {0};
    for (size_t index = 0; index < rs_headers_count(headers); index++) {
        if (!entry_at(headers, index)->is_whole)
            continue;
        recsep_batch header = rs_header_at(headers, index);
        RS_TRY(!before.data || header.count == before.count);
        for (size_t i = 0; i < before.count; i++)
            RS_TRY(rs_same_bytes(rs_value_at(&header, i), rs_value_at(&before, i)));
        before = header;
    }
    return true;
}
