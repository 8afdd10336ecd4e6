/* For the option `tail`: takes the place of the consumer while the input is read, and keeps the
 * last records. They become jobs again once the read is over. */
#ifndef RS_LAST_RECORDS_H
#define RS_LAST_RECORDS_H

#include "engine/file_queue.h"
#include "engine/job_pool.h"
#include "select/recent.h"

typedef struct rs_last_records {
    rs_recent recent;
    rs_workspace workspace;
} rs_last_records;

void rs_last_records_init(rs_last_records *last, uint64_t most);
void rs_last_records_free(rs_last_records *last);

/* Empties the job's batch. It needs the scheduler's lock. */
bool rs_last_records_keep(rs_last_records *last, rs_job *job, recsep_error *error);

/* A job that is ready for a consumer's `work`, with the oldest that are kept. NULL when out of
 * memory. */
rs_job *rs_last_records_take(rs_last_records *last, rs_job_pool *jobs);

/* Drops the rest of those of this batch's file. */
void rs_last_records_leave_file(rs_last_records *last, const recsep_batch *batch);

#endif
