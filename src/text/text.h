/* Turns decompressed pieces, in order, into the text that the rules cut. */
#ifndef RS_TEXT_H
#define RS_TEXT_H

#include "base/settings.h"
#include "simd/kernel.h"
#include "text/converter.h"

typedef enum rs_text_mode {
    RS_TEXT_UNDECIDED, /* the bytes so far could be the start of a mark */
    RS_TEXT_AS_IS,
    RS_TEXT_CHECKED,
    RS_TEXT_REPAIRED,
    RS_TEXT_CONVERTED
} rs_text_mode;

/* So many first bytes show text that is UTF-16 with no mark. */
#define RS_WIDE_SAMPLE 16

typedef struct rs_text {
    const rs_settings *settings;
    const rs_kernel *kernel;
    rs_text_mode mode;
    unsigned mark;        /* the length of the UTF-8 mark that the text starts with */
    bool begun;           /* some text has come out */
    bool joined;          /* it was entered in the middle, perhaps of a character */
    bool looks_wide;      /* like UTF-16 with no mark */
    const char *encoding; /* from rs_encoding_name, or NULL */
    rs_converter converter;
    uint64_t taken;
    uint8_t held[RS_LONGEST_CHARACTER];
    size_t held_size;
    uint8_t head[RS_WIDE_SAMPLE];
    bool past_head;
    rs_piece spare;
} rs_text;

/* Checks the name, and that the options which are sought in the text can occur in it. */
bool rs_text_check_encoding(const rs_settings *settings, recsep_error *error);

void rs_text_init(rs_text *text, const rs_settings *settings, const rs_kernel *kernel);
void rs_text_close(rs_text *text);

/* Goes on from elsewhere in the same input, whose offsets must be stable. */
void rs_text_jump(rs_text *text, uint64_t offset);

/* Most encodings carry nothing from one character to the next, so once the text is being converted,
 * any thread may convert a piece ahead of its turn, from where a character seems to start. That
 * stands if the bytes before it end with a whole one. */
void rs_text_convert_ahead(const rs_text *text, rs_piece *piece);

/* After a failure, the piece holds the text that precedes the fault. */
bool rs_text_accept(rs_text *text, rs_piece *piece, recsep_error *error);

/* If so, the text's offsets are not the input's, and a range cannot find its place. */
static inline bool rs_text_moves_offsets(const rs_text *text) {
    return text->mode >= RS_TEXT_REPAIRED;
}

#endif
