/* Linked into a copy of the command, this times all that only one thread can do at a time, and
 * prints the nanoseconds of each kind to standard error at the end. The linker sends each call of a
 * function that bench/CMakeLists.txt names to its wrapper here. */
#include "codec/codec.h"
#include "engine/scheduler.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

/* The linker sets these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* What a thread inflates of a gzip stream in its turn is what no other had time to guess, so that
 * shrinks as threads are added. It is timed apart. */
typedef enum kind { LOCKS, FETCH, STITCH, COMMIT, UNGUESSED, PARALLEL, KINDS } kind;

#define DEEPEST 8

static atomic_int_fast64_t totals[KINDS];
static _Thread_local struct {
    kind kinds[DEEPEST];
    size_t depth;
    int64_t since;
} timing;

static void add_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000000000 + time.tv_nsec;
    if (timing.depth)
        totals[timing.kinds[timing.depth - 1]] += now - timing.since;
    timing.since = now;
}

/* A lock that is taken within a stage counts for that stage. */
static void enter(kind entered) {
    kind outer = timing.depth ? timing.kinds[timing.depth - 1] : entered;
    kind next = entered == LOCKS ? outer : entered;
    if (!timing.depth || next != outer)
        add_time();
    timing.kinds[timing.depth++] = next;
}

static void leave(void) {
    if (timing.depth == 1 || timing.kinds[timing.depth - 1] != timing.kinds[timing.depth - 2])
        add_time();
    timing.depth--;
}

#define TIMED(as, type, name, parameters, arguments)                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        enter(as);                                                                                 \
        type result = __real_##name arguments;                                                     \
        leave();                                                                                   \
        return result;                                                                             \
    }

TIMED(FETCH, bool, rs_stage_fetch,
      (rs_file_read * file, rs_job *job, rs_workspace *workspace, rs_outlook *outlook,
       rs_member **member),
      (file, job, workspace, outlook, member))
TIMED(STITCH, rs_bytes, rs_stage_accept,
      (rs_file_read * file, rs_job *job, rs_workspace *workspace), (file, job, workspace))
TIMED(STITCH, bool, rs_stage_stitch, (rs_file_read * file, rs_job *job, rs_workspace *workspace),
      (file, job, workspace))
TIMED(UNGUESSED, bool, rs_members_next,
      (rs_decoder * decoder, rs_piece *piece, size_t size, recsep_error *error),
      (decoder, piece, size, error))

void __real_rs_guess_slice(rs_slice_pool *pool);

/* Its slice has a lock of its own. */
void __wrap_rs_guess_slice(rs_slice_pool *pool) {
    enter(PARALLEL);
    __real_rs_guess_slice(pool);
    leave();
}

int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __real_pthread_mutex_trylock(pthread_mutex_t *mutex);
int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);

static int note_if_taken(int failure) {
    if (!failure)
        enter(LOCKS);
    return failure;
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
    return note_if_taken(__real_pthread_mutex_lock(mutex));
}

int __wrap_pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return note_if_taken(__real_pthread_mutex_trylock(mutex));
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
    leave();
    return __real_pthread_mutex_unlock(mutex);
}

static recsep_batch_fn *own_commit;

static bool timed_commit(void *context, recsep_batch *batch) {
    enter(COMMIT);
    bool goes_on = own_commit(context, batch);
    leave();
    return goes_on;
}

void __real_rs_scheduler_start(rs_scheduler *scheduler, const rs_plan *plan, rs_job_pool *jobs,
                               rs_warnings *warnings, rs_consumer consumer);

void __wrap_rs_scheduler_start(rs_scheduler *scheduler, const rs_plan *plan, rs_job_pool *jobs,
                               rs_warnings *warnings, rs_consumer consumer) {
    own_commit = consumer.commit;
    consumer.commit = own_commit ? timed_commit : NULL;
    __real_rs_scheduler_start(scheduler, plan, jobs, warnings, consumer);
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

__attribute__((destructor)) static void report(void) {
    for (size_t i = 0; i < PARALLEL; i++)
        fprintf(stderr, "%" PRIdFAST64 "%c", totals[i], i + 1 < PARALLEL ? ' ' : '\n');
}
