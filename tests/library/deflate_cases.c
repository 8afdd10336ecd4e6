#include "deflate_cases.h"

#include "codec/codec.h"
#include "codec/deflate_blocks.h"
#include "codec/slices.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WRAPPER 16
#define BETWEEN_BLOCKS 128

static const rs_kernel *kernel(void) {
    recsep_error error;
    return rs_kernel_choose(&error);
}

/* A fuzzer's few bytes are kept for the choices that matter. */
static dice side_dice(dice *chance) {
    return (dice){.state = roll(chance, 256) + chance->state};
}

/* ---- Streams ---- */

static void deflate_to(bytes *stored, z_stream *stream, const bytes *text, int flush) {
    stream->next_in = (const uint8_t *)text->data;
    stream->avail_in = (uInt)text->size;
    do {
        uint8_t out[8192];
        stream->next_out = out;
        stream->avail_out = sizeof out;
        deflate(stream, flush);
        append(stored, out, sizeof out - stream->avail_out);
    } while (!stream->avail_out);
}

static void add_words(dice *chance, bytes *text, size_t size) {
    for (size_t words = 1 + roll(chance, 3000), end = text->size + size; text->size < end;) {
        dice word = {.state = roll(chance, 1 + roll(chance, words))};
        for (size_t letters = 1 + roll(&word, 9); letters; letters--)
            append(text, &"eeetttaaoinshrdlucmfwypvbgkqjxz0123"[roll(&word, 35)], 1);
        append(text, roll(chance, 9) ? " " : "\n", 1);
    }
}

static void add_repeats(dice *chance, bytes *text, size_t size) {
    for (size_t end = text->size + size; text->size < end;) {
        size_t period = 1 + roll(chance, 40);
        for (size_t i = 0, length = roll(chance, 700); i < length; i++) {
            uint8_t byte =
                i < period ? (uint8_t)roll(chance, 256) : (uint8_t)text->data[text->size - period];
            append(text, &byte, 1);
        }
    }
}

/* It does not shrink again, so its blocks lie as they are among the outer stream's. */
static void add_deflated(dice *chance, bytes *text, size_t size) {
    bytes words = {0};
    add_words(chance, &words, size);
    z_stream inner = {0};
    deflateInit2(&inner, 1, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, 2, Z_DEFAULT_STRATEGY);
    deflate_to(text, &inner, &words, Z_FINISH);
    deflateEnd(&inner);
    clear(&words);
}

static void add_member(dice *chance, bool gzip, bool is_long, bytes *stored, bytes *text) {
    static const int strategies[] = {Z_DEFAULT_STRATEGY,
                                     Z_DEFAULT_STRATEGY,
                                     Z_DEFAULT_STRATEGY,
                                     Z_FILTERED,
                                     Z_HUFFMAN_ONLY,
                                     Z_RLE,
                                     Z_FIXED};
    static const int flushes[] = {Z_BLOCK, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH};
    static void (*const kinds[])(dice *, bytes *, size_t) = {add_words, add_words, add_repeats,
                                                             add_deflated};
    static char lines[RS_CHECKSUM_REACH];
    z_stream stream = {0};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + (gzip ? GZIP_WRAPPER : 0),
                 1 + (int)roll(chance, 6), Z_RLE);
    if (is_long) {
        for (size_t i = 0; !lines[0] && i < sizeof lines; i++)
            lines[sizeof lines - 1 - i] = i % 5000 ? '-' : '\n';
        deflate_to(stored, &stream, &(bytes){.data = lines, .size = sizeof lines}, Z_BLOCK);
        append(text, lines, sizeof lines);
    }
    for (size_t parts = is_long ? 4 + roll(chance, 6) : 1; parts--;) {
        uint8_t unused;
        stream.next_out = &unused;
        stream.avail_out = 0;
        deflateParams(&stream, (int)roll(chance, 10), strategies[roll(chance, LENGTH(strategies))]);
        bytes part = {0};
        dice side = side_dice(chance);
        kinds[roll(chance, LENGTH(kinds))](&side, &part, 200 * roll(chance, 256));
        deflate_to(stored, &stream, &part,
                   parts ? flushes[roll(chance, LENGTH(flushes))] : Z_FINISH);
        append(text, part.data, part.size);
        clear(&part);
    }
    deflateEnd(&stream);
}

bytes random_members(dice *chance, bool gzip, bytes *text) {
    bytes stored = {0};
    add_member(chance, gzip, true, &stored, text);
    for (size_t more = 0; more < 3 && roll(chance, 3) == 1; more++)
        add_member(chance, gzip, roll(chance, 2), &stored, text);
    return stored;
}

