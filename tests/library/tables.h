/* What the tests of tables share: cases, the naive reader, and ways to read with recsep. */
#ifndef TESTS_TABLES_H
#define TESTS_TABLES_H

#include "support.h"

#define MOST_FIELDS 12
/* It stands for a NUL in values, so that they can be C strings. */
#define FOR_A_NUL "\x7F"

/* ---- Values ---- */

typedef struct naive_type {
    const char *name;   /* as `schema` spells it */
    const char *format; /* Arrow's */
    bool inferred;
    char mark;  /* of a fraction */
    char order; /* 'y', 'd' or 'm', for what a date starts with */
} naive_type;

extern const naive_type declared_types[14];

/* Appends the value as add_arrow_value would, unless it does not fit. NULL is a null. */
bool add_naive_value(bytes *to, naive_type type, const char *text);
/* `mark` is 0 if either may be meant. */
naive_type infer_naively(const char *const *texts, size_t count, char mark);

/* Mostly a plain value of the type. One in `rarity` is odd, or does not fit. */
void add_random_value(dice *chance, bytes *to, naive_type type, size_t rarity);

/* ---- Tables ---- */

/* Do not move one. Its columns are named a, b, c and so on. */
typedef struct table_case {
    test_case files[MOST_INPUTS];
    size_t width;
    const naive_type *declared[MOST_FIELDS]; /* or NULL */
} table_case;

void random_table(dice *chance, table_case *table);
void clear_table(table_case *table);

/* Each value is written as "name format value;", and each row ends in a line end. */
typedef struct naive_table {
    outcome rows;
    bool may_fail; /* for a value that need not be converted */
    bool count_fails;
} naive_table;

naive_table read_table_naively(const table_case *table);

typedef enum table_call { BY_STREAM, BY_WHOLE_TABLE, BY_COUNT, TABLE_CALLS } table_call;

/* These two add to `result`. The description may be NULL. */
void read_table_case(const test_case *one, way how, table_call call, const bytes *description,
                     outcome *result);
void read_table_in_parts(const test_case *one, way how, table_call call, const uint64_t *edges,
                         size_t count, outcome *result);

/* Reads in several random ways. Returns the first that disagrees with the naive reader, or NULL. */
const char *find_table_disagreement(dice *chance, const table_case *table);

#endif
