/* Scanning a piece before the state at its start is known. */
#ifndef RS_GUESS_H
#define RS_GUESS_H

#include "range/plan.h"

/* Places left in a sink, before a guess's records, for those of the seam. */
#define RS_SEAM_PLACES 80

/* A scan that began from a guess had the state `entry` at `limit`, and from there found the sink's
 * records and reached `exit`. Positions count from the start of the piece's headroom. */
typedef struct rs_guess {
    bool made;
    size_t headroom;
    int64_t limit;
    rs_state entry, exit;
} rs_guess;

/* Any thread may do this. With `must_list`, even a count keeps the records' positions. */
rs_guess rs_scan_from_guess(const rs_plan *plan, const rs_piece *piece, bool must_list,
                            rs_sink *sink, rs_matcher *matcher);

/* Scans on from `limit` to the end of a window whose last `piece_size` bytes are new. */
bool rs_scan_rest(const rs_plan *plan, const rs_scan *scan, size_t piece_size, bool must_list,
                  rs_state *state, int64_t limit);

#endif