bytes member_worth_guessing(bool gzip, bytes *text) {
    dice chance = {.state = 1};
    bytes stored = {0};
    z_stream stream = {0};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + (gzip ? GZIP_WRAPPER : 0), 5,
                 Z_DEFAULT_STRATEGY);
    /* Long lines that shrink well keep the test quick. */
    while (text->size < RS_CHECKSUM_REACH * 7 / 4) {
        bytes word = {0};
        add_words(&chance, &word, 20);
        for (size_t copies = 0; copies < 12; copies++)
            append(text, word.data, word.size - 1);
        append_text(text, roll(&chance, 20) ? " " : "\n");
        clear(&word);
    }
    deflate_to(&stored, &stream, text, Z_FINISH);
    deflateEnd(&stream);
    return stored;
}

void damage(dice *chance, bytes *stored) {
    for (size_t left = 1 + roll(chance, 3); left; left--) {
        size_t from_end = roll(chance, 4) ? roll(chance, 256) * stored->size / 256 : 0;
        size_t at =
            stored->size - 1 - (from_end + roll(chance, from_end ? 256 : 12)) % stored->size;
        if (roll(chance, 6) == 1)
            stored->size = at + 1;
        else
            ((uint8_t *)stored->data)[at] ^=
                (uint8_t)(roll(chance, 2) ? 1U << roll(chance, 8) : 1 + roll(chance, 255));
    }
}

static bool inflate_with_zlib(const bytes *stored, bool gzip, bytes *text) {
    z_stream stream = {.next_in = (const uint8_t *)stored->data, .avail_in = (uInt)stored->size};
    inflateInit2(&stream, MAX_WBITS + (gzip ? GZIP_WRAPPER : 0));
    int outcome = Z_OK;
    while (outcome == Z_OK) {
        static uint8_t out[65536];
        stream.next_out = out;
        stream.avail_out = sizeof out;
        outcome = inflate(&stream, Z_NO_FLUSH);
        append(text, out, sizeof out - stream.avail_out);
        for (; outcome == Z_STREAM_END && stream.avail_in && !*stream.next_in; stream.avail_in--)
            stream.next_in++;
        if (outcome == Z_STREAM_END && stream.avail_in)
            outcome = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return outcome == Z_STREAM_END;
}

typedef struct trickle {
    const bytes *stored;
    size_t at;
    dice chance;
} trickle;

static bool read_trickle(void *context, uint8_t *buffer, size_t capacity, uint64_t offset,
                         size_t *size, recsep_error *error) {
    (void)offset;
    (void)error;
    trickle *self = context;
    capacity = roll(&self->chance, 4) ? capacity : 1 + roll(&self->chance, capacity);
    *size = MIN(capacity, self->stored->size - self->at);
    memcpy(buffer, self->stored->data + self->at, *size);
    self->at += *size;
    return true;
}

static bool trickle_may_wait(const void *context) {
    return ((const trickle *)context)->at % 5 == 0;
}

static bool goes_on(void *context) {
    (void)context;
    return true;
}

/* Pieces are fetched some way ahead of their decoding, as on several threads. Nothing is guessed if
 * `guessed` is NULL. */
static bool decode_with_guesses(dice *chance, rs_decoder *decoder, bytes *text, size_t *guessed) {
    rs_piece pieces[3] = {0};
    rs_block_decoder block_decoder = {.output_limit = SIZE_MAX};
    recsep_error error;
    size_t size = 64 * (4 + roll(chance, 100));
    size_t idleness = 1 + roll(chance, 3);
    dice side = side_dice(chance);
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        size_t count = 0;
        bool fetched = true;
        for (; count < LENGTH(pieces) && fetched && !ended; count++) {
            fetched = rs_decoder_fetch(decoder, &pieces[count], size, &error);
            ended = pieces[count].last;
            for (size_t left = guessed ? roll(&side, 1 + idleness) : 0; left; left--)
                rs_guess_slice(decoder->slices);
        }
        for (size_t i = 0; i < count && ok; i++) {
            ok = rs_finish_piece(decoder, &pieces[i], &block_decoder, &error);
            append(text, pieces[i].data, pieces[i].size);
            if (guessed && pieces[i].slice)
                *guessed += pieces[i].size;
        }
        ok &= fetched;
    }
    for (size_t i = 0; i < LENGTH(pieces); i++)
        rs_piece_free(&pieces[i]);
    rs_block_decoder_free(&block_decoder);
    return ok;
}

