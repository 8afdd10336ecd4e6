/* The local file system, for the path rules. */
#include "source/listing.h"
#include "source/paths.h"

#include <dirent.h>
#include <errno.h>

typedef struct local_files {
    rs_inputs *inputs;
    /* A file's id is twice its place in `statuses`, or one more than twice that in `inodes`. */
    rs_buffer statuses;
    rs_buffer inodes;
    bool add_failed;
    recsep_error error;
} local_files;

static int stat_path(void *context, const char *path, recsep_entry *entry) {
    local_files *files = context;
    struct stat status;
    if (stat(path, &status) != 0) {
        int number = errno;
        *entry = (recsep_entry){RECSEP_ENTRY_LINK, 0};
        return (number == ENOENT || number == ENOTDIR || number == ELOOP) &&
                       lstat(path, &status) == 0
                   ? 0
                   : number;
    }
    if (S_ISDIR(status.st_mode)) {
        *entry = (recsep_entry){RECSEP_ENTRY_DIRECTORY, 0};
        return 0;
    }
    *entry = (recsep_entry){RECSEP_ENTRY_FILE, files->statuses.size / sizeof status * 2};
    return rs_buffer_append(&files->statuses, &status, sizeof status, &files->error) ? 0 : ENOMEM;
}

static int read_entries(local_files *files, DIR *directory, recsep_listing *listing) {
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
        ino_t inode = entry->d_ino;
        recsep_entry known = {kind, files->inodes.size / sizeof inode * 2 + 1};
        if (!rs_buffer_append(&files->inodes, &inode, sizeof inode, &files->error) ||
            recsep_add_entry(listing, entry->d_name, known))
            return ENOMEM;
    }
}

static int list_directory(void *context, const char *path, recsep_listing *listing) {
    DIR *directory = opendir(*path ? path : ".");
    if (!directory)
        return errno;
    int number = read_entries(context, directory, listing);
    closedir(directory);
    return number;
}

static int add_file(void *context, const char *path, size_t below, const char *members, size_t id) {
    local_files *files = context;
    const ino_t *inodes = (const ino_t *)files->inodes.data;
    const struct stat *statuses = (const struct stat *)files->statuses.data;
    recsep_error *error = &files->error;
    bool ok = id == RECSEP_MISSING_ID
                  ? rs_inputs_add(files->inputs, path, (rs_input){.kind = RS_MISSING}, error)
              : id % 2 ? rs_inputs_add_entry(files->inputs, path, inodes[id / 2], error)
                       : rs_inputs_add_file(files->inputs, path, &statuses[id / 2], error);
    ok = ok && rs_inputs_choose_members(files->inputs, members, error);
    if (ok)
        rs_inputs_mark_found(files->inputs, strlen(path + below));
    else if (rs_means_absence(error->system_error))
        return error->system_error;
    files->add_failed = !ok;
    return ok ? 0 : -1;
}

bool rs_paths_add_local(const char *text, recsep_path_syntax syntax, const rs_settings *settings,
                        rs_inputs *inputs, recsep_error *error) {
    if (!*text)
        return rs_fail_system(error, ENOENT, RECSEP_UNKNOWN, "a path is empty");
    local_files files = {.inputs = inputs};
    const recsep_file_system system = {stat_path, list_directory, add_file, &files};
    bool ok = rs_paths_find(&system, text, syntax, settings, error);
    if (files.add_failed)
        *error = files.error;
    rs_buffer_free(&files.statuses);
    rs_buffer_free(&files.inodes);
    return ok;
}
