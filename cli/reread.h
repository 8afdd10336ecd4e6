/* Whether bytes, as a file of their own, give just the records that they held. They may not: a
 * regex can look past its match, a record can start like a mark or a codec's signature, and a
 * delimiter can be missing or can take in what follows it. */
#ifndef CLI_REREAD_H
#define CLI_REREAD_H

#include "cli.h"

/* A record with the bytes around it. */
typedef struct unit {
    text bytes;
    size_t value_at, value_size;
} unit;

/* A copy of some units, end to end. It starts zeroed. */
typedef struct excerpt {
    char *data;
    size_t size;
    struct {
        size_t at, size;
    } *values;
    size_t count;
} excerpt;

void excerpt_add(excerpt *self, const unit *one);
void excerpt_add_text(excerpt *self, text bytes);
void excerpt_clear(excerpt *self);
void excerpt_free(excerpt *self);

/* Reads the excerpt and then `next`, which may be NULL. With no options, anything reads back. */
bool reads_back(const recsep_options *options, excerpt *self, const unit *next);

#endif
