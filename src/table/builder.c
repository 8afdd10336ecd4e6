/* Values go straight to their place in the arena. How long a column's text is shows only at the
 * end, so it is gathered in a buffer that stays in the cache, and then copied. */
#include "table/builder.h"

#include "base/utf8.h"
#include "table/bad_row.h"
#include "table/bitmap.h"
#include "table/convert.h"
#include "table/text_column.h"

/* Less than the arena's own, as a wide table has many short columns. */
#define ALIGNMENT 16

typedef struct growing_column {
    rs_type type;
    uint8_t *validity;
    uint8_t *values; /* for text, its offsets */
    rs_buffer text;
} growing_column;

static growing_column *column_at(const rs_builder *builder, size_t index) {
    return (growing_column *)builder->columns.data + index;
}

void rs_builder_free(rs_builder *builder) {
    for (size_t i = 0; i < builder->column_count; i++)
        rs_buffer_free(&column_at(builder, i)->text);
    rs_buffer_free(&builder->columns);
    builder->column_count = 0;
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t values_size(rs_kind kind, size_t rows) {
    return aligned(rs_is_text(kind) ? (rows + 1) * sizeof(uint32_t) : rows * rs_kind_width(kind));
}

bool rs_builder_begin(rs_builder *builder, const rs_table *table, rs_arena *arena, size_t most_rows,
                      rs_arrow_batch *out, recsep_error *error) {
    size_t count = table->column_count;
    builder->table = table;
    builder->arena = arena;
    builder->out = out;
    *out = (rs_arrow_batch){.count = count};
    for (; builder->column_count < count; builder->column_count++)
        RS_TRY(rs_buffer_append(&builder->columns, &(growing_column){0}, sizeof(growing_column),
                                error));
    size_t validity_size = aligned((most_rows + 7) / 8);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        column_at(builder, i)->type = rs_column_type(table, &table->columns[i]);
        size += validity_size + values_size(column_at(builder, i)->type.kind, most_rows);
    }
    uint8_t *space = rs_arena_take(arena, size, &out->slabs[0], error);
    RS_TRY(space);
    out->size = size;
    for (size_t i = 0; i < count; i++) {
        growing_column *column = column_at(builder, i);
        column->validity = memset(space, 0xFF, validity_size);
        column->values = space + validity_size;
        column->text.size = 0;
        space = column->values + values_size(column->type.kind, most_rows);
        if (rs_is_text(column->type.kind))
            *(uint32_t *)column->values = 0;
    }
    return true;
}

/* ---- Text ---- */

static bool check_text_size(const growing_column *column, size_t more, recsep_error *error) {
    return column->text.size + more <= INT32_MAX ||
           rs_fail(error, RECSEP_BAD_DATA, RECSEP_UNKNOWN, "one column of a batch passes 2 GiB");
}

/* Copies whole strides; what follows overwrites the excess. Only the widest may be too short. */
RS_INLINE void copy_cells(const rs_cell_list *cells, size_t stride, const growing_column *column,
                          size_t first_row) {
    uint8_t *text = column->text.data;
    uint32_t *ends = (uint32_t *)column->values + first_row + 1;
    uint32_t end = (uint32_t)column->text.size;
#pragma GCC unroll 4
    for (size_t i = 0, count = cells->count; i < count; i++) {
        uint32_t size = cells->sizes[i];
        if (stride == RS_CELL_SLACK && size > stride)
            memcpy(text + end, cells->texts[i], size);
        else
            memcpy(text + end, cells->texts[i], stride);
        ends[i] = end += size;
    }
}

/* Whether the values that end at these offsets, from the first, are all valid UTF-8. */
static bool are_text(const rs_kernel *kernel, const uint8_t *text, const uint32_t *offsets,
                     size_t count) {
    size_t size = offsets[count] - offsets[0];
    bool ascii = true;
    bool valid = rs_utf8_valid(kernel, text + offsets[0], size, &ascii) == size;
    for (size_t i = 1; !ascii && i < count; i++)
        valid &= !rs_utf8_continues(text[offsets[i]]) | (offsets[i] == offsets[count]);
    return valid;
}

