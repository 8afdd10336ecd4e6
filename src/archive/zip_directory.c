#include "archive/zip_directory.h"

#include "codec/codec.h"

#include <sys/stat.h>

/* The records' signatures, and their sizes less any names and comments. */
#define HEADER RS_ZIP_HEADER
#define HEADER_SIZE 30
#define LISTING "PK\1\2"
#define LISTING_SIZE 46
#define END "PK\5\6"
#define END_SIZE 22
#define LOCATOR "PK\6\7"
#define LOCATOR_SIZE 20
#define WIDE_END "PK\6\6"
#define WIDE_END_SIZE 56

#define SMALL_MEMBER (8 * RS_KIB)

#define WIDE_FIELDS 1 /* the extra field that holds what does not fit 32 bits */
#define ENCRYPTED 0x41
#define MADE_ON_DOS 0
#define MADE_ON_UNIX 3

static uint64_t field(const uint8_t *record, size_t at, size_t size) {
    return rs_little_endian(record + at, size);
}

static bool is_record(const uint8_t *data, const char *signature) {
    return memcmp(data, signature, 4) == 0;
}

/* ---- The end ---- */

typedef struct zip_end {
    size_t at; /* in the tail: of its first record, and so of the directory's end */
    uint64_t count, size, position;
    bool is_split;
} zip_end;

/* Only zeros may follow it, or it might be that of a zip within a zip that is cut short. */
static bool find_end(rs_bytes tail, zip_end *end) {
    size_t filled = tail.size;
    while (filled && !tail.data[filled - 1])
        filled--;
    for (size_t past = tail.size; past >= END_SIZE; past--) {
        const uint8_t *record = tail.data + past - END_SIZE;
        if (!is_record(record, END) || past + field(record, 20, 2) < filled ||
            past + field(record, 20, 2) > tail.size)
            continue;
        *end = (zip_end){past - END_SIZE, field(record, 10, 2), field(record, 12, 4),
                         field(record, 16, 4), field(record, 4, 4) != 0};
        if (end->at < LOCATOR_SIZE + WIDE_END_SIZE || !is_record(record - LOCATOR_SIZE, LOCATOR))
            return true;
        record -= LOCATOR_SIZE + WIDE_END_SIZE;
        *end = (zip_end){(size_t)(record - tail.data), field(record, 32, 8), field(record, 40, 8),
                         field(record, 48, 8), field(record, 16, 8) != 0};
        return is_record(record, WIDE_END);
    }
    return false;
}

/* Some writers let the count wrap, or stick at its greatest value. */
static bool check_count(uint64_t stated, uint64_t count, uint64_t offset, recsep_error *error) {
    return stated == count || stated == count % 0x10000 || (stated == 0xFFFF && count > stated) ||
           rs_fail_corrupt_zip(offset, "its end gives another number of members", error);
}

bool rs_zip_check_tail(rs_bytes tail, uint64_t size, uint64_t script_size, uint64_t entries,
                       uint64_t offset, recsep_error *error) {
    zip_end end;
    if (!find_end(tail, &end))
        return rs_fail(error, RECSEP_BAD_DATA, offset,
                       "the zip data is cut short, or other bytes follow it");
    /* Some writers let positions wrap too, and only some count a script. */
    uint32_t uncounted = (uint32_t)(size - tail.size + end.at - end.size - end.position);
    if (uncounted && uncounted != script_size)
        return rs_fail_corrupt_zip(offset, "its end is that of another zip", error);
    return check_count(end.count, entries, offset, error);
}

