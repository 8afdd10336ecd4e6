#ifndef RS_RANGE_START_H
#define RS_RANGE_START_H

#include "range/serial_reader.h"

/* Whether a range can find its records, with the requested columns, from the bytes near it. */
bool rs_range_stands_alone(const rs_plan *plan, const rs_text_source *text_source);

typedef struct rs_range_start {
    enum { RS_FROM_THE_START, RS_AT_THE_EDGE, RS_OWNS_NOTHING } place;

    /* The rest is for RS_AT_THE_EDGE. */
    rs_given_start at;
    bool offsets_true;
    rs_buffer lead_in; /* the text just before the edge; the caller frees it */
} rs_range_start;

/* Moves a newly opened source as close to the range's start as is exact. */
bool rs_range_find_start(const rs_plan *plan, rs_range range, rs_text_source *text_source,
                         rs_workspace *workspace, rs_range_start *start, recsep_error *error);

#endif
