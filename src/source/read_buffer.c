#include "source/read_buffer.h"

/* Reads start small, as many callers want only a file's head. */
#define FIRST_READ ((size_t)512)
#define LARGEST_READ (256 * RS_KIB)

bool rs_intake_more(rs_intake *intake, recsep_error *error) {
    if (intake->ended)
        return true;
    rs_buffer *buffer = &intake->buffer;
    size_t wanted = intake->read_size =
        RS_MIN(RS_MAX(intake->read_size * 8, FIRST_READ), LARGEST_READ);
    uint64_t offset = intake->offset + intake->size;
    uint64_t total = intake->source->size;
    wanted = (size_t)RS_MIN(wanted, total - RS_MIN(total, offset));

    /* Sliding down only when it frees as much as it moves keeps a long look-ahead linear. */
    size_t taken = buffer->size - intake->size;
    if (taken > RS_INTAKE_HISTORY && taken >= intake->size)
        rs_buffer_drop_front(buffer, taken - RS_INTAKE_HISTORY);
    size_t got = 0;
    bool ok =
        rs_buffer_reserve(buffer, buffer->size + wanted, error) &&
        rs_source_read(intake->source, buffer->data + buffer->size, wanted, offset, &got, error);
    buffer->size += got;
    intake->size += got;
    intake->data = buffer->data ? buffer->data + buffer->size - intake->size : NULL;
    intake->ended = ok && (got == 0 || offset + got == total);
    return ok;
}

bool rs_intake_want(rs_intake *intake, size_t size, recsep_error *error) {
    while (intake->size < size && !intake->ended)
        RS_TRY(rs_intake_more(intake, error));
    return true;
}

void rs_intake_seek(rs_intake *intake, uint64_t offset) {
    if (offset == intake->offset)
        return;
    intake->buffer.size = intake->size = 0;
    intake->offset = offset;
    intake->ended = false;
}
