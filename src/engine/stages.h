/* What each stage does to a job of one file; scheduler.h lists the stages. None needs the
 * scheduler's lock. Each part of rs_file_read belongs to one ordered stage, and so to one thread at
 * a time. */
#ifndef RS_STAGES_H
#define RS_STAGES_H

#include "archive/archive.h"
#include "engine/advice.h"
#include "engine/decode_ahead.h"
#include "engine/job.h"
#include "engine/stitch.h"

/* What a file's pieces need of the accepting stage. */
typedef enum rs_accepting {
    RS_ACCEPT_EACH,
    RS_ACCEPT_CONVERTED, /* each, but they can be converted ahead */
    RS_ACCEPT_ONLY_LARGE /* the rest are text as they are */
} rs_accepting;

/* What a file has if it is an archive. */
typedef struct rs_archive_read {
    rs_archive archive;
    rs_decode_ahead ahead;
} rs_archive_read;

/* One of the inputs, or a member of an archive. */
typedef struct rs_file_read {
    const rs_plan *plan;
    const rs_input *input;
    const rs_input *listed; /* the same, or the outermost archive */
    size_t index;           /* of that one */
    rs_range range;
    size_t chunk_size; /* the plan's, unless a member's long name would swell a table's batches */
    int64_t first_offset;       /* records that start before it are dropped */
    rs_member *member;          /* if it is one */
    struct rs_file_read *outer; /* and then its archive, which is open for as long as it is */
    rs_archive_read *as_archive;
    unsigned codec_threads;
    rs_text_source text_source;

    /* Fetching's. The first job to be fetched passes them on to the later stages. */
    enum { RS_UNOPENED, RS_SOURCE_OPEN, RS_HAS_TEXT, RS_HAS_NO_TEXT, RS_HAS_MEMBERS } opened;
    /* Under `bad-files`, a bad row or character may be only the first sign of corrupt data, whose
     * checksum is yet to come. Such a file is decoded to its end, to see which it was. */
    bool is_checked_after_fault;
    bool has_fetched, has_text_since_pause;
    size_t first_size; /* the default size, while it is still growing */
    size_t tail_size;  /* of the next piece past the range's end */

    /* Accepting's, for any stage to read. */
    _Atomic rs_accepting accepting;
    bool text_has_failed;

    /* Stitching's. */
    rs_stitcher stitcher;
    rs_adviser adviser;
    int64_t decoded;  /* the offset after the last piece, if nothing is converted */
    rs_header header; /* of a table */
    rs_buffer directory_values;
    bool is_past_fault;
    atomic_bool is_unwanted; /* the consumer has had enough of it, and may say so at any time */
    bool numbers_true;       /* see rs_row_maker */
} rs_file_read;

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

/* The file starts zeroed. */
void rs_file_init(rs_file_read *file, const rs_plan *plan, const rs_input *input, size_t index,
                  unsigned codec_threads);

/* The same, for a member that it takes over. */
void rs_file_init_member(rs_file_read *file, rs_file_read *archive, rs_member *member);

/* The first leaves what the last stages and the warnings need. The second must follow it. */
void rs_file_close(rs_file_read *file);
void rs_file_free(rs_file_read *file);

/* Before a fetch: says whose threads may decode ahead in the file, and in the archives that it
 * reads from. With NULL, none may. */
void rs_file_lend_threads(rs_file_read *file, rs_thread_pool *pool, struct rs_slice_pool *slices);

/* Returns false, with no piece, if all it did was to change the outlook, or to list a member. The
 * caller then takes that over. */
bool rs_stage_fetch(rs_file_read *file, rs_job *job, rs_workspace *workspace, rs_outlook *outlook,
                    rs_member **member);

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
