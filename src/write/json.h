#ifndef RS_JSON_H
#define RS_JSON_H

#include "base/common.h"

/* The most bytes that one becomes, and the room needed after the last. */
#define RS_JSON_GROWTH 6
#define RS_JSON_SLACK 80

/* Writes valid UTF-8 as the inside of a JSON string. Bytes up to `readable_end` may be read. */
char *rs_put_json(char *out, const char *data, size_t size, const char *readable_end);

/* The same, with escapes too for the other characters that could control a terminal. */
char *rs_put_printable_json(char *out, const char *data, size_t size);

#endif
