/* Declarations on their way into recsep.h. */
#ifndef RECSEP_MORE_H
#define RECSEP_MORE_H

#include "recsep.h"

/* As recsep_add_path, but a file or directory of just this name: never a glob or a list. */
RECSEP_API recsep_status recsep_add_exact_path(recsep_reader *reader, const char *path,
                                               recsep_error *error);

/* Whether the options choose a rule, such as `delimiter` or `regex`, and do not leave it at lines.
 */
RECSEP_API bool recsep_chooses_rule(const recsep_options *options);

/* ---- The path rules, on another file system ---- */

typedef enum recsep_path_syntax {
    RECSEP_PATH_EXACT,
    RECSEP_PATH_GLOB, /* unless it exists as typed */
    RECSEP_PATH_LIST  /* the same, or several that commas separate */
} recsep_path_syntax;

typedef enum recsep_entry_kind {
    RECSEP_ENTRY_FILE,
    RECSEP_ENTRY_DIRECTORY,
    RECSEP_ENTRY_LINK /* from `list`: ask `stat`. From `stat`: it is broken */
} recsep_entry_kind;

typedef struct recsep_entry {
    recsep_entry_kind kind;
    size_t id; /* the caller's own, which comes back to `found` */
} recsep_entry;

typedef struct recsep_listing recsep_listing;

/* Each returns 0, an errno value (ENOENT or ENOTDIR where nothing is there), or a negative number
 * for RECSEP_STOPPED. The path "" is the directory that relative paths start from. */
typedef struct recsep_file_system {
    int (*stat)(void *context, const char *path, recsep_entry *entry);
    int (*list)(void *context, const char *path, recsep_listing *listing);
    /* Takes the files in order. `path + below` is the part that the user did not spell out. */
    int (*found)(void *context, const char *path, size_t below, size_t id);
    void *context;
} recsep_file_system;

/* For `list` to call with each name in its directory, in any order. Returns 0 or ENOMEM. */
RECSEP_API int recsep_add_entry(recsep_listing *listing, const char *name, recsep_entry entry);

/* Finds the files that a path names, under the reader's options. It adds none to the reader. */
RECSEP_API recsep_status recsep_find_files(const recsep_reader *reader,
                                           const recsep_file_system *system, const char *path,
                                           recsep_path_syntax syntax, recsep_error *error);

/* ---- Tasks for a cluster ---- */

typedef struct recsep_task_sizes {
    uint64_t most_bytes;   /* in one task */
    uint64_t open_cost;    /* what opening a file is worth in bytes */
    uint64_t fewest_tasks; /* tasks shrink to reach this number, but not below `open_cost` */
} recsep_task_sizes;

typedef enum recsep_slice_kind {
    RECSEP_SLICE_FILE,  /* all of it. Only these share a task */
    RECSEP_SLICE_RANGE, /* for the option `range` */
    RECSEP_SLICE_PART,  /* for recsep_part_init. A file's parts run through the first pass */
    RECSEP_SLICE_BEFORE /* a part that lies before the shard, which no task reads */
} recsep_slice_kind;

typedef struct recsep_slice {
    recsep_slice_kind kind;
    size_t task; /* from 0, in order */
    size_t file;
    uint64_t start;
    uint64_t end;
} recsep_slice;

/* Cuts large files and packs small ones. It applies the reader's `shard`, which a task's reader
 * must then lack. With NULL for `splittings`, it gives a slice for each file that needs
 * recsep_inspect; a second call takes those answers, and any value for the other files. Free the
 * slices with `free`. */
RECSEP_API recsep_status recsep_plan_tasks(const recsep_reader *reader,
                                           const recsep_task_sizes *task_sizes,
                                           const uint64_t *file_sizes,
                                           const recsep_splitting *splittings, size_t file_count,
                                           recsep_slice **slices, size_t *count,
                                           recsep_error *error);

/* Some consecutive parts of a file. */
typedef struct recsep_pass_task {
    size_t first;
    size_t count;
} recsep_pass_task;

/* Combines all the parts of a file, and names the tasks of a round of its first pass, from round 0.
 * `tasks` needs room for one for each part. The pass is over when there is none. For parts fresh
 * from recsep_part_init, it names every task that the round could need. */
RECSEP_API size_t recsep_plan_pass(recsep_part *parts, size_t count, unsigned round,
                                   recsep_pass_task *tasks);
/* Does one such task. Copy its parts back among the others before the next round. */
RECSEP_API recsep_status recsep_run_pass(recsep_reader *reader, recsep_part *parts, size_t count,
                                         recsep_error *error);

#endif
