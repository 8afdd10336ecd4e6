#include "unit.h"

#include <bzlib.h>

static test_case stored_as(const char *codec, const test_case *plain, size_t member_size,
                           bytes *boundaries) {
    test_case stored = *plain;
    stored.input = compressed(codec, &plain->input, member_size, boundaries);
    return stored;
}

TEST(every_rule_reads_the_same_through_every_codec) {
    for (uint64_t seed = 0; seed < (uint64_t)RULES * LENGTH(all_codecs) * 2; seed++) {
        dice chance = {.state = seed};
        const char *codec = all_codecs[seed % LENGTH(all_codecs)];
        test_case plain = random_case(&chance, (enum rule)(seed % RULES), true);
        test_case stored =
            stored_as(codec, &plain, 1 + plain.input.size / (1 + roll(&chance, 6)), NULL);
        const char *wrong = find_disagreement(&chance, &stored, &plain, name_for(codec));
        if (wrong)
            fail_msg("seed %" PRIu64 ", %s: %s went wrong", seed, codec, wrong);
        clear(&plain.input);
        clear(&stored.input);
    }
}

TEST(ranges_of_large_block_files_are_exact) {
    for (uint64_t seed = 0; seed < RULES; seed++) {
        dice chance = {.state = seed + 100};
        const char *codec = seed % 2 ? "bgzf" : "bzip2";
        test_case plain = random_case(&chance, (enum rule)seed, false);
        size_t unit = plain.input.size;
        /* Noise keeps the file large enough for a range to jump into. */
        for (size_t i = 0; i < (seed % 2 ? 1500U : 400U); i++) {
            char noise[400];
            for (size_t at = 0; at < sizeof noise; at++)
                noise[at] = (char)('A' + roll(&chance, 26));
            append(&plain.input, noise, sizeof noise);
            size_t from = roll(&chance, unit + 1);
            memcpy(noise, plain.input.data + from, MIN(unit - from, 60));
            append(&plain.input, noise, seed == XML || seed == JSON ? 0 : MIN(unit - from, 60));
            append_text(&plain.input, seed == XML    ? "<r>a</r>"
                                      : seed == JSON ? "[{\"k\":[1]},[2]]{\"k\":[3]}"
                                                     : "\n");
        }
        test_case stored = stored_as(codec, &plain, 9000, NULL);
        const char *wrong = find_disagreement(&chance, &stored, &plain, name_for(codec));
        if (wrong)
            fail_msg("seed %" PRIu64 ": %s went wrong", seed, wrong);
        clear(&plain.input);
        clear(&stored.input);
    }
}

TEST(a_cut_inside_a_member_is_an_error) {
    test_case plain = table_of(30);
    outcome whole = split_naively(&plain, 0);
    for (size_t i = 0; i < LENGTH(all_codecs); i++) {
        bytes boundaries = {0};
        test_case stored = stored_as(all_codecs[i], &plain, 300, &boundaries);
        for (size_t full = stored.input.size; --stored.input.size;) {
            outcome got = {0};
            size_t size = stored.input.size;
            read_case(&stored,
                      (way){.name = name_for(all_codecs[i]), .route = (route)(size % ROUTES)},
                      &got);
            bool cut_inside = !boundaries.data[size];
            if (got.status != (cut_inside ? RECSEP_BAD_DATA : RECSEP_OK) ||
                (cut_inside && !starts_with_bytes(&whole.records, &got.records)))
                fail_msg("%s cut at %zu of %zu gives status %d", all_codecs[i], size, full,
                         got.status);
            clear(&got.records);
        }
        clear(&boundaries);
        clear(&stored.input);
    }
    clear(&whole.records);
    clear(&plain.input);
}

