/* The value of the option `json`, such as .Records[] or ."a b"[].c */
#ifndef RS_JSON_PATH_H
#define RS_JSON_PATH_H

#include "base/error.h"

#define RS_MOST_JSON_STEPS 100

/* A step is a key as it was typed, without quotes; or has no bytes, for an array's elements. */
typedef struct rs_json_path {
    rs_bytes steps[RS_MOST_JSON_STEPS];
    unsigned count;
} rs_json_path;

/* The keys point into the text, which ends in a NUL. */
bool rs_json_path_parse(const char *text, rs_json_path *path, recsep_error *error);

#endif
