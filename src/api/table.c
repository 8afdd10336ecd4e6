/* The public calls about tables. */
#include "options/options.h"
#include "passes/prepare.h"
#include "passes/separator.h"
#include "passes/survey.h"
#include "passes/whole_table.h"
#include "table/schema.h"
#include "table/settings.h"

#include <errno.h>

bool recsep_chooses_table(const recsep_options *options) {
    return rs_chooses_table(rs_options_settings(options));
}

bool recsep_is_table(const recsep_reader *reader) {
    return reader->plan.table;
}

void recsep_infer_from_head(recsep_reader *reader) {
    reader->infers_from_head = true;
}

uint64_t recsep_bad_rows(recsep_reader *reader) {
    if (rs_reader_is_inherited(reader))
        return 0;
    rs_pool_lock(&reader->scheduler.pool);
    uint64_t count = reader->warnings.bad_rows;
    rs_pool_unlock(&reader->scheduler.pool);
    return count;
}

/* Leaves it to the read to say what it wants. */
static bool settle_types(recsep_reader *reader, recsep_error *error) {
    unsigned columns = reader->plan.columns;
    bool ok = rs_prepare_table(reader, &(rs_table_wish){.output = RS_TYPED_COLUMNS}, error);
    reader->is_prepared = false;
    reader->plan.columns = columns;
    return ok;
}

recsep_status recsep_get_schema(recsep_reader *reader, const recsep_field **fields, size_t *count,
                                recsep_error *out) {
    recsep_error error;
    bool ok = (reader->phase != RS_UNREAD && reader->plan.table &&
               reader->plan.table->output == RS_TYPED_COLUMNS) ||
              settle_types(reader, &error);
    ok = ok &&
         rs_table_list_fields(reader->plan.table, &reader->fields, &reader->field_texts, &error);
    if (ok) {
        *fields = (const recsep_field *)reader->fields.data;
        *count = reader->plan.table->column_count;
    }
    return rs_report(ok, &error, out);
}

recsep_status recsep_describe_table(recsep_reader *reader, const void **description, size_t *size,
                                    recsep_error *out) {
    recsep_error error;
    bool ok = settle_types(reader, &error) &&
              rs_table_describe(reader->plan.table, &reader->description, &error);
    *description = reader->description.data;
    *size = reader->description.size;
    return rs_report(ok, &error, out);
}

static bool use_description(recsep_reader *reader, rs_bytes description, recsep_error *error) {
    rs_bytes separator;
    RS_TRY(rs_reader_check_unread(reader, error) &&
           rs_description_separator(description, &separator, error));
    if (!reader->plan.table || reader->plan.table->types)
        return rs_fail_option(error,
                              "a description is for a table that has not been looked at yet");
    reader->failed_to_prepare = true;
    RS_TRY(!rs_seeks_separator(reader->plan.settings) ||
           rs_set_separator(reader, separator, error));
    RS_TRY(rs_table_use_description(reader->plan.table, description, error));
    reader->failed_to_prepare = false;
    return true;
}

recsep_status recsep_use_description(recsep_reader *reader, const void *description, size_t size,
                                     recsep_error *out) {
    recsep_error error;
    return rs_report(use_description(reader, (rs_bytes){description, size}, &error), &error, out);
}

static bool set_time_zone(recsep_reader *reader, const char *field, const recsep_time_zone *zone,
                          recsep_error *error) {
    RS_TRY(settle_types(reader, error));
    rs_table *table = reader->plan.table;
    size_t index = rs_names_find(&table->names, field);
    if (index == RS_NO_NAME)
        return !table->width || rs_fail_option(error, "there is no column \"%.200s\"", field);
    if (table->types[index].kind == RS_TIMESTAMP)
        table->types[index].zone = zone;
    return true;
}

recsep_status recsep_set_time_zone(recsep_reader *reader, const char *field,
                                   const recsep_time_zone *zone, recsep_error *out) {
    recsep_error error;
    return rs_report(set_time_zone(reader, field, zone, &error), &error, out);
}

/* ---- Inference on a cluster ---- */

recsep_status recsep_describe_names(recsep_reader *reader, const void **description, size_t *size,
                                    recsep_error *out) {
    recsep_error error;
    bool ok = rs_settle_columns(reader, &(rs_table_wish){.output = RS_NO_COLUMNS}, &error) &&
              rs_table_describe(reader->plan.table, &reader->description, &error);
    const rs_table *table = reader->plan.table;
    bool has_names = ok && table->width &&
                     (table->has_header || !table->settings->header || table->cutter.groups);
    *description = reader->description.data;
    *size = has_names ? reader->description.size : 0;
    return rs_report(ok, &error, out);
}

recsep_status recsep_survey(recsep_reader *reader, const void **survey, size_t *size,
                            recsep_error *out) {
    recsep_error error;
    bool ok = rs_survey(reader, &reader->survey, &error);
    *survey = reader->survey.data;
    *size = reader->survey.size;
    return rs_report(ok, &error, out);
}

recsep_status recsep_use_surveys(recsep_reader *reader, const void *surveys, size_t size,
                                 recsep_error *out) {
    recsep_error error;
    return rs_report(rs_use_surveys(reader, (rs_bytes){surveys, size}, &error), &error, out);
}

/* ---- A whole table ---- */

recsep_table *recsep_read_table(recsep_reader *reader, recsep_arrow_type type, recsep_error *out) {
    recsep_error error;
    recsep_table *whole = calloc(1, sizeof *whole);
    if (whole)
        whole->users = 1;
    bool ok = (whole || rs_fail_memory(&error)) &&
              (type <= RECSEP_ARROW_LARGE_BINARY || rs_fail_option(&error, "unknown Arrow type")) &&
              rs_read_whole_table(reader, type, whole, &error);
    if (rs_report(ok, &error, out) == RECSEP_OK)
        return whole;
    recsep_table_free(whole);
    return NULL;
}

uint64_t recsep_table_rows(const recsep_table *whole) {
    return whole->rows;
}

void recsep_table_free(recsep_table *whole) {
    if (whole && atomic_fetch_sub(&whole->users, 1) == 1) {
        rs_whole_table_empty(whole);
        free(whole);
    }
}

typedef struct table_stream {
    recsep_error error; /* first, for recsep_arrow_error */
    recsep_table *whole;
    size_t next;
} table_stream;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    table_stream *self = stream->private_data;
    const struct ArrowSchema *schema = &self->whole->schema;
    size_t count = (size_t)schema->n_children;
    rs_arrow_field *fields = calloc(count + 1, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++)
        fields[i] = (rs_arrow_field){schema->children[i]->name, schema->children[i]->format};
    bool ok = fields ? rs_arrow_export_schema(fields, count, out, &self->error)
                     : rs_fail_memory(&self->error);
    free(fields);
    return ok ? 0 : ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    table_stream *self = stream->private_data;
    *out = (struct ArrowArray){0};
    if (self->next == rs_whole_table_count(self->whole))
        return 0;
    if (!rs_arrow_export_slice(rs_whole_table_at(self->whole, self->next), 0, out, &self->error))
        return ENOMEM;
    self->next++;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return recsep_arrow_error(stream)->message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    table_stream *self = stream->private_data;
    recsep_table_free(self->whole);
    free(self);
    stream->release = NULL;
}

recsep_status recsep_table_export(recsep_table *whole, struct ArrowArrayStream *stream,
                                  recsep_error *out) {
    recsep_error error;
    table_stream *self = calloc(1, sizeof *self);
    if (!self)
        return rs_report(rs_fail_memory(&error), &error, out);
    whole->users++;
    self->whole = whole;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
    return RECSEP_OK;
}
