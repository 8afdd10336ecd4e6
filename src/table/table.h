/* What a table is: how its records are cut, its fields and their types, and which columns come out.
 * It is settled step by step before a read, and then all threads share it. */
#ifndef RS_TABLE_H
#define RS_TABLE_H

#include "source/input.h"
#include "table/evidence.h"
#include "table/fields.h"
#include "table/names.h"

typedef enum rs_column_source {
    RS_FROM_FIELD,
    RS_FROM_DIRECTORY, /* a key=value in the file's path */
    RS_FROM_RECORD,    /* a recsep_column */
    RS_FROM_FAULT      /* why the row is bad */
} rs_column_source;

typedef struct rs_column {
    const char *name;
    rs_column_source source;
    size_t index; /* among the names; for RS_FROM_RECORD, the recsep_column */
} rs_column;

/* Where the types of the fields that are not declared come from. */
typedef enum rs_inference {
    RS_NOT_INFERRED,
    RS_GUESSED,     /* from the first rows; a read watches the rest for evidence against them */
    RS_FROM_SAMPLE, /* from the first rows; a later value that does not fit makes a bad row */
    RS_FROM_ALL_ROWS
} rs_inference;

/* What a read does with one field. */
enum {
    RS_CHOSEN = 1,  /* it is a column */
    RS_CHECKED = 2, /* a value that does not fit makes the row bad */
    RS_WATCHED = 4  /* its values are evidence, and none is bad */
};

/* What a read of a table gives besides its good rows' records. */
typedef enum rs_table_output {
    RS_NO_COLUMNS,
    RS_COLUMNS_AS_READ, /* each field is its text, as bytes */
    RS_TYPED_COLUMNS
} rs_table_output;

/* How one file's rows differ from the first file's. */
typedef struct rs_file_layout {
    const uint32_t *order;           /* each field's place in a row; NULL if that is its own */
    bool has_spare_separator;        /* at the end of every row */
    uint64_t first_row;              /* the number of the first record after the header */
    const rs_cell *directory_values; /* one for each key */
    rs_bytes path;                   /* as text */
} rs_file_layout;

typedef struct rs_table {
    const rs_settings *settings;
    const rs_kernel *kernel;
    rs_field_cutter cutter;
    rs_declarations schema, typed, chosen; /* from the options */

    /* Known once a header or a row has been seen. */
    rs_names names; /* the fields, and then the keys of directories */
    size_t width;   /* the number of fields */
    bool has_header;
    rs_names first_header; /* if its names are not the schema's */
    rs_names keys;
    rs_type *types;        /* for each name; RS_UNDECLARED until one is needed */
    rs_evidence *evidence; /* for each name */
    rs_inference inference;

    rs_column *columns;
    size_t column_count;

    /* What the next read is to do. */
    rs_table_output output;
    recsep_arrow_type text_type;
    int bad_rows;
    uint8_t *uses;        /* for each field */
    bool checks, watches; /* any field */
} rs_table;

/* Free the table even if this fails. */
bool rs_table_init(rs_table *table, const rs_settings *settings, const rs_kernel *kernel,
                   recsep_error *error);
void rs_table_free(rs_table *table);

/* Call it once `names` has the fields and `keys` the keys. It adds those to the names, and sets the
 * declared types. */
bool rs_table_settle_fields(rs_table *table, recsep_error *error);

/* Sets `columns`: those of `leading`, and then the ones that `list` names, or if it is NULL the
 * option. */
bool rs_table_choose_columns(rs_table *table, const recsep_columns *leading, const char *list,
                             recsep_error *error);

/* Whether a field's type is yet to be inferred, and is needed for this output or to tell which rows
 * are bad. */
bool rs_table_lacks_type(const rs_table *table, rs_table_output output, bool from_sample,
                         size_t field);

/* Gives a name the type that its evidence calls for. Returns whether it had another. */
bool rs_table_infer_type(rs_table *table, size_t name);

/* These two say what the next read is to do. The second gives no columns, and passes over bad rows.
 * It watches the fields that lack a type. */
void rs_table_plan_read(rs_table *table, rs_table_output output);
void rs_table_plan_inference(rs_table *table, rs_table_output later_output, bool from_sample);

rs_type rs_column_type(const rs_table *table, const rs_column *column);

/* The flags of recsep_request that its columns need. */
unsigned rs_table_request(const rs_table *table);

/* Bytes of input at a time, up to `usual`, such that their columns cannot take much memory. */
size_t rs_table_chunk_size(const rs_table *table, size_t longest_name, size_t usual);

/* Whether an empty record is a row, of one null. */
static inline bool rs_table_has_empty_rows(const rs_table *table) {
    return table->width == 1 && table->settings->separator.data;
}

#endif
