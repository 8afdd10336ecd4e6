#ifndef RS_RANGE_START_H
#define RS_RANGE_START_H

#include "engine/stitch.h"
#include "range/serial_reader.h"

/* Whether a range can find its records, with the requested columns, from the bytes near it. */
bool rs_range_stands_alone(const rs_plan *plan, const rs_text_source *text_source);

/* Moves a newly opened text_source, and its stitcher, as close to the range's start as is exact. */
bool rs_range_land(rs_range range, rs_text_source *text_source, rs_stitcher *stitcher,
                   rs_workspace *workspace, bool *owns_nothing, recsep_error *error);

#endif
