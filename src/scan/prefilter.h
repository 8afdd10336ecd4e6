#ifndef RS_PREFILTER_H
#define RS_PREFILTER_H

#include "scan/needle.h"
#include "scan/rule.h"

bool rs_prefilter_suits(const rs_rule *rule);

/* Passes over whole lines, from the start of the open one, which must be in the window. It emits
 * those that hold the needle, and some that do not. It stops early where they are too many to gain
 * by. */
bool rs_prefilter_lines(const rs_scan *scan, rs_state *state, const rs_needle *needle);

#endif
