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

/* Rounds digits / 10^places, for a caller who has read the digits already. False in the rare case
 * that this takes the text. */
bool rs_round_double(uint64_t digits, int places, bool negative, double *value);

#ifdef __cplusplus
}
#endif
#endif
