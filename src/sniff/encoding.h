#ifndef RS_SNIFF_ENCODING_H
#define RS_SNIFF_ENCODING_H

#include "sniff/sample.h"

typedef struct rs_encoding_guess {
    const char *name;      /* for the option; NULL if none is needed */
    const char *runner_up; /* or NULL */
    bool replaces;         /* it is UTF-8 with a few invalid bytes */
    bool is_binary;
} rs_encoding_guess;

bool rs_guess_encoding(const rs_file_head *head, const rs_kernel *kernel, rs_encoding_guess *guess,
                       recsep_error *error);

/* Gives the text that a read of these first bytes would, with invalid bytes replaced and no mark.
 * `settings` supplies only the encoding. */
bool rs_text_of_head(rs_bytes head, const rs_settings *settings, const rs_kernel *kernel,
                     rs_buffer *text, recsep_error *error);

#endif
