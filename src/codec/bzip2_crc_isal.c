#include "codec/bzip2_block.h"

#include <isa-l/crc.h>

uint32_t rs_bzip2_crc(const uint8_t *data, size_t size) {
    return crc32_ieee(0, data, size);
}
