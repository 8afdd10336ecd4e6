/* Reads of records, under each fault. */
#include "faults.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void in_parts(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    read_after_first_pass(stored, how, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

static void in_ranges(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    how.columns = 0;
    read_in_ranges(stored, how, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

TEST(each_rule_and_codec_survives_each_fault) {
    for (size_t i = 0; i < RULES + LENGTH(all_codecs); i++) {
        dice chance = {.state = i};
        test_case plain = {0};
        outcome wanted = {0};
        while (wanted.status || wanted.count < 5 || plain.input.size < 1500 ||
               plain.input.size > 4000) {
            clear(&plain.input);
            clear(&wanted.records);
            plain = random_case(&chance, (enum rule)(i % RULES), true);
            wanted = split_naively(&plain, 0);
        }
        const char *codec = i < RULES ? NULL : all_codecs[i - RULES];
        test_case stored = plain;
        if (codec)
            stored.input = compressed(codec, &plain.input, 1000, NULL);
        way how = {.route = FROM_FILE,
                   .push = i % 2,
                   .threads = 3,
                   .chunk_size = 256,
                   .name = codec ? name_for(codec) : "plain"};
        reading *const readings[] = {read_case, through_a_pipe, in_parts, in_ranges};
        for (size_t r = 0; r < LENGTH(readings); r++)
            sweep_reading(readings[r], &stored, how, &wanted);
        if (codec)
            clear(&stored.input);
        clear(&plain.input);
        clear(&wanted.records);
    }
}

/* The second case is a table, and the third is compressed. */
TEST(a_tail_survives_each_fault) {
    for (size_t i = 0; i < 3; i++) {
        test_case one = {0};
        append_text(&one.input, "n,m\n");
        for (size_t line = 0; line < 300; line++)
            append_text(&one.input, "1,22\n");
        outcome wanted = {0};
        for (size_t line = 0; line < 70; line++)
            add_record(&wanted, 0, (record){.value = "1,22", .size = 4});
        set(&one, "tail", "70");
        set(&one, "table", i == 1 ? "true" : "false");
        bytes plain = one.input;
        if (i == 2)
            one.input = compressed("bgzf", &plain, 200, NULL);
        way how = {
            .route = FROM_FILE, .push = i % 2, .threads = 3, .chunk_size = 128, .name = "end"};
        sweep_reading(read_case, &one, how, &wanted);
        sweep_reading(through_a_pipe, &one, how, &wanted);
        if (i == 2)
            clear(&plain);
        clear(&one.input);
        clear(&wanted.records);
    }
}

/* After the old records the file is truncated, and then its name passes to two others. The wait for
 * the old one to fall silent is long, so the read stops at the record before. */
static void following(const test_case *stored, way how, outcome *got) {
    session open;
    const char *path = open.inputs[0].path;
    char moved[300] = "";
    got->status = open_session(&open, stored, how, &got->error);
    for (recsep_batch *batch; !got->status && got->count < 4 &&
                              !(got->status = recsep_next(open.reader, &batch, &got->error));
         recsep_release(batch)) {
        for (size_t i = 0; i < batch->count; i++)
            add_record(got, 0,
                       (record){.value = batch->data + batch->starts[i],
                                .size = batch->ends[i] - batch->starts[i]});
        if (got->count != 3)
            continue;
        snprintf(moved, sizeof moved, "%s.1", path);
        write_text_file(path, "2 b\n");
        for (size_t turn = 0; turn < 2; turn++) {
            rename(path, moved);
            write_text_file(path, "");
        }
    }
    close_session(&open);
    unlink(moved);
}

TEST(following_survives_each_fault) {
    test_case one = {0};
    for (size_t line = 0; line < 40; line++)
        append_text(&one.input, "1 a\n");
    set(&one, "starts-with", "\\d");
    set(&one, "tail", "3");
    set(&one, "follow", "true");
    set(&one, "flush-after", "0");
    outcome wanted = {0};
    for (size_t i = 0; i < 4; i++)
        add_record(&wanted, 0, (record){.value = i < 3 ? "1 a" : "2 b", .size = 3});
    for (size_t threads = 1; threads <= 3; threads += 2)
        sweep_reading(following, &one,
                      (way){.route = FROM_PATH,
                            .threads = threads,
                            .chunk_size = threads == 1 ? 32 : 2,
                            .name = ".log"},
                      &wanted);
    clear(&one.input);
    clear(&wanted.records);
}

static void in_shards(const test_case *stored, way how, outcome *got) {
    read_in_shards(stored, how, 3, got);
}

static bool suits_a_sweep_reading(const file_set *files, const outcome *wanted, size_t round) {
    const test_case *plain = files->plain;
    bool suits = !wanted->status && wanted->count >= 5 && setting(plain, "errors") &&
                 (round % 2 || setting(plain, "ignore-case"));
    for (const test_case *one = plain; one; one = one->next)
        suits &= one->input.size > 50 && one->input.size < 1500;
    return suits && !same_bytes(&plain->input, &files->stored->input);
}

/* The first input is in UTF-16, and the second is compressed. */
TEST(several_files_survive_each_fault) {
    const unsigned columns = RECSEP_NUMBERS | RECSEP_DELIMITERS;
    for (size_t rule = 0; rule < RULES; rule++) {
        dice chance = {.state = rule};
        file_set files = {0};
        outcome wanted = {0};
        while (!suits_a_sweep_reading(&files, &wanted, rule)) {
            clear_files(&files);
            clear(&wanted.records);
            random_files(&chance, (enum rule)rule, 3, true, &files);
            if (setting(files.plain, "errors"))
                wanted = split_naively(files.plain, columns);
        }
        bytes second = files.stored[1].input;
        files.stored[1].input = compressed(rule % 2 ? "gzip" : "bgzf", &second, 300, NULL);
        clear(&second);
        way how = {.route = rule % 2 ? FROM_FILE : FROM_PATH,
                   .columns = columns,
                   .push = rule / 2 % 2,
                   .threads = 3,
                   .chunk_size = 256,
                   .name = "several"};
        sweep_reading(read_case, files.stored, how, &wanted);
        sweep_reading(in_shards, files.stored, how, &wanted);
        clear_files(&files);
        clear(&wanted.records);
    }
}

static void as_arrow(const test_case *stored, way how, outcome *got) {
    session open;
    struct ArrowArrayStream stream = {0};
    struct ArrowSchema schema = {0};
    got->status = open_session(&open, stored, how, &got->error);
    if (!got->status)
        got->status = recsep_export_arrow(open.reader, "value,path,offset",
                                          RECSEP_ARROW_STRING_VIEW, &stream, &got->error);
    int number = got->status ? 0 : stream.get_schema(&stream, &schema);
    for (struct ArrowArray array;
         schema.release && !(number = stream.get_next(&stream, &array)) && array.release;
         array.release(&array))
        got->count += (uint64_t)array.length;
    if (number)
        got->status = number == ENOMEM ? RECSEP_NO_MEMORY
                      : number == EIO  ? RECSEP_SYSTEM_ERROR
                                       : RECSEP_BAD_DATA;
    if (schema.release)
        schema.release(&schema);
    if (stream.release)
        stream.release(&stream);
    close_session(&open);
}

TEST(large_files_encodings_and_arrow_survive_each_fault) {
    static const char *const encodings[] = {"bytes", "utf-8", "latin1"};
    for (size_t i = 0; i < LENGTH(encodings); i++) {
        test_case one = table_of(2000);
        set(&one, "encoding", encodings[i]);
        set(&one, "errors", "replace");
        way how = {.route = FROM_FILE,
                   .columns = RECSEP_TEXT | RECSEP_OFFSETS,
                   .threads = 3,
                   .chunk_size = 4096,
                   .name = "table"};
        outcome wanted = split_naively(&one, how.columns);
        sweep_reading(read_case, &one, how, &wanted);
        clear(&wanted.records);
        sweep_reading(as_arrow, &one, how, &wanted);
        clear(&one.input);
    }
}

TEST(less_usual_work_survives_each_fault) {
    static const struct {
        const char *options, *unit;
        size_t repeats;
        uint64_t count;
    } cases[] = {
        {"json=.a[].b", "{\"x\":[1],\"a\":[{\"b\":\"]\"},{\"b\":[{},2]}]}\n", 20, 40},
        {"json=. tail=3 skip-footer=2", "{\"a\":[1,\"}\"]} ", 40, 3},
        {"errors=replace keep=end", "caf\xE9 au lait\n", 40, 40},
        {"encoding=gbk tail=2", "\x93\xFA\x96\x7B\n", 100, 2},
        {"mmap=true max-length=5 too-long=skip", "short\nfar too long\n", 30, 30},
        {"regex=\\Q^\\E|$\\n", "a^b\n", 40, 80},
        {"match=(a+)+$", "aaaaaaaaaaaaaaaaaaaaaab\naa\n", 2, 2}, /* the DFA */
        {"match=(a+)+\\1$", "aaaaaaaaaaaaaab\naa\n", 2, 2},      /* callouts */
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char words[80];
        test_case one = {0};
        snprintf(words, sizeof words, "%s", cases[i].options);
        set_words(&one, words);
        for (size_t left = cases[i].repeats; left; left--)
            append_text(&one.input, cases[i].unit);
        way how = {.route = FROM_FILE,
                   .columns = RECSEP_TEXT,
                   .threads = 2,
                   .chunk_size = 256,
                   .name = cases[i].options};
        sweep_against_itself(read_case, &one, how, cases[i].count);
        clear(&one.input);
    }
}

static bool take_paths(void *got, recsep_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        add_record(got, 0, (record){.value = batch->path, .size = strlen(batch->path)});
    return true;
}

/* Reads the files that the way's name stands for. */
static void by_name(const test_case *stored, way how, outcome *got) {
    (void)stored;
    recsep_reader *reader = recsep_open(NULL, how.name, &got->error);
    got->status =
        reader ? recsep_run(reader, NULL, take_paths, got, &got->error) : got->error.status;
    recsep_close(reader);
}

TEST(paths_and_globs_survive_each_fault) {
    test_case members[2] = {{.next = &members[1]}};
    append_text(&members[0].input, "1\n");
    append_text(&members[1].input, "2\n3\n");
    bytes zip = archived(ZIP_DEFLATED, members);
    assert_int_equal(mkdir("in", 0700), 0);
    write_file("in/a.zip", &zip);
    write_text_file("in/caf\xE9", "4\n");
    sweep_against_itself(by_name, NULL, (way){.name = "in"}, 4);
    sweep_against_itself(by_name, NULL, (way){.name = "in/a.zip/d/b"}, 2);
    sweep_against_itself(by_name, NULL, (way){.name = "i?/*.zip/**/a"}, 1);
    clear(&zip);
    clear(&members[0].input);
    clear(&members[1].input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_and_codec_survives_each_fault),
        cmocka_unit_test(a_tail_survives_each_fault),
        cmocka_unit_test(following_survives_each_fault),
        cmocka_unit_test(several_files_survive_each_fault),
        cmocka_unit_test(large_files_encodings_and_arrow_survive_each_fault),
        cmocka_unit_test(less_usual_work_survives_each_fault),
        cmocka_unit_test(paths_and_globs_survive_each_fault),
    };
    return cmocka_run_group_tests(tests, enter_own_directory, leave_own_directory);
}
