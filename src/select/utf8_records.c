#include "select/utf8_records.h"

#include "base/utf8.h"

/* Valid bytes make valid records, unless a delimiter or a cut falls inside a character. */
bool rs_records_are_text(const rs_kernel *kernel, const rs_records *records, bool *ascii) {
    uint32_t first = records->starts[0];
    uint32_t last = records->ends[records->count - 1];
    *ascii = true;
    bool valid = rs_utf8_valid(kernel, records->data + first, last - first, ascii) == last - first;
    for (size_t i = 1; valid && !*ascii && i < records->count; i++) {
        uint32_t end = records->ends[i - 1];
        uint32_t start = records->starts[i];
        valid = (end == last || !rs_utf8_continues(records->data[end])) &&
                (start == last || !rs_utf8_continues(records->data[start]));
    }
    *ascii &= valid;
    return valid;
}

bool rs_records_repair_text(const rs_kernel *kernel, rs_records *records, rs_buffer *out,
                            recsep_error *error) {
    const uint8_t *data = records->data;
    size_t count = records->count;
    bool ok = rs_buffer_reset(out, records->ends[count - 1] - records->starts[0], error);
    for (records->count = 0; ok && records->count < count; records->count += ok) {
        size_t i = records->count;
        size_t start = out->size;
        ok = rs_utf8_repair(kernel, data + records->starts[i],
                            records->ends[i] - records->starts[i], out, error);
        if (ok && out->size > INT32_MAX)
            ok = rs_fail(error, RECSEP_BAD_TEXT, records->starts[i],
                         "with its invalid bytes replaced, this record passes 2 GiB");
        records->starts[i] = (uint32_t)start;
        records->ends[i] = (uint32_t)out->size;
    }
    records->data = out->data;
    records->size = out->size;
    return ok;
}

bool rs_records_check_text(const rs_kernel *kernel, rs_records *records, recsep_error *error) {
    for (size_t i = 0; i < records->count; i++) {
        bool ascii = true;
        size_t size = records->ends[i] - records->starts[i];
        size_t valid = rs_utf8_valid(kernel, records->data + records->starts[i], size, &ascii);
        if (valid == size)
            continue;
        records->count = i;
        return rs_fail(
            error, RECSEP_BAD_TEXT, records->starts[i] + valid,
            "this is not valid UTF-8; set encoding to the file's own, or errors to replace");
    }
    return true;
}
