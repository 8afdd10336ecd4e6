#include "options/options.h"

#include "options/table.h"

/* Each filter is a pass over the records, so there must be an end to them. */
#define MOST_REPEATS 1000

/* The texts are ours to free. There is more than one only for an option that repeats. */
typedef struct given {
    rs_bytes *texts;
    size_t count;
    rs_value value; /* of the last */
} given;

struct recsep_options {
    rs_settings settings;
    given given[RS_OPTION_COUNT];
};

static void forget(given *values) {
    while (values->count)
        free((void *)values->texts[--values->count].data);
}

/* Brings the settings up to date with an option that has a new value. */
static void apply(recsep_options *options, rs_option_id id) {
    rs_settings *settings = &options->settings;
    const rs_option *option = &rs_option_table[id];
    const given *values = &options->given[id];
    const rs_bytes_list list = {values->texts, values->count};
    memcpy((char *)settings + option->field,
           option->info.repeats ? (const void *)&list : &values->value, option->field_size);
    settings->is_set[id] = option->info.type == RECSEP_TYPE_FLAG     ? values->value.flag
                           : option->info.type == RECSEP_TYPE_CHOICE ? values->value.choice != 0
                                                                     : true;
    settings->is_given[id] = true;
    settings->alters_records = false;
    for (size_t i = 0; i < RS_OPTION_COUNT; i++)
        settings->alters_records |= settings->is_set[i] && rs_option_table[i].alters;
    const char *encoding = (const char *)settings->encoding.data;
    settings->as_bytes = encoding && rs_same_name(encoding, "bytes");
    settings->is_unconverted =
        settings->as_bytes || (encoding && rs_same_name(encoding, "unconverted"));
}

static bool check_repeat(const rs_option *option, const given *before, rs_bytes text,
                         const rs_value *value, recsep_error *error) {
    if (option->info.repeats)
        return before->count < MOST_REPEATS ||
               rs_fail_option(error, "%s may be given at most %d times; join them in one regex",
                              option->info.name, MOST_REPEATS);
    return !before->count || rs_values_are_equal(option, &before->value, value) ||
           rs_fail_option(error, "%s is given twice, as \"%.100s\" and as \"%.100s\"; choose one",
                          option->info.name, (const char *)before->texts[0].data,
                          (const char *)text.data);
}

/* Leaves the options as they were if it fails. */
static bool set(recsep_options *options, rs_option_id id, rs_bytes text, bool replace,
                recsep_error *error) {
    const rs_option *option = &rs_option_table[id];
    given *values = &options->given[id];
    uint8_t *copy = calloc(text.size + 1, 1);
    RS_TRY(copy || rs_fail_memory(error));
    if (text.size)
        memcpy(copy, text.data, text.size);
    text.data = copy;
    rs_value value = {0};
    rs_bytes *texts = NULL;
    if (!option->parse(option, text, &value, error) ||
        !(replace || check_repeat(option, values, text, &value, error)) ||
        !((texts = realloc(values->texts, (values->count + 1) * sizeof *texts)) ||
          rs_fail_memory(error))) {
        free(copy);
        return false;
    }
    values->texts = texts;
    if (replace || !option->info.repeats)
        forget(values);
    texts[values->count++] = text;
    values->value = value;
    apply(options, id);
    return true;
}

static recsep_status set_by_name(recsep_options *options, const char *name, rs_bytes text,
                                 bool replace, recsep_error *out) {
    recsep_error error;
    const rs_option *option = rs_option_find(name);
    bool ok =
        !options ? rs_fail_memory(&error)
        : option
            ? set(options, (rs_option_id)(option - rs_option_table), text, replace, &error)
            : rs_fail(&error, RECSEP_UNKNOWN_OPTION, RECSEP_UNKNOWN, "unknown option \"%s\"", name);
    return rs_report(ok, &error, out);
}

recsep_status recsep_set_bytes(recsep_options *options, const char *name, const void *value,
                               size_t size, recsep_error *error) {
    return set_by_name(options, name, (rs_bytes){value, size}, true, error);
}

recsep_status recsep_set(recsep_options *options, const char *name, const char *value,
                         recsep_error *error) {
    return recsep_set_bytes(options, name, value, strlen(value), error);
}

recsep_status recsep_add_option(recsep_options *options, const char *name, const void *value,
                                size_t size, recsep_error *error) {
    return set_by_name(options, name, (rs_bytes){value, size}, false, error);
}

const char *recsep_get(const recsep_options *options, const char *name, size_t *size) {
    const rs_option *option = rs_option_find(name);
    if (!option)
        return NULL;
    const given *values = &options->given[option - rs_option_table];
    if (option->info.type == RECSEP_TYPE_FLAG && !values->value.flag)
        return NULL;
    rs_bytes text = values->count ? values->texts[values->count - 1] : (rs_bytes){0};
    if (size)
        *size = text.size;
    return (const char *)text.data;
}

recsep_options *recsep_options_new(void) {
    recsep_options *options = calloc(1, sizeof *options);
    for (size_t i = 0; options && i < RS_OPTION_COUNT; i++) {
        const rs_option *option = &rs_option_table[i];
        if (option->initial)
            memcpy((char *)&options->settings + option->field, &option->initial, sizeof(uint64_t));
    }
    return options;
}

void recsep_options_free(recsep_options *options) {
    for (size_t i = 0; options && i < RS_OPTION_COUNT; i++) {
        forget(&options->given[i]);
        free(options->given[i].texts);
    }
    free(options);
}

bool rs_options_copy_one(recsep_options *to, const recsep_options *from, rs_option_id id,
                         recsep_error *error) {
    for (size_t i = 0; i < from->given[id].count; i++)
        RS_TRY(set(to, id, from->given[id].texts[i], i == 0, error));
    return true;
}

recsep_options *rs_options_copy(const recsep_options *options, recsep_error *error) {
    recsep_options *copy = recsep_options_new();
    bool ok = copy || rs_fail_memory(error);
    for (rs_option_id id = 0; ok && options && id < RS_OPTION_COUNT; id++)
        ok = rs_options_copy_one(copy, options, id, error);
    if (ok)
        return copy;
    recsep_options_free(copy);
    return NULL;
}

const rs_settings *rs_options_settings(const recsep_options *options) {
    return &options->settings;
}
