#include "table/types.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name, *other_name, *arrow_format;
    size_t width;
} kinds[] = {[RS_UNDECLARED] = {"", "", "", 0},
             [RS_BOOLEAN] = {"boolean", "bool", "b", 1},
             [RS_TINYINT] = {"tinyint", "byte", "c", 1},
             [RS_SMALLINT] = {"smallint", "short", "s", 2},
             [RS_INT] = {"int", "integer", "i", 4},
             [RS_BIGINT] = {"bigint", "long", "l", 8},
             [RS_FLOAT] = {"float", "real", "f", 4},
             [RS_DOUBLE] = {"double", "", "g", 8},
             [RS_DECIMAL] = {"decimal", "numeric", "", 16},
             [RS_DATE] = {"date", "", "tdD", 4},
             [RS_TIMESTAMP] = {"timestamp", "timestamp_ntz", "tsu:", 8},
             [RS_TIMESTAMPTZ] = {"timestamptz", "", "tsu:UTC", 8},
             [RS_STRING] = {"string", "text", "", 0},
             [RS_BINARY] = {"binary", "", "", 0}};

/* In place of a format, these name the spellings that inference knows. */
static const char *const order_names[RS_DATE_ORDERS] = {"ymd", "dmy", "mdy"};

size_t rs_kind_width(rs_kind kind) {
    return kinds[kind].width;
}

const char *rs_type_name(const rs_type *type, char space[RS_TYPE_NAME_SIZE]) {
    if (type->kind != RS_DECIMAL)
        return kinds[type->zone ? RS_TIMESTAMPTZ : type->kind].name;
    snprintf(space, RS_TYPE_NAME_SIZE, "decimal(%d,%d)", type->precision, type->scale);
    return space;
}

const char *rs_type_arrow_format(const rs_type *type, char space[RS_TYPE_NAME_SIZE]) {
    if (type->kind != RS_DECIMAL)
        return kinds[type->zone ? RS_TIMESTAMPTZ : type->kind].arrow_format;
    snprintf(space, RS_TYPE_NAME_SIZE, "d:%d,%d", type->precision, type->scale);
    return space;
}

typedef struct parser {
    const char *option;
    const char *at;
    char *texts; /* where the next name or format goes */
    recsep_error *error;
} parser;

static bool fail_here(const parser *self, const char *cause) {
    return *self->at
               ? rs_fail_option(self->error, "%s: %s, at \"%.40s\"", self->option, cause, self->at)
               : rs_fail_option(self->error, "%s: %s, at its end", self->option, cause);
}

static bool take(parser *self, char mark) {
    while (rs_is_space(*self->at))
        self->at++;
    bool found = *self->at == mark;
    self->at += found && mark;
    return found;
}

static bool is_in_word(char byte) {
    return rs_is_alphanumeric(byte) || byte == '_' || byte & 0x80;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_in_word(text[length]))
        length++;
    return length;
}

/* Takes what follows an opening mark. Inside, a doubled mark is one. NULL on failure. */
static const char *take_quoted(parser *self, char mark) {
    const char *text = self->texts;
    for (; *self->at != mark || *++self->at == mark; self->at++) {
        if (!*self->at) {
            fail_here(self, "a quote never closes");
            return NULL;
        }
        *self->texts++ = *self->at;
    }
    *self->texts++ = 0;
    return text;
}

static const char *take_name(parser *self, bool may_hold_spaces) {
    if (take(self, '`'))
        return take_quoted(self, '`');
    size_t length = may_hold_spaces ? strcspn(self->at, ",") : word_length(self->at);
    while (length && rs_is_space(self->at[length - 1]))
        length--;
    if (!length) {
        fail_here(self, "a name is due; write an unusual one between backticks");
        return NULL;
    }
    char *name = memcpy(self->texts, self->at, length);
    name[length] = 0;
    self->texts += length + 1;
    self->at += length;
    return name;
}

static bool take_small_number(parser *self, uint8_t *number) {
    take(self, 0);
    size_t digits = strspn(self->at, "0123456789");
    *number = (uint8_t)(digits <= 2 ? strtoul(self->at, NULL, 10) : UINT8_MAX);
    self->at += digits;
    return digits > 0;
}

static bool take_digits(parser *self, rs_type *type) {
    bool ok = take(self, '(') && take_small_number(self, &type->precision) &&
              (!take(self, ',') || take_small_number(self, &type->scale)) && take(self, ')');
    return (ok && type->precision && type->precision <= RS_MOST_DECIMAL_DIGITS &&
            type->scale <= type->precision) ||
           fail_here(self, "decimal takes its digits, from 1 to 38, and how many follow the mark, "
                           "as in decimal(9,2)");
}

static bool has_conversion(const char *format, char letter) {
    for (; (format = strchr(format, '%')); format += *format != 0) {
        format += 1 + strspn(format + 1, RS_FORMAT_FLAGS);
        if (*format == letter)
            return true;
    }
    return false;
}

