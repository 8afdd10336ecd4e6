/* Decides where parts end. A unit is a record with all that follows it, up to the next record. */
#include "format.h"
#include "parts.h"
#include "reread.h"

#include <sched.h>

#define DEFAULT_SIZE ((uint64_t)128 << 20)
/* Of a unit longer than this, no copy is kept to check a cut or a join after it. */
#define LONGEST_CHECKED ((size_t)1 << 20)
#define MOST_REFUSED_CUTS 1000

typedef struct splitter {
    const request *asked;
    format how;
    bool raw;                /* parts hold the input as it is, and not what cat prints */
    bool by_rule;            /* the input's rule reads the parts, and not the output delimiter */
    recsep_options *rereads; /* how parts will be read, or NULL if nothing can go wrong with that */
    parts out;
    uint64_t part_size, total_records;
    uint64_t records, in_part; /* but for headers */
    size_t file, refused_cuts;
    uint64_t header_left;
    excerpt header;
    excerpt last; /* the last unit written, unless it was too long */
    bool refused_some, failed;
} splitter;

/* A batch's bytes for the parts, and where its units start in them. */
typedef struct layout {
    const recsep_batch *batch;
    const char *data;
    const size_t *bounds; /* NULL for raw bytes */
    size_t start, end;
} layout;

static size_t bound(const layout *in, size_t i) {
    return i == in->batch->count ? in->end : in->bounds ? in->bounds[i] : in->batch->starts[i];
}

static unit unit_at(const splitter *self, const layout *in, size_t i, size_t from) {
    size_t size = bound(in, i + 1) - from;
    return (unit){{in->data + from, size},
                  bound(in, i) - from,
                  self->raw ? in->batch->ends[i] - in->batch->starts[i]
                            : size - self->how.separator.size};
}

/* A batch may end anywhere in the text between records, even in a comment, so that is left out. */
static unit opening_unit(const splitter *self, const layout *in, size_t i, size_t from) {
    unit first = unit_at(self, in, i, from);
    if (self->raw && (recsep_get(self->asked->options, "xml", NULL) ||
                      recsep_get(self->asked->options, "open", NULL)))
        first.bytes.size = first.value_at + first.value_size;
    return first;
}

static void end_part(splitter *self) {
    parts_end_one(&self->out);
    self->in_part = 0;
}

/* Files share a part only where the join reads back as the same records. */
static void begin_file(splitter *self, const layout *in) {
    const recsep_batch *batch = in->batch;
    bool joins = !self->by_rule;
    if (self->by_rule && batch->count && self->last.count) {
        unit first = opening_unit(self, in, 0, in->start);
        joins = reads_back(self->rereads, &self->last, &first);
    }
    if (!joins || self->asked->header)
        end_part(self);
    self->file = batch->file;
    self->header_left = self->asked->header;
    excerpt_clear(&self->header);
}

/* How many more records the part can take. */
static uint64_t records_that_fit(const splitter *self) {
    const request *asked = self->asked;
    if (asked->part_records)
        return asked->part_records - MIN(asked->part_records, self->in_part);
    uint64_t parts_done = self->out.finished + 1;
    if (!asked->part_count || parts_done >= asked->part_count)
        return UINT64_MAX;
    uint64_t each = self->total_records / asked->part_count;
    uint64_t due = parts_done * each + MIN(parts_done, self->total_records % asked->part_count);
    return due - MIN(due, self->records);
}

/* Whether a part could hold the header, and then this record. */
static bool can_start_part(splitter *self, const layout *in, size_t i) {
    unit first = opening_unit(self, in, i, bound(in, i));
    return reads_back(self->rereads, &self->header, &first);
}

static bool try_cut(splitter *self, const layout *in, size_t i) {
    /* Only a regex can look past the end of a part. */
    bool safe = true;
    if (self->by_rule && recsep_get(self->asked->options, "regex", NULL)) {
        if (i) {
            unit before = unit_at(self, in, i - 1, bound(in, i - 1));
            excerpt_clear(&self->last);
            excerpt_add(&self->last, &before);
        }
        safe = reads_back(self->rereads, &self->last, NULL);
    }
    safe = safe && can_start_part(self, in, i);
    self->refused_cuts = safe ? 0 : self->refused_cuts + 1;
    self->refused_some |= !safe;
    if (safe) {
        end_part(self);
        parts_write(&self->out, self->header.data, self->header.size);
    }
    return self->refused_cuts < MOST_REFUSED_CUTS;
}

