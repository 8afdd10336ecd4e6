/* What stats says of a table's columns. */
#include "cli.h"

#define LONGEST_SHOWN 32
#define PARTS 5

/* A value that outlives its batch. */
typedef struct kept {
    char *text; /* NULL until there is one */
    size_t size;
    bool is_string;
    uint8_t rank[sizeof(recsep_cell){0}.rank];
} kept;

struct column_stats {
    char *name, *type;
    uint64_t nulls;
    kept least, greatest;
};

static char *copy_of(const char *text) {
    return memcpy(grow(NULL, strlen(text) + 1), text, strlen(text) + 1);
}

column_stats *new_column_stats(const recsep_field *fields, size_t count) {
    column_stats *columns = grow(NULL, count * sizeof *columns);
    for (size_t c = 0; c < count; c++)
        columns[c] =
            (column_stats){.name = copy_of(fields[c].name), .type = copy_of(fields[c].type)};
    return columns;
}

void free_column_stats(column_stats *columns, size_t count) {
    for (size_t c = 0; c < count; c++) {
        free(columns[c].name);
        free(columns[c].type);
        free(columns[c].least.text);
        free(columns[c].greatest.text);
    }
    free(columns);
}

static int compare(const recsep_cell *cell, const kept *value) {
    int order = memcmp(cell->rank, value->rank, sizeof value->rank);
    order = order ? order : memcmp(cell->text, value->text, MIN(cell->size, value->size));
    return order ? order : (cell->size > value->size) - (cell->size < value->size);
}

static void keep(kept *value, const recsep_cell *cell) {
    value->text = memcpy(grow(value->text, cell->size), cell->text, cell->size);
    value->size = cell->size;
    value->is_string = cell->is_string;
    memcpy(value->rank, cell->rank, sizeof value->rank);
}

void add_column_stats(column_stats *columns, size_t count, const recsep_reader *reader,
                      const recsep_batch *batch, const recsep_extremes *found) {
    for (size_t c = 0; c < count; c++) {
        column_stats *column = &columns[c];
        column->nulls += found[c].nulls;
        if (found[c].nulls == batch->count)
            continue;
        recsep_cell cell;
        recsep_get_cell(reader, batch, c, found[c].least, &cell);
        if (!column->least.text || compare(&cell, &column->least) < 0)
            keep(&column->least, &cell);
        recsep_get_cell(reader, batch, c, found[c].greatest, &cell);
        if (!column->greatest.text || compare(&cell, &column->greatest) > 0)
            keep(&column->greatest, &cell);
    }
}

static void print_json_value(const char *key, const kept *value) {
    printf(",\"%s\":", key);
    if (!value->text)
        printf("null");
    else if (value->is_string)
        print_json_string(value->text, value->size);
    else
        printf("%.*s", (int)value->size, value->text);
}

void print_column_stats_as_json(const column_stats *columns, size_t count) {
    printf(",\"columns\":[");
    for (size_t c = 0; c < count; c++) {
        printf("%s{\"name\":", c ? "," : "");
        print_json_string(columns[c].name, strlen(columns[c].name));
        printf(",\"type\":\"%s\",\"nulls\":%" PRIu64, columns[c].type, columns[c].nulls);
        print_json_value("least", &columns[c].least);
        print_json_value("greatest", &columns[c].greatest);
        putchar('}');
    }
    putchar(']');
}

static shown show_words(const char *words) {
    return make_shown(words, strlen(words), 0);
}

static shown show_value(const kept *value) {
    return value->text ? make_shown(value->text, value->size, value->is_string ? LONGEST_SHOWN : 0)
                       : show_words("NULL");
}

void print_column_stats(const column_stats *columns, size_t count) {
    static const char *const titles[PARTS] = {"column", "type", "nulls", "least", "greatest"};
    shown *cells = grow(NULL, (count + 1) * PARTS * sizeof *cells);
    shown *next = cells;
    for (size_t part = 0; part < PARTS; part++)
        *next++ = show_words(titles[part]);
    for (const column_stats *column = columns; column < columns + count; column++) {
        char nulls[24];
        snprintf(nulls, sizeof nulls, "%" PRIu64, column->nulls);
        *next++ = show_words(column->name);
        *next++ = show_words(column->type);
        *next++ = show_words(nulls);
        *next++ = show_value(&column->least);
        *next++ = show_value(&column->greatest);
    }
    size_t widths[PARTS] = {0};
    for (size_t i = 0; cells + i < next; i++)
        widths[i % PARTS] = MAX(widths[i % PARTS], cells[i].width);
    putchar('\n');
    for (size_t i = 0; cells + i < next; i++) {
        bool last = i % PARTS == PARTS - 1;
        fputs(cells[i].words, stdout);
        repeat(last ? '\n' : ' ', last ? 1 : widths[i % PARTS] - cells[i].width + 2);
        free(cells[i].words);
    }
    free(cells);
}
