#include "table/header.h"

#include "select/select.h"

#define SEPARATOR_LINE "sep="

bool rs_is_separator_line(rs_bytes record, rs_bytes separator) {
    size_t length = sizeof SEPARATOR_LINE - 1;
    return separator.data && record.size == length + separator.size &&
           memcmp(record.data, SEPARATOR_LINE, length) == 0 &&
           memcmp(record.data + length, separator.data, separator.size) == 0;
}

void rs_header_free(rs_header *header) {
    free(header->order);
    header->order = NULL;
}

/* One of a file's first rows, cut. */
typedef struct first_row {
    rs_buffer memory;
    const rs_cell *cells;
    rs_cut_row cut;
    rs_names names;
} first_row;

static bool cut_row(const rs_table *table, rs_bytes record, rs_matcher *matcher, first_row *row,
                    recsep_error *error) {
    size_t capacity =
        table->cutter.count ? table->cutter.count : RS_MIN(record.size, RS_MOST_COLUMNS) + 1;
    RS_TRY(rs_buffer_reset(&row->memory, capacity * sizeof(rs_cell) + record.size, error));
    rs_cell *cells = (rs_cell *)row->memory.data;
    rs_cut_space space = {cells, capacity, (uint8_t *)(cells + capacity), matcher};
    row->cells = cells;
    RS_TRY(rs_cut_fields(&table->cutter, record, false, &space, &row->cut, error));
    return row->cut.count <= RS_MOST_COLUMNS ||
           rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "this row has %zu fields, and a table has at most %d; check the delimiter and "
                   "the separator",
                   row->cut.count, RS_MOST_COLUMNS);
}

static bool take_names(const rs_table *table, first_row *row, recsep_error *error) {
    const rs_settings *settings = table->settings;
    rs_buffer repaired = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < row->cut.count; i++) {
        rs_bytes name = {row->cells[i].text, row->cells[i].size};
        repaired.size = 0;
        ok = rs_utf8_repair(table->kernel, name.data, name.size, &repaired, error);
        bool valid = ok && repaired.size == name.size &&
                     (!name.size || memcmp(repaired.data, name.data, name.size) == 0);
        if (ok && rs_holds(name, 0))
            ok = rs_fail(error, RECSEP_BAD_TEXT, RECSEP_UNKNOWN,
                         "a column's name holds a NUL; if this is UTF-16 with no byte-order mark, "
                         "set encoding to utf-16le or utf-16be");
        else if (ok && !valid && settings->errors != RS_ERRORS_REPLACE && !settings->as_bytes)
            ok = rs_fail(error, RECSEP_BAD_TEXT, RECSEP_UNKNOWN,
                         "a column's name is not valid UTF-8; set encoding to the file's own, or "
                         "errors to replace");
        ok = ok && rs_names_add(&row->names, (rs_bytes){repaired.data, repaired.size}, error);
    }
    rs_buffer_free(&repaired);
    return ok;
}

/* Whether the row has the first `count` of these names, in any order. */
static bool has_names(const rs_names *row, const rs_names *names, size_t count) {
    bool same = count && row->count == count;
    for (size_t i = 0; same && i < count; i++)
        same = rs_names_find(row, rs_names_at(names, i)) != RS_NO_NAME;
    return same;
}

static bool order_by(rs_header *header, const rs_names *row, const rs_names *names,
                     recsep_error *error) {
    RS_TRY((header->order = malloc(row->count * sizeof *header->order)) || rs_fail_memory(error));
    for (size_t i = 0; i < row->count; i++)
        header->order[i] = (uint32_t)rs_names_find(row, rs_names_at(names, i));
    header->layout.order = header->order;
    return true;
}

static bool check_not_data(const first_row *row, recsep_error *error) {
    for (const rs_cell *cell = row->cells; cell < row->cells + row->cut.count; cell++) {
        bool has_digit = false;
        bool has_other = false;
        for (size_t at = 0; at < cell->size; at++) {
            has_digit |= rs_is_digit(cell->text[at]);
            has_other |= !cell->text[at] || !strchr("0123456789-+.,:/ TZ", cell->text[at]);
        }
        if (has_digit && !has_other)
            return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                           "the first row holds \"%.*s\", which looks like data; set header to 1 "
                           "if it is the header, or to 0 if there is none",
                           (int)RS_MIN(cell->size, 60), (const char *)cell->text);
    }
    return true;
}

/* A spreadsheet pads its title with separators, to the width of the rows below. */
static bool check_not_title(const first_row *row, uint64_t number, recsep_error *error) {
    bool is_title = row->cut.count > 2;
    for (size_t i = 1; is_title && i < row->cut.count; i++)
        is_title = !row->cells[i].size;
    return !is_title ||
           rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "the first row is empty after its first field, like a title; set skip-header to "
                   "%llu to pass over it, or header to 1 if it is the header",
                   (unsigned long long)number);
}

