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

enum { EXIT_NO_MATCH = 1, EXIT_TROUBLE = 2 };

typedef struct text {
    const char *data; /* NULL if not given */
    size_t size;
} text;

typedef enum column { PATH, NUMBER, OFFSET, COLUMNS } column;
extern const char *const column_names[COLUMNS];

/* The command line, parsed. */
typedef struct request {
    const struct command *command;
    recsep_options *options;
    const char **paths;
    size_t path_count;

    column columns[COLUMNS];
    size_t column_count;
    text separator;
    const char *format, *color;
    uint64_t limit, width;
    bool by_file, invert, count, fixed, quiet_progress, may_map;
    const char *pattern_option; /* the option that holds grep's pattern */

    const char *directory, *codec;
    uint64_t part_size, part_records, part_count, header;
} request;

typedef struct command {
    const char *name, *operands, *summary;
    int (*run)(const request *asked);
} command;

enum { COUNT = 1, CAT = 2, HEAD = 4, SHOW = 8, STATS = 16, GREP = 32, SPLIT = 64 };
extern const command commands[7]; /* in the order of those bits */

/* An option of the command's own, which the library's table does not hold. */
typedef struct own_option {
    recsep_option_info info;
    unsigned commands;
    size_t field;
} own_option;

const own_option *own_option_at(size_t index);

static inline unsigned command_bit(const command *one) {
    return 1U << (one - commands);
}

static inline bool is_jsonl(const request *asked) {
    return asked->format && strcmp(asked->format, "jsonl") == 0;
}

void parse_arguments(int count, char **words, request *asked);
void print_help(const command *about);
bool generate(const char *what);

int run_count(const request *asked);
int run_print(const request *asked);
int run_show(const request *asked);
int run_stats(const request *asked);
int run_split(const request *asked);

/* ---- report.c ---- */

/* These print one line to standard error, with control characters escaped. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *grow(void *memory, size_t size);

/* Writes all of it, or returns false with errno set. */
bool write_all(int descriptor, const void *data, size_t size);
/* Ends the program if standard output failed: quietly, if its reader has left. */
void check_output(bool ok);

void show_progress(recsep_reader *reader, uint64_t *total);
void clear_progress(void);

/* ---- reading.c ---- */

typedef struct reading {
    recsep_reader *reader;
    double began;
    uint64_t total_bytes;
} reading;

/* `columns` are those beyond the ones that --with names. */
void open_inputs(reading *self, const request *asked, unsigned columns);

/* Prints the warnings and any error, closes the reader, and says whether all went well. A stop that
 * a callback asked for counts as well. */
bool finish_reading(reading *self, recsep_status status, const recsep_error *error);

#endif
