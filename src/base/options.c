#include "base/options.h"

#include <inttypes.h>

#define MAX_DELIMITER 65536
#define MAX_COUNT ((uint64_t)INT64_MAX)

typedef struct option {
    recsep_option_info info;
    size_t field;
    uint64_t least, most; /* a number, or a length */
} option;

#define OPTION(field, name, letter, type, group, argument, fallback, least, most, help, aliases)   \
    {{name, letter, RECSEP_TYPE_##type, RECSEP_GROUP_##group, argument, fallback, help, aliases},  \
     offsetof(rs_settings, field),                                                                 \
     least,                                                                                        \
     most}

// clang-format off
static const option table[] = {
    OPTION(delimiter, "delimiter", 'd', BYTES, RULE, "BYTES", "a line end", 1, MAX_DELIMITER,
           "records lie between occurrences of these bytes",
           "textinputformat.record.delimiter lineSep"),
    OPTION(regex, "regex", 'e', TEXT, RULE, "REGEX", NULL, 1, MAX_COUNT,
           "records lie between non-empty matches of this regex", NULL),
    OPTION(starts_with, "starts-with", 0, TEXT, RULE, "REGEX", NULL, 0, MAX_COUNT,
           "a record begins at each line whose start matches this regex", NULL),
    OPTION(paragraphs, "paragraphs", 0, FLAG, RULE, NULL, NULL, 0, 0,
           "records lie between blank lines", NULL),
    OPTION(open, "open", 0, BYTES, RULE, "BYTES", NULL, 1, MAX_DELIMITER,
           "a record runs from these bytes to the next close", NULL),
    OPTION(close, "close", 0, BYTES, RULE, "BYTES", NULL, 1, MAX_DELIMITER,
           "the bytes that end a record begun by open", NULL),
    OPTION(xml, "xml", 0, TEXT, RULE, "NAME", NULL, 1, MAX_DELIMITER,
           "a record is an outermost XML element of this name", NULL),
    OPTION(keep, "keep", 0, CHOICE, RULE, "drop|end|start", "drop", 0, 0,
           "where the delimiter goes", NULL),
    OPTION(eol, "eol", 0, FLAG, RULE, NULL, NULL, 0, 0,
           "a line end straight after the delimiter is part of it", NULL),
    OPTION(quote, "quote", 0, BYTES, RULE, "BYTE", NULL, 1, 1,
           "no delimiter starts between a pair of these", NULL),
    OPTION(escape, "escape", 0, BYTES, RULE, "BYTE", NULL, 1, 1,
           "hides the next byte, or a whole CRLF", NULL),

    OPTION(skip_header, "skip-header", 0, NUMBER, SELECTION, "N", "0", 0, MAX_COUNT,
           "drop this many records at each file's start", NULL),
    OPTION(skip_footer, "skip-footer", 0, NUMBER, SELECTION, "N", "0", 0, MAX_COUNT,
           "drop this many records at each file's end", NULL),
    OPTION(max_length, "max-length", 0, SIZE, SELECTION, "SIZE", "1G", 0, INT32_MAX,
           "the most bytes in a record", NULL),
    OPTION(too_long, "too-long", 0, CHOICE, SELECTION, "error|skip|truncate", "error", 0, 0,
           "what to do with a record over max-length", NULL),
    OPTION(hadoop_max_length, "mapreduce.input.linerecordreader.line.maxlength", 0, SIZE,
           SELECTION, "SIZE", NULL, 0, MAX_COUNT,
           "skip a record that, with its delimiter, reaches this size", NULL),
    OPTION(trim, "trim", 0, FLAG, SELECTION, NULL, NULL, 0, 0,
           "strip ASCII white space from both ends", NULL),
    OPTION(skip_empty, "skip-empty", 0, FLAG, SELECTION, NULL, NULL, 0, 0,
           "drop empty records", NULL),
    OPTION(contains, "contains", 0, BYTES, SELECTION, "BYTES", NULL, 0, MAX_COUNT,
           "keep the records that hold these bytes", NULL),
    OPTION(match, "match", 0, TEXT, SELECTION, "REGEX", NULL, 0, MAX_COUNT,
           "keep the records that hold a match", NULL),
    OPTION(exclude, "exclude", 0, TEXT, SELECTION, "REGEX", NULL, 0, MAX_COUNT,
           "drop the records that hold a match", NULL),
    OPTION(ignore_case, "ignore-case", 'i', FLAG, SELECTION, NULL, NULL, 0, 0,
           "ignore case in contains, match and exclude", NULL),

    OPTION(recursive, "recursive", 'r', FLAG, INPUT, NULL, NULL, 0, 0,
           "descend into subdirectories",
           "mapreduce.input.fileinputformat.input.dir.recursive recursiveFileLookup"),
    OPTION(compression, "compression", 0, CHOICE, INPUT,
           "auto|none|gzip|zlib|bzip2|zstd|xz|lz4|hadoop-lz4|snappy", "auto", 0, 0,
           "the input's codec; auto goes by signature, then by extension", NULL),
    OPTION(encoding, "encoding", 0, TEXT, INPUT, "NAME", NULL, 1, 64,
           "the input's iconv name, or bytes to turn off marks and UTF-8", NULL),
    OPTION(errors, "errors", 0, CHOICE, INPUT, "strict|replace", "strict", 0, 0,
           "what to do with bytes that are not valid text", NULL),
    OPTION(range, "range", 0, TEXT, INPUT, "START:END", NULL, 0, 64,
           "read the records that these stored bytes of one file own", NULL),

    OPTION(threads, "threads", 'j', NUMBER, TUNING, "N", "the usable CPUs", 1, 1024,
           "the most threads to use", NULL),
    OPTION(chunk_size, "chunk-size", 0, SIZE, TUNING, "SIZE", "tuned", 1, 256 * RS_MIB,
           "bytes that a thread takes at a time", NULL),
    OPTION(mmap, "mmap", 0, FLAG, TUNING, NULL, NULL, 0, 0,
           "map cached files: faster, but one that shrinks raises SIGBUS", NULL),
};
// clang-format on

struct recsep_options {
    rs_settings settings;
    struct {
        char *data;
        size_t size;
    } given[RS_LENGTH(table)];
};

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool rs_same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*b || *b == ' ' || *b == '|')
            return !*a;
        if (lower(*a) != lower(*b))
            return false;
    }
}

