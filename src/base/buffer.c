#include "base/buffer.h"

#include <sys/mman.h>

#define HUGE_PAGE (2 * RS_MIB)
#define PAGE (4 * RS_KIB)
#define CACHE_LINE ((size_t)64)

/* Touching fresh memory in small pages takes several times as long as scanning it. */
static void ask_for_huge_pages(uint8_t *data, size_t size) {
    size_t into_page = (uintptr_t)data % PAGE;
    madvise(data - into_page, size + into_page, MADV_HUGEPAGE);
}

bool rs_buffer_grow(rs_buffer *buffer, size_t capacity, recsep_error *error) {
    if (capacity > SIZE_MAX / 2)
        return rs_fail_memory(error);
    capacity = RS_MAX(capacity, buffer->capacity + buffer->capacity / 2);
    size_t alignment = capacity >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    capacity = (RS_MAX(capacity, 1) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    void *data = NULL;
    /* Aligning a small one would cost more than it gains. */
    if (buffer->size || capacity < RS_LEAST_ALIGNED) {
        data = realloc(buffer->data, capacity);
    } else {
        rs_buffer_free(buffer);
        if (posix_memalign(&data, alignment, capacity) != 0)
            data = NULL;
    }
    if (!data)
        return rs_fail_memory(error);
    if (alignment == HUGE_PAGE)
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
