/* What goes to standard error, and the ends of the program. */
#include "cli.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool progress_shown;

void clear_progress(void) {
    if (atomic_exchange(&progress_shown, false))
        fputs("\r\033[K", stderr);
}

void show_progress(recsep_reader *reader, uint64_t *total) {
    for (size_t file = 0, count = *total ? 0 : recsep_file_count(reader); file < count; file++) {
        uint64_t size = recsep_file_size(reader, file);
        *total =
            size == RECSEP_UNKNOWN || *total == RECSEP_UNKNOWN ? RECSEP_UNKNOWN : *total + size;
    }
    recsep_progress done = recsep_get_progress(reader);
    char share[16] = "";
    if (*total && *total != RECSEP_UNKNOWN)
        snprintf(share, sizeof share, "%3.0f%%  ",
                 100.0 * (double)MIN(done.bytes, *total) / (double)*total);
    fprintf(stderr, "\r%s%.1f MiB  %" PRIu64 " records\033[K", share,
            (double)done.bytes / (1 << 20), done.records);
    progress_shown = true;
}

static void report(const char *format, va_list arguments) {
    char message[2048];
    char shown[4 * sizeof message];
    vsnprintf(message, sizeof message, format, arguments);
    recsep_printable(shown, sizeof shown, message, strlen(message));
    clear_progress();
    fprintf(stderr, "recsep: %s\n", shown);
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
}

/* Other threads may be at work, so no exit handler runs. */
void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    _exit(EXIT_TROUBLE);
}

void *grow(void *memory, size_t size) {
    void *grown = realloc(memory, MAX(size, 1));
    if (!grown)
        die("out of memory");
    return grown;
}

bool write_all(int descriptor, const void *data, size_t size) {
    for (const char *rest = data; size;) {
        ssize_t written = write(descriptor, rest, size);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        rest += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return true;
}

void check_output(bool ok) {
    if (ok)
        return;
    if (errno != EPIPE)
        die("cannot write the output: %s", strerror(errno));
    clear_progress();
    _exit(EXIT_SUCCESS);
}
