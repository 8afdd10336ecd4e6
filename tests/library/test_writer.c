/* The writer: what it writes reads back, whatever the rule or the destination. */
#include "faults.h" /* for its fsync, which does not wait */
#include "files.h"
#include "writing.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds_text(const char *path, const char *wanted) {
    char text[200] = "";
    int file = open(path, O_RDONLY);
    assert_true(file >= 0 && read(file, text, sizeof text - 1) >= 0);
    close(file);
    assert_string_equal(text, wanted);
}

static const recsep_destination to_file = {.kind = RECSEP_TO_FILE, .name = "out"};
static const recsep_destination to_parts = {.kind = RECSEP_TO_DIRECTORY, .name = "out"};

/* ---- A reader's records ---- */

static void drop_selection(test_case *one) {
    size_t kept = 0;
    for (size_t i = 0; i < one->count; i++)
        if (recsep_option_find(one->settings[i].name)->group != RECSEP_GROUP_SELECTION &&
            strcmp(one->settings[i].name, "comment") != 0)
            one->settings[kept++] = one->settings[i];
    one->count = kept;
}

TEST(what_is_written_reads_back_or_is_refused) {
    static const char *const layouts[] = {"raw=true", "own-delimiters=true", "output-delimiter=a|"};
    static const char *const limits[] = {"records=3", "size=90", "parts=3", "compress=none"};
    size_t tried[RULES][LENGTH(layouts)] = {0};
    size_t written[RULES][LENGTH(layouts)] = {0};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        dice chance = {.state = seed * 0x9E3779B97F4A7C15U};
        enum rule rule = (enum rule)(seed % RULES);
        file_set files;
        random_files(&chance, rule, 1 + roll(&chance, 2), true, &files);
        test_case *one = files.stored;
        size_t layout = roll(&chance, LENGTH(layouts));
        size_t limit = roll(&chance, LENGTH(limits));
        if (layout == 0)
            drop_selection(one);
        char words[80];
        snprintf(words, sizeof words, "%s %s", layouts[layout], limits[limit]);
        way how = {.threads = 1 + roll(&chance, 3), .chunk_size = roll(&chance, 200)};
        bytes wanted = {0};
        bool readable = read_values(one, &wanted) == RECSEP_OK;
        recsep_error error;
        recsep_status status = write_case(one, how, words, limit < 3 ? to_parts : to_file, &error);
        bytes got = status ? (bytes){0} : values_in("out", one, layout == 2 ? "a|" : NULL);
        bool right = !status    ? readable && same_bytes(&got, &wanted)
                     : readable ? strstr(error.message, "read back") != NULL
                                : true;
        if (!right || names_in(".", true) || names_in("out", true)) {
            print_case(one);
            fail_msg("seed %" PRIu64 ", %s: %s", seed, words, status ? error.message : "differs");
        }
        assert_int_equal(access(limit < 3 ? "out/_SUCCESS" : "out", F_OK) == 0, !status);
        tried[rule][layout] += readable;
        written[rule][layout] += !status;
        clear(&got);
        clear(&wanted);
        clear_files(&files);
        empty_directory(NULL);
    }
    /* Refusing is no way to pass. */
    for (size_t rule = 0; rule < RULES; rule++)
        for (size_t layout = 0; layout < LENGTH(layouts); layout++)
            assert_in_range(100 * written[rule][layout] / tried[rule][layout], layout ? 30 : 80,
                            100);
}

TEST(a_file_is_replaced_only_on_request_and_only_by_a_whole_one) {
    test_case one = {0};
    recsep_error error;
    append_text(&one.input, "old\n");
    assert_int_equal(write_case(&one, (way){0}, "", to_file, &error), RECSEP_OK);
    assert_int_equal(chmod("out", 0600), 0);
    append_text(&one.input, "a,b\n");
    assert_int_equal(write_case(&one, (way){0}, "", to_file, &error), RECSEP_SYSTEM_ERROR);
    assert_int_equal(error.system_error, EEXIST);
    assert_int_equal(
        write_case(&one, (way){0}, "overwrite=true output-delimiter=,", to_file, &error),
        RECSEP_BAD_DATA);
    assert_holds(error.message, "byte 4: this record would not read back");
    assert_holds_text("out", "old\n");
    assert_int_equal(write_case(&one, (way){0}, "overwrite=true", to_file, &error), RECSEP_OK);
    assert_holds_text("out", "old\na,b\n");
    struct stat status;
    assert_true(stat("out", &status) == 0 && (status.st_mode & 0777) == 0600);
    clear(&one.input);
}

