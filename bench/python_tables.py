"""Contenders that read or write tables, with recsep and without it."""

import csv
import io
import itertools
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import chdb
import polars as pl
import pyarrow as pa
import pyarrow.csv

import commands
import make_tables
import recsep
from answers import SAME_VALUES, Records, digest_texts
from harness import Contender, Proof
from inputs import Input
from python_records import database, last_of, read, table_of

# Importing chdb blocks this signal, and every tool that is timed would inherit that.
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPIPE])

TWO_COLUMNS = ["quantity", "price"]
POLARS_TYPES = {
    "bigint": pl.Int64,
    "double": pl.Float64,
    "date": pl.Date,
    "timestamp_ntz": pl.Datetime("us"),
    "boolean": pl.Boolean,
    "string": pl.String,
}


def shape(file: Input) -> make_tables.Shape:
    return make_tables.SHAPES[file.name]


def polars_schema(file: Input) -> dict[str, Any]:
    return {name: POLARS_TYPES[kind] for name, kind in shape(file).types.items()}


def with_recsep(file: Input, threads: int, **more: Any) -> Any:
    return recsep.read_table(file.path, threads=threads, conf=file.options, **more).to_pyarrow()


def with_pyarrow(file: Input) -> Any:
    nulls = {"null_values": [file.options["null"]]} if "null" in file.options else {}
    names = None if shape(file).has_header else list(shape(file).types)
    return pyarrow.csv.read_csv(
        file.path,
        pyarrow.csv.ReadOptions(column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=file.options["separator"], newlines_in_values=file.name == "orders"
        ),
        pyarrow.csv.ConvertOptions(**nulls),
    )


def with_polars(file: Input, **more: Any) -> Any:
    # Polars would take a column of numbers for text if it held a quoted null.
    infers = shape(file).has_header and file.name != "all-quoted"
    return pl.read_csv(
        file.path,
        separator=file.options["separator"],
        has_header=shape(file).has_header,
        schema=None if infers else polars_schema(file),
        null_values=file.options.get("null"),
        **({"try_parse_dates": True} | more),
    )


def with_duckdb(file: Input) -> Any:
    relation = database().read_csv(
        str(file.path),
        sep=file.options["separator"],
        header=shape(file).has_header,
        na_values=file.options.get("null", ""),
    )
    return relation.to_arrow_table()


def with_chdb(file: Input) -> Any:
    kind = "CSVWithNames" if shape(file).has_header else "CSV"
    separator = f"\\x{ord(file.options['separator']):02x}"
    settings = f"format_csv_delimiter = '{separator}', max_threads = 2"
    settings += ", input_format_csv_allow_whitespace_or_tab_as_delimiter = 1"
    # Otherwise Arrow gets a time as a bare number.
    settings += ", input_format_try_infer_datetimes_only_datetime64 = 1, session_timezone = 'UTC'"
    return chdb.query(
        f"select * from file('{file.path}', {kind}) settings {settings}", "ArrowTable"
    )


def polars_lines(file: Input) -> Any:
    return pl.scan_csv(
        file.path, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String}
    )


def with_slices(file: Input) -> Any:
    def converted(text: Any, kind: Any) -> Any:
        if kind == pl.Boolean:
            return text == "true"
        return text.str.strptime(kind) if kind.is_temporal() else text.cast(kind, strict=False)

    starts = itertools.accumulate(make_tables.WIDTHS, initial=0)
    places = zip(starts, make_tables.WIDTHS, polars_schema(file).items(), strict=False)
    columns = {
        name: converted(pl.col("line").str.slice(start, width).str.strip_chars(" "), kind)
        for start, width, (name, kind) in places
    }
    return polars_lines(file).select(**columns).collect()


def with_groups(file: Input) -> Any:
    groups = pl.col("line").str.extract_groups(file.options["extract"])
    numbers = pl.col("status", "size").cast(pl.Int64)
    return polars_lines(file).select(groups).unnest("line").with_columns(numbers).collect()


def read_table(file: Input, threads: int = 2, **more: Any) -> Contender:
    right = file.rows(typed=more.get("infer") != "none", columns=more.get("columns"))
    return table_of("recsep", threads, partial(with_recsep, file, threads, **more), right)


