/* The kernel's loops for JSON. */
#include "simd/json.h"

typedef struct json_strings {
    uint64_t inside;
    uint64_t escapes; /* the backslashes that hide the next byte */
} json_strings;

static __attribute__((noinline)) json_strings strings_by_steps(uint64_t quotes,
                                                               uint64_t backslashes, bool in_string,
                                                               bool escaped) {
    json_strings found = {0};
    for (uint64_t bit = 1; bit; bit <<= 1) {
        in_string ^= !escaped && quotes & bit;
        escaped = !escaped && in_string && backslashes & bit;
        found.inside |= in_string ? bit : 0;
        found.escapes |= escaped ? bit : 0;
    }
    return found;
}

/* A backslash outside a string hides nothing, but no sound JSON has one. */
RS_INLINE json_strings find_strings(uint64_t quotes, uint64_t backslashes, uint64_t in_string,
                                    uint64_t escaped) {
    uint64_t escapes = every_other(backslashes & ~escaped);
    uint64_t inside = prefix_xor(quotes & ~(escapes << 1 | escaped)) ^ -in_string;
    if (__builtin_expect((backslashes & ~inside) != 0, 0))
        return strings_by_steps(quotes, backslashes, in_string, escaped);
    return (json_strings){inside, escapes};
}

/* The bit of the bracket that brings the depth to 0, if there is one. */
RS_INLINE uint64_t last_bracket(uint64_t opens, uint64_t closes, uint64_t depth) {
    for (uint64_t closed = 1; closes; closes &= closes - 1, closed++)
        if (depth + (uint64_t)__builtin_popcountll(opens & (closes ^ (closes - 1))) == closed)
            break;
    return closes;
}

/* It keeps the order of depths, though those far from 0 become equal. */
RS_INLINE uint8_t depth_as_byte(int64_t depth) {
    return (uint8_t)RS_MIN(RS_MAX(depth + 128, 0), 255);
}

/* Each step waits long for the one before, so each has a loop of its own, in which blocks overlap.
 */
static __attribute__((noinline)) void mark_json(rs_json_walk *walk) {
    const uint8_t *data = walk->data + (walk->marked_from = walk->marked_to);
    size_t size = RS_MIN(walk->to - walk->marked_from, (size_t)RS_JSON_BLOCKS * BLOCK);
    size_t readable = walk->size - walk->marked_from;
    size_t count = (size + BLOCK - 1) / BLOCK;
    size_t top = (size - 1) % BLOCK;
    rs_json_marks *marks = walk->marks;
    uint64_t quotes[RS_JSON_BLOCKS];
    uint64_t backslashes[RS_JSON_BLOCKS];
    for (size_t i = 0; i < count; i++) {
        block here = fetch(data, readable, i * BLOCK, true);
        block folded = with_bits(here, 0x20);
        quotes[i] = bits(equal(here, '"'));
        backslashes[i] = bits(equal(here, '\\'));
        marks[i].opens = bits(equal(folded, '{'));
        marks[i].closes = bits(equal(folded, '}'));
    }
    json_strings strings = {(uint64_t)walk->in_string << 63, (uint64_t)walk->escaped << 63};
    for (size_t i = 0; i < count; i++) {
        prefetch(data, (i + RS_JSON_BLOCKS) * BLOCK);
        /* As a branch, the rare escape at a block's end does not hold up the next block. */
        strings = __builtin_expect((int64_t)strings.escapes < 0, 0)
                      ? find_strings(quotes[i], backslashes[i], strings.inside >> 63, 1)
                      : find_strings(quotes[i], backslashes[i], strings.inside >> 63, 0);
        marks[i].outside = ~strings.inside;
    }
    marks[count - 1].outside &= first_bits(top + 1);
    memset(walk->lowest, UINT8_MAX, sizeof walk->lowest);
    int64_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t opens = marks[i].opens &= marks[i].outside;
        uint64_t closes = marks[i].closes &= marks[i].outside;
        marks[i].depth = depth;
        depth -= __builtin_popcountll(closes);
        walk->lowest[i] =
            depth_as_byte(depth + __builtin_popcountll(opens & (closes ^ (closes - 1))));
        depth += __builtin_popcountll(opens);
    }
    walk->marked_to += size;
    walk->in_string = strings.inside >> top & 1;
    walk->escaped = strings.escapes >> top & 1;
    walk->marked_depth = depth;
    walk->floor = INT64_MAX;
}

