/* A part's summary says, for each state that it might start in, how many records end in it and what
 * state it leaves. Chaining summaries from the file's start gives every part its true state. */
#include "range/first_pass.h"

#include "range/start.h"

/* Long enough for a guess to meet a record's end and fall into step. */
#define GUESS_LEAD_IN (64 * RS_KIB)
#define GIVEN_RUN 2 /* after a rule's guesses */
#define RUNS (GIVEN_RUN + 1)

/* `entry` counts from the part's start, and `exit` from its end. */
typedef struct run {
    rs_state entry, exit;
    uint64_t count;
    bool valid;
} run;

typedef enum trust { NO_START, LIKELY_START, TRUE_START } trust;

typedef struct summary {
    bool made;
    bool unsplittable;
    bool damaged;
    bool root_closed;
    trust trust;
    rs_given_start start;
    int64_t length; /* of its text */
    run runs[RUNS];
} summary;

_Static_assert(sizeof(summary) <= sizeof(((recsep_part *)0)->opaque), "a summary must fit a part");

static summary summary_of(const recsep_part *part) {
    summary inside;
    memcpy(&inside, part->opaque, sizeof inside);
    return inside;
}

void recsep_part_init(recsep_part *part, uint64_t start, uint64_t end) {
    *part = (recsep_part){.start = start, .end = end, .pending = 1};
}

/* Scans each valid run to an edge. A fault under a guess ends only that run. */
static bool advance(rs_serial_reader *serial, run *runs, size_t count, size_t edge,
                    const summary *inside) {
    bool certain = serial->from_start || inside->trust == TRUE_START;
    for (;;) {
        int64_t behind = RS_TO_THE_END;
        for (run *one = runs; one < runs + count; one++) {
            if (one->valid &&
                !rs_serial_scan(serial, &one->exit, serial->edges[edge], &one->count)) {
                if (certain && !serial->from_start && rs_is_fault_in_data(serial->error))
                    serial->error->offset += (uint64_t)inside->start.offset;
                RS_TRY(!certain && rs_is_fault_in_data(serial->error));
                one->valid = false;
            }
            behind = one->valid ? RS_MIN(behind, one->exit.position) : behind;
        }
        if (serial->edges[edge] != RS_TO_THE_END &&
            (behind >= serial->edges[edge] || serial->ended))
            return true;
        int64_t reached = serial->base + (int64_t)serial->bytes.size;
        rs_serial_forget_before(serial, RS_MIN(behind, reached) - serial->plan->rule->look_behind);
        RS_TRY(rs_serial_step(serial));
    }
}

/* Puts the reader before the part, and each run's `exit` at its first state. */
static bool begin_runs(rs_serial_reader *serial, const summary *inside, run *runs, size_t *count) {
    const rs_rule *rule = serial->plan->rule;
    size_t wanted = (size_t)rule->look_behind + 4;
    bool guessing = inside->trust == NO_START && !rule->pin;
    if (guessing)
        wanted += (size_t)RS_MIN(GUESS_LEAD_IN, serial->plan->chunk_size);
    bool found = false;
    rs_state *state = &runs[0].exit;
    *state = inside->start.state;
    RS_TRY(rs_serial_lead_in(serial, wanted, inside->trust == NO_START && rule->pin ? state : NULL,
                             &found));
    *count = found && guessing ? rule->guesses : 1;
    for (unsigned i = 0; i < *count; i++) {
        runs[i].valid = true;
        if (found && guessing) {
            rs_window window = rs_serial_window(serial);
            runs[i].exit = rs_rule_guess(rule, &window, rule->look_behind, i);
            rs_state_shift(&runs[i].exit, serial->base);
        }
    }
    if (found)
        return true;
    bool splittable = true;
    RS_TRY(serial->from_start || (rs_serial_rewind(serial) && rs_serial_head(serial, &splittable)));
    *state = rs_rule_initial(rule, serial->text_source->text.mark);
    return true;
}

/* After the lead-in, a second guess is not worth a scan of the part if it has met the first, or has
 * seen no record end where the first has. Should it have been right, another round finds that. */
static void drop_second_guess(const rs_rule *rule, run *runs) {
    rs_state unused = runs[1].exit;
    if (rule->settles_at_record && runs[0].valid &&
        ((runs[0].count && !runs[1].count) ||
         rs_state_confirm(&runs[1].exit, &runs[0].exit, &unused)))
        runs[1].valid = false;
}

static bool run_part(rs_serial_reader *serial, summary *inside) {
    run *runs = inside->runs + (inside->trust == NO_START ? 0 : GIVEN_RUN);
    size_t count = 0;
    RS_TRY(begin_runs(serial, inside, runs, &count));
    if (!serial->from_start && inside->trust == TRUE_START)
        serial->text_source->text.taken = (uint64_t)inside->start.offset;
    RS_TRY(advance(serial, runs, count, 0, inside));
    if (count > 1)
        drop_second_guess(serial->plan->rule, runs);
    for (run *one = runs; one < runs + count; one++) {
        one->entry = one->exit;
        rs_state_shift(&one->entry, -serial->edges[0]);
        one->count = 0;
    }
    RS_TRY(advance(serial, runs, count, 1, inside));
    for (run *one = runs; one < runs + count; one++)
        rs_state_shift(&one->exit, -serial->edges[1]);
    inside->root_closed = serial->text_source->root.phase == RS_ROOT_CLOSED;
    inside->length = serial->edges[1] - serial->edges[0];
    return true;
}

