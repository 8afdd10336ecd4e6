/* Turns records into bytes. It knows nothing of where those go, and allocates nothing. */
#ifndef RS_FORMAT_H
#define RS_FORMAT_H

#include "range/plan.h"
#include "write/joint.h"
#include "write/options.h"

/* The bytes of a batch's records from `first` up to `next`. A formatter adds records until it
 * reaches `stop` or the next may not fit, and can be called again with more capacity. */
typedef struct rs_formatted {
    char *data;
    size_t size, capacity;
    size_t first, next, stop;
    /* Unless NULL, these get where a reader of the bytes should find each record, from `first`. */
    uint32_t *starts, *ends;
    /* Why the row at `next` cannot be written, if so. */
    const char *refusal;
    size_t refused_column;
} rs_formatted;

typedef struct rs_format rs_format;
typedef struct rs_row_format rs_row_format;
typedef void rs_formatter(const rs_format *format, const recsep_batch *batch, rs_formatted *out);

/* It does not change once it is made, so all threads share it. */
struct rs_format {
    rs_formatter *put;
    unsigned request;          /* what `put` needs of a batch */
    size_t growth;             /* the most bytes that one of the input becomes */
    size_t overhead;           /* and the most that a record adds, but for its path */
    bool by_rule;              /* the input's rule reads the bytes, and not `separator` */
    bool as_table;             /* the bytes are to be read as a table */
    const rs_row_format *rows; /* if it writes a table's columns, and not records */

    bool json, terminal;
    const rs_kernel *kernel;
    recsep_columns columns;
    char column_end; /* in text */
    rs_bytes separator;
    rs_delimiting delimiting;
    bool joints_within_batch;
    const rs_filter *highlighted;
};

/* Records that do not come `from_input` have no delimiters of their own, and get the rule's. */
bool rs_format_init(rs_format *format, const rs_write_options *options, const rs_plan *plan,
                    bool from_input, recsep_error *error);

/* The capacity in which record `i` is sure to fit. */
size_t rs_format_room(const rs_format *format, const recsep_batch *batch, size_t i);
/* One in which the whole batch is likely to. */
size_t rs_format_estimate(const rs_format *format, const recsep_batch *batch);

/* A formatter leaves out the joint before its first record, since it cannot see the one before. */
bool rs_format_joint(const rs_format *format, rs_joint joint, rs_bytes delimiter, rs_buffer *out,
                     recsep_error *error);

/* Sets `out` to the bytes as they may go to a terminal. */
bool rs_format_for_terminal(const rs_format *format, rs_bytes bytes, rs_buffer *out,
                            recsep_error *error);

/* A file's path as its column holds it, followed by a NUL. Only `path` and `path_text` are used. */
bool rs_format_path(const rs_write_options *options, const recsep_batch *batch, rs_buffer *out,
                    recsep_error *error);

#endif
