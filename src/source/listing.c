#include "source/listing.h"

#include <errno.h>
#include <search.h>

size_t rs_path_name_start(const char *directory) {
    size_t length = strlen(directory);
    return length + (length && directory[length - 1] != '/');
}

char *rs_path_join(const char *directory, const char *name) {
    size_t start = rs_path_name_start(directory);
    char *path = malloc(start + strlen(name) + 1);
    if (path) {
        *stpcpy(path, directory) = '/';
        stpcpy(path + start, name);
    }
    return path;
}

bool rs_name_is_hidden(const char *name) {
    static const char copying[] = "._COPYING_";
    size_t length = strlen(name);
    size_t suffix = sizeof copying - 1;
    return name[0] == '.' || (name[0] == '_' && !rs_name_is_pair(name)) ||
           (length >= suffix && strcmp(name + length - suffix, copying) == 0);
}

static bool ends_in(const char *text, size_t length, const char *suffix) {
    size_t size = strlen(suffix);
    return length >= size && strncasecmp(text + length - size, suffix, size) == 0;
}

bool rs_names_an_archive(const char *path, size_t length) {
    static const char *const extensions[] = {".zip",  ".jar", ".tar", ".tgz",
                                             ".tbz2", ".txz", ".tzst"};
    for (size_t i = 0; i < RS_LENGTH(extensions); i++)
        if (ends_in(path, length, extensions[i]))
            return true;
    /* A codec's extension may follow. */
    while (length && !strchr("./", path[length - 1]))
        length--;
    return ends_in(path, length, ".tar.") || ends_in(path, length, ".zip.");
}

int recsep_add_entry(recsep_listing *listing, const char *name, recsep_entry entry) {
    if (!*name || rs_name_is_hidden(name))
        return 0;
    recsep_error error;
    rs_named_entry named = {strdup(name), entry};
    if (named.name && rs_buffer_append(&listing->entries, &named, sizeof named, &error))
        return 0;
    free(named.name);
    return ENOMEM;
}

bool rs_lister_fail(const rs_lister *lister, const char *path, int number, const char *action) {
    if (number < 0)
        return rs_fail_stopped(lister->error);
    rs_error_set_system(lister->error, number, RECSEP_UNKNOWN, action);
    rs_error_locate(lister->error, path, SIZE_MAX);
    return false;
}

bool rs_lister_fail_depth(const rs_lister *lister, const char *path) {
    rs_error_set(lister->error, RECSEP_BAD_OPTION, RECSEP_UNKNOWN,
                 "a glob or a directory may go at most %d levels deep", RS_MOST_LEVELS);
    rs_error_locate(lister->error, path, SIZE_MAX);
    return false;
}

bool rs_lister_stat(const rs_lister *lister, rs_place *place, int *absence) {
    *absence = lister->system->stat(lister->system->context, place->path, &place->entry);
    return !*absence || rs_means_absence(*absence) ||
           rs_lister_fail(lister, place->path, *absence, "cannot open");
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const recsep_listing *)a)->path, ((const recsep_listing *)b)->path);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const rs_named_entry *)a)->name, ((const rs_named_entry *)b)->name);
}

static void free_listing(void *pointer) {
    recsep_listing *listing = pointer;
    size_t count;
    const rs_named_entry *entries = rs_listing_entries(listing, &count);
    for (size_t i = 0; i < count; i++)
        free(entries[i].name);
    rs_buffer_free(&listing->entries);
    free(listing->path);
    free(listing);
}

void rs_lister_clear(rs_lister *lister) {
    tdestroy(lister->listings, free_listing);
    lister->listings = NULL;
}

void rs_lister_forget(rs_lister *lister, const recsep_listing *listing) {
    tdelete(listing, &lister->listings, by_path);
    free_listing((void *)listing);
}

/* Returns as a callback does. */
static int list_once(rs_lister *lister, const rs_place *place, const recsep_listing **result) {
    recsep_listing *const *known =
        tfind(&(recsep_listing){.path = place->path}, &lister->listings, by_path);
    if (known) {
        *result = *known;
        return 0;
    }
    recsep_listing *listing = malloc(sizeof *listing);
    if (!listing)
        return ENOMEM;
    *listing = (recsep_listing){.path = strdup(place->path), .parent = place->parent};
    const recsep_file_system *system = lister->system;
    int number = listing->path ? system->list(system->context, place->path, listing) : ENOMEM;
    if (!number && !tsearch(listing, &lister->listings, by_path))
        number = ENOMEM;
    if (number) {
        free_listing(listing);
        return number;
    }
    if (listing->entries.size)
        qsort(listing->entries.data, listing->entries.size / sizeof(rs_named_entry),
              sizeof(rs_named_entry), by_name);
    *result = listing;
    return 0;
}

bool rs_lister_list(rs_lister *lister, const rs_place *place, const recsep_listing **listing,
                    int *absence) {
    *listing = NULL;
    if ((*absence = list_once(lister, place, listing)))
        return rs_means_absence(*absence) ||
               rs_lister_fail(lister, place->path, *absence, "cannot list");
    const recsep_listing *self = *listing;
    size_t level = 0;
    for (const recsep_listing *above = place->parent; above; above = above->parent, level++)
        if (self->inode && above->inode == self->inode && above->device == self->device)
            *listing = NULL;
    return level < RS_MOST_LEVELS || rs_lister_fail_depth(lister, place->path);
}
