/* The writer: what it writes reads back, whatever the rule, the destination or the fault. */
#include "unit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Faults, which strike only inside the writer's calls ---- */

typedef enum fault { NONE, ALLOCATION, WRITE, INTERRUPTION, THREAD, FAULTS } fault;

static _Atomic fault armed;
static atomic_long countdown;

static bool strikes(fault kind) {
    return armed == kind && atomic_fetch_sub(&countdown, 1) == 1;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments, fails, failure)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return (fails) ? (failure) : __real_##name arguments;                                      \
    }
#define NO_SPACE (strikes(WRITE) && (errno = ENOSPC))

WRAP(void *, malloc, (size_t size), (size), strikes(ALLOCATION), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), strikes(ALLOCATION), NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), strikes(ALLOCATION), NULL)
WRAP(char *, strdup, (const char *text), (text), strikes(ALLOCATION), NULL)
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size), (memory, alignment, size),
     strikes(ALLOCATION), ENOMEM)
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument), strikes(THREAD), EAGAIN)
/* While interruptions are armed, every write is also short. */
WRAP(ssize_t, write, (int file, const void *data, size_t size),
     (file, data, armed == INTERRUPTION ? size / 2 + size % 2 : size),
     NO_SPACE || (strikes(INTERRUPTION) && (errno = EINTR)), -1)

/* No test here outlives the machine, so none waits for its disk. */
WRAP(int, fsync, (int file), (file), true, NO_SPACE ? -1 : 0)

