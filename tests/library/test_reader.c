#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

static test_case case_of(const char *name, const char *value, const char *input) {
    test_case one = {0};
    set(&one, name, value);
    append_text(&one.input, input);
    return one;
}

static void expect(const char *name, const char *value, const char *input, const char *records) {
    test_case one = case_of(name, value, input);
    for (size_t chunk_size = 0; chunk_size < 4; chunk_size++) {
        outcome got = {0};
        read_case(&one, (way){.columns = RECSEP_OFFSETS | RECSEP_NUMBERS, .chunk_size = chunk_size},
                  &got);
        assert_string_equal(got.status ? got.error.message : got.records.data, records);
        clear(&got.records);
    }
    clear(&one.input);
}

TEST(records_have_numbers_and_offsets) {
    expect("delimiter", "X", "aXbXcXd", "1 0 1:a;2 2 1:b;3 4 1:c;4 6 1:d;");
    expect("textinputformat.record.delimiter", "||", "a|||b", "1 0 1:a;2 3 2:|b;");
    expect("LINE_SEP", "-->", "x---->b", "1 0 3:x--;2 6 1:b;");
}

TEST(a_rule_is_chosen_whatever_goes_with_it) {
    recsep_options *options = recsep_options_new();
    assert_int_equal(recsep_set(options, "separator", ",", NULL), RECSEP_OK);
    assert_int_equal(recsep_set(options, "quote", "", NULL), RECSEP_OK);
    assert_false(recsep_chooses_rule(options));
    assert_int_equal(recsep_set(options, "regex", ";+", NULL), RECSEP_OK);
    assert_true(recsep_chooses_rule(options));
    recsep_options_free(options);
}

TEST(a_regex_sees_the_edges_of_lines_and_of_the_text) {
    expect("regex", "^\\r?\\n", "a\r\n\r\nb\r\n", "1 0 3:a\r\n;2 5 3:b\r\n;");
    expect("regex", "\\Aa",
           "a\xFF"
           "ab\na",
           "1 0 0:;2 1 5:\xFF"
           "ab\na;");
    expect("regex", "a\\z",
           "a\xFF"
           "a\na",
           "1 0 4:a\xFF"
           "a\n;");
    expect("regex", "\\Q^$\\E", "a^$b", "1 0 1:a;2 3 1:b;");
    expect("regex", "(?x) , # a comma", "a,b", "1 0 1:a;2 2 1:b;");
    expect("regex", "[\\\\K^]", "aKb", "1 0 1:a;2 2 1:b;");
}

TEST(all_of_an_elements_name_counts) {
    expect("xml", "long-name-a", "<long-name-a/><long-name-b/><long-name-ab/><long-name-a/>",
           "1 0 14:<long-name-a/>;2 43 14:<long-name-a/>;");
    expect("xml", "row", "<row/><raw/><row/><ro/><row></raw></row>",
           "1 0 6:<row/>;2 12 6:<row/>;3 23 17:<row></raw></row>;");
}

TEST(unclosed_things_name_where_they_opened) {
    expect("quote", "\"", "a\n\"b\"\nc,\"d\ne\n",
           "input: byte 8: the quote that opens here never closes; if a backslash hides quotes in "
           "this file, set escape");
    expect("xml", "r", "<r/> <r><r></r>",
           "input: byte 5: the element that opens here never closes; the file may be cut short");
    expect(
        "xml", "r", "<r> <![CDATA[</r>",
        "input: byte 4: the CDATA section that opens here never closes; the file may be cut short");
}

/* One byte before a window is position -1 in it, which must not be taken for RECSEP_UNKNOWN. */
TEST(an_error_has_its_offset_wherever_a_chunk_or_a_part_starts) {
    test_case one = case_of("quote", "\"", "ab\n\"");
    while (one.input.size < 300) {
        append_text(&one.input, "x");
        outcome whole = {0};
        outcome parts = {0};
        way how = {.route = FROM_FILE, .columns = RECSEP_COUNT_ONLY, .threads = 1, .chunk_size = 1};
        read_case(&one, how, &whole);
        assert_int_equal(whole.error.offset, 3);
        uint64_t edges[] = {0, MIN(one.input.size, 1 + one.input.size % 16), one.input.size};
        read_after_first_pass(&one, how, edges, 2, &parts);
        assert_int_equal(parts.error.offset, 3);
    }
    clear(&one.input);
}

TEST(batches_outlive_their_reader) {
    test_case one = table_of(20000);
    set(&one, "mmap", "true");
    session open;
    recsep_error error;
    recsep_batch *batches[3];
    assert_int_equal(open_session(&open, &one,
                                  (way){.route = FROM_FILE, .chunk_size = 999, .threads = 3},
                                  &error),
                     0);
    for (size_t i = 0; i < LENGTH(batches); i++)
        assert_int_equal(recsep_next(open.reader, &batches[i], NULL), 0);
    close_session(&open);
    assert_memory_equal(batches[0]->data + batches[0]->starts[0], one.input.data,
                        batches[0]->ends[0] - batches[0]->starts[0]);
    assert_string_equal(batches[2]->path, "input");
    for (size_t i = 0; i < LENGTH(batches); i++)
        recsep_release(batches[i]);
    clear(&one.input);
}

