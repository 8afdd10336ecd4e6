/* What the caller asked to read: a list of files, descriptors, memory and callbacks. */
#ifndef RS_INPUT_H
#define RS_INPUT_H

#include "base/buffer.h"
#include "source/identity.h"
#include "source/replay.h"

typedef enum rs_input_kind {
    RS_PATH,
    RS_DESCRIPTOR,
    RS_MEMORY,
    RS_CALLBACK,
    RS_MISSING /* when it was listed. It fails in its turn */
} rs_input_kind;

typedef struct rs_input {
    rs_input_kind kind;
    int descriptor;
    bool is_watched; /* a callback that takes its bytes from that */
    char *name;
    char *name_as_text; /* see recsep_batch.path_text; the same pointer if `name` is valid */
    uint64_t size;      /* of memory, or behind a callback */
    const uint8_t *memory;
    recsep_read_fn *read;
    void *context;
    char *full_path; /* for a relative path: from the working directory at the time of listing */
    rs_identity identity;
    size_t found_length; /* the bytes at the end of the name that the user did not spell out */
    rs_replay *replay;   /* if it may be read more than once */
    char *members;       /* a glob, if the path went on into it as an archive */
    size_t member_at; /* of a member: where in the name its path in the outermost archive starts */
} rs_input;

/* Sets both names from a copy. Free them even if this fails. */
bool rs_input_set_name(rs_input *input, const char *name, recsep_error *error);
void rs_input_free_names(const rs_input *input);

/* It starts zeroed. */
typedef struct rs_inputs {
    rs_buffer list;
    rs_buffer descriptors;   /* those of regular files, to tell one that is added again */
    char *working_directory; /* as it last was; NULL if it has no path */
    int64_t listed_at;       /* rs_time_of_listing for the last input, if that was an entry; or 0 */
} rs_inputs;

bool rs_inputs_add(rs_inputs *inputs, const char *name, rs_input input, recsep_error *error);

/* Adds a local file that was just listed. `status` is NULL if the listing had no need to ask. */
bool rs_inputs_add_file(rs_inputs *inputs, const char *path, const struct stat *status,
                        recsep_error *error);

/* The same for a regular file known by its directory entry. In a long listing this does without
 * the file's status, which would cost half as much again as reading a small file. */
bool rs_inputs_add_entry(rs_inputs *inputs, const char *path, ino_t inode, recsep_error *error);

/* These two are about the last input. `glob` may be NULL. */
void rs_inputs_watch_descriptor(const rs_inputs *inputs, int descriptor);
void rs_inputs_mark_found(const rs_inputs *inputs, size_t length);
bool rs_inputs_choose_members(const rs_inputs *inputs, const char *glob, recsep_error *error);

/* Between these two, a stream keeps what it gives, so that each read of it has it from the start.
 */
bool rs_inputs_allow_rereading(const rs_inputs *inputs, recsep_error *error);
void rs_inputs_read_for_last_time(const rs_inputs *inputs);

void rs_inputs_free(rs_inputs *inputs);

static inline size_t rs_inputs_count(const rs_inputs *inputs) {
    return inputs->list.size / sizeof(rs_input);
}

static inline const rs_input *rs_inputs_at(const rs_inputs *inputs, size_t index) {
    return (const rs_input *)inputs->list.data + index;
}

/* Opens a path as it was meant when it was listed. Sets errno and gives -1 on failure. */
int rs_input_open(const rs_input *input);

/* Asks the file system. False for memory, a callback, or a file that is gone. */
bool rs_input_status(const rs_input *input, struct stat *status);

/* Stored bytes, or RECSEP_UNKNOWN. */
uint64_t rs_input_size(const rs_input *input);

#endif
