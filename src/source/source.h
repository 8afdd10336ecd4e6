/* Stored bytes, from a file, a pipe, memory or a callback. */
#ifndef RS_SOURCE_H
#define RS_SOURCE_H

#include "source/input.h"

#include <stdatomic.h>

/* Batches point into a mapped file, so it lasts until the last of them is released. */
typedef struct rs_mapping {
    atomic_size_t users;
    void *address;
    size_t size;
} rs_mapping;

/* Asked before each read, and again and again while a pipe is silent. */
typedef struct rs_stop_check {
    bool (*goes_on)(void *context);
    bool (*is_due)(void *context); /* whether `goes_on` has something to do or to say; quick */
    void *context;
} rs_stop_check;

/* Bytes that the library itself makes, from those of another source. */
typedef struct rs_decoded_stream {
    bool (*read)(void *context, uint8_t *buffer, size_t capacity, uint64_t offset, size_t *size,
                 recsep_error *error);
    bool (*may_wait)(const void *context);
    void *context;
} rs_decoded_stream;

typedef struct rs_samples {
    uint8_t head[RS_SAMPLE_SIZE], tail[RS_SAMPLE_SIZE];
} rs_samples;

typedef struct rs_source {
    const rs_input *input;
    rs_stop_check stop_check;
    int descriptor;
    uint64_t skipped; /* bytes of the descriptor before the input starts */
    uint64_t size; /* RECSEP_UNKNOWN for a stream, which is read in order and may keep us waiting */
    const uint8_t *memory; /* all of it, where it may be lent to batches */
    rs_mapping *mapping;
    rs_replay *replay;        /* for a stream that would not start again if it were opened again */
    rs_decoded_stream stream; /* if it has `read`, the bytes are its, and not the input's own */
    bool is_never_slow;       /* though it is a stream: no pipe is behind it */
    bool is_framed;           /* as gzip, by the library itself; see archive/member.c */
    rs_buffer small;          /* all of a small file */

    /* For a file that is not small: what it was like when it was opened. */
    rs_identity opened;
    rs_samples *samples;
} rs_source;

/* Close the source even if this fails. */
bool rs_source_open(rs_source *source, const rs_input *input, bool map, rs_stop_check stop_check,
                    recsep_error *error);
void rs_source_close(rs_source *source);

/* It needs no closing. */
void rs_source_of_stream(rs_source *source, const rs_source *origin, rs_decoded_stream stream);

static inline bool rs_source_is_stream(const rs_source *source) {
    return source->size == RECSEP_UNKNOWN;
}

/* Whether any thread may read any part of it. */
static inline bool rs_source_is_shared(const rs_source *source) {
    return !rs_source_is_stream(source) && source->input->kind != RS_CALLBACK;
}

/* Whether any read of it may keep us waiting. */
static inline bool rs_source_may_be_slow(const rs_source *source) {
    return rs_source_is_stream(source) && !source->is_never_slow;
}

/* A stream gives what has arrived, and 0 bytes at its end. Any other source fills the buffer as far
 * as it can. A file that is seen to
 * have been rewritten gives no bytes. */
bool rs_source_read(const rs_source *source, uint8_t *buffer, size_t capacity, uint64_t offset,
                    size_t *size, recsep_error *error);

/* The same, without asking the stop check: the member's own source has asked the one that suits. */
bool rs_source_read_for_member(const rs_source *source, uint8_t *buffer, size_t capacity,
                               uint64_t offset, size_t *size, recsep_error *error);

/* Whether the next read may keep us waiting. A callback cannot be asked, so it is thought to have
 * no more at hand if its last read was short. */
bool rs_source_may_wait(const rs_source *source, bool last_read_was_short);

typedef enum rs_arrival { RS_ARRIVED, RS_SILENT, RS_INTERRUPTED } rs_arrival;

/* Waits, for so long at most, until a read at this offset would not. */
bool rs_source_await(const rs_source *source, uint64_t offset, uint64_t milliseconds,
                     rs_arrival *arrival, recsep_error *error);

/* Fails if a mapped file has shrunk or been rewritten. Call it after using its bytes: they change
 * with the file, and read as zeros where it shrank within a page. */
bool rs_source_check_mapping(const rs_source *source, recsep_error *error);

rs_mapping *rs_mapping_share(rs_mapping *mapping);
void rs_mapping_release(rs_mapping *mapping);

/* Now and then unmaps the pages well before these bytes, which would otherwise all be left to one
 * thread at the end. They can still be read. */
void rs_mapping_drop_behind(const rs_mapping *mapping, rs_bytes reached);

#endif
