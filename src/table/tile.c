#include "table/tile.h"

#include "scan/needle.h"
#include "select/select.h"

/* Four bytes each, so that a tile's edges and its text fit a first- or second-level cache. */
#define EDGES_PER_TILE 16384
#define LONGEST_PLAIN_SEPARATOR 32
/* The kernel reads whole blocks, and then a separator's length more. */
#define PLAIN_ROW_SLACK (RS_CELL_SLACK + LONGEST_PLAIN_SEPARATOR)

void rs_tile_free(rs_tile *tile) {
    rs_buffer_free(&tile->edges);
    rs_buffer_free(&tile->own_cells);
    rs_buffer_free(&tile->own_text);
}

void rs_tile_begin(rs_tile *tile, const rs_table *table, const rs_file_layout *layout,
                   const rs_records *records, bool is_text, rs_matcher *matcher) {
    rs_bytes separator = table->settings->separator;
    rs_bytes quote = table->cutter.quote;
    rs_bytes escape = table->cutter.escape;
    tile->table = table;
    tile->layout = layout;
    tile->records = records;
    tile->matcher = matcher;
    tile->is_text = is_text;
    tile->has_plain_rows = separator.data && separator.size <= LONGEST_PLAIN_SEPARATOR;
    rs_field_probe *probe = &tile->probe;
    *probe = (rs_field_probe){.separator = separator,
                              .first = separator.data ? separator.data[0] : 0,
                              .overlaps = tile->has_plain_rows && rs_overlaps_itself(separator),
                              .width = table->width + layout->has_spare_separator,

                              .quote = quote.data ? quote.data[0] : 0};
    tile->follows_quotes = quote.data && separator.size == 1;
    rs_bytes unfollowed_quote = tile->follows_quotes ? (rs_bytes){0} : quote;
    probe->has_special = escape.data || unfollowed_quote.data;
    if (probe->has_special) {
        probe->special[0] = escape.data ? escape.data[0] : probe->quote;
        probe->special[1] = unfollowed_quote.data ? probe->quote : probe->special[0];
    }
}

static rs_bytes record_at(const rs_tile *tile, size_t i) {
    const rs_records *records = tile->records;
    size_t index = tile->first + i;
    return (rs_bytes){records->data + records->starts[index],
                      records->ends[index] - records->starts[index]};
}

static uint32_t *edges_of(const rs_tile *tile, size_t record) {
    return (uint32_t *)tile->edges.data + record * (tile->probe.width + 1);
}

/* Whether a row with the right separators may still be no row, or a bad one. */
static bool needs_a_look(const rs_tile *tile, size_t i) {
    const rs_settings *settings = tile->table->settings;
    const uint32_t *edges = edges_of(tile, i);
    size_t separator_size = settings->separator.size;
    size_t width = tile->probe.width;
    bool starts_blank = tile->records->data[edges[0]] <= ' ';
    size_t first_size = edges[1] - edges[0] - separator_size;
    return (width == 1 && (starts_blank || !first_size)) ||
           (settings->skip_empty_rows &&
            (starts_blank || first_size <= 2 || first_size <= settings->null.size ||
             settings->trim_fields)) ||
           (tile->layout->has_spare_separator && edges[width] - edges[width - 1] != separator_size);
}

/* Lists the records that are not plain rows, in order, and returns how many. */
static size_t cut_plain_rows(const rs_tile *tile, uint32_t *others) {
    const rs_table *table = tile->table;
    const rs_records *records = tile->records;
    size_t count = tile->has_plain_rows ? tile->record_count : 0;
    while (count &&
           records->ends[tile->first + count - 1] + (size_t)PLAIN_ROW_SLACK > records->size)
        count--;
    bool looks = tile->probe.width == 1 || table->settings->skip_empty_rows ||
                 tile->layout->has_spare_separator;
    rs_row_cut cut = {.data = records->data,
                      .starts = records->starts + tile->first,
                      .ends = records->ends + tile->first,
                      .count = count,
                      .only_checks = !table->output && !table->checks && !table->watches && !looks,
                      .edges = (uint32_t *)tile->edges.data,
                      .unplain = others};
    size_t found = count ? table->kernel->cut_rows(&tile->probe, &cut) : 0;
    if (looks) {
        bool unplain[RS_TILE_ROWS] = {0};
        while (found)
            unplain[others[--found] & ~RS_DOUBLED] = true;
        for (size_t i = 0; i < count; i++)
            if (unplain[i] || needs_a_look(tile, i))
                others[found++] = (uint32_t)i;
    }
    while (count < tile->record_count)
        others[found++] = (uint32_t)count++;
    return found;
}

