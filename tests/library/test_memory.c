/* What a read must not allocate. */
#include "faults.h"

TEST(a_length_that_claims_gigabytes_allocates_little) {
    static const struct {
        const char *name, *data;
        size_t size;
    } liars[] = {
        {".lz4", "\x7F\xFF\xFF\xFF\x7F\xFF\xFF\xFFxx", 10},
        {".lz4", "\x7F\xFF\xFF\xFF\x03\xFF\xFF\xFFxx", 10},
        {".lz4", "\x7F\xFF\xFF\xFF\0\0\0\2\x10x", 10},
        {".snappy", "\x7F\xFF\xFF\xFF\0\0\0\6\xFF\xFF\xFF\xFF\x07x", 14},
        {".zst", "\x28\xB5\x2F\xFD\x80\0\xFF\xFF\xFF\x7F\x09\0\0x", 14},
        {".bgz", "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\6\0BC\2\0\x1B\0\3\0\0\0\0\0\xFF\xFF\xFF\x7F", 28}};
    for (size_t i = 0; i < LENGTH(liars); i++) {
        test_case one = {0};
        append(&one.input, liars[i].data, liars[i].size);
        outcome got = {0};
        largest_allocation();
        read_case(&one, (way){.name = liars[i].name}, &got);
        assert_int_equal(got.status, RECSEP_BAD_DATA);
        assert_in_range(largest_allocation(), 1, 1 << 20);
        clear(&one.input);
    }
}

TEST(what_is_skipped_or_outside_records_is_not_held) {
    static const char *const settings[][2] = {
        {"too-long", "skip"}, {"too-long", "truncate"}, {"xml", "r"}, {"open", "<r/"}};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        test_case one = {0};
        set(&one, settings[i][0], settings[i][1]);
        set(&one, i == 3 ? "close" : "max-length", i == 3 ? ">" : "1000");
        append_text(&one.input, "<!--");
        while (one.input.size < 8 << 20)
            append_text(&one.input, "eight mebibytes with no line end and no element in them ");
        append_text(&one.input, "-->\n<r/>");
        outcome got = {0};
        largest_allocation();
        read_case(&one, (way){.route = FROM_FILE}, &got);
        assert_int_equal(got.count, i == 1 ? 2 : 1);
        assert_in_range(largest_allocation(), 1, 1 << 20);
        clear(&got.records);
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_length_that_claims_gigabytes_allocates_little),
        cmocka_unit_test(what_is_skipped_or_outside_records_is_not_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
