/* Moves each file's jobs through their stages on any of the threads, and hands them out in order:
 *
 *   fetch    in order within a file    mark out the next piece, or decode it if it is a stream's
 *   decode   at will                   read or decompress the piece
 *   accept   in order within a file    let the codec and the encoding settle what depends on the
 *                                      piece before; cut a large block into several jobs
 *   scan     at will                   find its records, from a guess
 *   stitch   in order within a file    join it to what came before
 *   work     at will                   select, and call the consumer's `work`
 *   commit   in order over all files   call `commit`, or return from recsep_next
 *
 * Plain text skips accept, so that one thread decodes and scans it while it is in the cache. A
 * thread with nothing else to do guesses a slice of a gzip stream, ahead of its fetch. An archive
 * is a file whose fetch lists its members, each of which is then a file of its own.
 *
 * These always hold:
 *
 *   - No thread waits for a turn. It takes the most urgent task there is, and sleeps if there
 *     is none. Only the reader of a compressed archive waits, for a block that another is decoding.
 *   - A thread that lets go of the lock first wakes another if a task is left, so none lies undone.
 *   - The first file in order may start a job whenever it has none under way, whatever memory is in
 *     use. So the read always moves on, and the limits only bound how far it runs ahead.
 *   - Only the calling thread runs a read callback, or commits for a consumer who pulls.
 *   - A fault ends the read only when its job is committed, so all before it comes out first.
 *   - Damage that `bad-files` skips ends only its own file. */
#ifndef RS_SCHEDULER_H
#define RS_SCHEDULER_H

#include "codec/slices.h"
#include "engine/file_queue.h"
#include "engine/job_pool.h"
#include "engine/last_records.h"
#include "engine/thread_pool.h"
#include "engine/warnings.h"

/* Who gets the batches: the callbacks of recsep_run, or one who pulls them with recsep_next. */
typedef struct rs_consumer {
    recsep_batch_fn *work, *commit;
    void *context;
    bool pulls;
    bool keeps_columns; /* of a table, for which batches are then made larger */
    bool wants_last;    /* it gets nothing until the read is over; see rs_last_records */
} rs_consumer;

typedef struct rs_scheduler {
    const rs_plan *plan;
    rs_job_pool *jobs;
    rs_warnings *warnings; /* or NULL */
    rs_consumer consumer;
    /* Only side tasks are left. It is set under the lock, but every read of a file asks it, so it
     * stands apart from what often changes. */
    atomic_bool over;
    rs_slice_pool slices; /* of the first file in order; it has a lock of its own */

    rs_thread_pool pool;        /* its lock guards the rest */
    rs_file_queue *head, *tail; /* the files that are not yet committed to their end */
    rs_file_queue *open;        /* of those, the ones that are not closed */
    size_t files, open_files;   /* not counting members */
    size_t next_file, end_file, weight;
    size_t listing;                      /* archives */
    uint64_t input_bytes, input_members; /* that have come out of the first input in order */
    rs_job *to_decode, *to_work;         /* queues */
    uint64_t steps;                      /* the work seen so far; see rs_may_start_thread */
    size_t weight_per_byte;              /* of the last job that was done, and was not small */
    bool committing, failed;
    bool stopping; /* the threads are to end */
    recsep_progress progress;
    rs_last_records last;
    recsep_error error;
    /* A file whose fault, in `error`, ends the read unless damage is found in the rest of it.
     * Nothing comes out meanwhile. */
    const rs_file_queue *suspect;
} rs_scheduler;

/* The scheduler starts zeroed, but for rs_pool_init. */
void rs_scheduler_start(rs_scheduler *scheduler, const rs_plan *plan, rs_job_pool *jobs,
                        rs_warnings *warnings, rs_consumer consumer);

/* After rs_scheduler_stop: makes it ready to start again. */
void rs_scheduler_reset(rs_scheduler *scheduler, recsep_progress progress);

/* Works on the calling thread until it has a batch to return or, if `batch` is NULL, until the end.
 */
bool rs_scheduler_drive(rs_scheduler *scheduler, recsep_batch **batch, recsep_error *error);

/* Ends the threads and frees the jobs under way. Only `progress` may be read afterwards. */
void rs_scheduler_stop(rs_scheduler *scheduler);

#endif