/* For text that may be invalid, or that cannot be read past its end. */
static bool add_one_cell(const rs_tile *tile, growing_column *column, size_t first_row, size_t row,
                         rs_cell cell, recsep_error *error) {
    const rs_table *table = tile->table;
    bool ascii = true;
    size_t valid = column->type.kind == RS_STRING
                       ? rs_utf8_valid(table->kernel, cell.text, cell.size, &ascii)
                       : cell.size;
    if (valid < cell.size && table->settings->errors != RS_ERRORS_REPLACE) {
        const rs_records *records = tile->records;
        size_t record = rs_tile_record(tile, row);
        size_t start = records->starts[record];
        size_t fault = rs_utf8_valid(table->kernel, records->data + start,
                                     records->ends[record] - start, &ascii);
        return rs_fail(error, RECSEP_BAD_TEXT, records->offsets[record] + fault,
                       "this is not valid UTF-8; set encoding to the file's own, or errors to "
                       "replace, or declare the column as binary");
    }
    RS_TRY(valid < cell.size
               ? rs_utf8_repair(table->kernel, cell.text, cell.size, &column->text, error)
               : rs_buffer_append(&column->text, cell.text, cell.size, error));
    ((uint32_t *)column->values)[first_row + row + 1] = (uint32_t)column->text.size;
    if (cell.is_null)
        rs_set_null(column->validity, first_row + row);
    return check_text_size(column, 0, error);
}

static rs_cell cell_of_row(const rs_tile *tile, const rs_column *source, size_t row,
                           char space[RS_LONGEST_CAUSE]) {
    const rs_records *records = tile->records;
    size_t record = rs_tile_record(tile, row);
    if (source->source == RS_FROM_FAULT) {
        bool bad = tile->rows[row].fault;
        return (rs_cell){(const uint8_t *)space,
                         bad ? (uint32_t)rs_describe_bad_row(tile, row, space) : 0, !bad};
    }
    if (source->index == RECSEP_COLUMN_PATH)
        return (rs_cell){tile->layout->path.data, (uint32_t)tile->layout->path.size, false};
    return (rs_cell){records->data + records->starts[record],
                     records->ends[record] - records->starts[record], false};
}

/* ---- A tile ---- */

/* The next three functions return how many rows they added. */
static size_t add_from_rows(const rs_tile *tile, const rs_column *source, growing_column *column,
                            size_t first_row, recsep_error *error) {
    char space[RS_LONGEST_CAUSE];
    const uint64_t *numbers =
        source->index == RECSEP_COLUMN_OFFSET ? tile->records->offsets : tile->records->numbers;
    for (size_t row = 0; row < tile->count; row++) {
        if (!rs_is_text(column->type.kind))
            ((uint64_t *)column->values)[first_row + row] = numbers[rs_tile_record(tile, row)];
        else if (!add_one_cell(tile, column, first_row, row, cell_of_row(tile, source, row, space),
                               error))
            return row;
    }
    return tile->count;
}

static size_t add_text(const rs_tile *tile, size_t name, growing_column *column, size_t first_row,
                       recsep_error *error) {
    rs_cell_list cells;
    rs_tile_list_cells(tile, name, false, &cells);
    rs_set_nulls(column->validity, first_row, cells.nulls, cells.count);
    uint32_t size = 0; /* they lie apart, in a batch */
    uint32_t size_bits = 0;
    for (size_t i = 0; i < cells.count; i++) {
        size += cells.sizes[i];
        size_bits |= cells.sizes[i];
    }
    if (!check_text_size(column, size, error) ||
        !rs_buffer_reserve(&column->text, column->text.size + size + RS_CELL_SLACK, error))
        return 0;
    if (size_bits < RS_CELL_SLACK / 4)
        copy_cells(&cells, RS_CELL_SLACK / 4, column, first_row);
    else if (size_bits < RS_CELL_SLACK / 2)
        copy_cells(&cells, RS_CELL_SLACK / 2, column, first_row);
    else
        copy_cells(&cells, RS_CELL_SLACK, column, first_row);
    if (column->type.kind == RS_BINARY ||
        are_text(tile->table->kernel, column->text.data,
                 (const uint32_t *)column->values + first_row, tile->count)) {
        column->text.size += size;
        return tile->count;
    }
    size_t row = 0;
    while (row < tile->count &&
           add_one_cell(tile, column, first_row, row, rs_tile_cell(tile, row, name), error))
        row++;
    return row;
}

