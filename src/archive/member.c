#include "archive/member.h"

#include "archive/zip_directory.h"
#include "codec/inflate.h"

/* Up to the first, one read is quicker than a decoder's several. The second is copied to free the
 * archive for the next member. */
#define SMALL_MEMBER (64 * RS_KIB)
#define LARGEST_DETACHED (2 * RS_MIB)

/* A deflated member is a gzip member that lacks its frame. It is given one, with the checksum and
 * the size from the directory, so that it takes the same way through the decoder. */
static const uint8_t frame_head[10] = {0x1F, 0x8B, 8};
#define FRAME_TAIL 8

/* ---- Reading ---- */

/* Keeps the fault for the read after this one. */
static bool put_off(rs_member *self, recsep_error *error) {
    RS_TRY((self->fault = malloc(sizeof *self->fault)) || rs_fail_memory(error));
    *self->fault = *error;
    return true;
}

static bool read_in_place(const rs_member *self, uint8_t *buffer, size_t capacity, uint64_t offset,
                          size_t *size, recsep_error *error) {
    *size = (size_t)RS_MIN(capacity, self->stored_size - offset);
    if (!self->is_all_held)
        return rs_source_read_for_member(self->origin, buffer, *size, self->start + offset, size,
                                         error);
    if (*size)
        memcpy(buffer, self->held.data + offset, *size);
    return true;
}

static bool read_framed(const rs_member *self, uint8_t *buffer, size_t capacity, uint64_t offset,
                        size_t *size, recsep_error *error) {
    uint64_t tail_at = sizeof frame_head + self->stored_size;
    if (offset >= sizeof frame_head && offset < tail_at)
        return read_in_place(self, buffer, capacity, offset - sizeof frame_head, size, error);
    uint64_t tail = self->entry.size << 32 | self->entry.crc;
    uint64_t stop = offset < tail_at ? sizeof frame_head : tail_at + FRAME_TAIL;
    for (*size = 0; *size < capacity && offset < stop; offset++)
        buffer[(*size)++] =
            offset < tail_at ? frame_head[offset] : (uint8_t)(tail >> 8 * (offset - tail_at));
    return true;
}

/* Takes the bytes of a member that is stored as it is, in order. */
static bool check(rs_member *self, rs_bytes bytes, uint64_t offset, recsep_error *error) {
    if (bytes.size)
        self->crc = rs_checksum(true, self->crc, bytes.data, bytes.size);
    return offset + bytes.size < self->stored_size || self->crc == self->entry.crc ||
           rs_fail_corrupt_zip(self->stored_size, "wrong checksum", error);
}

/* It fills the buffer, unless that might mean waiting. */
static bool unpack(rs_member *self, uint8_t *buffer, size_t capacity, size_t *size,
                   recsep_error *error) {
    size_t enough = self->may_wait ? RS_MIN(capacity, RS_SIGNATURE_SPAN) : capacity;
    *size = 0;
    for (size_t got = 1; got && *size < enough; *size += got)
        if (!rs_unpacker_read(self->unpacker, buffer + *size, capacity - *size, &got, error))
            return *size && rs_unpacker_ran_out(self->unpacker) && put_off(self, error);
    return true;
}

static bool read_unpacked(rs_member *self, uint8_t *buffer, size_t capacity, uint64_t offset,
                          size_t *size, recsep_error *error) {
    if (offset < self->held.size) {
        *size = RS_MIN(capacity, self->held.size - (size_t)offset);
        memcpy(buffer, self->held.data + offset, *size);
        return true;
    }
    if (self->fault)
        *error = *self->fault;
    else if (unpack(self, buffer, capacity, size, error))
        return true;
    *size = 0;
    if (error->status == RECSEP_BAD_DATA)
        error->offset = offset;
    return false;
}

static bool read_member(void *context, uint8_t *buffer, size_t capacity, uint64_t offset,
                        size_t *size, recsep_error *error) {
    rs_member *self = context;
    if (self->way == RS_UNPACKED)
        return read_unpacked(self, buffer, capacity, offset, size, error);
    bool ok = (self->is_framed ? read_framed : read_in_place)(self, buffer, capacity, offset, size,
                                                              error) &&
              (!self->owes_checksum || check(self, (rs_bytes){buffer, *size}, offset, error));
    *size = ok ? *size : 0;
    return ok;
}

static bool may_wait(const void *context) {
    return ((const rs_member *)context)->may_wait;
}

/* ---- Preparing ---- */

static bool hold_in_place(rs_member *self, recsep_error *error) {
    size_t size = (size_t)self->stored_size;
    RS_TRY(rs_buffer_reset(&self->held, size, error));
    if (self->entry.stored.data)
        memcpy(self->held.data, self->entry.stored.data, size);
    else
        RS_TRY(read_in_place(self, self->held.data, size, 0, &size, error));
    RS_TRY(!self->owes_checksum || check(self, (rs_bytes){self->held.data, size}, 0, error));
    self->held.size = size;
    self->is_all_held = true;
    self->owes_checksum = false;
    return true;
}

static bool hold_unpacked(rs_member *self, size_t most, recsep_error *error) {
    rs_buffer *held = &self->held;
    size_t room = self->entry.size == RECSEP_UNKNOWN ? SMALL_MEMBER : (size_t)self->entry.size + 1;
    for (size_t got = 1; got; held->size += got) {
        if (held->size > most)
            return true;
        RS_TRY(rs_buffer_reserve(held, held->size < room ? room : (room *= 2), error));
        if (!rs_unpacker_read(self->unpacker, held->data + held->size, room - held->size, &got,
                              error)) {
            held->size = rs_unpacker_ran_out(self->unpacker) ? held->size : 0;
            return false;
        }
    }
    self->way = RS_IN_PLACE;
    self->stored_size = held->size;
    self->is_all_held = true;
    return true;
}

