/* The threads of one read, and their sleeping and waking. The caller's own thread is one of them.
 */
#ifndef RS_THREAD_POOL_H
#define RS_THREAD_POOL_H

#include "range/plan.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct rs_worker {
    struct rs_thread_pool *pool;
    struct rs_worker *next, *next_asleep;
    pthread_t thread;
    sem_t wakeup;
    bool asleep;
    rs_workspace workspace;
} rs_worker;

/* Work that a consumer hands to the read's threads, such as a block to compress. */
typedef struct rs_side_task {
    void (*run)(struct rs_side_task *task);

    /* The pool's. */
    struct rs_side_task *next;
    enum { RS_TASK_QUEUED, RS_TASK_RUNNING, RS_TASK_FINISHED } state;
} rs_side_task;

typedef struct rs_thread_pool {
    pthread_mutex_t lock; /* also guards the scheduler, and the reader's warnings */
    pthread_cond_t task_finished;
    rs_side_task *side_tasks; /* a queue */
    rs_worker caller;
    rs_worker *started, *asleep;
    rs_worker *to_wake; /* once the lock is let go, as waking takes microseconds */
    unsigned unstarted;
    void (*work)(void *context, rs_worker *worker); /* called, and returns, with the lock held */
    void *context;
} rs_thread_pool;

/* The pool starts zeroed. Its lock works from the first of these to the second. */
void rs_pool_init(rs_thread_pool *pool);
void rs_pool_free(rs_thread_pool *pool);

/* Threads are started only as they are needed. */
void rs_pool_start(rs_thread_pool *pool, unsigned threads, size_t output_limit,
                   void (*work)(void *context, rs_worker *worker), void *context);

/* Joins the threads, whose `work` must be about to return, and frees all. Without the lock. */
void rs_pool_join(rs_thread_pool *pool);

void rs_pool_lock(rs_thread_pool *pool);

void rs_pool_unlock(rs_thread_pool *pool);

/* These two are for any thread, between rs_pool_start and rs_pool_join. Each task that is submitted
 * must be waited for; the thread that waits runs queued tasks meanwhile. */
void rs_pool_submit(rs_thread_pool *pool, rs_side_task *task);
void rs_pool_wait(rs_thread_pool *pool, const rs_side_task *task);

/* The rest need the lock. */

/* Runs the oldest that is queued, and lets go of the lock meanwhile. */
void rs_pool_run_side_task(rs_thread_pool *pool);

/* Lets go of the lock until woken. The caller's thread also wakes by itself, to tick. */
void rs_pool_sleep(rs_worker *worker);
void rs_pool_wake_caller(rs_thread_pool *pool);
/* Wakes one started thread, or else starts one if allowed. */
void rs_pool_wake_one(rs_thread_pool *pool, bool may_start_thread);
void rs_pool_wake_all(rs_thread_pool *pool);

#endif
