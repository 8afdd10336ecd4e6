/* Asks a file system about paths, and keeps what it listed, so that no directory is listed twice.
 */
#ifndef RS_LISTING_H
#define RS_LISTING_H

#include "base/buffer.h"
#include "recsep.h"

/* How deep directories, and the names in a glob, may go. */
#define RS_MOST_LEVELS 256

typedef struct rs_named_entry {
    char *name;
    recsep_entry entry;
} rs_named_entry;

struct recsep_listing {
    char *path;
    rs_buffer entries;            /* of rs_named_entry: those that are not hidden, in byte order */
    const recsep_listing *parent; /* the listing that first led here */
    uint64_t device, inode;       /* 0 if the file system does not say */
};

/* A path, and how it was reached. */
typedef struct rs_place {
    char *path;
    size_t below;       /* see recsep_file_system.found */
    recsep_entry entry; /* after `stat`, a link means that nothing is there */
    const recsep_listing *parent;
} rs_place;

typedef struct rs_lister {
    const recsep_file_system *system;
    bool skips_missing;
    void *listings; /* a tsearch tree */
    recsep_error *error;
} rs_lister;

/* Forgets the listings. The lister can be used again. */
void rs_lister_clear(rs_lister *lister);

/* The same for one, which will not be asked for again and led to no other that is kept. */
void rs_lister_forget(rs_lister *lister, const recsep_listing *listing);

/* Sets the place's entry. `absence` becomes the errno value if nothing is there, or else 0. */
bool rs_lister_stat(const rs_lister *lister, rs_place *place, int *absence);

/* Sets `absence` in the same way. `listing` becomes NULL then, and also for a link back up to a
 * directory that led here. */
bool rs_lister_list(rs_lister *lister, const rs_place *place, const recsep_listing **listing,
                    int *absence);

/* Takes what a callback returned. */
bool rs_lister_fail(const rs_lister *lister, const char *path, int number, const char *action);
bool rs_lister_fail_depth(const rs_lister *lister, const char *path);

static inline const rs_named_entry *rs_listing_entries(const recsep_listing *listing,
                                                       size_t *count) {
    *count = listing ? listing->entries.size / sizeof(rs_named_entry) : 0;
    return listing ? (const rs_named_entry *)listing->entries.data : NULL;
}

/* NULL when out of memory. */
char *rs_path_join(const char *directory, const char *name);

/* Where the names start that rs_path_join adds to this directory. */
size_t rs_path_name_start(const char *directory);

bool rs_name_is_hidden(const char *name);

/* Whether so many bytes of a path end as an archive's name does, so that it may go on inside. */
bool rs_names_an_archive(const char *path, size_t length);

/* Whether a directory's name has the form key=value. */
static inline bool rs_name_is_pair(const char *name) {
    return name[0] != '=' && strchr(name, '=');
}

#endif
