/* Asks the real reader whether bytes give just the records that they were made of. They may not: a
 * regex can look past its match, a delimiter can be missing or can take in what follows it, and a
 * file can start like a byte-order mark, an archive or a compressed stream. */
#ifndef RS_READ_BACK_H
#define RS_READ_BACK_H

#include "codec/encoder.h"

/* What a file is taken for depends on its name, and on no more of it than this. */
#define RS_HEAD_SIZE (4 * RS_KIB)

/* A copy of some records with the text around them, end to end. It starts zeroed. */
typedef struct rs_excerpt {
    rs_buffer bytes; /* after a byte-order mark, so that they cannot be taken for one */
    rs_buffer values;
} rs_excerpt;

typedef struct rs_extent {
    size_t at, size;
} rs_extent;

/* Adds the batch's bytes at `place`, which hold its records from `first` up to `stop`. */
bool rs_excerpt_add(rs_excerpt *excerpt, const recsep_batch *batch, size_t first, size_t stop,
                    rs_extent place, recsep_error *error);
bool rs_excerpt_add_text(rs_excerpt *excerpt, rs_bytes text, recsep_error *error);
rs_bytes rs_excerpt_text(const rs_excerpt *excerpt);
/* Keeps so many records, and so many bytes of the text. */
void rs_excerpt_shorten(rs_excerpt *excerpt, size_t count, size_t size);
void rs_excerpt_free(rs_excerpt *excerpt);

static inline size_t rs_excerpt_count(const rs_excerpt *excerpt) {
    return excerpt->values.size / sizeof(rs_extent);
}

/* Where a record lies in the text. */
static inline rs_extent rs_excerpt_value(const rs_excerpt *excerpt, size_t i) {
    return ((const rs_extent *)excerpt->values.data)[i];
}

/* A run of records, in little space. */
typedef struct rs_digest {
    uint64_t count, sizes;
} rs_digest;

static inline void rs_digest_add(rs_digest *digest, size_t size) {
    digest->count++;
    digest->sizes = (digest->sizes ^ size) * 0x100000001B3U;
}

typedef struct rs_read_back {
    recsep_options *for_records, *for_head, *for_file;
    const rs_encoder *encoder;
    rs_buffer stored;
    bool has_marks;
    bool out_of_memory; /* from then on, nothing reads back */
} rs_read_back;

/* The bytes are to be read by the rule of `input` or, unless `by_rule`, at `delimiter`; or if that
 * is unset, as lines. A table's quote and escape are left out. It starts zeroed. Free it even if
 * this fails. */
bool rs_read_back_init(rs_read_back *check, const recsep_options *input, bool is_table,
                       bool by_rule, rs_bytes delimiter, const rs_encoder *encoder,
                       recsep_error *error);
void rs_read_back_free(rs_read_back *check);

/* Whether a file that held just the excerpt would give its records, whatever its head looks like.
 * If not, sets `right` to how many come out before the first that is wrong. */
bool rs_records_read_back(rs_read_back *check, const rs_excerpt *excerpt, size_t *right);

/* The same for a slice, read where it lies. It also fails if the slice starts like a mark. */
bool rs_slice_reads_back(rs_read_back *check, const recsep_batch *slice);

/* Whether a file of this name, in the codec, that started with `head`, would be read as those
 * bytes. No more than `lead` of them may be passed over as a mark. */
bool rs_head_reads_back(rs_read_back *check, const char *name, rs_bytes head, uint64_t lead);

/* Reads a whole file. Sets `error` if that fails for another cause than what it holds. */
bool rs_file_reads_back(rs_read_back *check, const char *name, int descriptor, rs_digest wanted,
                        bool *same, recsep_error *error);

#endif
