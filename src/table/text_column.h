/* Text, as each of Arrow's three layouts for it. */
#ifndef RS_TEXT_COLUMN_H
#define RS_TEXT_COLUMN_H

#include "table/arrow.h"

/* Value i is data[starts[i]] up to data[ends[i]]. There is at least one. */
typedef struct rs_texts {
    const uint8_t *data;
    size_t readable; /* bytes at `data` */
    const uint32_t *starts, *ends;
    size_t count;
} rs_texts;

const char *rs_text_format(recsep_arrow_type type);

static inline bool rs_is_view_type(recsep_arrow_type type) {
    return type <= RECSEP_ARROW_BINARY_VIEW;
}

/* Each string type comes just before its binary twin. */
static inline recsep_arrow_type rs_as_string_type(recsep_arrow_type type) {
    return (recsep_arrow_type)(type & ~1U);
}

size_t rs_texts_size(const rs_texts *texts);

/* The space that `count` values with `size` bytes in all take. */
size_t rs_text_column_space(recsep_arrow_type type, size_t count, size_t size);
bool rs_text_column_fits(recsep_arrow_type type, size_t size, recsep_error *error);

/* These take their memory from `space`. A copy holds no byte but those of its values. */
rs_arrow_column rs_text_column_copy(recsep_arrow_type type, const rs_texts *texts, uint8_t **space);
rs_arrow_column rs_text_column_repeat(recsep_arrow_type type, rs_bytes text, size_t count,
                                      uint8_t **space);
/* Views into the texts' own data, from the first's start to the last's end. */
rs_arrow_column rs_text_column_view(const rs_texts *texts, uint8_t **space);

#endif
