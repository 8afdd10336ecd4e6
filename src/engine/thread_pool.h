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

typedef struct rs_thread_pool {
    pthread_mutex_t lock; /* the reader's, which it needs before and after there is a pool */
    rs_worker caller;
    rs_worker *started, *asleep;
    unsigned unstarted;
    void (*work)(void *context, rs_worker *worker); /* called, and returns, with the lock held */
    void *context;
} rs_thread_pool;

/* The CPUs that this process may use. */
unsigned rs_usable_cpus(void);

void rs_pool_init(rs_thread_pool *pool, unsigned threads, size_t output_limit,
                  void (*work)(void *context, rs_worker *worker), void *context);

/* Joins the threads, whose `work` must be about to return, and frees all. Without the lock. */
void rs_pool_join(rs_thread_pool *pool);

void rs_pool_lock(rs_thread_pool *pool);

static inline void rs_pool_unlock(rs_thread_pool *pool) {
    pthread_mutex_unlock(&pool->lock);
}

/* The rest need the lock. */

/* Lets go of the lock until woken. The caller's thread also wakes by itself, to tick. */
void rs_pool_sleep(rs_worker *worker);
void rs_pool_wake_caller(rs_thread_pool *pool);
/* Wakes one started thread, or else starts one if allowed. */
void rs_pool_wake_one(rs_thread_pool *pool, bool may_start_thread);
void rs_pool_wake_all(rs_thread_pool *pool);

#endif
