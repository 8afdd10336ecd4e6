/* Jobs and their memory, kept for use again. The pool outlives its reader for as long as a batch
 * does, and so it also keeps the names that batches point to. */
#ifndef RS_JOB_POOL_H
#define RS_JOB_POOL_H

#include "engine/job.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct rs_job_pool {
    pthread_mutex_t lock;
    size_t users;
    pid_t process;
    rs_inputs inputs;
    rs_job *spare[RS_JOB_KINDS];
    size_t spare_weight, most_spare;
    bool closed;
} rs_job_pool;

rs_job_pool *rs_job_pool_new(void);

/* Before a read: says for how many threads it is to keep jobs. */
void rs_job_pool_serve(rs_job_pool *pool, unsigned threads);
void rs_job_pool_close(rs_job_pool *pool);

/* Prefers a job whose memory `thread` used last. NULL if out of memory. */
rs_job *rs_job_take(rs_job_pool *pool, rs_job_kind kind, const void *thread);
void rs_job_recycle(rs_job *job);

/* Lets go of the memory that was lent to the job's piece. */
void rs_job_end_loan(rs_job *job);

/* The bytes of memory that it has. */
size_t rs_job_weight(const rs_job *job);

#endif