/* The place of `name` among words that `separator` divides, or -1. */
static int place_in_list(const char *name, const char *list, char separator) {
    for (int place = 0; list; place++) {
        if (rs_same_name(name, list))
            return place;
        list = strchr(list, separator);
        list = list ? list + 1 : NULL;
    }
    return -1;
}

static const option *find(const char *name) {
    for (const option *entry = table; entry < table + RS_LENGTH(table); entry++)
        if (rs_same_name(name, entry->info.name) ||
            place_in_list(name, entry->info.aliases, ' ') >= 0)
            return entry;
    return NULL;
}

const recsep_option_info *recsep_option_at(size_t index) {
    return index < RS_LENGTH(table) ? &table[index].info : NULL;
}

const recsep_option_info *recsep_option_find(const char *name) {
    const option *entry = find(name);
    return entry ? &entry->info : NULL;
}

/* Returns what follows the size, or NULL. */
static const char *parse_size(const char *text, uint64_t *size) {
    static const char units[] = "kmgt";
    const char *digits = text;
    for (*size = 0; *text >= '0' && *text <= '9'; text++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text - '0', size))
            return NULL;
    const char *unit = *text ? strchr(units, lower(*text)) : NULL;
    if (unit && __builtin_mul_overflow(*size, (uint64_t)1 << 10 * (unit - units + 1), size))
        return NULL;
    return text == digits ? NULL : text + (unit != NULL);
}

bool recsep_parse_size(const char *text, uint64_t *size) {
    const char *rest = parse_size(text, size);
    return rest && !*rest;
}

