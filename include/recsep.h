/* recsep reads files as records, whatever separates them.
 *
 *     recsep_error error;
 *     recsep_options *options = recsep_options_new();
 *     recsep_set(options, "delimiter", "||", &error);
 *     recsep_reader *reader = recsep_open(options, "people.txt", &error);
 *     recsep_batch *batch;
 *     while (recsep_next(reader, &batch, &error) == RECSEP_OK && batch) {
 *         for (size_t i = 0; i < batch->count; i++)
 *             use(batch->data + batch->starts[i], batch->ends[i] - batch->starts[i]);
 *         recsep_release(batch);
 *     }
 *     recsep_close(reader);
 *     recsep_options_free(options);
 *
 * The records are those of one left-to-right pass, whatever the threads, chunks and ranges; only
 * `flush-after`, which `follow` implies, can cut one in two.
 * The library never prints, exits or installs a signal handler.
 * One thread at a time may use a handle, unless a call says otherwise.
 */
#ifndef RECSEP_H
#define RECSEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RECSEP_VERSION "0.2.0"
#define RECSEP_API __attribute__((visibility("default")))
#define RECSEP_UNKNOWN UINT64_MAX

/* ---- Errors ---- */

typedef enum recsep_status {
    RECSEP_OK = 0,
    RECSEP_UNKNOWN_OPTION,
    RECSEP_BAD_OPTION,   /* a bad value, options that do not go together, or a misused call */
    RECSEP_SYSTEM_ERROR, /* a failed open or read; see system_error */
    RECSEP_BAD_DATA,     /* corrupt, cut short, unclosed or too long */
    RECSEP_BAD_TEXT,     /* invalid in the encoding */
    RECSEP_NO_MEMORY,
    RECSEP_STOPPED /* by one of the caller's callbacks */
} recsep_status;

/* Filled on failure only. Every call takes NULL in its place. */
typedef struct recsep_error {
    recsep_status status;
    int system_error; /* an errno value, or 0. ESTALE: the file changed after it was listed */
    size_t file;      /* index for recsep_file_name, or SIZE_MAX */
    uint64_t offset;  /* or RECSEP_UNKNOWN */
    /* "FILE: byte N: cause; remedy", as valid UTF-8 with no control characters. */
    char message[1024];
} recsep_error;

/* ---- Options ---- */

typedef struct recsep_options recsep_options;

/* NULL when out of memory. */
RECSEP_API recsep_options *recsep_options_new(void);
RECSEP_API void recsep_options_free(recsep_options *options);

/* Names match without regard to case, '-' or '_', and Hadoop's and Spark's names are known.
 * Values are copied and hold no escapes. Flags take "true" or "false"; sizes take K, M or G. */
RECSEP_API recsep_status recsep_set(recsep_options *options, const char *name, const char *value,
                                    recsep_error *error);
RECSEP_API recsep_status recsep_set_bytes(recsep_options *options, const char *name,
                                          const void *value, size_t size, recsep_error *error);

/* Those two replace any earlier value. This one is for options as a user gave them: a filter is
 * added to the earlier ones, and any other option that has a different value already is an error.
 */
RECSEP_API recsep_status recsep_add_option(recsep_options *options, const char *name,
                                           const void *value, size_t size, recsep_error *error);

/* ---- Reading ---- */

typedef struct recsep_reader recsep_reader;

/* Consecutive records of one file. Record i is data[starts[i]] up to data[ends[i]]. */
typedef struct recsep_batch {
    const char *data;
    size_t size; /* bytes that may be read at `data` */
    size_t count;
    const uint32_t *starts;
    const uint32_t *ends;
    const char *path; /* for a member of an archive, "a.zip/member" */
    size_t file; /* index for recsep_file_name. All of an archive's members have the archive's */

    /* The rest is NULL or zero unless recsep_request asked for it. */
    const uint64_t *offsets;
    const uint64_t *numbers;
    const uint32_t *delimiter_starts;
    const uint32_t *delimiter_ends;
    uint32_t raw_start;
    uint32_t raw_end;
    bool is_ascii;

    /* For `work` to hand its result to `commit`; see recsep_scratch. */
    void *output;
    size_t output_size;

    /* The path as valid UTF-8, with each invalid byte as \xHH. */
    const char *path_text;
    /* 0, or a number that rises with each member of an archive. It is not yet set for `work`. */
    uint64_t member;
} recsep_batch;

/* Checks and copies the options (NULL: the defaults), then adds `path` unless it is NULL.
 * Returns NULL on failure. A reader is read once, by one of recsep_next, recsep_count, recsep_run
 * and recsep_export_arrow; inputs and settings come before that. */
