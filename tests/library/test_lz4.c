/* Holds the reading of LZ4 frames to liblz4's own. */
#include "unit.h"

#include <lz4frame.h>

enum { LINKED = 1, BLOCK_CHECKSUMS = 2, CONTENT_CHECKSUM = 4, CONTENT_SIZE = 8, KINDS = 16 };

static void add_step(bytes *stored, const char *out, size_t size) {
    assert_false(LZ4F_isError(size));
    append(stored, out, size);
}

/* A block ends after every `step` bytes, if not before. */
static void add_frame(bytes *stored, const bytes *plain, unsigned kind, size_t step) {
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = step > 1 << 20 ? LZ4F_max4MB : LZ4F_max64KB,
                      .blockMode = kind & LINKED ? LZ4F_blockLinked : LZ4F_blockIndependent,
                      .blockChecksumFlag = (kind & BLOCK_CHECKSUMS) != 0,
                      .contentChecksumFlag = (kind & CONTENT_CHECKSUM) != 0,
                      .contentSize = kind & CONTENT_SIZE ? plain->size : 0},
        .autoFlush = true};
    size_t room = LZ4F_compressBound(step, &preferences) + LZ4F_HEADER_SIZE_MAX;
    char *out = malloc(room);
    LZ4F_cctx *context;
    assert_int_equal(LZ4F_createCompressionContext(&context, LZ4F_VERSION), 0);
    add_step(stored, out, LZ4F_compressBegin(context, out, room, &preferences));
    for (size_t done = 0; done < plain->size; done += step)
        add_step(stored, out,
                 LZ4F_compressUpdate(context, out, room, plain->data + done,
                                     MIN(step, plain->size - done), NULL));
    add_step(stored, out, LZ4F_compressEnd(context, out, room, NULL));
    LZ4F_freeCompressionContext(context);
    free(out);
}

/* Zeros may follow each frame. */
static bool decode_with_liblz4(const bytes *stored, bytes *plain) {
    LZ4F_dctx *context;
    assert_int_equal(LZ4F_createDecompressionContext(&context, LZ4F_VERSION), 0);
    size_t outcome = 0;
    for (size_t at = 0; at < stored->size && !LZ4F_isError(outcome);) {
        char out[1 << 14];
        size_t read = stored->size - at;
        size_t written = sizeof out;
        outcome = LZ4F_decompress(context, out, &written, stored->data + at, &read, NULL);
        append(plain, out, written);
        for (at += read; !outcome && at < stored->size && !stored->data[at];)
            at++;
    }
    LZ4F_freeDecompressionContext(context);
    return !outcome;
}

static bool is_valid_to_both(const bytes *stored, way how, const char *what, size_t number) {
    bytes plain = {0};
    bool is_valid = decode_with_liblz4(stored, &plain);
    if (!decodes_to("lz4", stored, how, is_valid ? &plain : NULL))
        fail_msg("%s %zu differs from liblz4", what, number);
    clear(&plain);
    return is_valid;
}

/* The noise is stored uncompressed. */
static bytes text_and_noise(size_t rows, size_t noise) {
    bytes plain = table_of(rows).input;
    dice chance = {.state = noise};
    while (noise--)
        append(&plain, &(char){(char)roll(&chance, 256)}, 1);
    return plain;
}

TEST(frames_of_every_kind_in_a_row) {
    static const size_t steps[] = {300, 70000, 4 << 20};
    bytes texts[] = {{0}, text_and_noise(10, 0), text_and_noise(3000, 140000)};
    bytes stored = {0};
    for (unsigned i = 0; i < KINDS * LENGTH(texts); i++) {
        add_frame(&stored, &texts[i / KINDS], i % KINDS, steps[i % LENGTH(steps)]);
        append(&stored, "\x5F\x2A\x4D\x18\3\0\0\0abc", i % 5 ? 0 : 11);
    }
    for (route from = 0; from < ROUTES; from++)
        assert_true(is_valid_to_both(&stored, (way){.route = from, .threads = 1 + from % 3},
                                     "route", from));
    for (size_t i = 0; i < LENGTH(texts); i++)
        clear(&texts[i]);
    clear(&stored);
}

TEST(nothing_of_one_frame_carries_over_to_the_next) {
    bytes texts[] = {text_and_noise(10, 0), text_and_noise(10, 20000)};
    for (unsigned i = 0; i < 4 * KINDS; i++) {
        bytes stored = {0};
        add_frame(&stored, &texts[i % 2], CONTENT_SIZE, 70000);
        add_frame(&stored, &texts[i / 2 % 2], i / 4, 70000);
        add_frame(&stored, &texts[i % 2], LINKED, 70000);
        assert_true(is_valid_to_both(&stored, (way){0}, "case", i));
        clear(&stored);
    }
    clear(&texts[0]);
    clear(&texts[1]);
}

