#include "table/schema.h"

#include "table/text_column.h"

bool rs_table_export_schema(const rs_table *table, struct ArrowSchema *out, recsep_error *error) {
    size_t count = table->column_count;
    rs_arrow_field *fields = malloc(count * (sizeof *fields + RS_TYPE_NAME_SIZE) + 1);
    RS_TRY(fields || rs_fail_memory(error));
    char *space = (char *)(fields + count);
    recsep_arrow_type string_type = rs_as_string_type(table->text_type);
    for (size_t i = 0; i < count; i++, space += RS_TYPE_NAME_SIZE) {
        rs_type type = rs_column_type(table, &table->columns[i]);
        fields[i].name = table->columns[i].name;
        fields[i].format = rs_is_text(type.kind)
                               ? rs_text_format(string_type + (type.kind == RS_BINARY))
                               : rs_type_arrow_format(&type, space);
    }
    bool ok = rs_arrow_export_schema(fields, count, out, error);
    free(fields);
    return ok;
}

static bool append_text(rs_buffer *out, const char *text, recsep_error *error) {
    return rs_buffer_append(out, text, strlen(text) + 1, error);
}

bool rs_table_list_fields(const rs_table *table, rs_buffer *fields, rs_buffer *texts,
                          recsep_error *error) {
    RS_TRY(rs_buffer_reset(texts, 1, error) &&
           rs_buffer_reset(fields, table->column_count * sizeof(recsep_field), error));
    for (const rs_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        char space[RS_TYPE_NAME_SIZE];
        rs_type type = rs_column_type(table, column);
        RS_TRY(append_text(texts, column->name, error) &&
               append_text(texts, rs_type_name(&type, space), error) &&
               rs_declaration_write(texts, column->name, &type, error));
    }
    const char *text = (const char *)texts->data;
    for (size_t i = 0; i < table->column_count; i++) {
        recsep_field *field = (recsep_field *)fields->data + i;
        field->name = text;
        field->type = strchr(field->name, 0) + 1;
        field->declaration = strchr(field->type, 0) + 1;
        field->is_in_rows = table->columns[i].source == RS_FROM_FIELD;
        text = strchr(field->declaration, 0) + 1;
    }
    return true;
}

/* ---- Descriptions: this, the separator, each name's evidence, and then three lists of names. ----
 */

typedef struct heading {
    char version[16];
    uint32_t separator_size, width, first_header_count, key_count;
    uint32_t has_header, inference;
} heading;

/* In a description, the evidence of a name that has an inferred type. */
#define HAS_TYPE ((rs_evidence)1 << 31)

static bool append_names(rs_buffer *out, const rs_names *names, size_t count, recsep_error *error) {
    for (size_t i = 0; i < count; i++)
        RS_TRY(append_text(out, rs_names_at(names, i), error));
    return true;
}

bool rs_table_describe(const rs_table *table, rs_buffer *out, recsep_error *error) {
    rs_bytes separator = table->settings->separator;
    heading head = {RECSEP_VERSION,
                    (uint32_t)separator.size,
                    (uint32_t)table->width,
                    (uint32_t)table->first_header.count,
                    (uint32_t)table->keys.count,
                    table->has_header,
                    table->inference};
    out->size = 0;
    RS_TRY(rs_buffer_append(out, &head, sizeof head, error) &&
           rs_buffer_append(out, separator.data, separator.size, error));
    for (size_t i = 0; i < table->names.count; i++) {
        rs_evidence evidence = table->evidence[i] | (table->types[i].inferred ? HAS_TYPE : 0);
        RS_TRY(rs_buffer_append(out, &evidence, sizeof evidence, error));
    }
    return append_names(out, &table->names, table->width, error) &&
           append_names(out, &table->first_header, table->first_header.count, error) &&
           append_names(out, &table->keys, table->keys.count, error);
}

static bool fail_description(recsep_error *error) {
    return rs_fail_option(
        error, "this is no description of a table by these options and this version of recsep");
}

static bool take_bytes(rs_bytes *rest, size_t size, rs_bytes *taken, recsep_error *error) {
    RS_TRY(size <= rest->size || fail_description(error));
    *taken = (rs_bytes){rest->data, size};
    *rest = (rs_bytes){rest->data + size, rest->size - size};
    return true;
}

static bool take_heading(rs_bytes *rest, heading *head, rs_bytes *separator, recsep_error *error) {
    rs_bytes bytes;
    RS_TRY(take_bytes(rest, sizeof *head, &bytes, error));
    memcpy(head, bytes.data, sizeof *head);
    return (memcmp(head->version, RECSEP_VERSION, sizeof RECSEP_VERSION) == 0 ||
            fail_description(error)) &&
           take_bytes(rest, head->separator_size, separator, error);
}

static bool take_names(rs_bytes *rest, size_t count, rs_names *names, recsep_error *error) {
    rs_names_free(names);
    for (rs_bytes name; names->count < count;)
        RS_TRY(take_bytes(rest, strnlen((const char *)rest->data, rest->size) + 1, &name, error) &&
               rs_names_add(names, (rs_bytes){name.data, name.size - 1}, error));
    return true;
}

bool rs_description_separator(rs_bytes description, rs_bytes *separator, recsep_error *error) {
    heading head;
    return take_heading(&description, &head, separator, error);
}

bool rs_table_use_description(rs_table *table, rs_bytes rest, recsep_error *error) {
    heading head;
    rs_bytes separator;
    rs_bytes evidence;
    RS_TRY(take_heading(&rest, &head, &separator, error));
    size_t due = table->schema.count ? table->schema.count : table->cutter.count;
    if ((due && head.width != due) || head.width > RS_MOST_COLUMNS ||
        (head.first_header_count && head.first_header_count != head.width))
        return fail_description(error);
    RS_TRY(take_bytes(&rest, ((size_t)head.width + head.key_count) * sizeof(rs_evidence), &evidence,
                      error) &&
           take_names(&rest, head.width, &table->names, error) &&
           take_names(&rest, head.first_header_count, &table->first_header, error) &&
           take_names(&rest, head.key_count, &table->keys, error) &&
           rs_table_settle_fields(table, error));
    table->has_header = head.has_header;
    table->inference = head.inference == RS_FROM_SAMPLE ? RS_FROM_SAMPLE : RS_FROM_ALL_ROWS;
    memcpy(table->evidence, evidence.data, evidence.size);
    for (size_t i = 0; i < table->names.count; i++) {
        if (!table->types[i].kind && (table->evidence[i] & HAS_TYPE || i >= table->width))
            rs_table_infer_type(table, i);
        table->evidence[i] &= ~HAS_TYPE;
    }
    return true;
}