bool rs_zip_directory_open(rs_zip_directory *directory, const rs_source *source, bool *found,
                           recsep_error *error) {
    rs_read_buffer *input = &directory->input;
    *input = (rs_read_buffer){.source = source, .read_size = RS_ZIP_TAIL};
    directory->small_members.source = source;
    rs_read_buffer_seek(input, source->size - RS_MIN(source->size, RS_ZIP_TAIL));
    RS_TRY(rs_read_buffer_want(input, RS_ZIP_TAIL, error));
    zip_end end;
    if (!(*found = find_end((rs_bytes){input->data, input->size}, &end)))
        return true;
    directory->end = input->offset + end.at;
    if (end.is_split)
        return rs_fail(error, RECSEP_BAD_DATA, directory->end,
                       "this is one part of a split zip; join the parts first");
    if (!(*found = end.size <= directory->end && end.position <= directory->end - end.size))
        return true;
    directory->unclaimed = directory->start = directory->end - end.size;
    directory->shift = directory->start - end.position;
    directory->stated_count = end.count;
    if (directory->shift) {
        /* A program may precede a zip. If a member or an end does, this is only the last of
         * several. */
        uint8_t head[4] = {0};
        RS_TRY(rs_source_read(source, head, sizeof head, 0, &(size_t){0}, error));
        size_t size = (size_t)RS_MIN(directory->shift, RS_ZIP_TAIL);
        rs_read_buffer_seek(input, directory->shift - size);
        RS_TRY(rs_read_buffer_want(input, size, error));
        *found = !is_record(head, HEADER);
        if (*found && find_end((rs_bytes){input->data, size}, &end))
            return rs_fail_corrupt_zip(directory->shift, "another zip follows it", error);
    }
    rs_read_buffer_skip_to(input, directory->start);
    return true;
}

void rs_zip_directory_close(rs_zip_directory *directory) {
    rs_buffer_free(&directory->input.buffer);
    rs_buffer_free(&directory->small_members.buffer);
    rs_buffer_free(&directory->name);
}

/* ---- The entries ---- */

static void widen(rs_entry *entry, rs_bytes extra) {
    uint64_t *numbers[] = {&entry->size, &entry->stored_size, &entry->position};
    for (size_t at = 0, stop; at + 4 <= extra.size; at = stop) {
        stop = RS_MIN(at + 4 + (size_t)field(extra.data, at + 2, 2), extra.size);
        if (field(extra.data, at, 2) != WIDE_FIELDS)
            continue;
        at += 4;
        for (size_t i = 0; i < RS_LENGTH(numbers) && at + 8 <= stop; i++) {
            if (*numbers[i] == UINT32_MAX) {
                *numbers[i] = field(extra.data, at, 8);
                at += 8;
            }
        }
        return;
    }
}

static bool take_name(rs_zip_directory *directory, const uint8_t *listing, rs_entry *entry,
                      recsep_error *error) {
    rs_buffer *name = &directory->name;
    size_t size = (size_t)field(listing, 28, 2);
    RS_TRY(rs_buffer_reset(name, size, error) &&
           rs_buffer_append(name, listing + LISTING_SIZE, size, error));
    entry->name = rs_buffer_bytes(name);
    /* Some tools on Windows write its own separator. */
    if (listing[5] == MADE_ON_DOS && !rs_holds(entry->name, '/'))
        for (size_t i = 0; i < size; i++)
            name->data[i] = name->data[i] == '\\' ? '/' : name->data[i];
    mode_t mode = listing[5] == MADE_ON_UNIX ? (mode_t)field(listing, 40, 2) : 0;
    entry->is_link = S_ISLNK(mode);
    entry->is_regular = !(size && name->data[size - 1] == '/') && !S_ISDIR(mode) && !entry->is_link;
    return true;
}

static bool want_listing(rs_zip_directory *directory, size_t size, recsep_error *error) {
    rs_read_buffer *input = &directory->input;
    return size <= directory->end - input->offset
               ? rs_read_buffer_want(input, size, error)
               : rs_fail_corrupt_zip(input->offset, "its directory ends within an entry", error);
}

/* Members that share their bytes could make a small zip give text without end. */
static bool claim_bytes(rs_zip_directory *directory, rs_entry *entry, recsep_error *error) {
    uint64_t room = directory->start - directory->shift;
    uint64_t offset = directory->input.offset;
    if (entry->position > room || entry->stored_size > room - entry->position)
        return rs_fail_corrupt_zip(offset, "a member lies outside it", error);
    if (entry->stored_size + HEADER_SIZE > directory->unclaimed)
        return rs_fail_corrupt_zip(offset, "its members overlap", error);
    directory->unclaimed -= entry->stored_size + HEADER_SIZE;
    entry->position += directory->shift;
    return true;
}

