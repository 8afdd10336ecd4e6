#include "select/filter.h"

#include "base/utf8.h"

#define STRIDE 48
/* What a search of one record costs to start, in bytes of a batch's search. */
#define BYTES_PER_CALL 32
/* A shorter needle has so many false hits that a regex's search of the batch is faster. */
#define SHORTEST_TO_BEAT_REGEX 3

/* Finds the longest run of plain characters that lies in no group, up to the first item whose
 * effect on the rest is not known. */
static void find_required_bytes(rs_filter *filter) {
    const rs_items *items = &filter->regex.items;
    uint8_t run[sizeof filter->literal];
    size_t length = 0;
    size_t best = 0;
    size_t taken = 0;
    size_t depth = 0;
    for (size_t i = 0; i < items->count; i++) {
        const rs_item *item = &items->list[i];
        uint8_t first = item->text.data[0];
        depth = depth + rs_item_opens_group(item) - (first == ')' && depth);
        if (item->kind == RS_ITEM_OTHER ||
            (!depth && (item->kind == RS_ITEM_OPTIONS || first == '|'))) {
            best = rs_holds(filter->regex.pattern, '|') ? 0 : best;
            break;
        }
        size_t backslash = first == '\\';
        size_t size = item->atom_size - backslash;
        if (depth || item->kind != RS_ITEM_CHARACTER || rs_item_quantifier(item).size ||
            length + size > sizeof run) {
            length = 0;
            continue;
        }
        memcpy(run + length, item->text.data + backslash, size);
        length += size;
        taken++;
        if (length >= best)
            memcpy(filter->literal, run, best = length);
    }
    filter->needle_decides = best > 0 && taken == items->count;
    filter->has_needle = filter->needle_decides ||
                         best >= (filter->regex_spans_records ? SHORTEST_TO_BEAT_REGEX : 1);
    if (filter->has_needle)
        rs_needle_init(&filter->needle, (rs_bytes){filter->literal, best});
}

/* Case is plain only in ASCII, and even there k and s have a third form each, which is not ASCII.
 */
static void fold_needle(rs_filter *filter, rs_bytes bytes, bool whole_pattern) {
    size_t size = 0;
    bool letters = true;
    for (; size < RS_MIN(bytes.size, sizeof filter->literal) && bytes.data[size] < 0x80; size++) {
        uint8_t folded = filter->literal[size] = bytes.data[size] | 0x20;
        letters &= rs_is_letter(folded);
        filter->has_k_or_s |= folded == 'k' || folded == 's';
    }
    filter->has_needle = size > 0;
    filter->needle_decides = size > 0 && letters && whole_pattern && size == bytes.size;
    if (!size)
        return;
    rs_needle_init(&filter->needle, (rs_bytes){filter->literal, size});
    rs_needle_fold(&filter->needle);
}

bool rs_filter_init(rs_filter *filter, const char *option, bool keeps, rs_bytes pattern,
                    unsigned flags, const rs_kernel *kernel, recsep_error *error) {
    bool literal = flags & RS_REGEX_LITERAL;
    *filter = (rs_filter){.option = option, .keeps = keeps};
    if (literal && pattern.size && !(flags & RS_REGEX_CASELESS)) {
        rs_needle_init(&filter->needle, pattern);
        filter->has_needle = filter->needle_decides = true;
        return true;
    }
    bool ascii = true;
    if (literal && rs_utf8_valid(kernel, pattern.data, pattern.size, &ascii) < pattern.size)
        flags |= RS_REGEX_BYTES;
    RS_TRY(rs_regex_compile(&filter->regex, pattern, flags, option, kernel, error));
    /* A match within a record is then a match within the batch, and with no repeat a search of the
     * batch is as linear as one of each record. */
    filter->regex_spans_records = filter->regex.ignores_context && !filter->regex.repeats &&
                                  (literal || !rs_holds(pattern, '{'));
    if (!literal)
        find_required_bytes(filter);
    if (flags & RS_REGEX_CASELESS)
        fold_needle(filter, literal ? pattern : filter->needle.bytes,
                    literal || filter->needle_decides);
    return true;
}

