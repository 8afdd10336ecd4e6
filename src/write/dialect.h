/* How fields are written so that a reader with certain options gives them back: as they are if that
 * is safe, else in quotes or with escapes, else not at all. */
#ifndef RS_DIALECT_H
#define RS_DIALECT_H

#include "base/settings.h"

#define RS_SPECIAL_BYTES 6

typedef struct rs_dialect {
    rs_bytes separator;
    rs_bytes delimiter; /* NULL for lines */
    rs_bytes quote, escape, comment;
    rs_bytes null; /* the option; what is written for a null is `null_text` */
    bool has_empty_text;

    bool trim, eol, has_header;
    bool may_be_guessed; /* the reader may be left to find the separator */
    size_t width;

    /* rs_dialect_finish sets the rest. */
    rs_bytes row_end, null_text;
    /* Text that is not empty, has none of these bytes, and is not as long as `null`, is safe as it
     * is, and so are other values and nulls; but for the next two cases. */
    uint8_t special[RS_SPECIAL_BYTES];
    bool checks_all, checks_first;
} rs_dialect;

/* Fails if the marks cannot be told apart. */
bool rs_dialect_finish(rs_dialect *dialect, recsep_error *error);

/* A row that is being written. */
typedef struct rs_open_row {
    const char *bare_from; /* past its last field that is quoted or escaped */
    bool is_header;
    bool checks_rest; /* a delimiter may have begun, so no later field is safe as it is */
} rs_open_row;

/* Writes any field, and the mark that follows it. `text.data` is NULL for a null. It needs twice
 * the text's size, and two bytes, besides the mark. On failure it gives NULL, and a cause and
 * remedy. */
char *rs_put_field(char *out, const rs_dialect *dialect, rs_open_row *row, size_t column,
                   rs_bytes text, const char **cause);

#endif
