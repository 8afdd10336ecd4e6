from __future__ import annotations

import os
import sys

from recsep import _native, _options
from recsep._errors import ReadWarning
from recsep._sources import OpenFile, RemoteFile, expand_url, is_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import IO, Any, Generic, Literal, Self, TypeAlias, TypeVar, overload

    from _typeshed import ReadableBuffer

    from recsep._progress import ProgressLine

    OneSource: TypeAlias = str | os.PathLike[str] | IO[bytes] | ReadableBuffer | RemoteFile
    Source: TypeAlias = OneSource | Sequence[OneSource]
    Record_co = TypeVar("Record_co", covariant=True)
else:

    class Generic:
        def __class_getitem__(cls, _: object) -> type:
            return cls

    Record_co = None

COLUMNS = ("value", "path", "offset", "number")


class Reader(_native.Reader, Generic[Record_co]):
    """The records of some files: an iterator, a context manager and an Arrow stream, read once.

    `recsep.read` describes the arguments.
    """

    _progress_line: ProgressLine | None = None
    _opened: Sequence[OpenFile | RemoteFile] = ()

    def __init__(
        self,
        source: Source,
        *,
        columns: str | Sequence[str] | None = None,
        binary: bool = False,
        progress: bool = False,
        conf: Mapping[str, object] | None = None,
        storage_options: Mapping[str, object] | None = None,
        **options: object,
    ) -> None:
        names = columns.split(",") if isinstance(columns, str) else columns
        self._columns = ("value",) if names is None else tuple(names)
        if not self._columns or len(set(self._columns) & set(COLUMNS)) < len(self._columns):
            raise ValueError(f"columns takes some of {COLUMNS}, each once, not {columns!r}")
        encoded = _options.encode(conf, options)
        places = bytes(map(COLUMNS.index, self._columns))
        self._open(list(encoded.items()), places, columns is not None, binary)

        opened: list[OpenFile | RemoteFile] = []
        self._opened = opened
        for one in source if isinstance(source, list | tuple) else [source]:
            files: Sequence[OpenFile | RemoteFile] = ()
            if isinstance(one, str) and one.startswith("file:///"):
                self._add_path(os.fsencode(one.removeprefix("file://")))
            elif is_url(one):
                recursive = encoded.get("recursive", b"").lower() == b"true"
                files = expand_url(str(one), storage_options, recursive=recursive)
            elif isinstance(one, str | os.PathLike):
                self._add_path(os.fsencode(one))
            elif isinstance(one, RemoteFile):
                files = [one.fresh()]
            else:
                files = self._add_object(one, must_seek="range" in encoded)
            for file in files:
                self._add(os.fsencode(file.name), file, file.size)
            opened += files
        if progress:
            from recsep._progress import ProgressLine

            self._progress_line = ProgressLine(self)
            self._on_tick(self._progress_line)

    def _add_object(self, source: Any, *, must_seek: bool) -> list[OpenFile]:
        try:
            self._add(b"<buffer>", memoryview(source))
        except TypeError:
            if not hasattr(source, "read"):
                kind = type(source).__name__
                raise TypeError(f"expected a path, URL, binary file or buffer: {kind}") from None
            return [OpenFile(source, must_seek=must_seek)]
        return []

    def _warn(self, text: str) -> None:
        import warnings

        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals is globals():
            frame, level = frame.f_back, level + 1
        # Python would show a repeat of the same text once, though it is about another read.
        frame.f_globals.get("__warningregistry__", {}).pop(
            (text, ReadWarning, frame.f_lineno), None
        )
        warnings.warn(text, ReadWarning, stacklevel=level)

    if TYPE_CHECKING:

        def __next__(self) -> Record_co: ...

    def take(self, count: int) -> list[Record_co]:
        """The next `count` records, or fewer at the end."""
        if count < 0:
            raise ValueError("count must not be negative")
        records: list[Record_co] = []
        while more := self._next_list(count - len(records)):
            records += more
        return records

    def batches(self) -> Iterator[list[Record_co]]:
        """The remaining records, as lists of whatever size they are read in."""
        while batch := self._next_list(sys.maxsize):
            yield batch

    @property
    def skipped(self) -> int:
        """How many records have been skipped for their length so far."""
        return self._progress()[2]

    @property
    def truncated(self) -> int:
        """How many records have been truncated so far."""
        return self._progress()[3]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """String or binary views, unless the consumer asks for plain or large ones."""
        return self._export(",".join(self._columns), requested_schema)

    def close(self) -> None:
        """Ends the read and frees its threads. Arrow arrays that it gave stay valid."""
        try:
            self._close()
        finally:
            if self._progress_line:
                self._progress_line(True)
            for file in self._opened:
                file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        original = self._raised()
        self.close()
        # An Arrow consumer gets only a message, and raises an error of its own with it.
        if error is not None and original is not None and error is not original:
            raise original from None


if TYPE_CHECKING:

    @overload
    def read(
        source: Source, *, columns: None = None, binary: Literal[False] = False, **options: Any
    ) -> Reader[str]: ...
    @overload
    def read(
        source: Source, *, columns: None = None, binary: Literal[True], **options: Any
    ) -> Reader[bytes]: ...
    @overload
    def read(
        source: Source, *, columns: str | Sequence[str], **options: Any
    ) -> Reader[tuple[Any, ...]]: ...


def read(source: Source, **options: Any) -> Reader[Any]:
    """Open a path, a list of paths, an fsspec URL, a binary file object or a buffer.

    columns: some of "value", "path", "offset" and "number". Records are then tuples.
    binary: values are bytes and not str.
    progress: show progress on standard error once a second has passed.
    conf: options by any of their names, such as "textinputformat.record.delimiter".
    storage_options: passed to fsspec.

    Any other keyword is an option from `recsep cat --help`: delimiter="||", skip_header=1.
    """
    return Reader(source, **options)


def count(source: Source, **options: Any) -> int:
    """The number of records that `read` would give, with no check that they are valid UTF-8."""
    reader: Reader[object]
    with Reader(source, **options) as reader:
        return reader._count()
