/* The loops that look at every byte. kernel_body.h writes them once; each CPU's file supplies a few
 * primitives over 64 bytes and includes it. */
#ifndef RS_KERNEL_H
#define RS_KERNEL_H

#include "base/buffer.h"
#include "simd/bzip2.h"
#include "simd/deflate.h"
#include "simd/json.h"
#include "simd/xml.h"

typedef enum rs_probe_kind {
    RS_PROBE_ONE,      /* bytes[0] */
    RS_PROBE_TWO,      /* bytes[i] at at[i], for each i */
    RS_PROBE_TWIN,     /* the same, for two equal bytes; hits do not overlap */
    RS_PROBE_THREE,    /* as RS_PROBE_TWO */
    RS_PROBE_LINE_END, /* the first byte of LF, CR or CRLF */
    RS_PROBE_FOLDED,   /* as RS_PROBE_THREE, once bit 0x20 of the text is set */
    RS_PROBE_EITHER,   /* as RS_PROBE_THREE, for the first three bytes or for the next three */
    RS_PROBE_ANY,      /* any of the first four bytes */
    RS_PROBE_BLANK,    /* the last byte of a line end that no visible character follows */
    RS_PROBE_MARKUP,   /* "<!", "<?", or "<" or "</" and then bytes[0] */
} rs_probe_kind;

/* What to look for. Only the first five kinds heed `quote` and `escape`. */
typedef struct rs_probe {
    rs_probe_kind kind;
    uint8_t bytes[6];
    uint32_t at[6];
    uint32_t reach;  /* the furthest byte looked at, from a hit */
    uint32_t extent; /* bytes after a hit that must exist */
    bool quoted, escaped;
    bool checks_quotes; /* for those that open in mid-field */
    bool has_fields; /* for line ends: a quote opens only at a line's start, or after `separator` */
    uint8_t quote, escape, separator;
} rs_probe;

/* Besides control bytes, the quote and the comma, which are the usual ones. */
#define RS_RARER_FIELD_EDGES ";|:=~^"

/* Whether a quote straight after this byte is at a field's start. */
static inline bool rs_is_field_edge(const rs_probe *probe, uint8_t byte) {
    return byte < ' ' || byte == probe->quote || strchr("," RS_RARER_FIELD_EDGES, byte);
}

/* What quotes and escapes carry from one byte to the next. */
enum {
    RS_IN_QUOTES = 1,
    RS_HIDE_NEXT = 2,
    RS_HIDE_LF = 4,
    RS_MID_FIELD = 8 /* the open quote opened there */
};

/* Room that `hits` needs beyond one entry for each byte searched. */
#define RS_HIT_SLACK 16

typedef struct rs_search {
    const uint8_t *data;
    size_t size;             /* readable bytes; those beyond count as zeros */
    size_t from, to;         /* where hits may lie */
    uint32_t *hits;          /* NULL to count alone, for the first five kinds */
    unsigned slots;          /* hits to expect in 64 bytes; each search sets it for the next */
    unsigned hiding;         /* in; and out, less RS_MID_FIELD */
    bool at_field_start;     /* in: `from` is. Out, with `has_fields`: a quote at `to` would open */
    unsigned line_end_width; /* out, when listing: that of every line end before the last hit, or 0
                                if they differ */
    size_t last;             /* out, when counting: the last hit */
    bool doubtful;           /* out: a quote that follows no field edge hid a hit */
} rs_search;

/* What makes a row plain: it has `width` fields and neither special byte, and any quotes that are
 * followed are the first and last bytes of a field. */
typedef struct rs_field_probe {
    rs_bytes separator;
    uint8_t first; /* of its bytes, where it can stay in a register */
    bool overlaps; /* itself */
    size_t width;
    bool quoted; /* only for a separator of one byte */
    bool has_special;
    uint8_t quote, special[2];
} rs_field_probe;

/* Room that `edges` needs beyond its rows. */
#define RS_EDGE_SLACK 80

/* Added to the place of a row that is plain but for doubled quotes inside its quoted fields. */
#define RS_DOUBLED ((uint32_t)1 << 31)

