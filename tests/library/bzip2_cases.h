/* Streams for the bzip2 decoder, and libbz2 to judge it. */
#ifndef TESTS_BZIP2_CASES_H
#define TESTS_BZIP2_CASES_H

#include "support.h"

/* Words, noise, runs and repeats, from an alphabet of any size. */
bytes random_bzip2_text(dice *chance, size_t size);

void append_bzip2(bytes *stored, const bytes *plain, int level);

/* A stream of one block that no compressor would write: any codes, and any symbols in them. Its
 * CRCs are 0. */
bytes random_bzip2_block(dice *chance);

/* The same, of so many rows that end in runs of up to `run` zeros or ones. */
bytes bzip2_block_of_runs(size_t level, size_t rows, size_t run);

/* Makes a stream of one block state the CRC of whatever libbz2 gets from it. */
void mend_bzip2_crcs(bytes *stored);

/* Reads with each kernel. Returns the first that does not give libbz2's text, or does not fail
 * where libbz2 does; or NULL. */
const char *kernel_unlike_libbz2(const bytes *stored, way how, bool *is_valid);

/* The same for a random stream, which may be damaged. */
const char *try_random_bzip2(dice *chance, bool *is_valid);

#endif
