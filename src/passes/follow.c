#include "passes/follow.h"

#include "engine/live.h"

static bool is_live(const rs_settings *settings) {
    return settings->follow || settings->is_set[RS_OPTION_flush_after];
}

/* The read would refuse it too, but only after a tail had been sought in all of it. */
static bool check_plain(const rs_plan *plan, const rs_input *input, recsep_error *error) {
    rs_text_source text = {0};
    bool ok = rs_source_open(&text.source, input, false, plan->stop_check, error) &&
              (rs_source_is_stream(&text.source) || (rs_text_source_open(&text, plan, 1, error) &&
                                                     rs_live_check_plain(&text.decoder, error)));
    rs_text_source_close(&text);
    return ok;
}

static bool is_local_file(const rs_input *input) {
    return (input->kind == RS_PATH || input->kind == RS_DESCRIPTOR) &&
           rs_input_size(input) != RECSEP_UNKNOWN;
}

static bool check_input(const rs_plan *plan, const rs_input *input, recsep_error *error) {
    const rs_settings *settings = plan->settings;
    if (settings->follow && is_local_file(input))
        return check_plain(plan, input, error);
    bool is_stream = input->kind == RS_CALLBACK && input->size == RECSEP_UNKNOWN;
    if (is_stream && !input->is_watched)
        return rs_fail_option(error, "follow and flush-after cannot tell when this input is "
                                     "silent; give a path or a pipe");
    return !settings->follow || is_stream ||
           (input->kind != RS_MEMORY && input->kind != RS_CALLBACK) ||
           rs_fail_option(error, "follow needs the path of a local file");
}

bool rs_check_live_inputs(recsep_reader *reader, bool *follows_file, recsep_error *error) {
    const rs_settings *settings = reader->plan.settings;
    const rs_inputs *inputs = rs_reader_inputs(reader);
    size_t count = rs_inputs_count(inputs);
    *follows_file = false;
    reader->calling_thread = pthread_self();
    if (settings->follow && count != 1)
        return rs_fail_option(error, "follow takes one file, but there are %zu", count);
    for (size_t i = 0; is_live(settings) && i < count; i++) {
        if (!check_input(&reader->plan, rs_inputs_at(inputs, i), error)) {
            rs_error_locate(error, rs_inputs_at(inputs, i)->name, i);
            return false;
        }
    }
    *follows_file = settings->follow && is_local_file(rs_inputs_at(inputs, 0));
    return true;
}

bool rs_go_live(recsep_reader *reader, bool follows_file, recsep_error *error) {
    rs_plan *plan = &reader->plan;
    plan->is_live = is_live(plan->settings);
    if (!follows_file)
        return true;
    const rs_input *input = rs_inputs_at(rs_reader_inputs(reader), 0);
    if (!(plan->follower = rs_follower_new(input, plan->stop_check, error)))
        rs_error_locate(error, input->name, 0);
    return plan->follower;
}
