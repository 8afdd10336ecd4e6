#include "archive/unpacker.h"

#include "archive/zip_directory.h"
#include "base/locale.h"
#include "codec/codec.h"

#include <archive.h>
#include <archive_entry.h>

#define TAR_BLOCK 512
/* Where members are read in place, only their headers are wanted of a file. */
#define HEADER_READ (4 * RS_KIB)
#define LARGEST_READ (256 * RS_KIB)

struct rs_unpacker {
    struct archive *library;
    rs_archive_kind kind;
    bool is_open;
    uint64_t entries;

    rs_feed *feed;
    const rs_source *source;
    uint64_t start, offset; /* in the archive's own bytes */
    size_t read_size;
    uint8_t header[RS_MADE_HEADER]; /* of one member of a zip */
    rs_bytes owed[2];               /* given before the next block */
    bool is_one_member;
    rs_buffer block;
    rs_buffer tail; /* of a zip */
    bool input_ended, input_failed;
    recsep_error input_error;

    /* Of the entry. A sparse file has zeros between its blocks. */
    rs_bytes data;
    uint64_t given, data_at;
    bool data_ended;
};

/* ---- The input ---- */

static bool read_source(rs_unpacker *self, rs_bytes *block, recsep_error *error) {
    size_t size = self->read_size;
    RS_TRY(rs_buffer_reset(&self->block, size, error) &&
           rs_source_read(self->source, self->block.data, size, self->offset, &self->block.size,
                          error));
    self->read_size = RS_MIN(size * 2, LARGEST_READ);
    *block = rs_buffer_bytes(&self->block);
    return true;
}

static bool keep_tail(rs_buffer *tail, rs_bytes block, recsep_error *error) {
    size_t size = RS_MIN(block.size, RS_ZIP_TAIL);
    if (tail->size + size > 2 * RS_ZIP_TAIL)
        rs_buffer_drop_front(tail, tail->size + size - RS_ZIP_TAIL);
    /* After a gap, the last bytes alone are of use, and those are whole. */
    return !size || rs_buffer_append(tail, block.data + block.size - size, size, error);
}

static bool next_block(rs_unpacker *self, rs_bytes *block) {
    recsep_error *error = &self->input_error;
    self->input_failed = self->input_failed ||
                         !(self->feed ? self->feed->next(self->feed, block, error)
                                      : read_source(self, block, error)) ||
                         (self->kind == RS_ZIP && !keep_tail(&self->tail, *block, error));
    self->input_ended = !self->input_failed && !block->size;
    self->offset += self->input_failed ? 0 : block->size;
    return !self->input_failed;
}

/* libarchive takes a zip only from its first member on. `start` becomes the script's size. */
static bool pass_launch_script(rs_unpacker *self) {
    const rs_bytes signature = RS_BYTES(RS_ZIP_HEADER);
    rs_bytes *block = &self->owed[1];
    RS_TRY(next_block(self, block));
    if (!block->size || block->data[0] != '#')
        return true;
    size_t matched = 0;
    while (matched < signature.size && block->size) {
        uint8_t byte = *block->data++;
        matched = byte == signature.data[matched] ? matched + 1 : byte == signature.data[0];
        RS_TRY(--block->size || matched == signature.size || next_block(self, block));
    }
    self->owed[0] = (rs_bytes){signature.data, matched};
    self->start = self->offset - block->size - matched;
    return true;
}

static la_ssize_t read_for_library(struct archive *library, void *context, const void **data) {
    (void)library;
    rs_unpacker *self = context;
    rs_bytes *owed = &self->owed[!self->owed[0].size];
    rs_bytes block = *owed;
    owed->size = 0;
    bool ok = block.size || next_block(self, &block);
    *data = block.data;
    return ok ? (la_ssize_t)block.size : ARCHIVE_FATAL;
}

static la_int64_t skip_for_library(struct archive *library, void *context, la_int64_t wanted) {
    (void)library;
    rs_unpacker *self = context;
    if (self->feed || wanted <= 0 || self->owed[1].size)
        return 0;
    uint64_t size = RS_MIN((uint64_t)wanted, self->source->size - self->offset);
    self->offset += size;
    self->read_size = HEADER_READ;
    return (la_int64_t)size;
}

