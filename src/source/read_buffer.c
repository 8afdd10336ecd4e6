#include "source/read_buffer.h"

/* Reads start small, as many callers want only a file's head. */
#define FIRST_READ ((size_t)512)
#define LARGEST_READ (256 * RS_KIB)

bool rs_read_buffer_more(rs_read_buffer *input, recsep_error *error) {
    if (input->ended)
        return true;
    if (input->failed_ahead) {
        *error = input->error;
        return false;
    }
    rs_buffer *buffer = &input->buffer;
    size_t wanted = input->read_size =
        RS_MIN(RS_MAX(input->read_size * 8, FIRST_READ), LARGEST_READ);
    uint64_t offset = input->offset + input->size;
    uint64_t total = input->source->size;
    wanted = (size_t)RS_MIN(wanted, total - RS_MIN(total, offset));

    /* Sliding down only when it frees as much as it moves keeps a long look-ahead linear. */
    size_t taken = buffer->size - input->size;
    if (taken > RS_READ_BUFFER_HISTORY && taken >= input->size)
        rs_buffer_drop_front(buffer, taken - RS_READ_BUFFER_HISTORY);
    size_t got = 0;
    bool ok =
        rs_buffer_reserve(buffer, buffer->size + wanted, error) &&
        rs_source_read(input->source, buffer->data + buffer->size, wanted, offset, &got, error);
    buffer->size += got;
    input->size += got;
    input->data = buffer->data ? buffer->data + buffer->size - input->size : NULL;
    input->last_read_was_short = got < wanted;
    input->ended = ok && (got == 0 || offset + got == total);
    return ok;
}

bool rs_read_buffer_want(rs_read_buffer *input, size_t size, recsep_error *error) {
    while (input->size < size && !input->ended)
        RS_TRY(rs_read_buffer_more(input, error));
    return true;
}

void rs_read_buffer_look_ahead(rs_read_buffer *input, size_t size) {
    while (input->size < size && !input->ended && !input->failed_ahead &&
           !rs_read_buffer_may_wait(input))
        input->failed_ahead = !rs_read_buffer_more(input, &input->error);
}

void rs_read_buffer_seek(rs_read_buffer *input, uint64_t offset) {
    if (offset != input->offset)
        rs_read_buffer_restart(input, offset);
}

void rs_read_buffer_restart(rs_read_buffer *input, uint64_t offset) {
    input->buffer.size = input->size = 0;
    input->offset = offset;
    input->ended = false;
}