TEST(a_small_frame_of_many_blocks_is_checked_before_its_records) {
    test_case one = table_of(8000);
    bytes rows = one.input;
    one.input = (bytes){0};
    add_frame(&one.input, &rows, CONTENT_CHECKSUM, 1000);
    ((uint8_t *)one.input.data)[one.input.size - 1] ^= 1;
    outcome got = {0};
    read_case(&one, (way){.route = FROM_FILE}, &got);
    assert_int_equal(got.status, RECSEP_BAD_DATA);
    assert_int_equal(got.count, 0);
    clear(&one.input);
    clear(&rows);
}

TEST(blocks_before_a_failed_read_come_out) {
    test_case one = table_of(30000);
    bytes rows = one.input;
    bytes frame = {0};
    add_frame(&frame, &rows, 0, 70000);
    one.input = compressed("gzip", &frame, SIZE_MAX, NULL);
    one.input.size -= one.input.size / 4;
    outcome got = {0};
    read_case(&one, (way){.route = FROM_FILE, .columns = RECSEP_COUNT_ONLY}, &got);
    assert_holds(got.error.message, "cut short");
    assert_in_range(got.count, 15000, 25000);
    clear(&one.input);
    clear(&frame);
    clear(&rows);
}

TEST(small_frames_before_a_damaged_one_come_out) {
    test_case one = table_of(1);
    bytes row = one.input;
    one.input = (bytes){0};
    for (size_t i = 0; i < 100; i++)
        add_frame(&one.input, &row, CONTENT_CHECKSUM | i % 2, 300);
    ((uint8_t *)one.input.data)[one.input.size - 1] ^= 1;
    outcome got = {0};
    read_case(&one, (way){0}, &got);
    assert_int_equal(got.status, RECSEP_BAD_DATA);
    assert_int_equal(got.count, 99);
    clear(&got.records);
    clear(&one.input);
    clear(&row);
}

TEST(a_frame_of_many_pieces_is_checked_as_a_whole) {
    bytes plain = text_and_noise(60000, 1 << 19);
    for (unsigned kind = CONTENT_CHECKSUM; kind <= CONTENT_SIZE; kind *= 2) {
        bytes stored = {0};
        add_frame(&stored, &plain, kind, 60000);
        size_t size = stored.size;
        add_frame(&stored, &plain, kind, 60000);
        way how = {.threads = 3};
        assert_true(is_valid_to_both(&stored, how, "kind", kind));

        /* The first frame loses its first block. */
        char *first = stored.data + (kind == CONTENT_SIZE ? 15 : 7);
        size_t lost = 4 + ((size_t)(uint8_t)first[1] << 8 | (uint8_t)first[0]);
        memmove(first, first + lost, (size_t)(stored.data + stored.size - first) - lost);
        stored.size -= lost;
        outcome got = {0};
        read_case(&(test_case){.input = stored}, how, &got);
        assert_int_equal(got.status, RECSEP_BAD_DATA);
        assert_holds(got.error.message, kind == CONTENT_SIZE ? "content size" : "checksum");
        assert_int_equal(got.error.offset, size - lost - 4);
        clear(&got.records);
        clear(&stored);
    }
    clear(&plain);
}

TEST(any_byte_cut_or_changed) {
    bytes plain = text_and_noise(5, 40);
    dice chance = {.state = 1};
    for (unsigned kind = 0; kind < KINDS; kind += 2) {
        bytes stored = {0};
        add_frame(&stored, &plain, kind, 100);
        add_frame(&stored, &plain, kind / 2, 100);
        for (size_t at = 0; at < stored.size; at++) {
            way how = {.threads = 1, .route = at % 2 ? FROM_MEMORY : FROM_STREAM};
            is_valid_to_both(&(bytes){.data = stored.data, .size = at}, how, "the cut at", at);
            uint8_t change = (uint8_t)(1 + roll(&chance, 255));
            ((uint8_t *)stored.data)[at] ^= change;
            is_valid_to_both(&stored, how, "the change at", at);
            ((uint8_t *)stored.data)[at] ^= change;
        }
        clear(&stored);
    }
    clear(&plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_every_kind_in_a_row),
        cmocka_unit_test(nothing_of_one_frame_carries_over_to_the_next),
        cmocka_unit_test(a_small_frame_of_many_blocks_is_checked_before_its_records),
        cmocka_unit_test(blocks_before_a_failed_read_come_out),
        cmocka_unit_test(small_frames_before_a_damaged_one_come_out),
        cmocka_unit_test(a_frame_of_many_pieces_is_checked_as_a_whole),
        cmocka_unit_test(any_byte_cut_or_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
