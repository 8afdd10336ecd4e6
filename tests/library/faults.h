/* Fails the 1st, 2nd, ... allocation, thread creation, read or write in turn. In a test that
 * includes this file, the linker sends those calls to faults.c, and with them the allocations of
 * PCRE2 and the codecs. The sanitizers watch for leaks, and the test's time limit for hangs. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "unit.h"

/* Under the interruptions, one call fails with EINTR and all the others are short. */
typedef enum fault {
    ALLOCATION = 1,
    THREAD = 2,
    READ = 4,
    INTERRUPTED_READ = 8,
    WRITE = 16,
    INTERRUPTED_WRITE = 32,
    LAST_FAULT = INTERRUPTED_WRITE
} fault;

#define READING_FAULTS (ALLOCATION | THREAD | READ | INTERRUPTED_READ)
#define WRITING_FAULTS (ALLOCATION | THREAD | WRITE | INTERRUPTED_WRITE)

/* For example:
 *
 *     for (sweep turn = {.name = "counting", .faults = READING_FAULTS}; arm_next(&turn);)
 *         disarm(&turn, count_records(&error), &error);
 *
 * Each kind of fault is tried until a turn ends before its call is reached. */
typedef struct sweep {
    const char *name;
    unsigned faults;
    fault kind;
    long call;
    bool struck;
    int open_files; /* before the first turn */
} sweep;

bool arm_next(sweep *turn);

/* Calls are not counted while faults are held, which saves turns that other sweeps have tried. */
void hold_faults(bool held);

/* Fails the test unless the status is success, or is the one for a fault that struck. */
void disarm(sweep *turn, recsep_status status, const recsep_error *error);

/* Fails the test unless `got` is all of `wanted`, or after a failure is its start. */
void check_output(const sweep *turn, recsep_status status, const bytes *got, const bytes *wanted);

typedef void reading(const test_case *stored, way how, outcome *got);
void through_a_pipe(const test_case *stored, way how, outcome *got);

void sweep_reading(reading *read_it, const test_case *stored, way how, const outcome *wanted);

/* Wants what a read with no fault gives, which must have `count` records. */
void sweep_against_itself(reading *read_it, const test_case *stored, way how, uint64_t count);

/* Since the last call. */
size_t largest_allocation(void);

/* A line that starts with this sends the library's uses of a call to the statements that follow,
 * where REAL(call) is the call itself. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    __attribute__((visibility("default"))) type __wrap_##name parameters
#define REAL(name) __real_##name
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

#endif
