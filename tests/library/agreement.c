/* Holds random ways of reading a case to the naive splitter. */
#include "support.h"

#define MOST_RANGES 12

static way random_way(dice *chance, size_t size) {
    static const unsigned columns[] = {0,
                                       RECSEP_COUNT_ONLY,
                                       RECSEP_OFFSETS,
                                       RECSEP_DELIMITERS,
                                       RECSEP_OFFSETS | RECSEP_NUMBERS,
                                       RECSEP_OFFSETS | RECSEP_NUMBERS | RECSEP_DELIMITERS};
    static const size_t chunks[] = {1, 2, 3, 7, 33, 64, 150, 509, 2100, 0};
    size_t chunk_size = chunks[roll(chance, LENGTH(chunks))];
    way how = {.chunk_size = chunk_size ? chunk_size + size / 1500 : 0};
    how.columns = columns[roll(chance, LENGTH(columns))];
    how.route = (route)roll(chance, ROUTES);
    how.push = roll(chance, 2);
    how.threads = 1 + roll(chance, 3);
    return how;
}

static bool can_be_raw(const test_case *one) {
    for (size_t i = 0; i < one->count; i++)
        if (recsep_option_find(one->settings[i].name)->group == RECSEP_GROUP_SELECTION)
            return false;
    return !setting(one, "comment");
}

typedef enum reading {
    WHOLE,
    WHOLE_AGAIN,
    SHARDS,
    RANGES,
    FIRST_PASS,
    TAIL,
    RAW,
    READINGS
} reading;

static size_t joined_size(const test_case *one) {
    size_t size = 0;
    for (; one; one = one->next)
        size += one->input.size;
    return size;
}

static void print_first_difference(const bytes *wanted, const bytes *got) {
    size_t at = 0;
    while (at < MIN(wanted->size, got->size) && wanted->data[at] == got->data[at])
        at++;
    at -= MIN(at, 30);
    for (const bytes *side = wanted; side; side = side == wanted ? got : NULL) {
        char shown[160];
        recsep_printable(shown, sizeof shown, side->size ? side->data + at : "", side->size - at);
        fprintf(stderr, "  %6s ...%s\n", side == wanted ? "wanted" : "got", shown);
    }
}

static bytes joined_inputs(const test_case *one) {
    bytes all = {0};
    for (; one; one = one->next)
        append(&all, one->input.data, one->input.size);
    return all;
}

/* Of two faults in one record either may be named, but every way must name the same. */
static void choose_between_faults(const test_case *stored, way how, outcome *wanted) {
    outcome simplest = {0};
    read_case(stored, (way){.name = how.name, .threads = 1}, &simplest);
    if (simplest.error.offset == wanted->broken_at)
        wanted->error.offset = wanted->broken_at;
    clear(&simplest.records);
}

static bool have_same_error(reading kind, const outcome *wanted, const outcome *got) {
    if (got->status != wanted->status || !got->status)
        return got->status == wanted->status;
    /* A first pass scans all of a file before it measures any record. */
    return got->error.file == wanted->error.file &&
           (got->error.offset == wanted->error.offset ||
            (kind == FIRST_PASS && got->error.offset == wanted->broken_at));
}

static bool have_same_records(reading kind, way how, const test_case *plain, const outcome *wanted,
                              const outcome *got) {
    if (kind == RAW) {
        bytes all = joined_inputs(plain);
        bool same = wanted->status ? starts_with_bytes(&all, &got->records)
                                   : same_bytes(&all, &got->records);
        clear(&all);
        return same;
    }
    if (kind == TAIL) {
        size_t size = got->records.size;
        return got->count == wanted->count && size <= wanted->records.size &&
               (!size || !memcmp(wanted->records.data + wanted->records.size - size,
                                 got->records.data, size));
    }
    /* An error may come sooner than a footer's records or a first pass would let them out. */
    if (wanted->status &&
        (kind == FIRST_PASS || setting(plain, "skip-footer") || how.columns == RECSEP_COUNT_ONLY))
        return starts_with_bytes(&wanted->records, &got->records);
    return got->count == wanted->count && same_bytes(&got->records, &wanted->records);
}

static void read_tail(dice *chance, const test_case *stored, way how, outcome *wanted,
                      outcome *got) {
    test_case last = *stored;
    size_t count = roll(chance, roll(chance, 2) ? 6 : (size_t)wanted->count + 3);
    set_number(&last, "tail", count);
    wanted->count = MIN(wanted->count, count);
    read_case(&last, how, got);
}

static bool reading_agrees(dice *chance, reading kind, const test_case *stored,
                           const test_case *plain, const char *name) {
    way how = random_way(chance, joined_size(plain));
    how.name = name;
    uint64_t edges[MOST_RANGES + 1];
    size_t count = 1 + roll(chance, MOST_RANGES);
    random_edges(chance, stored->input.size, edges, count);
    outcome wanted = split_naively(plain, how.columns);
    if (wanted.has_both_faults)
        choose_between_faults(stored, how, &wanted);
    outcome got = {0};
    how.columns = kind == RAW ? RECSEP_RAW : how.columns;
    if (kind == TAIL)
        read_tail(chance, stored, how, &wanted, &got);
    else if (kind == SHARDS)
        read_in_shards(stored, how, count, &got);
    else if (kind == RANGES)
        read_in_ranges(stored, how, edges, count, &got);
    else if (kind == FIRST_PASS)
        read_after_first_pass(stored, how, edges, count, &got);
    else
        read_case(stored, how, &got);
    bool agrees = (kind == TAIL && wanted.status) || /* which may lie before all that is read */
                  (have_same_error(kind, &wanted, &got) &&
                   have_same_records(kind, how, plain, &wanted, &got));
    if (!agrees) {
        fprintf(stderr,
                "route %d, columns %u, %zu threads, chunks of %zu: %" PRIu64 " records for %" PRIu64
                "\n  wanted status %d in file %zu at %" PRIu64
                ", got %d in file %zu: %s\n  %zu shards, or edges:",
                how.route, how.columns, how.threads, how.chunk_size, got.count, wanted.count,
                wanted.status, wanted.error.file, wanted.error.offset, got.status, got.error.file,
                got.status ? got.error.message : "", count);
        for (size_t i = 0; i <= count; i++)
            fprintf(stderr, " %" PRIu64, edges[i]);
        fprintf(stderr, "\n");
        print_first_difference(&wanted.records, &got.records);
        print_case(plain);
    }
    clear(&wanted.records);
    clear(&got.records);
    return agrees;
}

const char *find_disagreement(dice *chance, const test_case *stored, const test_case *plain,
                              const char *name) {
    static const char *const names[READINGS] = {"a whole read", "a whole read", "shards",
                                                "ranges",       "a first pass", "the tail",
                                                "the raw bytes"};
    test_case first_stored = *stored;
    test_case first_plain = *plain;
    first_stored.next = first_plain.next = NULL;
    for (reading kind = WHOLE; kind < (can_be_raw(plain) ? READINGS : RAW); kind++) {
        bool of_one_file = kind == RANGES || kind == FIRST_PASS;
        /* The shards of one file are ranges. */
        if (kind == (stored->next ? WHOLE_AGAIN : SHARDS) || (kind == TAIL && roll(chance, 3)))
            continue;
        if (!reading_agrees(chance, kind, of_one_file ? &first_stored : stored,
                            of_one_file ? &first_plain : plain, name))
            return names[kind];
    }
    return NULL;
}
