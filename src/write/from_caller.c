/* Writes the records or rows that the caller brings. */
#include "options/options.h"
#include "text/text.h"
#include "write/arrow_stream.h"
#include "write/send.h"
#include "write/set_up.h"
#include "write/table_format.h"

/* Takes a writer whose own reader has just been opened, or that has failed. */
static bool begin(recsep_writer *writer, const struct ArrowSchema *schema,
                  const recsep_destination *to, recsep_error *error) {
    writer->failed = writer->failed || !rs_writer_set_up(writer, to, schema, &writer->error) ||
                     !rs_writer_start(writer, (rs_consumer){0}, &writer->error);
    if (writer->failed)
        rs_writer_end(writer, false);
    return rs_writer_report(writer, error);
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
    RS_TRY(rs_writer_report(writer, error));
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
                                      !rs_send_batch(writer, batch, NULL, &writer->error));
    if (writer->failed)
        rs_writer_end(writer, false);
    return rs_writer_report(writer, error);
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
    rs_writer_end(writer, true);
    recsep_stop(writer->reader);
    return rs_writer_report(writer, error);
}

/* ---- Rows ---- */

static bool send_rows(void *writer, const recsep_batch *batch, const rs_formatted *ahead,
                      recsep_error *error) {
    return rs_send_batch(writer, batch, ahead, error);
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
                     !rs_send_batch(writer, &batch.batch, NULL, &writer->error);
    if (writer->failed)
        rs_writer_end(writer, false);
    return rs_writer_report(writer, error);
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
        rs_writer_end(writer, true);
    }
    if (writer->reader)
        recsep_stop(writer->reader);
    return rs_writer_report(writer, error);
}
