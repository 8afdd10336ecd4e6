#ifndef RS_CHOOSE_H
#define RS_CHOOSE_H

#include "sniff/layout.h"

/* Gives the likeliest layout, and where that is not sure the next. Either may be none. */
bool rs_choose_layouts(const rs_sample_text *sample, rs_layout chosen[2], recsep_error *error);

#endif