TEST(a_file_that_shrinks_is_an_error) {
    test_case one = table_of(20000);
    session open;
    recsep_error error;
    recsep_batch *batch = NULL;
    assert_int_equal(open_session(&open, &one,
                                  (way){.route = FROM_FILE, .chunk_size = 4096, .threads = 2},
                                  &error),
                     0);
    recsep_status status = recsep_next(open.reader, &batch, &error);
    assert_int_equal(ftruncate(open.descriptor, 200000), 0);
    for (; !status && batch; status = recsep_next(open.reader, &batch, &error))
        recsep_release(batch);
    assert_string_equal(error.message,
                        "input: byte 200000: the file shrank while it was being read");
    assert_int_equal(recsep_next(open.reader, &batch, NULL), RECSEP_BAD_DATA);
    close_session(&open);
    clear(&one.input);
}

TEST(no_byte_outside_the_input_is_read) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, 3 * page, PROT_READ | PROT_WRITE), 0);
    for (uint64_t seed = 0; seed < 400; seed++) {
        dice chance = {.state = seed};
        test_case one = random_case(&chance, (enum rule)(seed % RULES), true);
        test_case guarded = one;
        size_t size = guarded.input.size = one.input.size = MIN(one.input.size, 3 * page);
        one.input.data[size] = 0;
        guarded.input.data =
            memcpy(seed / RULES % 2 ? pages + page : pages + 4 * page - size, one.input.data, size);
        outcome wanted = split_naively(&one, 0);
        outcome got = {0};
        read_case(&guarded, (way){.chunk_size = roll(&chance, 300)}, &got);
        assert_true(wanted.status || same_bytes(&got.records, &wanted.records));
        clear(&wanted.records);
        clear(&got.records);
        clear(&one.input);
    }
    munmap(pages, 5 * page);
}

TEST(a_stalled_consumer_stops_the_reading) {
    test_case one = table_of(100000);
    session open;
    recsep_error error;
    recsep_batch *batch = NULL;
    assert_int_equal(open_session(&open, &one,
                                  (way){.route = FROM_FILE, .chunk_size = 4096, .threads = 4},
                                  &error),
                     0);
    assert_int_equal(recsep_next(open.reader, &batch, &error), 0);
    usleep(100000);
    /* What was read ahead still comes out, and shows how far that was. */
    assert_int_equal(ftruncate(open.descriptor, 1), 0);
    for (recsep_status status = RECSEP_OK; !status && batch;
         status = recsep_next(open.reader, &batch, &error))
        recsep_release(batch);
    assert_int_equal(error.status, RECSEP_BAD_DATA);
    assert_in_range(error.offset, 4096, 4096 * 20);
    close_session(&open);
    clear(&one.input);
}

static bool refuse(void *calls) {
    return ++*(int *)calls < 2;
}

TEST(a_tick_ends_the_wait_for_a_silent_pipe) {
    int ends[2];
    int calls = 0;
    uint64_t count = 0;
    assert_int_equal(pipe(ends), 0);
    recsep_reader *reader = recsep_open(NULL, NULL, NULL);
    recsep_add_descriptor(reader, "pipe", ends[0], NULL);
    recsep_on_tick(reader, refuse, &calls);
    assert_int_equal(recsep_count(reader, &count, NULL), RECSEP_STOPPED);
    assert_int_equal(calls, 2);
    recsep_close(reader);
    close(ends[0]);
    close(ends[1]);
}

static bool fail_late(void *context, recsep_batch *batch) {
    (void)context;
    return batch->numbers[0] < 5000;
}

static bool check_order(void *next, recsep_batch *batch) {
    bool in_order = batch->numbers[0] == *(uint64_t *)next;
    *(uint64_t *)next += in_order ? batch->count : 0;
    return in_order;
}

TEST(batches_before_a_failed_work_call_are_committed) {
    test_case one = table_of(20000);
    session open;
    recsep_error error;
    uint64_t next = 1;
    assert_int_equal(
        open_session(&open, &one,
                     (way){.columns = RECSEP_NUMBERS, .chunk_size = 500, .threads = 64}, &error),
        0);
    assert_int_equal(recsep_run(open.reader, fail_late, check_order, &next, &error),
                     RECSEP_STOPPED);
    assert_in_range(next, 5000, 5050);
    assert_int_equal(recsep_run(open.reader, NULL, NULL, NULL, &error), RECSEP_BAD_OPTION);
    close_session(&open);
    clear(&one.input);
}

