#include "source/paths.h"

#include "source/braces.h"
#include "source/glob.h"

#include <errno.h>

/* The state for one item of a list. */
typedef struct expansion {
    rs_lister lister;
    bool recursive;
    rs_places matches;   /* of a glob. Each is added in its own turn, and not with its directory */
    const char *members; /* the rest of a path that leads into archives, as a glob; or NULL */
    bool any;            /* whether a file or a directory was reached */
} expansion;

static bool add_place(expansion *job, const rs_place *place);

/* A glob or a list can be longer than any name. */
static bool is_absent(int number) {
    return number == ENOENT || number == ENOTDIR || number == ENAMETOOLONG;
}

/* Takes what a callback returned for the path. Under `bad-files`, one that is missing is passed on,
 * so that the read warns of it in its turn. */
static bool add_missing(expansion *job, const char *path, int number, const char *action) {
    const recsep_file_system *system = job->lister.system;
    if (job->lister.skips_missing && rs_means_absence(number))
        number = system->found(system->context, path, strlen(path), NULL, RECSEP_MISSING_ID);
    job->any = true;
    return !number || rs_lister_fail(&job->lister, path, number, action);
}

static bool add_entry(expansion *job, rs_place *place, const char *name) {
    int absence = 0;
    RS_TRY(place->entry.kind != RECSEP_ENTRY_LINK || rs_lister_stat(&job->lister, place, &absence));
    if (absence)
        return add_missing(job, place->path, absence, "cannot open");
    if (rs_glob_matched(&job->matches, place))
        return true;
    if (place->entry.kind == RECSEP_ENTRY_DIRECTORY && !job->recursive && !rs_name_is_pair(name))
        return rs_lister_fail(&job->lister, place->path, EISDIR,
                              "set recursive to read subdirectories");
    return add_place(job, place);
}

static bool add_directory(expansion *job, const rs_place *directory) {
    const recsep_listing *listing;
    int absence;
    RS_TRY(rs_lister_list(&job->lister, directory, &listing, &absence));
    if (absence)
        return add_missing(job, directory->path, absence, "cannot list");
    job->any |= listing != NULL;
    size_t below = RS_MIN(directory->below, rs_path_name_start(directory->path));
    size_t count;
    const rs_named_entry *entries = rs_listing_entries(listing, &count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        rs_place place = {rs_path_join(directory->path, entries[i].name), below, entries[i].entry,
                          listing};
        ok = place.path ? add_entry(job, &place, entries[i].name)
                        : rs_fail_memory(job->lister.error);
        free(place.path);
    }
    /* Only a glob comes to a directory twice. */
    if (listing && !rs_places_count(&job->matches))
        rs_lister_forget(&job->lister, listing);
    return ok;
}

/* The place's entry is from `stat`, or is no link. */
static bool add_place(expansion *job, const rs_place *place) {
    if (place->entry.kind == RECSEP_ENTRY_DIRECTORY)
        return add_directory(job, place);
    const recsep_file_system *system = job->lister.system;
    size_t below = place->below == SIZE_MAX ? strlen(place->path) : place->below;
    int number =
        place->entry.kind == RECSEP_ENTRY_LINK
            ? ENOENT
            : system->found(system->context, place->path, below, job->members, place->entry.id);
    job->any = true;
    return !number || add_missing(job, place->path, number, "cannot open");
}

static bool add_glob(expansion *job, const char *pattern) {
    bool ok = rs_glob(&job->lister, pattern, &job->matches);
    for (size_t i = 0; ok && i < rs_places_count(&job->matches); i++)
        ok = add_place(job, rs_places_at(&job->matches, i));
    rs_places_free(&job->matches);
    return ok && (job->any || add_missing(job, pattern, ENOENT, "nothing matches"));
}

/* ---- Paths that lead into archives ---- */

