#include "scan/json_path.h"

/* Returns what follows the key, or NULL if there is none. */
static const char *take_key(const char *text, rs_bytes *key) {
    bool quoted = *text == '"';
    const char *start = text + quoted;
    const char *end = start;
    while (quoted ? *end && *end != '"' : rs_is_alphanumeric(*end) || *end == '_')
        end += quoted && *end == '\\' && end[1] ? 2 : 1;
    *key = (rs_bytes){(const uint8_t *)start, (size_t)(end - start)};
    return key->size && (!quoted || *end) ? end + quoted : NULL;
}

bool rs_json_path_parse(const char *text, rs_json_path *path, recsep_error *error) {
    const char *rest = *text != '.' ? NULL : text + !text[1];
    for (path->count = 0; rest && *rest; path->count++) {
        if (path->count == RS_MOST_JSON_STEPS)
            return rs_fail_option(error, "the path of json has more than %d steps",
                                  RS_MOST_JSON_STEPS);
        rs_bytes *step = &path->steps[path->count];
        bool dotted = *rest == '.';
        *step = (rs_bytes){0};
        rest += dotted;
        rest = strncmp(rest, "[]", 2) == 0 ? rest + 2 : dotted ? take_key(rest, step) : NULL;
    }
    return rest ||
           rs_fail_option(
               error,
               "json takes a path such as . or .[] or .Records[] or .\"a key\"[], not \"%.200s\"",
               text);
}
