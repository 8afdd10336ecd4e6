/* The right encoding is the one under which the text has a language's most common letters. */
#include "sniff/encoding.h"

#include "base/utf8.h"
#include "table/names.h"
#include "text/text.h"

#define LETTERS_LOOK (16 * RS_KIB)
#define WIDE_LOOK (4 * RS_KIB)

typedef struct script {
    const char *encoding;
    const char *letters;
    double usual;  /* their share of all that is not ASCII */
    bool is_latin; /* they stand beside ASCII letters, and not in runs of their own */
} script;

#define JAPANESE                                                                                   \
    "のにはをたがでてとしれさいるかなっすもまらりくこうんあきだ。、ーンスルトイラリクッ日本人大年" \
    "東京田山中"
#define RUSSIAN "оеаинтсрвлкмдпуяы"

/* The first wins a tie. */
static const script scripts[] = {
    {"windows-1252", "éèàçüöäßñáíóúåøæãõêôîâëïûùÉÖÄÜÅØÁÀÇ’‘“”–—…€£°«»©®µ½²·§¦¬¶þ\u00A0", 0.9, true},
    {"windows-1250", "łąęśżźćńóŁŚŻčřěšžýáíéůúňťďČŘŠŽőűöüăşţîâ„“”–", 0.9, true},
    {"windows-1254", "ışğçöüİŞÇÖÜâ’“”", 0.9, true},
    {"cp932", JAPANESE, 0.4, false},
    {"euc-jp", JAPANESE, 0.4, false},
    {"gb18030",
     "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过"
     "发后作里用市北京文数据，。、",
     0.3, false},
    {"big5",
     "的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下自之年過"
     "發後作裡用市北台文資料，。、",
     0.3, false},
    {"cp949",
     "이다는의에을를하고가지한로서기은사도리자대시인어수나아정일있스해부니적주그들구상전국김", 0.4,
     false},
    {"windows-1251", RUSSIAN, 0.75, false},
    {"koi8-r", RUSSIAN, 0.75, false},
    {"cp866", RUSSIAN, 0.75, false},
    {"windows-1253", "αοιετσνηυρπκμλςάέίό", 0.8, false},
    {"windows-1255", "יוהלארתמבשנ", 0.72, false},
    {"windows-1256", "اليمونرتبةعد", 0.72, false},
};

bool rs_text_of_head(rs_bytes head, const rs_settings *settings, const rs_kernel *kernel,
                     rs_buffer *text, recsep_error *error) {
    rs_settings lenient = {.encoding = settings->encoding,
                           .errors = RS_ERRORS_REPLACE,
                           .as_bytes = settings->as_bytes,
                           .is_unconverted = settings->is_unconverted};
    rs_text decoder;
    rs_text_init(&decoder, &lenient, kernel);
    rs_piece piece = {0};
    bool ok = rs_piece_reserve(&piece, head.size, error);
    if (ok && head.size) {
        memcpy(rs_piece_end(&piece), head.data, head.size);
        piece.size = head.size;
    }
    ok = ok && rs_text_accept(&decoder, &piece, error);
    rs_bytes made = {piece.data, piece.size};
    if (ok && rs_begins_with(made, RS_BYTES(RS_UTF8_MARK)))
        made = rs_bytes_from(made, strlen(RS_UTF8_MARK));
    ok = ok && rs_buffer_reset(text, made.size, error) &&
         rs_buffer_append(text, made.data, made.size, error);
    rs_piece_free(&piece);
    rs_text_close(&decoder);
    return ok;
}

/* About 1 for text in this script, and less for any other. */
static double likeness(const script *one, rs_bytes text) {
    rs_bytes letters = rs_bytes_of(one->letters);
    size_t all = 0, common = 0, invalid = 0;
    for (size_t at = 0, end; at < text.size; at = end) {
        rs_character next = rs_utf8_next(text.data + at, text.size - at);
        end = at + next.size;
        if (next.code < 0x80)
            continue;
        uint8_t before = at ? text.data[at - 1] : ' ';
        uint8_t after = end < text.size ? text.data[end] : ' ';
        bool is_placed =
            one->is_latin ? before < 0x80 || after < 0x80
                          : (before >= 0x80 || after >= 0x80) &&
                                (next.size > 2 || (!rs_is_letter(before) && !rs_is_letter(after)));
        all++;
        invalid += next.code == 0xFFFD;
        common += is_placed && rs_holds_bytes(letters, (rs_bytes){text.data + at, next.size});
    }
    double share = rs_share(common, all);
    double fullness = RS_MIN(share / one->usual, 1) + share / 10;
    return invalid ? fullness / 2 - 10 * rs_share(invalid, all) : fullness;
}

/* The lines that hold more than ASCII, which alone tell these encodings apart. */
static bool gather_lines(rs_bytes head, rs_buffer *lines, recsep_error *error) {
    for (size_t at = 0; at < head.size && lines->size < LETTERS_LOOK; at++) {
        if (head.data[at] < 0x80)
            continue;
        size_t start = at ? at - 1 : 0;
        while (at < head.size && head.data[at] >= ' ' && at - start < LETTERS_LOOK)
            at++;
        RS_TRY(
            rs_buffer_append(lines, head.data + start, RS_MIN(at + 1, head.size) - start, error));
    }
    return true;
}

