"""Contenders that read records in this Python process, with recsep and without it."""

import functools
import itertools
import json
import mmap
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

import recsep
from answers import SAME_VALUES, Records, Rows, digest_texts
from commands import only
from harness import Contender, Proof
from inputs import MIB, Input

Opener = Callable[..., IO[str]]


@functools.cache
def database() -> Any:
    return duckdb.connect(config={"threads": 2})


def read(file: Input, threads: int, **more: Any) -> Any:
    return recsep.read(file.path, threads=threads, conf=file.options, **more)


def last_of(items: Iterable[object]) -> object:
    item = None
    for item in items:  # noqa: B007
        pass
    return item


def loop_over(
    name: str, threads: int, texts: Callable[[], Iterable[str]], right: Records
) -> Contender:
    """An empty loop. The untimed turn checks every record, and the others only the last."""
    proof = Proof(lambda: digest_texts(texts(), "\0"), right.digest("\0"))
    return Contender(name, threads, lambda: last_of(texts()), right.block[-1], proof=proof)


def touch_free_memory(size: int) -> None:
    """A virtual machine's host takes back memory that lies free, and is slow to return it."""
    with mmap.mmap(-1, size, mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for at in range(0, size, mmap.PAGESIZE):
            memory[at] = 1


def table_of(name: str, threads: int, run: Callable[[], Any], right: Rows) -> Contender:
    """The untimed turn checks every value, and the others only the number of rows."""
    proof = Proof(lambda: right.compare(run()), SAME_VALUES)
    before = functools.partial(touch_free_memory, 2 * right.block.nbytes * right.repeats)
    return Contender(name, threads, run, len(right), len, proof, before)


def loop(file: Input, threads: int = 2) -> Contender:
    return loop_over("recsep", threads, lambda: read(file, threads), file.values())


def table(file: Input, threads: int = 2) -> Contender:
    right = file.values().as_rows()
    return table_of("recsep", threads, lambda: pa.table(read(file, threads)), right)


def count(file: Input, threads: int = 2) -> Contender:
    run = functools.partial(recsep.count, file.path, threads=threads, conf=file.options)
    return Contender("recsep", threads, run, file.records)


def split_in_blocks(
    file: Input, opener: Opener, split: Callable[[str], list[str]]
) -> Iterator[list[str]]:
    encoding = "utf-16" if file.form == "UTF-16" else "utf-8"
    with opener(file.path, "rt", encoding=encoding, newline="") as source:
        rest = ""
        while block := source.read(MIB):
            records = split(rest + block)
            rest = records.pop()
            yield records
    yield [rest.removesuffix(file.ending)] if rest else []


def split_loop(file: Input, opener: Opener = open, pattern: str | None = None) -> Contender:
    split = re.compile(pattern).split if pattern else lambda text: text.split(file.ending)

    def texts() -> Iterator[str]:
        return itertools.chain.from_iterable(split_in_blocks(file, opener, split))

    return loop_over("re.split" if pattern else "str.split", 1, texts, file.written())


def has_polars_ending(file: Input) -> bool:
    return len(file.ending.encode()) == 1 or (file.ending == "\r\n" and not file.options)


def polars_records(file: Input) -> Any:
    return pl.scan_csv(
        file.path,
        has_header=False,
        eol_char=file.ending[-1],
        separator="\x1f",
        quote_char=file.options.get("quote"),
        infer_schema=False,
    )


def polars_count(file: Input) -> Contender:
    def run() -> object:
        return polars_records(file).select(pl.len()).collect().item()

    return Contender("Polars", 2, run, file.records)


def arrow_tables(file: Input) -> list[Contender]:
    def by_split() -> Any:
        data = pa.memory_map(str(file.path)).read_buffer()
        edges = pa.array([0, data.size], pa.int64()).buffers()[1]
        whole = pa.LargeStringArray.from_buffers(1, edges, data)
        return pa.table({"value": pc.split_pattern(whole, file.ending).values[:-1]})

    right = file.written().as_rows()
    tables = [table_of("pyarrow split_pattern", 1, by_split, right)]
    if has_polars_ending(file):
        tables.append(table_of("Polars", 2, lambda: polars_records(file).collect(), right))
    return tables


def mapped(file: Input) -> Any:
    return stringzilla.Str(stringzilla.File(str(file.path)))


def stringzilla_count(file: Input, text: str | None = None) -> Contender:
    return Contender(
        "StringZilla", 1, lambda: mapped(file).count(text or file.ending), file.records
    )


def counters(file: Input) -> list[Contender]:
    return [stringzilla_count(file), *([polars_count(file)] if has_polars_ending(file) else [])]


def stringzilla_split(file: Input) -> Contender:
    def run() -> Any:
        return mapped(file).split(file.ending)

    proof = Proof(lambda: sum(map(len, run())), file.written().size())
    split = Contender("StringZilla split", 1, run, file.records + 1, len, proof)
    return only("lists the records", split)


def duckdb_elements(file: Input, selected: str) -> Any:
    objects = f"read_json_objects('{file.path}', format = 'array')"
    return database().sql(f"select {selected} from {objects}")


def duckdb_count(file: Input) -> Contender:
    def run() -> object:
        return duckdb_elements(file, "count(*)").fetchall()[0][0]

    return Contender("DuckDB", 2, run, file.records)


def compact_elements(file: Input) -> Records:
    return file.values().map(lambda text: json.dumps(json.loads(text), separators=(",", ":")))


def duckdb_compact(file: Input) -> Contender:
    def run() -> Any:
        return duckdb_elements(file, "json(json)::varchar").to_arrow_table()

    return only("makes the lines", table_of("DuckDB", 2, run, compact_elements(file).as_rows()))
