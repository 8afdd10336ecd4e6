/* A pattern is followed one step at a time, from all the places that the steps so far have reached.
 * A step is one name with a wildcard, or a run of names without, which need no listing. */
#include "source/glob.h"

#include "base/locale.h"
#include "source/braces.h"

#include <errno.h>
#include <fnmatch.h>

typedef struct search {
    rs_lister *lister;
    rs_places *matches;
} search;

typedef struct step {
    const char *text;
    bool wild;
    bool last;
    bool wants_directories;
    bool required; /* it was spelt out, so that it is an error if no place has it */
} step;

void rs_places_free(rs_places *places) {
    for (size_t i = 0; i < rs_places_count(places); i++)
        free(rs_places_at(places, i)->path);
    rs_buffer_free(&places->list);
}

/* Takes over the place's path, which is NULL if there was no memory for it. */
static bool add(const search *job, rs_places *places, rs_place place) {
    if (place.path ? rs_buffer_append(&places->list, &place, sizeof place, job->lister->error)
                   : rs_fail_memory(job->lister->error))
        return true;
    free(place.path);
    return false;
}

/* Takes over the path in the same way. */
static bool add_missing(const search *job, rs_places *places, char *path, const char *action) {
    if (job->lister->skips_missing || !path)
        return add(job, places, (rs_place){path, SIZE_MAX, {RECSEP_ENTRY_LINK, 0}, NULL});
    rs_lister_fail(job->lister, path, ENOENT, action);
    free(path);
    return false;
}

/* An object store can hold a file and a directory of the same name. */
static int by_path(const void *a, const void *b) {
    const rs_place *one = a;
    const rs_place *other = b;
    int order = strcmp(one->path, other->path);
    return order ? order
                 : (one->entry.kind == RECSEP_ENTRY_DIRECTORY) -
                       (other->entry.kind == RECSEP_ENTRY_DIRECTORY);
}

static void sort_and_drop_repeats(rs_places *places) {
    size_t count = rs_places_count(places);
    if (count < 2)
        return;
    rs_place *all = rs_places_at(places, 0);
    qsort(all, count, sizeof *all, by_path);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (by_path(&all[kept - 1], &all[i]))
            all[kept++] = all[i];
        else
            free(all[i].path);
    }
    places->list.size = kept * sizeof *all;
}

bool rs_glob_matched(const rs_places *matches, const rs_place *place) {
    size_t count = rs_places_count(matches);
    return count && bsearch(place, matches->list.data, count, sizeof *place, by_path);
}

bool rs_name_matches(const char *pattern, const char *name) {
    if (!pattern[strspn(pattern, "*")])
        return true;
    if (!rs_is_glob(pattern))
        return strcmp(pattern, name) == 0;
    locale_t before = uselocale(rs_utf8_locale());
    bool matches = fnmatch(pattern, name, 0) == 0;
    uselocale(before);
    return matches;
}

char *rs_glob_escape(const char *text) {
    char *pattern = malloc(2 * strlen(text) + 1);
    char *out = pattern;
    for (; pattern && *text; *out++ = *text++)
        if (strchr("*?[{},\\", *text))
            *out++ = '\\';
    if (pattern)
        *out = 0;
    return pattern;
}

/* Takes over the place's path. `*absence` is not 0 if `ask` found nothing there. */
static bool add_if_wanted(const search *job, const step *now, rs_places *to, rs_place place,
                          bool ask, int *absence) {
    *absence = 0;
    bool ok = !place.path || !ask || rs_lister_stat(job->lister, &place, absence);
    if (ok && !*absence && (!now->wants_directories || place.entry.kind == RECSEP_ENTRY_DIRECTORY))
        return add(job, to, place);
    bool had_memory = place.path;
    free(place.path);
    return ok && (had_memory || rs_fail_memory(job->lister->error));
}

static bool add_matching(const search *job, const step *now, rs_place from, rs_places *to,
                         bool *exists) {
    const recsep_listing *listing;
    int absence;
    RS_TRY(rs_lister_list(job->lister, &from, &listing, &absence));
    *exists |= !absence;
    size_t below = RS_MIN(from.below, rs_path_name_start(from.path));
    size_t count;
    const rs_named_entry *entries = rs_listing_entries(listing, &count);
    for (size_t i = 0; i < count; i++) {
        recsep_entry entry = entries[i].entry;
        if ((now->wants_directories && entry.kind == RECSEP_ENTRY_FILE) ||
            !rs_name_matches(now->text, entries[i].name))
            continue;
        rs_place place = {rs_path_join(from.path, entries[i].name), below, entry, listing};
        RS_TRY(add_if_wanted(job, now, to, place, entry.kind == RECSEP_ENTRY_LINK, &absence));
        /* It was listed, so it is a link that the file system cannot follow. */
        if (absence && !now->wants_directories)
            RS_TRY(add_missing(job, to, rs_path_join(from.path, entries[i].name), "cannot open"));
    }
    return true;
}

