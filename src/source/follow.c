#include "source/follow.h"

#include "base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Asking again and again works on every file system, and at this pace it costs next to nothing. */
#define LOOK_MILLISECONDS 50
/* A program's processes do not all move to the new file at once. */
#define GRACE_MILLISECONDS 500
/* A new file may be made first, and given its owner afterwards. */
#define MOST_REFUSALS (5000 / LOOK_MILLISECONDS)

static int descriptor_of(const rs_follower *self) {
    return rs_rotation_at(&self->rotation, 0)->descriptor;
}

static uint64_t size_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static int64_t age_of(const struct stat *status) {
    return rs_milliseconds(CLOCK_REALTIME) - rs_in_milliseconds(status->st_mtim);
}

rs_follower *rs_follower_new(const rs_input *input, rs_stop_check stop_check, recsep_error *error) {
    rs_follower *self = calloc(1, sizeof *self);
    if (!self) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    bool has_path = input->kind == RS_PATH;
    const char *path = input->full_path ? input->full_path : input->name;
    int descriptor = has_path ? rs_input_open(input) : fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0);
    *self = (rs_follower){.rotation.events = -1, .stop_check = stop_check, .old_descriptor = -1};
    if (descriptor < 0
            ? rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot open")
            : rs_rotation_init(&self->rotation, has_path ? path : NULL, descriptor, error)) {
        off_t position = lseek(descriptor, 0, SEEK_CUR);
        self->first_size = size_of(descriptor);
        self->skipped = RS_MIN((uint64_t)RS_MAX(position, 0), self->first_size);
        return self;
    }
    rs_follower_free(self);
    return NULL;
}

static void forget_old_file(rs_follower *self) {
    if (self->old_descriptor >= 0)
        close(self->old_descriptor);
    self->old_descriptor = -1;
}

void rs_follower_free(rs_follower *self) {
    if (!self)
        return;
    forget_old_file(self);
    rs_rotation_free(&self->rotation);
    free(self);
}

static bool read_at(const rs_follower *self, uint8_t *buffer, size_t capacity, uint64_t offset,
                    size_t *size, recsep_error *error) {
    for (*size = 0; *size < capacity;) {
        ssize_t got = pread(descriptor_of(self), buffer + *size, capacity - *size,
                            (off_t)(self->skipped + offset + *size));
        if (!got)
            break;
        RS_TRY(got > 0 || errno == EINTR || rs_fail_system(error, errno, offset, "cannot read"));
        *size += (size_t)RS_MAX(got, 0);
    }
    return true;
}

static void end_by_truncation(rs_follower *self) {
    self->phase = RS_ENDED_BY_TRUNCATION;
    self->losses |= RS_WAS_TRUNCATED;
}

static bool check_sample(rs_follower *self, uint64_t offset, recsep_error *error) {
    uint8_t now[sizeof self->sample];
    size_t size;
    RS_TRY(read_at(self, now, self->sample_size, offset - self->sample_size, &size, error));
    if (size != self->sample_size || memcmp(now, self->sample, size) != 0)
        end_by_truncation(self);
    return true;
}

static void add_to_sample(rs_follower *self, const uint8_t *data, size_t size) {
    size_t added = RS_MIN(size, sizeof self->sample);
    size_t kept = RS_MIN(self->sample_size, sizeof self->sample - added);
    memmove(self->sample, self->sample + self->sample_size - kept, kept);
    memcpy(self->sample + kept, data + size - added, added);
    self->sample_size = kept + added;
}

/* Whether a later file has held something for a while. An empty one says nothing, as the writer may
 * not know of it yet. */
static bool has_successor(rs_follower *self, int64_t now) {
    bool found = false;
    for (size_t i = 1; i < rs_rotation_count(&self->rotation); i++) {
        rs_rotated_file *file = rs_rotation_at(&self->rotation, i);
        if (!file->filled_at && size_of(file->descriptor))
            file->filled_at = now;
        found |= file->filled_at && now - file->filled_at >= GRACE_MILLISECONDS;
    }
    return found;
}

static bool look_at_other_files(rs_follower *self, recsep_error *error) {
    RS_TRY(rs_rotation_look(&self->rotation, error));
    self->losses |= self->rotation.missed_file ? RS_MISSED_A_FILE : 0;
    self->rotation.missed_file = false;
    struct stat status;
    if (self->old_descriptor < 0 || fstat(self->old_descriptor, &status) != 0)
        return true;
    bool grew = (uint64_t)status.st_size > self->old_size;
    self->losses |= grew ? RS_OLD_FILE_GREW : 0;
    if (grew || !status.st_nlink)
        forget_old_file(self);
    return true;
}

