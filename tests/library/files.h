/* For tests that need files. They run in a directory of their own. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include "support.h"

/* These three are fixtures for cmocka. */
int enter_own_directory(void **unused);
int empty_directory(void **unused);
int leave_own_directory(void **unused);

size_t names_in(const char *path, bool hidden);
void write_file(const char *path, const bytes *content);
void write_text_file(const char *path, const char *text);

#endif
