/* One file being read. The scheduler calls these without its lock: one feed at a time and one
 * confirm at a time, each in order, and scans at will. */
#ifndef RS_FILE_READ_H
#define RS_FILE_READ_H

#include "engine/advice.h"
#include "engine/stitch.h"
#include "range/serial_reader.h"

typedef struct rs_file_read {
    const rs_plan *plan;
    const rs_input *input;
    size_t index;
    unsigned codec_threads;
    rs_text_source text_source;
    rs_stitcher stitcher;
    rs_adviser adviser;
    bool source_open, text_source_open, owns_nothing;
    size_t first_size; /* the default size, while it is still growing */
    size_t tail_size;  /* of the next piece past the range's end */
    int64_t decoded;   /* the offset after the last piece confirmed, if nothing is converted */
    atomic_bool converting;

    /* The rest is the scheduler's, under its lock. */
    struct rs_file_read *next, *next_active;
    rs_job *first, *last;
    rs_job *unconfirmed;
    rs_job *held; /* the first confirmed job that may hold the footer */
    size_t jobs_under_way, weight;
    uint64_t records, bytes_reported;
    bool feeding, confirming, fed_all, ended, retired;
    bool may_wait, instant, compressed, past_range;
} rs_file_read;

void rs_file_init(rs_file_read *file, const rs_plan *plan, const rs_input *input, size_t index,
                  unsigned codec_threads);

/* Fills the job's piece. Returns false, with the job untouched, if all it did was to find that the
 * file is a stream, whose reading may wait. */
bool rs_file_feed(rs_file_read *file, rs_job *job, rs_workspace *workspace);
void rs_file_scan(rs_file_read *file, rs_job *job, rs_workspace *workspace);
void rs_file_confirm(rs_file_read *file, rs_job *job, rs_workspace *workspace);

/* Whether further pieces serve only to finish the range's last record. Not during a feed. */
bool rs_file_is_past_range(const rs_file_read *file);

/* Leaves what the warnings need. It may be called twice. */
void rs_file_close(rs_file_read *file);

#endif
