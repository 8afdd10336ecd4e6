/* The option table, and the parsing of one value. */
#ifndef RS_OPTION_TABLE_H
#define RS_OPTION_TABLE_H

#include "base/settings.h"

/* A value of any type, parsed. A list's is one item. */
typedef union rs_value {
    bool flag;
    int choice;
    uint64_t number;
    rs_bytes bytes;
    rs_range range;
    rs_shard shard;
} rs_value;

typedef struct rs_option rs_option;

/* `text` is followed by a NUL, and the value may point into it. */
typedef bool rs_value_parser(const rs_option *option, rs_bytes text, rs_value *value,
                             recsep_error *error);

struct rs_option {
    recsep_option_info info;
    rs_value_parser *parse;
    size_t field, field_size; /* in rs_settings */
    uint64_t least, most;     /* a number, or a length. If `most` is 0 there is no limit */
    uint64_t initial;         /* a number's, until it is set */
    struct {
        const char *text;
        uint64_t number;
    } words[2];   /* that stand for numbers */
    bool alters;  /* see rs_settings.alters_records */
    bool is_name; /* spellings that differ in case, '-' or '_' are one value */
    bool negative_is_zero;
};

extern const rs_option rs_option_table[RS_OPTION_COUNT];

const rs_option *rs_option_find(const char *name);

bool rs_values_are_equal(const rs_option *option, const rs_value *a, const rs_value *b);

#endif
