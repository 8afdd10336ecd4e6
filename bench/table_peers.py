"""How people read the benchmarks' tables without recsep. Each gives something that Arrow takes."""

import itertools
from collections.abc import Callable
from typing import Any

import make_tables
from harness import Input

Peer = Callable[[Input], Any]


def has_header(file: Input) -> bool:
    return bool(make_tables.SHAPES[file.name].header)


def polars_types() -> dict[str, Any]:
    import polars as pl

    types = {
        "bigint": pl.Int64,
        "double": pl.Float64,
        "date": pl.Date,
        "timestamp_ntz": pl.Datetime("us"),
        "boolean": pl.Boolean,
        "string": pl.String,
    }
    declared = (column.split() for column in make_tables.ORDER_SCHEMA.split(", "))
    return {name: types[kind] for name, kind in declared}


def with_pyarrow(file: Input) -> Any:
    from pyarrow import csv

    nulls = {"null_values": [file.options["null"]]} if "null" in file.options else {}
    return csv.read_csv(
        file.path,
        csv.ReadOptions(column_names=None if has_header(file) else make_tables.ORDER),
        csv.ParseOptions(
            delimiter=file.options["separator"], newlines_in_values=file.name == "orders"
        ),
        csv.ConvertOptions(**nulls),
    )


def with_polars(file: Input, **more: Any) -> Any:
    import polars as pl

    return pl.read_csv(
        file.path,
        separator=file.options["separator"],
        has_header=has_header(file),
        schema=None if has_header(file) else polars_types(),
        null_values=file.options.get("null"),
        **({"try_parse_dates": True} | more),
    )


def with_duckdb(file: Input) -> Any:
    import duckdb

    return duckdb.read_csv(
        str(file.path),
        sep=file.options["separator"],
        header=has_header(file),
        na_values=file.options.get("null", ""),
    ).to_arrow_table()


def with_chdb(file: Input) -> Any:
    import chdb

    kind = "CSVWithNames" if has_header(file) else "CSV"
    separator = f"\\x{ord(file.options['separator']):02x}"
    settings = f"format_csv_delimiter = '{separator}', max_threads = 2"
    settings += ", input_format_csv_allow_whitespace_or_tab_as_delimiter = 1"
    return chdb.query(
        f"select * from file('{file.path}', {kind}) settings {settings}", "ArrowTable"
    )


def polars_lines(file: Input) -> Any:
    import polars as pl

    return pl.scan_csv(
        file.path, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String}
    )


def with_slices(file: Input) -> Any:
    import polars as pl

    def converted(text: Any, kind: Any) -> Any:
        if kind == pl.Boolean:
            return text == "true"
        return text.str.strptime(kind) if kind.is_temporal() else text.cast(kind, strict=False)

    starts = itertools.accumulate(make_tables.WIDTHS, initial=0)
    places = zip(starts, make_tables.WIDTHS, polars_types().items(), strict=False)
    columns = {
        name: converted(pl.col("line").str.slice(start, width).str.strip_chars(" "), kind)
        for start, width, (name, kind) in places
    }
    return polars_lines(file).select(**columns).collect()


def with_groups(file: Input) -> Any:
    import polars as pl

    groups = pl.col("line").str.extract_groups(file.options["extract"])
    numbers = pl.col("status", "size").cast(pl.Int64)
    return polars_lines(file).select(groups).unnest("line").with_columns(numbers).collect()


SEPARATED: dict[str, Peer] = {
    "pyarrow": with_pyarrow,
    "Polars": with_polars,
    "DuckDB": with_duckdb,
    "chdb": with_chdb,
}
