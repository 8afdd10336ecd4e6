/* The jobs of one file, in order, and how far each ordered stage has come. All is under the
 * scheduler's lock.
 *
 *     first ... held ... unstitched ... last
 *
 * The jobs before `held` are ready for work, or past it. Those from `held` to `unstitched` wait to
 * learn whether they are part of the footer. Either mark is NULL if there is no such job. */
#ifndef RS_FILE_QUEUE_H
#define RS_FILE_QUEUE_H

#include "engine/fetch.h"
#include "engine/stages.h"

/* A file only ever moves forward through these. */
typedef enum rs_file_phase {
    RS_FILE_FETCHING,
    RS_FILE_FETCHED, /* its last piece, or a fault, is under way */
    RS_FILE_ENDED,   /* it needs no more text; any later job was read ahead in vain */
    RS_FILE_CLOSED   /* only work and commit are left */
} rs_file_phase;

/* The ordered stages, as bits. */
enum { RS_IN_FETCH = 1, RS_IN_ACCEPT = 2, RS_IN_STITCH = 4 };

/* A decoded block that is being cut into jobs, which go just before its own. */
typedef struct rs_cutting {
    rs_job *lender; /* NULL if there is none */
    rs_bytes text;
    size_t done;
} rs_cutting;

typedef struct rs_file_queue {
    rs_file_read read;
    struct rs_file_queue *next, *next_open;
    rs_file_phase phase;
    unsigned busy; /* the ordered stages that a thread is in */
    rs_outlook outlook;
    rs_cutting cutting;

    rs_job *first, *held, *unstitched, *last;
    size_t under_way;     /* jobs, less those held */
    size_t cut_under_way; /* of those, the ones that were cut from a block */
    size_t decoded;       /* jobs that wait to be accepted */
    size_t weight;
    uint64_t before_footer; /* see rs_stitcher_before_footer */

    /* An archive's members come just before it, in both of the scheduler's lists. */
    struct rs_file_queue *archive;  /* if it is a member */
    struct rs_file_queue *borrower; /* the member that must be fetched before another is listed */
    size_t members, open_members;
    bool is_behind;  /* an archive that has more to list, and must have room for that */
    uint64_t number; /* for recsep_batch.member, once its turn has come */

    size_t keepers; /* besides the scheduler's list */
} rs_file_queue;

/* For the list, once the file is closed, and for each keeper. The last frees it. */
void rs_queue_release(rs_file_queue *file);

/* Puts the job before `next`, which must not be stitched; or last, if that is NULL. */
void rs_queue_add(rs_file_queue *file, rs_job *job, rs_job *next);

/* For a job that has been stitched, and weighs nothing. */
void rs_queue_remove(rs_job *job);

/* The job that is next to be accepted, if it is ready for that. */
rs_job *rs_queue_next_to_accept(const rs_file_queue *file);

/* Moves `unstitched` to the end of those held. */
void rs_queue_hold_stitched(rs_file_queue *file);

/* Lets go of the first job that is held, if it is now known which of its records precede the
 * footer. */
rs_job *rs_queue_release_held(rs_file_queue *file);

#endif
