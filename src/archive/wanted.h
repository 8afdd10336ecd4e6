/* Which of an archive's members are read. Their paths count from the outermost archive. */
#ifndef RS_WANTED_H
#define RS_WANTED_H

#include "base/buffer.h"

/* In rising order. A member that may hold wanted ones must itself be an archive. */
typedef enum rs_want { RS_UNWANTED, RS_MAY_HOLD_WANTED, RS_WANTED } rs_want;

/* It starts zeroed, and then wants all that is not hidden. */
typedef struct rs_wanted {
    rs_buffer choices; /* that the braces give, sorted by their plain start */
    bool has_matched, exists_as_typed;
} rs_wanted;

/* `archive` is the path of the archive whose members will be asked about, or "" for the outermost.
 * Free it even if this fails. */
bool rs_wanted_init(rs_wanted *wanted, const char *glob, const char *archive, recsep_error *error);
void rs_wanted_free(rs_wanted *wanted);

/* The path is changed only for the time of the call. */
rs_want rs_wanted_ask(rs_wanted *wanted, char *path);

/* After the last member: a path that braces spelt out and that was not met, or NULL. */
const char *rs_wanted_missing(const rs_wanted *wanted);

static inline bool rs_wanted_none_matched(const rs_wanted *wanted) {
    return wanted->choices.size && !wanted->has_matched;
}

#endif
