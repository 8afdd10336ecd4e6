/* One piece of one file, with the result of each stage that it has been through. Only the stages
 * write those results, only the scheduler's files write `place`, and job_pool.c the rest. */
#ifndef RS_JOB_H
#define RS_JOB_H

#include "archive/member.h"
#include "engine/guess.h"

/* What accepting a piece found out about its file's text. */
typedef struct rs_accepted {
    size_t decoded_size; /* before the text stage had it */
    unsigned mark;
    bool converted; /* so its offsets are not the input's */
    bool looks_wide;
} rs_accepted;

/* A fault follows the records of its job. A later stage sees only what precedes an earlier stage's
 * fault, so its own comes first and takes that one's place. */
typedef struct rs_fault {
    /* The bytes that precede a fault in the stored bytes may be wrong too. */
    enum { RS_NO_FAULT, RS_FAULT_IN_STORED_BYTES, RS_OTHER_FAULT } kind;
    recsep_error error;
} rs_fault;

/* A failure to open, read or decode the file, or its end within a record. It is kept apart from the
 * job's fault, since it may be the cause of one that takes its place there. Under `bad-files`:
 *
 *   damage alone          ends its file with a warning, and the read goes on
 *   a fault in the data   of a file that has a checksum to come, is put in doubt. Stitching then
 *                         only checks the rest (`is_past_fault`), and nothing comes out
 *                         (`suspect`)
 *   then damage           explains that fault, and both become one warning
 *   then the file's end   shows that the fault was real, and it ends the read */
typedef struct rs_damage {
    enum { RS_NO_DAMAGE, RS_DAMAGE_TO_SKIP, RS_DAMAGE_THAT_FAILS } kind;
    recsep_error error; /* if it is to be skipped */
} rs_damage;

/* The last stage that a job has finished. */
typedef enum rs_stage {
    RS_FETCHED,
    RS_DECODED,
    RS_ACCEPTED,
    RS_SCANNED,
    RS_STITCHED,
    RS_DONE
} rs_stage;

/* Each kind reuses only its own memory. Otherwise every job would come to have room both for a
 * block's text and for a chunk's records. */
typedef enum rs_job_kind { RS_FETCHED_JOB, RS_CUT_JOB, RS_JOB_KINDS } rs_job_kind;

typedef struct rs_job_place {
    struct rs_file_queue *file;
    struct rs_job *previous, *next; /* in the file's order */
    struct rs_job *next_ready;      /* in a list of the scheduler's */
    rs_stage stage;
    bool held; /* for it may be part of the footer */
    size_t weight;
} rs_job_place;

typedef struct rs_job {
    recsep_batch batch; /* first, so that a batch's address is its job's */
    rs_piece piece;
    rs_accepted accepted;
    rs_guess guess;
    rs_sink sink;
    rs_found found;
    unsigned advice;       /* a bit for each kind */
    rs_file_layout layout; /* of a table's file, as far as it is known by then */
    rs_selected selected;
    rs_rows rows;
    rs_buffer scratch;                 /* the consumer's */
    void (*free_output)(void *output); /* if what is in it holds anything else */
    rs_fault fault;
    rs_damage damage;
    bool has_changed_file; /* under its mapped piece, by the time that was scanned */
    bool is_last_fetched;
    bool is_pause;        /* its piece is empty, and the input has been silent for `flush-after` */
    bool leaves_file;     /* the consumer has had enough of it */
    bool stands_for_file; /* so it comes out even if it is empty */
    uint64_t reached;     /* the stored bytes of the input that are behind it */

    rs_job_place place;

    struct rs_job_pool *pool;
    rs_job_kind kind;
    struct rs_job *next_spare;
    size_t spare_weight;
    const void *last_thread; /* whose cache may still have its memory */
    rs_member *member;       /* which has the names of its batch, or NULL */
    /* A piece that is lent keeps its memory alive: a mapping, or the block of another job. */
    rs_mapping *mapping;
    struct rs_job *lender;
    rs_buffer block;
    atomic_size_t users; /* the job itself, and those to which it has lent */
} rs_job;

static inline bool rs_job_has_failed(const rs_job *job) {
    return job->fault.kind != RS_NO_FAULT;
}

static inline bool rs_job_has_batch(const rs_job *job) {
    return job->batch.count || job->batch.raw_end > job->batch.raw_start || job->stands_for_file;
}

/* A consumer's `work` may call this before it returns false, to say why. */
static inline void rs_job_fail(rs_job *job, const recsep_error *error) {
    job->fault = (rs_fault){RS_OTHER_FAULT, *error};
}

#endif