RECSEP_API recsep_reader *recsep_open(const recsep_options *options, const char *path,
                                      recsep_error *error);

/* Gives the next batch, or NULL at the end. Records that precede an error come out before it, and
 * later calls repeat the error. The calling thread is one of the `threads` while it is in here. */
RECSEP_API recsep_status recsep_next(recsep_reader *reader, recsep_batch **batch,
                                     recsep_error *error);

/* A batch from recsep_next is valid until this call, which any thread may make, even after
 * recsep_close. Batches that the caller holds do not hold up the reader. */
RECSEP_API void recsep_release(recsep_batch *batch);

RECSEP_API recsep_status recsep_count(recsep_reader *reader, uint64_t *count, recsep_error *error);

/* Stops and joins the reader's threads. In a child of fork, reading an inherited reader fails with
 * RECSEP_BAD_OPTION, and closing it or releasing its batches does nothing. */
RECSEP_API void recsep_close(recsep_reader *reader);

/* Ends the read early, as recsep_close would, so that its warnings can still be taken. */
RECSEP_API void recsep_stop(recsep_reader *reader);

/* Takes the oldest warning, or NULL. Call it at least after the read, whether or not that failed:
 * warnings say how many records were skipped, and when a result may not be what was meant.
 * The text has the form of an error's message and lasts until recsep_close. */
RECSEP_API const char *recsep_next_warning(recsep_reader *reader);

/* ---- More columns ---- */

enum {
    RECSEP_OFFSETS = 1 << 0, /* where each record starts in the decoded input */
    RECSEP_NUMBERS = 1 << 1, /* from 1 in each file, before any record is dropped */
    /* As RECSEP_OFFSETS, but a range of a compressed file does not decode what precedes it: its
     * `offsets` are then only unique and increasing, across all ranges of the file. */
    RECSEP_KEYS = 1 << 2,
    /* Values are valid UTF-8, as the option `errors` directs. Sets `is_ascii`. It does not go with
     * the next two. */
    RECSEP_TEXT = 1 << 3,
    /* Where in `data` the delimiter or line end that followed each record lies. It is empty after
     * an unterminated last record, under `keep`, and for `paragraphs`, `open`, `xml` and `json`. */
    RECSEP_DELIMITERS = 1 << 4,
    /* data[raw_start] up to data[raw_end], over all batches, is the whole decoded input, with its
     * mark and the text outside records. Batches may then hold no record. It does not go with
     * `range`, or options that drop or alter records. */
    RECSEP_RAW = 1 << 5,
    /* Batches hold `count`, the path, `file` and `member` alone. */
    RECSEP_COUNT_ONLY = 1 << 6,
    /* With that: a file or a member that has no record gives a batch too. */
    RECSEP_EMPTY_FILES = 1 << 7
};

RECSEP_API recsep_status recsep_request(recsep_reader *reader, unsigned columns,
                                        recsep_error *error);

/* The columns that users choose by name. */
typedef enum recsep_column {
    RECSEP_COLUMN_VALUE,
    RECSEP_COLUMN_PATH,
    RECSEP_COLUMN_OFFSET,
    RECSEP_COLUMN_NUMBER,
    RECSEP_COLUMN_COUNT
} recsep_column;

typedef struct recsep_column_info {
    const char *name;
    bool is_number;   /* and not text */
    unsigned request; /* what it needs from recsep_request */
    const char *name_in_table;
} recsep_column_info;

typedef struct recsep_columns {
    recsep_column list[RECSEP_COLUMN_COUNT];
    size_t count;
    unsigned request; /* for all of them */
} recsep_columns;

/* NULL past the last. */
RECSEP_API const recsep_column_info *recsep_column_at(size_t column);
/* Takes names that commas separate. */
RECSEP_API recsep_status recsep_parse_columns(const char *list, recsep_columns *columns,
                                              recsep_error *error);
/* A batch's array for a column of numbers. */
RECSEP_API const uint64_t *recsep_column_numbers(const recsep_batch *batch, recsep_column column);

/* ---- More inputs, read in the order added ---- */

/* A file, directory, glob or comma-separated list. It is expanded now. */
RECSEP_API recsep_status recsep_add_path(recsep_reader *reader, const char *path,
                                         recsep_error *error);

/* As recsep_add_path, but a file or directory of just this name: never a glob or a list. */
RECSEP_API recsep_status recsep_add_exact_path(recsep_reader *reader, const char *path,
                                               recsep_error *error);

/* In the next three, `name` appears in batches and messages, and its extension can name a codec. */

/* Reads on from the descriptor's position, and leaves it open. */
RECSEP_API recsep_status recsep_add_descriptor(recsep_reader *reader, const char *name,
                                               int descriptor, recsep_error *error);

