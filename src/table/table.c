#include "table/table.h"

#define ERROR_COLUMN "_error"
/* What the columns of one batch may take, and what a cell or a row's fault can. */
#define BATCH_BUDGET (24 * RS_MIB)
#define BYTES_PER_CELL 17
#define BYTES_PER_FAULT 200

static bool parse_list(rs_table *table, rs_declarations *parsed, rs_option_id id, rs_bytes text,
                       recsep_error *error) {
    char mark = table->settings->decimal_mark == RS_MARK_COMMA ? ',' : '.';
    return !text.data || rs_declarations_parse(parsed, rs_option_name(id), text,
                                               id != RS_OPTION_columns, mark, error);
}

bool rs_table_init(rs_table *table, const rs_settings *settings, const rs_kernel *kernel,
                   recsep_error *error) {
    *table = (rs_table){.settings = settings, .kernel = kernel, .text_type = RECSEP_ARROW_STRING};
    RS_TRY(rs_field_cutter_init(&table->cutter, settings, kernel, error) &&
           parse_list(table, &table->schema, RS_OPTION_schema, settings->schema, error) &&
           parse_list(table, &table->typed, RS_OPTION_types, settings->types, error) &&
           parse_list(table, &table->chosen, RS_OPTION_columns, settings->columns, error));
    size_t count = table->cutter.count;
    if (count && table->schema.count && table->schema.count != count)
        return rs_fail_option(error, "schema has %zu columns, but %s gives %zu",
                              table->schema.count, table->cutter.widths ? "widths" : "extract",
                              count);
    if (RS_MAX(count, table->schema.count) > RS_MOST_COLUMNS)
        return rs_fail_option(error, "a table has at most %d columns", RS_MOST_COLUMNS);
    for (size_t i = 0; i < table->schema.count; i++) {
        const char *name = table->schema.list[i].name;
        if (rs_names_find(&table->names, name) != RS_NO_NAME)
            return rs_fail_option(error, "schema has the name \"%s\" twice", name);
        RS_TRY(rs_names_add(&table->names, rs_bytes_of(name), error));
    }
    table->width = table->names.count;
    return true;
}

void rs_table_free(rs_table *table) {
    rs_field_cutter_free(&table->cutter);
    rs_declarations_free(&table->schema);
    rs_declarations_free(&table->typed);
    rs_declarations_free(&table->chosen);
    rs_names_free(&table->names);
    rs_names_free(&table->first_header);
    rs_names_free(&table->keys);
    free(table->types);
    free(table->evidence);
    free(table->columns);
    free(table->uses);
    *table = (rs_table){0};
}

static bool fail_unknown(const rs_table *table, const char *option, const char *name,
                         recsep_error *error) {
    char known[400] = "";
    char *end = known;
    for (size_t i = 0; i < table->names.count; i++) {
        const char *next = rs_names_at(&table->names, i);
        bool fits = strlen(next) + sizeof ", , ..." < (size_t)(known + sizeof known - end);
        end = stpcpy(stpcpy(end, i ? ", " : ""), fits ? next : "...");
        if (!fits)
            break;
    }
    return rs_fail_option(error, "%s: there is no column \"%.200s\"; the table has %s", option,
                          name, *known ? known : "none");
}

bool rs_table_settle_fields(rs_table *table, recsep_error *error) {
    table->width = table->names.count;
    for (size_t i = 0; i < table->keys.count; i++)
        RS_TRY(rs_names_add(&table->names, rs_bytes_of(rs_names_at(&table->keys, i)), error));
    size_t count = table->names.count;
    table->types = calloc(count + 1, sizeof *table->types);
    table->evidence = calloc(count + 1, sizeof *table->evidence);
    table->uses = calloc(count + 1, sizeof *table->uses);
    RS_TRY((table->types && table->evidence && table->uses) || rs_fail_memory(error));
    for (size_t i = 0; i < count; i++)
        table->evidence[i] = rs_evidence_initial(table->settings);
    for (size_t i = 0; i < table->schema.count; i++)
        table->types[i] = table->schema.list[i].type;
    for (size_t i = 0; i < table->typed.count; i++) {
        const rs_declaration *one = &table->typed.list[i];
        size_t index = rs_names_find(&table->names, one->name);
        /* Files with no rows have no columns to disagree with. */
        if (index == RS_NO_NAME && !table->width)
            continue;
        RS_TRY(index != RS_NO_NAME || fail_unknown(table, "types", one->name, error));
        if (table->types[index].kind)
            return rs_fail_option(error, "types has the name \"%s\" twice", one->name);
        table->types[index] = one->type;
    }
    return true;
}

