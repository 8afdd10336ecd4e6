#include "passes/survey.h"

#include "passes/inference.h"
#include "passes/prepare.h"

typedef struct gathering {
    const rs_table *table;
    rs_evidence *evidence;
    bool is_final;
} gathering;

static bool gather(void *context, recsep_batch *batch) {
    gathering *self = context;
    rs_join_evidence(self->evidence, batch);
    self->is_final = !rs_any_type_is_open(self->table, self->evidence);
    return !self->is_final;
}

static bool plan_survey(recsep_reader *reader, recsep_error *error) {
    RS_TRY(rs_settle_columns(reader, &(rs_table_wish){.output = RS_NO_COLUMNS}, error));
    rs_table_plan_inference(reader->plan.table, RS_TYPED_COLUMNS, false);
    return true;
}

bool rs_survey(recsep_reader *reader, rs_buffer *survey, recsep_error *error) {
    RS_TRY(plan_survey(reader, error));
    const rs_table *table = reader->plan.table;
    survey->size = 0;
    RS_TRY(rs_buffer_append(survey, table->evidence, table->width * sizeof(rs_evidence), error));
    gathering seen = {table, (rs_evidence *)survey->data, false};
    reader->is_prepared = true;
    bool ok = !table->watches ||
              (rs_start_read(reader, (rs_consumer){.commit = gather, .context = &seen}, error) &&
               rs_reader_drive(reader, NULL, error));
    rs_reader_stop(reader);
    return ok || seen.is_final;
}

bool rs_use_surveys(recsep_reader *reader, rs_bytes surveys, recsep_error *error) {
    RS_TRY(plan_survey(reader, error));
    rs_table *table = reader->plan.table;
    if (surveys.size && (!table->width || surveys.size % (table->width * sizeof(rs_evidence))))
        return rs_fail_option(error, "these are no surveys of this table");
    for (size_t i = 0; i < surveys.size / sizeof(rs_evidence); i++) {
        rs_evidence one;
        memcpy(&one, surveys.data + i * sizeof one, sizeof one);
        table->evidence[i % table->width] |= one;
    }
    for (size_t i = 0; i < table->width; i++)
        if (rs_table_lacks_type(table, RS_TYPED_COLUMNS, false, i))
            rs_table_infer_type(table, i);
    table->inference = RS_FROM_ALL_ROWS;
    rs_warn_of_ambiguous_fields(reader);
    return true;
}