static bool fail_other_names(const rs_table *table, const rs_names *row, recsep_error *error) {
    const rs_names *known = table->first_header.count ? &table->first_header : &table->names;
    const char *whose =
        table->schema.count && !table->first_header.count ? "the schema" : "the first file";
    for (size_t i = 0; row->count == table->width && i < row->count; i++)
        if (rs_names_find(known, rs_names_at(row, i)) >= table->width)
            return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                           "the header has the name \"%.200s\", which %s has not; read such files "
                           "apart, or by place, with skip-header and header set to 0",
                           rs_names_at(row, i), whose);
    return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "the header has %zu names, but %s has %zu; if this is a title above the header, "
                   "set skip-header",
                   row->count, whose, table->width);
}

static bool use_header(rs_header *header, const rs_table *table, rs_table *learner, first_row *row,
                       recsep_error *error) {
    if (row->cut.fault)
        return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN, "the header is malformed: %s",
                       row->cut.fault == RS_PAST_LAST_WIDTH
                           ? "it runs past the last width"
                           : "a quote in it does not close at its field's end; if quotes are only "
                             "text, set quote to nothing");
    if (learner)
        learner->has_header = true;
    if (has_names(&row->names, &table->names, table->width))
        return order_by(header, &row->names, &table->names, error);
    if (has_names(&row->names, &table->first_header, table->first_header.count))
        return order_by(header, &row->names, &table->first_header, error);
    if (!learner || (table->schema.count && row->names.count != table->width))
        return fail_other_names(table, &row->names, error);
    rs_names *learnt = table->schema.count ? &learner->first_header : &learner->names;
    RS_SWAP(rs_names, *learnt, row->names);
    return true;
}

static bool name_by_place(rs_table *table, size_t count, recsep_error *error) {
    while (table->names.count < count) {
        const char *name =
            table->cutter.groups ? table->cutter.groups[table->names.count].name : "";
        RS_TRY(rs_names_add(&table->names, rs_bytes_of(name), error));
    }
    return true;
}

bool rs_table_name_by_options(rs_table *table, recsep_error *error) {
    return name_by_place(table, table->cutter.count, error);
}

static bool take_row(rs_header *header, const rs_table *table, rs_table *learner, uint64_t number,
                     first_row *row, recsep_error *error) {
    const rs_settings *settings = table->settings;
    bool is_header = settings->header > 0;
    if (is_header || !settings->is_set[RS_OPTION_header]) {
        bool optional = !is_header && table->schema.count;
        bool named = take_names(table, row, error);
        RS_TRY(named || (optional && error->status == RECSEP_BAD_TEXT));
        RS_TRY(is_header || optional || !learner ||
               (check_not_title(row, number, error) && check_not_data(row, error)));
        is_header = !optional || (named && has_names(&row->names, &table->names, table->width));
    }
    if (is_header) {
        header->records = number;
        header->layout.first_row = number + 1;
        return use_header(header, table, learner, row, error);
    }
    header->layout.first_row = number;
    header->layout.has_spare_separator = table->schema.count &&
                                         row->cut.count == table->width + 1 &&
                                         row->cells[table->width].is_null;
    return !learner || table->schema.count || name_by_place(learner, row->cut.count, error);
}

bool rs_header_take(rs_header *header, const rs_table *table, rs_table *learner, rs_bytes record,
                    uint64_t number, rs_matcher *matcher, recsep_error *error) {
    const rs_settings *settings = table->settings;
    bool is_first = header->phase == RS_BEFORE_ANY_RECORD;
    bool unset = !settings->is_set[RS_OPTION_header];
    header->phase = RS_IN_HEADER;
    if (is_first && rs_is_separator_line(record, settings->separator)) {
        header->records = number;
        return true;
    }
    if (rs_is_blank_record(settings, record)) {
        /* With no header above it, an empty record may be a row of one null. */
        header->records =
            settings->header || (unset && table->has_header) ? number : header->records;
        return true;
    }
    if (++header->rows < settings->header) {
        header->records = number;
        return true;
    }
    header->phase = RS_PAST_HEADER;
    /* A regex has names of its own. */
    if (table->cutter.groups || (table->cutter.widths && !settings->header)) {
        header->records = settings->header ? number : header->records;
        return true;
    }
    first_row row = {0};
    bool ok = cut_row(table, record, matcher, &row, error) &&
              take_row(header, table, learner, number, &row, error);
    rs_buffer_free(&row.memory);
    rs_names_free(&row.names);
    return ok;
}
