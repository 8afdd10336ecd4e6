/* Following JSON's strings and brackets. Nothing else of it is checked. */
#ifndef RS_SIMD_JSON_H
#define RS_SIMD_JSON_H

#include "base/common.h"

#define RS_JSON_BLOCKS 64

/* A bit for each of 64 bytes. A string's opening quote is inside it, and its closing one is not. */
typedef struct rs_json_marks {
    uint64_t opens, closes; /* the brackets outside strings */
    uint64_t outside;
    int64_t depth; /* before these bytes, counted from the first that is marked */
} rs_json_marks;

/* The bytes are marked some way ahead, so that no record's end has to wait for that. */
typedef struct rs_json_walk {
    const uint8_t *data;
    size_t size;                   /* readable bytes */
    size_t at, to;                 /* `at` may be moved on between calls */
    uint64_t depth;                /* brackets that have yet to close */
    size_t marked_from, marked_to; /* both start as `at` */
    bool in_string, escaped;       /* at `marked_to` */
    int64_t marked_depth;          /* likewise */
    rs_json_marks marks[RS_JSON_BLOCKS];
    uint8_t lowest[RS_JSON_BLOCKS]; /* for each, a depth that it goes no lower than */
    /* Those that may go down to `floor`, which stays the same from one record to the next. */
    uint64_t reaching;
    int64_t floor;
} rs_json_walk;

/* Room that `compact_json` needs beyond two bytes for each. */
#define RS_COMPACT_SLACK 64

/* Byte 1E comes before each value in RFC 7464. */
static inline bool rs_is_json_space(int byte) {
    return byte == ' ' || byte == '\t' || rs_is_line_end(byte) || byte == 0x1E;
}

static inline bool rs_opens_json(int byte) {
    return (byte | 0x20) == '{';
}

static inline bool rs_closes_json(int byte) {
    return (byte | 0x20) == '}';
}

/* Whether it can be part of a number or a word, such as null. */
static inline bool rs_is_json_word(int byte) {
    return !rs_is_json_space(byte) && !rs_opens_json(byte) && !rs_closes_json(byte) &&
           byte != '"' && byte != ',' && byte != ':';
}

#endif
