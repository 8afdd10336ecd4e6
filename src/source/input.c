#include "source/input.h"

#include "base/utf8.h"

#include <stdio.h>

static size_t valid_length(const char *text, size_t size) {
    size_t at = 0;
    for (rs_character next;
         at < size && (next = rs_utf8_next((const uint8_t *)text + at, size - at)).valid;)
        at += next.size;
    return at;
}

/* NULL when out of memory. */
static char *as_text(char *name) {
    size_t size = strlen(name);
    if (valid_length(name, size) == size)
        return name;
    char *text = malloc(4 * size + 1);
    char *out = text;
    for (size_t at = 0; text && at < size; at++) {
        size_t valid = valid_length(name + at, size - at);
        out = mempcpy(out, name + at, valid);
        *out = 0;
        if ((at += valid) < size)
            out += sprintf(out, "\\x%02x", (uint8_t)name[at]);
    }
    return text;
}

static void free_names(const rs_input *input) {
    if (input->name_as_text != input->name)
        free(input->name_as_text);
    free(input->name);
}

bool rs_inputs_add(rs_inputs *inputs, const char *name, rs_input input, recsep_error *error) {
    input.name = strdup(name);
    input.name_as_text = input.name ? as_text(input.name) : NULL;
    if (input.name_as_text ? rs_buffer_append(&inputs->list, &input, sizeof input, error)
                           : rs_fail_memory(error))
        return true;
    free_names(&input);
    return false;
}

bool rs_inputs_add_file(rs_inputs *inputs, const char *path, const struct stat *status,
                        recsep_error *error) {
    (void)status;
    return rs_inputs_add(inputs, path, (rs_input){.kind = RS_PATH}, error);
}

void rs_inputs_free(rs_inputs *inputs) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++)
        free_names(rs_inputs_at(inputs, i));
    rs_buffer_free(&inputs->list);
}

bool rs_input_status(const rs_input *input, struct stat *status) {
    return input->kind == RS_PATH         ? stat(input->name, status) == 0
           : input->kind == RS_DESCRIPTOR ? fstat(input->descriptor, status) == 0
                                          : false;
}

uint64_t rs_input_size(const rs_input *input) {
    struct stat status;
    if (input->kind == RS_MEMORY || input->kind == RS_CALLBACK)
        return input->size;
    return rs_input_status(input, &status) && S_ISREG(status.st_mode) ? (uint64_t)status.st_size
                                                                      : RECSEP_UNKNOWN;
}
