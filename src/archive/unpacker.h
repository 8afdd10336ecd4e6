/* A tar or a zip, read from its start by libarchive. */
#ifndef RS_UNPACKER_H
#define RS_UNPACKER_H

#include "archive/entry.h"
#include "codec/decoder.h"

/* An archive's bytes as they come out of a decoder. A block lasts until the next, and is empty at
 * the end. */
typedef struct rs_feed {
    bool (*next)(struct rs_feed *feed, rs_bytes *block, recsep_error *error);
    _Atomic uint64_t reached; /* in stored bytes */
} rs_feed;

typedef struct rs_unpacker rs_unpacker;

/* Reads the feed or, if that is NULL, the source from `start`, which is where the data of
 * any `member` of a zip begins. NULL on failure. */
rs_unpacker *rs_unpacker_open(rs_archive_kind kind, rs_feed *feed, const rs_source *source,
                              const rs_entry *member, uint64_t start, recsep_error *error);
void rs_unpacker_close(rs_unpacker *unpacker);

/* After the last entry, it reads to the end and checks that nothing is missing. */
bool rs_unpacker_next(rs_unpacker *unpacker, rs_entry *entry, recsep_error *error);

/* Gives some of the entry's bytes, or none at its end. */
bool rs_unpacker_read(rs_unpacker *unpacker, uint8_t *buffer, size_t capacity, size_t *size,
                      recsep_error *error);

/* After a failure: whether the input gave out, so that the bytes before it are sound. */
bool rs_unpacker_ran_out(const rs_unpacker *unpacker);

#endif
