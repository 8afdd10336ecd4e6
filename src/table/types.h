/* The types of columns, and how users spell them. */
#ifndef RS_TYPES_H
#define RS_TYPES_H

#include "base/buffer.h"

typedef enum rs_kind {
    RS_UNDECLARED,
    RS_BOOLEAN,
    RS_TINYINT,
    RS_SMALLINT,
    RS_INT,
    RS_BIGINT,
    RS_FLOAT,
    RS_DOUBLE,
    RS_DECIMAL,
    RS_DATE,
    RS_TIMESTAMP,
    RS_TIMESTAMPTZ,
    RS_STRING,
    RS_BINARY
} rs_kind;

typedef enum rs_date_order {
    RS_YEAR_FIRST,
    RS_DAY_FIRST,
    RS_MONTH_FIRST,
    RS_DATE_ORDERS
} rs_date_order;

#define RS_MOST_DECIMAL_DIGITS 38
#define RS_LONGEST_FORMAT 100
/* Flags, a width and a modifier may follow a format's %, and mean nothing to a reader. */
#define RS_FORMAT_FLAGS "_-^#0123456789EO"

typedef struct rs_type {
    rs_kind kind;
    bool inferred; /* it then takes only the values that it would have been chosen for */
    char mark;     /* before a number's fraction */
    uint8_t precision, scale;
    rs_date_order order;
    const char *format;           /* for strptime, or NULL */
    const recsep_time_zone *zone; /* of a timestamp that is to become UTC, or NULL */
} rs_type;

static inline bool rs_is_text(rs_kind kind) {
    return kind >= RS_STRING;
}

static inline bool rs_is_integer(rs_kind kind) {
    return kind >= RS_TINYINT && kind <= RS_BIGINT;
}

static inline bool rs_is_moment(rs_kind kind) {
    return kind >= RS_DATE && kind <= RS_TIMESTAMPTZ;
}

/* The bytes of one value that is not text. A boolean has one until it is packed. */
size_t rs_kind_width(rs_kind kind);

#define RS_TYPE_NAME_SIZE 24

/* Both may use `space`. The second is for a type that is not text. */
const char *rs_type_name(const rs_type *type, char space[RS_TYPE_NAME_SIZE]);
const char *rs_type_arrow_format(const rs_type *type, char space[RS_TYPE_NAME_SIZE]);

typedef struct rs_declaration {
    const char *name;
    rs_type type;
} rs_declaration;

/* The value of `schema`, `types` or `columns`, parsed. It starts zeroed. */
typedef struct rs_declarations {
    rs_declaration *list;
    size_t count;
    char *texts;
} rs_declarations;

/* Without `with_types` there are only names, which may then hold spaces. Free them even if this
 * fails. */
bool rs_declarations_parse(rs_declarations *parsed, const char *option, rs_bytes text,
                           bool with_types, char mark, recsep_error *error);
void rs_declarations_free(rs_declarations *parsed);

/* Appends a column as rs_declarations_parse takes it, and a NUL. */
bool rs_declaration_write(rs_buffer *out, const char *name, const rs_type *type,
                          recsep_error *error);

#endif
