"""A whole table in memory."""

from __future__ import annotations

from recsep import _native
from recsep._reader import Reader, schema_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from recsep._reader import Source


def as_pandas(table: Any) -> Any:
    """A pyarrow table, with types that can hold a null whether or not there is one."""
    import pandas as pd
    import pyarrow as pa

    def frame_type(kind: Any) -> Any:
        if pa.types.is_integer(kind):
            return pd.api.types.pandas_dtype(f"Int{kind.bit_width}")
        if pa.types.is_boolean(kind):
            return pd.BooleanDtype()
        if kind in (pa.string(), pa.large_string()):
            return pd.StringDtype("pyarrow")
        is_in_numpy = pa.types.is_floating(kind) or pa.types.is_timestamp(kind)
        return None if is_in_numpy else pd.ArrowDtype(kind)

    return table.to_pandas(types_mapper=frame_type)


class Table:
    """What `read_table` gives: an Arrow stream and tuples, which can be read many times."""

    __module__ = "recsep"

    def __init__(self, reader: Reader[Any]) -> None:
        self._table, self._length = reader._read_table()
        self._fields = reader._fields()
        self._bad_rows = reader.bad_rows

    @property
    def schema(self) -> dict[str, str]:
        """Each column's type by its name, in a form that the option `schema` takes."""
        return schema_of(self._fields)

    @property
    def bad_rows(self) -> int:
        """How many bad rows were skipped."""
        return self._bad_rows

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return _native.TableRows(self._table)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The columns as they are held. A consumer that asks for other types casts them itself."""
        return _native.table_stream(self._table)

    def to_pyarrow(self) -> Any:
        """A `pyarrow.Table` that shares this one's memory."""
        import pyarrow as pa

        return pa.table(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`, by way of pyarrow. Integers and booleans have nullable types."""
        return as_pandas(self.to_pyarrow())

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        import polars as pl

        return pl.DataFrame(self) if self._fields else pl.DataFrame()

    def __repr__(self) -> str:
        from recsep._display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from recsep._display import as_html

        return as_html(self)


def read_table(source: Source, **options: Any) -> Table:
    """Read all of a table into typed columns. The arguments are those of `recsep.read`.

    The separator is found from the first rows, unless `separator`, `extract` or `widths` is given.
    """
    options.setdefault("table", True)
    reader: Reader[Any]
    with Reader(source, **options) as reader:
        table = Table(reader)
        for file in reader._remote_files:
            file.finish()
        return table
