#include "base/settings.h"

const char *rs_option_name(rs_option_id id) {
    static const char *const names[] = {
#define RS_OPTION(field, type, group, name, ...) name,
#include "base/option_rows.h"
#undef RS_OPTION
    };
    return names[id];
}

bool rs_same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*b || *b == ' ' || *b == '|')
            return !*a;
        if (rs_lower(*a) != rs_lower(*b))
            return false;
    }
}

int rs_place_in_list(const char *name, const char *list, char separator) {
    for (int place = 0; list; place++) {
        if (rs_same_name(name, list))
            return place;
        list = strchr(list, separator);
        list = list ? list + 1 : NULL;
    }
    return -1;
}

bool rs_may_skip_file(const rs_settings *settings, const recsep_error *error) {
    if (error->status == RECSEP_SYSTEM_ERROR)
        return rs_means_absence(error->system_error) && rs_skips_missing(settings);
    return error->status == RECSEP_BAD_DATA && error->system_error != ESTALE &&
           rs_skips_corrupt(settings);
}
