from __future__ import annotations

import os
import sys

from recsep import _native, _options
from recsep._errors import MissingFile, ReadWarning
from recsep._paths import is_remote, local_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import IO, Any, Generic, Literal, Self, TypeAlias, TypeVar, overload

    from _typeshed import ReadableBuffer

    from recsep._progress import ProgressLine
    from recsep._remote import RemoteFile

    OneSource: TypeAlias = str | os.PathLike[str] | IO[bytes] | ReadableBuffer
    Source: TypeAlias = OneSource | Sequence[OneSource]
    Record_co = TypeVar("Record_co", covariant=True)
else:

    class Generic:
        def __class_getitem__(cls, _: object) -> type:
            return cls

    Record_co = None


def schema_of(fields: list[tuple[str, str, str]]) -> dict[str, str]:
    """Each type, with any format, is what follows the name in its declaration."""
    return {
        name: text.removeprefix(_options.quoted(name) if text[0] == "`" else name).lstrip()
        for name, _, text in fields
    }


class Reader(_native.Reader, Generic[Record_co]):
    """The records of some files: an iterator, a context manager and an Arrow stream, read once.

    `recsep.read` describes the arguments.
    """

    _progress_line: ProgressLine | None = None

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
        self._start(_options.encode(conf, options), columns, binary)
        for one in source if isinstance(source, (list, tuple)) else [source]:
            self._add_source(one, storage_options)
        if progress:
            from recsep._progress import ProgressLine

            self._progress_line = ProgressLine(self)
            self._watch()

    def _start(
        self, options: list[tuple[str, bytes]], columns: str | Sequence[str] | None, binary: bool
    ) -> None:
        self._columns = None if columns is None else _options.column_list(columns)
        self._must_seek = not {"range", "shard"}.isdisjoint(dict(options))
        self._remote_files: list[RemoteFile] = []
        self._open(options, self._columns, binary)

    def _add_source(self, source: Any, storage_options: Mapping[str, object] | None) -> None:
        if is_remote(source):
            from recsep._remote import Finder

            for file in Finder(source, storage_options, must_seek=self._must_seek).find(self):
                self._add_remote(file)
        elif isinstance(source, str) or hasattr(source, "__fspath__"):
            self._add_path(local_path(source), not isinstance(source, str))
        else:
            self._add_object(source)

    def _add_remote(self, file: RemoteFile | MissingFile) -> None:
        if isinstance(file, MissingFile):
            self._add_missing(os.fsencode(file.name))
            return
        self._add(os.fsencode(file.name), file, file.size)
        self._mark_found(file.found_length, file.members)
        self._remote_files.append(file)
        self._watch()

    def _add_object(self, source: Any) -> None:
        try:
            self._add(b"<buffer>", memoryview(source))
        except TypeError:
            if not hasattr(source, "read"):
                kind = type(source).__name__
                raise TypeError(f"expected a path, URL, binary file or buffer: {kind}") from None
            from recsep._file_object import OpenFile

            file = OpenFile(source, must_seek=self._must_seek)
            self._add(os.fsencode(file.name), file, file.size, file.pipe())

    def _watch(self) -> None:
        # The callback does not hold the reader, so that an abandoned one is freed at once.
        line, files = self._progress_line, self._remote_files

        def on_tick(finished: bool) -> None:
            if line:
                line(finished)
            for file in files if finished else ():
                file.finish()

        self._on_tick(on_tick)

    def _describe_for_others(self) -> bytes:
        """What is found of a table, for readers that will open the same inputs again."""
        remote = {file.name for file in self._remote_files}
        for name, size, *_ in self._files():
            if size < 0 and name not in remote:
                raise ValueError(f"{name}: this can be read only once; use read or read_table")
        return self._describe()

    def _warn(self, text: str) -> None:
        import warnings

        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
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

    @property
    def bad_rows(self) -> int:
        """How many bad rows of a table have been skipped so far."""
        return self._progress()[4]

    @property
    def schema(self) -> dict[str, str]:
        """A table's types by name. This reads as much as it takes to know them."""
        if not self._is_table():  # Arrow consumers look for this name
            raise AttributeError("only the reader of a table has a schema")
        return schema_of(self._fields())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Plain strings or binaries, unless the consumer asks for large ones or views."""
        columns = None if self._is_table() else self._columns or "value"
        return self._export(columns, requested_schema)

    def close(self) -> None:
        """Ends the read and frees its threads. Arrow arrays that it gave stay valid."""
        try:
            self._close()
        finally:
            if self._progress_line:
                self._progress_line(True)
            for file in self._remote_files:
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
    def read(source: Source, *, separator: str | bytes, **options: Any) -> Reader[Any]: ...
    @overload
    def read(source: Source, *, extract: str, **options: Any) -> Reader[Any]: ...
    @overload
    def read(source: Source, *, widths: str | Sequence[int], **options: Any) -> Reader[Any]: ...
    @overload
    def read(source: Source, *, table: Literal[True], **options: Any) -> Reader[Any]: ...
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

    A str may be a glob or a comma-separated list; a Path is taken as it is. A zip or a tar gives
    its members, and a path may go on into one: "a.zip/*.csv".

    With `separator`, `extract`, `widths` or `table`, it gives a table's rows as typed tuples.

    columns: some of "value", "path", "offset" and "number". Records are then tuples.
        For a table, the names of its columns.
    binary: values are bytes and not str.
    progress: show progress on standard error once a second has passed.
    conf: options by any of their names, such as "textinputformat.record.delimiter".
    storage_options: passed to fsspec.

    Any other keyword is an option from `recsep cat --help`: delimiter="||", skip_header=1.
    A filter takes a list, and all apply: exclude=["DEBUG", "^#"].
    """
    return Reader(source, **options)


def tail(source: Source, n: int = 10, **options: Any) -> Reader[Any]:
    """The last `n` of the records that `read` would give. Where it can, it reads only the end."""
    return Reader(source, tail=n, **options)


def count(source: Source, **options: Any) -> int:
    """The number of records that `read` would give, with no check that they are valid UTF-8."""
    reader: Reader[object]
    with Reader(source, **options) as reader:
        total = reader._count()
        for file in reader._remote_files:
            file.finish()
        return total
