#include "write/json.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#define STRIDE 64
/* Where texts are shorter than this on average, nearly all fit in half a stride. */
#define SHORT_TEXT 20

static bool is_special(unsigned char byte) {
    return byte < 0x20 || byte == '"' || byte == '\\' || byte == 0x7F;
}

typedef uint8_t vector __attribute__((vector_size(16)));

/* A bit for each special byte of a stride. */
RS_INLINE uint64_t find_special(const char *data, size_t stride) {
    uint64_t mask = 0;
    for (size_t at = 0; at < stride; at += sizeof(vector)) {
        vector bytes;
        memcpy(&bytes, data + at, sizeof bytes);
        vector found =
            (vector)((bytes < 0x20) | (bytes == '"') | (bytes == '\\') | (bytes == 0x7F));
#if defined(__SSE2__)
        mask |= (uint64_t)_mm_movemask_epi8((__m128i)found) << at;
#else
        uint64_t halves[2];
        found &= (vector){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
        memcpy(halves, &found, sizeof halves);
        for (size_t half = 0; half < 2; half++)
            mask |= halves[half] * 0x0101010101010101ULL >> 56 << (at + 8 * half);
#endif
    }
    return mask;
}

static inline char *put_escape(char *out, unsigned char byte) {
    static const char letters[0x80] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                       ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    out[0] = '\\';
    out[1] = letters[byte];
    if (out[1])
        return out + 2;
    const char digits[] = {'u', '0', '0', (char)('0' + (byte >> 4)), "0123456789abcdef"[byte & 15]};
    memcpy(out + 1, digits, sizeof digits);
    return out + RS_JSON_GROWTH;
}

RS_INLINE char *put_json(char *out, const char *data, size_t size, const char *readable_end,
                         size_t stride) {
    const char *end = data + size;
    /* Each copy is of a whole stride, and the next one overwrites its excess. */
    while (data < end && readable_end - data >= (ptrdiff_t)(2 * stride)) {
        size_t length = RS_MIN((size_t)(end - data), stride);
        size_t done = 0;
        memcpy(out, data, stride);
        for (uint64_t mask = find_special(data, stride) & ~0ULL >> (64 - length); mask;
             mask &= mask - 1) {
            size_t at = (size_t)__builtin_ctzll(mask);
            out = put_escape(out + (at - done), (unsigned char)data[at]);
            done = at + 1;
            memcpy(out, data + done, stride);
        }
        out += length - done;
        data += length;
    }
    for (; data < end; data++) {
        if (is_special((unsigned char)*data))
            out = put_escape(out, (unsigned char)*data);
        else
            *out++ = *data;
    }
    return out;
}

char *rs_put_json(char *out, const char *data, size_t size, const char *readable_end) {
    return put_json(out, data, size, readable_end, STRIDE);
}

RS_INLINE char *put_all(char *out, const rs_json_texts *shared, size_t stride) {
    const rs_json_texts texts = *shared; /* no write to the output can be taken to change a copy */
    for (size_t i = 0; i < texts.count; i++) {
        out = put_json(out, texts.data + texts.starts[i], texts.ends[i] - texts.starts[i],
                       texts.readable_end, stride);
        out = (char *)memcpy(out, texts.after, sizeof texts.after) + texts.after_size;
    }
    return out;
}

char *rs_put_json_texts(char *out, const rs_json_texts *texts) {
    bool are_short = texts->ends[texts->count - 1] - texts->starts[0] < texts->count * SHORT_TEXT;
    return are_short ? put_all(out, texts, STRIDE / 2) : put_all(out, texts, STRIDE);
}

char *rs_put_printable_json(char *out, const char *data, size_t size) {
    for (const char *end = data + size, *run = data; run < end; data = run) {
        bool ascii = (uint8_t)*data < 0x80;
        while (run < end && ((uint8_t)*run < 0x80) == ascii)
            run++;
        /* Beyond ASCII, the escapes of recsep_printable are JSON's too. */
        size = (size_t)(run - data);
        out = ascii ? rs_put_json(out, data, size, run)
                    : out + recsep_printable(out, RS_JSON_GROWTH * size, data, size);
    }
    return out;
}
