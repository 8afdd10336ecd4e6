/* Reads of tables, under each fault. */
#include "faults.h"
#include "files.h"
#include "tables.h"

#include <sys/stat.h>

static void as_table_stream(const test_case *stored, way how, outcome *got) {
    read_table_case(stored, how, BY_STREAM, NULL, got);
}

static void as_whole_table(const test_case *stored, way how, outcome *got) {
    read_table_case(stored, how, BY_WHOLE_TABLE, NULL, got);
}

static void as_table_from_a_pipe(const test_case *stored, way how, outcome *got) {
    how.route = FROM_PIPE;
    as_table_stream(stored, how, got);
}

static void as_table_in_parts(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    read_table_in_parts(stored, how, BY_STREAM, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

TEST(tables_survive_each_fault) {
    static const char *const features[] = {"quote", "extract", "widths", "schema", "skip-footer"};
    reading *const readings[] = {as_table_stream, as_whole_table, as_table_from_a_pipe,
                                 as_table_in_parts};
    for (size_t i = 0; i < LENGTH(features); i++) {
        dice chance = {.state = i};
        table_case table = {0};
        const test_case *one = table.files;
        outcome wanted = {0};
        while (wanted.status || wanted.count < 5 || !setting(one, features[i]) ||
               !setting(one, "bad-rows") || one->input.size > 1500 || !!one->next != (i == 3) ||
               (one->next && (one->next->next || one->next->input.size > 1500))) {
            clear_table(&table);
            clear(&wanted.records);
            random_table(&chance, &table);
            wanted = read_table_naively(&table).rows;
        }
        way how = {.route = FROM_FILE, .threads = 2, .chunk_size = 500 + i, .name = features[i]};
        for (size_t r = 0; r < LENGTH(readings) - !!one->next; r++)
            sweep_reading(readings[r], one, how, &wanted);
        clear_table(&table);
        clear(&wanted.records);
    }
}

TEST(finding_a_separator_and_redoing_a_column_survive_each_fault) {
    table_case table = {.width = 2};
    bytes *input = &table.files->input;
    append_text(input, "a;b\n");
    while (input->size < 280000) {
        append_text(input, "1;");
        for (size_t i = 0; i < 100; i++)
            append_text(input, "long, so that rows are few ");
        append_text(input, "\n");
    }
    append_text(input, "1.5;\n");
    set(table.files, "columns", "a");
    test_case unknown = table.files[0];
    set(table.files, "separator", ";");
    set(&unknown, "table", "true");
    outcome wanted = read_table_naively(&table).rows;
    sweep_reading(as_whole_table, &unknown,
                  (way){.route = FROM_MEMORY, .threads = 1, .name = "late"}, &wanted);
    clear_table(&table);
    clear(&wanted.records);
}

/* With an odd number of parts, each surveys its own types. */
static void as_surveyed_table(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    read_table_in_parts(stored, how, BY_STREAM, (uint64_t[]){0, size / 3, size / 2, size}, 3, got);
}

TEST(surveys_and_declared_types_survive_each_fault) {
    test_case one = {0};
    append_text(&one.input, "a,b,c,c\n");
    for (size_t row = 0; row < 9; row++)
        append_text(&one.input, row % 3 ? "1,3 May 2031,\"x\"\"\",\xE9\n" : "2.5,,y\n");
    set(&one, "separator", ",");
    set(&one, "header", "1");
    set(&one, "types", "b date '%d %b %Y'");
    set(&one, "errors", "replace");
    set(&one, "bad-rows", "keep");
    sweep_against_itself(as_surveyed_table, &one, (way){.threads = 1, .name = "surveyed"}, 9);
    clear(&one.input);
}

typedef struct printer {
    const recsep_reader *reader;
    size_t width;
    outcome *got;
} printer;

static bool take_cells(void *context, recsep_batch *batch) {
    const printer *self = context;
    for (size_t at = 0; at < batch->count * self->width; at++) {
        recsep_cell cell;
        recsep_get_cell(self->reader, batch, at % self->width, at / self->width, &cell);
        add_record(self->got, 0, (record){.value = cell.text, .size = cell.size});
    }
    return true;
}

/* Reads the files that the way's name stands for. Each cell counts as a record. */
static void as_cells(const test_case *stored, way how, outcome *got) {
    (void)stored;
    recsep_error *error = &got->error;
    recsep_options *options = recsep_options_new();
    recsep_reader *reader = NULL;
    const recsep_field *fields = NULL;
    printer cells = {.got = got};
    if (recsep_set(options, "table", "true", error) ||
        !(cells.reader = reader = recsep_open(options, how.name, error)) ||
        recsep_get_schema(reader, &fields, &cells.width, error) ||
        recsep_request_cells(reader, error) || recsep_run(reader, NULL, take_cells, &cells, error))
        got->status = error->status;
    recsep_close(reader);
    recsep_options_free(options);
}

TEST(cells_and_columns_from_directories_survive_each_fault) {
    assert_true(!mkdir("t", 0700) && !mkdir("t/k=1", 0700) && !mkdir("t/k=x%20y", 0700));
    write_text_file("t/k=1/a", "n;day\n1;2031-05-03\n2;\n");
    write_text_file("t/k=x%20y/a", "n;day\n3.5;2031-05-04\n");
    sweep_against_itself(as_cells, NULL, (way){.name = "t"}, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_survive_each_fault),
        cmocka_unit_test(finding_a_separator_and_redoing_a_column_survive_each_fault),
        cmocka_unit_test(surveys_and_declared_types_survive_each_fault),
        cmocka_unit_test(cells_and_columns_from_directories_survive_each_fault),
    };
    return cmocka_run_group_tests(tests, enter_own_directory, leave_own_directory);
}
