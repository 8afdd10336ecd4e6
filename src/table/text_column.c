#include "table/text_column.h"

#include "base/copy.h"

#define VIEW_SIZE 16
#define LONGEST_INLINE 12

static const char *const formats[] = {"vu", "vz", "u", "z", "U", "Z"};

const char *rs_text_format(recsep_arrow_type type) {
    return formats[type];
}

bool recsep_arrow_type_of(const char *format, recsep_arrow_type *type) {
    for (*type = RECSEP_ARROW_STRING_VIEW; *type <= RECSEP_ARROW_LARGE_BINARY; ++*type)
        if (strcmp(format, formats[*type]) == 0)
            return true;
    return false;
}

static size_t index_width(recsep_arrow_type type) {
    return rs_is_view_type(type)         ? VIEW_SIZE
           : type <= RECSEP_ARROW_BINARY ? sizeof(int32_t)
                                         : sizeof(int64_t);
}

size_t rs_texts_size(const rs_texts *texts) {
    uint32_t size = 0; /* they lie apart, in a batch */
    for (size_t i = 0; i < texts->count; i++)
        size += texts->ends[i] - texts->starts[i];
    return size;
}

size_t rs_text_column_space(recsep_arrow_type type, size_t count, size_t size) {
    return rs_arrow_aligned((count + 1) * index_width(type)) +
           rs_arrow_aligned(size + RS_COPY_STRIDE);
}

bool rs_text_column_fits(recsep_arrow_type type, size_t size, recsep_error *error) {
    return size <= INT32_MAX || index_width(type) == sizeof(int64_t) ||
           rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "a batch passes the 2 GiB of this Arrow type; ask for large strings");
}

/* `text` has 12 readable bytes. No branch, since lengths around 12 cannot be predicted. */
RS_INLINE void put_view(uint8_t *view, const uint8_t *text, uint32_t length, uint32_t offset) {
    static const uint8_t ones[2 * LONGEST_INLINE] = {255, 255, 255, 255, 255, 255,
                                                     255, 255, 255, 255, 255, 255};
    const uint8_t *mask = ones + LONGEST_INLINE - RS_MIN(length, LONGEST_INLINE);
    const uint32_t place[2] = {0, offset};
    uint32_t prefix, prefix_mask;
    uint64_t rest, rest_mask, reference;
    memcpy(&prefix, text, 4);
    memcpy(&prefix_mask, mask, 4);
    memcpy(&rest, text + 4, 8);
    memcpy(&rest_mask, mask + 4, 8);
    memcpy(&reference, place, 8);
    uint64_t is_long = -(uint64_t)(length > LONGEST_INLINE);
    prefix &= prefix_mask;
    rest = (reference & is_long) | (rest & rest_mask & ~is_long);
    memcpy(view, &length, 4);
    memcpy(view + 4, &prefix, 4);
    memcpy(view + 8, &rest, 8);
}

RS_INLINE void put_offset(uint8_t *index, size_t width, size_t i, size_t offset) {
    if (width == sizeof(int32_t))
        ((int32_t *)index)[i] = (int32_t)offset;
    else
        ((int64_t *)index)[i] = (int64_t)offset;
}

/* Returns the size of the text. */
RS_INLINE size_t put_copies(const rs_texts *shared, size_t width, uint8_t *index, uint8_t *text) {
    const rs_texts texts = *shared; /* a copy stays in registers */
    const uint8_t *readable_end = texts.data + texts.readable;
    size_t offset = 0;
    for (size_t i = 0; i < texts.count; i++) {
        uint32_t length = texts.ends[i] - texts.starts[i];
        rs_copy_loosely(text + offset, texts.data + texts.starts[i], length, readable_end);
        if (width == VIEW_SIZE)
            put_view(index + i * VIEW_SIZE, text + offset, length, (uint32_t)offset);
        else
            put_offset(index, width, i, offset);
        offset += length;
    }
    return offset;
}

static rs_arrow_column column_of(size_t width, size_t count, uint8_t *index, uint8_t *text,
                                 size_t size, uint8_t **space) {
    if (width != VIEW_SIZE)
        put_offset(index, width, count, size);
    memset(text + size, 0, RS_COPY_STRIDE);
    rs_take_space(space, size + RS_COPY_STRIDE);
    return (rs_arrow_column){.buffers = {NULL, index, text},
                             .buffer_count = width == VIEW_SIZE ? 4 : 3,
                             .text_size = (int64_t)size};
}

rs_arrow_column rs_text_column_copy(recsep_arrow_type type, const rs_texts *texts,
                                    uint8_t **space) {
    size_t width = index_width(type);
    uint8_t *index = rs_take_space(space, (texts->count + 1) * width);
    size_t size = width == VIEW_SIZE         ? put_copies(texts, VIEW_SIZE, index, *space)
                  : width == sizeof(int32_t) ? put_copies(texts, sizeof(int32_t), index, *space)
                                             : put_copies(texts, sizeof(int64_t), index, *space);
    return column_of(width, texts->count, index, *space, size, space);
}

rs_arrow_column rs_text_column_repeat(recsep_arrow_type type, rs_bytes value, size_t count,
                                      uint8_t **space) {
    size_t width = index_width(type);
    uint8_t *index = rs_take_space(space, (count + 1) * width);
    uint8_t *text = *space;
    size_t copies = width == VIEW_SIZE ? 1 : count;
    for (size_t i = 0; i < copies; i++)
        memcpy(text + i * value.size, value.data, value.size);
    rs_arrow_column column = column_of(width, count, index, text, copies * value.size, space);
    for (size_t i = 0; i < count; i++) {
        if (width == VIEW_SIZE)
            put_view(index + i * VIEW_SIZE, text, (uint32_t)value.size, 0);
        else
            put_offset(index, width, i, i * value.size);
    }
    column.repeats = true;
    return column;
}

rs_arrow_column rs_text_column_view(const rs_texts *texts, uint8_t **space) {
    uint8_t *views = rs_take_space(space, texts->count * VIEW_SIZE);
    const uint8_t *data = texts->data;
    const uint32_t *starts = texts->starts;
    const uint32_t *ends = texts->ends;
    size_t safe = texts->count;
    for (; safe && starts[safe - 1] + (size_t)LONGEST_INLINE > texts->readable; safe--) {
        uint8_t padded[LONGEST_INLINE] = {0};
        uint32_t length = ends[safe - 1] - starts[safe - 1];
        memcpy(padded, data + starts[safe - 1], length);
        put_view(views + (safe - 1) * VIEW_SIZE, padded, length, 0);
    }
    uint32_t first = starts[0];
    for (size_t i = 0; i < safe; i++)
        put_view(views + i * VIEW_SIZE, data + starts[i], ends[i] - starts[i], starts[i] - first);
    return (rs_arrow_column){.buffers = {NULL, views, data + first},
                             .buffer_count = 4,
                             .text_size = ends[texts->count - 1] - first};
}