/* Adds the record as a row with cells of its own, unless it is no row. */
static bool cut_other_row(rs_tile *tile, uint32_t record, uint32_t place, uint8_t **text,
                          recsep_error *error) {
    const rs_table *table = tile->table;
    const rs_settings *settings = table->settings;
    size_t width = tile->probe.width;
    rs_bytes bytes = record_at(tile, record);
    bool is_one_null = !bytes.size && rs_table_has_empty_rows(table);
    if (!is_one_null && rs_is_blank_record(settings, bytes))
        return true;
    if (bytes.data + bytes.size + RS_CELL_SLACK > tile->records->data + tile->records->size) {
        bytes.data = memcpy(*text, bytes.data, bytes.size);
        *text += bytes.size;
    }
    rs_cut_space space = {(rs_cell *)tile->own_cells.data + place * width, width, *text,
                          tile->matcher};
    rs_cut_row cut;
    RS_TRY(rs_cut_fields(&table->cutter, bytes, tile->is_text, &space, &cut, error));
    *text = space.text;
    if (settings->skip_empty_rows && !cut.has_text && cut.fault != RS_NO_EXTRACT_MATCH)
        return true;
    for (size_t i = cut.count; i < width; i++)
        space.cells[i] = (rs_cell){bytes.data, 0, true};
    bool has_text_in_spare = tile->layout->has_spare_separator && !space.cells[width - 1].is_null;
    if (!cut.fault && (cut.count != width || has_text_in_spare))
        cut.fault = cut.count < width ? RS_TOO_FEW_FIELDS : RS_TOO_MANY_FIELDS;
    tile->rows[tile->count++] = (rs_tile_row){
        record,       RS_ROW_OF_CELLS, cut.fault, (uint32_t)cut.count, (uint32_t)cut.faulty_field,
        place * width};
    tile->any_fault |= cut.fault != RS_GOOD_ROW;
    return true;
}

static void add_plain_rows(rs_tile *tile, uint32_t from, uint32_t to) {
    rs_tile_row *row = tile->rows + tile->count;
    tile->count += to - from;
    for (; from < to; from++, row++) {
        row->record = from;
        row->form = RS_PLAIN_ROW;
        row->fault = RS_GOOD_ROW;
    }
}

static void add_doubled_row(rs_tile *tile, uint32_t record, uint8_t **text) {
    tile->rows[tile->count++] =
        (rs_tile_row){record, RS_DOUBLED_ROW, .own = (size_t)(*text - tile->own_text.data)};
    *text += record_at(tile, record).size;
}

bool rs_tile_cut(rs_tile *tile, size_t first, recsep_error *error) {
    size_t width = tile->probe.width;
    size_t count = RS_MIN(RS_MIN(RS_MAX(EDGES_PER_TILE / (width + 1), 1), RS_TILE_ROWS),
                          tile->records->count - first);
    tile->first = first;
    tile->count = tile->record_count = 0;
    tile->any_fault = false;
    RS_TRY(rs_buffer_reset(&tile->edges, (count * (width + 1) + RS_EDGE_SLACK) * sizeof(uint32_t),
                           error));
    uint32_t *others = tile->others;
    tile->record_count = count;
    const uint8_t *start = record_at(tile, 0).data;
    rs_bytes last = record_at(tile, count - 1);
    tile->probe.quoted = tile->follows_quotes &&
                         memchr(start, tile->probe.quote, (size_t)(last.data + last.size - start));
    size_t other_count = tile->other_count = cut_plain_rows(tile, others);
    size_t other_size = 0;
    for (size_t i = 0; i < other_count; i++)
        other_size += record_at(tile, others[i] & ~RS_DOUBLED).size;
    tile->record_count = 0;
    RS_TRY(rs_buffer_reset(&tile->own_cells, other_count * width * sizeof(rs_cell), error) &&
           rs_buffer_reset(&tile->own_text, 2 * other_size + RS_CELL_SLACK, error));
    uint8_t *text = tile->own_text.data;
    for (uint32_t i = 0; i < other_count; i++) {
        bool doubled = others[i] & RS_DOUBLED;
        others[i] &= ~RS_DOUBLED;
        add_plain_rows(tile, (uint32_t)tile->record_count, others[i]);
        tile->record_count = others[i];
        if (doubled)
            add_doubled_row(tile, others[i], &text);
        else
            RS_TRY(cut_other_row(tile, others[i], i, &text, error));
        /* Listing a column goes over these too. */
        if (!doubled && other_count < count)
            memset(edges_of(tile, others[i]), 0, (width + 1) * sizeof(uint32_t));
        tile->record_count++;
    }
    add_plain_rows(tile, (uint32_t)tile->record_count, (uint32_t)count);
    tile->record_count = count;
    return true;
}

static size_t place_of(const rs_tile *tile, size_t field) {
    return tile->layout->order ? tile->layout->order[field] : field;
}

