/* An archive gives the records of its members, read as files. */
#include "unit.h"

#define CASES 150

static bytes random_archive(dice *chance, const test_case *members, const char **name) {
    enum packing packing = (enum packing)roll(chance, PACKINGS);
    bytes data = archived(packing, members);
    *name = packing == TAR ? "a.tar" : "a.zip";
    if (roll(chance, 2))
        return data;
    bool is_bgzf = roll(chance, 2);
    bytes packed = compressed(is_bgzf ? "bgzf" : "bzip2", &data, 100 + roll(chance, 3000), NULL);
    clear(&data);
    *name = packing == TAR ? "a.tar.bz2" : "a.zip.bz2"; /* a signature comes before the name */
    return packed;
}

static way random_way(dice *chance, const char *name) {
    return (way){.route = (route)roll(chance, ROUTES),
                 .columns = RECSEP_NUMBERS | RECSEP_OFFSETS,
                 .push = roll(chance, 2),
                 .threads = 1 + roll(chance, 4),
                 .chunk_size = roll(chance, 2) ? 0 : 16 + roll(chance, 300),
                 .name = name};
}

TEST(every_rule_gives_what_it_gives_in_files) {
    for (size_t seed = 0; seed < CASES; seed++) {
        dice chance = {.state = seed};
        file_set files = {0};
        random_files(&chance, (enum rule)(seed % RULES), 1 + roll(&chance, MOST_INPUTS), true,
                     &files);
        test_case one = files.stored[0];
        const char *name;
        one.next = NULL;
        one.input = random_archive(&chance, files.stored, &name);
        way how = random_way(&chance, name);
        outcome wanted = split_naively(files.plain, how.columns);
        outcome got = {0};
        read_case(&one, how, &got);
        if (!got.status != !wanted.status ||
            (!got.status && !same_bytes(&got.records, &wanted.records)))
            fail_msg("seed %zu gives status %d: %s", seed, got.status, got.error.message);
        clear(&got.records);
        clear(&wanted.records);
        clear(&one.input);
        clear_files(&files);
    }
}

/* A tar has no checksum of its members, so its own bytes are only cut. */
TEST(damage_is_an_error_or_changes_no_record) {
    test_case members[3] = {{.next = &members[1]}, {.next = &members[2]}};
    for (size_t i = 0; i < 300; i++)
        append_text(&members[i % 7 % 3].input, i % 2 ? "some\n" : "more lines\n");
    outcome wanted = split_naively(members, 0);
    for (size_t seed = 0; seed < (size_t)10 * CASES; seed++) {
        dice chance = {.state = seed};
        enum packing packing = (enum packing)(seed % PACKINGS);
        test_case one = {.input = archived(packing, members)};
        size_t at = 1 + roll(&chance, one.input.size - 1);
        bool is_cut = packing == TAR || roll(&chance, 3) == 0;
        if (is_cut)
            one.input.size = at;
        else
            one.input.data[at] = (char)(one.input.data[at] ^ 1 << roll(&chance, 8));
        way how = random_way(&chance, packing == TAR ? "a.tar" : "a.zip");
        how.columns = 0;
        outcome got = {0};
        read_case(&one, how, &got);
        if (got.status ? got.status != RECSEP_BAD_DATA ||
                             (is_cut && !starts_with_bytes(&wanted.records, &got.records))
                       : !same_bytes(&wanted.records, &got.records))
            fail_msg("seed %zu, byte %zu gives status %d: %s", seed, at, got.status,
                     got.error.message);
        clear(&got.records);
        clear(&one.input);
    }
    clear(&wanted.records);
    for (size_t i = 0; i < LENGTH(members); i++)
        clear(&members[i].input);
}

TEST(a_members_batch_outlives_its_reader) {
    test_case members[2] = {{.next = &members[1]}};
    append_text(&members[1].input, "x\n");
    bytes zip = archived(ZIP_DEFLATED, members);
    recsep_reader *reader = recsep_open(NULL, NULL, NULL);
    recsep_batch *batch;
    assert_int_equal(recsep_add_memory(reader, "a.zip", zip.data, zip.size, NULL), RECSEP_OK);
    assert_int_equal(recsep_next(reader, &batch, NULL), RECSEP_OK);
    assert_int_equal(recsep_next(reader, &(recsep_batch *){0}, NULL), RECSEP_OK);
    recsep_progress progress = recsep_get_progress(reader);
    recsep_close(reader);
    assert_string_equal(batch->path, "a.zip/d/b");
    assert_int_equal(batch->file, 0);
    assert_int_equal(progress.files, 1);
    assert_int_equal(progress.bytes, zip.size);
    recsep_release(batch);
    clear(&zip);
    clear(&members[1].input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_gives_what_it_gives_in_files),
        cmocka_unit_test(damage_is_an_error_or_changes_no_record),
        cmocka_unit_test(a_members_batch_outlives_its_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
