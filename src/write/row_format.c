#include "write/row_format.h"

#include "write/declared.h"
#include "write/json.h"

#define SHORT_COPY 16
#define SLACK (RS_JSON_SLACK + 64)
#define OUT_OF_RANGE "its year is not from 1 to 9999; cast the column to text"
#define NOT_TEXT "it is not valid UTF-8, as JSON must be; choose the format csv"

typedef uint8_t vector __attribute__((vector_size(16)));

static const rs_written_column *columns_of(const rs_row_format *rows) {
    return (const rs_written_column *)rows->columns.data;
}

static const char *name_of(const rs_row_format *rows, size_t column) {
    return (const char *)rows->names.data + columns_of(rows)[column].name;
}

/* Finds a value, through any dictionary. False for a null. */
RS_INLINE bool locate(const void *source, bool from_reader, const rs_cell_type *type, size_t column,
                      size_t row, rs_place *place) {
    if (from_reader)
        return rs_has_value(*place = rs_place_in_batch(source, column, row));
    const rs_array_rows *rows = source;
    const struct ArrowArray *array = rows->columns[column];
    *place = rs_place_in_array(array, rows->offset + row);
    RS_TRY(type->layout != RS_AS_NULL && rs_has_value(*place));
    if (!type->index_width)
        return true;
    size_t index = rs_unsigned_at(place->buffers[1], place->at, type->index_width);
    return rs_has_value(*place = rs_place_in_array(array->dictionary, index));
}

static const void *source_of(const rs_row_format *rows, const recsep_batch *batch) {
    return rows->from_reader ? (const void *)rs_columns_of(batch) : batch;
}

size_t rs_row_text_size(const rs_row_format *rows, const recsep_batch *batch, size_t row) {
    size_t size = 0;
    for (size_t c = 0; c < rows->dialect.width; c++) {
        const rs_cell_type *type = &columns_of(rows)[c].type;
        rs_place place;
        if (type->layout >= RS_AS_TEXT &&
            locate(source_of(rows, batch), rows->from_reader, type, c, row, &place))
            size += rs_text_at(type, place).size;
    }
    return size;
}

/* ---- Text ---- */

/* Copies the text, and says whether that is all it needs. `special` is for delimited fields. */
RS_INLINE bool copy_plain(char *out, rs_cell_text text, bool json, const vector *special) {
    static const vector places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    RS_TRY((size_t)(text.readable_end - text.data) >= text.size + sizeof(vector));
    vector found = {0};
    size_t at = 0;
    do {
        vector bytes;
        memcpy(&bytes, text.data + at, sizeof bytes);
        memcpy(out + at, &bytes, sizeof bytes);
        vector hits =
            json ? (vector)((bytes < 0x20) | (bytes == '"') | (bytes == '\\') | (bytes == 0x7F))
                 : (vector)((bytes == special[0]) | (bytes == special[1]) | (bytes == special[2]) |
                            (bytes == special[3]) | (bytes == special[4]) | (bytes == special[5]));
        found |= hits & (vector)(places < (uint8_t)RS_MIN(text.size - at, sizeof bytes));
    } while ((at += sizeof(vector)) < text.size);
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return !(halves[0] | halves[1]);
}

static char *put_json_text(char *out, const rs_row_format *rows, rs_cell_text text) {
    return rows->terminal ? rs_put_printable_json(out, text.data, text.size)
                          : rs_put_json(out, text.data, text.size, text.readable_end);
}

static bool is_utf8(const rs_row_format *rows, rs_cell_text text) {
    bool ascii = true;
    return rs_utf8_valid(rows->kernel, (const uint8_t *)text.data, text.size, &ascii) == text.size;
}

/* ---- Rows ---- */

/* What stays the same through one call of a formatter. */
typedef struct row_context {
    const rs_row_format *rows;
    const void *source;
    const char *limit; /* a row, or its text, that starts past this may not fit */
    rs_formatted *to;
    vector special[RS_SPECIAL_BYTES];
} row_context;

static char *refuse(rs_formatted *to, size_t column, const char *cause) {
    to->refused_column = column;
    to->refusal = cause;
    return NULL;
}

