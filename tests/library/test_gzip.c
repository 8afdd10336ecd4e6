/* One gzip or zlib stream on several threads. */
#include "codec/slices.h"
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

static bool count_call(void *context) {
    ++*(int *)context;
    return true;
}

/* A tick may wait for the scheduler's lock, whose holder may wait for the guess to leave the file.
 */
TEST(a_guess_reads_without_running_a_tick) {
    bytes text = {0};
    bytes stored = random_members(&(dice){.state = 1}, true, &text);
    rs_input input = {
        .kind = RS_MEMORY, .memory = (const uint8_t *)stored.data, .size = stored.size};
    int calls = 0;
    rs_source source;
    recsep_error error;
    assert_true(rs_source_open(&source, &input, false,
                               (rs_stop_check){.goes_on = count_call, .context = &calls}, &error));
    rs_slice_pool pool;
    rs_slice_pool_init(&pool, rs_kernel_choose(&error), 1);
    rs_slice *slice = rs_slice_take(&pool, &source);
    slice->offset = 0;
    slice->size = slice->reach = stored.size;
    slice->source = &source;
    rs_slice_offer(slice);
    rs_guess_slice(&pool);
    assert_int_equal(slice->stored.size, stored.size);
    assert_int_equal(calls, 0);
    rs_slice_pool_free(&pool);
    rs_source_close(&source);
    clear(&stored);
    clear(&text);
}

TEST(each_route_gives_the_records_and_checks_the_sum) {
    for (uint64_t seed = 0; seed < 2 * (uint64_t)ROUTES; seed++) {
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
        cmocka_unit_test(a_guess_reads_without_running_a_tick),
        cmocka_unit_test(each_route_gives_the_records_and_checks_the_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
