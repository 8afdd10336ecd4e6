#include "write/cutter.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_PART_SIZE (128 * RS_MIB)
/* Of text between records, no more than this is kept from each end to check a cut after it. */
#define LONGEST_KEPT RS_MIB
#define MOST_REFUSED_CUTS 1000
#define OTHER_FORMAT "choose another output-delimiter, or the format jsonl"

/* ---- Units ---- */

/* Where unit `i` starts. Padding before a record's first line goes with that record: at the end of
 * a part it would be a line of the record before. */
static size_t bound(const rs_cutter *self, const recsep_batch *slice, size_t i) {
    if (i == slice->count)
        return slice->raw_end;
    if (!i || self->ending != RS_BY_NEXT_RECORD)
        return slice->starts[i];
    size_t end = slice->ends[i - 1];
    return end + rs_line_end_size((const uint8_t *)slice->data + end, slice->starts[i] - end);
}

static rs_extent units(const rs_cutter *self, const recsep_batch *slice, size_t first,
                       size_t stop) {
    size_t at = bound(self, slice, first);
    return (rs_extent){at, bound(self, slice, stop) - at};
}

/* A unit to be checked without what follows it. A slice may end anywhere in the text between
 * enclosed records, even in a comment, so that text is left out. */
static rs_extent lone_unit(const rs_cutter *self, const recsep_batch *slice, size_t i) {
    rs_extent unit = units(self, slice, i, i + 1);
    if (self->raw && self->ending == RS_BY_OWN_CLOSING)
        unit.size = slice->ends[i] - unit.at;
    return unit;
}

static rs_bytes bytes_at(const recsep_batch *slice, rs_extent place) {
    return (rs_bytes){(const uint8_t *)slice->data + place.at, place.size};
}

static rs_bytes text_before_units(const rs_cutter *self, const recsep_batch *slice) {
    return bytes_at(slice, (rs_extent){slice->raw_start, bound(self, slice, 0) - slice->raw_start});
}

/* ---- Errors ---- */

bool rs_fail_at_record(const recsep_batch *batch, size_t i, uint64_t number, recsep_error *error) {
    char place[32];
    snprintf(place, sizeof place, "record %" PRIu64, number);
    bool located = batch->path && batch->offsets;
    error->offset = located ? batch->offsets[i] : RECSEP_UNKNOWN;
    rs_error_locate(error, located ? batch->path : place, located ? batch->file : SIZE_MAX);
    return false;
}

/* For a raw slice, `i` may be its count. */
static bool refuse(const rs_cutter *self, const recsep_batch *slice, size_t i, const char *cause,
                   recsep_error *error) {
    if (self->check.out_of_memory)
        return rs_fail_memory(error);
    rs_error_set(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN, "%s", cause);
    if (!self->raw)
        return rs_fail_at_record(slice, i, self->records_before_slice + i + 1, error);
    error->offset = self->offset + (i < slice->count ? slice->starts[i] - slice->raw_start : 0);
    rs_error_locate(error, slice->path, slice->file);
    return false;
}

static bool refuse_head(const rs_cutter *self, const recsep_batch *slice, size_t i,
                        recsep_error *error) {
    return refuse(self, slice, i,
                  "this record would not read back, as its file would start like a byte-order "
                  "mark, an archive or compressed data; choose the format jsonl",
                  error);
}

/* ---- Checks. Running out of memory in one makes it false, and is reported later. ---- */

static bool reads_back(rs_cutter *self, const rs_excerpt *excerpt) {
    size_t right;
    return rs_records_read_back(&self->check, excerpt, &right);
}

/* Whether the excerpt reads back with two texts and then a unit after it. It is left as it was. */
static bool reads_back_with(rs_cutter *self, rs_excerpt *excerpt, rs_bytes joint, rs_bytes text,
                            const recsep_batch *slice, size_t i) {
    recsep_error ignored;
    size_t count = rs_excerpt_count(excerpt);
    size_t size = rs_excerpt_text(excerpt).size;
    bool added = rs_excerpt_add_text(excerpt, joint, &ignored) &&
                 rs_excerpt_add_text(excerpt, text, &ignored) &&
                 rs_excerpt_add(excerpt, slice, i, i + 1, lone_unit(self, slice, i), &ignored);
    self->check.out_of_memory |= !added;
    bool same = added && reads_back(self, excerpt);
    rs_excerpt_shorten(excerpt, count, size);
    return same;
}

static size_t head_size(rs_bytes start, rs_bytes more) {
    return RS_MIN(start.size + more.size, RS_HEAD_SIZE);
}

