#include "write/send.h"

#include <inttypes.h>
#include <stdio.h>

#define SLICE_SIZE RS_MIB
#define MOST_IN_SLICE (64 * RS_KIB)

/* What to supply before record `i`. For a regex that is a match of it, if one has been seen. */
static rs_bytes delimiter_to_supply(recsep_writer *writer, const recsep_batch *batch, size_t i) {
    const rs_delimiting *how = &writer->format.delimiting;
    rs_bytes found = how->delimiter.data      ? how->delimiter
                     : writer->delimiter.size ? rs_buffer_bytes(&writer->delimiter)
                                              : rs_own_delimiter(how, batch, i);
    if (found.size)
        return found;
    if (!writer->checked)
        rs_writer_warn(writer,
                       "a line end stands between records of two files, as the regex had not yet "
                       "matched; to tell them apart, set output-delimiter");
    return RS_BYTES("\n");
}

/* Sets `joint` to what must precede these records, and notes how they end. */
static bool join(recsep_writer *writer, const recsep_batch *batch, const rs_formatted *records,
                 recsep_error *error) {
    const rs_delimiting *how = &writer->format.delimiting;
    if (how->place == RS_NOT_OWN)
        return true;
    rs_joint joint = rs_joint_before(how, writer->tail, batch, records->first);
    rs_bytes delimiter =
        joint.delimiter ? delimiter_to_supply(writer, batch, records->first) : (rs_bytes){0};
    RS_TRY(rs_format_joint(&writer->format, joint, delimiter, &writer->joint, error));
    size_t last = records->next - 1;
    writer->tail = rs_tail_of(how, batch, last);
    if (how->delimiter.data || how->place != RS_AFTER_VALUE)
        return true;
    last -= writer->tail == RS_UNTERMINATED && last;
    rs_bytes own = rs_own_delimiter(how, batch, last);
    writer->delimiter.size = own.size ? 0 : writer->delimiter.size;
    return rs_buffer_append(&writer->delimiter, own.data, own.size, error);
}

static bool send_to_terminal(recsep_writer *writer, rs_bytes bytes, recsep_error *error) {
    return rs_format_for_terminal(&writer->format, bytes, &writer->shown, error) &&
           rs_destination_write(&writer->destination, rs_buffer_bytes(&writer->shown), error);
}

static bool send_slice(recsep_writer *writer, const recsep_batch *slice, recsep_error *error) {
    rs_bytes joint = rs_buffer_bytes(&writer->joint);
    rs_bytes bytes = {(const uint8_t *)slice->data + slice->raw_start,
                      writer->raw ? slice->raw_end - slice->raw_start : slice->size};
    writer->records += slice->count;
    writer->row_bytes += bytes.size;
    if (writer->checked)
        return rs_cutter_add(&writer->cutter, slice, joint, error);
    if (writer->format.rows && writer->format.terminal && !writer->format.json)
        return send_to_terminal(writer, bytes, error);
    return (!joint.size || rs_destination_write(&writer->destination, joint, error)) &&
           rs_destination_write(&writer->destination, bytes, error);
}

/* What is written of a reader's records is not read under that reader's `max-length`. */
static bool check_lengths(const recsep_writer *writer, const recsep_batch *batch,
                          const rs_formatted *records, recsep_error *error) {
    uint64_t most = writer->owns_reader ? writer->reader->plan.settings->max_length : UINT64_MAX;
    for (size_t i = 0; records->size > most && i < records->next - records->first; i++) {
        if (records->ends[i] - records->starts[i] <= most)
            continue;
        rs_error_set(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                     "this record would not read back, as it is longer than %" PRIu64
                     " bytes; raise max-length",
                     most);
        return rs_fail_at_record(batch, records->first + i, writer->records + i + 1, error);
    }
    return true;
}

static bool send_formatted(recsep_writer *writer, const recsep_batch *batch,
                           const rs_formatted *records, recsep_error *error) {
    if (writer->checked && records->size > RS_LARGEST_CHECKED_SLICE) {
        rs_error_set(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                     "this record would not read back, as it would pass 2 GiB");
        return rs_fail_at_record(batch, records->first, writer->records + 1, error);
    }
    RS_TRY(!writer->checked || check_lengths(writer, batch, records, error));
    recsep_batch slice = {.data = records->data,
                          .size = records->size,
                          .count = records->next - records->first,
                          .starts = records->starts,
                          .ends = records->ends,
                          .path = batch->path,
                          .file = batch->file,
                          .member = batch->member,
                          .offsets = batch->offsets ? batch->offsets + records->first : NULL,
                          .raw_end = (uint32_t)records->size};
    return join(writer, batch, records, error) && send_slice(writer, &slice, error);
}