/* Ends the stream if that is due. A read tells whether there is more, as the size of a file under
 * /proc or /sys does not. */
static bool look(rs_follower *self, uint64_t offset, struct stat *status, bool *has_more,
                 recsep_error *error) {
    int64_t now = rs_milliseconds(CLOCK_MONOTONIC);
    RS_TRY(look_at_other_files(self, error));
    bool may_leave = has_successor(self, now);
    if (fstat(descriptor_of(self), status) != 0)
        return rs_fail_system(error, errno, offset, "cannot read");
    size_t got;
    RS_TRY(read_at(self, &(uint8_t){0}, 1, offset, &got, error));
    if ((*has_more = got))
        return true;
    if (!self->sample_size && (uint64_t)status->st_size < self->skipped + offset)
        end_by_truncation(self);
    RS_TRY(check_sample(self, offset, error));
    if (self->phase == RS_FOLLOWING && may_leave &&
        RS_MAX(age_of(status), now - self->last_read_at) >= GRACE_MILLISECONDS) {
        self->phase = RS_ENDED_BY_ROTATION;
        forget_old_file(self);
        self->old_size = self->skipped + offset;
    }
    return true;
}

static bool await(rs_follower *self, uint64_t offset, uint64_t milliseconds, bool tells_of_losses,
                  rs_arrival *arrival, recsep_error *error) {
    int64_t began = rs_milliseconds(CLOCK_MONOTONIC);
    *arrival = RS_ARRIVED;
    for (int refusals = 0; self->phase == RS_FOLLOWING;) {
        struct stat status;
        bool has_more;
        RS_TRY(self->stop_check.goes_on(self->stop_check.context) || rs_fail_stopped(error));
        RS_TRY(look(self, offset, &status, &has_more, error));
        if (self->phase != RS_FOLLOWING || has_more)
            break;
        int64_t silence = rs_milliseconds(CLOCK_MONOTONIC) - began;
        /* A file may have been silent since long before it was opened. */
        if (!self->is_past_first && (uint64_t)status.st_size == self->first_size)
            silence = RS_MAX(silence, age_of(&status));
        if ((uint64_t)silence >= milliseconds || (self->losses && tells_of_losses)) {
            *arrival = (uint64_t)silence >= milliseconds ? RS_SILENT : RS_INTERRUPTED;
            break;
        }
        refusals = self->rotation.refusal ? refusals + 1 : 0;
        if (refusals > MOST_REFUSALS)
            return rs_fail_system(error, self->rotation.refusal, RECSEP_UNKNOWN,
                                  "cannot open the new file of this name");
        poll(NULL, 0, (int)RS_MIN(milliseconds - (uint64_t)silence, LOOK_MILLISECONDS));
    }
    return true;
}

bool rs_follower_await(rs_follower *self, uint64_t offset, uint64_t milliseconds,
                       rs_arrival *arrival, recsep_error *error) {
    return await(self, offset, milliseconds, true, arrival, error);
}

/* The sample is checked after the read, and so vouches for it. */
static bool read_next(void *context, uint8_t *buffer, size_t capacity, uint64_t offset,
                      size_t *size, recsep_error *error) {
    rs_follower *self = context;
    rs_arrival arrival;
    while (self->phase == RS_FOLLOWING) {
        size_t got;
        RS_TRY(read_at(self, buffer, capacity, offset, &got, error));
        RS_TRY(got ? check_sample(self, offset, error)
                   : await(self, offset, RS_FOREVER, false, &arrival, error));
        if (got && self->phase == RS_FOLLOWING) {
            add_to_sample(self, buffer, got);
            self->last_read_at = rs_milliseconds(CLOCK_MONOTONIC);
            *size = got;
            return true;
        }
    }
    *size = 0;
    return true;
}

static bool may_wait(const void *context) {
    (void)context;
    return true;
}

void rs_follower_lend(rs_follower *self, const rs_input *input, rs_source *source) {
    rs_source origin = {.input = input, .stop_check = self->stop_check, .size = RECSEP_UNKNOWN};
    rs_source_close(source);
    rs_source_of_stream(source, &origin, (rs_decoded_stream){read_next, may_wait, self});
}

bool rs_follower_advance(rs_follower *self) {
    if (self->phase == RS_FOLLOWING)
        return false;
    if (self->phase == RS_ENDED_BY_ROTATION)
        self->old_descriptor = rs_rotation_pass(&self->rotation);
    self->phase = RS_FOLLOWING;
    self->is_past_first = true;
    self->skipped = self->sample_size = 0;
    return true;
}