def readers(file: Input) -> list[Contender]:
    """Every peer that can read all of the table into typed columns."""
    ways: dict[str, Callable[[Input], Any]]
    if "widths" in file.options:
        ways = {"Polars slices": with_slices}
    elif "extract" in file.options:
        ways = {"Polars groups": with_groups}
    else:
        ways = {"pyarrow": with_pyarrow, "Polars": with_polars, "DuckDB": with_duckdb}
        if file.name != "all-quoted":  # it cannot read a quoted boolean
            ways["chdb"] = with_chdb
    right = file.rows()
    return [table_of(name, 2, partial(way, file), right) for name, way in ways.items()]


def polars_as_text(file: Input) -> Contender:
    run = partial(with_polars, file, infer_schema=False, try_parse_dates=False)
    return table_of("Polars", 2, run, file.rows(typed=False))


def polars_two_columns(file: Input) -> Contender:
    run = partial(with_polars, file, columns=TWO_COLUMNS)
    return table_of("Polars", 2, run, file.rows(columns=TWO_COLUMNS))


def polars_count(file: Input) -> Contender:
    def run() -> object:
        return pl.scan_csv(file.path).select(pl.len()).collect().item()

    return commands.only("counts, and checks no row", Contender("Polars", 2, run, file.records))


def stream(file: Input, threads: int = 2) -> Contender:
    def batches() -> Any:
        return pa.RecordBatchReader.from_stream(read(file, threads))

    proof = Proof(lambda: file.rows().compare(batches().read_all()), SAME_VALUES)
    return Contender("recsep", threads, lambda: sum(map(len, batches())), file.records, proof=proof)


def loop_over_rows(name: str, threads: int, file: Input, rows: Callable[[], Any]) -> Contender:
    def joined(fields: Sequence[str | None]) -> str:
        return "\x1f".join([field or "" for field in fields])

    written = file.rows(typed=False)
    block = zip(*written.block.to_pydict().values(), strict=True)
    right = Records(list(map(joined, block)), written.repeats)
    proof = Proof(lambda: digest_texts(map(joined, rows()), "\0"), right.digest("\0"))
    return Contender(name, threads, lambda: last_of(rows()), right.block[-1], joined, proof)


def tuples(file: Input, threads: int = 2) -> Contender:
    return loop_over_rows("recsep", threads, file, lambda: read(file, threads, infer="none"))


def csv_reader(file: Input) -> Contender:
    def opened() -> Iterator[Iterator[list[str]]]:
        with file.path.open(encoding="utf-8", newline="") as source:
            rows = csv.reader(source)
            next(rows)
            yield rows

    return loop_over_rows("csv.reader", 1, file, lambda: itertools.chain.from_iterable(opened()))


def json_proof(file: Input, printed: Callable[[], bytes]) -> Proof:
    """The contenders spell times differently, so the lines are parsed."""

    def run() -> str:
        return file.rows().compare(pl.read_ndjson(printed(), schema=polars_schema(file)))

    return Proof(run, SAME_VALUES)


def to_json(file: Input, threads: int = 2) -> Contender:
    line = commands.recsep("cat", file, threads, "--format=jsonl")
    proof = json_proof(file, lambda: commands.execute(line))
    return Contender("recsep", threads, lambda: commands.discard(line), None, proof=proof)


def polars_to_json(file: Input) -> Contender:
    def sink(to: str | IO[bytes]) -> None:
        pl.scan_csv(file.path, try_parse_dates=True).sink_ndjson(to)

    def printed() -> bytes:
        kept = io.BytesIO()
        sink(kept)
        return kept.getvalue()

    return Contender("Polars", 2, lambda: sink(os.devnull), None, proof=json_proof(file, printed))


class Writers:
    """They write one table as CSV, which pyarrow reads back in the untimed turn."""

    def __init__(self, file: Input, folder: Path) -> None:
        self.right = file.rows()
        self.table = with_recsep(file, 2)
        self.out = replace(file, path=folder / "written.csv")

    def clean(self) -> None:
        self.out.path.unlink(missing_ok=True)
        os.sync()

    def contender(self, name: str, threads: int, write: Callable[[], None]) -> Contender:
        def written() -> str:
            write()
            return self.right.compare(with_pyarrow(self.out))

        proof = Proof(written, SAME_VALUES)
        return Contender(name, threads, write, None, proof=proof, before=self.clean)

    def ours(self, threads: int = 2) -> Contender:
        write = partial(recsep.write, self.out.path, self.table, threads=threads)
        return self.contender("recsep", threads, write)

    def polars(self) -> Contender:
        frame = pl.DataFrame(self.table)
        return self.contender("Polars", 2, partial(frame.write_csv, self.out.path))
