/* Records or rows, laid out as Spark's show() does it. */
#include "cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define NARROWEST 3
/* To fit a terminal, columns are cut down to this width before any is left out. */
#define NARROWEST_CUT 12

typedef struct table {
    const request *asked;
    const recsep_reader *reader;
    recsep_columns with;
    const recsep_field *fields; /* NULL for records */
    size_t field_count;

    shown *cells; /* by rows, the heading first */
    size_t columns, heading_rows, count, capacity;
    size_t *widths;
    size_t columns_shown;
    bool more;
} table;

static void add_cell(table *self, const char *data, size_t size, uint64_t most) {
    shown made = make_shown(data, size, most);
    if (self->count == self->capacity)
        self->cells = grow(self->cells, (self->capacity = 2 * self->capacity + 64) * sizeof made);
    size_t *width = &self->widths[self->count % self->columns];
    *width = MAX(MAX(*width, made.width), NARROWEST);
    self->cells[self->count++] = made;
}

static void add_words(table *self, const char *words) {
    add_cell(self, words, strlen(words), 0);
}

static void add_heading(table *self) {
    self->columns = self->with.count + (self->fields ? self->field_count : 1);
    self->heading_rows = self->fields ? 2 : 1;
    self->widths =
        memset(grow(NULL, self->columns * sizeof(size_t)), 0, self->columns * sizeof(size_t));
    for (size_t row = 0; row < self->heading_rows; row++) {
        for (size_t c = 0; c < self->with.count; c++) {
            const recsep_column_info *info = recsep_column_at(self->with.list[c]);
            add_words(self, !self->fields     ? info->name
                            : !row            ? info->name_in_table
                            : info->is_number ? "bigint"
                                              : "string");
        }
        for (size_t c = 0; self->fields && c < self->field_count; c++)
            add_words(self, row ? self->fields[c].type : self->fields[c].name);
    }
    if (!self->fields)
        add_words(self, recsep_column_at(RECSEP_COLUMN_VALUE)->name);
}

/* A number or a time that was cut would mislead. Text that reads NULL gets quotes. */
static void add_field(table *self, const recsep_batch *batch, size_t column, size_t row) {
    recsep_cell cell;
    recsep_get_cell(self->reader, batch, column, row, &cell);
    const char *type = self->fields[column].type;
    bool is_text = strcmp(type, "string") == 0 || strcmp(type, "binary") == 0;
    if (!cell.text)
        add_words(self, "NULL");
    else if (cell.size == 4 && memcmp(cell.text, "NULL", 4) == 0)
        add_words(self, "\"NULL\"");
    else
        add_cell(self, cell.text, cell.size, is_text ? self->asked->width : 0);
}

static bool add_rows(void *context, recsep_batch *batch) {
    table *self = context;
    const request *asked = self->asked;
    for (size_t i = 0; i < batch->count; i++) {
        if ((self->more = self->count / self->columns - self->heading_rows >= asked->limit))
            return false;
        for (size_t c = 0; c < self->with.count; c++) {
            const uint64_t *numbers = recsep_column_numbers(batch, self->with.list[c]);
            char number[24];
            if (numbers)
                snprintf(number, sizeof number, "%" PRIu64, numbers[i]);
            add_words(self, numbers ? number : batch->path_text);
        }
        for (size_t c = 0; c < self->field_count; c++)
            add_field(self, batch, c, i);
        if (!self->fields)
            add_cell(self, batch->data + batch->starts[i], batch->ends[i] - batch->starts[i],
                     asked->width);
    }
    return true;
}

static size_t terminal_width(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : SIZE_MAX;
}

/* How many columns fit, if none is wider than `widest`. */
static size_t columns_that_fit(const table *self, size_t room, size_t widest) {
    size_t count = 0;
    for (size_t used = 1; count < self->columns; count++)
        if ((used += MIN(self->widths[count], widest) + 1) > room)
            break;
    return count;
}

/* Cuts the widest columns, and then leaves out the last ones. */
static void fit(table *self, size_t room) {
    if (columns_that_fit(self, room, room) == self->columns)
        return;
    size_t widest = MIN(NARROWEST_CUT, MAX(room, NARROWEST + 2) - 2);
    self->columns_shown = MAX(columns_that_fit(self, room, widest), 1);
    while (widest < room && columns_that_fit(self, room, widest + 1) >= self->columns_shown)
        widest++;
    for (size_t c = 0; c < self->columns; c++)
        self->widths[c] = MIN(self->widths[c], widest);
    for (size_t i = 0; i < self->count; i++)
        narrow(&self->cells[i], widest);
}

static void print_rule(const table *self) {
    for (size_t c = 0; c < self->columns_shown; c++) {
        putchar('+');
        repeat('-', self->widths[c]);
    }
    puts("+");
}

static void print(table *self) {
    const request *asked = self->asked;
    bool left = !asked->width;
    self->columns_shown = self->columns;
    if (self->fields && !asked->width_given)
        fit(self, terminal_width());
    print_rule(self);
    for (size_t row = 0; row < self->count / self->columns; row++) {
        for (size_t c = 0; c < self->columns_shown; c++) {
            const shown *cell = &self->cells[row * self->columns + c];
            size_t padding = self->widths[c] - cell->width;
            putchar('|');
            repeat(' ', left ? 0 : padding);
            fputs(cell->words, stdout);
            repeat(' ', left ? padding : 0);
        }
        puts("|");
        if (row + 1 == self->heading_rows)
            print_rule(self);
    }
    print_rule(self);
    if (self->more)
        printf("only showing top %" PRIu64 " row%s\n", asked->limit, asked->limit == 1 ? "" : "s");
    if (self->columns_shown < self->columns)
        printf("only showing %zu of %zu columns\n", self->columns_shown, self->columns);
}

recsep_status show_records(const request *asked, reading *input, recsep_columns with,
                           recsep_error *error) {
    table self = {.asked = asked, .reader = input->reader, .with = with};
    recsep_status status = request_fields(input, &self.fields, &self.field_count, error);
    if (status == RECSEP_OK && (!self.fields || self.field_count)) {
        add_heading(&self);
        status = recsep_run(input->reader, NULL, add_rows, &self, error);
        clear_progress();
        if (self.count > self.columns * self.heading_rows || status == RECSEP_OK ||
            status == RECSEP_STOPPED)
            print(&self);
    }
    check_output(fflush(stdout) == 0);
    for (size_t i = 0; i < self.count; i++)
        free(self.cells[i].words);
    free(self.cells);
    free(self.widths);
    return status;
}

int run_show(const request *asked) {
    recsep_columns with = {0};
    const char *names = recsep_writer_get(asked->writer, "with");
    if (names)
        recsep_parse_columns(names, &with, NULL); /* the writer has checked them */
    reading input;
    open_inputs(&input, asked, with.request);
    recsep_error error;
    recsep_status status = show_records(asked, &input, with, &error);
    return finish_reading(&input, status, &error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