TEST(only_zeros_may_follow_the_end) {
    test_case plain = table_of(30);
    for (size_t i = 0; i < LENGTH(all_codecs); i++) {
        for (size_t chunk_size = 0; chunk_size < 12; chunk_size++) {
            test_case stored = stored_as(all_codecs[i], &plain, 300 + chunk_size, NULL);
            append(&stored.input, "\0\0\0\0\0\0\0\0", chunk_size % 3 * 4);
            append(&stored.input, "x", chunk_size % 2);
            outcome got = {0};
            read_case(&stored, (way){.name = name_for(all_codecs[i]), .chunk_size = chunk_size},
                      &got);
            assert_int_equal(got.status, chunk_size % 2 ? RECSEP_BAD_DATA : RECSEP_OK);
            assert_int_equal(got.count, 30);
            clear(&got.records);
            clear(&stored.input);
        }
    }
    clear(&plain.input);
}

TEST(a_flipped_bit_never_changes_records_in_silence) {
    test_case plain = table_of(20);
    outcome whole = split_naively(&plain, 0);
    for (size_t i = 0; i < LENGTH(all_codecs); i++) {
        if (strcmp(all_codecs[i], "hadoop-lz4") == 0 || strcmp(all_codecs[i], "snappy") == 0)
            continue; /* they have no checksum */
        test_case stored = stored_as(all_codecs[i], &plain, 400, NULL);
        for (size_t at = 0; at < stored.input.size; at++) {
            outcome got = {0};
            char *byte = &stored.input.data[at];
            *byte = (char)(*byte ^ 1 << at % 8);
            read_case(&stored, (way){.name = name_for(all_codecs[i])}, &got);
            *byte = (char)(*byte ^ 1 << at % 8);
            if (got.status != RECSEP_BAD_DATA &&
                (got.status || !same_bytes(&got.records, &whole.records)))
                fail_msg("%s with byte %zu changed gives status %d", all_codecs[i], at, got.status);
            clear(&got.records);
        }
        clear(&stored.input);
    }
    clear(&whole.records);
    clear(&plain.input);
}

/* A block lists the bytes that it uses, 16 to a word, so the right bytes spell the block magic. */
TEST(a_false_magic_inside_a_bzip2_block_is_passed_over) {
    static const unsigned words[] = {0x3141, 0x5926, 0x5359};
    char used[48];
    size_t count = 0;
    for (unsigned i = 0; i < 48; i++)
        if (words[i / 16] >> (15 - i % 16) & 1)
            used[count++] = (char)(0x30 + i);
    test_case plain = {0};
    set(&plain, "delimiter", (char[]){used[0], 0});
    dice chance = {.state = 5};
    for (size_t i = 0, last = 0; i < 250000; i++)
        append(&plain.input, &used[last = (last + 1 + roll(&chance, count - 1)) % count], 1);
    test_case stored = plain;
    stored.input = (bytes){0};
    append(&stored.input, plain.input.data, plain.input.size);
    unsigned size = (unsigned)stored.input.size;
    assert_int_equal(
        BZ2_bzBuffToBuffCompress(stored.input.data, &size, plain.input.data, size, 1, 0, 0), BZ_OK);
    stored.input.size = size;
    uint64_t window = 0;
    size_t magics = 0;
    for (size_t bit = 0; bit < (size_t)size * 8; bit++) {
        window = window << 1 | (uint64_t)(stored.input.data[bit / 8] >> (7 - bit % 8) & 1);
        magics += (window & 0xFFFFFFFFFFFF) == 0x314159265359;
    }
    assert_int_equal(magics, 6); /* three blocks */
    for (int round = 0; round < 3; round++)
        assert_null(find_disagreement(&chance, &stored, &plain, NULL));
    clear(&plain.input);
    clear(&stored.input);
}

TEST(a_range_of_a_block_file_reads_little_else) {
    test_case plain = table_of(200000);
    for (size_t i = 0; i < 2; i++) {
        test_case stored = stored_as(i ? "bzip2" : "bgzf", &plain, 50000, NULL);
        size_t bytes_read = 0;
        size_t start = stored.input.size * 3 / 4;
        outcome got = {0};
        read_in_ranges(&stored, (way){.route = FROM_SIZED_CALLBACK, .bytes_read = &bytes_read},
                       (uint64_t[]){start, start + 50000}, 1, &got);
        assert_in_range(got.count, 1000, 10000);
        assert_in_range(bytes_read, 50000, stored.input.size / 3);
        clear(&got.records);
        clear(&stored.input);
    }
    clear(&plain.input);
}

