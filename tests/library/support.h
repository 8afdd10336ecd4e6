/* What the library's tests share: cases, the naive splitter, and ways to read with recsep. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "recsep.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MOST_SETTINGS 28
#define MOST_INPUTS 4
#define MARK "\xEF\xBB\xBF"

/* Test code allocates where the fault sweeps do not look. */
void *plain_realloc(void *memory, size_t size);

typedef struct bytes {
    char *data;
    size_t size, capacity;
} bytes;

void append(bytes *to, const void *data, size_t size);
void append_text(bytes *to, const char *text);
void append_piece(bytes *to, const char *text); /* with a NUL for each @ */
void clear(bytes *text);
bool same_bytes(const bytes *a, const bytes *b);
bool starts_with_bytes(const bytes *whole, const bytes *start);

/* Choices come from a seed, or from a fuzzer's bytes while they last. */
typedef struct dice {
    uint64_t state;
    const uint8_t *script;
    size_t script_size;
} dice;

size_t roll(dice *chance, size_t sides);
#define PICK(chance, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[roll(chance, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

typedef struct test_case {
    bytes input;
    size_t count;
    struct {
        const char *name;
        char value[256];
    } settings[MOST_SETTINGS];
    const struct test_case *next; /* one more input, read under the first one's settings */
} test_case;

void set(test_case *one, const char *name, const char *value);
/* `words` is "name=value name=value". It is cut up, and must outlive the case. */
void set_words(test_case *one, char *words);
void set_number(test_case *one, const char *name, uint64_t value);
const char *setting(const test_case *one, const char *name);
uint64_t number_setting(const test_case *one, const char *name, uint64_t fallback);
void print_case(const test_case *one);

enum rule { LINES, LITERAL, HIDING, PARAGRAPHS, ENCLOSED, XML, REGEX, STARTS_WITH, JSON, RULES };
test_case random_case(dice *chance, enum rule rule, bool with_regexes);

/* Several inputs, as they are stored and as the naive splitter takes them. Do not move one. */
typedef struct file_set {
    test_case plain[MOST_INPUTS], stored[MOST_INPUTS];
} file_set;

void random_files(dice *chance, enum rule rule, size_t count, bool with_libraries, file_set *files);
void clear_files(file_set *files);

/* Each record is written as "number offset size:value;", with 0 for a column that was not asked
 * for. "file/" comes before it in all files but the first, and "delimiter;" after it on request. */
typedef struct outcome {
    bytes records;
    uint64_t count;
    recsep_status status;
    recsep_error error;
    /* From the naive splitter: where the input's structure breaks, even if a record that is too
     * long comes first; and whether that is the very record in which it breaks. */
    uint64_t broken_at;
    bool has_both_faults;
} outcome;

typedef struct record {
    size_t file;
    uint64_t number, offset;
    const char *value, *delimiter;
    size_t size, delimiter_size;
} record;

void add_record(outcome *to, unsigned columns, record one);
outcome split_naively(const test_case *one, unsigned columns);

typedef enum route {
    FROM_MEMORY,
    FROM_SIZED_CALLBACK,
    FROM_STREAM,
    FROM_FILE,
    FROM_PATH,
    ROUTES,
    FROM_PIPE /* up to 64 KiB */
} route;

typedef struct way {
    route route; /* of the first input; the others take the routes that follow it */
    unsigned columns;
    bool push;
    size_t threads, chunk_size; /* 0 for the default */
    const char *name;
    const char *range, *shard;
    const recsep_part *part;
    size_t *bytes_read; /* by callbacks */
} way;

/* An open reader, with what its input needs. */
typedef struct session {
    recsep_reader *reader;
    int descriptor; /* of the first input */
    struct session_input {
        const bytes *content;
        size_t *bytes_read;
        int descriptor;
        char path[256];
    } inputs[MOST_INPUTS];
    size_t count;
} session;

recsep_status open_session(session *self, const test_case *one, way how, recsep_error *error);
void close_session(session *self);

/* These add to `result`. */
void read_case(const test_case *one, way how, outcome *result);
void read_in_ranges(const test_case *one, way how, const uint64_t *edges, size_t count,
                    outcome *result);
void read_in_shards(const test_case *one, way how, size_t count, outcome *result);
/* Returns the number of rounds, with 3 for settling. */
int read_after_first_pass(const test_case *one, way how, const uint64_t *edges, size_t count,
                          outcome *result);

/* Fills `count` + 1 edges that tile the size. */
void random_edges(dice *chance, uint64_t size, uint64_t *edges, size_t count);

/* Reads in several random ways. Returns the first that disagrees with `plain`, split naively; or
 * NULL. */
const char *find_disagreement(dice *chance, const test_case *stored, const test_case *plain,
                              const char *name);

/* `codec` is one of split's, or "bgzf". Members hold up to `member_size` bytes. */
bytes compressed(const char *codec, const bytes *plain, size_t member_size, bytes *is_boundary);
const char *name_for(const char *codec);
/* Whether a read gives just these bytes. With no `plain`, whether it finds the data bad. */
bool decodes_to(const char *codec, const bytes *stored, way how, const bytes *plain);
extern const char *const all_codecs[9];

/* Each of a case's inputs as a member, by libarchive's writer. */
enum packing { TAR, ZIP_STORED, ZIP_DEFLATED, PACKINGS };
bytes archived(enum packing packing, const test_case *members);

#endif