static size_t add_column(const rs_builder *builder, size_t index, rs_tile *tile,
                         rs_evidence *all_evidence, recsep_error *error) {
    const rs_table *table = builder->table;
    const rs_column *source = &table->columns[index];
    growing_column *column = column_at(builder, index);
    size_t first_row = builder->out->rows;
    size_t name = source->index;
    if (source->source >= RS_FROM_RECORD)
        return add_from_rows(tile, source, column, first_row, error);
    rs_evidence *evidence = table->uses[name] & RS_WATCHED ? &all_evidence[name] : NULL;
    if (rs_is_text(column->type.kind)) {
        if (evidence)
            rs_watch_cells(tile, name, evidence);
        return add_text(tile, name, column, first_row, error);
    }
    uint8_t *values = column->values + first_row * rs_kind_width(column->type.kind);
    size_t row = rs_convert_cells(&(rs_conversion){tile, name, &column->type, values,
                                                   column->validity, first_row, evidence, false});
    if (row < tile->count)
        rs_report_bad_row(tile, row, error);
    return row;
}

bool rs_builder_add(rs_builder *builder, rs_tile *tile, rs_evidence *evidence,
                    recsep_error *error) {
    size_t count = tile->count;
    for (size_t i = 0; i < builder->table->column_count && tile->count; i++)
        tile->count = add_column(builder, i, tile, evidence, error);
    builder->out->rows += tile->count;
    return tile->count == count;
}

/* ---- The end ---- */

static void pack_booleans(uint8_t *values, size_t rows) {
    for (size_t row = 0; row < rows; row += 8)
        values[row / 8] = rs_pack_bits(values + row, rows - row);
}

static size_t text_size_of(const growing_column *column, size_t rows) {
    return ((const uint32_t *)column->values)[rows];
}

bool rs_builder_finish(rs_builder *builder, recsep_error *error) {
    rs_arrow_batch *out = builder->out;
    recsep_arrow_type type = builder->table->text_type;
    bool has_own_offsets = rs_as_string_type(type) == RECSEP_ARROW_STRING;
    size_t rows = out->slice_rows = out->rows;
    size_t size = 1;
    for (size_t i = 0; i < out->count; i++) {
        growing_column *column = column_at(builder, i);
        /* A buffer with nothing in it is gone after it failed to grow. */
        RS_TRY(!rs_is_text(column->type.kind) || rs_buffer_reserve(&column->text, 0, error));
        if (rs_is_text(column->type.kind))
            size += has_own_offsets ? aligned(text_size_of(column, rows))
                                    : rs_text_column_space(type, rows, text_size_of(column, rows));
    }
    uint8_t *space = rs_arena_take(builder->arena, size, &out->slabs[1], error);
    for (size_t i = 0; space && i < out->count; i++) {
        const growing_column *column = column_at(builder, i);
        rs_arrow_column *made = &out->columns[i];
        *made = (rs_arrow_column){.buffers[1] = column->values, .buffer_count = 2};
        if (column->type.kind == RS_BOOLEAN) {
            pack_booleans(column->values, rows);
        } else if (rs_is_text(column->type.kind) && has_own_offsets) {
            made->buffers[made->buffer_count++] =
                memcpy(space, column->text.data, text_size_of(column, rows));
            space += aligned(text_size_of(column, rows));
        } else if (rs_is_text(column->type.kind)) {
            const uint32_t *offsets = (const uint32_t *)column->values;
            *made = rs_text_column_copy(
                type, &(rs_texts){column->text.data, column->text.size, offsets, offsets + 1, rows},
                &space);
        }
        made->null_count = rs_count_nulls(column->validity, rows);
        made->buffers[0] = made->null_count ? column->validity : NULL;
    }
    out->size += size;
    return space;
}