void rs_filter_free(rs_filter *filter) {
    rs_regex_free(&filter->regex);
}

size_t rs_filter_find_all(const rs_filter *filter, rs_bytes text, size_t (*edges)[2],
                          size_t capacity) {
    rs_matcher matcher = {0};
    rs_subject subject = rs_subject_of(text.data, 0, (int64_t)text.size, false);
    rs_bytes bytes = filter->needle.bytes;
    recsep_error ignored;
    size_t count = 0;
    for (rs_span match = {0, 0}; count < capacity && match.end < subject.end;) {
        if (!filter->regex.main.code) {
            const uint8_t *found = memmem(text.data + match.end, text.size - (size_t)match.end,
                                          bytes.data, bytes.size);
            if (!found)
                break;
            match = (rs_span){found - text.data, found - text.data + (int64_t)bytes.size};
        } else if (rs_regex_find(&filter->regex, &matcher, &subject, match.end, &match, &ignored) !=
                   RS_MATCH) {
            break;
        }
        edges[count][0] = (size_t)match.start;
        edges[count][1] = (size_t)match.end;
        count += match.end > match.start;
        match.end += match.end == match.start;
    }
    rs_matcher_free(&matcher);
    return count;
}

typedef struct filtering {
    const rs_filter *filter;
    const rs_records *records;
    rs_matcher *matcher;
    recsep_error *error;
    bool valid; /* all of the batch is UTF-8 */
    rs_subject batch;
    rs_finder finder;
} filtering;

/* The next place worth a look. One that is certain is a match if it lies within a record. */
static rs_span next_lead(filtering *job, int64_t from, bool *certain) {
    const rs_filter *filter = job->filter;
    rs_span lead = {from, from};
    rs_outcome outcome = RS_MATCH_FAILED;
    if (filter->has_needle) {
        lead.start = rs_finder_next(&job->finder, from);
        lead.end = lead.start + (int64_t)filter->needle.bytes.size;
        outcome = lead.start == RS_NOT_FOUND ? RS_NO_MATCH : RS_MATCH;
    } else if (filter->regex_spans_records) {
        outcome = rs_regex_find(&filter->regex, job->matcher, &job->batch, from, &lead, job->error);
    }
    *certain = outcome == RS_MATCH && (filter->needle_decides || !filter->has_needle);
    return outcome == RS_NO_MATCH ? (rs_span){INT64_MAX, INT64_MAX} : lead;
}

static rs_outcome try_record(const filtering *job, int64_t start, int64_t end) {
    const uint8_t *data = job->records->data;
    bool valid =
        job->valid && (start == end || (!rs_utf8_continues(data[start]) &&
                                        (end == job->batch.end || !rs_utf8_continues(data[end]))));
    if (valid)
        return rs_regex_test(&job->filter->regex, job->matcher, data, start, end, job->error);
    rs_subject record = rs_subject_of(data, start, end, false);
    record.needs_no_span = true;
    rs_span match;
    return rs_regex_find(&job->filter->regex, job->matcher, &record, start, &match, job->error);
}

/* The last record ends at `position` or later. Whole strides are compared with no branch, since how
 * far the next lead is cannot be predicted. */
static size_t first_ending_from(const uint32_t *ends, size_t i, size_t count, uint32_t position) {
    while (i + STRIDE < count) {
        uint32_t passed = 0;
        for (size_t step = 0; step < STRIDE; step++)
            passed += ends[i + step] < position;
        i += passed;
        if (passed < STRIDE)
            return i;
    }
    while (ends[i] < position)
        i++;
    return i;
}

