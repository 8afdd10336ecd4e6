/* What the tests of the writer share. */
#ifndef TESTS_WRITING_H
#define TESTS_WRITING_H

#include "support.h"

/* `words` is "name=value name=value". */
recsep_writer *writer_with(const char *words, recsep_error *error);
recsep_status write_case(const test_case *one, way how, const char *words, recsep_destination to,
                         recsep_error *error);

/* A recsep_write_fn that appends to `bytes`. */
bool gather(void *to, const void *data, size_t size);

/* Each value comes after its size. The second reads by the case's rule, or else at `delimiter`. */
recsep_status read_values(const test_case *one, bytes *values);
bytes values_in(const char *path, const test_case *one, const char *delimiter);

#endif
