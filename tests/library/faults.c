#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MOST_OPEN_FILES 64

static _Atomic fault armed;
static atomic_bool are_held;
static atomic_long countdown;
static atomic_size_t largest;

static bool strikes(fault kind, int number) {
    if (armed != kind || are_held || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    errno = number;
    return true;
}

static bool allocation_fails(size_t size) {
    if (size > largest)
        largest = size;
    return strikes(ALLOCATION, ENOMEM);
}

size_t largest_allocation(void) {
    return atomic_exchange(&largest, 0);
}

WRAP(void *, malloc, (size_t size)) {
    return allocation_fails(size) ? NULL : REAL(malloc)(size);
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    return allocation_fails(count * size) ? NULL : REAL(calloc)(count, size);
}

WRAP(void *, realloc, (void *memory, size_t size)) {
    return allocation_fails(size) ? NULL : REAL(realloc)(memory, size);
}

WRAP(char *, strdup, (const char *text)) {
    return allocation_fails(0) ? NULL : REAL(strdup)(text);
}

WRAP(char *, strndup, (const char *text, size_t size)) {
    return allocation_fails(0) ? NULL : REAL(strndup)(text, size);
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size)) {
    return allocation_fails(size) ? ENOMEM : REAL(posix_memalign)(memory, alignment, size);
}

void *plain_realloc(void *memory, size_t size) {
    return REAL(realloc)(memory, size);
}

typedef void *routine(void *argument);

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, routine *run, void *with)) {
    return strikes(THREAD, EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, how, run, with);
}

static size_t shortened(fault kind, size_t size) {
    return armed == kind ? size / 2 + size % 2 : size;
}

static bool read_fails(void) {
    return strikes(READ, EIO) || strikes(INTERRUPTED_READ, EINTR);
}

WRAP(ssize_t, read, (int file, void *buffer, size_t size)) {
    return read_fails() ? -1 : REAL(read)(file, buffer, shortened(INTERRUPTED_READ, size));
}

#ifdef __GLIBC__
WRAP(ssize_t, pread64, (int file, void *buffer, size_t size, off_t at)) {
    return read_fails() ? -1 : REAL(pread64)(file, buffer, shortened(INTERRUPTED_READ, size), at);
}
#else
WRAP(ssize_t, pread, (int file, void *buffer, size_t size, off_t at)) {
    return read_fails() ? -1 : REAL(pread)(file, buffer, shortened(INTERRUPTED_READ, size), at);
}
#endif

WRAP(ssize_t, write, (int file, const void *data, size_t size)) {
    return strikes(WRITE, ENOSPC) || strikes(INTERRUPTED_WRITE, EINTR)
               ? -1
               : REAL(write)(file, data, shortened(INTERRUPTED_WRITE, size));
}

/* No test outlives the machine, so none waits for its disk. */
WRAP(int, fsync, (int file)) {
    (void)file;
    return strikes(WRITE, ENOSPC) ? -1 : 0;
}

static int count_open_files(void) {
    int count = 0;
    for (int file = 0; file < MOST_OPEN_FILES; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

bool arm_next(sweep *turn) {
    if (!turn->kind)
        turn->open_files = count_open_files();
    if (!turn->struck) {
        do
            turn->kind = turn->kind ? turn->kind << 1 : ALLOCATION;
        while (turn->kind <= LAST_FAULT && !(turn->kind & turn->faults));
        turn->call = 0;
    }
    if (turn->kind > LAST_FAULT) {
        assert_int_equal(count_open_files(), turn->open_files);
        return false;
    }
    countdown = ++turn->call;
    armed = turn->kind;
    return true;
}

void hold_faults(bool held) {
    are_held = held;
}

void disarm(sweep *turn, recsep_status status, const recsep_error *error) {
    armed = 0;
    are_held = false;
    turn->struck = countdown <= 0;
    /* A read goes on without a thread of ours, but liblzma ends it without one of its own. */
    bool lacks_memory =
        turn->kind == ALLOCATION || (turn->kind == THREAD && strstr(turn->name, ".xz"));
    recsep_status allowed = lacks_memory                  ? RECSEP_NO_MEMORY
                            : turn->kind & (READ | WRITE) ? RECSEP_SYSTEM_ERROR
                                                          : RECSEP_OK;
    if (status && (status != allowed || !turn->struck))
        fail_msg("%s: fault %d at call %ld gives status %d: %s", turn->name, turn->kind, turn->call,
                 status, error->message);
    /* Or else the linker has not sent the calls here. */
    assert_true(turn->struck || turn->kind != ALLOCATION || turn->call > 1);
}

void check_output(const sweep *turn, recsep_status status, const bytes *got, const bytes *wanted) {
    if (status ? !starts_with_bytes(wanted, got) : !same_bytes(wanted, got))
        fail_msg("%s: fault %d at call %ld gives status %d, and %zu bytes that are not the %zu",
                 turn->name, turn->kind, turn->call, status, got->size, wanted->size);
}

void through_a_pipe(const test_case *stored, way how, outcome *got) {
    how.route = FROM_PIPE;
    read_case(stored, how, got);
}

void sweep_reading(reading *read_it, const test_case *stored, way how, const outcome *wanted) {
    for (sweep turn = {.name = how.name, .faults = READING_FAULTS}; arm_next(&turn);) {
        outcome got = {0};
        read_it(stored, how, &got);
        disarm(&turn, got.status, &got.error);
        check_output(&turn, got.status, &got.records, &wanted->records);
        assert_true(got.status || got.count == wanted->count);
        clear(&got.records);
    }
}

void sweep_against_itself(reading *read_it, const test_case *stored, way how, uint64_t count) {
    outcome wanted = {0};
    read_it(stored, how, &wanted);
    if (wanted.status || wanted.count != count)
        fail_msg("%s: %" PRIu64 " records: %s", how.name, wanted.count, wanted.error.message);
    sweep_reading(read_it, stored, how, &wanted);
    clear(&wanted.records);
}