static void keep_last_unit(splitter *self, const layout *in) {
    size_t count = in->batch->count;
    unit last = count ? unit_at(self, in, count - 1, bound(in, count - 1))
                      : (unit){.bytes = {in->data + in->start, in->end - in->start}};
    if (count || self->last.size + last.bytes.size > LONGEST_CHECKED)
        excerpt_clear(&self->last);
    if (count && last.bytes.size <= LONGEST_CHECKED)
        excerpt_add(&self->last, &last);
    else if (self->last.count)
        excerpt_add_text(&self->last, last.bytes);
}

static bool write_units(splitter *self, const layout *in) {
    size_t count = in->batch->count;
    size_t i = 0;
    for (; i < count && self->header_left; i++, self->header_left--) {
        unit one = opening_unit(self, in, i, bound(in, i));
        excerpt_add(&self->header, &one);
    }
    size_t written = in->start;
    while (i < count) {
        size_t most = i + (size_t)MIN(records_that_fit(self), count - i);
        uint64_t room = self->part_size - MIN(self->part_size, self->out.size);
        size_t stop = bound(in, most) - written <= room ? most : i;
        while (stop < most && bound(in, stop + 1) - written <= room)
            stop++;
        if (stop == i && self->in_part) {
            parts_write(&self->out, in->data + written, bound(in, i) - written);
            written = bound(in, i);
            if (!try_cut(self, in, i))
                return false;
        }
        stop = MAX(stop, i + 1);
        self->in_part += stop - i;
        self->records += stop - i;
        i = stop;
    }
    parts_write(&self->out, in->data + written, in->end - written);
    keep_last_unit(self, in);
    return true;
}

/* The bounds follow the formatted bytes in the batch's scratch memory. */
static size_t *bounds_of(const recsep_batch *batch) {
    return (size_t *)batch->output + (batch->output_size + sizeof(size_t) - 1) / sizeof(size_t);
}

static bool format_units(void *context, recsep_batch *batch) {
    const splitter *self = context;
    size_t size = (batch->count + 1) * sizeof(size_t);
    size_t *bounds = grow(NULL, size);
    format_batch(&self->how, batch, batch->count, bounds);
    if (!recsep_scratch(batch, batch->output_size + sizeof(size_t) + size))
        die("out of memory");
    memcpy(bounds_of(batch), bounds, size);
    free(bounds);
    return true;
}

static bool holds_separator(const splitter *self, const layout *in, size_t i) {
    text separator = self->how.separator;
    const char *start = in->data + bound(in, i);
    size_t size = bound(in, i + 1) - bound(in, i);
    return memmem(start, size, separator.data, separator.size) != start + size - separator.size ||
           (!self->asked->separator.data && memchr(start, '\r', size));
}

/* Formatted records are checked one by one, and a part's first for how it starts. */
static bool check_formatted(splitter *self, const layout *in) {
    bool opens_part = self->out.file < 0;
    for (size_t i = 0; self->rereads && i < in->batch->count; i++) {
        const char *cause =
            !self->by_rule && holds_separator(self, in, i)     ? "the output delimiter occurs in it"
            : opens_part && !i && !can_start_part(self, in, 0) ? "a part cannot start with it"
                                                               : NULL;
        if (!cause)
            continue;
        warn("%s: byte %" PRIu64
             ": this record would not read back, as %s; choose another -o, or --format jsonl",
             in->batch->path, in->batch->offsets[i], cause);
        return false;
    }
    return true;
}

static bool commit(void *context, recsep_batch *batch) {
    splitter *self = context;
    layout in = self->raw ? (layout){batch, batch->data, NULL, batch->raw_start, batch->raw_end}
                          : (layout){batch, batch->output, bounds_of(batch), 0, batch->output_size};
    if (batch->file != self->file)
        begin_file(self, &in);
    self->failed = !self->raw && !check_formatted(self, &in);
    if (!self->failed && (self->failed = !write_units(self, &in)))
        warn("%s: no part can end between these records and read back the same; if a regex looks "
             "ahead or behind, try --keep start, or write the records with -o",
             batch->path);
    return !self->failed;
}

static void set_rereading(splitter *self, const char *name, const char *value, size_t size) {
    if (value && recsep_set_bytes(self->rereads, name, value, size, NULL))
        die("out of memory");
}

static bool is_any_of(const char *name, const char *names) {
    char word[80];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(names, word);
}

static void check_option(const splitter *self, const recsep_option_info *info) {
    bool selects = info->group == RECSEP_GROUP_SELECTION && strcmp(info->name, "max-length") != 0;
    if (self->raw && (selects || strcmp(info->name, "range") == 0))
        die("without -o or --format, parts hold the input as it is, so --%s needs one of those",
            info->name);
    if (self->asked->header && is_any_of(info->name, " contains match exclude range "))
        die("--header does not go with --%s, which could drop the header", info->name);
    if (self->by_rule && strcmp(info->name, "trim") == 0)
        die("--trim could take a kept delimiter off its record, so it needs -o");
}

