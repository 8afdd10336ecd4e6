/* Finds what could be a delimiter or a separator: symbols that recur together, and are odd. */
#ifndef RS_MARKS_H
#define RS_MARKS_H

#include "sniff/sample.h"

#define RS_MOST_MARKS 20

/* How unlikely a mark is to be part of the data. */
#define RS_COMMON_MARK 1.0  /* a comma */
#define RS_UNUSUAL_MARK 1.2 /* ~ or :: */
#define RS_ODD_MARK 2.0
#define RS_VERY_ODD_MARK 3.0 /* a control byte, or |~| */

typedef struct rs_mark {
    rs_bytes text;
    double oddness;

    /* In the first RS_QUICK_LOOK bytes. */
    rs_spread spread;
    bool is_even;
    double starts_line, ends_line; /* shares of its occurrences */
    double before_space;
    double in_phrase;   /* beside a space, or what joins or quotes a name */
    double shares_line; /* with the occurrence before it */
    size_t lines;       /* that hold it */
} rs_mark;

typedef struct rs_marks {
    rs_mark list[RS_MOST_MARKS]; /* the likeliest first */
    size_t count;
} rs_marks;

bool rs_find_marks(rs_bytes text, rs_marks *marks, recsep_error *error);

/* The size of the symbol that starts the text, or 0. Letters, digits, spaces and line ends are
 * none.
 */
size_t rs_symbol_size(rs_bytes text);

#endif