static int rounds_for(const test_case *one, uint64_t expected) {
    uint64_t edges[11];
    for (size_t i = 0; i < LENGTH(edges); i++)
        edges[i] = one->input.size * i / 10;
    outcome got = {0};
    int rounds = read_after_first_pass(one, (way){.columns = RECSEP_COUNT_ONLY}, edges, 10, &got);
    assert_int_equal(got.status, RECSEP_OK);
    assert_int_equal(got.count, expected);
    return rounds;
}

TEST(quotes_need_one_round_and_any_input_at_most_two) {
    test_case quoted = case_of("quote", "\"", "\"");
    test_case hidden = case_of("xml", "r", "<r/><![CDATA[");
    for (size_t i = 0; i < 200000; i++) {
        append_text(&quoted.input, "a,b,c\n");
        append_text(&hidden.input, "<r>a</r>");
    }
    append_text(&quoted.input, "\"\nz");
    append_text(&hidden.input, "]]><r/>");
    assert_int_equal(rounds_for(&quoted, 2), 1);
    assert_int_equal(rounds_for(&hidden, 2), 3);
    clear(&quoted.input);
    clear(&hidden.input);
}

TEST(a_range_reads_little_beyond_itself) {
    test_case one = table_of(100000);
    uint64_t middle = one.input.size / 2;
    size_t bytes_read = 0;
    way how = {.route = FROM_SIZED_CALLBACK, .bytes_read = &bytes_read};
    outcome alone = {0};
    read_in_ranges(&one, how, (uint64_t[]){middle, middle + 50000}, 1, &alone);
    assert_in_range(bytes_read, 50000, 65000);

    set(&one, "quote", "\"");
    recsep_part parts[3];
    recsep_part_init(&parts[0], 0, middle);
    recsep_part_init(&parts[1], middle, middle + 50000);
    recsep_part_init(&parts[2], middle + 50000, one.input.size);
    session open;
    recsep_error error;
    recsep_splitting splitting;
    assert_int_equal(open_session(&open, &one, how, &error), 0);
    assert_int_equal(recsep_use_part(open.reader, &parts[1], NULL), RECSEP_BAD_OPTION);
    assert_int_equal(recsep_inspect(open.reader, 0, &splitting, NULL), 0);
    assert_int_equal(splitting, RECSEP_SPLIT_AFTER_FIRST_PASS);
    assert_int_equal(recsep_settle(open.reader, parts, 3, NULL), 0);
    close_session(&open);
    bytes_read = 0;
    how.part = &parts[1];
    outcome given = {0};
    read_case(&one, how, &given);
    assert_in_range(bytes_read, 50000, 65000);
    assert_true(given.count > 1000 && same_bytes(&given.records, &alone.records));
    assert_in_range(parts[2].records_before - parts[1].records_before, given.count - 1,
                    given.count + 1);
    clear(&alone.records);
    clear(&given.records);
    clear(&one.input);
}

TEST(records_longer_than_many_chunks_are_whole) {
    dice chance = {.state = 3};
    for (size_t variant = 0; variant < 8; variant++) {
        test_case one =
            case_of(variant % 2 ? "paragraphs" : "delimiter", variant % 2 ? "true" : "\n\n", "");
        set(&one, "mmap", variant & 2 ? "true" : "false");
        if (variant & 4) {
            set(&one, "max-length", "70000");
            set(&one, "too-long", "truncate");
        }
        for (size_t record = 0; record < 5; record++) {
            for (size_t left = roll(&chance, 40000); left; left--)
                append_text(&one.input, record == 2 ? "     " : "word ");
            append_text(&one.input, record == 1 ? "\n" : "\n\nb\n\n");
        }
        assert_null(find_disagreement(&chance, &one, &one, NULL));
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_have_numbers_and_offsets),
        cmocka_unit_test(a_rule_is_chosen_whatever_goes_with_it),
        cmocka_unit_test(a_regex_sees_the_edges_of_lines_and_of_the_text),
        cmocka_unit_test(all_of_an_elements_name_counts),
        cmocka_unit_test(unclosed_things_name_where_they_opened),
        cmocka_unit_test(an_error_has_its_offset_wherever_a_chunk_or_a_part_starts),
        cmocka_unit_test(batches_outlive_their_reader),
        cmocka_unit_test(a_file_that_shrinks_is_an_error),
        cmocka_unit_test(no_byte_outside_the_input_is_read),
        cmocka_unit_test(a_stalled_consumer_stops_the_reading),
        cmocka_unit_test(a_tick_ends_the_wait_for_a_silent_pipe),
        cmocka_unit_test(batches_before_a_failed_work_call_are_committed),
        cmocka_unit_test(quotes_need_one_round_and_any_input_at_most_two),
        cmocka_unit_test(a_range_reads_little_beyond_itself),
        cmocka_unit_test(records_longer_than_many_chunks_are_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
