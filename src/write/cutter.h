/* Passes records on to a destination, and decides where its parts end. Each file that it lets be
 * named reads back as the records that went into it.
 *
 * It takes slices. A slice is a batch whose bytes from `raw_start` to `raw_end` are to be written,
 * and whose records are those that a reader should find in them: the input's own, or a formatter's.
 * A unit is a record with the text that follows it, up to the next. Parts end between units.
 *
 * The input's own bytes read back by themselves, so only a part's start and end are checked, and
 * the place where two files meet. A formatter's are checked throughout. */
#ifndef RS_CUTTER_H
#define RS_CUTTER_H

#include "base/file_id.h"
#include "engine/reader.h"
#include "table/header.h"
#include "write/destination.h"
#include "write/format.h"
#include "write/read_back.h"

typedef struct rs_cutter {
    /* These stay as they begin. */
    rs_destination *out;
    const rs_write_options *options;
    bool raw;
    rs_ending ending;      /* of the rule that reads the parts */
    bool literal;          /* that rule finds a delimiter by the bytes up to its end alone */
    bool sound;            /* a table's rows, which read back wherever they are put */
    bool one_header;       /* that serves all files */
    bool parts_by_file;    /* no two files share a part */
    bool checks_slices;    /* every record */
    bool checks_files;     /* each again as a whole */
    const rs_table *table; /* if the parts are read as one */
    uint64_t part_size, total_records;
    rs_read_back check;

    /* The part being written. Counts of records leave out headers. */
    uint64_t in_part;
    rs_buffer head;      /* its first bytes, up to RS_HEAD_SIZE */
    size_t head_checked; /* so many of those, which may be yet to come, are known to read back */
    uint64_t lead;       /* the bytes before its first record, or UINT64_MAX until that comes */
    rs_excerpt last;     /* its last unit, if that is kept */
    rs_digest digest;
    rs_header first_rows; /* what a table's reader would make of them, if there is no header */

    /* The input. */
    rs_file_id file;
    uint64_t offset;         /* of the slice in its file, if `raw` */
    uint64_t header_records; /* of the next file; for a table, the writer sets it */
    uint64_t header_left;
    rs_excerpt header;
    uint64_t records, records_before_slice;
    size_t refused_in_a_row;
    bool refused_a_cut;
} rs_cutter;

/* `format` is NULL for the input's own bytes. The cutter starts zeroed, but for `total_records`.
 * Free it even if this fails. */
bool rs_cutter_init(rs_cutter *cutter, rs_destination *out, const rs_format *format,
                    const recsep_reader *reader, recsep_error *error);
void rs_cutter_free(rs_cutter *cutter);

/* `joint` goes before the slice, unless a part starts there. */
bool rs_cutter_add(rs_cutter *cutter, const recsep_batch *slice, rs_bytes joint,
                   recsep_error *error);

/* Ends the last file, and adds the empty parts that `parts` asks for. */
bool rs_cutter_finish(rs_cutter *cutter, recsep_error *error);

/* Puts the place of a record before the cause: its file and offset if the batch has those, and else
 * its `number` among all that are written. Returns false. */
bool rs_fail_at_record(const recsep_batch *batch, size_t i, uint64_t number, recsep_error *error);

#endif
