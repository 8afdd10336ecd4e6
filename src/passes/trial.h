/* Reads a reader's first records under settings that are only being tried. */
#ifndef RS_TRIAL_H
#define RS_TRIAL_H

#include "engine/reader.h"

typedef struct rs_tried_record {
    const recsep_batch *batch;
    rs_bytes text;
    uint64_t number, offset;

    /* For a table. */
    bool is_blank; /* and so not cut */
    rs_cut_row row;
    const rs_cell *cells; /* the first of them */
} rs_tried_record;

typedef struct rs_trial {
    bool (*take)(void *context, const rs_tried_record *record); /* false ends it, with no error */
    void *context;
    size_t most_cells;
} rs_trial;

/* It leaves the reader as it was. */
bool rs_try_settings(recsep_reader *reader, const rs_settings *settings, rs_trial trial,
                     recsep_error *error);

#endif
