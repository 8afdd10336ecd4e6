#include "table/directories.h"

#include <limits.h>

/* What Hive and Spark write for a null. */
#define NULL_VALUE "__HIVE_DEFAULT_PARTITION__"

typedef struct pair {
    char key[NAME_MAX + 1];
    rs_bytes value; /* as it stands in the path */
} pair;

static int hex_value(int byte) {
    return rs_is_digit(byte)                                ? byte - '0'
           : rs_lower(byte) >= 'a' && rs_lower(byte) <= 'f' ? rs_lower(byte) - 'a' + 10
                                                            : -1;
}

/* Those who write such paths give awkward bytes as %HH. Returns the size. */
static size_t unescape(uint8_t *out, rs_bytes text) {
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        bool escaped = text.data[at] == '%' && at + 2 < text.size &&
                       hex_value(text.data[at + 1]) >= 0 && hex_value(text.data[at + 2]) >= 0;
        out[size++] =
            escaped ? (uint8_t)(hex_value(text.data[at + 1]) * 16 + hex_value(text.data[at + 2]))
                    : text.data[at];
        at += escaped ? 2 : 0;
    }
    return size;
}

/* Moves `path` past the next such directory. */
static bool next_pair(const char **path, pair *found) {
    for (const char *slash; (slash = strchr(*path, '/'));) {
        const char *name = *path;
        const char *equals = memchr(name, '=', (size_t)(slash - name));
        *path = slash + 1;
        if (!equals || equals == name || equals - name > NAME_MAX)
            continue;
        found->key[unescape((uint8_t *)found->key,
                            (rs_bytes){(const uint8_t *)name, (size_t)(equals - name)})] = 0;
        found->value = (rs_bytes){(const uint8_t *)equals + 1, (size_t)(slash - equals - 1)};
        return true;
    }
    return false;
}

bool rs_find_directory_keys(rs_table *table, const rs_inputs *inputs, recsep_error *error) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++) {
        const rs_input *input = rs_inputs_at(inputs, i);
        const char *path = input->name + strlen(input->name) - input->found_length;
        for (pair next; next_pair(&path, &next);) {
            bool ascii = true;
            rs_bytes key = rs_bytes_of(next.key);
            bool is_name = key.size && rs_without_blanks(key).size == key.size &&
                           rs_utf8_valid(table->kernel, key.data, key.size, &ascii) == key.size;
            if (is_name && rs_names_find(&table->keys, next.key) == RS_NO_NAME)
                RS_TRY(rs_names_add(&table->keys, key, error));
        }
    }
    return true;
}

bool rs_directory_values(const rs_table *table, const rs_input *input, rs_buffer *values,
                         recsep_error *error) {
    size_t count = table->keys.count;
    const char *path = input->name_as_text;
    size_t size = count * sizeof(rs_cell) + strlen(path) + RS_CELL_SLACK;
    RS_TRY(rs_buffer_reset(values, size, error));
    rs_cell *cells = memset(values->data, 0, size);
    uint8_t *text = (uint8_t *)(cells + count);
    for (size_t i = 0; i < count; i++)
        cells[i] = (rs_cell){text, 0, true};
    for (pair next; next_pair(&path, &next);) {
        size_t key = rs_names_find(&table->keys, next.key);
        if (key == RS_NO_NAME)
            continue;
        size_t length = unescape(text, next.value);
        bool is_null =
            !length || (length == sizeof NULL_VALUE - 1 && memcmp(text, NULL_VALUE, length) == 0);
        cells[key] = (rs_cell){text, is_null ? 0 : (uint32_t)length, is_null};
        text += length;
    }
    return true;
}

bool rs_infer_directory_types(rs_table *table, const rs_inputs *inputs, recsep_error *error) {
    rs_buffer values = {0};
    bool ok = true;
    for (size_t i = 0; ok && table->keys.count && i < rs_inputs_count(inputs); i++) {
        ok = rs_directory_values(table, rs_inputs_at(inputs, i), &values, error);
        for (size_t key = 0; ok && key < table->keys.count; key++) {
            const rs_cell *cell = (const rs_cell *)values.data + key;
            rs_bytes text = {cell->text, cell->size};
            rs_evidence *evidence = &table->evidence[table->width + key];
            const rs_type *type = &table->types[table->width + key];
            if (rs_strip_to_value(&text))
                continue;
            *evidence = rs_evidence_add(*evidence, text);
            if (type->kind && !rs_is_text(type->kind) &&
                !rs_parse_value(type, text, &(rs_typed){0})) {
                ok = rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                             "the value of %s in this path does not fit its declared type",
                             rs_names_at(&table->keys, key));
                rs_error_locate(error, rs_inputs_at(inputs, i)->name, i);
            }
        }
    }
    rs_buffer_free(&values);
    for (size_t name = table->width; name < table->names.count; name++)
        if (!table->types[name].kind)
            rs_table_infer_type(table, name);
    return ok;
}
