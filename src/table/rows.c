#include "table/rows.h"

#include "select/utf8_records.h"
#include "table/bad_row.h"
#include "table/convert.h"

void rs_row_workspace_free(rs_row_workspace *workspace) {
    rs_tile_free(&workspace->tile);
    rs_builder_free(&workspace->builder);
}

void rs_rows_clear(rs_rows *rows) {
    if (rows->columns.size)
        rs_arrow_batch_release(rs_rows_columns(rows));
    rows->columns.size = rows->evidence.size = rows->skipped = 0;
}

void rs_rows_free(rs_rows *rows) {
    rs_buffer_free(&rows->columns);
    rs_buffer_free(&rows->evidence);
}

/* Converts a field of the tile for nothing but its faults, or its evidence. */
static void try_field(rs_tile *tile, size_t field, rs_evidence *evidence) {
    rs_typed values[RS_TILE_ROWS];
    uint8_t validity[RS_TILE_ROWS / 8] = {0};
    rs_type type = evidence ? rs_evidence_type(*evidence, NULL) : tile->table->types[field];
    if (rs_is_text(type.kind))
        rs_watch_cells(tile, field, evidence);
    else
        rs_convert_cells(
            &(rs_conversion){tile, field, &type, (uint8_t *)values, validity, 0, evidence, true});
}

/* Drops the bad rows, or under `error` all from the first of them. */
static bool drop_bad_rows(const rs_row_maker *maker, rs_tile *tile, rs_rows *rows,
                          recsep_error *error) {
    size_t count = tile->count;
    tile->count = 0;
    for (size_t row = 0; row < count; row++) {
        if (!tile->rows[row].fault) {
            tile->rows[tile->count++] = tile->rows[row];
        } else if (maker->table->bad_rows == RS_BAD_ROWS_ERROR) {
            rs_report_bad_row(tile, row, error);
            return false;
        } else if (!rows->skipped++) {
            rs_report_bad_row(tile, row, &rows->first_skipped);
        }
    }
    return true;
}

static void take_sample(rs_sample *sample, rs_tile *tile) {
    size_t count = 0;
    for (; count < tile->count && sample->rows && sample->bytes; count++) {
        size_t record = rs_tile_record(tile, count);
        uint64_t size = tile->records->ends[record] - tile->records->starts[record] + 1;
        sample->rows--;
        sample->bytes -= RS_MIN(sample->bytes, size);
    }
    tile->count = count;
}

/* Each step sees only the rows before any earlier step's fault, so its own comes first. */
static bool make_tile(const rs_row_maker *maker, size_t first, rs_rows *rows, recsep_error *error) {
    const rs_table *table = maker->table;
    rs_tile *tile = &maker->workspace->tile;
    rs_evidence *evidence = (rs_evidence *)rows->evidence.data;
    bool ok = rs_tile_cut(tile, first, error);
    if (!ok && error->offset != RECSEP_UNKNOWN)
        error->offset = tile->records->offsets[first + tile->record_count];
    RS_TRY(ok || tile->count);
    /* Where the first bad value ends the read, converting finds it. */
    bool checks_first = table->checks &&
                        (table->bad_rows != RS_BAD_ROWS_ERROR || table->output != RS_TYPED_COLUMNS);
    for (size_t field = 0; checks_first && field < table->width; field++)
        if (table->uses[field] & RS_CHECKED)
            try_field(tile, field, NULL);
    if (tile->any_fault && table->bad_rows != RS_BAD_ROWS_KEEP)
        ok &= drop_bad_rows(maker, tile, rows, error);
    if (maker->sample)
        take_sample(maker->sample, tile);
    for (size_t field = 0; table->watches && !table->output && field < table->width; field++)
        if (table->uses[field] & RS_WATCHED && !rs_evidence_is_final(evidence[field]))
            try_field(tile, field, &evidence[field]);
    return (!table->output || rs_builder_add(&maker->workspace->builder, tile, evidence, error)) &&
           ok;
}

/* Blank records, of which there can be many, must not each have room in every column. */
static size_t most_rows(const rs_table *table, const rs_records *records) {
    size_t span = records->ends[records->count - 1] - records->starts[0];
    bool may_be_short =
        table->bad_rows == RS_BAD_ROWS_KEEP || !table->settings->separator.data || table->width < 2;
    return may_be_short ? records->count : RS_MIN(records->count, span / (table->width - 1) + 1);
}

static bool begin_batch(const rs_row_maker *maker, const rs_records *records, rs_rows *rows,
                        recsep_error *error) {
    const rs_table *table = maker->table;
    bool ascii = true;
    /* A regex would otherwise check each record by itself. */
    bool is_text = table->cutter.groups && rs_records_are_text(table->kernel, records, &ascii);
    rs_tile_begin(&maker->workspace->tile, table, maker->layout, records, is_text, maker->matcher);
    maker->workspace->tile.numbers_true = maker->numbers_true;
    RS_TRY(!table->watches || rs_buffer_append(&rows->evidence, table->evidence,
                                               table->width * sizeof(rs_evidence), error));
    if (!table->output)
        return true;
    size_t size = sizeof(rs_arrow_batch) + table->column_count * sizeof(rs_arrow_column);
    RS_TRY(rs_buffer_reset(&rows->columns, size, error));
    rows->columns.size = size;
    return rs_builder_begin(&maker->workspace->builder, table, maker->arena,
                            most_rows(table, records), rs_rows_columns(rows), error);
}

bool rs_make_rows(const rs_row_maker *maker, rs_records *records, rs_rows *rows,
                  recsep_error *error) {
    const rs_tile *tile = &maker->workspace->tile;
    if (!records->count)
        return true;
    size_t kept = 0;
    bool ok = begin_batch(maker, records, rows, error);
    for (size_t first = 0; ok && first < records->count; first += tile->record_count) {
        ok = make_tile(maker, first, rows, error);
        bool stay = kept == first && tile->count == tile->record_count;
        for (size_t row = 0; !stay && row < tile->count; row++)
            rs_records_move(records, rs_tile_record(tile, row), kept + row);
        kept += tile->count;
    }
    if (kept && maker->table->output && !rs_builder_finish(&maker->workspace->builder, error)) {
        kept = 0;
        ok = false;
    }
    records->count = kept;
    return ok;
}