static void plan_rereading(splitter *self) {
    const request *asked = self->asked;
    text separator = self->how.separator;
    if (asked->separator.data && !separator.size)
        die("with an empty -o, the parts would not read back");
    self->by_rule = self->raw || !separator.size;
    if (self->by_rule && asked->column_count)
        die("--with needs -o or --format jsonl");
    if (!(self->rereads = recsep_options_new()))
        die("out of memory");
    set_rereading(self, "threads", "1", 1);
    set_rereading(self, "max-length", "2147483647", 10);
    set_rereading(self, "delimiter", self->by_rule ? NULL : separator.data, separator.size);
    for (size_t i = 0; recsep_option_at(i); i++) {
        const recsep_option_info *info = recsep_option_at(i);
        size_t size = 0;
        const char *value = recsep_get(asked->options, info->name, &size);
        if (!value)
            continue;
        check_option(self, info);
        if ((self->by_rule && info->group == RECSEP_GROUP_RULE) ||
            (strcmp(info->name, "encoding") == 0 && strcmp(value, "bytes") == 0))
            set_rereading(self, info->name, value, size);
    }
    if (self->how.json && !asked->separator.data) {
        recsep_options_free(self->rereads);
        self->rereads = NULL;
    }
}

static bool count_past_header(void *context, recsep_batch *batch) {
    splitter *self = context;
    if (batch->file != self->file)
        self->header_left = self->asked->header;
    self->file = batch->file;
    uint64_t header = MIN(self->header_left, batch->count);
    self->header_left -= header;
    self->total_records += batch->count - header;
    return true;
}

static void count_first(splitter *self) {
    reading input;
    open_inputs(&input, self->asked, RECSEP_COUNT_ONLY);
    for (size_t file = 0; file < recsep_file_count(input.reader); file++)
        if (recsep_file_size(input.reader, file) == RECSEP_UNKNOWN)
            die("%s: --parts reads the input twice, so a pipe needs --size or --records",
                recsep_file_name(input.reader, file));
    recsep_error error;
    if (recsep_run(input.reader, NULL, count_past_header, self, &error))
        die("%s", error.message);
    recsep_close(input.reader);
    self->file = SIZE_MAX;
}

static size_t thread_count(const request *asked) {
    const char *given = recsep_get(asked->options, "threads", NULL);
    uint64_t count = 1;
    cpu_set_t cpus;
    if (!(given && recsep_parse_size(given, &count)) &&
        sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        count = (uint64_t)CPU_COUNT(&cpus);
    return (size_t)count;
}

int run_split(const request *asked) {
    if (!asked->directory)
        die("split needs --to DIR");
    if (!asked->part_size + !asked->part_records + !asked->part_count < 2)
        die("choose one of --size, --records and --parts");
    if (asked->part_count > MOST_PARTS)
        die("--parts takes at most %d", MOST_PARTS);
    splitter self = {.asked = asked,
                     .how = format_for(asked),
                     .raw = !asked->format && !asked->separator.data,
                     .part_size = asked->part_size                           ? asked->part_size
                                  : asked->part_records || asked->part_count ? UINT64_MAX
                                                                             : DEFAULT_SIZE,
                     .file = SIZE_MAX};
    plan_rereading(&self);
    if (asked->part_count)
        count_first(&self);
    reading input;
    open_inputs(&input, asked, self.raw ? RECSEP_RAW : format_columns(&self.how) | RECSEP_KEYS);
    parts_open(&self.out, asked->directory, find_codec(asked->codec), thread_count(asked));

    recsep_error error;
    recsep_status status =
        recsep_run(input.reader, self.raw ? NULL : format_units, commit, &self, &error);
    bool ok = finish_reading(&input, status, &error) && !self.failed;
    for (; ok && (self.out.file >= 0 || self.out.finished < asked->part_count);
         parts_end_one(&self.out))
        if (self.out.file < 0)
            parts_write(&self.out, self.header.data, self.header.size);
    if (ok && self.refused_some)
        warn("warning: some parts are larger than asked, as a cut at the limit would not have read "
             "back the same");
    if (ok && asked->part_count && self.out.finished > asked->part_count)
        warn("warning: there are more parts than asked, as some files cannot share one");
    ok ? parts_commit(&self.out) : parts_abandon(&self.out);
    recsep_options_free(self.rereads);
    excerpt_free(&self.header);
    excerpt_free(&self.last);
    return ok ? EXIT_SUCCESS : EXIT_TROUBLE;
}
