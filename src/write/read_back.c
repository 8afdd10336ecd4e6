#include "write/read_back.h"

#include "base/utf8.h"
#include "options/options.h"
#include "write/joint.h"
#include "write/stream.h"

#include <unistd.h>

#define MARK_SIZE (sizeof RS_UTF8_MARK - 1)

/* ---- Excerpts ---- */

rs_bytes rs_excerpt_text(const rs_excerpt *excerpt) {
    return excerpt->bytes.size
               ? (rs_bytes){excerpt->bytes.data + MARK_SIZE, excerpt->bytes.size - MARK_SIZE}
               : (rs_bytes){0};
}

bool rs_excerpt_add_text(rs_excerpt *excerpt, rs_bytes text, recsep_error *error) {
    return (excerpt->bytes.size ||
            rs_buffer_append(&excerpt->bytes, RS_UTF8_MARK, MARK_SIZE, error)) &&
           rs_buffer_append(&excerpt->bytes, text.data, text.size, error);
}

bool rs_excerpt_add(rs_excerpt *excerpt, const recsep_batch *batch, size_t first, size_t stop,
                    rs_extent place, recsep_error *error) {
    rs_buffer *values = &excerpt->values;
    size_t base = rs_excerpt_text(excerpt).size;
    size_t added = (stop - first) * sizeof(rs_extent);
    RS_TRY(rs_buffer_reserve(values, values->size + added, error) &&
           rs_excerpt_add_text(
               excerpt, (rs_bytes){(const uint8_t *)batch->data + place.at, place.size}, error));
    rs_extent *value = (rs_extent *)(values->data + values->size);
    for (size_t i = first; i < stop; i++)
        *value++ = (rs_extent){base + (batch->starts[i] - place.at), rs_value_at(batch, i).size};
    values->size += added;
    return true;
}

void rs_excerpt_shorten(rs_excerpt *excerpt, size_t count, size_t size) {
    excerpt->values.size = count * sizeof(rs_extent);
    excerpt->bytes.size = size ? MARK_SIZE + size : 0;
}

void rs_excerpt_free(rs_excerpt *excerpt) {
    rs_buffer_free(&excerpt->bytes);
    rs_buffer_free(&excerpt->values);
}

/* ---- The options that the output is read with ---- */

static bool set(recsep_options *options, const char *name, const char *value, recsep_error *error) {
    return recsep_set(options, name, value, error) == RECSEP_OK;
}

/* The output is UTF-8 and in its own codec, so the input's are kept only where they say the same.
 */
static bool copy_decoding(recsep_options *to, const recsep_options *input,
                          const rs_encoder *encoder, recsep_error *error) {
    const rs_settings *settings = rs_options_settings(input);
    int compression = settings->compression;
    bool same_codec = encoder ? compression >= RS_FIRST_CODEC &&
                                    rs_encoder_at((size_t)compression - RS_FIRST_CODEC) == encoder
                              : compression == RS_COMPRESSION_NONE;
    return (!same_codec || rs_options_copy_one(to, input, RS_OPTION_compression, error)) &&
           (!settings->is_unconverted || rs_options_copy_one(to, input, RS_OPTION_encoding, error));
}

bool rs_read_back_init(rs_read_back *check, const recsep_options *input, bool is_table,
                       bool by_rule, rs_bytes delimiter, const rs_encoder *encoder,
                       recsep_error *error) {
    check->encoder = encoder;
    check->has_marks = !rs_options_settings(input)->as_bytes;
    recsep_options *options = check->for_file = rs_options_copy(NULL, error);
    RS_TRY(options && copy_decoding(options, input, encoder, error) &&
           set(options, "threads", "1", error) && set(options, "max-length", "2147483647", error));
    RS_TRY((check->for_head = rs_options_copy(options, error)) &&
           set(check->for_head, "keep", "end", error));
    for (rs_option_id id = 0; by_rule && id < RS_OPTION_COUNT; id++)
        RS_TRY(recsep_option_at(id)->group != RECSEP_GROUP_RULE || id == RS_OPTION_json ||
               (is_table && (id == RS_OPTION_quote || id == RS_OPTION_escape)) ||
               rs_options_copy_one(options, input, id, error));
    /* Values are written without the containers that led to them. */
    RS_TRY(!by_rule || !rs_options_settings(input)->json.data || set(options, "json", ".", error));
    RS_TRY(by_rule || !delimiter.data ||
           recsep_set_bytes(options, "delimiter", delimiter.data, delimiter.size, error) ==
               RECSEP_OK);
    return (check->for_records = rs_options_copy(options, error)) &&
           set(check->for_records, "compression", "none", error);
}

void rs_read_back_free(rs_read_back *check) {
    recsep_options_free(check->for_records);
    recsep_options_free(check->for_head);
    recsep_options_free(check->for_file);
    rs_buffer_free(&check->stored);
}

/* ---- Reading ---- */