/* The bytes are not copied: they must outlive the reader and its batches. */
RECSEP_API recsep_status recsep_add_memory(recsep_reader *reader, const char *name,
                                           const void *data, size_t size, recsep_error *error);

/* Puts up to `capacity` bytes from `offset` in `buffer`. Returns how many, 0 at the end, or a
 * negative number, which ends the read with RECSEP_STOPPED after the records before it. */
typedef int64_t recsep_read_fn(void *context, void *buffer, size_t capacity, uint64_t offset);

/* These two results are faults of the file instead, which the option `bad-files` may skip. */
#define RECSEP_READ_MISSING INT64_MIN
#define RECSEP_READ_CORRUPT (INT64_MIN + 1)

/* `read` runs only on the thread that calls the reader, during that call. With a `size` it must
 * serve any offset, though most reads follow on from the last; with RECSEP_UNKNOWN they all do. */
RECSEP_API recsep_status recsep_add_callback(recsep_reader *reader, const char *name,
                                             recsep_read_fn *read, void *context, uint64_t size,
                                             recsep_error *error);

/* Says of the callback added last that it only passes on what comes to this pipe or socket. The
 * option `flush-after` needs that, to tell a silence. */
RECSEP_API void recsep_watch_descriptor(recsep_reader *reader, int descriptor);

/* A file of another file system that is not there. In its turn it fails, or `bad-files` skips it.
 */
RECSEP_API recsep_status recsep_add_missing(recsep_reader *reader, const char *name,
                                            recsep_error *error);

/* Says of the input added last that it is an archive, of which only the members that this glob
 * matches are read; as if its path had gone on with "/" and the glob. */
RECSEP_API recsep_status recsep_choose_members(recsep_reader *reader, const char *glob,
                                               recsep_error *error);
/* That glob for any of a reader's files, or NULL. */
RECSEP_API const char *recsep_chosen_members(const recsep_reader *reader, size_t file);

/* An archive counts as one file here. */
RECSEP_API size_t recsep_file_count(const recsep_reader *reader);
RECSEP_API const char *recsep_file_name(const recsep_reader *reader, size_t file);
/* The name as a batch's `path_text` has it. */
RECSEP_API const char *recsep_file_text(const recsep_reader *reader, size_t file);
/* Stored bytes, or RECSEP_UNKNOWN. It may ask the file system. */
RECSEP_API uint64_t recsep_file_size(const recsep_reader *reader, size_t file);

/* ---- The path rules, on another file system ---- */

typedef enum recsep_path_syntax {
    RECSEP_PATH_EXACT,
    RECSEP_PATH_GLOB, /* unless it exists as typed */
    RECSEP_PATH_LIST  /* the same, or several that commas separate */
} recsep_path_syntax;

typedef enum recsep_entry_kind {
    RECSEP_ENTRY_FILE,
    RECSEP_ENTRY_DIRECTORY,
    RECSEP_ENTRY_LINK /* from `list`: ask `stat`. From `stat`: it is broken */
} recsep_entry_kind;

typedef struct recsep_entry {
    recsep_entry_kind kind;
    size_t id; /* the caller's own, which comes back to `found` */
} recsep_entry;

/* Where `bad-files` skips what is missing, `found` gets such a path with this id. */
#define RECSEP_MISSING_ID SIZE_MAX

typedef struct recsep_listing recsep_listing;

/* Each returns 0, an errno value (ENOENT or ENOTDIR where nothing is there), or a negative number
 * for RECSEP_STOPPED. The path "" is the directory that relative paths start from. */
typedef struct recsep_file_system {
    int (*stat)(void *context, const char *path, recsep_entry *entry);
    int (*list)(void *context, const char *path, recsep_listing *listing);
    /* Takes the files in order. `path + below` is the part that the user did not spell out.
     * `members` is NULL, or what went on into the file as an archive, for recsep_choose_members. */
    int (*found)(void *context, const char *path, size_t below, const char *members, size_t id);
    void *context;
} recsep_file_system;

/* For `list` to call with each name in its directory, in any order. Returns 0 or ENOMEM. */
RECSEP_API int recsep_add_entry(recsep_listing *listing, const char *name, recsep_entry entry);

/* Finds the files that a path names, under the reader's options. It adds none to the reader. */
RECSEP_API recsep_status recsep_find_files(const recsep_reader *reader,
                                           const recsep_file_system *system, const char *path,
                                           recsep_path_syntax syntax, recsep_error *error);

/* ---- Pushing batches to callbacks ---- */

/* Returns false to end the read with RECSEP_STOPPED. The batch lasts until `commit` returns. */
typedef bool recsep_batch_fn(void *context, recsep_batch *batch);

