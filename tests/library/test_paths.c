/* The path rules on a file system of the test's own, and the plans for a cluster. */
#include "faults.h"

#include <errno.h>

/* A directory ends in a slash. */
static const char *const tree[] = {"x://t/",      "x://t/k=2/",    "x://t/k=2/a",   "x://t/k=1/",
                                   "x://t/k=1/b", "x://t/k=1/a",   "x://t/k=1/_no", "x://t/top",
                                   "x://locked/", "x://locked/in/"};

typedef struct visits {
    char found[256]; /* each path, with a bar where its part below the given one starts */
    int stats, lists;
} visits;

static recsep_entry entry_at(size_t id) {
    bool is_directory = tree[id][strlen(tree[id]) - 1] == '/';
    return (recsep_entry){is_directory ? RECSEP_ENTRY_DIRECTORY : RECSEP_ENTRY_FILE, id};
}

static size_t length_without_slash(const char *path) {
    size_t length = strlen(path);
    return length - (length && path[length - 1] == '/');
}

static int stat_path(void *context, const char *path, recsep_entry *entry) {
    ((visits *)context)->stats++;
    size_t length = length_without_slash(path);
    for (size_t id = 0; id < LENGTH(tree); id++) {
        if (length == length_without_slash(tree[id]) && strncmp(path, tree[id], length) == 0) {
            *entry = entry_at(id);
            return 0;
        }
    }
    return ENOENT;
}

static int list_directory(void *context, const char *path, recsep_listing *listing) {
    ((visits *)context)->lists++;
    size_t length = length_without_slash(path);
    int number = strstr(path, "locked/in") ? EACCES : 0;
    for (size_t id = 0; !number && id < LENGTH(tree); id++) {
        if (strncmp(path, tree[id], length) != 0 || tree[id][length] != '/')
            continue;
        const char *rest = tree[id] + length + 1;
        char name[16];
        snprintf(name, sizeof name, "%.*s", (int)length_without_slash(rest), rest);
        number = strchr(name, '/') ? 0 : recsep_add_entry(listing, name, entry_at(id));
    }
    return number;
}

static int take_file(void *context, const char *path, size_t below, const char *members,
                     size_t id) {
    assert_null(members);
    char *found = ((visits *)context)->found;
    assert_string_equal(path, tree[id]);
    sprintf(found + strlen(found), "%.*s|%s ", (int)below, path, path + below);
    return 0;
}

static recsep_status find(const char *path, visits *seen, recsep_error *error) {
    *seen = (visits){0};
    const recsep_file_system system = {stat_path, list_directory, take_file, seen};
    recsep_reader *reader = recsep_open(NULL, NULL, error);
    recsep_status status = reader
                               ? recsep_find_files(reader, &system, path, RECSEP_PATH_LIST, error)
                               : RECSEP_NO_MEMORY;
    recsep_close(reader);
    return status;
}

static const struct {
    const char *path, *found;
    int stats, lists;
} patterns[] = {
    {"x://t/top", "x://t/top| ", 1, 0},
    {"x://t", "x://t/|k=1/a x://t/|k=1/b x://t/|k=2/a x://t/|top ", 1, 3},
    {"x://t/k=*/b", "x://t/|k=1/b ", 3, 1},
    {"x://t/k=1/{b*,a*}", "x://t/k=1/|a x://t/k=1/|b ", 1, 1},
    {"x://t/{top,k=2},x://t/**/[b]", "x://t/k=2/|a x://t/top| x://t/|k=1/b ", 5, 4},
};

TEST(the_file_system_is_asked_no_more_than_is_needed) {
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        visits seen;
        assert_int_equal(find(patterns[i].path, &seen, NULL), RECSEP_OK);
        assert_string_equal(seen.found, patterns[i].found);
        assert_int_equal(seen.stats, patterns[i].stats);
        assert_int_equal(seen.lists, patterns[i].lists);
    }
}

TEST(a_directory_that_cannot_be_listed_is_an_error) {
    visits seen;
    recsep_error error;
    assert_int_equal(find("x://{t,locked}/*/a*", &seen, &error), RECSEP_SYSTEM_ERROR);
    assert_int_equal(error.system_error, EACCES);
    assert_holds(error.message, "x://locked/in: cannot list");
}

TEST(finding_files_survives_each_failed_allocation) {
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        for (sweep turn = {.name = patterns[i].path, .faults = ALLOCATION}; arm_next(&turn);) {
            visits seen;
            recsep_error error;
            recsep_status status = find(patterns[i].path, &seen, &error);
            disarm(&turn, status, &error);
            if (!status)
                assert_string_equal(seen.found, patterns[i].found);
        }
    }
}

/* Each slice as its kind's letter, task, file and bytes. */
static void assert_plan(const char *shard, recsep_task_sizes task_sizes, bool inspected,
                        const char *wanted) {
    static const uint64_t sizes[] = {3, 0, 4, 4, 25, 21, 30, 2};
    const recsep_splitting splittings[LENGTH(sizes)] = {
        [4] = RECSEP_SPLIT_FREELY, [5] = RECSEP_SPLIT_AFTER_FIRST_PASS};
    recsep_options *options = recsep_options_new();
    assert_true(!shard || recsep_set(options, "shard", shard, NULL) == RECSEP_OK);
    recsep_reader *reader = recsep_open(options, NULL, NULL);
    recsep_slice *slices = NULL;
    size_t count = 0;
    for (sweep turn = {.name = wanted, .faults = ALLOCATION}; arm_next(&turn);) {
        recsep_error error;
        disarm(&turn,
               recsep_plan_tasks(reader, &task_sizes, sizes, inspected ? splittings : NULL,
                                 LENGTH(sizes), &slices, &count, &error),
               &error);
    }
    static const char letters[] = "FRPB";
    char got[512] = "";
    for (const recsep_slice *one = slices; one < slices + count; one++)
        sprintf(got + strlen(got), "%c%zu:%zu:%d-%d ", letters[one->kind], one->task, one->file,
                (int)one->start, (int)one->end);
    assert_string_equal(got, wanted);
    free(slices);
    recsep_close(reader);
    recsep_options_free(options);
}

TEST(large_files_are_cut_and_small_ones_packed) {
    const recsep_task_sizes ten = {10, 1, 1};
    assert_plan(NULL, ten, false, "R0:4:0-25 R1:5:0-21 R2:6:0-30 ");
    assert_plan(NULL, ten, true,
                "F0:0:0-3 F0:1:0-0 F0:2:0-4 F1:3:0-4 R2:4:0-9 R3:4:9-17 R4:4:17-25 "
                "P5:5:0-7 P6:5:7-14 P7:5:14-21 F8:6:0-30 F9:7:0-2 ");
    assert_plan("1/2", ten, true, "B0:5:0-8 P0:5:8-15 P1:5:15-21 F2:6:0-30 F3:7:0-2 ");
    assert_plan(NULL, (recsep_task_sizes){1000, 1, 4}, false, "R0:4:0-25 R1:6:0-30 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_system_is_asked_no_more_than_is_needed),
        cmocka_unit_test(a_directory_that_cannot_be_listed_is_an_error),
        cmocka_unit_test(finding_files_survives_each_failed_allocation),
        cmocka_unit_test(large_files_are_cut_and_small_ones_packed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
