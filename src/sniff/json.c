/* JSON's records are its top-level values if there are several, and otherwise the elements of the
 * array that holds most of the one. */
#include "sniff/rules.h"

#include "simd/json.h"
#include "table/values.h"

#define DEEPEST 8 /* at which an array is sought */
#define NOT_JSON SIZE_MAX

static size_t past_space(rs_bytes text, size_t at) {
    while (at < text.size && rs_is_json_space(text.data[at]))
        at++;
    return at;
}

static size_t past_string(rs_bytes text, size_t at) {
    for (at++; at < text.size && text.data[at] != '"'; at += text.data[at] == '\\' ? 2 : 1)
        if (text.data[at] == '\n')
            return NOT_JSON;
    return RS_MIN(at + 1, text.size);
}

static size_t past_word(rs_bytes text, size_t at) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    size_t start = at;
    bool is_number = true;
    for (; at < text.size &&
           (rs_is_alphanumeric(text.data[at]) || rs_is_one_of(text.data[at], "+-."));
         at++)
        is_number &= rs_is_digit(text.data[at]) || rs_is_one_of(text.data[at], ".eE") ||
                     (rs_is_one_of(text.data[at], "+-") &&
                      (at == start || rs_lower(text.data[at - 1]) == 'e'));
    bool is_known = (is_number && at > start) || at == text.size;
    for (size_t i = 0; !is_known && i < RS_LENGTH(words); i++)
        is_known =
            strlen(words[i]) == at - start && !memcmp(text.data + start, words[i], at - start);
    return is_known ? at : NOT_JSON;
}

/* Where the value at `at` ends, which is the text's end if it is cut short. */
static size_t past_value(rs_bytes text, size_t at) {
    size_t depth = 0;
    bool after_value = false;
    do {
        uint8_t byte = text.data[at];
        bool closes = rs_closes_json(byte);
        bool joins = byte == ',' || byte == ':';
        bool opens = rs_opens_json(byte);
        if (closes ? !depth : joins != after_value)
            return NOT_JSON;
        depth = depth + opens - closes;
        after_value = !opens && !joins;
        at = opens || closes || joins ? at + 1
             : byte == '"'            ? past_string(text, at)
                                      : past_word(text, at);
    } while (at != NOT_JSON && depth && (at = past_space(text, at)) < text.size);
    return at;
}

/* Finds the member of an object that has the longest value. */
static rs_bytes largest_member(rs_bytes object, rs_bytes *key) {
    rs_bytes largest = {0};
    for (size_t at = past_space(object, 1); at < object.size && object.data[at] == '"';) {
        size_t key_end = past_string(object, at);
        size_t start = past_space(object, past_space(object, key_end) + 1);
        size_t end = start < object.size ? past_value(object, start) : NOT_JSON;
        if (end == NOT_JSON)
            break;
        if (end - start > largest.size) {
            largest = (rs_bytes){object.data + start, end - start};
            *key = (rs_bytes){object.data + at + 1, key_end - at - 2};
        }
        at = past_space(object, past_space(object, end) + 1);
    }
    return largest;
}

static bool add_key(rs_layout *layout, rs_bytes key) {
    RS_TRY(key.size && !rs_holds(key, '"') && !rs_holds(key, 0));
    bool is_plain = true;
    for (size_t at = 0; at < key.size; at++)
        is_plain &= rs_is_alphanumeric(key.data[at]) || key.data[at] == '_';
    return rs_layout_add_text(layout, is_plain ? "." : ".\"") && rs_layout_add(layout, key) &&
           rs_layout_add_text(layout, is_plain ? "" : "\"");
}

static bool find_array(rs_bytes value, rs_layout *layout) {
    size_t whole = value.size;
    rs_layout_begin(layout, RS_OPTION_json, "the elements of a JSON array");
    for (size_t depth = 0; value.data[0] == '{'; depth++) {
        rs_bytes key = {0};
        value = largest_member(value, &key);
        RS_TRY(depth < DEEPEST && value.size > whole / 3 && add_key(layout, key));
    }
    return value.data[0] == '[' && rs_layout_add_text(layout, layout->size ? "[]" : ".[]");
}

void rs_sniff_json(const rs_sample_text *sample, rs_layout *layout) {
    rs_bytes text = sample->text;
    rs_bytes first = {0};
    size_t count = 0;
    bool are_lines = !rs_holds(text, 0x1E);
    for (size_t at = past_space(text, 0), next; at < text.size; at = next) {
        size_t end = rs_opens_json(text.data[at]) ? past_value(text, at) : NOT_JSON;
        if (end == NOT_JSON)
            return;
        rs_bytes value = {text.data + at, end - at};
        first = count++ ? first : value;
        next = past_space(text, end);
        rs_bytes between = {text.data + end, next - end};
        are_lines &= !rs_holds(value, '\n') &&
                     (next == text.size || rs_same_bytes(between, RS_BYTES("\n")) ||
                      rs_same_bytes(between, RS_BYTES("\r\n")));
    }
    if (count > 1 && are_lines) {
        rs_layout_begin(layout, RS_BY_LINES, "lines that each hold a JSON value");
    } else if (count && (count > 1 || !find_array(first, layout))) {
        rs_layout_begin(layout, RS_OPTION_json, count > 1 ? "JSON values" : "one JSON value");
        rs_layout_add_text(layout, ".");
    }
}