void *plain_realloc(void *memory, size_t size) {
    return __real_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

/* ---- Helpers. Each test runs in an empty directory. ---- */

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

static int empty_directory(void **unused) {
    (void)unused;
    return nftw(".", remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static size_t names_in(const char *path, bool hidden) {
    size_t count = 0;
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_name[strspn(entry->d_name, ".")] && (entry->d_name[0] == '.') == hidden;
    if (listing)
        closedir(listing);
    return count;
}

/* `words` is "name=value name=value". */
static recsep_writer *writer_with(const char *words, recsep_error *error) {
    recsep_writer *writer = recsep_writer_new();
    char copy[200];
    snprintf(copy, sizeof copy, "%s", words);
    recsep_status status = writer ? RECSEP_OK : recsep_writer_set(NULL, "", "", 0, error);
    for (char *rest = copy, *value; !status && (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (value)
            status = recsep_writer_set(writer, name, value, strlen(value), error);
    }
    if (status)
        recsep_writer_free(writer);
    return status ? NULL : writer;
}

static recsep_status write_case(const test_case *one, way how, const char *words,
                                recsep_destination to, recsep_error *error) {
    recsep_writer *writer = writer_with(words, error);
    recsep_status status = writer ? RECSEP_OK : error->status;
    for (int pass = !strstr(words, "parts="); pass < 2 && !status; pass++) {
        session input;
        if (!(status = open_session(&input, one, how, error)))
            status = pass ? recsep_write_all(writer, input.reader, &to, error)
                          : recsep_write_count_first(writer, input.reader, error);
        close_session(&input);
    }
    recsep_writer_free(writer);
    return status;
}

static bool collect_values(void *values, recsep_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t size = batch->ends[i] - batch->starts[i];
        append(values, &size, sizeof size);
        append(values, batch->data + batch->starts[i], size);
    }
    return true;
}

static recsep_status read_values(const test_case *one, bytes *values) {
    session input;
    recsep_error error;
    recsep_status status = open_session(&input, one, (way){0}, &error);
    status = status ? status : recsep_run(input.reader, NULL, collect_values, values, &error);
    close_session(&input);
    return status;
}

/* Reads by the case's rule, or else at `delimiter`. */
static bytes values_in(const char *path, const test_case *one, const char *delimiter) {
    recsep_options *options = recsep_options_new();
    for (size_t i = 0; i < one->count; i++) {
        const char *name = one->settings[i].name;
        if ((!delimiter && recsep_option_find(name)->group == RECSEP_GROUP_RULE) ||
            strcmp(name, "encoding") == 0)
            recsep_set(options, name, strcmp(name, "json") == 0 ? "." : one->settings[i].value,
                       NULL);
    }
    if (delimiter)
        recsep_set(options, "delimiter", delimiter, NULL);
    bytes values = {0};
    recsep_error error;
    recsep_reader *reader = recsep_open(options, path, &error);
    if (!reader || recsep_run(reader, NULL, collect_values, &values, &error))
        append_text(&values, error.message);
    recsep_close(reader);
    recsep_options_free(options);
    return values;
}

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

static void sweep(const test_case *one, const char *words, recsep_destination to) {
    static const recsep_status allowed[FAULTS] = {
        [ALLOCATION] = RECSEP_NO_MEMORY, [WRITE] = RECSEP_SYSTEM_ERROR};
    bytes wanted = {0};
    assert_int_equal(read_values(one, &wanted), RECSEP_OK);
    for (fault kind = ALLOCATION; kind < FAULTS; kind++) {
        bool struck = true;
        for (long nth = 1; struck; nth++) {
            recsep_error error;
            countdown = nth;
            armed = kind;
            recsep_status status = write_case(one, (way){.threads = 2}, words, to, &error);
            armed = NONE;
            struck = countdown <= 0;
            assert_true(struck || kind == THREAD || nth > 1);
            bytes got = access(to.name, F_OK) ? (bytes){0} : values_in(to.name, one, NULL);
            if (status ? !struck || status != allowed[kind] || !starts_with_bytes(&wanted, &got)
                       : !same_bytes(&wanted, &got))
                fail_msg("%s: fault %d at call %ld gives status %d: %s", words, kind, nth, status,
                         status ? error.message : "");
            assert_int_equal(names_in(".", true) + names_in(to.name, true), 0);
            if (status && to.kind == RECSEP_TO_FILE)
                assert_true(!got.size || got.size == wanted.size);
            else if (status)
                assert_int_equal(access("out/_SUCCESS", F_OK), -1);
            clear(&got);
            empty_directory(NULL);
        }
    }
    clear(&wanted);
}

TEST(each_fault_leaves_only_whole_files) {
    test_case one = table_of(60);
    sweep(&one, "raw=true parts=2 compress=zlib", to_parts);
    sweep(&one, "output-delimiter=|| size=1K suffix=.zst", to_parts);
    sweep(&one, "own-delimiters=true", to_file);
    one.count = 0;
    set(&one, "regex", "\\|\\|(?!x)");
    sweep(&one, "raw=true records=40", to_parts);
    clear(&one.input);
}

TEST(blocks_that_are_under_way_survive_a_fault) {
    test_case one = {0};
    for (size_t i = 0; i < 9 << 10; i++) {
        char line[1025];
        snprintf(line, sizeof line, "%1023zu\n", i);
        append_text(&one.input, line);
    }
    sweep(&one, "raw=true", (recsep_destination){.kind = RECSEP_TO_FILE, .name = "out.lz4"});
    clear(&one.input);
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

static bool gather(void *to, const void *data, size_t size) {
    append(to, data, size);
    return true;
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
    char path[256];
    snprintf(path, sizeof path, "%s/recsep-writer-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(path) || chdir(path) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        IN_EMPTY_DIRECTORY(what_is_written_reads_back_or_is_refused),
        IN_EMPTY_DIRECTORY(each_fault_leaves_only_whole_files),
        IN_EMPTY_DIRECTORY(blocks_that_are_under_way_survive_a_fault),
        IN_EMPTY_DIRECTORY(a_file_is_replaced_only_on_request_and_only_by_a_whole_one),
        IN_EMPTY_DIRECTORY(a_callers_records_are_written_for_the_options_to_read),
        IN_EMPTY_DIRECTORY(a_callers_records_are_compressed_in_the_codec_of_the_name),
        IN_EMPTY_DIRECTORY(of_two_writers_to_one_place_only_one_succeeds),
        IN_EMPTY_DIRECTORY(a_stop_by_either_side_is_not_success),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(path) != 0 || failed;
}
