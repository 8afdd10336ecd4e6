"""The forms that a right answer takes. None of them comes from recsep."""

import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

SAME_VALUES = "the values that were written"
# A peer may choose any type of the right kind, but may not leave a number or a time as text.
KINDS = (
    (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view),
    (pa.types.is_integer,),
    (pa.types.is_float64,),
    (pa.types.is_date,),
    (pa.types.is_timestamp,),
    (pa.types.is_boolean,),
)


class Digest(NamedTuple):
    size: int
    crc: int


def digest(pieces: Iterable[bytes]) -> Digest:
    size = crc = 0
    for piece in pieces:
        size, crc = size + len(piece), zlib.crc32(piece, crc)
    return Digest(size, crc)


def pieces_of(source: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: source.read(256 << 10), b"")


def contents(*paths: Path) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as source:
            yield from pieces_of(source)


def digest_texts(texts: Iterable[str], ending: str = "\n") -> Digest:
    rest = iter(texts)
    batches = iter(lambda: list(itertools.islice(rest, 4096)), [])
    return digest((ending.join(batch) + ending).encode() for batch in batches)


@dataclass(frozen=True, eq=False)
class Near:
    """Equals any number within `slack` of `exact`."""

    exact: int
    slack: int

    def __eq__(self, found: object) -> bool:
        return isinstance(found, int) and abs(found - self.exact) <= self.slack


@dataclass(frozen=True)
class Records:
    block: list[str]
    repeats: int

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable([self.block] * self.repeats)

    def __len__(self) -> int:
        return len(self.block) * self.repeats

    def map(self, change: Callable[[str], str]) -> "Records":
        return Records(list(map(change, self.block)), self.repeats)

    def filter(self, keeps: Callable[[str], object]) -> "Records":
        return Records(list(filter(keeps, self.block)), self.repeats)

    def size(self) -> int:
        return len("".join(self.block).encode()) * self.repeats

    def longest(self) -> int:
        return max(len(text.encode()) for text in self.block)

    def digest(self, ending: str = "\n") -> Digest:
        return digest(["".join(text + ending for text in self.block).encode()] * self.repeats)

    def as_rows(self) -> "Rows":
        return Rows(pa.table({"value": self.block}), self.repeats)


@dataclass(frozen=True)
class Rows:
    block: Any
    repeats: int

    def __len__(self) -> int:
        return len(self.block) * self.repeats

    def compare(self, found: Any) -> str:
        """Gives SAME_VALUES, or says how a table differs. Columns are matched by place."""
        table = pa.table(found)
        if table.shape != (len(self), self.block.num_columns):
            return f"{table.num_rows} rows of {table.num_columns} columns"
        for name, right, column in zip(self.block.column_names, self.block, table, strict=True):
            kind = next(kind for kind in KINDS if any(test(right.type) for test in kind))
            if not any(test(column.type) for test in kind):
                return f"{column.type} for the column {name}"
            if not column.equals(pa.chunked_array(right.cast(column.type).chunks * self.repeats)):
                return f"other values in the column {name}"
        return SAME_VALUES
