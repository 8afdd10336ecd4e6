/* Warnings: signs that the records, though right, may not be what was meant. */
#ifndef RS_ADVICE_H
#define RS_ADVICE_H

#include "engine/job.h"

typedef enum rs_advice_kind {
    RS_NEVER_MATCHES,
    RS_LEADING_LINE_ENDS,
    RS_STRAY_QUOTE,
    RS_UNCLOSED_ROOT,
    RS_LOOKS_WIDE,
    RS_ADVICE_KINDS
} rs_advice_kind;

/* Watches one file's jobs, in order. */
typedef struct rs_adviser {
    atomic_uint settled; /* a bit for each kind that has been given or ruled out */
    bool has_crlf;
    size_t leading_line_ends;
    uint64_t stray_quote;
    rs_buffer head;
    bool knows_root;
    size_t root_size;
    char root_closing[128]; /* "</name" */
    size_t root_matched;    /* bytes of that at the end of the last piece */
} rs_adviser;

void rs_adviser_init(rs_adviser *adviser, const rs_plan *plan);

/* Any thread may ask. Once false, it stays so. */
bool rs_adviser_wants_records(const rs_adviser *adviser);

/* Sets the job's `advice`. */
void rs_advise(rs_adviser *adviser, const rs_plan *plan, rs_job *job);
void rs_adviser_free(rs_adviser *adviser);

#define RS_WARNINGS_PER_KIND 3

/* A reader's warnings. Each kind is spelt out for a few files, and counted for the rest. */
typedef struct rs_warnings {
    size_t files[RS_ADVICE_KINDS];
    size_t count, taken;
    recsep_error list[RS_ADVICE_KINDS * (RS_WARNINGS_PER_KIND + 1) + 2];
} rs_warnings;

void rs_warn_of_advice(rs_warnings *warnings, const rs_adviser *adviser, const rs_plan *plan,
                       const rs_job *job);
void rs_warn_of_totals(rs_warnings *warnings, const rs_plan *plan, recsep_progress totals);

#endif
