/* Asks for each kind of layout, from the one that is least likely to fit by chance. */
#include "sniff/choose.h"

#include "sniff/fields.h"
#include "sniff/rules.h"

typedef struct choice {
    const rs_sample_text *sample;
    rs_layout *chosen;
    bool is_made;
} choice;

static bool offer(choice *self, const rs_layout *layout, recsep_error *error) {
    if (self->is_made || !layout->records)
        return true;
    rs_layout *place = &self->chosen[self->chosen[0].records != NULL];
    *place = *layout;
    RS_TRY(!place->fields.separator.data || rs_settle_fields(self->sample, place, error));
    self->is_made = place->is_sure || place != self->chosen;
    return true;
}

static bool offer_found(choice *self, void (*find)(const rs_sample_text *, rs_layout *),
                        recsep_error *error) {
    rs_layout layout = {0};
    if (!self->is_made)
        find(self->sample, &layout);
    return offer(self, &layout, error);
}

static bool first_comma_is_in_a_time(rs_bytes text) {
    size_t at = rs_find_from(text, 0, RS_BYTES(","));
    return at > 3 && at + 4 < text.size && text.data[at - 3] == ':' &&
           rs_holds_only((rs_bytes){text.data + at + 1, 3}, "0123456789") &&
           rs_is_one_of(text.data[at + 4], " ]\t");
}

/* A log's milliseconds, or one phrase in its messages, can look like a second column; and its stack
 * traces like bad rows. */
static bool is_better_as_log(rs_bytes text, const rs_fields_layout *fields) {
    if (rs_holds_only(fields->separator, ",;"))
        return first_comma_is_in_a_time(text);
    return !fields->titles &&
           (fields->fit < 1 || (fields->width == 2 && rs_holds(fields->separator, ' ')));
}

static bool choose_by_marks(choice *self, recsep_error *error) {
    const rs_sample_text *sample = self->sample;
    rs_marks marks;
    rs_layout table, other_table = {0}, delimited = {0}, log = {0};
    rs_layout_begin(&table, RS_BY_LINES, "lines");
    RS_TRY(rs_find_marks(sample->text, &marks, error) &&
           (!sample->line_ends ||
            rs_find_separator(sample, &marks, &table, &other_table, &(size_t){0}, error)) &&
           rs_sniff_delimiter(sample, &marks, &table, &delimited, error));
    rs_sniff_log(sample, &log);
    bool is_table = table.fields.separator.data;
    bool is_delimited_first = delimited.is_sure;
    if (is_delimited_first)
        RS_TRY(offer(self, &delimited, error));
    bool is_table_first = is_table && table.fields.fit > 0.98 &&
                          !(log.records && is_better_as_log(sample->text, &table.fields));
    if (is_table_first && !self->is_made) {
        RS_TRY(offer(self, &table, error));
        if (other_table.records && !self->chosen[1].records) {
            self->is_made = false;
            RS_TRY(offer(self, &other_table, error));
        }
    }
    return offer(self, &log, error) && offer_found(self, rs_sniff_marker_line, error) &&
           (is_delimited_first || offer(self, &delimited, error)) &&
           (!is_table || is_table_first || offer(self, &table, error)) &&
           offer_found(self, rs_sniff_heading, error) &&
           offer_found(self, rs_sniff_paragraphs, error);
}

bool rs_choose_layouts(const rs_sample_text *sample, rs_layout chosen[2], recsep_error *error) {
    choice self = {.sample = sample, .chosen = chosen};
    chosen[0] = chosen[1] = (rs_layout){0};
    RS_TRY(offer_found(&self, rs_sniff_json, error) && offer_found(&self, rs_sniff_xml, error) &&
           offer_found(&self, rs_sniff_signature, error) &&
           (self.is_made || choose_by_marks(&self, error)));
    rs_layout lines;
    rs_layout_begin(&lines, RS_BY_LINES, "lines");
    RS_TRY(!sample->line_ends || offer(&self, &lines, error));
    if (chosen[0].fields.separator.data && !chosen[0].fields.header_is_sure && !chosen[1].records) {
        chosen[1] = chosen[0];
        chosen[1].fields.has_header ^= true;
    }
    return true;
}
