#include "table/settings.h"

#include "options/table.h"
#include "scan/rule.h"

static bool check_not_a_table(const rs_settings *s, recsep_error *error) {
    for (rs_option_id id = 0; id < RS_OPTION_COUNT; id++)
        if (s->is_set[id] && rs_option_table[id].info.group == RECSEP_GROUP_TABLE)
            return rs_fail_option(error,
                                  "%s is for tables; set separator, extract, widths or table too",
                                  rs_option_name(id));
    return true;
}

static bool is_any_of(rs_bytes bytes, const char *choices) {
    return bytes.data && bytes.size == 1 && bytes.data[0] && strchr(choices, bytes.data[0]);
}

/* Exports with odd separators have no quotes. */
bool rs_is_quoted_by_default(rs_bytes separator, bool has_escape) {
    return is_any_of(separator, RS_QUOTED_SEPARATORS) &&
           !(has_escape && is_any_of(separator, "\t"));
}

static bool adjust_quotes(rs_settings *s, recsep_error *error) {
    if (!s->quote.data && rs_is_quoted_by_default(s->separator, s->escape.data))
        s->quote = (rs_bytes){(const uint8_t *)"\"", 1};
    if (!s->quote.size)
        s->quote.data = NULL;
    if (s->quote.data && s->escape.data && s->quote.data[0] == s->escape.data[0])
        s->escape = (rs_bytes){0};
    if (s->quote_anywhere)
        return rs_fail_option(error, "quote-anywhere does not go with a separator, under which a "
                                     "quote opens only at a field's start");
    if ((s->quote.data && rs_holds(s->separator, s->quote.data[0])) ||
        (s->escape.data && rs_holds(s->separator, s->escape.data[0])))
        return rs_fail_option(error, "the separator must not hold the quote or the escape");
    s->field_quote = s->quote;
    s->field_escape = s->escape;
    /* A database's dump spells out its nulls, and has no other way to write empty text. */
    s->has_empty_text = !s->quote.data && is_any_of(s->escape, "\\") && s->null.size;

    /* Under a rule that they cannot hide from, they act on fields alone. */
    s->quote = s->escape = (rs_bytes){0};
    s->is_set[RS_OPTION_quote] = s->is_set[RS_OPTION_escape] = false;
    const rs_rule_row *rule = rs_rule_choose(s, error);
    if (rule && rule->takes & RS_TAKES_QUOTE) {
        s->quote = s->field_quote;
        s->escape = s->field_escape;
    }
    return rule;
}

bool rs_check_separator(rs_bytes separator, rs_bytes delimiter, recsep_error *error) {
    return !rs_holds_bytes(separator, delimiter) ||
           rs_fail_option(error, "the separator must not hold the delimiter, which is found first");
}

bool rs_adjust_for_table(rs_settings *s, recsep_error *error) {
    int ways = !!s->separator.data + !!s->extract.data + !!s->widths.data;
    if (!rs_chooses_table(s))
        return check_not_a_table(s, error);
    if (ways > 1)
        return rs_fail_option(error,
                              "separator, extract and widths each find the fields; choose one");
    if (s->keep)
        return rs_fail_option(error, "keep does not go with a table");
    if (s->schema.data && s->types.data)
        return rs_fail_option(error, "schema declares every column, so it does not go with types");
    if (!ways)
        s->separator = (rs_bytes){(const uint8_t *)",", 1};
    RS_TRY(!s->is_set[RS_OPTION_separator] ||
           rs_check_separator(s->separator, s->delimiter, error));
    s->is_table = s->alters_records = true;
    RS_SWAP(bool, s->trim, s->trim_fields);
    RS_SWAP(bool, s->skip_empty, s->skip_empty_rows);
    if (!s->is_given[RS_OPTION_eol] && s->delimiter.data)
        s->eol = !rs_holds(s->delimiter, '\r') && !rs_holds(s->delimiter, '\n');
    return !s->separator.data || adjust_quotes(s, error);
}
