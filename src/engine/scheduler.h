/* Moves each file's jobs through their stages on any of the threads, and hands them out in order:
 *
 *   feed      in order within a file     cut off the next piece, or decode it if it is a stream's
 *   scan      at will                    read or unpack the piece, and scan it from a guess
 *   confirm   in order within a file     stitch it to what came before
 *   work      at will                    select, and call the caller's `work`
 *   commit    in order over all files    call `commit`, or return from recsep_next
 *
 * No thread waits for a turn: it takes the most urgent task there is, and sleeps if there is none.
 */
#ifndef RS_SCHEDULER_H
#define RS_SCHEDULER_H

#include "engine/file_read.h"
#include "engine/thread_pool.h"

/* Who gets the batches: the callbacks of recsep_run, or one who pulls them with recsep_next. */
typedef struct rs_consumer {
    recsep_batch_fn *work, *commit;
    void *context;
    bool pulls;
} rs_consumer;

typedef struct rs_scheduler {
    const rs_plan *plan;
    rs_job_pool *jobs;
    rs_warnings *warnings;
    rs_consumer consumer;

    rs_thread_pool pool; /* its lock guards the rest */
    rs_file_read *head, *tail;
    rs_file_read *active; /* those that have pieces left to feed or confirm */
    size_t files, active_files, next_file, weight;
    rs_job *to_scan, *to_work; /* queues */
    unsigned effort;
    bool committing, failed, stopping;
    atomic_bool over;
    recsep_progress progress;
    recsep_error error;
} rs_scheduler;

/* The scheduler starts zeroed, but for rs_pool_init. */
void rs_scheduler_start(rs_scheduler *scheduler, const rs_plan *plan, rs_job_pool *jobs,
                        rs_warnings *warnings, rs_consumer consumer);

/* Works on the calling thread until it has a batch to return or, if `batch` is NULL, until the end.
 */
bool rs_scheduler_drive(rs_scheduler *scheduler, recsep_batch **batch, recsep_error *error);

/* Ends the threads and frees the jobs under way. Only `progress` may be read afterwards. */
void rs_scheduler_stop(rs_scheduler *scheduler);

#endif
