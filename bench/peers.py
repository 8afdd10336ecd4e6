"""How people do the same work without recsep."""

import re
from collections.abc import Callable, Iterator
from typing import IO

from harness import MIB, Contender, Input, command


def awk_separator(file: Input) -> str:
    escaped = "".join(f"[{c}]" if c == "|" else c for c in file.ending)
    return "RS=" + escaped.replace("\r", r"\r").replace("\n", r"\n")


def stringzilla_split(file: Input) -> Contender:
    import stringzilla

    def run() -> int:
        return len(stringzilla.Str(stringzilla.File(str(file.path))).split(file.ending)) - 1

    return Contender("StringZilla split", run, file.records)


def polars_rows(file: Input) -> Contender:
    import polars as pl

    def run() -> object:
        return pl.scan_csv(file.path, has_header=False).select(pl.len()).collect().item()

    return Contender("Polars", run, file.records)


def arrow_tables(file: Input) -> list[Contender]:
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc

    def by_split() -> int:
        data = pa.memory_map(str(file.path)).read_buffer()
        edges = pa.array([0, data.size], pa.int64()).buffers()[1]
        whole = pa.LargeStringArray.from_buffers(1, edges, data)
        return len(pc.split_pattern(whole, file.ending).values) - 1

    def by_csv() -> int:
        frame = pl.read_csv(
            file.path,
            has_header=False,
            eol_char=file.ending[-1],
            separator="\x1f",
            quote_char=None,
            infer_schema=False,
        )
        return len(frame)

    tables = [Contender("pyarrow split_pattern", by_split, file.records)]
    if len(file.ending.encode()) == 1 or file.ending == "\r\n":
        tables.append(Contender("Polars read_csv", by_csv, file.records))
    return tables


def in_blocks(source: IO[str], split: Callable[[str], list[str]]) -> Iterator[list[str]]:
    rest = ""
    while block := source.read(MIB):
        records = split(rest + block)
        rest = records.pop()
        yield records
    yield [rest] if rest else []


def python_loop(
    file: Input, opener: Callable[[], IO[str]] | None = None, pattern: str | None = None
) -> Contender:
    split = re.compile(pattern).split if pattern else lambda text: text.split(file.ending)

    def run() -> int:
        count = 0
        with opener() if opener else file.path.open(encoding="utf-8", newline="") as source:
            for records in in_blocks(source, split):
                for _ in records:
                    pass
                count += len(records)
        return count

    return Contender("re.split" if pattern else "str.split", run, file.records)


def ripgrep_count(file: Input, *arguments: str) -> Contender:
    return command("rg", "rg", *arguments, file.path, answer=file.records)
