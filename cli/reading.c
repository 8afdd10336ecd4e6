/* The opening and closing that every command shares. */
#include "cli.h"

#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BEFORE_PROGRESS 1.0
/* Below this, reading a file is quicker than mapping it. */
#define WORTH_MAPPING (1 << 20)

static char fault_message[1200];
static size_t fault_size;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool tick(void *context) {
    reading *self = context;
    if (seconds() - self->began > SECONDS_BEFORE_PROGRESS)
        show_progress(self->reader, &self->total_bytes);
    return true;
}

static void print_warnings(recsep_reader *reader) {
    for (const char *warning; (warning = recsep_next_warning(reader));)
        warn("warning: %s", warning);
}

/* For a read that may never end, and so may never write again. */
static bool tick_while_live(void *context) {
    const reading *self = context;
    print_warnings(self->reader);
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (self->prints_records && poll(&output, 1, 0) > 0 && output.revents & POLLERR)
        end_quietly();
    return true;
}

static void report_fault(int number) {
    (void)number;
    static volatile sig_atomic_t reported;
    if (__atomic_exchange_n(&reported, 1, __ATOMIC_SEQ_CST))
        for (;;)
            pause(); /* another thread met the same fault, and is ending the program */
    // NOLINTNEXTLINE(bugprone-signal-handler): it only writes
    recsep_write_fully(STDERR_FILENO, fault_message, fault_size);
    _exit(EXIT_TROUBLE);
}

static void catch_faults(const recsep_reader *reader) {
    char name[1024] = "an input";
    const char *path = recsep_file_name(reader, 0);
    if (recsep_file_count(reader) == 1)
        recsep_printable(name, sizeof name, path, strlen(path));
    fault_size = (size_t)snprintf(
        fault_message, sizeof fault_message,
        "recsep: %s: the file shrank, or its disk failed, while it was being read\n", name);
    signal(SIGBUS, report_fault);
}

static recsep_reader *open_reader(const request *asked) {
    recsep_error error;
    recsep_reader *reader = recsep_open(asked->options, NULL, &error);
    if (!reader)
        die("%s", error.message);
    for (size_t i = 0; i < MAX(asked->path_count, 1); i++) {
        bool standard = !asked->path_count || strcmp(asked->paths[i], "-") == 0;
        if (standard ? recsep_add_descriptor(reader, "(standard input)", STDIN_FILENO, &error)
                     : recsep_add_path(reader, asked->paths[i], &error))
            die("%s", error.message);
    }
    return reader;
}

void open_inputs(reading *self, const request *asked, unsigned columns) {
    bool follows = recsep_get(asked->options, "follow", NULL);
    if (follows &&
        (asked->count || !(command_bit(asked->command) & (CAT | HEAD | TAIL | SHOW | GREP))))
        die("a read with follow never ends, so %s%s would never finish", asked->command->name,
            asked->count ? " -c" : "");
    *self = (reading){.reader = open_reader(asked), .writer = asked->writer, .began = seconds()};
    /* A fault does not say which file it is in, so only a lone file is mapped. */
    uint64_t size = recsep_file_count(self->reader) == 1 ? recsep_file_size(self->reader, 0) : 0;
    if (asked->may_map && size >= WORTH_MAPPING && size != RECSEP_UNKNOWN) {
        recsep_close(self->reader);
        recsep_set(asked->options, "mmap", "true", NULL);
        self->reader = open_reader(asked);
    }
    if (recsep_get(asked->options, "mmap", NULL))
        catch_faults(self->reader);

    if (command_bit(asked->command) & (HEAD | SHOW))
        recsep_infer_from_head(self->reader);

    recsep_error error;
    if (recsep_request(self->reader, columns, &error))
        die("%s", error.message);
    bool streams_records =
        command_bit(asked->command) & (CAT | HEAD | TAIL | GREP) && !asked->count;
    self->prints_records = streams_records && !asked->quiet;
    if (follows || recsep_get(asked->options, "flush-after", NULL))
        recsep_on_tick(self->reader, tick_while_live, self);
    else if (!asked->quiet_progress && isatty(STDERR_FILENO) &&
             !(streams_records && isatty(STDOUT_FILENO)))
        recsep_on_tick(self->reader, tick, self);
}

recsep_status request_fields(reading *self, const recsep_field **fields, size_t *count,
                             recsep_error *error) {
    if (!recsep_is_table(self->reader))
        return RECSEP_OK;
    recsep_status status = recsep_get_schema(self->reader, fields, count, error);
    return status ? status : recsep_request_cells(self->reader, error);
}

bool finish_reading(reading *self, recsep_status status, const recsep_error *error) {
    recsep_stop(self->reader);
    clear_progress();
    print_warnings(self->reader);
    for (const char *warning; (warning = recsep_writer_next_warning(self->writer));)
        warn("warning: %s", warning);
    bool ok = status == RECSEP_OK || status == RECSEP_STOPPED;
    if (!ok)
        warn("%s", error->message);
    recsep_close(self->reader);
    return ok;
}
