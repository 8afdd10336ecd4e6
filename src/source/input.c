#include "source/input.h"

#include "base/utf8.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* So many of a reader's first files have their heads read, and their status taken, when they are
 * listed. Each limit keeps the cost to a millisecond or two. */
#define FILES_WITH_HEADS 32
#define FILES_WITH_STATUS 1000

static size_t valid_length(const char *text, size_t size) {
    size_t at = 0;
    while (size - at >= 8 && !(rs_word_at(text + at) & RS_EACH_BYTE(0x80)))
        at += 8;
    for (rs_character next;
         at < size && (next = rs_utf8_next((const uint8_t *)text + at, size - at)).valid;)
        at += next.size;
    return at;
}

/* NULL when out of memory. */
static char *as_text(char *name) {
    size_t size = strlen(name);
    if (valid_length(name, size) == size)
        return name;
    char *text = malloc(4 * size + 1);
    char *out = text;
    for (size_t at = 0; text && at < size; at++) {
        size_t valid = valid_length(name + at, size - at);
        out = mempcpy(out, name + at, valid);
        *out = 0;
        if ((at += valid) < size)
            out += sprintf(out, "\\x%02x", (uint8_t)name[at]);
    }
    return text;
}

bool rs_input_set_name(rs_input *input, const char *name, recsep_error *error) {
    input->name = strdup(name);
    input->name_as_text = input->name ? as_text(input->name) : NULL;
    return input->name_as_text || rs_fail_memory(error);
}

void rs_input_free_names(const rs_input *input) {
    if (input->name_as_text != input->name)
        free(input->name_as_text);
    free(input->name);
    free(input->full_path);
}

typedef struct open_file {
    dev_t device;
    ino_t inode;
    int descriptor;
} open_file;

/* Descriptors from `dup` share a position, and their flags too. This one means nothing to a regular
 * file, so it can be changed for a moment. */
static bool share_a_position(int one, int other) {
    if (one == other)
        return true;
    int flags = fcntl(one, F_GETFL);
    if (flags != fcntl(other, F_GETFL) || fcntl(one, F_SETFL, flags ^ O_NONBLOCK) != 0)
        return false;
    bool shared = fcntl(other, F_GETFL) != flags;
    fcntl(one, F_SETFL, flags);
    return shared;
}

/* A pipe has nothing left for its second turn, and a file behind a descriptor must match it. */
static bool empty_if_repeated(rs_buffer *added, rs_input *input, recsep_error *error) {
    struct stat status;
    if (!rs_input_status(input, &status) || !S_ISREG(status.st_mode))
        return true;
    const open_file file = {status.st_dev, status.st_ino, input->descriptor};
    const open_file *earlier = (const open_file *)added->data;
    for (size_t i = 0; i < added->size / sizeof file; i++) {
        if (earlier[i].inode == file.inode && earlier[i].device == file.device &&
            share_a_position(earlier[i].descriptor, file.descriptor)) {
            *input = (rs_input){.kind = RS_MEMORY, .memory = (const uint8_t *)""};
            return true;
        }
    }
    return rs_buffer_append(added, &file, sizeof file, error);
}

bool rs_inputs_add(rs_inputs *inputs, const char *name, rs_input input, recsep_error *error) {
    size_t descriptors_before = inputs->descriptors.size;
    RS_TRY(input.kind != RS_DESCRIPTOR || empty_if_repeated(&inputs->descriptors, &input, error));
    if (rs_input_set_name(&input, name, error) &&
        rs_buffer_append(&inputs->list, &input, sizeof input, error))
        return true;
    inputs->descriptors.size = descriptors_before;
    rs_input_free_names(&input);
    return false;
}

static bool note_working_directory(rs_inputs *inputs, recsep_error *error) {
    char path[PATH_MAX];
    free(inputs->working_directory);
    inputs->working_directory = NULL;
    return !getcwd(path, sizeof path) || (inputs->working_directory = strdup(path)) ||
           rs_fail_memory(error);
}

static bool add_path(rs_inputs *inputs, const char *path, rs_identity identity,
                     recsep_error *error) {
    rs_input input = {.kind = RS_PATH, .identity = identity};
    const char *directory = inputs->working_directory;
    if (*path != '/' && directory) {
        if (!(input.full_path = malloc(strlen(directory) + strlen(path) + 2)))
            return rs_fail_memory(error);
        stpcpy(stpcpy(stpcpy(input.full_path, directory), "/"), path);
    }
    return rs_inputs_add(inputs, path, input, error);
}

bool rs_inputs_add_file(rs_inputs *inputs, const char *path, const struct stat *status,
                        recsep_error *error) {
    struct stat asked;
    if (!status && stat(path, &asked) != 0) {
        rs_error_set_system(error, errno, RECSEP_UNKNOWN, "cannot open");
        rs_error_locate(error, path, SIZE_MAX);
        return false;
    }
    status = status ? status : &asked;
    rs_identity identity = rs_identity_of_status(status);
    /* Files under /proc and /sys have no blocks, and reading one may change it. */
    if (identity.known && status->st_blocks && rs_inputs_count(inputs) < FILES_WITH_HEADS)
        rs_identity_add_head(&identity, path);
    inputs->listed_at = 0;
    return (*path == '/' || note_working_directory(inputs, error)) &&
           add_path(inputs, path, identity, error);
}

