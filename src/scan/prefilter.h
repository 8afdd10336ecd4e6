#ifndef RS_SIEVE_H
#define RS_SIEVE_H

#include "scan/needle.h"
#include "scan/rule.h"

bool rs_sieve_suits(const rs_settings *settings);

/* Passes over whole lines, from the start of the open one, which must be in the window. It emits
 * those that hold the needle, and some that do not. It stops early where they are too many to gain
 * by. */
bool rs_sieve_lines(const rs_scan *scan, rs_state *state, const rs_needle *needle);

#endif
