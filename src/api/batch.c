/* The public calls on a batch. */
#include "base/process.h"
#include "engine/job_pool.h"

void recsep_release(recsep_batch *batch) {
    rs_job *job = (rs_job *)batch;
    if (job && job->pool->process == rs_this_process())
        rs_job_recycle(job);
}

void *recsep_scratch(recsep_batch *batch, size_t size) {
    rs_buffer *scratch = &((rs_job *)batch)->scratch;
    recsep_error ignored;
    scratch->size = RS_MIN(batch->output_size, scratch->capacity);
    if (!rs_buffer_reserve(scratch, size, &ignored))
        return NULL;
    return batch->output = scratch->data;
}
