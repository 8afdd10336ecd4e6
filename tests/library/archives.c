#include "support.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t keep(struct archive *writer, void *out, const void *data, size_t size) {
    (void)writer;
    append(out, data, size);
    return (la_ssize_t)size;
}

static void insist(bool holds) {
    if (!holds)
        abort();
}

bytes archived(enum packing packing, const test_case *members) {
    bytes out = {0};
    struct archive *writer = archive_write_new();
    insist((packing == TAR ? archive_write_set_format_ustar
                           : archive_write_set_format_zip)(writer) == ARCHIVE_OK);
    insist(packing != ZIP_STORED || archive_write_zip_set_compression_store(writer) == ARCHIVE_OK);
    insist(archive_write_set_bytes_per_block(writer, 0) == ARCHIVE_OK &&
           archive_write_open(writer, &out, NULL, keep, NULL) == ARCHIVE_OK);
    for (char name[] = "d/a"; members; members = members->next, name[2]++) {
        const bytes *content = &members->input;
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)content->size);
        insist(archive_write_header(writer, entry) == ARCHIVE_OK &&
               (!content->size || archive_write_data(writer, content->data, content->size) >= 0));
        archive_entry_free(entry);
    }
    insist(archive_write_free(writer) == ARCHIVE_OK);
    return out;
}
