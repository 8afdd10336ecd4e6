#include "passes/prepare.h"

#include "passes/follow.h"
#include "passes/inference.h"
#include "passes/read_ahead.h"
#include "passes/separator.h"
#include "passes/tail.h"
#include "table/directories.h"

/* Consumers prefer few large arrays, and a tile at a time is in the cache anyway. */
#define TYPED_CHUNK_SIZE RS_MIB

typedef struct header_search {
    rs_table *table;
    bool learns;
    rs_header *header;
    rs_file_id file;
    rs_matcher matcher;
    bool failed;
    recsep_error *error;
} header_search;

static bool take_head(void *context, recsep_batch *batch) {
    header_search *self = context;
    if (!rs_is_of_file(batch, self->file))
        *self->header = (rs_header){0};
    self->file = rs_file_of(batch);
    for (size_t i = 0; i < batch->count && self->header->phase != RS_PAST_HEADER; i++) {
        self->failed =
            !rs_header_take(self->header, self->table, self->learns ? self->table : NULL,
                            rs_record_of(batch, i), batch->numbers[i], &self->matcher, self->error);
        if (self->failed) {
            self->error->offset = batch->offsets[i];
            rs_error_locate(self->error, batch->path, batch->file);
            return false;
        }
    }
    return self->header->phase != RS_PAST_HEADER;
}

/* Reads the plan's inputs up to the first row that there is. */
static bool read_header(recsep_reader *reader, rs_plan *head, bool learns, rs_header *header,
                        recsep_error *error) {
    header_search search = {
        .table = reader->plan.table, .learns = learns, .header = header, .error = error};
    bool ok = rs_read_ahead(reader, head, take_head, &search, error) && !search.failed;
    rs_matcher_free(&search.matcher);
    return ok;
}

static bool settle_fields(recsep_reader *reader, recsep_error *error) {
    const rs_inputs *inputs = rs_reader_inputs(reader);
    RS_TRY(rs_settle_separator(reader, error));
    rs_table *table = reader->plan.table;
    const rs_settings *settings = table->settings;
    bool has_own_names = table->cutter.groups || (table->cutter.widths && !settings->header);
    bool lacks_header = settings->is_set[RS_OPTION_header] && !settings->header;
    rs_header header = {0};
    rs_plan head = rs_plan_for_head(&reader->plan);
    bool ok = has_own_names || (table->schema.count && lacks_header) ||
              read_header(reader, &head, true, &header, error);
    rs_header_free(&header);
    return ok && rs_table_name_by_options(table, error) &&
           rs_find_directory_keys(table, inputs, error) && rs_table_settle_fields(table, error) &&
           rs_infer_directory_types(table, inputs, error);
}

static bool settle_columns(recsep_reader *reader, const rs_table_wish *wish, recsep_error *error) {
    RS_TRY(rs_inputs_allow_rereading(rs_reader_inputs(reader), error));
    if (!reader->plan.table->types) {
        /* A table that is half made is of no use for a second try. */
        reader->failed_to_prepare = true;
        RS_TRY(settle_fields(reader, error));
        reader->failed_to_prepare = false;
    }
    rs_table *table = reader->plan.table;
    RS_TRY(rs_table_choose_columns(table, wish->leading, wish->columns, error));
    table->output = wish->output;
    table->text_type = wish->text_type;
    reader->plan.columns |= rs_table_request(table);
    return true;
}

bool rs_settle_columns(recsep_reader *reader, const rs_table_wish *wish, recsep_error *error) {
    RS_TRY(rs_reader_check_process(reader, error) && rs_reader_check_unread(reader, error));
    RS_TRY(reader->plan.table ||
           rs_fail_option(error, "this is for tables; set separator, extract, widths or table"));
    reader->is_prepared = false;
    return settle_columns(reader, wish, error);
}

bool rs_prepare_table(recsep_reader *reader, const rs_table_wish *wish, recsep_error *error) {
    RS_TRY(rs_settle_columns(reader, wish, error) &&
           rs_infer_types(reader, wish->output, wish->may_guess, error));
    rs_table_plan_read(reader->plan.table, wish->output);
    reader->is_prepared = true;
    return true;
}

bool rs_read_header_of_entered_file(recsep_reader *reader, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    if (!plan->table || plan->entered)
        return true;
    size_t count = rs_inputs_count(rs_reader_inputs(reader));
    size_t input = 0;
    while (input < count && !rs_plan_range(plan, input).start)
        input++;
    if (input == count)
        return true;
    RS_TRY((plan->entered = calloc(1, sizeof *plan->entered)) || rs_fail_memory(error));
    rs_plan head = rs_plan_for_head(plan);
    head.first_input = input;
    head.end_input = input + 1;
    return read_header(reader, &head, false, plan->entered, error);
}

static size_t longest_name(const rs_inputs *inputs) {
    size_t longest = 0;
    for (size_t i = 0; i < rs_inputs_count(inputs); i++)
        longest = RS_MAX(longest, strlen(rs_inputs_at(inputs, i)->name_as_text));
    return longest;
}

bool rs_start_read(recsep_reader *reader, rs_consumer consumer, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    const rs_inputs *inputs = rs_reader_inputs(reader);
    bool follows_file;
    RS_TRY(rs_check_live_inputs(reader, &follows_file, error));
    RS_TRY(!plan->table || reader->is_prepared ||
           rs_prepare_table(reader, &(rs_table_wish){.output = RS_NO_COLUMNS}, error));
    RS_TRY(rs_reader_finish_plan(reader, error));
    bool has_tail = plan->settings->is_set[RS_OPTION_tail];
    consumer.wants_last = has_tail && !follows_file;
    /* A plan that is half narrowed is of no use for a second try. */
    reader->failed_to_prepare =
        has_tail && !(rs_narrow_to_tail(reader, error) &&
                      (!follows_file || rs_find_first_of_tail(reader, error)));
    RS_TRY(!reader->failed_to_prepare && rs_read_header_of_entered_file(reader, error) &&
           rs_go_live(reader, follows_file, error));
    if (plan->table) {
        size_t usual = plan->table->output == RS_TYPED_COLUMNS && consumer.keeps_columns
                           ? TYPED_CHUNK_SIZE
                           : plan->chunk_size;
        if (plan->default_chunk_size && plan->table->output) {
            plan->chunk_size = rs_table_chunk_size(plan->table, longest_name(inputs), usual);
            plan->default_chunk_size = plan->chunk_size == TYPED_CHUNK_SIZE;
        }
        rs_inputs_read_for_last_time(inputs);
    }
    rs_reader_start(reader, consumer);
    return true;
}
