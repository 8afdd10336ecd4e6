/* What the scheduler promises beyond the right records. */
#include "unit.h"

#define MIB ((size_t)1 << 20)

static test_case blank_lines(const char *codec, size_t count) {
    bytes plain = {0};
    for (size_t i = 0; i < count / 8; i++)
        append_text(&plain, "\n\n\n\n\n\n\n\n");
    test_case one = {.input = compressed(codec, &plain, SIZE_MAX / 2, NULL)};
    clear(&plain);
    return one;
}

TEST(a_large_block_comes_out_in_small_batches_that_outlive_the_reader) {
    test_case one = blank_lines("bzip2", 4 * MIB);
    for (size_t threads = 1; threads <= 3; threads++) {
        session open;
        recsep_error error;
        way how = {.columns = RECSEP_NUMBERS | RECSEP_OFFSETS, .threads = threads};
        assert_int_equal(open_session(&open, &one, how, &error), RECSEP_OK);
        recsep_batch *kept = NULL;
        uint64_t count = 0;
        for (recsep_batch *batch; recsep_next(open.reader, &batch, &error) == RECSEP_OK && batch;) {
            assert_in_range(batch->count, 1, MIB);
            assert_int_equal(batch->numbers[0], count + 1);
            assert_int_equal(batch->offsets[0], count);
            bool keep = !kept && count;
            count += batch->count;
            if (keep)
                kept = batch;
            else
                recsep_release(batch);
        }
        close_session(&open);
        assert_int_equal(count, 4 * MIB);
        assert_true(kept && kept->data[kept->ends[0]] == '\n');
        recsep_release(kept);
    }
    clear(&one.input);
}

static bool stop(void *context, recsep_batch *batch) {
    (void)context, (void)batch;
    return false;
}

static recsep_status stop_at_once(const test_case *one) {
    session open;
    recsep_error error;
    assert_int_equal(open_session(&open, one, (way){0}, &error), RECSEP_OK);
    recsep_status status = recsep_run(open.reader, NULL, stop, NULL, &error);
    close_session(&open);
    return status;
}

TEST(an_early_stop_hides_a_later_record_but_not_damage_to_the_bytes_that_it_took) {
    test_case one = table_of(100);
    append_text(&one.input, "\"");
    set(&one, "quote", "\"");
    assert_int_equal(stop_at_once(&one), RECSEP_STOPPED);
    test_case stored = one;
    stored.input = compressed("gzip", &one.input, MIB, NULL);
    assert_int_equal(stop_at_once(&stored), RECSEP_STOPPED);
    stored.input.size -= 5;
    assert_int_equal(stop_at_once(&stored), RECSEP_BAD_DATA);
    clear(&stored.input);
    clear(&one.input);
}

static size_t warnings_after_first_pass(const test_case *one, const char *cause) {
    enum { PARTS = 5 };
    recsep_part parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        recsep_part_init(&parts[i], one->input.size * i / PARTS, one->input.size * (i + 1) / PARTS);
    session open;
    recsep_error error;
    assert_int_equal(open_session(&open, one, (way){0}, &error), RECSEP_OK);
    assert_int_equal(recsep_settle(open.reader, parts, PARTS, &error), RECSEP_OK);
    close_session(&open);
    size_t warnings = 0;
    for (size_t i = 0; i < PARTS; i++) {
        uint64_t count;
        assert_int_equal(open_session(&open, one, (way){.part = &parts[i]}, &error), RECSEP_OK);
        assert_int_equal(recsep_count(open.reader, &count, &error), RECSEP_OK);
        for (const char *text; (text = recsep_next_warning(open.reader)); warnings++)
            assert_holds(text, cause);
        close_session(&open);
    }
    return warnings;
}

TEST(parts_give_the_warnings_of_a_whole_read) {
    static const struct {
        const char *row;
        size_t closed_after;
        const char *warning;
    } files[] = {{"<r>a</r>", SIZE_MAX, "<all>, never closes"},
                 {"<r>a</r>", 0, NULL},
                 {"<r>a</r>", 20000, NULL},
                 {"<r>a</r>", 49999, NULL},
                 {"<s>a</s>", 49999, "never occurs"}};
    for (size_t i = 0; i < LENGTH(files); i++) {
        test_case one = {0};
        set(&one, "xml", "r");
        append_text(&one.input, "<?xml version='1.0'?><!-- <no> --><all k='/>'>");
        for (size_t row = 0; row < 50000; row++) {
            append_text(&one.input, files[i].row);
            append_text(&one.input, row == files[i].closed_after ? "</all>" : "");
        }
        assert_int_equal(warnings_after_first_pass(&one, files[i].warning ? files[i].warning : ""),
                         files[i].warning != NULL);
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_block_comes_out_in_small_batches_that_outlive_the_reader),
        cmocka_unit_test(
            an_early_stop_hides_a_later_record_but_not_damage_to_the_bytes_that_it_took),
        cmocka_unit_test(parts_give_the_warnings_of_a_whole_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
