"""A table as a Polars LazyFrame."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from recsep._listed import add_file, list_files
from recsep._reader import Reader

if TYPE_CHECKING:
    from recsep._reader import Source

__all__ = ["scan"]


class _Array:
    def __init__(self, capsules: tuple[object, object]) -> None:
        self._capsules = capsules

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


def _list_inputs(source: Any, options: dict[str, Any]) -> list[Any]:
    """Files, and views of buffers."""
    Reader([], **options).close()  # a bad option is refused now
    inputs: list[Any] = []
    for one in source if isinstance(source, list | tuple) else [source]:
        if hasattr(one, "read"):
            raise TypeError("a scan may be read many times, so it takes no open file")
        if not isinstance(one, str | os.PathLike):
            inputs.append(memoryview(one))
            continue
        reader: Reader[Any]
        with Reader([], **options) as reader:
            storage_options = options.get("storage_options")
            inputs += list_files(reader, one, storage_options, must_seek=reader._must_seek)
    return inputs


def scan(source: Source, **options: Any) -> Any:
    """A LazyFrame of what `recsep.read_table` gives. It converts only the columns that are used.

    The files are listed now, but not read until Polars needs the types. Those are inferred once,
    for all later queries.
    """
    import polars as pl
    from polars.io.plugins import register_io_source

    if options.get("follow"):
        raise ValueError("a read with follow never ends, so it cannot be a frame; use recsep.read")
    options.setdefault("table", True)
    inputs = _list_inputs(source, options)

    @contextlib.contextmanager
    def opened(chosen: list[Any], **narrower: Any) -> Iterator[Reader[Any]]:
        reader: Reader[Any]
        with Reader([], **options | narrower) as reader:
            for one in chosen:
                if isinstance(one, memoryview):
                    reader._add_source(one, None)
                else:
                    add_file(reader, one)
            yield reader

    @functools.cache
    def describe() -> tuple[bytes, Any]:
        with opened(inputs) as reader:
            description = reader._describe_for_others()
        with opened([]) as reader:
            reader._use_description(description)
            return description, pl.DataFrame(reader).schema if reader.schema else pl.Schema()

    def frames(
        columns: list[str] | None, predicate: Any, limit: int | None, batch_size: int | None
    ) -> Iterator[Any]:
        description, schema = describe()
        names = list(schema) if columns is None else columns
        first = list(schema)[:1] or None
        with opened([], columns=first) as reader:
            reader._use_description(description)
            unasked = list(reader.schema)[1:]  # _error, where bad rows are kept
        chosen = [name for name in names if name not in unasked] or first
        with opened(inputs, columns=chosen) as reader:
            reader._use_description(description)
            while limit != 0 and (capsules := reader._next_array()):
                frame = pl.DataFrame(_Array(capsules))
                if limit is not None:
                    frame = frame.head(limit)
                    limit -= frame.height
                if predicate is not None:
                    frame = frame.filter(predicate)
                yield frame[names] if names else frame

    return register_io_source(frames, schema=lambda: describe()[1])
