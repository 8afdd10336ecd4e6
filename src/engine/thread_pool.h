/* The threads of one read, and their sleeping and waking. The caller's own thread is one of them.
 */
#ifndef RS_CREW_H
#define RS_CREW_H

#include "range/plan.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct rs_worker {
    struct rs_crew *crew;
    struct rs_worker *next, *next_asleep;
    pthread_t thread;
    sem_t bell;
    bool asleep;
    rs_tools tools;
} rs_worker;

typedef struct rs_crew {
    pthread_mutex_t lock; /* the reader's, which it needs before and after there is a crew */
    rs_worker caller;
    rs_worker *hired, *asleep;
    unsigned vacancies;
    void (*work)(void *context, rs_worker *worker); /* called, and returns, with the lock held */
    void *context;
} rs_crew;

/* The CPUs that this process may use. */
unsigned rs_usable_cpus(void);

void rs_crew_init(rs_crew *crew, unsigned threads, size_t output_limit,
                  void (*work)(void *context, rs_worker *worker), void *context);

/* Joins the threads, whose `work` must be about to return, and frees all. Without the lock. */
void rs_crew_dismiss(rs_crew *crew);

void rs_crew_lock(rs_crew *crew);

static inline void rs_crew_unlock(rs_crew *crew) {
    pthread_mutex_unlock(&crew->lock);
}

/* The rest need the lock. */

/* Lets go of the lock until woken. The caller's thread also wakes by itself, to tick. */
void rs_crew_sleep(rs_worker *worker);
void rs_crew_wake_caller(rs_crew *crew);
/* Wakes one hired thread, or else hires one if allowed. */
void rs_crew_wake_one(rs_crew *crew, bool may_hire);
void rs_crew_wake_all(rs_crew *crew);

#endif