/* Reads the head, and then sums up the part if there is one. */
static bool visit(const rs_plan *plan, const rs_input *input, const recsep_part *part,
                  summary *inside, recsep_splitting *splitting, recsep_error *error) {
    rs_text_source text_source = {0};
    rs_workspace workspace = {.matcher.stop_check = plan->stop_check,
                              .block_decoder.output_limit = SIZE_MAX};
    bool ok = rs_source_open(&text_source.source, input, false, plan->stop_check, error);
    bool splittable = false;
    bool damaged = true;
    if (ok && !rs_source_is_stream(&text_source.source) &&
        (ok = rs_text_source_open(&text_source, plan, 1, error))) {
        text_source.decoder.edges[0] = part ? part->start : 0;
        text_source.decoder.edges[1] = part ? part->end : UINT64_MAX;
        rs_serial_reader serial = rs_serial_new(plan, &text_source, &workspace, error);
        ok = rs_serial_head(&serial, &splittable);
        if (ok && splittable && part)
            ok = run_part(&serial, inside);
        damaged = serial.damaged;
        rs_serial_free(&serial);
    }
    /* The read itself will meet it again, and warn. */
    if (!ok && damaged && rs_may_skip_file(plan->settings, error)) {
        ok = true;
        splittable = false;
        if (part)
            inside->damaged = true;
    }
    *splitting = !splittable                                 ? RECSEP_SPLIT_NEVER
                 : rs_range_stands_alone(plan, &text_source) ? RECSEP_SPLIT_FREELY
                                                             : RECSEP_SPLIT_AFTER_FIRST_PASS;
    rs_workspace_free(&workspace);
    rs_text_source_close(&text_source);
    return ok;
}

bool rs_inspect(const rs_plan *plan, const rs_input *input, recsep_splitting *splitting,
                recsep_error *error) {
    return visit(plan, input, NULL, NULL, splitting, error);
}

bool rs_summarize(const rs_plan *plan, const rs_input *input, recsep_part *part,
                  recsep_error *error) {
    summary inside = summary_of(part);
    recsep_splitting splitting;
    RS_TRY(visit(plan, input, part, &inside, &splitting, error));
    inside.made = true;
    inside.unsplittable = splitting == RECSEP_SPLIT_NEVER;
    memcpy(part->opaque, &inside, sizeof inside);
    return true;
}

/* Moves `next` over the part by the run that it confirms, and says how far to trust the result. */
static trust cross(const summary *inside, bool first, rs_given_start *next, bool *confirmed) {
    static const size_t by_likelihood[RUNS] = {GIVEN_RUN, 0, 1};
    const run *likeliest = NULL;
    rs_state entering = next->state;
    rs_state_shift(&entering, -inside->length);
    next->offset += inside->length;
    next->root_closed |= inside->root_closed;
    for (size_t i = 0; i < RUNS; i++) {
        const run *one = &inside->runs[by_likelihood[i]];
        if (!one->valid)
            continue;
        likeliest = likeliest ? likeliest : one;
        rs_state entry = one->entry;
        rs_state_shift(&entry, -inside->length);
        next->state = one->exit;
        *confirmed = first || (inside->trust != NO_START &&
                               rs_state_confirm(&entering, &entry, &next->state));
        if (*confirmed) {
            next->records_before += one->count;
            return inside->trust;
        }
    }
    if (likeliest)
        next->state = likeliest->exit;
    return likeliest ? LIKELY_START : NO_START;
}

size_t recsep_combine(recsep_part *parts, size_t count) {
    rs_given_start next = {0};
    trust level = TRUE_START;
    size_t pending = 0;
    for (size_t i = 0; i < count; i++) {
        summary inside = summary_of(&parts[i]);
        inside.start = next;
        inside.trust = level;
        parts[i].records_before = next.records_before;
        memcpy(parts[i].opaque, &inside, sizeof inside);
        /* Nothing follows the last part, so nothing depends on its summary. */
        bool confirmed = inside.unsplittable || i + 1 == count;
        next.past_damage |= inside.damaged;
        confirmed |= next.past_damage;
        if (!confirmed)
            level = cross(&inside, i == 0, &next, &confirmed);
        parts[i].pending = !confirmed && (!inside.made || inside.trust != NO_START);
        pending += parts[i].pending;
    }
    return pending;
}

bool rs_part_start(const recsep_part *part, rs_given_start *start, recsep_error *error) {
    summary inside = summary_of(part);
    *start = inside.start;
    return inside.trust == TRUE_START ||
           rs_fail_option(error, "this part has no confirmed start; finish the first pass");
}
