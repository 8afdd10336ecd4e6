/* Watches one file for signs that its records, though right, may not be what was meant. */
#ifndef RS_ADVICE_H
#define RS_ADVICE_H

#include "range/serial_reader.h"

typedef enum rs_advice_kind {
    RS_NEVER_MATCHES,
    RS_LEADING_LINE_ENDS,
    RS_UNCLOSED_ROOT,
    RS_OPENS_AGAIN,
    RS_LOOKS_WIDE,
    RS_NO_MEMBER_MATCHES,
    RS_ALL_MEMBERS_HIDDEN,
    RS_HAS_LINKS,
    /* From here on, each tells of records that following may have lost. */
    RS_TRUNCATED,
    RS_FILE_MISSED,
    RS_WRITTEN_AFTER_ROTATION,
    RS_ADVICE_KINDS
} rs_advice_kind;

typedef struct rs_adviser {
    const rs_plan *plan;
    rs_root_watch *root;
    atomic_uint settled; /* a bit for each kind that has been given or ruled out */
    bool has_crlf;
    size_t leading_line_ends;
} rs_adviser;

void rs_adviser_init(rs_adviser *adviser, const rs_plan *plan, rs_range range, rs_root_watch *root);

/* Whether it needs the records' positions. Any thread may ask. Once false, it stays so. */
bool rs_adviser_wants_records(const rs_adviser *adviser);

/* Takes the file's pieces in order, and returns a bit for each kind of advice that one settles.
 * `owns_end` says that no later range of the file has any text. */
unsigned rs_advise(rs_adviser *adviser, const rs_found *found, size_t piece_size, bool owns_end);

#endif
