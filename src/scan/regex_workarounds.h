/* Patterns that the optimisers of PCRE2 10.42 get wrong, as tests/library/test_regex.c shows
 * without these checks. A check may pick out more patterns than it must: that only costs speed. */
#ifndef RS_REGEX_WORKAROUNDS_H
#define RS_REGEX_WORKAROUNDS_H

#include "scan/regex_engine.h"

/* PCRE2 looks for the two letters of (?=a)b?a in two places, and takes (x|^y){0}a to need a line's
 * start. `code` is the compiled pattern. */
bool rs_misjudges_starts(const void *code, rs_bytes pattern);

/* It makes the first repeat of b*(x)?+b possessive. */
bool rs_misjudges_repeats(rs_bytes pattern);

/* Its machine code takes a repeat that failed once to fail from any earlier place, so (ab|a)b*b
 * misses "ab". Gives what must go before this item to prevent that, or NULL. */
const char *rs_guard_before(const rs_regex *regex, const rs_item *item);

/* The same for a pattern whose items are not known. Trying every start also prevents it. */
bool rs_may_need_a_guard(rs_bytes pattern);

#endif
