/* One `contains`, `lacks`, `match` or `exclude`. */
#ifndef RS_FILTER_H
#define RS_FILTER_H

#include "scan/needle.h"
#include "scan/regex_engine.h"

typedef struct rs_filter {
    const char *option;
    bool keeps; /* the records that hold a match, and not those that do not */
    rs_regex regex;
    /* Searching a whole batch at once is far faster than each record in turn. It finds bytes that
     * every match holds, or else the regex itself, if that cannot tell a record's edge from text.
     */
    rs_needle needle;
    uint8_t literal[64];
    bool has_k_or_s; /* and ignores case */
    bool has_needle, needle_decides, regex_spans_records;
} rs_filter;

/* `flags` are the regex engine's. Free the filter even if this fails. */
bool rs_filter_init(rs_filter *filter, const char *option, bool keeps, rs_bytes pattern,
                    unsigned flags, const rs_kernel *kernel, recsep_error *error);
void rs_filter_free(rs_filter *filter);

size_t rs_filter_find_all(const rs_filter *filter, rs_bytes text, size_t (*edges)[2],
                          size_t capacity);

typedef struct rs_records {
    const uint8_t *data;
    size_t size;
    uint32_t *starts, *ends;
    uint64_t *offsets, *numbers; /* these four may be NULL */
    uint32_t *delimiter_starts, *delimiter_ends;
    size_t count;
} rs_records;

static inline void rs_records_move(const rs_records *records, size_t from, size_t to) {
    records->starts[to] = records->starts[from];
    records->ends[to] = records->ends[from];
    if (records->offsets)
        records->offsets[to] = records->offsets[from];
    if (records->numbers)
        records->numbers[to] = records->numbers[from];
    if (records->delimiter_starts) {
        records->delimiter_starts[to] = records->delimiter_starts[from];
        records->delimiter_ends[to] = records->delimiter_ends[from];
    }
}

static inline void rs_records_to_batch(const rs_records *records, recsep_batch *batch) {
    batch->data = (const char *)records->data;
    batch->size = records->size;
    batch->count = records->count;
    batch->starts = records->starts;
    batch->ends = records->ends;
    batch->offsets = records->offsets;
    batch->numbers = records->numbers;
    batch->delimiter_starts = records->delimiter_starts;
    batch->delimiter_ends = records->delimiter_ends;
}

/* Drops the records that do not pass. After a failure, those before the fault are left. */
bool rs_filter_apply(const rs_filter *filter, const rs_kernel *kernel, rs_matcher *matcher,
                     rs_records *records, recsep_error *error);

#endif
