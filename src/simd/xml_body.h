/* The kernel's loops for XML. */
#include "simd/xml.h"

RS_INLINE uint64_t markup_in(const uint8_t *data, size_t size, size_t at, uint8_t initial,
                             bool careful) {
    block next = fetch(data, size, at + 1, careful);
    block closing = both(equal(next, '/'), equal(fetch(data, size, at + 2, careful), initial));
    block special = either(equal(next, '!'), equal(next, '?'));
    return bits(both(equal(fetch(data, size, at, careful), '<'),
                     either(either(closing, special), equal(next, initial))));
}

/* The blocks with a '<' are listed first, as a branch on that would often be mispredicted. */
static size_t search_markup(const rs_probe *probe, const rs_search *search) {
    const uint8_t *data = search->data;
    size_t size = search->size;
    uint8_t initial = probe->bytes[0];
    uint32_t *out = search->hits;
    size_t at = search->from;
    size_t safe = RS_MIN(search->to, size - RS_MIN(size, probe->reach));
    while (at + BLOCK <= safe) {
        size_t places[RS_TAG_SLICE / BLOCK];
        size_t count = 0;
#pragma GCC unroll 4
        for (size_t left = RS_MIN(safe - at, RS_TAG_SLICE) / BLOCK; left; left--, at += BLOCK) {
            prefetch(data, at + PREFETCH_DISTANCE);
            places[count] = at;
            count += bits(equal(load(data + at), '<')) != 0;
        }
        for (size_t i = 0; i < count; i++) {
            uint64_t mask = markup_in(data, size, places[i], initial, false);
            write_hits(out, (uint32_t)places[i], mask, 3);
            out += __builtin_popcountll(mask);
        }
    }
    for (; at < search->to; at += BLOCK) {
        uint64_t mask = markup_in(data, size, at, initial, true) & first_bits(search->to - at);
        write_hits(out, (uint32_t)at, mask, 0);
        out += __builtin_popcountll(mask);
    }
    return (size_t)(out - search->hits);
}

RS_INLINE uint8_t other_quote(uint8_t quote) {
    return quote ^ '"' ^ '\'';
}

static bool skip_tag(rs_tag_walk *walk, size_t to, uint8_t also) {
    uint64_t inside = -(uint64_t)walk->in_quotes;
    uint8_t quote = walk->quote;
    for (size_t at = walk->at; at < to; at += BLOCK) {
        block here = fetch(walk->data, walk->size, at, true);
        uint64_t wanted = first_bits(to - at);
        uint64_t quotes = bits(equal(here, quote)) & wanted;
        uint64_t others = bits(equal(here, other_quote(quote))) & wanted;
        uint64_t ends = bits(either(equal(here, '>'), equal(here, also))) & wanted;
        for (;;) {
            uint64_t quoted = prefix_xor(quotes) ^ inside;
            uint64_t stops = (ends | others) & ~quoted;
            if (!stops) {
                inside = -(quoted >> 63);
                break;
            }
            if (stops & -stops & ends) {
                walk->at = at + lowest_bit(stops) + 1;
                return true;
            }
            /* A quote of the other kind opens there, so from there on the two change places. */
            uint64_t rest = stops | -stops;
            RS_SWAP(uint64_t, quotes, others);
            quotes &= rest;
            others &= rest;
            ends &= rest;
            quote = other_quote(quote);
            inside = 0;
        }
    }
    walk->at = to;
    walk->quote = quote;
    walk->in_quotes = inside;
    return false;
}

/* The blocks that hold a quote or a '>'. Most of a long value's hold neither. */
typedef struct tag_marks {
    uint64_t quotes[RS_TAG_SLICE / BLOCK], stops[RS_TAG_SLICE / BLOCK];
    uint64_t places[RS_TAG_SLICE / BLOCK];
} tag_marks;

/* Returns 1 if the block is worth its place among the marks, or else 0. */
RS_INLINE size_t mark_tags(block here, uint64_t wanted, uint8_t quote, size_t at, tag_marks *marks,
                           size_t i) {
    uint64_t quotes = bits(equal(here, quote)) & wanted;
    uint64_t stops = bits(either(equal(here, '>'), equal(here, other_quote(quote)))) & wanted;
    marks->quotes[i] = quotes;
    marks->stops[i] = stops;
    marks->places[i] = at;
    return (quotes | stops) != 0;
}

static size_t list_tag_stops(rs_tag_walk *walk, size_t to, uint32_t *stops) {
    const uint8_t *data = walk->data;
    uint8_t quote = walk->quote;
    size_t at = walk->at;
    tag_marks marks;
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t left = (to - at) / BLOCK; left; left--, at += BLOCK) {
        prefetch(data, at + PREFETCH_DISTANCE);
        count += mark_tags(load(data + at), ~0ULL, quote, at, &marks, count);
    }
    if (at < to)
        count += mark_tags(fetch(data, walk->size, at, true), first_bits(to - at), quote, at,
                           &marks, count);
    uint64_t inside = -(uint64_t)walk->in_quotes;
    uint32_t *out = stops;
    for (size_t i = 0; i < count; i++) {
        uint64_t quoted = prefix_xor(marks.quotes[i]) ^ inside;
        uint64_t mask = marks.stops[i] & ~quoted;
        inside = -(quoted >> 63);
        write_hits(out, (uint32_t)marks.places[i], mask, 2);
        out += __builtin_popcountll(mask);
    }
    walk->at = to;
    walk->in_quotes = inside;
    return (size_t)(out - stops);
}
