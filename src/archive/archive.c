#include "archive/archive.h"

#define MOST_NESTED 4
#define LONGEST_NAME 4096

static bool check_nesting(const rs_member *as_member, recsep_error *error) {
    size_t depth = 1;
    for (; as_member; as_member = as_member->outer)
        depth++;
    return depth <= MOST_NESTED ||
           rs_fail(error, RECSEP_BAD_DATA, 0,
                   "archives lie more than %d deep in each other; unpack the outer ones first",
                   MOST_NESTED);
}

bool rs_archive_open(rs_archive *self, const rs_decoder *decoder, const rs_member *as_member,
                     rs_feed *feed, recsep_error *error) {
    const rs_source *source = self->source = decoder->source;
    const rs_input *input = source->input;
    const char *inner_path = as_member ? input->name + input->member_at : "";
    self->as_member = as_member;
    self->feed = feed;
    self->member_at = as_member ? input->member_at : strlen(input->name) + 1;
    RS_TRY(check_nesting(as_member, error) &&
           rs_wanted_init(&self->by_path, input->members, inner_path, error) &&
           rs_wanted_init(&self->by_option, (const char *)decoder->settings->members.data,
                          inner_path, error));
    bool has_directory = false;
    RS_TRY(feed || decoder->archive != RS_ZIP ||
           rs_zip_directory_open(&self->directory, source, &has_directory, error));
    /* A zip that has lost its end still gives the members before that. */
    return has_directory ||
           (self->unpacker = rs_unpacker_open(decoder->archive, feed, source, NULL, 0, error));
}

void rs_archive_close(rs_archive *self) {
    rs_unpacker_close(self->unpacker);
    rs_zip_directory_close(&self->directory);
    rs_wanted_free(&self->by_path);
    rs_wanted_free(&self->by_option);
    rs_buffer_free(&self->path);
}

/* Joins the entry's name to the archive's, less any "./" and needless slashes. */
static bool make_path(rs_archive *self, rs_bytes name, recsep_error *error) {
    const char *own = self->source->input->name;
    if (name.size > LONGEST_NAME)
        return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                       "the name of the member \"%.100s...\" is longer than %d bytes", name.data,
                       LONGEST_NAME);
    RS_TRY(rs_buffer_reset(&self->path, strlen(own) + name.size + 2, error));
    char *start = stpcpy((char *)self->path.data, own);
    char *out = start;
    const char *next = (const char *)name.data;
    for (const char *end = next + strnlen(next, name.size), *slash; next < end; next = slash + 1) {
        slash = memchr(next, '/', (size_t)(end - next));
        size_t length = (size_t)((slash ? slash : end) - next);
        if (length > 1 || (length && *next != '.')) {
            *out++ = '/';
            out = mempcpy(out, next, length);
        }
        if (!slash)
            break;
    }
    stpcpy(out, out == start ? "/" : "");
    return true;
}

static rs_want ask(rs_archive *self) {
    char *path = (char *)self->path.data + self->member_at;
    if (!self->by_option.choices.size || !self->by_path.choices.size)
        return rs_wanted_ask(self->by_path.choices.size ? &self->by_path : &self->by_option, path);
    rs_want by_path = rs_wanted_ask(&self->by_path, path);
    rs_want by_option = rs_wanted_ask(&self->by_option, path);
    return RS_MIN(by_path, by_option);
}

static bool make_member(rs_archive *self, const rs_entry *entry, rs_want want, rs_member **made,
                        recsep_error *error) {
    const rs_input *input = self->source->input;
    rs_member *member = malloc(sizeof *member);
    RS_TRY(member || rs_fail_memory(error));
    *member = (rs_member){.users = 1,
                          .input = {.kind = input->kind,
                                    .members = input->members,
                                    .member_at = self->member_at,
                                    .found_length = input->found_length},
                          .entry = *entry,
                          .origin = self->source,
                          .outer = self->as_member,
                          .feed = self->feed,
                          .unpacker = self->unpacker,
                          .may_wait = rs_source_may_be_slow(self->source),
                          .must_be_archive = want == RS_MAY_HOLD_WANTED};
    if (rs_input_set_name(&member->input, (const char *)self->path.data, error) &&
        rs_member_detach(member, error)) {
        *made = member;
        return true;
    }
    rs_member_release(member);
    return false;
}

/* As with directories, a glob that led to this archive may have its matches in others. */
static bool check_all_were_there(const rs_archive *self, recsep_error *error) {
    const rs_input *input = self->source->input;
    const char *missing = rs_archive_missing_name(self);
    if (!missing && !self->as_member && rs_wanted_none_matched(&self->by_path))
        missing = input->members;
    if (!missing || input->found_length)
        return true;
    rs_error_set(error, RECSEP_SYSTEM_ERROR, RECSEP_UNKNOWN, "no member matches \"%.400s\"",
                 missing);
    error->system_error = ENOENT;
    return false;
}

bool rs_archive_next(rs_archive *self, rs_member **member, recsep_error *error) {
    *member = NULL;
    for (rs_entry entry;;) {
        RS_TRY(self->unpacker ? rs_unpacker_next(self->unpacker, &entry, error)
                              : rs_zip_directory_next(&self->directory, &entry, error));
        if (!entry.name.data)
            return check_all_were_there(self, error);
        if (!entry.is_regular && !entry.is_link)
            continue;
        RS_TRY(make_path(self, entry.name, error));
        rs_want want = ask(self);
        self->has_members = true;
        self->has_links |= want && entry.is_link;
        if (want && !entry.is_link)
            return (self->unpacker || rs_zip_read_if_small(&self->directory, &entry, error)) &&
                   make_member(self, &entry, want, member, error);
    }
}