/* `work` runs on many threads at once and in any order, while the batch is in that core's cache;
 * it may see batches that an earlier failure keeps from `commit`. `commit` runs in input order, on
 * any of the threads but one call at a time. Either may be NULL. When `work` returns false, the
 * batches before that one are still committed. */
RECSEP_API recsep_status recsep_run(recsep_reader *reader, recsep_batch_fn *work,
                                    recsep_batch_fn *commit, void *context, recsep_error *error);

/* For `commit`: gives no more of this batch's file or member, and soon stops reading it. Returns
 * false if no other can follow, so that `commit` can return that and wait for nothing. */
RECSEP_API bool recsep_leave_file(const recsep_reader *reader, recsep_batch *batch);

/* Sets `output` to at least `size` bytes that live and are reused with the batch, and returns it.
 * Growing keeps the first `output_size` bytes. NULL when out of memory. */
RECSEP_API void *recsep_scratch(recsep_batch *batch, size_t size);

/* ---- Guessing a file's layout ---- */

typedef struct recsep_guess {
    const recsep_options *options; /* the reader's own, and those that were guessed */
    const char *description;       /* such as "a table of 3 columns with a header, in lines" */
} recsep_guess;

typedef struct recsep_sniffed {
    const char *path;        /* of the first input that is not empty. NULL if there is no input */
    size_t count;            /* 0 if it found nothing, and 2 if it is not sure */
    recsep_guess guesses[2]; /* the likelier first */
    const char *why_none;    /* such as "it is not text"; NULL if there is a guess */
} recsep_sniffed;

/* Guesses from the first MiB of text, and leaves the reader unread. The reader may have options for
 * input and tuning, but none for a range, a shard or following. NULL on failure. The result
 * outlives the reader. */
RECSEP_API recsep_sniffed *recsep_sniff(recsep_reader *reader, recsep_error *error);
RECSEP_API void recsep_sniffed_free(recsep_sniffed *sniffed);

/* Opens that text under the first guess, but as records if a table has over 1,000 columns. It may
 * end within a record, and its read then fails there. Close the reader and release its batches
 * before freeing `sniffed`. NULL on failure. */
RECSEP_API recsep_reader *recsep_open_preview(const recsep_sniffed *sniffed, recsep_error *error);

/* ---- Progress ---- */

typedef struct recsep_progress {
    uint64_t bytes;   /* stored bytes behind what has come out; within a range, from its start */
    uint64_t files;   /* finished */
    uint64_t records; /* that came out */
    uint64_t skipped; /* for their length */
    uint64_t truncated;
} recsep_progress;

/* Any thread may call this, and so may a callback. */
RECSEP_API recsep_progress recsep_get_progress(recsep_reader *reader);

/* `tick` runs about ten times a second on the thread that is inside a reading call, even while a
 * pipe is silent. It returns false to end the read with RECSEP_STOPPED. */
typedef bool recsep_tick_fn(void *context);
RECSEP_API void recsep_on_tick(recsep_reader *reader, recsep_tick_fn *tick, void *context);

/* ---- Writing ----
 *
 *     recsep_writer *writer = recsep_writer_new();
 *     recsep_writer_set(writer, "format", "jsonl", 5, &error);
 *     recsep_destination to = {.kind = RECSEP_TO_FILE, .name = "people.jsonl.gz"};
 *     recsep_write_all(writer, reader, &to, &error);
 *     recsep_writer_free(writer);
 *
 * What goes anywhere but to a descriptor reads back as the same records, or the call fails and
 * names the record. A writer is used once, and its options come before that. */

typedef struct recsep_writer recsep_writer;

/* Takes all the bytes, or returns false to end the write with RECSEP_STOPPED. Under
 * recsep_write_all it runs on any of the reader's threads, one call at a time. */
typedef bool recsep_write_fn(void *context, const void *data, size_t size);

typedef enum recsep_destination_kind {
    RECSEP_TO_FILE,       /* named only when whole, and never over another but by `overwrite` */
    RECSEP_TO_DIRECTORY,  /* new or empty; it gets part-00000 and so on, and then _SUCCESS */
    RECSEP_TO_DESCRIPTOR, /* which must not be an input, and stays open; it may raise SIGPIPE */
    RECSEP_TO_CALLBACK
} recsep_destination_kind;

typedef struct recsep_destination {
    recsep_destination_kind kind;
    const char *name; /* the path, or a name for messages. Its extension can name a codec */
    int descriptor;
    recsep_write_fn *write;
    void *context;
} recsep_destination;

