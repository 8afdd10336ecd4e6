/* A file's way from stored bytes to text, and a plain reader of it on one thread: for finding
 * where a range starts, and for the first pass. */
#ifndef RS_SERIAL_READER_H
#define RS_SERIAL_READER_H

#include "range/plan.h"
#include "scan/xml_root.h"
#include "text/text.h"

typedef struct rs_text_source {
    rs_source source;
    rs_decoder decoder;
    rs_text text;
    rs_root_watch root; /* whoever takes the text in order shows it to this */
} rs_text_source;

/* After the source is open. */
bool rs_text_source_open(rs_text_source *text_source, const rs_plan *plan, unsigned threads,
                         recsep_error *error);
void rs_text_source_close(rs_text_source *text_source);

typedef struct rs_serial_reader {
    const rs_plan *plan;
    rs_text_source *text_source;
    rs_workspace *workspace;
    recsep_error *error;
    rs_piece piece;
    rs_sink sink;
    rs_bytes bytes; /* in `held`, or in the piece if all fitted before that */
    rs_buffer held;
    bool in_piece;
    int64_t base; /* the offset of `bytes` */
    bool from_start, ended;
    bool damaged;      /* the last step could not read or decode the file */
    uint64_t head_end; /* the stored byte after those that showed what the text is */
    int64_t edges[2];  /* the offsets of the decoder's edges; RS_TO_THE_END until reached */
    size_t step;
} rs_serial_reader;

rs_serial_reader rs_serial_new(const rs_plan *plan, rs_text_source *text_source,
                               rs_workspace *workspace, recsep_error *error);
void rs_serial_free(rs_serial_reader *serial);

/* Reads the head, and says whether a range other than the first can own records. */
bool rs_serial_head(rs_serial_reader *serial, bool *splittable);
bool rs_serial_rewind(rs_serial_reader *serial);

/* Adds the next piece. Pieces grow as the reader goes on, and start small again past the last edge.
 */
bool rs_serial_step(rs_serial_reader *serial);
void rs_serial_forget_before(rs_serial_reader *serial, int64_t offset);
/* Makes sure that the bytes are those of `held`. */
bool rs_serial_hold(rs_serial_reader *serial);
rs_window rs_serial_window(const rs_serial_reader *serial);

/* Scans up to an offset, and adds the records that end on the way to `count`. */
bool rs_serial_scan(rs_serial_reader *serial, rs_state *state, int64_t limit, uint64_t *count);

/* Jumps to the text that leads up to the first edge, and reads at least `wanted` bytes of it. With
 * `pinned`, it goes back until the rule is sure of that state. Offsets then count from the edge.
 * Leaves `found` false where it would be as well to come from the start. */
bool rs_serial_lead_in(rs_serial_reader *serial, size_t wanted, rs_state *pinned, bool *found);

#endif
