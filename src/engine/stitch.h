/* Pieces are scanned apart, each from a guess, and then stitched in order: the true state is run
 * over the seam, and if it meets the guess the piece's records stand. If not, the piece is scanned
 * again.
 *
 * Between two pieces, these hold:
 *
 *   - `state` is the one that a single pass from the file's start has, given the text so far. Every
 *     record that ends before its position has come out, once, and `records` counts them.
 *   - The carry ends at `offset`. It holds all from the rule's look-behind before the state's
 *     position, and all of the open record that anything will want. */
#ifndef RS_STITCH_H
#define RS_STITCH_H

#include "engine/carry.h"
#include "engine/guess.h"
#include "range/start.h"

/* All positions are offsets in the text. */
typedef struct rs_stitcher {
    const rs_plan *plan;
    rs_state state;
    rs_carry carry;
    int64_t offset; /* of the next piece */
    int64_t origin; /* where the text starts, after its mark */
    bool offsets_true;
    /* The range owns the records that start in [own_from, own_to). RS_TO_THE_END until known. */
    int64_t own_from, own_to;
    /* These three are record numbers, or 0 before there is such a record. */
    uint64_t records;
    uint64_t last_owned;   /* that was kept */
    uint64_t last_counted; /* that can be part of a footer */
    uint64_t header;       /* so many records at the start are dropped */
    int64_t raw_offset;    /* how far RECSEP_RAW has come */
    rs_sink seam;
} rs_stitcher;

/* A piece, with what the stages before have to say of it. */
typedef struct rs_scanned {
    rs_piece *piece;
    const rs_guess *guess;
    rs_sink *sink; /* has the guess's records, and gets the true ones */
    bool must_list;
    bool before_fault; /* no more text will come, though the file goes on */
    bool is_pause;     /* a record that only the next could end is to end here */
} rs_scanned;

typedef enum rs_stitch_outcome {
    RS_STITCH_OK,
    RS_STITCH_FAILED,
    RS_STITCH_UNCLOSED,
    RS_STITCH_TOO_LONG
} rs_stitch_outcome;

void rs_stitcher_init(rs_stitcher *stitcher, const rs_plan *plan, rs_range range);
void rs_stitcher_free(rs_stitcher *stitcher);

/* For a text that is entered at a range's edge. It takes the lead-in's memory. */
void rs_stitcher_start_at_edge(rs_stitcher *stitcher, rs_range_start *start);

/* For a text that is read from its start, whose mark has this length. It does nothing once any text
 * has come. */
void rs_stitcher_pass_mark(rs_stitcher *stitcher, unsigned mark);

/* Finds the piece's records; after a failure, those that precede the fault. */
rs_stitch_outcome rs_stitch(rs_stitcher *stitcher, const rs_scanned *scanned, rs_matcher *matcher,
                            rs_found *found, recsep_error *error);

/* The number of the last record that is sure not to be part of the footer. */
static inline uint64_t rs_stitcher_before_footer(const rs_stitcher *stitcher) {
    uint64_t footer = stitcher->plan->settings->skip_footer;
    return stitcher->last_counted - RS_MIN(stitcher->last_counted, footer);
}

/* Whether every record of the range is out, and as many more as a footer takes. */
bool rs_stitcher_range_done(const rs_stitcher *stitcher);

#endif