/* ---- Columns ---- */

static rs_column named_column(const rs_table *table, size_t index) {
    return (rs_column){rs_names_at(&table->names, index),
                       index < table->width ? RS_FROM_FIELD : RS_FROM_DIRECTORY, index};
}

static rs_column record_column(recsep_column which) {
    return (rs_column){recsep_column_at(which)->name_in_table, RS_FROM_RECORD, which};
}

/* A column of the data's own comes before one of ours with the same name. */
static bool find_column(const rs_table *table, const char *name, rs_column *column,
                        recsep_error *error) {
    size_t index = rs_names_find(&table->names, name);
    *column = index == RS_NO_NAME ? (rs_column){ERROR_COLUMN, RS_FROM_FAULT, 0}
                                  : named_column(table, index);
    if (index != RS_NO_NAME ||
        (table->settings->bad_rows == RS_BAD_ROWS_KEEP && strcmp(name, ERROR_COLUMN) == 0))
        return true;
    for (recsep_column which = 0; which < RECSEP_COLUMN_COUNT; which++)
        if (strcmp(name, (*column = record_column(which)).name) == 0)
            return true;
    return fail_unknown(table, "columns", name, error);
}

static bool add_column(rs_table *table, rs_names *seen, rs_column column, recsep_error *error) {
    if (rs_names_find(seen, column.name) != RS_NO_NAME)
        return rs_fail_option(error,
                              "the column \"%.200s\" would come out twice; choose others with "
                              "columns, or rename it with schema",
                              column.name);
    table->columns[table->column_count++] = column;
    if (column.source == RS_FROM_FIELD)
        table->uses[column.index] = RS_CHOSEN;
    return rs_names_add(seen, rs_bytes_of(column.name), error);
}

static bool add_columns(rs_table *table, const recsep_columns *leading,
                        const rs_declarations *chosen, rs_names *seen, recsep_error *error) {
    size_t count = chosen->count ? chosen->count : table->names.count;
    free(table->columns);
    table->column_count = 0;
    RS_TRY((table->columns = calloc(RECSEP_COLUMN_COUNT + count + 1, sizeof *table->columns)) ||
           rs_fail_memory(error));
    memset(table->uses, 0, table->width);
    for (size_t i = 0; leading && i < leading->count; i++)
        RS_TRY(add_column(table, seen, record_column(leading->list[i]), error));
    bool lacks_faults = table->settings->bad_rows == RS_BAD_ROWS_KEEP;
    for (size_t i = 0; i < count; i++) {
        rs_column column = chosen->count ? (rs_column){0} : named_column(table, i);
        if (chosen->count && !find_column(table, chosen->list[i].name, &column, error)) {
            if (table->width)
                return false;
            /* Files with no rows have any column that is asked for. */
            column = (rs_column){chosen->list[i].name, RS_FROM_FAULT, 0};
        }
        lacks_faults &= strcmp(column.name, ERROR_COLUMN) != 0 || column.source != RS_FROM_FAULT;
        RS_TRY(add_column(table, seen, column, error));
    }
    return !lacks_faults ||
           add_column(table, seen, (rs_column){ERROR_COLUMN, RS_FROM_FAULT, 0}, error);
}

bool rs_table_choose_columns(rs_table *table, const recsep_columns *leading, const char *list,
                             recsep_error *error) {
    if (list) {
        table->column_count = 0;
        rs_declarations_free(&table->chosen);
        RS_TRY(parse_list(table, &table->chosen, RS_OPTION_columns, rs_bytes_of(list), error));
    }
    rs_names seen = {0};
    bool ok = add_columns(table, leading, &table->chosen, &seen, error);
    rs_names_free(&seen);
    return ok;
}