/* NULL when out of memory. Freeing a writer before its end removes the file that is not whole. */
RECSEP_API recsep_writer *recsep_writer_new(void);
RECSEP_API void recsep_writer_free(recsep_writer *writer);

/* Takes the options of recsep_writer_option_at. A second, different value is an error. */
RECSEP_API recsep_status recsep_writer_set(recsep_writer *writer, const char *name,
                                           const void *value, size_t size, recsep_error *error);

/* Writes all of an unread reader's records, on its threads, and requests the columns itself. A
 * table is written as rows: by default as csv, with a header in each file. */
RECSEP_API recsep_status recsep_write_all(recsep_writer *writer, recsep_reader *reader,
                                          const recsep_destination *to, recsep_error *error);
/* The option `parts` needs this before that, with another reader of the same inputs. */
RECSEP_API recsep_status recsep_write_count_first(recsep_writer *writer, recsep_reader *reader,
                                                  recsep_error *error);

/* Or the caller brings the records, and they are written for `options` (NULL: the defaults) to
 * read. A batch needs `data`, `size`, `count`, `starts` and `ends`, in rising order, and whatever
 * `with` names. After a failure, later calls repeat the error. */
RECSEP_API recsep_status recsep_write_begin(recsep_writer *writer, const recsep_options *options,
                                            const recsep_destination *to, recsep_error *error);
RECSEP_API recsep_status recsep_write_batch(recsep_writer *writer, const recsep_batch *batch,
                                            recsep_error *error);
RECSEP_API recsep_status recsep_write_end(recsep_writer *writer, recsep_error *error);

/* Or the caller brings rows, as a stream of struct arrays, which is borrowed and is called only on
 * this thread. They are written as csv, or in the writer's format, for `options` (NULL: the
 * defaults) to read: the separator is a comma unless set, and there is a header unless `header` is
 * 0. A value is quoted or escaped where it needs that and the options allow it; otherwise the call
 * fails, and names its row and column, as it does for one that a declared type would change. The
 * columns may hold integers, floats, decimals, booleans, dates, timestamps, text, bytes or nulls,
 * with or without a dictionary. */
struct ArrowArrayStream;
RECSEP_API recsep_status recsep_write_arrow(recsep_writer *writer, const recsep_options *options,
                                            struct ArrowArrayStream *stream,
                                            const recsep_destination *to, recsep_error *error);

/* The same, for a caller who is handed the rows and cannot offer a stream. The schema and the
 * arrays are borrowed for their calls, and recsep_write_end follows. */
struct ArrowSchema;
struct ArrowArray;
RECSEP_API recsep_status recsep_write_begin_rows(recsep_writer *writer,
                                                 const recsep_options *options,
                                                 const struct ArrowSchema *schema,
                                                 const recsep_destination *to, recsep_error *error);
RECSEP_API recsep_status recsep_write_rows(recsep_writer *writer, const struct ArrowArray *rows,
                                           recsep_error *error);

/* What should end a file's name under the option `compress`, such as ".gz"; or "". */
RECSEP_API const char *recsep_writer_extension(const recsep_writer *writer);

/* For after the write. */
RECSEP_API uint64_t recsep_written_records(const recsep_writer *writer);

/* As recsep_next_warning, for after the write. */
RECSEP_API const char *recsep_writer_next_warning(recsep_writer *writer);

/* For those who print a table themselves. After this call, which must be the last before the read,
 * any thread may ask a batch for the columns of recsep_get_schema, until recsep_close. */
RECSEP_API recsep_status recsep_request_cells(recsep_reader *reader, recsep_error *error);

typedef struct recsep_cell {
    const char *text; /* as the format jsonl has it, less quotes and escapes; NULL for a null */
    size_t size;
    bool is_string;   /* in JSON */
    uint8_t rank[16]; /* a column's values are in the order of these bytes, and then of `text` */
    char space[64];   /* `text` points here, or into the batch */
} recsep_cell;

typedef struct recsep_extremes {
    size_t nulls;
    size_t least, greatest; /* rows, unless all are null */
} recsep_extremes;

RECSEP_API void recsep_get_cell(const recsep_reader *reader, const recsep_batch *batch,
                                size_t column, size_t row, recsep_cell *cell);
RECSEP_API recsep_extremes recsep_find_extremes(const recsep_reader *reader,
                                                const recsep_batch *batch, size_t column);

/* ---- Arrow ---- */

