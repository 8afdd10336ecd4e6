#ifndef RS_UTF8_H
#define RS_UTF8_H

#include "base/buffer.h"

#define RS_UTF8_MARK "\xEF\xBB\xBF"
#define RS_UTF8_REPLACEMENT "\xEF\xBF\xBD"

typedef struct rs_character {
    uint32_t code;
    uint8_t size; /* if invalid: the bytes that one U+FFFD stands for */
    bool valid;
    bool cut_short; /* invalid only for want of more bytes */
} rs_character;

static inline bool rs_utf8_continues(int byte) {
    return (byte & 0xC0) == 0x80;
}

/* `size` is at least 1. */
static inline rs_character rs_utf8_next(const uint8_t *data, size_t size) {
    uint8_t lead = data[0];
    if (lead < 0xC2 || lead > 0xF4)
        return (rs_character){.code = lead, .size = 1, .valid = lead < 0x80};
    uint8_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    uint32_t code = lead & (0x7FU >> length);
    for (uint8_t at = 1; at < length; at++, low = 0x80, high = 0xBF) {
        if (at == size || data[at] < low || data[at] > high)
            return (rs_character){.size = at, .cut_short = at == size};
        code = code << 6 | (data[at] & 0x3FU);
    }
    return (rs_character){.code = code, .size = length, .valid = true};
}

/* The bytes at the end that begin a character but do not finish it. */
static inline size_t rs_utf8_unfinished(const uint8_t *data, size_t size) {
    for (size_t back = 1; back <= 3 && back <= size; back++)
        if (!rs_utf8_continues(data[size - back]))
            return rs_utf8_next(data + size - back, back).cut_short ? back : 0;
    return 0;
}

#endif
