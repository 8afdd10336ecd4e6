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

rs_value_parser rs_parse_flag_option, rs_parse_choice_option, rs_parse_number_option,
    rs_parse_bytes_option, rs_parse_shard_option, rs_parse_range_option, rs_parse_seconds_option;

/* What each type of row sets in its entry. */
#define RS_ENTRY(public_type, parser) .info.type = RECSEP_TYPE_##public_type, .parse = (parser)
#define RS_ENTRY_FLAG RS_ENTRY(FLAG, rs_parse_flag_option)
#define RS_ENTRY_CHOICE RS_ENTRY(CHOICE, rs_parse_choice_option)
#define RS_ENTRY_NUMBER RS_ENTRY(NUMBER, rs_parse_number_option)
#define RS_ENTRY_SIZE RS_ENTRY(SIZE, rs_parse_number_option)
#define RS_ENTRY_BYTES RS_ENTRY(BYTES, rs_parse_bytes_option)
#define RS_ENTRY_TEXT RS_ENTRY(TEXT, rs_parse_bytes_option)
#define RS_ENTRY_BYTES_LIST RS_ENTRY_BYTES, .info.repeats = true
#define RS_ENTRY_TEXT_LIST RS_ENTRY_TEXT, .info.repeats = true
#define RS_ENTRY_SECONDS RS_ENTRY(TEXT, rs_parse_seconds_option)
#define RS_ENTRY_SHARD RS_ENTRY(TEXT, rs_parse_shard_option)
#define RS_ENTRY_RANGE RS_ENTRY(TEXT, rs_parse_range_option)

/* A row's entry, for a table whose values are the fields of the struct `holder`. */
#define RS_OPTION_ENTRY(holder, id, type, group_name, option_name, text, ...)                      \
    {.info.name = (option_name),                                                                   \
     .info.group = RECSEP_GROUP_##group_name,                                                      \
     .info.help = (text),                                                                          \
     .field = offsetof(holder, id),                                                                \
     .field_size = sizeof(RS_FIELD_##type),                                                        \
     RS_ENTRY_##type,                                                                              \
     __VA_ARGS__},

extern const rs_option rs_option_table[RS_OPTION_COUNT];

const rs_option *rs_option_find(const char *name);

bool rs_values_are_equal(const rs_option *option, const rs_value *a, const rs_value *b);

#endif