TEST(keys_increase_across_the_ranges_of_a_compressed_file) {
    test_case plain = table_of(20000);
    test_case stored = stored_as("bzip2", &plain, 20000, NULL);
    uint64_t count = 0;
    uint64_t next = 0;
    for (size_t start = 0; start < stored.input.size; start += 17000) {
        char range[48];
        snprintf(range, sizeof range, "%zu:%zu", start, start + 17000);
        session open;
        recsep_error error;
        assert_int_equal(
            open_session(&open, &stored, (way){.columns = RECSEP_KEYS, .range = range}, &error), 0);
        for (recsep_batch *batch; !recsep_next(open.reader, &batch, NULL) && batch;
             recsep_release(batch))
            for (size_t i = 0; i < batch->count; next = batch->offsets[i++] + 1, count++)
                assert_true(batch->offsets[i] >= next);
        close_session(&open);
    }
    assert_int_equal(count, 20000);
    clear(&plain.input);
    clear(&stored.input);
}

TEST(a_gzip_header_may_arrive_in_pieces) {
    test_case plain = table_of(5);
    test_case member = stored_as("gzip", &plain, 1000, NULL);
    test_case stored = plain;
    stored.input = (bytes){0};
    append(&stored.input, "\x1F\x8B\x08\x1C\0\0\0\0\0\3\2\0ab", 14);
    for (size_t i = 0; i < 9000; i++)
        append(&stored.input, i % 4500 == 4499 ? "" : "n", 1);
    append(&stored.input, member.input.data + 10, member.input.size - 10);
    dice chance = {.state = 1};
    for (int round = 0; round < 4; round++)
        assert_null(find_disagreement(&chance, &stored, &plain, NULL));
    clear(&plain.input);
    clear(&member.input);
    clear(&stored.input);
}

TEST(nested_codecs_read_the_same_in_every_way) {
    size_t count = LENGTH(all_codecs);
    for (uint64_t seed = 0; seed < count * count; seed++) {
        dice chance = {.state = seed};
        test_case plain = random_case(&chance, (enum rule)(seed % RULES), true);
        const char *codecs[] = {all_codecs[seed % count], all_codecs[seed / count]};
        test_case inner = stored_as(codecs[0], &plain, 1 + plain.input.size / 3, NULL);
        test_case stored =
            stored_as(codecs[1], &inner, 1 + inner.input.size / (1 + roll(&chance, 6)), NULL);
        char name[40];
        snprintf(name, sizeof name, "a%s%s", name_for(codecs[0]), name_for(codecs[1]));
        const char *wrong = find_disagreement(&chance, &stored, &plain, name);
        if (wrong)
            fail_msg("seed %" PRIu64 ", %s: %s went wrong", seed, name, wrong);
        clear(&plain.input);
        clear(&inner.input);
        clear(&stored.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_reads_the_same_through_every_codec),
        cmocka_unit_test(ranges_of_large_block_files_are_exact),
        cmocka_unit_test(a_cut_inside_a_member_is_an_error),
        cmocka_unit_test(only_zeros_may_follow_the_end),
        cmocka_unit_test(a_flipped_bit_never_changes_records_in_silence),
        cmocka_unit_test(a_false_magic_inside_a_bzip2_block_is_passed_over),
        cmocka_unit_test(a_range_of_a_block_file_reads_little_else),
        cmocka_unit_test(keys_increase_across_the_ranges_of_a_compressed_file),
        cmocka_unit_test(a_gzip_header_may_arrive_in_pieces),
        cmocka_unit_test(nested_codecs_read_the_same_in_every_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
