#include "passes/trial.h"

#include "passes/read_ahead.h"

/* Under the wrong separator, a quote may never close. */
#define LONGEST_ROW_TO_TRY (16 * RS_MIB)

typedef struct running_trial {
    rs_trial trial;
    const rs_table *table;
    rs_buffer memory;
    bool out_of_memory;
} running_trial;

static bool cut(running_trial *self, rs_tried_record *record) {
    recsep_error error;
    size_t capacity = self->trial.most_cells;
    RS_TRY(rs_buffer_reset(&self->memory, capacity * sizeof(rs_cell) + record->text.size, &error));
    rs_cell *cells = (rs_cell *)self->memory.data;
    rs_cut_space space = {cells, capacity, (uint8_t *)(cells + capacity), NULL};
    record->cells = cells;
    return rs_cut_fields(&self->table->cutter, record->text, false, &space, &record->row, &error);
}

static bool take_batch(void *context, recsep_batch *batch) {
    running_trial *self = context;
    for (size_t i = 0; i < batch->count; i++) {
        rs_tried_record record = {.batch = batch,
                                  .text = rs_record_of(batch, i),
                                  .number = batch->numbers[i],
                                  .offset = batch->offsets[i]};
        record.is_blank = self->table && rs_is_blank_record(self->table->settings, record.text);
        self->out_of_memory = self->table && !record.is_blank && !cut(self, &record);
        RS_TRY(!self->out_of_memory && self->trial.take(self->trial.context, &record));
    }
    return true;
}

bool rs_try_settings(recsep_reader *reader, const rs_settings *settings, rs_trial trial,
                     recsep_error *error) {
    rs_settings bounded = *settings;
    if (bounded.too_long == RS_TOO_LONG_ERROR)
        bounded.max_length = RS_MIN(bounded.max_length, LONGEST_ROW_TO_TRY);
    rs_plan plan;
    bool ok = rs_plan_init(&plan, &bounded, reader->plan.stop_check, error);
    running_trial running = {.trial = trial, .table = plan.table};
    rs_plan head = rs_plan_for_head(&plan);
    ok = ok && rs_read_ahead(reader, &head, take_batch, &running, error) &&
         (!running.out_of_memory || rs_fail_memory(error));
    rs_buffer_free(&running.memory);
    rs_plan_free(&plan);
    return ok;
}
