#include "table/names.h"

#include <stdio.h>

#define LONGEST_SUFFIX 24

typedef struct entry {
    size_t text;
    size_t repeats; /* so that many of one name take linear time */
} entry;

static entry *entry_at(const rs_names *names, size_t index) {
    return (entry *)names->entries.data + index;
}

const char *rs_names_at(const rs_names *names, size_t index) {
    return (const char *)names->texts.data + entry_at(names, index)->text;
}

static bool are_same(rs_bytes a, const char *b) {
    size_t at = 0;
    while (at < a.size && rs_lower(a.data[at]) == rs_lower((uint8_t)b[at]))
        at++;
    return at == a.size && !b[at];
}

/* The name's slot, or the free one that it would get. */
static uint32_t *slot_of(const rs_names *names, const char *untrimmed) {
    rs_bytes name = rs_without_blanks(rs_bytes_of(untrimmed));
    uint64_t hash = 0;
    for (size_t at = 0; at < name.size; at++)
        hash = (hash + (uint8_t)rs_lower(name.data[at])) * 0x9E3779B97F4A7C15U;
    for (size_t slot = (size_t)(hash >> 32);; slot++) {
        uint32_t *place = &names->slots[slot & (names->slot_count - 1)];
        if (!*place || are_same(name, rs_names_at(names, *place - 1)))
            return place;
    }
}

size_t rs_names_find(const rs_names *names, const char *name) {
    return names->count ? (size_t)*slot_of(names, name) - 1 : RS_NO_NAME;
}

static bool grow_slots(rs_names *names, recsep_error *error) {
    size_t count = RS_MAX(2 * names->slot_count, 32);
    uint32_t *slots = calloc(count, sizeof *slots);
    RS_TRY(slots || rs_fail_memory(error));
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, rs_names_at(names, i)) = (uint32_t)i + 1;
    return true;
}

bool rs_names_add(rs_names *names, rs_bytes name, recsep_error *error) {
    name = rs_without_blanks(name);
    rs_buffer *texts = &names->texts;
    RS_TRY((2 * names->count < names->slot_count || grow_slots(names, error)) &&
           rs_buffer_reserve(texts, texts->size + name.size + (size_t)2 * LONGEST_SUFFIX, error) &&
           rs_buffer_append(&names->entries, &(entry){texts->size, 1}, sizeof(entry), error));
    char *text = (char *)texts->data + texts->size;
    char *end = name.size ? mempcpy(text, name.data, name.size)
                          : text + sprintf(text, "_c%zu", names->count);
    *end = 0;
    uint32_t *slot = slot_of(names, text);
    for (entry *first = *slot ? entry_at(names, *slot - 1) : NULL; first && *slot;
         slot = slot_of(names, text))
        sprintf(end, "_%zu", ++first->repeats);
    texts->size += strlen(text) + 1;
    *slot = (uint32_t)++names->count;
    return true;
}

void rs_names_free(rs_names *names) {
    rs_buffer_free(&names->texts);
    rs_buffer_free(&names->entries);
    free(names->slots);
    *names = (rs_names){0};
}
