#ifndef RS_ERROR_H
#define RS_ERROR_H

#include "base/common.h"

#include <errno.h>

/* Sets the cause alone. rs_error_locate adds the place. */
void rs_error_set(recsep_error *error, recsep_status status, uint64_t offset, const char *format,
                  ...) __attribute__((format(printf, 4, 5)));
void rs_error_set_system(recsep_error *error, int number, uint64_t offset, const char *action);

/* Puts the file's name and the offset before the cause. */
void rs_error_locate(recsep_error *error, const char *name, size_t file);

/* Hands the outcome of a public call to a caller, whose `out` may be NULL. */
recsep_status rs_report(bool ok, const recsep_error *error, recsep_error *out);

static inline bool rs_is_fault_in_data(const recsep_error *error) {
    return error->status == RECSEP_BAD_DATA || error->status == RECSEP_BAD_TEXT;
}

static inline bool rs_means_absence(int number) {
    return number == ENOENT || number == ENOTDIR;
}

/* These are false, so that a caller can return them. */
#define rs_fail(...) (rs_error_set(__VA_ARGS__), false)
#define rs_fail_system(...) (rs_error_set_system(__VA_ARGS__), false)
/* For a file that changed under the read, which says nothing against the file itself. */
#define rs_fail_changed(error, ...)                                                                \
    (rs_error_set(error, RECSEP_BAD_DATA, __VA_ARGS__), (error)->system_error = ESTALE, false)
#define rs_fail_option(error, ...) rs_fail(error, RECSEP_BAD_OPTION, RECSEP_UNKNOWN, __VA_ARGS__)
#define rs_fail_memory(error) rs_fail(error, RECSEP_NO_MEMORY, RECSEP_UNKNOWN, "out of memory")
#define rs_fail_stopped(error)                                                                     \
    rs_fail(error, RECSEP_STOPPED, RECSEP_UNKNOWN, "a callback stopped the read")

#endif
