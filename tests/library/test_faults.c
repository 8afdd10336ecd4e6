/* Fails the 1st, 2nd, ... allocation, read or thread creation in turn. The linker sends the
 * library's calls here; the sanitizers watch for leaks, and the test's time limit for hangs. */
#include "deflate_cases.h"
#include "tables.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

typedef enum fault { NONE, ALLOCATION, READ, INTERRUPTION, THREAD, FAULTS } fault;

static _Atomic fault armed;
static atomic_long countdown;
static atomic_size_t largest_allocation;

static bool strikes(fault kind) {
    return armed == kind && atomic_fetch_sub(&countdown, 1) == 1;
}

static bool allocation_fails(size_t size) {
    if (size > largest_allocation)
        largest_allocation = size;
    return strikes(ALLOCATION);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments, fails, failure)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return (fails) ? (failure) : __real_##name arguments;                                      \
    }

WRAP(void *, malloc, (size_t size), (size), allocation_fails(size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails(count *size),
     NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), allocation_fails(size), NULL)
WRAP(char *, strdup, (const char *text), (text), allocation_fails(0), NULL)
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size), (memory, alignment, size),
     allocation_fails(size), ENOMEM)
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument), strikes(THREAD), EAGAIN)

/* While interruptions are armed, every read is also short. */
#define READ_FAILS ((strikes(READ) && (errno = EIO)) || (strikes(INTERRUPTION) && (errno = EINTR)))
#define SHORT(size) (armed == INTERRUPTION ? (size) / 2 + (size) % 2 : (size))
WRAP(ssize_t, pread64, (int file, void *buffer, size_t size, off_t offset),
     (file, buffer, SHORT(size), offset), READ_FAILS, -1)
WRAP(ssize_t, read, (int file, void *buffer, size_t size), (file, buffer, SHORT(size)), READ_FAILS,
     -1)

