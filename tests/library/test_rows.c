/* A caller's Arrow rows: what is written of them reads back, whatever the types and the marks. */
#include "faults.h"

#include <errno.h>

#define MOST_COLUMNS 3

/* A stream that gives one array so many times, less its first row. */
typedef struct rows {
    struct ArrowSchema types[MOST_COLUMNS], *type_list[MOST_COLUMNS];
    struct ArrowArray columns[MOST_COLUMNS], *column_list[MOST_COLUMNS];
    int64_t width, length;
    int repeats, held;
    bool fails_at_end;
} rows;

static void add_column(rows *self, const char *format, const void **buffers, int64_t buffer_count) {
    int64_t c = self->width++;
    self->types[c] = (struct ArrowSchema){.format = format, .name = &"a\0b\0c"[2 * c]};
    self->columns[c] = (struct ArrowArray){.length = self->length + 1,
                                           .null_count = -1,
                                           .n_buffers = buffer_count,
                                           .buffers = buffers};
    self->type_list[c] = &self->types[c];
    self->column_list[c] = &self->columns[c];
}

static void release_types(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_rows(struct ArrowArray *array) {
    ((rows *)array->private_data)->held--;
    array->release = NULL;
}

static int give_types(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    rows *self = stream->private_data;
    *out = (struct ArrowSchema){.format = "+s",
                                .n_children = self->width,
                                .children = self->type_list,
                                .release = release_types};
    return 0;
}

static int give_rows(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    rows *self = stream->private_data;
    *out = (struct ArrowArray){.length = self->length,
                               .offset = 1,
                               .n_children = self->width,
                               .children = self->column_list,
                               .private_data = self};
    if (self->repeats-- <= 0)
        return self->fails_at_end ? EIO : 0;
    self->held++;
    out->release = release_rows;
    return 0;
}

static const char *give_cause(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the source broke";
}

static bool gather_bytes(void *text, const void *data, size_t size) {
    append(text, data, size);
    return true;
}

static recsep_status write_rows(rows *self, int repeats, const char *format,
                                const recsep_options *options, bytes *text, recsep_error *error) {
    struct ArrowArrayStream stream = {give_types, give_rows, give_cause, NULL, self};
    recsep_destination to = {
        .kind = RECSEP_TO_CALLBACK, .name = "rows", .write = gather_bytes, .context = text};
    recsep_writer *writer = recsep_writer_new();
    self->repeats = repeats;
    text->size = 0;
    recsep_status status = recsep_writer_set(writer, "format", format, strlen(format), error);
    status = status ? status : recsep_write_arrow(writer, options, &stream, &to, error);
    recsep_writer_free(writer);
    assert_int_equal(self->held, 0);
    return status;
}

static recsep_status push_rows(rows *self, bytes *text, recsep_error *error) {
    struct ArrowArrayStream stream = {.private_data = self};
    struct ArrowSchema schema;
    struct ArrowArray array;
    self->repeats = 0;
    give_types(&stream, &schema);
    give_rows(&stream, &array);
    recsep_destination to = {
        .kind = RECSEP_TO_CALLBACK, .name = "rows", .write = gather_bytes, .context = text};
    recsep_writer *writer = recsep_writer_new();
    text->size = 0;
    recsep_status status = recsep_write_begin_rows(writer, NULL, &schema, &to, error);
    if (!status)
        assert_int_equal(recsep_write_batch(writer, &(recsep_batch){0}, NULL), RECSEP_BAD_OPTION);
    status = status ? status : recsep_write_rows(writer, &array, error);
    status = status ? status : recsep_write_end(writer, error);
    recsep_writer_free(writer);
    return status;
}

/* `wanted` is what is written after the header, or part of the error. */
static void check_written(rows *self, const char *wanted) {
    bytes text = {0};
    recsep_error error;
    for (int pushed = 0; pushed <= !self->fails_at_end; pushed++) {
        if (pushed ? push_rows(self, &text, &error)
                   : write_rows(self, 1, "csv", NULL, &text, &error)) {
            assert_holds(error.message, wanted);
        } else {
            append(&text, "", 1);
            assert_string_equal(text.data + 2, wanted);
        }
    }
    clear(&text);
}

TEST(each_arrow_type_is_written_or_refused) {
    static const int64_t numbers[] = {-1, -1, 253402300799, 0, -1500, -1};
    static const float floats[] = {0, 0.1F, 16777216};
    static const int32_t views[] = {0, 0, 0, 0, 2, 'o' | 'k' << 8, 0, 0, 13, 0, 0, 1};
    static const int64_t offsets[] = {0, 1, 1, 4};
    static const int64_t sizes[] = {14};
    static const uint8_t bits[] = {2};
    static const struct {
        const char *format;
        const void *values;
        const char *wanted;
    } cases[] = {
        {"c", numbers, "-1\n-1\n"},
        {"S", numbers, "65535\n65535\n"},
        {"L", numbers, "18446744073709551615\n253402300799\n"},
        {"f", floats, "0.1\n16777216.0\n"},
        {"b", bits, "true\nfalse\n"},
        {"n", NULL, "\n\n"},
        {"d:20,2", numbers, "2534023007.99\n-15.00\n"},
        {"tdD", numbers, "1969-12-31\n1969-12-31\n"},
        {"tdm", numbers, "1969-12-31\n1978-01-11\n"},
        {"tss:", numbers, "1969-12-31T23:59:59\n9999-12-31T23:59:59\n"},
        {"tsm:UTC", numbers, "1969-12-31T23:59:59.999000Z\n1978-01-11T21:31:40.799000Z\n"},
        {"tsn:", numbers, "1969-12-31T23:59:59.999999999\n1970-01-01T00:04:13.402300799\n"},
        {"U", offsets, "\"\"\nlon\n"},
        {"vu", views, "ok\nlonger than a\n"},
        {"tdD", floats, "row 1: the value in the column \"a\""},
        {"+l", numbers, "the column \"a\" has the Arrow type \"+l\""},
        {"d:50,2,256", numbers, "cannot be written"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        rows table = {.length = 2};
        add_column(&table, cases[i].format,
                   (const void *[]){NULL, cases[i].values, "-longer than a", sizes}, 4);
        check_written(&table, cases[i].wanted);
    }

    rows table = {.length = 3};
    add_column(&table, "c", (const void *[]){(uint8_t[]){7}, (int8_t[]){0, 1, 0, 99}}, 2);
    table.types[0].dictionary = &(struct ArrowSchema){.format = "U"};
    table.columns[0].dictionary =
        &(struct ArrowArray){.length = 2,
                             .offset = 1,
                             .n_buffers = 3,
                             .buffers = (const void *[]){NULL, offsets, "-x,y"}};
    check_written(&table, "\"x,y\"\n\"\"\n\n");
    table.fails_at_end = true;
    check_written(&table, "the source broke");
}

typedef struct text_column {
    uint8_t validity;
    int32_t offsets[8];
    bytes text;
    const void *buffers[3];
} text_column;

static void fill_at_random(text_column *column, dice *chance, int64_t length) {
    append(&column->text, "", 1);
    column->offsets[1] = 1;
    for (int64_t row = 1; row <= length; row++) {
        column->validity |= (uint8_t)((roll(chance, 6) > 0) << row);
        for (size_t left = column->validity >> row & 1 ? roll(chance, 3) + !!roll(chance, 8) : 0;
             left; left--)
            append_text(&column->text, roll(chance, 2)
                                           ? "x"
                                           : PICK(chance, ",", "|", "~", "\"", "\\", "\n", "\r",
                                                  " ", "\t", "#", "N", "n", "NA", "sep=", MARK, "<",
                                                  "^", "a long run of plain text"));
        column->offsets[row + 1] = (int32_t)column->text.size;
    }
    column->buffers[0] = &column->validity;
    column->buffers[1] = column->offsets;
    column->buffers[2] = column->text.data;
}

typedef struct expected_rows {
    const recsep_reader *reader;
    const text_column *columns;
    size_t width, next, length;
} expected_rows;

static bool match_rows(void *context, recsep_batch *batch) {
    expected_rows *wanted = context;
    for (size_t i = 0; i < batch->count; i++) {
        size_t row = ++wanted->next;
        for (size_t c = 0; row <= wanted->length && c < wanted->width; c++) {
            const text_column *column = &wanted->columns[c];
            recsep_cell cell;
            recsep_get_cell(wanted->reader, batch, c, i, &cell);
            if (!cell.text != !(column->validity >> row & 1) ||
                cell.size != (size_t)(column->offsets[row + 1] - column->offsets[row]) ||
                (cell.text &&
                 memcmp(cell.text, column->text.data + column->offsets[row], cell.size) != 0))
                return false;
        }
    }
    return true;
}

static bool reads_as(const recsep_options *options, const bytes *text, expected_rows wanted) {
    recsep_reader *reader = recsep_open(options, NULL, NULL);
    const recsep_field *fields;
    size_t width = 0;
    wanted.reader = reader;
    bool same = !recsep_add_memory(reader, "rows", text->data, text->size, NULL) &&
                !recsep_get_schema(reader, &fields, &width, NULL) && width == wanted.width &&
                !recsep_request_cells(reader, NULL) &&
                !recsep_run(reader, NULL, match_rows, &wanted, NULL);
    recsep_close(reader);
    return same && wanted.next == wanted.length;
}

static test_case random_marks(dice *chance) {
    test_case one = {0};
    set(&one, "threads", "1");
    set(&one, "infer", "none");
    set(&one, "separator", PICK(chance, ",", "\t", "|", "||", "|~|", "n", " "));
    const char *const choices[][2] = {
        {"delimiter", PICK(chance, "\n", "\r\n", "~", "|~", "~|", "<N>", "x,x", "^^")},
        {"quote", PICK(chance, "\"", "")},
        {"escape", PICK(chance, "\\", "^")},
        {"null", PICK(chance, "NA", "\\N", "x", "|")},
        {"comment", PICK(chance, "#", "x,", ",")},
        {"header", "0"},
        {"trim", roll(chance, 2) ? "true" : "false"}};
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (!roll(chance, 3))
            set(&one, choices[i][0], choices[i][1]);
    return one;
}

TEST(a_callers_rows_read_back_or_are_refused) {
    size_t written = 0;
    for (uint64_t seed = 1; seed <= 20000; seed++) {
        dice chance = {.state = seed};
        test_case marks = random_marks(&chance);
        recsep_options *options = recsep_options_new();
        for (size_t i = 0; i < marks.count; i++)
            recsep_set(options, marks.settings[i].name, marks.settings[i].value, NULL);
        rows table = {.length = 1 + (int64_t)roll(&chance, 3)};
        text_column columns[MOST_COLUMNS] = {0};
        size_t width = 1 + roll(&chance, MOST_COLUMNS);
        for (size_t c = 0; c < width; c++) {
            fill_at_random(&columns[c], &chance, table.length);
            add_column(&table, "u", columns[c].buffers, 3);
        }
        recsep_error error;
        bool ok = !write_rows(&table, 1, "csv", options, &marks.input, &error);
        written += ok;
        if (ok ? !reads_as(options, &marks.input,
                           (expected_rows){NULL, columns, width, 0, (size_t)table.length})
               : marks.count == 3 && strcmp(setting(&marks, "separator"), ",") == 0) {
            print_case(&marks);
            fail_msg("seed %" PRIu64 ": %s", seed, ok ? "it reads back wrong" : error.message);
        }
        for (size_t c = 0; c < width; c++)
            clear(&columns[c].text);
        clear(&marks.input);
        recsep_options_free(options);
    }
    assert_true(written > 8000);
}

TEST(a_callers_rows_keep_their_order_and_survive_each_fault) {
    static int32_t numbers[70001];
    bytes wanted = {0};
    for (int32_t i = 1; i < (int32_t)LENGTH(numbers) * 2; i++) {
        char line[24];
        int32_t at = i % (int32_t)LENGTH(numbers);
        snprintf(line, sizeof line, "{\"a\":%d}\n", numbers[at] = at);
        append_text(&wanted, at ? line : "");
    }
    rows table = {.length = LENGTH(numbers) - 1};
    add_column(&table, "i", (const void *[]){NULL, numbers}, 2);
    recsep_options *options = recsep_options_new();
    recsep_set(options, "threads", "3", NULL);
    bytes text = {0};
    for (sweep turn = {.name = "rows", .faults = ALLOCATION | THREAD}; arm_next(&turn);) {
        recsep_error error;
        recsep_status status = write_rows(&table, 2, "jsonl", options, &text, &error);
        disarm(&turn, status, &error);
        check_output(&turn, status, &text, &wanted);
    }
    recsep_options_free(options);
    clear(&text);
    clear(&wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_arrow_type_is_written_or_refused),
        cmocka_unit_test(a_callers_rows_read_back_or_are_refused),
        cmocka_unit_test(a_callers_rows_keep_their_order_and_survive_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
