/* Sniffing, under each fault. */
#include "faults.h"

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
        sweep_reading(as_guesses, &one,
                      (way){.route = i ? FROM_PIPE : FROM_FILE, .name = "sniffed"}, &wanted);
        clear(&wanted.records);
        clear(&one.input);
    }
}

TEST(sniffing_each_kind_of_layout_survives_each_fault) {
    static const struct {
        const char *name, *start, *unit, *end;
    } files[] = {{"json", "{\"n\":2,\"rows\":[{}", ",{\"a\":[1]}", "]}"},
                 {"xml", "<?xml version=\"1.0\"?><all><r/>", "<r><a>1</a></r>\n", "</all>"},
                 {"log", "2031-05-03 10:00:00 up\n", "2031-05-03 10:00:01 no\n\tat x\n", ""},
                 {"quoted", "Sales\n\nid,s\n0,a\n", "1,\"b,\nc\"\n", ""},
                 {"cp932", "\x93\xFA\x96\x7B\n", "\x82\xB1\x82\xEA\x82\xCD\x81\x42\n", ""}};
    for (size_t i = 0; i < LENGTH(files); i++) {
        test_case one = {0};
        bytes plain = {0};
        append_text(&plain, files[i].start);
        for (size_t left = 7; left; left--)
            append_text(&plain, files[i].unit);
        append_text(&plain, files[i].end);
        one.input = i % 2 ? plain : compressed("gzip", &plain, SIZE_MAX, NULL);
        sweep_against_itself(as_guesses, &one, (way){.route = FROM_FILE, .name = files[i].name}, 8);
        if (i % 2 == 0)
            clear(&one.input);
        clear(&plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sniffing_survives_each_fault),
        cmocka_unit_test(sniffing_each_kind_of_layout_survives_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