static bool choose_script(rs_bytes head, const rs_kernel *kernel, rs_encoding_guess *guess,
                          recsep_error *error) {
    rs_buffer lines = {0}, text = {0}, best_text = {0};
    double best = -100, second = -100;
    bool ok = gather_lines(head, &lines, error);
    for (const script *one = scripts; ok && one < scripts + RS_LENGTH(scripts); one++) {
        rs_settings settings = {.encoding = rs_bytes_of(one->encoding)};
        if (!rs_text_of_head(rs_buffer_bytes(&lines), &settings, kernel, &text, error)) {
            ok = error->status == RECSEP_BAD_OPTION; /* this system's iconv lacks it */
            continue;
        }
        double score = likeness(one, rs_buffer_bytes(&text));
        if (score > best) {
            RS_SWAP(rs_buffer, text, best_text);
            guess->runner_up = guess->name;
            guess->name = one->encoding;
            second = best;
            best = score;
        } else if (score > second &&
                   !rs_same_bytes(rs_buffer_bytes(&text), rs_buffer_bytes(&best_text))) {
            guess->runner_up = one->encoding;
            second = score;
        }
    }
    if (best - second > 0.1)
        guess->runner_up = NULL;
    /* Latin-1 takes every byte, so the read at least goes through. */
    if (best <= 0.1 && (best < 0 || !guess->name)) {
        guess->runner_up = guess->name;
        guess->name = "latin1";
    }
    rs_buffer_free(&lines);
    rs_buffer_free(&text);
    rs_buffer_free(&best_text);
    return ok;
}

/* Text of any script has some ASCII, whose zeros then keep to their places in a unit. */
static const char *wide_encoding(rs_bytes head) {
    size_t zeros[4] = {0};
    size_t units = RS_MIN(head.size, WIDE_LOOK) / 4;
    for (size_t at = 0; at < 4 * units; at++)
        zeros[at % 4] += !head.data[at];
    size_t even = zeros[0] + zeros[2], odd = zeros[1] + zeros[3];
    if (units && zeros[3] == units && zeros[2] > units / 2 && zeros[0] <= units / 8)
        return "utf-32le";
    if (units && zeros[0] == units && zeros[1] > units / 2 && zeros[3] <= units / 8)
        return "utf-32be";
    size_t most = RS_MAX(even, odd);
    bool is_wide = most >= 4 && most > units / 10 && RS_MIN(even, odd) <= most / 8;
    size_t ascii = 0;
    for (size_t at = 0; at < 4 * units; at++)
        ascii += rs_is_letter(head.data[at]) && rs_is_letter(head.data[at ^ 1]);
    /* NULs that end records of one length keep their places too. */
    return !is_wide || ascii > 2 * units ? NULL : odd > even ? "utf-16le" : "utf-16be";
}

static bool has_wide_mark(rs_bytes head) {
    return rs_begins_with(head, RS_BYTES("\xFF\xFE")) ||
           rs_begins_with(head, RS_BYTES("\xFE\xFF")) ||
           rs_begins_with(head, RS_BYTES("\0\0\xFE\xFF"));
}

/* It has no ASCII space or line feed, and mostly its own spaces, digits and letters. */
static bool is_ebcdic(const size_t *counts, size_t size) {
    size_t usual = counts[0x40];
    for (size_t row = 0x80; row <= 0xF0; row += 0x10)
        for (size_t column = row != 0xF0; row != 0xB0 && column <= 9; column++)
            usual += counts[row + column];
    return rs_share(usual, size) > 0.7 && rs_share(counts[' '] + counts['\n'], size) < 0.001 &&
           counts[0x40] + counts[0x25] + counts[0x15] + counts[0x6B];
}

/* Text uses a few control bytes at most, however often. */
static bool is_binary(const size_t *counts, size_t size) {
    size_t kinds = 0, all = 0;
    for (int byte = 0; byte < ' '; byte++) {
        kinds += counts[byte] && !rs_is_space(byte);
        all += rs_is_space(byte) ? 0 : counts[byte];
    }
    return (kinds > 8 && rs_share(all, size) > 0.02) || rs_share(counts[0], size) > 0.6;
}

bool rs_guess_encoding(const rs_file_head *head, const rs_kernel *kernel, rs_encoding_guess *guess,
                       recsep_error *error) {
    rs_bytes bytes = rs_buffer_bytes(&head->bytes);
    *guess = (rs_encoding_guess){0};
    if (has_wide_mark(bytes) || (guess->name = wide_encoding(bytes)))
        return true;
    size_t counts[256] = {0};
    rs_bytes first = rs_first_bytes(bytes, RS_QUICK_LOOK);
    for (size_t at = 0; at < first.size; at++)
        counts[first.data[at]]++;
    if ((guess->is_binary = is_binary(counts, first.size)))
        return true;
    bytes.size -= head->is_whole ? 0 : rs_utf8_unfinished(bytes.data, bytes.size);
    bool ascii = true;
    if (rs_utf8_valid(kernel, bytes.data, bytes.size, &ascii) == bytes.size) {
        if (ascii && rs_holds_bytes(bytes, RS_BYTES("\x1B$B")))
            guess->name = "iso-2022-jp";
        return true;
    }
    size_t valid = 0, invalid = 0;
    for (size_t at = 0; at < bytes.size;) {
        rs_character next = rs_utf8_next(bytes.data + at, bytes.size - at);
        valid += next.valid && next.size > 1;
        invalid += !next.valid;
        at += next.size;
    }
    guess->replaces = valid > 4 * invalid;
    if (guess->replaces || is_ebcdic(counts, first.size)) {
        guess->name = guess->replaces ? "utf-8" : "ibm037";
        return true;
    }
    return choose_script(bytes, kernel, guess, error);
}