/* ---- Faults ---- */

static const char *kind_name(const rs_unpacker *self) {
    return self->kind == RS_ZIP ? "zip" : "tar";
}

/* In the archive's own bytes. */
static uint64_t position(const rs_unpacker *self) {
    return self->start + (uint64_t)RS_MAX(archive_filter_bytes(self->library, 0), 0);
}

static bool fail_cut_short(const rs_unpacker *self, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, self->feed ? self->feed->reached : self->offset,
                   "the %s data is cut short", kind_name(self));
}

/* Under any method but deflate, libarchive takes a member whose size follows it to have no bytes.
 * It also gives an empty LZMA member no room to decode into. Those causes name the method, where
 * those about a header say "ZIP". */
static bool needs_directory(const rs_unpacker *self, const char *cause) {
    return self->kind == RS_ZIP && !self->is_one_member && !self->given && !strstr(cause, "ZIP") &&
           (strstr(cause, "Truncated") || strstr(cause, "error 10"));
}

static bool fail(const rs_unpacker *self, recsep_error *error) {
    const char *cause = archive_error_string(self->library);
    if (self->input_failed) {
        *error = self->input_error;
        return false;
    }
    /* Where a codec cannot start for lack of memory, libarchive does not say why. */
    if (archive_errno(self->library) == ENOMEM || errno == ENOMEM)
        return rs_fail_memory(error);
    if (!self->is_open)
        return rs_fail(error, RECSEP_BAD_DATA, 0,
                       "this is not %s data; if the file is no archive, set compression",
                       kind_name(self));
    if (self->input_ended)
        return fail_cut_short(self, error);
    cause = cause ? cause : "no cause is known";
    if (needs_directory(self, cause))
        return rs_fail(error, RECSEP_BAD_DATA, 0,
                       "with its method of compression, this member can be read only by the "
                       "directory at the zip's end; save the zip to a file, and read that");
    return rs_fail(error, RECSEP_BAD_DATA, self->feed ? self->feed->reached : position(self),
                   "the %s data cannot be read: %.*s", kind_name(self), (int)strcspn(cause, "\n"),
                   cause);
}

bool rs_unpacker_ran_out(const rs_unpacker *self) {
    return self->input_ended || self->input_failed;
}

/* ---- Opening and closing ---- */

/* Naming one format keeps all the others, and what they need, out of a static link. Tars that were
 * joined are read on, where tar itself would stop in silence after the first. */
static bool choose_format(rs_unpacker *self) {
    struct archive *library = self->library;
    if (self->kind == RS_ZIP)
        return archive_read_support_format_zip_streamable(library) == ARCHIVE_OK;
    return archive_read_support_format_tar(library) == ARCHIVE_OK &&
           archive_read_set_format_option(library, "tar", "read_concatenated_archives", "1") ==
               ARCHIVE_OK;
}

static bool open_library(rs_unpacker *self) {
    RS_TRY(self->kind != RS_ZIP || self->is_one_member || pass_launch_script(self));
    return self->is_open = archive_read_open2(self->library, self, NULL, read_for_library,
                                              skip_for_library, NULL) == ARCHIVE_OK;
}

rs_unpacker *rs_unpacker_open(rs_archive_kind kind, rs_feed *feed, const rs_source *source,
                              const rs_entry *member, uint64_t start, recsep_error *error) {
    rs_unpacker *self = malloc(sizeof *self);
    if (self)
        *self = (rs_unpacker){.library = archive_read_new(),
                              .kind = kind,
                              .feed = feed,
                              .source = source,
                              .start = start,
                              .offset = start,
                              .read_size = HEADER_READ,
                              .is_one_member = member};
    if (self && member) {
        rs_zip_make_header(member, self->header);
        self->owed[0] = (rs_bytes){self->header, sizeof self->header};
    }
    errno = 0;
    if (!self || !self->library || !choose_format(self))
        (void)rs_fail_memory(error);
    else if (!open_library(self))
        fail(self, error);
    else
        return self;
    rs_unpacker_close(self);
    return NULL;
}