/* The place after the end that skip_json seeks, among the marked bytes; or 0. */
RS_INLINE size_t find_json_end(rs_json_walk *walk) {
    size_t into = walk->at - walk->marked_from;
    size_t i = into / BLOCK;
    uint64_t wanted = ~0ULL << into % BLOCK;
    uint64_t later =
        first_bits((walk->marked_to - walk->marked_from + BLOCK - 1) / BLOCK) & ~1ULL << i;
    const rs_json_marks *marks = &walk->marks[i];
    uint64_t end = walk->depth
                       ? last_bracket(marks->opens & wanted, marks->closes & wanted, walk->depth)
                       : marks->outside & wanted;
    int64_t floor = marks->depth + __builtin_popcountll(marks->opens & ~wanted) -
                    __builtin_popcountll(marks->closes & ~wanted) - (int64_t)walk->depth;
    if (walk->floor != floor) {
        walk->floor = floor;
        walk->reaching = bits(within(load(walk->lowest), 0, depth_as_byte(floor)));
    }
    later &= walk->depth ? walk->reaching : ~0ULL;
    for (; !end && later; later &= later - 1) {
        marks = &walk->marks[i = lowest_bit(later)];
        end = walk->depth
                  ? last_bracket(marks->opens, marks->closes, (uint64_t)(marks->depth - floor))
                  : marks->outside;
    }
    walk->depth = end ? 0 : (uint64_t)(walk->marked_depth - floor);
    return end ? walk->marked_from + i * BLOCK + lowest_bit(end) + 1 : 0;
}

static bool skip_json(rs_json_walk *walk) {
    for (; walk->at < walk->to; walk->at = walk->marked_to) {
        while (walk->at >= walk->marked_to)
            mark_json(walk);
        size_t end = find_json_end(walk);
        if (end) {
            walk->at = end;
            return true;
        }
    }
    return false;
}

RS_INLINE void store(uint8_t *out, block bytes) {
    memcpy(out, &bytes, BLOCK);
}

static uint8_t *compact_json(rs_bytes value, size_t readable, uint8_t *out) {
    const uint8_t *data = value.data;
    const uint8_t *start = out;
    uint64_t in_string = 0;
    uint64_t escaped = 0;
    for (size_t at = 0; at < value.size; at += BLOCK) {
        size_t count = RS_MIN(value.size - at, BLOCK);
        uint64_t wanted = first_bits(count);
        block here = fetch(data, readable, at, true);
        json_strings strings = find_strings(bits(equal(here, '"')),
                                            bits(equal(here, '\\')) & wanted, in_string, escaped);
        uint64_t hidden = strings.escapes << 1 | escaped;
        uint64_t blanks =
            bits(either(either(equal(here, ' '), equal(here, '\t')), equal(here, 0x1E)));
        uint64_t line_ends = bits(either(equal(here, '\n'), equal(here, '\r')));
        uint64_t spaces = (blanks | line_ends) & ~strings.inside & wanted;
        uint64_t breaks = line_ends & strings.inside & wanted;
        size_t done = 0;
        store(out, here);
        for (uint64_t stops = (spaces & ~(spaces << 1)) | breaks; stops; stops &= stops - 1) {
            size_t place = lowest_bit(stops);
            out += place - done;
            if (breaks >> place & 1) {
                *out = '\\';
                out += !(hidden >> place & 1);
                *out++ = data[at + place] == '\n' ? 'n' : 'r';
                done = place + 1;
            } else {
                uint64_t after = ~spaces >> place;
                done = after ? place + lowest_bit(after) : BLOCK;
                /* Two words with nothing else between them must not become one. */
                if (at + done < value.size && rs_is_json_word(data[at + done]) && out > start &&
                    rs_is_json_word(out[-1]))
                    *out++ = ' ';
            }
            store(out, fetch(data, readable, at + done, true));
        }
        out += count - done;
        in_string = strings.inside >> 63;
        escaped = strings.escapes >> 63;
    }
    return out;
}
