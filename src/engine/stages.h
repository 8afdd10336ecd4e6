/* What each stage after fetch does to a job of one file; scheduler.h lists the stages. None needs
 * the scheduler's lock. */
#ifndef RS_STAGES_H
#define RS_STAGES_H

#include "engine/file_read.h"

/* Returns whether the job has to be accepted before it is scanned. */
bool rs_stage_decode(rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* Returns the piece's text if it is too large for one batch, and otherwise nothing. The job then
 * has that as its `block` and is left with an empty piece, to follow the jobs that rs_stage_cut
 * fills. */
rs_bytes rs_stage_accept(rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* Lends the job the next chunk of a block's `text`, of which `done` bytes have been cut. */
void rs_stage_cut(const rs_file_read *file, rs_job *lender, rs_bytes text, size_t *done,
                  rs_job *job);

void rs_stage_scan(const rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* Returns whether the file needs more pieces. */
bool rs_stage_stitch(rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* For a job that has failed: whether damage that is found in the file would explain that. */
bool rs_may_blame_damage(const rs_file_read *file, const rs_job *job);

/* Takes the records up to the number `before_footer`. */
void rs_stage_select(const rs_file_read *file, rs_job *job, uint64_t before_footer,
                     rs_workspace *workspace);

/* For a fresh job that has been given selected records of the file, and their layout. */
void rs_stage_select_again(const rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* Empties a job that is done, and all that it had to say of its records. */
void rs_stage_withhold(rs_job *job);

/* For a job of a file that the consumer has left, at it or `earlier`. How far the file had been
 * read by then is chance, so what was found there is no fault of the read. */
void rs_stage_left(rs_job *job, bool earlier);

/* These note that a consumer's `work`, or its `commit`, returned false. */
void rs_stage_refused(rs_job *job);
void rs_stage_stopped(rs_job *job);

#endif
