/* Archives, and the decoders that share one stream between threads, under each fault. */
#include "bzip2_cases.h"
#include "codec/leader.h"
#include "deflate_cases.h"
#include "faults.h"

#include <lz4.h>
#include <lz4frame.h>

/* The second member is compressed. Under bad-files too, a failure of ours is no reason to skip. */
TEST(archives_survive_each_fault) {
    test_case plain[3] = {table_of(30), table_of(40), table_of(5)};
    set(plain, "bad-files", "skip");
    set(plain, "members", "d/{a,b,c}");
    plain[0].next = &plain[1];
    plain[1].next = &plain[2];
    outcome wanted = split_naively(plain, 0);
    bytes second = plain[1].input;
    plain[1].input = compressed("gzip", &second, 300, NULL);
    for (size_t i = 0; i < (size_t)2 * PACKINGS; i++) {
        test_case stored = plain[0];
        bytes archive = archived((enum packing)(i % PACKINGS), plain);
        stored.next = NULL;
        stored.input = i < PACKINGS ? archive : compressed("bgzf", &archive, 900, NULL);
        way how = {
            .route = FROM_FILE, .push = i % 2, .threads = 3, .chunk_size = 256, .name = "packed"};
        sweep_reading(read_case, &stored, how, &wanted);
        sweep_reading(through_a_pipe, &stored, how, &wanted);
        if (i >= PACKINGS)
            clear(&stored.input);
        clear(&archive);
    }
    for (size_t i = 0; i < LENGTH(plain); i++)
        clear(&plain[i].input);
    clear(&second);
    clear(&wanted.records);
}

static bool guesses_at_once;
static atomic_size_t confirmed_guesses;

WRAP(rs_slice *, rs_slice_take, (rs_slice_pool * pool, const void *owner)) {
    hold_faults(false);
    return REAL(rs_slice_take)(pool, owner);
}

/* Whether an idle thread gets to a slice in time is chance, so here the thread that offers it can
 * make the guess. */
WRAP(void, rs_slice_offer, (rs_slice * slice)) {
    REAL(rs_slice_offer)(slice);
    if (guesses_at_once)
        rs_guess_slice(slice->pool);
}

WRAP(void, rs_inflater_window, (rs_inflater * inflater, uint8_t *window)) {
    confirmed_guesses++;
    REAL(rs_inflater_window)(inflater, window);
}

static void from_the_first_offer(const test_case *stored, way how, outcome *got) {
    hold_faults(true);
    read_case(stored, how, got);
}

/* The records are only counted, as the member's checksum vouches for their bytes. */
TEST(gzip_with_guessed_slices_survives_each_fault) {
    test_case plain = {0};
    set(&plain, "delimiter", "\n");
    test_case stored = plain;
    for (size_t i = 0; i < 3; i++) {
        bool gzip = i != 1;
        stored.input = member_worth_guessing(gzip, &plain.input);
        outcome wanted = split_naively(&plain, RECSEP_COUNT_ONLY);
        way how = {.route = gzip ? FROM_FILE : FROM_SIZED_CALLBACK,
                   .columns = RECSEP_COUNT_ONLY,
                   .push = i % 2,
                   .threads = 3,
                   .chunk_size = 32768,
                   .name = gzip ? "a.gz" : "a.zz"};
        guesses_at_once = i < 2;
        confirmed_guesses = 0;
        sweep_reading(from_the_first_offer, &stored, how, &wanted);
        assert_true(confirmed_guesses || !guesses_at_once);
        clear(&wanted.records);
        clear(&stored.input);
        clear(&plain.input);
    }
}

/* Clears `stored`. The name does not tell the codec. */
static void sweep_stored(const test_case *plain, bytes *stored, const char *name) {
    test_case one = *plain;
    one.input = *stored;
    outcome wanted = split_naively(plain, 0);
    way how = {.route = FROM_FILE, .threads = 3, .chunk_size = 4096, .name = name};
    sweep_reading(read_case, &one, how, &wanted);
    how.push = true;
    sweep_reading(through_a_pipe, &one, how, &wanted);
    clear(&wanted.records);
    clear(stored);
}

