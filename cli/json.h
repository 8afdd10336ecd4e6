#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "cli.h"

/* The most bytes that one becomes, and the room needed after the last. */
#define JSON_GROWTH 6
#define JSON_SLACK 80

/* Writes valid UTF-8 as the inside of a JSON string. Bytes up to `readable_end` may be read. */
char *put_json(char *out, const char *data, size_t size, const char *readable_end);

/* A path as a column holds it: with no character that could pass for a separator, and for JSON,
 * with escapes for invalid bytes. The caller frees it. */
text path_as_column(const char *path, bool json, bool terminal);

#endif