/* These two write a row with its delimiter. They give NULL if it is refused or may not fit. */
RS_INLINE char *put_json_row(char *out, const row_context *context, bool from_reader, size_t row) {
    const rs_row_format *rows = context->rows;
    const rs_written_column *column = columns_of(rows);
    const uint8_t *keys = rows->keys.data;
    const bool terminal = rows->terminal;
    for (size_t c = 0, count = rows->dialect.width; c < count; c++, column++) {
        const rs_cell_type *type = &column->type;
        size_t key_size = column->key_size;
        if (key_size > (size_t)2 * SHORT_COPY)
            memcpy(out, keys + column->key, key_size);
        else
            memcpy(out, keys + column->key, (size_t)2 * SHORT_COPY);
        out += key_size;
        rs_place place;
        if (!locate(context->source, from_reader, type, c, row, &place)) {
            out = mempcpy(out, "null", 4);
        } else if (type->layout < RS_AS_TEXT) {
            if (!(out = rs_put_value(out, type, place, true, '.')))
                return refuse(context->to, c, OUT_OF_RANGE);
        } else {
            rs_cell_text text = rs_text_at(type, place);
            if ((ptrdiff_t)(text.size * RS_JSON_GROWTH) > context->limit - out)
                return NULL;
            if (type->is_binary && !is_utf8(rows, text))
                return refuse(context->to, c, NOT_TEXT);
            *out++ = '"';
            out = !terminal && copy_plain(out, text, true, NULL) ? out + text.size
                                                                 : put_json_text(out, rows, text);
            *out++ = '"';
        }
    }
    *out++ = '}';
    rs_bytes end = rows->dialect.row_end;
    *out = (char)end.data[0];
    return end.size == 1 ? out + 1 : mempcpy(out, end.data, end.size);
}

RS_INLINE char *put_delimited_row(char *out, const row_context *context, bool from_reader,
                                  size_t row) {
    const rs_row_format *rows = context->rows;
    const rs_dialect *dialect = &rows->dialect;
    const rs_written_column *column = columns_of(rows);
    const size_t null_size = dialect->null_text.size;
    const bool checks_all = dialect->checks_all;
    rs_open_row open = {.bare_from = out};
    bool checks = checks_all || dialect->checks_first;
    for (size_t c = 0, count = dialect->width; c < count; c++, column++) {
        const rs_cell_type *type = &column->type;
        char space[RS_VALUE_ROOM];
        rs_bytes field = {0};
        char *stop = NULL; /* of a field that is safe as it is */
        const rs_type *declared = from_reader ? NULL : column->declared;
        bool looks = checks || declared;
        rs_place place;
        if (!locate(context->source, from_reader, type, c, row, &place)) {
            stop = checks || null_size ? NULL : out;
        } else if (type->layout < RS_AS_TEXT) {
            char *end = rs_put_value(looks ? space : out, type, place, false, column->decimal_mark);
            if (!end)
                return refuse(context->to, c, OUT_OF_RANGE);
            if (looks)
                field = (rs_bytes){(const uint8_t *)space, (size_t)(end - space)};
            else
                stop = end;
        } else {
            rs_cell_text text = rs_text_at(type, place);
            if ((ptrdiff_t)(text.size * 2) > context->limit - out)
                return NULL;
            field = (rs_bytes){(const uint8_t *)text.data, text.size};
            if (!looks && text.size && text.size != null_size &&
                copy_plain(out, text, false, context->special))
                stop = out + text.size;
        }
        if (stop) {
            const rs_bytes *mark = c + 1 < count ? &dialect->separator : &dialect->row_end;
            *stop = (char)mark->data[0];
            out = mark->size == 1 ? stop + 1 : mempcpy(stop, mark->data, mark->size);
            continue;
        }
        const char *cause =
            declared && field.data ? rs_why_type_would_change(rows->kernel, declared, field) : NULL;
        if (cause || !(out = rs_put_field(out, dialect, &open, c, field, &cause)))
            return refuse(context->to, c, cause);
        checks = checks_all || open.checks_rest;
    }
    return out;
}

/* The compiler makes one of these for each use, without the branches that it has no need of. */
RS_INLINE void put_rows(const rs_format *format, const recsep_batch *batch, rs_formatted *to,
                        bool json, bool from_reader) {
    const rs_row_format *rows = format->rows;
    size_t reserved = format->overhead / 2;
    if (to->capacity < reserved)
        return;
    row_context context = {
        rows, source_of(rows, batch), to->data + to->capacity - reserved, to, {{0}}};
    for (size_t i = 0; i < RS_SPECIAL_BYTES; i++)
        context.special[i] += rows->dialect.special[i];
    char *out = to->data + to->size;
    size_t row = to->next;
    for (size_t stop = to->stop; row < stop && out <= context.limit; row++) {
        char *end = json ? put_json_row(out, &context, from_reader, row)
                         : put_delimited_row(out, &context, from_reader, row);
        if (!end)
            break;
        if (to->starts) {
            to->starts[row - to->first] = (uint32_t)(out - to->data);
            to->ends[row - to->first] = (uint32_t)(end - rows->dialect.row_end.size - to->data);
        }
        out = end;
    }
    to->size = (size_t)(out - to->data);
    to->next = row;
}

