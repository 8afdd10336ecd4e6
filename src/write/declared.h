/* Holds a caller's columns to the types that the options `schema` and `types` declare, under which
 * they are to read back. */
#ifndef RS_DECLARED_H
#define RS_DECLARED_H

#include "write/cells.h"

/* Whether every value of such a column is sure to read back. */
bool rs_always_reads_back(const rs_cell_type *column, const rs_type *declared);

/* Why a value with this text would not read back, with a remedy; or NULL if it would. */
const char *rs_why_type_would_change(const rs_kernel *kernel, const rs_type *declared,
                                     rs_bytes text);

#endif
