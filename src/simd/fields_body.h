/* Finds the separators of plain rows. It is the end of kernel_body.h, whose primitives it uses. */

#define SLOTS_AT_A_TIME 8

/* What one block of a row leaves to the next. Each is one bit, about its last byte. */
typedef struct field_carries {
    uint64_t separator, in_quotes, closing;
    uint64_t any_doubled; /* but this is not 0 once a quote was */
} field_carries;

/* For one of several bytes, of which `found` has the first. */
RS_INLINE uint64_t separator_starts(rs_bytes separator, const uint8_t *data, block found,
                                    size_t left) {
    for (size_t i = 1; i < separator.size; i++)
        found = both(found, equal(load(data + i), separator.data[i]));
    return bits(found) & (left >= separator.size ? first_bits(left - separator.size + 1) : 0);
}

/* Takes the separators in quotes out of the mask. Returns the quotes that are not at a field's
 * edge. */
RS_INLINE uint64_t apply_quotes(uint64_t quotes, uint64_t live, uint64_t *separators,
                                field_carries *carry) {
    uint64_t inside = prefix_xor(quotes) ^ -carry->in_quotes;
    uint64_t openers = quotes & inside;
    uint64_t closers = quotes & ~inside;
    uint64_t after_closer = closers << 1 | carry->closing;
    uint64_t doubled = openers & after_closer;
    carry->any_doubled |= doubled;
    *separators &= ~inside;
    carry->in_quotes = inside >> 63;
    carry->closing = closers >> 63;
    return ((openers & ~(*separators << 1 | carry->separator)) |
            (after_closer & live & ~*separators)) &
           ~doubled;
}

RS_INLINE bool cut_row(const rs_field_probe *probe, bool is_long, bool quoted, bool listing,
                       const uint8_t *data, uint32_t start, uint32_t end, uint32_t *edges,
                       bool *doubled) {
    uint32_t size = is_long ? (uint32_t)probe->separator.size : 1;
    field_carries carry = {.separator = 1};
    uint64_t unplain = 0;
    size_t count = 1;
    if (listing)
        edges[0] = start;
    for (uint32_t at = start; at < end && count <= probe->width; at += BLOCK) {
        block here = load(data + at);
        uint64_t live = first_bits(end - at);
        block firsts = equal(here, probe->first);
        uint64_t separators = is_long
                                  ? separator_starts(probe->separator, data + at, firsts, end - at)
                                  : bits(firsts) & live;
        if (probe->has_special)
            unplain |=
                bits(either(equal(here, probe->special[0]), equal(here, probe->special[1]))) & live;
        if (quoted) {
            uint64_t quotes = bits(equal(here, probe->quote)) & live;
            if (!listing || quotes | carry.in_quotes | carry.closing)
                unplain |= apply_quotes(quotes, live, &separators, &carry);
            carry.separator = separators >> 63;
        }
        size_t found = (size_t)__builtin_popcountll(separators);
        if (listing) {
            uint32_t *out = edges + count;
            do {
                separators = write_some(out, at + size, separators, SLOTS_AT_A_TIME);
                out += SLOTS_AT_A_TIME;
            } while (separators);
        }
        count += found;
    }
    if (count != probe->width || unplain | carry.in_quotes)
        return false;
    if (listing)
        edges[count] = end + size;
    /* Occurrences that overlap are not all separators. */
    for (size_t i = 1; is_long && probe->overlaps && i < count; i++)
        unplain |= edges[i] - edges[i - 1] < size;
    *doubled = listing && carry.any_doubled;
    return !unplain;
}

RS_INLINE size_t cut_rows_as(const rs_field_probe *shared_probe, bool is_long, bool quoted,
                             bool listing, const rs_row_cut *shared_rows) {
    const rs_field_probe probe = *shared_probe;
    const rs_row_cut rows = *shared_rows;
    size_t unplain = 0;
    for (size_t i = 0; i < rows.count; i++) {
        bool doubled = false;
        bool plain =
            cut_row(&probe, is_long, quoted, listing, rows.data, rows.starts[i], rows.ends[i],
                    listing ? rows.edges + i * (probe.width + 1) : NULL, &doubled);
        rows.unplain[unplain] = (uint32_t)i | ((plain & doubled) ? RS_DOUBLED : 0);
        unplain += !plain | doubled;
    }
    return unplain;
}

/* As with the searches, each variant is a function of its own. */
#define CUTTER(name, is_long, quoted, listing)                                                     \
    static __attribute__((noinline)) size_t name(const rs_field_probe *probe,                      \
                                                 const rs_row_cut *rows) {                         \
        return cut_rows_as(probe, is_long, quoted, listing, rows);                                 \
    }
CUTTER(cut_at_long_separators, true, false, true)
CUTTER(cut_quoted_rows, false, true, true)
CUTTER(cut_unquoted_rows, false, false, true)
CUTTER(check_quoted_rows, false, true, false)
CUTTER(check_unquoted_rows, false, false, false)

static size_t cut_rows(const rs_field_probe *probe, const rs_row_cut *rows) {
    if (probe->separator.size > 1)
        return cut_at_long_separators(probe, rows);
    if (rows->only_checks)
        return (probe->quoted ? check_quoted_rows : check_unquoted_rows)(probe, rows);
    return (probe->quoted ? cut_quoted_rows : cut_unquoted_rows)(probe, rows);
}
