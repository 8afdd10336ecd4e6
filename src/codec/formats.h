/* What a file's first bytes and its name say that it holds. */
#ifndef RS_FORMATS_H
#define RS_FORMATS_H

#include "codec/codec.h"

/* At most one of the first two is set, and neither for text. */
typedef struct rs_stored_format {
    const rs_codec *codec;
    const char *other; /* "a Parquet file". It is refused, unless it is an archive */
    rs_archive_kind archive;
} rs_stored_format;

/* Looks at up to RS_SIGNATURE_SPAN bytes. Sets `format` only on RS_YES. `name` settles which of two
 * codecs with the same signature it is. */
bool rs_format_by_signature(rs_bytes head, rs_bytes name, rs_stored_format *format,
                            rs_answer *answer, recsep_error *error);

/* Also takes off the name an extension that it knows. `is_decoded` says that a codec has given the
 * bytes. */
rs_stored_format rs_format_by_name(rs_bytes *name, bool is_decoded);

/* Whether the name ends in one of the codec's extensions. */
bool rs_codec_suits_name(const rs_codec *codec, rs_bytes name);

/* For a value of the option `compression` that names a codec. */
const rs_codec *rs_codec_named(int compression);

#endif
