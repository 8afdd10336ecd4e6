/* The public calls that apply the path rules in other ways than recsep_add_path. */
#include "source/paths.h"

#include "engine/reader.h"

recsep_status recsep_add_exact_path(recsep_reader *reader, const char *path, recsep_error *out) {
    recsep_error error;
    bool ok = rs_reader_check_unread(reader, &error) &&
              rs_paths_add_local(path, RECSEP_PATH_EXACT, reader->plan.settings->recursive,
                                 rs_reader_inputs(reader), &error);
    return rs_report(ok, &error, out);
}

recsep_status recsep_find_files(const recsep_reader *reader, const recsep_file_system *system,
                                const char *path, recsep_path_syntax syntax, recsep_error *out) {
    recsep_error error;
    return rs_report(rs_paths_find(system, path, syntax, reader->plan.settings->recursive, &error),
                     &error, out);
}
