/* Every rule, once, and which options go with it. */
#include "scan/rule.h"

extern const rs_rule_type rs_literal_rule, rs_regex_rule, rs_starts_with_rule, rs_paragraphs_rule,
    rs_enclosed_rule, rs_xml_rule, rs_json_rule;

enum { TAKES_ALL = RS_TAKES_KEEP | RS_TAKES_ESCAPE | RS_TAKES_QUOTE | RS_TAKES_COMMENT };

/* The first is for when no option chooses another. */
static const rs_rule_row rules[] = {
    {RS_OPTION_COUNT, &rs_literal_rule, "a line end", RS_BY_LINE_END, TAKES_ALL},
    {RS_OPTION_delimiter, &rs_literal_rule, "the delimiter", RS_BY_DELIMITER, TAKES_ALL},
    {RS_OPTION_regex, &rs_regex_rule, "a match of the regex", RS_BY_DELIMITER,
     RS_TAKES_KEEP | RS_TAKES_ESCAPE},
    {RS_OPTION_starts_with, &rs_starts_with_rule, "a line that starts with a match",
     RS_BY_NEXT_RECORD, 0},
    {RS_OPTION_paragraphs, &rs_paragraphs_rule, "a blank line after text", RS_BY_BLANK_LINE, 0},
    {RS_OPTION_open, &rs_enclosed_rule, "open", RS_BY_OWN_CLOSING, 0},
    {RS_OPTION_xml, &rs_xml_rule, "an element of that name", RS_BY_OWN_CLOSING, 0},
    {RS_OPTION_json, &rs_json_rule, "a value at that path", RS_BY_OWN_CLOSING, 0},
};

static const struct {
    rs_option_id option;
    unsigned needs;
} rule_options[] = {{RS_OPTION_keep, RS_TAKES_KEEP},
                    {RS_OPTION_escape, RS_TAKES_ESCAPE},
                    {RS_OPTION_quote, RS_TAKES_QUOTE},
                    {RS_OPTION_comment, RS_TAKES_COMMENT}};

static bool check_hiding_byte(const rs_settings *s, const char *name, rs_bytes byte,
                              recsep_error *error) {
    if (byte.data && rs_holds(s->delimiter, byte.data[0]))
        return rs_fail_option(error, "the delimiter must not hold the %s byte", name);
    if (byte.data && rs_is_line_end(byte.data[0]))
        return rs_fail_option(error, "%s must not be CR or LF", name);
    return true;
}

static bool check_options(const rs_rule_row *rule, const rs_settings *s, recsep_error *error) {
    if (!s->open.data != !s->close.data)
        return rs_fail_option(error, "open and close go together; set both");
    for (size_t i = 0; i < RS_LENGTH(rule_options); i++)
        if (s->is_set[rule_options[i].option] && !(rule->takes & rule_options[i].needs))
            return rs_fail_option(error, "%s does not go with %s",
                                  rs_option_name(rule_options[i].option),
                                  rs_option_name(rule->option));
    if (s->eol &&
        (!s->delimiter.data || rs_holds(s->delimiter, '\r') || rs_holds(s->delimiter, '\n')))
        return rs_fail_option(error, "eol needs a delimiter that holds no CR or LF");
    if (s->comment.data && s->keep == RS_KEEP_START)
        return rs_fail_option(error, "comment does not go with keep set to start, under which each "
                                     "record starts with its delimiter");
    if (s->quote.data && !s->quote.size)
        return rs_fail_option(error,
                              "quote takes one ASCII byte; it can be empty only with a separator");
    if (s->quote_anywhere && !s->quote.data)
        return rs_fail_option(error, "quote-anywhere needs quote");
    if (s->quote.data && s->escape.data && s->quote.data[0] == s->escape.data[0])
        return rs_fail_option(error,
                              "quote and escape must differ; a doubled quote needs no escape");
    return check_hiding_byte(s, "quote", s->quote, error) &&
           check_hiding_byte(s, "escape", s->escape, error);
}

bool rs_rule_is_named(const rs_settings *settings) {
    for (const rs_rule_row *rule = rules + 1; rule < rules + RS_LENGTH(rules); rule++)
        if (settings->is_set[rule->option])
            return true;
    return false;
}

const rs_rule_row *rs_rule_choose(const rs_settings *settings, recsep_error *error) {
    const rs_rule_row *chosen = rules;
    for (const rs_rule_row *rule = rules + 1; rule < rules + RS_LENGTH(rules); rule++) {
        if (!settings->is_set[rule->option])
            continue;
        if (chosen != rules) {
            (void)rs_fail_option(error, "%s and %s are two rules; choose one",
                                 rs_option_name(chosen->option), rs_option_name(rule->option));
            return NULL;
        }
        chosen = rule;
    }
    return check_options(chosen, settings, error) ? chosen : NULL;
}
