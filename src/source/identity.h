/* Whether an open file is still the one that was listed, and still holds what it held. */
#ifndef RS_IDENTITY_H
#define RS_IDENTITY_H

#include "base/error.h"

#include <sys/stat.h>

/* So many bytes at a file's start or end tell a rewrite from an append. */
#define RS_SAMPLE_SIZE ((size_t)512)

#define RS_CHANGED_REMEDY "read it again when nothing is changing it"

typedef enum rs_known {
    RS_KNOWN_NOTHING, /* it is no regular file */
    RS_KNOWN_INODE,   /* from its directory entry */
    RS_KNOWN_STATUS,
    RS_KNOWN_HEAD
} rs_known;

/* Times are in nanoseconds. */
typedef struct rs_identity {
    rs_known known;
    uint32_t head_checksum;
    dev_t device;
    ino_t inode;
    uint64_t size;
    int64_t modified;
    int64_t changed; /* with no status, the time of listing */
} rs_identity;

/* Gives a time that no file now in `path`'s directory was made after, and that later ones will be.
 * It is 0 if the directory's entries cannot be relied on to identify files. */
int64_t rs_time_of_listing(const char *path);

rs_identity rs_identity_of_status(const struct stat *status);

/* Reads the file's head, if it can. Whatever keeps it from that is reported in the file's turn. */
void rs_identity_add_head(rs_identity *identity, const char *path);

/* Whether nothing at all was done to the file since its status was taken. */
bool rs_identity_is_untouched(const rs_identity *identity, const struct stat *status);

/* `head` holds the file's first RS_SAMPLE_SIZE bytes, or all that it has. */
bool rs_identity_check(const rs_identity *identity, int descriptor, const struct stat *status,
                       rs_bytes head, recsep_error *error);

#endif
