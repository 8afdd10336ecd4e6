/* Where records bring their own delimiters, two that were not neighbours in the input could run
 * together. A joint is what is put between them to prevent that. */
#ifndef RS_JOINT_H
#define RS_JOINT_H

#include "base/common.h"

typedef enum rs_delimiter_place {
    RS_NOT_OWN, /* one separator follows every record, so no joint is needed */
    RS_AFTER_VALUE,
    RS_AT_VALUE_END,
    RS_AT_VALUE_START
} rs_delimiter_place;

typedef struct rs_delimiting {
    rs_delimiter_place place;
    bool lines, eol;
    bool has_columns;   /* which keep a value from touching the one before */
    rs_bytes delimiter; /* the one to supply; a regex has none */
    rs_bytes escape;
} rs_delimiting;

/* How a record ends, as it is written. */
typedef enum rs_tail {
    RS_NO_RECORD,
    RS_CLOSED,
    RS_AFTER_CR,   /* an LF next would be part of its line end */
    RS_BEFORE_EOL, /* any line end next would be part of its delimiter */
    RS_UNTERMINATED
} rs_tail;

typedef struct rs_joint {
    bool delimiter, line_feed; /* in that order */
} rs_joint;

/* For a record that ends in a delimiter, whose last byte is `last`. */
static inline rs_tail rs_tail_of_delimiter(const rs_delimiting *how, int last) {
    return !(how->lines || how->eol) || last == '\n' ? RS_CLOSED
           : last == '\r'                            ? RS_AFTER_CR
                                                     : RS_BEFORE_EOL;
}

rs_tail rs_tail_of_kept(const rs_delimiting *how, rs_bytes value);
bool rs_starts_with_delimiter(const rs_delimiting *how, rs_bytes value);

static inline rs_bytes rs_value_at(const recsep_batch *batch, size_t i) {
    return (rs_bytes){(const uint8_t *)batch->data + batch->starts[i],
                      batch->ends[i] - batch->starts[i]};
}

/* The size of the line end that starts these bytes, which are not empty. */
static inline size_t rs_line_end_size(const uint8_t *data, size_t size) {
    return size > 1 && data[0] == '\r' && data[1] == '\n' ? 2 : 1;
}

/* The delimiter to write after a value. That of a line is its end, less any padding after it. */
static inline rs_bytes rs_own_delimiter(const rs_delimiting *how, const recsep_batch *batch,
                                        size_t i) {
    rs_bytes own = {(const uint8_t *)batch->data + batch->delimiter_starts[i],
                    batch->delimiter_ends[i] - batch->delimiter_starts[i]};
    if (how->lines && own.size != 1)
        own =
            own.size ? (rs_bytes){own.data, rs_line_end_size(own.data, own.size)} : how->delimiter;
    return own;
}

static inline rs_tail rs_tail_of(const rs_delimiting *how, const recsep_batch *batch, size_t i) {
    if (how->place != RS_AFTER_VALUE)
        return how->place == RS_AT_VALUE_END ? rs_tail_of_kept(how, rs_value_at(batch, i))
                                             : RS_CLOSED;
    rs_bytes own = rs_own_delimiter(how, batch, i);
    return own.size ? rs_tail_of_delimiter(how, own.data[own.size - 1]) : RS_UNTERMINATED;
}

/* What must lie between a record that ended so, and record `i`. */
static inline rs_joint rs_joint_before(const rs_delimiting *how, rs_tail before,
                                       const recsep_batch *batch, size_t i) {
    rs_bytes next = rs_value_at(batch, i);
    if (how->place == RS_AT_VALUE_START)
        return (rs_joint){.delimiter = before != RS_NO_RECORD && !how->has_columns &&
                                       !rs_starts_with_delimiter(how, next)};
    rs_joint joint = {.delimiter = before == RS_UNTERMINATED};
    if (joint.delimiter)
        before = how->eol ? RS_BEFORE_EOL : RS_CLOSED;
    if (before <= RS_CLOSED || how->has_columns)
        return joint;
    if (!next.size && how->place == RS_AFTER_VALUE)
        next = rs_own_delimiter(how, batch, i);
    joint.line_feed =
        next.size && (*next.data == '\n' || (before == RS_BEFORE_EOL && *next.data == '\r'));
    return joint;
}

#endif
