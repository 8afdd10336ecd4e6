/* Text as the commands that print it themselves need it. */
#include "cli.h"

#include <locale.h>
#include <wchar.h>

#define DOTS "..."

/* Passes over up to `most` characters that fit in `widest`, and adds up their width on a screen. */
static size_t measure(const char *words, uint64_t most, size_t widest, size_t *width) {
    static bool has_locale;
    if (!has_locale)
        setlocale(LC_CTYPE, "C.UTF-8");
    has_locale = true;
    size_t size = 0;
    for (*width = 0; words[size] && most; most--) {
        wchar_t character = 0;
        mbstate_t state = {0};
        size_t length = mbrtowc(&character, words + size, MB_CUR_MAX, &state);
        bool known = length <= MB_CUR_MAX;
        int columns = known ? wcwidth(character) : -1;
        size_t added = columns < 0 ? 1 : (size_t)columns;
        if (added > widest - *width)
            break;
        *width += added;
        size += known ? length : 1;
    }
    return size;
}

static void cut(shown *text, uint64_t most, size_t widest) {
    if (!text->words[measure(text->words, most, widest, &text->width)])
        return;
    size_t dots = MIN(most, widest) > strlen(DOTS) ? strlen(DOTS) : 0;
    size_t kept = measure(text->words, most - dots, widest - dots, &text->width);
    *(char *)mempcpy(text->words + kept, DOTS, dots) = 0;
    text->width += dots;
}

shown make_shown(const char *data, size_t size, uint64_t most) {
    if (most && most < size / 4)
        size = 4 * ((size_t)most + 1);
    shown made = {.words = grow(NULL, 4 * size + sizeof DOTS)};
    recsep_printable(made.words, 4 * size + 1, data, size);
    cut(&made, most ? most : UINT64_MAX, SIZE_MAX);
    return made;
}

void narrow(shown *text, size_t width) {
    cut(text, UINT64_MAX, width);
}

void repeat(char filler, size_t count) {
    while (count--)
        putchar(filler);
}

/* Each byte that is not valid UTF-8 becomes the text \xHH, as in a path. */
void print_json_string(const char *data, size_t size) {
    putchar('"');
    for (size_t at = 0, end; at < size; at = end) {
        uint8_t byte = (uint8_t)data[at];
        end = at + 1;
        if (byte < 0x80) {
            printf(byte < 0x20 || byte == 0x7F   ? "\\u%04x"
                   : byte == '"' || byte == '\\' ? "\\%c"
                                                 : "%c",
                   byte);
            continue;
        }
        while (end < size && (uint8_t)data[end] >= 0x80)
            end++;
        shown run = make_shown(data + at, end - at, 0);
        for (const char *next = run.words; *next; next++)
            repeat(*next, next[0] == '\\' && next[1] == 'x' ? 2 : 1);
        free(run.words);
    }
    putchar('"');
}
