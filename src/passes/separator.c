#include "passes/separator.h"

#include "base/file_id.h"
#include "options/options.h"
#include "passes/trial.h"
#include "table/settings.h"

#include <inttypes.h>
#include <stdio.h>

#define ROWS_TO_TRY 100

static const uint8_t candidates[] = {',', ';', '\t', '|', 1};

typedef struct trial {
    size_t rows;
    rs_file_id file;
    size_t width; /* of every row; 0 if they differ */
    size_t first_width, last_width;
    uint64_t number; /* of the last record that was tried */
    int named;       /* by a sep= line, or -1 */
} trial;

static bool try_row(void *context, const rs_tried_record *record) {
    trial *self = context;
    rs_bytes text = record->text;
    const rs_cut_row *row = &record->row;
    if (self->rows && !rs_is_of_file(record->batch, self->file))
        return false;
    self->file = rs_file_of(record->batch);
    if (!self->rows && text.size &&
        rs_is_separator_line(text, (rs_bytes){text.data + text.size - 1, 1})) {
        self->named = text.data[text.size - 1];
        return false;
    }
    if (record->is_blank)
        return true;
    self->first_width = self->rows ? self->first_width : row->count;
    self->last_width = row->count;
    self->number = record->number;
    self->width = !row->fault && (!self->rows || row->count == self->width) ? row->count : 0;
    return ++self->rows < ROWS_TO_TRY && self->width;
}

static bool try_separator(recsep_reader *reader, const uint8_t *separator, trial *result,
                          recsep_error *error) {
    rs_settings settings = *rs_options_settings(reader->options);
    settings.separator = (rs_bytes){separator, 1};
    *result = (trial){.width = 1, .named = -1};
    return rs_try_settings(reader, &settings, (rs_trial){try_row, result, 0}, error);
}

static bool fail_ambiguous(const uint8_t *fitting, recsep_error *error) {
    return rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
                   "both \"%c\" and \"%c\" cut the first rows evenly; set separator", fitting[0],
                   fitting[1]);
}

static bool fail_uneven(const trial *closest, uint8_t separator, recsep_error *error) {
    char row[120] = "";
    if (closest->first_width != closest->last_width)
        snprintf(row, sizeof row, ": with \"%c\", record %" PRIu64 " has %zu field%s, not %zu",
                 separator, closest->number, closest->last_width,
                 closest->last_width == 1 ? "" : "s", closest->first_width);
    return rs_fail(
        error, RECSEP_BAD_DATA, RECSEP_UNKNOWN,
        "no comma, semicolon, tab, bar or Ctrl-A cuts the first rows evenly%s; set separator, "
        "or skip-header if a title is above the header, or skip-footer if a total is below the "
        "rows",
        row);
}

/* Of a separator that does not fit, about how many fields it gave. */
static size_t likelihood(const trial *result) {
    return result->width             ? 0
           : result->first_width > 1 ? result->first_width * result->rows
                                     : result->last_width;
}

static bool choose(recsep_reader *reader, uint8_t *chosen, recsep_error *error) {
    uint8_t fitting[sizeof candidates];
    size_t count = 0;
    size_t with_one_column = 0;
    size_t failures = 0;
    size_t file = 0;
    trial closest = {0};
    uint8_t closest_separator = 0;
    for (size_t i = 0; i < sizeof candidates; i++) {
        trial result;
        recsep_error fault;
        if (!try_separator(reader, &candidates[i], &result, &fault)) {
            bool is_its_own = fault.status == RECSEP_BAD_DATA || fault.status == RECSEP_BAD_OPTION;
            if (!failures++ || !is_its_own)
                *error = fault;
            RS_TRY(is_its_own);
            continue;
        }
        if (result.named >= 0) {
            *chosen = (uint8_t)result.named;
            return true;
        }
        file = result.file.file;
        if (likelihood(&result) > likelihood(&closest)) {
            closest = result;
            closest_separator = candidates[i];
        }
        with_one_column += result.width == 1;
        if (result.width > 1)
            fitting[count++] = candidates[i];
    }
    *chosen = count ? fitting[0] : candidates[0];
    if (count == 1 || with_one_column == sizeof candidates)
        return true;
    /* What went wrong says more than that nothing fits. */
    RS_TRY(count || !failures);
    (void)(count ? fail_ambiguous(fitting, error)
                 : fail_uneven(&closest, closest_separator, error));
    rs_error_locate(error, rs_inputs_at(rs_reader_inputs(reader), file)->name, file);
    return false;
}

bool rs_set_separator(recsep_reader *reader, rs_bytes separator, recsep_error *error) {
    return recsep_set_bytes(reader->options, rs_option_name(RS_OPTION_separator), separator.data,
                            separator.size, error) == RECSEP_OK &&
           rs_plan_init_again(&reader->plan, rs_options_settings(reader->options), error);
}

bool rs_settle_separator(recsep_reader *reader, recsep_error *error) {
    uint8_t separator = 0;
    return !rs_seeks_separator(reader->plan.settings) ||
           (choose(reader, &separator, error) &&
            rs_set_separator(reader, (rs_bytes){&separator, 1}, error));
}
