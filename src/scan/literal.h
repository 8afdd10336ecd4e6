/* What the two scans of lines and fixed delimiters share: the one on masks, in literal.c, and the
 * one that takes each quote in turn, in literal_by_steps.c. */
#ifndef RS_LITERAL_H
#define RS_LITERAL_H

#include "scan/needle.h"
#include "scan/rule.h"

/* A mode holds these and the kernel's bits. Each is set only by a rule that needs it. Within a
 * separator, a state's `depth` is the bytes left of it. */
enum {
    RS_AT_RECORD_START = 16,
    RS_IN_COMMENT = 32,
    RS_QUOTE_MAY_OPEN = 64, /* in a table: at a field's start, or after a closing quote */
    RS_PASSES_BLANKS = 128  /* and it still may after spaces and tabs */
};

typedef struct rs_literal {
    rs_rule rule;
    rs_needle needle;   /* for lines, only its probe */
    rs_needle unhidden; /* the same, blind to quotes and escapes */
    rs_probe hiders;    /* finds those two */
    rs_bytes comment;   /* if there is anything that it could keep from hiding */
    bool lines;
    bool overlaps;      /* two occurrences can share bytes */
    bool needs_sifting; /* some hits of the probe are false, or overlap */

    /* For a table with quotes. The kernel follows the usual kind; see the probe's `has_fields`. */
    bool has_fields;
    rs_needle separator;
    uint32_t field_start_mode, record_start_mode;
} rs_literal;

/* Where the delimiter at `at` ends, or RS_NOWHERE if bytes that have not come decide it. */
static inline int64_t rs_literal_end(const rs_literal *self, const rs_window *window, int64_t at) {
    if (self->lines)
        return rs_after_line_end(window, at);
    at += (int64_t)self->needle.bytes.size;
    if (!self->rule.settings->eol)
        return at;
    if (!window->final && at >= rs_settled_size(window))
        return RS_NOWHERE;
    return at < window->size && rs_is_line_end(window->data[at]) ? rs_after_line_end(window, at)
                                                                 : at;
}

/* The bits of a mode for a quote that opens at `at`. */
static inline uint32_t rs_literal_open_quote(const rs_literal *self, const uint8_t *data,
                                             int64_t at, bool starts_record) {
    const rs_probe *probe = &self->needle.probe;
    bool mid_field =
        probe->checks_quotes && !starts_record && !rs_is_field_edge(probe, data[at - 1]);
    return RS_IN_QUOTES | (mid_field ? RS_MID_FIELD : 0U);
}

/* Scans up to `to`. It stops short if bytes that have not come decide what is next. */
bool rs_literal_scan_by_steps(const rs_scan *scan, rs_state *state, int64_t to, bool *undecided);

#endif
