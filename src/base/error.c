#include "base/error.h"

#include "base/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* C0 and C1 controls, and the marks that reorder text or break its line. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t recsep_printable(char *out, size_t capacity, const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        rs_character next = rs_utf8_next(bytes + at, size - at);
        char shown[12] = {0};
        if (next.valid && !is_control(next.code))
            memcpy(shown, bytes + at, next.size);
        else if (next.valid && next.code >= '\a' && next.code <= '\r')
            snprintf(shown, sizeof shown, "\\%c", "abtnvfr"[next.code - '\a']);
        else if (next.valid && next.code >= 0x80)
            snprintf(shown, sizeof shown, "\\u%04" PRIx32, next.code);
        else
            snprintf(shown, sizeof shown, "\\x%02x", bytes[at]);
        size_t width = strlen(shown);
        if (length + width >= capacity)
            break;
        memcpy(out + length, shown, width + 1);
        length += width;
        at += next.valid ? next.size : 1;
    }
    if (capacity)
        out[length] = 0;
    return length;
}

void rs_error_set(recsep_error *error, recsep_status status, uint64_t offset, const char *format,
                  ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error->status = status;
    error->system_error = 0;
    error->file = SIZE_MAX;
    error->offset = offset;
    recsep_printable(error->message, sizeof error->message, cause, strlen(cause));
}

void rs_error_set_system(recsep_error *error, int number, uint64_t offset, const char *action) {
    /* glibc's strerror, since 2.32, and musl's are safe on any thread. Their strerror_r differ. */
    rs_error_set(error, number == ENOMEM ? RECSEP_NO_MEMORY : RECSEP_SYSTEM_ERROR, offset, "%s: %s",
                 action, strerror(number));
    error->system_error = number;
}

void rs_error_locate(recsep_error *error, const char *name, size_t file) {
    /* A long name gives way, so that the cause always fits. */
    char shown[sizeof error->message / 2];
    recsep_printable(shown, sizeof shown, name, strlen(name));
    char place[40] = "";
    if (error->offset != RECSEP_UNKNOWN)
        snprintf(place, sizeof place, "byte %" PRIu64 ": ", error->offset);
    int number = error->system_error;
    rs_error_set(error, error->status, error->offset, "%s: %s%s", shown, place, error->message);
    error->system_error = number;
    error->file = file;
}

recsep_status rs_report(bool ok, const recsep_error *error, recsep_error *out) {
    if (ok)
        return RECSEP_OK;
    if (out)
        *out = *error;
    return error->status;
}
