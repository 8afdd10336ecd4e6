#include "write/joint.h"

#include "scan/rule.h"

static size_t without_line_end(rs_bytes value) {
    size_t size = value.size;
    size -= size && value.data[size - 1] == '\n';
    return size - (size && value.data[size - 1] == '\r');
}

rs_tail rs_tail_of_kept(const rs_delimiting *how, rs_bytes value) {
    if (!how->delimiter.data)
        return RS_CLOSED;
    size_t end = how->lines || how->eol ? without_line_end(value) : value.size;
    size_t size = how->lines ? 0 : how->delimiter.size;
    bool found =
        how->lines ? end < value.size
                   : size <= end && memcmp(value.data + end - size, how->delimiter.data, size) == 0;
    if (!found || (how->escape.data &&
                   rs_follows_escape(value.data, 0, (int64_t)(end - size), how->escape.data[0])))
        return RS_UNTERMINATED;
    return rs_tail_of_delimiter(how, value.data[value.size - 1]);
}

bool rs_starts_with_delimiter(const rs_delimiting *how, rs_bytes value) {
    if (how->lines)
        return value.size && rs_is_line_end(value.data[0]);
    return !how->delimiter.data ||
           (how->delimiter.size <= value.size &&
            memcmp(value.data, how->delimiter.data, how->delimiter.size) == 0);
}
