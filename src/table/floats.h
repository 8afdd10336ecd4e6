/* fast_float, for C. */
#ifndef RS_FLOATS_H
#define RS_FLOATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether all of the text is a number. One that is out of range may give infinity or zero. */
bool rs_read_double(const char *text, size_t size, char mark, double *value);
bool rs_read_float(const char *text, size_t size, char mark, float *value);

/* These round numbers whose digits have been read already; see rs_numbers. */
void rs_round_doubles(const uint64_t *digits, const uint64_t *scales, size_t count, double *values);
void rs_round_floats(const uint64_t *digits, const uint64_t *scales, size_t count, float *values);

#ifdef __cplusplus
}
#endif
#endif
