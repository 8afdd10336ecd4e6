#include "write/destination.h"

#include "base/system_calls.h"
#include "source/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLAIM "._writing"
#define NEW_FILE (O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC)

static bool fail_to(const rs_destination *self, const char *action, recsep_error *error) {
    return rs_fail_to(self->path, action, error);
}

static bool fail_taken(const rs_destination *self, recsep_error *error) {
    rs_error_set(error, RECSEP_SYSTEM_ERROR, RECSEP_UNKNOWN, "%s",
                 self->kind == RECSEP_TO_FILE
                     ? "the file exists; choose another name, or set overwrite"
                     : "the directory is not empty; choose a new one, so that old and new parts "
                       "cannot mix");
    error->system_error = EEXIST;
    rs_error_locate(error, self->path, SIZE_MAX);
    return false;
}

/* ---- Names ---- */

static const rs_encoder *choose_encoder(int asked, const char *name) {
    if (asked != RS_COMPRESSION_AUTO)
        return asked == RS_COMPRESSION_NONE ? NULL : rs_encoder_at((size_t)asked - RS_FIRST_CODEC);
    size_t i = 0;
    while (rs_encoder_at(i) && !rs_encoder_suits_name(rs_encoder_at(i), name))
        i++;
    return rs_encoder_at(i);
}

static const char *suffix_of(const rs_destination *self) {
    return self->options->suffix.data ? (const char *)self->options->suffix.data : "";
}

static void set_part_name(rs_destination *self, uint64_t number) {
    bool extended = self->encoder && !rs_encoder_suits_name(self->encoder, suffix_of(self));
    snprintf(self->part_name, sizeof self->part_name, "part-%05" PRIu64 "%s%s", number,
             suffix_of(self), extended ? rs_encoder_extension(self->encoder) : "");
    self->name = self->part_name;
}

/* A read of the directory would pass over parts whose names are hidden. */
static bool check_listed(const char *name, recsep_error *error) {
    recsep_listing listing = {0};
    RS_TRY(recsep_add_entry(&listing, name, (recsep_entry){0}) == 0 || rs_fail_memory(error));
    size_t count;
    const rs_named_entry *entry = rs_listing_entries(&listing, &count);
    if (count)
        free(entry->name);
    rs_buffer_free(&listing.entries);
    return count || rs_fail_option(error, "the name %s is hidden; choose another suffix", name);
}

bool rs_destination_init(rs_destination *self, const recsep_destination *chosen,
                         const rs_write_options *options, recsep_error *error) {
    bool parts = chosen->kind == RECSEP_TO_DIRECTORY;
    *self = (rs_destination){.kind = chosen->kind, .options = options, .directory = -1};
    if (!chosen->name || (chosen->kind == RECSEP_TO_CALLBACK && !chosen->write))
        return rs_fail_option(error, "the destination lacks its name or its callback");
    RS_TRY((self->path = strdup(chosen->name)) || rs_fail_memory(error));
    const char *slash = strrchr(self->path, '/');
    self->name = slash ? slash + 1 : self->path;
    self->encoder = choose_encoder(options->compress, parts ? suffix_of(self) : self->name);
    if (parts)
        set_part_name(self, 0);
    self->stream = (rs_stream){.name = self->path,
                               .action = parts ? "cannot write a part" : "cannot write",
                               .descriptor = chosen->descriptor,
                               .callback = self->kind == RECSEP_TO_CALLBACK ? chosen->write : NULL,
                               .context = chosen->context,
                               .will_be_synced = rs_destination_has_files(self)};
    return !parts || check_listed(self->name, error);
}

/* ---- Opening ---- */

static bool open_directory(rs_destination *self, const char *path, recsep_error *error) {
    self->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return self->directory >= 0 || fail_to(self, "cannot open the directory", error);
}

static bool make_directories(rs_destination *self, recsep_error *error) {
    for (char *slash = self->path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(self->path, 0777); /* a failure that matters shows at the last one */
    }
    return mkdir(self->path, 0777) == 0 || errno == EEXIST ||
           fail_to(self, "cannot make the directory", error);
}

static bool check_empty(const rs_destination *self, recsep_error *error) {
    DIR *listing = opendir(self->path);
    RS_TRY(listing || fail_to(self, "cannot list the directory", error));
    bool empty = true;
    errno = 0;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                (self->claimed && strcmp(entry->d_name, CLAIM) == 0);
    bool ok = errno ? fail_to(self, "cannot list the directory", error)
                    : empty || fail_taken(self, error);
    closedir(listing);
    return ok;
}

/* Only one writer can make the claim. It then looks again, as another may have come and gone. */
static bool claim_directory(rs_destination *self, recsep_error *error) {
    RS_TRY(make_directories(self, error) && open_directory(self, self->path, error) &&
           check_empty(self, error));
    int claim = openat(self->directory, CLAIM, NEW_FILE, 0666);
    if (claim < 0)
        return errno == EEXIST ? fail_taken(self, error)
                               : fail_to(self, "cannot write in the directory", error);
    close(claim);
    self->claimed = true;
    return check_empty(self, error);
}

