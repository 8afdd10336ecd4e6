#ifndef RS_TABLE_SETTINGS_H
#define RS_TABLE_SETTINGS_H

#include "base/settings.h"

/* These have a quote by default. The tab has none beside an escape. */
#define RS_QUOTED_SEPARATORS ",;|\t"

static inline bool rs_chooses_table(const rs_settings *settings) {
    return settings->separator.data || settings->extract.data || settings->widths.data ||
           settings->table;
}

/* Checks the options of tables. For a table, it fills in the defaults, and moves what acts on
 * fields out of the way of what acts on records. */
bool rs_adjust_for_table(rs_settings *settings, recsep_error *error);

/* Whether `table` leaves the separator to be found in the data. A comma stands in until then. */
static inline bool rs_seeks_separator(const rs_settings *settings) {
    return settings->table && !settings->is_set[RS_OPTION_separator] && !settings->extract.data &&
           !settings->widths.data;
}

bool rs_is_quoted_by_default(rs_bytes separator, bool has_escape);

/* Fails if it holds the delimiter, which may be unset. */
bool rs_check_separator(rs_bytes separator, rs_bytes delimiter, recsep_error *error);

#endif
