/* The files that have held a name, in order, from the one that is being read. Each is opened as
 * soon as it is seen. Where inotify works, one that came and went between two looks is found too,
 * under the name that it has by then. */
#ifndef RS_ROTATION_H
#define RS_ROTATION_H

#include "base/buffer.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct rs_rotated_file {
    int descriptor;
    dev_t device;
    ino_t inode;
    int64_t filled_at; /* the caller's; it starts as 0 */
} rs_rotated_file;

typedef struct rs_watched_path {
    const char *path;
    int watch; /* inotify's, of its directory; or -1 */
} rs_watched_path;

typedef struct rs_rotation {
    /* Where the given path is a symbolic link, either may get a new file. */
    rs_watched_path given, target;
    char target_path[PATH_MAX];
    int events; /* or -1 */
    rs_buffer files;
    rs_buffer unseen; /* files that took the name since the last look */
    bool lost_events; /* since then */
    bool missed_file; /* one was gone before it could be opened. The caller clears this */
    int refusal;      /* why the file that has the name cannot be opened, or 0 */
} rs_rotation;

/* It takes over the descriptor, and must be freed even if this fails. With no path, which is
 * borrowed, there is never another file. */
bool rs_rotation_init(rs_rotation *rotation, const char *path, int descriptor, recsep_error *error);
void rs_rotation_free(rs_rotation *rotation);

bool rs_rotation_look(rs_rotation *rotation, recsep_error *error);

/* Drops the first file, and gives its descriptor to the caller. */
int rs_rotation_pass(rs_rotation *rotation);

static inline size_t rs_rotation_count(const rs_rotation *rotation) {
    return rotation->files.size / sizeof(rs_rotated_file);
}

static inline rs_rotated_file *rs_rotation_at(const rs_rotation *rotation, size_t index) {
    return (rs_rotated_file *)rotation->files.data + index;
}

#endif
