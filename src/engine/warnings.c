#include "engine/warnings.h"

#include <inttypes.h>

#define WARNINGS_PER_KIND 3
#define WARNINGS_OF_TOTALS 4
/* Each is lost data, so that many more are named. */
#define NAMED_BAD_FILES 1000
#define MOST_WARNINGS ((RS_ADVICE_KINDS + 1) * (WARNINGS_PER_KIND + 1) + WARNINGS_OF_TOTALS)

#define WARN(warnings, offset, ...)                                                                \
    rs_error_set(&(warnings)->list[(warnings)->count++], RECSEP_OK, offset, __VA_ARGS__)

/* The list is not zeroed, as touching its pages would take a small read a twentieth longer. */
bool rs_warnings_init(rs_warnings *warnings, const rs_settings *settings, recsep_error *error) {
    size_t most =
        (size_t)MOST_WARNINGS + (settings->bad_files ? NAMED_BAD_FILES : 0) +
        (settings->follow ? (size_t)(RS_ADVICE_KINDS - RS_TRUNCATED) * NAMED_BAD_FILES : 0);
    return (warnings->list = malloc(most * sizeof *warnings->list)) || rs_fail_memory(error);
}

void rs_warnings_free(rs_warnings *warnings) {
    free(warnings->list);
}

static void warn(rs_warnings *warnings, const rs_adviser *adviser, rs_advice_kind kind) {
    const rs_plan *plan = adviser->plan;
    rs_bytes delimiter = plan->settings->delimiter;
    switch (kind) {
    case RS_NEVER_MATCHES:
        WARN(warnings, RECSEP_UNKNOWN, "%s never occurs; %s", plan->rule->row->sought,
             adviser->has_crlf && rs_holds(delimiter, '\n') && !rs_holds(delimiter, '\r')
                 ? "it has LF and this file has CRLF, so write \\r\\n for each \\n, or use "
                   "paragraphs or a regex"
                 : "check the delimiter or rule, and the encoding; recsep sniff suggests them");
        break;
    case RS_LEADING_LINE_ENDS:
        WARN(warnings, RECSEP_UNKNOWN,
             "the records after the first start with a line end; set eol to "
             "make that part of the delimiter");
        break;
    case RS_UNCLOSED_ROOT:
        WARN(warnings, RECSEP_UNKNOWN,
             "the first element, <%s>, never closes; unless this is a "
             "fragment, the file is cut short",
             adviser->root->closing + 2);
        break;
    case RS_OPENS_AGAIN:
        WARN(warnings, RECSEP_UNKNOWN,
             "open occurs again inside a record, which still ends at the first close; for values "
             "or elements that nest, use json or xml");
        break;
    case RS_NO_MEMBER_MATCHES:
        WARN(warnings, RECSEP_UNKNOWN,
             "no member matches the glob, or a name in its braces; a glob takes the whole path in "
             "the archive, as **/*.csv does");
        break;
    case RS_ALL_MEMBERS_HIDDEN:
        WARN(warnings, RECSEP_UNKNOWN,
             "every member is left out, as it or its directory has a hidden name; name them in the "
             "path, or in members");
        break;
    case RS_HAS_LINKS:
        WARN(warnings, RECSEP_UNKNOWN, "some members are links, which are left out");
        break;
    case RS_TRUNCATED:
        WARN(warnings, RECSEP_UNKNOWN,
             "the file was truncated, and is read again from its start; records that were written "
             "just before that may be lost, which rotation by rename would prevent");
        break;
    case RS_FILE_MISSED:
        WARN(warnings, RECSEP_UNKNOWN,
             "a file of this name may have come and gone before it could be opened; any records "
             "in it are lost");
        break;
    case RS_WRITTEN_AFTER_ROTATION:
        WARN(warnings, RECSEP_UNKNOWN,
             "the file that had this name before has grown since it was left; those records are "
             "not read");
        break;
    case RS_LOOKS_WIDE:
        WARN(warnings, RECSEP_UNKNOWN,
             "this looks like UTF-16 with no byte-order mark; if so, set "
             "encoding to utf-16le or utf-16be");
        break;
    case RS_ADVICE_KINDS:
        break;
    }
}

static size_t most_named(size_t kind) {
    return kind < RS_TRUNCATED ? WARNINGS_PER_KIND : NAMED_BAD_FILES;
}

void rs_warn_of_advice(rs_warnings *warnings, const rs_adviser *adviser, unsigned advice,
                       const recsep_batch *batch) {
    for (rs_advice_kind kind = 0; kind < RS_ADVICE_KINDS; kind++) {
        if (!(advice >> kind & 1) || warnings->files[kind]++ >= most_named(kind))
            continue;
        warn(warnings, adviser, kind);
        rs_error_locate(&warnings->list[warnings->count - 1], batch->path, batch->file);
    }
}

