#ifndef RS_UTF8_RECORDS_H
#define RS_UTF8_RECORDS_H

#include "select/filter.h"

/* Whether every record is valid UTF-8, by one check of them all. There must be a record. */
bool rs_records_are_text(const rs_kernel *kernel, const rs_records *records, bool *ascii);

/* Leaves the records before the first invalid one. The error's offset is a position in the data. */
bool rs_records_check_text(const rs_kernel *kernel, rs_records *records, recsep_error *error);

/* Moves the records to `out`, with U+FFFD for what is invalid. */
bool rs_records_repair_text(const rs_kernel *kernel, rs_records *records, rs_buffer *out,
                            recsep_error *error);

#endif
