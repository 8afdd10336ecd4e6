/* What a kernel is given of a bzip2 block. */
#ifndef RS_SIMD_BZIP2_H
#define RS_SIMD_BZIP2_H

#include "base/common.h"

#define RS_BZIP2_MOST_CODES 6
#define RS_BZIP2_MOST_SYMBOLS 258
#define RS_BZIP2_LONGEST_CODE 20
#define RS_BZIP2_GROUP 50 /* symbols in a row that share a code */
#define RS_BZIP2_QUICK_BITS 11
#define RS_BZIP2_NOT_QUICK 0xFF00

/* Bytes that may be read after a block's bits, or after its text. */
#define RS_BZIP2_PADDING ((size_t)192)
/* Rows that may be written after the most that are allowed. */
#define RS_BZIP2_ROW_SLACK ((size_t)1024)

/* A Huffman code. Symbols 0 and 1 are the digits of a run's length. Any other is one more than a
 * place in the list of recent bytes, but for the last, which ends the block. */
typedef struct rs_bzip2_code {
    /* By the next bits: a length, and above it a symbol that is neither the last nor over 254. */
    uint16_t quick[1 << RS_BZIP2_QUICK_BITS];
    /* By length, with codes padded to the longest: where its codes end, and its symbols start. */
    uint32_t ends[RS_BZIP2_LONGEST_CODE + 1];
    uint16_t firsts[RS_BZIP2_LONGEST_CODE + 1];
    uint16_t symbols[RS_BZIP2_MOST_SYMBOLS]; /* in their codes' order */
} rs_bzip2_code;

typedef struct rs_bzip2_symbols {
    const uint8_t *data;
    size_t from, to; /* in bits */
    const rs_bzip2_code *codes;
    const uint8_t *selectors; /* each group's code */
    size_t groups;
    unsigned last_symbol;
    uint8_t used[256]; /* the block's bytes, in order */

    /* Out, for each of the sorted rotations: its last byte, and above that the number of earlier
     * rows that end in the same. */
    uint32_t *rows;
    size_t most_rows;
    uint32_t next_rows[256]; /* out: what one more row would be, by its byte */
} rs_bzip2_symbols;

/* Four equal bytes are followed by the number of further copies. */
#define RS_BZIP2_RUN 4

#endif
