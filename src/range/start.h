#ifndef RS_RANGE_H
#define RS_RANGE_H

#include "engine/stitch.h"
#include "range/serial_reader.h"

/* Whether a range can find its records, with the requested columns, from the bytes near it. */
bool rs_range_stands_alone(const rs_plan *plan, const rs_track *track);

/* Moves a newly opened track, and its stitcher, as close to the range's start as is exact. */
bool rs_range_land(rs_track *track, rs_stitcher *stitcher, rs_tools *tools, bool *owns_nothing,
                   recsep_error *error);

#endif
