#include "source/source.h"

#include "base/clock.h"
#include "base/system_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Up to here, one read takes the whole file and its descriptor is closed at once. */
#define SMALL_FILE (32 * RS_KIB)
#define PIPE_SIZE (1 << 20)
#define STOP_CHECK_MILLISECONDS 20
#define CACHE_SAMPLES 4
#define FAULT_STEP (64 * RS_KIB)
#define WORTH_PROBING (64 * RS_MIB)
/* Each drop interrupts every other thread. */
#define DROPPED_AT_ONCE (32 * RS_MIB)
#define KEPT_BEHIND (32 * RS_MIB)

/* Files under /proc hold text but claim to be empty, so they are read as streams. */
static uint64_t known_size(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_size ? (uint64_t)status->st_size : RECSEP_UNKNOWN;
}

static bool fail_shrunk(uint64_t offset, recsep_error *error) {
    return rs_fail_changed(error, offset, "the file shrank while it was being read");
}

static bool wait_for_bytes(const rs_source *source, uint64_t milliseconds, rs_arrival *arrival,
                           recsep_error *error) {
    struct pollfd watched = {.fd = source->input->is_watched ? source->input->descriptor
                                                             : source->descriptor,
                             .events = POLLIN};
    int64_t began = rs_milliseconds(CLOCK_MONOTONIC);
    *arrival = RS_ARRIVED;
    for (int ready;
         (ready = poll(&watched, 1, (int)RS_MIN(milliseconds, STOP_CHECK_MILLISECONDS))) <= 0;) {
        if (ready < 0 && errno != EINTR)
            return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot wait for input");
        if (!ready && (uint64_t)(rs_milliseconds(CLOCK_MONOTONIC) - began) >= milliseconds) {
            *arrival = RS_SILENT;
            break;
        }
        if (!source->stop_check.goes_on(source->stop_check.context))
            return rs_fail_stopped(error);
    }
    return true;
}

static bool read_once(const rs_source *source, uint8_t *buffer, size_t capacity, uint64_t offset,
                      size_t *size, recsep_error *error) {
    const rs_input *input = source->input;
    if (source->stream.read)
        return source->stream.read(source->stream.context, buffer, capacity, offset, size, error);
    if (input->kind == RS_CALLBACK) {
        int64_t got = input->read(input->context, buffer, capacity, offset);
        if (got == RECSEP_READ_MISSING)
            return rs_fail_system(error, ENOENT, offset ? offset : RECSEP_UNKNOWN, "cannot read");
        if (got == RECSEP_READ_CORRUPT)
            return rs_fail(error, RECSEP_BAD_DATA, offset, "the stored bytes are corrupt");
        if (got < 0 || (uint64_t)got > capacity)
            return rs_fail(error, RECSEP_STOPPED, offset, "the read callback failed");
        *size = (size_t)got;
        return true;
    }
    for (;;) {
        bool stream = rs_source_is_stream(source);
        rs_arrival arrival;
        RS_TRY(!stream || wait_for_bytes(source, RS_FOREVER, &arrival, error));
        ssize_t got =
            stream ? read(source->descriptor, buffer, capacity)
                   : pread(source->descriptor, buffer, capacity, (off_t)(source->skipped + offset));
        if (got >= 0) {
            *size = (size_t)got;
            return true;
        }
        if (errno != EINTR && !(stream && errno == EAGAIN))
            return rs_fail_system(error, errno, offset, "cannot read");
    }
}

static bool read_until_full(const rs_source *source, uint8_t *buffer, size_t capacity,
                            uint64_t offset, size_t *size, recsep_error *error) {
    for (size_t got = 1; got && *size < capacity; *size += got)
        RS_TRY(read_once(source, buffer + *size, capacity - *size, offset + *size, &got, error));
    return true;
}

static bool read_exactly(const rs_source *source, uint8_t *buffer, size_t size, uint64_t offset,
                         recsep_error *error) {
    size_t got = 0;
    RS_TRY(read_until_full(source, buffer, size, offset, &got, error));
    return got == size || fail_shrunk(offset + got, error);
}