static void put_json(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    if (format->rows->from_reader)
        put_rows(format, batch, to, true, true);
    else
        put_rows(format, batch, to, true, false);
}

static void put_delimited(const rs_format *format, const recsep_batch *batch, rs_formatted *to) {
    if (format->rows->from_reader)
        put_rows(format, batch, to, false, true);
    else
        put_rows(format, batch, to, false, false);
}

/* ---- Setting up ---- */

bool rs_row_format_add(rs_row_format *rows, const char *name, rs_cell_type type,
                       const rs_type *declared, recsep_error *error) {
    size_t size = strlen(name);
    rs_written_column column = {
        .type = type,
        .declared = declared && !rs_always_reads_back(&type, declared) ? declared : NULL,
        .decimal_mark = (declared ? declared->mark : rows->decimal_mark) == ',' ? ',' : '.',
        .name = rows->names.size,
        .key = rows->keys.size};
    RS_TRY(rs_buffer_append(&rows->names, name, size + 1, error));
    if (rows->json) {
        RS_TRY(rs_buffer_reserve(&rows->keys, column.key + size * RS_JSON_GROWTH + SLACK, error));
        char *start = (char *)rows->keys.data + column.key;
        char *end = stpcpy(start, rows->dialect.width ? ",\"" : "{\"");
        end = stpcpy(put_json_text(end, rows, (rs_cell_text){name, size, name + size}), "\":");
        memset(end, 0, (size_t)2 * SHORT_COPY);
        rows->keys.size += column.key_size = (size_t)(end - start);
    }
    RS_TRY(rs_buffer_append(&rows->columns, &column, sizeof column, error));
    rows->dialect.width++;
    return true;
}

static bool make_header(rs_row_format *rows, size_t overhead, recsep_error *error) {
    RS_TRY(rs_buffer_reset(&rows->header, 2 * rows->names.size + overhead, error));
    char *start = (char *)rows->header.data;
    char *out = start;
    rs_open_row open = {.bare_from = start, .is_header = true};
    for (size_t c = 0; c < rows->dialect.width; c++) {
        const char *cause = NULL;
        if (!(out = rs_put_field(out, &rows->dialect, &open, c, rs_bytes_of(name_of(rows, c)),
                                 &cause)))
            return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                           "the name of the column \"%.200s\" would not read back, as %s",
                           name_of(rows, c), cause);
    }
    rows->header.size = (size_t)(out - start);
    return true;
}

bool rs_row_format_finish(rs_row_format *rows, rs_format *format, recsep_error *error) {
    rs_dialect *dialect = &rows->dialect;
    if (rows->json)
        dialect->row_end = dialect->delimiter.data ? dialect->delimiter : rs_bytes_of("\n");
    else
        RS_TRY(rs_dialect_finish(dialect, error));
    for (size_t c = 0; c < dialect->width; c++)
        dialect->checks_all |= columns_of(rows)[c].decimal_mark == ',';
    /* The most that a row takes, but for its text. */
    size_t fixed = rows->keys.size + dialect->row_end.size + SLACK +
                   dialect->width * ((size_t)2 * RS_VALUE_ROOM + dialect->separator.size +
                                     dialect->null_text.size);
    /* Twice that is room for what has been written of a row, and for what is kept free for its
     * rest. */
    *format = (rs_format){.put = rows->json ? put_json : put_delimited,
                          .as_table = !rows->json,
                          .rows = rows,
                          .growth = rows->json ? RS_JSON_GROWTH : 2,
                          .overhead = 2 * fixed,
                          .json = rows->json,
                          .terminal = rows->terminal,
                          .separator = dialect->row_end};
    return rows->json || !dialect->has_header || make_header(rows, fixed, error);
}

void rs_row_format_free(rs_row_format *rows) {
    rs_buffer_free(&rows->columns);
    rs_buffer_free(&rows->names);
    rs_buffer_free(&rows->keys);
    rs_buffer_free(&rows->header);
}

bool rs_fail_at_column(const rs_row_format *rows, const rs_formatted *refused,
                       recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "the value in the column \"%.200s\" would not read back, as %s",
                   name_of(rows, refused->refused_column), refused->refusal);
}
