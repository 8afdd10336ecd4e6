/* The public calls about a reader's inputs. */
#include "engine/reader.h"
#include "source/paths.h"

static recsep_status add_local(recsep_reader *reader, const char *path, recsep_path_syntax syntax,
                               recsep_error *out) {
    recsep_error error;
    bool ok =
        rs_reader_check_unread(reader, &error) &&
        rs_paths_add_local(path, syntax, reader->plan.settings, rs_reader_inputs(reader), &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_add_path(recsep_reader *reader, const char *path, recsep_error *error) {
    return add_local(reader, path, RECSEP_PATH_LIST, error);
}

recsep_status recsep_add_exact_path(recsep_reader *reader, const char *path, recsep_error *error) {
    return add_local(reader, path, RECSEP_PATH_EXACT, error);
}

recsep_status recsep_find_files(const recsep_reader *reader, const recsep_file_system *system,
                                const char *path, recsep_path_syntax syntax, recsep_error *out) {
    recsep_error error;
    return rs_report(rs_paths_find(system, path, syntax, reader->plan.settings, &error), &error,
                     out);
}

static recsep_status add(recsep_reader *reader, const char *name, rs_input input,
                         recsep_error *out) {
    recsep_error error;
    bool ok = rs_reader_check_unread(reader, &error) &&
              rs_inputs_add(rs_reader_inputs(reader), name, input, &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_add_descriptor(recsep_reader *reader, const char *name, int descriptor,
                                    recsep_error *error) {
    return add(reader, name, (rs_input){.kind = RS_DESCRIPTOR, .descriptor = descriptor}, error);
}

recsep_status recsep_add_memory(recsep_reader *reader, const char *name, const void *data,
                                size_t size, recsep_error *error) {
    return add(reader, name,
               (rs_input){.kind = RS_MEMORY, .memory = size ? data : "", .size = size}, error);
}

recsep_status recsep_add_callback(recsep_reader *reader, const char *name, recsep_read_fn *read,
                                  void *context, uint64_t size, recsep_error *error) {
    rs_input input = {.kind = RS_CALLBACK, .read = read, .context = context, .size = size};
    return add(reader, name, input, error);
}

recsep_status recsep_add_missing(recsep_reader *reader, const char *name, recsep_error *error) {
    return add(reader, name, (rs_input){.kind = RS_MISSING}, error);
}

void recsep_watch_descriptor(recsep_reader *reader, int descriptor) {
    rs_inputs_watch_descriptor(rs_reader_inputs(reader), descriptor);
}

void recsep_mark_found(recsep_reader *reader, size_t length) {
    rs_inputs_mark_found(rs_reader_inputs(reader), length);
}

recsep_status recsep_choose_members(recsep_reader *reader, const char *glob, recsep_error *out) {
    recsep_error error;
    bool ok = rs_reader_check_unread(reader, &error) &&
              rs_inputs_choose_members(rs_reader_inputs(reader), glob, &error);
    return rs_report(ok, &error, out);
}

size_t recsep_file_count(const recsep_reader *reader) {
    return rs_inputs_count(rs_reader_inputs(reader));
}

static const rs_input *input_at(const recsep_reader *reader, size_t file) {
    return file < recsep_file_count(reader) ? rs_inputs_at(rs_reader_inputs(reader), file) : NULL;
}

const char *recsep_file_name(const recsep_reader *reader, size_t file) {
    const rs_input *input = input_at(reader, file);
    return input ? input->name : NULL;
}

const char *recsep_file_text(const recsep_reader *reader, size_t file) {
    const rs_input *input = input_at(reader, file);
    return input ? input->name_as_text : NULL;
}

const char *recsep_chosen_members(const recsep_reader *reader, size_t file) {
    const rs_input *input = input_at(reader, file);
    return input ? input->members : NULL;
}

size_t recsep_found_length(const recsep_reader *reader, size_t file) {
    const rs_input *input = input_at(reader, file);
    return input ? input->found_length : 0;
}

uint64_t recsep_file_size(const recsep_reader *reader, size_t file) {
    const rs_input *input = input_at(reader, file);
    return input ? rs_input_size(input) : RECSEP_UNKNOWN;
}
