/* One piece of one file, from its reading to its batch. */
#ifndef RS_JOB_H
#define RS_JOB_H

#include "range/plan.h"

#include <pthread.h>
#include <sys/types.h>

typedef enum rs_stage { RS_FED, RS_SCANNED, RS_CONFIRMED, RS_DONE } rs_stage;

/* A scan of the piece alone, from a guess. Positions count from the start of its headroom. */
typedef struct rs_guess {
    bool made;
    size_t headroom, size; /* the piece's, at the time */
    int64_t limit;         /* at which `entry` was the state */
    rs_state entry, exit;
} rs_guess;

typedef struct rs_job {
    recsep_batch batch; /* first, so that a batch's address is its job's */
    struct rs_job_pool *jobs;
    rs_piece piece;
    rs_mapping *mapping;
    rs_guess guess;

    /* The records that end in this piece. The sink's arrays have them from `first_listed`. */
    rs_sink sink;
    size_t first_listed;
    rs_window window;
    int64_t base;       /* the offset of the window's byte 0 */
    int64_t origin;     /* the offset of the text's start, which counts as 0 */
    int64_t head_start; /* where the first record is, if only its head was kept */
    bool offsets_true;
    uint64_t records_before;
    size_t keep_from, keep_to; /* less those of the header, the footer and other ranges */

    rs_buffer columns, repaired, scratch;
    uint64_t skipped, truncated;
    unsigned advice; /* a bit for each warning that this piece settles */
    bool must_list;  /* a warning wants to see its records, even in a count */
    bool ends_file, failed;

    /* The scheduler's. */
    struct rs_file_read *file;
    struct rs_job *next, *next_queued;
    const void *owner;
    rs_stage stage;
    size_t weight;

    recsep_error error; /* follows the batch's records */
} rs_job;

/* What batches need after their reader has closed: the names, and somewhere to go when released. */
typedef struct rs_job_pool {
    pthread_mutex_t lock;
    size_t users;
    pid_t process;
    rs_inputs inputs;
    rs_job *spare;
    size_t spare_weight;
    bool closed;
} rs_job_pool;

rs_job_pool *rs_job_pool_new(void);
void rs_job_pool_close(rs_job_pool *jobs);

/* Prefers a job whose memory `owner` used last, as that is still in its cache. NULL if out of
 * memory. */
rs_job *rs_job_take(rs_job_pool *jobs, const void *owner);
void rs_job_recycle(rs_job *job);
size_t rs_job_weight(const rs_job *job);

/* Marks the job as failed with an error whose offset is a position in the window. */
void rs_job_fail_in_window(rs_job *job, const recsep_error *error);

#endif