static bool share_a_directory(const char *path, const char *other) {
    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash + 1 - path) : 0;
    return strncmp(path, other, length) == 0 && !strchr(other + length, '/');
}

bool rs_inputs_add_entry(rs_inputs *inputs, const char *path, ino_t inode, recsep_error *error) {
    size_t count = rs_inputs_count(inputs);
    if (count < FILES_WITH_STATUS)
        return rs_inputs_add_file(inputs, path, NULL, error);
    /* Names that do not ascend belong to another listing, perhaps after a chdir. */
    const char *last = rs_inputs_at(inputs, count - 1)->name;
    if (!inputs->listed_at || !share_a_directory(path, last) || strcmp(path, last) <= 0) {
        if (!(inputs->listed_at = rs_time_of_listing(path)))
            return rs_inputs_add_file(inputs, path, NULL, error);
        RS_TRY(*path == '/' || note_working_directory(inputs, error));
    }
    rs_identity identity = {.known = RS_KNOWN_INODE, .inode = inode, .changed = inputs->listed_at};
    return add_path(inputs, path, identity, error);
}

static rs_input *input_at(const rs_inputs *inputs, size_t index) {
    return (rs_input *)inputs->list.data + index;
}

void rs_inputs_watch_descriptor(const rs_inputs *inputs, int descriptor) {
    size_t count = rs_inputs_count(inputs);
    rs_input *last = count ? input_at(inputs, count - 1) : NULL;
    if (last && last->kind == RS_CALLBACK) {
        last->descriptor = descriptor;
        last->is_watched = true;
    }
}

void rs_inputs_mark_found(const rs_inputs *inputs, size_t length) {
    size_t count = rs_inputs_count(inputs);
    rs_input *last = count ? input_at(inputs, count - 1) : NULL;
    if (last)
        last->found_length = RS_MIN(length, strlen(last->name));
}

bool rs_inputs_choose_members(const rs_inputs *inputs, const char *glob, recsep_error *error) {
    size_t count = rs_inputs_count(inputs);
    if (!count || !glob)
        return true;
    rs_input *last = input_at(inputs, count - 1);
    free(last->members);
    return (last->members = strdup(glob)) || rs_fail_memory(error);
}

bool rs_inputs_allow_rereading(const rs_inputs *inputs, recsep_error *error) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++) {
        rs_input *input = input_at(inputs, i);
        if (input->replay || input->identity.known || input->kind == RS_MEMORY)
            continue;
        RS_TRY((input->replay = malloc(sizeof *input->replay)) || rs_fail_memory(error));
        *input->replay = (rs_replay){.records = true, .descriptor = -1};
    }
    return true;
}

void rs_inputs_read_for_last_time(const rs_inputs *inputs) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++)
        if (rs_inputs_at(inputs, i)->replay)
            rs_inputs_at(inputs, i)->replay->records = false;
}

static void free_replay(rs_replay *replay) {
    if (!replay)
        return;
    if (replay->descriptor >= 0)
        close(replay->descriptor);
    rs_buffer_free(&replay->bytes);
    free(replay);
}

void rs_inputs_free(rs_inputs *inputs) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++) {
        rs_input_free_names(rs_inputs_at(inputs, i));
        free(rs_inputs_at(inputs, i)->members);
        free_replay(rs_inputs_at(inputs, i)->replay);
    }
    rs_buffer_free(&inputs->list);
    rs_buffer_free(&inputs->descriptors);
    free(inputs->working_directory);
}

/* The full path fails if it is too long, if we may not search all of it, or if the working
 * directory has moved. The path as typed still serves then, and the identity says if it leads
 * elsewhere. */
int rs_input_open(const rs_input *input) {
    /* Without O_NONBLOCK, nothing could interrupt the wait for a FIFO's writer or for a lease. */
    int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int descriptor = open(input->full_path ? input->full_path : input->name, flags);
    if (descriptor < 0 && input->full_path &&
        (errno == ENAMETOOLONG || errno == EACCES || errno == ENOENT))
        return open(input->name, flags);
    return descriptor;
}

bool rs_input_status(const rs_input *input, struct stat *status) {
    if (input->kind == RS_PATH)
        return (input->full_path && stat(input->full_path, status) == 0) ||
               stat(input->name, status) == 0;
    return input->kind == RS_DESCRIPTOR && fstat(input->descriptor, status) == 0;
}

uint64_t rs_input_size(const rs_input *input) {
    struct stat status;
    if (input->kind != RS_PATH && input->kind != RS_DESCRIPTOR)
        return input->size;
    return rs_input_status(input, &status) && S_ISREG(status.st_mode) ? (uint64_t)status.st_size
                                                                      : RECSEP_UNKNOWN;
}
