#include "codec/encoder.h"
#include "codec/table.h"
#include "support.h"

#define NAME(id, name) name,
const char *const all_codecs[] = {RS_WRITTEN_CODECS(NAME) "bgzf"};

static bool is_bgzf(const char *name) {
    return strcmp(name, "bgzf") == 0;
}

static const rs_encoder *encoder_for(const char *name) {
    size_t index = 0;
    while (strcmp(all_codecs[index], is_bgzf(name) ? "gzip" : name) != 0)
        index++;
    return rs_encoder_at(index);
}

const char *name_for(const char *name) {
    return is_bgzf(name) ? ".bgz" : rs_encoder_extension(encoder_for(name));
}

static void add_member(bytes *out, const char *name, const char *data, size_t size) {
    rs_buffer member = {0};
    recsep_error error;
    if (!rs_encode_stream(encoder_for(name), (rs_bytes){(const uint8_t *)data, size}, &member,
                          &error))
        abort();
    size_t stored = member.size;
    size_t plain_header = is_bgzf(name) ? 10 : 0;
    size_t last = stored + 7;
    const unsigned char header[] = {0x1F, 0x8B, 8, 4,   0,   0, 0, 0,          0,
                                    255,  6,    0, 'B', 'C', 2, 0, last & 255, last >> 8 & 255};
    append(out, header, is_bgzf(name) ? sizeof header : 0);
    append(out, member.data + plain_header, stored - plain_header);
    rs_buffer_free(&member);
}

bytes compressed(const char *name, const bytes *plain, size_t member_size, bytes *is_boundary) {
    bytes out = {0};
    member_size = MIN(member_size, is_bgzf(name) ? 60000 : SIZE_MAX);
    for (size_t done = 0; !done || done < plain->size; done += member_size) {
        add_member(&out, name, plain->data + done, MIN(member_size, plain->size - done));
        while (is_boundary && is_boundary->size <= out.size)
            append(is_boundary, is_boundary->size == out.size && !is_bgzf(name) ? "\1" : "\0", 1);
    }
    if (is_bgzf(name))
        add_member(&out, name, "", 0);
    while (is_boundary && is_boundary->size <= out.size)
        append(is_boundary, "", 1);
    return out;
}

bool decodes_to(const char *name, const bytes *stored, way how, const bytes *plain) {
    test_case one = {.input = *stored};
    set(&one, "compression", name);
    set(&one, "encoding", "bytes");
    set(&one, "delimiter", "this occurs in no test's text");
    outcome got = {0};
    outcome wanted = {0};
    read_case(&one, how, &got);
    if (plain && plain->size)
        add_record(&wanted, 0, (record){.value = plain->data, .size = plain->size});
    bool agrees = plain ? !got.status && same_bytes(&got.records, &wanted.records)
                        : got.status == RECSEP_BAD_DATA;
    clear(&got.records);
    clear(&wanted.records);
    return agrees;
}
