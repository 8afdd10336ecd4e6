"""Records or rows as a Dask bag or DataFrame, in partitions of ranges or of small files."""

from __future__ import annotations

import itertools
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from recsep import _native, _options
from recsep._errors import ReadWarning
from recsep._listed import LocalFile, add_file, list_files
from recsep._reader import Reader
from recsep._table import as_pandas

if TYPE_CHECKING:
    from recsep._listed import File
    from recsep._reader import Source

__all__ = ["read_bag", "read_dataframe"]

_PART_SIZE = len(_native.new_part(0, 0))
# What opening a file is worth in bytes, so that a partition does not get endless tiny ones.
_OPENING_COST = 16 << 10


@dataclass(frozen=True)
class _Read:
    """What a task reads. Dask leaves such an object alone, where it would search a list or dict."""

    options: list[tuple[str, bytes]]
    columns: str | Sequence[str] | None
    binary: bool
    files: Sequence[File] = ()
    description: bytes | None = None  # of a table, so that all tasks agree on its columns

    def open(self, parts: bytes | None = None, index: int = 0) -> Reader[Any]:
        reader = _TaskReader(self)
        if parts is not None:
            reader._use_part(bytearray(parts[_span(index, 1)]))
        return reader


class _TaskReader(Reader[Any]):
    def __init__(self, read: _Read) -> None:
        self._start(read.options, read.columns, read.binary)
        for file in read.files:
            add_file(self, file)
        if read.description is not None:
            self._use_description(read.description)

    def _warn(self, text: str) -> None:
        """On a cluster, warnings go to the client, as a worker's own are seldom seen."""
        warn = getattr(sys.modules.get("distributed"), "warn", warnings.warn)
        warn(text, ReadWarning)


def _span(first: int, count: int) -> slice:
    return slice(first * _PART_SIZE, (first + count) * _PART_SIZE)


def _run_pass(read: _Read, parts: bytes, first: int, count: int) -> tuple[slice, bytes]:
    own = bytearray(parts[_span(first, count)])
    with read.open() as reader:
        reader._run_pass(own)
    return _span(first, count), bytes(own)


def _end_round(parts: bytes, next_round: int, *results: tuple[slice, bytes]) -> bytes:
    joined = bytearray(parts)
    for span, result in results:
        joined[span] = result
    _native.plan_pass(joined, next_round)
    return bytes(joined)


def _first_pass(read: _Read, ranges: Sequence[tuple[int, int]]) -> Any:
    """A graph is fixed beforehand, so it has every task that the pass could need."""
    from dask import delayed

    fresh = b"".join(itertools.starmap(_native.new_part, ranges))
    parts = delayed(_end_round)(fresh, 0)
    done = 0
    while tasks := _native.plan_pass(bytearray(fresh), done):
        done += 1
        results = [delayed(_run_pass)(read, parts, *task) for task in tasks]
        parts = delayed(_end_round)(parts, done, *results)
    return parts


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
        if reader._is_table():
            return as_pandas(pa.table(reader))
        fields = {
            name: pa.int64() if is_number else pa.large_string()
            for name, is_number in reader._column_types()
        }
        if read.binary and "value" in fields:
            fields["value"] = pa.large_binary()
        schema = pa.schema(fields)
        table = pa.RecordBatchReader.from_stream(reader, schema=schema).read_all()
    frame_types = {
        pa.large_string(): pd.StringDtype("pyarrow"),
        pa.large_binary(): pd.ArrowDtype(pa.large_binary()),
    }
    return table.to_pandas(types_mapper=frame_types.get)


def _list_files(
    source: Source, read: _Read, storage_options: Mapping[str, object] | None
) -> list[File]:
    files: list[File] = []
    for one in source if isinstance(source, list | tuple) else [source]:
        if not isinstance(one, str | os.PathLike):
            raise TypeError("workers need paths or URLs, not open files or buffers")
        with read.open() as reader:
            files += list_files(reader, one, storage_options, must_seek=True)
    return files


def _cut(
    planner: Reader[Any], read: _Read, files: list[File], blocksize: int
) -> list[tuple[int, int, int, int, int]]:
    task_sizes = blocksize, min(_OPENING_COST, blocksize // 64)
    sizes = [file.size for file in files]
    splittings = bytearray(len(files))
    for _, _, index, _, _ in planner._plan_tasks(*task_sizes, sizes, None):
        with replace(read, files=[files[index]]).open() as reader:
            splittings[index] = reader._inspect()
    return planner._plan_tasks(*task_sizes, sizes, bytes(splittings))


def _plan(
    source: Source,
    blocksize: int | str,
    load: Callable[..., Any],
    /,
    *,
    columns: str | Sequence[str] | None = None,
    binary: bool = False,
    conf: Mapping[str, object] | None = None,
    storage_options: Mapping[str, object] | None = None,
    **options: object,
) -> tuple[list[Any], _Read]:
    """The partitions, and a read of nothing with the same options."""
    from dask import delayed
    from dask.utils import parse_bytes

    given = _options.encode(conf, options)
    # Dask's workers set malloc to map every large block afresh, so a bag's batches are kept small.
    defaults = {"threads": b"1"} | ({"chunk-size": b"32K"} if load is _as_records else {})
    tuning = [pair for pair in defaults.items() if pair[0] not in dict(given)]
    read = _Read([pair for pair in given if pair[0] != "shard"], columns, binary)
    with replace(read, options=given + tuning).open() as planner:
        files = _list_files(source, read, storage_options)
        if planner._is_table():
            with replace(read, files=files).open() as reader:
                read = replace(read, description=reader._describe_for_others())
        read = replace(read, options=read.options + tuning)
        slices = _cut(planner, read, files, max(parse_bytes(blocksize), 0))

    task = delayed(load)
    partitions: list[Any] = []
    # Whole files go by task, and the slices of any other file go together.
    for (whole, _), group in itertools.groupby(
        slices, lambda one: (True, one[1]) if one[0] == _native.SLICE_FILE else (False, one[2])
    ):
        kinds, _, indexes, starts, ends = zip(*group, strict=True)
        if whole:
            partitions.append(task(replace(read, files=[files[i] for i in indexes]), None, 0))
            continue
        file, ranges = files[indexes[0]], list(zip(starts, ends, strict=True))
        if isinstance(file, LocalFile):
            file.note_ends()
        one = replace(read, files=[file])
        if kinds[0] == _native.SLICE_RANGE:
            ranged = ([*one.options, ("range", b"%d:%d" % edges)] for edges in ranges)
            partitions += [task(replace(one, options=pairs), None, 0) for pairs in ranged]
        else:
            parts = _first_pass(one, ranges)
            own = (i for i, kind in enumerate(kinds) if kind == _native.SLICE_PART)
            partitions += [task(one, parts, i) for i in own]
    return partitions or [task(read, None, 0)], read


def read_bag(source: Source, *, blocksize: int | str = "64MiB", **options: Any) -> Any:
    """A bag of the records that `recsep.read` gives, in partitions of about `blocksize` bytes."""
    import dask.bag

    return dask.bag.from_delayed(_plan(source, blocksize, _as_records, **options)[0]).flatten()


def read_dataframe(source: Source, *, blocksize: int | str = "64MiB", **options: Any) -> Any:
    """The same as a DataFrame with the column "value", or a table's, or those in `columns`."""
    import dask.dataframe

    partitions, nothing = _plan(source, blocksize, _as_frame, **options)
    return dask.dataframe.from_delayed(partitions, meta=_as_frame(nothing, None, 0))
