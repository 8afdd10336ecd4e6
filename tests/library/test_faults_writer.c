/* Writes, under each fault. */
#include "faults.h"
#include "files.h"
#include "writing.h"

#include <sys/mman.h>
#include <unistd.h>

static const recsep_destination to_file = {.kind = RECSEP_TO_FILE, .name = "out"};
static const recsep_destination to_parts = {.kind = RECSEP_TO_DIRECTORY, .name = "out"};

static void sweep_files(const test_case *one, const char *words, recsep_destination to) {
    const way how = {.threads = 2};
    recsep_error error;
    assert_int_equal(write_case(one, how, words, to, &error), RECSEP_OK);
    bytes wanted = values_in(to.name, one, NULL);
    assert_true(wanted.size > one->input.size / 2);
    empty_directory(NULL);
    for (sweep turn = {.name = words, .faults = WRITING_FAULTS}; arm_next(&turn);) {
        recsep_status status = write_case(one, how, words, to, &error);
        disarm(&turn, status, &error);
        bytes got = access(to.name, F_OK) ? (bytes){0} : values_in(to.name, one, NULL);
        check_output(&turn, status, &got, &wanted);
        assert_int_equal(names_in(".", true) + names_in(to.name, true), 0);
        if (status && to.kind == RECSEP_TO_FILE)
            assert_true(!got.size || got.size == wanted.size);
        else if (status)
            assert_int_equal(access("out/_SUCCESS", F_OK), -1);
        clear(&got);
        empty_directory(NULL);
    }
    clear(&wanted);
}

TEST(each_fault_leaves_only_whole_files) {
    test_case one = table_of(60);
    sweep_files(&one, "raw=true parts=2 compress=zlib", to_parts);
    sweep_files(&one, "output-delimiter=|| size=1K suffix=.zst", to_parts);
    sweep_files(&one, "own-delimiters=true", to_file);
    one.count = 0;
    set(&one, "regex", "\\|\\|(?!x)");
    sweep_files(&one, "raw=true records=40", to_parts);
    clear(&one.input);
}

TEST(blocks_that_are_under_way_survive_a_fault) {
    test_case one = {0};
    for (size_t i = 0; i < 9 << 10; i++) {
        char line[1025];
        snprintf(line, sizeof line, "%1023zu\n", i);
        append_text(&one.input, line);
    }
    sweep_files(&one, "raw=true", (recsep_destination){.kind = RECSEP_TO_FILE, .name = "out.lz4"});
    clear(&one.input);
}

TEST(each_encoder_survives_each_fault) {
    static const char *const names[] = {"a.gz", "a.bz2", "a.xz", "a.lz4", "a.snappy"};
    test_case one = table_of(20);
    for (size_t i = 0; i < LENGTH(names); i++)
        sweep_files(&one, "raw=true",
                    (recsep_destination){.kind = RECSEP_TO_FILE, .name = names[i]});
    clear(&one.input);
}

static test_case people(void) {
    test_case one = {0};
    append_text(&one.input, "id,name,born\n");
    for (size_t row = 0; row < 10; row++)
        append_text(&one.input, "1.5,\"Ash, \"\"A\"\"\",2031-05-03\n2,\x1B[1m\xC3\xA9lm,\n");
    return one;
}

TEST(parts_with_headers_survive_each_fault) {
    test_case one = people();
    sweep_files(&one, "raw=true header=1 records=8", to_parts);
    set(&one, "table", "true");
    sweep_files(&one, "records=8", to_parts);
    sweep_files(&one, "format=jsonl", to_file);
    clear(&one.input);
}

typedef recsep_status writing(const test_case *one, way how, const char *words,
                              recsep_destination to, recsep_error *error);

