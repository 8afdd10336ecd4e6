/* Finds what a pattern with wildcards and braces matches. */
#ifndef RS_GLOB_H
#define RS_GLOB_H

#include "source/listing.h"

/* It starts zeroed, and owns its paths. */
typedef struct rs_places {
    rs_buffer list;
} rs_places;

static inline size_t rs_places_count(const rs_places *places) {
    return places->list.size / sizeof(rs_place);
}

static inline rs_place *rs_places_at(const rs_places *places, size_t index) {
    return (rs_place *)places->list.data + index;
}

void rs_places_free(rs_places *places);

static inline bool rs_is_glob(const char *text) {
    return strpbrk(text, "*?[{\\");
}

/* For one name of a path. `?` and `[...]` take whole characters. */
bool rs_name_matches(const char *pattern, const char *name);

/* A pattern that matches only this text; NULL when out of memory. */
char *rs_glob_escape(const char *text);

/* Gives each match once, in byte order; there may be none. They point into the lister's listings.
 * Free them even if this fails. */
bool rs_glob(rs_lister *lister, const char *pattern, rs_places *matches);

/* Whether rs_glob found this place. */
bool rs_glob_matched(const rs_places *matches, const rs_place *place);

#endif