static bool inflate_with_guesses(dice *chance, const bytes *stored, bool gzip, bytes *text,
                                 size_t *guessed) {
    rs_input input = {.kind = RS_MEMORY,
                      .name = gzip ? "a.gz" : "a.zz",
                      .memory = (const uint8_t *)stored->data,
                      .size = stored->size};
    rs_source whole;
    rs_source stream;
    trickle pipe = {stored, 0, side_dice(chance)};
    recsep_error error;
    rs_source_open(&whole, &input, false, (rs_stop_check){.goes_on = goes_on}, &error);
    rs_source_of_stream(&stream, &whole,
                        (rs_decoded_stream){read_trickle, trickle_may_wait, &pipe});
    rs_slice_pool slices;
    rs_slice_pool_init(&slices, kernel(), 1 + (unsigned)roll(chance, 2));
    rs_settings settings = {.compression = RS_COMPRESSION_NONE};
    rs_decoder decoder;
    bool ok =
        rs_decoder_open(&decoder, roll(chance, 2) ? &whole : &stream, &settings, 1, true, &error);
    decoder.slices = &slices;
    decoder.splittable = false;
    ok = ok && rs_codec_start(&decoder, gzip ? &rs_gzip : &rs_zlib, &error) &&
         decode_with_guesses(chance, &decoder, text, guessed);
    rs_decoder_close(&decoder);
    rs_slice_pool_free(&slices);
    rs_source_close(&whole);
    return ok;
}

/* ISA-L lets pass a few faults that zlib refuses, such as unknown flags. Its own answer then holds.
 */
const char *compare_members(dice *chance, const bytes *stored, bool gzip, size_t *guessed) {
    bytes wanted = {0};
    bytes got = {0};
    bool is_sound = inflate_with_zlib(stored, gzip, &wanted);
    bool ok = inflate_with_guesses(chance, stored, gzip, &got, guessed);
    if (ok && !is_sound) {
        clear(&wanted);
        is_sound = inflate_with_guesses(chance, stored, gzip, &wanted, NULL);
    }
    const char *difference =
        is_sound && !ok                       ? "a sound stream is refused"
        : is_sound && got.size != wanted.size ? "the text has another size"
        : ok && !is_sound                     ? "a damaged stream is taken"
        : !starts_with_bytes(&got, &wanted) && !starts_with_bytes(&wanted, &got)
            ? "the text differs"
            : NULL;
    clear(&wanted);
    clear(&got);
    return difference;
}

/* ---- Blocks ---- */

typedef struct bit_writer {
    bytes out;
    size_t count;
} bit_writer;

static void put_bits(bit_writer *writer, size_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++, writer->count++) {
        append(&writer->out, "", writer->count % 8 == 0);
        ((uint8_t *)writer->out.data)[writer->count / 8] |=
            (uint8_t)((value >> i & 1) << writer->count % 8);
    }
}

/* A complete code in which `first` has a part, made by splitting codes in two. */
static void random_widths(dice *chance, uint8_t *widths, size_t count, size_t first,
                          unsigned widest) {
    size_t used[320] = {first};
    size_t tries = 1 + roll(chance, 3) * count * roll(chance, 256) / 256;
    size_t skew = roll(chance, 4);
    dice side = side_dice(chance);
    for (size_t have = 1; have < 2 || tries--;) {
        size_t old = used[roll(&side, 4) < skew ? have - 1 : roll(&side, have)];
        size_t added = roll(&side, count);
        if (added != old && !widths[added] && widths[old] < widest) {
            widths[added] = ++widths[old];
            used[have++] = added;
        }
    }
}

/* Widths 0 to 12 get codes of four bits, and the other six symbols five. */
static void put_width_symbol(bit_writer *writer, unsigned symbol) {
    unsigned code = symbol < 13 ? symbol : symbol + 13;
    for (unsigned i = symbol < 13 ? 4 : 5; i--;)
        put_bits(writer, code >> i, 1);
}

static void put_random_header(dice *chance, bit_writer *writer) {
    static const uint8_t order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t widths[320] = {0};
    size_t lengths = roll(chance, 32);
    size_t distances = 1 + roll(chance, 32);
    size_t count = 257 + lengths + distances;
    random_widths(chance, widths, 257 + lengths, 256, 15);
    if (distances > 1 && roll(chance, 8))
        random_widths(chance, widths + 257 + lengths, distances, 0, 15);
    else
        widths[count - 1] = (uint8_t)roll(chance, 3);
    put_bits(writer, 4 | lengths << 3 | (distances - 1) << 8 | 15 << 13, 17);
    for (size_t i = 0; i < LENGTH(order); i++)
        put_bits(writer, order[i] < 13 ? 4 : 5, 3);
    for (size_t at = 0, run; at < count; at += run) {
        for (run = 1; at + run < count && run < 138 && widths[at + run] == widths[at];)
            run++;
        if (run > 2 && !widths[at]) {
            put_width_symbol(writer, run > 10 ? 18 : 17);
            put_bits(writer, run - (run > 10 ? 11 : 3), run > 10 ? 7 : 3);
        } else if (run > 2 && at && widths[at - 1] == widths[at]) {
            put_width_symbol(writer, 16);
            put_bits(writer, (run = MIN(run, 6)) - 3, 2);
        } else {
            put_width_symbol(writer, widths[at]);
            run = 1;
        }
    }
}

