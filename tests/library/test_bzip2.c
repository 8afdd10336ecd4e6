/* Holds each kernel's bzip2 decoder to libbz2. */
#include "bzip2_cases.h"
#include "unit.h"

#define LEVEL_SIZE ((size_t)100000)

static bool is_valid_to_both(const bytes *stored, way how, const char *what, size_t number) {
    bool is_valid;
    const char *wrong = kernel_unlike_libbz2(stored, how, &is_valid);
    if (wrong)
        fail_msg("%s %zu: the %s kernel differs from libbz2", what, number, wrong);
    return is_valid;
}

/* Clears the streams. */
static void check_valid(bytes *stored, size_t threads, const char *what) {
    way how = {.threads = threads, .route = (route)(stored->size % ROUTES)};
    assert_true(is_valid_to_both(stored, how, what, stored->size));
    clear(stored);
}

static bytes repeated(const char *unit, size_t period, size_t size) {
    bytes text = {0};
    for (size_t done = 0; done < size; done += period)
        append(&text, unit, MIN(period, size - done));
    return text;
}

TEST(streams_of_every_level_and_alphabet) {
    bytes stored = {0};
    dice chance = {.state = 1};
    for (int i = 0; i < 90; i++) {
        size_t size = i == 0 ? 3 * LEVEL_SIZE : roll(&chance, (size_t)1 << i % 15);
        bytes plain = random_bzip2_text(&chance, size);
        append_bzip2(&stored, &plain, 1 + i % 9);
        clear(&plain);
    }
    check_valid(&stored, 3, "streams of size");
}

/* Each of these is a stream. The walk through periodic text passes only some of its rows. */
TEST(one_byte_runs_and_periods) {
    bytes stored = {0};
    static const size_t runs[] = {1, 2, 3, 4, 5, 68, 69, 254, 255, 256, 258, 259, 260, 510, 70000};
    for (size_t i = 0; i < 2 * LENGTH(runs); i++) {
        bytes plain = repeated(i % 2 ? "\0" : "\xFB", 1, runs[i / 2]);
        append_bzip2(&stored, &plain, 1);
        clear(&plain);
    }
    for (size_t before = 55; before < 70; before++) {
        bytes plain = repeated("ab", 2, before);
        append_text(&plain, "\4\4\4\4\4\4\4\4ccccddddd");
        append_bzip2(&stored, &plain, 1);
        clear(&plain);
    }
    dice chance = {.state = 2};
    static const size_t periods[] = {2, 3, 37, 256, 3000};
    for (size_t i = 0; i < 3 * LENGTH(periods); i++) {
        size_t period = periods[i / 3];
        bytes unit = {0};
        for (size_t at = 0; at < period; at++)
            append(&unit, &(char){(char)(at % 2 * 128 + roll(&chance, 128))}, 1);
        size_t copies = i % 3 && period < 256 ? 256 : 3;
        bytes plain = repeated(unit.data, period, period * copies + (i % 3 == 2));
        append_bzip2(&stored, &plain, 1);
        clear(&plain);
        clear(&unit);
    }
    check_valid(&stored, 1, "streams of size");
}

/* libbz2's writer stops 19 bytes short of the limit, so it cannot make these. */
TEST(a_block_may_fill_its_level_and_no_more) {
    static const struct {
        size_t level, rows, run;
    } blocks[] = {{1, 100000, 1 << 20}, {1, 100001, 1 << 20}, {9, 900000, 1 << 20},
                  {9, 900001, 1 << 20}, {9, 900001, 7},       {9, 910000, 7}};
    for (size_t i = 0; i < LENGTH(blocks); i++) {
        bytes stored = bzip2_block_of_runs(blocks[i].level, blocks[i].rows, blocks[i].run);
        mend_bzip2_crcs(&stored);
        assert_int_equal(is_valid_to_both(&stored, (way){0}, "case", i),
                         blocks[i].rows == blocks[i].level * LEVEL_SIZE);
        clear(&stored);
    }
}

TEST(a_randomised_block) {
    dice chance = {.state = 3};
    bytes plain = random_bzip2_text(&chance, 20000);
    bytes stored = {0};
    append_bzip2(&stored, &plain, 1);
    ((uint8_t *)stored.data)[14] |= 0x80;
    assert_false(is_valid_to_both(&stored, (way){0}, "the old CRC", 0));
    mend_bzip2_crcs(&stored);
    append_bzip2(&stored, &plain, 1);
    check_valid(&stored, 2, "a randomised block of size");
    clear(&plain);
}

TEST(any_byte_cut_or_changed) {
    dice chance = {.state = 4};
    bytes stored = {0};
    for (size_t i = 0; i < 2; i++) {
        test_case plain = table_of(3 + i);
        append_bzip2(&stored, &plain.input, 1);
        clear(&plain.input);
    }
    way how = {.threads = 1};
    for (size_t at = 0; at < stored.size; at++) {
        is_valid_to_both(&(bytes){.data = stored.data, .size = at}, how, "cut at", at);
        uint8_t change = (uint8_t)(1 + roll(&chance, 255));
        ((uint8_t *)stored.data)[at] ^= change;
        is_valid_to_both(&stored, how, "changed at", at);
        ((uint8_t *)stored.data)[at] ^= change;
    }
    clear(&stored);
}

TEST(odd_and_damaged_blocks_with_the_right_crc) {
    size_t valid = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        bool is_valid;
        const char *wrong = try_random_bzip2(&(dice){.state = seed}, &is_valid);
        if (wrong)
            fail_msg("seed %" PRIu64 ": the %s kernel differs from libbz2", seed, wrong);
        valid += is_valid;
    }
    assert_in_range(valid, 300, 700);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_of_every_level_and_alphabet),
        cmocka_unit_test(one_byte_runs_and_periods),
        cmocka_unit_test(a_block_may_fill_its_level_and_no_more),
        cmocka_unit_test(a_randomised_block),
        cmocka_unit_test(any_byte_cut_or_changed),
        cmocka_unit_test(odd_and_damaged_blocks_with_the_right_crc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
