/* The directory at a zip's end. libarchive does not tell where a member lies, how long it is there,
 * or its checksum, and members can be read side by side only with those. */
#ifndef RS_ZIP_DIRECTORY_H
#define RS_ZIP_DIRECTORY_H

#include "archive/entry.h"
#include "source/read_buffer.h"

/* The record that ends a zip, with the longest comment, lies within so many bytes of its end. */
#define RS_ZIP_TAIL (66 * RS_KIB)

#define RS_ZIP_HEADER "PK\3\4" /* the signature that starts a member */

static inline bool rs_fail_corrupt_zip(uint64_t offset, const char *detail, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, offset, "the zip data is corrupt: %s", detail);
}

typedef struct rs_zip_directory {
    rs_read_buffer input, small_members;
    uint64_t start, end;
    uint64_t shift; /* bytes before the zip that its positions do not count */
    uint64_t stated_count, count;
    uint64_t unclaimed; /* bytes before the directory, less those of the members so far */
    rs_buffer name;
} rs_zip_directory;

/* For a source that is no stream. `found` is false if it ends in no directory of its own. The
 * directory starts zeroed; close it even if this fails. */
bool rs_zip_directory_open(rs_zip_directory *directory, const rs_source *source, bool *found,
                           recsep_error *error);
void rs_zip_directory_close(rs_zip_directory *directory);

bool rs_zip_directory_next(rs_zip_directory *directory, rs_entry *entry, recsep_error *error);

/* Sets the entry's `stored` if it is small. A run of such members then takes few reads. */
bool rs_zip_read_if_small(rs_zip_directory *directory, rs_entry *entry, recsep_error *error);

/* Reads the entry's header, to find where its bytes start. Any thread may call it. */
bool rs_zip_find_data(const rs_source *source, const rs_entry *entry, uint64_t *start,
                      recsep_error *error);

/* For a zip that was read from its start: fails unless its tail agrees with its size and its number
 * of entries. The size includes that of any launch script. */
bool rs_zip_check_tail(rs_bytes tail, uint64_t size, uint64_t script_size, uint64_t entries,
                       uint64_t offset, recsep_error *error);

/* A header that states what the directory does. A member's own may leave its sizes to follow it. */
#define RS_MADE_HEADER 51
void rs_zip_make_header(const rs_entry *entry, uint8_t header[RS_MADE_HEADER]);

#endif
