/* The first stage: it opens a file, and then marks out its pieces or lists its members. */
#ifndef RS_FETCH_H
#define RS_FETCH_H

#include "engine/file_read.h"

typedef enum rs_fetch_cost {
    RS_FETCH_TAKES_TIME,
    RS_FETCH_IS_INSTANT, /* it only does sums */
    RS_FETCH_MAY_WAIT    /* for a pipe's writer */
} rs_fetch_cost;

/* What the last fetch says of the next. */
typedef struct rs_outlook {
    rs_fetch_cost cost;
    bool compressed;
    bool lists_members;   /* and gives no piece but an empty last one */
    bool past_range;      /* further pieces serve only to finish the range's last record */
    uint64_t chunks_left; /* where the fetch is instant, and the pieces have their full size */
} rs_outlook;

/* Before a fetch: says whose threads may decode ahead in the file, and in the archives that it
 * reads from. With NULL, none may. */
void rs_file_lend_threads(rs_file_read *file, rs_thread_pool *pool, struct rs_slice_pool *slices);

/* Returns false, with no piece, if all it did was to change the outlook, or to list a member. The
 * caller then takes that over. */
bool rs_stage_fetch(rs_file_read *file, rs_job *job, rs_workspace *workspace, rs_outlook *outlook,
                    rs_member **member);

#endif
