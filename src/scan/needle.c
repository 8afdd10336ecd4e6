#include "scan/needle.h"

#include "base/utf8.h"

#define FIRST_SLICE 512
/* Comparing no more than this at every byte is about as fast as a search with a linear bound. */
#define CHEAP_COMPARISON 64

void rs_cursor_init(rs_cursor *cursor, const rs_kernel *kernel, const rs_probe *probe,
                    const uint8_t *data, int64_t stop, int64_t size) {
    cursor->kernel = kernel;
    cursor->probe = probe;
    cursor->search = (rs_search){.data = data, .size = (size_t)size, .hits = cursor->hits};
    cursor->stop = (size_t)RS_MAX(stop, 0);
    cursor->slice = FIRST_SLICE;
    cursor->next = cursor->count = 0;
}

bool rs_cursor_refill(rs_cursor *cursor, size_t from) {
    rs_search *search = &cursor->search;
    search->from = RS_MAX(from, search->to);
    if (search->from >= cursor->stop)
        return false;
    search->to = RS_MIN(search->from + cursor->slice, cursor->stop);
    cursor->slice = RS_MIN(cursor->slice * 4, RS_CURSOR_SLICE);
    cursor->count = cursor->kernel->search(cursor->probe, search);
    cursor->next = 0;
    return true;
}

/* Higher is more frequent, in most text. */
static int frequency(uint8_t byte) {
    if (byte == ' ' || (byte && strchr("etaoinsr", byte)))
        return 3;
    if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte >= 0xC0)
        return 2;
    return rs_is_line_end(byte) || rs_utf8_continues(byte) || byte == ',' || byte == '"';
}

/* Three rare bytes, far apart, and of different values where there are any. */
static void choose_probes(rs_probe *probe, rs_bytes bytes) {
    for (size_t chosen = 0; chosen < 3; chosen++) {
        int best = INT32_MAX;
        for (size_t step = 0; step < bytes.size; step++) {
            size_t at = chosen % 2 ? bytes.size - 1 - step : step;
            int cost = frequency(bytes.data[at]);
            for (size_t i = 0; i < chosen; i++)
                cost += probe->at[i] == at ? 100 : probe->bytes[i] == bytes.data[at] ? 4 : 0;
            if (cost < best) {
                best = cost;
                probe->at[chosen] = (uint32_t)at;
                probe->bytes[chosen] = bytes.data[at];
            }
        }
    }
}

void rs_needle_init(rs_needle *needle, rs_bytes bytes) {
    size_t size = bytes.size;
    uint32_t last = (uint32_t)(size - 1);
    *needle =
        (rs_needle){.bytes = bytes, .exact = size <= 3, .probe = {.reach = last, .extent = last}};
    needle->probe.kind = size == 1 ? RS_PROBE_ONE : size == 2 ? RS_PROBE_TWO : RS_PROBE_THREE;
    if (size < 3)
        memcpy(needle->probe.bytes, bytes.data, size);
    else
        choose_probes(&needle->probe, bytes);
    size_t prefix = RS_MIN(size, sizeof needle->prefix);
    memcpy(&needle->prefix, bytes.data, prefix);
    memset(&needle->prefix_mask, 0xFF, prefix);
}

rs_probe rs_probe_for_either(rs_bytes one, rs_bytes other) {
    rs_probe probe = {.kind = RS_PROBE_EITHER,
                      .reach = (uint32_t)RS_MAX(one.size, other.size) - 1,
                      .extent = (uint32_t)RS_MIN(one.size, other.size) - 1};
    rs_probe second = {0};
    choose_probes(&probe, one);
    choose_probes(&second, other);
    memcpy(probe.bytes + 3, second.bytes, 3);
    memcpy(probe.at + 3, second.at, 3 * sizeof *second.at);
    return probe;
}

bool rs_overlaps_itself(rs_bytes bytes) {
    for (size_t shift = 1; shift < bytes.size; shift++)
        if (memcmp(bytes.data, bytes.data + shift, bytes.size - shift) == 0)
            return true;
    return false;
}

void rs_needle_fold(rs_needle *needle) {
    memset(&needle->fold, 0x20, sizeof needle->fold);
    needle->probe.kind = RS_PROBE_FOLDED;
    choose_probes(&needle->probe, needle->bytes);
}

bool rs_needle_verify_rest(const rs_needle *needle, rs_verifier *verifier, const uint8_t *data,
                           size_t at) {
    size_t size = needle->bytes.size;
    if (needle->fold) {
        while (size && (data[at + size - 1] | 0x20) == needle->bytes.data[size - 1])
            size--;
        return !size;
    }
    if (at < verifier->clear_until)
        return false;
    if (memcmp(data + at, needle->bytes.data, size) == 0)
        return true;
    if (size <= CHEAP_COMPARISON)
        return false;
    verifier->credit_from = RS_MAX(verifier->credit_from, at) + size / CHEAP_COMPARISON;
    if (verifier->credit_from > at + size) {
        size_t end = verifier->stop + size - 1;
        const uint8_t *found = memmem(data + at, end - at, needle->bytes.data, size);
        verifier->clear_until = found ? (size_t)(found - data) : verifier->stop;
    }
    return false;
}

void rs_finder_init(rs_finder *finder, const rs_kernel *kernel, const rs_needle *needle,
                    const uint8_t *data, int64_t stop, int64_t size) {
    stop = RS_MIN(stop, size - needle->probe.extent);
    finder->needle = needle;
    rs_cursor_init(&finder->cursor, kernel, &needle->probe, data, stop, size);
    finder->verifier = (rs_verifier){.stop = finder->cursor.stop};
}