static bool send_header(recsep_writer *writer, const recsep_batch *header, recsep_error *error) {
    rs_bytes bytes = {(const uint8_t *)header->data, header->size};
    writer->cutter.header_records = header->count;
    if (!header->count)
        return true;
    return writer->checked           ? rs_cutter_add(&writer->cutter, header, (rs_bytes){0}, error)
           : writer->format.terminal ? send_to_terminal(writer, bytes, error)
                                     : rs_destination_write(&writer->destination, bytes, error);
}

bool rs_send_names(recsep_writer *writer, recsep_error *error) {
    const rs_buffer *names = &writer->rows.header;
    if (!names->size)
        return true;
    uint32_t start = 0;
    uint32_t end = (uint32_t)(names->size - writer->format.separator.size);
    recsep_batch header = {.data = (const char *)names->data,
                           .size = names->size,
                           .count = 1,
                           .starts = &start,
                           .ends = &end,
                           .raw_end = (uint32_t)names->size};
    return send_header(writer, &header, error);
}

bool rs_send_file_header(recsep_writer *writer, const recsep_batch *batch, recsep_error *error) {
    if (!writer->headers.files.size || rs_is_of_file(batch, writer->headed_file))
        return true;
    writer->headed_file = rs_file_of(batch);
    recsep_batch header = {0};
    if (writer->destination.kind == RECSEP_TO_DIRECTORY || !writer->destination.size) {
        header = rs_header_of(&writer->headers, writer->headed_file);
        writer->tail = RS_NO_RECORD;
    }
    return send_header(writer, &header, error);
}

static bool refuse_row(const recsep_writer *writer, const recsep_batch *batch,
                       const rs_formatted *refused, recsep_error *error) {
    rs_fail_at_column(&writer->rows, refused, error);
    if (batch->path)
        return rs_fail_at_record(batch, refused->next, writer->records + 1, error);
    char place[32];
    snprintf(place, sizeof place, "row %" PRIu64, writer->records + 1);
    rs_error_locate(error, place, SIZE_MAX);
    return false;
}

/* Formats and sends the records from `first` up to `stop`. */
static bool send_in_slices(recsep_writer *writer, const rs_format *format,
                           const recsep_batch *batch, size_t first, size_t stop,
                           recsep_error *error) {
    while (first < stop) {
        size_t room = rs_format_room(format, batch, first);
        size_t count = room > SLICE_SIZE ? 1 : RS_MIN(stop - first, MOST_IN_SLICE);
        size_t span = batch->ends ? batch->ends[first + count - 1] - batch->starts[first] : 0;
        room = RS_MAX(room, RS_MIN(room * count + span * format->growth, SLICE_SIZE));
        RS_TRY(rs_buffer_reset(&writer->slice, room, error));
        rs_formatted records = {.data = (char *)writer->slice.data,
                                .capacity = room,
                                .first = first,
                                .next = first,
                                .stop = first + count};
        if (writer->checked) {
            RS_TRY(rs_buffer_reset(&writer->bounds, 2 * count * sizeof(uint32_t), error));
            records.starts = (uint32_t *)writer->bounds.data;
            records.ends = records.starts + count;
        }
        format->put(format, batch, &records);
        RS_TRY(records.next == first || send_formatted(writer, batch, &records, error));
        RS_TRY(!records.refusal || refuse_row(writer, batch, &records, error));
        first = records.next;
    }
    return true;
}

bool rs_flush_if_unbuffered(recsep_writer *writer, recsep_error *error) {
    return !writer->options.unbuffered || rs_stream_flush(&writer->destination.stream, error);
}

bool rs_send_batch(recsep_writer *writer, const recsep_batch *batch, const rs_formatted *ahead,
                   recsep_error *error) {
    size_t count = (size_t)RS_MIN(batch->count, writer->left);
    size_t done = ahead ? ahead->next : 0;
    writer->left -= count;
    RS_TRY(rs_send_file_header(writer, batch, error));
    RS_TRY(writer->raw ? send_slice(writer, batch, error)
                       : (!done || send_formatted(writer, batch, ahead, error)) &&
                             send_in_slices(writer, &writer->format, batch, done, count, error));
    return rs_flush_if_unbuffered(writer, error);
}

bool rs_send_excerpt(void *context, const rs_format *format, const recsep_batch *batch,
                     size_t first, size_t stop, recsep_error *error) {
    recsep_writer *writer = context;
    size_t count = (size_t)RS_MIN(stop - first, writer->left);
    writer->left -= count;
    return !count || (rs_send_file_header(writer, batch, error) &&
                      send_in_slices(writer, format, batch, first, first + count, error));
}