void *plain_realloc(void *memory, size_t size) {
    return __real_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

typedef void reading(const test_case *stored, way how, outcome *got);

static void sweep(reading *read_it, const test_case *stored, way how, const outcome *wanted) {
    static const recsep_status allowed[FAULTS] = {
        [ALLOCATION] = RECSEP_NO_MEMORY, [READ] = RECSEP_SYSTEM_ERROR};
    for (fault kind = ALLOCATION; kind < FAULTS; kind++) {
        for (long nth = 1;; nth++) {
            outcome got = {0};
            countdown = nth;
            armed = kind;
            read_it(stored, how, &got);
            armed = NONE;
            bool right = got.status ? got.status == allowed[kind] &&
                                          starts_with_bytes(&wanted->records, &got.records)
                                    : got.count == wanted->count &&
                                          same_bytes(&wanted->records, &got.records);
            if (!right) {
                print_case(stored);
                fail_msg("%s: fault %d at call %ld gives status %d: %s", how.name, kind, nth,
                         got.status, got.error.message);
            }
            clear(&got.records);
            if (countdown > 0) {
                assert_int_equal(got.status, RECSEP_OK);
                assert_true(kind != ALLOCATION || nth > 5);
                break;
            }
        }
    }
}

static void in_parts(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    read_after_first_pass(stored, how, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

static void in_ranges(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    how.columns = 0;
    read_in_ranges(stored, how, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

static void through_a_pipe(const test_case *stored, way how, outcome *got) {
    how.route = FROM_PIPE;
    read_case(stored, how, got);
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
            sweep(readings[r], &stored, how, &wanted);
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
        sweep(read_case, &one, how, &wanted);
        sweep(through_a_pipe, &one, how, &wanted);
        if (i == 2)
            clear(&plain);
        clear(&one.input);
        clear(&wanted.records);
    }
}

static void write_file(const char *path, const char *data, size_t size) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(write(file, data, size), size);
    close(file);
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
        write_file(path, "2 b\n", 4);
        for (size_t turn = 0; turn < 2; turn++) {
            rename(path, moved);
            write_file(path, "", 0);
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
        sweep(following, &one,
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

static bool suits_a_sweep(const file_set *files, const outcome *wanted, size_t round) {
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
        while (!suits_a_sweep(&files, &wanted, rule)) {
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
        sweep(read_case, files.stored, how, &wanted);
        sweep(in_shards, files.stored, how, &wanted);
        clear_files(&files);
        clear(&wanted.records);
    }
}

/* The second member is compressed. Under bad-files too, a failure of ours is no reason to skip. */
TEST(archives_survive_each_fault) {
    test_case plain[3] = {table_of(30), table_of(40), table_of(5)};
    set(plain, "bad-files", "skip");
    set(plain, "members", "d/{a,b,c}");
    plain[0].next = &plain[1];
    plain[1].next = &plain[2];
    outcome wanted = split_naively(plain, 0);
    bytes second = plain[1].input;
    plain[1].input = compressed("gzip", &second, 300, NULL);
    for (size_t i = 0; i < (size_t)2 * PACKINGS; i++) {
        test_case stored = plain[0];
        bytes archive = archived((enum packing)(i % PACKINGS), plain);
        stored.next = NULL;
        stored.input = i < PACKINGS ? archive : compressed("bgzf", &archive, 900, NULL);
        way how = {
            .route = FROM_FILE, .push = i % 2, .threads = 3, .chunk_size = 256, .name = "packed"};
        sweep(read_case, &stored, how, &wanted);
        sweep(through_a_pipe, &stored, how, &wanted);
        if (i >= PACKINGS)
            clear(&stored.input);
        clear(&archive);
    }
    for (size_t i = 0; i < LENGTH(plain); i++)
        clear(&plain[i].input);
    clear(&second);
    clear(&wanted.records);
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
        sweep(read_case, &one, how, &wanted);
        clear(&wanted.records);
        sweep(as_arrow, &one, how, &wanted);
        clear(&one.input);
    }
}

TEST(a_gzip_stream_on_several_threads_survives_each_fault) {
    test_case plain = {0};
    set(&plain, "delimiter", "the ");
    test_case stored = plain;
    stored.input = random_members(&(dice){.state = 2}, true, &plain.input);
    outcome wanted = split_naively(&plain, 0);
    way how = {.route = FROM_FILE, .threads = 3, .chunk_size = 4096, .name = "a.gz"};
    sweep(read_case, &stored, how, &wanted);
    clear(&wanted.records);
    clear(&stored.input);
    clear(&plain.input);
}

static void as_table_stream(const test_case *stored, way how, outcome *got) {
    read_table_case(stored, how, BY_STREAM, NULL, got);
}

static void as_whole_table(const test_case *stored, way how, outcome *got) {
    read_table_case(stored, how, BY_WHOLE_TABLE, NULL, got);
}

static void as_table_from_a_pipe(const test_case *stored, way how, outcome *got) {
    how.route = FROM_PIPE;
    as_table_stream(stored, how, got);
}

static void as_table_in_parts(const test_case *stored, way how, outcome *got) {
    uint64_t size = stored->input.size;
    read_table_in_parts(stored, how, BY_STREAM, (uint64_t[]){0, size * 2 / 3, size}, 2, got);
}

TEST(tables_survive_each_fault) {
    static const char *const features[] = {"quote", "extract", "widths", "schema", "skip-footer"};
    reading *const readings[] = {as_table_stream, as_whole_table, as_table_from_a_pipe,
                                 as_table_in_parts};
    for (size_t i = 0; i < LENGTH(features); i++) {
        dice chance = {.state = i};
        table_case table = {0};
        const test_case *one = table.files;
        outcome wanted = {0};
        while (wanted.status || wanted.count < 5 || !setting(one, features[i]) ||
               !setting(one, "bad-rows") || one->input.size > 1500 || !!one->next != (i == 3) ||
               (one->next && (one->next->next || one->next->input.size > 1500))) {
            clear_table(&table);
            clear(&wanted.records);
            random_table(&chance, &table);
            wanted = read_table_naively(&table).rows;
        }
        way how = {.route = FROM_FILE, .threads = 2, .chunk_size = 500 + i, .name = features[i]};
        for (size_t r = 0; r < LENGTH(readings) - !!one->next; r++)
            sweep(readings[r], one, how, &wanted);
        clear_table(&table);
        clear(&wanted.records);
    }
}

TEST(finding_a_separator_and_redoing_a_column_survive_each_fault) {
    table_case table = {.width = 2};
    bytes *input = &table.files->input;
    append_text(input, "a;b\n");
    while (input->size < 280000) {
        append_text(input, "1;");
        for (size_t i = 0; i < 100; i++)
            append_text(input, "long, so that rows are few ");
        append_text(input, "\n");
    }
    append_text(input, "1.5;\n");
    set(table.files, "columns", "a");
    test_case unknown = table.files[0];
    set(table.files, "separator", ";");
    set(&unknown, "table", "true");
    outcome wanted = read_table_naively(&table).rows;
    sweep(as_whole_table, &unknown, (way){.route = FROM_MEMORY, .threads = 1, .name = "late"},
          &wanted);
    clear_table(&table);
    clear(&wanted.records);
}

/* The outcome's records are the guesses, in words, and its count is the preview's. */
static void as_guesses(const test_case *stored, way how, outcome *got) {
    session open;
    recsep_sniffed *found = NULL;
    recsep_reader *preview = NULL;
    if (open_session(&open, stored, how, &got->error) ||
        !(found = recsep_sniff(open.reader, &got->error)) ||
        !(preview = recsep_open_preview(found, &got->error)) ||
        recsep_count(preview, &got->count, &got->error))
        got->status = got->error.status;
    for (size_t i = 0; found && i < found->count; i++)
        append_text(&got->records, found->guesses[i].description);
    recsep_close(preview);
    recsep_sniffed_free(found);
    close_session(&open);
}

TEST(sniffing_survives_each_fault) {
    static const struct {
        const char *text, *guesses;
        uint64_t count;
    } files[] = {{"id;caf\xE9\1"
                  "1;a\1"
                  "2;b\1",
                  "a table of 2 columns with a header, in records that end at a delimiter, encoded "
                  "as windows-1252",
                  2},
                 {"a\nb\n\nc\n", "paragraphslines", 2}};
    for (size_t i = 0; i < LENGTH(files); i++) {
        test_case one = {0};
        outcome wanted = {.count = files[i].count};
        append_text(&one.input, files[i].text);
        append_text(&wanted.records, files[i].guesses);
        sweep(as_guesses, &one, (way){.route = i ? FROM_PIPE : FROM_FILE, .name = "sniffed"},
              &wanted);
        clear(&wanted.records);
        clear(&one.input);
    }
}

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
        largest_allocation = 0;
        read_case(&one, (way){.name = liars[i].name}, &got);
        assert_int_equal(got.status, RECSEP_BAD_DATA);
        assert_in_range(largest_allocation, 1, 1 << 20);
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
        largest_allocation = 0;
        read_case(&one, (way){.route = FROM_FILE}, &got);
        assert_int_equal(got.count, i == 1 ? 2 : 1);
        assert_in_range(largest_allocation, 1, 1 << 20);
        clear(&got.records);
        clear(&one.input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_and_codec_survives_each_fault),
        cmocka_unit_test(a_tail_survives_each_fault),
        cmocka_unit_test(following_survives_each_fault),
        cmocka_unit_test(several_files_survive_each_fault),
        cmocka_unit_test(archives_survive_each_fault),
        cmocka_unit_test(large_files_encodings_and_arrow_survive_each_fault),
        cmocka_unit_test(a_gzip_stream_on_several_threads_survives_each_fault),
        cmocka_unit_test(tables_survive_each_fault),
        cmocka_unit_test(finding_a_separator_and_redoing_a_column_survive_each_fault),
        cmocka_unit_test(sniffing_survives_each_fault),
        cmocka_unit_test(a_length_that_claims_gigabytes_allocates_little),
        cmocka_unit_test(what_is_skipped_or_outside_records_is_not_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
