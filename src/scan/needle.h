/* Finding things one at a time: a probe's hits, or a string of bytes. */
#ifndef RS_NEEDLE_H
#define RS_NEEDLE_H

#include "simd/kernel.h"

#define RS_CURSOR_SLICE 8192
#define RS_NOT_FOUND (-1)

/* Hands out a probe's hits in order, searching a slice at a time. */
typedef struct rs_cursor {
    const rs_kernel *kernel;
    const rs_probe *probe;
    rs_search search;
    size_t stop, slice, next, count;
    uint32_t hits[RS_CURSOR_SLICE + RS_HIT_SLACK];
} rs_cursor;

/* For hits before `stop`, in data of `size` bytes. */
void rs_cursor_init(rs_cursor *cursor, const rs_kernel *kernel, const rs_probe *probe,
                    const uint8_t *data, int64_t stop, int64_t size);
bool rs_cursor_refill(rs_cursor *cursor, size_t from);

/* Takes the next hit that is at or after `from`, or gives RS_NOT_FOUND. */
static inline int64_t rs_cursor_next(rs_cursor *cursor, int64_t from) {
    do {
        while (cursor->next < cursor->count) {
            int64_t hit = cursor->hits[cursor->next++];
            if (hit >= from)
                return hit;
        }
    } while (rs_cursor_refill(cursor, (size_t)from));
    return RS_NOT_FOUND;
}

typedef struct rs_needle {
    rs_bytes bytes;
    rs_probe probe;
    bool exact;                   /* each hit of the probe is an occurrence */
    uint64_t prefix, prefix_mask; /* its first eight bytes, as they load */
    uint64_t fold;
} rs_needle;

void rs_needle_init(rs_needle *needle, rs_bytes bytes);

/* Its hits include the starts of both, even where only the shorter would fit. */
rs_probe rs_probe_for_either(rs_bytes one, rs_bytes other);

/* Whether two occurrences can share bytes. Its time can grow with the square of their size. */
bool rs_overlaps_itself(rs_bytes bytes);

/* Makes a short needle find more: all bytes that equal its own but for bit 0x20, as letters of the
 * other case do. The bytes must have that bit set. */
void rs_needle_fold(rs_needle *needle);

/* Lets one search keep its time linear, however many hits are false. */
typedef struct rs_verifier {
    size_t credit_from; /* comparing is paid for by the bytes that the search has passed */
    size_t clear_until;
    size_t stop;
} rs_verifier;

bool rs_needle_verify_rest(const rs_needle *needle, rs_verifier *verifier, const uint8_t *data,
                           size_t at);

static inline bool rs_needle_prefix_at(const rs_needle *needle, const uint8_t *data, size_t size,
                                       size_t at) {
    uint64_t word = 0;
    if (at + sizeof word <= size)
        memcpy(&word, data + at, sizeof word);
    else
        memcpy(&word, data + at, size - at);
    return ((word | needle->fold) & needle->prefix_mask) == needle->prefix;
}

/* Whether a hit is an occurrence. Hits must come in order, and before the verifier's `stop`. */
static inline bool rs_needle_verify(const rs_needle *needle, rs_verifier *verifier,
                                    const uint8_t *data, size_t size, size_t at) {
    return rs_needle_prefix_at(needle, data, size, at) &&
           (needle->bytes.size <= sizeof needle->prefix ||
            rs_needle_verify_rest(needle, verifier, data, at));
}

typedef struct rs_finder {
    const rs_needle *needle;
    rs_verifier verifier;
    rs_cursor cursor;
} rs_finder;

void rs_finder_init(rs_finder *finder, const rs_kernel *kernel, const rs_needle *needle,
                    const uint8_t *data, int64_t stop, int64_t size);

/* Takes the next occurrence that is at or after `from`, or gives RS_NOT_FOUND. */
static inline int64_t rs_finder_next(rs_finder *finder, int64_t from) {
    const rs_search *search = &finder->cursor.search;
    for (int64_t at; (at = rs_cursor_next(&finder->cursor, from)) != RS_NOT_FOUND; from = at + 1)
        if (finder->needle->exact || rs_needle_verify(finder->needle, &finder->verifier,
                                                      search->data, search->size, (size_t)at))
            return at;
    return RS_NOT_FOUND;
}

#endif