void rs_unpacker_close(rs_unpacker *self) {
    if (!self)
        return;
    archive_read_free(self->library);
    rs_buffer_free(&self->block);
    rs_buffer_free(&self->tail);
    free(self);
}

/* ---- Entries ---- */

/* libarchive takes the input's end for a tar's, and passes over a zip's member whose header is
 * damaged. Reading on also brings a decoder to its checksum. */
static bool check_end(rs_unpacker *self, uint64_t last_end, recsep_error *error) {
    if (self->kind == RS_TAR && position(self) < last_end + TAR_BLOCK && !self->input_failed)
        return fail_cut_short(self, error);
    for (rs_bytes block; !self->input_ended;)
        RS_TRY(next_block(self, &block) || fail(self, error));
    return self->kind == RS_TAR ||
           rs_zip_check_tail(rs_buffer_bytes(&self->tail), self->offset, self->start, self->entries,
                             self->feed ? self->feed->reached : self->offset, error);
}

/* A name that is not valid UTF-8 gets a warning, and is then given as it is. */
static bool is_only_about_names(const rs_unpacker *self, int outcome) {
    const char *text = archive_error_string(self->library);
    return outcome == ARCHIVE_WARN && text && strstr(text, "converted");
}

static bool read_header(rs_unpacker *self, rs_entry *entry, recsep_error *error) {
    errno = 0;
    if (self->entries && archive_read_data_skip(self->library) == ARCHIVE_FATAL)
        return fail(self, error);
    uint64_t last_end = position(self);
    struct archive_entry *header;
    int outcome = archive_read_next_header(self->library, &header);
    if (outcome == ARCHIVE_EOF)
        return check_end(self, last_end, error);
    const char *name = outcome == ARCHIVE_OK || is_only_about_names(self, outcome)
                           ? archive_entry_pathname(header)
                           : NULL;
    RS_TRY(name || fail(self, error));
    bool has_size = archive_entry_size_is_set(header);
    bool is_link = archive_entry_filetype(header) == AE_IFLNK ||
                   (archive_entry_hardlink(header) && !archive_entry_size(header));
    *entry = (rs_entry){.name = rs_bytes_of(name),
                        .is_regular = archive_entry_filetype(header) == AE_IFREG && !is_link,
                        .is_link = is_link,
                        .is_encrypted = archive_entry_is_encrypted(header),
                        .size = has_size ? (uint64_t)archive_entry_size(header) : RECSEP_UNKNOWN,
                        .position = RECSEP_UNKNOWN};
    if (self->kind == RS_TAR && !self->feed && !archive_entry_sparse_count(header) &&
        entry->size <= self->source->size - position(self))
        entry->position = position(self);
    self->entries++;
    return true;
}

bool rs_unpacker_next(rs_unpacker *self, rs_entry *entry, recsep_error *error) {
    *entry = (rs_entry){0};
    self->data = (rs_bytes){0};
    self->given = self->data_at = 0;
    self->data_ended = false;
    /* libarchive converts names for the thread's locale. */
    locale_t before = uselocale(rs_utf8_locale());
    bool ok = read_header(self, entry, error);
    uselocale(before);
    return ok;
}

bool rs_unpacker_read(rs_unpacker *self, uint8_t *buffer, size_t capacity, size_t *size,
                      recsep_error *error) {
    while (!self->data.size && self->given >= self->data_at && !self->data_ended) {
        const void *data = NULL;
        size_t got = 0;
        la_int64_t at = 0;
        errno = 0;
        int outcome = archive_read_data_block(self->library, &data, &got, &at);
        RS_TRY(outcome >= ARCHIVE_OK || fail(self, error));
        self->data_ended = outcome == ARCHIVE_EOF;
        self->data = (rs_bytes){data, self->data_ended ? 0 : got};
        self->data_at = (uint64_t)RS_MAX(at, 0);
    }
    if (self->given < self->data_at) {
        *size = (size_t)RS_MIN(capacity, self->data_at - self->given);
        memset(buffer, 0, *size);
    } else if ((*size = RS_MIN(capacity, self->data.size))) {
        memcpy(buffer, self->data.data, *size);
        self->data = (rs_bytes){self->data.data + *size, self->data.size - *size};
    }
    self->given += *size;
    return true;
}
