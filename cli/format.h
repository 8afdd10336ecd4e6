/* Records as the bytes that cat prints. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

#include "cli.h"

typedef struct format {
    const request *asked;
    bool json;
    text separator;
    bool own_delimiters; /* each record's own delimiter follows it, in place of `separator` */
    bool lines, eol;     /* how the rule reads a line end */
    bool terminal;
    const recsep_reader *highlighter;
} format;

format format_for(const request *asked);
unsigned format_columns(const format *how);

/* Writes the first `count` records to the batch's output. If `bounds` is not NULL it gets where
 * each starts, and then where the last ends. */
void format_batch(const format *how, recsep_batch *batch, size_t count, size_t *bounds);

/* What a record's own delimiter leaves open, so that a line end next would be read as part of it.
 */
typedef enum seam { SEAM_CLOSED, SEAM_AFTER_CR, SEAM_BEFORE_EOL } seam;
seam seam_after(const format *how, const recsep_batch *batch, size_t i);

static inline bool seam_needs_line_feed(seam before, char next) {
    return (before != SEAM_CLOSED && next == '\n') || (before == SEAM_BEFORE_EOL && next == '\r');
}

#endif
