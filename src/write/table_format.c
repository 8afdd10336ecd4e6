#include "write/table_format.h"

#include "options/options.h"
#include "passes/prepare.h"

static bool check_marks(const rs_write_options *options, recsep_error *error) {
    bool delimited = options->format >= RS_FORMAT_CSV;
    if (options->output_separator.data && !delimited)
        return rs_fail_option(error, "output-separator is for the formats csv and tsv");
    if (options->format != RS_FORMAT_TEXT && options->output_delimiter.data &&
        !options->output_delimiter.size)
        return rs_fail_option(error, "the delimiter of rows must not be empty");
    return !options->header ||
           rs_fail_option(error, "a table's header is repeated in each part by itself; set the "
                                 "reading option header, and not the writer's");
}

bool rs_choose_table_format(rs_write_options *options, recsep_reader *reader, recsep_error *error) {
    if (!options->given[RS_WRITE_format]) {
        bool as_records = (options->raw || options->own_delimiters) &&
                          !options->output_separator.data && !options->output_delimiter.data &&
                          (!options->columns.count || options->context_of.data) &&
                          !reader->plan.settings->columns.data;
        RS_TRY(!as_records ||
               rs_settle_columns(reader, &(rs_table_wish){.output = RS_NO_COLUMNS}, error));
        /* Records lack the columns that come from directories. */
        options->format =
            as_records && !reader->plan.table->keys.count ? RS_FORMAT_TEXT : RS_FORMAT_CSV;
    }
    if (options->format == RS_FORMAT_TEXT && reader->plan.settings->columns.data)
        return rs_fail_option(error, "the format text gives whole records, so it does not go with "
                                     "columns; choose csv, tsv or jsonl");
    /* The input cannot be written as it is, since not all of it is rows. */
    options->own_delimiters |= options->raw;
    options->raw = false;
    return check_marks(options, error);
}

static void begin_rows(rs_row_format *rows, const rs_write_options *options,
                       const recsep_reader *reader) {
    rows->json = options->format == RS_FORMAT_JSONL;
    rows->terminal = options->terminal;
    rows->decimal_mark = '.';
    rows->kernel = reader->plan.kernel;
}

static rs_bytes separator_of(const rs_write_options *options) {
    return options->output_separator.data
               ? options->output_separator
               : rs_bytes_of(options->format == RS_FORMAT_TSV ? "\t" : ",");
}

bool rs_rows_of_reader(rs_row_format *rows, const rs_write_options *options, recsep_reader *reader,
                       recsep_error *error) {
    begin_rows(rows, options, reader);
    rows->from_reader = true;
    rs_table_wish wish = {.output = rows->json ? RS_TYPED_COLUMNS : RS_COLUMNS_AS_READ,
                          .leading = &options->columns,
                          .text_type = RECSEP_ARROW_STRING};
    RS_TRY(recsep_request(reader, RECSEP_KEYS, error) == RECSEP_OK &&
           rs_prepare_table(reader, &wish, error));
    rows->dialect = (rs_dialect){.separator = separator_of(options),
                                 .delimiter = options->output_delimiter,
                                 .quote = rs_bytes_of("\""),
                                 .has_header = true};
    const rs_table *table = reader->plan.table;
    for (size_t i = 0; i < table->column_count; i++)
        RS_TRY(rs_row_format_add(rows, table->columns[i].name, rs_cell_type_of(table, i), NULL,
                                 error));
    return true;
}

/* ---- A caller's columns ---- */

static bool add_option(recsep_options *options, const char *name, rs_bytes value,
                       recsep_error *error) {
    return !value.data ||
           recsep_add_option(options, name, value.data, value.size, error) == RECSEP_OK;
}

recsep_reader *rs_open_for_rows(const rs_write_options *options, const recsep_options *reading,
                                recsep_error *error) {
    recsep_options *copy = rs_options_copy(reading, error);
    bool ok = copy && rs_check_can_write_for(rs_options_settings(copy), true, error) &&
              add_option(copy, "delimiter", options->output_delimiter, error) &&
              ((recsep_get(copy, "separator", NULL) && !options->output_separator.data) ||
               add_option(copy, "separator", separator_of(options), error));
    recsep_reader *reader = ok ? recsep_open(copy, NULL, error) : NULL;
    recsep_options_free(copy);
    return reader;
}

static bool check_no_formats(const rs_declarations *declared, recsep_error *error) {
    for (size_t i = 0; i < declared->count; i++)
        if (declared->list[i].type.format || declared->list[i].type.order)
            return rs_fail_option(error,
                                  "the column \"%.200s\" is declared with a format, but times are "
                                  "written as in 2024-12-31T03:04:05; leave the format out",
                                  declared->list[i].name);
    return true;
}

/* A reader trims names, and renames those that are empty or repeated. */
static bool check_name(rs_names *seen, const char *name, recsep_error *error) {
    RS_TRY(rs_names_add(seen, rs_bytes_of(name), error));
    return strcmp(rs_names_at(seen, seen->count - 1), name) == 0 ||
           rs_fail_option(error,
                          "the column \"%.200s\" would read back as \"%.200s\"; rename it, or set "
                          "header to 0",
                          name, rs_names_at(seen, seen->count - 1));
}