static bool head_reads_back(rs_cutter *self, rs_bytes start, rs_bytes more, uint64_t lead) {
    uint8_t head[RS_HEAD_SIZE];
    size_t size = head_size(start, more);
    size_t first = RS_MIN(start.size, size);
    if (first)
        memcpy(head, start.data, first);
    if (size > first)
        memcpy(head + first, more.data, size - first);
    /* The next part's name differs only in its number. */
    return rs_head_reads_back(&self->check, self->out->name, (rs_bytes){head, size}, lead);
}

/* Whether the part would still be taken for what it is, with these bytes added. */
static bool head_takes(rs_cutter *self, rs_bytes more) {
    rs_bytes head = rs_buffer_bytes(&self->head);
    return head_size(head, more) <= RS_MAX(head.size, self->head_checked) ||
           head_reads_back(self, head, more, self->lead);
}

/* The end of the longest run of units, from `first` and up to `stop`, that the head takes. */
static size_t head_takes_until(rs_cutter *self, const recsep_batch *slice, size_t first,
                               size_t stop) {
    size_t good = first;
    for (size_t tried = stop, bad = stop + 1; tried > good; tried = good + (bad - good) / 2)
        *(head_takes(self, bytes_at(slice, units(self, slice, first, tried))) ? &good : &bad) =
            tried;
    return good;
}

/* Near the start of a file with no header, a row can pass for one, or for a sep= line. */
static bool stays_a_row(rs_cutter *self, rs_header *so_far, const recsep_batch *slice, size_t i) {
    recsep_error error;
    rs_matcher matcher = {0};
    bool ok = rs_header_take(so_far, self->table, NULL, rs_value_at(slice, i), 1, &matcher, &error);
    self->check.out_of_memory |= !ok && error.status == RECSEP_NO_MEMORY;
    rs_matcher_free(&matcher);
    rs_header_free(so_far);
    return ok && !so_far->records;
}

static bool is_bare_table(const rs_cutter *self) {
    return self->table && !rs_excerpt_count(&self->header);
}

static bool check_first_rows(rs_cutter *self, const recsep_batch *slice, size_t first, size_t stop,
                             recsep_error *error) {
    for (size_t i = first; i < stop && self->first_rows.phase != RS_PAST_HEADER; i++)
        RS_TRY(stays_a_row(self, &self->first_rows, slice, i) ||
               refuse(self, slice, i,
                      "this row would not read back, as it would pass for a header or a sep= line; "
                      "set header, or the format csv",
                      error));
    return true;
}

/* Reads all of a formatter's slice, after the unit before it. */
static bool check_slice(rs_cutter *self, const recsep_batch *slice, recsep_error *error) {
    size_t count = rs_excerpt_count(&self->last);
    size_t size = rs_excerpt_text(&self->last).size;
    /* A literal rule starts afresh at each record, so the two can be read apart, with no copy. */
    if (self->literal && rs_slice_reads_back(&self->check, slice) &&
        (!count || reads_back_with(self, &self->last, (rs_bytes){0}, (rs_bytes){0}, slice, 0)))
        return true;
    RS_TRY(rs_excerpt_add(&self->last, slice, 0, slice->count, units(self, slice, 0, slice->count),
                          error));
    size_t right;
    bool same = rs_records_read_back(&self->check, &self->last, &right);
    rs_excerpt_shorten(&self->last, count, size);
    return same || refuse(self, slice, RS_MIN(right - RS_MIN(right, count), slice->count - 1),
                          "this record would not read back, as it would be cut in two, dropped or "
                          "joined to another; " OTHER_FORMAT,
                          error);
}

/* ---- Writing to the part ---- */

static bool put(rs_cutter *self, rs_bytes bytes, recsep_error *error) {
    return rs_buffer_append(&self->head, bytes.data,
                            RS_MIN(bytes.size, RS_HEAD_SIZE - self->head.size), error) &&
           rs_destination_write(self->out, bytes, error);
}

/* Text that belongs to no record. It is part of the last unit. */
static bool put_text(rs_cutter *self, const recsep_batch *slice, rs_bytes text,
                     recsep_error *error) {
    if (!text.size)
        return true;
    RS_TRY((head_takes(self, text) || refuse_head(self, slice, 0, error)) &&
           put(self, text, error));
    if (!rs_excerpt_count(&self->last))
        return true;
    rs_extent value = rs_excerpt_value(&self->last, 0);
    size_t start_kept = value.at + value.size + LONGEST_KEPT;
    rs_bytes kept = rs_excerpt_text(&self->last);
    if (kept.size > start_kept + 2 * LONGEST_KEPT) {
        memcpy((uint8_t *)kept.data + start_kept, kept.data + kept.size - LONGEST_KEPT,
               LONGEST_KEPT);
        rs_excerpt_shorten(&self->last, 1, start_kept + LONGEST_KEPT);
    }
    return rs_excerpt_add_text(&self->last, text, error);
}