/* Whether all of it could be read, and `take` agreed with each batch. */
static bool read_bytes(rs_read_back *check, const recsep_options *options, const char *name,
                       rs_bytes bytes, recsep_batch_fn *take, void *context) {
    recsep_error error;
    recsep_reader *reader = recsep_open(options, NULL, &error);
    bool ok = reader &&
              recsep_add_memory(reader, name, bytes.data, bytes.size, &error) == RECSEP_OK &&
              recsep_run(reader, NULL, take, context, &error) == RECSEP_OK;
    recsep_close(reader);
    check->out_of_memory |= !ok && error.status == RECSEP_NO_MEMORY;
    return ok && !check->out_of_memory;
}

typedef struct comparison {
    const rs_excerpt *excerpt; /* one of these two */
    const recsep_batch *slice;
    size_t right;
} comparison;

static bool compare_with_slice(void *context, recsep_batch *batch) {
    comparison *so_far = context;
    RS_TRY(batch->count <= so_far->slice->count - so_far->right);
    for (size_t i = 0; i < batch->count; i++)
        RS_TRY(rs_same_bytes(rs_value_at(batch, i), rs_value_at(so_far->slice, so_far->right + i)));
    so_far->right += batch->count;
    return true;
}

bool rs_slice_reads_back(rs_read_back *check, const recsep_batch *slice) {
    comparison so_far = {.slice = slice};
    rs_bytes bytes = {(const uint8_t *)slice->data + slice->raw_start,
                      slice->raw_end - slice->raw_start};
    return read_bytes(check, check->for_records, "", bytes, compare_with_slice, &so_far) &&
           so_far.right == slice->count;
}

static bool compare_with_excerpt(void *context, recsep_batch *batch) {
    comparison *so_far = context;
    const uint8_t *marked = so_far->excerpt->bytes.data;
    for (size_t i = 0; i < batch->count; i++, so_far->right++) {
        RS_TRY(so_far->right < rs_excerpt_count(so_far->excerpt));
        rs_extent wanted = rs_excerpt_value(so_far->excerpt, so_far->right);
        RS_TRY(rs_same_bytes(rs_value_at(batch, i),
                             (rs_bytes){marked + MARK_SIZE + wanted.at, wanted.size}));
    }
    return true;
}

bool rs_records_read_back(rs_read_back *check, const rs_excerpt *excerpt, size_t *right) {
    comparison so_far = {.excerpt = excerpt};
    rs_bytes bytes = check->has_marks ? rs_buffer_bytes(&excerpt->bytes) : rs_excerpt_text(excerpt);
    bool ok = read_bytes(check, check->for_records, "", bytes, compare_with_excerpt, &so_far);
    *right = so_far.right;
    return ok && so_far.right == rs_excerpt_count(excerpt);
}

typedef struct head_text {
    uint8_t data[RS_HEAD_SIZE];
    size_t size;
} head_text;

/* Lines that keep their ends lie end to end. */
static bool gather_head(void *context, recsep_batch *batch) {
    head_text *head = context;
    size_t size = batch->ends[batch->count - 1] - batch->starts[0];
    RS_TRY(!batch->member && size <= sizeof head->data - head->size);
    memcpy(head->data + head->size, batch->data + batch->starts[0], size);
    head->size += size;
    return true;
}

bool rs_head_reads_back(rs_read_back *check, const char *name, rs_bytes head, uint64_t lead) {
    rs_bytes stored = head;
    if (check->encoder) {
        recsep_error ignored;
        check->stored.size = 0;
        check->out_of_memory |= !rs_encode_stream(check->encoder, head, &check->stored, &ignored);
        stored = rs_buffer_bytes(&check->stored);
    }
    head_text found = {.size = 0};
    return read_bytes(check, check->for_head, name, stored, gather_head, &found) &&
           found.size <= head.size && head.size - found.size <= lead &&
           memcmp(found.data, head.data + (head.size - found.size), found.size) == 0;
}

static bool digest_records(void *digest, recsep_batch *batch) {
    for (size_t i = 0; i < batch->count && !batch->member; i++)
        rs_digest_add(digest, rs_value_at(batch, i).size);
    return true;
}

bool rs_file_reads_back(rs_read_back *check, const char *name, int descriptor, rs_digest wanted,
                        bool *same, recsep_error *error) {
    RS_TRY(lseek(descriptor, 0, SEEK_SET) == 0 || rs_fail_to(name, "cannot read back", error));
    rs_digest found = {0};
    recsep_reader *reader = recsep_open(check->for_file, NULL, error);
    bool ok = reader && recsep_add_descriptor(reader, name, descriptor, error) == RECSEP_OK &&
              recsep_run(reader, NULL, digest_records, &found, error) == RECSEP_OK;
    recsep_close(reader);
    *same = ok && found.count == wanted.count && found.sizes == wanted.sizes;
    return ok || rs_is_fault_in_data(error);
}
