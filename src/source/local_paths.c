/* The local file system, for the path rules. */
#include "source/listing.h"
#include "source/paths.h"

#include <dirent.h>
#include <errno.h>

#define NO_STATUS SIZE_MAX

typedef struct local_files {
    rs_inputs *inputs;
    rs_buffer statuses; /* an entry's id is its place here, or NO_STATUS */
    bool add_failed;
    recsep_error error;
} local_files;

static int stat_path(void *context, const char *path, recsep_entry *entry) {
    local_files *files = context;
    struct stat status;
    if (stat(path, &status) != 0) {
        int number = errno;
        *entry = (recsep_entry){RECSEP_ENTRY_LINK, NO_STATUS};
        return (number == ENOENT || number == ENOTDIR || number == ELOOP) &&
                       lstat(path, &status) == 0
                   ? 0
                   : number;
    }
    if (S_ISDIR(status.st_mode)) {
        *entry = (recsep_entry){RECSEP_ENTRY_DIRECTORY, NO_STATUS};
        return 0;
    }
    *entry = (recsep_entry){RECSEP_ENTRY_FILE, files->statuses.size / sizeof status};
    return rs_buffer_append(&files->statuses, &status, sizeof status, &files->error) ? 0 : ENOMEM;
}

static int read_entries(DIR *directory, recsep_listing *listing) {
    struct stat status;
    if (fstat(dirfd(directory), &status) != 0)
        return errno;
    listing->device = status.st_dev;
    listing->inode = status.st_ino;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno;
        recsep_entry_kind kind = entry->d_type == DT_REG   ? RECSEP_ENTRY_FILE
                                 : entry->d_type == DT_DIR ? RECSEP_ENTRY_DIRECTORY
                                                           : RECSEP_ENTRY_LINK;
        int number = recsep_add_entry(listing, entry->d_name, (recsep_entry){kind, NO_STATUS});
        if (number)
            return number;
    }
}

static int list_directory(void *context, const char *path, recsep_listing *listing) {
    (void)context;
    DIR *directory = opendir(*path ? path : ".");
    if (!directory)
        return errno;
    int number = read_entries(directory, listing);
    closedir(directory);
    return number;
}

static int add_file(void *context, const char *path, size_t below, size_t id) {
    (void)below;
    local_files *files = context;
    const struct stat *status =
        id == NO_STATUS ? NULL : (const struct stat *)files->statuses.data + id;
    files->add_failed = !rs_inputs_add_file(files->inputs, path, status, &files->error);
    return files->add_failed ? -1 : 0;
}

bool rs_paths_add_local(const char *text, recsep_path_syntax syntax, bool recursive,
                        rs_inputs *inputs, recsep_error *error) {
    if (!*text)
        return rs_fail_system(error, ENOENT, RECSEP_UNKNOWN, "a path is empty");
    local_files files = {.inputs = inputs};
    const recsep_file_system system = {stat_path, list_directory, add_file, &files};
    bool ok = rs_paths_find(&system, text, syntax, recursive, error);
    if (files.add_failed)
        *error = files.error;
    rs_buffer_free(&files.statuses);
    return ok;
}
