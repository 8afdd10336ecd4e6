#ifndef RS_SELECT_H
#define RS_SELECT_H

#include "engine/job.h"

/* Makes the job's batch: applies the options that drop or alter records, and adds the columns that
 * were asked for. A fault fails the job and leaves the records before it. */
void rs_select(const rs_plan *plan, rs_job *job, rs_workspace *workspace);

#endif
