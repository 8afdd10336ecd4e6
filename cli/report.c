/* What goes to standard error, and the ends of the program. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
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

FILE *standard_output, *standard_error;

/* A failure ends the command here, as glibc and musl want to be told of one in different ways. */
static ssize_t write_waiting(void *context, const char *data, size_t size) {
    int descriptor = *(const int *)context;
    check_output(recsep_write_fully(descriptor, data, size) || descriptor == STDERR_FILENO);
    return (ssize_t)size;
}

/* A file would take the number of a closed stream, and be read or written in its place. This
 * stand-in fails at both, as the stream would. */
static void fill_closed_streams(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/", O_PATH);
}

void open_standard_streams(void) {
    fill_closed_streams();
    static int descriptors[] = {STDOUT_FILENO, STDERR_FILENO};
    cookie_io_functions_t functions = {.write = write_waiting};
    stdout = fopencookie(&descriptors[0], "w", functions);
    stderr = fopencookie(&descriptors[1], "w", functions);
    if (!stdout || !stderr) {
        perror("recsep");
        _exit(EXIT_TROUBLE);
    }
    setbuf(stderr, NULL);
}

void end_quietly(void) {
    clear_progress();
    _exit(EXIT_SUCCESS);
}

void check_output(bool ok) {
    if (!ok && errno == EPIPE)
        end_quietly();
    if (!ok)
        die("(standard output): cannot write: %s", strerror(errno));
}
