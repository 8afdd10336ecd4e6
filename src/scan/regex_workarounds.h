/* Patterns that the optimisers of PCRE2 10.42 get wrong, as tests/library/test_regex.c shows
 * without these checks. A check may pick out more patterns than it must: that only costs speed. */
#ifndef RS_REGEX_WORKAROUNDS_H
#define RS_REGEX_WORKAROUNDS_H

#include "scan/regex_items.h"

/* PCRE2 looks for the two letters of (?=a)b?a in two places, and takes (x|^y){0}a to need a line's
 * start. `code` is the compiled pattern. */
bool rs_misjudges_starts(const void *code, rs_bytes pattern);

/* It makes the first repeat of b*(x)?+b possessive. */
bool rs_misjudges_repeats(rs_bytes pattern);

/* Its machine code takes a repeat that failed once to fail from any earlier place, so (ab|a)b*b
 * misses "ab". An empty assertion before this item prevents that. */
bool rs_needs_assertion_before(rs_bytes pattern, const rs_items *items, const rs_item *item);

#endif