/* For records that are a small part of their batch. */
static bool apply_one_by_one(const filtering *job, rs_records *records) {
    const rs_filter *filter = job->filter;
    rs_bytes needle = filter->needle.bytes;
    size_t count = records->count;
    records->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t start = records->starts[i];
        uint32_t size = records->ends[i] - start;
        rs_outcome outcome = RS_MATCH;
        if (filter->has_needle &&
            (size < needle.size || !memmem(records->data + start, size, needle.data, needle.size)))
            outcome = RS_NO_MATCH;
        else if (!filter->needle_decides)
            outcome = try_record(job, start, start + size);
        if (outcome == RS_MATCH_FAILED)
            return false;
        if ((outcome == RS_MATCH) == filter->keeps)
            rs_records_move(records, i, records->count++);
    }
    return true;
}

/* The long s and the Kelvin sign. */
static bool has_third_forms(const rs_kernel *kernel, const uint8_t *data, size_t size) {
    static const rs_probe last_bytes = {.kind = RS_PROBE_ANY, .bytes = {0xBF, 0xAA, 0xBF, 0xAA}};
    rs_cursor cursor;
    rs_cursor_init(&cursor, kernel, &last_bytes, data, (int64_t)size, (int64_t)size);
    for (int64_t at; (at = rs_cursor_next(&cursor, 1)) != RS_NOT_FOUND;)
        if (data[at - 1] == (data[at] == 0xBF ? 0xC5 : 0x84))
            return true;
    return false;
}

static bool are_sparse(const rs_records *records, size_t span) {
    uint32_t held = 0;
    for (size_t i = 0; i < records->count; i++)
        held += records->ends[i] - records->starts[i];
    return held + records->count * BYTES_PER_CALL < span / 3;
}

bool rs_filter_apply(const rs_filter *filter, const rs_kernel *kernel, rs_matcher *matcher,
                     rs_records *records, recsep_error *error) {
    size_t count = records->count;
    if (!count)
        return true;
    const uint32_t *starts = records->starts;
    const uint32_t *ends = records->ends;
    int64_t first = starts[0];
    int64_t last = ends[count - 1];
    size_t size = (size_t)(last - first);
    bool ascii = true;
    filtering job;
    job.filter = filter;
    job.records = records;
    job.matcher = matcher;
    job.error = error;
    job.valid = false;
    bool sparse = are_sparse(records, size);
    rs_filter without_needle;
    if (filter->needle.fold &&
        (sparse || (filter->has_k_or_s && has_third_forms(kernel, records->data + first, size)))) {
        without_needle = *filter;
        without_needle.has_needle = without_needle.needle_decides = false;
        job.filter = filter = &without_needle;
    }
    if (sparse)
        return apply_one_by_one(&job, records);
    job.valid = !filter->needle_decides &&
                rs_utf8_valid(kernel, records->data + first, size, &ascii) == size;
    job.batch = rs_subject_of(records->data, first, last, job.valid);
    if (filter->has_needle)
        rs_finder_init(&job.finder, kernel, &filter->needle, records->data, last, last);

    rs_span lead = {-1, -1};
    bool certain = false;
    records->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (lead.start < starts[i])
            lead = next_lead(&job, starts[i], &certain);
        if (filter->keeps && lead.start > last)
            break;
        if (filter->keeps)
            i = first_ending_from(ends, i, count, (uint32_t)lead.start);
        if (lead.start < starts[i])
            lead = next_lead(&job, starts[i], &certain);
        bool inside = lead.end <= ends[i];
        rs_outcome outcome = inside && certain ? RS_MATCH : RS_NO_MATCH;
        if (outcome != RS_MATCH && (inside || (!filter->has_needle && lead.start <= ends[i])))
            outcome = try_record(&job, starts[i], ends[i]);
        if (outcome == RS_MATCH_FAILED)
            return false;
        if ((outcome == RS_MATCH) == filter->keeps)
            rs_records_move(records, i, records->count++);
    }
    return true;
}
