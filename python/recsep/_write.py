"""Records, rows and Arrow streams, written so that they read back the same."""

from __future__ import annotations

import os

from recsep import _native, _options
from recsep._errors import ReadWarning
from recsep._paths import is_remote, local_path
from recsep._reader import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import IO, Any, Literal

    _Kind = Literal["records", "rows", "nothing"]
    _Pairs = list[tuple[str, bytes]]


def _destination(to: Any) -> tuple[bytes, Callable[[bytes], None] | None]:
    """A name, and for a file object a function that writes all that it is given."""
    if is_remote(to):
        raise ValueError(f"{to}: to write to a URL, pass a file that fsspec opened with mode 'wb'")
    if isinstance(to, str | os.PathLike):
        return local_path(to, may_be_glob=False), None

    import errno
    import io

    if isinstance(to, io.TextIOBase) or not hasattr(to, "write"):
        raise TypeError(f"expected a path, or a file opened with mode 'wb': {type(to).__name__}")

    def write_fully(data: bytes) -> None:
        while data:
            size = to.write(data)
            if not isinstance(to, io.RawIOBase):  # which alone may take a part
                return
            if size is None:
                raise BlockingIOError(errno.EAGAIN, "recsep writes only to files that block")
            data = data[size:]

    # The name of a wrapper such as GzipFile does not describe the bytes that it takes.
    stored = type(getattr(to, "raw", to)) is io.FileIO or hasattr(to, "fs")
    name = getattr(to, "name", None) or getattr(to, "path", None)
    if not stored or not isinstance(name, str | bytes | os.PathLike):
        name = f"<{type(to).__name__}>"
    return os.fsencode(name), write_fully


def _prepare(data: Any, columns: Sequence[str] | None) -> tuple[object, _Kind]:
    """An iterator of records, or for rows the capsule of a stream."""
    import itertools

    if isinstance(data, str | bytes | bytearray | memoryview | dict) or isinstance(columns, str):
        raise TypeError("data is an iterable of records or rows, and columns a list of names")
    gives_records = isinstance(data, Reader) and not data._is_table() and data._columns is None
    if hasattr(data, "__arrow_c_stream__") and not gives_records:
        if columns is not None:
            raise TypeError("columns names the values of rows; an Arrow stream has its own names")
        return data.__arrow_c_stream__(), "rows"
    items = iter(data)
    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    if columns is None and all(isinstance(x, str | bytes | bytearray | memoryview) for x in first):
        return items, "records" if first else "nothing"

    from recsep._columns import stream_of

    return stream_of(items, columns), "rows"


def _sort_options(given: list[tuple[str, object]], kind: _Kind) -> tuple[_Pairs, _Pairs]:
    """Those that say how the result is to be read, and those of the writer."""
    reading: _Pairs = []
    writing: _Pairs = []
    for name, value in given:
        known, _ = _native.find_option(name) or (None, False)
        is_for_reading = known and (known != "header" or kind != "records")
        if is_for_reading:
            reading += _options.encode(None, {name: value})
        if value is not None and (not is_for_reading or known == "compression"):
            name = "compress" if known == "compression" else name
            writing.append((name, _options.encode_value(name, value)))
    if any(name == "parts" for name, _ in writing):
        raise ValueError("parts would need the count beforehand; set size or records")
    if kind == "nothing":  # which may stand for records or for rows, and is written alike
        reading = [pair for pair in reading if pair[0] == "compression"]
        writing = [pair for pair in writing if pair[0] != "format"]
    return reading, writing


def write(
    to: str | os.PathLike[str] | IO[bytes],
    data: Any,
    *,
    columns: Sequence[str] | None = None,
    conf: Mapping[str, object] | None = None,
    **options: object,
) -> None:
    """Write records, rows or an Arrow stream, so that they read back under the same options.

    data: an iterable of str or bytes; of dicts; of tuples or lists, which `columns` names; or
        anything with __arrow_c_stream__, such as a Table or a DataFrame.
    overwrite: replace a file that exists.
    compress: a codec. By default it follows from the name's extension.
    size, records: `to` is a directory, for part files of at most so many bytes or records.

    Other keywords are options of `recsep.read`, such as delimiter and separator, or `format`.
    """
    name, write_fully = _destination(to)
    given = [*(conf or {}).items(), *options.items()]
    try:
        prepared, kind = _prepare(data, columns)
        texts = _native.write(name, write_fully, prepared, *_sort_options(given, kind))
    except Exception:
        # Only a message can cross an Arrow stream.
        if isinstance(data, Reader) and (original := data._raised()):
            raise original from None
        raise
    for text in texts:
        import warnings

        warnings.warn(text, ReadWarning, stacklevel=2)
