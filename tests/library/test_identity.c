#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/recsep-identity-XXXXXX";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int make_files(void **unused) {
    (void)unused;
    if (!mkdtemp(folder) || chdir(folder) || mkdir("b", 0700))
        return -1;
    write_file("x", "1\n");
    write_file("b/x", "1\n2\n3\n");
    return 0;
}

static int remove_files(void **unused) {
    (void)unused;
    return chdir(folder) || unlink("x") || unlink("b/x") || rmdir("b") || rmdir(folder);
}

static uint64_t count_and_close(recsep_reader *reader) {
    uint64_t count = 0;
    assert_int_equal(recsep_count(reader, &count, NULL), RECSEP_OK);
    recsep_close(reader);
    return count;
}

TEST(a_later_chdir_changes_nothing) {
    recsep_reader *reader = recsep_open(NULL, "x", NULL);
    assert_int_equal(chdir("b"), 0);
    assert_int_equal(recsep_add_path(reader, "x", NULL), RECSEP_OK);
    assert_int_equal(chdir("/"), 0);
    assert_string_equal(recsep_file_name(reader, 0), "x");
    assert_int_equal(recsep_file_size(reader, 0), 2);
    assert_int_equal(count_and_close(reader), 4);
    assert_int_equal(chdir(folder), 0);
}

TEST(each_reader_takes_a_descriptor_once) {
    int descriptor = open("b/x", O_RDONLY);
    for (int round = 0; round < 2; round++) {
        recsep_reader *reader = recsep_open(NULL, NULL, NULL);
        for (size_t i = 0; i < 3; i++) {
            recsep_splitting splitting;
            assert_int_equal(recsep_add_descriptor(reader, "x", descriptor, NULL), RECSEP_OK);
            assert_int_equal(recsep_inspect(reader, i, &splitting, NULL), RECSEP_OK);
        }
        assert_int_equal(count_and_close(reader), 3);
    }
    close(descriptor);
}

TEST(a_duplicate_is_the_same_descriptor_but_a_second_opening_is_not) {
    int descriptors[4] = {open("b/x", O_RDONLY), open("b/x", O_RDONLY)};
    descriptors[2] = dup(descriptors[0]);
    descriptors[3] = dup(descriptors[1]);
    recsep_reader *reader = recsep_open(NULL, NULL, NULL);
    for (size_t i = 0; i < LENGTH(descriptors); i++)
        assert_int_equal(recsep_add_descriptor(reader, "x", descriptors[i], NULL), RECSEP_OK);
    assert_int_equal(count_and_close(reader), 6);
    for (size_t i = 0; i < LENGTH(descriptors); i++) {
        assert_false(fcntl(descriptors[i], F_GETFL) & O_NONBLOCK);
        close(descriptors[i]);
    }
}

static bool give_up(void *context) {
    (void)context;
    return false;
}

TEST(the_wait_for_a_lease_can_be_stopped) {
    signal(SIGIO, SIG_IGN);
    int holder = open("x", O_RDWR);
    assert_int_equal(fcntl(holder, F_SETLEASE, F_WRLCK), 0);
    recsep_reader *reader = recsep_open(NULL, "x", NULL);
    recsep_on_tick(reader, give_up, NULL);
    uint64_t count = 0;
    assert_int_equal(recsep_count(reader, &count, NULL), RECSEP_STOPPED);
    recsep_close(reader);
    close(holder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_chdir_changes_nothing),
        cmocka_unit_test(each_reader_takes_a_descriptor_once),
        cmocka_unit_test(a_duplicate_is_the_same_descriptor_but_a_second_opening_is_not),
        cmocka_unit_test(the_wait_for_a_lease_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