/* After each row, 64 bytes and a separator's length can be read. */
typedef struct rs_row_cut {
    const uint8_t *data;
    const uint32_t *starts, *ends;
    size_t count;
    bool only_checks; /* `edges` may then be left unset, and RS_DOUBLED is not listed */
    /* Out, for each plain row: where each field starts, and where one more would. */
    uint32_t *edges;
    uint32_t *unplain; /* out: the places of the other rows. It has room for one more */
} rs_row_cut;

#define RS_MOST_CELLS 256
#define RS_CELLS_AT_A_TIME 4

/* One field of some rows. Empty cells follow, up to a multiple of RS_CELLS_AT_A_TIME. 24 bytes can
 * be read at each text. */
typedef struct rs_cell_list {
    size_t count;
    const uint8_t *texts[RS_MOST_CELLS];
    uint32_t sizes[RS_MOST_CELLS];
    bool nulls[RS_MOST_CELLS]; /* no kernel looks at these */
} rs_cell_list;

/* In bytes, with its sign and mark. Its whole part is at most 15 of them. */
#define RS_LONGEST_PLAIN_FRACTION 20

/* A plain number is perhaps a minus, and digits; then, if there is a `mark`, perhaps that and more
 * digits. */
typedef struct rs_spelling {
    uint8_t mark;
    uint8_t most_digits; /* from 15 to 19. A fraction's leading zeros do not count */
    bool takes_codes;    /* such as 007 */
} rs_spelling;

typedef struct rs_numbers {
    /* With no mark, the number itself. With one, it is `digits` over a power of ten, whose exponent
     * is in `scales` with the sign as the top bit. Both are 0 for the cells that are not plain. */
    uint64_t digits[RS_MOST_CELLS], scales[RS_MOST_CELLS];
    uint16_t others[RS_MOST_CELLS]; /* the places of those, less the empty ones */
    size_t other_count;
} rs_numbers;

typedef struct rs_kernel {
    const char *name;
    size_t (*search)(const rs_probe *probe, rs_search *search);
    /* A length up to which the text is valid but for a character that may be cut there. */
    size_t (*skim_utf8)(const uint8_t *data, size_t size, bool *ascii);
    /* Returns how many rows are not plain. */
    size_t (*cut_rows)(const rs_field_probe *probe, const rs_row_cut *rows);
    void (*read_numbers)(const rs_cell_list *cells, rs_spelling spelling, rs_numbers *out);
    /* Returns how many rows there are: 0 for bad data, and SIZE_MAX for too many. */
    size_t (*read_bzip2_symbols)(rs_bzip2_symbols *block);
    /* Lists where each run's count is, which for the last may be at `size`. Returns how many. */
    size_t (*find_bzip2_runs)(const uint8_t *text, size_t size, uint32_t *counts);
    /* Stops before a step that the tables do not settle, and near the end of the input or room. */
    void (*inflate_steps)(const rs_inflate_tables *tables, rs_inflate_cursor *cursor);
    void (*fill_in)(const uint16_t *symbols, size_t count, const uint8_t *meanings, uint8_t *out);
    /* Goes to just after the bracket that brings the depth to 0, or the open string's end if it is
     * 0 already. Returns false if it comes to `to` first. */
    bool (*skip_json)(rs_json_walk *walk);
    /* Writes a value on one line, with no white space outside strings. Returns the end of that. */
    uint8_t *(*compact_json)(rs_bytes value, size_t readable, uint8_t *out);
    /* Goes to just after the first '>' or `also` that is outside quotes of both kinds. Returns
     * false if it comes to `to` first. */
    bool (*skip_tag)(rs_tag_walk *walk, size_t to, uint8_t also);
    /* Goes to `to`, at most RS_TAG_SLICE on, and returns how many stops it passed. They need the
     * room that hits do. */
    size_t (*list_tag_stops)(rs_tag_walk *walk, size_t to, uint32_t *stops);
} rs_kernel;

/* The best that this CPU runs, or the one that RECSEP_KERNEL names. NULL if that cannot run. */
const rs_kernel *rs_kernel_choose(recsep_error *error);

/* The length of the valid UTF-8 at the start. Clears `ascii` if that holds more than ASCII. */
size_t rs_utf8_valid(const rs_kernel *kernel, const uint8_t *data, size_t size, bool *ascii);

/* Appends the text with U+FFFD for each invalid sequence. */
bool rs_utf8_repair(const rs_kernel *kernel, const uint8_t *data, size_t size, rs_buffer *out,
                    recsep_error *error);

#endif
