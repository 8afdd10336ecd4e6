#include "base/buffer.h"

#include <sys/mman.h>

#define PAGE (4 * RS_KIB)
#define CACHE_LINE ((size_t)64)

/* Touching fresh memory in small pages takes several times as long as scanning it. */
static void ask_for_huge_pages(uint8_t *data, size_t size) {
    size_t into_page = (uintptr_t)data % PAGE;
    if (size >= RS_HUGE_PAGE)
        madvise(data - into_page, size + into_page, MADV_HUGEPAGE);
}

/* NULL if out of memory. */
static uint8_t *move_to_aligned(rs_buffer *buffer, size_t capacity) {
    if (!buffer->size)
        rs_buffer_free(buffer);
    void *data;
    if (posix_memalign(&data, capacity >= RS_HUGE_PAGE ? RS_HUGE_PAGE : CACHE_LINE, capacity) != 0)
        return NULL;
    ask_for_huge_pages(data, capacity);
    if (buffer->data)
        memcpy(data, buffer->data, buffer->size);
    free(buffer->data);
    return data;
}

bool rs_buffer_grow(rs_buffer *buffer, size_t capacity, recsep_error *error) {
    if (capacity > SIZE_MAX / 2)
        return rs_fail_memory(error);
    capacity = RS_MAX(capacity, buffer->capacity + buffer->capacity / 2);
    capacity = (RS_MAX(capacity, 1) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    /* Aligning a small one would cost more than it gains, and so would copying much. */
    bool aligns = capacity >= RS_LEAST_ALIGNED &&
                  buffer->size <= (capacity >= RS_HUGE_PAGE ? RS_HUGE_PAGE / 8 : 0);
    uint8_t *data = aligns ? move_to_aligned(buffer, capacity) : realloc(buffer->data, capacity);
    if (!data)
        return rs_fail_memory(error);
    if (!aligns)
        ask_for_huge_pages(data, capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool rs_buffer_append(rs_buffer *buffer, const void *data, size_t size, recsep_error *error) {
    RS_TRY(rs_buffer_reserve(buffer, buffer->size + size, error));
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

void rs_buffer_drop_front(rs_buffer *buffer, size_t size) {
    buffer->size -= size;
    if (size)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

void rs_buffer_free(rs_buffer *buffer) {
    free(buffer->data);
    *buffer = (rs_buffer){0};
}
