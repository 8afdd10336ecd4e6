/* The head of a file, and what the files of this folder ask of it. */
#ifndef RS_SAMPLE_H
#define RS_SAMPLE_H

#include "engine/reader.h"
#include "table/values.h"

typedef struct rs_sample_text {
    rs_bytes text;         /* UTF-8 with no mark, unless the encoding is bytes */
    bool is_whole;         /* the file ends where it does */
    recsep_reader *reader; /* of the text, for trials */
    size_t line_ends;
} rs_sample_text;

/* The first decoded bytes of the first input that has any. */
typedef struct rs_file_head {
    rs_buffer bytes;
    char *path; /* NULL if no input has any */
    size_t file;
    bool is_whole;
} rs_file_head;

/* Free the head even if this fails. */
bool rs_read_file_head(recsep_reader *reader, rs_file_head *head, recsep_error *error);
void rs_file_head_free(rs_file_head *head);

/* A search that is made many times looks only at so much of the text. */
#define RS_QUICK_LOOK (128 * RS_KIB)

static inline rs_bytes rs_first_bytes(rs_bytes text, size_t most) {
    return (rs_bytes){text.data, RS_MIN(text.size, most)};
}

static inline rs_bytes rs_bytes_from(rs_bytes text, size_t start) {
    return (rs_bytes){text.data + start, text.size - start};
}

static inline bool rs_begins_with(rs_bytes text, rs_bytes start) {
    return text.size >= start.size && memcmp(text.data, start.data, start.size) == 0;
}

/* The place of `part` from `start` on, or the text's size. */
static inline size_t rs_find_from(rs_bytes text, size_t start, rs_bytes part) {
    const uint8_t *found = memmem(text.data + start, text.size - start, part.data, part.size);
    return found ? (size_t)(found - text.data) : text.size;
}

static inline size_t rs_count_within(rs_bytes text, rs_bytes part) {
    size_t count = 0;
    for (size_t at = 0; (at = rs_find_from(text, at, part)) < text.size; at += part.size)
        count++;
    return count;
}

static inline bool rs_is_one_of(int byte, const char *choices) {
    return byte > 0 && byte < 0x80 && strchr(choices, byte);
}

static inline bool rs_holds_only(rs_bytes text, const char *choices) {
    for (size_t at = 0; at < text.size; at++)
        RS_TRY(rs_is_one_of(text.data[at], choices));
    return true;
}

static inline bool rs_is_capital(int byte) {
    return byte >= 'A' && byte <= 'Z';
}

static inline double rs_share(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* How evenly something is spread over a text. It starts zeroed. */
typedef struct rs_spread {
    size_t count, last, widest_gap;
} rs_spread;

static inline void rs_spread_add(rs_spread *spread, size_t place) {
    spread->widest_gap = RS_MAX(spread->widest_gap, place - spread->last);
    spread->last = place;
    spread->count++;
}

/* Whether no stretch of the text, its two ends included, lacks it for far longer than is usual. */
static inline bool rs_is_even(rs_spread spread, size_t size) {
    size_t widest = RS_MAX(spread.widest_gap, size - spread.last);
    return spread.count >= 2 &&
           (widest * spread.count <= 4 * size || (spread.count >= 20 && widest <= size / 6));
}

#endif