/* The layouts that Arrow fixes, under the guards that it names for them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *schema);
    void *private_data;
};
struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *array);
    void *private_data;
};
#endif
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *stream, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *stream, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *stream);
    void (*release)(struct ArrowArrayStream *stream);
    void *private_data;
};
#endif

typedef enum recsep_arrow_type {
    RECSEP_ARROW_STRING_VIEW, /* the two views point into the read buffers */
    RECSEP_ARROW_BINARY_VIEW,
    RECSEP_ARROW_STRING,
    RECSEP_ARROW_BINARY,
    RECSEP_ARROW_LARGE_STRING,
    RECSEP_ARROW_LARGE_BINARY
} recsep_arrow_type;

/* Fills an Arrow C stream. `columns` is a comma-separated choice of value, path, offset and number.
 * The stream borrows the reader: release it before recsep_close. Its arrays outlive both. Until it
 * is asked for an array, the reader stays unread. */
RECSEP_API recsep_status recsep_export_arrow(recsep_reader *reader, const char *columns,
                                             recsep_arrow_type type,
                                             struct ArrowArrayStream *stream, recsep_error *error);

/* All of the error that a call on such a stream last met. */
RECSEP_API const recsep_error *recsep_arrow_error(const struct ArrowArrayStream *stream);

/* The `path_text` of the rows in such a stream's last array, until it is asked for the next. */
RECSEP_API const char *recsep_arrow_path(const struct ArrowArrayStream *stream);

/* Finds the type for an Arrow format string, such as "u". */
RECSEP_API bool recsep_arrow_type_of(const char *format, recsep_arrow_type *type);

/* ---- Tables ----
 *
 * With one of the options `separator`, `extract`, `widths` and `table`, a reader reads a table. Its
 * batches then hold the records of the rows that come out, and recsep_export_arrow gives typed
 * columns; `columns` may there be NULL, for those of the option. Any call that needs the names or
 * the types first reads as much as that takes, and leaves the reader unread. */

RECSEP_API bool recsep_is_table(const recsep_reader *reader);

typedef struct recsep_field {
    const char *name;
    const char *type;        /* such as "bigint" or "decimal(9,2)" */
    const char *declaration; /* the two, with any format, as the option `schema` takes them */
    bool is_in_rows;         /* and not from a directory's name, or one of recsep's own */
} recsep_field;

/* The columns that will come out. They last until the next such call, or recsep_close. */
RECSEP_API recsep_status recsep_get_schema(recsep_reader *reader, const recsep_field **fields,
                                           size_t *count, recsep_error *error);

/* For one who will take only the first rows: infers the types from the first 16 MiB, as for a pipe.
 */
RECSEP_API void recsep_infer_from_head(recsep_reader *reader);

/* How many were skipped so far. Any thread may call it. */
RECSEP_API uint64_t recsep_bad_rows(recsep_reader *reader);

/* All of a table's columns, in memory, with text laid out as `type` says. This reads the input
 * once, where a stream of inferred columns reads it twice. NULL on failure. The table outlives the
 * reader, can be exported any number of times and from any thread, and lasts until its streams are
 * released too. */
typedef struct recsep_table recsep_table;
RECSEP_API recsep_table *recsep_read_table(recsep_reader *reader, recsep_arrow_type type,
                                           recsep_error *error);
RECSEP_API uint64_t recsep_table_rows(const recsep_table *table);
RECSEP_API recsep_status recsep_table_export(recsep_table *table, struct ArrowArrayStream *stream,
                                             recsep_error *error);
RECSEP_API void recsep_table_free(recsep_table *table);

/* A description is the separator, names and types that a reader found, as plain bytes that last
 * until recsep_close. Another reader with the same options, and any of those files or ranges, can
 * use it in place of finding them again. It may choose fewer columns. */
RECSEP_API recsep_status recsep_describe_table(recsep_reader *reader, const void **description,
                                               size_t *size, recsep_error *error);
RECSEP_API recsep_status recsep_use_description(recsep_reader *reader, const void *description,
                                                size_t size, recsep_error *error);

/* To infer the types on a cluster:
 *
 *   1. recsep_describe_names gives a description with no inferred types. Its size is 0 if the
 *      inputs have no row or header to go by.
 *   2. Each task uses that, and reads its files, range or part by recsep_survey. That gives plain
 *      bytes, which last until recsep_close. Its warnings are of no use.
 *   3. The first reader takes all the surveys, end to end and in any order, and then has its types.
 *
 * All rows count, unless `infer` is none. */
RECSEP_API recsep_status recsep_describe_names(recsep_reader *reader, const void **description,
                                               size_t *size, recsep_error *error);
RECSEP_API recsep_status recsep_survey(recsep_reader *reader, const void **survey, size_t *size,
                                       recsep_error *error);
RECSEP_API recsep_status recsep_use_surveys(recsep_reader *reader, const void *surveys, size_t size,
                                            recsep_error *error);

