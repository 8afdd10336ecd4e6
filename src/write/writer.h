/* The one writer. Records take this way:
 *
 *   excerpts      chooses among them, for grep
 *   format        a batch becomes bytes, a bounded slice at a time; row_format does it for columns
 *   send          adds headers and joints, and keeps the counts
 *   cutter        checks that they read back, and ends the parts; a descriptor has none
 *   destination   names and syncs files
 *   compressor    if there is a codec
 *   stream        writes
 *
 * Only matching, formatting and the compressing of blocks run on several threads at once. */
#ifndef RS_WRITER_H
#define RS_WRITER_H

#include "write/cutter.h"
#include "write/excerpts.h"
#include "write/headers.h"
#include "write/row_format.h"

#include <stdatomic.h>

typedef enum rs_writer_phase { RS_UNWRITTEN, RS_WRITING, RS_WRITTEN } rs_writer_phase;

struct recsep_writer {
    rs_write_options options;
    rs_writer_phase phase;
    bool counted; /* for `parts` */

    /* Gives the rule and the threads. If the caller brings the records, it is our own, and has no
     * inputs. */
    recsep_reader *reader;
    bool owns_reader;
    bool raw, checked;
    rs_format format;
    rs_row_format rows; /* if the format has any */
    rs_headers headers; /* if a table's records are written, each file's after its header */

    atomic_size_t added_ahead; /* by formatting, to the batches that wait for their turn */

    pthread_mutex_t lock; /* guards `phase` and the rest, while a reader's threads run */
    rs_excerpts excerpts;
    rs_cutter cutter;
    rs_destination destination;
    uint64_t records, left;
    uint64_t row_bytes;     /* of those records, with their delimiters */
    rs_tail tail;           /* of the last record */
    rs_buffer delimiter;    /* the last that a regex matched */
    rs_file_id headed_file; /* whose header was the last to be due, or RS_NO_FILE */
    rs_buffer joint, slice, bounds, shown;
    const char *warnings[3];
    size_t warning_count, warnings_taken;
    bool failed;
    recsep_error error;
};

/* The writer starts zeroed. */
void rs_writer_init(recsep_writer *writer);
void rs_writer_free(recsep_writer *writer);

bool rs_writer_check_unwritten(const recsep_writer *writer, recsep_error *error);

/* Starts the reader of a writer that has been set up, and opens the destination. */
bool rs_writer_start(recsep_writer *writer, rs_consumer consumer, recsep_error *error);

/* Finishes if all went well, and lets go of the files and the threads' tasks either way. A failure
 * of the writer's own is kept in its `error`. */
void rs_writer_end(recsep_writer *writer, bool input_is_whole);

/* Returns false, with that failure, if there was one. */
bool rs_writer_report(const recsep_writer *writer, recsep_error *error);

/* The message is a constant, and is given once. */
void rs_writer_warn(recsep_writer *writer, const char *message);

/* The rest are the public calls of the same names, in from_reader.c and from_caller.c. */

bool rs_write_count_first(recsep_writer *writer, recsep_reader *reader, recsep_error *error);
bool rs_write_all(recsep_writer *writer, recsep_reader *reader, const recsep_destination *to,
                  recsep_error *error);

bool rs_write_begin(recsep_writer *writer, const recsep_options *options,
                    const recsep_destination *to, recsep_error *error);
bool rs_write_batch(recsep_writer *writer, const recsep_batch *batch, recsep_error *error);
bool rs_write_end(recsep_writer *writer, recsep_error *error);

bool rs_write_begin_rows(recsep_writer *writer, const recsep_options *options,
                         const struct ArrowSchema *schema, const recsep_destination *to,
                         recsep_error *error);
bool rs_write_rows(recsep_writer *writer, const struct ArrowArray *rows, recsep_error *error);
bool rs_write_arrow(recsep_writer *writer, const recsep_options *options,
                    struct ArrowArrayStream *stream, const recsep_destination *to,
                    recsep_error *error);

#endif
