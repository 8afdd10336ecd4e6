#include "passes/inference.h"

#include "passes/read_ahead.h"

/* What a pipe is held back for, and what a guess is made from. */
#define SAMPLE_BYTES (16 * RS_MIB)
#define GUESS_BYTES (256 * RS_KIB)
#define SAMPLE_CHUNK_SIZE (64 * RS_KIB)

void rs_join_evidence(rs_evidence *all, const recsep_batch *batch) {
    const rs_buffer *more = &((const rs_job *)batch)->rows.evidence;
    for (size_t i = 0; i < more->size / sizeof *all; i++)
        all[i] |= ((const rs_evidence *)more->data)[i];
}

bool rs_any_type_is_open(const rs_table *table, const rs_evidence *evidence) {
    for (size_t i = 0; i < table->width; i++)
        if (table->uses[i] & RS_WATCHED && !rs_evidence_is_final(evidence[i]))
            return true;
    return false;
}

typedef struct gathering {
    const rs_table *table;
    const rs_sample *sample;
    rs_evidence *evidence;
} gathering;

static bool gather(void *context, recsep_batch *batch) {
    const gathering *self = context;
    rs_join_evidence(self->evidence, batch);
    return rs_any_type_is_open(self->table, self->evidence) &&
           (!self->sample || (self->sample->rows && self->sample->bytes));
}

/* Adds the evidence of all rows, or of a sample. */
static bool watch_rows(recsep_reader *reader, rs_sample *sample, recsep_error *error) {
    rs_table *table = reader->plan.table;
    rs_plan plan = rs_plan_for_whole_inputs(&reader->plan);
    if (sample) {
        plan.sample = sample;
        plan.threads = 1;
        plan.chunk_size = RS_MIN(plan.chunk_size, SAMPLE_CHUNK_SIZE);
        plan.default_chunk_size = false;
    }
    /* The threads read the table's own meanwhile. */
    size_t size = table->width * sizeof(rs_evidence);
    gathering seen = {table, sample, malloc(size)};
    RS_TRY(seen.evidence || rs_fail_memory(error));
    memcpy(seen.evidence, table->evidence, size);
    bool ok = rs_read_ahead(reader, &plan, gather, &seen, error);
    memcpy(table->evidence, seen.evidence, size);
    free(seen.evidence);
    return ok;
}

static bool has_stream(const rs_inputs *inputs) {
    for (size_t i = 0; i < rs_inputs_count(inputs); i++)
        if (rs_input_size(rs_inputs_at(inputs, i)) == RECSEP_UNKNOWN)
            return true;
    return false;
}

void rs_warn_of_ambiguous_fields(recsep_reader *reader) {
    const rs_table *table = reader->plan.table;
    for (size_t i = 0; i < table->width; i++) {
        rs_ambiguity ambiguity;
        rs_evidence_type(table->evidence[i], &ambiguity);
        if (ambiguity && table->uses[i] & RS_WATCHED)
            rs_warn_of_ambiguity(&reader->warnings, rs_names_at(&table->names, i), ambiguity);
    }
}

static bool lacks_any_type(const rs_table *table, rs_table_output output, bool from_sample) {
    for (size_t i = 0; i < table->width; i++)
        if (rs_table_lacks_type(table, output, from_sample, i))
            return true;
    return false;
}

bool rs_infer_types(recsep_reader *reader, rs_table_output output, bool may_guess,
                    recsep_error *error) {
    const rs_plan *plan = &reader->plan;
    rs_table *table = plan->table;
    if (!lacks_any_type(table, output, true))
        return true;
    uint64_t rows = plan->settings->infer;
    bool is_bounded =
        reader->infers_from_head || plan->settings->follow || has_stream(rs_reader_inputs(reader));
    bool from_sample = is_bounded || rows != UINT64_MAX;
    rs_sample sample = {rows, is_bounded ? SAMPLE_BYTES : from_sample ? UINT64_MAX : GUESS_BYTES};
    rs_table_plan_inference(table, output, from_sample);
    /* The read itself will meet a fault in the first rows, in its place. */
    bool met_fault = table->watches && !watch_rows(reader, &sample, error);
    RS_TRY(!met_fault || rs_is_fault_in_data(error));

    bool is_open = rs_any_type_is_open(table, table->evidence);
    bool saw_all = !is_open || (!met_fault && sample.rows && sample.bytes);
    may_guess &= !plan->ranged && !plan->settings->is_set[RS_OPTION_tail];
    rs_inference inference = saw_all       ? RS_FROM_ALL_ROWS
                             : from_sample ? RS_FROM_SAMPLE
                             : may_guess   ? RS_GUESSED
                                           : RS_FROM_ALL_ROWS;
    RS_TRY(saw_all || inference != RS_FROM_ALL_ROWS || watch_rows(reader, NULL, error));
    for (size_t i = 0; i < table->width; i++)
        if (rs_table_lacks_type(table, output, from_sample, i))
            rs_table_infer_type(table, i);
    if (table->inference != RS_FROM_SAMPLE)
        table->inference = inference;
    if (inference != RS_GUESSED)
        rs_warn_of_ambiguous_fields(reader);
    return true;
}