static bool put_units(rs_cutter *self, const recsep_batch *slice, size_t first, size_t stop,
                      recsep_error *error) {
    for (size_t i = first; self->checks_files && i < stop; i++)
        rs_digest_add(&self->digest, rs_value_at(slice, i).size);
    /* After a literal rule's unit only a join can go wrong, and files need not be joined. */
    rs_extent last = units(self, slice, stop - 1, stop);
    bool keeps = !(self->raw && self->literal && last.size > LONGEST_KEPT);
    rs_excerpt_shorten(&self->last, 0, 0);
    return put(self, bytes_at(slice, units(self, slice, first, stop)), error) &&
           (!keeps || rs_excerpt_add(&self->last, slice, stop - 1, stop, last, error));
}

static bool put_header(rs_cutter *self, recsep_error *error) {
    for (size_t i = 0; i < rs_excerpt_count(&self->header); i++)
        rs_digest_add(&self->digest, rs_excerpt_value(&self->header, i).size);
    return put(self, rs_excerpt_text(&self->header), error);
}

static bool refuse_part(const rs_cutter *self, const char *cause, recsep_error *error) {
    return self->check.out_of_memory
               ? rs_fail_memory(error)
               : rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                         "%s would not read back, as %s; " OTHER_FORMAT, self->out->name, cause);
}

static bool end_part(rs_cutter *self, recsep_error *error) {
    rs_destination *out = self->out;
    bool same = true;
    RS_TRY(!self->check.out_of_memory || rs_fail_memory(error));
    if (out->in_file) {
        RS_TRY(rs_destination_end_file(out, error));
        RS_TRY(!self->checks_files ||
               rs_file_reads_back(&self->check, out->name, out->stream.descriptor, self->digest,
                                  &same, error));
        RS_TRY(same || refuse_part(self, "the regex looks past its start or its end", error));
        RS_TRY(rs_destination_name_file(out, error));
    }
    self->in_part = self->head.size = self->head_checked = 0;
    self->lead = UINT64_MAX;
    self->digest = (rs_digest){0};
    self->first_rows = (rs_header){0};
    rs_excerpt_shorten(&self->last, 0, 0);
    return true;
}

/* ---- Choosing the cuts ---- */

/* How many more records a part can take, if it is the one with this number and holds so many. */
static uint64_t records_that_fit(const rs_cutter *self, uint64_t part, uint64_t held) {
    const rs_write_options *options = self->options;
    if (options->records)
        return options->records - RS_MIN(options->records, held);
    if (part + 1 >= options->parts)
        return UINT64_MAX;
    uint64_t each = self->total_records / options->parts;
    uint64_t due = (part + 1) * each + RS_MIN(part + 1, self->total_records % options->parts);
    return due - RS_MIN(due, self->records);
}

/* The end of the longest run of units from `first` that is within the limit of the open part, or
 * of the `next`. */
static size_t fits_until(const rs_cutter *self, const recsep_batch *slice, size_t first,
                         bool next) {
    uint64_t records = records_that_fit(self, self->out->finished + next, next ? 0 : self->in_part);
    uint64_t size = next ? rs_excerpt_text(&self->header).size : self->out->size;
    size_t most = first + (size_t)RS_MIN(records, slice->count - first);
    uint64_t room = self->part_size - RS_MIN(self->part_size, size);
    size_t stop = units(self, slice, first, most).size <= room ? most : first;
    while (stop < most && units(self, slice, first, stop + 1).size <= room)
        stop++;
    return stop;
}

/* If the next part could start with the header and unit `i`, returns how many of its first bytes
 * are known to read back; and else 0. Trying all that it will get of the slice saves a check. */
static size_t check_next_head(rs_cutter *self, const recsep_batch *slice, size_t i, uint64_t lead) {
    rs_bytes header = rs_excerpt_text(&self->header);
    size_t stop = fits_until(self, slice, i, true);
    rs_bytes all = bytes_at(slice, units(self, slice, i, stop));
    rs_bytes one = bytes_at(slice, units(self, slice, i, i + 1));
    return stop > i + 1 && head_reads_back(self, header, all, lead) ? head_size(header, all)
           : head_reads_back(self, header, one, lead)               ? head_size(header, one)
                                                                    : 0;
}

