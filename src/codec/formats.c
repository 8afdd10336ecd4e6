#include "codec/formats.h"

#include <strings.h>

#define TAR_NAME_SIZE ((size_t)100)
#define LEAST_PADDING 4
#define TAR_CHECKSUM_AT 148
#define TAR_CHECKSUM_SIZE 8
#define TAR_MAGIC_AT 257
#define BINARY_SAMPLE ((size_t)24)

#define ADDRESS(id, name) &rs_##id,
static const rs_codec *const codecs[] = {RS_CODECS(ADDRESS)};

const rs_codec *rs_codec_named(int compression) {
    return codecs[compression - RS_FIRST_CODEC];
}

const char *rs_codec_name(const rs_codec *codec) {
#define NAME(id, name) name,
    static const char *const names[] = {RS_CODECS(NAME)};
    size_t i = 0;
    while (i + 1 < RS_LENGTH(codecs) && codecs[i] != codec)
        i++;
    return names[i];
}

rs_answer rs_starts_with(rs_bytes head, const char *signature, size_t size) {
    for (size_t at = 0; at < size; at++) {
        if (at == head.size)
            return RS_MAYBE;
        if (head.data[at] != (uint8_t)signature[at])
            return RS_NO;
    }
    return RS_YES;
}

rs_answer rs_starts_skippable_frame(rs_bytes head) {
    if (!head.size)
        return RS_MAYBE;
    if ((head.data[0] & 0xF0) != 0x50)
        return RS_NO;
    return rs_starts_with((rs_bytes){head.data + 1, head.size - 1}, "\x2A\x4D\x18", 3);
}

/* ---- Confirming a signature that text could start with ---- */

/* Text may be delimited by NULs or by other control bytes, but hardly by both so soon. */
static rs_answer has_binary_numbers(rs_bytes head) {
    rs_bytes sample = {head.data, RS_MIN(head.size, BINARY_SAMPLE)};
    for (size_t at = 0; at < sample.size; at++)
        if (sample.data[at] && rs_is_control(sample.data[at]) && rs_holds(sample, 0))
            return RS_YES;
    return sample.size < BINARY_SAMPLE ? RS_UNLIKELY : RS_NO;
}

/* Each key follows its length. Iceberg puts a long "schema" before Avro's own keys. */
static rs_answer has_avro_key(rs_bytes head) {
    static const char *const keys[] = {"\026avro.schema", "\024avro.codec", "\014schema"};
    for (size_t i = 0; i < RS_LENGTH(keys); i++)
        if (memmem(head.data, head.size, keys[i], strlen(keys[i])))
            return RS_YES;
    return RS_UNLIKELY;
}

/* A name that is padded with NULs. */
static bool starts_like_tar_header(rs_bytes head) {
    size_t size = RS_MIN(head.size, TAR_NAME_SIZE);
    size_t length = size ? strnlen((const char *)head.data, size) : 0;
    for (size_t at = length; at < size; at++)
        RS_TRY(!head.data[at]);
    return length && length + LEAST_PADDING <= size;
}

/* The checksum is the header's sum, in octal, with spaces in its own place. */
static rs_answer is_tar_header(rs_bytes head) {
    if (head.size < RS_SIGNATURE_SPAN)
        return starts_like_tar_header(head) ? RS_MAYBE : RS_UNLIKELY;
    /* The oldest format has no magic, and nor has a volume's label. */
    if (memcmp(head.data + TAR_MAGIC_AT, "ustar", 5) != 0 && !starts_like_tar_header(head))
        return RS_NO;
    char stated[TAR_CHECKSUM_SIZE + 1] = {0};
    memcpy(stated, head.data + TAR_CHECKSUM_AT, TAR_CHECKSUM_SIZE);
    unsigned long sum = 0;
    for (size_t at = 0; at < RS_SIGNATURE_SPAN; at++)
        sum += at - TAR_CHECKSUM_AT < TAR_CHECKSUM_SIZE ? ' ' : head.data[at];
    return strtoul(stated, NULL, 8) == sum ? RS_YES : RS_NO;
}

/* Read as text, these would give records of nonsense. Pictures, sound and programs are left out:
 * they hold no records to lose, and cutting such a file at a marker is a fair use. */