/* Sets `is_all` if it names files, and no directory that the path might go on in. */
static bool add_archives_named(expansion *job, const char *head, bool may_be_glob, bool *is_all) {
    rs_place place = {.path = (char *)head, .below = SIZE_MAX};
    const recsep_file_system *system = job->lister.system;
    int number = system->stat(system->context, head, &place.entry);
    if (number && !is_absent(number))
        return rs_lister_fail(&job->lister, head, number, "cannot open");
    if (!number)
        return !(*is_all = place.entry.kind == RECSEP_ENTRY_FILE) || add_place(job, &place);
    if (!may_be_glob || !rs_is_glob(head))
        return true;
    rs_places matches = {0};
    bool ok = rs_glob(&job->lister, head, &matches);
    *is_all = rs_places_count(&matches);
    for (size_t i = 0; ok && i < rs_places_count(&matches); i++) {
        bool is_directory = rs_places_at(&matches, i)->entry.kind == RECSEP_ENTRY_DIRECTORY;
        *is_all &= !is_directory;
        ok = is_directory || add_place(job, rs_places_at(&matches, i));
    }
    rs_places_free(&matches);
    return ok;
}

static bool add_archives_before(expansion *job, const char *text, const char *slash,
                                bool may_be_glob, bool *is_all) {
    char *head = strndup(text, (size_t)(slash - text));
    char *members = may_be_glob ? strdup(slash + 1) : rs_glob_escape(slash + 1);
    job->members = slash[1] ? members : NULL;
    bool ok = head && members ? add_archives_named(job, head, may_be_glob, is_all)
                              : rs_fail_memory(job->lister.error);
    job->members = NULL;
    free(head);
    free(members);
    return ok;
}

/* For a path that does not exist as typed. */
static bool add_absent(expansion *job, const char *text, int number, bool may_be_glob) {
    bool is_all = false;
    size_t depth = 0; /* in braces */
    size_t levels = 0;
    job->any = false;
    for (const char *at = text; *at && !is_all && levels < RS_MOST_LEVELS; at++) {
        if (may_be_glob && *at == '\\' && at[1]) {
            at++;
        } else if (may_be_glob && (*at == '{' || *at == '}')) {
            depth = *at == '{' ? depth + 1 : depth - (depth > 0);
        } else if (*at == '/' && !depth && at > text) {
            levels++;
            RS_TRY(!rs_names_an_archive(text, (size_t)(at - text) - (at[-1] == '}')) ||
                   add_archives_before(job, text, at, may_be_glob, &is_all));
        }
    }
    if (is_all)
        return true;
    return may_be_glob && rs_is_glob(text) ? add_glob(job, text)
                                           : add_missing(job, text, number, "cannot open");
}

/* ---- Lists ---- */

static bool add_text(expansion *job, const char *text, size_t length, recsep_path_syntax syntax);

static bool add_list(expansion *job, const char *list) {
    for (const char *rest = list;; rest++) {
        size_t length = rs_braces_item_length(rest);
        if (!length)
            return rs_lister_fail(&job->lister, list, ENOENT, "a path is empty");
        RS_TRY(add_text(job, rest, length, RECSEP_PATH_GLOB));
        rest += length;
        if (!*rest)
            return true;
    }
}

static bool add_text(expansion *job, const char *text, size_t length, recsep_path_syntax syntax) {
    rs_place place = {.path = strndup(text, length), .below = SIZE_MAX};
    RS_TRY(place.path || rs_fail_memory(job->lister.error));
    const recsep_file_system *system = job->lister.system;
    int number = system->stat(system->context, place.path, &place.entry);
    bool absent = is_absent(number);
    bool ok;
    if (!number)
        ok = add_place(job, &place);
    else if (absent && syntax == RECSEP_PATH_LIST && rs_braces_item_length(place.path) < length)
        ok = add_list(job, place.path);
    else if (absent)
        ok = add_absent(job, place.path, number, syntax != RECSEP_PATH_EXACT);
    else
        ok = rs_lister_fail(&job->lister, place.path, number, "cannot open");
    rs_lister_clear(&job->lister);
    free(place.path);
    return ok;
}

bool rs_paths_find(const recsep_file_system *system, const char *text, recsep_path_syntax syntax,
                   const rs_settings *settings, recsep_error *error) {
    expansion job = {
        .lister = {.system = system, .skips_missing = rs_skips_missing(settings), .error = error},
        .recursive = settings->recursive};
    return add_text(&job, text, strlen(text), syntax);
}