static const char *name_at(const struct ArrowSchema *schema, int64_t column) {
    return schema->children[column]->name ? schema->children[column]->name : "";
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Of a key that comes twice, readers of JSON keep one value. */
static bool check_keys_differ(const struct ArrowSchema *schema, recsep_error *error) {
    size_t count = (size_t)schema->n_children;
    const char **keys = calloc(count + 1, sizeof *keys);
    RS_TRY(keys || rs_fail_memory(error));
    for (size_t i = 0; i < count; i++)
        keys[i] = name_at(schema, (int64_t)i);
    qsort(keys, count, sizeof *keys, by_text);
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        ok = strcmp(keys[i - 1], keys[i]) != 0 ||
             rs_fail_option(error, "two columns are named \"%.200s\"; rename one", keys[i]);
    free(keys);
    return ok;
}

static bool has_names_of_schema(const rs_table *table, const struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        RS_TRY(rs_names_find(&table->names, name_at(schema, i)) != RS_NO_NAME);
    return true;
}

/* Under a schema, a first row is a header only if it says so, or has the schema's names. */
static bool wants_header(const rs_table *table, const struct ArrowSchema *schema) {
    return table->settings->is_set[RS_OPTION_header]
               ? table->settings->header
               : !table->schema.count || has_names_of_schema(table, schema);
}

/* The next two give each column the type that it is to be read as, if that is declared. */
static bool declare_by_schema(const rs_type **declared, const rs_table *table,
                              const struct ArrowSchema *schema, bool has_header,
                              recsep_error *error) {
    bool by_name = has_header && has_names_of_schema(table, schema);
    for (size_t i = 0; i < table->schema.count; i++) {
        const char *name = name_at(schema, (int64_t)i);
        size_t place = rs_names_find(&table->names, name);
        if (!by_name && place != RS_NO_NAME && place != i)
            return rs_fail_option(error,
                                  "the column \"%.200s\" would read back as \"%.200s\"; put the "
                                  "columns in the schema's order",
                                  name, rs_names_at(&table->names, i));
        declared[i] = &table->schema.list[by_name ? place : i].type;
    }
    return true;
}

/* With no header, a reader names the columns by their places; but Spark keeps their own names. */
static bool declare_by_types(const rs_type **declared, const rs_table *table,
                             const struct ArrowSchema *schema, bool has_header,
                             recsep_error *error) {
    rs_names own = {0};
    rs_names by_place = {0};
    bool ok = true;
    for (int64_t i = 0; ok && table->typed.count && i < schema->n_children; i++)
        ok = rs_names_add(&own, rs_bytes_of(name_at(schema, i)), error) &&
             (has_header || rs_names_add(&by_place, RS_BYTES(""), error));
    for (size_t i = 0; ok && own.count && i < table->typed.count; i++) {
        const rs_declaration *one = &table->typed.list[i];
        size_t place = rs_names_find(&by_place, one->name);
        place = place == RS_NO_NAME ? rs_names_find(&own, one->name) : place;
        if (place == RS_NO_NAME)
            ok = rs_fail_option(error, "types: the rows have no column \"%.200s\"", one->name);
        else
            declared[place] = &one->type;
    }
    rs_names_free(&own);
    rs_names_free(&by_place);
    return ok;
}

static bool add_columns(rs_row_format *rows, const rs_table *table,
                        const struct ArrowSchema *schema, recsep_error *error) {
    bool has_header = rows->dialect.has_header;
    const rs_type **declared = calloc((size_t)schema->n_children + 1, sizeof(rs_type *));
    RS_TRY(declared || rs_fail_memory(error));
    rs_names seen = {0};
    bool ok = rows->json ? check_keys_differ(schema, error)
                         : declare_by_schema(declared, table, schema, has_header, error) &&
                               declare_by_types(declared, table, schema, has_header, error);
    for (int64_t i = 0; ok && i < schema->n_children; i++) {
        rs_cell_type type;
        ok = rs_cell_type_parse(&type, schema->children[i], error) &&
             (!has_header || check_name(&seen, name_at(schema, i), error)) &&
             rs_row_format_add(rows, name_at(schema, i), type, declared[i], error);
    }
    rs_names_free(&seen);
    free(declared);
    return ok;
}

bool rs_rows_of_schema(rs_row_format *rows, const rs_write_options *options,
                       const recsep_reader *reader, const struct ArrowSchema *schema,
                       recsep_error *error) {
    const rs_settings *settings = reader->plan.settings;
    const rs_table *table = reader->plan.table;
    RS_TRY(check_marks(options, error) && check_no_formats(&table->schema, error) &&
           check_no_formats(&table->typed, error));
    if (options->format == RS_FORMAT_TEXT || options->columns.count)
        return rs_fail_option(error, "the format text, and with, are for a reader's records");
    if (strcmp(schema->format, "+s") != 0)
        return rs_fail_option(error, "the Arrow stream must be a table's, with arrays of structs");
    if (schema->n_children > RS_MOST_COLUMNS)
        return rs_fail_option(error, "a table has at most %d columns", RS_MOST_COLUMNS);
    if (table->schema.count && table->schema.count != (size_t)schema->n_children)
        return rs_fail_option(error, "schema has %zu columns, but the rows have %zu",
                              table->schema.count, (size_t)schema->n_children);
    begin_rows(rows, options, reader);
    rows->decimal_mark = settings->decimal_mark == RS_MARK_COMMA ? ',' : '.';
    rows->dialect = (rs_dialect){.separator = settings->separator,
                                 .delimiter = settings->delimiter,
                                 .quote = settings->field_quote,
                                 .escape = settings->field_escape,
                                 .comment = settings->comment,
                                 .null = settings->null,
                                 .has_empty_text = settings->has_empty_text,
                                 .trim = settings->trim_fields,
                                 .eol = settings->eol,
                                 .may_be_guessed = true,
                                 .has_header = !rows->json && wants_header(table, schema)};
    return add_columns(rows, table, schema, error);
}