static inline rs_cell field_at(const rs_tile *tile, size_t index, size_t place) {
    const rs_settings *settings = tile->table->settings;
    const rs_tile_row *row = &tile->rows[index];
    if (row->form == RS_ROW_OF_CELLS)
        return ((const rs_cell *)tile->own_cells.data)[row->own + place];
    const uint32_t *edges = edges_of(tile, row->record);
    rs_bytes text = {tile->records->data + edges[place],
                     edges[place + 1] - edges[place] - settings->separator.size};
    bool quoted = tile->probe.quoted && text.size && text.data[0] == tile->probe.quote;
    if (quoted && row->form == RS_PLAIN_ROW)
        return (rs_cell){text.data + 1, (uint32_t)text.size - 2, false};
    if (quoted) {
        uint8_t *copy = tile->own_text.data + row->own + (edges[place] - edges[0]);
        uint8_t *end = copy;
        rs_unquote(&tile->table->cutter, text.data + 1, text.data + text.size, &end);
        return (rs_cell){copy, (uint32_t)(end - copy), false};
    }
    text = settings->trim_fields ? rs_without_blanks(text) : text;
    bool is_null = rs_is_null_field(settings, text);
    return (rs_cell){text.data, is_null ? 0 : (uint32_t)text.size, is_null};
}

rs_cell rs_tile_cell(const rs_tile *tile, size_t row, size_t name) {
    size_t width = tile->table->width;
    return name < width ? field_at(tile, row, place_of(tile, name))
                        : tile->layout->directory_values[name - width];
}

static bool may_start_a_value(uint8_t byte) {
    return rs_is_digit(byte) || byte == '-' || rs_lower(byte) == 't' || rs_lower(byte) == 'f';
}

static void put_cell(rs_cell_list *list, size_t row, rs_cell cell) {
    list->texts[row] = cell.text;
    list->sizes[row] = cell.size;
    list->nulls[row] = cell.is_null;
}

RS_INLINE void list_by_edges(const rs_tile *tile, size_t place, bool quoted, bool for_values,
                             rs_cell_list *restrict list) {
    const uint8_t *data = tile->records->data;
    const uint32_t *edges = edges_of(tile, 0) + place;
    size_t stride = tile->probe.width + 1;
    uint32_t separator_size = (uint32_t)tile->probe.separator.size;
    uint8_t quote = tile->probe.quote;
    uint32_t size_of_null = tile->table->settings->has_empty_text ? UINT32_MAX : 0;
#pragma GCC unroll 4
    for (size_t row = 0, count = tile->count; row < count; row++, edges += stride) {
        const uint8_t *text = data + edges[0];
        uint32_t size = edges[1] - edges[0] - separator_size;
        uint32_t quotes = quoted && (*text == quote) & (size != 0);
        list->texts[row] = text + quotes;
        list->sizes[row] = size - 2 * quotes;
        if (!for_values)
            list->nulls[row] = size == size_of_null;
    }
}

/* Has another look at the cells that could be the text of a null. */
static void find_spelt_nulls(const rs_tile *tile, size_t place, rs_cell_list *list) {
    rs_bytes null = tile->table->settings->null;
    uint16_t doubtful[RS_TILE_ROWS] = {0};
    size_t count = 0;
    for (size_t row = 0; row < tile->count; row++) {
        doubtful[count] = (uint16_t)row;
        count += (list->sizes[row] == null.size) & (*list->texts[row] == *null.data);
    }
    for (const uint16_t *row = doubtful; row < doubtful + count; row++)
        put_cell(list, *row, field_at(tile, *row, place));
}

static void list_field(const rs_tile *tile, size_t place, bool for_values, rs_cell_list *list) {
    const rs_settings *settings = tile->table->settings;
    size_t count = tile->count;
    bool none_dropped = tile->rows[count - 1].record == count - 1;
    if (!none_dropped || tile->other_count == tile->record_count || settings->trim_fields ||
        (for_values && settings->null.size && may_start_a_value(settings->null.data[0]))) {
        for (size_t row = 0; row < count; row++)
            put_cell(list, row, field_at(tile, row, place));
        return;
    }
    bool quoted = tile->probe.quoted;
    if (!for_values && quoted)
        list_by_edges(tile, place, true, false, list);
    else if (!for_values)
        list_by_edges(tile, place, false, false, list);
    /* A column's values are seldom quoted unless all are. */
    else if (quoted && !may_start_a_value(tile->records->data[edges_of(tile, 0)[place]]))
        list_by_edges(tile, place, true, true, list);
    else
        list_by_edges(tile, place, false, true, list);
    for (size_t i = 0; i < tile->other_count && tile->others[i] < count; i++)
        put_cell(list, tile->others[i], field_at(tile, tile->others[i], place));
    if (!for_values && settings->null.size)
        find_spelt_nulls(tile, place, list);
}

void rs_tile_list_cells(const rs_tile *tile, size_t name, bool for_values, rs_cell_list *list) {
    list->count = tile->count;
    if (name >= tile->table->width)
        for (size_t row = 0; row < tile->count; row++)
            put_cell(list, row, rs_tile_cell(tile, row, name));
    else if (tile->count)
        list_field(tile, place_of(tile, name), for_values, list);
    for (size_t row = tile->count; row % RS_CELLS_AT_A_TIME; row++)
        put_cell(list, row, (rs_cell){list->texts[0], 0, true});
}
