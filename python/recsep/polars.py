"""A table as a Polars LazyFrame."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from recsep._reader import Reader

if TYPE_CHECKING:
    from recsep._reader import Source

__all__ = ["scan"]


class _Array:
    def __init__(self, capsules: tuple[object, object]) -> None:
        self._capsules = capsules

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


def scan(source: Source, **options: Any) -> Any:
    """A LazyFrame of what `recsep.read_table` gives. It converts only the columns that are used.

    Nothing is read until Polars needs the types. They are inferred once, for all later queries.
    """
    import polars as pl
    from polars.io.plugins import register_io_source

    sources = source if isinstance(source, list | tuple) else [source]
    if any(hasattr(one, "read") for one in sources):
        raise TypeError("a scan may be read many times, so it takes no open file")
    options.setdefault("table", True)
    Reader([], **options).close()  # a bad option is refused now

    @functools.cache
    def describe() -> tuple[bytes, Any]:
        reader: Reader[Any]
        with Reader(source, **options) as reader:
            description = reader._describe_for_others()
        with Reader([], **options) as reader:
            reader._use_description(description)
            return description, pl.DataFrame(reader).schema if reader.schema else pl.Schema()

    def frames(
        columns: list[str] | None, predicate: Any, limit: int | None, batch_size: int | None
    ) -> Iterator[Any]:
        description, schema = describe()
        names = list(schema) if columns is None else columns
        # The library adds this column by itself.
        chosen = [name for name in names if name != "_error"] or list(schema)[:1] or None
        narrowed: dict[str, Any] = {**options, "columns": chosen}
        reader: Reader[Any]
        with Reader(source, **narrowed) as reader:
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