static bool begin_file(rs_destination *self, recsep_error *error) {
    if (self->finished == RS_MOST_PARTS) {
        (void)rs_fail_option(error, "that makes more than %d parts; make them larger",
                             RS_MOST_PARTS);
        rs_error_locate(error, self->path, SIZE_MAX);
        return false;
    }
    if (rs_destination_has_files(self)) {
        uint64_t unique = 0;
        RS_TRY(self->claimed || getentropy(&unique, sizeof unique) == 0 ||
               fail_to(self, "cannot choose a hidden name", error));
        snprintf(self->hidden_name, sizeof self->hidden_name, "._unfinished-%" PRIx64, unique);
        self->stream.descriptor = openat(self->directory, self->hidden_name, NEW_FILE, 0666);
        RS_TRY(self->stream.descriptor >= 0 || fail_to(self, "cannot create a file", error));
    }
    self->stream.written = self->stream.sent_to_disk = 0;
    self->in_file = true;
    return true;
}

static bool open_file(rs_destination *self, recsep_error *error) {
    char *name = self->path + (self->name - self->path);
    char first = *name;
    if (!first)
        return rs_fail_option(error, "\"%s\" is not a file's name", self->path);
    *name = 0;
    self->directory = open(*self->path ? self->path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *name = first;
    RS_TRY(self->directory >= 0 || fail_to(self, "cannot open its directory", error));

    struct stat old;
    if (fstatat(self->directory, name, &old, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? begin_file(self, error) : fail_to(self, "cannot create", error);
    RS_TRY(self->options->overwrite || fail_taken(self, error));
    if (!S_ISREG(old.st_mode))
        return rs_fail_option(error, "%s: overwrite replaces only a regular file", self->path);
    /* What was private stays so. */
    return begin_file(self, error) && (fchmod(self->stream.descriptor, old.st_mode & 0777) == 0 ||
                                       fail_to(self, "cannot keep its permissions", error));
}

bool rs_destination_open(rs_destination *self, rs_thread_pool *pool, unsigned threads,
                         recsep_error *error) {
    if (self->encoder)
        rs_compressor_init(&self->compressor, self->encoder, pool, threads, &self->stream);
    return self->kind == RECSEP_TO_DIRECTORY ? claim_directory(self, error)
           : self->kind == RECSEP_TO_FILE    ? open_file(self, error)
                                             : begin_file(self, error);
}

/* ---- Writing and closing ---- */

bool rs_destination_write(rs_destination *self, rs_bytes bytes, recsep_error *error) {
    RS_TRY(self->in_file || begin_file(self, error));
    self->size += bytes.size;
    return self->encoder ? rs_compressor_write(&self->compressor, bytes, error)
                         : rs_stream_write(&self->stream, bytes, error);
}

bool rs_destination_end_file(rs_destination *self, recsep_error *error) {
    return (!self->encoder || rs_compressor_end(&self->compressor, error)) &&
           rs_stream_flush(&self->stream, error);
}

static bool sync_to_disk(const rs_destination *self, int descriptor, recsep_error *error) {
    return (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
           fail_to(self, "cannot write to the disk", error);
}

static bool give_name(const rs_destination *self, recsep_error *error) {
    int directory = self->directory;
    bool may_replace = self->claimed || self->options->overwrite;
    if ((may_replace ? renameat(directory, self->hidden_name, directory, self->name)
                     : rs_rename_unless_taken(directory, self->hidden_name, self->name)) == 0)
        return true;
    /* NFS has no such flag, but a link never replaces a file either. */
    if ((errno == EINVAL || errno == ENOSYS) &&
        linkat(directory, self->hidden_name, directory, self->name, 0) == 0) {
        unlinkat(directory, self->hidden_name, 0);
        return true;
    }
    return errno == EEXIST ? fail_taken(self, error) : fail_to(self, "cannot name a file", error);
}

bool rs_destination_name_file(rs_destination *self, recsep_error *error) {
    if (rs_destination_has_files(self)) {
        int file = self->stream.descriptor;
        /* Parts wait for the disk together, at the end. */
        RS_TRY(self->claimed || sync_to_disk(self, file, error));
        self->stream.descriptor = -1;
        RS_TRY((close(file) == 0 || fail_to(self, self->stream.action, error)) &&
               give_name(self, error));
    }
    self->in_file = false;
    self->size = 0;
    self->finished++;
    if (self->claimed)
        set_part_name(self, self->finished);
    return true;
}

bool rs_destination_finish(rs_destination *self, recsep_error *error) {
    for (uint64_t number = 0; self->claimed && number < self->finished; number++) {
        set_part_name(self, number);
        int file = openat(self->directory, self->name, O_RDONLY | O_CLOEXEC);
        bool synced = sync_to_disk(self, file, error);
        if (file >= 0)
            close(file);
        RS_TRY(synced);
    }
    RS_TRY(!rs_destination_has_files(self) || sync_to_disk(self, self->directory, error));
    RS_TRY(!self->claimed || renameat(self->directory, CLAIM, self->directory, "_SUCCESS") == 0 ||
           fail_to(self, "cannot create _SUCCESS", error));
    self->claimed = false;
    return true;
}

void rs_destination_free(rs_destination *self) {
    if (!self->path)
        return;
    rs_compressor_free(&self->compressor);
    if (self->in_file && rs_destination_has_files(self)) {
        if (self->stream.descriptor >= 0)
            close(self->stream.descriptor);
        unlinkat(self->directory, self->hidden_name, 0);
    }
    if (self->claimed)
        unlinkat(self->directory, CLAIM, 0);
    if (self->directory >= 0)
        close(self->directory);
    rs_buffer_free(&self->stream.gathered);
    free(self->path);
    self->path = NULL;
}
