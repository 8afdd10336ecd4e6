#ifndef RS_BUFFER_H
#define RS_BUFFER_H

#include "base/error.h"

/* An empty buffer that grows to this much or more starts at a cache line. */
#define RS_LEAST_ALIGNED (4 * RS_KIB)

/* One that grows to this much or more, from little, is in huge pages. */
#define RS_HUGE_PAGE (2 * RS_MIB)

typedef struct rs_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
} rs_buffer;

bool rs_buffer_grow(rs_buffer *buffer, size_t capacity, recsep_error *error);
bool rs_buffer_append(rs_buffer *buffer, const void *data, size_t size, recsep_error *error);
void rs_buffer_drop_front(rs_buffer *buffer, size_t size);
void rs_buffer_free(rs_buffer *buffer);

static inline rs_bytes rs_buffer_bytes(const rs_buffer *buffer) {
    return (rs_bytes){buffer->data, buffer->size};
}

/* Keeps the first `size` bytes. On success `data` is never NULL. */
static inline bool rs_buffer_reserve(rs_buffer *buffer, size_t capacity, recsep_error *error) {
    return (buffer->data && capacity <= buffer->capacity) ||
           rs_buffer_grow(buffer, capacity, error);
}

/* The same, but keeps nothing. */
static inline bool rs_buffer_reset(rs_buffer *buffer, size_t capacity, recsep_error *error) {
    buffer->size = 0;
    return rs_buffer_reserve(buffer, capacity, error);
}

#endif