/* A time zone, in seconds. offsets[i] is east of UTC, and holds for the local times from
 * changes[i - 1] up to changes[i], which count from 1970 and rise. */
typedef struct recsep_time_zone {
    size_t change_count;
    const int64_t *changes;
    const int64_t *offsets; /* one more than the changes */
} recsep_time_zone;

/* Makes a field of the type timestamp come out as timestamptz: its values are in this zone, which
 * is borrowed until recsep_close. If it is declared with no format, a value may instead give its
 * own offset. A field of any other type stays as it is. */
RECSEP_API recsep_status recsep_set_time_zone(recsep_reader *reader, const char *field,
                                              const recsep_time_zone *zone, recsep_error *error);

/* Says of the input added last, which recsep_find_files gave, that so many bytes at its name's end
 * were not spelt out by the user. Its key=value directories there are columns. */
RECSEP_API void recsep_mark_found(recsep_reader *reader, size_t length);
/* That length for any of a reader's files, to pass on to another reader. */
RECSEP_API size_t recsep_found_length(const recsep_reader *reader, size_t file);

/* ---- Clusters ----
 *
 * A reader with the option `range` is always exact, but for some rules and columns it has to scan
 * from the start of the file. A first pass avoids that:
 *
 *   1. Tile the file with parts, by recsep_part_init.
 *   2. At most twice, while recsep_combine leaves parts pending: recsep_summarize those in
 * parallel.
 *   3. If it still leaves some, one task calls recsep_settle.
 *   4. In parallel, read each part, after recsep_use_part.
 *
 * Each call takes a reader with that one file, the same options, and no `range`. */

typedef enum recsep_splitting {
    RECSEP_SPLIT_NEVER, /* the range that holds byte 0 owns every record */
    RECSEP_SPLIT_FREELY,
    RECSEP_SPLIT_AFTER_FIRST_PASS
} recsep_splitting;

/* Plain bytes, to be copied between processes that run the same version. */
typedef struct recsep_part {
    uint64_t start; /* in stored bytes */
    uint64_t end;
    uint64_t pending;        /* not 0: it needs recsep_summarize */
    uint64_t records_before; /* that are complete at `start`; set once no part is pending */
    uint64_t opaque[56];
} recsep_part;

/* Says how one of the reader's files splits, under its options and requested columns, by reading
 * the file's head. This and the next three leave the reader unread. */
RECSEP_API recsep_status recsep_inspect(recsep_reader *reader, size_t file,
                                        recsep_splitting *splitting, recsep_error *error);
RECSEP_API recsep_status recsep_summarize(recsep_reader *reader, recsep_part *part,
                                          recsep_error *error);
RECSEP_API recsep_status recsep_settle(recsep_reader *reader, recsep_part *parts, size_t count,
                                       recsep_error *error);
RECSEP_API recsep_status recsep_use_part(recsep_reader *reader, const recsep_part *part,
                                         recsep_error *error);
RECSEP_API void recsep_part_init(recsep_part *part, uint64_t start, uint64_t end);
/* Takes all the parts of a file, in order. Returns how many are pending. */
RECSEP_API size_t recsep_combine(recsep_part *parts, size_t count);

/* ---- Tasks for a cluster ---- */

typedef struct recsep_task_sizes {
    uint64_t most_bytes;   /* in one task */
    uint64_t open_cost;    /* what opening a file is worth in bytes */
    uint64_t fewest_tasks; /* tasks shrink to reach this number, but not below `open_cost` */
} recsep_task_sizes;

typedef enum recsep_slice_kind {
    RECSEP_SLICE_FILE,  /* all of it. Only these share a task */
    RECSEP_SLICE_RANGE, /* for the option `range` */
    RECSEP_SLICE_PART,  /* for recsep_part_init. A file's parts run through the first pass */
    RECSEP_SLICE_BEFORE /* a part that lies before the shard, which no task reads */
} recsep_slice_kind;

typedef struct recsep_slice {
    recsep_slice_kind kind;
    size_t task; /* from 0, in order */
    size_t file;
    uint64_t start;
    uint64_t end;
} recsep_slice;

/* Cuts large files and packs small ones. It applies the reader's `shard`, which a task's reader
 * must then lack. With NULL for `splittings`, it gives a slice for each file that needs
 * recsep_inspect; a second call takes those answers, and any value for the other files. Free the
 * slices with `free`. */
RECSEP_API recsep_status recsep_plan_tasks(const recsep_reader *reader,
                                           const recsep_task_sizes *task_sizes,
                                           const uint64_t *file_sizes,
                                           const recsep_splitting *splittings, size_t file_count,
                                           recsep_slice **slices, size_t *count,
                                           recsep_error *error);

