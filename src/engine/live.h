/* What the options `follow` and `flush-after` add to the fetching of a file. */
#ifndef RS_LIVE_H
#define RS_LIVE_H

#include "engine/file_read.h"

bool rs_live_check_plain(const rs_decoder *decoder, recsep_error *error);

/* For when the text is open, and has been entered at any range's start. */
bool rs_live_begin(rs_file_read *file, recsep_error *error);

/* As rs_decoder_fetch. A piece is empty if it only tells of a silence or a loss. */
bool rs_live_fetch(rs_file_read *file, rs_job *job, size_t size, recsep_error *error);

#endif