/* Ends the part before unit `i`, if both it and the next would read back. Sets `made`. */
static bool try_cut(rs_cutter *self, const recsep_batch *slice, size_t i, bool *made,
                    recsep_error *error) {
    bool has_header = rs_excerpt_count(&self->header);
    uint64_t lead = has_header ? rs_excerpt_value(&self->header, 0).at
                               : slice->starts[i] - bound(self, slice, i);
    bool keeps_records =
        self->sound ||
        ((self->literal || reads_back(self, &self->last)) &&
         ((self->literal && !has_header) ||
          reads_back_with(self, &self->header, (rs_bytes){0}, (rs_bytes){0}, slice, i)));
    keeps_records &= !is_bare_table(self) || stays_a_row(self, &(rs_header){0}, slice, i);
    size_t head_checked = keeps_records ? check_next_head(self, slice, i, lead) : 0;
    *made = head_checked;
    self->refused_in_a_row = *made ? 0 : self->refused_in_a_row + 1;
    self->refused_a_cut |= !*made;
    if (!*made)
        return (self->refused_in_a_row < MOST_REFUSED_CUTS && !self->check.out_of_memory) ||
               refuse(self, slice, i,
                      "no part can end between these records and read back the same; if a regex "
                      "looks ahead or behind, set keep to start, or else set output-delimiter",
                      error);
    RS_TRY(end_part(self, error));
    self->lead = lead;
    self->head_checked = head_checked;
    return put_header(self, error);
}

static bool add_units(rs_cutter *self, const recsep_batch *slice, size_t i, recsep_error *error) {
    while (i < slice->count) {
        size_t stop = head_takes_until(self, slice, i, fits_until(self, slice, i, false));
        bool cut = false;
        if (stop == i && self->in_part && self->out->kind == RECSEP_TO_DIRECTORY)
            RS_TRY(try_cut(self, slice, i, &cut, error));
        if (cut)
            continue;
        if (stop == i && (stop = head_takes_until(self, slice, i, i + 1)) == i)
            return refuse_head(self, slice, i, error);
        RS_TRY(!is_bare_table(self) || check_first_rows(self, slice, i, stop, error));
        RS_TRY(put_units(self, slice, i, stop, error));
        self->in_part += stop - i;
        self->records += stop - i;
        i = stop;
    }
    return true;
}

static bool add_header(rs_cutter *self, const recsep_batch *slice, size_t count,
                       recsep_error *error) {
    for (size_t i = 0; i < count; i++)
        RS_TRY(rs_excerpt_add(&self->header, slice, i, i + 1, lone_unit(self, slice, i), error));
    self->header_left -= count;
    size_t stop = head_takes_until(self, slice, 0, count);
    return stop == count ? put_units(self, slice, 0, count, error)
                         : refuse_head(self, slice, stop, error);
}

/* Files share a part only where the join reads back. */
static bool begin_file(rs_cutter *self, const recsep_batch *slice, rs_bytes *joint,
                       recsep_error *error) {
    bool is_first = self->file.file == SIZE_MAX;
    self->file = rs_file_of(slice);
    if (self->one_header && !is_first)
        return true;
    self->offset = 0;
    self->header_left = self->header_records;
    rs_excerpt_shorten(&self->header, 0, 0);
    bool parts = self->out->kind == RECSEP_TO_DIRECTORY;
    if (!self->out->size || (!parts && !self->raw))
        return true;
    bool always_joins = !self->raw && !self->checks_slices;
    rs_bytes text = text_before_units(self, slice);
    if (!self->parts_by_file &&
        (always_joins || (slice->count && rs_excerpt_count(&self->last) && head_takes(self, text) &&
                          reads_back_with(self, &self->last, *joint, text, slice, 0))))
        return true;
    *joint = (rs_bytes){0};
    return parts ? end_part(self, error)
                 : refuse(self, slice, 0,
                          "this file would not read back after the one before it; write parts, "
                          "or set output-delimiter",
                          error);
}

bool rs_cutter_add(rs_cutter *self, const recsep_batch *slice, rs_bytes joint,
                   recsep_error *error) {
    RS_TRY(rs_is_of_file(slice, self->file) || begin_file(self, slice, &joint, error));
    rs_bytes text = text_before_units(self, slice);
    if (slice->count)
        self->lead = RS_MIN(self->lead, self->out->size + joint.size + text.size);
    RS_TRY(put_text(self, slice, joint, error) && put_text(self, slice, text, error));
    RS_TRY(!self->checks_slices || check_slice(self, slice, error));
    size_t header = (size_t)RS_MIN(self->header_left, slice->count);
    RS_TRY((!header || add_header(self, slice, header, error)) &&
           add_units(self, slice, header, error));
    self->offset += slice->raw_end - slice->raw_start;
    self->records_before_slice += slice->count;
    return !self->check.out_of_memory || rs_fail_memory(error);
}

