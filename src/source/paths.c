#include "source/paths.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct expansion {
    bool recursive;
    rs_inputs *inputs;
    recsep_error *error;
} expansion;

typedef struct ancestor {
    dev_t device;
    ino_t inode;
    const struct ancestor *parent;
} ancestor;

static bool fail_at(const expansion *job, const char *path, int number, const char *action) {
    rs_error_set_system(job->error, number, RECSEP_UNKNOWN, action);
    rs_error_locate(job->error, path, SIZE_MAX);
    return false;
}

static bool is_hidden(const char *name, size_t length) {
    static const char copying[] = "._COPYING_";
    size_t suffix = sizeof copying - 1;
    return length && (name[0] == '_' || name[0] == '.' ||
                      (length >= suffix && memcmp(name + length - suffix, copying, suffix) == 0));
}

static int is_listed(const struct dirent *entry) {
    return !is_hidden(entry->d_name, strlen(entry->d_name));
}

static int by_entry_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_path(const expansion *job, const char *path, const ancestor *parent);

static bool add_entry(const expansion *job, const char *directory, const struct dirent *entry,
                      const ancestor *parent) {
    size_t length = strlen(directory);
    char *path = malloc(length + strlen(entry->d_name) + 2);
    if (!path)
        return rs_fail_memory(job->error);
    stpcpy(stpcpy(stpcpy(path, directory), directory[length - 1] == '/' ? "" : "/"), entry->d_name);
    bool ok = entry->d_type == DT_REG ? rs_inputs_add_file(job->inputs, path, NULL, job->error)
                                      : add_path(job, path, parent);
    free(path);
    return ok;
}

static bool add_path(const expansion *job, const char *path, const ancestor *parent) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_at(job, path, errno, "cannot open");
    if (!S_ISDIR(status.st_mode))
        return rs_inputs_add_file(job->inputs, path, &status, job->error);
    if (parent && !job->recursive)
        return fail_at(job, path, EISDIR, "set recursive to read subdirectories");
    for (const ancestor *above = parent; above; above = above->parent)
        if (above->device == status.st_dev && above->inode == status.st_ino)
            return true; /* a link back up, to files that are being listed already */

    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_listed, by_entry_name);
    if (count < 0)
        return fail_at(job, path, errno, "cannot list");
    ancestor self = {status.st_dev, status.st_ino, parent};
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && add_entry(job, path, entries[i], &self);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* Whether a wildcard, and not the user, chose a hidden part of the path. */
static bool matched_hidden(const char *path, const char *pattern) {
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool typed = !is_hidden(path, length);
        for (const char *part = pattern; *part && !typed;) {
            size_t part_length = strcspn(part, "/");
            typed = part_length == length && memcmp(part, path, length) == 0;
            part += part_length + (part[part_length] == '/');
        }
        if (!typed)
            return true;
    }
    return false;
}

/* A directory that cannot be listed may hold matches, so it must not be passed over. */
static int stops_glob(const char *path, int number) {
    (void)path;
    return number != ENOENT && number != ENOTDIR;
}

static bool add_glob(const expansion *job, const char *pattern) {
    /* So that ? and [...] take whole characters, whatever locale the program runs in. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    glob_t matches = {0};
    int outcome = glob(pattern, GLOB_BRACE | GLOB_NOSORT, stops_glob, &matches);
    int number = outcome == GLOB_NOSPACE ? ENOMEM : errno;
    uselocale(before);
    if (utf8)
        freelocale(utf8);

    bool ok =
        outcome == 0 || outcome == GLOB_NOMATCH || fail_at(job, pattern, number, "cannot list");
    bool any = false;
    char **paths = matches.gl_pathv;
    if (outcome == 0)
        qsort(paths, matches.gl_pathc, sizeof *paths, by_path);
    for (size_t i = 0; ok && i < matches.gl_pathc; i++) {
        if ((i && strcmp(paths[i], paths[i - 1]) == 0) || matched_hidden(paths[i], pattern))
            continue;
        any = true;
        ok = add_path(job, paths[i], NULL);
    }
    globfree(&matches);
    return ok && (any || fail_at(job, pattern, ENOENT, "nothing matches"));
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Up to the first comma outside braces. */
static size_t item_length(const char *list) {
    size_t length = 0;
    for (int depth = 0; list[length] && (depth > 0 || list[length] != ','); length++)
        depth += (list[length] == '{') - (list[length] == '}');
    return length;
}

bool rs_paths_expand(const char *text, bool recursive, rs_inputs *inputs, recsep_error *error) {
    const expansion job = {recursive, inputs, error};
    if (exists(text))
        return add_path(&job, text, NULL);
    for (const char *rest = text;; rest++) {
        size_t length = item_length(rest);
        if (!length)
            return fail_at(&job, text, ENOENT, "a path is empty");
        char *item = strndup(rest, length);
        bool ok = !item                                      ? rs_fail_memory(error)
                  : exists(item) || !strpbrk(item, "*?[{\\") ? add_path(&job, item, NULL)
                                                             : add_glob(&job, item);
        free(item);
        rest += length;
        if (!ok || !*rest)
            return ok;
    }
}
