/* The search for each rule. One that finds nothing leaves the layout's `records` NULL. */
#ifndef RS_SNIFF_RULES_H
#define RS_SNIFF_RULES_H

#include "sniff/layout.h"
#include "sniff/marks.h"

void rs_sniff_json(const rs_sample_text *sample, rs_layout *layout);
void rs_sniff_xml(const rs_sample_text *sample, rs_layout *layout);

/* The formats that name their own delimiter, or that have a well-known first line. */
void rs_sniff_signature(const rs_sample_text *sample, rs_layout *layout);

/* A line that is always the same, such as // or $$$$. */
void rs_sniff_marker_line(const rs_sample_text *sample, rs_layout *layout);
/* Lines that start with a date or a time. */
void rs_sniff_log(const rs_sample_text *sample, rs_layout *layout);
/* Lines that start as the first does, with others between them. */
void rs_sniff_heading(const rs_sample_text *sample, rs_layout *layout);
void rs_sniff_paragraphs(const rs_sample_text *sample, rs_layout *layout);

/* The likeliest delimiter, with its separator if it has one. `by_lines` is the table that the lines
 * make, if they do. */
bool rs_sniff_delimiter(const rs_sample_text *sample, const rs_marks *marks,
                        const rs_layout *by_lines, rs_layout *layout, recsep_error *error);

#endif
