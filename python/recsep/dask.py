"""Records as a Dask bag or DataFrame, with one partition for each range or group of small files."""

from __future__ import annotations

import itertools
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from recsep import _native, _options
from recsep._errors import ReadWarning
from recsep._reader import Reader
from recsep._sources import RemoteFile

if TYPE_CHECKING:
    from recsep._reader import Source

__all__ = ["read_bag", "read_dataframe"]

_File = str | RemoteFile
_PART_SIZE = len(_native.new_part(0, 0))
# What opening a file is worth in bytes, so that a partition does not get endless tiny ones.
_OPENING_COST = 16 << 10
_PARALLEL_ROUNDS = 2
_OWN_KEYWORDS = ("columns", "binary", "storage_options")


class _TaskReader(Reader[Any]):
    def _warn(self, text: str) -> None:
        """On a cluster, warnings go to the client, as a worker's own are seldom seen."""
        warn = getattr(sys.modules.get("distributed"), "warn", warnings.warn)
        warn(text, ReadWarning)


@dataclass(frozen=True)
class _Read:
    """What a task reads. Dask leaves such an object alone, where it would search a list or dict."""

    files: Sequence[_File]
    options: dict[str, Any]

    def open(self, parts: bytes | None = None, index: int = 0) -> Reader[Any]:
        reader = _TaskReader(self.files, **self.options)
        if parts is not None:
            reader._use_part(_part(parts, index))
        return reader


def _part(parts: bytes, index: int) -> bytearray:
    return bytearray(parts[index * _PART_SIZE : (index + 1) * _PART_SIZE])


def _combine(*parts: bytes) -> bytes:
    joined = bytearray().join(parts)
    _native.combine(joined)
    return bytes(joined)


def _summarize(file: _Read, parts: bytes, index: int) -> bytes:
    part = _part(parts, index)
    with file.open() as reader:
        reader._summarize(part)
    return bytes(part)


def _settle(file: _Read, parts: bytes) -> bytes:
    settled = bytearray(parts)
    with file.open() as reader:
        reader._settle(settled)
    return bytes(settled)


@dataclass(frozen=True)
class _Records:
    """Flattening a bag of these lets Dask stream the records into the next step, with no list."""

    read: _Read
    parts: bytes | None
    index: int

    def __iter__(self) -> Reader[Any]:
        return self.read.open(self.parts, self.index)


def _as_records(read: _Read, parts: bytes | None, index: int) -> list[_Records]:
    return [_Records(read, parts, index)]


def _as_frame(read: _Read, parts: bytes | None, index: int) -> Any:
    import pandas as pd
    import pyarrow as pa

    with read.open(parts, index) as reader:
        value = pa.large_binary() if read.options.get("binary") else pa.large_string()
        types = {"value": value, "path": pa.large_string()}
        schema = pa.schema([(name, types.get(name, pa.int64())) for name in reader._columns])
        table = pa.RecordBatchReader.from_stream(reader, schema=schema).read_all()
    frame_types = {
        pa.large_string(): pd.StringDtype("pyarrow"),
        pa.large_binary(): pd.ArrowDtype(pa.large_binary()),
    }
    return table.to_pandas(types_mapper=frame_types.get)


def _list_files(source: Source, options: dict[str, Any]) -> list[tuple[_File, int]]:
    reader: Reader[Any]
    with Reader(source, **options) as reader:
        remote = {file.name: file for file in reader._opened}
        files: list[tuple[_File, int]] = []
        for name, size in reader._files():
            file = remote.get(name, name)
            if not isinstance(file, _File) or (file == "<buffer>" and not os.path.exists(name)):
                raise TypeError("workers need paths or URLs, not open files or buffers")
            files.append((os.path.abspath(file) if isinstance(file, str) else file, size))
        return files


def _plan_large(file: _Read, size: int, blocksize: int, task: Callable[..., Any]) -> list[Any]:
    from dask import delayed

    with file.open() as reader:
        splitting = reader._inspect()
    if splitting == _native.SPLIT_NEVER:
        return [task(file, None, 0)]
    count = -(-size // blocksize)
    ranges = list(itertools.pairwise(size * i // count for i in range(count + 1)))
    if splitting == _native.SPLIT_FREELY:
        return [task(_Read(file.files, {**file.options, "range": r}), None, 0) for r in ranges]
    parts: Any = delayed(_combine)(*itertools.starmap(_native.new_part, ranges))
    for _ in range(_PARALLEL_ROUNDS):
        parts = delayed(_combine)(*(delayed(_summarize)(file, parts, i) for i in range(count)))
    parts = delayed(_settle)(file, parts)
    return [task(file, parts, i) for i in range(count)]


def _plan(
    source: Source, blocksize: int | str, given: dict[str, Any], load: Callable[..., Any]
) -> tuple[list[Any], _Read]:
    """The partitions, and a read of nothing with the same options."""
    from dask import delayed
    from dask.utils import parse_bytes

    # Dask's workers set malloc to map every large block afresh, so a bag's batches are kept small.
    defaults = {"threads": b"1"} | ({"chunk-size": b"32K"} if load is _as_records else {})
    options = {name: given.pop(name) for name in _OWN_KEYWORDS if name in given}
    options["conf"] = {**defaults, **_options.encode(given.pop("conf", None), given)}
    limit = parse_bytes(blocksize)
    if limit < 1 or "range" in options["conf"]:
        raise ValueError("Dask chooses the ranges, by a blocksize of at least 1")
    task = delayed(load)
    partitions: list[Any] = []
    groups: list[list[_File]] = []
    weight = 0

    def end_group() -> None:
        partitions.extend(task(_Read(group, options), None, 0) for group in groups)
        groups.clear()

    for file, size in _list_files(source, options):
        if size > limit:
            end_group()
            partitions += _plan_large(_Read([file], options), size, limit, task)
        elif groups and weight + size <= limit:
            groups[-1].append(file)
            weight += size + min(_OPENING_COST, limit // 64)
        else:
            groups.append([file])
            weight = size
    end_group()
    nothing = _Read([], options)
    return partitions or [task(nothing, None, 0)], nothing


def read_bag(source: Source, *, blocksize: int | str = "64MiB", **options: Any) -> Any:
    """A bag of the records that `recsep.read` gives, in partitions of about `blocksize` bytes."""
    import dask.bag

    return dask.bag.from_delayed(_plan(source, blocksize, options, _as_records)[0]).flatten()


def read_dataframe(source: Source, *, blocksize: int | str = "64MiB", **options: Any) -> Any:
    """The same as a DataFrame with the column "value", or those that `columns` names."""
    import dask.dataframe

    partitions, nothing = _plan(source, blocksize, options, _as_frame)
    return dask.dataframe.from_delayed(partitions, meta=_as_frame(nothing, None, 0))