static bool parse_range(const char *text, rs_settings *settings, recsep_error *error) {
    uint64_t start = 0;
    uint64_t end = UINT64_MAX;
    const char *colon = *text == ':' ? text : parse_size(text, &start);
    if (!colon || *colon != ':' || (colon[1] && !recsep_parse_size(colon + 1, &end)) || end < start)
        return rs_fail_option(error, "range takes START:END, with START first, not \"%s\"", text);
    settings->range_start = start;
    settings->range_end = end;
    return true;
}

static bool parse_bytes(const option *entry, rs_bytes value, rs_settings *settings,
                        recsep_error *error) {
    const char *name = entry->info.name;
    if (entry->most == 1 && (value.size != 1 || value.data[0] >= 0x80))
        return rs_fail_option(error, "%s takes one ASCII byte", name);
    if (value.size < entry->least)
        return rs_fail_option(error, "%s must not be empty", name);
    if (value.size > entry->most)
        return rs_fail_option(error, "%s takes at most %" PRIu64 " bytes", name, entry->most);
    return entry->field != offsetof(rs_settings, range) ||
           parse_range((const char *)value.data, settings, error);
}

static bool parse_number(const option *entry, const char *text, uint64_t *number,
                         recsep_error *error) {
    /* Hadoop takes a negative limit, under which no record is short enough. */
    bool negative = entry->field == offsetof(rs_settings, hadoop_max_length) && *text == '-';
    if (!recsep_parse_size(text + negative, number) || *number < entry->least ||
        *number > entry->most)
        return rs_fail_option(error,
                              "%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                              entry->info.name, entry->least, entry->most, text);
    if (negative)
        *number = 0;
    return true;
}

static bool parse(const option *entry, const char *text, size_t size, rs_settings *settings,
                  recsep_error *error) {
    void *field = (char *)settings + entry->field;
    recsep_option_type type = entry->info.type;
    if (type == RECSEP_TYPE_BYTES || type == RECSEP_TYPE_TEXT) {
        *(rs_bytes *)field = (rs_bytes){(const uint8_t *)text, size};
        return parse_bytes(entry, *(rs_bytes *)field, settings, error);
    }
    if (strlen(text) != size)
        return rs_fail_option(error, "the value of %s holds a NUL", entry->info.name);
    if (type == RECSEP_TYPE_NUMBER || type == RECSEP_TYPE_SIZE)
        return parse_number(entry, text, field, error);
    const char *choices = type == RECSEP_TYPE_FLAG ? "false|true" : entry->info.argument;
    int choice = place_in_list(text, choices, '|');
    if (choice < 0)
        return rs_fail_option(error, "%s takes %s, not \"%s\"", entry->info.name, choices, text);
    if (type == RECSEP_TYPE_FLAG)
        *(bool *)field = choice;
    else
        *(int *)field = choice;
    return true;
}

static bool set(recsep_options *options, const option *entry, const void *value, size_t size,
                recsep_error *error) {
    char *text = malloc(size + 1);
    if (!text)
        return rs_fail_memory(error);
    if (size)
        memcpy(text, value, size);
    text[size] = 0;
    rs_settings changed = options->settings;
    if (!parse(entry, text, size, &changed, error)) {
        free(text);
        return false;
    }
    options->settings = changed;
    free(options->given[entry - table].data);
    options->given[entry - table].data = text;
    options->given[entry - table].size = size;
    return true;
}

recsep_status recsep_set_bytes(recsep_options *options, const char *name, const void *value,
                               size_t size, recsep_error *out) {
    recsep_error error;
    const option *entry = find(name);
    bool ok = !options ? rs_fail_memory(&error)
              : entry  ? set(options, entry, value, size, &error)
                       : rs_fail(&error, RECSEP_UNKNOWN_OPTION, RECSEP_UNKNOWN,
                                 "unknown option \"%s\"", name);
    return rs_report(ok, &error, out);
}

recsep_status recsep_set(recsep_options *options, const char *name, const char *value,
                         recsep_error *error) {
    return recsep_set_bytes(options, name, value, strlen(value), error);
}

const char *recsep_get(const recsep_options *options, const char *name, size_t *size) {
    const option *entry = find(name);
    if (!entry || (entry->info.type == RECSEP_TYPE_FLAG &&
                   !*(const bool *)((const char *)&options->settings + entry->field)))
        return NULL;
    if (size)
        *size = options->given[entry - table].size;
    return options->given[entry - table].data;
}

recsep_options *recsep_options_new(void) {
    recsep_options *options = calloc(1, sizeof *options);
    if (options)
        options->settings = (rs_settings){
            .max_length = 1 << 30, .hadoop_max_length = UINT64_MAX, .range_end = UINT64_MAX};
    return options;
}

void recsep_options_free(recsep_options *options) {
    for (size_t i = 0; options && i < RS_LENGTH(table); i++)
        free(options->given[i].data);
    free(options);
}

static bool check_hiding_byte(const rs_settings *s, const char *name, rs_bytes byte,
                              recsep_error *error) {
    if (byte.data && rs_holds(s->delimiter, byte.data[0]))
        return rs_fail_option(error, "the delimiter must not hold the %s byte", name);
    if (byte.data && rs_is_line_end(byte.data[0]))
        return rs_fail_option(error, "%s must not be CR or LF", name);
    return true;
}

static bool check_together(const rs_settings *s, recsep_error *error) {
    const struct {
        const char *name;
        bool chosen;
    } rules[] = {{"delimiter", s->delimiter.data},
                 {"regex", s->regex.data},
                 {"starts-with", s->starts_with.data},
                 {"paragraphs", s->paragraphs},
                 {"open", s->open.data},
                 {"xml", s->xml.data}};
    const char *rule = NULL;
    for (size_t i = 0; i < RS_LENGTH(rules); i++) {
        if (rules[i].chosen && rule)
            return rs_fail_option(error, "%s and %s are two rules; choose one", rule,
                                  rules[i].name);
        rule = rules[i].chosen ? rules[i].name : rule;
    }
    if (!s->open.data != !s->close.data)
        return rs_fail_option(error, "open and close go together; set both");
    bool literal = !rule || s->delimiter.data;
    bool delimited = literal || s->regex.data;
    const char *misfit = s->keep && !delimited          ? "keep"
                         : s->escape.data && !delimited ? "escape"
                         : s->quote.data && !literal    ? "quote"
                                                        : NULL;
    if (misfit)
        return rs_fail_option(error, "%s does not go with %s", misfit, rule);
    if (s->eol &&
        (!s->delimiter.data || rs_holds(s->delimiter, '\r') || rs_holds(s->delimiter, '\n')))
        return rs_fail_option(error, "eol needs a delimiter that holds no CR or LF");
    if (s->quote.data && s->escape.data && s->quote.data[0] == s->escape.data[0])
        return rs_fail_option(error,
                              "quote and escape must differ; a doubled quote needs no escape");
    if (s->ignore_case && !s->contains.data && !s->match.data && !s->exclude.data)
        return rs_fail_option(error, "ignore-case needs contains, match or exclude; to ignore case "
                                     "in a delimiter, use a regex that starts with (?i)");
    return check_hiding_byte(s, "quote", s->quote, error) &&
           check_hiding_byte(s, "escape", s->escape, error);
}

recsep_options *rs_options_checked_copy(const recsep_options *options, recsep_error *error) {
    recsep_options *copy = recsep_options_new();
    bool ok = copy || rs_fail_memory(error);
    for (size_t i = 0; ok && options && i < RS_LENGTH(table); i++)
        if (options->given[i].data)
            ok = set(copy, &table[i], options->given[i].data, options->given[i].size, error);
    if (!ok || !check_together(&copy->settings, error)) {
        recsep_options_free(copy);
        return NULL;
    }
    const char *encoding = (const char *)copy->settings.encoding.data;
    copy->settings.as_bytes = encoding && rs_same_name(encoding, "bytes");
    return copy;
}

rs_settings *rs_options_settings(recsep_options *options) {
    return &options->settings;
}

bool rs_settings_alter_records(const rs_settings *s) {
    return s->trim || s->skip_empty || s->contains.data || s->match.data || s->exclude.data ||
           s->too_long != RS_TOO_LONG_ERROR || s->hadoop_max_length != UINT64_MAX;
}
