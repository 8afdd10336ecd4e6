/* What every way of writing shares: its start, its end and its warnings. */
#include "write/writer.h"

#include "passes/prepare.h"
#include "write/send.h"

void rs_writer_warn(recsep_writer *writer, const char *message) {
    for (size_t i = 0; i < writer->warning_count; i++)
        if (writer->warnings[i] == message)
            return;
    writer->warnings[writer->warning_count++] = message;
}

void rs_writer_init(recsep_writer *writer) {
    pthread_mutex_init(&writer->lock, NULL);
    writer->headed_file = RS_NO_FILE;
    writer->excerpts.send = rs_send_excerpt;
    writer->excerpts.context = writer;
}

bool rs_writer_check_unwritten(const recsep_writer *writer, recsep_error *error) {
    return writer->phase == RS_UNWRITTEN ||
           rs_fail_option(error, "this writer has been used already; make a new one");
}

bool rs_writer_start(recsep_writer *writer, rs_consumer consumer, recsep_error *error) {
    recsep_reader *reader = writer->reader;
    return rs_start_read(reader, consumer, error) &&
           rs_destination_open(&writer->destination, &reader->scheduler.pool, reader->plan.threads,
                               error) &&
           rs_send_names(writer, error);
}

static bool finish(recsep_writer *writer, recsep_error *error) {
    rs_destination *destination = &writer->destination;
    if (!writer->checked)
        return rs_destination_end_file(destination, error);
    /* A table with no rows still has its header. */
    for (size_t i = 0; !destination->size && i < rs_headers_count(&writer->headers); i++) {
        recsep_batch header = rs_header_at(&writer->headers, i);
        RS_TRY(rs_send_file_header(writer, &header, error));
    }
    RS_TRY(rs_cutter_finish(&writer->cutter, error) && rs_destination_finish(destination, error));
    if (writer->cutter.refused_a_cut)
        rs_writer_warn(
            writer, "some parts are larger than asked, as a cut at the limit would not have read "
                    "back the same");
    if (writer->options.parts && destination->finished > writer->options.parts)
        rs_writer_warn(
            writer, "there are more parts than asked, as some files or records cannot share one");
    return true;
}

/* So that a prompt does not follow a delimiter on its line. */
static bool end_terminal_line(recsep_writer *writer, recsep_error *error) {
    const rs_format *format = &writer->format;
    return !format->terminal || format->delimiting.place != RS_AFTER_VALUE ||
           format->delimiting.lines || !writer->records ||
           rs_destination_write(&writer->destination, RS_BYTES("\n"), error);
}

void rs_writer_end(recsep_writer *writer, bool input_is_whole) {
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

bool rs_writer_report(const recsep_writer *writer, recsep_error *error) {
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
