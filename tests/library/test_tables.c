/* Tables against the naive reader. TABLE_SEED and TABLE_CASES choose other random cases. */
#include "tables.h"
#include "unit.h"

static uint64_t from_environment(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

static void check(dice *chance, table_case *table, uint64_t seed) {
    const char *fault = find_table_disagreement(chance, table);
    clear_table(table);
    if (fault)
        fail_msg("case %" PRIu64 " reads wrongly %s", seed, fault);
}

TEST(random_tables_read_as_the_naive_reader_has_them) {
    uint64_t first = from_environment("TABLE_SEED", 0);
    for (uint64_t seed = first; seed < first + from_environment("TABLE_CASES", 500); seed++) {
        dice chance = {.state = seed * 0x9E3779B97F4A7C15U};
        table_case table;
        random_table(&chance, &table);
        check(&chance, &table, seed);
    }
}

TEST(odd_values_of_each_declared_type_convert_or_are_bad) {
    for (size_t i = 0; i < LENGTH(declared_types); i++) {
        dice chance = {.state = i};
        table_case table = {.width = 1, .declared = {&declared_types[i]}};
        char schema[32];
        snprintf(schema, sizeof schema, "a %s", declared_types[i].name);
        set(table.files, "separator", ";");
        set(table.files, "schema", schema);
        set(table.files, "bad-rows", "keep");
        append_text(&table.files->input, "a");
        for (size_t row = 0; row < 3000; row++) {
            append_text(&table.files->input, "\n");
            add_random_value(&chance, &table.files->input, declared_types[i], 1 + row % 2);
        }
        check(&chance, &table, i);
    }
}

/* The kernel's way depends on the longest number of a tile, so the lengths grow down the column. */
TEST(numbers_of_every_length_are_those_of_strtod_and_strtoll) {
    for (size_t i = 0; i < LENGTH(declared_types); i++) {
        if (!strchr("csilfgd", *declared_types[i].format))
            continue;
        dice chance = {.state = i};
        table_case table = {.width = 1, .declared = {&declared_types[i]}};
        bytes *input = &table.files->input;
        char schema[32];
        snprintf(schema, sizeof schema, "a %s", declared_types[i].name);
        set(table.files, "separator", ";");
        set(table.files, "schema", schema);
        set(table.files, "bad-rows", "keep");
        append_text(input, "a");
        for (size_t row = 0; row < 7500; row++) {
            size_t size = 1 + row / 300;
            size -= roll(&chance, 2) ? roll(&chance, size) : 0;
            size_t mark = roll(&chance, 2 * size);
            append_text(input, "\n");
            for (size_t at = 0; at < size; at++)
                append(input,
                       at == mark                 ? "."
                       : !at && !roll(&chance, 3) ? "-"
                                                  : &"0000123456789999"[roll(&chance, 16)],
                       1);
        }
        check(&chance, &table, i);
    }
}

/* A whole table's types are guessed from its first 256 KiB. */
TEST(late_values_widen_their_columns) {
    static const char *const columns[MOST_FIELDS][2] = {
        {"1", "1.5"},
        {"7", "007"},
        {"01/02/2024", "13/02/2024"},
        {"01/02/2024", "01/13/2024"},
        {"2024-12-31", "2024-12-31 03:04:05"},
        {"1,234", "1,5"},
        {"", "5"},
        {"9007199254740993", "1.5"},
        {"1.5", "1,5"},
        {"nan", "1"},
        {"true", "1"},
        {"0.012345678901234567", "0.123456789012345678"}};
    for (size_t seed = 0; seed < 2; seed++) {
        dice chance = {.state = seed};
        table_case table = {.width = MOST_FIELDS};
        bytes *input = &table.files->input;
        set(table.files, "separator", ";");
        append_text(input, "a;b;c;d;e;f;g;h;i;j;k;l");
        for (size_t row = 0; row < 4200; row++) {
            for (size_t i = 0; i < MOST_FIELDS; i++) {
                append_text(input, i ? ";" : "\n");
                append_text(input, columns[i][row == 4199 - i * (1 + 20 * seed)]);
            }
        }
        naive_table wanted = read_table_naively(&table);
        assert_holds(wanted.rows.records.data, "a g 0x1p+0;b u =7;c tdD 0/19754;d tdD 0/19724;");
        outcome got = {0};
        read_table_case(table.files, (way){.threads = 2, .chunk_size = 30000 * seed},
                        BY_WHOLE_TABLE, NULL, &got);
        assert_true(same_bytes(&got.records, &wanted.rows.records));
        clear(&got.records);
        clear(&wanted.rows.records);
        check(&chance, &table, seed);
    }
}

TEST(nulls_of_one_column_outlast_the_wait_for_a_footer) {
    test_case one = {0};
    set(&one, "separator", ",");
    set(&one, "skip-footer", "1");
    append_text(&one.input, "a\n1\n\n\n\n\n\n\n\n\n\n\n2\ntotal\n\n\n");
    for (size_t chunk_size = 1; chunk_size < 10; chunk_size++) {
        outcome got = {0};
        read_table_case(&one, (way){.chunk_size = chunk_size}, BY_COUNT, NULL, &got);
        assert_int_equal(got.count, 12);
    }
    clear(&one.input);
}

TEST(local_times_take_the_offset_of_their_zone) {
    static const char text[] = "1970-01-01 00:00:09\n1970-01-01 00:00:10\n1970-01-01 0:00:29.5\n"
                               "1970-01-01 00:00:30\n1970-01-01T00:00:30Z\n1970-01-01 00:00:20\n";
    static const int64_t wanted[] = {8000000, 8000000, 26500000, 26000000, 30000000, 17000000};
    const recsep_time_zone zone = {3, (int64_t[]){10, 20, 30}, (int64_t[]){1, 2, 3, 4}};
    recsep_options *options = recsep_options_new();
    recsep_set(options, "separator", ",", NULL);
    recsep_set(options, "schema", "t timestamp", NULL);
    recsep_reader *reader = recsep_open(options, NULL, NULL);
    recsep_add_memory(reader, "times", text, strlen(text), NULL);
    assert_int_equal(recsep_set_time_zone(reader, "u", &zone, NULL), RECSEP_BAD_OPTION);
    assert_int_equal(recsep_set_time_zone(reader, "t", &zone, NULL), RECSEP_OK);
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_int_equal(recsep_export_arrow(reader, NULL, RECSEP_ARROW_STRING, &stream, NULL), 0);
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_string_equal(schema.children[0]->format, "tsu:UTC");
    assert_int_equal(stream.get_next(&stream, &array), 0);
    assert_int_equal(array.length, LENGTH(wanted));
    assert_memory_equal(array.children[0]->buffers[1], wanted, sizeof wanted);
    array.release(&array);
    schema.release(&schema);
    stream.release(&stream);
    recsep_close(reader);
    recsep_options_free(options);
}

int main(void) {
    const char *kernel = getenv("RECSEP_KERNEL");
    if (kernel && strcmp(kernel, recsep_kernel()) != 0)
        return 77; /* this CPU lacks it */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tables_read_as_the_naive_reader_has_them),
        cmocka_unit_test(odd_values_of_each_declared_type_convert_or_are_bad),
        cmocka_unit_test(numbers_of_every_length_are_those_of_strtod_and_strtoll),
        cmocka_unit_test(late_values_widen_their_columns),
        cmocka_unit_test(nulls_of_one_column_outlast_the_wait_for_a_footer),
        cmocka_unit_test(local_times_take_the_offset_of_their_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