#define SIGNATURE(bytes) .signature = (bytes), .size = sizeof(bytes) - 1
static const struct other_format {
    const char *what;
    const char *extension;
    const char *signature;
    size_t size;
    rs_answer (*confirm)(rs_bytes head);
    rs_archive_kind archive;
} others[] = {
    {"a zip archive", ".zip", SIGNATURE("PK\3\4"), .archive = RS_ZIP},
    {"a zip archive", ".jar", SIGNATURE("PK\5\6"), .archive = RS_ZIP},
    {"a zip archive", SIGNATURE("PK\7\10PK"), .archive = RS_ZIP},
    {"a tar archive", ".tar", SIGNATURE(""), is_tar_header, RS_TAR},
    {"a 7z archive", ".7z", SIGNATURE("7z\xBC\xAF\x27\x1C")},
    {"a RAR archive", ".rar", SIGNATURE("Rar!\x1A\7")},
    {"an lzop file", ".lzo", SIGNATURE("\x89LZO\0\r\n")},
    {"LZO data", .extension = ".lzo_deflate"},
    {"an lzip file", ".lz", SIGNATURE("LZIP\1"), has_binary_numbers},
    {"LZW data from compress", ".Z", SIGNATURE("\x1F\x9D")},
    {"Brotli data", .extension = ".br"},
    {"framed Snappy data", ".sz", SIGNATURE("\xFF\6\0\0sNaPpY")},
    {"snappy-java data", SIGNATURE("\x82SNAPPY\0")},
    {"lz4-java data", SIGNATURE("LZ4Block"), has_binary_numbers},
    {"a Parquet file", ".parquet", SIGNATURE("PAR1\x15")},
    {"an encrypted Parquet file", SIGNATURE("PARE"), has_binary_numbers},
    {"an ORC file", ".orc", SIGNATURE("ORC"), has_binary_numbers},
    {"an ORC file", SIGNATURE("ORC\10\3\20\3")}, /* with no rows */
    {"an Avro file", ".avro", SIGNATURE("Obj\1"), has_avro_key},
    {"an Arrow file", SIGNATURE("ARROW1\0\0")},
    {"a Hadoop SequenceFile", SIGNATURE("SEQ\6")},
    {"an SQLite database", SIGNATURE("SQLite format 3\0")},
    {"an archive from pg_dump", SIGNATURE("PGDMP\1"), has_binary_numbers},
    {"an old Microsoft Office file", SIGNATURE("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")},
    {"an HDF5 file", SIGNATURE("\x89HDF\r\n\x1A\n")},
    {"a NumPy array", SIGNATURE("\x93NUMPY")},
};

/* With its dot. It is empty if there is none. */
static rs_bytes extension_of(rs_bytes name) {
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    return (rs_bytes){dot, dot ? (size_t)(name.data + name.size - dot) : 0};
}

/* Case counts only in ".Z". */
static bool is_extension(rs_bytes found, const char *extension) {
    return extension && found.size > 1 && (found.data[1] | 0x20) == (extension[1] | 0x20) &&
           strlen(extension) == found.size &&
           (rs_lower(extension[1]) == extension[1] ? strncasecmp : strncmp)(
               (const char *)found.data, extension, found.size) == 0;
}

static bool is_codec_extension(rs_bytes found, const rs_codec *codec) {
    for (const char *const *extension = codec->extensions; *extension; extension++)
        if (is_extension(found, *extension))
            return true;
    return false;
}

bool rs_codec_suits_name(const rs_codec *codec, rs_bytes name) {
    return is_codec_extension(extension_of(name), codec);
}

bool rs_format_by_signature(rs_bytes head, rs_bytes name, rs_stored_format *format,
                            rs_answer *answer, recsep_error *error) {
    head.size = RS_MIN(head.size, RS_SIGNATURE_SPAN);
    *format = (rs_stored_format){0};
    *answer = RS_NO;
    for (size_t i = 0; i < RS_LENGTH(codecs); i++) {
        const rs_codec *codec = codecs[i];
        rs_answer one = codec->recognize ? codec->recognize(head) : RS_NO;
        RS_TRY(one == RS_NO || !codec->confirm || codec->confirm(head, &one, error));
        *answer = RS_MAX(*answer, one);
        if (one == RS_YES && (!format->codec || rs_codec_suits_name(codec, name)))
            format->codec = codec;
    }
    for (size_t i = 0; i < RS_LENGTH(others) && *answer != RS_YES; i++) {
        const struct other_format *row = &others[i];
        if (row->size && head.size && head.data[0] != (uint8_t)row->signature[0])
            continue;
        rs_answer one = row->signature ? rs_starts_with(head, row->signature, row->size) : RS_NO;
        if (one == RS_YES && row->confirm)
            one = row->confirm(head);
        if (one == RS_YES)
            *format = (rs_stored_format){.other = row->what, .archive = row->archive};
        /* A refusal loses nothing by coming late, and "PK" is text. */
        bool may_be_late = !row->archive || head.size <= 2;
        *answer = RS_MAX(*answer, one == RS_MAYBE && may_be_late ? RS_UNLIKELY : one);
    }
    return true;
}

rs_stored_format rs_format_by_name(rs_bytes *name, bool is_decoded) {
    rs_bytes found = extension_of(*name);
    rs_stored_format format = {0};
    /* The last counts, so that ".lz4" with no signature means Hadoop's blocks. */
    for (size_t i = 0; found.size && i < RS_LENGTH(codecs); i++)
        if (is_codec_extension(found, codecs[i]))
            format.codec = codecs[i];
    for (size_t i = 0; found.size && i < RS_LENGTH(others); i++)
        if (is_extension(found, others[i].extension))
            format = (rs_stored_format){.other = others[i].what, .archive = others[i].archive};
    static const char *const compressed_tars[] = {".tgz", ".tbz2", ".txz", ".tzst"};
    for (size_t i = 0; is_decoded && i < RS_LENGTH(compressed_tars); i++)
        if (is_extension(found, compressed_tars[i]))
            format = (rs_stored_format){.other = "a tar archive", .archive = RS_TAR};
    if (format.codec || format.other)
        name->size -= found.size;
    return format;
}
