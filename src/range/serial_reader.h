/* A file's way from stored bytes to text, and a plain walk along it on one thread: for finding
 * where a range starts, and for the first pass. */
#ifndef RS_WALK_H
#define RS_WALK_H

#include "text/text.h"
#include "range/plan.h"

typedef struct rs_track {
    rs_source source;
    rs_feeder feeder;
    rs_text text;
} rs_track;

/* After the source is open. */
bool rs_track_open(rs_track *track, const rs_plan *plan, unsigned threads, recsep_error *error);
void rs_track_close(rs_track *track);

typedef struct rs_walk {
    const rs_plan *plan;
    rs_track *track;
    rs_tools *tools;
    recsep_error *error;
    rs_piece piece;
    rs_sink sink;
    rs_buffer bytes;
    int64_t base; /* the offset of `bytes` */
    bool from_start, ended;
    uint64_t head_end; /* the stored byte after those that showed what the text is */
    int64_t edges[2];  /* the offsets of the feeder's edges; RS_TO_THE_END until reached */
    size_t step;
} rs_walk;

rs_walk rs_walk_new(const rs_plan *plan, rs_track *track, rs_tools *tools, recsep_error *error);
void rs_walk_free(rs_walk *walk);

/* Reads the head, and says whether a range other than the first can own records. */
bool rs_walk_head(rs_walk *walk, bool *splittable);
bool rs_walk_rewind(rs_walk *walk);

/* Adds the next piece. Pieces grow as the walk goes on, and start small again past the last edge.
 */
bool rs_walk_step(rs_walk *walk);
void rs_walk_forget_before(rs_walk *walk, int64_t offset);
rs_window rs_walk_window(const rs_walk *walk);

/* Scans up to an offset, and adds the records that end on the way to `count`. */
bool rs_walk_scan(rs_walk *walk, rs_state *state, int64_t limit, uint64_t *count);

/* Jumps to the text that leads up to the first edge, and reads at least `wanted` bytes of it. With
 * `pinned`, it goes back until the rule is sure of that state. Offsets then count from the edge.
 * Leaves `found` false where it would be as well to come from the start. */
bool rs_walk_lead_in(rs_walk *walk, size_t wanted, rs_state *pinned, bool *found);

#endif