rs_type rs_column_type(const rs_table *table, const rs_column *column) {
    if (column->source == RS_FROM_RECORD && recsep_column_at(column->index)->is_number)
        return (rs_type){.kind = RS_BIGINT};
    bool as_read = table->output == RS_COLUMNS_AS_READ;
    if (column->source <= RS_FROM_DIRECTORY && !as_read)
        return table->types[column->index];
    bool holds_input = column->source <= RS_FROM_DIRECTORY ||
                       (column->source == RS_FROM_RECORD && column->index == RECSEP_COLUMN_VALUE);
    return (rs_type){.kind = as_read && holds_input ? RS_BINARY : RS_STRING};
}

unsigned rs_table_request(const rs_table *table) {
    unsigned request = 0;
    for (size_t i = 0; table->output && i < table->column_count; i++)
        if (table->columns[i].source == RS_FROM_RECORD)
            request |= recsep_column_at(table->columns[i].index)->request;
    return request;
}

/* ---- What a read does ---- */

/* Whether a value that does not fit matters. A choice of columns never changes which rows come out.
 */
static bool matters(const rs_table *table, rs_table_output output, size_t field) {
    int bad_rows = table->settings->bad_rows;
    return bad_rows == RS_BAD_ROWS_SKIP ||
           (output && (bad_rows == RS_BAD_ROWS_KEEP || table->uses[field] & RS_CHOSEN));
}

bool rs_table_lacks_type(const rs_table *table, rs_table_output output, bool from_sample,
                         size_t field) {
    const rs_type *type = &table->types[field];
    bool is_output = output == RS_TYPED_COLUMNS && table->uses[field] & RS_CHOSEN;
    bool decides_rows = from_sample && table->settings->bad_rows != RS_BAD_ROWS_ERROR &&
                        matters(table, output, field);
    return (!type->kind || (type->inferred && table->inference == RS_GUESSED)) &&
           (is_output || decides_rows);
}

bool rs_table_infer_type(rs_table *table, size_t name) {
    rs_type before = table->types[name];
    table->types[name] = rs_evidence_type(table->evidence[name], NULL);
    return !rs_inferred_types_are_equal(&before, &table->types[name]);
}

static void set_use(rs_table *table, size_t field, bool checked, bool watched) {
    const rs_type *type = &table->types[field];
    checked &= type->kind && !rs_is_text(type->kind) &&
               (!type->inferred || table->inference == RS_FROM_SAMPLE);
    watched &= !rs_evidence_is_final(table->evidence[field]);
    table->uses[field] =
        (uint8_t)((table->uses[field] & RS_CHOSEN) | checked * RS_CHECKED | watched * RS_WATCHED);
    table->checks |= checked;
    table->watches |= watched;
}

void rs_table_plan_read(rs_table *table, rs_table_output output) {
    table->output = output;
    table->bad_rows = table->settings->bad_rows;
    table->checks = table->watches = false;
    for (size_t i = 0; i < table->width; i++)
        set_use(table, i, matters(table, output, i),
                table->inference == RS_GUESSED && rs_table_lacks_type(table, output, false, i));
}

void rs_table_plan_inference(rs_table *table, rs_table_output later_output, bool from_sample) {
    table->output = RS_NO_COLUMNS;
    table->bad_rows = RS_BAD_ROWS_SKIP;
    table->checks = table->watches = false;
    for (size_t i = 0; i < table->width; i++)
        set_use(table, i, table->settings->bad_rows != RS_BAD_ROWS_ERROR,
                rs_table_lacks_type(table, later_output, from_sample, i));
}

size_t rs_table_chunk_size(const rs_table *table, size_t longest_name, size_t usual) {
    size_t row_size = 1;
    for (const rs_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        bool from_path = column->source == RS_FROM_DIRECTORY ||
                         (column->source == RS_FROM_RECORD && column->index == RECSEP_COLUMN_PATH);
        row_size += BYTES_PER_CELL + (from_path                         ? longest_name
                                      : column->source == RS_FROM_FAULT ? BYTES_PER_FAULT
                                                                        : 0);
    }
    /* A row has a separator for each field, unless a short one is filled with nulls. */
    bool may_be_short = table->bad_rows == RS_BAD_ROWS_KEEP || !table->settings->separator.data;
    size_t shortest_row = may_be_short ? 2 : RS_MAX(table->width, 1);
    return table->output ? RS_MIN(usual, RS_MAX(BATCH_BUDGET / row_size, 1) * shortest_row) : usual;
}
