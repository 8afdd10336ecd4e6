/* The columns that every record has, once. */
#include "base/error.h"

static const recsep_column_info columns[RECSEP_COLUMN_COUNT] = {
    [RECSEP_COLUMN_VALUE] = {"value", false, 0, "_value"},
    [RECSEP_COLUMN_PATH] = {"path", false, 0, "_path"},
    [RECSEP_COLUMN_OFFSET] = {"offset", true, RECSEP_OFFSETS, "_offset"},
    [RECSEP_COLUMN_NUMBER] = {"number", true, RECSEP_NUMBERS, "_number"},
};

const recsep_column_info *recsep_column_at(size_t column) {
    return column < RECSEP_COLUMN_COUNT ? &columns[column] : NULL;
}

const uint64_t *recsep_column_numbers(const recsep_batch *batch, recsep_column column) {
    return column == RECSEP_COLUMN_OFFSET   ? batch->offsets
           : column == RECSEP_COLUMN_NUMBER ? batch->numbers
                                            : NULL;
}

static bool fail_list(const char *list, recsep_error *error) {
    char names[128];
    char *end = names;
    for (size_t i = 0; i < RECSEP_COLUMN_COUNT; i++)
        end = stpcpy(stpcpy(end, !i                            ? ""
                                 : i + 1 < RECSEP_COLUMN_COUNT ? ", "
                                                               : " and "),
                     columns[i].name);
    return rs_fail_option(error, "the columns are %s, each at most once, not \"%s\"", names, list);
}

static bool parse(const char *list, recsep_columns *chosen, recsep_error *error) {
    unsigned seen = 0;
    *chosen = (recsep_columns){0};
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ",");
        recsep_column which = 0;
        while (which < RECSEP_COLUMN_COUNT &&
               (strncmp(name, columns[which].name, length) != 0 || columns[which].name[length]))
            which++;
        if (which == RECSEP_COLUMN_COUNT || seen >> which & 1)
            return fail_list(list, error);
        seen |= 1U << which;
        chosen->list[chosen->count++] = which;
        chosen->request |= columns[which].request;
        name += length;
        if (!*name)
            return true;
    }
}

recsep_status recsep_parse_columns(const char *list, recsep_columns *chosen, recsep_error *out) {
    recsep_error error;
    return rs_report(parse(list, chosen, &error), &error, out);
}
