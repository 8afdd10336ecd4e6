#include "write/set_up.h"

#include "options/table.h"
#include "passes/prepare.h"
#include "write/table_format.h"

static bool check_raw(const recsep_writer *writer, recsep_error *error) {
    const rs_settings *settings = writer->reader->plan.settings;
    const char *option = writer->options.columns.count ? "with"
                         : writer->reader->plan.ranged ? "a range or a shard"
                         : settings->skip_header       ? rs_option_name(RS_OPTION_skip_header)
                         : settings->skip_footer       ? rs_option_name(RS_OPTION_skip_footer)
                                                       : NULL;
    for (rs_option_id id = 0; id < RS_OPTION_COUNT; id++)
        if (settings->is_set[id] && rs_option_table[id].alters)
            option = rs_option_name(id);
    if (writer->owns_reader)
        return rs_fail_option(error, "raw needs a reader");
    return !option || rs_fail_option(error,
                                     "without output-delimiter or format, the input is written as "
                                     "it is, so %s needs one of those",
                                     option);
}

static bool is_same_file(const rs_input *input, const struct stat *file) {
    struct stat status;
    /* What the listing knows spares a system call for each of many small files. */
    if (input->identity.known != RS_KNOWN_NOTHING && input->identity.inode != file->st_ino)
        return false;
    return rs_input_status(input, &status) && status.st_ino == file->st_ino &&
           status.st_dev == file->st_dev;
}

/* Records that were written would be read again, without end. */
static bool check_not_an_input(const recsep_writer *writer, int descriptor, recsep_error *error) {
    const rs_inputs *inputs = rs_reader_inputs(writer->reader);
    struct stat output;
    if (fstat(descriptor, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (size_t i = 0; i < rs_inputs_count(inputs); i++) {
        if (!is_same_file(rs_inputs_at(inputs, i), &output))
            continue;
        (void)rs_fail_option(error, "this input is also the output; write to another file");
        rs_error_locate(error, rs_inputs_at(inputs, i)->name, i);
        return false;
    }
    return true;
}

static bool prepare_records(recsep_writer *writer, const recsep_destination *to,
                            recsep_error *error) {
    const rs_write_options *options = &writer->options;
    recsep_reader *reader = writer->reader;
    if (options->format >= RS_FORMAT_CSV || options->output_separator.data)
        return rs_fail_option(error, "csv, tsv and output-separator are for a table's rows; set "
                                     "separator, extract, widths or table");
    if (writer->raw)
        return check_raw(writer, error);
    /* Finding a separator makes the plan anew, and the format points into it. */
    bool is_table = reader->plan.table;
    RS_TRY(!is_table ||
           rs_settle_columns(reader, &(rs_table_wish){.output = RS_NO_COLUMNS}, error));
    RS_TRY(rs_format_init(&writer->format, options, &reader->plan, !writer->owns_reader, error));
    /* Where a table's records are to be read as the input was, they need its header. */
    writer->format.as_table = is_table && !options->columns.count &&
                              (to->kind == RECSEP_TO_DIRECTORY ||
                               (options->own_delimiters && !options->given[RS_WRITE_format]));
    return !writer->format.as_table ||
           rs_headers_read(&writer->headers, reader, &writer->format, error);
}

static bool prepare_format(recsep_writer *writer, const recsep_destination *to,
                           const struct ArrowSchema *schema, recsep_error *error) {
    rs_write_options *options = &writer->options;
    recsep_reader *reader = writer->reader;
    if (!schema && (!reader->plan.table || options->format == RS_FORMAT_TEXT)) {
        RS_TRY(prepare_records(writer, to, error));
        if (to->kind == RECSEP_TO_DIRECTORY || rs_headers_agree(&writer->headers))
            return true;
        /* A second header would be read as a row, so the fields are put in one order. */
        rs_headers_free(&writer->headers);
        options->format = RS_FORMAT_CSV;
    }
    return (schema ? rs_rows_of_schema(&writer->rows, options, reader, schema, error)
                   : rs_rows_of_reader(&writer->rows, options, reader, error)) &&
           rs_row_format_finish(&writer->rows, &writer->format, error);
}

bool rs_writer_set_up(recsep_writer *writer, const recsep_destination *to,
                      const struct ArrowSchema *schema, recsep_error *error) {
    rs_write_options *options = &writer->options;
    const rs_settings *settings = writer->reader->plan.settings;
    if (options->format == RS_FORMAT_JSON && (!settings->json.data || settings->is_table || schema))
        return rs_fail_option(
            error,
            "the format json is for the records of the rule json; for text or rows, choose jsonl");
    if (options->format == RS_FORMAT_JSON && settings->too_long == RS_TOO_LONG_TRUNCATE)
        return rs_fail_option(error, "a truncated value is not JSON; choose the format jsonl");
    /* The text between values holds brackets, which no part could have alone. */
    if (settings->json.data && options->raw) {
        options->own_delimiters = true;
        options->raw = false;
    }
    RS_TRY(!writer->reader->plan.table || writer->owns_reader ||
           rs_choose_table_format(options, writer->reader, error));
    options->unbuffered |= writer->reader->plan.settings->follow;
    writer->raw = !schema && rs_writes_raw(options);
    writer->checked = to->kind != RECSEP_TO_DESCRIPTOR;
    writer->left = options->given[RS_WRITE_limit] ? options->limit : UINT64_MAX;
    RS_TRY(rs_write_options_check(options, to->kind, error));
    if (options->parts && !writer->counted)
        return rs_fail_option(error,
                              "parts needs recsep_write_count_first; or set size or records");
    RS_TRY(prepare_format(writer, to, schema, error));
    if (rs_wants_excerpts(options) && writer->owns_reader)
        return rs_fail_option(error, "context-of and file-limit need a reader");
    RS_TRY(!rs_wants_excerpts(options) ||
           rs_excerpts_init(&writer->excerpts, options, &writer->format, &writer->reader->plan,
                            error));
    RS_TRY(rs_destination_init(&writer->destination, to, options, error));
    return writer->checked
               ? rs_cutter_init(&writer->cutter, &writer->destination,
                                writer->raw ? NULL : &writer->format, writer->reader, error)
               : check_not_an_input(writer, to->descriptor, error);
}