/* For `**`: adds every directory below the places, to them. */
static bool add_subdirectories(const search *job, rs_places *places, bool *exists) {
    const step any = {.text = "*", .wants_directories = true};
    size_t given = rs_places_count(places);
    rs_places more = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < given; i++)
        ok = add_matching(job, &any, *rs_places_at(places, i), &more, exists);
    for (size_t i = 0; ok && i < rs_places_count(&more); i++)
        if (!rs_glob_matched(places, rs_places_at(&more, i)))
            ok = add_matching(job, &any, *rs_places_at(&more, i), &more, exists);
    if (ok && rs_buffer_append(&places->list, more.list.data, more.list.size, job->lister->error))
        more.list.size = 0;
    else
        ok = false;
    rs_places_free(&more);
    sort_and_drop_repeats(places);
    return ok;
}

/* Sets `exists` if any place of a wild step could be listed, or if a last plain one was found. */
static bool take_step(const search *job, const step *now, rs_places *places, bool *exists) {
    if (now->wild && strcmp(now->text, "**") == 0) {
        RS_TRY(add_subdirectories(job, places, exists));
        if (!now->last)
            return true;
    }
    rs_places next = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rs_places_count(places); i++) {
        rs_place place = *rs_places_at(places, i);
        if (now->wild) {
            ok = add_matching(job, now, place, &next, exists);
        } else {
            int absence;
            place.path = rs_path_join(place.path, now->text);
            ok = add_if_wanted(job, now, &next, place, now->last, &absence);
            *exists |= !absence;
        }
    }
    rs_places_free(places);
    *places = next;
    sort_and_drop_repeats(places);
    return ok;
}

/* Copies the next step to `text`, with no backslashes if it is plain, and returns its length in the
 * pattern. The slashes after a plain step belong to it, so that "/" and "s3://" stay whole. */
static size_t read_step(const char *pattern, char *text, bool *wild) {
    size_t plain = 0;
    size_t at = 0;
    for (; pattern[at] && !strchr("*?[", pattern[at]); at++) {
        plain = pattern[at] == '/' ? at + 1 : plain;
        at += pattern[at] == '\\' && pattern[at + 1] && pattern[at + 1] != '/';
    }
    plain = pattern[at] ? plain : at;
    if ((*wild = pattern[at] && !plain)) {
        size_t length = strcspn(pattern, "/");
        *(char *)mempcpy(text, pattern, length) = 0;
        return length + strspn(pattern + length, "/");
    }
    for (at = 0; at < plain; at++) {
        at += pattern[at] == '\\' && at + 1 < plain;
        *text++ = pattern[at];
    }
    *text = 0;
    return plain;
}

static bool follow(const search *job, const char *pattern, size_t last_brace, char *text,
                   rs_places *places) {
    bool unproven = false; /* the places came from a required step, and may not exist */
    for (size_t at = 0; pattern[at] && rs_places_count(places);) {
        step now = {.text = text};
        size_t length = read_step(pattern + at, text, &now.wild);
        now.required = !now.wild && last_brace != SIZE_MAX && at <= last_brace;
        at += length;
        now.last = !pattern[at];
        now.wants_directories = pattern[at - 1] == '/';
        bool exists = false;
        RS_TRY(take_step(job, &now, places, &exists));
        if (!exists && (unproven || now.required))
            return add_missing(job, job->matches, strdup(pattern),
                               "braces name a path that is missing");
        unproven = now.required;
    }
    return true;
}

static bool add_choice(void *context, const char *pattern, size_t last_brace) {
    const search *job = context;
    size_t levels = 0;
    for (const char *rest = pattern; (rest = strchr(rest, '/')); rest++)
        levels++;
    if (levels > RS_MOST_LEVELS)
        return rs_lister_fail_depth(job->lister, pattern);
    if (!*pattern)
        return rs_lister_fail(job->lister, "{}", ENOENT, "braces name an empty path");

    rs_places places = {0};
    char *text = malloc(strlen(pattern) + 1);
    rs_place start = {text ? strdup("") : NULL, SIZE_MAX, {RECSEP_ENTRY_DIRECTORY, 0}, NULL};
    bool ok = add(job, &places, start) && follow(job, pattern, last_brace, text, &places) &&
              rs_buffer_append(&job->matches->list, places.list.data, places.list.size,
                               job->lister->error);
    if (ok)
        places.list.size = 0;
    rs_places_free(&places);
    free(text);
    return ok;
}

bool rs_glob(rs_lister *lister, const char *pattern, rs_places *matches) {
    search job = {lister, matches};
    bool ok = rs_braces_expand(pattern, add_choice, &job, lister->error);
    sort_and_drop_repeats(matches);
    return ok;
}
