/* The public calls that guess how a file is laid out. */
#include "options/options.h"
#include "options/table.h"
#include "sniff/choose.h"
#include "sniff/encoding.h"
#include "table/names.h"

#include <stdio.h>

/* Typing more columns would take longer than all the rest. */
#define WIDEST_PREVIEW 1000

typedef struct sniffing {
    recsep_sniffed result; /* first, so that each leads to the other */
    rs_file_head head;
    rs_buffer text;
    size_t preview_size;
    recsep_options *options[2], *for_preview;
    char descriptions[2][256];
} sniffing;

static bool suits_sniffing(rs_option_id id) {
    recsep_option_group group = rs_option_table[id].info.group;
    return (group == RECSEP_GROUP_INPUT || group == RECSEP_GROUP_TUNING) && id != RS_OPTION_range &&
           id != RS_OPTION_shard && id != RS_OPTION_follow && id != RS_OPTION_flush_after;
}

static bool check_options(const rs_settings *settings, recsep_error *error) {
    for (rs_option_id id = 0; id < RS_OPTION_COUNT; id++)
        if (settings->is_set[id] && !suits_sniffing(id))
            return rs_fail_option(error,
                                  "sniff finds the layout from a file's head, so leave out %s",
                                  rs_option_name(id));
    return true;
}

static bool set_encoding(recsep_options *options, const char *name, bool replaces,
                         recsep_error *error) {
    return (!name || recsep_set(options, "encoding", name, error) == RECSEP_OK) &&
           (!replaces || recsep_set(options, "errors", "replace", error) == RECSEP_OK);
}

static bool add_guess(sniffing *self, const recsep_reader *reader, const rs_layout *layout,
                      const char *encoding, bool replaces, recsep_error *error) {
    size_t place = self->result.count++;
    char *words = self->descriptions[place];
    recsep_options *options = self->options[place] = rs_options_copy(reader->options, error);
    self->result.guesses[place] = (recsep_guess){options, words};
    rs_layout_describe(layout, words, sizeof self->descriptions[0]);
    if (encoding)
        snprintf(words + strlen(words), sizeof self->descriptions[0] - strlen(words),
                 ", encoded as %s%s", encoding, replaces ? " with some invalid bytes" : "");
    return options && set_encoding(options, encoding, replaces, error) &&
           rs_layout_set_options(layout, options, error);
}

/* For the text, which has been decoded and converted already. */
static recsep_reader *open_text(const sniffing *self, const recsep_options *options, size_t size,
                                recsep_error *error) {
    recsep_reader *reader = recsep_open(options, NULL, error);
    if (reader && recsep_add_memory(reader, self->head.path, self->text.data, size, error)) {
        recsep_close(reader);
        return NULL;
    }
    return reader;
}

static bool find_layouts(sniffing *self, const recsep_reader *reader, rs_layout layouts[2],
                         recsep_error *error) {
    rs_sample_text sample = {rs_buffer_bytes(&self->text), self->head.is_whole, NULL, 0};
    for (size_t at = 0; at < sample.text.size; at++)
        sample.line_ends += rs_is_line_end(sample.text.data[at]);
    recsep_options *options = self->for_preview = rs_options_copy(NULL, error);
    bool ok = options && recsep_set(options, "compression", "none", error) == RECSEP_OK &&
              set_encoding(options, reader->plan.settings->as_bytes ? "bytes" : "unconverted",
                           false, error) &&
              (sample.reader = open_text(self, options, sample.text.size, error)) &&
              rs_choose_layouts(&sample, layouts, error);
    recsep_close(sample.reader);
    RS_TRY(ok);
    rs_layout shown = layouts[0];
    self->preview_size = shown.fields.separator.data ? shown.fields.end : self->text.size;
    if (shown.fields.width > WIDEST_PREVIEW)
        shown.fields = (rs_fields_layout){0};
    return !shown.records || rs_layout_set_options(&shown, options, error);
}

static bool sniff(sniffing *self, recsep_reader *reader, recsep_error *error) {
    rs_settings settings = *rs_options_settings(reader->options);
    const rs_kernel *kernel = reader->plan.kernel;
    recsep_sniffed *result = &self->result;
    RS_TRY(rs_reader_check_process(reader, error) && rs_reader_check_unread(reader, error) &&
           check_options(&settings, error) && rs_read_file_head(reader, &self->head, error));
    result->path = self->head.path ? self->head.path : recsep_file_name(reader, 0);
    result->why_none = "it is empty";
    if (!self->head.path)
        return true;
    rs_encoding_guess encoding = {0};
    RS_TRY(settings.encoding.data || rs_guess_encoding(&self->head, kernel, &encoding, error));
    result->why_none = "it is not text";
    if (encoding.is_binary)
        return true;
    settings.encoding = encoding.name ? rs_bytes_of(encoding.name) : settings.encoding;
    if (!rs_text_of_head(rs_buffer_bytes(&self->head.bytes), &settings, kernel, &self->text,
                         error)) {
        rs_error_locate(error, self->head.path, self->head.file);
        return false;
    }
    rs_layout layouts[2];
    RS_TRY(find_layouts(self, reader, layouts, error));
    result->why_none =
        layouts[0].records ? NULL : "it has no line end, and nothing else recurs evenly";
    if (result->why_none)
        return true;
    RS_TRY(add_guess(self, reader, &layouts[0], encoding.name, encoding.replaces, error));
    if (encoding.runner_up)
        return add_guess(self, reader, &layouts[0], encoding.runner_up, false, error);
    return !layouts[1].records ||
           add_guess(self, reader, &layouts[1], encoding.name, encoding.replaces, error);
}

recsep_sniffed *recsep_sniff(recsep_reader *reader, recsep_error *out) {
    recsep_error error;
    sniffing *self = calloc(1, sizeof *self);
    if (rs_report(self ? sniff(self, reader, &error) : rs_fail_memory(&error), &error, out)) {
        recsep_sniffed_free((recsep_sniffed *)self);
        return NULL;
    }
    return &self->result;
}

recsep_reader *recsep_open_preview(const recsep_sniffed *sniffed, recsep_error *out) {
    const sniffing *self = (const sniffing *)sniffed;
    recsep_error error;
    recsep_reader *reader = NULL;
    bool ok =
        sniffed->count
            ? (reader = open_text(self, self->for_preview, self->preview_size, &error)) != NULL
            : rs_fail_option(&error, "there is no guess to preview");
    rs_report(ok, &error, out);
    return reader;
}

void recsep_sniffed_free(recsep_sniffed *sniffed) {
    sniffing *self = (sniffing *)sniffed;
    if (!self)
        return;
    rs_file_head_free(&self->head);
    rs_buffer_free(&self->text);
    recsep_options_free(self->options[0]);
    recsep_options_free(self->options[1]);
    recsep_options_free(self->for_preview);
    free(self);
}
