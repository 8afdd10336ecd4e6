#include "write/options.h"

#include "codec/table.h"
#include "options/table.h"
#include "text/encoding.h"

static const rs_option table[RS_WRITE_OPTION_COUNT] = {
#define RS_OPTION(...) RS_OPTION_ENTRY(rs_write_options, __VA_ARGS__)
#include "write/option_rows.h"
#undef RS_OPTION
};

const recsep_option_info *rs_write_option_at(size_t index) {
    return index < RS_WRITE_OPTION_COUNT ? &table[index].info : NULL;
}

static rs_write_option_id find(const char *name) {
    rs_write_option_id id = 0;
    while (id < RS_WRITE_OPTION_COUNT && !rs_same_name(name, table[id].info.name))
        id++;
    return id;
}

static bool parse_columns(const char *list, recsep_columns *columns, recsep_error *error) {
    recsep_columns parsed;
    RS_TRY(recsep_parse_columns(list, &parsed, error) == RECSEP_OK);
    for (size_t i = 0; i < parsed.count; i++)
        if (parsed.list[i] == RECSEP_COLUMN_VALUE)
            return rs_fail_option(error, "with takes the columns that precede value, not value");
    *columns = parsed;
    return true;
}

/* In place, since only the spelling changes: at most a '-' is added for each letter. */
static void spell_as_listed(char *text, const char *choices, int choice) {
    while (choice--)
        choices = strchr(choices, '|') + 1;
    *(char *)mempcpy(text, choices, strcspn(choices, "|")) = 0;
}

/* Takes over `copy` if the option is set to it. */
static bool set(rs_write_options *options, rs_write_option_id id, char **copy, size_t size,
                recsep_error *error) {
    const rs_option *option = &table[id];
    const rs_bytes text = {(const uint8_t *)*copy, size};
    void *field = (char *)options + option->field;
    rs_value value = {0};
    RS_TRY(option->parse(option, text, &value, error));
    if (option->info.type == RECSEP_TYPE_TEXT && rs_holds(text, 0))
        return rs_fail_option(error, "the value of %s holds a NUL", option->info.name);
    if (options->given[id]) {
        rs_value before = {0};
        memcpy(&before, field, option->field_size);
        return rs_values_are_equal(option, &before, &value) ||
               rs_fail_option(error,
                              "%s is given twice, as \"%.100s\" and as \"%.100s\"; choose one",
                              option->info.name, options->given[id], *copy);
    }
    RS_TRY(id != RS_WRITE_with || parse_columns(*copy, &options->columns, error));
    if (option->info.type == RECSEP_TYPE_CHOICE)
        spell_as_listed(*copy, option->info.argument, value.choice);
    memcpy(field, &value, option->field_size);
    options->given[id] = *copy;
    *copy = NULL;
    return true;
}

bool rs_write_options_set(rs_write_options *options, const char *name, rs_bytes text,
                          recsep_error *error) {
    rs_write_option_id id = find(name);
    if (id == RS_WRITE_OPTION_COUNT)
        return rs_fail(error, RECSEP_UNKNOWN_OPTION, RECSEP_UNKNOWN,
                       "unknown writing option \"%s\"", name);
    char *copy = calloc(text.size + 1, 2); /* see spell_as_listed */
    RS_TRY(copy || rs_fail_memory(error));
    if (text.size)
        memcpy(copy, text.data, text.size);
    bool ok = set(options, id, &copy, text.size, error);
    free(copy);
    return ok;
}

const char *rs_write_options_get(const rs_write_options *options, const char *name) {
    rs_write_option_id id = find(name);
    return id < RS_WRITE_OPTION_COUNT ? options->given[id] : NULL;
}

bool rs_write_options_check(const rs_write_options *options, recsep_destination_kind kind,
                            recsep_error *error) {
    if (kind != RECSEP_TO_DIRECTORY && (options->size || options->records || options->parts ||
                                        options->header || options->suffix.data))
        return rs_fail_option(error, "size, records, parts, header and suffix need a directory");
    if (kind != RECSEP_TO_FILE && options->overwrite)
        return rs_fail_option(error, "overwrite is for one file");
    if (kind != RECSEP_TO_DESCRIPTOR && (options->terminal || options->highlight.data))
        return rs_fail_option(error, "terminal and highlight need a descriptor");
    if (!options->size + !options->records + !options->parts < 2)
        return rs_fail_option(error, "choose one of size, records and parts");
    if (options->suffix.data && rs_holds(options->suffix, '/'))
        return rs_fail_option(error, "suffix must not hold a /");
    if (options->given[RS_WRITE_limit] && (options->parts || rs_writes_raw(options)))
        return rs_fail_option(error, "limit does not go with parts or raw");
    if ((options->before || options->after) && !options->context_of.data)
        return rs_fail_option(error, "before and after need context-of");
    if ((options->context_of.data || options->given[RS_WRITE_file_limit]) &&
        (kind != RECSEP_TO_DESCRIPTOR || rs_writes_raw(options)))
        return rs_fail_option(error, "context-of and file-limit need a descriptor, and not raw");
    if (rs_writes_raw(options) && (options->terminal || options->highlight.data))
        return rs_fail_option(error, "raw does not go with terminal or highlight");
    return true;
}

static bool can_write_for(rs_option_id id, bool rows) {
    recsep_option_group group = rs_option_table[id].info.group;
    switch (id) {
    case RS_OPTION_delimiter:
    case RS_OPTION_eol:
    case RS_OPTION_quote:
    case RS_OPTION_escape:
    case RS_OPTION_comment:
    case RS_OPTION_max_length:
        return true;
    case RS_OPTION_trim: /* a quote protects a field from it */
        return rows;
    case RS_OPTION_extract:
    case RS_OPTION_widths:
    case RS_OPTION_columns:
    case RS_OPTION_range:
    case RS_OPTION_shard:
    case RS_OPTION_follow:
    case RS_OPTION_flush_after:
        return false;
    default:
        return group != RECSEP_GROUP_SELECTION &&
               group != (rows ? RECSEP_GROUP_RULE : RECSEP_GROUP_TABLE);
    }
}

bool rs_check_can_write_for(const rs_settings *reading, bool rows, recsep_error *error) {
    for (rs_option_id id = 0; id < RS_OPTION_COUNT; id++)
        if (reading->is_set[id] && !can_write_for(id, rows))
            return rs_fail_option(error, "%s cannot be written for the option %s to read",
                                  rows ? "rows" : "records", rs_option_name(id));
    const char *encoding = (const char *)reading->encoding.data;
    if (encoding && !reading->is_unconverted && strcmp(rs_encoding_name(encoding), "utf-8") != 0)
        return rs_fail_option(error, "text is written as UTF-8, and in no other encoding");
    return reading->header <= 1 ||
           rs_fail_option(error, "a header of one row, or none, can be written");
}

void rs_write_options_free(rs_write_options *options) {
    for (size_t i = 0; i < RS_WRITE_OPTION_COUNT; i++)
        free(options->given[i]);
}