/* ---- The caller's records ---- */

/* The records are those that '/' separates in `text`. */
static recsep_status write_text(recsep_writer *writer, const char *text, recsep_error *error) {
    uint32_t starts[8];
    uint32_t ends[8];
    recsep_batch batch = {.data = text, .size = strlen(text), .starts = starts, .ends = ends};
    for (size_t at = 0; at <= batch.size; at = ends[batch.count++] + 1) {
        starts[batch.count] = (uint32_t)at;
        ends[batch.count] = (uint32_t)(at + strcspn(text + at, "/"));
    }
    return recsep_write_batch(writer, &batch, error);
}

TEST(a_callers_records_are_written_for_the_options_to_read) {
    static const struct {
        const char *option, *value, *words, *first, *second, *result;
    } cases[] = {
        {"delimiter", "<EOR>", "", "a\n/b", "", "a\n<EOR>b<EOR><EOR>"},
        {"paragraphs", "true", "", "a\nb", "c", "a\nb\n\nc\n\n"},
        {"quote", "\"", "", "\"a\nb\"", "c", "\"a\nb\"\nc\n"},
        {"trim", "false", "format=JSONL", "a\n", "\"",
         "{\"value\":\"a\\n\"}\n{\"value\":\"\\\"\"}\n"},
        {"trim", "false", "limit=3", "a/b", "c/d", "a\nb\nc\n"},
        {"trim", "false", "", "a/b", "c/d\re", "record 4: this record would not read back"},
        {"delimiter", "||", "", "a/b|", "c", "record 2: this record would not read back"},
        {"comment", "#", "", "a", "#b", "record 2: this record would not read back"},
        {"starts-with", "x", "", "x1", "y", "record 2: this record would not read back"},
        {"trim", "false", "", "\x1F\x8B\x08", "a", "record 1: this record would not read back"},
        {"trim", "false", "format=jsonl", "a", "b/\xFF", "record 3: this record is not valid"},
        {"trim", "false", "with=number", "a", "b", "with needs output-delimiter"},
        {"trim", "false", "with=number format=jsonl", "a", "b", "lacks the column number"},
        {"regex", "x+", "", "a", "b", "a regex gives no delimiter"},
        {"trim", "false", "compress=snappy", "a", "b", "the name does not go with its codec"},
        {"trim", "false", "records=1", "a", "b", "need a directory"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        recsep_error error;
        bytes out = {0};
        recsep_destination to = {RECSEP_TO_CALLBACK, "out", .write = gather, .context = &out};
        recsep_options *options = recsep_options_new();
        assert_int_equal(recsep_set(options, cases[i].option, cases[i].value, NULL), RECSEP_OK);
        recsep_writer *writer = writer_with(cases[i].words, &error);
        recsep_write_begin(writer, options, &to, NULL);
        recsep_options_free(options);
        write_text(writer, cases[i].first, NULL);
        write_text(writer, cases[i].second, NULL);
        if (recsep_write_end(writer, &error))
            assert_holds(error.message, cases[i].result);
        else
            assert_string_equal(out.data, cases[i].result);
        assert_int_not_equal(write_text(writer, "late", NULL), RECSEP_OK);
        recsep_writer_free(writer);
        clear(&out);
    }
}

TEST(a_callers_records_are_compressed_in_the_codec_of_the_name) {
    test_case one = table_of(200000);
    bytes wanted = {0};
    read_values(&one, &wanted);
    static const char *const names[] = {"a.deflate", "a.txt.zst", "a.snappy"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        recsep_error error;
        session input;
        assert_int_equal(open_session(&input, &one, (way){0}, &error), RECSEP_OK);
        recsep_writer *writer = writer_with("output-delimiter=||", &error);
        recsep_destination to = {.kind = RECSEP_TO_FILE, .name = names[i]};
        assert_int_equal(recsep_write_begin(writer, NULL, &to, &error), RECSEP_OK);
        for (recsep_batch *batch; !recsep_next(input.reader, &batch, NULL) && batch;
             recsep_release(batch))
            assert_int_equal(recsep_write_batch(writer, batch, &error), RECSEP_OK);
        assert_int_equal(access(to.name, F_OK), -1);
        assert_int_equal(recsep_write_end(writer, &error), RECSEP_OK);
        recsep_writer_free(writer);
        close_session(&input);
        struct stat status;
        assert_true(stat(to.name, &status) == 0 && (size_t)status.st_size < one.input.size);
        bytes got = values_in(to.name, &one, NULL);
        assert_true(same_bytes(&got, &wanted));
        clear(&got);
    }
    clear(&wanted);
    clear(&one.input);
}

TEST(of_two_writers_to_one_place_only_one_succeeds) {
    recsep_error error;
    recsep_writer *writers[5];
    for (size_t i = 0; i < LENGTH(writers); i++)
        writers[i] = recsep_writer_new();
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(recsep_write_begin(writers[i], NULL, &to_file, &error), RECSEP_OK);
        assert_int_equal(write_text(writers[i], &"abc"[i], &error), RECSEP_OK);
    }
    assert_int_equal(recsep_write_end(writers[1], &error), RECSEP_OK);
    assert_int_equal(recsep_write_end(writers[0], &error), RECSEP_SYSTEM_ERROR);
    assert_holds(error.message, "out: the file exists");
    assert_holds_text("out", "bc\n");

    recsep_destination to = {.kind = RECSEP_TO_DIRECTORY, .name = "parts"};
    assert_int_equal(recsep_write_begin(writers[3], NULL, &to, &error), RECSEP_OK);
    assert_int_equal(recsep_write_begin(writers[4], NULL, &to, &error), RECSEP_SYSTEM_ERROR);
    assert_int_equal(recsep_write_end(writers[3], &error), RECSEP_OK);
    for (size_t i = 0; i < LENGTH(writers); i++)
        recsep_writer_free(writers[i]);
    assert_int_equal(names_in(".", true), 0); /* not even of the one that never ended */
}

