/* What an archive says of one of its members. */
#ifndef RS_ENTRY_H
#define RS_ENTRY_H

#include "base/common.h"

/* The numbers are zip's. */
enum { RS_METHOD_STORED = 0, RS_METHOD_DEFLATE = 8 };

typedef struct rs_entry {
    rs_bytes name; /* until the next entry. Its `data` is NULL after the last */
    bool is_regular, is_link, is_encrypted;
    uint64_t size; /* or RECSEP_UNKNOWN */
    /* Where its bytes lie in the archive, or from a zip's directory where its header does.
     * RECSEP_UNKNOWN if only the unpacker can give them. */
    uint64_t position;

    /* From a zip's directory. */
    uint64_t stored_size;
    uint32_t crc;
    unsigned method;
    rs_bytes stored; /* until the next entry, if they are in hand; `position` is then theirs */
} rs_entry;

#endif
