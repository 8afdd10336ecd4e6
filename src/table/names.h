/* A list of names that differ in more than case, and can be found quickly. It starts zeroed. */
#ifndef RS_NAMES_H
#define RS_NAMES_H

#include "base/buffer.h"

#define RS_NO_NAME SIZE_MAX

typedef struct rs_names {
    rs_buffer texts, entries;
    size_t count;
    uint32_t *slots; /* a place in the list, plus 1 */
    size_t slot_count;
} rs_names;

/* Adds it trimmed; as _cN if that leaves nothing; and with _2, _3 and so on if it is a repeat. */
bool rs_names_add(rs_names *names, rs_bytes name, recsep_error *error);
void rs_names_free(rs_names *names);

/* It lasts until the next is added. */
const char *rs_names_at(const rs_names *names, size_t index);

/* Its place once it is trimmed, or RS_NO_NAME. */
size_t rs_names_find(const rs_names *names, const char *name);

#endif
