#include "support.h"

void append(bytes *to, const void *data, size_t size) {
    if (to->size + size >= to->capacity) {
        to->capacity = 2 * (to->size + size) + 1;
        to->data = plain_realloc(to->data, to->capacity);
        if (!to->data)
            abort();
    }
    if (size)
        memcpy(to->data + to->size, data, size);
    to->size += size;
    to->data[to->size] = 0;
}

void append_text(bytes *to, const char *text) {
    append(to, text, strlen(text));
}

void append_piece(bytes *to, const char *text) {
    size_t start = to->size;
    append_text(to, text);
    for (size_t at = start; at < to->size; at++)
        if (to->data[at] == '@')
            to->data[at] = 0;
}

void clear(bytes *text) {
    free(text->data);
    *text = (bytes){0};
}

bool starts_with_bytes(const bytes *whole, const bytes *start) {
    return start->size <= whole->size &&
           (!start->size || memcmp(whole->data, start->data, start->size) == 0);
}

bool same_bytes(const bytes *a, const bytes *b) {
    return a->size == b->size && starts_with_bytes(a, b);
}

__attribute__((weak)) void *plain_realloc(void *memory, size_t size) {
    return realloc(memory, size);
}

size_t roll(dice *chance, size_t sides) {
    chance->state = chance->state * 6364136223846793005U + 1442695040888963407U;
    if (!chance->script_size || sides > 256)
        return (size_t)(chance->state >> 33) % sides;
    chance->script_size--;
    return *chance->script++ % sides;
}

void set(test_case *one, const char *name, const char *value) {
    if (one->count == MOST_SETTINGS)
        abort();
    one->settings[one->count].name = name;
    snprintf(one->settings[one->count++].value, sizeof one->settings[0].value, "%s", value);
}

void set_words(test_case *one, char *words) {
    for (char *value; (value = strsep(&words, " "));) {
        const char *name = strsep(&value, "=");
        if (value)
            set(one, name, value);
    }
}

void set_number(test_case *one, const char *name, uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    set(one, name, text);
}

const char *setting(const test_case *one, const char *name) {
    for (size_t i = 0; i < one->count; i++)
        if (strcmp(one->settings[i].name, name) == 0)
            return one->settings[i].value;
    return NULL;
}

uint64_t number_setting(const test_case *one, const char *name, uint64_t fallback) {
    return setting(one, name) ? strtoull(setting(one, name), NULL, 10) : fallback;
}

void print_case(const test_case *one) {
    char shown[2048];
    for (size_t i = 0; i < one->count; i++) {
        recsep_printable(shown, sizeof shown, one->settings[i].value,
                         strlen(one->settings[i].value));
        fprintf(stderr, "  %s = %s\n", one->settings[i].name, shown);
    }
    for (; one; one = one->next) {
        recsep_printable(shown, sizeof shown, one->input.data, one->input.size);
        fprintf(stderr, "  %zu bytes: %s\n", one->input.size, shown);
    }
}

void add_record(outcome *to, unsigned columns, record one) {
    char head[80];
    to->count++;
    if (columns & RECSEP_COUNT_ONLY)
        return;
    if (one.file) {
        snprintf(head, sizeof head, "%zu/", one.file);
        append_text(&to->records, head);
    }
    snprintf(head, sizeof head,
             "%" PRIu64 " %" PRIu64 " %zu:", columns & RECSEP_NUMBERS ? one.number : 0,
             columns & RECSEP_OFFSETS ? one.offset : 0, one.size);
    append_text(&to->records, head);
    append(&to->records, one.value, one.size);
    append_text(&to->records, ";");
    if (columns & RECSEP_DELIMITERS) {
        append(&to->records, one.delimiter, one.delimiter_size);
        append_text(&to->records, ";");
    }
}
