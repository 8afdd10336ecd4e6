/* Holds the inflating of slices to zlib, for the tests and the fuzzer. */
#ifndef TESTS_DEFLATE_CASES_H
#define TESTS_DEFLATE_CASES_H

#include "support.h"

/* The text is long enough for slices to be guessed. zlib's settings change as it goes. */
bytes random_members(dice *chance, bool gzip, bytes *text);

/* Cuts it, or changes a few bytes. */
/* One member, in which slices are offered and their guesses are right. */
bytes member_worth_guessing(bool gzip, bytes *text);

void damage(dice *chance, bytes *stored);

/* These return how the two differ, or NULL. `guessed` grows by the bytes that our decoder gave. */

/* One block with codes of any shape and chance bits after them. */
const char *compare_a_block(dice *chance, size_t *guessed);

/* Fetches and guesses take turns on this thread, so that a seed always gives the same run. */
const char *compare_members(dice *chance, const bytes *stored, bool gzip, size_t *guessed);

#endif