static bool refuse(void *context, const void *data, size_t size) {
    (void)context, (void)data, (void)size;
    return false;
}

static int64_t fail_halfway(void *input, void *buffer, size_t capacity, uint64_t offset) {
    size_t size = MIN(capacity, ((const bytes *)input)->size / 2 - offset);
    memcpy(buffer, ((const bytes *)input)->data + offset, size);
    return size ? (int64_t)size : -1;
}

TEST(a_stop_by_either_side_is_not_success) {
    test_case one = table_of(30000);
    recsep_error error;
    recsep_destination to = {RECSEP_TO_CALLBACK, "out", .write = refuse};
    assert_int_equal(write_case(&one, (way){0}, "limit=1", to, &error), RECSEP_STOPPED);

    recsep_reader *reader = recsep_open(NULL, NULL, NULL);
    recsep_add_callback(reader, "in", fail_halfway, &one.input, RECSEP_UNKNOWN, NULL);
    recsep_writer *writer = recsep_writer_new();
    assert_int_equal(recsep_write_all(writer, reader, &to_file, &error), RECSEP_STOPPED);
    assert_int_equal(names_in(".", false) + names_in(".", true), 0);
    assert_int_equal(recsep_write_all(writer, reader, &to_file, &error), RECSEP_BAD_OPTION);
    recsep_writer_free(writer);
    recsep_close(reader);
    clear(&one.input);
}

#define IN_EMPTY_DIRECTORY(test) cmocka_unit_test_teardown(test, empty_directory)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EMPTY_DIRECTORY(what_is_written_reads_back_or_is_refused),
        IN_EMPTY_DIRECTORY(a_file_is_replaced_only_on_request_and_only_by_a_whole_one),
        IN_EMPTY_DIRECTORY(a_callers_records_are_written_for_the_options_to_read),
        IN_EMPTY_DIRECTORY(a_callers_records_are_compressed_in_the_codec_of_the_name),
        IN_EMPTY_DIRECTORY(of_two_writers_to_one_place_only_one_succeeds),
        IN_EMPTY_DIRECTORY(a_stop_by_either_side_is_not_success),
    };
    return cmocka_run_group_tests(tests, enter_own_directory, leave_own_directory);
}
