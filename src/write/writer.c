#include "write/writer.h"

#include "options/options.h"
#include "passes/prepare.h"
#include "text/text.h"
#include "write/arrow_stream.h"
#include "write/set_up.h"
#include "write/table_format.h"

#include <inttypes.h>
#include <stdio.h>

/* What a batch may become on any thread, beyond the growth of its own bytes. Columns and separators
 * can take any amount more, so the rest is formatted in its turn, in slices. */
#define MOST_ADDED_AHEAD (8 * RS_MIB)
/* The same for the batches that all threads have in hand, and again for those that wait. */
#define MOST_ADDED_IN_ALL (24 * RS_MIB)
#define SLICE_SIZE RS_MIB
#define MOST_IN_SLICE (64 * RS_KIB)
/* Places in a slice have 32 bits, and a reader takes no longer record. */
#define LARGEST_CHECKED_SLICE INT32_MAX

/* Each is given once. */
static void warn(recsep_writer *writer, const char *message) {
    for (size_t i = 0; i < writer->warning_count; i++)
        if (writer->warnings[i] == message)
            return;
    writer->warnings[writer->warning_count++] = message;
}

/* ---- From a batch to the destination ---- */

/* What to supply before record `i`. For a regex that is a match of it, if one has been seen. */
static rs_bytes delimiter_to_supply(recsep_writer *writer, const recsep_batch *batch, size_t i) {
    const rs_delimiting *how = &writer->format.delimiting;
    rs_bytes found = how->delimiter.data      ? how->delimiter
                     : writer->delimiter.size ? rs_buffer_bytes(&writer->delimiter)
                                              : rs_own_delimiter(how, batch, i);
    if (found.size)
        return found;
    if (!writer->checked)
        warn(writer, "a line end stands between records of two files, as the regex had not yet "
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
    if (writer->checked && records->size > LARGEST_CHECKED_SLICE) {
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

static bool send_names(recsep_writer *writer, recsep_error *error) {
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

/* Each file's parts get its own header. Anything else gets the first, with which all agree. */
static bool send_file_header(recsep_writer *writer, const recsep_batch *batch,
                             recsep_error *error) {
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

static bool flush_if_unbuffered(recsep_writer *writer, recsep_error *error) {
    return !writer->options.unbuffered || rs_stream_flush(&writer->destination.stream, error);
}

/* `ahead`, unless NULL, is the start of the batch, formatted already. */
static bool send_batch(recsep_writer *writer, const recsep_batch *batch, const rs_formatted *ahead,
                       recsep_error *error) {
    size_t count = (size_t)RS_MIN(batch->count, writer->left);
    size_t done = ahead ? ahead->next : 0;
    writer->left -= count;
    RS_TRY(send_file_header(writer, batch, error));
    RS_TRY(writer->raw ? send_slice(writer, batch, error)
                       : (!done || send_formatted(writer, batch, ahead, error)) &&
                             send_in_slices(writer, &writer->format, batch, done, count, error));
    return flush_if_unbuffered(writer, error);
}

static bool send_excerpt(void *context, const rs_format *format, const recsep_batch *batch,
                         size_t first, size_t stop, recsep_error *error) {
    recsep_writer *writer = context;
    size_t count = (size_t)RS_MIN(stop - first, writer->left);
    writer->left -= count;
    return !count || (send_file_header(writer, batch, error) &&
                      send_in_slices(writer, format, batch, first, first + count, error));
}

/* ---- Beginning and ending ---- */

void rs_writer_init(recsep_writer *writer) {
    pthread_mutex_init(&writer->lock, NULL);
    writer->headed_file = RS_NO_FILE;
    writer->excerpts.send = send_excerpt;
    writer->excerpts.context = writer;
}

bool rs_writer_check_unwritten(const recsep_writer *writer, recsep_error *error) {
    return writer->phase == RS_UNWRITTEN ||
           rs_fail_option(error, "this writer has been used already; make a new one");
}

static bool start(recsep_writer *writer, rs_consumer consumer, recsep_error *error) {
    recsep_reader *reader = writer->reader;
    return rs_start_read(reader, consumer, error) &&
           rs_destination_open(&writer->destination, &reader->scheduler.pool, reader->plan.threads,
                               error) &&
           send_names(writer, error);
}

static bool finish(recsep_writer *writer, recsep_error *error) {
    rs_destination *destination = &writer->destination;
    if (!writer->checked)
        return rs_destination_end_file(destination, error);
    /* A table with no rows still has its header. */
    for (size_t i = 0; !destination->size && i < rs_headers_count(&writer->headers); i++) {
        recsep_batch header = rs_header_at(&writer->headers, i);
        RS_TRY(send_file_header(writer, &header, error));
    }
    RS_TRY(rs_cutter_finish(&writer->cutter, error) && rs_destination_finish(destination, error));
    if (writer->cutter.refused_a_cut)
        warn(writer, "some parts are larger than asked, as a cut at the limit would not have read "
                     "back the same");
    if (writer->options.parts && destination->finished > writer->options.parts)
        warn(writer, "there are more parts than asked, as some files or records cannot share one");
    return true;
}

/* So that a prompt does not follow a delimiter on its line. */
static bool end_terminal_line(recsep_writer *writer, recsep_error *error) {
    const rs_format *format = &writer->format;
    return !format->terminal || format->delimiting.place != RS_AFTER_VALUE ||
           format->delimiting.lines || !writer->records ||
           rs_destination_write(&writer->destination, RS_BYTES("\n"), error);
}

/* Finishes if all went well, and lets go of the files and the threads' tasks either way. A failure
 * of the writer's own is kept in its `error`. */
static void end(recsep_writer *writer, bool input_is_whole) {
    rs_destination *destination = &writer->destination;
    recsep_error *error = &writer->error;
    writer->failed = writer->failed || !end_terminal_line(writer, error);
    if (!writer->failed && input_is_whole)
        writer->failed = !finish(writer, error);
    else if (!writer->failed && !writer->checked) /* the records before a fault still come out */
        writer->failed = !rs_stream_flush(&destination->stream, error);
    rs_destination_free(destination);
    writer->phase = RS_WRITTEN;
}

static bool report(const recsep_writer *writer, recsep_error *error) {
    if (writer->failed)
        *error = writer->error;
    return !writer->failed;
}

void rs_writer_free(recsep_writer *writer) {
    rs_destination_free(&writer->destination);
    if (writer->owns_reader)
        recsep_close(writer->reader);
    rs_excerpts_free(&writer->excerpts);
    rs_cutter_free(&writer->cutter);
    rs_write_options_free(&writer->options);
    rs_buffer_free(&writer->delimiter);
    rs_buffer_free(&writer->joint);
    rs_buffer_free(&writer->slice);
    rs_buffer_free(&writer->bounds);
    rs_buffer_free(&writer->shown);
    rs_row_format_free(&writer->rows);
    rs_headers_free(&writer->headers);
    pthread_mutex_destroy(&writer->lock);
}

/* ---- A reader's records ---- */

static size_t span_of(const recsep_batch *batch) {
    return batch->ends[batch->count - 1] - batch->starts[0];
}

/* The reader's budget allows for output of about twice a batch's size. */
static size_t added_to(const recsep_batch *batch) {
    const rs_formatted *ahead = batch->output;
    return ahead ? ahead->size - RS_MIN(ahead->size, 2 * span_of(batch)) : 0;
}

/* The batch's scratch memory gets an rs_formatted, then the bounds, and then the bytes. Whatever is
 * left, even for want of memory, is formatted in its turn. */
static bool format_ahead(void *context, recsep_batch *batch) {
    recsep_writer *writer = context;
    const rs_format *format = &writer->format;
    if (writer->added_ahead > MOST_ADDED_IN_ALL)
        return true;
    size_t added = RS_MIN(MOST_ADDED_AHEAD, MOST_ADDED_IN_ALL / writer->reader->plan.threads);
    size_t most = RS_MIN(added + span_of(batch) * format->growth, LARGEST_CHECKED_SLICE);
    size_t front =
        sizeof(rs_formatted) + (writer->checked ? 2 * batch->count * sizeof(uint32_t) : 0);
    rs_formatted records = {.stop = batch->count};
    for (size_t wanted = rs_format_estimate(format, batch);
         records.next < records.stop && records.capacity < most && !records.refusal;
         wanted = 2 * records.capacity) {
        wanted = RS_MAX(wanted, records.size + rs_format_room(format, batch, records.next));
        records.capacity = RS_MIN(wanted, most);
        rs_formatted *kept = recsep_scratch(batch, front + records.capacity);
        if (!kept)
            break;
        records.data = (char *)kept + front;
        records.starts = writer->checked ? (uint32_t *)(kept + 1) : NULL;
        records.ends = writer->checked ? records.starts + batch->count : NULL;
        format->put(format, batch, &records);
        *kept = records;
        batch->output_size = front + records.size;
    }
    writer->added_ahead += added_to(batch);
    return true;
}

static bool commit(void *context, recsep_batch *batch) {
    recsep_writer *writer = context;
    pthread_mutex_lock(&writer->lock);
    bool goes_on = writer->phase == RS_WRITING;
    if (goes_on) {
        writer->failed = !send_batch(writer, batch, batch->output, &writer->error);
        goes_on = !writer->failed && writer->left;
    }
    writer->added_ahead -= added_to(batch);
    pthread_mutex_unlock(&writer->lock);
    return goes_on;
}

static bool find_matches(void *context, recsep_batch *batch) {
    return rs_excerpts_find_matches(&((recsep_writer *)context)->excerpts, batch);
}

static bool commit_excerpts(void *context, recsep_batch *batch) {
    recsep_writer *writer = context;
    pthread_mutex_lock(&writer->lock);
    bool goes_on = writer->phase == RS_WRITING;
    if (goes_on) {
        writer->failed = !rs_excerpts_send(&writer->excerpts, batch, &writer->error) ||
                         !flush_if_unbuffered(writer, &writer->error);
        if (rs_excerpts_file_is_done(&writer->excerpts) &&
            !recsep_leave_file(writer->reader, batch))
            writer->left = 0;
        goes_on = !writer->failed && writer->left;
    }
    pthread_mutex_unlock(&writer->lock);
    return goes_on;
}

bool rs_write_all(recsep_writer *writer, recsep_reader *reader, const recsep_destination *to,
                  recsep_error *error) {
    RS_TRY(rs_writer_check_unwritten(writer, error));
    writer->phase = RS_WRITING;
    writer->reader = reader;
    bool prepared = rs_writer_set_up(writer, to, NULL, &writer->error);
    /* Under a limit, nothing is formatted that may not be written. */
    rs_consumer consumer = {.work = writer->raw || writer->left != UINT64_MAX ? NULL : format_ahead,
                            .commit = commit,
                            .context = writer};
    if (rs_wants_excerpts(&writer->options))
        consumer = (rs_consumer){.work = writer->excerpts.filter ? find_matches : NULL,
                                 .commit = commit_excerpts,
                                 .context = writer};
    unsigned columns =
        writer->raw ? RECSEP_RAW : writer->format.request | (writer->checked ? RECSEP_KEYS : 0U);
    writer->failed =
        !prepared ||
        (!writer->format.rows && recsep_request(reader, columns, &writer->error) != RECSEP_OK) ||
        !start(writer, consumer, &writer->error);
    bool read = writer->failed || !writer->left || rs_reader_drive(reader, NULL, error);

    /* If the read was cancelled, another thread may still be in `commit`. */
    pthread_mutex_lock(&writer->lock);
    read = read || (error->status == RECSEP_STOPPED && !writer->left);
    end(writer, read);
    pthread_mutex_unlock(&writer->lock);
    recsep_stop(reader);
    return report(writer, error) && read;
}

typedef struct tally {
    rs_file_id file;
    uint64_t header, header_left, records;
} tally;

static bool count_past_header(void *context, recsep_batch *batch) {
    tally *so_far = context;
    if (!rs_is_of_file(batch, so_far->file))
        so_far->header_left = so_far->header;
    so_far->file = rs_file_of(batch);
    uint64_t header = RS_MIN(so_far->header_left, batch->count);
    so_far->header_left -= header;
    so_far->records += batch->count - header;
    return true;
}

bool rs_write_count_first(recsep_writer *writer, recsep_reader *reader, recsep_error *error) {
    RS_TRY(rs_writer_check_unwritten(writer, error) &&
           rs_write_options_check(&writer->options, RECSEP_TO_DIRECTORY, error));
    for (size_t file = 0; file < recsep_file_count(reader); file++) {
        if (recsep_file_size(reader, file) != RECSEP_UNKNOWN)
            continue;
        (void)rs_fail_option(error, "parts reads the input twice, so a pipe needs size or records");
        rs_error_locate(error, recsep_file_name(reader, file), file);
        return false;
    }
    tally total = {.file = RS_NO_FILE, .header = writer->options.header};
    RS_TRY(recsep_request(reader, RECSEP_COUNT_ONLY, error) == RECSEP_OK &&
           recsep_run(reader, NULL, count_past_header, &total, error) == RECSEP_OK);
    writer->cutter.total_records = total.records;
    writer->counted = true;
    return true;
}

/* ---- The caller's records ---- */

/* Takes a writer whose own reader has just been opened, or that has failed. */
static bool begin(recsep_writer *writer, const struct ArrowSchema *schema,
                  const recsep_destination *to, recsep_error *error) {
    writer->failed = writer->failed || !rs_writer_set_up(writer, to, schema, &writer->error) ||
                     !start(writer, (rs_consumer){0}, &writer->error);
    if (writer->failed)
        end(writer, false);
    return report(writer, error);
}

bool rs_write_begin(recsep_writer *writer, const recsep_options *options,
                    const recsep_destination *to, recsep_error *error) {
    RS_TRY(rs_writer_check_unwritten(writer, error));
    writer->phase = RS_WRITING;
    writer->owns_reader = true;
    writer->failed = !(writer->reader = recsep_open(options, NULL, &writer->error)) ||
                     !rs_check_can_write_for(rs_options_settings(writer->reader->options), false,
                                             &writer->error);
    return begin(writer, NULL, to, error);
}

static bool check_writing(const recsep_writer *writer, recsep_error *error) {
    RS_TRY(report(writer, error));
    return writer->phase == RS_WRITING && writer->owns_reader
               ? rs_reader_check_process(writer->reader, error)
               : rs_fail_option(error, "this call comes between recsep_write_begin and its end");
}

/* A reader's batches are sure to pass this. */
static bool check_batch(const recsep_writer *writer, const recsep_batch *batch,
                        recsep_error *error) {
    const rs_format *format = &writer->format;
    const rs_settings *settings = writer->reader->plan.settings;
    bool is_text = format->json || (settings->encoding.data && !settings->is_unconverted);
    for (size_t c = 0; c < format->columns.count; c++) {
        recsep_column column = format->columns.list[c];
        if (recsep_column_at(column)->is_number ? !recsep_column_numbers(batch, column)
                                                : !batch->path || !batch->path_text)
            return rs_fail_option(error, "the batch lacks the column %s",
                                  recsep_column_at(column)->name);
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->starts[i] < (i ? batch->ends[i - 1] : 0) || batch->ends[i] < batch->starts[i] ||
            batch->ends[i] > batch->size)
            return rs_fail_option(error, "a batch's records must lie in order within its data");
        rs_bytes value = rs_value_at(batch, i);
        bool ascii = true;
        if (!is_text || rs_utf8_valid(writer->reader->plan.kernel, value.data, value.size,
                                      &ascii) == value.size)
            continue;
        rs_error_set(error, RECSEP_BAD_TEXT, RECSEP_UNKNOWN,
                     "this record is not valid UTF-8, as %s",
                     format->json ? "JSON must be" : "encoding says that it is");
        return rs_fail_at_record(batch, i, writer->records + i + 1, error);
    }
    return true;
}

bool rs_write_batch(recsep_writer *writer, const recsep_batch *batch, recsep_error *error) {
    RS_TRY(check_writing(writer, error));
    RS_TRY(!writer->format.rows || rs_fail_option(error, "records follow recsep_write_begin"));
    writer->failed = batch->count && (!check_batch(writer, batch, &writer->error) ||
                                      !send_batch(writer, batch, NULL, &writer->error));
    if (writer->failed)
        end(writer, false);
    return report(writer, error);
}

/* Empty records alone do not show that there is a column. */
static bool check_not_all_blank(const recsep_writer *writer, recsep_error *error) {
    const rs_dialect *dialect = &writer->rows.dialect;
    if (dialect->width != 1 || !writer->records || writer->reader->plan.table->schema.count ||
        writer->row_bytes != writer->records * dialect->row_end.size || dialect->has_header)
        return true;
    return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "the rows would not read back, as all are blank; set header, null or schema");
}

bool rs_write_end(recsep_writer *writer, recsep_error *error) {
    RS_TRY(check_writing(writer, error));
    writer->failed = !check_not_all_blank(writer, &writer->error);
    end(writer, true);
    recsep_stop(writer->reader);
    return report(writer, error);
}

/* ---- The caller's rows ---- */

static bool send_rows(void *writer, const recsep_batch *batch, const rs_formatted *ahead,
                      recsep_error *error) {
    return send_batch(writer, batch, ahead, error);
}

bool rs_write_begin_rows(recsep_writer *writer, const recsep_options *options,
                         const struct ArrowSchema *schema, const recsep_destination *to,
                         recsep_error *error) {
    RS_TRY(rs_writer_check_unwritten(writer, error));
    writer->phase = RS_WRITING;
    writer->owns_reader = true;
    if (!writer->options.given[RS_WRITE_format])
        writer->options.format = RS_FORMAT_CSV;
    writer->failed =
        !(writer->reader = rs_open_for_rows(&writer->options, options, &writer->error));
    return begin(writer, schema, to, error);
}

bool rs_write_rows(recsep_writer *writer, const struct ArrowArray *rows, recsep_error *error) {
    RS_TRY(check_writing(writer, error));
    RS_TRY(writer->format.rows || rs_fail_option(error, "rows follow recsep_write_begin_rows"));
    rs_array_rows batch = {{.count = (size_t)rows->length}, rows->children, (size_t)rows->offset};
    writer->failed = !rs_check_array(&writer->format, rows, &writer->error) ||
                     !send_batch(writer, &batch.batch, NULL, &writer->error);
    if (writer->failed)
        end(writer, false);
    return report(writer, error);
}

bool rs_write_arrow(recsep_writer *writer, const recsep_options *options,
                    struct ArrowArrayStream *stream, const recsep_destination *to,
                    recsep_error *error) {
    RS_TRY(rs_writer_check_unwritten(writer, error));
    struct ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    RS_TRY(!code || rs_fail_in_stream(stream, code, error));
    bool begun = rs_write_begin_rows(writer, options, &schema, to, error);
    schema.release(&schema);
    if (begun) {
        rs_stream_job job = {.stream = stream,
                             .format = &writer->format,
                             .with_bounds = writer->checked,
                             .most_rows = writer->left,
                             .pool = &writer->reader->scheduler.pool,
                             .threads = writer->reader->plan.threads,
                             .send = send_rows,
                             .context = writer};
        writer->failed =
            !rs_format_stream(&job, &writer->error) || !check_not_all_blank(writer, &writer->error);
        end(writer, true);
    }
    if (writer->reader)
        recsep_stop(writer->reader);
    return report(writer, error);
}