/* Some consecutive parts of a file. */
typedef struct recsep_pass_task {
    size_t first;
    size_t count;
} recsep_pass_task;

/* Combines all the parts of a file, and names the tasks of a round of its first pass, from round 0.
 * `tasks` needs room for one for each part. The pass is over when there is none. For parts fresh
 * from recsep_part_init, it names every task that the round could need. */
RECSEP_API size_t recsep_plan_pass(recsep_part *parts, size_t count, unsigned round,
                                   recsep_pass_task *tasks);
/* Does one such task. Copy its parts back among the others before the next round. */
RECSEP_API recsep_status recsep_run_pass(recsep_reader *reader, recsep_part *parts, size_t count,
                                         recsep_error *error);

/* ---- For front ends ---- */

typedef enum recsep_option_type {
    RECSEP_TYPE_FLAG,
    RECSEP_TYPE_BYTES, /* a command line gives these with escapes */
    RECSEP_TYPE_TEXT,  /* a regex, a name, a range or a time */
    RECSEP_TYPE_NUMBER,
    RECSEP_TYPE_SIZE,
    RECSEP_TYPE_CHOICE
} recsep_option_type;

typedef enum recsep_option_group {
    RECSEP_GROUP_RULE,      /* what a record is */
    RECSEP_GROUP_SELECTION, /* drops or alters records */
    RECSEP_GROUP_INPUT,
    RECSEP_GROUP_TUNING, /* never changes the records */
    RECSEP_GROUP_TABLE,  /* fields and their types */
    /* Those of the writer. */
    RECSEP_GROUP_FORMAT,  /* how a record becomes bytes */
    RECSEP_GROUP_STORAGE, /* parts and codecs */
    RECSEP_GROUP_CALLER   /* for a front end to choose */
} recsep_option_group;

typedef struct recsep_option_info {
    const char *name;
    char letter; /* or 0 */
    recsep_option_type type;
    recsep_option_group group;
    const char *argument; /* "BYTES", or a choice's "drop|end|start"; NULL for a flag */
    const char *fallback; /* the default, in words, or NULL */
    const char *help;
    const char *aliases; /* Hadoop's and Spark's names, separated by spaces, or NULL */
    bool repeats;        /* it may be given more than once, and all apply */
} recsep_option_info;

/* The option table. Both give NULL where there is no such option. */
RECSEP_API const recsep_option_info *recsep_option_at(size_t index);
RECSEP_API const recsep_option_info *recsep_option_find(const char *name);

/* The value as it was last set, followed by a NUL; or NULL if it is unset or a false flag. */
RECSEP_API const char *recsep_get(const recsep_options *options, const char *name, size_t *size);

/* Whether the options choose a rule, such as `delimiter`, and do not leave it at lines. */
RECSEP_API bool recsep_chooses_rule(const recsep_options *options);

/* What recsep_is_table will say of a reader with these options. */
RECSEP_API bool recsep_chooses_table(const recsep_options *options);

/* The writer's table, and a value as it was set, or NULL. A choice is spelt as in its row. */
RECSEP_API const recsep_option_info *recsep_writer_option_at(size_t index);
RECSEP_API const char *recsep_writer_get(const recsep_writer *writer, const char *name);

/* A batch's path as the writer's column `path` would hold it, for JSON without the quotes. It lasts
 * until the writer's next call. NULL when out of memory. */
RECSEP_API const char *recsep_writer_path(recsep_writer *writer, const recsep_batch *batch);

/* Writes all of it, even to a descriptor that does not block, or returns false with errno set. A
 * signal handler may call it. */
RECSEP_API bool recsep_write_fully(int descriptor, const void *data, size_t size);

/* For highlighting: fills `edges` with the start and end of each non-empty match, in `text`, of the
 * reader's last `contains` or `match`, as `option` says. Returns how many; any thread may call it.
 */
RECSEP_API size_t recsep_find_matches(const recsep_reader *reader, const char *option,
                                      const char *text, size_t size, size_t (*edges)[2],
                                      size_t capacity);

/* Parses "128M" and the like. */
RECSEP_API bool recsep_parse_size(const char *text, uint64_t *size);

/* Writes `text` as it may go to a terminal: control characters and invalid UTF-8 become escapes.
 * Stops at a whole character when `capacity` is near, adds a NUL, and returns the length. */
RECSEP_API size_t recsep_printable(char *out, size_t capacity, const char *text, size_t size);

RECSEP_API const char *recsep_version(void);
/* "avx2", "sse2", "neon" or "portable". The environment variable RECSEP_KERNEL forces one. */
RECSEP_API const char *recsep_kernel(void);

#ifdef __cplusplus
}
#endif
#endif
