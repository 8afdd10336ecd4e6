#include "options/table.h"

#include "codec/table.h"

#include <inttypes.h>

static uint64_t most_of(const rs_option *option) {
    return option->most ? option->most : INT64_MAX;
}

/* Returns what follows the size, or NULL. */
static const char *read_size(const char *text, uint64_t *size) {
    static const char units[] = "kmgt";
    const char *digits = text;
    for (*size = 0; *text >= '0' && *text <= '9'; text++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text - '0', size))
            return NULL;
    const char *unit = *text ? strchr(units, rs_lower(*text)) : NULL;
    if (unit && __builtin_mul_overflow(*size, (uint64_t)1 << 10 * (unit - units + 1), size))
        return NULL;
    return text == digits ? NULL : text + (unit != NULL);
}

bool recsep_parse_size(const char *text, uint64_t *size) {
    const char *rest = read_size(text, size);
    return rest && !*rest;
}

bool rs_parse_bytes_option(const rs_option *option, rs_bytes text, rs_value *value,
                           recsep_error *error) {
    const char *name = option->info.name;
    if (option->most == 1 && (text.size > 1 || text.size < option->least || text.data[0] >= 0x80))
        return rs_fail_option(error, "%s takes one ASCII byte", name);
    if (text.size < option->least)
        return rs_fail_option(error, "%s must not be empty", name);
    if (text.size > most_of(option))
        return rs_fail_option(error, "%s takes at most %" PRIu64 " bytes", name, option->most);
    value->bytes = text;
    return true;
}

static bool check_no_nul(const rs_option *option, rs_bytes text, recsep_error *error) {
    return !rs_holds(text, 0) ||
           rs_fail_option(error, "the value of %s holds a NUL", option->info.name);
}

bool rs_parse_number_option(const rs_option *option, rs_bytes text, rs_value *value,
                            recsep_error *error) {
    RS_TRY(check_no_nul(option, text, error));
    const char *digits = (const char *)text.data;
    for (size_t i = 0; i < RS_LENGTH(option->words) && option->words[i].text; i++) {
        value->number = option->words[i].number;
        if (rs_same_name(digits, option->words[i].text))
            return true;
    }
    bool negative = option->negative_is_zero && *digits == '-';
    if (!recsep_parse_size(digits + negative, &value->number) || value->number < option->least ||
        value->number > most_of(option))
        return rs_fail_option(error,
                              "%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                              option->info.name, option->least, most_of(option), digits);
    if (negative)
        value->number = 0;
    return true;
}

bool rs_parse_seconds_option(const rs_option *option, rs_bytes bytes, rs_value *value,
                             recsep_error *error) {
    RS_TRY(check_no_nul(option, bytes, error));
    const char *text = (const char *)bytes.data;
    size_t whole = strspn(text, "0123456789");
    const char *fraction = text + whole + (text[whole] == '.');
    size_t places = strspn(fraction, "0123456789");
    uint64_t seconds = strtoull(text, NULL, 10);
    if (!(whole + places) || fraction[places] || seconds > option->most)
        return rs_fail_option(error,
                              "%s takes up to %" PRIu64 " seconds, such as 2 or 0.5, not \"%s\"",
                              option->info.name, option->most, text);
    value->number = seconds;
    for (size_t i = 0; i < 3; i++)
        value->number = value->number * 10 + (i < places ? (uint64_t)(fraction[i] - '0') : 0);
    return true;
}

static bool find_choice(const rs_option *option, rs_bytes text, const char *choices, int *choice,
                        recsep_error *error) {
    RS_TRY(check_no_nul(option, text, error));
    *choice = rs_place_in_list((const char *)text.data, choices, '|');
    return *choice >= 0 || rs_fail_option(error, "%s takes %s, not \"%s\"", option->info.name,
                                          choices, (const char *)text.data);
}

bool rs_parse_choice_option(const rs_option *option, rs_bytes text, rs_value *value,
                            recsep_error *error) {
    return find_choice(option, text, option->info.argument, &value->choice, error);
}

bool rs_parse_flag_option(const rs_option *option, rs_bytes text, rs_value *value,
                          recsep_error *error) {
    int choice = 0;
    RS_TRY(find_choice(option, text, "false|true", &choice, error));
    value->flag = choice;
    return true;
}

bool rs_parse_range_option(const rs_option *option, rs_bytes bytes, rs_value *value,
                           recsep_error *error) {
    RS_TRY(check_no_nul(option, bytes, error));
    const char *text = (const char *)bytes.data;
    rs_range *range = &value->range;
    *range = RS_WHOLE_FILE;
    const char *colon = *text == ':' ? text : read_size(text, &range->start);
    if (!colon || *colon != ':' || (colon[1] && !recsep_parse_size(colon + 1, &range->end)) ||
        range->end < range->start)
        return rs_fail_option(error, "range takes START:END, with START first, not \"%s\"", text);
    return true;
}

bool rs_parse_shard_option(const rs_option *option, rs_bytes bytes, rs_value *value,
                           recsep_error *error) {
    RS_TRY(check_no_nul(option, bytes, error));
    const char *text = (const char *)bytes.data;
    rs_shard *shard = &value->shard;
    const char *slash = read_size(text, &shard->index);
    if (!slash || *slash != '/' || !recsep_parse_size(slash + 1, &shard->count) ||
        shard->index >= shard->count || shard->count > option->most)
        return rs_fail_option(error, "shard takes I/N, with I from 0 to N - 1, not \"%s\"", text);
    return true;
}

const rs_option rs_option_table[RS_OPTION_COUNT] = {
#define RS_OPTION(...) RS_OPTION_ENTRY(rs_settings, __VA_ARGS__)
#include "base/option_rows.h"
#undef RS_OPTION
};

const rs_option *rs_option_find(const char *name) {
    for (const rs_option *one = rs_option_table; one < rs_option_table + RS_OPTION_COUNT; one++)
        if (rs_same_name(name, one->info.name) ||
            rs_place_in_list(name, one->info.aliases, ' ') >= 0)
            return one;
    return NULL;
}

bool rs_values_are_equal(const rs_option *option, const rs_value *a, const rs_value *b) {
    if (option->parse != rs_parse_bytes_option)
        return memcmp(a, b, option->field_size) == 0;
    if (option->is_name)
        return rs_same_name((const char *)a->bytes.data, (const char *)b->bytes.data);
    return a->bytes.size == b->bytes.size &&
           memcmp(a->bytes.data, b->bytes.data, a->bytes.size) == 0;
}

const recsep_option_info *recsep_option_at(size_t index) {
    return index < RS_OPTION_COUNT ? &rs_option_table[index].info : NULL;
}

const recsep_option_info *recsep_option_find(const char *name) {
    const rs_option *option = rs_option_find(name);
    return option ? &option->info : NULL;
}