bool rs_cutter_finish(rs_cutter *self, recsep_error *error) {
    if (self->records < self->total_records)
        return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                       "%" PRIu64 " records were counted, but only %" PRIu64
                       " came the second time; the input has changed",
                       self->total_records, self->records);
    RS_TRY(end_part(self, error));
    if (self->out->finished < self->options->parts && !self->sound &&
        !reads_back(self, &self->header))
        return refuse_part(self, "the header is not a whole file by itself", error);
    while (self->out->finished < self->options->parts)
        RS_TRY(put_header(self, error) && end_part(self, error));
    return true;
}

/* ---- Setting up ---- */

/* Whether a match can depend on text that is more than a unit away, which a check of the units
 * beside a cut would miss. */
static bool may_look_far(rs_bytes regex) {
    static const char *const signs[] = {"(?=", "(?!", "(?<", "(?>", "(*", "$",  "\\z",
                                        "\\Z", "\\b", "\\B", "*+",  "++", "?+", "}+"};
    for (size_t i = 0; regex.data && i < RS_LENGTH(signs); i++)
        if (memmem(regex.data, regex.size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

static bool check_format(const rs_format *format, recsep_error *error) {
    if (format->by_rule && format->columns.count)
        return rs_fail_option(error, "with needs output-delimiter or the format jsonl");
    if (!format->by_rule &&
        (!format->separator.size || format->separator.size > RS_LONGEST_DELIMITER))
        return rs_fail_option(error,
                              "to be read back, output-delimiter must have from 1 to %d bytes",
                              RS_LONGEST_DELIMITER);
    return true;
}

bool rs_cutter_init(rs_cutter *self, rs_destination *out, const rs_format *format,
                    const recsep_reader *reader, recsep_error *error) {
    const rs_write_options *options = out->options;
    const rs_settings *settings = reader->plan.settings;
    const rs_filters *filters = &reader->plan.filters;
    RS_TRY(!format || check_format(format, error));
    if (options->header && (filters->count || reader->plan.ranged))
        return rs_fail_option(error, "header does not go with %s, which could drop the header",
                              filters->count ? filters->list[0].option : "a range or a shard");
    bool by_rule = !format || format->by_rule;
    bool unlimited = out->kind != RECSEP_TO_DIRECTORY || options->records || options->parts;
    self->out = out;
    self->options = options;
    self->raw = !format;
    self->ending = by_rule ? reader->plan.rule->row->ending : RS_BY_DELIMITER;
    self->literal = !by_rule || self->ending == RS_BY_LINE_END || settings->delimiter.data;
    self->table = format && format->as_table ? reader->plan.table : NULL;
    self->one_header = format && format->rows;
    self->parts_by_file = options->header || settings->is_table;
    self->header_records = options->header;
    /* JSON's strings are not quotes to a reader, so any other delimiter could lie in them. */
    self->sound =
        self->one_header
            ? !format->json || (format->separator.size == 1 && *format->separator.data == '\n')
            : settings->is_table && by_rule && self->literal && !options->output_delimiter.data;
    self->checks_slices = format && !self->sound &&
                          !(format->json && !format->rows && !options->output_delimiter.data);
    self->checks_files = by_rule && may_look_far(settings->regex) && rs_destination_has_files(out);
    self->part_size = options->size ? options->size : unlimited ? UINT64_MAX : DEFAULT_PART_SIZE;
    self->lead = UINT64_MAX;
    self->file = RS_NO_FILE;
    RS_TRY(rs_read_back_init(&self->check, reader->options, settings->is_table, by_rule,
                             self->one_header ? format->separator : options->output_delimiter,
                             out->encoder, error));
    bool named_by_caller = out->kind != RECSEP_TO_DIRECTORY || options->suffix.data;
    if (!named_by_caller || head_reads_back(self, RS_BYTES("text\n"), (rs_bytes){0}, 0))
        return true;
    return self->check.out_of_memory
               ? rs_fail_memory(error)
               : rs_fail_option(error,
                                "a file named %s would not read back, as the name does not go with "
                                "its codec; change the name, or compress",
                                out->name);
}

void rs_cutter_free(rs_cutter *self) {
    rs_read_back_free(&self->check);
    rs_buffer_free(&self->head);
    rs_excerpt_free(&self->last);
    rs_excerpt_free(&self->header);
}
