/* The scheduler's policy: which task is the most urgent, and how far a read may run ahead. All of
 * it needs the lock. */
#ifndef RS_NEXT_TASK_H
#define RS_NEXT_TASK_H

#include "engine/scheduler.h"

/* Bytes of jobs that the first file in order may have under way, and that all later ones may. */
#define RS_BUDGET (96 * RS_MIB)

typedef enum rs_task_kind {
    RS_IDLE,
    RS_COMMIT,
    RS_STITCH,
    RS_SIDE_TASK,
    RS_WORK,
    RS_CUT,
    RS_ACCEPT,
    RS_DECODE,
    RS_FETCH,
    RS_OPEN,
    RS_GUESS
} rs_task_kind;

typedef struct rs_task {
    rs_task_kind kind;
    rs_file_queue *file;
    rs_job **link; /* in a queue */
} rs_task;

/* `worker` may be NULL, for a thread that is not the caller's. */
rs_task rs_next_task(rs_scheduler *s, const rs_worker *worker);

bool rs_may_fetch(const rs_scheduler *s, const rs_file_queue *file, bool as_caller);
bool rs_may_commit(const rs_scheduler *s, bool as_caller);

/* A small read should not pay for a thread, so one is started only once enough work is in sight. */
void rs_note_work(rs_scheduler *s, const rs_outlook *outlook, const rs_piece *fetched);
bool rs_may_start_thread(const rs_scheduler *s);

#endif
