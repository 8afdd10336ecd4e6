/* bzip2's CRC is gzip's, with the bits of each byte and of the result in the other order. */
#include "base/words.h"
#include "codec/bzip2_block.h"

#include <zlib.h>

static uint64_t mirror_each_byte(uint64_t word) {
    word = (word & RS_EACH_BYTE(0x0F)) << 4 | (word >> 4 & RS_EACH_BYTE(0x0F));
    word = (word & RS_EACH_BYTE(0x33)) << 2 | (word >> 2 & RS_EACH_BYTE(0x33));
    return (word & RS_EACH_BYTE(0x55)) << 1 | (word >> 1 & RS_EACH_BYTE(0x55));
}

uint32_t rs_bzip2_crc(const uint8_t *data, size_t size) {
    uint64_t words[RS_KIB];
    uLong crc = 0;
    for (size_t done = 0, step; done < size; done += step) {
        step = RS_MIN(size - done, sizeof words);
        size_t count = (step + 7) / 8;
        words[count - 1] = 0;
        memcpy(words, data + done, step);
        for (size_t i = 0; i < count; i++)
            words[i] = mirror_each_byte(words[i]);
        crc = crc32(crc, (const Bytef *)words, (uInt)step);
    }
    return __builtin_bswap32((uint32_t)mirror_each_byte(crc));
}
