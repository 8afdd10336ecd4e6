/* Delimiters that are matches of a regex. */
#include "base/utf8.h"
#include "scan/needle.h"
#include "scan/rule.h"

#define FIRST_LOOK_AHEAD 256

typedef struct regex_rule {
    rs_rule rule;
    rs_regex regex;
    /* When a match must start with one of a few rare bytes, the kernel finds those faster than
     * PCRE2 does, and the regex is anchored there. */
    rs_probe first_bytes;
    bool probed;
} regex_rule;

/* What the regex may see, to decide on matches that start before `until`. */
static rs_subject subject_for(const regex_rule *self, const rs_window *window, int64_t from,
                              int64_t until) {
    int64_t start = RS_MAX(window->floor, from - self->regex.look_behind);
    int64_t end = RS_MIN(until, window->size);
    bool ends_text = window->final && end == window->size;
    if (!ends_text && !self->rule.settings->as_bytes)
        end -= (int64_t)rs_utf8_unfinished(window->data + start, (size_t)(end - start));
    if (!ends_text && end > start && window->data[end - 1] == '\r')
        end--;
    rs_subject subject = rs_subject_of(window->data, start, end, false);
    subject.starts_text = window->origin && start == window->floor;
    subject.ends_text = ends_text;
    return subject;
}

/* The first position from `at` that no escape hides; `from` is one such. */
static int64_t unhidden(const rs_scan *scan, int64_t from, int64_t at) {
    const uint8_t *escape = scan->rule->settings->escape.data;
    const uint8_t *data = scan->window.data;
    if (!escape || at == from)
        return at;
    if (rs_follows_escape(data, from, at, *escape))
        return at < scan->window.size ? rs_after_line_end(&scan->window, at) : at + 1;
    bool in_crlf = at < scan->window.size && data[at] == '\n' && data[at - 1] == '\r';
    return at + (in_crlf && rs_follows_escape(data, from, at - 1, *escape));
}

static rs_outcome next_match(const rs_scan *scan, rs_cursor *cursor, rs_subject *subject,
                             int64_t from, rs_span *match) {
    const regex_rule *self = (const regex_rule *)scan->rule;
    if (!self->probed)
        return rs_regex_find(&self->regex, scan->matcher, subject, from, match, scan->error);
    for (; (from = rs_cursor_next(cursor, from)) != RS_NOT_FOUND; from++) {
        rs_outcome outcome =
            rs_regex_find(&self->regex, scan->matcher, subject, from, match, scan->error);
        if (outcome != RS_NO_MATCH)
            return outcome;
    }
    return RS_NO_MATCH;
}

/* Cuts at the matches that start before `stop`, until one needs more than the subject. */
static bool cut_matches(const rs_scan *scan, rs_state *state, rs_subject *subject, int64_t stop) {
    const regex_rule *self = (const regex_rule *)scan->rule;
    const uint8_t *escape = self->rule.settings->escape.data;
    rs_cursor cursor;
    rs_cursor_init(&cursor, self->rule.kernel, &self->first_bytes, subject->data, stop,
                   subject->end);
    while (state->position < stop) {
        rs_span match;
        rs_outcome outcome = next_match(scan, &cursor, subject, state->position, &match);
        if (outcome == RS_MATCH_FAILED)
            return false;
        if (outcome == RS_NO_MATCH || match.start >= stop) {
            state->position = unhidden(scan, state->position, stop);
            break;
        }
        int64_t visible = unhidden(scan, state->position, match.start);
        if (visible == match.start && escape && subject->data[visible] == *escape)
            visible = unhidden(scan, visible, visible + 1);
        if (visible != match.start) {
            state->position = visible;
        } else if (outcome == RS_NEEDS_MORE) {
            state->position = match.start;
            break;
        } else {
            RS_TRY(rs_cut(scan, state, match.start, match.end));
        }
    }
    return true;
}

static bool scan_regex(const rs_scan *scan, rs_state *state, int64_t limit) {
    const regex_rule *self = (const regex_rule *)scan->rule;
    const rs_window *window = &scan->window;
    /* What an escape hides is known only from the two bytes after it. */
    if (self->rule.settings->escape.data && !window->final) {
        int64_t settled = rs_settled_size(window);
        bool escape_last = settled > window->floor &&
                           window->data[settled - 1] == self->rule.settings->escape.data[0];
        limit = RS_MIN(limit, settled - escape_last);
    }
    for (int64_t ahead = FIRST_LOOK_AHEAD; state->position < limit; ahead *= 4) {
        rs_subject subject = subject_for(self, window, state->position, limit + ahead);
        RS_TRY(cut_matches(scan, state, &subject, RS_MIN(limit, subject.end)));
        if (state->position < limit && subject.end - state->position > RS_LONGEST_MATCH)
            return rs_fail_long_match(&self->regex, state->position, scan->error);
        if (limit + ahead >= window->size)
            break;
    }
    return true;
}

static bool choose_probe(const rs_regex *regex, rs_bytes pattern, rs_probe *probe) {
    size_t count = 0;
    for (size_t byte = 0; byte < RS_LENGTH(regex->first); byte++) {
        bool frequent = byte == ' ' || byte >= 0x80 || (byte >= 'a' && byte <= 'z');
        if (regex->first[byte] && (frequent || count == RS_LENGTH(probe->bytes)))
            return false;
        if (regex->first[byte]) {
            memset(probe->bytes + count, (int)byte, sizeof probe->bytes - count);
            count++;
        }
    }
    probe->kind = RS_PROBE_ANY;
    /* For one byte PCRE2 has a vector search of its own, which a leading ^ slows down. */
    return count > 1 || (count == 1 && pattern.data[0] == '^');
}

static void free_rule(rs_rule *rule) {
    rs_regex_free(&((regex_rule *)rule)->regex);
}

static bool init(rs_rule *rule, recsep_error *error) {
    regex_rule *self = (regex_rule *)rule;
    const rs_settings *settings = rule->settings;
    unsigned flags =
        RS_REGEX_NOT_EMPTY | RS_REGEX_PARTIAL | (settings->as_bytes ? RS_REGEX_BYTES : 0);
    rule->free = free_rule;
    RS_TRY(rs_regex_compile(&self->regex, settings->regex, flags, "regex", rule->kernel, error));
    self->probed = choose_probe(&self->regex, settings->regex, &self->first_bytes);
    if (self->probed) {
        rs_regex_free(&self->regex);
        RS_TRY(rs_regex_compile(&self->regex, settings->regex, flags | RS_REGEX_ANCHORED, "regex",
                                rule->kernel, error));
    }
    rule->scan = scan_regex;
    rule->finish = rs_finish_delimited;
    rule->look_behind = self->regex.look_behind;
    return true;
}

const rs_rule_type rs_regex_rule = {sizeof(regex_rule), init};
