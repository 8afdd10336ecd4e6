#include "sniff/sample.h"

#include "passes/trial.h"

#define HEAD_SIZE RS_MIB

typedef struct head_reading {
    rs_file_head *head;
    bool failed;
    recsep_error *error;
} head_reading;

static bool take_bytes(void *context, const rs_tried_record *record) {
    head_reading *self = context;
    rs_file_head *head = self->head;
    if (head->path && record->number == 1)
        return false;
    head->file = record->batch->file;
    head->is_whole = head->bytes.size < HEAD_SIZE;
    RS_TRY(head->is_whole);
    self->failed =
        !(head->path || (head->path = strdup(record->batch->path)) ||
          rs_fail_memory(self->error)) ||
        !rs_buffer_append(&head->bytes, record->text.data, record->text.size, self->error);
    return !self->failed;
}

bool rs_read_file_head(recsep_reader *reader, rs_file_head *head, recsep_error *error) {
    /* Records of a fixed length give the bytes as they are, and hold few of them back. */
    rs_settings settings = *reader->plan.settings;
    settings.regex = RS_BYTES("(?s).{1,4096}");
    settings.keep = RS_KEEP_END;
    settings.encoding = RS_BYTES("bytes");
    settings.is_set[RS_OPTION_regex] = settings.is_set[RS_OPTION_keep] = true;
    settings.as_bytes = settings.is_unconverted = true;
    *head = (rs_file_head){.is_whole = true};
    head_reading reading = {.head = head, .error = error};
    RS_TRY(rs_inputs_allow_rereading(rs_reader_inputs(reader), error));
    bool ok = rs_try_settings(reader, &settings, (rs_trial){take_bytes, &reading, 0}, error);
    /* Only the next file's first record shows that this one has ended. */
    bool is_another_files =
        !ok && head->path && error->file != head->file && rs_is_fault_in_data(error);
    return (ok || is_another_files) && !reading.failed;
}

void rs_file_head_free(rs_file_head *head) {
    rs_buffer_free(&head->bytes);
    free(head->path);
}