static bool check_sample(const rs_source *source, const uint8_t *sample, uint64_t offset,
                         recsep_error *error) {
    uint8_t now[RS_SAMPLE_SIZE];
    RS_TRY(read_exactly(source, now, sizeof now, offset, error));
    return memcmp(now, sample, sizeof now) == 0 ||
           rs_fail_changed(error, offset,
                           "the file was rewritten while it was being read; " RS_CHANGED_REMEDY);
}

/* A write moves the file's times before its bytes, so this vouches for all that was read before it.
 * The tail tells a new version that starts as the old one did. */
static bool check_unchanged(const rs_source *source, recsep_error *error) {
    struct stat status;
    if (fstat(source->descriptor, &status) != 0)
        return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot read");
    if (rs_identity_is_untouched(&source->opened, &status))
        return true;
    uint64_t size = (uint64_t)status.st_size;
    if (size < source->opened.size)
        return fail_shrunk(size - RS_MIN(size, source->skipped), error);
    return check_sample(source, source->samples->head, 0, error) &&
           check_sample(source, source->samples->tail, source->size - RS_SAMPLE_SIZE, error);
}

static bool read_stream(const rs_source *source, uint8_t *buffer, size_t capacity, uint64_t offset,
                        size_t *size, recsep_error *error) {
    rs_replay *replay = source->replay;
    if (replay && offset < replay->bytes.size) {
        *size = RS_MIN(capacity, replay->bytes.size - (size_t)offset);
        memcpy(buffer, replay->bytes.data + offset, *size);
        return true;
    }
    if (replay && replay->ended)
        return true;
    bool records = replay && replay->records;
    if (records && replay->most && replay->bytes.size > replay->most)
        return rs_fail_option(
            error,
            "this needs the input twice, and only %zu MiB of a pipe are kept; read it from a file",
            replay->most / RS_MIB);
    RS_TRY((!records || rs_buffer_reserve(&replay->bytes, replay->bytes.size + capacity, error)) &&
           read_once(source, buffer, capacity, offset, size, error));
    if (!records)
        return true;
    replay->ended = capacity && !*size;
    return rs_buffer_append(&replay->bytes, buffer, *size, error);
}

bool rs_source_read(const rs_source *source, uint8_t *buffer, size_t capacity, uint64_t offset,
                    size_t *size, recsep_error *error) {
    *size = 0;
    if (!source->stop_check.goes_on(source->stop_check.context))
        return rs_fail_stopped(error);
    return rs_source_read_for_member(source, buffer, capacity, offset, size, error);
}

bool rs_source_read_for_member(const rs_source *source, uint8_t *buffer, size_t capacity,
                               uint64_t offset, size_t *size, recsep_error *error) {
    *size = 0;
    if (rs_source_is_stream(source))
        return read_stream(source, buffer, capacity, offset, size, error);
    if (offset >= source->size)
        return true;
    size_t wanted = (size_t)RS_MIN(capacity, source->size - offset);
    const uint8_t *memory =
        source->memory && !source->mapping ? source->memory : source->small.data;
    if (source->samples && offset + wanted <= RS_SAMPLE_SIZE)
        memory = source->samples->head;
    if (memory) {
        memcpy(buffer, memory + offset, wanted);
        *size = wanted;
        return true;
    }
    if (source->samples) {
        RS_TRY(read_exactly(source, buffer, wanted, offset, error) &&
               check_unchanged(source, error));
        *size = wanted;
        return true;
    }
    RS_TRY(read_until_full(source, buffer, wanted, offset, size, error));
    return *size == wanted || fail_shrunk(offset + *size, error);
}

bool rs_source_may_wait(const rs_source *source, bool last_read_was_short) {
    if (!rs_source_may_be_slow(source))
        return false;
    if (source->stream.read)
        return source->stream.may_wait(source->stream.context);
    if (source->input->kind == RS_CALLBACK)
        return last_read_was_short;
    return poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, 0) <= 0;
}

