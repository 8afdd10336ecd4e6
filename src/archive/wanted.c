#include "archive/wanted.h"

#include "source/braces.h"
#include "source/glob.h"

typedef struct choice {
    char *text;
    char *names; /* the same, with a NUL after each name */
    char *lead;  /* its names before any wildcard, with no backslashes and a slash after each */
    size_t count;
    bool is_owed; /* it was spelt out in braces, and has not been met */
    bool is_as_typed;
} choice;

static size_t choice_count(const rs_wanted *wanted) {
    return wanted->choices.size / sizeof(choice);
}

static choice *choice_at(const rs_wanted *wanted, size_t index) {
    return (choice *)wanted->choices.data + index;
}

static bool is_hidden(const char *name) {
    return strcmp(name, "..") != 0 && rs_name_is_hidden(name);
}

static bool has_wildcard(const char *pattern) {
    for (; *pattern && !strchr("*?[", *pattern); pattern++)
        pattern += pattern[0] == '\\' && pattern[1];
    return *pattern;
}

/* `reached[i]` says that the choice's first i names can match the path so far. This moves it on by
 * one name of the path, or with NULL only over each `**` that may match nothing. */
static void step(const choice *one, bool *reached, const char *name) {
    bool hidden = name && is_hidden(name);
    bool arrives = false;
    const char *pattern = one->names;
    for (size_t i = 0; i < one->count; i++, pattern += strlen(pattern) + 1) {
        bool was = reached[i];
        if (strcmp(pattern, "**") == 0) {
            arrives = reached[i] = arrives || (was && !hidden);
        } else {
            reached[i] = arrives || (was && !name);
            arrives =
                was && name && !(hidden && has_wildcard(pattern)) && rs_name_matches(pattern, name);
        }
    }
    /* All that is below a directory which matches is wanted. */
    reached[one->count] = arrives || (reached[one->count] && !hidden);
}

static rs_want match(const choice *one, char *path) {
    bool reached[RS_MOST_LEVELS + 1];
    memset(reached, 0, one->count + 1);
    reached[0] = true;
    step(one, reached, NULL);
    char *name = path;
    for (char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = 0;
        step(one, reached, name);
        *slash = '/';
    }
    step(one, reached, name);
    if (reached[one->count])
        return RS_WANTED;
    return memchr(reached, true, one->count) && rs_names_an_archive(path, strlen(path))
               ? RS_MAY_HOLD_WANTED
               : RS_UNWANTED;
}

/* Compares a lead with so many bytes of a path and a slash, as far as those go. */
static int compare_lead(const char *lead, const char *path, size_t length) {
    int order = strncmp(lead, path, length);
    return order || !length ? order : (uint8_t)lead[length] - '/';
}

/* Asks the choices whose lead is so many bytes of the path, or with `or_longer` starts with them.
 */
static rs_want ask_choices(rs_wanted *wanted, char *path, size_t length, bool or_longer) {
    size_t at = 0;
    for (size_t end = choice_count(wanted); at < end;) {
        size_t middle = at + (end - at) / 2;
        if (compare_lead(choice_at(wanted, middle)->lead, path, length) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    rs_want best = RS_UNWANTED;
    for (; at < choice_count(wanted); at++) {
        choice *one = choice_at(wanted, at);
        if (compare_lead(one->lead, path, length) || (!or_longer && one->lead[length + !!length]))
            break;
        rs_want want = match(one, path);
        one->is_owed &= !want;
        best = RS_MAX(best, want);
        wanted->exists_as_typed |= want && one->is_as_typed;
    }
    return best;
}

/* Braces may spell out many names, so only the choices that start as the path does are asked. */
rs_want rs_wanted_ask(rs_wanted *wanted, char *path) {
    rs_want best =
        wanted->choices.size ? ask_choices(wanted, path, 0, false) : match(&(choice){0}, path);
    for (size_t length = 0; wanted->choices.size && path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        rs_want want =
            ask_choices(wanted, path, length, !path[length] && rs_names_an_archive(path, length));
        best = RS_MAX(best, want);
    }
    wanted->has_matched |= best != RS_UNWANTED;
    return best;
}

typedef struct parser {
    rs_wanted *wanted;
    recsep_error *error;
} parser;

static void write_lead(const choice *one) {
    char *out = one->lead;
    const char *name = one->names;
    for (size_t i = 0; i < one->count && !has_wildcard(name); i++, name++) {
        for (; *name; name++)
            *out++ = *(name += name[0] == '\\' && name[1]);
        *out++ = '/';
    }
    *out = 0;
}

static int by_lead(const void *a, const void *b) {
    return strcmp(((const choice *)a)->lead, ((const choice *)b)->lead);
}

static bool add_choice(void *context, const char *pattern, size_t last_brace) {
    const parser *job = context;
    size_t size = strlen(pattern) + 1;
    choice one = {.text = malloc(3 * size + 1),
                  .is_owed = last_brace != SIZE_MAX && !has_wildcard(pattern)};
    RS_TRY(one.text || rs_fail_memory(job->error));
    char *out = one.names = mempcpy(one.text, pattern, size);
    for (size_t length; *pattern; pattern += length + (pattern[length] == '/')) {
        length = strcspn(pattern, "/");
        if (!length || (length == 1 && *pattern == '.'))
            continue;
        out = mempcpy(out, pattern, length);
        *out++ = 0;
        one.count++;
    }
    one.lead = out;
    write_lead(&one);
    if (one.count <= RS_MOST_LEVELS
            ? rs_buffer_append(&job->wanted->choices, &one, sizeof one, job->error)
            : rs_fail_option(job->error, "a glob may go at most %d levels deep", RS_MOST_LEVELS))
        return true;
    free(one.text);
    return false;
}

/* A name that exists as typed is taken, whatever marks it holds. */
static bool add_as_typed(parser *job, const char *glob) {
    char *plain = rs_glob_escape(glob);
    bool ok = plain ? add_choice(job, plain, SIZE_MAX) : rs_fail_memory(job->error);
    free(plain);
    if (ok)
        choice_at(job->wanted, 0)->is_as_typed = true;
    return ok;
}

/* Only what lies within the inner archive can be missing from it. */
static bool enter(rs_wanted *wanted, const char *archive, recsep_error *error) {
    char *path = strdup(archive);
    RS_TRY(path || rs_fail_memory(error));
    for (size_t i = 0; i < choice_count(wanted); i++) {
        choice *one = choice_at(wanted, i);
        rs_want want = match(one, path);
        one->is_owed &= want == RS_MAY_HOLD_WANTED;
        wanted->has_matched |= want == RS_WANTED;
    }
    free(path);
    return true;
}

bool rs_wanted_init(rs_wanted *wanted, const char *glob, const char *archive, recsep_error *error) {
    parser job = {wanted, error};
    if (!glob)
        return true;
    RS_TRY((!rs_is_glob(glob) || add_as_typed(&job, glob)) &&
           rs_braces_expand(glob, add_choice, &job, error));
    qsort(wanted->choices.data, choice_count(wanted), sizeof(choice), by_lead);
    return !*archive || enter(wanted, archive, error);
}

const char *rs_wanted_missing(const rs_wanted *wanted) {
    for (size_t i = 0; i < choice_count(wanted) && !wanted->exists_as_typed; i++)
        if (choice_at(wanted, i)->is_owed)
            return choice_at(wanted, i)->text;
    return NULL;
}

void rs_wanted_free(rs_wanted *wanted) {
    for (size_t i = 0; i < choice_count(wanted); i++)
        free(choice_at(wanted, i)->text);
    rs_buffer_free(&wanted->choices);
}