TEST(zlib_that_only_its_content_shows_survives_each_fault) {
    test_case plain = table_of(50);
    bytes stored = compressed("zlib", &plain.input, SIZE_MAX, NULL);
    sweep_stored(&plain, &stored, "unnamed zlib");
    clear(&plain.input);
}

/* The map of the bytes that a block uses can spell a block's magic, 0x314159265359. */
static bytes text_that_spells_the_magic(void) {
    static const uint16_t maps[] = {0x3141, 0x5926, 0x5359};
    bytes text = {0};
    for (size_t byte = 0; byte < 16 * LENGTH(maps); byte++)
        append(&text, &(char){(char)(0x40 + byte)}, maps[byte / 16] >> (15 - byte % 16) & 1);
    return text;
}

TEST(bzip2_blocks_survive_each_fault) {
    test_case plain = {0};
    set(&plain, "delimiter", "\n");
    bytes stored = {0};
    for (size_t line = 0; plain.input.size < 105000; line++) {
        char text[600];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = (char)('a' + (i * i + line) % 23);
        append(&plain.input, text, sizeof text);
        append_text(&plain.input, "\n");
    }
    append_bzip2(&stored, &plain.input, 1);
    sweep_stored(&plain, &stored, "two blocks");
    clear(&plain.input);

    plain.input = text_that_spells_the_magic();
    append_bzip2(&stored, &plain.input, 1);
    sweep_stored(&plain, &stored, "a false magic");

    /* Randomising changes nothing in the first 600 bytes. */
    append_bzip2(&stored, &plain.input, 1);
    ((uint8_t *)stored.data)[14] |= 0x80;
    sweep_stored(&plain, &stored, "a randomised block");
    clear(&plain.input);
}

TEST(lz4_blocks_survive_each_fault) {
    test_case plain = table_of(300);
    const bytes *text = &plain.input;
    static char out[1 << 17];
    bytes stored = {0};
    for (int linked = 0; linked < 2; linked++) {
        LZ4F_preferences_t preferences = {
            .frameInfo = {.blockMode = linked ? LZ4F_blockLinked : LZ4F_blockIndependent,
                          .blockChecksumFlag = LZ4F_blockChecksumEnabled,
                          .contentChecksumFlag = LZ4F_contentChecksumEnabled},
            .autoFlush = true};
        LZ4F_cctx *context;
        assert_int_equal(LZ4F_createCompressionContext(&context, LZ4F_VERSION), 0);
        append(&stored, out, LZ4F_compressBegin(context, out, sizeof out, &preferences));
        for (size_t done = 0; done < text->size; done += 2000)
            append(&stored, out,
                   LZ4F_compressUpdate(context, out, sizeof out, text->data + done,
                                       MIN(2000, text->size - done), NULL));
        append(&stored, out, LZ4F_compressEnd(context, out, sizeof out, NULL));
        LZ4F_freeCompressionContext(context);
        sweep_stored(&plain, &stored, linked ? "linked blocks" : "independent blocks");
    }
    int size = LZ4_compress_default(text->data, out, (int)text->size, sizeof out);
    append_text(&stored, "\x02\x21\x4C\x18");
    append(&stored, &size, sizeof size);
    append(&stored, out, (size_t)size);
    sweep_stored(&plain, &stored, "the legacy format");
    clear(&plain.input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(archives_survive_each_fault),
        cmocka_unit_test(gzip_with_guessed_slices_survives_each_fault),
        cmocka_unit_test(zlib_that_only_its_content_shows_survives_each_fault),
        cmocka_unit_test(bzip2_blocks_survive_each_fault),
        cmocka_unit_test(lz4_blocks_survive_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