bool rs_source_await(const rs_source *source, uint64_t offset, uint64_t milliseconds,
                     rs_arrival *arrival, recsep_error *error) {
    const rs_replay *replay = source->replay;
    *arrival = RS_ARRIVED;
    return milliseconds == RS_FOREVER || !rs_source_may_be_slow(source) || source->stream.read ||
           (replay && (offset < replay->bytes.size || replay->ended)) ||
           wait_for_bytes(source, milliseconds, arrival, error);
}

static void close_descriptor(rs_source *source) {
    if (source->replay && source->replay->records && source->input->kind == RS_PATH)
        RS_SWAP(int, source->descriptor, source->replay->descriptor);
    if (source->descriptor >= 0 && source->input->kind == RS_PATH)
        close(source->descriptor);
    source->descriptor = -1;
}

static bool read_small_file(rs_source *source, recsep_error *error) {
    rs_buffer *small = &source->small;
    RS_TRY(rs_buffer_reset(small, (size_t)source->size, error));
    RS_TRY(read_until_full(source, small->data, (size_t)source->size, 0, &small->size, error));
    /* Files under /sys always hold less than they claim. */
    if (small->size < source->size &&
        rs_input_size(source->input) != source->skipped + source->size)
        return fail_shrunk(small->size, error);
    source->size = small->size;
    return true;
}

/* Faults fetch a file from its disk at half the speed of reads. */
static bool seems_cached(const rs_source *source) {
    for (uint64_t sample = 1; sample <= CACHE_SAMPLES; sample++) {
        char byte;
        off_t offset = (off_t)(source->skipped + source->size / CACHE_SAMPLES * sample - 1);
        if (rs_read_without_waiting(source->descriptor, (struct iovec){&byte, 1}, offset) < 0 &&
            errno == EAGAIN)
            return false;
    }
    return true;
}

/* A cache of small pages takes a fault for every 64 KiB, and then reading is the faster way. */
static bool maps_in_large_steps(const uint8_t *data, size_t size) {
    if (size < WORTH_PROBING)
        return true;
    size_t span = RS_MIB;
    size_t start = size / 2;
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_THREAD, &before);
    for (size_t at = 0; at < span; at += FAULT_STEP)
        (void)*(const volatile uint8_t *)(data + start + at);
    getrusage(RUSAGE_THREAD, &after);
    return (size_t)(after.ru_minflt - before.ru_minflt) < span / FAULT_STEP;
}

/* Mapping is only a faster way to the same bytes, so a refusal is no error. */
static void try_to_map(rs_source *source) {
    uint64_t size = source->skipped + source->size;
    rs_mapping *mapping = size <= SIZE_MAX / 2 ? malloc(sizeof *mapping) : NULL;
    void *address = mapping ? mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, source->descriptor, 0)
                            : MAP_FAILED;
    if (address != MAP_FAILED && !maps_in_large_steps(address, (size_t)size)) {
        munmap(address, (size_t)size);
        address = MAP_FAILED;
    }
    if (address == MAP_FAILED) {
        free(mapping);
        return;
    }
    *mapping = (rs_mapping){1, address, (size_t)size};
    source->mapping = mapping;
    source->memory = (const uint8_t *)address + source->skipped;
}

/* The holder of a lease, such as a file server, is told by the first try and has a while to let go.
 */
static bool open_path(rs_source *source, recsep_error *error) {
    if (source->replay)
        RS_SWAP(int, source->descriptor, source->replay->descriptor);
    while (source->descriptor < 0 && (source->descriptor = rs_input_open(source->input)) < 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot open");
        if (!source->stop_check.goes_on(source->stop_check.context))
            return rs_fail_stopped(error);
        poll(NULL, 0, STOP_CHECK_MILLISECONDS);
    }
    return true;
}

static bool check_identity(const rs_source *source, const struct stat *status, const uint8_t *head,
                           size_t size, recsep_error *error) {
    return rs_identity_check(&source->input->identity, source->descriptor, status,
                             (rs_bytes){head, size}, error);
}

