/* The state of one file's read. Each part of it belongs to one ordered stage, and so to one thread
 * at a time. */
#ifndef RS_FILE_READ_H
#define RS_FILE_READ_H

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

/* The file starts zeroed. */
void rs_file_init(rs_file_read *file, const rs_plan *plan, const rs_input *input, size_t index,
                  unsigned codec_threads);

/* The same, for a member that it takes over. */
void rs_file_init_member(rs_file_read *file, rs_file_read *archive, rs_member *member);

/* The first leaves what the last stages and the warnings need. The second must follow it. */
void rs_file_close(rs_file_read *file);
void rs_file_free(rs_file_read *file);

void rs_name_batch(const rs_file_read *file, rs_job *job);
void rs_note_damage(const rs_file_read *file, rs_job *job, const recsep_error *error);

/* The job's `fault.error` has been filled if `ok` is false. */
void rs_check_stored_bytes(const rs_file_read *file, rs_job *job, bool ok);

#endif
