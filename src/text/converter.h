/* Converts text to UTF-8 with iconv, so that the result does not depend on where pieces end. */
#ifndef RS_CONVERTER_H
#define RS_CONVERTER_H

#include "codec/piece.h"

#include <iconv.h>

/* The most bytes of UTF-8 that one byte usually becomes. */
#define RS_TEXT_GROWTH 3
/* No character or escape sequence is longer. */
#define RS_LONGEST_CHARACTER 16

/* Converting ahead starts at most so far into a piece. */
#define RS_LONGEST_SKIP 1024

typedef struct rs_converter {
    iconv_t state;
    const char *name;
    size_t unit;        /* the fewest bytes in a character */
    bool replaces;      /* invalid bytes */
    bool is_ebcdic;     /* known only if it replaces */
    bool restarts;      /* after any invalid bytes */
    bool keeps_ascii;   /* where iconv does not */
    bool is_stateless;  /* no character depends on one before it */
    bool just_replaced; /* and no byte has been taken since */
} rs_converter;

/* `name` is from rs_encoding_name, and must last. */
bool rs_converter_open(rs_converter *converter, const char *name, bool replaces,
                       recsep_error *error);
void rs_converter_close(rs_converter *converter);

/* Fills `out`, and sets `left` to the bytes at the piece's end that it did not take: a cut
 * character, or all from an invalid one if it sets `invalid`. Fails only for want of memory. */
bool rs_convert(rs_converter *converter, const rs_piece *piece, rs_piece *out, size_t *left,
                bool *invalid, recsep_error *error);

/* See rs_text_convert_ahead. */
void rs_convert_ahead(const rs_converter *converter, rs_piece *piece);

#endif