bool rs_source_open(rs_source *source, const rs_input *input, bool map, rs_stop_check stop_check,
                    recsep_error *error) {
    *source = (rs_source){.input = input,
                          .stop_check = stop_check,
                          .descriptor = -1,
                          .size = input->size,
                          .memory = input->memory,
                          .replay = input->replay};
    if (input->kind == RS_MISSING)
        return rs_fail_system(error, ENOENT, RECSEP_UNKNOWN, "cannot open");
    if (input->kind == RS_MEMORY || input->kind == RS_CALLBACK)
        return true;
    source->descriptor = input->kind == RS_PATH ? -1 : input->descriptor;
    RS_TRY(input->kind != RS_PATH || open_path(source, error));
    struct stat status;
    if (fstat(source->descriptor, &status) != 0)
        return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot open");
    source->size = known_size(&status);
    if (input->kind == RS_PATH && S_ISREG(status.st_mode))
        source->replay = NULL;
    if (S_ISFIFO(status.st_mode) && fcntl(source->descriptor, F_GETPIPE_SZ) < PIPE_SIZE)
        fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_SIZE);
    if (rs_source_is_stream(source))
        return check_identity(source, &status, NULL, 0, error);
    if (input->kind == RS_DESCRIPTOR) {
        off_t position = lseek(source->descriptor, 0, SEEK_CUR);
        source->skipped = RS_MIN((uint64_t)RS_MAX(position, 0), source->size);
        source->size -= source->skipped;
    }
    if (source->size <= SMALL_FILE) {
        RS_TRY(read_small_file(source, error) &&
               check_identity(source, &status, source->small.data, source->small.size, error));
        close_descriptor(source);
        return true;
    }
    RS_TRY((source->samples = malloc(sizeof *source->samples)) || rs_fail_memory(error));
    source->opened = rs_identity_of_status(&status);
    RS_TRY(read_exactly(source, source->samples->head, RS_SAMPLE_SIZE, 0, error) &&
           read_exactly(source, source->samples->tail, RS_SAMPLE_SIZE,
                        source->size - RS_SAMPLE_SIZE, error) &&
           check_identity(source, &status, source->samples->head, RS_SAMPLE_SIZE, error));
    if (map && seems_cached(source))
        try_to_map(source);
    return true;
}

void rs_source_of_stream(rs_source *source, const rs_source *origin, rs_decoded_stream stream) {
    *source = (rs_source){.input = origin->input,
                          .stop_check = origin->stop_check,
                          .descriptor = -1,
                          .size = RECSEP_UNKNOWN,
                          .stream = stream,
                          .is_never_slow = !rs_source_may_be_slow(origin)};
}

void rs_source_close(rs_source *source) {
    if (!source->input)
        return;
    close_descriptor(source);
    rs_mapping_release(source->mapping);
    rs_buffer_free(&source->small);
    free(source->samples);
    *source = (rs_source){0};
}

bool rs_source_check_mapping(const rs_source *source, recsep_error *error) {
    return !source->mapping || check_unchanged(source, error);
}

rs_mapping *rs_mapping_share(rs_mapping *mapping) {
    if (mapping)
        atomic_fetch_add(&mapping->users, 1);
    return mapping;
}

void rs_mapping_drop_behind(const rs_mapping *mapping, rs_bytes reached) {
    size_t from = (size_t)(reached.data - (const uint8_t *)mapping->address);
    size_t edge = (from + reached.size) / DROPPED_AT_ONCE * DROPPED_AT_ONCE;
    if (edge > from && edge >= KEPT_BEHIND + DROPPED_AT_ONCE)
        madvise((uint8_t *)mapping->address + edge - KEPT_BEHIND - DROPPED_AT_ONCE, DROPPED_AT_ONCE,
                MADV_DONTNEED);
}

void rs_mapping_release(rs_mapping *mapping) {
    if (mapping && atomic_fetch_sub(&mapping->users, 1) == 1) {
        munmap(mapping->address, mapping->size);
        free(mapping);
    }
}
