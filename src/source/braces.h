/* Turns a{b,c} into ab and ac. */
#ifndef RS_BRACES_H
#define RS_BRACES_H

#include "base/error.h"

/* `last_brace` is where in `pattern` the text from braces ends, or SIZE_MAX if there were none. */
typedef bool rs_choice_fn(void *context, const char *pattern, size_t last_brace);

/* Gives each choice to `take`, but none if there are too many. A backslash hides the next byte and
 * stays, and a brace that lacks its pair is plain text. */
bool rs_braces_expand(const char *text, rs_choice_fn *take, void *context, recsep_error *error);

/* Up to the first comma outside braces. */
size_t rs_braces_item_length(const char *list);

#endif
