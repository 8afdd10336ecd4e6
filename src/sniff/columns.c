/* The first row is a header if its values are unlike those below them. */
#include "sniff/fields.h"

#include "table/names.h"
#include "table/values.h"

#define MOST_COLUMNS 64
#define MOST_ROWS 2000
#define LONGEST_NAME 64

static const char *const nulls[] = {"\\N",  "NULL",   "null",   "NA",     "N/A",  "n/a",
                                    "None", "(null)", "<null>", "<NULL>", "#N/A", "nil"};

typedef struct column {
    uint8_t first[LONGEST_NAME]; /* the start of its value in the first row */
    size_t first_size;
    size_t values, with_digits, like_names, shortest, longest; /* in the other rows */
    bool repeats_first;
} column;

typedef struct study {
    const rs_fields_layout *fields;
    column columns[MOST_COLUMNS];
    size_t rows;
    size_t null_counts[RS_LENGTH(nulls)];
    bool first_has_null;
} study;

/* Numbers, dates, codes and the like, as against words. */
static bool is_mostly_digits(rs_bytes text) {
    size_t digits = 0, letters = 0;
    for (size_t at = 0; at < text.size; at++) {
        digits += rs_is_digit(text.data[at]);
        letters += rs_is_letter(text.data[at]) || text.data[at] >= 0x80;
    }
    return digits && digits >= letters && !(text.size == 2 && rs_is_letter(text.data[0]));
}

/* As a program would name a column: one word in one case, or several joined. */
static bool is_like_a_name(rs_bytes text) {
    RS_TRY(text.size && text.size <= 32 && rs_is_letter(text.data[0]));
    size_t capitals = 0;
    for (size_t at = 0; at < text.size; at++) {
        RS_TRY(rs_is_alphanumeric(text.data[at]) || text.data[at] == '_');
        capitals += rs_is_capital(text.data[at]);
    }
    return capitals != 1 || !rs_is_capital(text.data[0]);
}

static bool count_null(study *self, rs_bytes text) {
    for (size_t i = 0; text.size <= 6 && i < RS_LENGTH(nulls); i++)
        if (rs_same_bytes(text, rs_bytes_of(nulls[i])))
            return ++self->null_counts[i];
    return false;
}

static void add_value(column *one, rs_bytes text) {
    one->shortest = one->values++ ? RS_MIN(one->shortest, text.size) : text.size;
    one->longest = RS_MAX(one->longest, text.size);
    one->with_digits += is_mostly_digits(text);
    one->like_names += is_like_a_name(text);
    one->repeats_first |=
        text.size <= LONGEST_NAME && rs_same_bytes(text, (rs_bytes){one->first, one->first_size});
}

static bool take_row(void *context, const rs_tried_record *record) {
    study *self = context;
    RS_TRY(record->offset < self->fields->end);
    if (record->is_blank || record->row.count != self->fields->width)
        return true;
    for (size_t i = 0; i < RS_MIN(record->row.count, MOST_COLUMNS); i++) {
        column *one = &self->columns[i];
        rs_bytes text = rs_without_spaces((rs_bytes){record->cells[i].text, record->cells[i].size});
        if (count_null(self, text)) {
            self->first_has_null |= !self->rows;
        } else if (!self->rows) {
            memcpy(one->first, text.data, RS_MIN(text.size, LONGEST_NAME));
            one->first_size = text.size;
        } else if (text.size) {
            add_value(one, text);
        }
    }
    return ++self->rows < MOST_ROWS;
}

/* Above 0 for a header, and below it for data. */
static int vote(const column *one, size_t place) {
    rs_bytes first = {one->first, RS_MIN(one->first_size, LONGEST_NAME)};
    if (!first.size) /* an index has no name */
        return place && one->values ? -2 : 0;
    if (one->repeats_first || one->first_size > LONGEST_NAME)
        return -3;
    if (is_mostly_digits(first)) /* though years can be names */
        return one->values > 2 && (first.size < one->shortest || first.size > one->longest) ? -1
                                                                                            : -3;
    if (rs_share(one->with_digits, one->values) > 0.8)
        return 5;
    bool is_other_length =
        one->values > 2 && (first.size < one->shortest / 2 + 1 ||
                            (one->shortest == one->longest && first.size != one->shortest));
    return is_other_length + 2 * (is_like_a_name(first) && one->like_names <= one->values / 4) -
           (rs_holds(first, '@') || rs_holds(first, '.') || rs_holds(first, '\n'));
}

bool rs_study_columns(const rs_sample_text *sample, rs_layout *layout, recsep_error *error) {
    rs_fields_layout *fields = &layout->fields;
    study *self = calloc(1, sizeof *self);
    RS_TRY(self || rs_fail_memory(error));
    self->fields = fields;
    /* A null that is set would hide itself, and a footer would be sought at the sample's end. */
    rs_layout plain = *layout;
    plain.fields.footers = 0;
    bool failed;
    bool ok =
        rs_try_layout(sample, &plain, (rs_trial){take_row, self, MOST_COLUMNS}, &failed, error);

    int votes = self->first_has_null ? -3 : 0;
    for (size_t i = 0; i < RS_MIN(fields->width, MOST_COLUMNS); i++)
        votes += vote(&self->columns[i], i);
    fields->has_header = votes >= 0;
    fields->header_is_sure = abs(votes) >= 3;

    size_t most = 0;
    for (size_t i = 1; i < RS_LENGTH(nulls); i++)
        most = self->null_counts[i] > self->null_counts[most] ? i : most;
    /* Under its escape, \N has become a null already. */
    bool is_dump =
        layout->escape && !fields->quote && rs_holds_bytes(sample->text, rs_bytes_of(nulls[0]));
    fields->null = is_dump ? nulls[0] : self->null_counts[most] ? nulls[most] : NULL;
    free(self);
    return ok;
}
