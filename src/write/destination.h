/* Where bytes go: a descriptor, a callback, one file, or a directory of parts. Each but the last
 * takes one file's worth. It knows nothing of records.
 *
 * A file has a hidden name until it is whole. A directory holds a hidden claim while it is being
 * written, which becomes _SUCCESS once every part is on the disk. */
#ifndef RS_DESTINATION_H
#define RS_DESTINATION_H

#include "write/compressor.h"
#include "write/options.h"

typedef struct rs_destination {
    recsep_destination_kind kind;
    const rs_write_options *options;
    const rs_encoder *encoder; /* or NULL */
    char *path;                /* as the caller gave it */
    const char *name;          /* that the file being written will have, without its directory */
    char part_name[RS_LONGEST_SUFFIX + 48];
    char hidden_name[32];
    int directory;
    bool claimed;

    bool in_file;
    uint64_t size;     /* of that file, before compression */
    uint64_t finished; /* files */
    rs_stream stream;
    rs_compressor compressor;
} rs_destination;

/* Chooses the codec and the name, and touches no file. Free the destination even if this fails. */
bool rs_destination_init(rs_destination *destination, const recsep_destination *chosen,
                         const rs_write_options *options, recsep_error *error);
bool rs_destination_open(rs_destination *destination, rs_thread_pool *pool, unsigned threads,
                         recsep_error *error);

/* Starts a file if none is being written, even for no bytes. */
bool rs_destination_write(rs_destination *destination, rs_bytes bytes, recsep_error *error);

/* After the first of these, the file is whole, and can be read at `stream.descriptor`. */
bool rs_destination_end_file(rs_destination *destination, recsep_error *error);
bool rs_destination_name_file(rs_destination *destination, recsep_error *error);

/* After the last file is named. */
bool rs_destination_finish(rs_destination *destination, recsep_error *error);

/* Removes a file that is not whole, and leaves the parts that are. The pool must still be running.
 */
void rs_destination_free(rs_destination *destination);

static inline bool rs_destination_has_files(const rs_destination *destination) {
    return destination->kind == RECSEP_TO_FILE || destination->kind == RECSEP_TO_DIRECTORY;
}

#endif
