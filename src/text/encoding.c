#include "text/encoding.h"

#include "base/settings.h"

#include <errno.h>
#include <stdio.h>

#define NAME_SIZE 80
#define YEAR_DIGITS 4

/* Names that no rule below leads to, or that we must tell apart ourselves. */
static const struct {
    const char *name, *others;
} aliases[] = {
    {"utf-8", "u8 utf utf8sig cp65001 unicode11utf8"},
    {"utf-16", "u16"},
    {"utf-16le", "unicodelittle unicodelittleunmarked utf16lebom cp1200"},
    {"utf-16be", "unicodebig unicodebigunmarked iso10646ucs2 cp1201"},
    {"utf-32", "u32"},
    {"utf-32le", "utf32lebom"},
    {"utf-32be", "utf32bebom"},
    {"utf-7", "u7 unicode11utf7"},
    {"latin1", "latin 8859 iso8859"},
    {"iso-8859-11", "thai"},
    {"iso-8859-15", "l9 latin0 iso885915fdis"},
    {"ascii", "646 ascii7"},
    {"shift_jis", "sjis csshiftjis mskanji macjapanese"},
    {"shift_jisx0213", "shiftjis2004 sjis2004 sjisx0213 sjis0213"},
    {"euc-jisx0213", "eucjis2004"},
    {"iso-2022-jp", "jis"},
    {"iso-2022-jp-2", "iso2022jp1"},
    {"iso-2022-jp-3", "iso2022jp2004"},
    {"euc-kr", "korean ksc5601 ksc56011987 ksx1001 mackorean"},
    {"johab", "cp1361 ms1361 mscp1361 ksc56011992"},
    {"gb2312", "chinese gb231280 gb23121980 eucgb2312cn macsimpchinese"},
    {"gb18030", "gb180302000 gb180302022"},
    {"big5", "big5tw csbig5 mactradchinese"},
    {"big5-hkscs", "hkscs big5hk"},
    {"macintosh", "macroman"},
    {"mac-centraleurope", "maclatin2 maccenteuro"},
    {"rk1048", "kz1048"},
    {"pt154", "ptcp154"},
};

/* Java marks the names that are not registered. */
static const char *without_x(const char *name) {
    return rs_lower(name[0]) == 'x' && (name[1] == '-' || name[1] == '_') ? name + 2 : name;
}

const char *rs_encoding_name(const char *typed) {
    /* Into a pipe, iconv -l prints each name with two slashes after it. */
    char name[NAME_SIZE];
    size_t length = (size_t)snprintf(name, sizeof name, "%s", without_x(typed));
    while (length && length < sizeof name && name[length - 1] == '/')
        name[--length] = 0;
    for (size_t i = 0; i < RS_LENGTH(aliases); i++)
        if (rs_same_name(name, aliases[i].name) ||
            rs_place_in_list(name, aliases[i].others, ' ') >= 0)
            return aliases[i].name;
    return typed;
}

/* The number in "windows-949", "ms950", "IBM01140" or "1252"; or 0. IBM's own 949 and 950 are not
 * Microsoft's, so "IBM" alone is no such prefix. */
static unsigned code_page(const char *bare) {
    static const char *const prefixes[] = {"", "cp", "ms", "windows", "ccsid", "ibm0"};
    for (size_t i = 0; i < RS_LENGTH(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(bare, prefixes[i], length) != 0)
            continue;
        size_t digits = strspn(bare + length, "0123456789");
        if (digits && digits <= 5 && !bare[length + digits])
            return (unsigned)strtoul(bare + length, NULL, 10);
    }
    return 0;
}

typedef enum spelling { AS_TYPED, DASHED, BARE, CODE_PAGE, IBM_PAGE, ISO_8859, SPELLINGS } spelling;

/* Leaves `out` empty if the name has no such spelling. */
static void spell(const char *name, spelling how, char *out) {
    char bare[NAME_SIZE] = "";
    size_t length = 0;
    for (const char *at = without_x(name); *at && length < NAME_SIZE - 4; at++)
        if (rs_is_alphanumeric(*at))
            bare[length++] = (char)rs_lower(*at);
    *out = 0;
    if (!length)
        return; /* iconv would take it for the locale's encoding */
    const char *part = strstr(bare, "8859");
    if (how == AS_TYPED || how == DASHED) {
        snprintf(out, NAME_SIZE, "%s", how == DASHED ? without_x(name) : name);
        for (char *at = out; how == DASHED && (at = strchr(at, '_'));)
            *at = '-';
    } else if (how == BARE) {
        memcpy(out, bare, length + 1);
    } else if (how != ISO_8859 && code_page(bare)) {
        snprintf(out, NAME_SIZE, how == CODE_PAGE ? "cp%03u" : "ibm%03u", code_page(bare));
    } else if (how == ISO_8859 && part) {
        int digits = (int)strlen(part += 4);
        snprintf(out, NAME_SIZE, "iso-8859-%.*s", digits > YEAR_DIGITS ? digits - YEAR_DIGITS : 9,
                 part);
    }
}

/* musl takes invalid bytes of these for letters, and so swallows line ends, or even writes before
 * its buffer. Its EUC-JP lacks the letters of three bytes. */
static bool is_misread_by_iconv(const char *name) {
#ifdef __GLIBC__
    (void)name;
    return false;
#else
    static const char names[] =
        "shiftjis sjis cp932 eucjp iso2022jp gb18030 euckr ksc5601 ksx1001 cp949";
    char bare[NAME_SIZE];
    spell(name, BARE, bare);
    return rs_place_in_list(bare, names, ' ') >= 0;
#endif
}

bool rs_encoding_open(const char *name, iconv_t *converter, recsep_error *error) {
    /* What follows a second slash is no part of the name, and can tell iconv to drop bytes. */
    const char *slash = strchr(name, '/');
    if (slash && (slash = strchr(slash + 1, '/')) && slash[1])
        return rs_fail_option(error,
                              "the encoding \"%s\" may not have a suffix; to go on past invalid "
                              "bytes, set errors to replace",
                              name);
    for (spelling how = AS_TYPED; how < SPELLINGS; how++) {
        char spelt[NAME_SIZE];
        spell(name, how, spelt);
        if (!*spelt)
            continue;
        if (is_misread_by_iconv(spelt))
            return rs_fail_option(error,
                                  "musl's iconv misreads the encoding \"%s\"; convert the input "
                                  "to UTF-8 first, or use a system with glibc",
                                  name);
        *converter = iconv_open("UTF-8", spelt);
        if ((intptr_t)*converter != -1)
            return true;
        if (errno != EINVAL)
            return rs_fail_system(error, errno, RECSEP_UNKNOWN, "cannot load the encoding");
    }
    return rs_fail_option(error, "unknown encoding \"%s\"; iconv -l lists the names", name);
}
