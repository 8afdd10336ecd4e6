/* The public calls that write. */
#include "passes/prepare.h"
#include "write/writer.h"

recsep_writer *recsep_writer_new(void) {
    recsep_writer *writer = calloc(1, sizeof *writer);
    if (writer)
        rs_writer_init(writer);
    return writer;
}

void recsep_writer_free(recsep_writer *writer) {
    if (!writer ||
        (writer->owns_reader && writer->reader && rs_reader_is_inherited(writer->reader)))
        return;
    rs_writer_free(writer);
    free(writer);
}

const recsep_option_info *recsep_writer_option_at(size_t index) {
    return rs_write_option_at(index);
}

static bool check_exists(const recsep_writer *writer, recsep_error *error) {
    return writer || rs_fail_memory(error);
}

recsep_status recsep_writer_set(recsep_writer *writer, const char *name, const void *value,
                                size_t size, recsep_error *out) {
    recsep_error error;
    bool ok = check_exists(writer, &error) && rs_writer_check_unwritten(writer, &error) &&
              rs_write_options_set(&writer->options, name, (rs_bytes){value, size}, &error);
    return rs_report(ok, &error, out);
}

const char *recsep_writer_get(const recsep_writer *writer, const char *name) {
    return rs_write_options_get(&writer->options, name);
}

recsep_status recsep_write_count_first(recsep_writer *writer, recsep_reader *reader,
                                       recsep_error *out) {
    recsep_error error;
    bool ok = check_exists(writer, &error) && rs_write_count_first(writer, reader, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_write_all(recsep_writer *writer, recsep_reader *reader,
                               const recsep_destination *to, recsep_error *out) {
    recsep_error error;
    bool ok = check_exists(writer, &error) && rs_write_all(writer, reader, to, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_write_begin(recsep_writer *writer, const recsep_options *options,
                                 const recsep_destination *to, recsep_error *out) {
    recsep_error error;
    bool ok = check_exists(writer, &error) && rs_write_begin(writer, options, to, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_write_batch(recsep_writer *writer, const recsep_batch *batch,
                                 recsep_error *out) {
    recsep_error error;
    return rs_report(rs_write_batch(writer, batch, &error), &error, out);
}

recsep_status recsep_write_end(recsep_writer *writer, recsep_error *out) {
    recsep_error error;
    return rs_report(rs_write_end(writer, &error), &error, out);
}

recsep_status recsep_write_arrow(recsep_writer *writer, const recsep_options *options,
                                 struct ArrowArrayStream *stream, const recsep_destination *to,
                                 recsep_error *out) {
    recsep_error error;
    bool ok = check_exists(writer, &error) && rs_write_arrow(writer, options, stream, to, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_write_begin_rows(recsep_writer *writer, const recsep_options *options,
                                      const struct ArrowSchema *schema,
                                      const recsep_destination *to, recsep_error *out) {
    recsep_error error;
    bool ok =
        check_exists(writer, &error) && rs_write_begin_rows(writer, options, schema, to, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_write_rows(recsep_writer *writer, const struct ArrowArray *rows,
                                recsep_error *out) {
    recsep_error error;
    return rs_report(rs_write_rows(writer, rows, &error), &error, out);
}

const char *recsep_writer_extension(const recsep_writer *writer) {
    int codec = writer->options.compress;
    return codec < RS_FIRST_CODEC
               ? ""
               : rs_encoder_extension(rs_encoder_at((size_t)codec - RS_FIRST_CODEC));
}

recsep_status recsep_request_cells(recsep_reader *reader, recsep_error *out) {
    recsep_error error;
    rs_table_wish wish = {.output = RS_TYPED_COLUMNS, .text_type = RECSEP_ARROW_STRING};
    return rs_report(rs_prepare_table(reader, &wish, &error), &error, out);
}

void recsep_get_cell(const recsep_reader *reader, const recsep_batch *batch, size_t column,
                     size_t row, recsep_cell *cell) {
    rs_get_cell(reader->plan.table, batch, column, row, cell);
}

recsep_extremes recsep_find_extremes(const recsep_reader *reader, const recsep_batch *batch,
                                     size_t column) {
    return rs_find_extremes(reader->plan.table, batch, column);
}

uint64_t recsep_written_records(const recsep_writer *writer) {
    return writer->records;
}

const char *recsep_writer_next_warning(recsep_writer *writer) {
    return writer->warnings_taken < writer->warning_count
               ? writer->warnings[writer->warnings_taken++]
               : NULL;
}

const char *recsep_writer_path(recsep_writer *writer, const recsep_batch *batch) {
    recsep_error ignored;
    return rs_format_path(&writer->options, batch, &writer->slice, &ignored)
               ? (const char *)writer->slice.data
               : NULL;
}

bool recsep_write_fully(int descriptor, const void *data, size_t size) {
    return rs_write_fully(descriptor, data, size);
}
