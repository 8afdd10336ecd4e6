#include "writing.h"

recsep_writer *writer_with(const char *words, recsep_error *error) {
    recsep_writer *writer = recsep_writer_new();
    char copy[200];
    snprintf(copy, sizeof copy, "%s", words);
    recsep_status status = writer ? RECSEP_OK : recsep_writer_set(NULL, "", "", 0, error);
    for (char *rest = copy, *value; !status && (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (value)
            status = recsep_writer_set(writer, name, value, strlen(value), error);
    }
    if (status)
        recsep_writer_free(writer);
    return status ? NULL : writer;
}

recsep_status write_case(const test_case *one, way how, const char *words, recsep_destination to,
                         recsep_error *error) {
    recsep_writer *writer = writer_with(words, error);
    recsep_status status = writer ? RECSEP_OK : error->status;
    for (int pass = !strstr(words, "parts="); pass < 2 && !status; pass++) {
        session input;
        if (!(status = open_session(&input, one, how, error)))
            status = pass ? recsep_write_all(writer, input.reader, &to, error)
                          : recsep_write_count_first(writer, input.reader, error);
        close_session(&input);
    }
    recsep_writer_free(writer);
    return status;
}

static bool collect_values(void *values, recsep_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t size = batch->ends[i] - batch->starts[i];
        append(values, &size, sizeof size);
        append(values, batch->data + batch->starts[i], size);
    }
    return true;
}

recsep_status read_values(const test_case *one, bytes *values) {
    session input;
    recsep_error error;
    recsep_status status = open_session(&input, one, (way){0}, &error);
    status = status ? status : recsep_run(input.reader, NULL, collect_values, values, &error);
    close_session(&input);
    return status;
}

bytes values_in(const char *path, const test_case *one, const char *delimiter) {
    recsep_options *options = recsep_options_new();
    for (size_t i = 0; i < one->count; i++) {
        const char *name = one->settings[i].name;
        if ((!delimiter && recsep_option_find(name)->group == RECSEP_GROUP_RULE) ||
            strcmp(name, "encoding") == 0)
            recsep_set(options, name, strcmp(name, "json") == 0 ? "." : one->settings[i].value,
                       NULL);
    }
    if (delimiter)
        recsep_set(options, "delimiter", delimiter, NULL);
    bytes values = {0};
    recsep_error error;
    recsep_reader *reader = recsep_open(options, path, &error);
    if (!reader || recsep_run(reader, NULL, collect_values, &values, &error))
        append_text(&values, error.message);
    recsep_close(reader);
    recsep_options_free(options);
    return values;
}

bool gather(void *to, const void *data, size_t size) {
    append(to, data, size);
    return true;
}
