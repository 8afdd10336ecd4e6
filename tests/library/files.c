#include "files.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

static char own_directory[256];

int enter_own_directory(void **unused) {
    (void)unused;
    snprintf(own_directory, sizeof own_directory, "%s/recsep-test-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    return mkdtemp(own_directory) ? chdir(own_directory) : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

int empty_directory(void **unused) {
    (void)unused;
    return nftw(own_directory, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

int leave_own_directory(void **unused) {
    return empty_directory(unused) || rmdir(own_directory);
}

size_t names_in(const char *path, bool hidden) {
    size_t count = 0;
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_name[strspn(entry->d_name, ".")] && (entry->d_name[0] == '.') == hidden;
    if (listing)
        closedir(listing);
    return count;
}

void write_file(const char *path, const bytes *content) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (write(file, content->data, content->size) != (ssize_t)content->size)
        abort();
    close(file);
}

void write_text_file(const char *path, const char *text) {
    write_file(path, &(bytes){.data = (char *)text, .size = strlen(text)});
}
