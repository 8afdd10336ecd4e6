/* What the command's files share. */
#ifndef CLI_H
#define CLI_H

#include "recsep.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define NOT_GIVEN UINT64_MAX

enum { EXIT_NO_MATCH = 1, EXIT_TROUBLE = 2 };

/* The command line, parsed. */
typedef struct request {
    const struct command *command;
    recsep_options *options;
    recsep_writer *writer; /* which holds the writing options */
    const char **paths;
    size_t path_count;

    const char **headers; /* the values of split's --header, until it is known whose they are */
    size_t header_count;
    const char *color, *directory;
    uint64_t limit, width;
    bool width_given;
    bool by_file, invert, count, fixed, quiet_progress, may_map;

    /* These are grep's. */
    const char *pattern_option;                 /* the option that holds the pattern */
    uint64_t before, after, context, max_count; /* or NOT_GIVEN */
    bool names_files, quiet, with_number, with_path;
    const recsep_option_info *unlike_gnu; /* one that was given by a letter that GNU grep has too */
} request;

typedef struct command {
    const char *name, *operands, *summary;
    int (*run)(const request *asked);
} command;

enum {
    COUNT = 1,
    CAT = 2,
    HEAD = 4,
    SHOW = 8,
    STATS = 16,
    GREP = 32,
    SPLIT = 64,
    SCHEMA = 128,
    TAIL = 256,
    SNIFF = 512
};
extern const command commands[10]; /* in the order of those bits */

#define ANY_COMMAND 0x3FFU

/* An option of the command line: one of the command's own, a writing option or a reading one. */
typedef struct command_option {
    const recsep_option_info *info; /* NULL past the last */
    enum { OWN, WRITING, READING } owner;
    unsigned commands; /* a bit for each that takes it, which may be none */
} command_option;

command_option option_at(size_t index);

static inline unsigned command_bit(const command *one) {
    return 1U << (one - commands);
}

static inline bool is_jsonl(const request *asked) {
    const char *format = recsep_writer_get(asked->writer, "format");
    return format && strcmp(format, "jsonl") == 0;
}

void parse_arguments(int count, char **words, request *asked);
/* For what the command itself tells the writer. */
void tell_writer(const request *asked, const char *name, const char *value);
void tell_writer_number(const request *asked, const char *name, uint64_t value);
void print_help(const command *about);
bool generate(const char *what);

int run_count(const request *asked);
int run_print(const request *asked);
int run_grep(const request *asked);
int run_show(const request *asked);
int run_stats(const request *asked);
int run_split(const request *asked);
int run_schema(const request *asked);
int run_sniff(const request *asked);

/* ---- grep.c ---- */

/* For when the whole line has been parsed. */
void settle_grep(request *asked);
void set_grep_printing(const request *asked);

/* ---- text.c ---- */

/* Text that can go to a terminal, and its width there. */
typedef struct shown {
    char *words;
    size_t width;
} shown;

/* Cuts it to `most` characters, unless that is 0. The caller frees `words`. */
shown make_shown(const char *data, size_t size, uint64_t most);
/* Cuts it to at most this width. */
void narrow(shown *text, size_t width);
void repeat(char filler, size_t count);
void print_json_string(const char *data, size_t size);

/* ---- column_stats.c ---- */

typedef struct column_stats column_stats;

column_stats *new_column_stats(const recsep_field *fields, size_t count);
void free_column_stats(column_stats *columns, size_t count);
/* `found` has each column's extremes in the batch. */
void add_column_stats(column_stats *columns, size_t count, const recsep_reader *reader,
                      const recsep_batch *batch, const recsep_extremes *found);
void print_column_stats(const column_stats *columns, size_t count);
/* As one more member of an object. */
void print_column_stats_as_json(const column_stats *columns, size_t count);

/* ---- report.c ---- */

/* These print one line to standard error, with control characters escaped. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *grow(void *memory, size_t size);

/* Makes stdout and stderr wait for a full pipe, even one that is set not to block. musl's own
 * cannot be replaced, so their names and the calls that imply them are sent to ours. */
void open_standard_streams(void);
extern FILE *standard_output, *standard_error;
#undef stdout
#undef stderr
#undef printf
#undef putchar
#define stdout standard_output
#define stderr standard_error
#define printf(...) fprintf(stdout, __VA_ARGS__)
#define putchar(byte) fputc(byte, stdout)
#define puts(text) fprintf(stdout, "%s\n", text)
/* For when the reader of standard output has left. */
_Noreturn void end_quietly(void);
/* Ends the program if standard output failed. */
void check_output(bool ok);

void show_progress(recsep_reader *reader, uint64_t *total);
void clear_progress(void);

/* ---- reading.c ---- */

typedef struct reading {
    recsep_reader *reader;
    recsep_writer *writer;
    double began;
    uint64_t total_bytes;
    bool prints_records;
} reading;

void open_inputs(reading *self, const request *asked, unsigned columns);

/* For a table, gives its columns and asks for their cells. For records it leaves `fields` as it is.
 */
recsep_status request_fields(reading *self, const recsep_field **fields, size_t *count,
                             recsep_error *error);

/* Prints the warnings and any error, closes the reader, and says whether all went well. A stop that
 * a callback asked for counts as well. */
bool finish_reading(reading *self, recsep_status status, const recsep_error *error);

/* ---- show.c ---- */

/* Prints the first records or rows of an open reader, as `show` does. */
recsep_status show_records(const request *asked, reading *input, recsep_columns with,
                           recsep_error *error);

#endif