/* Has the library write a table that comes to it as Arrow's. */
static recsep_status write_as_arrow(const test_case *one, way how, const char *words,
                                    recsep_destination to, recsep_error *error) {
    session input;
    struct ArrowArrayStream stream = {0};
    recsep_table *table = NULL;
    recsep_writer *writer = NULL;
    bool failed = open_session(&input, one, how, error) ||
                  !(table = recsep_read_table(input.reader, RECSEP_ARROW_STRING, error)) ||
                  recsep_table_export(table, &stream, error) ||
                  !(writer = writer_with(words, error)) ||
                  recsep_write_arrow(writer, NULL, &stream, &to, error);
    /* To the writer, a stream that fails has stopped it. */
    if (failed && error->status == RECSEP_STOPPED && recsep_arrow_error(&stream))
        *error = *recsep_arrow_error(&stream);
    recsep_writer_free(writer);
    if (stream.release)
        stream.release(&stream);
    recsep_table_free(table);
    close_session(&input);
    return failed ? error->status : RECSEP_OK;
}

/* Leaves the file empty. */
static bytes take_content(int file) {
    char text[4096];
    bytes content = {0};
    ssize_t size = pread(file, text, sizeof text, 0);
    assert_in_range(size, 0, sizeof text - 1);
    append(&content, text, (size_t)size);
    assert_true(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
    return content;
}

/* A match goes without its colour if there is no memory to find it again. */
static bytes without_colours(bytes text) {
    size_t kept = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '\x1B')
            at += strcspn(text.data + at, "m");
        else
            text.data[kept++] = text.data[at];
    }
    text.size = kept;
    return text;
}

TEST(each_format_survives_each_fault) {
    static const struct {
        const char *options, *words, *part;
        writing *write_it;
    } cases[] = {
        {"", "format=jsonl with=path,number", "{\"path\":\"input\",\"number\":21,", write_case},
        {"", "terminal=true with=path", "\\x1b[1m", write_case},
        {"match=A\\w+", "highlight=match context-of=match before=1 after=1", "mAsh\x1B[",
         write_case},
        {"contains=lm", "context-of=contains before=3 with=number colons=true", "20-1.5",
         write_case},
        {"table=true", "format=tsv with=number", "21\t2", write_case},
        {"table=true", "format=jsonl", "\"born\":null}", write_case},
        {"table=true", "terminal=true", "\\x1b[1m", write_case},
        {"table=true", "format=csv", "1.5,\"Ash, \"\"A\"\"\",2031-05-03\n", write_as_arrow},
        {"table=true", "format=jsonl", "\"born\":null}", write_as_arrow},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char options[80];
        test_case one = people();
        snprintf(options, sizeof options, "%s", cases[i].options);
        set_words(&one, options);
        const way how = {.threads = 2, .chunk_size = 200};
        recsep_error error = {0};
        recsep_destination to = {RECSEP_TO_DESCRIPTOR, "out", .descriptor = memfd_create("out", 0)};
        if (cases[i].write_it(&one, how, cases[i].words, to, &error))
            fail_msg("%s: %s", cases[i].words, error.message);
        bytes wanted = take_content(to.descriptor);
        assert_holds(wanted.data, cases[i].part);
        wanted = without_colours(wanted);
        for (sweep turn = {.name = cases[i].words, .faults = WRITING_FAULTS}; arm_next(&turn);) {
            recsep_status status = cases[i].write_it(&one, how, cases[i].words, to, &error);
            disarm(&turn, status, &error);
            bytes got = without_colours(take_content(to.descriptor));
            check_output(&turn, status, &got, &wanted);
            clear(&got);
        }
        close(to.descriptor);
        clear(&wanted);
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_leaves_only_whole_files),
        cmocka_unit_test(blocks_that_are_under_way_survive_a_fault),
        cmocka_unit_test(each_encoder_survives_each_fault),
        cmocka_unit_test(parts_with_headers_survive_each_fault),
        cmocka_unit_test(each_format_survives_each_fault),
    };
    return cmocka_run_group_tests(tests, enter_own_directory, leave_own_directory);
}
