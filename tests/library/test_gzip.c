/* One gzip or zlib stream on several threads. */
#include "deflate_cases.h"
#include "unit.h"

TEST(a_block_inflates_as_in_zlib) {
    static const char *const kernels[] = {"avx2", "sse2", "neon", "portable"};
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        setenv("RECSEP_KERNEL", kernels[i], 1);
        if (strcmp(recsep_kernel(), kernels[i]) != 0)
            continue;
        size_t guessed = 0;
        for (uint64_t seed = 0; seed < 1000; seed++) {
            const char *difference = compare_a_block(&(dice){.state = seed}, &guessed);
            if (difference)
                fail_msg("%s, seed %" PRIu64 ": %s", kernels[i], seed, difference);
        }
        assert_true(guessed > 30000);
    }
    unsetenv("RECSEP_KERNEL");
}

TEST(sound_and_damaged_members_inflate_as_in_zlib) {
    size_t guessed = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        dice chance = {.state = seed};
        bool gzip = seed % 3;
        bytes text = {0};
        bytes stored = random_members(&chance, gzip, &text);
        for (int round = 0; round < 6; round++) {
            bytes copy = {0};
            append(&copy, stored.data, stored.size);
            if (round > 1)
                damage(&chance, &copy);
            const char *difference = compare_members(&chance, &copy, gzip, &guessed);
            if (difference)
                fail_msg("seed %" PRIu64 ", round %d: %s", seed, round, difference);
            clear(&copy);
        }
        clear(&stored);
        clear(&text);
    }
    assert_true(guessed > 1000000);
}

TEST(each_route_gives_the_records_and_checks_the_sum) {
    for (uint64_t seed = 0; seed < 2 * ROUTES; seed++) {
        dice chance = {.state = seed};
        bool gzip = seed / ROUTES;
        test_case plain = {0};
        set(&plain, "delimiter", "\n");
        test_case stored = plain;
        stored.input = random_members(&chance, gzip, &plain.input);
        way how = {.route = (route)(seed % ROUTES),
                   .columns = RECSEP_OFFSETS,
                   .push = seed % 2,
                   .threads = 2 + seed % 3,
                   .chunk_size = 1000 + roll(&chance, 3000),
                   .name = gzip ? "a.gz" : "a.zz"};
        outcome wanted = split_naively(&plain, how.columns);
        outcome got = {0};
        read_case(&stored, how, &got);
        assert_int_equal(got.status, RECSEP_OK);
        assert_true(same_bytes(&got.records, &wanted.records));
        clear(&got.records);

        stored.input.data[stored.input.size - (gzip ? 5 : 1)] ^= 1;
        read_case(&stored, how, &got);
        assert_holds(got.error.message, "corrupt");
        assert_true(starts_with_bytes(&wanted.records, &got.records));
        clear(&got.records);
        clear(&wanted.records);
        clear(&stored.input);
        clear(&plain.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_inflates_as_in_zlib),
        cmocka_unit_test(sound_and_damaged_members_inflate_as_in_zlib),
        cmocka_unit_test(each_route_gives_the_records_and_checks_the_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
