#ifndef RS_JSON_H
#define RS_JSON_H

#include "base/common.h"

/* The most bytes that one becomes, and the room needed after the last. */
#define RS_JSON_GROWTH 6
#define RS_JSON_SLACK 80

/* Writes valid UTF-8 as the inside of a JSON string. Bytes up to `readable_end` may be read. */
char *rs_put_json(char *out, const char *data, size_t size, const char *readable_end);

/* One or more texts, in their order in `data`. */
typedef struct rs_json_texts {
    const char *data, *readable_end;
    const uint32_t *starts, *ends;
    size_t count;
    char after[16]; /* what follows each, as it is */
    size_t after_size;
} rs_json_texts;

char *rs_put_json_texts(char *out, const rs_json_texts *texts);

/* As rs_put_json, with escapes too for the other characters that could control a terminal. */
char *rs_put_printable_json(char *out, const char *data, size_t size);

#endif