void rs_warn_of_ambiguity(rs_warnings *warnings, const char *column, rs_ambiguity ambiguity) {
    size_t before = warnings->ambiguous_columns++;
    if (before == WARNINGS_PER_KIND)
        WARN(warnings, RECSEP_UNKNOWN,
             "more columns stay text for such reasons, from \"%.200s\" on", column);
    else if (before < WARNINGS_PER_KIND && ambiguity == RS_DAY_OR_MONTH_FIRST)
        WARN(warnings, RECSEP_UNKNOWN,
             "column \"%.200s\" stays text, as its dates could have the day or the month first; "
             "declare it in types as date 'dmy' or date 'mdy', or likewise as a timestamp",
             column);
    else if (before < WARNINGS_PER_KIND)
        WARN(warnings, RECSEP_UNKNOWN,
             "column \"%.200s\" stays text, as its commas could group thousands; if they come "
             "before fractions, set decimal-mark to a comma",
             column);
}

void rs_warn_of_bad_file(rs_warnings *warnings, const recsep_error *damage,
                         const recsep_error *earlier, const recsep_batch *batch) {
    if (warnings->bad_files++ >= NAMED_BAD_FILES)
        return;
    WARN(warnings, damage->offset, "skipped %s file: %s%s%s",
         damage->offset == RECSEP_UNKNOWN ? "this" : "the rest of this", damage->message,
         earlier ? "; its records stop at " : "", earlier ? earlier->message : "");
    rs_error_locate(&warnings->list[warnings->count - 1], batch->path, batch->file);
}

void rs_count_bad_rows(rs_warnings *warnings, const rs_rows *rows, const recsep_batch *batch) {
    if (!warnings->bad_rows) {
        warnings->first_bad_row = rows->first_skipped;
        rs_error_locate(&warnings->first_bad_row, batch->path, batch->file);
    }
    warnings->bad_rows += rows->skipped;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void rs_warn_of_totals(rs_warnings *warnings, const rs_plan *plan, recsep_progress totals) {
    static const char *const topics[RS_ADVICE_KINDS] = {
        [RS_NEVER_MATCHES] = "a rule that never matches",
        [RS_LEADING_LINE_ENDS] = "records that start with a line end",
        [RS_UNCLOSED_ROOT] = "a first element that never closes",
        [RS_OPENS_AGAIN] = "open inside a record",
        [RS_LOOKS_WIDE] = "UTF-16 with no mark",
        [RS_NO_MEMBER_MATCHES] = "an archive in which no member matches",
        [RS_ALL_MEMBERS_HIDDEN] = "an archive in which every member is hidden",
        [RS_HAS_LINKS] = "links in an archive",
        [RS_TRUNCATED] = "truncation",
        [RS_FILE_MISSED] = "a file that came and went",
        [RS_WRITTEN_AFTER_ROTATION] = "a file that grew after it was left"};
    for (size_t kind = 0; kind < RS_ADVICE_KINDS; kind++) {
        size_t more = warnings->files[kind] - RS_MIN(warnings->files[kind], most_named(kind));
        if (more)
            WARN(warnings, RECSEP_UNKNOWN, "the warning about %s holds for %zu more file%s",
                 topics[kind], more, plural(more));
    }
    uint64_t unnamed = warnings->bad_files - RS_MIN(warnings->bad_files, NAMED_BAD_FILES);
    if (unnamed)
        WARN(warnings, RECSEP_UNKNOWN, "skipped all or the rest of %" PRIu64 " more bad file%s",
             unnamed, plural(unnamed));
    if (warnings->bad_rows)
        WARN(warnings, RECSEP_UNKNOWN, "skipped %" PRIu64 " bad row%s; the first is %s",
             warnings->bad_rows, plural(warnings->bad_rows), warnings->first_bad_row.message);
    bool hadoop = plan->settings->hadoop_max_length != UINT64_MAX;
    if (totals.skipped)
        WARN(warnings, RECSEP_UNKNOWN, "skipped %" PRIu64 " record%s too long for %s",
             totals.skipped, plural(totals.skipped),
             hadoop ? "mapreduce.input.linerecordreader.line.maxlength" : "max-length");
    if (totals.truncated)
        WARN(warnings, RECSEP_UNKNOWN, "truncated %" PRIu64 " record%s to max-length",
             totals.truncated, plural(totals.truncated));
}
