/* Writes a reader's records or rows, which its threads format ahead of their turn. */
#include "write/send.h"
#include "write/set_up.h"

/* What a batch may become on any thread, beyond the growth of its own bytes. Columns and separators
 * can take any amount more, so the rest is formatted in its turn, in slices. */
#define MOST_ADDED_AHEAD (8 * RS_MIB)
/* The same for the batches that all threads have in hand, and again for those that wait. */
#define MOST_ADDED_IN_ALL (24 * RS_MIB)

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
    size_t most = RS_MIN(added + span_of(batch) * format->growth, RS_LARGEST_CHECKED_SLICE);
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
        writer->failed = !rs_send_batch(writer, batch, batch->output, &writer->error);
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
                         !rs_flush_if_unbuffered(writer, &writer->error);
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
        !rs_writer_start(writer, consumer, &writer->error);
    bool read = writer->failed || !writer->left || rs_reader_drive(reader, NULL, error);

    /* If the read was cancelled, another thread may still be in `commit`. */
    pthread_mutex_lock(&writer->lock);
    read = read || (error->status == RECSEP_STOPPED && !writer->left);
    rs_writer_end(writer, read);
    pthread_mutex_unlock(&writer->lock);
    recsep_stop(reader);
    return rs_writer_report(writer, error) && read;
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
