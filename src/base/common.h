#ifndef RS_COMMON_H
#define RS_COMMON_H

#include "recsep.h"

#include <stdlib.h>
#include <string.h>

#define RS_KIB ((size_t)1 << 10)
#define RS_MIB ((size_t)1 << 20)
#define RS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#ifndef RS_INLINE /* under a sanitizer, inlining every kernel takes minutes to compile */
#define RS_INLINE static inline __attribute__((always_inline))
#endif
#define RS_SWAP(type, a, b)                                                                        \
    do {                                                                                           \
        type swapped = (a);                                                                        \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

/* Functions that can fail return false and fill a recsep_error. */
#define RS_TRY(call)                                                                               \
    do {                                                                                           \
        if (!(call))                                                                               \
            return false;                                                                          \
    } while (0)

typedef struct rs_bytes {
    const uint8_t *data; /* NULL for an option that is not set */
    size_t size;
} rs_bytes;

static inline rs_bytes rs_bytes_of(const char *text) {
    return (rs_bytes){(const uint8_t *)text, strlen(text)};
}

static inline bool rs_holds(rs_bytes bytes, int byte) {
    return bytes.size && memchr(bytes.data, byte, bytes.size);
}

#define RS_BYTES(literal) ((rs_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* False if either is not set, or `part` is empty. */
static inline bool rs_holds_bytes(rs_bytes bytes, rs_bytes part) {
    return bytes.data && part.data && part.size &&
           memmem(bytes.data, bytes.size, part.data, part.size);
}

/* False if either is not set. */
static inline bool rs_same_bytes(rs_bytes a, rs_bytes b) {
    return a.data && b.data && a.size == b.size &&
           (a.data == b.data || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool rs_is_line_end(int byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool rs_is_blank(int byte) {
    return byte == ' ' || byte == '\t';
}

static inline rs_bytes rs_without_blanks(rs_bytes text) {
    for (; text.size && rs_is_blank(text.data[0]); text.size--)
        text.data++;
    while (text.size && rs_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline bool rs_is_letter(int byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline int rs_lower(int byte) {
    return rs_is_letter(byte) ? byte | 0x20 : byte;
}

static inline bool rs_is_alphanumeric(int byte) {
    return (byte >= '0' && byte <= '9') || rs_is_letter(byte);
}

static inline bool rs_is_space(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

#endif
