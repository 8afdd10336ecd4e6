#include "table/bad_row.h"

#include <inttypes.h>
#include <stdio.h>

#define SHOWN 64

typedef struct excerpt {
    char text[SHOWN + sizeof "..."];
} excerpt;

static excerpt excerpt_of(const void *text, size_t size) {
    excerpt shown;
    size_t length = recsep_printable(shown.text, SHOWN, text, size);
    if (size > length)
        strcpy(shown.text + length, "..."); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    return shown;
}

static excerpt name_of(const rs_tile *tile, size_t field) {
    const char *name = rs_names_at(&tile->table->names, field);
    return excerpt_of(name, strlen(name));
}

/* Takes a field's place in the file's rows. */
static excerpt name_at_place(const rs_tile *tile, size_t place) {
    for (size_t field = 0; field < tile->table->width; field++)
        if ((tile->layout->order ? tile->layout->order[field] : field) == place)
            return name_of(tile, field);
    return (excerpt){"(past the last)"};
}

size_t rs_describe_bad_row(const rs_tile *tile, size_t index, char cause[RS_LONGEST_CAUSE]) {
    const rs_tile_row *row = &tile->rows[index];
    const rs_records *records = tile->records;
    size_t record = rs_tile_record(tile, index);
    excerpt whole = excerpt_of(records->data + records->starts[record],
                               records->ends[record] - records->starts[record]);
    char space[RS_TYPE_NAME_SIZE];
    int length;
    if (row->fault == RS_UNFIT_VALUE) {
        const rs_type *type = &tile->table->types[row->faulty_field];
        rs_cell cell = rs_tile_cell(tile, index, row->faulty_field);
        length = snprintf(cause, RS_LONGEST_CAUSE, "column \"%s\" holds \"%s\", which is no %s",
                          name_of(tile, row->faulty_field).text,
                          excerpt_of(cell.text, cell.size).text, rs_type_name(type, space));
    } else if (row->fault <= RS_TOO_MANY_FIELDS) {
        length = snprintf(
            cause, RS_LONGEST_CAUSE, "it has %" PRIu32 " field%s, not %zu%s: \"%s\"",
            row->field_count, row->field_count == 1 ? "" : "s", tile->table->width,
            tile->layout->has_spare_separator ? " and a last separator, as the first row has" : "",
            whole.text);
    } else if (row->fault <= RS_UNCLOSED_QUOTE) {
        length = snprintf(cause, RS_LONGEST_CAUSE, "column \"%s\" has %s: \"%s\"",
                          name_at_place(tile, row->faulty_field).text,
                          row->fault == RS_UNCLOSED_QUOTE ? "a quote that never closes"
                                                          : "text after its closing quote",
                          whole.text);
    } else {
        length = snprintf(cause, RS_LONGEST_CAUSE, "%s: \"%s\"",
                          row->fault == RS_NO_EXTRACT_MATCH ? "extract does not match it"
                                                            : "it has text past the last width",
                          whole.text);
    }
    return (size_t)length;
}

static const char *remedy_for(const rs_tile *tile, const rs_tile_row *row) {
    if (row->fault == RS_TEXT_AFTER_QUOTE || row->fault == RS_UNCLOSED_QUOTE)
        return "set escape if a backslash hides quotes, set quote to nothing if they are only "
               "text, or ";
    if (row->fault != RS_UNFIT_VALUE)
        return "";
    const rs_table *table = tile->table;
    return !table->types[row->faulty_field].inferred ? "declare another type, or "
           : table->inference == RS_FROM_SAMPLE
               ? "the type was inferred from the first rows, so declare one with types, or "
               : "the file changed after its types were inferred, so read it again, or ";
}

void rs_report_bad_row(const rs_tile *tile, size_t index, recsep_error *error) {
    bool numbered = tile->numbers_true;
    const rs_tile_row *row = &tile->rows[index];
    size_t record = rs_tile_record(tile, index);
    uint64_t number = tile->records->numbers[record];
    char cause[RS_LONGEST_CAUSE];
    char subject[40] = "this";
    char title[120] = "";
    rs_describe_bad_row(tile, index, cause);
    if (numbered)
        snprintf(subject, sizeof subject, "record %" PRIu64, number);
    bool follows_header =
        tile->table->has_header && (number == tile->layout->first_row || tile->table->width == 1);
    if (row->fault == RS_TOO_MANY_FIELDS && numbered && follows_header)
        snprintf(title, sizeof title,
                 "if it is the header, below a title, set skip-header to %" PRIu64 ", or else ",
                 number - 1);
    if (tile->table->bad_rows == RS_BAD_ROWS_SKIP)
        rs_error_set(error, RECSEP_BAD_DATA, tile->records->offsets[record], "%s is a bad row: %s",
                     subject, cause);
    else
        rs_error_set(error, RECSEP_BAD_DATA, tile->records->offsets[record],
                     "%s is a bad row: %s; %s%sset bad-rows to skip or keep", subject, cause, title,
                     remedy_for(tile, row));
}