static bytes random_block(dice *chance) {
    bit_writer writer = {0};
    size_t kind = roll(chance, 8);
    if (kind > 1) {
        put_random_header(chance, &writer);
    } else if (kind) {
        put_bits(&writer, 2, 3);
    } else {
        size_t size = roll(chance, 256);
        put_bits(&writer, size << 8 | ~size << 24, 40);
    }
    dice side = side_dice(chance);
    for (size_t left = 8 * roll(chance, 256); left; left--)
        put_bits(&writer, roll(&side, 256), 8);
    if (roll(chance, 3) == 1)
        damage(chance, &writer.out);
    return writer.out;
}

/* Gives the number of the block's bits, or 0 if it is not whole and sound, or is the last. */
static size_t read_block_with_zlib(const bytes *block, const uint8_t *window, size_t room,
                                   bytes *text) {
    static uint8_t out[1 << 16];
    z_stream stream = {.next_in = (const uint8_t *)block->data,
                       .avail_in = (uInt)block->size,
                       .next_out = out,
                       .avail_out = (uInt)room};
    inflateInit2(&stream, -MAX_WBITS);
    inflateSetDictionary(&stream, window, RS_WINDOW_SIZE);
    bool ok = inflate(&stream, Z_BLOCK) == Z_OK && stream.data_type / 64 == BETWEEN_BLOCKS / 64;
    append(text, out, stream.total_out);
    inflateEnd(&stream);
    return ok ? stream.total_in * 8 - (size_t)stream.data_type % 64 : 0;
}

const char *compare_a_block(dice *chance, size_t *guessed) {
    static uint8_t meanings[RS_FIRST_UNKNOWN + RS_WINDOW_SIZE];
    static uint16_t unknown[RS_WINDOW_SIZE];
    for (size_t i = 0; !unknown[RS_WINDOW_SIZE - 1]; i++) {
        meanings[i % 256] = (uint8_t)i;
        meanings[RS_FIRST_UNKNOWN + i] = (uint8_t)(i * i >> 7);
        unknown[i] = (uint16_t)(RS_FIRST_UNKNOWN + i);
    }
    bytes block = random_block(chance);
    bytes wanted = {0};
    size_t room = 256 * (1 + roll(chance, 256));
    size_t bits = read_block_with_zlib(&block, meanings + RS_FIRST_UNKNOWN, room, &wanted);

    /* Each has no more slack than is promised, so that a sanitizer sees any step past it. */
    uint8_t *in = memset(malloc(block.size + RS_INFLATE_IN_SLACK), (int)roll(chance, 256),
                         block.size + RS_INFLATE_IN_SLACK);
    uint16_t *symbols = malloc((RS_WINDOW_SIZE + room + RS_INFLATE_OUT_SLACK) * sizeof *symbols);
    uint16_t *start = mempcpy(symbols, unknown, sizeof unknown);
    rs_inflate_cursor cursor = {memcpy(in, block.data, block.size), block.size, 0, start,
                                start + room};
    rs_inflate_cursor search = cursor;
    bool found_here = rs_deflate_find_block(&search, block.size * 8) && !search.bit;
    bool ok = rs_deflate_read_block(kernel(), &cursor);
    bytes got = {.size = ok ? (size_t)(cursor.out - start) : 0};
    got.data = malloc(got.size + 1);
    kernel()->fill_in(start, got.size, meanings, (uint8_t *)got.data);
    *guessed += got.size;
    const char *difference = ok && cursor.bit != bits ? "the block ends elsewhere, or is not sound"
                             : ok && !same_bytes(&got, &wanted)  ? "the text differs"
                             : !ok && bits && wanted.size < room ? "a sound block is refused"
                             : bits && (in[0] & 7) == 4 && in[2] & 1 && !found_here
                                 ? "the block is not found"
                                 : NULL;
    free(in);
    free(symbols);
    clear(&got);
    clear(&wanted);
    clear(&block);
    return difference;
}