bool rs_zip_directory_next(rs_zip_directory *directory, rs_entry *entry, recsep_error *error) {
    rs_read_buffer *input = &directory->input;
    *entry = (rs_entry){0};
    if (input->offset == directory->end)
        return check_count(directory->stated_count, directory->count, input->offset, error);
    RS_TRY(want_listing(directory, LISTING_SIZE, error));
    if (!is_record(input->data, LISTING))
        return rs_fail_corrupt_zip(input->offset, "its directory has no entry here", error);
    size_t extra_at = LISTING_SIZE + (size_t)field(input->data, 28, 2);
    size_t extra_size = (size_t)field(input->data, 30, 2);
    size_t size = extra_at + extra_size + (size_t)field(input->data, 32, 2);
    RS_TRY(want_listing(directory, size, error));
    const uint8_t *listing = input->data;
    *entry = (rs_entry){.is_encrypted = field(listing, 8, 2) & ENCRYPTED,
                        .method = (unsigned)field(listing, 10, 2),
                        .crc = (uint32_t)field(listing, 16, 4),
                        .stored_size = field(listing, 20, 4),
                        .size = field(listing, 24, 4),
                        .position = field(listing, 42, 4)};
    widen(entry, (rs_bytes){listing + extra_at, extra_size});
    RS_TRY(take_name(directory, listing, entry, error) && claim_bytes(directory, entry, error));
    rs_read_buffer_take(input, (ptrdiff_t)size);
    directory->count++;
    return true;
}

/* ---- The members ---- */

static size_t header_size(const uint8_t *header) {
    return HEADER_SIZE + (size_t)(field(header, 26, 2) + field(header, 28, 2));
}

static void set_field(uint8_t *record, size_t at, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++)
        record[at + i] = (uint8_t)(value >> 8 * i);
}

void rs_zip_make_header(const rs_entry *entry, uint8_t header[RS_MADE_HEADER]) {
    uint8_t *extra = header + HEADER_SIZE + 1;
    memset(mempcpy(header, HEADER, 4), 0, RS_MADE_HEADER - 4);
    set_field(header, 8, 2, entry->method);
    set_field(header, 14, 4, entry->crc);
    set_field(header, 18, 8, UINT64_MAX); /* both sizes are in the extra field */
    set_field(header, 26, 2, 1);
    set_field(header, 28, 2, 20);
    header[HEADER_SIZE] = '-';
    set_field(extra, 0, 2, WIDE_FIELDS);
    set_field(extra, 2, 2, 16);
    set_field(extra, 4, 8, entry->size);
    set_field(extra, 12, 8, entry->stored_size);
}

/* Any fault in the header is left for rs_zip_find_data to report. */
bool rs_zip_read_if_small(rs_zip_directory *directory, rs_entry *entry, recsep_error *error) {
    rs_read_buffer *input = &directory->small_members;
    if (entry->stored_size > SMALL_MEMBER ||
        (entry->method != RS_METHOD_STORED && entry->method != RS_METHOD_DEFLATE))
        return true;
    /* After a jump, reads start small again. */
    if (entry->position - input->offset > input->size)
        input->read_size = 0;
    rs_read_buffer_skip_to(input, entry->position);
    RS_TRY(rs_read_buffer_want(input, HEADER_SIZE, error));
    if (input->size < HEADER_SIZE || !is_record(input->data, HEADER))
        return true;
    size_t skipped = header_size(input->data);
    size_t size = skipped + (size_t)entry->stored_size;
    RS_TRY(rs_read_buffer_want(input, size, error));
    if (input->size >= size) {
        entry->stored = (rs_bytes){input->data + skipped, size - skipped};
        entry->position += skipped;
    }
    return true;
}

bool rs_zip_find_data(const rs_source *source, const rs_entry *entry, uint64_t *start,
                      recsep_error *error) {
    uint8_t header[HEADER_SIZE] = {0};
    RS_TRY(rs_source_read(source, header, sizeof header, entry->position, &(size_t){0}, error));
    *start = entry->position + header_size(header);
    return (is_record(header, HEADER) && *start + entry->stored_size <= source->size) ||
           rs_fail_corrupt_zip(0, "this member has no header", error);
}
