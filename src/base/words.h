/* Eight bytes of text at a time. */
#ifndef RS_WORDS_H
#define RS_WORDS_H

#include "base/common.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

#define RS_EACH_BYTE(byte) ((uint64_t)(byte) * 0x0101010101010101U)

/* Not 0 if any byte is above 9. The lowest bit that is set is the top one of the first such. */
#define RS_NON_DIGITS(values) (((values) | ((values) + RS_EACH_BYTE(0x76))) & RS_EACH_BYTE(0x80))

static inline uint64_t rs_word_at(const void *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

/* Not 0 if the word holds the byte. The lowest bit that is set is the top one of the first such. */
static inline uint64_t rs_word_holds(uint64_t word, uint8_t byte) {
    word ^= RS_EACH_BYTE(byte);
    return (word - RS_EACH_BYTE(1)) & ~word & RS_EACH_BYTE(0x80);
}

#endif
