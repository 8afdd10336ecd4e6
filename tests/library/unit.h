#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "support.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **unused __attribute__((unused)))

#define assert_holds(text, part)                                                                   \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" lacks \"%s\"", text, part);                                           \
    } while (0)

/* Rows that end in "||", of varied length and little repetition. */
static inline test_case table_of(size_t rows) {
    test_case one = {0};
    dice chance = {.state = rows};
    set(&one, "delimiter", "||");
    for (size_t i = 0; i < rows; i++) {
        char row[80];
        snprintf(row, sizeof row, "%zu|%zx|%.*s||", i, roll(&chance, 1U << 30),
                 (int)roll(&chance, 20), "some words of a row");
        append_text(&one.input, row);
    }
    return one;
}

#endif
