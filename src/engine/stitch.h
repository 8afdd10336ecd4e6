/* Pieces are scanned apart, each from a guess, and then stitched in order: the true state is run
 * over the seam, and if it meets the guess the piece's records stand. If not, the piece is scanned
 * again. */
#ifndef RS_STITCH_H
#define RS_STITCH_H

#include "engine/carry.h"
#include "engine/job.h"

/* All positions are offsets in the text. */
typedef struct rs_stitcher {
    const rs_plan *plan;
    rs_state state;
    rs_carry carry;
    int64_t offset; /* of the next piece */
    int64_t origin; /* where the text starts, after its mark */
    bool offsets_true;
    uint64_t records, header;
    /* The range owns the records that start in [own_from, own_to). RS_TO_THE_END until known. */
    int64_t own_from, own_to;
    uint64_t last_owned; /* the number of the last record kept, or 0 */
    int64_t raw_offset;
    rs_sink seam;
} rs_stitcher;

void rs_stitcher_init(rs_stitcher *stitcher, const rs_plan *plan);
void rs_stitcher_free(rs_stitcher *stitcher);

/* Any thread may do this, at any time before rs_stitch. */
void rs_scan_from_guess(const rs_plan *plan, rs_job *job, rs_workspace *workspace);

/* Finds the job's records, or fails the job with those that precede the fault. */
void rs_stitch(rs_stitcher *stitcher, rs_job *job, rs_workspace *workspace);

/* Whether every record of the range is out, and as many more as a footer takes. */
bool rs_stitcher_range_done(const rs_stitcher *stitcher);

#endif