static bool set_format(const parser *self, rs_type *type, const char *format) {
    if (type->kind >= RS_FLOAT && type->kind <= RS_DECIMAL) {
        type->mark = *format;
        return strcmp(format, ".") == 0 || strcmp(format, ",") == 0 ||
               fail_here(self, "a number's format is its decimal mark, '.' or ','");
    }
    if (!rs_is_moment(type->kind))
        return fail_here(self, "this type takes no format");
    for (rs_date_order order = 0; order < RS_DATE_ORDERS; order++) {
        type->order = order;
        if (strcmp(format, order_names[order]) == 0)
            return true;
    }
    type->format = format;
    if (!strchr(format, '%') || strlen(format) > RS_LONGEST_FORMAT)
        return fail_here(self,
                         "a format is one of strptime's, such as '%d/%m/%Y', of up to 100 bytes");
    if (has_conversion(format, 's') || has_conversion(format, 'Z'))
        return fail_here(self, "%s and %Z cannot be read without knowing a time zone");
    if (has_conversion(format, 'p') && !has_conversion(format, 'I') && !has_conversion(format, 'l'))
        return fail_here(self, "%p needs an hour from 1 to 12, which is %I");
    /* strptime takes these, but may leave the day unset. */
    for (const char *letter = "GgVUW"; *letter; letter++)
        if (has_conversion(format, *letter))
            return fail_here(self, "a date cannot be read from the number of its week");
    return has_conversion(format, 'z') == (type->kind == RS_TIMESTAMPTZ) ||
           fail_here(self, "%z goes with timestamptz, which needs it");
}

static bool take_type(parser *self, rs_type *type) {
    if (take(self, 0) || *self->at == ',')
        return true;
    size_t length = word_length(self->at);
    for (rs_kind kind = RS_BOOLEAN; length && kind <= RS_BINARY; kind++)
        if ((strncasecmp(self->at, kinds[kind].name, length) == 0 && !kinds[kind].name[length]) ||
            (strncasecmp(self->at, kinds[kind].other_name, length) == 0 &&
             !kinds[kind].other_name[length]))
            type->kind = kind;
    if (!type->kind)
        return fail_here(self,
                         "the types are boolean, tinyint, smallint, int, bigint, float, double, "
                         "decimal(P,S), date, timestamp, timestamptz, string and binary, and a "
                         "name with a space or a mark in it goes between backticks");
    self->at += length;
    RS_TRY(type->kind != RS_DECIMAL || take_digits(self, type));
    if (!take(self, '\''))
        return true;
    const char *format = take_quoted(self, '\'');
    return format && set_format(self, type, format);
}

bool rs_declarations_parse(rs_declarations *parsed, const char *option, rs_bytes text,
                           bool with_types, char mark, recsep_error *error) {
    if (rs_holds(text, 0))
        return rs_fail_option(error, "the value of %s holds a NUL", option);
    size_t most = 1;
    for (size_t i = 0; i < text.size; i++)
        most += text.data[i] == ',';
    parsed->list = calloc(most, sizeof *parsed->list);
    parsed->texts = malloc(text.size + most);
    RS_TRY((parsed->list && parsed->texts) || rs_fail_memory(error));
    parser self = {option, (const char *)text.data, parsed->texts, error};
    do {
        rs_declaration *next = &parsed->list[parsed->count++];
        next->type.mark = mark;
        RS_TRY((next->name = take_name(&self, !with_types)) &&
               (!with_types || take_type(&self, &next->type)));
    } while (take(&self, ','));
    return take(&self, 0) || fail_here(&self, "a comma is due");
}

void rs_declarations_free(rs_declarations *parsed) {
    free(parsed->list);
    free(parsed->texts);
    *parsed = (rs_declarations){0};
}

static char *put_quoted(char *out, const char *text, char mark) {
    *out++ = mark;
    for (; *text; text++) {
        if (*text == mark)
            *out++ = mark;
        *out++ = *text;
    }
    *out++ = mark;
    return out;
}

bool rs_declaration_write(rs_buffer *out, const char *name, const rs_type *type,
                          recsep_error *error) {
    size_t most = 2 * (strlen(name) + RS_LONGEST_FORMAT + RS_TYPE_NAME_SIZE);
    RS_TRY(rs_buffer_reserve(out, out->size + most, error));
    char *end = (char *)out->data + out->size;
    char space[RS_TYPE_NAME_SIZE];
    end = *name && !name[word_length(name)] ? stpcpy(end, name) : put_quoted(end, name, '`');
    end = stpcpy(stpcpy(end, " "), rs_type_name(type, space));
    bool has_fraction = type->kind >= RS_FLOAT && type->kind <= RS_DECIMAL;
    const char *format = type->format                              ? type->format
                         : rs_is_moment(type->kind) && type->order ? order_names[type->order]
                         : has_fraction && type->mark == ','       ? ","
                                                                   : NULL;
    if (format)
        end = put_quoted(stpcpy(end, " "), format, '\'');
    *end++ = 0;
    out->size = (size_t)(end - (char *)out->data);
    return true;
}
