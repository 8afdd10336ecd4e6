/* A table laid out as Spark's show() does it. */
#include "cli.h"

#include <locale.h>
#include <wchar.h>

#define NARROWEST 3
#define DOTS "..."

typedef struct cell {
    char *words;
    size_t width;
} cell;

typedef struct table {
    const request *asked;
    recsep_columns with;
    cell *cells; /* by rows, the heading first */
    size_t columns, count, capacity;
    size_t widths[RECSEP_COLUMN_COUNT];
    bool more;
} table;

/* Passes over up to `most` characters, and adds up their width on a screen. */
static size_t measure(const char *words, uint64_t most, size_t *width) {
    size_t size = 0;
    for (*width = 0; words[size] && most; most--) {
        wchar_t character = 0;
        mbstate_t state = {0};
        size_t length = mbrtowc(&character, words + size, MB_CUR_MAX, &state);
        bool known = length <= MB_CUR_MAX;
        int columns = known ? wcwidth(character) : -1;
        *width += columns < 0 ? 1 : (size_t)columns;
        size += known ? length : 1;
    }
    return size;
}

static void add_cell(table *self, const char *data, size_t size, uint64_t most) {
    if (most && most < size / 4)
        size = 4 * ((size_t)most + 1);
    cell made = {.words = grow(NULL, 4 * size + 1)};
    size = recsep_printable(made.words, 4 * size + 1, data, size);
    if (measure(made.words, most ? most : UINT64_MAX, &made.width) < size) {
        size_t dots = most > strlen(DOTS) ? strlen(DOTS) : 0;
        *(char *)mempcpy(made.words + measure(made.words, most - dots, &made.width), DOTS, dots) =
            0;
        made.width += dots;
    }
    if (self->count == self->capacity)
        self->cells = grow(self->cells, (self->capacity = 2 * self->capacity + 64) * sizeof made);
    size_t *width = &self->widths[self->count % self->columns];
    *width = MAX(MAX(*width, made.width), NARROWEST);
    self->cells[self->count++] = made;
}

static bool add_rows(void *context, recsep_batch *batch) {
    table *self = context;
    const request *asked = self->asked;
    for (size_t i = 0; i < batch->count; i++) {
        if ((self->more = self->count / self->columns > asked->limit))
            return false;
        for (size_t c = 0; c < self->with.count; c++) {
            const uint64_t *numbers = recsep_column_numbers(batch, self->with.list[c]);
            char number[24];
            if (numbers)
                snprintf(number, sizeof number, "%" PRIu64, numbers[i]);
            const char *words = numbers ? number : batch->path_text;
            add_cell(self, words, strlen(words), 0);
        }
        add_cell(self, batch->data + batch->starts[i], batch->ends[i] - batch->starts[i],
                 asked->width);
    }
    return true;
}

static void repeat(char filler, size_t count) {
    while (count--)
        putchar(filler);
}

static void print_rule(const table *self) {
    for (size_t c = 0; c < self->columns; c++) {
        putchar('+');
        repeat('-', self->widths[c]);
    }
    puts("+");
}

static void print(const table *self) {
    bool left = !self->asked->width;
    print_rule(self);
    for (size_t i = 0; i < self->count; i++) {
        size_t padding = self->widths[i % self->columns] - self->cells[i].width;
        putchar('|');
        repeat(' ', left ? 0 : padding);
        fputs(self->cells[i].words, stdout);
        repeat(' ', left ? padding : 0);
        if ((i + 1) % self->columns == 0)
            puts("|");
        if (i + 1 == self->columns)
            print_rule(self);
    }
    print_rule(self);
    if (self->more)
        printf("only showing top %" PRIu64 " row%s\n", self->asked->limit,
               self->asked->limit == 1 ? "" : "s");
}

int run_show(const request *asked) {
    setlocale(LC_CTYPE, "C.UTF-8");
    table self = {.asked = asked};
    const char *with = recsep_writer_get(asked->writer, "with");
    if (with)
        recsep_parse_columns(with, &self.with, NULL); /* the writer has checked them */
    self.columns = self.with.count + 1;
    for (size_t c = 0; c < self.columns; c++) {
        const char *name =
            recsep_column_at(c < self.with.count ? self.with.list[c] : RECSEP_COLUMN_VALUE)->name;
        add_cell(&self, name, strlen(name), 0);
    }
    reading input;
    open_inputs(&input, asked, self.with.request);
    recsep_error error;
    recsep_status status = recsep_run(input.reader, NULL, add_rows, &self, &error);
    clear_progress();
    if (self.count > self.columns || status == RECSEP_OK || status == RECSEP_STOPPED)
        print(&self);
    check_output(fflush(stdout) == 0);
    for (size_t i = 0; i < self.count; i++)
        free(self.cells[i].words);
    free(self.cells);
    return finish_reading(&input, status, &error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