/* libarchive knows the rarer methods, and checks their sums. */
static bool start_unpacker(rs_member *self, recsep_error *error) {
    rs_entry entry;
    self->way = RS_UNPACKED;
    self->owns_unpacker = true;
    self->unpacker = rs_unpacker_open(RS_ZIP, NULL, self->origin, &self->entry, self->start, error);
    return self->unpacker && rs_unpacker_next(self->unpacker, &entry, error);
}

static bool find_in_zip(rs_member *self, recsep_error *error) {
    const rs_entry *entry = &self->entry;
    self->start = entry->position;
    RS_TRY(entry->stored.data || rs_zip_find_data(self->origin, entry, &self->start, error));
    self->stored_size = entry->stored_size;
    /* An empty member is not decoded, as some writers give it no bytes, and libarchive fails at one
     * in LZMA. Its checksum shows that it is empty. */
    if (entry->method == RS_METHOD_STORED || !entry->size) {
        self->stored_size = entry->size ? entry->stored_size : 0;
        self->owes_checksum = true;
        return entry->size == self->stored_size ||
               rs_fail_corrupt_zip(0, "its two sizes differ", error);
    }
    self->is_framed = entry->method == RS_METHOD_DEFLATE;
    return self->is_framed || start_unpacker(self, error);
}

/* Finds its bytes, and copies them if there are at most so many. */
static bool prepare(rs_member *self, size_t most, recsep_error *error) {
    const rs_entry *entry = &self->entry;
    self->is_prepared = true;
    if (entry->is_encrypted)
        return rs_fail(error, RECSEP_BAD_DATA, 0, "this member is encrypted; unpack it first");
    if (!self->unpacker) {
        RS_TRY(find_in_zip(self, error));
    } else if (self->borrows) {
        self->way = RS_UNPACKED;
    } else {
        self->start = entry->position;
        self->stored_size = entry->size;
    }
    if (self->way == RS_IN_PLACE)
        return self->stored_size > most || hold_in_place(self, error);
    return (entry->size != RECSEP_UNKNOWN && entry->size > most) ||
           hold_unpacked(self, most, error);
}

/* A fault is kept until the bytes before it have been read. */
static bool prepare_or_put_off(rs_member *self, size_t most, recsep_error *error) {
    if (prepare(self, most, error))
        return true;
    self->way = RS_UNPACKED;
    self->is_framed = false;
    return put_off(self, error);
}

bool rs_member_detach(rs_member *self, recsep_error *error) {
    self->borrows = !rs_source_is_shared(self->origin) || self->entry.position == RECSEP_UNKNOWN;
    if (!self->borrows && !self->entry.stored.data)
        return true;
    RS_TRY(prepare_or_put_off(self, LARGEST_DETACHED, error));
    if (self->is_all_held || self->fault) {
        self->borrows = self->may_wait = false;
        self->input.kind = RS_MEMORY;
    }
    return true;
}

bool rs_member_open(rs_member *self, rs_source *source, recsep_error *error) {
    RS_TRY(self->is_prepared || prepare_or_put_off(self, SMALL_MEMBER, error));
    uint64_t size = self->stored_size + (self->is_framed ? sizeof frame_head + FRAME_TAIL : 0);
    *source =
        (rs_source){.input = &self->input,
                    .stop_check = self->origin->stop_check,
                    .descriptor = -1,
                    .size = self->way == RS_UNPACKED || self->owes_checksum ? RECSEP_UNKNOWN : size,
                    .stream = {read_member, may_wait, self},
                    .is_never_slow = !self->may_wait,
                    .is_framed = self->is_framed};
    return true;
}

void rs_member_close(rs_member *self) {
    if (self->owns_unpacker)
        rs_unpacker_close(self->unpacker);
    rs_buffer_free(&self->held);
    free(self->fault);
    self->unpacker = NULL;
    self->fault = NULL;
}

/* ---- The rest ---- */

void rs_member_restate(const rs_member *self, recsep_error *error) {
    static const char codec[] = "the gzip data";
    if (!self || !self->is_framed || error->status != RECSEP_BAD_DATA || error->system_error)
        return;
    uint64_t offset = error->offset - RS_MIN(error->offset, sizeof frame_head);
    error->offset = RS_MIN(offset, self->stored_size);
    const char *found = strstr(error->message, codec);
    if (found)
        rs_error_set(error, error->status, error->offset, "%.*sthe compressed data%s",
                     (int)(found - error->message), error->message, found + strlen(codec));
}

uint64_t rs_member_progress(const rs_member *self, uint64_t position) {
    for (; self; self = self->outer)
        position =
            self->feed ? self->feed->reached : self->start + RS_MIN(position, self->stored_size);
    return position;
}

rs_member *rs_member_share(rs_member *self) {
    if (self)
        atomic_fetch_add(&self->users, 1);
    return self;
}

void rs_member_release(rs_member *self) {
    if (!self || atomic_fetch_sub(&self->users, 1) > 1)
        return;
    rs_member_close(self);
    rs_input_free_names(&self->input);
    free(self);
}
