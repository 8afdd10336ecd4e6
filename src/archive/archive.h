/* Lists the members of a tar or a zip that are to be read, in stored order. */
#ifndef RS_ARCHIVE_H
#define RS_ARCHIVE_H

#include "archive/member.h"
#include "archive/wanted.h"
#include "archive/zip_directory.h"

typedef struct rs_archive {
    const rs_source *source;
    const rs_member *as_member; /* if it is one of another archive */
    rs_feed *feed;
    rs_unpacker *unpacker; /* or NULL, if `directory` lists it */
    rs_zip_directory directory;
    rs_wanted by_path, by_option;
    rs_buffer path;   /* of the latest entry */
    size_t member_at; /* see rs_input */
    bool has_members; /* wanted or not */
    bool has_links;   /* that were wanted */
} rs_archive;

/* Whether its bytes must come from its decoder, as a feed. */
static inline bool rs_archive_needs_feed(const rs_decoder *decoder) {
    return decoder->codec || rs_source_is_stream(decoder->source);
}

/* For a decoder that has found an archive. The archive starts zeroed; close it even if this fails.
 */
bool rs_archive_open(rs_archive *archive, const rs_decoder *decoder, const rs_member *as_member,
                     rs_feed *feed, recsep_error *error);
void rs_archive_close(rs_archive *archive);

/* Gives a member for the caller to release, or NULL at the end. */
bool rs_archive_next(rs_archive *archive, rs_member **member, recsep_error *error);

/* After the end: a path that braces spelt out and that was not met, or NULL. */
static inline const char *rs_archive_missing_name(const rs_archive *archive) {
    const char *missing = rs_wanted_missing(&archive->by_path);
    return missing ? missing : rs_wanted_missing(&archive->by_option);
}

/* After the end: whether a glob, or such a path in one, matched no member. */
static inline bool rs_archive_none_matched(const rs_archive *archive) {
    return rs_wanted_none_matched(&archive->by_path) ||
           rs_wanted_none_matched(&archive->by_option) || rs_archive_missing_name(archive);
}

/* After the end. With a glob, the function above says so instead. */
static inline bool rs_archive_is_all_hidden(const rs_archive *archive) {
    return archive->has_members && !archive->by_path.choices.size &&
           !archive->by_option.choices.size && !archive->by_option.has_matched;
}

#endif
