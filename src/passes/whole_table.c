/* The types are guessed from the first rows, and the read that converts to them also gathers the
 * evidence of all rows. Only the columns for which that shows another type are read again. */
#include "passes/whole_table.h"

#include "passes/inference.h"
#include "passes/prepare.h"
#include "passes/read_ahead.h"
#include "table/schema.h"

static void drop_batches(recsep_table *whole) {
    for (size_t i = 0; i < rs_whole_table_count(whole); i++) {
        rs_arrow_batch_release(rs_whole_table_at(whole, i));
        free(rs_whole_table_at(whole, i));
    }
    rs_buffer_free(&whole->batches);
    whole->rows = 0;
}

void rs_whole_table_empty(recsep_table *whole) {
    drop_batches(whole);
    if (whole->schema.release)
        whole->schema.release(&whole->schema);
}

typedef struct collector {
    recsep_table *whole;
    rs_evidence *evidence;
    bool out_of_memory;

    /* While some columns are read again. */
    const size_t *places;
    size_t batches_done;
    bool batches_differ;
} collector;

static bool keep_batch(void *context, recsep_batch *batch) {
    collector *self = context;
    rs_buffer *columns = &((rs_job *)batch)->rows.columns;
    recsep_error ignored;
    rs_join_evidence(self->evidence, batch);
    self->out_of_memory =
        !rs_buffer_append(&self->whole->batches, &columns->data, sizeof columns->data, &ignored);
    if (self->out_of_memory)
        return false;
    *columns = (rs_buffer){0};
    self->whole->rows += batch->count;
    return true;
}

static bool replace_columns(void *context, recsep_batch *batch) {
    collector *self = context;
    const rs_arrow_batch *fresh = rs_rows_columns(&((rs_job *)batch)->rows);
    rs_arrow_batch *kept = self->batches_done < rs_whole_table_count(self->whole)
                               ? rs_whole_table_at(self->whole, self->batches_done++)
                               : NULL;
    if ((self->batches_differ = !kept || kept->rows != fresh->rows))
        return false;
    for (size_t i = 0; i < fresh->count; i++)
        kept->columns[self->places[i]] = fresh->columns[i];
    kept->slabs[2] = rs_slab_share(fresh->slabs[0]);
    kept->slabs[3] = rs_slab_share(fresh->slabs[1]);
    return true;
}

/* `columns` and `places` have room for all of the table's. */
static bool correct_guesses(recsep_reader *reader, collector *self, rs_column *columns,
                            size_t *places, recsep_error *error) {
    rs_table *table = reader->plan.table;
    size_t count = 0;
    memcpy(table->evidence, self->evidence, table->width * sizeof(rs_evidence));
    rs_warn_of_ambiguous_fields(reader);
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column *column = &table->columns[i];
        if (column->source == RS_FROM_FIELD && table->uses[column->index] & RS_WATCHED &&
            rs_table_infer_type(table, column->index)) {
            columns[count] = *column;
            places[count++] = i;
        }
    }
    table->inference = RS_FROM_ALL_ROWS;
    rs_table_plan_read(table, RS_TYPED_COLUMNS);
    if (!count)
        return true;
    rs_table some = *table;
    some.columns = columns;
    some.column_count = count;
    rs_plan plan = reader->plan;
    plan.table = &some;
    self->places = places;
    RS_TRY(rs_read_ahead(reader, &plan, replace_columns, self, error));
    if (!self->batches_differ && self->batches_done == rs_whole_table_count(self->whole))
        return true;
    /* A file has grown, so the columns would not be of the same rows. */
    drop_batches(self->whole);
    return rs_read_ahead(reader, &reader->plan, keep_batch, self, error);
}

static bool read_batches(recsep_reader *reader, collector *self, recsep_error *error) {
    const rs_table *table = reader->plan.table;
    memcpy(self->evidence, table->evidence, table->width * sizeof(rs_evidence));
    bool ok =
        rs_start_read(reader,
                      (rs_consumer){.commit = keep_batch, .context = self, .keeps_columns = true},
                      error) &&
        rs_reader_drive(reader, NULL, error);
    rs_reader_stop(reader);
    if (!ok || table->inference != RS_GUESSED)
        return ok;
    rs_column *columns = calloc(table->column_count + 1, sizeof *columns);
    size_t *places = calloc(table->column_count + 1, sizeof *places);
    ok = columns && places ? correct_guesses(reader, self, columns, places, error)
                           : rs_fail_memory(error);
    free(columns);
    free(places);
    return ok;
}

bool rs_read_whole_table(recsep_reader *reader, recsep_arrow_type type, recsep_table *whole,
                         recsep_error *error) {
    RS_TRY(rs_reader_check_ends(reader, error));
    RS_TRY(rs_prepare_table(
        reader, &(rs_table_wish){.output = RS_TYPED_COLUMNS, .text_type = type, .may_guess = true},
        error));
    const rs_table *table = reader->plan.table;
    collector self = {.whole = whole, .evidence = calloc(table->width + 1, sizeof(rs_evidence))};
    bool ok = self.evidence && read_batches(reader, &self, error);
    if (!self.evidence || self.out_of_memory)
        ok = rs_fail_memory(error);
    free(self.evidence);
    return ok && rs_table_export_schema(table, &whole->schema, error);
}
